//! Scripted replies that stand in for a model.

use serde_json::{Value, json};

use crate::Folder;

pub const TEXT: &str = "Count from zero in ones. Stop at 3.";
pub const GOOD: &str = r#"```
space count {
  given last: int
  state n: 0..last = 0
  operator up() "Add one." { require n < last; n += 1 }
  goal n == 3
}
problem p: count {
  last = 3
}
```"#;
pub const NOTHING: &str = "```\n```";

/// Accounts for more items than any scripted file has; the surplus is ignored.
pub const TRACED: &str = "S1: 4\nS2: 5\nS3: 5\nS4: 5\nS5: 5\nS6: 5
Q1: 3 because so\nQ2: 5 because so\nQ3: 5 because so\nQ4: 5 because so\nQ5: 5 because so\nQ6: 5 because so\nQ7: 5 because so\nQ8: 5 because so
R1: S1\nR2: S1\nR3: S1\nR4: S1\nR5: S1\nR6: S1\nN1: S1\nN2: S1\nN3: S1
E1: FINE so\nE2: FINE so\nE3: FINE so\nUNDERSTOOD: Count up to three.";

pub fn transcript(replies: &[(&str, &str)]) -> String {
    let lines =
        replies.iter().map(|(node, reply)| format!("{}\n", json!({"node": node, "reply": reply})));
    format!("{{\"polya_transcript\": 1}}\n{}", lines.collect::<String>())
}

/// These replies to the graph, and after them replies that find nothing wrong with `GOOD`.
pub fn graph(replies: &[(&str, &str)]) -> String {
    let content = [
        ("reuse", "NEW"),
        ("knowns", "A counter.\nAMBIGUOUS: none"),
        ("states", "A number."),
        ("operators", GOOD),
        ("trace", TRACED),
        ("walk", "VALID"),
        ("core", "VALID: It cannot be done."),
        ("tests", "```\nexpect legal up() then up()\n```"),
        ("method", "METHOD: uniform-cost"),
        ("control", NOTHING),
    ];
    transcript(&[replies, &content, &content, &content].concat())
}

pub fn scripted(replies: &[(&str, &str)]) -> Folder {
    Folder::with(&[("model.jsonl", &graph(replies))])
}

impl Folder {
    /// Runs a command with the scripted model, and records what it is asked.
    #[track_caller]
    pub fn asking(&self, arguments: &[&str], status: &str) -> Value {
        let model = ["--model=replay:model.jsonl", "--transcript=record.jsonl"];
        self.json(&[arguments, &model].concat(), status)
    }

    /// The node and prompt of each request of the last run.
    pub fn asked(&self) -> Vec<(String, String)> {
        let part = |line: &Value, name: &str| line[name].as_str().unwrap().to_owned();
        let record = self.read("record.jsonl");
        let lines = record.lines().skip(1).map(|line| serde_json::from_str(line).unwrap());
        lines.map(|line: Value| (part(&line, "node"), part(&line, "prompt"))).collect()
    }

    pub fn nodes(&self) -> String {
        self.asked().into_iter().map(|asked| asked.0).collect::<Vec<_>>().join(" ")
    }

    pub fn prompt(&self, node: &str) -> String {
        self.asked().into_iter().find(|asked| asked.0 == node).unwrap().1
    }
}
