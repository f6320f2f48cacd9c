use std::fs;
use std::path::Path;

use polya_llm::{Error, LanguageModel, Settings, open_with, record};

use crate::openai::completion;
use crate::server::Server;
use crate::{KEY, ask, assert_fails, settings};

const FIXTURE: &str = r#"{"polya_transcript":1,"note":"model-written"}
{"node":"repair","reply":"first"}

{"node":"operators","reply":"only"}
{"node":"repair","reply":"second"}
"#;

fn replay(path: &Path) -> Result<Box<dyn LanguageModel>, Error> {
    open_with(&format!("replay:{}", path.display()), &Settings::default())
}

fn file(text: &str) -> (tempfile::TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.jsonl");
    fs::write(&path, text).unwrap();
    (folder, path)
}

#[test]
fn replies_are_matched_by_node_in_order() {
    let (_folder, path) = file(FIXTURE);
    let mut model = replay(&path).unwrap();
    for (node, text) in [("operators", "only"), ("repair", "first"), ("repair", "second")] {
        assert_eq!(ask(&mut *model, node, "any").unwrap().text, text);
    }
    assert_fails!(ask(&mut *model, "repair", "any"), Transcript, "reply 3 of step `repair`");
}

#[test]
fn a_reply_is_saved_at_once_without_keys_and_survives_a_later_failure() {
    let (folder, path) = file("old");
    let server = Server::start([completion("a\n\"é\"\u{7f}", "stop")]);
    let model = open_with("openai:m", &settings(&server.url)).unwrap();
    let mut model = record(model, &path).unwrap();
    let reply = ask(&mut *model, "n", &format!("My key is {KEY}")).unwrap();
    assert!(ask(&mut *model, "n", "p").is_err());

    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains(r#""system":"Be brief.","prompt":"My key is [key]""#), "{text}");
    assert_eq!(ask(&mut *replay(&path).unwrap(), "n", "other").unwrap(), reply);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_run_without_a_reply_leaves_the_file_alone() {
    let (folder, path) = file("old");
    let server = Server::start([]);
    let model = || open_with("openai:m", &settings(&server.url)).unwrap();
    assert!(ask(&mut *record(model(), &path).unwrap(), "n", "p").is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_fails!(record(model(), folder.path()), File, "not a regular file");
    assert_fails!(record(model(), &folder.path().join("no/run.jsonl")), File, "cannot write");
}

#[test]
fn recording_a_replay_loses_nothing() {
    let (folder, path) = file(FIXTURE);
    let copy = folder.path().join("copy.jsonl");
    for target in [&folder.path().join("./run.jsonl"), &copy] {
        ask(&mut *record(replay(&path).unwrap(), target).unwrap(), "repair", "p").unwrap();
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), FIXTURE);
    assert_eq!(fs::read_to_string(&copy).unwrap().lines().next(), FIXTURE.lines().next());
}

#[test]
fn a_bad_transcript_says_where_and_why() {
    for (text, words) in [
        ("", "run.jsonl:1: not a transcript"),
        ("\x01\x02\0\0\0", "not a transcript"),
        (&FIXTURE[..FIXTURE.len() - 5], "run.jsonl:5: damaged transcript"),
        (
            &FIXTURE.replace(r#","reply":"only""#, ""),
            ":4: damaged transcript: missing field `reply`",
        ),
        (r#"{"polya_transcript":2,"note":[]}"#, "has version 2"),
    ] {
        assert_fails!(replay(&file(text).1), Transcript, words);
    }
    assert_fails!(replay(Path::new("no/such.jsonl")), File, "cannot read the transcript");
}
