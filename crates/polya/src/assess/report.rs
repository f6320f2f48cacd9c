//! What an assessment returns. `docs/assess.md` describes its JSON.

use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Diagnostic, Status};

/// The result of [`assess`](super::assess()). `Display` gives the text that the program prints.
/// Wherever a verdict or a value stands, the text `"unknown"` may stand in its place.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "mcp", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// How the call ended.
    pub status: Status,
    /// What was assessed, and what failed or is unknown.
    pub message: String,
    /// What left something unknown: `time`, `memory` or `interrupted`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    /// By agent, what to change.
    pub diagnosis: Map<String, Value>,
    /// The classes of the task.
    pub task: Map<String, Value>,
    /// By agent, its properties. Expected values are fractions, as text.
    pub agents: Map<String, Value>,
    /// The same for each body that no agent has.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub bodies: Map<String, Value>,
    /// By order, each pair of agents of which the first is at least as good as the second.
    pub at_least_as: Map<String, Value>,
    /// For possible worlds: whether `bel` is KD45, and whether `des` and `int` are KD.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub relations: Map<String, Value>,
    /// Each formula and axiom, on each subject.
    pub formulas: Vec<Checked>,
    /// Why the verdicts are what they are.
    pub evidence: Vec<Finding>,
    /// The files written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// Each reason why a verdict may not mean what it seems to.
    pub doubts: Vec<String>,
    /// Errors and warnings, each with its place.
    pub diagnostics: Vec<Diagnostic>,
    /// The verdicts, laid out for a person.
    #[serde(skip)]
    pub(crate) tables: Vec<Table>,
    /// How to run each saved controller.
    #[serde(skip)]
    pub(super) hints: Vec<String>,
}

/// Rows of one length. A first row that starts with an empty cell names the columns.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Table {
    pub title: &'static str,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    fn text(&self) -> String {
        let rows = &self.rows;
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
            cells.collect::<String>().trim_end().to_owned()
        };
        rows.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

/// A formula or an axiom, checked on one subject.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "mcp", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Checked {
    /// As it was asked for.
    pub formula: String,
    /// The agent; none for a world, a space or possible worlds.
    pub agent: Option<String>,
    /// Whether it is true in every initial state; null for an axiom that does not apply.
    pub holds: Value,
    /// The formula with every bracket; for an axiom, the instance that fails.
    pub read_as: Option<String>,
    /// The states of the counterexample or the witness.
    pub trace: Vec<String>,
    /// If the trace is a lasso, the position that follows its last.
    pub repeats_from: Option<usize>,
    /// The evidence, line by line.
    pub words: Vec<String>,
}

/// One verdict or value, with its evidence.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "mcp", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// An agent, a body or the task.
    pub subject: String,
    /// What was asked of it.
    pub property: String,
    /// The answer.
    pub value: Value,
    /// The evidence, line by line.
    pub words: Vec<String>,
    /// A run's `start`, the `noise` and `luck` of its `steps`, and where it `repeats_from`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tape: Option<Value>,
    /// A controller, in the form that a JSON table takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub controller: Option<Value>,
    /// The verdict as a sentence.
    #[serde(skip)]
    pub(crate) heading: String,
}

impl Report {
    #[cfg(feature = "mcp")]
    pub(crate) fn error(message: String) -> Report {
        Report { status: Status::Error, message, ..Report::default() }
    }
}

impl Checked {
    pub(crate) fn heading(&self) -> String {
        let verdict = match self.holds {
            Value::Bool(true) => "holds",
            Value::Bool(false) => "FAILS",
            Value::Null => "does not apply",
            _ => "is unknown",
        };
        let agent = self.agent.as_ref().map(|agent| format!(" for {agent}")).unwrap_or_default();
        format!("{} {verdict}{agent}.", self.formula)
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        let bare = |text: &str| text.replace(' ', "");
        let reading = self.read_as.iter().filter(|read| bare(read) != bare(&self.formula));
        let witness = (self.holds == true && !self.trace.is_empty()).then(|| "For example:".into());
        let lines = reading.map(|read| format!("That is: {read}"));
        lines.chain(witness).chain(self.words.iter().cloned()).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let block = |heading: &str, lines: &[String]| {
            lines.iter().fold(heading.to_owned(), |block, line| block + "\n  " + line)
        };
        let diagnosis = self
            .diagnosis
            .iter()
            .filter_map(|(agent, words)| Some(format!("{agent}: {}", words.as_str()?)));
        let mut parts = vec![diagnosis.collect::<Vec<_>>().join("\n")];
        parts.extend(self.formulas.iter().map(|it| block(&it.heading(), &it.lines())));
        parts.extend(self.tables.iter().map(Table::text));
        parts.extend(self.evidence.iter().map(|it| block(&format!("{}.", it.heading), &it.words)));
        parts.push(self.hints.join("\n"));
        parts.extend(self.doubts.iter().map(|doubt| format!("Doubt: {doubt}")));
        parts.push(self.message.clone());
        parts.retain(|part| !part.is_empty());
        out.write_str(&polya_base::printable(&parts.join("\n\n")))
    }
}
