//! One run of a world, fixed by a seed.

use polya_base::{Number, count, limits};
use polya_model::{State, Stop};

use crate::draws::{Wheel, mix};
use crate::{
    Agent, BodyId, Change, DesireId, Desires, Engine, Happened, MoveId, Outcome, World, fault,
};

/// The seed fixes the start, and the luck and noise of every step, whatever the agent does.
#[derive(Clone)]
pub struct Simulator<'w> {
    engine: Engine<'w>,
    seed: u64,
    time: u64,
    state: Vec<u64>,
    desires: Desires,
    score: Score,
    verdicts: Vec<Option<bool>>,
    /// Time spent thinking that does not come to a whole step yet.
    owed: Number,
}

/// What one step brought.
#[derive(Clone, Debug)]
pub struct Tick {
    pub happened: Happened,
    /// Of the state after it.
    pub reward: Number,
    pub desires: Vec<(DesireId, Change)>,
}

/// Totals so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score {
    pub reward: Number,
    /// Of the moves, in base units.
    pub cost: Number,
    /// The values of the desires that were achieved.
    pub earned: Number,
    /// The values of the desires that arose, each as it was then.
    pub offered: Number,
    pub arisen: u64,
    pub achieved: u64,
}

fn add(world: &World, total: &mut Number, more: Number) -> Result<(), Stop> {
    if !more.is_zero() {
        *total = total.checked_add(more).ok_or_else(|| {
            fault(
                world.somewhere(),
                "a total of this run does not fit in 64 bits",
                "use rounder numbers",
            )
        })?;
    }
    Ok(())
}

impl<'w> Simulator<'w> {
    pub fn new(world: &'w World, seed: u64) -> Result<Simulator<'w>, Stop> {
        let wheel = Wheel::new(world.starts().iter().map(|start| start.1));
        let zero = Number::ZERO;
        let mut simulator = Simulator {
            engine: world.engine(),
            seed,
            time: 0,
            state: world.starts()[wheel.spin(mix(mix(!seed)))].0.clone(),
            desires: Desires::default(),
            score: Score {
                reward: zero,
                cost: zero,
                earned: zero,
                offered: zero,
                arisen: 0,
                achieved: 0,
            },
            verdicts: vec![None; world.tasks().len()],
            owed: zero,
        };
        simulator.judge(0)?;
        Ok(simulator)
    }

    pub fn world(&self) -> &'w World {
        self.engine.world()
    }

    /// The steps so far.
    pub fn time(&self) -> u64 {
        self.time
    }

    pub fn packed(&self) -> &[u64] {
        &self.state
    }

    pub fn state(&self) -> State {
        self.world().decode(&self.state)
    }

    /// Goes on from another time and state, unless the world could never be in that state.
    pub fn jump(&mut self, time: u64, state: &State) -> Option<()> {
        (self.state, self.time) = (self.world().encode(state)?, time);
        Some(())
    }

    pub fn engine(&mut self) -> &mut Engine<'w> {
        &mut self.engine
    }

    pub fn desires(&self) -> &Desires {
        &self.desires
    }

    pub fn score(&self) -> Score {
        self.score
    }

    /// Whether one of [`World::tasks`] is won or lost, once that is decided.
    pub fn verdict(&self, task: usize) -> Option<bool> {
        self.verdicts[task]
    }

    /// The packed percept, under this step's noise.
    pub fn see(&mut self, body: BodyId) -> Result<Vec<u64>, Stop> {
        let noise = self.world().noise().sample(self.seed, self.time);
        self.engine.see(body, &self.state, &noise)
    }

    pub fn step(&mut self, id: MoveId) -> Result<Tick, Stop> {
        let world = self.world();
        let luck = world.luck().sample(self.seed, self.time);
        let happened = self.engine.next(&mut self.state, id, &luck)?;
        self.time += 1;
        let reward = self.engine.reward(&self.state)?;
        add(world, &mut self.score.reward, reward)?;
        add(world, &mut self.score.cost, happened.cost)?;
        Ok(Tick { happened, reward, desires: self.judge(1)? })
    }

    /// Commands a move until it is done or refused.
    pub fn perform(&mut self, id: MoveId) -> Result<Vec<Tick>, Stop> {
        let mut ticks = vec![self.step(id)?];
        while ticks[ticks.len() - 1].happened.outcome == Outcome::UnderWay {
            ticks.push(self.step(id)?);
        }
        Ok(ticks)
    }

    /// Lets time pass while the agent thinks. A fraction of a step is carried over to the next call.
    pub fn spend(&mut self, steps: Number) -> Result<Vec<Tick>, Stop> {
        let world = self.world();
        add(world, &mut self.owed, steps.max(Number::ZERO))?;
        let whole = self.owed.floor();
        if whole.numerator() as u64 >= limits::DURATION {
            let times =
                [&world.model.world.thinking_per_expansion, &world.model.world.thinking_per_plan];
            let span =
                times.into_iter().flatten().next().map_or(world.somewhere(), |time| time.expr.span);
            let message =
                format!("one bout of thinking takes {} or more", count(limits::DURATION, "step"));
            return Err(fault(span, message, "make thinking cheaper, or use a longer `tick`"));
        }
        add(world, &mut self.owed, -whole)?;
        (0..whole.numerator()).map(|_| self.step(MoveId::WAIT)).collect()
    }

    /// One step under an agent's controller. Gives the position of its command in its body's.
    pub fn control(&mut self, agent: &Agent, memory: &mut usize) -> Result<(usize, Tick), Stop> {
        let percept = self.see(agent.body)?;
        let command;
        (command, *memory) = self.engine.decide(agent.controller, agent.body, *memory, &percept)?;
        let id = self.world().bodies()[agent.body.index()].commands[command].1;
        Ok((command, self.step(id)?))
    }

    /// Brings the tasks and desires up to the present state.
    fn judge(&mut self, elapsed: u64) -> Result<Vec<(DesireId, Change)>, Stop> {
        let world = self.world();
        for (task, verdict) in
            world.tasks().iter().zip(&mut self.verdicts).filter(|own| own.1.is_none())
        {
            let mut holds =
                |own: Option<_>| own.map_or(Ok(false), |own| self.engine.holds(own, &self.state));
            *verdict = if holds(task.avoid)? {
                Some(false)
            } else if holds(task.reach)? {
                Some(true)
            } else {
                (task.deadline == Some(self.time)).then_some(task.reach.is_none())
            };
        }
        let changes = self.desires.update(&mut self.engine, &self.state, elapsed)?;
        for &(id, change) in &changes {
            match (change, self.desires.live().binary_search_by_key(&id, |live| live.id)) {
                (Change::Arose, Ok(at)) => {
                    self.score.arisen += 1;
                    add(world, &mut self.score.offered, self.desires.live()[at].value)?;
                }
                (Change::Achieved(value), _) => {
                    self.score.achieved += 1;
                    add(world, &mut self.score.earned, value)?;
                }
                _ => {}
            }
        }
        Ok(changes)
    }
}
