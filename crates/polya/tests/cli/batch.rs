//! `polya batch`.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{ENDLESS, Folder, JUGS, mentions};

fn lines(jobs: &[Value]) -> String {
    jobs.iter().map(|job| format!("{job}\n")).collect()
}

fn rows(folder: &Folder) -> Vec<Value> {
    folder
        .read("jobs.results.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn each_job_has_its_own_limits_and_only_what_changed_runs_again() {
    let jobs = lines(&[
        json!({"id": "=jugs", "file": "jugs.space", "sweep": {"set.target": ["4 gallon", "6 gallon"]}}),
        json!({"id": "endless", "text": ENDLESS, "time_limit": 0.2}),
        json!({"id": "scored", "file": "jugs.space", "expect": {"status": "solved", "cost": 6}}),
        json!({"id": "run", "command": "act", "file": "jugs.space"}),
    ]);
    let (folder, arguments) = (
        Folder::with(&[("jugs.space", JUGS), ("jobs.jsonl", &jobs)]),
        ["batch", "jobs.jsonl", "-o", "jobs.csv"],
    );
    assert_eq!(folder.json(&arguments, "ok")["ran"], 5);
    let statuses = Vec::from_iter(rows(&folder).iter().map(|row| row["status"].clone()));
    assert_eq!(statuses, ["solved", "unsolvable", "limit", "solved", "ok"]);
    assert!(folder.read("jobs.csv").contains("\r\n'=jugs[set.target=4 gallon],"));
    assert_eq!(folder.json(&arguments, "ok")["ran"], 0);
    folder.write("jugs.space", JUGS.replace("target = 4", "target = 2"));
    let again = folder.json(&arguments, "failed");
    assert_eq!((&again["ran"], &rows(&folder)[3]["verdict"]), (&4.into(), &"wrong".into()));
    assert_eq!(folder.read("jobs.results.jsonl.old").lines().count(), 4);
}

#[test]
fn a_killed_batch_goes_on_where_it_was() {
    let jobs = lines(&[
        json!({"text": ENDLESS, "time_limit": 0.2, "sweep": {"_round": {"from": 1, "to": 6}}}),
    ]);
    let (folder, arguments) = (
        Folder::with(&[("jobs.jsonl", &jobs), ("jobs.results.jsonl", "")]),
        ["batch", "jobs.jsonl", "-j", "1"],
    );
    let mut child = folder.command(&arguments).spawn().unwrap();
    while !folder.read("jobs.results.jsonl").contains('\n') && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let _ = (child.kill(), child.wait());
    let kept = rows(&folder).len();
    folder.write(
        "jobs.results.jsonl",
        folder.read("jobs.results.jsonl") + r#"{"polya_batch":1,"id":"to"#,
    );
    let report = folder.json(&arguments, "ok");
    assert_eq!(
        (&report["reused"], &report["ran"], rows(&folder).len()),
        (&kept.into(), &(6 - kept).into(), 6)
    );
}

#[test]
fn bad_lines_run_nothing_and_a_foreign_file_is_left_alone() {
    let bad = "{\"text\": \"x\", \"time_limt\": 1}\n{\"file\": \n{\"text\": \"x\", \"seed\": 1}\n";
    let folder = Folder::with(&[
        ("bad.jsonl", bad),
        ("jobs.jsonl", &lines(&[json!({"text": JUGS})])),
        ("notes", "mine\n"),
    ]);
    let errors = &folder.json(&["batch", "bad.jsonl"], "error")["diagnostics"];
    mentions(&errors[0], "did you mean `time_limit`");
    assert_eq!((&errors[1]["line"], &errors[2]["column"]), (&2.into(), &15.into()));
    mentions(
        &folder.json(&["batch", "jobs.jsonl", "-o", "notes"], "error")["message"],
        "will not write here",
    );
    assert_eq!(folder.read("notes"), "mine\n");
}
