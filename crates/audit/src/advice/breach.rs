//! Where a plan goes against advice. A model may have written a real rule as advice, so each
//! such place is a reason to doubt the plan.

use polya_base::{Budget, Sources};
use polya_model::{Advice, Interpreter, Model, Run, Step, Value};

use crate::quote;

/// One sentence for each `avoid` that the run does not keep to.
pub fn against_advice(model: &Model, sources: &Sources, run: &Run, budget: &Budget) -> Vec<String> {
    let interpreter = Interpreter::new(model, budget);
    let steps: Vec<Step> =
        run.transitions.iter().map(|transition| transition.step.clone()).collect();
    let breach = |advice: &Advice| {
        let (step, span) = match advice {
            // The plan does not choose its first state.
            Advice::AvoidState(condition) => {
                let holds = |state: &[Value]| {
                    interpreter.evaluate(condition, state, &[]) == Ok(Value::Bool(true))
                };
                (run.states().skip(1).position(|state| holds(&state))?, condition.span)
            }
            Advice::Avoid(sequence) => (
                (0..steps.len())
                    .find(|&at| interpreter.ends_with(&steps[..=at], sequence) == Ok(true))?,
                sequence.span,
            ),
            _ => return None,
        };
        Some(format!(
            "Step {} goes against the advice to avoid {}. If that is a rule, write it with `illegal`.",
            step + 1,
            quote(sources, span)
        ))
    };
    model.advice.iter().filter_map(breach).collect()
}
