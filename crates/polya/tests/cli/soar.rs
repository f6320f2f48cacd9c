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

/// Standard output, standard error and the exit code.
fn piped(folder: &Folder, arguments: &[&str], commands: &str) -> (String, String, i32) {
    folder.write("commands", commands);
    let input = std::fs::File::open(folder.path("commands")).unwrap();
    let output = folder.command(arguments).stdin(input).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (text(output.stdout), text(output.stderr), output.status.code().unwrap())
}

#[test]
fn the_shell_takes_commands_from_a_pipe() {
    let folder = Folder::with(&[]);
    let commands = "sp {hello\n  (state <s> ^superstate nil)\n  --> (write hi)}\n\
        echo a; run 1; echo b\nprnit s1\nsave agent kept.soar\nexit\necho never\n";
    let (text, errors, code) = piped(&folder, &["soar"], commands);
    assert_eq!(
        text,
        "a\nhi\n     1:    ==>S: S2 (state no-change)\n\
         --> 1 decision made. 1 rule fired. Next: application phase.\nb\nSaved 1 rule to kept.soar.\n"
    );
    assert!(errors.contains("did you mean `print`?") && code == 2, "{errors}");

    let (text, errors, code) = piped(&folder, &["soar", "kept.soar", "--shell"], "print --all");
    assert_eq!((&*text, &*errors, code), ("Total: 1 production sourced.\nhello\n", "", 0));
    assert!(piped(&folder, &["soar"], "sp {open").1.contains("never closed"));
    assert_eq!(run(&folder, &[]).1, 2);
}

#[test]
fn init_starts_the_eaters_game_again() {
    let arguments = ["eaters", "value", "--shell", "--before", "trace 0"];
    let (text, ..) = piped(&Folder::with(&[]), &arguments, "run 9\nsoar init; srand 1; run 2\n");
    let scores: Vec<_> = text.lines().filter(|line| line.starts_with("Score")).collect();
    assert!(scores.len() == 3 && scores[0] == scores[2] && scores[0] != scores[1], "{text}");
}

#[test]
fn a_misspelt_attribute_is_warned_of_with_its_place() {
    let rules = "sp {a (state <s> ^superstate nil) --> (<s> ^ready yes)}\n\nsp {b (state <s> ^raedy) --> (halt)}";
    let (_, errors) = Folder::with(&[("a.soar", rules)]).text(&["soar", "a.soar"]);
    assert_eq!(
        errors,
        "warning: a.soar:3: b tests ^raedy, which no rule creates; did you mean ^ready?\n"
    );
}

#[test]
fn long_term_memories_outlast_the_program() {
    let agent = "smem --set database file; smem --set path facts.db";
    let folder = Folder::with(&[("agent.soar", agent)]);
    let after = |command| run(&folder, &["agent.soar", "--decisions", "0", "--after", command]);
    after("smem --add {(@home ^rooms 3)}; smem --export facts.soar");
    assert_eq!(after("smem --export facts.db").1, 2);
    assert_eq!(piped(&folder, &["soar"], "save agent facts.db").2, 2);
    assert_eq!(after("print @home").0["after"][0], "(@1 ^rooms 3 [+0.000])\n");
    assert_eq!(after("smem --clear; source facts.soar; smem --stats edges").0["after"][0], "1\n");
    folder.write("facts.db", "not a database");
    let (report, code) = after("print @");
    assert_eq!((code, &report["diagnostics"][0]["line"]), (2, &json!(1)));
}
