//! Dijkstra's bookkeeping. The audit needs the cost of every node that is settled, where a search
//! gives only a plan.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;

use indexmap::IndexMap;
use polya_base::Number;
use rustc_hash::FxBuildHasher;

pub struct Reached<Node, Way> {
    /// The least cost known for each node, and its last step; a start has none.
    pub best: IndexMap<Node, (Number, Option<Way>), FxBuildHasher>,
    open: BinaryHeap<Reverse<(Number, usize)>>,
}

impl<Node: Hash + Eq + Clone, Way> Reached<Node, Way> {
    pub fn from(starts: impl Iterator<Item = Node>) -> Self {
        let best: IndexMap<_, _, _> = starts.map(|start| (start, (Number::ZERO, None))).collect();
        Reached { open: (0..best.len()).map(|at| Reverse((Number::ZERO, at))).collect(), best }
    }

    pub fn offer(&mut self, node: Node, cost: Number, way: Way) {
        if self.best.get(&node).is_none_or(|known| cost < known.0) {
            let (at, _) = self.best.insert_full(node, (cost, Some(way)));
            self.open.push(Reverse((cost, at)));
        }
    }

    /// The cheapest node not yet settled, with its place in `best` and its cost.
    pub fn settle(&mut self) -> Option<(usize, Node, Number)> {
        loop {
            let Reverse((cost, at)) = self.open.pop()?;
            let (node, least) = self.best.get_index(at)?;
            if least.0 == cost {
                return Some((at, node.clone(), cost));
            }
        }
    }
}
