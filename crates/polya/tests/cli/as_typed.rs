//! Files as people save and type them give the clean file's result, or name the cause.

use std::io::Write;
use std::process::Stdio;

use crate::{Folder, JUGS, mentions, report};

const TASK: &str = "(define (domain d) (:functions (n)) (:action up :effect (increase (n) 0.5)))
(define (problem p) (:domain d) (:init (= (n) 0)) (:goal (>= (n) GOAL)))";

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_space_may_have_a_title_fences_fractions_and_any_script() {
    let folder = Folder::with(&[]);
    for (name, text) in [
        ("my jugs.space", format!("# polya notation 1\nMy jugs (2)\n======\n\n{JUGS}")),
        ("answer.txt", format!("Here it is:\n\n```text\n{JUGS}```\n\n- It has two jugs.")),
        ("a.space", JUGS.replace("3 g", "1½ g").replace("5 g", "2 ½ g").replace("4 g", "2\u{a0}g")),
        ("a.space", JUGS.replacen("small", "cafe\u{301}", 1).replace("small", "café")),
        ("a.space", JUGS.replace("small", "हिन्दी").replace("\"jugs\"", "“jugs”")),
    ] {
        folder.write(name, utf_16(&text.replace('\n', "\r\n")));
        let report = folder.json(&["solve", name], "solved");
        assert_eq!(report["cost"], 6, "{text}");
        assert_eq!(report["diagnostics"] == serde_json::json!([]), name != "answer.txt", "{text}");
    }
    for above in ["The large jug may not be filled.", "Jugs\nNever fill the large jug"] {
        folder.write("a.space", format!("{above}\n\n{JUGS}"));
        let warning = &folder.json(&["solve", "a.space"], "solved")["diagnostics"][0];
        assert_eq!(warning["message"], "this English is not read");
        assert_eq!(warning["line"], above.lines().count());
    }
    // A rule that has strayed above its problem is no title.
    folder.write("a.space", format!("Illegal empty\n{JUGS}"));
    folder.json(&["solve", "a.space"], "error");
}

