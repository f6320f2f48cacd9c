//! What a race has found out so far.

use polya_base::{Number, count};

use crate::Method;
use crate::engine::Path;

pub enum News {
    /// Cheaper than any before.
    Plan(Method, Path<i64>),
    /// No plan is cheaper; with the states expanded by then.
    Floor(Method, i64, u64),
    /// The operators before and after.
    Simplified(usize, usize),
    Symmetries(usize),
}

impl News {
    pub fn words(&self, cost_step: Number) -> String {
        let worth = |cost| {
            let worth = Number::whole(cost).and_then(|cost| cost.checked_mul(cost_step));
            worth.map_or("too much to count".into(), |worth| worth.to_string())
        };
        match *self {
            News::Plan(method, Path { cost, .. }) => {
                format!("{}: a plan costs {}", method.name(), worth(cost))
            }
            News::Floor(method, cost, expanded) => {
                format!(
                    "{}: no plan costs less than {} ({})",
                    method.name(),
                    worth(cost),
                    count(expanded, "state")
                )
            }
            News::Simplified(before, after) => {
                format!("mutexes leave {after} of {before} operators")
            }
            News::Symmetries(generators) => {
                format!("symmetries have {}", count(generators as u64, "generator"))
            }
        }
    }
}
