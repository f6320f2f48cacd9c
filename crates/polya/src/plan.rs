//! A run of the interpreter as part of a report.

use polya_base::{Budget, Limit, Number, Sources, count, limits};
use polya_model::{Interpreter, Measure, Model, Run, Style, Value};

use crate::{Change, Report, Step};

fn float(model: &Model, cost: Number) -> f64 {
    model.reported_cost(cost).map_or(cost.to_f64() / model.default_cost().to_f64(), Number::to_f64)
}

/// A step as a plan file has it. PDDL has no quotes, not even for an object called `1`.
fn line(model: &Model, step: &polya_model::Step, is_pddl: bool) -> String {
    let line = model.show_step(step, Style::Plan);
    if is_pddl { line.replace('"', "") } else { line }
}

/// Fills in the steps and, if the run is a plan, its cost and the doubts about it.
pub fn describe(
    model: &Model,
    sources: &Sources,
    run: &Run,
    is_plan: bool,
    budget: &Budget,
    report: &mut Report,
) -> Result<(), Limit> {
    // The rest of the time is for writing the report out, which cannot be cut short.
    let is_long = run.transitions.len() > limits::SHORT_PLAN;
    let timed = if is_long { budget.to_finish(3) } else { Budget::default() };
    let (budget, is_pddl) = (Budget::default(), report.notes.is_pddl);
    let interpreter = Interpreter::new(model, &budget);
    let steps = run.map(|state, transition| {
        timed.check()?;
        let change = |(slot, value): &(usize, Value)| Change {
            variable: model.slot_name(*slot),
            from: model.show_slot(*slot, &state[*slot]),
            to: model.show_slot(*slot, value),
        };
        let plain = |(value, code): (&Value, String)| {
            if matches!(value, Value::Object(_)) {
                model.show(value, &Measure::Pure, Style::Prose)
            } else {
                code
            }
        };
        let step = &transition.step;
        Ok(Step {
            operator: model[step.operator].name.clone(),
            args: step
                .arguments
                .iter()
                .zip(model.show_arguments(step, Style::Code))
                .map(plain)
                .collect(),
            // PDDL's names need no quotes, and its actions have no descriptions.
            text: if is_pddl {
                model.show_step(step, Style::Prose)
            } else {
                interpreter.describe(state, step)
            },
            cost: float(model, transition.cost),
            changes: transition.changes.iter().map(change).collect(),
            steps: None,
            steps_cost_unit: None,
        })
    });
    report.steps = Some(steps.collect::<Result<_, Limit>>()?);
    report.cost_unit = model.cost_unit.as_ref().map(|unit| unit.name.clone());
    let chosen = model.choices.iter().flat_map(|choice| &choice.slots);
    report.start = chosen
        .map(|&slot| {
            format!("{} = {}", model.slot_name(slot), model.show_slot(slot, &run.start[slot]))
        })
        .collect();
    if is_plan {
        report.plan =
            Some(run.transitions.iter().map(|each| line(model, &each.step, is_pddl)).collect());
        report.cost = Some(float(model, run.cost));
        report.cost_exact = model
            .reported_cost(run.cost)
            .filter(|cost| !cost.is_whole() || cost.numerator() >= 1 << 53)
            .map(Number::fraction);
        report.doubts.extend(polya_audit::against_advice(model, sources, run, &budget));
    }
    Ok(())
}

fn is_unit_cost(model: &Model, run: &Run) -> bool {
    model.cost_unit.is_none()
        && run.transitions.iter().all(|transition| transition.cost == Number::ONE)
}

/// `8 steps`, or `5 steps, costing 17 min`.
pub fn size(model: &Model, run: &Run) -> String {
    let steps = count(run.transitions.len() as u64, "step");
    if is_unit_cost(model, run) {
        steps
    } else {
        format!("{steps}, costing {}", model.show_cost(run.cost))
    }
}

/// The plan in the planning competitions' format.
pub fn plan_file(model: &Model, run: &Run, is_pddl: bool) -> String {
    let steps: String = run
        .transitions
        .iter()
        .map(|transition| line(model, &transition.step, is_pddl) + "\n")
        .collect();
    format!(
        "{steps}; cost = {} ({} cost)\n",
        float(model, run.cost),
        if is_unit_cost(model, run) { "unit" } else { "general" }
    )
}
