//! Reading and solving, for the tests.

use polya_base::{Budget, Diagnostic, Number, Sources};
use polya_model::{Model, Step};
use polya_notation::Document;
use polya_pddl::{Reading, Typing};
use polya_search::{Answer, Method};

pub fn read(texts: &[&str], typing: Typing) -> (Reading, Sources) {
    let mut sources = Sources::default();
    let names = ["domain.pddl", "problem.pddl"];
    let files: Vec<_> =
        names.iter().zip(texts).map(|(name, text)| sources.add(name, text)).collect();
    (polya_pddl::read(&sources, &files, typing, &Budget::default()).unwrap(), sources)
}

pub fn rendered(diagnostics: &[Diagnostic], sources: &Sources) -> String {
    diagnostics.iter().map(|each| each.render(sources) + "\n").collect()
}

pub fn model(texts: &[&str], typing: Typing) -> Model {
    let (reading, sources) = read(texts, typing);
    reading
        .model
        .unwrap_or_else(|| panic!("{}{}", rendered(&reading.diagnostics, &sources), texts.concat()))
}

/// The Model of each problem in a space, or else the errors.
pub fn try_spaces(text: &str) -> Result<(Vec<Model>, Sources), String> {
    let mut sources = Sources::default();
    let file = sources.add("test.space", text);
    let document = Document::read(&mut sources, file, &|_, _| Err("no other files".into()));
    if !document.syntax().is_empty() {
        return Err(rendered(document.syntax(), &sources));
    }
    let check = |name: &str| {
        let checked = document.model(name, &[], &Budget::default()).unwrap();
        checked.model.ok_or_else(|| rendered(&checked.diagnostics, &sources))
    };
    Ok((document.problems().into_iter().map(check).collect::<Result<_, _>>()?, sources))
}

pub fn spaces(text: &str) -> (Vec<Model>, Sources) {
    try_spaces(text).unwrap_or_else(|errors| panic!("{errors}{text}"))
}

/// Printed in the notation, and read back.
pub fn as_space(mut model: Model) -> Model {
    polya_pddl::rename_for_notation(&mut model);
    spaces(&polya_notation::print(&model)).0.remove(0)
}

/// A cheapest plan and its cost, or `None` if there is none.
pub fn solve(model: &Model) -> Option<(Vec<Step>, Number)> {
    match polya_search::solve(model, Method::Cheapest, &Budget::default()).answer {
        Answer::Plan { run, optimal: true, .. } => {
            Some((run.transitions.into_iter().map(|each| each.step).collect(), run.cost))
        }
        Answer::Exhausted { .. } => None,
        other => panic!("{other:?}"),
    }
}

pub fn cost(model: &Model) -> Option<Number> {
    solve(model).map(|plan| plan.1)
}

pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("POLYA_SEEDS").map_or(usual, |count| count.parse().unwrap())
}
