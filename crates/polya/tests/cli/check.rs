use serde_json::json;

use crate::{ENDLESS, Folder, JUGS, in_repository, mentions};

#[test]
fn every_shipped_space_passes_its_own_tests() {
    let folder = Folder::with(&[]);
    for shipped in ["crates/library/spaces", "examples", "crates/polya/tests/spaces"] {
        let paths =
            std::fs::read_dir(in_repository(shipped)).unwrap().map(|entry| entry.unwrap().path());
        let spaces: Vec<_> = paths
            .filter(|path| path.extension().is_some_and(|extension| extension == "space"))
            .collect();
        assert!(!spaces.is_empty());
        for space in spaces {
            let report = folder.json(&["check", space.to_str().unwrap()], "ok");
            assert!(
                report["tests"].as_array().is_some_and(|tests| !tests.is_empty()),
                "{space:?} has no tests"
            );
            // Its machines are too small for the pairs that it keeps apart, so that rule is idle.
            let warnings = usize::from(space.ends_with("vm-rebalance.space"));
            assert_eq!(report["diagnostics"].as_array().unwrap().len(), warnings, "{report:#}");
        }
    }
}

#[test]
fn each_kind_of_test_can_fail() {
    let space = "space s { state n: 0..2 = 0; operator go() { require n < 2; n += 1 }; goal n == 2 }
      problem p: s { expect cost 3; expect unsolvable; expect illegal go(); expect legal go() then go() then go(); expect solvable }";
    let report = Folder::with(&[("a.space", space)]).json(&["check", "a.space"], "failed");
    let passed: Vec<_> =
        report["tests"].as_array().unwrap().iter().map(|test| test["passed"] == true).collect();
    assert_eq!(passed, [false, false, false, false, true]);
    mentions(&report["diagnostics"], "the cheapest plan costs 2");
}

#[test]
fn an_error_beyond_the_goal_is_found_by_check_but_not_met_by_solve() {
    let folder = Folder::with(&[(
        "a.space",
        "space s {\n  state n: 0..3 = 0\n  operator go() { n += 1 }\n  goal n == 1\n}",
    )]);
    folder.json(&["solve", "a.space"], "solved");
    let diagnostic = &folder.json(&["check", "a.space"], "failed")["diagnostics"][0];
    assert_eq!((&diagnostic["line"], &diagnostic["column"]), (&json!(3), &json!(19)));
    mentions(&diagnostic["message"], "after go() then go() then go() then go()");
    mentions(&diagnostic["help"], "require");
    folder.write("a.space", folder.read("a.space").replace("n == 1", "n == 9"));
    folder.json(&["solve", "a.space"], "error");
}

#[test]
fn an_unfinished_check_is_not_a_pass() {
    Folder::with(&[("a.space", ENDLESS)])
        .json(&["check", "a.space", "--memory-limit", "4M"], "limit");
}

#[test]
fn a_space_can_be_checked_without_a_problem() {
    let folder = Folder::with(&[(
        "a.space",
        "space s { type T; state on[T]: bool; operator set(t: T) { on[t] = True } }",
    )]);
    folder.json(&["check", "a.space"], "ok");
    folder.write("a.space", folder.read("a.space").replace("True", "1"));
    folder.json(&["check", "a.space"], "error");
}

#[test]
fn test_blocks_are_run() {
    let tests = "test full: film { target = 5 gallon; expect cost 1 }
                 test wrong: film { target = 9 gallon; expect solvable }";
    let folder = Folder::with(&[("a.space", &format!("{JUGS}{tests}"))]);
    let report = folder.json(&["check", "a.space"], "failed");
    assert_eq!(
        report["tests"][0],
        json!({"problem": "full", "text": "expect cost 1", "passed": true})
    );
    assert_eq!(report["tests"][1]["passed"], false);
    folder.json(&["check", "a.space", "--problem", "full"], "ok");
}

