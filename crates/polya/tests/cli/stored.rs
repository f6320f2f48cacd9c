//! Files that version 1 of each format wrote. They must open in every later release, so they are
//! never written again. Journals, transcripts and Soar's memories have theirs beside their code.

use crate::{Folder, JUGS, in_repository, mentions};

fn stored() -> Folder {
    let folder = Folder::with(&[("other.space", JUGS)]);
    for file in in_repository("crates/polya/tests/version-1").read_dir().unwrap().flatten() {
        folder.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    folder
}

#[test]
fn a_saved_space() {
    let folder = stored();
    let text = folder.read("pails.space");
    assert_eq!(folder.json(&["solve", "pails.space"], "solved")["cost"], 8);
    folder.write("data/polya/library/kept.space", folder.read("exported.space"));
    folder.write("a.space", "use \"kept\"\nproblem p: jugs { Jug = [a, b]; target = 2 gallon; capacity = [3 gallon, 5 gallon]; amount = 0; tap = True; drain = True }");
    assert_eq!(folder.json(&["solve", "a.space"], "solved")["cost"], 2);
    folder.write("later.space", text.replace("notation 1", "notation 2"));
    for command in ["solve", "fmt"] {
        mentions(&folder.json(&[command, "later.space"], "error"), "upgrade polya");
    }
    let pails = in_repository("examples/pails.txt");
    let space = &folder.json(&["formulate", pails.to_str().unwrap()], "ok")["space"];
    assert_eq!(space.as_str().unwrap().lines().next(), text.lines().next());
}

#[test]
fn knowledge() {
    let folder = stored();
    let before = folder.read("knowledge.soar");
    folder.json(
        &["solve", "other.space", "--method", "soar", "--knowledge", "knowledge.soar"],
        "solved",
    );
    let (_, section) = before.split_once("\n# agent").unwrap();
    let after = folder.read("knowledge.soar");
    assert!(section.contains("sp {") && after.contains(section) && after.len() > before.len());
}

#[test]
fn a_conversation_that_was_killed() {
    let folder = stored();
    folder.write("said", "Where is the green crate?\nWhy did you pick it up?");
    let mut talk = folder.command(&["talk", "warehouse", "--session", "conversation.json"]);
    let output = talk.stdin(std::fs::File::open(folder.path("said")).unwrap()).output().unwrap();
    let replies = String::from_utf8(output.stdout).unwrap();
    assert!(
        replies.starts_with("In the office.") && replies.contains("To put the green"),
        "{replies}"
    );
}

#[test]
fn results_of_a_batch_and_of_an_evaluation() {
    let folder = stored();
    let before = ["jobs.results.jsonl", "scores.jsonl"].map(|name| folder.read(name));
    folder.json(&["batch", "jobs.jsonl"], "ok");
    // What a crash leaves of a line is dropped.
    folder.write("scores.jsonl", before[1].clone() + "{\"key\":\"12");
    folder.json(&["eval", "jobs.jsonl", "-o", "scores.jsonl"], "ok");
    assert_eq!(["jobs.results.jsonl", "scores.jsonl"].map(|name| folder.read(name)), before);
}
