//! Every state that a world can reach, with the whole of `next` as a table.

use polya_base::{Budget, Number, Progress};
use polya_model::Stop;

use crate::lanes::{Lanes, each};
use crate::table::{Table, reserve};
use crate::{BodyId, ConditionId, MoveId, World};

/// States in one batch.
const WIDE: usize = 32;

/// States are numbered in the order that a breadth-first walk meets them.
pub struct Reachable {
    states: Table,
    starts: Vec<(u32, Number)>,
    next: Vec<u32>,
    moves: usize,
    lucks: usize,
}

/// What one body sees. Percepts are numbered as they are met.
pub struct Percepts {
    /// By `state * noises + noise`.
    pub table: Vec<u32>,
    all: Table,
}

impl World {
    /// Finds the states that any moves and luck lead to, in truth or as some mind believes.
    pub fn explore(&self, budget: &Budget) -> Result<Reachable, Stop> {
        self.explore_with(&[], budget)
    }

    /// Also finds these states, which are no starts, and what they lead to.
    pub fn explore_with(&self, also: &[Vec<u64>], budget: &Budget) -> Result<Reachable, Stop> {
        self.walk(also, true, budget, &mut 0)
    }

    /// Runs every move, event, sensor, reward, desire and controller in every reachable state, to
    /// find an error. Also gives how many states it met.
    pub fn check(&self, budget: &Budget) -> (Result<(), Stop>, usize) {
        let mut met = 0;
        (self.walk(&[], false, budget, &mut met).and_then(|all| all.inspect(self, budget)), met)
    }

    fn walk(
        &self,
        also: &[Vec<u64>],
        keeps_next: bool,
        budget: &Budget,
        met: &mut usize,
    ) -> Result<Reachable, Stop> {
        let (width, lucks) = (self.width(), self.every(self.luck())?);
        let believed = self.cast.minds.iter().map(|mind| self.every(&mind.luck));
        let believed = believed.collect::<Result<Vec<_>, _>>()?.concat();
        let mut states = Table::new(width, self.state.single().filter(|_| width == 1));
        let starts = self.starts().iter().map(|(start, weight)| Ok((states.add(start)?, *weight)));
        let starts = starts.collect::<Result<_, Stop>>()?;
        also.iter().try_for_each(|state| states.add(state).map(drop))?;
        let (mut lanes, row) = (Lanes::<WIDE>::new(self), self.move_count() * lucks.len());
        let (mut next, mut batch, mut after) = (Vec::new(), Vec::new(), Vec::new());
        let (mut done, mut work) = (0, 0usize);
        while done < states.len() {
            let count = WIDE.min(states.len() - done);
            batch.clear();
            batch.extend_from_slice(&states.items()[done * width..][..count * width]);
            after.resize(batch.len(), 0);
            let added = if keeps_next { count * row } else { 0 };
            budget.afford(5 * (next.len() + added) + 2 * states.bytes())?;
            reserve(&mut next, added)?;
            next.resize(next.len() + added, 0);
            for id in (0..self.move_count()).map(MoveId::new) {
                for (at, luck) in lucks.iter().chain(&believed).enumerate() {
                    work += 1;
                    if work.is_multiple_of(1024) {
                        budget.check()?;
                        let (done, unit) = (states.len() as u64, "states");
                        budget.report(Progress { phase: "exploring", done, total: None, unit });
                    }
                    lanes.step(&batch, id, luck, &mut after)?;
                    let (column, is_kept) =
                        (id.index() * lucks.len() + at, keeps_next && at < lucks.len());
                    for (lane, state) in after.chunks_exact(width).enumerate() {
                        let number = states.add(state)?;
                        if is_kept {
                            next[(done + lane) * row + column] = number;
                        }
                    }
                }
            }
            (done, *met) = (done + count, states.len());
        }
        Ok(Reachable { states, starts, next, moves: self.move_count(), lucks: lucks.len() })
    }
}

impl Reachable {
    #[expect(clippy::len_without_is_empty, reason = "a world has a start")]
    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn state(&self, at: u32) -> &[u64] {
        self.states.get(at)
    }

    pub fn find(&self, state: &[u64]) -> Option<u32> {
        self.states.find(state)
    }

    pub fn starts(&self) -> &[(u32, Number)] {
        &self.starts
    }

    pub fn next(&self, at: u32, id: MoveId, luck: usize) -> u32 {
        self.next[(at as usize * self.moves + id.index()) * self.lucks + luck]
    }