#[test]
fn a_comma_that_may_be_inside_a_number_is_refused() {
    let folder = Folder::with(&[("jugs.space", JUGS), ("a.json", r#"{"target": "1,000 ml"}"#)]);
    let space = |list| format!("problem p {{ state n: int = sum({list}); goal n > 0 }}");
    for list in ["[1,500, 2,250]", "[1,500]", "[2, 1,5]", "[1,000,000, 7]"] {
        folder.write("a.space", space(list));
        mentions(&folder.json(&["solve", "a.space"], "error"), "without a comma");
    }
    for list in ["[1,2,3, 4,5,6]", "[100,200,300,400]", "[1,2,\n 3,4]", "[1,2]", "(1,500)"] {
        folder.write("a.space", space(list));
        folder.json(&["solve", "a.space"], "solved");
    }
    folder.write("a.pddl", TASK.replace("GOAL", "(+ 1,000 1)"));
    folder.write("a.soar", "sp {a (state <s> ^superstate nil) --> (<s> ^n 1,500)}");
    folder.write("a.asl", "price(1,000).");
    for command in [
        &["solve", "jugs.space", "--set", "target=0,5 l"][..],
        &["solve", "jugs.space", "--data", "a.json"],
        &["solve", "a.pddl"],
        &["soar", "a.soar"],
        &["act", "a.asl"],
    ] {
        mentions(&folder.json(command, "error"), "`1500` or `1.5`");
    }
    let text = "I have a 1,5 litre jug and a 5 litre jug. Get exactly 2 litres in one jug.";
    mentions(&folder.json(&["solve", text], "declined"), "Countries differ on what 1,5 means");
    folder.write("a.pddl", TASK.replace("GOAL", "1½"));
    assert_eq!(folder.json(&["solve", "a.pddl"], "solved")["cost"], 3);
}

#[test]
fn a_plan_may_be_in_markdown() {
    let folder = Folder::with(&[("a.space", &JUGS.replace("4 gallon", "2 gallon"))]);
    for plan in [
        "# Plan\n\n- fill(large)\n* `pour(large, small)`",
        "My plan\n=======\n1) fill(“large”)\n2) **pour(large,\u{a0}small)**",
        "Steps:\n```\nStep 1: (fill large)\nStep 2: (pour large small)\n```",
        "| # | Step | Why |\n|--:|---|---|\n| 1 | fill(large) | x |\n| 2 | pour(large, small) | y |",
        "| Do | From | To |\n|---|---|---|\n| fill | large | |\n| pour | large | small |",
    ] {
        folder.write("plan", plan);
        let report = folder.json(&["validate", "a.space", "--plan", "plan"], "ok");
        assert_eq!(report["cost"], 2, "{plan}");
        let is_titled = plan.starts_with(char::is_alphabetic);
        assert_eq!(report["doubts"].to_string().contains("a title"), is_titled, "{plan}");
    }
    folder.write(
        "b.space",
        "problem p { state n: number = 0; operator add(k: [0.5, 1.5]) { n += k }; goal n == 2 }",
    );
    folder.write("plan", "add(½)\nadd(1½)");
    folder.json(&["validate", "b.space", "--plan", "plan"], "ok");
    folder.write("plan", "add(0,5)");
    mentions(&folder.json(&["validate", "b.space", "--plan", "plan"], "failed"), "without a comma");
    for plan in ["Teleport\nfill(large)\npour(large, small)", "Teleport\n\nfill large"] {
        folder.write("plan", plan);
        let report = folder.json(&["validate", "a.space", "--plan", "plan"], "failed");
        assert_eq!(report["failed_step"], 1);
    }
}

#[test]
fn agents_may_be_pasted_from_a_page() {
    let rule = "sp {a (state <s> ^superstate nil ) --> (write |a b|) (halt)}";
    let folder = Folder::with(&[
        ("a.soar", &format!("Try this:\n```soar\n{}\n```", rule.replace(' ', "\u{a0}"))),
        ("a.asl", "Try this:\n```\n!g.\u{200b} +!g <-\u{a0}.print(हिन्दी).\n```"),
    ]);
    assert_eq!(folder.json(&["soar", "a.soar"], "ok")["text"], "a\u{a0}b");
    assert_eq!(folder.json(&["act", "a.asl"], "ok")["output"][0], "हिन्दी");
    for (clean, typed, cause) in
        [("|a b|", "“a b”", "between bars"), ("-->", "–>", "arrow"), ("|a b|", "1½", "decimal")]
    {
        folder.write("a.soar", rule.replace(clean, typed));
        mentions(&folder.json(&["soar", "a.soar"], "error"), cause);
    }
}

#[test]
fn agents_and_data_may_have_a_title() {
    let folder = Folder::with(&[
        ("a.soar", "My agent\n========\nsource b.soar"),
        ("b.soar", "Its rules\n\nsp {a (state <s> ^superstate nil) --> (halt)}"),
        ("c.soar", "Watch 0\n\nsource b.soar"),
        ("a.asl", "My agent\n\n!g. +!g <- .print(a)."),
        ("a.json", "My data\n\n{\"target\": \"5 gallon\"}"),
        ("a.space", JUGS),
    ]);
    assert_eq!(folder.json(&["soar", "a.soar"], "ok")["halted"], true);
    assert_eq!(folder.json(&["soar", "c.soar"], "error")["diagnostics"][0]["line"], 1);
    assert_eq!(folder.json(&["act", "a.asl"], "ok")["output"][0], "a");
    assert_eq!(folder.json(&["solve", "a.space", "--data", "a.json"], "solved")["cost"], 1);
}

#[test]
fn piped_lines_may_be_in_any_encoding() {
    let folder = Folder::with(&[("a.space", &JUGS.replace("3 g", "1.5 g"))]);
    let run = |arguments: &[&str], bytes: &[u8]| {
        let mut command = folder.command(arguments);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(bytes).unwrap();
        child.wait_with_output().unwrap()
    };
    for bytes in [&utf_16("echo é\r\necho b")[..], b"echo \xe9\recho b\r"] {
        assert_eq!(run(&["soar"], bytes).stdout, "é\nb\n".as_bytes());
    }
    let lines =
        utf_16("1. Get 1½ gallons in the large jug.\r\n- Get 1,5 gallons in the small jug.");
    let turns = &report(&run(&["talk", "a.space", "--json"], &lines), "ok")["turns"];
    assert_eq!(turns[0]["actions"].as_array().unwrap().len(), 2, "{turns}");
    mentions(&turns[1]["reply"], "written with a point");
}
