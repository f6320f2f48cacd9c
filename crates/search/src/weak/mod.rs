//! The weak methods, which need only a [`StateSpace`], and what each may claim. "Cheapest" and
//! "no plan" never rest on advice.

mod best_first;
mod breadth_first;
mod hill_climbing;

use polya_task::{Cost, StateSpace};

pub use best_first::{BestFirst, Order};
use breadth_first::BreadthFirst;

use crate::Method;
use crate::engine::{Ending, Engine, Path, Turn};
use crate::meter::Meter;

/// The work that an `estimate` gets to find a plan before the blind proof starts.
const FIRST_TRY_TICKS: u64 = 300_000_000;

type Ended<C> = Result<Ending<C>, Ending<C>>;

/// The blind method that proves a plan cheapest.
pub fn blind_method(space: &impl StateSpace) -> Method {
    if space.uniform_cost().is_some() { Method::BreadthFirst } else { Method::UniformCost }
}

pub fn blind<'a, S: StateSpace + 'a>(space: S) -> Box<dyn Engine<S::Cost> + 'a> {
    match blind_method(&space) {
        Method::BreadthFirst => Box::new(BreadthFirst::new(space)),
        _ => Box::new(BestFirst::new(space, Order::UniformCost)),
    }
}

/// Runs the weak method nearest to the one asked for, on spaces that `space` makes.
pub fn search<S: StateSpace>(
    space: impl Fn() -> S,
    asked: Method,
    meter: &mut Meter,
) -> (Ending<S::Cost>, Method) {
    let method = match asked {
        Method::Cheapest | Method::HMax | Method::LmCut | Method::PatternDatabases => {
            blind_method(&space())
        }
        Method::Any | Method::LazyGreedy => Method::Greedy,
        Method::EnforcedHillClimbing | Method::GoalStack | Method::MeansEnds => {
            Method::HillClimbing
        }
        _ => asked,
    };
    let ending = match asked {
        Method::Cheapest if space().has_estimate() => with_first_try(space, meter),
        _ => run(space, method, meter),
    };
    (ending.unwrap_or_else(|ending| ending), method)
}

fn run<S: StateSpace>(space: impl Fn() -> S, method: Method, meter: &mut Meter) -> Ended<S::Cost> {
    let mut frontier = |order| BestFirst::new(space(), order).finish(None, meter);
    let (path, optimal) = match method {
        Method::Explore => (BreadthFirst::exploring(space()).finish(None, meter)?, false),
        Method::BreadthFirst => {
            (BreadthFirst::new(space()).finish(None, meter)?, space().uniform_cost().is_some())
        }
        Method::DepthFirst => (frontier(Order::DepthFirst)?, false),
        Method::Greedy => (frontier(Order::Greedy)?, false),
        Method::IterativeDeepening => (deepen(space, meter)?, true),
        Method::HillClimbing => {
            (Some(hill_climbing::run(&mut space(), meter)?.ok_or(Ending::GaveUp)?), false)
        }
        Method::AStar if space().has_estimate() => match frontier(Order::AStar)? {
            Some(path) => return prove(space(), path, meter),
            None => (None, false),
        },
        _ => (frontier(Order::UniformCost)?, true),
    };
    // No cost is negative, so a free plan is the cheapest however it was found.
    Ok(path.map_or(Ending::Exhausted, |path| Ending::Plan {
        optimal: optimal || path.cost == S::Cost::ZERO,
        path,
        limit: None,
    }))
}

/// Depth-first searches under a rising limit on cost.
fn deepen<S: StateSpace>(
    space: impl Fn() -> S,
    meter: &mut Meter,
) -> Result<Option<Path<S::Cost>>, Ending<S::Cost>> {
    let mut most = Some(S::Cost::ZERO);
    while most.is_some() {
        let mut round = BestFirst::new(space(), Order::Deepening);
        round.most = most;
        if let Some(path) = round.finish(None, meter)? {
            return Ok(Some(path));
        }
        most = round.turned_away;
    }
    Ok(None)
}

/// Looks blindly for a cheaper plan than `path`, which was found on the word of an estimate.
fn prove<S: StateSpace>(space: S, path: Path<S::Cost>, meter: &mut Meter) -> Ended<S::Cost> {
    match blind(space).finish(Some(path.cost), meter) {
        Ok(cheaper) => {
            Ok(Ending::Plan { path: cheaper.unwrap_or(path), optimal: true, limit: None })
        }
        Err(Ending::Limit(limit)) => Ok(Ending::Plan { path, optimal: false, limit: Some(limit) }),
        Err(ending) => Err(ending),
    }
}

/// Lets the estimate find a plan first, so that there is one to show if the proof meets a limit.
fn with_first_try<S: StateSpace>(space: impl Fn() -> S, meter: &mut Meter) -> Ended<S::Cost> {
    meter.start_turn(FIRST_TRY_TICKS);
    let first = BestFirst::new(space(), Order::AStar).advance(None, meter);
    match first {
        Ok(Turn::Plan(path)) => prove(space(), path, meter),
        Ok(Turn::Exhausted) => Ok(Ending::Exhausted),
        // An error met on the way is left for the blind search, so that advice changes no answer.
        Ok(Turn::Paused) | Err(_) => run(&space, blind_method(&space()), meter),
    }
}
