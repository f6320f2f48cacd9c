//! Reads problems with known answers.

use std::collections::HashSet;

use polya_base::{Diagnostic, Sources, Span, limits};
use serde::Deserialize;

use crate::report::Halt;
use crate::{Report, files};

const FORM: &str = r#"write one object a line, such as {"id": "a", "kind": "novel", "text": "...", "expect": {"status": "solved", "cost": 6}}"#;

#[derive(Deserialize)]
pub struct Problem {
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub kind: String,
    pub text: String,
    pub expect: Expected,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "status", rename_all = "lowercase", deny_unknown_fields)]
pub enum Expected {
    /// Without a cost, any plan is right.
    Solved {
        cost: Option<f64>,
    },
    Unsolvable,
}

impl Problem {
    /// The id, if that is safe as the name of a file; else a safe name that no other id has.
    pub fn file_name(&self) -> String {
        let safe: String =
            self.id.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).take(60).collect();
        if safe == self.id { safe } else { format!("{safe}-{}", files::digest(&[&self.id])) }
    }
}

/// Every problem, or else an error for each line that is not one.
pub fn read(name: &str, text: &str, report: &mut Report) -> Result<Vec<Problem>, Halt> {
    let mut sources = Sources::default();
    let file = sources.add(name, text);
    let (mut problems, mut errors, mut ids, mut start) =
        (Vec::new(), Vec::new(), HashSet::new(), 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let span = Span::new(file, start..start + line.trim_end().len());
        start += line.len();
        let error = |message: &str| Diagnostic::error(span, message).help(FORM);
        match serde_json::from_str::<Problem>(line) {
            _ if line.trim().is_empty() => {}
            Err(cause) => errors.push(error(&cause.to_string().replace("line 1 column", "column"))),
            Ok(problem) if problem.text.trim().is_empty() => {
                errors.push(error("the text is empty"))
            }
            Ok(mut problem) => {
                if problem.id.is_empty() {
                    problem.id = format!("line-{number}");
                }
                if !ids.insert(problem.id.clone()) {
                    errors.push(Diagnostic::error(
                        span,
                        format!("an earlier problem has the id `{}`", problem.id),
                    ));
                }
                problems.push(problem);
            }
        }
    }
    report.diagnose(&sources, errors.iter().take(limits::ERRORS));
    match (errors.is_empty(), problems.is_empty()) {
        (false, _) => Err(report.halt_on_errors()),
        (_, true) => Err(Halt::error(format!("{name} has no problems: {FORM}."))),
        _ => Ok(problems),
    }
}
