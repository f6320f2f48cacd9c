//! Exported agents on polya's kernel, held to the ordinary search and to the interpreter.

mod cases;
#[path = "../../../search/tests/random/generate/mod.rs"]
mod generate;
mod random;

use polya_base::{Budget, Number, Sources};
use polya_library::Library;
use polya_model::{Interpreter, Model};
use polya_notation::{Document, Used};
use polya_soar_rules::{Attempt, Export, Method, Outcome, export};

fn read(text: &str, problem: &str) -> Option<Model> {
    let (mut sources, library) = (Sources::default(), Library::built_in());
    let file = sources.add("test.space", text);
    let document = Document::read(&mut sources, file, &|name, _| {
        let entry = library.find(name)?;
        Ok(Used { origin: entry.origin.clone(), text: entry.space.clone() })
    });
    document.model(problem, &[], &Budget::default()).unwrap().model
}

fn agent(model: &Model, method: Method) -> Export {
    export(model, method, &(), &Budget::default()).unwrap()
}

/// The cost of the agent's plan, which must hold; `None` if it says that there is no plan.
#[track_caller]
fn cost(model: &Model, attempt: &Attempt) -> Option<Number> {
    match &attempt.outcome {
        Ok(Outcome::Plan { start, steps }) => {
            let budget = Budget::default();
            let run = Interpreter::new(model, &budget).replay(&model.starts()[*start], steps, true);
            let run = run.unwrap();
            assert!(run.broken.is_none(), "{:?}", run.broken);
            Some(run.cost)
        }
        Ok(Outcome::NoPlan) => None,
        other => panic!("{other:?}"),
    }
}