    /// By `(state * moves + move) * lucks + luck`.
    pub fn table(&self) -> &[u32] {
        &self.next
    }

    /// Takes the table and leaves the states. [`Reachable::next`] must not be used afterwards.
    pub fn take_table(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.next)
    }

    fn batches(&self, world: &World) -> impl Iterator<Item = &[u64]> {
        self.states.items().chunks(WIDE * world.width())
    }

    /// Whether a condition holds, in each state.
    pub fn column(&self, world: &World, condition: ConditionId) -> Result<Vec<bool>, Stop> {
        let (mut lanes, mut column) = (Lanes::<WIDE>::new(world), Vec::with_capacity(self.len()));
        for batch in self.batches(world) {
            let all = lanes.load(batch, &world.blank);
            let holds = lanes.run(world.conditions[condition.index()].1, all)?;
            column.extend((0..all.count_ones()).map(|lane| holds >> lane & 1 == 1));
        }
        Ok(column)
    }

    pub fn rewards(&self, world: &World) -> Result<Vec<Number>, Stop> {
        let Some(reward) = world.reward else { return Ok(vec![Number::ZERO; self.len()]) };
        let (mut lanes, mut rewards) = (Lanes::<WIDE>::new(world), Vec::with_capacity(self.len()));
        for batch in self.batches(world) {
            let all = lanes.load(batch, &world.blank);
            lanes.run(reward.routine, all)?;
            rewards.extend(each(all).map(|lane| lanes.number(reward, lane)));
        }
        Ok(rewards)
    }

    pub fn percepts(&self, world: &World, body: BodyId) -> Result<Percepts, Stop> {
        self.percepts_within(world, body, &Budget::default())
    }

    pub fn percepts_within(
        &self,
        world: &World,
        body: BodyId,
        budget: &Budget,
    ) -> Result<Percepts, Stop> {
        let (body, noises) = (&world.bodies()[body.index()], world.every(world.noise())?);
        let mut all = Table::new(body.percept.width(), body.percept.single());
        let (mut lanes, mut table, mut percept) =
            (Lanes::<WIDE>::new(world), Vec::new(), Vec::new());
        budget.afford(size_of::<u32>() * self.len() * noises.len())?;
        reserve(&mut table, self.len() * noises.len())?;
        table.resize(self.len() * noises.len(), 0);
        for (batch, rows) in self.batches(world).zip(table.chunks_mut(WIDE * noises.len())) {
            budget.check()?;
            for (at, noise) in noises.iter().enumerate() {
                let running = lanes.load(batch, noise);
                lanes.run_all(body.sensing(None), running)?;
                for lane in each(running) {
                    percept.clear();
                    percept.extend(lanes.gather(&body.percept, lane));
                    rows[lane * noises.len() + at] = all.add(&percept)?;
                }
            }
        }
        Ok(Percepts { table, all })
    }

    /// Asks every question of every state, and every controller about every percept.
    fn inspect(&self, world: &World, budget: &Budget) -> Result<(), Stop> {
        let mut lanes = Lanes::<WIDE>::new(world);
        for batch in self.batches(world) {
            budget.check()?;
            let all = lanes.load(batch, &world.blank);
            for routine in
                world.conditions.iter().map(|own| own.1).chain(world.reward.map(|own| own.routine))
            {
                lanes.run(routine, all)?;
            }
            world.desires().iter().try_for_each(|desire| desire.inspect(&mut lanes, all))?;
        }
        let mut engine = world.engine();
        for body in (0..world.bodies().len()).map(BodyId::new) {
            let percepts = self.percepts_within(world, body, budget)?;
            for agent in world.agents().iter().filter(|agent| agent.body == body) {
                for percept in (0..percepts.len() as u32).map(|id| percepts.percept(id)) {
                    budget.check()?;
                    for memory in 0..world.memories(agent.controller).len() {
                        engine.decide(agent.controller, body, memory, percept)?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl Percepts {
    #[expect(clippy::len_without_is_empty, reason = "every state gives a percept")]
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn percept(&self, id: u32) -> &[u64] {
        self.all.get(id)
    }

    /// The number of a percept, which may be one that only a mind believes in.
    pub fn add(&mut self, percept: &[u64]) -> u32 {
        self.all.add(percept).expect("there is memory for one more percept")
    }
}
