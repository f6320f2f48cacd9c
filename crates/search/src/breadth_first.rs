//! Breadth-first search. The state table is its queue, as states enter it in order of depth.

use polya_task::{StateSpace, Successors, Verdict};

use crate::Ending;
use crate::table::{StateId, StateTable, reserve};
use crate::tree::{Meter, Path, ROOT, Tree};

/// States expanded together: enough to overlap cache misses, few enough to stay in the cache.
pub const BATCH: usize = 128;

/// What the search is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    /// A plan of fewer steps than this.
    PlanUnder(usize),
    /// To visit every state, goal or not.
    Everything,
}

/// A plan with the fewest steps, or `None` once there is nowhere left to look.
pub fn run<S: StateSpace>(
    space: &mut S,
    aim: Aim,
    meter: &mut Meter,
) -> Result<Option<Path<S::Cost>>, Ending<S::Cost>> {
    let mut tree = Tree::new(StateTable::of_new_states(space.width(), space.bits()));
    let mut successors = Successors { states: space.starts().to_vec(), edges: Vec::new() };
    let (mut verdicts, mut new, mut ids, mut batch) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    // `depth` is that of the states being added.
    let (mut next, mut layer_end, mut depth) = (0, 0, 0);
    while !matches!(aim, Aim::PlanUnder(steps) if depth >= steps) {
        let (first, more) = (tree.table.len(), successors.states.len() / space.width());
        tree.make_room(more, size_of::<Verdict>(), &meter.budget)?;
        reserve(&mut verdicts, more)?;
        tree.table.insert_new(&successors.states, &mut new);
        let parent = |&at: &u32| {
            successors.edges.get(at as usize).map_or(ROOT, |edge| ids[edge.source as usize])
        };
        tree.parents.extend(new.iter().map(parent));
        if let Err(trap) = space.judge(tree.table.since(first), &mut verdicts) {
            return Err(tree.trapped(space, StateId::new(first + trap.source), trap));
        }
        if let Some(goal) = verdicts[first..]
            .iter()
            .position(|&verdict| verdict == Verdict::Goal)
            .filter(|_| aim != Aim::Everything)
        {
            return tree.path(space, StateId::new(first + goal)).map(Some);
        }

        if next == tree.table.len() {
            break;
        }
        if next == layer_end {
            (layer_end, depth) = (tree.table.len(), depth + 1);
        }
        let end = layer_end.min(next + BATCH);
        ids.clear();
        ids.extend((next..end).filter(|&id| verdicts[id] != Verdict::Illegal).map(StateId::new));
        batch.clear();
        batch.extend(ids.iter().flat_map(|&id| tree.table.state(id)));
        next = end;
        if let Err(trap) = space.expand(&batch, &mut successors) {
            return Err(tree.trapped(space, ids[trap.source], trap));
        }
        meter.count(ids.len(), successors.states.len())?;
    }
    Ok(None)
}
