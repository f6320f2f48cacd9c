//! Bad input is refused with its place and a repair, and never with a panic.

use polya_pddl::Typing;

use crate::reading::{DOMAIN, PROBLEM, edited};
use crate::support::{read, rendered, seeds};

#[test]
fn each_mistake_has_its_place_and_its_repair() {
    let rest = "(:action rest";
    for (old, new, place, words) in [
        ("(road ?a ?b) (>=", "(raod ?a ?b) (>=", "raod", "did you mean `road`?"),
        ("(road ?a ?b) (>=", "(road ?a) (>=", "(road ?a)", "takes 2 arguments, not 1"),
        ("(road ?a ?b) (>=", "(road ?a b) (>=", "b", "did you mean `?b`?"),
        ("(at sea)", "(at see)", "see", "did you mean `Sea`?"),
        ("(at sea)", "(at ?x)", "?x", "is not declared"),
        ("Sea - Place", "Sea - Palce", "Palce", "did you mean `Place`?"),
        ("(?a ?b - Place)", "(?a ?a ?b - Place)", "?a", "declared twice"),
        ("(?a ?b - Place)", "(?a b - Place)", "b", "write `?b`"),
        ("(:goal (at sea))", "", "(problem trip)", "has no goal"),
        ("(= (fuel) 2)", "(= (fuel) 2) (= (fuel) 3)", "(= (fuel) 3)", "both 2 and 3"),
        ("(= (fuel) 2)", "(= (fuel) 1e99)", "1e99", "64 bits"),
        ("(= (fuel) 2)", "(not (at home))", "(at home)", "both true and false"),
        ("(decrease (fuel) 1)", "(= (fuel) 1)", "=", "(assign"),
        ("(>= (fuel) 1)", "(fuel)", "fuel", "is a function"),
        (":effect (rested)", ":effect (or (rested))", "or", "cannot be used in an effect"),
        ("(not (rested))", "(when (rested) (rested))", "when", "(imply"),
        ("(not (at ?a))", "(not (at ?a)", "(", "never closed"),
        ("(>= (fuel) 1))", "(>= (fuel) 1)", "(", "before `:effect`"),
        ("(rested))\n  (:functions", "(rested)\n  (:functions", "(", "before `(:functions`"),
        ("(>= (fuel) 1))", "(>= (fuel) 1)))", ")", "comes too soon"),
        (rest, "(:derived (rested) (at sea)) (:action rest", "(rested)", "cannot be set"),
        (rest, "(:derived (d) (not (d))) (:action rest", "(d)", "its own negation"),
        (rest, "(:durative-action x) (:action rest", ":durative-action", "not supported"),
        (rest, "(:process x) (:action rest", ":process", "not supported"),
        (rest, "(:init) (:action rest", ":init", "belongs in the problem"),
        (
            ":effect (rested)",
            ":effect (oneof (rested) (and))",
            "(oneof (rested) (and))",
            "not supported",
        ),
        ("(at sea)", "(preference p (at sea))", "(preference p (at sea))", "not supported"),
        ("(= (fuel) 2)", "(at 5 (rested))", "(at 5 (rested))", "not supported"),
        ("(:goal", "(:constraints (always (rested))) (:goal", ":constraints", "not supported"),
        ("(fuel) (total-cost))", "(fuel) (total-cost) (car) - Place)", "Place", "object fluents"),
    ] {
        let [domain, problem] = edited(old, new);
        let (mut reading, sources) = read(&[&domain, &problem], Typing::Inferred);
        reading.diagnostics.retain(|each| each.is_error());
        let said = rendered(&reading.diagnostics, &sources);
        assert!(reading.model.is_none() && reading.diagnostics.len() == 1, "{new}: {said}");
        assert!(said.contains(words), "{new}: {said}");
        assert_eq!(sources.snippet(reading.diagnostics[0].span), place, "{said}");
    }
}

#[test]
fn a_missing_parenthesis_is_found_where_it_is_missing() {
    let [domain, problem] = edited("(not (at ?a))", "(not (at ?a)");
    let (reading, _) = read(&[&domain, &problem], Typing::Inferred);
    assert!(domain[reading.diagnostics[0].span.start as usize..].starts_with("(not (at ?a) (at"));
}

#[test]
fn all_errors_come_at_once() {
    let domain = DOMAIN.replace("(at ?b)", "(at ?c)").replace("(not (rested))", "(tired)");
    let (reading, _) = read(&[&domain, &PROBLEM.replace("(at home)", "(at)")], Typing::Inferred);
    assert_eq!(reading.diagnostics.len(), 3);
}

#[test]
fn deep_or_wide_input_is_safe() {
    let nested = |depth| "(not (not ".repeat(depth) + "(at sea)" + &"))".repeat(depth);
    let quantified =
        "(exists (?x - place) (or (rested) ".repeat(190) + "(at sea)" + &"))".repeat(190);
    let sum = format!("(< 0 (+ {}))", "(fuel) ".repeat(50_000));
    for (goal, is_read) in
        [(nested(190), true), (quantified, true), (sum, true), (nested(100_000), false)]
    {
        let [domain, problem] = edited("(at sea)", &goal);
        assert_eq!(read(&[&domain, &problem], Typing::Inferred).0.model.is_some(), is_read);
    }
}

#[test]
fn damaged_text_gives_a_model_or_an_error() {
    let spaced = [DOMAIN, PROBLEM].concat().replace('(', " ( ").replace(')', " ) ");
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let odd = [
        "-",
        "?",
        ":",
        "()",
        "either",
        "forall",
        "when",
        "\u{e9}",
        "0",
        "/",
        "(:derived (at ?p) ())",
    ];
    for seed in seeds(3000) {
        let (mut rng, mut damaged) = (fastrand::Rng::with_seed(seed), words.clone());
        for _ in 0..rng.u8(1..4) {
            let [at, other] = [0; 2].map(|_| rng.usize(..words.len()));
            match rng.u8(..4) {
                0 => damaged[at] = "",
                1 => damaged[at] = rng.choice(odd).unwrap(),
                2 => damaged[at] = words[other],
                _ => damaged.swap(at, other),
            }
        }
        let text = damaged.join(" ");
        let (reading, sources) = read(&[&text], Typing::Inferred);
        let said = rendered(&reading.diagnostics, &sources);
        let has_problem = text.contains("( define ( problem");
        assert!(
            reading.model.is_some() != said.contains("error: ") || !has_problem,
            "{text}\n{said}"
        );
    }
}
