//! Lazy best-first search that alternates among queues (Helmert 2006; Richter and Westphal 2010).
//!
//! A state's successors are queued under its own estimates, and made only when they are taken. As
//! they share their keys, one entry stands for them all.

use std::ops::Range;

use polya_base::Limit;
use polya_task::{Trap, Verdict};
use rustc_hash::FxHashMap;

use super::lookahead::Lookahead;
use super::queue::{NO_MOVE, Queue, UNLISTED};
use super::shorten::shorten;
use crate::engine::{Ending, Engine, Outcome, Turn};
use crate::heuristic::{Ff, Heuristic, Node};
use crate::meter::Meter;
use crate::problem::Problem;
use crate::table::{StateId, StateTable, reserve};
use crate::tree::{ROOT, Tree};
use crate::walk::{Move, Route, Walker};

/// The turns that the queues of preferred moves gain when an estimate reaches a new low.
const BOOST: i64 = 1000;

pub struct Lazy<'p> {
    walker: Box<dyn Walker + 'p>,
    ff: Option<Ff<'p>>,
    others: Vec<Box<dyn Heuristic + 'p>>,
    queues: Vec<Queue>,
    /// With a weight, the key is cost plus weighted estimate, and states are reopened.
    weight: Option<i64>,
    lookahead: Option<Lookahead<'p>>,
    /// If it is there, a state's moves are tried in a random order.
    random: Option<fastrand::Rng>,
    /// It gives up on storing this many states.
    most_states: usize,
    tree: Tree,
    costs: Vec<i64>,
    /// The move into each state, and the moves of each leap.
    reached_by: Vec<Move>,
    leaps: FxHashMap<StateId, Vec<Move>>,
    leap_moves: usize,
    /// The moves of every expanded state, preferred ones first.
    moves: Vec<Move>,
    starts_taken: usize,
    /// A state to leap from, which was the last to be estimated.
    promising: Option<StateId>,
    estimates: Vec<i64>,
    lowest: Vec<i64>,
    is_preferred: Vec<bool>,
    applicable: Vec<Move>,
    state: Vec<u64>,
}

impl<'p> Lazy<'p> {
    /// The estimates are numbered from `ff`, if it is there, and then through `others`.
    pub fn new(
        problem: &'p Problem,
        ff: Option<Ff<'p>>,
        others: Vec<Box<dyn Heuristic + 'p>>,
        queues: Vec<Queue>,
    ) -> Self {
        let walker = problem.walker();
        Lazy {
            lowest: vec![i64::MAX; others.len() + 1],
            ff,
            others,
            queues,
            weight: None,
            lookahead: None,
            random: None,
            most_states: usize::MAX,
            tree: Tree::new(StateTable::new(walker.width(), walker.bits())),
            costs: Vec::new(),
            reached_by: Vec::new(),
            leaps: FxHashMap::default(),
            leap_moves: 0,
            moves: Vec::new(),
            starts_taken: 0,
            promising: None,
            estimates: Vec::new(),
            is_preferred: Vec::new(),
            applicable: Vec::new(),
            state: vec![0; walker.width()],
            walker,
        }
    }

    pub fn weighted(self, weight: i64) -> Self {
        Lazy { weight: Some(weight), ..self }
    }

    pub fn shuffled(self, seed: u64) -> Self {
        Lazy { random: Some(fastrand::Rng::with_seed(seed)), ..self }
    }

    pub fn giving_up_at(self, most_states: usize) -> Self {
        Lazy { most_states, ..self }
    }

    /// Also tries the state at the end of as much of each relaxed plan as can be carried out.
    pub fn looking_ahead(self, problem: &'p Problem) -> Self {
        Lazy { lookahead: Some(Lookahead::new(problem)), ..self }
    }

    fn route(&self, end: StateId) -> Route {
        let ids = self.tree.lineage(end);
        let into = |id: &StateId| match &self.reached_by[id.index()] {
            &NO_MOVE => &self.leaps[id][..],
            step => std::slice::from_ref(step),
        };
        let moves = ids[1..].iter().flat_map(into).copied().collect();
        Route { start: self.tree.table.state(ids[0]).to_vec(), moves }
    }

    fn trapped(&mut self, at: StateId, trap: Trap) -> Ending<i64> {
        self.route(at).trapped(&mut *self.walker, trap)
    }

