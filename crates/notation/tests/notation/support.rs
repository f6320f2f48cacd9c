//! Compiles a text, and solves it with the Model's interpreter.

use std::collections::BTreeSet;

use polya_base::{Budget, Diagnostic, Number, Sources};
use polya_model::{Interpreter, Model, Reason, Step};
use polya_notation::{Checked, Document, Setting, Used};

const SHARED: &str = "unit box\nspace counter {
    type Name = [only]
    given top: int
    state x: 0..top = 0
    operator up(by: Name) { require x < top; x += 1 }
    illegal up(a) then up(b) if a != b
    goal x == top
}";

/// Checks the first problem of `text`, which may `use "shared"`.
pub fn compile(sources: &mut Sources, text: &str, settings: &[Setting]) -> Checked {
    let resolver = |name: &str, _: &str| match name {
        "shared" => Ok(Used { origin: name.into(), text: SHARED.into() }),
        _ => Err("there is no such file".into()),
    };
    let file = sources.add("test.space", text);
    let document = Document::read(sources, file, &resolver);
    let name = document.problems().first().copied().unwrap_or_default();
    document.model(name, settings, &Budget::default()).expect("no limit is set")
}

/// Bare declarations make a problem that needs no space.
pub fn whole(text: &str) -> String {
    if text.contains("problem ") { text.into() } else { format!("problem p {{\n{text}\n}}") }
}

/// Holds `text` to `expected`: a line for each diagnostic, and then one for the answer if there
/// is a Model. An expected line is the start of the actual one, and `…` in it skips some text.
#[track_caller]
pub fn check(text: &str, expected: &[&str]) {
    check_with(&mut Sources::default(), text, &[], expected);
}

#[track_caller]
pub fn check_with(sources: &mut Sources, text: &str, settings: &[Setting], expected: &[&str]) {
    let checked = compile(sources, &whole(text), settings);
    let mut actual: Vec<_> = checked.diagnostics.iter().map(|d| line(sources, d)).collect();
    actual.extend(checked.model.map(|model| answer(sources, &model)));
    let agree = actual.len() == expected.len() && actual.iter().zip(expected).all(matches);
    assert!(agree, "{text}\nexpected: {expected:#?}\nactual: {actual:#?}");
}

/// Holds that `condition` is true, and its negation false, at the start of `declarations`.
#[track_caller]
pub fn holds(declarations: &str, condition: &str) {
    check(&format!("{declarations}\ngoal {condition}"), &["cost 0"]);
    check(&format!("{declarations}\ngoal not ({condition})"), &["no plan"]);
}

fn matches((actual, expected): (&String, &&str)) -> bool {
    if expected.starts_with("cost ") {
        return actual == expected;
    }
    let mut parts = expected.split('…');
    let rest = actual.strip_prefix(parts.next().unwrap_or_default());
    rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

pub fn line(sources: &Sources, diagnostic: &Diagnostic) -> String {
    let Diagnostic { span, message, help, .. } = diagnostic;
    let level = if diagnostic.is_error() { "" } else { "warning " };
    format!("{level}<{}> {message}; {}", sources.snippet(*span), help.as_ref().expect("a repair"))
}

/// Uniform-cost search over paths, for spaces of a few dozen states.
pub fn answer(sources: &Sources, model: &Model) -> String {
    let budget = Budget::default();
    let interpreter = Interpreter::new(model, &budget);
    let (starts, steps) = (model.starts(), interpreter.steps().expect("few steps"));
    let memory = model.illegal_sequences.iter().map(|rule| rule.steps.len() - 1).max().unwrap_or(0);
    let mut open: BTreeSet<(Number, usize, Vec<usize>)> =
        (0..starts.len()).map(|start| (Number::ZERO, start, Vec::new())).collect();
    let mut seen = BTreeSet::new();
    let replay = |start: usize, path: &[usize]| {
        let plan: Vec<Step> = path.iter().map(|&step| steps[step].clone()).collect();
        interpreter.replay(&starts[start], &plan, true).expect("no limit is set")
    };
    while let Some((cost, start, path)) = open.pop_first() {
        let run = replay(start, &path);
        match run.broken.as_ref().map(|broken| &broken.reason) {
            None => return format!("cost {}", model.show_cost(cost)),
            Some(Reason::Fault(fault)) => return format!("fault {}", line(sources, &fault.0)),
            Some(Reason::UnmetGoal(_)) => {}
            Some(_) => continue,
        }
        let recent = path[path.len().saturating_sub(memory)..].to_vec();
        if seen.insert((run.states().last(), recent)) {
            for step in 0..steps.len() {
                let longer = [&path[..], &[step]].concat();
                open.insert((replay(start, &longer).cost, start, longer));
            }
        }
    }
    "no plan".into()
}
