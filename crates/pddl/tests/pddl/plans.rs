//! Plan files as planners print them.

use polya_base::{Budget, Number};
use polya_model::{Interpreter, Reason};
use polya_pddl::Typing;

use crate::reading::{DOMAIN, PROBLEM, edited};
use crate::support::read;

/// The plan's cost, or else the first mistake or the text of the condition that fails.
fn validate(texts: &[&str], plan: &str) -> Result<Number, String> {
    let ((reading, mut sources), budget) = (read(texts, Typing::Declared), Budget::default());
    let (model, file) = (reading.model.unwrap(), sources.add("plan", plan));
    let steps = polya_pddl::read_plan(&model, &sources, file, &budget).unwrap();
    let steps: Vec<_> = steps
        .into_iter()
        .map(|step| step.1)
        .collect::<Result<_, _>>()
        .map_err(|e| e.render(&sources))?;
    let run = Interpreter::new(&model, &budget).replay(&model.initial, &steps, true).unwrap();
    match run.broken.map(|broken| broken.reason) {
        None => Ok(run.cost),
        Some(Reason::Requirement(span) | Reason::UnmetGoal(span)) => {
            Err(sources.snippet(span).into())
        }
        Some(other) => panic!("{other:?}"),
    }
}

#[test]
fn every_planners_format_is_read() {
    for plan in [
        "(go-to home inn-1)\n(rest )\n(go-to inn-1 sea)\n; cost = 3.5 (general cost)\n",
        "0.000: (GO-TO HOME INN-1) [1.000]\n1.001: (GO-TO INN-1 SEA)  [D:1.0; C:2.5]",
        "step    0: GO-TO HOME INN-1\n        1: GO-TO INN-1 SEA\n",
        "1. go-to(Home, Inn-1)\n2) go-to(Inn-1, Sea)",
        "((go-to home inn-1) (go-to inn-1 sea))",
        "(\n(go-to home inn-1)\n(go-to inn-1 sea)\n)",
    ] {
        assert_eq!(validate(&[DOMAIN, PROBLEM], plan), Ok(Number::parse("3.5").unwrap()), "{plan}");
    }
}

#[test]
fn a_bad_step_quotes_what_it_fails() {
    for (plan, quoted) in [
        ("(go-to sea home)", "(at ?a)"),
        ("(go-to home home)", "(road ?a ?b)"),
        ("(rest) (rest)", "(not (rested))"),
        ("(rest)", "(at sea)"),
        ("(goto home sea)", "did you mean `Go-To`?"),
        ("(go-to home see)", "did you mean `Sea`?"),
        ("(go-to home)", "write `(Go-To ?a ?b)`"),
    ] {
        assert!(validate(&[DOMAIN, PROBLEM], plan).unwrap_err().contains(quoted), "{plan}");
    }
}

#[test]
fn of_two_actions_with_one_name_the_one_that_applies_is_meant() {
    let [domain, problem] = edited(
        "(:action rest",
        "(:action rest :precondition (rested) :effect (at sea)) (:action rest",
    );
    assert_eq!(validate(&[&domain, &problem], "(rest) (rest)"), Ok(Number::ZERO));
}
