use serde_json::{Value, json};

use crate::{ENDLESS, Folder, JUGS, in_repository, mentions};

fn example(name: &str) -> String {
    in_repository(&format!("examples/{name}.space")).display().to_string()
}

fn cases() -> String {
    std::fs::read_to_string(in_repository("crates/assess/tests/cases.jsonl")).unwrap()
}

fn assess(file: &str, flags: &[&str], status: &str) -> Value {
    Folder::with(&[]).json(&[&["assess", &example(file)], flags].concat(), status)
}

fn verdicts(report: &Value) -> Vec<&Value> {
    report["formulas"].as_array().unwrap().iter().map(|checked| &checked["holds"]).collect()
}

#[test]
fn a_table_gives_the_keys_of_its_expect_without_reading_it() {
    for line in cases().lines() {
        let mut case: Value = serde_json::from_str(line).unwrap();
        let expect = std::mem::replace(&mut case["expect"], json!({"task": "nonsense"}));
        let report =
            Folder::with(&[("t.json", &case.to_string())]).json(&["assess", "t.json"], "ok");
        for key in ["task", "agents", "at_least_as"] {
            assert_eq!(report[key], expect[key], "{}", case["id"]);
        }
    }
}

#[test]
fn the_text_leads_with_the_diagnosis() {
    let folder = Folder::with(&[("all.jsonl", &cases())]);
    mentions(
        &folder.json(&["assess", "all.jsonl"], "error")["message"],
        "Choose one with --problem",
    );
    let (text, _) =
        folder.text(&["assess", "all.jsonl", "--problem", "fork", "--picture", "o.svg"]);
    assert!(text.starts_with("good: successful"), "{text}");
    for part in [
        "cannot tell `L` and `R` apart",
        "good > lame > guesser > crossed",
        "which it had to avoid",
    ] {
        assert!(text.contains(part), "{text}");
    }
    assert!(folder.read("o.svg").contains(">guesser</text>"));
}

#[test]
fn a_faulty_table_is_refused_at_its_entry() {
    let text = "{\"states\": [\"a\"], \"moves\": [\"m\"], \"bodies\": {\"b\": {}},\n \"init\": {\"a\": 0}}";
    let report = Folder::with(&[("t.json", text)]).json(&["assess", "t.json"], "error");
    assert_eq!(report["message"], "t.json:2:11: `init.a` is 0, and must be at least 1");
}

#[test]
fn the_reports_own_examples_have_their_verdicts() {
    let grades = |report: &Value, agent: &str| {
        ["successful", "perceptive", "capable"]
            .iter()
            .filter(|&&it| report["agents"][agent][it] == true)
            .count()
    };
    let umbrella = assess("worlds/umbrella", &[], "ok");
    let agents = ["careful", "careless", "blindfolded", "squinting", "hands_full"];
    assert_eq!(agents.map(|agent| grades(&umbrella, agent)), [3, 2, 1, 1, 0]);
    assert_eq!(umbrella["agents"]["blindfolded"]["expected_perceptiveness"], "21/10");
    let thermostat = assess("worlds/thermostat", &[], "ok");
    assert_eq!(["good", "jittery", "boiler"].map(|agent| grades(&thermostat, agent)), [3, 1, 0]);
    let naive = &thermostat["agents"]["naive"];
    assert_eq!([&naive["predictive"], &naive["interpretive"]], [false, true]);
    for (file, flags, classes) in [
        ("flight-recorder", &["--problem", "two_vehicles"][..], "consistent"),
        ("flight-recorder", &["--problem", "three_vehicles"], "consistent achievable"),
        ("lawn", &[], "consistent achievable default_achievable"),
        ("sunrise", &[], "consistent achievable independent inevitable"),
    ] {
        let report = assess(&format!("worlds/{file}"), flags, "ok");
        let held = report["task"].as_object().unwrap().iter().filter(|class| class.1 == true);
        assert_eq!(held.map(|class| class.0.as_str()).collect::<Vec<_>>().join(" "), classes);
    }
}

#[test]
fn saved_controllers_win_when_they_are_run_and_when_assessed() {
    let folder = Folder::with(&[("all.jsonl", &cases())]);
    for (input, agent) in [
        (&[&*example("worlds/umbrella")][..], "winning_whole"),
        (&["all.jsonl", "--problem", "t-maze"], "winning_rat"),
        (&["all.jsonl", "--problem", "t-maze"], "least_padded"),
        (&["all.jsonl", "--problem", "thermostat"], "winning_exact"),
    ] {
        let file = format!("out/{agent}.space");
        mentions(
            &folder.json(&[&["assess", "--save", "out"], input].concat(), "ok")["files"],
            &file,
        );
        assert_eq!(
            folder.json(&["assess", &file, "--agent", agent], "ok")["agents"][agent]["successful"],
            true
        );
        for seed in ["1", "2", "3"] {
            folder.json(&["act", &file, "--agent", agent, "--seed", seed], "ok");
        }
    }
    folder.json(&["assess", "all.jsonl", "--problem", "tiger", "--save", "out"], "ok");
    let best = folder.json(&["assess", "out/best_ears.space"], "ok");
    assert_eq!(best["agents"]["best_ears"]["expected_success"], "68/25");
}

