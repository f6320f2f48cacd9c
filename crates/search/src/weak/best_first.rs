//! One loop for every weak method that keeps a frontier; they differ in what they take from it.

use std::collections::{BTreeMap, VecDeque};

use polya_base::Limit;
use polya_task::{ActionId, Cost, StateSpace, Successors, Verdict};

use super::breadth_first::BATCH;
use crate::engine::{Ending, Engine, Outcome, Turn};
use crate::meter::Meter;
use crate::table::{StateId, StateTable, reserve};
use crate::tree::{ROOT, Tree};

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// Least cost so far.
    UniformCost,
    /// Least cost so far plus estimate.
    AStar,
    /// Fewest objections from advice, then least estimate, then best-ranked action.
    Greedy,
    /// Fewest objections, then newest.
    DepthFirst,
    /// Newest, and a state is visited again if it is reached more cheaply.
    Deepening,
}

/// Lowest first.
type Priority<C> = (u32, C, C, i32);

pub struct BestFirst<S: StateSpace> {
    space: S,
    order: Order,
    /// Dearer paths are turned away.
    pub most: Option<S::Cost>,
    /// The least cost that was turned away.
    pub turned_away: Option<S::Cost>,
    tree: Tree,
    costs: Vec<S::Cost>,
    closed: Vec<bool>,
    frontier: BTreeMap<Priority<S::Cost>, VecDeque<StateId>>,
    queued: usize,
    /// The states last expanded, and their successors, which are yet to be added.
    ids: Vec<(StateId, S::Cost)>,
    successors: Successors<S::Cost>,
    found: Vec<StateId>,
    reached: Vec<(StateId, Option<ActionId>)>,
}

impl<S: StateSpace> BestFirst<S> {
    pub fn new(space: S, order: Order) -> Self {
        BestFirst {
            order,
            most: None,
            turned_away: None,
            tree: Tree::new(StateTable::new(space.width(), space.bits())),
            costs: Vec::new(),
            closed: Vec::new(),
            frontier: BTreeMap::new(),
            queued: 0,
            ids: Vec::new(),
            successors: Successors { states: space.starts().to_vec(), edges: Vec::new() },
            found: Vec::new(),
            reached: Vec::new(),
            space,
        }
    }

    fn newest_first(&self) -> bool {
        matches!(self.order, Order::DepthFirst | Order::Deepening)
    }

    fn frontier_bytes(&self) -> usize {
        self.queued * 2 * size_of::<StateId>()
            + self.frontier.len() * 4 * size_of::<Priority<S::Cost>>()
    }

    /// Stores the successors, and notes in `reached` those that are new or cheaper.
    fn store(&mut self, meter: &Meter) -> Result<(), Ending<S::Cost>> {
        let held = self.bytes() - self.tree.bytes();
        let BestFirst { tree, costs, closed, successors, found, .. } = self;
        let reopens = !matches!(self.order, Order::Greedy | Order::DepthFirst);
        let more = successors.states.len() / self.space.width();
        tree.make_room(more, held, &meter.budget)?;
        reserve(costs, more).and(reserve(closed, more))?;
        found.clear();
        tree.table.insert(&successors.states, |_, id, _| found.push(id));
        for (at, &id) in found.iter().enumerate() {
            let edge = successors.edges.get(at);
            let (parent, cost) = match edge {
                Some(edge) => {
                    let (parent, cost) = self.ids[edge.source as usize];
                    (parent, cost.plus(edge.cost).ok_or(Ending::CostOverflow)?)
                }
                None => (ROOT, S::Cost::ZERO),
            };
            if id.index() == costs.len() {
                tree.parents.push(parent);
                costs.push(cost);
                closed.push(false);
            } else if reopens && cost < costs[id.index()] {
                (tree.parents[id.index()], costs[id.index()], closed[id.index()]) =
                    (parent, cost, false);
            } else {
                continue;
            }
            self.reached.push((id, edge.map(|edge| edge.action)));
        }
        Ok(())
    }

