use polya::{Input, Options, Status};
use serde_json::json;

use crate::{Folder, in_repository, mentions};

fn bakery() -> Folder {
    let text = std::fs::read_to_string(in_repository("examples/bakery.space")).unwrap();
    Folder::with(&[("a.space", &text)])
}

/// Reaches `n` in twos, so has a plan only for an even `n`.
const TWOS: &str = "space twos { given n: 0..99; state x: 0..n + 1 = 0
    operator add() { require x < n; x += 2 }; goal x == n }\n";

fn with_twos(problem: &str) -> Folder {
    Folder::with(&[("a.space", &format!("{TWOS}problem p {{\n{problem}\n}}"))])
}

#[test]
fn both_levels_are_shown_and_the_cost_is_the_top_one() {
    let folder = bakery();
    let report = folder.json(&["solve", "a.space"], "solved");
    assert_eq!((&report["cost"], &report["optimal"]), (&json!(26), &json!(true)));
    mentions(&report["message"], "Optimality holds per level");
    for step in report["steps"].as_array().unwrap() {
        let lower = step["steps"].as_array();
        assert_eq!(lower.is_some(), step["operator"] == "mix");
        // 9 - 4 leaves 5 at once.
        assert!(step["args"] != json!(["wheat"]) || lower.unwrap().len() == 2);
    }
    assert!(folder.text(&["solve", "a.space"]).0.contains(".2. Pour the pail into the pitcher."));
    let report = folder.json(&["solve", "a.space", "--set", "holds[pail] = 8 litre"], "unsolvable");
    mentions(&report["message"], "mix(wheat) has no plan in `jugs`, after ");
}

#[test]
fn validate_refuses_a_step_with_no_plan_below_it() {
    let folder = bakery();
    folder.write("a.plan", "fetch(pitcher)\nfetch(pan)\nmix(rye)\nmix(wheat)");
    let report = folder.json(&["validate", "a.space", "--plan", "a.plan"], "failed");
    assert_eq!(report["failed_step"], 4);
    mentions(&report["message"], "mix(wheat), cannot be carried out");
    assert!(report["steps"][2]["steps"].is_array());
}

#[test]
fn a_step_is_ruled_out_only_where_it_fails() {
    let folder = with_twos(
        "state k: 1..2 = 1; state done: bool = False
        def wanted = k
        operator wait() { k = 2 }
        operator finish() { done = True; k = 1; by twos { n = wanted } }
        goal done",
    );
    assert_eq!(folder.json(&["solve", "a.space"], "solved")["plan"], json!(["(wait)", "(finish)"]));
}

#[test]
fn each_start_is_judged_on_its_own() {
    let folder = with_twos(
        "state k: 1..4 = one of [1, 4, 3]; state done: bool = False
        operator finish() { done = True; cost k; by twos { n = k } }
        goal done",
    );
    assert_eq!(folder.json(&["solve", "a.space"], "solved")["cost"], 4);
    folder.write("a.plan", "finish()");
    assert_eq!(folder.json(&["validate", "a.space", "--plan", "a.plan"], "ok")["cost"], 4);
}

#[test]
fn an_error_counts_only_if_the_way_to_it_can_be_taken() {
    let folder = with_twos(
        "given size: int = 1; state at: 0..2 = 0
        operator cross() { require at == 0; at = 1; by twos { n = size } }
        operator fall() { require at == 1; at = 7 }
        goal at == 2",
    );
    folder.json(&["solve", "a.space"], "unsolvable");
    folder.json(&["check", "a.space"], "ok");
    mentions(&folder.json(&["solve", "a.space", "--set", "size=2"], "error"), "would become 7");
    let report = folder.json(&["solve", "a.space", "--set", "size=100"], "error");
    mentions(&report["message"], "outside `0..99`, after cross()");
}

#[test]
fn an_error_below_a_step_that_is_never_reached_is_no_answer() {
    let folder = with_twos(
        "state at: 0..2 = 0
        operator go() { require at < 2; at += 1; by twos { n = 1 + 100 * at } }
        goal at == 2",
    );
    mentions(&folder.json(&["solve", "a.space"], "unsolvable")["message"], "at the start");
}

#[test]
fn check_finds_errors_off_the_plan_and_below_it() {
    let folder = Folder::with(&[(
        "a.space",
        "space low { given n: int; state x: 0..3 = 0; operator add() { require x < n; x += 1 }; goal x == 1 }
        problem p { state done: bool = False; goal done; expect cost 1
          operator go(k: 1..4) { done = True; cost k; by low { n = k } } }",
    )]);
    folder.json(&["solve", "a.space"], "solved");
    mentions(&folder.json(&["check", "a.space"], "failed")["message"], "(in `low`), after go(4)");
}

