//! `polya soar`.

use serde_json::{Value, json};

use crate::{Folder, in_repository};

fn run(folder: &Folder, arguments: &[&str]) -> (Value, i32) {
    let output = folder.command(&[&["soar", "--json"], arguments].concat()).output().unwrap();
    (serde_json::from_slice(&output.stdout).unwrap(), output.status.code().unwrap())
}

#[test]
fn an_agent_runs_learns_and_reports() {
    let (folder, agent) =
        (Folder::with(&[]), in_repository("crates/soar/agents/blocks-look-ahead.soar"));
    let agent = agent.to_str().unwrap();
    let (text, errors) = folder.text(&["soar", agent]);
    assert!(
        text.starts_with("C onto table\nB onto C\nA onto B\nAfter ") && errors.is_empty(),
        "{text}{errors}"
    );

    let (first, _) =
        run(&folder, &[agent, "--before", "chunk always", "--after", "print --full --chunks"]);
    folder
        .write("learned.soar", first["after"][0].as_str().unwrap().replace("{chunk", "{expected"));
    let again = ["--before", "chunk always; run; soar init", "--expected-rules", "learned.soar"];
    let (second, code) =
        run(&folder, &[&[agent, "--trace", "--firing-counts"], &again[..]].concat());
    assert_eq!(
        (code, &second["halted"], &second["selections"]),
        (0, &json!(true), &json!(["move", "move", "move"]))
    );
    assert_eq!(second["expected_rules_matched"], first["chunks_learned"]);
    assert_eq!(second["firing_counts"]["blocks*apply*move"], 3);
}

#[test]
fn an_error_names_its_file_and_line() {
    let folder = Folder::with(&[
        ("main.soar", "pushd rules\nsource bad.soar\npopd\n"),
        (
            "rules/bad.soar",
            "sp {fine (state <s> ^a b) --> (halt)}\nsp {bad (state <s> ^a b)\n --> (<t> ^a b)}",
        ),
    ]);
    let (report, code) = run(&folder, &["main.soar"]);
    assert_eq!((code, &report["diagnostics"][0]["line"]), (2, &json!(3)));
    assert!(report["error"].as_str().unwrap().contains("bad.soar:3:7: in bad: `<t>`"), "{report}");
    assert_eq!(run(&folder, &["missing.soar"]).1, 2);
}

#[test]
fn an_endless_agent_stops_at_a_limit() {
    let rules = "sp {again (state <s> ^superstate nil -^operator.name again) --> (<s> ^operator.name again) (write |again and again|)}";
    let folder = Folder::with(&[("endless.soar", rules)]);
    for (flag, value, limit) in
        [("--time-limit", "0.05", "time"), ("--memory-limit", "2M", "memory")]
    {
        let (report, code) = run(&folder, &["endless.soar", flag, value]);
        assert_eq!((code, &report["limit"]), (3, &json!(limit)));
    }
}
