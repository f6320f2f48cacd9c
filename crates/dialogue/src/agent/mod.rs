//! The agent that is talked to: the BDI control loop, in the file's own simulated world.

mod errands;
mod planner;
mod senses;

use std::collections::BTreeMap;

use polya_base::limits;
use polya_bdi::{Act, Agent, Command, Control, Dropping, Note, Refusal, Setup, Space, Watcher};
use polya_model::{State, Stop};
use polya_world::{MoveId, Outcome, Simulator, World};

pub use errands::{Due, Errands, Order, Situation, Task};
pub use planner::{Ban, Planner, Sought};
pub use senses::Senses;

use crate::memory::Timeline;
use crate::scene::Scene;

/// After this many surprises while it works on one order, the agent gives that up.
const MOST_SURPRISES: usize = 100;

/// Something that the user should hear of.
pub enum News {
    /// What was expected, and the slots that turned out otherwise.
    Surprise(State, State, Vec<usize>),
    Lost(usize),
    Found(usize),
    Done(usize, Order),
    /// With the orders that it conflicts with, if that is why.
    Dropped(usize, Order, Vec<usize>),
}

pub struct Actor<'w> {
    pub errands: Errands<'w>,
    pub now: Situation,
    pub senses: Senses,
    pub past: Timeline,
    pub simulator: Simulator<'w>,
    /// The orders and bans given so far.
    pub given: usize,
    pub news: Vec<News>,
    /// The descriptions of the steps taken since this was last emptied.
    pub actions: Vec<String>,
    mind: Agent<Errands<'w>>,
    /// The last state of `past`. It differs from the beliefs in having no guesses.
    noted: State,
    /// The order and stage being worked on, and its first episode.
    working: Option<(usize, usize, usize)>,
    is_surprised: bool,
}

/// The orders that deliberation has left out, each with its rivals.
#[derive(Default)]
struct Dropped(Vec<(usize, Vec<usize>)>);

impl<'w> Watcher<Errands<'w>> for Dropped {
    const WATCHES: bool = false;

    fn note(&mut self, note: Note<usize, Task>) {
        match note {
            Note::Declined(number, Refusal::IncompatibleWith(rivals)) => {
                self.0.push((number, rivals))
            }
            Note::Declined(number, _)
            | Note::Suspended(number)
            | Note::Dropped(number, Dropping::Impossible) => self.0.push((number, Vec::new())),
            _ => {}
        }
    }
}

impl<'w> Actor<'w> {
    pub fn new(world: &'w World, scene: Scene, seed: u64, effort: u64) -> Result<Self, Stop> {
        let space = Space::new(world, Setup { effort, ..Setup::default() }, &scene.budget);
        let (mut state, mut senses) =
            (space.beliefs().likeliest().clone(), Senses::new(&scene.model));
        let mut simulator = Simulator::new(world, seed)?;
        senses.look(&scene, &mut simulator, &mut state)?;
        let (recent, progress, barred) = Default::default();
        let now = Situation { state: state.clone(), recent, time: 0, progress, barred };
        Ok(Actor {
            errands: Errands {
                scene,
                planner: Planner::new(space),
                orders: BTreeMap::new(),
                bans: Vec::new(),
            },
            mind: Agent::new(now.clone()),
            past: Timeline::new(state.clone()),
            noted: state,
            now,
            senses,
            simulator,
            given: 0,
            news: Vec::new(),
            actions: Vec::new(),
            working: None,
            is_surprised: false,
        })
    }

    pub fn scene(&self) -> &Scene {
        &self.errands.scene
    }

    /// Plans afresh, after its fields have been set from a saved conversation.
    pub fn resume(&mut self) -> Result<(), Stop> {
        self.noted = self.past.state(self.past.episodes.len());
        self.mind = Agent::resume(self.now.clone(), self.now.progress.keys().copied().collect());
        self.senses.look(&self.errands.scene, &mut self.simulator, &mut self.now.state)?;
        self.run(0)
    }

    /// Makes an order a desire, and gives its number.
    pub fn desire(&mut self, order: Order) -> usize {
        self.given += 1;
        self.errands.orders.insert(self.given, order);
        self.now.progress.insert(self.given, 0);
        self.now.barred.clear();
        self.given
    }

