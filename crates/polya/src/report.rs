//! What every command returns. `docs/commands.md` describes its JSON.

use std::path::PathBuf;

use polya_base::{Limit, Sources};
use serde::{Serialize, Serializer};

use crate::options::DEFAULT_TIME;
use crate::{Options, Outcome, Score};

/// How a call ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "mcp", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// Here is a plan.
    Solved,
    /// A command other than `solve` succeeded.
    #[default]
    Ok,
    /// It is proved that no plan exists.
    Unsolvable,
    /// A plan is invalid, or a check failed.
    Failed,
    /// Bad input or usage.
    Error,
    /// Time or memory ran out, the call was cancelled, or an incomplete method gave up.
    Limit,
    /// The English could not be formulated with confidence.
    Declined,
}

impl Status {
    /// The program's exit code.
    pub fn exit_code(self) -> u8 {
        match self {
            Status::Solved | Status::Ok => 0,
            Status::Unsolvable | Status::Failed => 1,
            Status::Error => 2,
            Status::Limit => 3,
            Status::Declined => 4,
        }
    }
}

/// The result of a call. `Display` gives the text that the program prints.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "mcp", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// How the call ended.
    pub status: Status,
    /// The outcome in a sentence or two.
    pub message: String,
    /// The plan's cost, to the nearest float.
    #[serde(serialize_with = "optional_number")]
    pub cost: Option<f64>,
    /// The cost as a fraction, such as `7/3`, when it is not whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_exact: Option<String>,
    /// The unit of costs, if they have one.
    pub cost_unit: Option<String>,
    /// Whether it is proved that no plan is cheaper.
    pub optimal: Option<bool>,
    /// The steps as a plan file has them: `(fill drum)`.
    pub plan: Option<Vec<String>>,
    /// The steps in full. Of an invalid plan, those before the one that fails.
    pub steps: Option<Vec<Step>>,
    /// Where a problem has several initial states, the values that the plan starts from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub start: Vec<String>,
    /// The step that makes a plan invalid, counting from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_step: Option<usize>,
    /// How many states were expanded.
    pub expanded: u64,
    /// The search method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// How many decisions the Soar agent took.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decisions: Option<u64>,
    /// How many chunks it learned, if it was learning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunks_learned: Option<u64>,
    /// What stopped the work: `time`, `memory`, `interrupted`, `incomplete` or `model`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    /// For English: the problem as it was read.
    pub understood: Vec<String>,
    /// Each reason to distrust the answer.
    pub doubts: Vec<String>,
    /// For English: the formulation, in the notation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub space: Option<String>,
    /// For English: where each sentence went.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "mcp", schemars(skip))]
    pub trace: Vec<Link>,
    /// How many replies of a model the analysis used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<u64>,
    /// Their tokens, in and out; a quarter of the bytes where the provider does not count them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
    /// With `manual:DIR`, the prompt that is waiting for its reply.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "optional_path")]
    pub prompt_file: Option<PathBuf>,
    /// With `manual:DIR`, where that reply should go.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "optional_path")]
    pub reply_file: Option<PathBuf>,
    /// What was learned of the space, beyond its errors, warnings and doubts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
    /// In words, the shortest steps that tell two spaces apart; or, where no plan exists, the plan
    /// that there would be without the rules that the message blames.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scenario: Vec<String>,
    /// What the two answer differently, as a plain question.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// The `expect` tests that `check` ran.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<Test>,
    /// From `eval`: the totals for each kind of problem, and last for `all`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "mcp", schemars(skip))]
    #[doc(hidden)]
    pub scores: Vec<Score>,
    /// From `eval`: each problem's outcome.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "mcp", schemars(skip))]
    #[doc(hidden)]
    pub results: Vec<Outcome>,
    /// From `export`: the files written, the main one first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "mcp", schemars(skip))]
    pub files: Vec<String>,
    /// Errors and warnings, each with its place.
    pub diagnostics: Vec<Diagnostic>,
    #[serde(skip)]
    pub(crate) notes: Notes,
}

/// What one stage of a command leaves for a later one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notes {
    /// Whether the formulation will be kept for other problems.
    pub keeps_space: bool,
    /// `None` unless the command is `solve`.
    pub seeks: Option<crate::pddl::Seeks>,
    /// Whether a cheapest plan of the Model may not be best by a PDDL metric.
    pub is_cost_unproved: bool,
    pub is_pddl: bool,
    /// The method that the analyst chose.
    pub method: Option<polya_search::Method>,
    /// Of the plan that its reviewer saw.
    pub reviewed_cost: Option<polya_base::Number>,
    /// The file from which the command can resume, which goes when it has finished.
    pub unfinished: Option<PathBuf>,
}

/// A sentence of the text, and what became of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Link {
    /// As it was read.
    pub sentence: String,
    /// The lines of the formulation that express it.
    pub clauses: Vec<String>,
    /// Why it has no bearing on the answer, if it has none.
    pub irrelevant: Option<String>,
}

