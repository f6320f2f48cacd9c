//! `polya talk`. The conversation itself is tested in the `dialogue` crate.

use std::io::Write;
use std::process::{Output, Stdio};

use crate::{Folder, JUGS, mentions, report};

fn talk(folder: &Folder, arguments: &[&str], lines: impl AsRef<[u8]>) -> Output {
    let mut command = folder.command(&[&["talk"], arguments].concat());
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A run that is refused reads nothing.
    let _ = child.stdin.take().unwrap().write_all(lines.as_ref());
    child.wait_with_output().unwrap()
}

#[test]
fn a_pipe_gets_a_line_for_a_line_or_the_turns_as_json() {
    let (folder, lines) = (
        Folder::with(&[("jugs.space", JUGS)]),
        "\u{feff}Fill the biggest jug.\r\n\r\nHow much water is in it?",
    );
    let replies = ["OK.", "By \"it\", I assume you mean the large jug. 5 gallons."];
    assert_eq!(
        String::from_utf8(talk(&folder, &["jugs.space"], lines).stdout).unwrap(),
        replies.join("\n") + "\n"
    );
    let turns = &report(&talk(&folder, &["jugs.space", "--json"], lines), "ok")["turns"];
    assert_eq!(
        (&turns[0]["said"], &turns[1]["reply"]),
        (&"Fill the biggest jug.".into(), &replies[1].into())
    );
    assert_eq!(turns[0]["actions"][0], "Fill the large.");
    let old_endings = talk(&folder, &["jugs.space", "--json"], lines.replace('\n', ""));
    assert_eq!(&report(&old_endings, "ok")["turns"], turns);
}

#[test]
fn the_built_in_worlds_are_drawn_and_can_be_used() {
    let own = "use \"shrdlu\"\nproblem one: shrdlu { Piece = [a]; shape = [block]; colour = [white]\n\
        width = [1, 9, 3]; depth = [1, 9, 3]; height = [1, 1, 2]; first_home = [(0, 0)] }";
    let folder = Folder::with(&[("own.space", own)]);
    for (world, drawn) in [
        ("shrdlu", "/green\\"),
        ("seaworld", "HOMER↑"),
        ("warehouse", "[locked]"),
        ("own.space", "white"),
    ] {
        let output = talk(&folder, &[world, "--draw"], "");
        assert!(String::from_utf8_lossy(&output.stdout).contains(drawn), "{output:?}");
    }
    mentions(
        &report(&talk(&folder, &["shrdlo", "--json"], ""), "error")["message"],
        "shrdlu, seaworld",
    );
}

#[test]
fn a_session_is_resumed_and_a_foreign_file_is_left_alone() {
    let folder = Folder::with(&[("notes.txt", "mine")]);
    let arguments = ["warehouse", "--json", "--session", "talk.json"];
    report(&talk(&folder, &arguments, "Bring the green crate to the office."), "ok");
    let second = report(&talk(&folder, &arguments, "Why did you open the office?"), "ok");
    assert_eq!(second["turns"][0]["reply"], "To put the green crate in the office.");
    let refused = report(
        &talk(&folder, &["warehouse", "--json", "--session", "notes.txt"], "Hello"),
        "error",
    );
    mentions(&refused["message"], "left as it is");
    assert_eq!(folder.read("notes.txt"), "mine");
}

#[test]
fn a_model_only_rewords() {
    let replies =
        ["Pick up the blue block.", "Yes, it is holding it.", "[the blue block is in the box]"];
    let line =
        |reply| serde_json::json!({ "node": "paraphrase", "reply": reply }).to_string() + "\n";
    let folder = Folder::with(&[(
        "model.jsonl",
        &format!("{{\"polya_transcript\":1}}\n{}", replies.map(line).concat()),
    )]);
    let lines =
        "Hoist the azure block\nGot it, mate?\nWhat are you holding?\nZap it\nIs it in the box?";
    let turns = &report(
        &talk(&folder, &["shrdlu", "--json", "--model", "replay:model.jsonl"], lines),
        "ok",
    )["turns"];
    assert_eq!(turns[0]["reply"], "I take that to mean \"Pick up the blue block.\" OK.");
    assert_eq!(turns[0]["paraphrase"], replies[0]);
    mentions(&turns[1]["reply"], "I don't know the word");
    assert_eq!(turns[2]["reply"], "The blue block.");
    mentions(&turns[4]["reply"], "No.");
}