#[test]
fn probes_and_advice_warn_but_do_not_fail() {
    let more = "  given spare: int = 2\n  avoid empty\n  avoid fill(j) then empty(j)\n}\n";
    let text = format!("{}{more}", JUGS.trim_end().trim_end_matches('}'));
    let report = Folder::with(&[("a.space", &text)]).json(&["check", "a.space"], "ok");
    let warnings = report["diagnostics"].as_array().unwrap();
    assert_eq!(warnings.iter().map(|warning| &warning["line"]).collect::<Vec<_>>(), [6, 7]);
    mentions(&warnings[0]["message"], "reads the given `spare`");
    for line in [
        "`avoid empty` is dropped",
        "then empty(j)` is kept",
        "Fill the small",
        "`target = 0 gallon`",
    ] {
        mentions(&report["evidence"], line);
    }
}

#[test]
fn what_one_problem_leaves_idle_and_another_uses_is_no_alarm() {
    let space = "space s { given top: int; state n: 0..9 = 0; goal n == top
      operator up() { require n < top; n += 1 }; operator back() { require n > 4; n = 0 } }
      problem low: s { top = 2 }\n";
    let folder = Folder::with(&[("a.space", space)]);
    mentions(
        &folder.json(&["check", "a.space"], "ok")["diagnostics"],
        "`back` applies in no state",
    );
    folder.write("a.space", format!("{space}problem high: s {{ top = 7 }}"));
    assert_eq!(folder.json(&["check", "a.space"], "ok")["diagnostics"], json!([]));
}

#[test]
fn against_asks_the_question_that_tells_two_files_apart() {
    let folder = Folder::with(&[
        ("a.space", JUGS),
        ("quarts.space", &JUGS.replace("4 gallon", "16 quart").replace("film", "other")),
        ("litres.space", &JUGS.replace("4 gallon", "4 litre")),
    ]);
    let same = folder.json(&["check", "a.space", "--against", "quarts.space"], "ok");
    mentions(&same["message"], "alike in the 16 states");
    let report = folder.json(&["check", "a.space", "--against", "litres.space"], "failed");
    assert_eq!(report["scenario"].as_array().unwrap().len(), 6);
    mentions(&report["question"], "amount of large: 4 gallon), is the problem solved?");
    mentions(&report["message"], "litres.space: no");
    mentions(&report["evidence"], "litres.space has no plan");
}

#[test]
fn against_pairs_problems_by_name() {
    let file = |problems: [(&str, u32); 2]| {
        let problem = |(name, top)| format!("problem {name}: s {{ goal n == {top} }}\n");
        let space = "space s { state n: 0..3 = 0; operator up() { require n < 3; n += 1 } }\n";
        space.to_owned() + &problems.map(problem).concat()
    };
    let folder = Folder::with(&[("a.space", &file([("p", 1), ("q", 2)]))]);
    for (other, status) in [
        ([("q", 2), ("p", 1)], "ok"),
        ([("p", 1), ("q", 3)], "failed"),
        ([("p", 1), ("r", 3)], "ok"),
        ([("r", 1), ("t", 2)], "error"),
    ] {
        folder.write("b.space", file(other));
        folder.json(&["check", "a.space", "--against", "b.space"], status);
    }
    folder.json(&["check", "a.space", "--against", "missing.space"], "error");
}

#[test]
fn against_compares_only_answers_where_signatures_differ() {
    let space =
        "space s { state n: 0..3 = 0; operator up() { require n < 3; n += 1 }; goal n == 2 }";
    let folder = Folder::with(&[("a.space", space), ("b.space", &space.replace("up", "rise"))]);
    mentions(
        &folder.json(&["check", "a.space", "--against", "b.space"], "ok")["message"],
        "nothing more",
    );
    folder.write("b.space", folder.read("b.space").replace("n == 2", "n == 3"));
    mentions(
        &folder.json(&["check", "a.space", "--against", "b.space"], "failed")["message"],
        "costing 3",
    );
}

#[test]
fn an_unfinished_comparison_is_not_a_pass() {
    Folder::with(&[("a.space", ENDLESS)])
        .json(&["check", "a.space", "--against", "a.space", "--memory-limit", "4M"], "limit");
}
