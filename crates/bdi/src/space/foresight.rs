//! Replaying a plan on the Model's interpreter, which is all that makes the agent trust it.

use polya_model::{Interpreter, Outcome, State, Step, Stop};
use polya_world::DesireId;

use super::{Act, Beliefs, Space};

/// The most states, after the likeliest, on which a plan may gamble.
pub const MOST_GAMBLES: usize = 64;

/// Where some steps lead.
#[derive(Clone)]
pub struct Prospect {
    pub state: State,
    pub recent: Vec<Step>,
    pub ticks: u64,
}

impl Prospect {
    pub fn at(state: State, beliefs: &Beliefs) -> Prospect {
        Prospect { state, recent: beliefs.recent.clone(), ticks: 0 }
    }
}

impl Space<'_> {
    /// The state after an act that goes as hoped, unless the world would refuse it.
    pub(super) fn apply(&mut self, state: &State, act: &Act) -> Result<Option<State>, Stop> {
        let outcome = if act.luck.is_empty() {
            self.interpreter().apply(state, &act.step)?
        } else {
            let hoped = self.views.hoped(self.world);
            Interpreter::new(hoped, &self.budget)
                .apply(&[&state[..], &act.luck].concat(), &act.step)?
        };
        let Outcome::Applied { state: mut next, .. } = outcome else { return Ok(None) };
        next.truncate(state.len());
        let rules = Interpreter::new(self.world.model(), &self.budget);
        let is_refused = rules.broken_rule(&next)?.is_some() && rules.broken_rule(state)?.is_none();
        Ok((!is_refused).then_some(next))
    }

    /// Takes one step under every rule, or says that it cannot be taken.
    pub fn advance(&mut self, prospect: &mut Prospect, act: &Act) -> Result<bool, Stop> {
        let steps = [&prospect.recent[..], std::slice::from_ref(&act.step)].concat();
        for rule in &self.model.illegal_sequences {
            if self.interpreter().ends_with(&steps, rule)? {
                return Ok(false);
            }
        }
        let Some(next) = self.apply(&prospect.state, act)? else { return Ok(false) };
        prospect.ticks = prospect.ticks.saturating_add(self.duration(&prospect.state, &act.step)?);
        prospect.state = next;
        self.remember(&mut prospect.recent, act.step.clone());
        Ok(self.interpreter().broken_rule(&prospect.state)?.is_none())
    }

    pub(super) fn gambles(&self, beliefs: &Beliefs) -> Vec<State> {
        self.possible(beliefs).into_iter().flatten().take(1 + MOST_GAMBLES).collect()
    }

    /// Where the plan leads, if it can be carried out and achieves each end in time.
    pub(super) fn foresee(
        &mut self,
        beliefs: &Beliefs,
        plan: &[Act],
        ends: &[DesireId],
    ) -> Result<Option<Prospect>, Stop> {
        if self.barred(beliefs).any(|step| plan.iter().any(|act| act.step == *step))
            || ends.iter().any(|&end| beliefs.wish(end).is_expired())
        {
            return Ok(None);
        }
        let is_gamble = plan.iter().any(|act| act.is_gamble);
        let starts = if is_gamble { self.gambles(beliefs) } else { vec![beliefs.state.clone()] };
        'starts: for start in starts {
            let mut prospect = Prospect::at(start, beliefs);
            let mut pending = ends.to_vec();
            pending.retain(|&end| beliefs.wish(end) != super::Wish::Achieved);
            for act in plan {
                if !self.advance(&mut prospect, act)? {
                    continue 'starts;
                }
                for end in std::mem::take(&mut pending) {
                    let is_late =
                        beliefs.wish(end).left().is_some_and(|left| prospect.ticks > left);
                    let achieved = &self.world.desires()[end.index()].achieved;
                    if is_late || !self.holds(achieved, &prospect.state)? {
                        pending.push(end);
                    }
                }
            }
            if pending.is_empty() {
                return Ok(Some(prospect));
            }
        }
        Ok(None)
    }
}
