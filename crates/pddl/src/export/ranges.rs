//! The values that each cell of a Task can take, where those are few.

use std::collections::BTreeSet;

use polya_base::{Budget, Limit, Number};
use polya_task::{Bounds, Node, NodeId, Op, Task};
use rustc_hash::FxHashMap;

/// A number with more values than this is better as a numeric fluent.
const FEW: usize = 32;
/// The same for a cell that is whole by its type, which is most likely an object.
const OBJECTS: usize = 400;

/// `None` if there are many.
pub type Range = Option<BTreeSet<Number>>;

fn within(bounds: Bounds, number: Number) -> bool {
    bounds.low.is_none_or(|low| low <= number) && bounds.high.is_none_or(|high| number <= high)
}

/// Grows the starts' values under every effect, whatever its conditions, until nothing changes.
pub fn of_cells(
    task: &Task,
    cone: &[NodeId],
    starts: &[Vec<Number>],
    budget: &Budget,
) -> Result<Vec<Range>, Limit> {
    let start = |cell: usize| Some(starts.iter().map(|start| start[cell]).collect());
    let mut cells: Vec<Range> = (0..task.cells.len()).map(start).collect();
    loop {
        let mut nodes = FxHashMap::default();
        for &node in cone {
            budget.check()?;
            let range =
                of_node(&task.graph[node], &cells, &nodes).filter(|all| all.len() <= OBJECTS);
            nodes.insert(node, range);
        }
        let mut next = cells.clone();
        for (cell, node) in task.actions.iter().flat_map(|action| &action.effects) {
            let (bounds, range) = (task.cells[cell.index()], &mut next[cell.index()]);
            let most = if bounds.whole && bounds.high.is_some() { OBJECTS } else { FEW };
            *range = range.take().zip(nodes[node].as_ref()).and_then(|(mut old, new)| {
                old.extend(new.iter().filter(|&&number| within(bounds, number)));
                (old.len() <= most).then_some(old)
            });
        }
        if next == cells {
            return Ok(cells);
        }
        cells = next;
    }
}

fn of_node(node: &Node, cells: &[Range], nodes: &FxHashMap<NodeId, Range>) -> Range {
    let union = |all: &[NodeId]| {
        all.iter().try_fold(BTreeSet::new(), |sum, node| Some(&sum | nodes[node].as_ref()?))
    };
    match node {
        Node::Constant(number) => Some([*number].into()),
        Node::Cell(cell) => cells[cell.index()].clone(),
        Node::IfElse(_, yes, no) => union(&[*yes, *no]),
        Node::Select(_, options) => union(options),
        Node::Binary(op, a, b) if !matches!(op, Op::Equal | Op::LessEqual | Op::And | Op::Or) => {
            let (a, b) = (nodes[a].as_ref()?, nodes[b].as_ref()?);
            Some(a.iter().flat_map(|&a| b.iter().filter_map(move |&b| op.apply(a, b))).collect())
        }
        _ => Some([Number::ZERO, Number::ONE].into()),
    }
}
