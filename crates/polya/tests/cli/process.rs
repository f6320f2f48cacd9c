//! Limits on the whole process, and a reader that goes away.

use std::process::{Command, Stdio};

use crate::{Folder, report};

/// Far more than can be read within the limits of these tests.
fn long_files() -> Folder {
    Folder::with(&[
        (
            "a.space",
            &format!("problem p {{ given xs: list[int] = [{}] }}", "1, ".repeat(4_000_000)),
        ),
        ("a.asl", &"a(1).\n".repeat(4_000_000)),
    ])
}

#[test]
fn reading_a_file_is_held_to_the_limits() {
    let folder = long_files();
    for command in [["solve", "a.space"], ["act", "a.asl"]] {
        let limit =
            |flags: [&str; 2]| folder.json(&[command, flags].concat(), "limit")["limit"].clone();
        assert_eq!(limit(["--time-limit", "0.1"]), "time");
        #[cfg(target_os = "linux")]
        assert_eq!(limit(["--memory-limit", "80M"]), "memory");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ulimit_gives_a_report() {
    let folder = long_files();
    folder.write("b.space", crate::JUGS);
    folder.write("plan", "precious");
    let run = |limit: &str, arguments: &str, status| {
        let script = format!("ulimit {limit}; exec \"$0\" {arguments} --json");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_polya")]).env_clear();
        report(&shell.current_dir(folder.path("")).output().unwrap(), status)
    };
    assert_eq!(run("-v 400000", "solve a.space", "limit")["limit"], "memory");
    assert_eq!(run("-v 400000", "act a.asl", "limit")["limit"], "memory");
    run("-f 0", "solve b.space --plan-file plan", "error");
    assert_eq!(folder.read("plan"), "precious");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with(&[
        ("a.space", crate::JUGS),
        ("a.asl", "!g. +!g <- .print(a); !g."),
        ("a.soar", "soar wait-snc on"),
    ]);
    for arguments in [
        &["solve", "a.space"][..],
        &["solve", "a.space", "--json"],
        &["act", "a.space"],
        &["act", "a.asl"],
        &["soar", "a.soar", "--before", "echo a"],
        &["eaters", "value", "--watch=0"],
        &["man"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            folder.command(arguments).stdin(Stdio::null()).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]), "{arguments:?}");
    }
}

#[test]
fn a_plan_too_long_to_finish_in_time_is_a_limit() {
    // Search needs only the first test, but the interpreter works out the sum at every step.
    let space = |steps: u32| {
        format!(
            "problem p {{ state n: 0..{steps} = 0; goal n == {steps}
               operator up() {{ require n < {steps} and sum(k for k in range(5000)) > 0; n += 1 }} }}"
        )
    };
    let folder = Folder::with(&[("long.space", &space(500_000)), ("short.space", &space(5))]);
    let solve = |name, status| folder.json(&["solve", name, "--time-limit", "2"], status);
    assert_eq!(solve("long.space", "limit")["limit"], "time");
    assert_eq!(solve("short.space", "solved")["cost"], 5);
}
