//! Relaxed reachability: the actions that could apply if cells kept every value they ever had.
//!
//! A condition that is not about one cell's value counts as true, and an effect that is not a
//! constant gives every value, so nothing that can really happen is lost.

use polya_base::Number;

use crate::graph::{CellId, NodeId};
use crate::lists::Lists;
use crate::{ActionId, Task};

pub fn reachable(task: &Task<'_>, starts: &[Vec<Number>]) -> Vec<ActionId> {
    let graph = &task.graph;
    let users = Lists::new(graph.len(), || {
        let actions = task.actions.iter().zip(0u32..);
        actions.flat_map(|(action, at)| action.guards().map(move |guard| (guard.index(), at)))
    });
    // For each cell, the values that guards wait for, in order.
    let mut waiting: Vec<Vec<(Number, NodeId)>> = vec![Vec::new(); task.cells.len()];
    let (mut unmet, mut met) = (vec![0u32; task.actions.len()], vec![false; graph.len()]);
    for guard in (0..graph.len()).map(NodeId::new).filter(|node| !users[node.index()].is_empty()) {
        if let Some((cell, values)) = graph.needs(guard) {
            waiting[cell.index()].extend(values.into_iter().map(|value| (value, guard)));
            users[guard.index()].iter().for_each(|&action| unmet[action as usize] += 1);
        }
    }
    waiting.iter_mut().for_each(|values| values.sort_unstable());
    let mut ready: Vec<u32> =
        (0..unmet.len() as u32).filter(|&at| unmet[at as usize] == 0).collect();
    let mut give = |cell: CellId, value: Option<Number>, ready: &mut Vec<u32>| {
        let values = &mut waiting[cell.index()];
        if values.is_empty() {
            return;
        }
        let range = value.map_or(0..values.len(), |value| {
            values.partition_point(|v| v.0 < value)..values.partition_point(|v| v.0 <= value)
        });
        for (_, guard) in values.drain(range) {
            if !std::mem::replace(&mut met[guard.index()], true) {
                for &action in &users[guard.index()] {
                    unmet[action as usize] -= 1;
                    ready.extend((unmet[action as usize] == 0).then_some(action));
                }
            }
        }
    };
    for (cell, &value) in starts.iter().flat_map(|start| start.iter().enumerate()) {
        give(CellId::new(cell), Some(value), &mut ready);
    }
    // In order, so that memory is read in order.
    while !ready.is_empty() {
        let mut wave = std::mem::take(&mut ready);
        wave.sort_unstable();
        for &(cell, value) in wave.iter().flat_map(|&at| &task.actions[at as usize].effects) {
            give(cell, graph.value(value), &mut ready);
        }
    }
    (0..unmet.len()).filter(|&index| unmet[index] == 0).map(ActionId::new).collect()
}
