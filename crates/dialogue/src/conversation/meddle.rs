//! Stage directions: a statement in square brackets changes the world behind the agent's back.

use polya_bdi::Prospect;
use polya_model::{State, Stop};

use super::Conversation;
use super::choice::Utterance;
use crate::agent::Sought;
use crate::formula::Formula;
use crate::meaning::{Reading, Trouble, View};
use crate::reply::abduce;
use crate::syntax::Sentence;

impl Conversation<'_> {
    pub(super) fn meddle(&mut self, utterance: &Utterance) -> Result<String, Stop> {
        let (future, mut goals) = (self.actor.future()?, Vec::new());
        for (sentence, _) in utterance.readings.iter() {
            let Sentence::Tell(clause) = sentence else { continue };
            let mut reading = Reading::new(&self.actor, &future, &self.discourse);
            let agent = &self.actor.scene().lexicon.agent;
            match reading.survey(clause).and_then(|()| reading.formula(clause, agent, View::Goal)) {
                Ok(goal) if !clause.is_event() && !matches!(goal, Formula::Fixed(_)) => {
                    goals.push(goal)
                }
                Err(Trouble::Stop(stop)) => return Err(stop),
                _ => {}
            }
        }
        let states = goals.first().map_or(Ok(Vec::new()), |goal| self.ways_to(goal))?;
        let time = self.actor.now.time;
        if !states.iter().any(|state| self.actor.simulator.jump(time, state).is_some()) {
            return Ok("(Nothing changes: in brackets, say how particular things are to be, in a way that this world allows.)".into());
        }
        self.actor.glance()?;
        self.actor.run(0)?;
        Ok(format!("(The world changes.){}", self.news()?))
    }

    /// States like the true one in which the goal holds. Following a plan keeps whatever the
    /// operators keep consistent, so that comes first.
    fn ways_to(&self, goal: &Formula) -> Result<Vec<State>, Stop> {
        let (scene, planner, truth) =
            (self.actor.scene(), &self.actor.errands.planner, self.actor.simulator.state());
        let (mut at, mut states) =
            (Prospect { state: truth.clone(), recent: Vec::new(), ticks: 0 }, Vec::new());
        if let Sought::Plan(acts) = planner.seek(scene, &at, goal, &[], &[])? {
            for act in &acts {
                planner.advance(scene, &mut at, act, &[])?;
            }
            let changed = (0..truth.len()).filter(|&slot| truth[slot] != at.state[slot]);
            let (own, others): (Vec<_>, Vec<_>) = changed
                .map(|slot| (slot, scene.model.entry(slot).1))
                .partition(|each| each.1.is_empty());
            // It was someone else who moved things, so what has no key, such as the agent's place, stays.
            let mut unmoved = at.state.clone();
            for (slot, _) in own {
                if !others
                    .iter()
                    .any(|(_, key)| key.contains(&truth[slot]) || key.contains(&at.state[slot]))
                {
                    unmoved[slot] = truth[slot].clone();
                }
            }
            states.extend([unmoved, at.state]);
        }
        // What events can change, such as the weather, is changed directly.
        if let [literal] = &goal.first_way()[..] {
            for (slot, value) in
                abduce(scene, literal, &truth, |slot| self.actor.senses.is_restless(slot))?
            {
                states.push([&truth[..slot], &[value], &truth[slot + 1..]].concat());
            }
        }
        states.retain(|state| scene.satisfies(goal, state) == Ok(true));
        Ok(states)
    }
}
