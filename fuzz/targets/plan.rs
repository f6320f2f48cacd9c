//! A plan is read for several spaces and for a PDDL task, and its steps are applied.
#![no_main]

#[path = "../../crates/polya/src/validate/written.rs"]
mod written;

use polya_base::{Budget, Sources, decode};
use polya_fuzz::{budget, show};
use polya_model::{Interpreter, Model, Outcome, Style};
use polya_notation::Document;
use polya_pddl::Typing;

const SPACES: [&str; 3] = [
    include_str!("../../examples/brewery.space"),
    include_str!("../../examples/upgrade-quorum.space"),
    include_str!("../../examples/disk-space.space"),
];
const TASK: &str = concat!(
    include_str!("../../crates/pddl/tests/as-typed/either/domain.pddl"),
    include_str!("../../crates/pddl/tests/as-typed/either/problem.pddl"),
);

fn models() -> (Sources, Vec<Model>, Model) {
    let (mut sources, budget) = (Sources::default(), Budget::default());
    let spaces = SPACES.map(|text| {
        let file = sources.add("a.space", text);
        let document = Document::read(&mut sources, file, &|_, _| Err(String::new()));
        document.model(document.problems()[0], &[], &budget).unwrap().model.unwrap()
    });
    let file = sources.add("a.pddl", TASK);
    let task = polya_pddl::read(&sources, &[file], Typing::Declared, &budget).unwrap();
    (sources, spaces.into(), task.model.unwrap())
}

thread_local!(static MODELS: (Sources, Vec<Model>, Model) = models());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = decode(bytes) else { return };
    MODELS.with(|(sources, spaces, task)| {
        let (mut sources, budget) = (sources.clone(), budget());
        let file = sources.add("plan", &written::bare_steps(&text).0);
        let of_task = polya_pddl::read_plan(task, &sources, file, &budget).unwrap_or_default();
        let plans = spaces.iter().map(|one| (one, polya_notation::read_plan(one, &sources, file)));
        for (model, lines) in plans.chain([(task, of_task)]) {
            show(&sources, lines.iter().filter_map(|line| line.1.as_ref().err()).take(1));
            let (interpreter, mut state) =
                (Interpreter::new(model, &budget), model.initial.clone());
            for step in lines.iter().filter_map(|line| line.1.as_ref().ok()) {
                assert!(!model.show_step(step, Style::Code).is_empty());
                if let Ok(Outcome::Applied { state: next, .. }) = interpreter.apply(&state, step) {
                    state = next;
                }
            }
        }
    });
});
