//! States and runs for a person who has not seen the notation.

use polya_base::{Budget, join_and};
use polya_model::{Interpreter, Model, Outcome, State, Step, Style, TypeId, Value};

/// `amount of jar`.
pub fn entry(model: &Model, slot: usize) -> String {
    let (signature, key) = model.entry(slot);
    let name = signature.name.replace('_', " ");
    let shown = |(ty, value): (TypeId, _)| model.show(value, &model[ty].measure, Style::Prose);
    match &signature.key_types().zip(&key).map(shown).collect::<Vec<_>>()[..] {
        [] => name,
        [only] => format!("{name} of {only}"),
        several => format!("{name} at ({})", several.join(", ")),
    }
}

pub fn value(model: &Model, slot: usize, value: &Value) -> String {
    match value {
        Value::Bool(true) => "yes".into(),
        Value::Bool(false) => "no".into(),
        Value::None => "none".into(),
        _ => model.show(value, &model.slots[slot].measure(model), Style::Prose),
    }
}

/// `amount of jar: 2 litre`.
pub fn fact(model: &Model, slot: usize, state: &[Value]) -> String {
    format!("{}: {}", entry(model, slot), value(model, slot, &state[slot]))
}

/// A small state in full; of a large one, first what differs from `earlier`.
pub fn facts(model: &Model, earlier: &[Value], state: &[Value]) -> Vec<String> {
    const SHOWN: usize = 12;
    let mut slots: Vec<usize> = (0..state.len()).collect();
    slots.sort_by_key(|&slot| state[slot] == earlier[slot]);
    slots.truncate(SHOWN);
    slots.sort_unstable();
    slots.into_iter().map(|slot| fact(model, slot, state)).collect()
}

/// Each step of a run as a sentence.
pub fn sentences(model: &Model, start: &State, steps: &[Step], budget: &Budget) -> Vec<String> {
    let (interpreter, mut state) = (Interpreter::new(model, budget), start.clone());
    let sentence = |step| {
        let text = interpreter.describe(&state, step);
        if let Ok(Outcome::Applied { state: next, .. }) = interpreter.apply(&state, step) {
            state = next;
        }
        text
    };
    steps.iter().map(sentence).collect()
}

/// A sentence in quotes, to stand inside another.
pub fn cited(sentence: &str) -> String {
    format!("\"{}\"", sentence.trim_end_matches('.'))
}

/// `"Fill the jar", then "Empty the pot"`.
pub fn in_turn(sentences: &[String]) -> String {
    sentences.iter().map(|sentence| cited(sentence)).collect::<Vec<_>>().join(", then ")
}

/// `` `a` and `b` ``.
pub fn names<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    join_and(names.into_iter().map(|name| format!("`{name}`")))
}
