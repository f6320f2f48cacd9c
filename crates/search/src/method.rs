//! The methods, and what each may claim. "Cheapest" and "no plan" never rest on advice.

use polya_base::{Budget, Limit};
use polya_task::{ActionId, Cost, StateSpace};

use crate::best_first::{self, Found, Order};
use crate::breadth_first::{self, Aim};
use crate::hill_climbing;
use crate::tree::{Meter, Path};

/// The memory that the first, unproved, search of `Cheapest` may use.
const FIRST_TRY_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Whichever proves the cheapest plan soonest.
    Cheapest,
    /// Whichever is likely to find some plan soonest.
    Any,
    BreadthFirst,
    UniformCost,
    DepthFirst,
    IterativeDeepening,
    AStar,
    Greedy,
    HillClimbing,
    /// Visits every state, past goals too, to look for errors.
    Explore,
}

impl Method {
    /// Those that a user can name.
    pub const NAMED: [(&str, Method); 7] = [
        ("breadth-first", Method::BreadthFirst),
        ("uniform-cost", Method::UniformCost),
        ("depth-first", Method::DepthFirst),
        ("iterative-deepening", Method::IterativeDeepening),
        ("a-star", Method::AStar),
        ("greedy", Method::Greedy),
        ("hill-climbing", Method::HillClimbing),
    ];

    pub fn name(self) -> &'static str {
        Method::NAMED.iter().find(|row| row.1 == self).map_or("breadth-first", |row| row.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending<C> {
    /// With the limit that stopped the proof of optimality, if one did.
    Plan {
        path: Path<C>,
        optimal: bool,
        limit: Option<Limit>,
    },
    /// Every reachable state has been seen.
    Exhausted,
    /// An incomplete method found nothing.
    GaveUp,
    Limit(Limit),
    /// The space has an error after this path: in the action, or else in a rule or the goal.
    Trapped(Path<C>, Option<ActionId>),
    CostOverflow,
}

impl<C> From<Limit> for Ending<C> {
    fn from(limit: Limit) -> Self {
        Ending::Limit(limit)
    }
}

#[derive(Clone, Debug)]
pub struct Search<C> {
    pub ending: Ending<C>,
    pub expanded: u64,
    /// The method that was asked for, or that was chosen.
    pub method: Method,
}

pub fn search<S: StateSpace>(space: &mut S, asked: Method, budget: &Budget) -> Search<S::Cost> {
    let mut meter = Meter::new(budget);
    let blind =
        if space.uniform_cost().is_some() { Method::BreadthFirst } else { Method::UniformCost };
    let method = match asked {
        Method::Cheapest => blind,
        Method::Any => Method::Greedy,
        _ => asked,
    };
    let ending = match asked {
        Method::Cheapest if space.has_estimate() => with_first_try(space, &mut meter),
        _ => run(space, method, &mut meter),
    };
    Search { ending: ending.unwrap_or_else(|ending| ending), expanded: meter.expanded, method }
}

type Ended<S> = Result<Ending<<S as StateSpace>::Cost>, Ending<<S as StateSpace>::Cost>>;

fn frontier<S: StateSpace>(
    space: &mut S,
    order: Order,
    below: Option<S::Cost>,
    meter: &mut Meter,
) -> Result<Option<Path<S::Cost>>, Ending<S::Cost>> {
    let found =
        best_first::run(space, order, |cost| below.is_none_or(|below| cost < below), meter)?;
    Ok(if let Found::Plan(path) = found { Some(path) } else { None })
}

fn run<S: StateSpace>(space: &mut S, method: Method, meter: &mut Meter) -> Ended<S> {
    let (path, optimal) = match method {
        Method::Explore => (breadth_first::run(space, Aim::Everything, meter)?, false),
        Method::BreadthFirst => (
            breadth_first::run(space, Aim::PlanUnder(usize::MAX), meter)?,
            space.uniform_cost().is_some(),
        ),
        Method::DepthFirst => (frontier(space, Order::DepthFirst, None, meter)?, false),
        Method::Greedy => (frontier(space, Order::Greedy, None, meter)?, false),
        Method::IterativeDeepening => (deepen(space, meter)?, true),
        Method::HillClimbing => {
            (Some(hill_climbing::run(space, meter)?.ok_or(Ending::GaveUp)?), false)
        }
        Method::AStar if space.has_estimate() => {
            match frontier(space, Order::AStar, None, meter)? {
                Some(path) => return prove(space, path, meter),
                None => (None, false),
            }
        }
        _ => (frontier(space, Order::UniformCost, None, meter)?, true),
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
    space: &mut S,
    meter: &mut Meter,
) -> Result<Option<Path<S::Cost>>, Ending<S::Cost>> {
    let mut most = S::Cost::ZERO;
    loop {
        match best_first::run(space, Order::Deepening, |cost| cost <= most, meter)? {
            Found::Plan(path) => return Ok(Some(path)),
            Found::Nothing(None) => return Ok(None),
            Found::Nothing(Some(next)) => most = next,
        }
    }
}

/// Looks blindly for a cheaper plan than `path`, which was found on the word of an estimate.
fn prove<S: StateSpace>(space: &mut S, path: Path<S::Cost>, meter: &mut Meter) -> Ended<S> {
    let cheaper = match space.uniform_cost() {
        _ if path.cost == S::Cost::ZERO => Ok(None),
        Some(_) => breadth_first::run(space, Aim::PlanUnder(path.actions.len()), meter),
        None => frontier(space, Order::UniformCost, Some(path.cost), meter),
    };
    match cheaper {
        Ok(cheaper) => {
            Ok(Ending::Plan { path: cheaper.unwrap_or(path), optimal: true, limit: None })
        }
        Err(Ending::Limit(limit)) => Ok(Ending::Plan { path, optimal: false, limit: Some(limit) }),
        Err(ending) => Err(ending),
    }
}

/// Lets the estimate find a plan first, so that there is one to show if the proof meets a limit.
fn with_first_try<S: StateSpace>(space: &mut S, meter: &mut Meter) -> Ended<S> {
    let whole = meter.budget.clone();
    let share = whole.remaining().map_or(whole.clone(), |time| whole.clone().with_time(time / 3));
    meter.budget = share.with_memory(FIRST_TRY_BYTES);
    let first = frontier(space, Order::AStar, None, meter);
    meter.budget = whole;
    match first {
        Ok(Some(path)) => prove(space, path, meter),
        Ok(None) => Ok(Ending::Exhausted),
        // An error met on the way is left for the blind search, so that advice changes no answer.
        Err(_) => run(
            space,
            if space.uniform_cost().is_some() { Method::BreadthFirst } else { Method::UniformCost },
            meter,
        ),
    }
}
