use serde_json::json;

use crate::{Folder, JUGS, in_repository, mentions};

/// The estimate makes the dear road look best.
const MISLED: &str = "space trip {
  type Place = [home, toll, lane, bend, work]
  given road[Place, Place]: int? = None
  state at: Place = home
  operator go(to: Place) { require road[at, to] is not None; cost road[at, to]; at = to }
  goal at == work
  estimate 100 if at == lane else 0
  avoid at == bend
}
problem commute: trip {
  road = {(home, toll): 5, (toll, work): 5, (home, lane): 1, (lane, bend): 1, (bend, work): 1}
}";

#[test]
fn the_example_is_solved_with_no_model() {
    let example = in_repository("examples/pails.txt");
    let report = Folder::with(&[]).json(&["solve", example.to_str().unwrap()], "solved");
    assert_eq!((&report["cost"], &report["optimal"]), (&json!(8), &json!(true)));
    mentions(&report["understood"], "6 quart");
}

#[test]
fn english_may_be_quoted_and_what_is_unknown_is_declined() {
    let folder = Folder::with(&[]);
    let text =
        std::fs::read_to_string(in_repository("examples/pails.txt")).unwrap().replace('\n', " ");
    assert_eq!(folder.json(&["solve", &text], "solved")["cost"], 8);
    let leaky = format!("{text} The larger pail leaks a quart at every step.");
    let report = folder.json(&["solve", &leaky], "declined");
    mentions(&report["message"], "leaks");
    mentions(&report["message"], "--model");
}

#[test]
fn a_formulation_solves_to_the_same_cost() {
    let folder = Folder::with(&[]);
    folder.json(
        &["formulate", in_repository("examples/pails.txt").to_str().unwrap(), "-o", "out.space"],
        "ok",
    );
    folder.json(&["check", "out.space"], "ok");
    assert_eq!(folder.json(&["solve", "out.space"], "solved")["cost"], 8);
}

#[test]
fn steps_have_their_sentences_and_changes() {
    let folder = Folder::with(&[("a.space", JUGS)]);
    let report = folder.json(&["solve", "a.space", "--plan-file", "a.plan"], "solved");
    let change = json!({"variable": "amount[large]", "from": "0 gallon", "to": "5 gallon"});
    let first = json!({"operator": "fill", "args": ["large"], "text": "Fill the large.", "cost": 1, "changes": [change]});
    assert_eq!((&report["steps"][0], &report["plan"][0]), (&first, &json!("(fill large)")));
    assert!(folder.read("a.plan").ends_with("(pour large small)\n; cost = 6 (unit cost)\n"));
    let (text, errors) = folder.text(&["solve", "a.space"]);
    assert!(
        text.lines().any(|line| line.starts_with("  1. Fill the large.")
            && line.ends_with("amount[large] = 5 gallon")),
        "{text}"
    );
    assert_eq!(errors, "");
}

#[test]
fn settings_win_over_data_and_data_over_the_file() {
    let folder = Folder::with(&[
        ("a.space", JUGS),
        (
            "a.json",
            r#"{"capacity": {"small": "2 gallon", "large": "6 gallon"}, "target": "3 gallon"}"#,
        ),
    ]);
    folder.json(&["solve", "a.space", "--data", "a.json"], "unsolvable");
    assert_eq!(
        folder
            .json(&["solve", "a.space", "--data", "a.json", "--set", "target=16 quart"], "solved")
            ["cost"],
        2
    );
}

#[test]
fn several_problems_need_a_choice() {
    let second =
        JUGS.replace("use \"jugs\"", "").replace("film", "other").replace("4 gallon", "2 gallon");
    let folder = Folder::with(&[("a.space", &format!("{JUGS}{second}"))]);
    mentions(&folder.json(&["solve", "a.space"], "error")["message"], "`film` and `other`");
    assert_eq!(folder.json(&["solve", "a.space", "--problem", "other"], "solved")["cost"], 2);
}

#[test]
fn wrong_advice_never_changes_the_cheapest_plan() {
    let folder = Folder::with(&[("a.space", MISLED)]);
    for method in [
        &[][..],
        &["--method", "a-star"],
        &["--method", "uniform-cost"],
        &["--method", "iterative-deepening"],
    ] {
        let report = folder.json(&[&["solve", "a.space"], method].concat(), "solved");
        assert_eq!((&report["cost"], &report["optimal"]), (&json!(3), &json!(true)));
        mentions(&report["doubts"], "at == bend");
    }
    for method in ["greedy", "breadth-first"] {
        let report = folder.json(&["solve", "a.space", "--method", method], "solved");
        assert_eq!((&report["cost"], &report["optimal"]), (&json!(10), &json!(false)));
    }
    assert_eq!(
        folder.json(&["solve", "a.space", "--method", "hill-climbing"], "limit")["limit"],
        "incomplete"
    );
}

