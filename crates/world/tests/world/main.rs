//! Worlds, from their text to their runs.

mod agents;
mod desires;
mod generate;
mod reference;
mod steps;

use polya_base::{Budget, Number, Sources};
use polya_model::{Model, Stop};
use polya_notation::Document;
use polya_world::{MoveId, World};

/// The Model of each problem of a text, or of its one space.
fn models(text: &str) -> Vec<Model> {
    let mut sources = Sources::default();
    let file = sources.add("test.space", text);
    let document = Document::read(&mut sources, file, &|_, _| Err(String::new()));
    let check = |name: &&str| {
        let checked = document.model(name, &[], &Budget::default()).unwrap();
        let errors: Vec<_> = checked.diagnostics.iter().map(|d| d.render(&sources)).collect();
        checked.model.unwrap_or_else(|| panic!("{text}\n{}", errors.join("\n")))
    };
    let all: Vec<_> =
        [document.problems(), document.idle_spaces()].concat().iter().map(check).collect();
    assert!(!all.is_empty(), "{text}");
    all
}

fn compile(model: &Model) -> World {
    World::new(model, &Budget::default()).unwrap()
}

/// Bare declarations. The reward makes a world of any.
fn world(declarations: &str) -> World {
    compile(&models(&format!("problem p {{\n{declarations}\nreward 0\n}}"))[0])
}

fn move_called(world: &World, name: &str) -> MoveId {
    (0..world.move_count()).map(MoveId::new).find(|&id| world.show_move(id) == name).expect(name)
}

fn ratio(above: i128, below: i128) -> Number {
    Number::ratio(above, below).unwrap()
}

fn message<T>(result: Result<T, Stop>) -> String {
    match result {
        Err(Stop::Fault(fault)) => fault.0.message,
        _ => panic!("there was no error"),
    }
}
