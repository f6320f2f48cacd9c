//! `polya act --env`, against shell scripts that behave and misbehave.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::act::entries;
use crate::{Folder, mentions};

const STEPS: &str = "problem steps {
    state at: 0..3 = 0
    operator step(to: 1..3) { require to == at + 1; at = to }
    operator leap() { require at == 1; at = 3; cost 10 }
    goal at == 3 }";

/// It reports no state, and logs each action that it carries out. On the action `[2]` it first
/// runs `second`, if there is such a file. It answers queries from its log.
const SCRIPT: &str = r#"
touch log
while read -r line; do
  id=$(echo "$line" | sed 's/.*"id":"\([^"]*\)".*/\1/')
  status=done
  case $line in
    *'"observe"'*) echo '{"state": {}}'; continue ;;
    *'"query"'*) grep -q "$id" log || status=not-started; [ -e forgetful ] && status=unknown ;;
    *) case $line in *'[2]'*) [ -e second ] && . ./second ;; esac
       [ $status = done ] && echo "$line" >> log ;;
  esac
  echo "{\"id\": \"$id\", \"status\": \"$status\", \"message\": \"jammed\"}"
done"#;

const ACT: [&str; 6] = ["act", "steps.space", "--env", "sh env.sh", "--journal", "journal"];

fn folder(second: &str) -> Folder {
    Folder::with(&[("steps.space", STEPS), ("env.sh", SCRIPT), ("second", second)])
}

