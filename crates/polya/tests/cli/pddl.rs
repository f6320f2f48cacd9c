//! PDDL in and out.

use serde_json::{Value, json};

use crate::{Folder, JUGS};

const DOMAIN: &str = "; Roads, and nothing else.
(define (domain Walk) (:requirements :typing :action-costs) (:types place)
  (:predicates (at ?p - place) (road ?a ?b - place)) (:functions (total-cost))
  (:action Go-To :parameters (?a ?b - place)
    :precondition (and (at ?a) (road ?a ?b))
    :effect (and (not (at ?a)) (at ?b) (increase (total-cost) 3))))";
const PROBLEM: &str = "(define (problem day-trip) (:domain walk) (:objects Home inn-1 sea - place)
  (:init (at home) (road home inn-1) (road inn-1 sea) (= (total-cost) 0))
  (:goal (at sea)) (:metric minimize (total-cost)))";

fn folder() -> Folder {
    Folder::with(&[("d.pddl", DOMAIN), ("p.pddl", PROBLEM), ("film.space", JUGS)])
}

fn run(folder: &Folder, line: &str) -> Value {
    let arguments: Vec<_> = line.split(' ').chain(["--json"]).collect();
    serde_json::from_str(&folder.text(&arguments).0).unwrap()
}

#[test]
fn a_task_is_solved_however_its_files_come() {
    let folder = folder();
    folder.write("both.txt", [DOMAIN, PROBLEM].concat());
    for files in ["d.pddl p.pddl", "p.pddl d.pddl", "both.txt"] {
        let report = run(&folder, &format!("solve {files} --plan-file plan"));
        assert_eq!(report["plan"], json!(["(Go-To Home inn-1)", "(Go-To inn-1 sea)"]));
        assert_eq!((&report["cost"], &report["optimal"]), (&json!(6), &json!(true)));
        assert_eq!(run(&folder, &format!("validate {files} --plan plan"))["cost"], 6);
    }
    for bad in ["d.pddl", "p.pddl", "film.space p.pddl", "d.pddl p.pddl --plan-file p.pddl"] {
        assert_eq!(run(&folder, &format!("solve {bad}"))["status"], "error", "{bad}");
    }
    assert_eq!(folder.read("p.pddl"), PROBLEM);
}

#[test]
fn a_bad_step_and_a_bad_domain_have_their_places() {
    let folder = folder();
    folder.write("plan", "0: (GO-TO HOME SEA) [1]");
    let report = run(&folder, "validate d.pddl p.pddl --plan plan");
    assert_eq!((&report["status"], &report["failed_step"]), (&json!("failed"), &json!(1)));
    assert!(report["message"].as_str().unwrap().contains("(road ?a ?b)"), "{report}");
    assert_eq!(run(&folder, "check d.pddl")["status"], "ok");
    folder.write("d.pddl", DOMAIN.replace("(at ?b)", "(at ?c)"));
    assert_eq!(run(&folder, "check d.pddl p.pddl")["diagnostics"][0]["line"], 6);
}

#[test]
fn a_metric_that_cannot_be_minimised_is_never_called_optimal() {
    let folder = folder();
    folder.write("p.pddl", PROBLEM.replace("minimize", "maximize"));
    assert_eq!(run(&folder, "solve d.pddl p.pddl")["status"], "error");
    let report = run(&folder, "solve d.pddl p.pddl --any");
    assert_eq!((&report["cost"], &report["optimal"]), (&json!(2), &json!(false)));
}

#[test]
fn exports_have_the_same_answers() {
    let folder = folder();
    let report = run(&folder, "export film.space --to pddl -o out/jugs");
    assert_eq!(report["files"], json!(["out/jugs/domain.pddl", "out/jugs/problem.pddl"]));
    assert_eq!(run(&folder, "solve out/jugs/domain.pddl out/jugs/problem.pddl")["cost"], 6);
    let again = "export out/jugs/domain.pddl out/jugs/problem.pddl --to pddl -o out/jugs";
    assert_eq!(run(&folder, again)["status"], "error");
    assert_eq!(
        run(&folder, "export d.pddl p.pddl --to space -o out")["files"][0],
        "out/day-trip.space"
    );
    assert_eq!(run(&folder, "solve out/day-trip.space")["cost"], 6);
}
