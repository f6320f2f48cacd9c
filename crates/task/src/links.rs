//! Causal links: which step of a plan serves which later step, or the goal.

use polya_model::Run;
use rustc_hash::FxHashMap;

use crate::graph::{Node, NodeId};
use crate::{Query, Task};

/// The consumer reads a slot that the producer was the last to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// A step's position in the plan; `None` for the start.
    pub producer: Option<usize>,
    /// `None` for the goal.
    pub consumer: Option<usize>,
    pub slot: usize,
}

impl Task<'_> {
    /// The links of a run from one of the query's starts, by consumer and then by slot. A step
    /// reads all that its requirements, effects and cost depend on, both sides of an `or` included.
    /// An entry that is never true has no link. `None` if a step is not one of the query's.
    pub fn causal_links(&self, query: &Query, run: &Run) -> Option<Vec<Link>> {
        assert!(self.holds(query), "the Task was ground again after this query");
        let mut actions: FxHashMap<_, _> =
            run.transitions.iter().map(|t| (&t.step, None)).collect();
        for action in query.actions.iter().map(|id| &self.actions[id.index()]) {
            actions.entry(&action.step).and_modify(|found| *found = Some(action));
        }
        let (mut producers, mut links) = (vec![None; self.visible_slots], Vec::new());
        let mut consume = |roots: Vec<NodeId>, consumer, producers: &[Option<usize>]| {
            let slot = |node| match self.graph[node] {
                Node::Cell(cell) => Some(self.cell_slots[cell.index()]),
                _ => None,
            };
            let mut slots: Vec<usize> =
                self.graph.cone(roots).into_iter().filter_map(slot).collect();
            slots.dedup();
            let link = |slot| Some(Link { producer: *producers.get(slot)?, consumer, slot });
            links.extend(slots.into_iter().filter_map(link));
        };
        for (at, transition) in run.transitions.iter().enumerate() {
            consume(query.nodes(actions[&transition.step]?).collect(), Some(at), &producers);
            transition.changes.iter().for_each(|&(slot, _)| producers[slot] = Some(at));
        }
        consume(query.goal.iter().map(|check| check.node()).collect(), None, &producers);
        Some(links)
    }
}