    pub fn withdraw(&mut self, number: usize) -> Option<Order> {
        self.now.progress.remove(&number);
        self.is_surprised = true;
        // The control loop may still hold the number, and then finds no progress for it.
        self.errands.orders.remove(&number)
    }

    /// Adds a ban, and gives its number.
    pub fn forbid(&mut self, ban: Ban) -> usize {
        self.given += 1;
        self.errands.bans.push(Ban { number: self.given, ..ban });
        self.given
    }

    /// Takes the user's word for some slots.
    pub fn believe(&mut self, slots: Vec<(usize, polya_model::Value)>) {
        for (slot, value) in slots {
            self.senses.unknown.remove(&slot);
            self.now.state[slot] = value;
        }
        self.senses.reckon();
        self.note([self.now.time; 2], None, |_| true);
    }

    /// Carries out what is due, and lets time pass up to the tick `until`.
    pub fn run(&mut self, until: u64) -> Result<(), Stop> {
        let result = self.live(until);
        self.is_surprised = true;
        self.explain().and(result)
    }

    fn live(&mut self, until: u64) -> Result<(), Stop> {
        let control = Control { library: 0, ..Control::default() };
        let mut surprises = BTreeMap::<usize, usize>::new();
        self.take_stock(None)?;
        loop {
            let percept = (self.now.clone(), std::mem::take(&mut self.is_surprised));
            let mut dropped = Dropped::default();
            let command = self.mind.step(&mut self.errands, &control, &percept, &mut dropped)?;
            let done =
                self.now.progress.iter().filter(|each| self.errands.is_done(*each.0, *each.1));
            for number in done.map(|each| *each.0).collect::<Vec<_>>() {
                self.now.progress.remove(&number);
                self.news.extend(
                    self.errands.orders.remove(&number).map(|order| News::Done(number, order)),
                );
            }
            for (number, rivals) in dropped.0 {
                self.give_up(number, rivals)?;
            }
            match command {
                Command::Do(Task::Move { act, order, stage, .. })
                    if self.now.progress.contains_key(&order) =>
                {
                    self.perform(&act, order, stage)?;
                    let count = surprises.entry(order).or_default();
                    *count += usize::from(self.is_surprised);
                    if *count > MOST_SURPRISES {
                        self.give_up(order, Vec::new())?;
                    }
                }
                Command::Do(Task::Move { .. }) => self.is_surprised = true,
                _ if self.now.time >= until => return Ok(()),
                Command::Do(Task::Until(tick)) => {
                    self.idle(tick.min(until))?;
                    self.is_surprised |= self.now.time < tick;
                }
                _ => self.idle(until)?,
            }
        }
    }

    fn give_up(&mut self, number: usize, rivals: Vec<usize>) -> Result<(), Stop> {
        self.explain()?;
        let order = self.withdraw(number);
        self.news.extend(order.map(|order| News::Dropped(number, order, rivals)));
        Ok(())
    }

    /// Waits until a tick, or until something unexpected is seen.
    fn idle(&mut self, until: u64) -> Result<(), Stop> {
        let until = until.min(self.now.time + limits::DURATION);
        let (mut seen, mut is_still) = (self.simulator.see(senses::BODY)?, true);
        while self.simulator.time() < until && is_still {
            self.scene().budget.check()?;
            self.simulator.step(MoveId::WAIT)?;
            let next = self.simulator.see(senses::BODY)?;
            is_still = std::mem::replace(&mut seen, next) == seen;
        }
        self.now.time = self.simulator.time();
        self.perceive(self.now.state.clone())?;
        self.note([self.now.time; 2], None, |_| true);
        self.take_stock(None)
    }

    fn perform(&mut self, act: &Act, order: usize, stage: usize) -> Result<(), Stop> {
        if self.working.is_none_or(|working| (working.0, working.1) != (order, stage)) {
            self.explain()?;
            self.working = Some((order, stage, self.past.episodes.len()));
        }
        let (before, mut expected) = (self.now.prospect(), self.now.prospect());
        self.errands.planner.advance(self.scene(), &mut expected, act, &[])?;
        let id = self.simulator.world().move_of(&act.step);
        let ticks = self.simulator.perform(id.unwrap_or(MoveId::WAIT))?;
        let is_done = ticks.last().is_some_and(|tick| tick.happened.outcome == Outcome::Done);
        self.now.time = self.simulator.time();
        self.is_surprised |= !is_done || self.now.time != expected.ticks;
        if is_done {
            self.actions.push(self.scene().interpreter().describe(&before.state, &act.step));
            self.errands.planner.remember(&mut self.now.recent, act.step.clone());
            self.perceive(expected.state.clone())?;
            let is_own = |slot: usize| before.state[slot] != expected.state[slot];
            self.note([before.ticks, self.now.time], Some(act), is_own);
        } else {
            self.now.barred.push(act.step.clone());
            self.perceive(before.state)?;
        }
        self.note([self.now.time; 2], None, |_| true);
        self.take_stock(is_done.then_some((order, act)))
    }

