//! Relaxed reachability: the actions that could apply if cells kept every value they ever had.
//!
//! A condition that is not about one cell's value counts as true, and an effect that is not a
//! constant gives every value, so nothing that can really happen is lost.

use polya_base::Number;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::CellId;
use crate::{ActionId, Query, Task};

pub fn reachable(task: &Task<'_>, query: &Query) -> Vec<ActionId> {
    // For each cell and value, the conditions that it would satisfy.
    let mut waiting: Vec<FxHashMap<Number, Vec<usize>>> =
        vec![FxHashMap::default(); task.cells.len()];
    let (mut owners, mut unmet, mut ready) =
        (Vec::new(), vec![0usize; task.actions.len()], Vec::new());
    for (index, action) in task.actions.iter().enumerate() {
        for (cell, values) in action.guards().filter_map(|guard| task.graph.needs(guard)) {
            values.into_iter().for_each(|value| {
                waiting[cell.index()].entry(value).or_default().push(owners.len())
            });
            owners.push(Some(index));
            unmet[index] += 1;
        }
        ready.extend((unmet[index] == 0).then_some(index));
    }
    let starts = query.starts.iter().flat_map(|start| {
        start.iter().enumerate().map(|(cell, &value)| (CellId::new(cell), Some(value)))
    });
    let mut facts: Vec<(CellId, Option<Number>)> =
        starts.collect::<FxHashSet<_>>().into_iter().collect();
    loop {
        facts.extend(
            ready
                .drain(..)
                .flat_map(|index| &task.actions[index].effects)
                .map(|&(cell, value)| (cell, task.graph.value(value))),
        );
        let Some((cell, value)) = facts.pop() else { break };
        let satisfied = match value {
            Some(value) => waiting[cell.index()].remove(&value).unwrap_or_default(),
            None => std::mem::take(&mut waiting[cell.index()]).into_values().flatten().collect(),
        };
        for index in satisfied.into_iter().filter_map(|condition| owners[condition].take()) {
            unmet[index] -= 1;
            ready.extend((unmet[index] == 0).then_some(index));
        }
    }
    (0..unmet.len()).filter(|&index| unmet[index] == 0).map(ActionId::new).collect()
}
