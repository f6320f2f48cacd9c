//! Formulas and the lecture's axioms, checked on a world, a running agent or possible worlds.

mod unfolding;

use polya_base::count;
use polya_logic::{Attitude, Checker, Failure, Formula, Frame, Labels, Meter, Mistake, Node, Via};

use crate::Id;
use crate::words::abridged;
pub use unfolding::{BUILT_IN, Conditions, Unfolding};

/// A frame whose points can be put in words.
pub trait Model: Labels {
    fn frame(&self) -> &Frame;
    fn name(&self, point: Id) -> String;
    /// A point of a trace, and how it comes to the `next` in time.
    fn describe(&self, point: Id, next: Option<Id>) -> String;
    /// The formulas that the axiom comes to here; none if it does not apply.
    fn instances(&self, axiom: Axiom) -> Vec<String>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axiom {
    BeliefGoalCompatibility,
    GoalIntentionCompatibility,
    VolitionalCommitment,
    Awareness,
    NoUnconsciousActions,
    NoInfiniteDeferral,
}

impl Axiom {
    pub const ALL: [(&str, Axiom); 6] = [
        ("belief-goal-compatibility", Axiom::BeliefGoalCompatibility),
        ("goal-intention-compatibility", Axiom::GoalIntentionCompatibility),
        ("volitional-commitment", Axiom::VolitionalCommitment),
        ("awareness", Axiom::Awareness),
        ("no-unconscious-actions", Axiom::NoUnconsciousActions),
        ("no-infinite-deferral", Axiom::NoInfiniteDeferral),
    ];

    /// Case does not matter, nor whether words are joined by spaces, hyphens or underscores.
    pub fn named(text: &str) -> Option<Axiom> {
        let name = text.trim().to_lowercase().replace([' ', '_'], "-");
        Axiom::ALL.iter().find(|axiom| axiom.0 == name).map(|axiom| axiom.1)
    }

    pub fn name(self) -> &'static str {
        Axiom::ALL[self as usize].0
    }

    pub(crate) fn attitudes(self) -> &'static [Attitude] {
        use Attitude::*;
        match self {
            Axiom::BeliefGoalCompatibility => &[Bel, Des],
            Axiom::GoalIntentionCompatibility => &[Des, Int],
            Axiom::Awareness => &[Bel, Des, Int],
            Axiom::NoUnconsciousActions => &[Bel],
            Axiom::VolitionalCommitment | Axiom::NoInfiniteDeferral => &[Int],
        }
    }

    /// For the formula or action `x`. `option` says that `x` can be had.
    pub(crate) fn instance(self, x: &str, option: &str) -> String {
        match self {
            Axiom::BeliefGoalCompatibility => format!("AG(Des({x}) -> Bel({option}))"),
            Axiom::GoalIntentionCompatibility => format!("AG(Int({x}) -> Des({x}))"),
            Axiom::VolitionalCommitment => format!("AG(Int({x}) -> {x})"),
            Axiom::Awareness => {
                format!("AG((Des({x}) -> Bel Des({x})) & (Int({x}) -> Bel Int({x})))")
            }
            Axiom::NoUnconsciousActions => format!("AG({x} -> Bel({x}))"),
            Axiom::NoInfiniteDeferral => format!("AG(Int({x}) -> AF !Int({x}))"),
        }
    }
}

/// The head and the argument of `head(argument)`.
pub fn call(text: &str) -> Option<(&str, &str)> {
    let (head, rest) = text.split_once('(')?;
    Some((head.trim(), rest.strip_suffix(')')?.trim()))
}

pub fn unquoted(text: &str) -> &str {
    let inner = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    inner.filter(|inner| !inner.contains('"')).unwrap_or(text)
}

/// A name, so that a formula takes it for one atom.
pub(crate) fn quoted(name: &str) -> String {
    let is_atom = |f: Formula| matches!(f.node(f.root()), Node::Atom(text) if text == name);
    if Formula::parse(name, &|_| false).is_ok_and(is_atom) {
        name.into()
    } else {
        format!("\"{name}\"")
    }
}