/// One step of a plan.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "mcp", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Step {
    /// The operator's name.
    pub operator: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// The step as a sentence.
    pub text: String,
    /// What it costs, in the report's unit.
    #[serde(serialize_with = "number")]
    pub cost: f64,
    /// What it changes.
    pub changes: Vec<Change>,
    /// If another space implements the operator, the plan there that carries this step out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<Vec<Step>>,
    /// The unit of the costs in `steps`, if they have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps_cost_unit: Option<String>,
}

/// A change to one entry of the state, with values as the notation writes them.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "mcp", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Change {
    /// Such as `amount[drum]`.
    pub variable: String,
    /// The value before the step.
    pub from: String,
    /// The value after it.
    pub to: String,
}

/// One `expect` test.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "mcp", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Test {
    /// The problem that it is in.
    pub problem: String,
    /// As it is written.
    pub text: String,
    /// `None` if a limit stopped it.
    pub passed: Option<bool>,
}

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "mcp", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Diagnostic {
    /// `error` or `warning`.
    pub severity: String,
    /// What is wrong.
    pub message: String,
    /// A suggested repair.
    pub help: Option<String>,
    /// The file's name.
    pub file: String,
    /// Counting from 1.
    pub line: usize,
    /// In characters, counting from 1.
    pub column: usize,
    /// All of the above, with the source line, as the program prints it.
    pub rendered: String,
}

/// Whole numbers are written without a point.
pub(crate) fn number<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if value.fract() == 0.0 && value.abs() < 2f64.powi(53) {
        serializer.serialize_i64(*value as i64)
    } else {
        serializer.serialize_f64(*value)
    }
}

pub(crate) fn optional_number<S: Serializer>(
    value: &Option<f64>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => number(value, serializer),
        None => serializer.serialize_none(),
    }
}

fn optional_path<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_ref().map(|path| path.to_string_lossy()).serialize(serializer)
}

/// Why a command stopped early. Whatever else is known by then is already in its report.
pub(crate) enum Halt {
    With(Status, String),
    Limit(Limit),
}

impl Halt {
    pub fn error(message: impl Into<String>) -> Halt {
        Halt::With(Status::Error, message.into())
    }
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Halt {
        Halt::Limit(limit)
    }
}

impl Report {
    /// A report of bad input or usage.
    pub fn error(message: impl Into<String>) -> Report {
        Report { status: Status::Error, message: message.into(), ..Report::default() }
    }

    #[doc(hidden)]
    pub fn stopped(limit: Limit, options: &Options) -> Report {
        let mut report = Report::default();
        report.stop(limit, options);
        report
    }

    fn stop(&mut self, limit: Limit, options: &Options) {
        self.message = format!("No answer: {}.", self.note_limit(limit, options));
        self.status = Status::Limit;
    }

    /// Runs a command that fills in a report.
    pub(crate) fn of(
        options: &Options,
        command: impl FnOnce(&mut Report) -> Result<(), Halt>,
    ) -> Report {
        let mut report = Report::default();
        match command(&mut report) {
            Ok(()) => {}
            Err(Halt::With(status, message)) => (report.status, report.message) = (status, message),
            Err(Halt::Limit(limit)) => report.stop(limit, options),
        }
        let finished =
            !matches!(report.status, Status::Error | Status::Limit) && report.limit.is_none();
        if let Some(path) = report.notes.unfinished.take().filter(|_| finished) {
            let _ = std::fs::remove_file(path);
        }
        report
    }

    /// Records the limit, and gives it in words.
    pub(crate) fn note_limit(&mut self, limit: Limit, options: &Options) -> String {
        let (name, words) = match limit {
            Limit::Time => (
                "time",
                format!(
                    "the time limit of {} s was reached",
                    options.time_limit.unwrap_or(DEFAULT_TIME).as_secs_f64()
                ),
            ),
            Limit::Memory => {
                ("memory", format!("memory (at most {} MiB) ran out", options.memory() >> 20))
            }
            Limit::Interrupted => ("interrupted", limit.to_string()),
        };
        self.limit = Some(name.into());
        words
    }

    pub(crate) fn diagnose<'d>(
        &mut self,
        sources: &Sources,
        diagnostics: impl IntoIterator<Item = &'d polya_base::Diagnostic>,
    ) {
        for diagnostic in diagnostics {
            let place = sources.place(diagnostic.span);
            let diagnostic = Diagnostic {
                severity: if diagnostic.is_error() { "error" } else { "warning" }.into(),
                message: diagnostic.message.clone(),
                help: diagnostic.help.clone(),
                file: place.file.into(),
                line: place.line,
                column: place.column,
                rendered: diagnostic.render(sources),
            };
            if !self.diagnostics.contains(&diagnostic) {
                self.diagnostics.push(diagnostic);
            }
        }
    }

    /// Stops on the errors that have been diagnosed.
    pub(crate) fn halt_on_errors(&self) -> Halt {
        let mut errors =
            self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == "error");
        let Some(Diagnostic { file, line, column, message, .. }) = errors.next() else {
            return Halt::error("The input has errors.");
        };
        let others = match errors.count() {
            0 => String::new(),
            more => format!(" (and {})", polya_base::count(more as u64, "more error")),
        };
        Halt::error(format!("{file}:{line}:{column}: {message}{others}"))
    }
}
