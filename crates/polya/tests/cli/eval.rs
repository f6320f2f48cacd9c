use serde_json::{Value, json};

use crate::script::{GOOD, TEXT, graph, transcript};
use crate::{Folder, in_repository, mentions};

fn problems() -> Folder {
    let line = |id, kind, expect: Value| {
        json!({"id": id, "kind": kind, "text": TEXT, "expect": expect}).to_string()
    };
    let lines = [
        line("a", "easy", json!({"status": "solved", "cost": 3})),
        line("b", "trap", json!({"status": "solved", "cost": 4})),
        line("c", "trap", json!({"status": "unsolvable"})),
    ];
    Folder::with(&[("set.jsonl", &lines.join("\n"))])
}

fn verdicts(report: &Value) -> Vec<&str> {
    report["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| one["verdict"].as_str().unwrap())
        .collect()
}

#[test]
fn scores_by_kind_and_resumes_after_a_failure() {
    let folder = problems();
    let arguments = ["eval", "set.jsonl", "--model", "replay:runs", "-o", "results.jsonl"];
    folder.write("runs/a.jsonl", graph(&[]));
    mentions(&folder.json(&arguments, "error")["message"], "Stopped at `b`");
    std::fs::remove_file(folder.path("runs/a.jsonl")).unwrap();
    folder.write("runs/b.jsonl", graph(&[]));
    folder.write("runs/c.jsonl", graph(&[("knowns", "CANNOT: unclear")]));
    let report = folder.json(&arguments, "failed");
    assert_eq!(verdicts(&report), ["right", "wrong", "declined"]);
    let (traps, all) = (&report["scores"][1], &report["scores"][2]);
    assert_eq!((&traps["kind"], &traps["wrong_without_doubt"]), (&json!("trap"), &json!(1)));
    assert_eq!((&all["calls"], &all["median_calls"]), (&json!(16), &json!(7)));
    assert!(folder.text(&arguments).0.contains("Median calls"));
}

#[test]
fn the_baselines_take_one_call_and_the_embedded_reader_none() {
    let folder = problems();
    for (id, answer) in
        [("a", "So.\n**ANSWER: 3**"), ("b", "I give up."), ("c", "ANSWER: unsolvable")]
    {
        folder.write(
            &format!("runs/{id}.jsonl"),
            transcript(&[("one-shot", GOOD), ("direct", answer)]),
        );
    }
    let run = |analysis, status| {
        folder.json(
            &["eval", "set.jsonl", "--model=replay:runs", "--analysis", analysis, "-o", "r.jsonl"],
            status,
        )
    };
    assert_eq!(verdicts(&run("one-shot", "failed")), ["right", "wrong", "wrong"]);
    assert_eq!(verdicts(&run("direct", "ok")), ["right", "declined", "right"]);
    assert_eq!(run("embedded", "ok")["scores"][2]["calls"], 0);
}

#[test]
fn manual_mode_writes_a_prompt_for_every_problem_at_once() {
    let folder = problems();
    mentions(
        &folder.json(&["eval", "set.jsonl", "--model=manual:chat"], "declined")["message"],
        "3 problems",
    );
    assert!(folder.read("chat/c/01-reuse.prompt.txt").contains(TEXT));
}

#[test]
fn a_bad_line_is_named_and_another_file_is_never_taken_for_results() {
    let folder = problems();
    let set = folder.read("set.jsonl");
    folder.json(&["eval", "set.jsonl", "-o", "set.jsonl"], "error");
    assert_eq!(folder.read("set.jsonl"), set);
    folder.write("set.jsonl", set.replace("\"cost\":4", "\"cots\":4"));
    assert_eq!(folder.json(&["eval", "set.jsonl"], "error")["diagnostics"][0]["line"], 2);
}

#[test]
fn a_capable_models_recorded_replies_give_the_known_answers() {
    let path = |name: &str| in_repository(&format!("benches/analyst/{name}")).display().to_string();
    let model = format!("replay:{}", path("replies"));
    let report =
        Folder::with(&[]).json(&["eval", &path("problems.jsonl"), "--model", &model], "ok");
    let all = &report["scores"][3];
    assert_eq!((&all["right"], &all["right_with_doubt"]), (&json!(28), &json!(0)), "{report:#}");
}

#[test]
fn its_recorded_reviews_mend_every_seeded_fault() {
    let path = |name: &str| in_repository(&format!("benches/analyst/{name}"));
    let problems = std::fs::read_to_string(path("problems.jsonl")).unwrap();
    let seeded: Vec<&str> = problems.lines().filter(|line| !line.contains("paper-")).collect();
    let model = format!("replay:{}", path("seeded").display());
    let report = Folder::with(&[("set.jsonl", &seeded.join("\n"))])
        .json(&["eval", "set.jsonl", "--model", &model], "ok");
    let all = &report["scores"][2];
    assert_eq!((&all["right"], &all["median_calls"]), (&json!(22), &json!(9)), "{report:#}");
}
