//! A user's text stays text in all that polya writes.

use crate::Folder;

/// It tries to end a comment, a quotation, a rule and an element, and to steer a terminal.
const NAME: &str = r#""x|) (halt)} \" \\ <b>&{a}; #\n(:action \u001b[2J\u009b\u202e""#;

fn space() -> Folder {
    let text = format!(
        r#"problem p "Ends {{}} |here|;\n(define \u001b[31m <script>" {{
          type Place = [home, {NAME}, "=1+1", "|", ""]
          state at: Place = home
          state seen[Place]: bool = False
          operator go(to: Place) "Go to {{to}}." {{ require not seen[to]; at = to; seen[to] = True }}
          goal at == {NAME} and seen["|"] and seen[""]
        }}"#
    );
    Folder::with(&[("a.space", &text)])
}

#[track_caller]
fn assert_plain(text: &str) {
    let steers = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
    assert!(!text.is_empty() && !text.contains(steers), "{text:?}");
}

#[test]
fn every_export_has_the_same_plans() {
    let folder = space();
    for language in ["pddl", "space", "soar"] {
        folder.json(&["export", "a.space", "--to", language, "-o", "out"], "ok");
    }
    for files in [&["out/domain.pddl", "out/problem.pddl"][..], &["out/p.space"]] {
        assert_eq!(folder.json(&[&["solve"], files].concat(), "solved")["cost"], 3);
    }
    let run = folder.json(&["soar", "out/p.soar"], "ok");
    let lines: Vec<_> = run["text"].as_str().unwrap().lines().collect();
    let steps = lines.iter().filter(|line| line.starts_with("(go ")).count();
    assert_eq!((steps, lines.last()), (3, Some(&"; solved")), "{lines:?}");
    let learning = ["solve", "a.space", "--method", "soar", "--knowledge", "chunks"];
    folder.json(&learning, "solved");
    assert_eq!(folder.json(&learning, "solved")["expanded"], 0);
}

#[test]
fn a_plan_file_reads_back() {
    let folder = space();
    folder.json(&["solve", "a.space", "--plan-file", "plan"], "solved");
    assert_eq!(folder.json(&["validate", "a.space", "--plan", "plan"], "ok")["cost"], 3);
}

#[test]
fn nothing_steers_the_terminal_or_the_browser() {
    let folder = space();
    for command in [
        &["solve", "a.space", "--report", "solve.html", "--trace"][..],
        &["act", "a.space", "--report", "act.html"],
        &["assess", "a.space", "--formula", "AG not goal", "--report", "assess.html"],
        &["check", "a.space"],
        &["act", "\x1b[2J.asl"],
        &["batch", "\x1b[2J.jsonl"],
        &["talk", "\x1b[2J"],
        &["soar", "--before", "echo |\x1b[2J|"],
    ] {
        let (out, errors) = folder.text(command);
        assert_plain(&(out + &errors));
    }
    for page in ["solve.html", "act.html", "assess.html"].map(|name| folder.read(name)) {
        assert_plain(&page);
        assert!(page.contains("&lt;b&gt;") && !page.contains("<b>") && !page.contains("<script"));
    }
}

#[test]
fn a_picture_and_a_database_keep_names_as_text() {
    let cases = std::fs::read_to_string(crate::in_repository("crates/assess/tests/cases.jsonl"));
    let mut table: serde_json::Value =
        serde_json::from_str(cases.unwrap().lines().next().unwrap()).unwrap();
    let agent = table["agents"].as_object().unwrap().values().next().unwrap().clone();
    table["agents"]["</text><script>&\u{1b}"] = agent;
    let file = "smem --set database file; smem --set path a.db; smem --set append on\n";
    let folder = Folder::with(&[
        ("a.json", &table.to_string()),
        ("a.soar", &format!("{file}smem --add {{(@1 ^name |'); DROP TABLE facts; --|)}}")),
        ("b.soar", file),
    ]);
    folder.json(&["assess", "a.json", "--picture", "a.svg"], "ok");
    let picture = folder.read("a.svg");
    assert_plain(&picture);
    assert!(picture.contains("&lt;script") && !picture.contains("<script"), "{picture}");
    folder.json(&["soar", "a.soar", "--decisions", "1"], "ok");
    let run = folder.json(&["soar", "b.soar", "--decisions", "1", "--after", "print @1"], "ok");
    crate::mentions(&run["after"], "'); DROP TABLE facts; --");
}
