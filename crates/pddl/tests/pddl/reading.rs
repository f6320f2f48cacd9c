//! PDDL as people write it, and what it means.

use polya_base::Number;
use polya_model::Style;
use polya_pddl::{Objective, Typing};

use crate::support::{self, cost, model, read};

#[test]
fn each_case_as_typed_gives_its_result() {
    let file = |name: &serde_json::Value| {
        polya_base::decode(
            &std::fs::read(format!("tests/as-typed/{}", name.as_str().unwrap())).unwrap(),
        )
        .unwrap()
    };
    for line in file(&"expected.jsonl".into()).lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let texts = [&*file(&case["domain"]), &*file(&case["problem"])];
        if case["status"] == "solved" {
            let least = Number::parse(&case["optimal_cost"].to_string());
            assert_eq!(cost(&model(&texts, Typing::Inferred)), least, "{line}");
            assert_eq!(cost(&support::as_space(model(&texts, Typing::Declared))), least, "{line}");
            continue;
        }
        let (reading, sources) = read(&texts, Typing::Inferred);
        let [error] = &reading.diagnostics[..] else { panic!("{line}") };
        let place = sources.place(error.span);
        assert!(
            reading.model.is_none() && case["file"] == place.file && case["line"] == place.line
        );
        assert!(error.message.contains(case["mentions"].as_str().unwrap()));
    }
}

pub const DOMAIN: &str = "(define (domain Walk)
  (:requirements :typing :numeric-fluents :adl)
  (:types Place)
  (:predicates (at ?p - Place) (road ?a ?b - Place) (rested))
  (:functions (far ?a ?b - Place) (fuel) (total-cost))
  (:action Go-To
    :parameters (?a ?b - Place)
    :precondition (and (at ?a) (road ?a ?b) (>= (fuel) 1))
    :effect (and (not (at ?a)) (at ?b) (decrease (fuel) 1) (increase (total-cost) (far ?a ?b))))
  (:action rest :parameters () :precondition (not (rested)) :effect (rested)))";
pub const PROBLEM: &str = "(define (problem trip) (:domain walk)
  (:objects Home Inn-1 Sea - Place)
  (:init (at home) (road home inn-1) (road inn-1 sea) (road home sea) (= (fuel) 2)
    (= (far home inn-1) 1) (= (far inn-1 sea) 2.5) (= (far home sea) 9) (= (total-cost) 0))
  (:goal (at sea))
  (:metric minimize (total-cost)))";

/// The two texts above, with the one occurrence of `old` replaced.
pub fn edited(old: &str, new: &str) -> [String; 2] {
    assert_eq!([DOMAIN, PROBLEM].concat().matches(old).count(), 1, "{old}");
    [DOMAIN, PROBLEM].map(|text| text.replace(old, new))
}

#[test]
fn names_keep_their_capitals_however_the_files_come() {
    let both = [PROBLEM, DOMAIN].concat();
    for texts in [&[DOMAIN, PROBLEM][..], &[PROBLEM, DOMAIN], &[&both]] {
        let (reading, _) = read(texts, Typing::Inferred);
        assert_eq!(reading.diagnostics, []);
        let model = reading.model.unwrap();
        let (steps, cost) = support::solve(&model).unwrap();
        assert_eq!(model.show_step(&steps[0], Style::Prose), "Go-To(Home, Inn-1)");
        assert_eq!(cost.to_string(), "3.5");
    }
    let (alone, _) = read(&[DOMAIN], Typing::Declared);
    assert!(alone.model.is_none() && alone.diagnostics.is_empty());
    assert!(
        polya_pddl::is_pddl("; notes\n( DEFINE(Problem p)")
            && !polya_pddl::is_pddl("; (define (domain d)")
    );
}

#[test]
fn what_bends_the_standard_is_read_with_a_warning() {
    for (old, new, warning) in [
        ("(:types Place)", "", "is not declared"),
        (" :adl)", ")", "lacks `:negative-preconditions`"),
        (":adl", ":adl :magic", "not a requirement"),
        (":effect (rested)", ":effects (rested)", "not a keyword"),
        (":effect (rested)", ":effect rested", "lacks its parentheses"),
        ("(and (at ?a) (road ?a ?b) (>= (fuel) 1))", "(at ?a) (road ?a ?b)", "several parts"),
        ("(:goal (at sea))", "(:goal ((at sea)))", "doubled"),
        ("(:goal (at sea))", "(goal (at sea))", "not a keyword"),
        ("(:goal (at sea))", "(:goal (and (at sea) (!= home sea)))", "not PDDL"),
        ("(road home sea)", "(road home, sea)", "no commas"),
        ("(:domain walk)", "(:domain stroll)", "for the domain `stroll`"),
        ("Home Inn-1", "Home Inn-1 home", "declared twice"),
        (" (= (total-cost) 0)", "", "no initial value"),
        ("(= (total-cost) 0)", "(= (total-cost) 7)", "starts at 7"),
        ("(fuel) (total-cost))", "(fuel))", "`total-cost` is not declared"),
        ("(fuel) (total-cost))", "(fuel) - int (total-cost))", "cannot be the type"),
        ("(= (fuel) 2)", "(= (fuel) 2) (= (weather) 3)", "no function called `weather`"),
        ("(not (rested))", "(at home)", "only the problem declares"),
        ("(define (problem", "```pddl\n(define (problem", "is ignored"),
        ("minimize (total-cost)))", "minimize (total-cost)))))", "closes nothing"),
    ] {
        let [domain, problem] = edited(old, new);
        let (reading, sources) = read(&[&domain, &problem], Typing::Inferred);
        let said = support::rendered(&reading.diagnostics, &sources);
        assert!(said.contains(warning), "{new}: {said}");
        assert_eq!(cost(&reading.model.expect(&said)), Number::parse("3.5"), "{new}");
    }
}

