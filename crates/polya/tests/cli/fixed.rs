//! `--analysis fixed`, and the repairs that every analysis shares.

use serde_json::{Value, json};

use crate::script::{GOOD, NOTHING, TEXT, transcript};
use crate::{Folder, in_repository, mentions};

/// A folder whose `model.jsonl` has these replies, and harmless ones for the other nodes.
fn scripted(replies: &[(&str, &str)]) -> Folder {
    let defaults = [
        ("characterise", "A counter."),
        ("refine-problem", "A counter."),
        ("operators", GOOD),
        ("refine-space", "UNCHANGED\nUNDERSTOOD: Count up to three."),
        ("search-control", NOTHING),
        ("test-cases", NOTHING),
    ];
    Folder::with(&[("model.jsonl", &transcript(&[replies, &defaults].concat()))])
}

fn solve(folder: &Folder, status: &str) -> Value {
    let model = ["--analysis=fixed", "--model=replay:model.jsonl", "--transcript=record.jsonl"];
    folder.json(&[&["solve", TEXT][..], &model].concat(), status)
}

#[test]
fn recorded_analyses_by_a_capable_model_give_the_known_answers() {
    let folder = Folder::with(&[]);
    for (name, cost) in [
        ("paper-v-4qt-9gal-6gal", 6),
        ("upgrade-quorum", 33),
        ("brewery", 170),
        ("route-tolls", 49),
    ] {
        let path = |extension: &str| {
            in_repository(&format!("crates/polya/tests/transcripts/fixed/{name}.{extension}"))
                .display()
                .to_string()
        };
        let model = format!("replay:{}", path("jsonl"));
        let report =
            folder.json(&["solve", &path("txt"), "--analysis=fixed", "--model", &model], "solved");
        assert_eq!((&report["cost"], &report["optimal"]), (&json!(cost), &json!(true)));
        assert!(report["understood"].as_array().unwrap().len() >= 3);
        folder.json(
            &["formulate", &path("txt"), "--analysis=fixed", "--model", &model, "-o", "out.space"],
            "ok",
        );
        assert!(folder.json(&["check", "out.space"], "ok")["tests"].is_array());
        assert_eq!(folder.json(&["solve", "out.space"], "solved")["cost"], cost);
    }
}

#[test]
fn diagnostics_and_errors_at_run_time_go_back_to_the_model() {
    let (misspelt, unguarded) = (
        GOOD.replace("n += 1", "m += 1"),
        GOOD.replace("require n < last; ", "").replace("n == 3", "n == 4"),
    );
    let folder = scripted(&[
        ("operators", &misspelt),
        ("operators-repair", &unguarded),
        ("operators-repair", GOOD),
    ]);
    assert_eq!(solve(&folder, "solved")["understood"], json!(["Count up to three."]));
    let record = folder.read("record.jsonl");
    assert!(record.contains("nothing called `m`") && record.contains("would become 4"), "{record}");
}

#[test]
fn rubbish_is_declined_after_a_bounded_number_of_repairs() {
    let rubbish = [
        ("operators", "I like turtles."),
        ("operators-repair", "```\n}{ \u{1b}[2J\n```"),
        ("operators-repair", "```"),
        ("operators-repair", "{}"),
        ("operators-repair", GOOD),
    ];
    mentions(&solve(&scripted(&rubbish), "declined")["message"], "4 attempts");
}

#[test]
fn the_model_may_decline() {
    mentions(
        &solve(&scripted(&[("characterise", "CANNOT: there is no goal.")]), "declined")["message"],
        "there is no goal",
    );
}

#[test]
fn a_reply_cannot_use_a_file() {
    let reply = "```\nuse \"secret.space\"\nproblem p: count {}\n```";
    let folder = scripted(&[("operators", reply), ("operators-repair", GOOD)]);
    folder.write("secret.space", GOOD.replace("```", "").replace("Add one", "Hidden"));
    solve(&folder, "solved");
    assert!(folder.read("record.jsonl").contains("cannot use `secret.space`"));
}

#[test]
fn advice_cannot_smuggle_in_a_rule_and_a_plan_against_it_is_doubted() {
    let folder = scripted(&[
        ("search-control", "```\nillegal n == 2\n```"),
        ("search-control-repair", "```\navoid n == 2\n```"),
    ]);
    let report = solve(&folder, "solved");
    assert_eq!(report["cost"], 3);
    mentions(&report["doubts"], "avoid `n == 2`");
}

#[test]
fn a_failing_test_mends_the_file_or_becomes_a_doubt() {
    let tests = ("test-cases", "```\nexpect legal up()\nexpect cost 2\n```");
    let report = solve(&scripted(&[tests, ("reconcile", "UNCHANGED")]), "solved");
    mentions(&report["doubts"], "expect cost 2");
    let mended = format!("{}\nUNDERSTOOD: Count to two.", GOOD.replace("n == 3", "n == 2"));
    let report = solve(&scripted(&[tests, ("reconcile", &mended)]), "solved");
    assert_eq!(
        (&report["cost"], &report["doubts"], &report["understood"]),
        (&json!(2), &json!([]), &json!(["Count to two."]))
    );
}

#[test]
fn manual_mode_resumes_prompt_by_prompt() {
    let folder = Folder::with(&[]);
    let arguments = ["solve", TEXT, "--analysis=fixed", "--model", "manual:chat"];
    for reply in ["A counter.", "A counter.", GOOD, "UNCHANGED", NOTHING, NOTHING] {
        let waiting = folder.json(&arguments, "declined");
        assert!(folder.read(waiting["prompt_file"].as_str().unwrap()).contains(TEXT));
        folder.write(waiting["reply_file"].as_str().unwrap(), reply);
    }
    assert_eq!(folder.json(&arguments, "solved")["cost"], 3);
}

#[test]
fn the_example_in_the_prompts_is_a_sound_space() {
    let guide =
        std::fs::read_to_string(in_repository("crates/analyst/prompts/notation.md")).unwrap();
    let folder = Folder::with(&[("a.space", guide.split("```").nth(1).unwrap())]);
    assert_eq!(folder.json(&["check", "a.space"], "ok")["diagnostics"], json!([]));
    folder.json(&["solve", "a.space"], "solved");
}
