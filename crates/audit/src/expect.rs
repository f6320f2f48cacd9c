//! Runs a space's own tests, and looks for errors in all its reachable states.

use polya_base::{Budget, Diagnostic, Limit, Sources, Span, count};
use polya_model::{Broken, Expect, Expectation, Interpreter, Model, Reason};
use polya_search::{Answer, Method, solve};

use crate::{explain, path_to};

#[derive(Clone, Debug)]
pub enum Verdict {
    Passed,
    Failed(Diagnostic),
    /// The space has an error, which is not the test's fault.
    Error(Diagnostic),
    Unknown(Limit),
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// The place of the test.
    pub span: Span,
    pub verdict: Verdict,
}

/// The verdict on an answer that is neither a plan nor a proof.
fn inconclusive(model: &Model, answer: &Answer, span: Span) -> Option<Verdict> {
    Some(match answer {
        Answer::Error { diagnostic, steps } => Verdict::Error(path_to(model, diagnostic, steps)),
        Answer::Disagreement(message) => {
            Verdict::Error(Diagnostic::error(span, format!("a bug in polya: {message}")))
        }
        Answer::Limit { limit, .. } => Verdict::Unknown(*limit),
        Answer::Plan { .. } | Answer::Exhausted { .. } | Answer::GaveUp => return None,
    })
}

/// Visits every reachable state, and says how many there were.
pub fn explore(model: &Model, budget: &Budget) -> (Verdict, u64) {
    let solution = solve(model, Method::Explore, budget);
    (
        inconclusive(model, &solution.answer, model.goals[0].span).unwrap_or(Verdict::Passed),
        solution.expanded,
    )
}

pub fn run_expects(model: &Model, sources: &Sources, budget: &Budget) -> Vec<Finding> {
    let needs_cost =
        model.expects.iter().any(|expect| matches!(expect.expectation, Expectation::Cost(_)));
    let answer = std::cell::LazyCell::new(|| {
        solve(model, if needs_cost { Method::Cheapest } else { Method::Any }, budget).answer
    });
    let judge = |Expect { expectation, span }: &Expect| {
        let failed = |message: String| {
            Verdict::Failed(
                Diagnostic::error(*span, message).help("correct the space, or the test"),
            )
        };
        if let Expectation::Legal(steps) | Expectation::Illegal(steps) = expectation {
            let broken = match Interpreter::new(model, budget).replay_from_any_start(steps, false) {
                Ok(run) => run.and_then(|run| run.broken),
                Err(limit) => return Verdict::Unknown(limit),
            };
            return match (broken, matches!(expectation, Expectation::Legal(_))) {
                (Some(broken @ Broken { reason: Reason::Fault(_), .. }), _) => {
                    Verdict::Error(explain(model, sources, steps, &broken))
                }
                (Some(broken), true) => failed(format!(
                    "this is not legal: {}",
                    explain(model, sources, steps, &broken).message
                )),
                (None, false) => failed("this is legal: nothing forbids any of its steps".into()),
                _ => Verdict::Passed,
            };
        }
        inconclusive(model, &answer, *span).unwrap_or_else(|| match (expectation, &*answer) {
            (Expectation::Cost(cost), Answer::Plan { run, limit: Some(limit), .. })
                if *cost <= run.cost =>
            {
                Verdict::Unknown(*limit)
            }
            (Expectation::Cost(cost), Answer::Plan { run, .. }) if *cost == run.cost => {
                Verdict::Passed
            }
            (Expectation::Solvable, Answer::Plan { .. })
            | (Expectation::Unsolvable, Answer::Exhausted { .. }) => Verdict::Passed,
            (_, Answer::Plan { run, optimal, .. }) => {
                let (which, steps) = (
                    if *optimal { "the cheapest plan" } else { "there is a plan that" },
                    count(run.transitions.len() as u64, "step"),
                );
                failed(format!("{which} costs {}, in {steps}", model.show_cost(run.cost)))
            }
            _ => failed("no plan exists".into()),
        })
    };
    model
        .expects
        .iter()
        .map(|expect| Finding { span: expect.span, verdict: judge(expect) })
        .collect()
}
