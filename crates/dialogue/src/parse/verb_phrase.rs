//! Verbs with their objects, active and passive.

use std::rc::Rc;

use polya_model::{Comparison, WordKind};

use super::noun_phrase::{BOUNDS, holds, subject, zero};
use super::{At, Many, Parser};
use crate::english::Form;
use crate::lexicon::{Entry, Part};
use crate::syntax::{Determiner, Head, Nominal, Np, Phrase, Pred, Predicate, Reference};

/// The forms of a verb of the grammar's own, in the order of [`Form`].
type Forms = [&'static str; 5];

const DO: Forms = ["do", "does", "doing", "did", "done"];
const HAVE: Forms = [
    "have|hold|contain",
    "has|holds|contains",
    "having|holding|containing",
    "had|held|contained",
    "had|held|contained",
];
const TELL: Forms = ["tell|ask", "", "", "told|asked", "told|asked"];

impl Parser<'_> {
    fn verb(&self, at: At, verb: Forms, forms: &[Form]) -> Option<At> {
        let spellings =
            forms.iter().map(|&form| verb[form as usize]).filter(|word| !word.is_empty());
        spellings.into_iter().find_map(|word| self.word(at, word))
    }

    pub(super) fn verb_phrase(&self, at: At, forms: &[Form]) -> Many<Pred> {
        let mut all = Vec::new();
        for (entry, _, next) in
            self.entries(at, WordKind::Verb).into_iter().filter(|each| forms.contains(&each.1))
        {
            let objects = self.noun_phrase(next).into_iter();
            all.extend(
                objects.map(|(np, end)| (holds(entry.word, Some(np), entry.is_opposite), end)),
            );
        }
        for (entry, _, next) in
            self.entries(at, WordKind::Action).into_iter().filter(|each| forms.contains(&each.1))
        {
            all.extend(self.frame(entry, next, None));
        }
        if let Some(next) = self.verb(at, HAVE, forms) {
            all.extend(self.possession(next));
        }
        let made_of = self.verb(at, HAVE, forms).or(self.word(at, "consists of|consist of"));
        if let Some(next) =
            made_of.filter(|_| self.lexicon.of_kind(WordKind::Group).next().is_some())
        {
            let members = self.noun_phrase(next).into_iter();
            all.extend(
                members.map(|(np, end)| (Rc::new(Predicate::Comprises(np)), end.costing(1))),
            );
        }
        if let Some(end) = self.verb(at, DO, forms).and_then(|at| self.word(at, "it|that|this|so"))
        {
            all.push((Rc::new(Predicate::DoesThat), end));
        }
        if let Some(next) = self.verb(at, TELL, forms).and_then(|at| self.word(at, "you to")) {
            let deeds =
                self.verb_phrase(next, &[Form::Base]).into_iter().filter(|each| each.0.is_event());
            all.extend(deeds.map(|(deed, end)| (Rc::new(Predicate::Asked(deed)), end)));
        }
        if let Some(next) =
            self.verb(at, ["build|make|construct", "", "", "built|made", "built|made"], forms)
        {
            all.extend(
                self.noun_phrase(next)
                    .into_iter()
                    .map(|(np, end)| (Rc::new(Predicate::Builds(np)), end.costing(1))),
            );
        }
        if let Some(next) = self.verb(at, ["be", "", "", "", "been"], forms) {
            all.extend(self.complements(next));
        }
        if forms.contains(&Form::Base) {
            all.extend(self.posture(at));
        }
        all
    }

    /// The rest of an action's phrase. A passive's subject stands for its first object.
    fn frame(&self, entry: &Entry, at: At, passive: Option<Np>) -> Many<Pred> {
        let mut open: Many<Vec<(usize, Np)>> = vec![(Vec::new(), at)];
        for part in &entry.parts[1..] {
            let mut longer = Vec::new();
            for (filled, at) in open {
                match (part, &passive) {
                    (Part::Word(word), _) => {
                        let at = self.skip(at, "the");
                        longer.extend((self.token(at) == word).then(|| (filled, self.next(at))));
                    }
                    (Part::Slot(slot), Some(np)) if filled.is_empty() => {
                        longer.push((vec![(*slot, np.clone())], at))
                    }
                    (Part::Slot(slot), _) => {
                        let objects = self.noun_phrase(at).into_iter();
                        longer.extend(
                            objects.map(|(np, end)| ([&filled[..], &[(*slot, np)]].concat(), end)),
                        );
                    }
                }
            }
            open = longer;
        }
        let is_passive = passive.is_some();
        let deed = |(mut filled, end): (Vec<(usize, Np)>, At)| {
            filled.sort_by_key(|each| each.0);
            let arguments = filled.into_iter().map(|each| each.1).collect();
            (Rc::new(Predicate::Does { word: entry.word, arguments, is_passive }), end)
        };
        open.into_iter().filter(|each| !is_passive || !each.0.is_empty()).map(deed).collect()
    }

    /// The rest of "put A on B" in "put A on B and C on D".
    pub(super) fn gapped_frames(&self, verb: At, at: At) -> Many<Pred> {
        let entries = self.entries(verb, WordKind::Action).into_iter();
        let has_two = |entry: &Entry| {
            entry.parts.iter().filter(|part| matches!(part, Part::Slot(_))).count() > 1
        };
        let entries = entries.filter(|each| each.1 == Form::Base && has_two(each.0));
        entries.flat_map(|(entry, ..)| self.frame(entry, at.costing(entry.cost), None)).collect()
    }

    pub(super) fn passive(&self, at: At) -> Many<Pred> {
        let mut all = Vec::new();
        for (entry, _, next) in
            self.entries(at, WordKind::Verb).into_iter().filter(|each| each.1 == Form::Participle)
        {
            let someone = Reference::Nominal(Nominal::new(Determiner::Some, Head::Anyone));
            let mut subjects = vec![(Phrase::unspoken(someone), next)];
            subjects.extend(self.word(next, "by").into_iter().flat_map(|at| self.noun_phrase(at)));
            all.extend(
                subjects
                    .into_iter()
                    .map(|(np, end)| (holds(entry.word, Some(np), !entry.is_opposite), end)),
            );
        }
        for (entry, _, next) in
            self.entries(at, WordKind::Action).into_iter().filter(|each| each.1 == Form::Participle)
        {
            for (deed, end) in self.frame(entry, next.costing(2), Some(subject())) {
                all.push((deed, self.skip(end, "by you")));
            }
        }
        all
    }

    /// What follows "has" or "with": an amount, or an attribute and its value.
    pub(super) fn possession(&self, at: At) -> Many<Pred> {
        let mut all: Many<Pred> = Vec::new();
        for (measured, end) in self.measured(at) {
            all.push((measured, self.skip(end, "in it")));
        }
        // "A pyramid on it".
        for (np, next) in self.spoken_phrase(at) {
            for (entry, _, next) in self.entries(next, WordKind::Preposition) {
                let place =
                    holds(entry.word, Some(Phrase::unspoken(Reference::Gap)), entry.is_opposite);
                let clause = Rc::new(Predicate::Gapped(super::predicate::clause(&np, place)));
                all.extend(self.word(next, "it|them").map(|end| (clause, end)));
            }
        }
        let compare = |word, comparison, np| Rc::new(Predicate::Compare(word, comparison, np));
        for (entry, _, next) in self.entries(self.skip(at, "a|an|the"), WordKind::Attribute) {
            let next = self.skip(next, "of");
            for (comparison, next) in
                self.table(next, &BOUNDS).into_iter().chain([(Comparison::Equal, next)])
            {
                let values = self.spoken_phrase(next).into_iter();
                all.extend(values.map(|(np, end)| (compare(entry.word, comparison, np), end)));
            }
        }
        let rows = [
            ("more|a greater|a larger|a bigger|a higher", Comparison::Greater),
            ("less|a smaller|a lower", Comparison::Less),
            ("the same", Comparison::Equal),
        ];
        for (comparison, next) in self.table(at, &rows) {
            for (word, end) in self.attribute_or_content(next) {
                for (np, end) in
                    self.word(end, "than|as").into_iter().flat_map(|at| self.standard(at))
                {
                    let is_like = comparison == Comparison::Equal;
                    all.push((
                        if is_like {
                            Rc::new(Predicate::Like(word, np))
                        } else {
                            compare(word, comparison, np)
                        },
                        end,
                    ));
                }
            }
        }
        let rows = [
            (
                "the most|most|more|the greatest|the largest|the biggest|the highest",
                Comparison::GreaterEqual,
            ),
            ("the least|least|less|the smallest|the lowest", Comparison::LessEqual),
        ];
        for (comparison, next) in self.table(at, &rows) {
            for (word, end) in self.attribute_or_content(next) {
                let rank = Some((word, comparison == Comparison::GreaterEqual));
                let best = Nominal { rank, ..Nominal::new(Determiner::The(None), Head::One) };
                let best = Phrase::unspoken(Reference::Nominal(Nominal {
                    is_plural: true,
                    determiner: Determiner::Any,
                    ..best
                }));
                all.push((Rc::new(Predicate::Is(Comparison::Equal, best)), end));
            }
        }
        for (entry, _, end) in
            self.word(at, "no").into_iter().flat_map(|at| self.entries(at, WordKind::Attribute))
        {
            all.push((compare(entry.word, Comparison::Equal, zero()), end));
        }
        all
    }

    /// An attribute; or, if none is named, each amount that changes.
    pub(super) fn attribute_or_content(&self, at: At) -> Many<crate::lexicon::WordId> {
        let named = self.entries(at, WordKind::Attribute).into_iter();
        let mut all: Many<_> = named.map(|(entry, _, end)| (entry.word, end)).collect();
        for id in self.lexicon.of_kind(WordKind::Attribute) {
            let word = &self.lexicon[id];
            if word.varies
                && matches!(&word.measure, polya_model::Measure::Of(own) if !own.is_pure())
            {
                all.push((id, at.costing(1 + u16::from(word.is_derived))));
            }
        }
        all
    }
}