#[test]
fn a_plan_is_kept_when_a_limit_stops_its_proof() {
    let space = "space far { state x: int = 0; state y: int = 0; state z: int = 0
      operator step(a: -1..1, b: -1..1, c: -1..1) { x += a; y += b; z += c }
      goal x == 900 and y == z; estimate 5 * (abs(900 - x) + abs(y - z)) }";
    let line = "solve a.space --method a-star --memory-limit 20M --time-limit none";
    let report =
        Folder::with(&[("a.space", space)]).json(&Vec::from_iter(line.split(' ')), "solved");
    assert_eq!(
        (&report["cost"], &report["optimal"], &report["limit"]),
        (&json!(900), &json!(false), &json!("memory"))
    );
}

#[test]
fn costs_are_exact_and_in_their_own_unit() {
    let space = "space s { state n: 1..4 = 1; operator go() { require n < 4; cost 1 hour / n; n += 1 }; goal n == 4 }";
    let report = Folder::with(&[("a.space", space)]).json(&["solve", "a.space"], "solved");
    assert_eq!((&report["cost_exact"], &report["cost_unit"]), (&json!("11/6"), &json!("hour")));
}

#[test]
fn an_illegal_start_is_explained() {
    let space =
        "space s { state n: 0..3 = 1; operator go() { n = 2 }; illegal n == 1; goal n == 2 }";
    mentions(
        &Folder::with(&[("a.space", space)]).json(&["solve", "a.space"], "unsolvable")["message"],
        "`n == 1`",
    );
}

#[test]
fn use_finds_files_and_the_users_library() {
    let space = "space mine { given top: int; state n: 0..top = 0; operator go() { require n < top; n += 1 }; goal n == top }";
    let problem = |used: &str| format!("use \"{used}\"\nproblem p: mine {{ top = 3 }}");
    let circular = format!("use \"../a.space\"\n{space}");
    let folder = Folder::with(&[
        ("sub/mine.space", &circular),
        ("lib/mine.space", space),
        ("a.space", &problem("sub/mine.space")),
        ("b.space", &problem("mine")),
    ]);
    assert_eq!(folder.json(&["solve", "a.space"], "solved")["cost"], 3);
    assert_eq!(folder.json(&["solve", "b.space", "--library", "lib"], "solved")["cost"], 3);
    mentions(&folder.json(&["solve", "b.space"], "error")["message"], "cannot use `mine`");
}

#[test]
fn a_trace_shows_the_goal_stack() {
    let space = "space tea { state hot: bool = False; state brewed: bool = False
      operator boil() { hot = True }; operator brew() { require hot; brewed = True }; goal brewed }";
    let arguments = ["solve", "a.space", "--method", "goal-stack", "--trace"];
    let output = Folder::with(&[("a.space", space)]).command(&arguments).output().unwrap();
    let trace = String::from_utf8(output.stderr).unwrap();
    assert!(trace.contains("Achieve: brewed\n") && trace.contains("  Step 2: brew"), "{trace}");
}

#[cfg(target_os = "linux")]
#[test]
fn the_limits_of_a_cluster_end_in_a_report() {
    let space = "space far { state x: int = 1; state y: int = 1; state z: int = 1
      operator step(a: -1..1, b: -1..1, c: -1..1) { x += a; y += b; z += c }
      goal x * x + y * y + z * z == 7 }";
    let folder = Folder::with(&[("a.space", space)]);
    for (limit, cause) in [("-S -t 1", "time"), ("-v 250000; ulimit -t 600", "memory")] {
        let script =
            format!("ulimit {limit}; exec \"$0\" solve \"$1\" --json --method breadth-first");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_polya")]).arg(folder.path("a.space"));
        assert_eq!(crate::report(&shell.output().unwrap(), "limit")["limit"], cause);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_proof_that_runs_out_of_address_space_leaves_its_plan() {
    // No heuristic can read this goal, and each state is large.
    let space = "space far { state x[1..200]: int = 0
      operator add(k: 1..200) { x[k] += 1 }
      operator jump() { cost 1000; for k in 1..200 { x[k] = 1 } }
      goal all(x[k] * x[k] == 1 for k in 1..200) }";
    let folder = Folder::with(&[("a.space", space)]);
    let script =
        r#"ulimit -v 250000; exec "$0" solve "$1" --json --plan-file "$2" --time-limit none"#;
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_polya")]);
    shell.args([folder.path("a.space"), folder.path("plan")]);
    let report = crate::report(&shell.output().unwrap(), "solved");
    assert_eq!((&report["limit"], &report["optimal"]), (&"memory".into(), &false.into()));
    assert!(folder.read("plan").starts_with("(jump)"));
}

#[test]
fn a_space_pasted_with_non_breaking_spaces_is_not_taken_for_english() {
    let text = "space up { state on: bool = False; operator go() { on = True }; goal on }";
    let folder = Folder::with(&[("pasted.txt", &text.replace(' ', "\u{a0}"))]);
    assert_eq!(folder.json(&["solve", "pasted.txt"], "solved")["cost"], 1);
}