#[test]
fn a_dash_may_touch_either_word_or_end_a_name() {
    for objects in ["Sea- Place", "Sea -Place", "Sea \u{2013} Place", "Sea odd- even- - Place"] {
        let [domain, problem] = edited("Sea - Place", objects);
        assert_eq!(cost(&model(&[&domain, &problem], Typing::Inferred)), Number::parse("3.5"));
    }
}

#[test]
fn a_metric_is_a_cost_for_each_step() {
    for (metric, least) in [
        ("minimize (total-time)", "1"),
        ("minimize total-cost", "3.5"),
        ("minimize (+ (* 10 (total-time)) (total-cost))", "19"),
        ("maximize (fuel)", "1"),
        ("maximize (- (* (far home sea) (fuel)) (/ (total-cost) 2))", "13.5"),
    ] {
        let [domain, problem] = edited("minimize (total-cost)", metric);
        let (reading, _) = read(&[&domain, &problem], Typing::Inferred);
        assert_eq!(reading.objective, Objective::Exact, "{metric}");
        assert_eq!(cost(&reading.model.unwrap()), Number::parse(least), "{metric}");
    }
}

#[test]
fn a_cost_that_may_be_negative_proves_nothing() {
    let charge = "(increase (total-cost) (far ?a ?b))";
    for (old, new, expected) in [
        (charge, "(increase (total-cost) (* (fuel) (far ?a ?b)))", "Exact"),
        (charge, "(increase (total-cost) (- (fuel) 1))", "Exact"),
        (charge, "(increase (total-cost) 3) (decrease (total-cost) 2)", "Exact"),
        (charge, "(assign (total-cost) (+ 1 (total-cost)))", "Exact"),
        (charge, "(increase (total-cost) (- (fuel) 2))", "Unproved"),
        (charge, "(increase (total-cost) (- (far ?a ?b) 2))", "Unproved"),
        (charge, "(decrease (total-cost) (far ?a ?b))", "Ignored"),
        (charge, "(forall (?c - place) (assign (total-cost) (+ 1 (total-cost))))", "Ignored"),
        (charge, "(increase (total-cost) 2) (assign (total-cost) (+ 1 (total-cost)))", "Ignored"),
        (charge, "(scale-up (total-cost) 2)", "Ignored"),
        ("minimize (total-cost)", "minimize (fuel)", "Ignored"),
        ("minimize (total-cost)", "minimize (* (fuel) (total-cost))", "Ignored"),
    ] {
        let [domain, problem] = edited(old, new);
        let objective = read(&[&domain, &problem], Typing::Inferred).0.objective;
        assert!(format!("{objective:?}").starts_with(expected), "{new}: {objective:?}");
    }
    // Without its precondition, the fuel can go below zero, and so can the cost.
    let [domain, problem] = edited(charge, "(increase (total-cost) (fuel))");
    let domain = domain.replace(" (>= (fuel) 1)", "");
    let objective = read(&[&domain, &problem], Typing::Inferred).0.objective;
    assert!(matches!(objective, Objective::Unproved(_)));
}

#[test]
fn a_step_that_needs_an_undefined_number_does_not_apply() {
    for (old, new, least) in [
        ("(= (far inn-1 sea) 2.5)", "", Some("9")),
        ("(= (fuel) 2)", "", None),
        ("(total-cost) (far ?a ?b))))", "(total-cost) (/ 9 (- (far ?a ?b) 1)))))", Some("1.125")),
    ] {
        let [domain, problem] = edited(old, new);
        assert_eq!(
            cost(&model(&[&domain, &problem], Typing::Inferred)),
            least.and_then(Number::parse)
        );
    }
}

#[test]
fn an_untyped_task_has_slots_only_for_what_can_be() {
    let domain = "(define (domain d) (:predicates (van ?x) (spot ?x) (route ?v ?a ?b ?c))
      (:action plan :parameters (?v ?a) :precondition (and (van ?v) (spot ?a)) :effect (route ?v ?a ?a ?a)))";
    let objects: String = (0..500).map(|at| format!("o{at} ")).collect();
    let problem = format!(
        "(define (problem p) (:domain d) (:objects {objects}) (:init (van o1) (spot o2) (spot o3))
         (:goal (and (route o1 o3 o3 o3) (forall (?x ?y) (not (route ?x ?y ?y o9))))))"
    );
    for typing in [Typing::Inferred, Typing::Declared] {
        let model = model(&[domain, &problem], typing);
        assert!(model.slots.len() <= 12 && cost(&model) == Some(Number::ONE));
    }
}
