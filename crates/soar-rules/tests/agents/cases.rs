use polya_base::{Budget, Number};
use polya_library::Library;
use polya_model::{Expectation, Model};
use polya_soar_rules::{Attempt, Method, Outcome, Refusal, export};

use crate::{agent, cost, read};

const FILM: &str = r#"use "jugs"
problem p: jugs { Jug = [a, b]; capacity = {a: 3 litre, b: 5 litre}; target = 4 litre }"#;

fn attempt(model: &Model, method: Method, learn: bool) -> Attempt {
    agent(model, method).run(learn, "", &Budget::default())
}

/// The least cost of the problem `p`, which learning must not change.
#[track_caller]
fn least(text: &str) -> Option<Number> {
    let model = read(text, "p").unwrap();
    let [plain, learning] = [false, true]
        .map(|learn| cost(&model, &attempt(&model, Method::IterativeDeepening, learn)));
    assert_eq!(plain, learning);
    plain
}

#[test]
fn the_library_is_solved_and_then_remembered() {
    for entry in Library::built_in().entries() {
        let problems = entry.space.lines().filter_map(|line| line.strip_prefix("problem "));
        for name in problems.filter_map(|line| line.split(':').next()) {
            // These two take thousands of chunks, and so seconds.
            if ["spare_peg", "all_lit"].contains(&name) {
                continue;
            }
            let model = read(&entry.space, name).unwrap();
            let agent = agent(&model, Method::IterativeDeepening);
            let first = agent.run(true, "", &Budget::default());
            let found = cost(&model, &first);
            match model.expects[0].expectation {
                Expectation::Cost(least) => assert_eq!(found, Some(least), "{name}"),
                _ => assert_eq!(found, None, "{name}"),
            }
            let second = agent.run(true, &first.chunks.unwrap(), &Budget::default());
            assert_eq!((&second.outcome, second.states), (&first.outcome, 0), "{name}");
            if let Ok(Outcome::Plan { steps, .. }) = second.outcome {
                assert_eq!(second.decisions, steps.len() as u64 + 1, "{name}");
            }
        }
    }
}

#[test]
fn every_chunk_keeps_its_state_and_its_step() {
    let first = attempt(&read(FILM, "p").unwrap(), Method::IterativeDeepening, true);
    let chunks = first.chunks.unwrap();
    let rules: Vec<_> = chunks.split("sp {").skip(1).collect();
    assert_eq!(rules.len() as u64, first.learned);
    assert!(rules.iter().all(|rule| rule.contains("^key |jugs: ") && rule.contains("^step |(")));
}

#[test]
fn the_other_methods_find_plans() {
    let blocks = Library::built_in().get("blocks").unwrap().space.clone();
    let model = read(&blocks, "sussman").unwrap();
    for learn in [false, true] {
        let [blind, guided] =
            [Method::DepthFirst, Method::MeansEnds].map(|m| attempt(&model, m, learn));
        assert!(cost(&model, &guided).unwrap() < cost(&model, &blind).unwrap());
    }
}

#[test]
fn hill_climbing_climbs_and_admits_when_it_is_stuck() {
    let line = |rest| {
        let text = "problem p { state x: 0..9 = 4; operator up() { require x < 9; x += 1 }
            operator down() { require x > 0; x -= 1 }; estimate abs(x - 7);";
        read(&format!("{text} {rest} }}"), "p").unwrap()
    };
    for learn in [false, true] {
        let open = line("goal x == 7");
        assert_eq!(cost(&open, &attempt(&open, Method::HillClimbing, learn)), Some(3.into()));
        let misled = attempt(&line("goal x == 0"), Method::HillClimbing, learn);
        assert_eq!(misled.outcome, Ok(Outcome::Stuck));
    }
}

#[test]
fn advice_saves_decisions_and_voids_the_proof() {
    let plain = read(FILM, "p").unwrap();
    let blind = attempt(&plain, Method::IterativeDeepening, false);
    for advice in [
        "avoid fill(j) then empty(j)",
        "avoid all(amount[j] == capacity[j] for j in Jug)",
        "estimate 2 if amount[b] == 0 else 0",
    ] {
        let model = read(&FILM.replace("target =", &format!("{advice}; target =")), "p").unwrap();
        let advised = attempt(&model, Method::IterativeDeepening, false);
        assert_eq!(cost(&model, &advised), Some(6.into()));
        assert!(advised.decisions < blind.decisions, "{advice}");
        assert!(agent(&model, Method::IterativeDeepening).prunes);
    }
    let model = read(&FILM.replace("target =", "prefer fill(b); target ="), "p").unwrap();
    assert!(attempt(&model, Method::IterativeDeepening, false).decisions < blind.decisions);
    assert!(!agent(&model, Method::IterativeDeepening).prunes);
}

#[test]
fn free_steps_do_not_loop() {
    let text = "problem p { state at: 0..3 = 0; state done: bool = False
        operator turn() { at = (at + 1) % 4; cost 0 }
        operator back() { at = (at - 1) % 4; cost 0 }
        operator finish() { require at >= 2; done = True; cost 7 - at }
        goal done and at == 1 }";
    assert_eq!(least(text), Some(4.into()));
}

#[test]
fn the_best_start_is_chosen_and_sequences_are_obeyed() {
    let text = "problem p { state x: 0..20 = one of [0, 9, 3]
        operator hop(n: 1..2) { require x + n <= 20; x += n }
        illegal hop(2) then hop(2); illegal x == 10; goal x == 8 }";
    assert_eq!(least(text), Some(3.into()));
}

#[test]
fn a_recursive_definition_cannot_support_itself() {
    let text = "problem p { type N = [a, b, c]; state link[N, N]: bool = {(a, b), (b, c), (c, b)}
        def fed(n: N) = n == a or any(link[m, n] and fed(m) for m in N)
        operator cut(m: N, n: N) { require link[m, n]; link[m, n] = False }
        goal not fed(c) and link[b, c] and link[c, b] }";
    assert_eq!(least(text), Some(1.into()));
}

#[test]
fn numbers_never_wrap() {
    let text = "problem p { state x: int = 3; operator grow() { x = x * 4194304 }; goal x == 0 }";
    let outcome = attempt(&read(text, "p").unwrap(), Method::IterativeDeepening, false).outcome;
    assert!(matches!(outcome, Ok(Outcome::Error(text)) if text.contains("x outgrew")));
}

#[test]
fn endless_fractions_are_refused_with_their_place() {
    let text = "problem p { state x: number = 1; operator halve() { x = x / 2 }; goal x < 1/9 }";
    let refusal = export(&read(text, "p").unwrap(), Method::DepthFirst, &(), &Budget::default());
    let Err(Refusal::Inexpressible(diagnostic)) = refusal else { panic!("{refusal:?}") };
    assert!(diagnostic.message.contains("`x` can take ever finer fractions"));
}