    /// Stores `self.state`, unless it is known and need not be expanded again.
    fn store(&mut self, parent: StateId, step: Move, cost: i64) -> Option<StateId> {
        let (id, is_new) = self.tree.table.insert_one(&self.state);
        if is_new {
            self.tree.parents.push(parent);
            self.costs.push(cost);
            self.reached_by.push(step);
        } else if self.weight.is_some() && cost < self.costs[id.index()] {
            let at = id.index();
            (self.tree.parents[at], self.costs[at], self.reached_by[at]) = (parent, cost, step);
        } else {
            return None;
        }
        Some(id)
    }

    fn leap(&mut self, from: StateId, meter: &mut Meter) -> Result<Option<StateId>, Limit> {
        let (walker, state) = (&mut *self.walker, &mut self.state);
        let (moves, cost) = match (&mut self.lookahead, &self.ff, self.others.first_mut()) {
            (Some(lookahead), Some(ff), _) => lookahead.follow(ff, walker, state, meter)?,
            (_, None, Some(first)) => first.follow(walker, state, meter)?,
            _ => return Ok(None),
        };
        let cost = cost.saturating_add(self.costs[from.index()]);
        let Some(id) = (moves.len() > 1).then(|| self.store(from, NO_MOVE, cost)).flatten() else {
            return Ok(None);
        };
        let (mut state, mut next) = (self.tree.table.state(from).to_vec(), self.state.clone());
        for &step in &moves {
            if self.walker.apply(&state, step, &mut next).and(self.walker.visit(&next)).is_ok() {
                self.others.iter_mut().for_each(|other| other.pass(self.walker.values()));
            }
            std::mem::swap(&mut state, &mut next);
        }
        self.leap_moves += moves.len() + 16;
        self.leaps.insert(id, moves);
        Ok(Some(id))
    }

    /// The next parent and move, from the queue that has had the fewest turns.
    fn pop(&mut self) -> Option<(StateId, Move)> {
        loop {
            let waiting = self.queues.iter_mut().filter(|queue| queue.count > 0);
            let queue = waiting.min_by_key(|queue| queue.turns)?;
            queue.turns += 1;
            if let Some(edge) = queue.pop(&mut self.moves) {
                return Some(edge);
            }
        }
    }

    fn heuristics(&self) -> impl Iterator<Item = &(dyn Heuristic + 'p)> {
        let ff = self.ff.iter().map(|ff| ff as &dyn Heuristic);
        ff.chain(self.others.iter().map(|other| &**other))
    }

