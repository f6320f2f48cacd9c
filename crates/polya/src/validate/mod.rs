//! `polya validate`.

mod written;

use polya_audit::explain;
use polya_base::Diagnostic;
use polya_model::{Broken, Model, Reason, Step, Style};
use polya_notation::read_plan;

use crate::load::Loaded;
use crate::report::Halt;
use crate::{Input, Options, Report, Status, hierarchy, plan};

/// Replays a plan, and names the first step that fails. The plan has one step a line, or is
/// the JSON that `solve` gave.
pub fn validate(input: &Input, plan: &Input, options: &Options) -> Report {
    Report::of(options, |report| {
        let text = plan.read(options)?;
        let is_json = text.trim_start().starts_with(['{', '[']);
        let (text, title) =
            if is_json { (steps_of_json(&text, plan)?, None) } else { written::bare_steps(&text) };
        report.doubts.extend(title.map(|title| format!("\"{title}\" was taken for a title.")));
        let mut loaded = Loaded::new(input, options, report)?;
        loaded.budget = loaded.budget.all_or_nothing();
        let model = loaded.model(options, report)?;
        loaded.require_plans(&model, report)?;
        let file = loaded.sources.add(plan.name(), &text);
        let sources = &loaded.sources;
        let lines = if loaded.is_pddl() {
            polya_pddl::read_plan(&model, sources, file, &loaded.budget)?
        } else {
            read_plan(&model, sources, file)
        };
        let steps: Vec<_> = lines.iter().map_while(|line| line.1.clone().ok()).collect();
        let unread = lines.get(steps.len()).and_then(|line| line.1.clone().err());
        let run = hierarchy::replay(&loaded, &model, &steps, unread.is_none(), report)?;
        let (run, below) = run.ok_or_else(|| Halt::error("The problem has no initial state."))?;
        let (at, diagnostic) = match (&run.broken, unread) {
            (Some(broken), _) => (
                broken.step,
                no_plan_below(&model, &steps, broken)
                    .unwrap_or_else(|| explain(&model, sources, &steps, broken)),
            ),
            (None, Some(error)) => (
                Some(steps.len()),
                Diagnostic {
                    message: format!(
                        "step {} is not a step of this space: {}",
                        steps.len() + 1,
                        error.message
                    ),
                    ..error
                },
            ),
            (None, None) => {
                plan::describe(&model, sources, &run, true, &loaded.budget, report)?;
                report.message = format!("The plan is valid: {}.", plan::size(&model, &run));
                below.attach(report);
                return Ok(());
            }
        };
        plan::describe(&model, sources, &run, false, &loaded.budget, report)?;
        below.attach(report);
        report.failed_step = at.map(|at| at + 1);
        report.diagnose(sources, [&diagnostic]);
        if run.broken.is_some_and(|broken| matches!(broken.reason, Reason::Fault(_))) {
            return Err(report.halt_on_errors());
        }
        let line = at
            .map(|at| format!(" (line {} of {})", sources.place(lines[at].0).line, plan.name()))
            .filter(|_| !is_json);
        Err(Halt::With(
            Status::Failed,
            format!("The plan is invalid: {}{}.", diagnostic.message, line.unwrap_or_default()),
        ))
    })
}

/// The reason, if a step fails because the problem that its `by` poses has no plan.
fn no_plan_below(model: &Model, steps: &[Step], broken: &Broken) -> Option<Diagnostic> {
    let at = broken.step?;
    let by = model[steps[at].operator].by.as_ref()?;
    let message = format!(
        "step {}, {}, cannot be carried out, as its problem in `{}` has no plan",
        at + 1,
        model.show_step(&steps[at], Style::Code),
        by.space
    );
    matches!(broken.reason, Reason::Requirement(span) if span == by.span)
        .then(|| Diagnostic::error(by.span, message))
}

fn steps_of_json(text: &str, plan: &Input) -> Result<String, Halt> {
    let json: serde_json::Value = serde_json::from_str(text)
        .map_err(|error| Halt::error(format!("{} is not valid JSON: {error}.", plan.name())))?;
    let steps = json
        .get("plan")
        .unwrap_or(&json)
        .as_array()
        .and_then(|steps| steps.iter().map(|step| step.as_str()).collect::<Option<Vec<_>>>());
    steps.map(|steps| steps.join("\n")).ok_or_else(|| {
        Halt::error(format!("{} has no `plan`: a list of steps as strings.", plan.name()))
    })
}
