//! Belief revision: predict what the last tick did, then correct that by the percept.

use polya_model::{State, Step, Stop, Value};

use super::doubt::Doubt;
use super::{Act, Space, Wish};
use crate::Revision;

#[derive(Clone, Debug)]
pub enum Percept {
    /// What the body's sensors read. There is one for every tick of the simulator.
    Sensed(Vec<u64>),
    /// What a real system says of some slots, once the last action, if any, is over.
    Reported { values: Vec<(usize, Value)>, failed: bool, elapsed: u32 },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Beliefs {
    /// The likeliest state.
    pub(super) state: State,
    pub(super) doubt: Doubt,
    /// One for each of the world's desires.
    pub(super) wishes: Vec<Wish>,
    /// The action under way, and after its first tick, the ticks that it has left.
    pub(super) doing: Option<(Act, Option<u64>)>,
    done: Option<Step>,
    /// As many of the last steps as an `illegal` sequence may look back on.
    pub(super) recent: Vec<Step>,
    /// The steps that failed when last tried, and how many times in a row.
    failures: Vec<(Step, u32)>,
    has_perceived: bool,
}

impl Beliefs {
    pub fn likeliest(&self) -> &State {
        &self.state
    }

    pub fn doing(&self) -> Option<&Step> {
        self.doing.as_ref().map(|doing| &doing.0.step)
    }

    /// The step that it commanded in the tick before the last percept.
    pub fn done(&self) -> Option<&Step> {
        self.done.as_ref()
    }

    /// Forgets which steps have failed, so that they are tried again.
    pub fn forgive(&mut self) {
        self.failures.clear();
    }

    fn tally(&mut self, step: &Step, failed: bool) {
        let before = self.failures.iter().find(|each| each.0 == *step).map_or(0, |each| each.1);
        self.failures.retain(|each| each.0 != *step);
        self.failures.extend(failed.then(|| (step.clone(), before.saturating_add(1))));
    }
}

impl Space<'_> {
    /// What the agent believes before its first percept.
    pub fn beliefs(&self) -> Beliefs {
        let starts = self.world.starts();
        let likeliest = starts.iter().rev().max_by_key(|start| start.1).expect("there is a start");
        Beliefs {
            state: self.world.decode(&likeliest.0),
            doubt: self.first_doubt(),
            wishes: vec![Wish::Dormant; self.world.desires().len()],
            doing: None,
            done: None,
            recent: Vec::new(),
            failures: Vec::new(),
            has_perceived: false,
        }
    }

    /// The steps that have failed too often to be planned with.
    pub fn barred<'b>(&self, beliefs: &'b Beliefs) -> impl Iterator<Item = &'b Step> + use<'b> {
        let attempts = self.setup.attempts;
        beliefs.failures.iter().filter(move |each| each.1 >= attempts).map(|each| &each.0)
    }

    /// The state that the agent expects to perceive next, if nothing interferes.
    pub fn expected(&mut self, beliefs: &Beliefs) -> Result<State, Stop> {
        Ok(self.progress(beliefs)?.0.unwrap_or_else(|| beliefs.state.clone()))
    }

    /// The result of the action under way if this tick completes it, and the ticks that it then
    /// has left. One that no longer applies is abandoned.
    fn progress(&mut self, beliefs: &Beliefs) -> Result<(Option<State>, u64), Stop> {
        let Some((act, left)) = &beliefs.doing else { return Ok((None, 0)) };
        let result = self.apply(&beliefs.state, act)?;
        let left = match left {
            _ if self.setup.is_real || result.is_none() => 0,
            Some(left) => left - 1,
            None => self.duration(&beliefs.state, &act.step)? - 1,
        };
        Ok((result.filter(|_| left == 0), left))
    }

    pub(super) fn take_in(
        &mut self,
        beliefs: &mut Beliefs,
        percept: &Percept,
    ) -> Result<Revision, Stop> {
        let (result, left) = self.progress(beliefs)?;
        let (mut took_effect, busy) = (result.is_some(), left > 0);
        let (before, expected) = (beliefs.state.clone(), result.unwrap_or(beliefs.state.clone()));
        let mut surprised = beliefs.doing.as_ref().is_some_and(|doing| doing.0.is_gamble);
        let elapsed = match percept {
            Percept::Sensed(readings) => {
                beliefs.state = expected.clone();
                self.world.revise(self.setup.body, readings, None, &mut beliefs.state);
                let order = beliefs.has_perceived.then(|| self.order(beliefs));
                let has_learned = self.narrow(beliefs, order, readings)?;
                surprised |= has_learned && beliefs.doing.is_none();
                beliefs.has_perceived.into()
            }
            Percept::Reported { values, failed, elapsed } => {
                beliefs.state = if *failed { before.clone() } else { expected.clone() };
                values.iter().for_each(|(slot, value)| beliefs.state[*slot] = value.clone());
                let is_known = values.len() == before.len()
                    || beliefs.doubt == Doubt::None && !self.model.is_uncertain();
                beliefs.doubt = if is_known { Doubt::None } else { Doubt::Untracked };
                // An action that is said to be done, and did nothing, must not be tried for ever.
                let moved = |slot: usize| beliefs.state[slot] != before[slot];
                let mut meant = (0..before.len()).filter(|&slot| expected[slot] != before[slot]);
                took_effect = !failed && (expected == before || meant.any(moved));
                if let Some(step) = beliefs.doing().cloned() {
                    beliefs.tally(&step, !took_effect);
                    surprised |= !took_effect;
                }
                // A real action takes what time it takes, which a deadline may not allow.
                surprised |= *elapsed > 0
                    && beliefs.doing.is_some()
                    && beliefs.wishes.iter().any(|wish| wish.left().is_some());
                *elapsed
            }
        };
        beliefs.has_perceived = true;
        beliefs.done = beliefs.doing().cloned();
        if let Some(step) = beliefs.done.clone().filter(|_| took_effect) {
            self.remember(&mut beliefs.recent, step);
        }
        beliefs.doing = beliefs.doing.take().filter(|_| busy).map(|(act, _)| (act, Some(left)));
        Ok(Revision { elapsed, surprised: surprised || beliefs.state != expected, busy })
    }

    pub fn remember(&self, recent: &mut Vec<Step>, step: Step) {
        let longest = self.model.illegal_sequences.iter().map(|rule| rule.steps.len()).max();
        recent.push(step);
        recent.drain(..recent.len().saturating_sub(longest.unwrap_or(1) - 1));
    }
}
