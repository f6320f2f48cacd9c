//! `solve`, with the states along the plan, and for English where each sentence went.

use polya_model::{Interpreter, Model, State};
use serde_json::{Value, json};

use super::scene::Scene;
use super::work::Subject;
use crate::pddl::Seeks;
use crate::report::Halt;
use crate::{Format, Input, Link, Options, Report};

/// A longer plan is cut to this for the page, which says so.
const MOST_STEPS: usize = 2000;

pub fn solve(Subject { input, options }: Subject) -> Value {
    let mut report = crate::solve(&input, &options);
    let length = report.plan.as_ref().map(Vec::len);
    report.plan.iter_mut().for_each(|plan| plan.truncate(MOST_STEPS));
    report.steps.iter_mut().for_each(|steps| steps.truncate(MOST_STEPS));
    // A plan that a limit or a cancellation left unproved is still drawn.
    let mut subject = Subject {
        input,
        options: Options {
            cancel: Default::default(),
            time_limit: None,
            progress: None,
            ..options
        },
    };
    if let Some(space) = &report.space {
        if subject.options.model().is_none() {
            report.trace = links(&subject).unwrap_or_default();
        }
        (subject.input, subject.options.format) = (Input::text(space), Some(Format::Space));
    }
    let film = report.plan.as_ref().and_then(|plan| film(&subject, plan, &report.start).ok());
    json!({"report": report, "length": length, "film": film})
}

/// The embedded reader finds these only when asked, as it takes a trial for each fact.
fn links(Subject { input, options }: &Subject) -> Option<Vec<Link>> {
    let (text, library) = (input.read(options).ok()?, crate::library::open(options).ok()?);
    let link = |polya_reader::Link { sentence, clauses }| {
        let irrelevant = clauses.is_empty().then(|| "no fact was read from it".into());
        Link { sentence, clauses, irrelevant }
    };
    Some(polya_reader::links(&text, &library)?.into_iter().map(link).collect())
}

fn film(subject: &Subject, plan: &[String], start: &[String]) -> Result<Value, Halt> {
    let mut report = Report::default();
    report.notes.seeks = Some(Seeks::Any);
    let mut loaded = subject.load(&mut report)?;
    let model = loaded.model(&subject.options, &mut report)?;
    let file = loaded.sources.add("<plan>", &plan.join("\n"));
    let lines = match loaded.is_pddl() {
        true => polya_pddl::read_plan(&model, &loaded.sources, file, &loaded.budget)?,
        false => polya_notation::read_plan(&model, &loaded.sources, file),
    };
    let steps: Vec<_> = lines.into_iter().map_while(|line| line.1.ok()).collect();
    let first = model.starts().into_iter().find(|state| choices(&model, state) == start);
    let interpreter = Interpreter::new(&model, &loaded.budget);
    let run = first.map(|first| interpreter.replay(&first, &steps, false)).transpose()?;
    let run = run.filter(|run| run.transitions.len() == plan.len());
    let (run, scene) = (run.ok_or_else(|| Halt::error("It did not replay."))?, Scene::new(&model));
    Ok(json!({"scene": scene.show(&run.start), "frames": scene.frames(run.states())}))
}

/// What tells an initial state from the others, as a report's `start` has it.
pub fn choices(model: &Model, state: &State) -> Vec<String> {
    let slots = model.choices.iter().flat_map(|choice| &choice.slots);
    let show =
        |&slot| format!("{} = {}", model.slot_name(slot), model.show_slot(slot, &state[slot]));
    slots.map(show).collect()
}
