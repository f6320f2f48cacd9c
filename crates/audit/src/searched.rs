//! Trial searches, whose limits do not depend on the clock.

use std::fmt;

use polya_base::{Budget, Limit, Number};
use polya_model::{Model, Step};
use polya_search::{Answer, Method, Solution, solve};

const TRIAL_WORK: u64 = 400_000;
const TRIAL_BYTES: usize = 64 << 20;

/// What a search proved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Searched {
    /// A cheapest plan, with its cost in base units and as the notation writes it.
    Plan {
        cost: Number,
        shown: String,
        steps: Vec<Step>,
    },
    Unsolvable,
    Error,
    Unknown,
}

impl Searched {
    pub(crate) fn of(model: &Model, answer: &Answer) -> Searched {
        match answer {
            Answer::Plan { run, optimal: true, .. } => Searched::Plan {
                cost: run.cost,
                shown: model.show_cost(run.cost),
                steps: run.transitions.iter().map(|transition| transition.step.clone()).collect(),
            },
            Answer::Exhausted { .. } => Searched::Unsolvable,
            Answer::Error { .. } => Searched::Error,
            _ => Searched::Unknown,
        }
    }
}

impl fmt::Display for Searched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Searched::Plan { shown, .. } => write!(f, "a plan costing {shown}"),
            Searched::Unsolvable => f.write_str("no plan"),
            Searched::Error => f.write_str("an error"),
            Searched::Unknown => f.write_str("no answer within the limits"),
        }
    }
}

pub fn without_advice(model: &Model) -> Model {
    Model { advice: Vec::new(), estimate: None, ..model.clone() }
}

/// A capped search for the cheapest plan. It fails only if the caller's own time is up.
pub fn trial(model: &Model, budget: &Budget) -> Result<Solution, Limit> {
    let capped = budget.clone().with_work(TRIAL_WORK).with_memory(TRIAL_BYTES);
    let solution = solve(&without_advice(model), Method::UniformCost, &capped);
    budget.check().map(|()| solution)
}

/// The same with a lower cap, for instances that are of use only if they are small.
pub fn small_trial(model: &Model, budget: &Budget) -> Result<Solution, Limit> {
    trial(model, &budget.clone().with_work(TRIAL_WORK / 10).with_memory(TRIAL_BYTES / 8))
}
