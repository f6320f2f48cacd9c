//! Questions.

use std::rc::Rc;

use polya_model::{Comparison, WordKind};

use super::noun_phrase::holds;
use super::predicate::{Auxiliary, clause, timed};
use super::{At, Many, Parser};
use crate::english::Form;
use crate::syntax::{
    Determiner, Head, Junction, Nominal, Np, Period, Phrase, Pred, Predicate, Question, Reference,
    Tense, Time,
};

impl Parser<'_> {
    pub(super) fn question(&self, at: At) -> Many<Question> {
        let mut all = self.yes_or_no(at);
        all.extend(self.which(at));
        all.extend(self.value(at));
        all.extend(self.doings(at));
        all.extend(self.indirect(at));
        type Make = fn(Option<Pred>) -> Question;
        let rows: [(&str, Make); 3] = [
            ("when|at what time|what time|what day", Question::When),
            ("why|what for", Question::Why),
            ("how", Question::How),
        ];
        for (make, next) in self.table(at, &rows) {
            all.push((make(None), next));
            all.extend(
                self.inverted(next).into_iter().map(|(clause, end)| (make(Some(clause)), end)),
            );
            // "Why didn't you ...?"
            for (auxiliary, next) in self.auxiliary(next) {
                for (subject, next) in
                    self.word(next, "not").into_iter().flat_map(|at| self.spoken_phrase(at))
                {
                    let predicates = self.after_auxiliary(auxiliary, next).into_iter();
                    all.extend(
                        predicates
                            .map(|(pred, end)| (make(Some(clause(&subject, pred.not()))), end)),
                    );
                }
            }
        }
        let often =
            self.word(at, "how many times|how often").into_iter().flat_map(|at| self.inverted(at));
        all.extend(
            often
                .filter(|each| each.0.is_event())
                .map(|(clause, end)| (Question::HowOften(clause), end)),
        );
        let clock =
            "what time is it now|what time is it|what is the time|what day is it|what day is today";
        all.extend(self.word(at, clock).map(|end| (Question::Clock, end)));
        let scene = "look|show me everything|what is the situation|describe the situation|what do you see|what can you see";
        all.extend(self.word(at, scene).map(|end| (Question::Scene, end.costing(3))));
        let things = self.word(
            at,
            "find|show me|list|describe|tell me about|what is|what are|who is|which is|which are",
        );
        for (np, end) in things.into_iter().flat_map(|at| self.spoken_phrase(at)) {
            all.push((Question::Identify(np), end));
        }
        all
    }

    /// "Tell me what is in the box", and "do you know where it is".
    fn indirect(&self, at: At) -> Many<Question> {
        let Some(at) = self.word(at, "can you tell me|could you tell me|tell me|do you know")
        else {
            return Vec::new();
        };
        let mut all = self.question(at);
        for (np, next) in self.word(at, "where").into_iter().flat_map(|at| self.spoken_phrase(at)) {
            let place = Question::Where(np, Time { tense: Tense::Present, period: None });
            all.extend(self.word(next, "is|are").map(|end| (place, end)));
        }
        all
    }

    fn yes_or_no(&self, at: At) -> Many<Question> {
        let echo = self.word(at, "do you").map(|_| ["Yes, I do.", "No, I don't."]);
        let mut all = self.inverted(at);
        // "Isn't it red?" is answered as "Is it red?" is.
        for (auxiliary, next) in self.auxiliary(at) {
            let Some(next) = self.word(next, "not") else { continue };
            for (subject, next) in self.spoken_phrase(next) {
                let predicates = self.after_auxiliary(auxiliary, next).into_iter();
                all.extend(predicates.map(|(pred, end)| (clause(&subject, pred), end)));
            }
        }
        all.extend(
            self.word(
                at,
                "is it so that|tell me whether|tell me if|do you know whether|do you know if",
            )
            .into_iter()
            .flat_map(|at| self.clause(at)),
        );
        all.into_iter().map(|(clause, end)| (Question::YesNo(clause, echo), end)).collect()
    }

    /// "What", "which red block" or "how many of them", and whether it asks for a number.
    fn asking_phrase(&self, at: At) -> Many<(Np, bool)> {
        let mut all = Vec::new();
        let rows = [
            ("what", Head::Thing),
            ("who|whom", Head::Anyone),
            ("which", Head::One),
            ("how many", Head::One),
        ];
        for (head, next) in self.table(at, &rows) {
            let counts = self.token(at) == "how";
            let other = self.word(next, "else");
            let bare =
                Nominal { is_other: other.is_some(), ..Nominal::new(Determiner::Some, head) };
            let mut phrases =
                vec![self.phrase(Reference::Nominal(bare), next, other.unwrap_or(next))];
            let nominals =
                [self.nominal(Determiner::Some, next), self.partitive(Determiner::Some, next)];
            for (nominal, end) in nominals.concat() {
                if !matches!(nominal.head, Head::Name(_) | Head::Of(..)) {
                    phrases.extend(self.modified(nominal, next, end));
                }
            }
            all.extend(phrases.into_iter().map(|(np, end)| ((np, counts), end)));
        }
        all
    }

    fn which(&self, at: At) -> Many<Question> {
        let mut all = Vec::new();
        let mut ask = |np: &Np, counts: bool, (pred, end): (Pred, At)| {
            let make = if counts { Question::HowMany } else { Question::Which };
            all.push((make(np.clone(), pred), end));
        };
        for ((np, counts), next) in self.asking_phrase(at) {
            for (pred, end) in self.finite(next) {
                let is_identity = matches!(&*pred, Predicate::Is(_, other) if !other.is_open());
                if !(is_identity && np.text.is_empty()) {
                    ask(&np, counts, (pred, end));
                }
            }
            for (clause, end) in
                self.inverted(next.with_gap(true)).into_iter().filter(|each| !each.1.gap)
            {
                ask(&np, counts, (Rc::new(Predicate::Gapped(clause)), end));
            }
            for (auxiliary, next) in self.auxiliary(next) {
                let (Auxiliary::Be(tense), Some(next)) = (auxiliary, self.word(next, "there"))
                else {
                    continue;
                };
                let mut places = self.modifiers(next);
                places.push((Rc::new(Predicate::Exists), next));
                for (place, end) in places {
                    let periods = self.optional_period(end).into_iter();
                    periods.for_each(|(period, end)| {
                        ask(&np, counts, (timed(tense, period, place.clone()), end))
                    });
                }
            }
            // "Which is taller, this or that?"
            for (rank, next) in
                self.word(next, "is").into_iter().flat_map(|at| self.degree(at, Form::Comparative))
            {
                for (pair, end) in self.spoken_phrase(next) {
                    let Reference::Join(Junction::Or, parts) = &pair.kind else { continue };
                    let both = Phrase::unspoken(Reference::Join(Junction::And, parts.clone()));
                    let among = |determiner| Nominal::new(determiner, Head::Among(both.clone()));
                    let rivals = Nominal { is_other: true, ..among(Determiner::Every) };
                    let comparison = if rank.1 { Comparison::Greater } else { Comparison::Less };
                    let wins = Predicate::Compare(rank.0, comparison, pair.recast(rivals));
                    ask(&pair.recast(among(Determiner::Some)), false, (Rc::new(wins), end));
                }
            }
        }
        // "In which room is the crate?"
        for (entry, _, next) in self.entries(at, WordKind::Preposition) {
            for ((np, counts), next) in self.asking_phrase(next) {
                for ((subject, time), end) in self.is_it(next) {
                    let place = holds(
                        entry.word,
                        Some(Phrase::unspoken(Reference::Gap)),
                        entry.is_opposite,
                    );
                    let gapped =
                        Predicate::Gapped(clause(&subject, timed(time.tense, time.period, place)));
                    ask(&np, counts, (Rc::new(gapped), end));
                }
            }
        }
        all
    }

    /// "Is the block", "was it then" or "will it be at noon".
    fn is_it(&self, at: At) -> Many<(Np, Time)> {
        self.with_verb(at, "", "be")
    }

    /// An auxiliary, a subject and perhaps a time. `link` comes after a form of "be", and `verb`
    /// after the subject of any other.
    fn with_verb(&self, at: At, link: &str, verb: &str) -> Many<(Np, Time)> {
        let mut all = Vec::new();
        for (auxiliary, next) in self.auxiliary(at) {
            let (tense, start) = match auxiliary {
                Auxiliary::Be(tense) if link.is_empty() => (tense, Some(next)),
                Auxiliary::Be(tense) => (tense, self.word(self.skip(next, "there"), link)),
                Auxiliary::Do(tense) => (tense, Some(next)),
                Auxiliary::Will => (Tense::Future, Some(next)),
                _ => continue,
            };
            for (np, next) in start.into_iter().flat_map(|at| self.spoken_phrase(at)) {
                let next = if matches!(auxiliary, Auxiliary::Be(_)) {
                    Some(next)
                } else {
                    self.word(next, verb)
                };
                for (period, end) in next.into_iter().flat_map(|at| self.optional_period(at)) {
                    let tense = if tense == Tense::Present && period.is_some() {
                        Tense::Future
                    } else {
                        tense
                    };
                    all.push(((np.clone(), Time { tense, period }), end));
                }
            }
        }
        all
    }

    fn value(&self, at: At) -> Many<Question> {
        const HAVE: &str = "have|hold|contain";
        let mut all = Vec::new();
        let mut ask = |word, found: Many<(Np, Time)>| {
            all.extend(
                found.into_iter().map(|((np, time), end)| (Question::Value(word, np, time), end)),
            );
        };
        for (entry, _, next) in self
            .word(at, "what|which")
            .into_iter()
            .flat_map(|at| self.entries(at, WordKind::Attribute))
        {
            ask(entry.word, self.with_verb(next, "", "be|have"));
        }
        for (entry, form, next) in
            self.word(at, "how").into_iter().flat_map(|at| self.entries(at, WordKind::Scale))
        {
            ask(entry.word, if form == Form::Base { self.is_it(next) } else { Vec::new() });
        }
        for (word, next) in
            self.word(at, "how much").into_iter().flat_map(|at| self.attribute_or_content(at))
        {
            ask(word, self.with_verb(next, "in|on", HAVE));
        }
        if let Some((unit, next)) = self.word(at, "how many").and_then(|at| self.unit(at)) {
            for (word, next) in self.measures(&unit.dimension, next, true) {
                ask(word, self.with_verb(next, "in|on", HAVE));
            }
        }
        for ((np, time), end) in self.word(at, "what").into_iter().flat_map(|at| self.is_it(at)) {
            if let Some(Nominal { head: Head::Of(word, owner), .. }) = np.nominal()
                && time.tense != Tense::Present
            {
                ask(*word, vec![((owner.clone(), time), end)]);
            }
        }
        let places = self.word(at, "where").into_iter().flat_map(|at| self.is_it(at));
        all.extend(places.map(|((np, time), end)| (Question::Where(np, time), end)));
        all
    }

    fn doings(&self, at: At) -> Many<Question> {
        let rows = [
            (
                "what did you do|what have you done|what have you been doing|what were you doing",
                Tense::Past,
            ),
            ("what happened|what has happened", Tense::Past),
            (
                "what will you do|what are you going to do|what are you doing|what will happen",
                Tense::Future,
            ),
            (
                "what do you plan to do|what do you intend to do|what are you planning to do",
                Tense::Future,
            ),
            ("what are you planning|what are your plans|what is your plan", Tense::Future),
        ];
        let mut all = Vec::new();
        let latest = Time { tense: Tense::Past, period: Some(Period::Latest.into()) };
        all.extend(
            self.word(at, "what did you just do|what did you do last|what have you just done")
                .map(|end| (Question::Doings(latest), end)),
        );
        for (tense, next) in self.table(at, &rows) {
            let periods = self.optional_period(self.skip(next, "next")).into_iter();
            all.extend(
                periods.map(|(period, end)| (Question::Doings(Time { tense, period }), end)),
            );
        }
        all
    }

    /// What follows "how many are there".
    fn modifiers(&self, at: At) -> Many<Pred> {
        let mut all = self.trailing_complement(at);
        all.extend(self.word(at, "which|that").into_iter().flat_map(|at| self.finite(at)));
        all
    }
}
