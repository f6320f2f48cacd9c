//! Whether two Models behave alike, however they are written.

mod compiled;
mod product;
mod scenario;
mod signature;

use polya_base::{Budget, Limit};
use polya_model::{Interpreter, Model, Step};
use polya_search::{Method, solve};

use crate::searched::{Searched, trial};
use product::{Product, Walk};
pub use scenario::{Difference, Scenario};
use signature::{Signature, same_cost};

/// Steps that the interpreter tries before it is worth compiling.
const STEPS_BEFORE_COMPILING: usize = 20_000;
/// The caps of a quick comparison.
const QUICK_STEPS: usize = 300_000;
const QUICK_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Capped by counts, so that the result repeats exactly.
    Quick,
    /// As far as the budget allows.
    Full,
}

#[derive(Clone, Debug)]
pub enum Behaviour {
    /// In every state that can be reached.
    Same {
        states: u64,
    },
    Differs(Scenario),
    /// Alike so far. A cap of [`Effort::Quick`] shows as [`Limit::Memory`].
    Unfinished {
        states: u64,
        limit: Limit,
    },
    /// Why there is no shared signature.
    Incomparable(String),
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub behaviour: Behaviour,
    pub answers: [Searched; 2],
    /// Whether status and cost agree; `None` if a search did not finish.
    pub same_answer: Option<bool>,
    /// Whether each side's plan is a plan of the other; `None` if there is none to try.
    pub plan_holds: [Option<bool>; 2],
}

/// Looks for a shortest scenario that tells two Models apart, and compares their answers.
pub fn compare(
    first: &Model,
    second: &Model,
    effort: Effort,
    budget: &Budget,
) -> Result<Comparison, Limit> {
    let models = [first, second];
    let signature = Signature::of(models, budget)?;
    let (mut answers, mut plan_holds) = ([Searched::Unknown, Searched::Unknown], [None; 2]);
    // Short searches come first, as an endless product would use up the time.
    for side in 0..2 {
        answers[side] = Searched::of(models[side], &trial(models[side], budget)?.answer);
        plan_holds[side] = holds_in_other(&signature, side, &answers[side], budget)?;
    }
    let behaviour = match &signature {
        Ok(signature) => behaviour(&Product::new(signature, budget)?, effort)?,
        Err(why) => Behaviour::Incomparable(why.clone()),
    };
    match effort {
        Effort::Quick => budget.check()?,
        // The behaviour has settled the matter, and a long search would add little.
        Effort::Full if matches!(behaviour, Behaviour::Same { .. } | Behaviour::Differs(_)) => {}
        Effort::Full => {
            for side in 0..2 {
                if answers[side] == Searched::Unknown {
                    let answer = solve(models[side], Method::Cheapest, budget).answer;
                    answers[side] = Searched::of(models[side], &answer);
                    plan_holds[side] =
                        holds_in_other(&signature, side, &answers[side], budget).unwrap_or(None);
                }
            }
        }
    }
    let same_answer = match &answers {
        [Searched::Unknown, _] | [_, Searched::Unknown] => None,
        [Searched::Plan { cost: a, .. }, Searched::Plan { cost: b, .. }] => {
            Some(same_cost(models, [*a, *b]))
        }
        [a, b] => Some(a == b),
    };
    Ok(Comparison { behaviour, answers, same_answer, plan_holds })
}

fn holds_in_other(
    signature: &Result<Signature<'_>, String>,
    side: usize,
    answer: &Searched,
    budget: &Budget,
) -> Result<Option<bool>, Limit> {
    let (Ok(signature), Searched::Plan { steps, .. }) = (signature, answer) else {
        return Ok(None);
    };
    let twin = |step| signature.letters[signature.letter(side, step)?][1 - side].clone();
    let Some(steps) = steps.iter().map(twin).collect::<Option<Vec<Step>>>() else {
        return Ok(Some(false));
    };
    let run =
        Interpreter::new(signature.models[1 - side], budget).replay_from_any_start(&steps, true)?;
    Ok(Some(run.is_some_and(|run| run.broken.is_none())))
}

fn behaviour(product: &Product<'_>, effort: Effort) -> Result<Behaviour, Limit> {
    if let Some((side, start)) = &product.lone_start {
        return Ok(Behaviour::Differs(product.about_start(*side, start)));
    }
    let (work, budget) = match effort {
        Effort::Quick => (QUICK_STEPS, product.budget.clone().with_memory(QUICK_BYTES)),
        Effort::Full => (usize::MAX, product.budget.clone()),
    };
    let mut walk = product.walk(STEPS_BEFORE_COMPILING);
    // Worded now, since there may be no time left afterwards.
    let mut idle = walk.idle.as_ref().map_or(Ok(None), |trace| product.scenario(trace))?;
    if walk.limit == Some(Limit::Memory) {
        walk = compiled::walk(product, work, &budget).unwrap_or_else(|| product.walk(work));
        idle = idle.or_else(|| product.scenario(walk.idle.as_ref()?).ok()?);
    }
    let Walk { found, states, limit, .. } = walk;
    let found = found.map_or(Ok(None), |trace| product.scenario(&trace))?;
    Ok(match (found.or(idle), limit) {
        (Some(scenario), _) => Behaviour::Differs(scenario),
        (None, Some(limit)) => Behaviour::Unfinished { states, limit },
        (None, None) => Behaviour::Same { states },
    })
}
