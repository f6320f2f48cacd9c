//! One loop for every method that keeps a frontier; they differ in what they take from it next.

use std::collections::{BTreeMap, VecDeque};

use polya_task::{Cost, StateSpace, Successors, Verdict};

use crate::Ending;
use crate::breadth_first::BATCH;
use crate::table::{StateId, StateTable, reserve};
use crate::tree::{Meter, Path, ROOT, Tree};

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

pub enum Found<C> {
    Plan(Path<C>),
    /// With the least cost that the limit on cost turned away, if it turned any away.
    Nothing(Option<C>),
}

/// Lowest first.
type Priority<C> = (u32, C, C, i32);

/// Searches the paths whose cost is `allowed`.
pub fn run<S: StateSpace>(
    space: &mut S,
    order: Order,
    allowed: impl Fn(S::Cost) -> bool,
    meter: &mut Meter,
) -> Result<Found<S::Cost>, Ending<S::Cost>> {
    let (width, zero) = (space.width(), S::Cost::ZERO);
    let newest_first = matches!(order, Order::DepthFirst | Order::Deepening);
    let reopens = !matches!(order, Order::Greedy | Order::DepthFirst);
    let mut tree = Tree::new(StateTable::new(width, space.bits()));
    let mut frontier: BTreeMap<Priority<S::Cost>, VecDeque<StateId>> = BTreeMap::new();
    let (mut costs, mut closed): (Vec<S::Cost>, Vec<bool>) = Default::default();
    let mut successors = Successors { states: space.starts().to_vec(), edges: Vec::new() };
    let (mut ids, mut batch, mut verdicts, mut reached) =
        (Vec::<(StateId, S::Cost)>::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut found, mut turned_away, mut queued) = (Vec::new(), None, 0);
    loop {
        let more = successors.states.len() / width;
        let budget = meter.budget.holding(
            queued * 2 * size_of::<StateId>() + frontier.len() * 4 * size_of::<Priority<S::Cost>>(),
        );
        tree.make_room(more, size_of::<S::Cost>() + 1, &budget)?;
        reserve(&mut costs, more).and(reserve(&mut closed, more))?;
        found.clear();
        tree.table.insert(&successors.states, |_, id, _| found.push(id));
        for (at, &id) in found.iter().enumerate() {
            let edge = successors.edges.get(at);
            let (parent, cost) = match edge {
                Some(edge) => {
                    let (parent, cost) = ids[edge.source as usize];
                    (parent, cost.plus(edge.cost).ok_or(Ending::CostOverflow)?)
                }
                None => (ROOT, zero),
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
            reached.push((id, edge.map(|edge| edge.action)));
        }
        if newest_first {
            reached.sort_by_key(|&(_, action)| {
                action.map(|action| std::cmp::Reverse((space.rank(action), action)))
            });
        }
        for (id, action) in reached.drain(..) {
            let cost = costs[id.index()];
            if !allowed(cost) {
                turned_away = Some(turned_away.map_or(cost, |least: S::Cost| least.min(cost)));
                continue;
            }
            let rating = (!matches!(order, Order::UniformCost | Order::Deepening))
                .then(|| space.rate(tree.table.state(id)));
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
            frontier.entry(priority).or_default().push_back(id);
            queued += 1;
        }

        let Some(mut best) = frontier.first_entry() else { return Ok(Found::Nothing(turned_away)) };
        // States of equal cost can be expanded in any order, and so together.
        let room = if order == Order::UniformCost { BATCH } else { 1 };
        ids.clear();
        while ids.len() < room
            && let Some(id) =
                if newest_first { best.get_mut().pop_back() } else { best.get_mut().pop_front() }
        {
            queued -= 1;
            if !std::mem::replace(&mut closed[id.index()], true) {
                ids.push((id, costs[id.index()]));
            }
        }
        if best.get().is_empty() {
            best.remove();
        }
        let gather = |batch: &mut Vec<u64>, ids: &[(StateId, S::Cost)]| {
            batch.clear();
            batch.extend(ids.iter().flat_map(|&(id, _)| tree.table.state(id)));
        };
        gather(&mut batch, &ids);
        verdicts.clear();
        if let Err(trap) = space.judge(&batch, &mut verdicts) {
            return Err(tree.trapped(space, ids[trap.source].0, trap));
        }
        if let Some(goal) = verdicts.iter().position(|&verdict| verdict == Verdict::Goal) {
            return tree.path(space, ids[goal].0).map(Found::Plan);
        }
        if verdicts.contains(&Verdict::Illegal) {
            let mut verdicts = verdicts.iter();
            ids.retain(|_| verdicts.next() != Some(&Verdict::Illegal));
            gather(&mut batch, &ids);
        }
        if let Err(trap) = space.expand(&batch, &mut successors) {
            return Err(tree.trapped(space, ids[trap.source].0, trap));
        }
        meter.count(ids.len(), successors.states.len())?;
    }
}
