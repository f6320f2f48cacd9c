//! Formulate once, solve many.

use serde_json::json;

use crate::script::{TEXT, scripted, transcript};
use crate::{Folder, mentions};

#[test]
fn a_saved_space_serves_another_text_in_one_call() {
    let folder = scripted(&[]);
    mentions(&folder.asking(&["formulate", TEXT, "--save"], "ok")["message"], "--using count");
    let first = folder.read("data/polya/library/count.space");
    mentions(&folder.asking(&["formulate", TEXT, "--save"], "ok")["message"], "--using count_2");
    folder.asking(&["formulate", TEXT, "--save=count"], "error");
    assert_eq!(folder.read("data/polya/library/count.space"), first);

    let reply = "```\nproblem q: count_2 {\n  last = 9\n  n = 1\n}\n```\nUNDERSTOOD: From one.";
    folder.write("model.jsonl", transcript(&[("instance", reply)]));
    let report = folder
        .asking(&["solve", "Count from 1 to three, never past 9.", "--using", "count_2"], "solved");
    assert_eq!(
        (&report["cost"], &report["calls"], &report["doubts"]),
        (&json!(2), &json!(1), &json!([]))
    );
    let by_file = "data/polya/library/count_2.space";
    let report = folder.asking(
        &["solve", "Count from 1 to three, never past 9 or 12.", "--using", by_file],
        "solved",
    );
    mentions(&report["doubts"], "12");
}

#[test]
fn a_doubt_stays_with_the_saved_space() {
    let folder = scripted(&[("walk", "FAULT: too soon"), ("revise", "UNCHANGED")]);
    folder.asking(&["formulate", TEXT, "--save", "-o", "out.space"], "ok");
    mentions(&folder.json(&["solve", "out.space"], "solved")["doubts"], "too soon");
    folder.write(
        "model.jsonl",
        transcript(&[("instance", "```\nproblem q: count { last = 3 }\n```")]),
    );
    mentions(&folder.asking(&["solve", TEXT, "--using", "count"], "solved")["doubts"], "too soon");
}

#[test]
fn a_file_may_have_the_name_of_the_space_that_it_uses() {
    Folder::with(&[("jugs.space", crate::JUGS)]).json(&["solve", "jugs.space"], "solved");
}

#[test]
fn a_text_that_does_not_fit_the_space_is_declined() {
    let folder = Folder::with(&[("model.jsonl", &transcript(&[("instance", "CANNOT: no jugs")]))]);
    mentions(&folder.asking(&["solve", TEXT, "--using", "jugs"], "declined")["message"], "no jugs");
    mentions(&folder.asking(&["solve", TEXT, "--using", "jgus"], "error")["message"], "`jugs`");
    let pails = crate::in_repository("examples/pails.txt").display().to_string();
    folder.json(&["solve", &pails, "--using", "jugs"], "solved");
    folder.json(&["solve", &pails, "--using", "hanoi"], "declined");
}
