//! What grounding costs, and cases that the random spaces of `polya-search` seldom reach.

mod cost;
mod numbers;

use polya_base::{Budget, Sources};
use polya_model::Model;
use polya_notation::Document;
use polya_task::Task;

/// The Model of a problem with this body.
fn model(body: &str) -> Model {
    let mut sources = Sources::default();
    let file = sources.add("test.space", &format!("problem test {{\n{body}\n}}"));
    let document = Document::read(&mut sources, file, &|_, _| Err("there are no files".into()));
    let checked = document.model("test", &[], &Budget::default()).unwrap();
    let errors: Vec<_> = checked.diagnostics.iter().map(|error| error.render(&sources)).collect();
    checked.model.unwrap_or_else(|| panic!("{}", errors.join("\n")))
}

fn ground(model: &Model) -> Task<'_> {
    Task::ground(model, &Budget::default()).unwrap()
}
