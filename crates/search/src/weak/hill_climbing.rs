//! Steepest-ascent hill climbing: always step to the best neighbour, while it is an improvement.

use polya_task::{Cost, StateSpace, Successors, Verdict};

use crate::engine::{Ending, Path};
use crate::meter::Meter;

/// A plan from the first start that leads to one; `None` if each ends on a local optimum.
pub fn run<S: StateSpace>(
    space: &mut S,
    meter: &mut Meter,
) -> Result<Option<Path<S::Cost>>, Ending<S::Cost>> {
    let width = space.width();
    let (mut successors, mut verdicts) = (Successors::default(), Vec::new());
    for (start, state) in space.starts().to_vec().chunks(width).enumerate() {
        let (mut state, mut path) =
            (state.to_vec(), Path { start, actions: Vec::new(), cost: S::Cost::ZERO });
        verdicts.clear();
        space.judge(&state, &mut verdicts).map_err(|_| Ending::Trapped(path.clone(), None))?;
        let (mut verdict, mut height) = (verdicts[0], space.rate(&state).estimate);
        while verdict == Verdict::Open {
            space
                .expand(&state, &mut successors)
                .map_err(|trap| Ending::Trapped(path.clone(), trap.action))?;
            meter.count(1, successors.states.len())?;
            meter.budget.afford(2 * size_of_val(&path.actions[..]))?;
            verdicts.clear();
            if let Err(trap) = space.judge(&successors.states, &mut verdicts) {
                path.actions.push(successors.edges[trap.source].action);
                return Err(Ending::Trapped(path, None));
            }
            let mut merit = |(at, next): (usize, &[u64])| {
                let (rating, edge) = (space.rate(next), successors.edges[at]);
                let is_goal = verdicts[at] == Verdict::Goal;
                let better = is_goal || verdicts[at] == Verdict::Open && rating.estimate < height;
                better.then(|| {
                    (
                        !is_goal,
                        rating.objections,
                        rating.estimate,
                        space.rank(edge.action),
                        edge.cost,
                        at,
                    )
                })
            };
            let Some((_, _, estimate, _, cost, at)) =
                successors.states.chunks(width).enumerate().filter_map(&mut merit).min()
            else {
                break;
            };
            state.copy_from_slice(&successors.states[at * width..][..width]);
            path.actions.push(successors.edges[at].action);
            path.cost = path.cost.plus(cost).ok_or(Ending::CostOverflow)?;
            (verdict, height) = (verdicts[at], estimate);
        }
        if verdict == Verdict::Goal {
            return Ok(Some(path));
        }
    }
    Ok(None)
}
