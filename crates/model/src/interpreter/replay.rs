//! Judging a sequence of steps.

use polya_base::{Limit, Number, Span};

use super::{Fault, Interpreter, Stop, fault, function};
use crate::{State, Step};

/// Steps that the interpreter has carried out.
#[derive(Clone, Debug)]
pub struct Run {
    pub start: State,
    pub transitions: Vec<Transition>,
    pub cost: Number,
    /// What stopped the run. If nothing did, and the goal was asked for, the steps are a plan.
    pub broken: Option<Broken>,
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub step: Step,
    pub cost: Number,
    /// The slots that changed, with their new values.
    pub changes: Vec<(usize, crate::Value)>,
}

#[derive(Clone, Debug)]
pub struct Broken {
    /// The step at fault, counting from 0; `None` for the initial state and for the goal.
    pub step: Option<usize>,
    pub reason: Reason,
}

#[derive(Clone, Debug)]
pub enum Reason {
    Requirement(Span),
    IllegalState(Span),
    IllegalSequence(Span),
    UnmetGoal(Span),
    Fault(Fault),
}

impl Run {
    /// What `each` makes of every transition and the state before it, without copying the state.
    pub fn map<T>(
        &self,
        mut each: impl FnMut(&State, &Transition) -> T,
    ) -> impl Iterator<Item = T> {
        let mut state = self.start.clone();
        let next = move |transition: &Transition| {
            let made = each(&state, transition);
            transition.changes.iter().for_each(|(slot, value)| state[*slot] = value.clone());
            made
        };
        self.transitions.iter().map(next)
    }

    /// The state before each step, and then the last state.
    pub fn states(&self) -> impl Iterator<Item = State> {
        let mut transitions = self.transitions.iter();
        std::iter::successors(Some(self.start.clone()), move |state| {
            let mut next = state.clone();
            transitions
                .next()?
                .changes
                .iter()
                .for_each(|(slot, value)| next[*slot] = value.clone());
            Some(next)
        })
    }
}

impl Interpreter<'_> {
    /// Carries out `steps` from `start` under every rule, and then tests the goal if asked to.
    pub fn replay(self, start: &State, steps: &[Step], to_goal: bool) -> Result<Run, Limit> {
        let mut run =
            Run { start: start.clone(), transitions: Vec::new(), cost: Number::ZERO, broken: None };
        let mut step = None;
        let reason = match self.follow(&mut run, steps, to_goal, &mut step) {
            Ok(reason) => reason,
            Err(Stop::Fault(fault)) => Some(Reason::Fault(fault)),
            Err(Stop::Limit(limit)) => return Err(limit),
        };
        run.broken = reason.map(|reason| Broken { step, reason });
        Ok(run)
    }

    /// The best run from any initial state: the cheapest that holds, or else the longest.
    pub fn replay_from_any_start(
        self,
        steps: &[Step],
        to_goal: bool,
    ) -> Result<Option<Run>, Limit> {
        let rank =
            |run: &Run| (run.broken.is_some(), std::cmp::Reverse(run.transitions.len()), run.cost);
        let mut best: Option<Run> = None;
        for start in self.model.starts() {
            let run = self.replay(&start, steps, to_goal)?;
            if best.as_ref().is_none_or(|best| rank(&run) < rank(best)) {
                best = Some(run);
            }
        }
        Ok(best)
    }

    fn follow(
        self,
        run: &mut Run,
        steps: &[Step],
        to_goal: bool,
        at: &mut Option<usize>,
    ) -> Result<Option<Reason>, Stop> {
        let mut state = run.start.clone();
        if let Some(rule) = self.broken_rule(&state)? {
            return Ok(Some(Reason::IllegalState(rule)));
        }
        for (index, step) in steps.iter().enumerate() {
            *at = Some(index);
            self.budget.check()?;
            for sequence in &self.model.illegal_sequences {
                if self.ends_with(&steps[..=index], sequence)? {
                    return Ok(Some(Reason::IllegalSequence(sequence.span)));
                }
            }
            let transition = match self.transition(&state, step)? {
                Ok(transition) => transition,
                Err(requirement) => return Ok(Some(Reason::Requirement(requirement))),
            };
            transition.changes.iter().for_each(|(slot, value)| state[*slot] = value.clone());
            if let Some(rule) = self.broken_rule(&state)? {
                return Ok(Some(Reason::IllegalState(rule)));
            }
            let overflow = || fault(self.model[step.operator].span, function::OVERFLOW);
            run.cost = run.cost.checked_add(transition.cost).ok_or_else(overflow)?;
            run.transitions.push(transition);
        }
        *at = None;
        Ok(if to_goal { self.unmet_goal(&state)?.map(Reason::UnmetGoal) } else { None })
    }
}