    /// Estimates the walker's current state; `None` if it is a dead end.
    fn estimate(&mut self, id: StateId, meter: &mut Meter) -> Option<()> {
        let parent = Some(self.tree.parents[id.index()]).filter(|&parent| parent != ROOT);
        let ff = self.ff.iter_mut().map(|ff| ff as &mut (dyn Heuristic + 'p));
        self.estimates.clear();
        for heuristic in ff.chain(self.others.iter_mut().map(|other| &mut **other)) {
            let (packed, values) = (&self.state[..], self.walker.values());
            let node = Node { packed, values, id, parent, estimates: &self.estimates };
            let estimate = heuristic.estimate(node, meter)?;
            self.estimates.push(estimate);
        }
        let mut progress = false;
        for queue in self.queues.iter().filter(|queue| queue.preferred_only) {
            progress |= self.estimates[queue.by] < self.lowest[queue.by];
            self.lowest[queue.by] = self.lowest[queue.by].min(self.estimates[queue.by]);
        }
        if progress {
            let preferred = self.queues.iter_mut().filter(|queue| queue.preferred_only);
            preferred.for_each(|queue| queue.turns -= BOOST);
            self.promising = Some(id);
        }
        Some(())
    }

    /// Stores the moves of the walker's current state, and gives where the preferred ones are and
    /// where all are.
    fn list(&mut self, id: StateId) -> Result<[Range<u32>; 2], Ending<i64>> {
        self.walker.moves(&mut self.applicable).map_err(|trap| self.trapped(id, trap))?;
        if let Some(random) = &mut self.random {
            random.shuffle(&mut self.applicable);
        }
        let mut marks = std::mem::take(&mut self.is_preferred);
        let preferred = || self.heuristics().flat_map(|heuristic| heuristic.preferred());
        for step in preferred() {
            marks.resize(marks.len().max(step.index() + 1), false);
            marks[step.index()] = true;
        }
        let marked = |step: &&Move| marks.get(step.index()) == Some(&true);
        reserve(&mut self.moves, self.applicable.len())?;
        let first = self.moves.len() as u32;
        self.moves.extend(self.applicable.iter().filter(marked));
        let middle = self.moves.len() as u32;
        self.moves.extend(self.applicable.iter().filter(|step| !marked(step)));
        let end = u32::try_from(self.moves.len()).map_err(|_| Limit::Memory)?;
        for step in self.heuristics().flat_map(|heuristic| heuristic.preferred()) {
            marks[step.index()] = false;
        }
        self.is_preferred = marks;
        Ok([first..middle, first..end])
    }

    /// Lists the moves of the state at the front of the only queue.
    fn list_late(&mut self, id: StateId) -> Result<(), Ending<i64>> {
        self.walker.visit(self.tree.table.state(id)).expect("it has been visited before");
        let [_, all] = self.list(id)?;
        self.queues[0].list_front(all);
        Ok(())
    }

    fn enqueue(&mut self, id: StateId) -> Result<(), Ending<i64>> {
        // Most states never reach the front of a lone queue, and their moves would fill memory.
        let [preferred, all] = if self.queues.len() == 1 { [UNLISTED; 2] } else { self.list(id)? };
        for queue in &mut self.queues {
            let range = if queue.preferred_only { &preferred } else { &all }.clone();
            let estimate = self.estimates[queue.by];
            let key = self.weight.map_or(estimate, |weight| {
                estimate.saturating_mul(weight).saturating_add(self.costs[id.index()])
            });
            if range == UNLISTED || !range.is_empty() {
                queue.push(key, id, range)?;
            }
        }
        Ok(())
    }

    fn make_room(&mut self, meter: &Meter) -> Result<(), Limit> {
        self.tree.make_room(1, self.bytes() - self.tree.bytes(), &meter.budget)?;
        reserve(&mut self.costs, 1).and(reserve(&mut self.reached_by, 1))
    }
}

impl Engine for Lazy<'_> {
    fn advance(&mut self, below: Option<i64>, meter: &mut Meter) -> Outcome<i64> {
        let width = self.state.len();
        while !meter.turn_is_over() {
            if self.costs.len() >= self.most_states {
                return Err(Ending::GaveUp);
            }
            meter.spend(40 + self.walker.effort())?;
            self.make_room(meter)?;
            let start = self
                .walker
                .starts()
                .get(self.starts_taken * width..)
                .and_then(|rest| rest.get(..width));
            let stored = if let Some(from) = self.promising.take() {
                self.leap(from, meter)?
            } else if let Some(start) = start {
                self.state.copy_from_slice(start);
                self.starts_taken += 1;
                self.store(ROOT, NO_MOVE, 0)
            } else if let Some((parent, step)) = self.pop() {
                if step == NO_MOVE {
                    self.list_late(parent)?;
                    continue;
                }
                let cost = self.walker.apply(self.tree.table.state(parent), step, &mut self.state);
                let cost = cost.map_err(|trap| self.trapped(parent, trap))?;
                let cost = cost.saturating_add(self.costs[parent.index()]);
                below
                    .is_none_or(|below| cost < below)
                    .then(|| self.store(parent, step, cost))
                    .flatten()
            } else {
                // A cheaper way to a state may have been passed over.
                return if below.is_none() { Ok(Turn::Exhausted) } else { Err(Ending::GaveUp) };
            };
            let Some(id) = stored else { continue };
            match self.walker.visit(&self.state).map_err(|trap| self.trapped(id, trap))? {
                Verdict::Open => {}
                Verdict::Illegal => continue,
                Verdict::Goal => {
                    let route = self.route(id);
                    let allowance = 300_000 + meter.ticks / 4;
                    let route = shorten(route, &mut *self.walker, allowance, meter);
                    return route.path(&mut *self.walker).map(Turn::Plan);
                }
            }
            if self.estimate(id, meter).is_some() {
                self.enqueue(id)?;
                meter.expanded += 1;
                // An unlisted state is charged like the last listed one, or width search would take
                // more than its share of time and memory.
                meter.add(150 + 6 * self.applicable.len());
            }
        }
        Ok(Turn::Paused)
    }

    fn bytes(&self) -> usize {
        let queued: usize = self.queues.iter().map(|queue| queue.count).sum();
        let heuristics: usize = self.heuristics().map(|heuristic| heuristic.bytes()).sum();
        let nodes = 12 * self.costs.len() + 4 * (self.moves.len() + self.leap_moves);
        self.tree.bytes() + nodes + 20 * queued + heuristics
    }
}
