//! A domain and its problem, in one text, are read with both typings and searched.
#![no_main]

use polya_base::{Sources, decode};
use polya_fuzz::{budget, show};
use polya_pddl::{Objective, Typing, read};
use polya_search::{Answer, Method, solve};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = decode(bytes) else { return };
    let mut sources = Sources::default();
    let file = sources.add("input.pddl", &text);
    let verdict = |typing, method| {
        let reading = read(&sources, &[file], typing, &budget()).ok()?;
        show(&sources, &reading.diagnostics);
        let model = reading.model.filter(|_| reading.objective == Objective::Exact)?;
        match solve(&model, method, &budget().with_work(300)).answer {
            Answer::Disagreement(how) => panic!("{how}"),
            Answer::Plan { run, optimal: true, .. } => Some(Some(run.cost)),
            Answer::Exhausted { .. } => Some(None),
            _ => None,
        }
    };
    if let Some(one) = verdict(Typing::Inferred, Method::LmCut)
        && let Some(other) = verdict(Typing::Declared, Method::UniformCost)
    {
        assert_eq!(one, other, "two readings disagree");
    }
});