fn lines(folder: &Folder, file: &str) -> Vec<Value> {
    folder.read(file).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The argument of each action that the environment has carried out.
fn carried_out(folder: &Folder) -> Value {
    lines(folder, "log").iter().map(|action| action["args"][0].clone()).collect()
}

#[test]
fn a_failed_action_is_tried_again_and_then_avoided() {
    let once = folder("rm second; status=failed");
    assert_eq!(entries(&once.json(&ACT, "ok"), "fail"), ["step(2)"]);
    assert_eq!(carried_out(&once), json!([1, 2, 3]));

    let always = folder("status=failed");
    let report = always.json(&ACT, "ok");
    assert_eq!(
        report["actions"],
        json!(["(step 1)", "(step 2)", "(step 2)", "(step 2)", "(leap)"])
    );
    let ids = lines(&always, "journal")
        .into_iter()
        .filter_map(|line| line["action"]["id"].as_str().map(String::from));
    assert_eq!(ids.collect::<std::collections::HashSet<_>>().len(), 5);

    let blocked = folder("status=failed");
    blocked.write("steps.space", STEPS.replace("at == 1;", "False;"));
    let report = blocked.json(&ACT, "failed");
    mentions(&report["message"], "step(2) kept failing");
    assert!(entries(&report, "drop").is_empty(), "it is not impossible");
}

#[test]
fn an_environment_that_hangs_dies_or_prints_rubbish_leaves_a_journal_that_resumes() {
    for (misdeed, words) in [
        ("read -r never", "did not answer `act` within 2 s"),
        ("echo 'disk on fire' >&2; exit 7", "disk on fire"),
        ("echo 'Segmentation fault'; exit", "`Segmentation fault`, which is not a JSON object"),
        ("printf '\\377\\376\\n'; exit", "not a JSON object"),
        (r#"echo '{"id": "other", "status": "done"}'; exit"#, "lacks the action's"),
        (r#"echo "{\"id\": \"$id\"}"; exit"#, "lacks a"),
    ] {
        let folder = folder(&format!("rm second; {misdeed} || exit"));
        let timeout = if misdeed.starts_with("read") { "2" } else { "30" };
        let report = folder.json(&[&ACT[..], &["--timeout", timeout]].concat(), "error");
        mentions(&report["message"], words);
        mentions(&report["message"], "not known whether step(2)");
        assert_eq!(lines(&folder, "journal").last().unwrap()["action"], report["unconfirmed"]);
        assert_eq!(folder.json(&ACT, "ok")["actions"], json!(["(step 2)", "(step 3)"]));
        assert_eq!(carried_out(&folder), json!([1, 2, 3]));
    }
}

/// A run that is killed outright once the environment has carried out its second action.
fn killed() -> Folder {
    let folder = folder(r#"rm second; echo "$line" >> log; kill -9 $PPID; exit"#);
    let status = folder.command(&ACT).stdout(Stdio::null()).status().unwrap();
    assert_eq!((status.code(), carried_out(&folder)), (None, json!([1, 2])));
    folder
}

#[test]
fn a_killed_run_asks_and_repeats_nothing() {
    let folder = killed();
    folder.write("journal", folder.read("journal") + r#"{"type":"do"#);
    let report = folder.json(&ACT, "ok");
    assert_eq!(
        [entries(&report, "confirm"), entries(&report, "adopt")],
        [["step(2)"], ["goal resumed"]]
    );
    assert_eq!(folder.json(&ACT, "ok")["actions"], json!([]));
    assert_eq!(carried_out(&folder), json!([1, 2, 3]));
}

#[test]
fn if_the_environment_cannot_say_the_user_must() {
    let folder = killed();
    folder.write("forgetful", "");
    let journal = folder.read("journal");
    mentions(&folder.json(&ACT, "error")["message"], "--unconfirmed");
    assert_eq!((folder.read("journal"), carried_out(&folder)), (journal, json!([1, 2])));
    folder.json(&[&ACT[..], &["--unconfirmed", "done"]].concat(), "ok");
    assert_eq!(carried_out(&folder), json!([1, 2, 3]));
}

#[test]
fn a_journal_of_version_1_resumes() {
    let folder = folder(":");
    folder.write("journal", include_str!("../journals/version-1.jsonl"));
    assert_eq!(folder.json(&ACT, "ok")["actions"], json!(["(step 2)", "(step 3)"]));
}

#[test]
fn a_journal_is_not_shared_and_no_other_file_is_taken_for_one() {
    let second = format!(
        "rm second; '{}' act steps.space --env true --journal journal 2> rival",
        env!("CARGO_BIN_EXE_polya")
    );
    let folder = folder(&second);
    folder.json(&ACT, "ok");
    assert!(folder.read("rival").contains("another run has it open"));
    mentions(&folder.json(&[&ACT[..5], &["steps.space"]].concat(), "error"), "not a journal");
    assert_eq!(folder.read("steps.space"), STEPS);
}

#[test]
fn observations_are_read_in_every_form_and_bad_ones_are_named() {
    let space = "problem p { type T = [a, b]
        state level[T]: 0..9 litre = 0; state seen: set[T] = {}; state road[T, T]: bool = False
        state pair: (T, int)? = None
        operator fill(t: T) { require road[a, t]; level[t] = 9 litre }
        goal level[b] == 5/2 litre and level[a] == 1/3 litre and seen == {a} and road[a, b] and road[b, a] and pair == (b, -2) }";
    let observe = |state: &str, status| {
        let script = format!("while read -r line; do echo '{{\"state\": {state}}}'; done");
        let folder = Folder::with(&[("p.space", space), ("env.sh", &script)]);
        folder.json(&["act", "p.space", "--env", "sh env.sh"], status)
    };
    let state = r#"{"level": {"b": 2.5}, "level[a]": "1/3", "seen": ["a"], "road": {"a": {"b": true}}, "road[b, a]": true, "pair": ["b", -2]}"#;
    let report = observe(state, "ok");
    assert_eq!(
        (&report["state"]["level[a]"], &report["state"]["level[b]"]),
        (&json!("1/3"), &json!(2.5))
    );
    for (state, words) in [
        (r#"{"levle": {"a": 1}}"#, "is it `level`?"),
        (r#"{"level": {"c": 1}}"#, "no such key"),
        (r#"{"level": {"a": 10}}"#, "`level[a]` as 10"),
        (r#"{"level": 1}"#, "without an object"),
        ("[]", "lacks a"),
    ] {
        mentions(&observe(state, "error")["message"], words);
    }
}

#[test]
fn an_action_that_is_said_to_work_and_does_not_is_not_repeated_for_ever() {
    let folder = folder(":");
    folder.write("env.sh", SCRIPT.replace(r#"{"state": {}}"#, r#"{"state": {"at": 0}}"#));
    assert_eq!(folder.json(&ACT, "failed")["actions"].as_array().unwrap().len(), 3);
}

#[test]
fn it_waits_for_an_event_that_would_help() {
    let space = "problem door { state open: bool = False; state inside: bool = False
        operator enter() { require open; inside = True }
        event unlock() { open = True }
        goal inside }";
    let state =
        r#"n=$((n+1)); [ $n -gt 3 ] && open=true; echo "{\"state\": {\"open\": ${open:-false}}}""#;
    let script = SCRIPT.replace(r#"echo '{"state": {}}'"#, state);
    let folder = Folder::with(&[("door.space", space), ("env.sh", &script)]);
    let act = ["act", "door.space", "--env", "sh env.sh", "--poll", "0"];
    let report = folder.json(&act, "ok");
    assert_eq!(entries(&report, "decline"), ["goal no-plan"]);
    assert_eq!(report["actions"], json!(["(enter)"]));
    assert_eq!(folder.json(&[&act[..], &["--steps", "1"]].concat(), "limit")["actions"], json!([]));
}

/// An environment that does as it is told, and always reports this state.
fn reporting(space: &str, state: &str) -> Folder {
    let script = SCRIPT.replace(r#"{"state": {}}"#, &format!(r#"{{"state": {state}}}"#));
    Folder::with(&[("steps.space", space), ("env.sh", &script)])
}

#[test]
fn a_run_is_judged_by_its_task_also_after_it_resumes() {
    let with =
        |more: &str| STEPS.replace("goal", &format!("state hot: bool = False; {more}\ngoal"));
    for (more, state, words) in [
        ("illegal hot", r#"{"hot": true, "at": 3}"#, "Met an illegal state at time 0"),
        ("task t { reach at == 3; keep not hot }", r#"{"hot": true, "at": 3}"#, "Lost the task t"),
        ("task t { reach at == 3; deadline 1 }", "{}", "Lost the task t at time 2"),
        ("task t { reach hot }", "{}", "Fell short"),
    ] {
        let folder = reporting(&with(more), state);
        mentions(&folder.json(&ACT, "failed")["message"], words);
        folder.write("env.sh", SCRIPT.replace(r#"{"state": {}}"#, r#"{"state": {"hot": false}}"#));
        mentions(&folder.json(&ACT, "failed")["message"], words);
    }
    reporting(&with("task t { reach at == 3; keep not hot; deadline 3 }"), "{}").json(&ACT, "ok");
}

#[test]
fn success_that_was_not_seen_is_not_called_certain() {
    let space = STEPS.replace("0..3 = 0", "0..3 = one of {3: 9, 0: 1}");
    let report = reporting(&space, "{}").json(&ACT, "ok");
    mentions(&report["message"], "as far as it can tell");
    mentions(&report["warnings"][0], "`at`");
    assert_eq!(reporting(&space, r#"{"at": 3}"#).json(&ACT, "ok")["warnings"], json!([]));
}

#[test]
fn a_journal_is_for_one_instance_but_outlives_a_mended_operator() {
    let folder = killed();
    for other in [STEPS.replace("3 = 0", "3 = 1"), STEPS.replace("goal", "given n: int = 1; goal")]
    {
        folder.write("steps.space", other);
        mentions(&folder.json(&ACT, "error")["message"], "other givens or another start");
    }
    folder.write("steps.space", STEPS.replace("cost 10", "cost 20"));
    assert_eq!(folder.json(&ACT, "ok")["actions"], json!(["(step 3)"]));
}

#[test]
fn an_agentspeak_action_that_is_not_started_fails_once() {
    let folder = folder("status=not-started");
    folder.write("a.asl", "!g. +!g <- step(2). -!g[error_msg(M)] <- .print(M).");
    let report = folder.json(&["act", "a.asl", "--env", "sh env.sh"], "ok");
    mentions(&report["output"][0], "it was not started");
}