#[test]
fn blind_commitment_defers_for_ever_and_single_minded_does_not() {
    let ask = |flags: &[&str], status| {
        assess("agents/household", &[&["--problem", "no_beer"], flags].concat(), status)
    };
    let both = ask(
        &["--commitment", "blind,single-minded", "--formula", "no infinite deferral"],
        "failed",
    );
    assert_eq!(verdicts(&both), [false, true]);
    let lasso = &both["formulas"][0];
    mentions(&lasso["trace"][lasso["repeats_from"].as_u64().unwrap() as usize], "beer = gone");
    mentions(&lasso["words"], "intends bring(owner)");
    // It sets out although the only way to the kitchen is what loses the beer.
    assert_eq!(verdicts(&ask(&["--axioms"], "failed")), [false, true, true, true, true, true]);
    let calm = assess("agents/household", &["--problem", "calm", "--axioms"], "ok");
    assert_eq!(verdicts(&calm), [true; 6]);
    let own = "Int(bring(owner)) and AF (Bel(beer == gone and at == hall) and not possible(bring(owner)))";
    assert_eq!(verdicts(&ask(&["--formula", own], "ok")), [true]);
}

#[test]
fn in_a_space_only_operators_that_apply_are_steps() {
    let count =
        "space up { state n: 0..3 = 0; operator up() { require n < 3; n += 1 }; goal n == 3 }";
    let folder = Folder::with(&[("up.space", count), ("jugs.space", JUGS)]);
    let ask = |file, flags: &[&str], status| {
        folder.json(&[&["assess", file, "--formula"], flags].concat(), status)
    };
    ask("up.space", &["AF AG goal and AG (n > 0 and 6 / n >= 2 or n == 0)"], "ok");
    let stuck = ask("jugs.space", &["AF goal"], "failed");
    assert!(stuck["formulas"][0]["repeats_from"].is_u64());
    ask("jugs.space", &["AF goal", "--fair", "amount[large] == 4 gallon"], "ok");
    mentions(&ask("jugs.space", &["AG false", "--fair", "false"], "ok")["doubts"], "No path from");
    let slip = ask("up.space", &["AG (goal -> nn == 3)"], "error");
    assert_eq!(
        (&slip["diagnostics"][0]["file"], &slip["diagnostics"][0]["column"]),
        (&json!("--formula"), &json!(13))
    );
    mentions(
        &ask("up.space", &["no-infinite-deferal"], "error")["message"],
        "no-infinite-deferral",
    );
    mentions(&ask("up.space", &["EF (6 / n == 2)"], "error")["message"], "zero");
}

#[test]
fn pddl_takes_formulas_too() {
    let domain = "(define (domain lamp) (:predicates (lit ?x))
        (:action light :parameters (?x) :precondition (and) :effect (lit ?x)))";
    let problem = "(define (problem two) (:domain lamp) (:objects a b) (:init) (:goal (and (lit a) (lit b))))";
    let folder = Folder::with(&[("d.pddl", domain), ("p.pddl", problem)]);
    let flags = [
        "assess",
        "d.pddl",
        "p.pddl",
        "--formula",
        "AG (lit[a] -> AG lit[a]) & EF goal",
        "--formula",
        "AF lit[b]",
    ];
    assert_eq!(verdicts(&folder.json(&flags, "failed")), [true, false]);
}

#[test]
fn possible_worlds_have_their_relations_checked() {
    let path = in_repository("examples/worlds/dentist.json");
    let mut model: Value = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    let folder = Folder::with(&[("w.json", &model.to_string())]);
    let formula = "Int AF filled & Bel AG (filled -> pain) & not Int AF pain";
    assert_eq!(verdicts(&folder.json(&["assess", "w.json", "--formula", formula], "ok")), [true]);
    model["bel"]["now"] = json!(["now", "treated"]);
    folder.write("w.json", model.to_string());
    let report = folder.json(&["assess", "w.json"], "failed");
    assert_eq!(report["relations"], json!({"bel": false, "des": true, "int": true}));
}

#[test]
fn a_mind_is_judged_on_states_that_no_run_reaches() {
    let world = "space dial {
        state n: 0..3 = 0
        state on: bool = False
        operator press() { on = not on }
        operator turn() { require on and not on; n = 3 }
        operator back() { require n > 0; n -= 1 }
        task rest { keep n < 3 }
        controller idle {}
        mind stiff { operator back() { require n > 2; n -= 1 } }
        agent a { controller idle; mind stiff }
    }";
    let report = Folder::with(&[("w.space", world)]).json(&["assess", "w.space"], "ok");
    assert_eq!(report["agents"]["a"]["predictive"], false);
}

#[test]
fn out_of_budget_is_unknown_beside_the_cheap_verdicts() {
    let mut tiger: Value = serde_json::from_str(cases().lines().nth(2).unwrap()).unwrap();
    tiger["horizon"] = 1_000_000.into();
    let folder = Folder::with(&[("t.json", &tiger.to_string()), ("up.space", ENDLESS)]);
    let report = folder.json(&["assess", "t.json", "--time-limit", "0.5"], "limit");
    let twice = &report["agents"]["twice"];
    assert_eq!(
        (&twice["capable"], &twice["expected_perceptiveness"]),
        (&json!(true), &json!("unknown"))
    );
    assert_eq!(
        folder.json(&["assess", "up.space", "--memory-limit", "1M"], "limit")["limit"],
        "memory"
    );
}
