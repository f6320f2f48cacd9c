//! What grounding costs, what it leaves out, and the form that heuristics read.

mod cost;
mod form;
#[path = "../../../search/tests/random/generate/mod.rs"]
mod generate;
mod joins;
mod numbers;
#[path = "../../../search/tests/random/generate/numeric.rs"]
mod numeric;
mod relational;

use polya_base::{Budget, Sources};
use polya_model::Model;
use polya_notation::Document;
use polya_task::Task;

/// The Model of one problem of a text, or else its errors.
fn read(text: &str, problem: &str) -> Result<Model, String> {
    let mut sources = Sources::default();
    let file = sources.add("test.space", text);
    let document = Document::read(&mut sources, file, &|_, _| Err("there are no files".into()));
    let checked = document.model(problem, &[], &Budget::default()).unwrap();
    let errors: Vec<_> = checked.diagnostics.iter().map(|error| error.render(&sources)).collect();
    checked.model.ok_or_else(|| errors.join("\n"))
}

/// The Model of a problem with this body.
fn model(body: &str) -> Model {
    read(&format!("problem test {{\n{body}\n}}"), "test")
        .unwrap_or_else(|errors| panic!("{errors}"))
}

/// `POLYA_SEEDS=20000` tries more seeds than usual, and `POLYA_SEEDS=7..8` just the one.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    let Ok(text) = std::env::var("POLYA_SEEDS") else { return 0..usual };
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn relational_spaces_have_no_errors() {
    for text in seeds(100).map(relational::space) {
        read(&text, "random").unwrap_or_else(|errors| panic!("{text}\n{errors}"));
    }
}

fn ground(model: &Model) -> Task<'_> {
    Task::ground(model, &Budget::default()).unwrap()
}
