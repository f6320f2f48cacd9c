use std::fs::File;
use std::io::Read;
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{process, thread};

use polya_llm::{Secret, Settings, open_with};

use crate::{KEY, ask, ask_once, assert_fails, cancellable, request};

fn run(line: &str) -> Result<String, polya_llm::Error> {
    let mut settings = Settings::default();
    settings.openai.key = Some(Secret::new(KEY));
    Ok(ask_once(&format!("cmd:{line}"), &settings)?.text)
}

#[test]
fn the_prompt_goes_in_and_the_reply_comes_out() {
    assert_eq!(run("cat").unwrap(), "Be brief.\n\nHello\n");
}

#[test]
fn arguments_are_split_but_not_expanded() {
    assert_eq!(run(r#"printf %s, 'a b' "c" $HOME * |"#).unwrap(), "a b,c,$HOME,*,|,");
    assert_fails!(run("printf 'a"), Configuration, "unclosed quote");
    assert_fails!(run("/no/such/program"), Configuration, "cannot run `/no/such/program`");
}

#[test]
fn full_pipes_do_not_deadlock() {
    let prompt = "word ".repeat(400_000);
    for (line, length) in [("sh -c 'yes | head -c 999999 >&2; cat'", 2_000_011), ("echo a", 2)] {
        let mut model = open_with(&format!("cmd:{line}"), &Settings::default()).unwrap();
        assert_eq!(ask(&mut *model, "n", &prompt).unwrap().text.len(), length);
    }
}

#[test]
fn a_failure_shows_the_end_of_standard_error() {
    let line = format!("sh -c 'yes | head -c 999999 >&2; echo bad {KEY} >&2; echo half; exit 3'");
    assert_fails!(run(&line), Transport, "bad [key]");
    let message = run(&line).unwrap_err().to_string();
    assert!(message.contains("exit status: 3") && message.len() < 1100, "{message}");
}

#[test]
fn unusable_output_is_refused() {
    assert_fails!(run("true"), Transport, "printed no reply");
    assert_fails!(run("yes"), Protocol, "more than 16 MiB");
    assert_fails!(run(r"printf '\1\2\3'"), Protocol, "binary");
}

#[test]
fn a_slow_program_times_out() {
    let settings = Settings { timeout: Duration::from_millis(50), ..Settings::default() };
    for spec in ["cmd:sleep 60", "cmd:sh -c 'exec >&-; sleep 60'"] {
        assert_fails!(ask_once(spec, &settings), Transport, "POLYA_MODEL_TIMEOUT");
    }
}

#[test]
fn cancelling_kills_what_the_program_started() {
    let folder = tempfile::tempdir().unwrap();
    let fifo = folder.path().join("fifo");
    assert!(process::Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    let spec = format!("cmd:sh -c '(sleep 60; echo alive) >\"$0\" & wait' '{}'", fifo.display());
    let (budget, flag) = cancellable();
    let watcher = thread::spawn(move || {
        // Opening returns once the grandchild runs, and reading ends once it is gone.
        let mut pipe = File::open(fifo).unwrap();
        flag.store(true, Ordering::Relaxed);
        pipe.read_to_end(&mut Vec::new()).unwrap()
    });
    let mut model = open_with(&spec, &Settings::default()).unwrap();
    assert_fails!(model.ask(&request("n", "p"), &budget), Limit, "interrupted");
    assert_eq!(watcher.join().unwrap(), 0);
}
