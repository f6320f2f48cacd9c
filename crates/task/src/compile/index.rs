//! Finds the actions worth trying in a state without looking at all of them.

use polya_base::Number;
use rustc_hash::FxHashMap;

use super::layout::{Field, Layout, Packing};
use crate::lists::Lists;
use crate::{Action, Query, Task};

/// With no more actions than this, trying each is quicker than looking any up.
const FEW: usize = 48;
/// A value that a greater share of states have tells too little to be worth a look-up.
const COMMON: f64 = 0.4;

/// Files each action under the most telling cell value that it needs.
#[derive(Clone, Debug, Default)]
pub struct Index {
    /// The actions that are tried in every state.
    always: Vec<u32>,
    switches: Vec<(Field, FxHashMap<i64, Vec<u32>>)>,
    /// For each bit of a state, the actions that need it set; and those bits that have any.
    by_bit: Lists<u32>,
    bits: Vec<u64>,
    /// For each action, a guess at the share of states in which it is tried.
    pub chances: Vec<f64>,
}

/// For each cell, the share of its table's cells that are not zero at the start.
fn densities(task: &Task<'_>, query: &Query) -> Vec<f64> {
    let mut densities = Vec::with_capacity(task.cells.len());
    for variable in &task.model.variables {
        let cells =
            densities.len()..task.cell_slots.partition_point(|&slot| slot < variable.slots.end);
        let start = query.starts.first().map_or(&[][..], |start| &start[cells.clone()]);
        let set = start.iter().filter(|value| !value.is_zero()).count();
        // A table that starts empty, such as the places visited, may well fill up.
        let density = if set == 0 { COMMON * 0.9 } else { set as f64 / cells.len() as f64 };
        densities.resize(cells.end, if cells.len() < 8 { density.max(COMMON) } else { density });
    }
    densities
}

impl Index {
    pub fn new(task: &Task<'_>, query: &Query, actions: &[&Action], layout: &Layout) -> Index {
        let (mut index, mut switch_of) = (Index::default(), FxHashMap::default());
        let (densities, mut by_bit) = (densities(task, query), Vec::new());
        for (at, action) in (0u32..).zip(actions) {
            let keys = action.guards().filter(|_| actions.len() > FEW).filter_map(|guard| {
                let (cell, values) = task.graph.needs(guard)?;
                let Packing::Scaled(field, step) = layout.cells[cell.index()] else { return None };
                if (field.mask, field.base, step) == (1, 0, Number::ONE) && values == [step] {
                    return Some((densities[cell.index()], cell, field, None));
                }
                let scaled: Vec<i64> = values
                    .iter()
                    .map(|value| value.checked_div(step)?.to_integer())
                    .collect::<Option<_>>()?;
                Some((scaled.len() as f64 / (field.mask as f64 + 1.0), cell, field, Some(scaled)))
            });
            let best = keys.filter(|key| key.0 < COMMON).min_by(|a, b| a.0.total_cmp(&b.0));
            index.chances.push(best.as_ref().map_or(1.0, |key| key.0));
            match best {
                None => index.always.push(at),
                Some((_, _, field, None)) => {
                    by_bit.push(((field.word * 64 + field.shift) as usize, at))
                }
                Some((_, cell, field, Some(values))) => {
                    let switch = *switch_of.entry(cell).or_insert_with(|| {
                        index.switches.push((field, FxHashMap::default()));
                        index.switches.len() - 1
                    });
                    let switch = &mut index.switches[switch].1;
                    values.into_iter().for_each(|value| switch.entry(value).or_default().push(at));
                }
            }
        }
        if !by_bit.is_empty() {
            index.bits = vec![0; layout.used.len()];
            by_bit.iter().for_each(|(bit, _)| index.bits[bit / 64] |= 1 << (bit % 64));
            index.by_bit = Lists::new(64 * layout.used.len(), || by_bit.iter().copied());
        }
        index
    }

    /// Whether states share so few actions that they are better expanded one at a time.
    pub fn is_sparse(&self) -> bool {
        self.chances.iter().sum::<f64>() * 12.0 < self.chances.len() as f64
    }

    /// Replaces `out` with the actions that could apply in any of `states`, in order.
    pub fn candidates<'s>(
        &self,
        states: impl Iterator<Item = &'s [u64]> + Clone,
        out: &mut Vec<u32>,
    ) {
        out.clone_from(&self.always);
        if self.switches.is_empty() && self.bits.is_empty() {
            return;
        }
        for (word, &wanted) in self.bits.iter().enumerate() {
            let mut set = states.clone().fold(0, |set, state| set | state[word]) & wanted;
            while set != 0 {
                out.extend(&self.by_bit[word * 64 + set.trailing_zeros() as usize]);
                set &= set - 1;
            }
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