    /// Looks round, without letting time pass.
    pub fn glance(&mut self) -> Result<(), Stop> {
        self.perceive(self.now.state.clone())?;
        self.note([self.now.time; 2], None, |_| true);
        Ok(())
    }

    fn perceive(&mut self, expected: State) -> Result<(), Stop> {
        let mut state = expected.clone();
        let sighting = self.senses.look(&self.errands.scene, &mut self.simulator, &mut state)?;
        self.is_surprised |= state != expected;
        let is_news = |slot: &usize| {
            state[*slot] != expected[*slot]
                && !self.senses.unknown.contains_key(slot)
                && !sighting.found.contains(slot)
        };
        let slots: Vec<_> = (0..state.len()).filter(is_news).collect();
        if !slots.is_empty() {
            self.news.push(News::Surprise(expected, state.clone(), slots));
        }
        self.news.extend(sighting.lost.into_iter().map(News::Lost));
        self.news.extend(sighting.found.into_iter().map(News::Found));
        self.now.state = state;
        Ok(())
    }

    /// Records the changes to some slots as an episode.
    fn note(&mut self, ticks: [u64; 2], act: Option<&Act>, chosen: impl Fn(usize) -> bool) {
        let mut after = self.noted.clone();
        for slot in (0..after.len())
            .filter(|&slot| chosen(slot) && !self.senses.unknown.contains_key(&slot))
        {
            after[slot] = self.now.state[slot].clone();
        }
        self.past.record(ticks, act.map(|act| act.step.clone()), &self.noted, &after);
        self.noted = after;
    }

    /// Moves each order past the stages that are over.
    fn take_stock(&mut self, taken: Option<(usize, &Act)>) -> Result<(), Stop> {
        let at = self.now.prospect();
        for (number, next) in self.now.progress.clone() {
            let step = taken.filter(|taken| taken.0 == number).map(|taken| &taken.1.step);
            let reached = self.errands.progress(number, next, &at, step)?;
            self.now.progress.insert(number, reached);
            for stage in next..reached {
                // A stage that took no step was still asked for.
                if self.working.is_none_or(|working| (working.0, working.1) != (number, stage)) {
                    self.explain()?;
                    self.working = Some((number, stage, self.past.episodes.len()));
                }
                self.explain()?;
            }
        }
        Ok(())
    }

    fn explain(&mut self) -> Result<(), Stop> {
        let Some((number, stage, first)) = self.working.take() else { return Ok(()) };
        let Some(order) = self.errands.orders.get(&number) else { return Ok(()) };
        let request = self.past.explain(&self.errands.scene, &order.stages[stage], first)?;
        self.past.abandoned.extend((self.now.progress[&number] <= stage).then_some(request));
        Ok(())
    }

    /// What will happen if the plan goes as foreseen.
    pub fn future(&self) -> Result<Timeline, Stop> {
        let (mut at, mut future) = (self.now.prospect(), Timeline::new(self.now.state.clone()));
        let moves = self.mind.plan().iter().filter_map(|task| match task {
            Task::Move { act, start, order, stage } => Some(((*order, *stage), act, *start)),
            Task::Until(_) => None,
        });
        for stage in moves.collect::<Vec<_>>().chunk_by(|a, b| a.0 == b.0) {
            let Some(order) = self.errands.orders.get(&stage[0].0.0) else { continue };
            let first = future.episodes.len();
            for &(_, act, start) in stage {
                let before = at.state.clone();
                at.ticks = start;
                self.errands.planner.advance(self.scene(), &mut at, act, &[])?;
                future.record([start, at.ticks], Some(act.step.clone()), &before, &at.state);
            }
            future.explain(self.scene(), &order.stages[stage[0].0.1], first)?;
        }
        Ok(future)
    }
}
