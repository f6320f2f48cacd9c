use std::fs;
use std::path::Path;

use polya_llm::{Error, Settings, open_with};

use crate::{ask, assert_fails};

/// One run of the program: the replies to `(node, prompt)` in turn.
fn run(folder: &Path, steps: &[(&str, &str)]) -> Result<Vec<String>, Error> {
    let mut model = open_with(&format!("manual:{}", folder.display()), &Settings::default())?;
    steps.iter().map(|(node, prompt)| Ok(ask(&mut *model, node, prompt)?.text)).collect()
}

#[test]
fn each_run_goes_one_reply_further() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("new");
    let steps = [("repair", "One"), ("repair", "Two")];
    let Err(Error::Waiting { prompt, reply }) = run(&folder, &steps) else { panic!("not waiting") };
    assert_eq!(prompt, folder.join("01-repair.prompt.txt"));
    assert_eq!(fs::read_to_string(&prompt).unwrap(), "Be brief.\n\nOne\n");

    fs::write(&reply, " \n").unwrap();
    assert_fails!(run(&folder, &steps), Waiting, "01-repair.reply.txt");
    fs::write(&reply, b"\xff\xfe\xe9\0\r\0\n\0").unwrap();
    fs::write(&prompt, "Be brief.\r\n\r\nOne").unwrap();
    assert_fails!(run(&folder, &steps), Waiting, "02-repair.reply.txt");
    fs::write(folder.join("02-repair.reply.txt"), "b").unwrap();
    assert_eq!(run(&folder, &steps).unwrap(), ["é\n", "b"]);

    fs::write(&reply, b"\x01\x02\x03").unwrap();
    assert_fails!(run(&folder, &steps), Configuration, "plain text");
}

#[test]
fn another_problems_files_are_neither_used_nor_changed() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let Err(Error::Waiting { prompt, reply }) = run(folder, &[("a", "Old")]) else { panic!() };
    fs::write(&reply, "Stale").unwrap();
    assert_fails!(run(folder, &[("a", "New")]), Configuration, "is not the prompt now asked");
    assert_fails!(run(folder, &[("b", "Old")]), Configuration, "is not the step now asked");
    assert_eq!(run(folder, &[("a", "Old")]).unwrap(), ["Stale"]);

    fs::remove_file(&prompt).unwrap();
    assert_fails!(run(folder, &[("a", "New")]), Configuration, "has no prompt beside it");
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
}
