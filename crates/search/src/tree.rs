//! The search tree: states and their parents. Actions are not stored, as expanding the few
//! states of the final path again finds them.

use polya_base::{Budget, Limit};
use polya_task::{Cost, StateSpace, Successors, Trap};

use crate::engine::{Ending, Path};
use crate::table::{StateId, StateTable, reserve};

/// The parent of a start.
pub const ROOT: StateId = StateId(u32::MAX);

pub struct Tree {
    pub table: StateTable,
    pub parents: Vec<StateId>,
}

impl Tree {
    pub fn new(table: StateTable) -> Tree {
        Tree { table, parents: Vec::new() }
    }

    pub fn make_room(&mut self, more: usize, besides: usize, budget: &Budget) -> Result<(), Limit> {
        self.table.make_room(more, besides + size_of_val(&self.parents[..]), budget)?;
        reserve(&mut self.parents, more)
    }

    pub fn bytes(&self) -> usize {
        self.table.bytes() + size_of_val(&self.parents[..])
    }

    /// The states from a start to `end`.
    pub fn lineage(&self, end: StateId) -> Vec<StateId> {
        let parent = |id: &StateId| Some(self.parents[id.index()]).filter(|&parent| parent != ROOT);
        let mut ids: Vec<StateId> = std::iter::successors(Some(end), parent).collect();
        ids.reverse();
        ids
    }

    /// The way to a state, by the cheapest action between each parent and child.
    pub fn path<S: StateSpace>(
        &self,
        space: &mut S,
        end: StateId,
    ) -> Result<Path<S::Cost>, Ending<S::Cost>> {
        let ids = self.lineage(end);
        let width = space.width();
        let start =
            space.starts().chunks(width).position(|start| start == self.table.state(ids[0]));
        let mut path = Path { start: start.unwrap_or(0), actions: Vec::new(), cost: S::Cost::ZERO };
        let mut successors = Successors::default();
        for pair in ids.windows(2) {
            space
                .expand(self.table.state(pair[0]), &mut successors)
                .expect("a parent has been expanded before");
            let leading = successors
                .edges
                .iter()
                .zip(successors.states.chunks(width))
                .filter(|(_, state)| *state == self.table.state(pair[1]));
            let (edge, _) = leading
                .min_by_key(|(edge, _)| (edge.cost, space.rank(edge.action)))
                .expect("a child is a successor of its parent");
            path.actions.push(edge.action);
            path.cost = path.cost.plus(edge.cost).ok_or(Ending::CostOverflow)?;
        }
        Ok(path)
    }

    /// The ending for an error at the state `at`.
    pub fn trapped<S: StateSpace>(
        &self,
        space: &mut S,
        at: StateId,
        trap: Trap,
    ) -> Ending<S::Cost> {
        self.path(space, at).map_or_else(|ending| ending, |path| Ending::Trapped(path, trap.action))
    }
}
