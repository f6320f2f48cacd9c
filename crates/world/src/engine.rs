//! Questions about one state: what follows it, what holds in it, and what an agent makes of it.

use polya_base::Number;
use polya_model::Stop;

use crate::lanes::Lanes;
use crate::world::{Meter, Routine};
use crate::{BodyId, ConditionId, ControllerId, EventId, Luck, MindId, MoveId, World, fault};

/// The registers that run a [`World`]. Each thread needs its own.
pub struct Engine<'w> {
    lanes: Lanes<'w, 1>,
    /// The machine's words before the event that is being tried.
    scene: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Waited,
    /// The move does not apply, or would break an `illegal` rule. It changed nothing.
    Refused,
    /// It takes more steps, and has changed nothing yet.
    UnderWay,
    Done,
}

#[derive(Clone, Debug)]
pub struct Happened {
    pub outcome: Outcome,
    /// Of a move that is done, in base units; else 0.
    pub cost: Number,
    pub events: Vec<EventId>,
    /// The machine's words before each of those events, to describe it by.
    pub(crate) scenes: Vec<u64>,
}

impl Clone for Engine<'_> {
    fn clone(&self) -> Self {
        self.world().engine()
    }
}

impl World {
    pub fn engine(&self) -> Engine<'_> {
        Engine { lanes: Lanes::new(self), scene: Vec::new() }
    }
}

impl<'w> Engine<'w> {
    pub fn world(&self) -> &'w World {
        self.lanes.world
    }

    /// One step, in place: the move, and then each event in turn.
    pub fn next(&mut self, state: &mut [u64], id: MoveId, luck: &Luck) -> Result<Happened, Stop> {
        self.lanes.load(state, luck);
        let moved = self.lanes.make(id, 1, true)?;
        let outcome = match (id, moved.done, moved.under_way) {
            (MoveId::WAIT, ..) => Outcome::Waited,
            (_, 1, _) => Outcome::Done,
            (_, _, 1) => Outcome::UnderWay,
            _ => Outcome::Refused,
        };
        let (mut events, mut scenes, mut is_stale) = (Vec::new(), Vec::new(), true);
        for event in (0..self.world().events.len()).map(EventId::new) {
            if is_stale {
                self.scene.clear();
                self.scene.extend(self.lanes.words(0));
            }
            is_stale = self.lanes.happen(event, 1)? == 1;
            if is_stale {
                events.push(event);
                scenes.extend(&self.scene);
            }
        }
        self.lanes.store(state);
        Ok(Happened { outcome, cost: moved.cost.unwrap_or(Number::ZERO), events, scenes })
    }

    /// Makes `state` the one that [`Engine::test`] and [`Engine::measure`] speak of.
    pub(crate) fn look_at(&mut self, state: &[u64]) {
        self.lanes.load(state, &self.world().blank);
    }

    #[inline]
    pub(crate) fn test(&mut self, routine: Routine) -> Result<bool, Stop> {
        Ok(self.lanes.run(routine, 1)? == 1)
    }

    pub(crate) fn measure(&mut self, meter: Meter) -> Result<Number, Stop> {
        self.test(meter.routine)?;
        Ok(self.lanes.number(meter, 0))
    }

    pub fn holds(&mut self, condition: ConditionId, state: &[u64]) -> Result<bool, Stop> {
        self.look_at(state);
        self.test(self.world().conditions[condition.index()].1)
    }

    pub fn reward(&mut self, state: &[u64]) -> Result<Number, Stop> {
        let Some(reward) = self.world().reward else { return Ok(Number::ZERO) };
        self.look_at(state);
        self.measure(reward)
    }

    /// The steps that a move would take if it were begun now. One that is refused at once takes 1.
    pub fn duration(&mut self, state: &[u64], id: MoveId) -> Result<u64, Stop> {
        let Some(duration) = self.world().moves[id.index()].duration else { return Ok(1) };
        self.look_at(state);
        if self.test(duration.routine)? { self.lanes.steps(duration, 0) } else { Ok(1) }
    }

    /// The packed percept.
    pub fn see(&mut self, body: BodyId, state: &[u64], noise: &Luck) -> Result<Vec<u64>, Stop> {
        self.sense(body, None, state, noise)
    }

    fn sense(
        &mut self,
        body: BodyId,
        mind: Option<MindId>,
        state: &[u64],
        noise: &Luck,
    ) -> Result<Vec<u64>, Stop> {
        let body = &self.world().bodies()[body.index()];
        self.lanes.load(state, noise);
        self.lanes.run_all(body.sensing(mind), 1)?;
        Ok(self.lanes.gather(&body.percept, 0).collect())
    }

    /// A controller's command, as a position in the body's commands, and its next memory state.
    pub fn decide(
        &mut self,
        controller: ControllerId,
        body: BodyId,
        memory: usize,
        percept: &[u64],
    ) -> Result<(usize, usize), Stop> {
        let world = self.world();
        let (own, body) =
            (&world.model.world.controllers[controller.index()], &world.bodies()[body.index()]);
        self.lanes.load_as(&body.percept, percept, percept.len(), &world.blank);
        if body.exact {
            self.lanes.run_all(&world.cast.exact_sensors, 1)?;
        }
        for (at, (rule, when)) in
            own.rules.iter().zip(&world.cast.rules[controller.index()]).enumerate()
        {
            if rule.memory.is_none_or(|wanted| wanted == memory)
                && when.map_or(Ok(true), |when| self.test(when))?
            {
                let command = body.obeys[controller.index()][at].ok_or_else(|| {
                    let message = format!(
                        "`{}` gives a command that `{}` does not have",
                        own.name, body.name
                    );
                    fault(world.somewhere(), message, "add it to the body's `commands`")
                })?;
                return Ok((command, rule.next.unwrap_or(memory)));
            }
        }
        Ok((0, memory))
    }

    /// The states that a mind believes can follow a move, in order.
    pub fn project(
        &mut self,
        mind: MindId,
        state: &[u64],
        id: MoveId,
    ) -> Result<Vec<Vec<u64>>, Stop> {
        let (world, mut all) = (self.world(), Vec::new());
        for luck in world.every(&world.cast.minds[mind.index()].luck)? {
            let mut next = state.to_vec();
            self.lanes.step(state, id, &luck, &mut next)?;
            all.push(next);
        }
        Ok(distinct(all))
    }

    /// The percepts that a mind believes a state can give, in order.
    pub fn interpret(
        &mut self,
        mind: MindId,
        body: BodyId,
        state: &[u64],
    ) -> Result<Vec<Vec<u64>>, Stop> {
        let noises = self.world().every(&self.world().cast.minds[mind.index()].noise)?;
        let all = noises.iter().map(|noise| self.sense(body, Some(mind), state, noise));
        all.collect::<Result<_, _>>().map(distinct)
    }
}

fn distinct(mut all: Vec<Vec<u64>>) -> Vec<Vec<u64>> {
    all.sort_unstable();
    all.dedup();
    all
}
