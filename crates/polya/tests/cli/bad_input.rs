use serde_json::json;

use crate::{ENDLESS, Folder, JUGS, mentions};

#[test]
fn unreadable_inputs_are_errors_for_every_command() {
    let folder = Folder::with(&[
        ("empty.txt", ""),
        ("blank.space", " \n"),
        ("a.plan", ""),
        ("folder/x", ""),
    ]);
    folder.write("binary.txt", [0x7f, b'E', b'L', b'F', 2, 1, 0, 0, 0xff]);
    let cases = [
        ("empty.txt", "is empty"),
        ("blank.space", "is empty"),
        ("binary.txt", "binary"),
        ("missing.txt", "Cannot read missing.txt"),
        ("missing", "Cannot read missing"),
        ("my four word puzzle.txt", "Cannot read my four"),
        ("folder", "Cannot read folder"),
    ];
    for (input, message) in cases {
        for command in
            [&["solve"][..], &["formulate"], &["check"], &["validate", "--plan", "a.plan"]]
        {
            mentions(&folder.json(&[command, &[input]].concat(), "error")["message"], message);
        }
    }
    let (out, errors) = folder.text(&["solve", "missing.txt"]);
    assert!(out.is_empty() && errors.starts_with("error: Cannot read"), "{errors}");
}

#[test]
fn bad_usage_is_json_too() {
    let folder = Folder::with(&[("a.space", JUGS)]);
    for flags in [
        ["--method", "magic"],
        ["--time-limit", "soon"],
        ["--memory-limit", "lots"],
        ["--threads", "0"],
        ["--set", "tarjet=1"],
        ["--nothing", "1"],
    ] {
        folder.json(&[&["solve", "a.space"][..], &flags].concat(), "error");
    }
}

#[test]
fn every_error_has_its_place() {
    let folder = Folder::with(&[(
        "a.space",
        &JUGS.replace("small: 3", "smal: 3").replace("4 gallon", "4 kg"),
    )]);
    let report = folder.json(&["solve", "a.space"], "error");
    let place = |at: usize| {
        ["file", "line", "column"].map(|field| report["diagnostics"][at][field].clone())
    };
    assert_eq!(
        [place(0), place(1)],
        [[json!("a.space"), json!(4), json!(15)], [json!("a.space"), json!(5), json!(12)]]
    );
}

#[test]
fn an_endless_space_meets_a_limit() {
    let folder = Folder::with(&[("a.space", ENDLESS)]);
    for method in ["breadth-first", "uniform-cost", "depth-first", "iterative-deepening", "greedy"]
    {
        let report =
            folder.json(&["solve", "a.space", "--method", method, "--time-limit", "0.1"], "limit");
        assert_eq!(report["limit"], "time");
    }
    let report = folder.json(&["solve", "a.space", "--memory-limit", "4M"], "limit");
    assert_eq!(report["limit"], "memory");
    mentions(&report["message"], "no range is declared for `n`");
}

#[test]
fn a_failed_run_leaves_its_output_file_alone() {
    let folder = Folder::with(&[
        ("a.space", ENDLESS),
        ("b.space", JUGS),
        ("a.txt", "Please plan my holiday in Wales."),
        ("out", "precious"),
    ]);
    folder.json(&["solve", "a.space", "--plan-file", "out", "--memory-limit", "1M"], "limit");
    folder.json(&["formulate", "a.txt", "-o", "out"], "declined");
    folder
        .json(&["formulate", "a.txt", "--model", "replay:missing", "--transcript", "out"], "error");
    folder.json(&["solve", "b.space", "--plan-file", "b.space"], "error");
    assert_eq!((folder.read("out").as_str(), folder.read("b.space").as_str()), ("precious", JUGS));
    // A plan that cannot be saved is still reported.
    assert_eq!(
        folder.json(&["solve", "b.space", "--plan-file", "nowhere/out"], "error")["cost"],
        6
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_gives_a_report_and_leaves_the_output_file_alone() {
    let folder =
        Folder::with(&[("a.txt", "Please plan my holiday in Wales."), ("out", "precious")]);
    // The stand-in model interrupts polya, its parent, so the signal cannot come too early.
    let model = "cmd:sh -c 'kill -INT $PPID; sleep 60'";
    assert_eq!(
        folder.json(&["formulate", "a.txt", "-o", "out", "--model", model], "limit")["limit"],
        "interrupted"
    );
    assert_eq!(folder.read("out"), "precious");
}

#[test]
fn a_cancelled_search_stops() {
    let mut options = polya::Options::default();
    let cancel = options.cancel.clone();
    options.progress = Some(std::sync::Arc::new(move |progress| {
        cancel.store(progress.done > 1000, std::sync::atomic::Ordering::Relaxed);
    }));
    let report = polya::solve(&polya::Input::text(ENDLESS), &options);
    assert_eq!(
        (report.status, report.limit.as_deref()),
        (polya::Status::Limit, Some("interrupted"))
    );
}
