//! Finds the actions worth trying in a state without looking at all of them.

use rustc_hash::FxHashMap;

use super::layout::{Field, Layout, Packing};
use crate::{Action, Task};

/// With no more actions than this, trying each is quicker than looking any up.
const FEW: usize = 48;

/// Files each action under the most telling cell value that it needs.
#[derive(Clone, Debug, Default)]
pub struct Index {
    /// The actions that are tried in every state.
    pub always: Vec<u32>,
    pub switches: Vec<(Field, FxHashMap<i64, Vec<u32>>)>,
    /// For each action, a guess at the share of states in which it is tried.
    pub chances: Vec<f64>,
}

impl Index {
    pub fn new(task: &Task<'_>, actions: &[&Action], layout: &Layout) -> Index {
        let (mut index, mut switch_of) = (Index::default(), FxHashMap::default());
        for (at, action) in actions.iter().enumerate() {
            let keys = action.guards().filter_map(|guard| {
                let (cell, values) = task.graph.needs(guard)?;
                let Packing::Scaled(field, step) = layout.cells[cell.index()] else { return None };
                let scaled: Vec<i64> = values
                    .iter()
                    .map(|value| value.checked_div(step)?.to_integer())
                    .collect::<Option<_>>()?;
                Some((scaled.len() as f64 / (field.mask as f64 + 1.0), cell, field, scaled))
            });
            // A truth value tells too little to be worth a look-up.
            let best = keys
                .filter(|key| actions.len() > FEW && key.0 < 0.4)
                .min_by(|a, b| a.0.total_cmp(&b.0));
            index.chances.push(best.as_ref().map_or(1.0, |key| key.0));
            let Some((_, cell, field, values)) = best else {
                index.always.push(at as u32);
                continue;
            };
            let switch = *switch_of.entry(cell).or_insert(index.switches.len());
            index.switches.resize_with(index.switches.len().max(switch + 1), || {
                (field, FxHashMap::default())
            });
            values.into_iter().for_each(|value| {
                index.switches[switch].1.entry(value).or_default().push(at as u32)
            });
        }
        index
    }

    /// Whether states share so few actions that they are better expanded one at a time.
    pub fn is_sparse(&self) -> bool {
        self.chances.iter().sum::<f64>() * 12.0 < self.chances.len() as f64
    }

    /// Replaces `out` with the actions that could apply in any of `states`, in order.
    pub fn candidates<'s>(&self, states: impl Iterator<Item = &'s [u64]>, out: &mut Vec<u32>) {
        out.clone_from(&self.always);
        if self.switches.is_empty() {
            return;
        }
        for state in states {
            for (field, actions) in &self.switches {
                out.extend(
                    actions.get(&field.get(state[field.word as usize])).into_iter().flatten(),
                );
            }
        }
        out.sort_unstable();
        out.dedup();
    }
}