#[test]
fn against_sees_which_steps_can_be_carried_out() {
    let problem = |rule: &str| {
        format!(
            "state done: bool = False; goal done\noperator go(k: 1..3) {{ done = True; {rule} }}"
        )
    };
    let folder = with_twos(&problem("by twos { n = k }"));
    for (rule, status) in [("require k == 2", "ok"), ("pass", "failed")] {
        folder.write("b.space", format!("problem p {{ {} }}", problem(rule)));
        folder.json(&["check", "a.space", "--against", "b.space"], status);
        folder.json(&["check", "b.space", "--against", "a.space"], status);
    }
}

#[test]
fn a_limit_below_is_a_limit() {
    let text = format!(
        "{}\nproblem p {{ state done: bool = False; operator go() {{ done = True; by up }}
        goal done; expect unsolvable }}",
        crate::ENDLESS
    );
    let folder = Folder::with(&[("a.space", &text), ("a.plan", "go()")]);
    for command in [&["solve"][..], &["check"], &["validate", "--plan", "a.plan"]] {
        folder.json(&[command, &["a.space", "--time-limit", "0.2"]].concat(), "limit");
    }
}

#[test]
fn three_levels_nest() {
    let folder = Folder::with(&[(
        "a.space",
        &format!(
            "{TWOS}space hops {{ given far: int; state at: 0..far = 0; goal at == far
              operator hop(d: 1..3) {{ require at + d <= far; at += d; cost 1 min; by twos {{ n = d }} }} }}
            space trip {{ state done: bool = False; goal done
              operator go(d: 3..4) {{ done = True; cost d; by hops {{ far = d }} }} }}"
        ),
    )]);
    let report = folder.json(&["solve", "a.space"], "solved");
    let top = &report["steps"][0];
    assert_eq!((&top["args"], &top["steps_cost_unit"]), (&json!(["4"]), &json!("min")));
    assert_eq!(top["steps"][1]["steps"][0]["operator"], "add");
}

/// A `by` of `twos` means what a requirement of evenness does, so the two must agree.
#[test]
fn random_hierarchies_agree_with_their_flat_forms() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut outcomes = std::collections::BTreeSet::new();
    for _ in 0..16 {
        let mut forms = [String::new(), String::new()];
        for name in ["f", "g"] {
            let reads =
                ["t[i]", "t[t[i] % 3] + i", "sum(t[j] for j in I)", "ahead(i)", "len(xs) + i"];
            let (read, add, cost) =
                (random.choice(reads).unwrap(), random.u8(1..4), random.u8(1..4));
            let head = format!("operator {name}(i: I) {{");
            let body = format!("t[i] = (t[i] + {add}) % 4; xs = (xs + [i])[:2]; cost {cost} + i");
            forms[0] += &format!("{head} {body}; by twos {{ n = {read} }} }}\n");
            forms[1] += &format!("{head} require ({read}) % 2 == 0; {body} }}\n");
        }
        let [start, goal] = [(); 2].map(|()| [(); 3].map(|()| random.u8(..4)));
        let text = |operators: &str, expect: &str| {
            let lower = if operators.contains("by twos") { TWOS } else { "" };
            Input::text(format!(
                "{lower}problem p {{ type I = 0..2; state t[I]: 0..3 = {start:?}
                state xs: list[I, 2] = []; def ahead(i: I) = t[(i + 1) % 3]
                {operators} illegal f(0) then g(0); goal t[0] == {} and t[1] == {}; {expect} }}",
                goal[0], goal[1]
            ))
        };
        let options = Options::default();
        let [levels, flat] = [0, 1].map(|at| polya::solve(&text(&forms[at], ""), &options));
        assert_eq!((levels.status, levels.cost), (flat.status, flat.cost), "{}", forms[0]);
        let expect = flat.cost.map_or("expect unsolvable".into(), |n| format!("expect cost {n}"));
        let [levels, flat] = [0, 1].map(|at| polya::check(&text(&forms[at], &expect), &options));
        assert_eq!((levels.status, levels.expanded), (Status::Ok, flat.expanded), "{}", forms[0]);
        outcomes.insert(expect);
    }
    assert!(outcomes.len() > 3 && outcomes.contains("expect unsolvable"));
}
