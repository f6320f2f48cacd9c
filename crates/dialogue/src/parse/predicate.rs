//! Clauses, their auxiliary verbs, and what may follow "is".

use std::rc::Rc;

use polya_model::{Comparison, Measure, WordKind};

use super::noun_phrase::{BOUNDS, holds, zero};
use super::{At, Many, Parser, scope};
use crate::english::Form;
use crate::syntax::{
    Determiner, Head, Junction, Nominal, Np, Period, Phrase, Pred, Predicate, Reference, Tense,
    Time,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Auxiliary {
    Be(Tense),
    Do(Tense),
    Have,
    Will,
    Can,
}

pub const POSTURES: &str = "sits|sit|stands|stand|lies|lie|rests|rest";

/// A subject and its predicate. "The colour of X is red" becomes a claim about X, so that it can
/// be made true, or asked of another time.
pub fn clause(subject: &Np, predicate: Pred) -> Pred {
    fn moved(word: crate::lexicon::WordId, predicate: &Pred) -> Option<Pred> {
        Some(Rc::new(match &**predicate {
            Predicate::Is(comparison, np)
                if !np.is_open() && !matches!(np.kind, Reference::Gap) =>
            {
                Predicate::Compare(word, *comparison, np.clone())
            }
            Predicate::Not(inner) => Predicate::Not(moved(word, inner)?),
            Predicate::Possible(inner) => Predicate::Possible(moved(word, inner)?),
            Predicate::Timed(time, inner) => Predicate::Timed(time.clone(), moved(word, inner)?),
            Predicate::Join(junction, all) => Predicate::Join(
                *junction,
                all.iter().map(|each| moved(word, each)).collect::<Option<_>>()?,
            ),
            _ => return None,
        }))
    }
    if let Some(Nominal { head: Head::Of(word, owner), .. }) = subject.nominal()
        && let Some(predicate) = moved(*word, &predicate)
    {
        return Rc::new(Predicate::Clause(owner.clone(), predicate));
    }
    match scope::distributed(subject, &predicate) {
        Some((wide, relation)) => scope::for_each(wide, clause(subject, relation)),
        None => Rc::new(Predicate::Clause(subject.clone(), predicate)),
    }
}

/// A present tense with a deed or a time speaks of what is planned.
pub fn timed(tense: Tense, period: Option<Rc<Period>>, predicate: Pred) -> Pred {
    let tense = match tense {
        Tense::Present if period.is_none() && !predicate.is_event() => return predicate,
        Tense::Present => Tense::Future,
        other => other,
    };
    Rc::new(Predicate::Timed(Time { tense, period }, predicate))
}

impl Parser<'_> {
    pub(super) fn auxiliary(&self, at: At) -> Many<Auxiliary> {
        self.table(
            at,
            &[
                ("is|are|am|'s", Auxiliary::Be(Tense::Present)),
                ("was|were", Auxiliary::Be(Tense::Past)),
                ("do|does", Auxiliary::Do(Tense::Present)),
                ("did", Auxiliary::Do(Tense::Past)),
                ("have|has|had", Auxiliary::Have),
                ("will|shall", Auxiliary::Will),
                ("can|could", Auxiliary::Can),
            ],
        )
    }

    /// "The block is red", or "there is a block".
    pub(super) fn clause(&self, at: At) -> Many<Pred> {
        let mut all = Vec::new();
        for (subject, at) in self.spoken_phrase(at) {
            all.extend(
                self.finite(at).into_iter().map(|(pred, end)| (clause(&subject, pred), end)),
            );
        }
        for (auxiliary, at) in self.word(at, "there").into_iter().flat_map(|at| self.auxiliary(at))
        {
            all.extend(self.existence(auxiliary, at));
        }
        all
    }

    /// "Is the block red", or "is there a block".
    pub(super) fn inverted(&self, at: At) -> Many<Pred> {
        let mut all = Vec::new();
        for (auxiliary, at) in self.auxiliary(at) {
            for (subject, at) in self.spoken_phrase(at) {
                let predicates = self.after_auxiliary(auxiliary, at).into_iter();
                all.extend(predicates.map(|(pred, end)| (clause(&subject, pred), end)));
            }
            all.extend(
                self.word(at, "there").into_iter().flat_map(|at| self.existence(auxiliary, at)),
            );
            // "Which blocks haven't you moved?"
            for (subject, at) in self
                .word(at, "not")
                .filter(|at| at.gap)
                .into_iter()
                .flat_map(|at| self.spoken_phrase(at))
            {
                let predicates = self.after_auxiliary(auxiliary, at).into_iter();
                all.extend(predicates.map(|(pred, end)| (clause(&subject, pred.not()), end)));
            }
        }
        all
    }

    /// What follows "there is".
    fn existence(&self, auxiliary: Auxiliary, at: At) -> Many<Pred> {
        let (is_negated, at) = self.adverbs(at);
        let (tense, at) = match auxiliary {
            Auxiliary::Be(tense) => (tense, Some(at)),
            Auxiliary::Have => (Tense::Past, self.word(at, "been")),
            Auxiliary::Will => (Tense::Future, self.word(at, "be")),
            Auxiliary::Can => (Tense::Present, self.word(at, "be")),
            Auxiliary::Do(_) => return Vec::new(),
        };
        let Some(at) = at else { return Vec::new() };
        let mut claims = self.quantity_in(at);
        let rows = [
            ("more", Comparison::Greater),
            ("fewer", Comparison::Less),
            ("as many", Comparison::GreaterEqual),
        ];
        for (comparison, next) in
            self.table(at, &rows).into_iter().filter(|_| auxiliary == Auxiliary::Be(Tense::Present))
        {
            let plurals = |at| {
                self.spoken_phrase(at).into_iter().filter(|each| {
                    each.0.nominal().is_some_and(|own| own.determiner == Determiner::Bare)
                })
            };
            for (first, next) in plurals(next) {
                let seconds = self.word(next, "than|as").into_iter().flat_map(plurals);
                claims.extend(seconds.map(|(second, end)| {
                    (Rc::new(Predicate::Outnumbers(first.clone(), comparison, second)), end)
                }));
            }
        }
        for (np, end) in self.spoken_phrase(at).into_iter().filter(|each| each.0.is_open()) {
            let is_now = auxiliary == Auxiliary::Be(Tense::Present);
            claims.extend(self.there_is(&np, is_now).map(|claim| (claim, end)));
        }
        let mut all = Vec::new();
        for (claim, end) in claims {
            let claim = if auxiliary == Auxiliary::Can {
                Rc::new(Predicate::Possible(claim))
            } else {
                claim
            };
            let periods = self.optional_period(end).into_iter();
            all.extend(periods.map(|(period, end)| {
                (timed(tense, period, claim.clone()).not_if(is_negated), end)
            }));
        }
        all
    }

    fn there_is(&self, np: &Np, is_now: bool) -> Option<Pred> {
        let nominal = np.nominal()?;
        // "Any water in the jug" is some amount, and not some value of it.
        if let Head::Of(word, owner) = &nominal.head
            && matches!(self.lexicon[*word].measure, Measure::Of(_))
        {
            let some = Rc::new(Predicate::Compare(*word, Comparison::Greater, zero()));
            let claim = clause(owner, some).not_if(nominal.determiner == Determiner::No);
            let is_plain =
                matches!(nominal.determiner, Determiner::Some | Determiner::Any | Determiner::No);
            return is_plain.then_some(claim);
        }
        let mut filters = nominal.filters.clone();
        let distributed = filters.last().and_then(|last| scope::distributed(np, last));
        let wide = distributed.map(|(wide, relation)| {
            filters.pop();
            filters.push(relation);
            wide
        });
        if is_now && wide.is_none() {
            return Some(clause(np, Rc::new(Predicate::Exists)));
        }
        // What is said of the things is said of the time in question.
        let bare = np.recast(Nominal { filters: Vec::new(), ..nominal.clone() });
        let claim = clause(&bare, Rc::new(Predicate::Join(Junction::And, filters)));
        Some(wide.map_or(claim.clone(), |wide| scope::for_each(wide, claim)))
    }

    /// "At least 4 litres in the jug".
    pub(super) fn quantity_in(&self, at: At) -> Many<Pred> {
        let mut all = Vec::new();
        for (measured, end) in self.measured(at) {
            let holders = self.word(end, "in|on").into_iter().flat_map(|at| self.noun_phrase(at));
            // "In the jugs" may be in each, or in all together.
            let is_collective = |np: &Np| match &np.kind {
                Reference::Nominal(own) => own.is_plural && own.determiner == Determiner::The(None),
                other => matches!(other, Reference::Pronoun { is_plural: true }),
            };
            let holders = holders.filter(|each| !is_collective(&each.0));
            all.extend(holders.map(|(holder, end)| (clause(&holder, measured.clone()), end)));
        }
        all
    }

    /// "At least 4 litres", as what something holds.
    pub(super) fn measured(&self, at: At) -> Many<Pred> {
        let mut all = Vec::new();
        for (comparison, at) in self.table(at, &BOUNDS).into_iter().chain([(Comparison::Equal, at)])
        {
            for (amount, end) in self.amount(at) {
                let Reference::Amount(_, dimension) = &amount.kind else { continue };
                let measures = self
                    .measures(dimension, end, true)
                    .into_iter()
                    .filter(|_| !dimension.is_pure());
                let compare = |word| Rc::new(Predicate::Compare(word, comparison, amount.clone()));
                all.extend(measures.map(|(word, end)| (compare(word), end)));
            }
        }
        all
    }

    /// Passes over adverbs, and says whether they negate.
    pub(super) fn adverbs(&self, mut at: At) -> (bool, At) {
        let mut is_negated = false;
        loop {
            let rows = [("not|never", true), ("ever|already|still|now|currently|also", false)];
            let Some(&(negates, next)) = self.table(at, &rows).first() else {
                return (is_negated, at);
            };
            (is_negated, at) = (is_negated != negates, next);
        }
    }

    /// Some predicates that `single` reads, joined by "and", "or" or "but".
    fn joined(&self, at: At, single: &dyn Fn(At) -> Many<Pred>) -> Many<Pred> {
        let opened = self.word(at, "neither");
        let mut all = Vec::new();
        let starts = [self.word(at, "both|either|neither"), Some(at)];
        for (first, end) in starts.into_iter().flatten().flat_map(single) {
            let rows = [("and|but", Junction::And), ("or", Junction::Or), ("nor", Junction::Nor)];
            for (junction, next) in self.table(end, &rows) {
                // A gap is in both parts or in neither, and only the second case is read.
                if end.gap != at.gap
                    || opened.is_some() != (junction == Junction::Nor)
                    || self.is_spent()
                {
                    continue;
                }
                for (rest, end) in
                    self.joined(self.skip(next, "which|that").with_gap(false), single)
                {
                    self.phrases_made.set(self.phrases_made.get() + 1);
                    if let Predicate::Join(other, parts) = &*rest
                        && *other != junction
                        && !["both", "either"].contains(&self.token(next))
                    {
                        let pair = Rc::new(Predicate::Join(
                            junction,
                            vec![first.clone(), parts[0].clone()],
                        ));
                        let regrouped = Predicate::Join(*other, [&[pair], &parts[1..]].concat());
                        all.push((Rc::new(regrouped), end.with_gap(at.gap)));
                    }
                    all.push((
                        Rc::new(Predicate::Join(junction, vec![first.clone(), rest])),
                        end.with_gap(at.gap),
                    ));
                }
            }
            all.push((first, end));
        }
        all
    }

    /// A verb phrase with a tense.
    pub(super) fn finite(&self, at: At) -> Many<Pred> {
        self.joined(at, &|at| {
            let auxiliaries = self.auxiliary(at).into_iter();
            let mut all: Many<Pred> =
                auxiliaries.flat_map(|(own, at)| self.after_auxiliary(own, at)).collect();
            let (is_negated, at) = self.adverbs(at);
            for (tense, forms) in
                [(Tense::Present, &[Form::Base, Form::S][..]), (Tense::Past, &[Form::Past])]
            {
                // "Put" and its like are more often past than present.
                let cost = |pred: &Pred| u16::from(tense == Tense::Present && pred.is_event());
                let cores = self.verb_phrase(at, forms).into_iter();
                let cores = cores.map(|(pred, end)| (pred.clone(), end.costing(cost(&pred))));
                all.extend(self.in_time(tense, is_negated, cores.collect()));
            }
            all
        })
    }

    fn in_time(&self, tense: Tense, is_negated: bool, cores: Many<Pred>) -> Many<Pred> {
        let mut all = Vec::new();
        for (core, end) in cores {
            let periods = self.optional_period(end).into_iter();
            all.extend(
                periods.map(|(period, end)| {
                    (timed(tense, period, core.clone()).not_if(is_negated), end)
                }),
            );
        }
        all
    }

    pub(super) fn after_auxiliary(&self, auxiliary: Auxiliary, start: At) -> Many<Pred> {
        let (is_negated, at) = self.adverbs(start);
        let verbs = |at, form| self.joined(at, &|at| self.verb_phrase(at, &[form]));
        let possible = |at| {
            let all = verbs(at, Form::Base).into_iter();
            all.map(|(pred, end)| (Rc::new(Predicate::Possible(pred)).not_if(is_negated), end))
        };
        match auxiliary {
            Auxiliary::Do(tense) => self.in_time(tense, is_negated, verbs(at, Form::Base)),
            Auxiliary::Have => self.in_time(Tense::Past, is_negated, verbs(at, Form::Participle)),
            Auxiliary::Will => self.in_time(Tense::Future, is_negated, verbs(at, Form::Base)),
            Auxiliary::Can => possible(at).collect(),
            Auxiliary::Be(tense) => {
                let mut all = Vec::new();
                // "Not red and not green" negates each part, and "not red or green" the whole.
                for (pred, end) in self.complements(at) {
                    let (pred, whole) = match &*pred {
                        Predicate::Join(Junction::And, parts) if is_negated => {
                            let parts = [&[parts[0].clone().not()], &parts[1..]].concat();
                            (Rc::new(Predicate::Join(Junction::And, parts)), false)
                        }
                        _ => (pred, is_negated),
                    };
                    all.extend(self.in_time(tense, whole, vec![(pred, end)]));
                }
                if let Some(at) = self.word(at, "going to|planning to|about to") {
                    all.extend(self.in_time(Tense::Future, is_negated, verbs(at, Form::Base)));
                }
                all.extend(self.word(at, "able to").into_iter().flat_map(possible));
                all
            }
        }
    }

    pub(super) fn complements(&self, at: At) -> Many<Pred> {
        self.joined(at, &|at| {
            let (is_negated, at) = self.adverbs(at);
            let mut all = self.trailing_complement(at);
            all.extend(self.adjective(at));
            for (comparison, start) in
                self.table(at, &BOUNDS).into_iter().chain([(Comparison::Equal, at)])
            {
                for (np, end) in self.spoken_phrase(start) {
                    let is_amount = matches!(np.kind, Reference::Amount(..));
                    let is_value = np.nominal().is_some_and(|own| matches!(own.head, Head::Of(..)));
                    for (entry, form, end) in self.entries(end, WordKind::Scale) {
                        let compare = Predicate::Compare(entry.word, comparison, np.clone());
                        all.extend(
                            (is_amount && form == Form::Base).then(|| (Rc::new(compare), end)),
                        );
                    }
                    if is_amount || is_value || start.position == at.position {
                        all.push((Rc::new(Predicate::Is(comparison, np)), end.costing(1)));
                    }
                }
            }
            for (rank, end) in
                [Form::Superlative, Form::Comparative].map(|form| self.degree(at, form)).concat()
            {
                let best =
                    Nominal { rank: Some(rank), ..Nominal::new(Determiner::The(None), Head::One) };
                let (best, end) = self.phrase(Reference::Nominal(best), at, end);
                all.push((Rc::new(Predicate::Is(Comparison::Equal, best)), end.costing(1)));
            }
            all.into_iter().map(|(pred, end)| (pred.not_if(is_negated), end)).collect()
        })
    }

    /// The complements that may also follow a noun.
    pub(super) fn trailing_complement(&self, at: At) -> Many<Pred> {
        if let Some(at) = self.word(at, "not") {
            let all = self.trailing_complement(at).into_iter();
            return all.map(|(pred, end)| (pred.not(), end.costing(1))).collect();
        }
        let mut all = self.prepositional(self.skip(at, "sitting|standing|lying|resting|located"));
        let mut degrees = Vec::new();
        for ((word, more), end) in self.degree(at, Form::Comparative) {
            let comparison = if more { Comparison::Greater } else { Comparison::Less };
            degrees.extend(self.word(end, "than").map(|end| (word, comparison, end)));
        }
        let rows = [("exactly as", true), ("at least as|as", false)];
        for (is_exact, start) in self.table(at, &rows) {
            for (entry, _, end) in
                self.entries(start, WordKind::Scale).into_iter().filter(|each| each.1 == Form::Base)
            {
                let at_least = if entry.is_opposite {
                    Comparison::LessEqual
                } else {
                    Comparison::GreaterEqual
                };
                let comparison = if is_exact { Comparison::Equal } else { at_least };
                degrees.extend(self.word(end, "as").map(|end| (entry.word, comparison, end)));
            }
        }
        for (entry, _, end) in self
            .word(at, "the same")
            .into_iter()
            .flat_map(|at| self.entries(at, WordKind::Attribute))
        {
            let others = self.word(end, "as").into_iter().flat_map(|at| self.noun_phrase(at));
            all.extend(others.map(|(np, end)| (Rc::new(Predicate::Like(entry.word, np)), end)));
        }
        for (word, comparison, end) in degrees {
            let standards = self.standard(end).into_iter();
            all.extend(
                standards.map(|(np, end)| (Rc::new(Predicate::Compare(word, comparison, np)), end)),
            );
        }
        all.extend(self.verb_phrase(at, &[Form::Ing]));
        all.extend(self.passive(at));
        all
    }

    /// What follows "than". There, "any" means "every", unless the comparison is denied.
    pub(super) fn standard(&self, at: At) -> Many<Np> {
        let widen = |np: Np| match np.nominal() {
            Some(own) if own.determiner == Determiner::Any => {
                np.recast(Nominal { determiner: Determiner::Every, is_any: true, ..own.clone() })
            }
            _ => np,
        };
        self.noun_phrase(at).into_iter().map(|(np, end)| (widen(np), end)).collect()
    }

    pub(super) fn prepositional(&self, at: At) -> Many<Pred> {
        let mut all = Vec::new();
        for (entry, _, next) in self.entries(at, WordKind::Preposition) {
            let objects = self.noun_phrase(next).into_iter();
            all.extend(
                objects.map(|(np, end)| (holds(entry.word, Some(np), entry.is_opposite), end)),
            );
        }
        all
    }

    /// "Stands on the table".
    pub(super) fn posture(&self, at: At) -> Many<Pred> {
        self.word(at, POSTURES).into_iter().flat_map(|at| self.prepositional(at)).collect()
    }

    pub(super) fn agent_clause(predicate: Pred) -> Pred {
        clause(&Phrase::unspoken(Reference::Agent), predicate)
    }
}
