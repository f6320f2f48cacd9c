//! Breadth-first search. The state table is its queue, as states enter it in order of depth.

use polya_task::{Cost, StateSpace, Successors, Verdict};

use crate::engine::{Engine, Outcome, Turn};
use crate::meter::Meter;
use crate::table::{StateId, StateTable, reserve};
use crate::tree::{ROOT, Tree};

/// States expanded together: enough to overlap cache misses, few enough to stay in the cache.
pub const BATCH: usize = 128;

/// Finds a plan with the fewest steps.
pub struct BreadthFirst<S: StateSpace> {
    space: S,
    stops_at_goal: bool,
    tree: Tree,
    verdicts: Vec<Verdict>,
    /// The states last expanded, and their successors, which are yet to be added.
    ids: Vec<StateId>,
    successors: Successors<S::Cost>,
    next: usize,
    layer_end: usize,
    /// The cost of the states being added, if all steps cost the same.
    cost: Option<S::Cost>,
}

impl<S: StateSpace> BreadthFirst<S> {
    pub fn new(space: S) -> Self {
        BreadthFirst {
            stops_at_goal: true,
            tree: Tree::new(StateTable::of_new_states(space.width(), space.bits())),
            verdicts: Vec::new(),
            ids: Vec::new(),
            successors: Successors { states: space.starts().to_vec(), edges: Vec::new() },
            next: 0,
            layer_end: 0,
            cost: space.uniform_cost().map(|_| S::Cost::ZERO),
            space,
        }
    }

    /// Visits every state, goal or not.
    pub fn exploring(space: S) -> Self {
        BreadthFirst { stops_at_goal: false, ..BreadthFirst::new(space) }
    }
}

impl<S: StateSpace> Engine<S::Cost> for BreadthFirst<S> {
    fn advance(&mut self, below: Option<S::Cost>, meter: &mut Meter) -> Outcome<S::Cost> {
        let BreadthFirst { space, tree, verdicts, ids, successors, .. } = self;
        let (mut new, mut batch) = (Vec::new(), Vec::new());
        while below.is_none() || self.cost < below {
            if meter.turn_is_over() {
                return Ok(Turn::Paused);
            }
            let (first, more) = (tree.table.len(), successors.states.len() / space.width());
            tree.make_room(more, size_of_val(&verdicts[..]), &meter.budget)?;
            reserve(verdicts, more)?;
            tree.table.insert_new(&successors.states, &mut new);
            let parent = |&at: &u32| {
                successors.edges.get(at as usize).map_or(ROOT, |edge| ids[edge.source as usize])
            };
            tree.parents.extend(new.iter().map(parent));
            if let Err(trap) = space.judge(tree.table.since(first), verdicts) {
                return Err(tree.trapped(space, StateId::new(first + trap.source), trap));
            }
            let goal = verdicts[first..].iter().position(|&verdict| verdict == Verdict::Goal);
            if let Some(goal) = goal.filter(|_| self.stops_at_goal) {
                return tree.path(space, StateId::new(first + goal)).map(Turn::Plan);
            }

            if self.next == tree.table.len() {
                break;
            }
            if self.next == self.layer_end {
                self.layer_end = tree.table.len();
                self.cost = self.cost.and_then(|cost| cost.plus(space.uniform_cost()?));
            }
            let end = self.layer_end.min(self.next + BATCH);
            let legal = (self.next..end).filter(|&id| verdicts[id] != Verdict::Illegal);
            ids.clear();
            ids.extend(legal.map(StateId::new));
            batch.clear();
            batch.extend(ids.iter().flat_map(|&id| tree.table.state(id)));
            self.next = end;
            if let Err(trap) = space.expand(&batch, successors) {
                return Err(tree.trapped(space, ids[trap.source], trap));
            }
            meter.count(ids.len(), successors.states.len())?;
        }
        Ok(Turn::Exhausted)
    }

    fn bytes(&self) -> usize {
        self.tree.bytes() + size_of_val(&self.verdicts[..])
    }

    fn floor(&self) -> Option<S::Cost> {
        self.cost
    }
}
