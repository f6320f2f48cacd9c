//! Action elimination (Nakhost and Müller 2010): drops a step, with every later step that then no
//! longer applies, whenever what is left is still a plan.

use polya_task::Verdict;

use crate::meter::Meter;
use crate::walk::{Route, Walker};

/// Stops after `allowance` ticks, or at a limit.
pub fn shorten(
    mut route: Route,
    walker: &mut dyn Walker,
    allowance: u64,
    meter: &mut Meter,
) -> Route {
    let end = meter.ticks + allowance;
    let (mut before, mut next) = (route.start.clone(), route.start.clone());
    let (mut at, mut kept) = (0, Vec::new());
    // Where costs depend on the state, fewer steps could cost more.
    let mut cost_of_rest = route.path(walker).map_or(0, |path| path.cost);
    while at < route.moves.len() && meter.spend(walker.effort()).is_ok() && meter.ticks < end {
        let (mut state, mut cost) = (before.clone(), 0i64);
        kept.clear();
        for &step in &route.moves[at + 1..] {
            if let Some(more) = walker.attempt(&state, step, &mut next) {
                std::mem::swap(&mut state, &mut next);
                cost = cost.saturating_add(more);
                kept.push(step);
            }
        }
        if cost <= cost_of_rest && walker.visit(&state) == Ok(Verdict::Goal) {
            route.moves.truncate(at);
            route.moves.extend(&kept);
            cost_of_rest = cost;
        } else {
            let Ok(cost) = walker.apply(&before, route.moves[at], &mut next) else { break };
            std::mem::swap(&mut before, &mut next);
            (at, cost_of_rest) = (at + 1, cost_of_rest - cost);
        }
    }
    route
}
