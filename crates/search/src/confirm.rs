//! Nothing that a search finds is believed until the Model's interpreter has replayed it.

use polya_base::{Budget, Diagnostic, Limit, Number, Span, limits};
use polya_model::{Broken, Interpreter, Model, Reason, Run, Step};
use polya_task::{Cost, Task};

use crate::engine::{Ending, Path};

#[derive(Clone, Debug)]
pub enum Answer {
    /// With the limit that stopped the proof of optimality, if one did.
    Plan {
        run: Run,
        optimal: bool,
        limit: Option<Limit>,
    },
    /// No plan exists. If every initial state is illegal, this is a rule that the first breaks.
    Exhausted {
        illegal_start: Option<Span>,
    },
    GaveUp,
    /// With the operator being ground, or the state variables that have no bounds.
    Limit {
        limit: Limit,
        grounding: Option<String>,
        unbounded: Vec<String>,
    },
    /// The space has an error, which shows after these steps, if it needs any.
    Error {
        diagnostic: Diagnostic,
        steps: Vec<Step>,
    },
    /// The compiled search and the interpreter disagree: a bug in polya, and never an answer.
    Disagreement(String),
}

/// The answer that a search's ending comes to, where a cost of 1 is worth `cost_step`.
pub fn confirm<C: Cost>(
    model: &Model,
    task: &Task<'_>,
    cost_step: Number,
    ending: Ending<C>,
    budget: &Budget,
) -> Answer {
    judge(model, task, cost_step, ending, budget).unwrap_or_else(|limit| Answer::Limit {
        limit,
        grounding: None,
        unbounded: Vec::new(),
    })
}

fn judge<C: Cost>(
    model: &Model,
    task: &Task<'_>,
    cost_step: Number,
    ending: Ending<C>,
    budget: &Budget,
) -> Result<Answer, Limit> {
    // A plan found just in time must still be replayed. A long one leaves time to be freed or saved.
    let (unlimited, overtime) = (Budget::default(), budget.to_finish(2));
    let interpreter = Interpreter::new(model, &unlimited);
    let steps =
        |path: &Path<C>| path.actions.iter().map(|&action| task.step(action)).collect::<Vec<_>>();
    let replay = |path: &Path<C>, steps: &[Step]| {
        let budget = if steps.len() > limits::SHORT_PLAN { &overtime } else { &unlimited };
        Interpreter::new(model, budget).replay(&model.starts()[path.start], steps, true)
    };
    let overflow = |span, steps| {
        let diagnostic = Diagnostic::error(
            span,
            "a number is too large or too fine to be held exactly in 64 bits",
        );
        Answer::Error { diagnostic: diagnostic.help("bound it with a `require`"), steps }
    };
    Ok(match ending {
        Ending::Plan { path, optimal, limit } => {
            let steps = steps(&path);
            let run = replay(&path, &steps)?;
            match &run.broken {
                None if path.cost.to_number().and_then(|cost| cost.checked_mul(cost_step))
                    == Some(run.cost) =>
                {
                    Answer::Plan { run, optimal, limit }
                }
                None => Answer::Disagreement(format!(
                    "the search priced its plan differently from the interpreter's {}",
                    run.cost
                )),
                Some(Broken { reason: Reason::Fault(fault), step }) => Answer::Error {
                    diagnostic: fault.0.clone(),
                    steps: steps[..step.map_or(run.transitions.len(), |at| at + 1)].to_vec(),
                },
                Some(broken) => Answer::Disagreement(format!(
                    "the interpreter rejected the plan that the search found: {broken:?}"
                )),
            }
        }
        Ending::Trapped(path, action) => {
            let mut steps = steps(&path);
            steps.extend(action.map(|action| task.step(action)));
            match replay(&path, &steps)?.broken {
                Some(Broken { reason: Reason::Fault(fault), .. }) => {
                    Answer::Error { diagnostic: fault.0, steps }
                }
                // Scaled integers can overflow where the interpreter's fractions do not.
                _ => overflow(
                    steps
                        .last()
                        .filter(|_| action.is_some())
                        .map_or(model.goals[0].span, |step| model[step.operator].span),
                    steps,
                ),
            }
        }
        Ending::Exhausted => {
            let broken: Option<Vec<Span>> = model
                .starts()
                .iter()
                .map(|start| interpreter.broken_rule(start).ok().flatten())
                .collect();
            Answer::Exhausted { illegal_start: broken.and_then(|rules| rules.first().copied()) }
        }
        Ending::GaveUp => Answer::GaveUp,
        Ending::CostOverflow => overflow(model.operators[0].span, Vec::new()),
        Ending::Limit(limit) => Answer::Limit {
            limit,
            grounding: None,
            unbounded: task.unbounded_variables().into_iter().map(String::from).collect(),
        },
    })
}
