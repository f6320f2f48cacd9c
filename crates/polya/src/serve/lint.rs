//! The errors that need no search, for the editor; and what a file declares, for the page's menus.

use polya_model::Model;
use serde_json::{Value, json};

use super::work::Subject;
use crate::report::Halt;
use crate::{Report, pddl};

pub fn lint(subject: &Subject) -> Value {
    let mut answer = subject.answer(|report| outline(subject, report));
    // Diagnostics name their files as the library does.
    answer["names"] =
        json!([Some(subject.input.name()), subject.input.second().map(|it| it.name())]);
    answer
}

fn outline(subject: &Subject, report: &mut Report) -> Result<Value, Halt> {
    let loaded = subject.load(report)?;
    if loaded.is_pddl() {
        pddl::check(&loaded, report)?;
        return Ok(json!({"outline": declared(&[], None)}));
    }
    let (document, budget) = (&loaded.document, &loaded.budget);
    report.diagnose(&loaded.sources, document.syntax());
    let (problems, spaces) = (document.problems(), document.idle_spaces());
    let choices = if problems.is_empty() { &spaces } else { &problems };
    let named = choices.iter().find(|name| Some(**name) == subject.options.problem.as_deref());
    let (chosen, mut model) = (named.or(choices.first()), None);
    for name in problems.iter().chain(&document.tests()).chain(&spaces) {
        let checked = match spaces.contains(name) {
            true => document.general(name, &[], budget)?,
            false => document.model(name, &[], budget)?,
        };
        report.diagnose(&loaded.sources, &checked.diagnostics);
        if Some(name) == chosen {
            model = checked.model;
        }
    }
    if report.diagnostics.iter().any(|diagnostic| diagnostic.severity == "error") {
        return Err(report.halt_on_errors());
    }
    Ok(json!({"outline": declared(choices, model.as_ref())}))
}

fn declared(problems: &[&str], model: Option<&Model>) -> Value {
    let nothing = Model::default();
    let model = model.unwrap_or(&nothing);
    let world = &model.world;
    let agent = |agent: &polya_model::Agent| {
        let body = world.bodies.get(agent.body.index()).map(|body| &body.name);
        json!({"name": agent.name, "body": body})
    };
    json!({
        "problems": problems,
        "needs_agent": model.uncertainty().is_some() || model.is_world() && model.goals.is_empty(),
        "has_task": !world.tasks.is_empty() || !model.goals.is_empty() || !model.is_world(),
        "agents": world.agents.iter().map(agent).collect::<Vec<_>>(),
        "tasks": world.tasks.iter().map(|task| &task.name).collect::<Vec<_>>(),
    })
}