/// What a formula or an axiom came to.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub holds: bool,
    /// The formula as it was read; for an axiom, the instance that fails.
    pub read_as: Option<String>,
    /// The states of the counterexample or witness.
    pub trace: Vec<String>,
    pub repeats_from: Option<usize>,
    pub words: Vec<String>,
}

/// Checks formulas on one model, under one assumption of fairness.
pub struct Examiner<'a> {
    model: &'a dyn Model,
    checker: Checker<'a>,
}

impl<'a> Examiner<'a> {
    /// A failure comes with the position in `fair` that it is about.
    pub fn new(
        model: &'a dyn Model,
        fair: &[Formula],
        meter: &'a Meter,
    ) -> Result<Self, (usize, Failure)> {
        let mut checker = Checker::new(model.frame(), model, meter);
        let sets = fair.iter().enumerate().map(|(at, f)| checker.truth(f).map_err(|e| (at, e)));
        checker.assume_fair(sets.collect::<Result<_, _>>()?).map_err(|limit| (0, limit.into()))?;
        Ok(Examiner { model, checker })
    }

    /// Why the verdicts may not mean what they seem to.
    pub fn doubt(&self) -> Option<String> {
        let start = self.model.name(self.checker.unfair_start()?);
        Some(format!(
            "No path from `{start}` is fair, so there every `A` holds and every `E` fails."
        ))
    }

    pub fn formula(&self, formula: &Formula) -> Result<Verdict, Failure> {
        let outcome = self.checker.check(formula)?;
        let (holds, read_as) = (outcome.holds, Some(formula.to_string()));
        let searched = count(outcome.truth.len() as u64, "state");
        let Some(trace) = outcome.trace else {
            let words = vec![format!("It is true at every start, by a search of all {searched}.")];
            return Ok(Verdict { holds, read_as, trace: Vec::new(), repeats_from: None, words });
        };
        let line = |at: usize| {
            let next = match trace.steps.get(at + 1) {
                Some(&(via, next)) => (via == Via::Time).then_some(next),
                None => trace.repeats_from.map(|from| trace.steps[from].1),
            };
            let lead = match trace.steps[at].0 {
                Via::Attitude(Attitude::Bel) => "for all it believes, ",
                Via::Attitude(Attitude::Des) => "in a world that it desires, ",
                Via::Attitude(Attitude::Int) => "in a world that it intends, ",
                _ => "",
            };
            if !lead.is_empty() && next.is_none() && trace.steps[at - 1].1 == trace.steps[at].1 {
                return format!("{at}: {lead}it is just there, where the condition is false");
            }
            format!("{at}: {lead}{}", self.model.describe(trace.steps[at].1, next))
        };
        let mut words = abridged(trace.steps.len(), line);
        match trace.repeats_from {
            Some(from) => words.push(format!("Then back to {from}, and so on for ever.")),
            None if trace.steps.len() == 1 => {
                words.push(format!("It is false at this start, by a search of all {searched}."));
            }
            None => {}
        }
        let states = trace.steps.iter().map(|step| self.model.name(step.1)).collect();
        Ok(Verdict { holds, read_as, trace: states, repeats_from: trace.repeats_from, words })
    }

    /// `None` if the model has nothing for the axiom to speak of.
    pub fn axiom(&self, axiom: Axiom) -> Result<Option<Verdict>, Failure> {
        let instances = self.model.instances(axiom);
        for text in &instances {
            let checked = Formula::parse(text, &|_| false).map_err(Failure::Mistake);
            let verdict = checked.and_then(|formula| self.formula(&formula)).map_err(
                |failure| match failure {
                    Failure::Mistake(Mistake { message, .. }) => {
                        format!("in `{text}`, {message}").into()
                    }
                    limit => limit,
                },
            )?;
            if !verdict.holds {
                return Ok(Some(verdict));
            }
        }
        let words = instances.first().map(|first| match instances.len() {
            1 => vec![format!("It comes to {first}.")],
            all => vec![format!("All {all} instances hold, such as {first}.")],
        });
        let trace = Vec::new();
        Ok(words.map(|words| Verdict {
            holds: true,
            read_as: None,
            trace,
            repeats_from: None,
            words,
        }))
    }
}