    fn enqueue(&mut self, below: Option<S::Cost>, meter: &mut Meter) -> Result<(), Limit> {
        let (order, zero, newest_first) = (self.order, S::Cost::ZERO, self.newest_first());
        let BestFirst { space, reached, .. } = self;
        if newest_first {
            reached.sort_by_key(|&(_, action)| {
                action.map(|action| std::cmp::Reverse((space.rank(action), action)))
            });
        }
        let rated = !matches!(order, Order::UniformCost | Order::Deepening);
        meter.add(reached.len() * if rated { 60 } else { 10 });
        for (id, action) in reached.drain(..) {
            let cost = self.costs[id.index()];
            if [self.most.map(|most| cost > most), below.map(|below| cost >= below)]
                .contains(&Some(true))
            {
                self.turned_away = Some(self.turned_away.map_or(cost, |least| least.min(cost)));
                continue;
            }
            let rating = rated.then(|| space.rate(self.tree.table.state(id)));
            let priority = match (order, rating) {
                (Order::AStar, Some(rating)) => {
                    (0, cost.plus(rating.estimate).unwrap_or(cost), rating.estimate, 0)
                }
                (Order::Greedy, Some(rating)) => (
                    rating.objections,
                    rating.estimate,
                    zero,
                    action.map_or(0, |action| space.rank(action)),
                ),
                (Order::UniformCost, _) => (0, cost, zero, 0),
                _ => (rating.map_or(0, |rating| rating.objections), zero, zero, 0),
            };
            let bucket = self.frontier.entry(priority).or_default();
            bucket.try_reserve(1).map_err(|_| Limit::Memory)?;
            bucket.push_back(id);
            self.queued += 1;
        }
        Ok(())
    }

    /// Takes the next states from the frontier into `ids`; false if it is empty.
    fn take(&mut self) -> bool {
        let newest_first = self.newest_first();
        let Some(mut best) = self.frontier.first_entry() else { return false };
        // States of equal cost can be expanded in any order, and so together.
        let room = if self.order == Order::UniformCost { BATCH } else { 1 };
        self.ids.clear();
        while self.ids.len() < room
            && let Some(id) =
                if newest_first { best.get_mut().pop_back() } else { best.get_mut().pop_front() }
        {
            self.queued -= 1;
            if !std::mem::replace(&mut self.closed[id.index()], true) {
                self.ids.push((id, self.costs[id.index()]));
            }
        }
        if best.get().is_empty() {
            best.remove();
        }
        true
    }
}

impl<S: StateSpace> Engine<S::Cost> for BestFirst<S> {
    fn advance(&mut self, below: Option<S::Cost>, meter: &mut Meter) -> Outcome<S::Cost> {
        let (mut batch, mut verdicts) = (Vec::new(), Vec::new());
        while !meter.turn_is_over() {
            self.store(meter)?;
            self.enqueue(below, meter)?;
            if !self.take() {
                return Ok(Turn::Exhausted);
            }
            let BestFirst { space, tree, ids, successors, .. } = self;
            let gather = |batch: &mut Vec<u64>, ids: &[(StateId, S::Cost)]| {
                batch.clear();
                batch.extend(ids.iter().flat_map(|&(id, _)| tree.table.state(id)));
            };
            gather(&mut batch, ids);
            verdicts.clear();
            if let Err(trap) = space.judge(&batch, &mut verdicts) {
                return Err(tree.trapped(space, ids[trap.source].0, trap));
            }
            if let Some(goal) = verdicts.iter().position(|&verdict| verdict == Verdict::Goal) {
                return tree.path(space, ids[goal].0).map(Turn::Plan);
            }
            if verdicts.contains(&Verdict::Illegal) {
                let mut verdicts = verdicts.iter();
                ids.retain(|_| verdicts.next() != Some(&Verdict::Illegal));
                gather(&mut batch, ids);
            }
            if let Err(trap) = space.expand(&batch, successors) {
                return Err(tree.trapped(space, ids[trap.source].0, trap));
            }
            meter.count(ids.len(), successors.states.len())?;
        }
        Ok(Turn::Paused)
    }

    fn bytes(&self) -> usize {
        self.tree.bytes() + self.costs.len() * (size_of::<S::Cost>() + 1) + self.frontier_bytes()
    }

    fn floor(&self) -> Option<S::Cost> {
        self.ids.first().filter(|_| self.order == Order::UniformCost).map(|&(_, cost)| cost)
    }
}
