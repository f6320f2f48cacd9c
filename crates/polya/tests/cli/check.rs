use serde_json::json;

use crate::{ENDLESS, Folder, in_repository, mentions};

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
            assert_eq!(report["diagnostics"], json!([]), "{space:?}");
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
