//! What a run came to, and its trace.

use std::fmt;
use std::io::Write;
use std::sync::atomic::Ordering;

use polya_base::{count, join_and, printable};
use polya_model::{Model, State};
use serde::Serialize;
use serde_json::{Map, Value};

use super::Run;
use crate::report::optional_number;
use crate::{Diagnostic, Options, Status};

/// What a run came to. `docs/agents.md` describes each field.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Report {
    pub status: Status,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    pub time: u64,
    pub actions: Vec<String>,
    pub achieved: Vec<String>,
    pub unmet: Vec<String>,
    pub intentions: Vec<String>,
    #[serde(serialize_with = "optional_number")]
    pub value: Option<f64>,
    #[serde(serialize_with = "optional_number")]
    pub reward: Option<f64>,
    pub expanded: u64,
    pub situations: [u64; 4],
    pub state: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unconfirmed: Option<super::Action>,
    pub trace: Vec<Entry>,
    pub warnings: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    #[cfg(feature = "serve")]
    #[serde(skip)]
    pub(crate) moments: Vec<super::moments::Moment>,
}

/// One line of a trace.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// In ticks.
    pub time: u64,
    /// What happened, such as `adopt`, `drop` or `do`.
    pub kind: &'static str,
    /// The desire, step or belief that it happened to.
    pub subject: String,
    /// Why, in one word, such as `achieved`. Every `adopt`, `drop`, `decline` and `lapse` has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
    /// The rest, in words.
    pub text: String,
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Entry { time, kind, subject, text, .. } = self;
        let colon = if subject.is_empty() || text.is_empty() { "" } else { ": " };
        write!(f, "{time:>4}  {kind:8} {}", printable(&format!("{subject}{colon}{text}")))
    }
}

/// The report, while the run goes on.
pub(super) struct Log<'a, 'w> {
    pub report: Report,
    pub is_quiet: bool,
    options: &'a Options,
    live: Option<&'w mut dyn Write>,
    /// Roughly the bytes of the trace.
    kept: usize,
    /// Whether the report gets the trace even though it is shown as it happens.
    keeps_all: bool,
}

impl<'a, 'w> Log<'a, 'w> {
    pub fn new(run: &Run, options: &'a Options, live: Option<&'w mut dyn Write>) -> Self {
        Log {
            report: Report::default(),
            is_quiet: run.quiet,
            options,
            live,
            kept: 0,
            keeps_all: run.trace,
        }
    }

    pub fn say(&mut self, kind: &'static str, subject: impl Into<String>, text: impl Into<String>) {
        self.explain(kind, subject, None, text);
    }

    pub fn explain(
        &mut self,
        kind: &'static str,
        subject: impl Into<String>,
        reason: Option<&'static str>,
        text: impl Into<String>,
    ) {
        if self.is_quiet {
            return;
        }
        let (time, subject, text) = (self.report.time, subject.into(), text.into());
        let entry = Entry { time, kind, subject, reason, text };
        // An error means that nobody is reading any more.
        if self.live.as_mut().is_some_and(|live| writeln!(live, "{entry}").is_err()) {
            self.options.cancel.store(true, Ordering::Relaxed);
        }
        if self.live.is_none() || self.keeps_all {
            self.kept += size_of::<Entry>() + entry.subject.len() + entry.text.len();
            self.report.trace.push(entry);
        }
    }

    pub fn show_state(&mut self, model: &Model, state: &State) {
        let entry = |(slot, value)| (model.slot_name(slot), super::wire::slot(model, slot, value));
        self.report.state = state.iter().enumerate().map(entry).collect();
    }

    /// Ends the report with `verdict`, and what is left over.
    pub fn conclude(&mut self, status: Status, verdict: &str) {
        let report = &mut self.report;
        let listed = |lead: &str, names: &[String]| match names.len() {
            0 => String::new(),
            1..=4 => format!(" {lead} {}.", join_and(names)),
            many => format!(" {lead} {many} desires."),
        };
        report.status = status;
        report.message = format!(
            "{verdict} after {} in {}.{}{}{}",
            count(report.actions.len() as u64, "action"),
            count(report.time, "tick"),
            if report.achieved.iter().all(|name| name == "goal") {
                String::new()
            } else {
                listed("Achieved:", &report.achieved)
            },
            if report.unmet == ["goal"] { String::new() } else { listed("Unmet:", &report.unmet) },
            listed("Still intended:", &report.intentions),
        );
    }

    pub fn stop_at(&mut self, limit: &str, verdict: &str) {
        self.report.limit = Some(limit.into());
        self.conclude(Status::Limit, verdict);
    }

    pub fn finish(self, outcome: crate::Report) -> Report {
        let mut report = self.report;
        if outcome.status != Status::Ok {
            (report.status, report.message, report.limit) =
                (outcome.status, outcome.message, outcome.limit);
        }
        report.warnings.splice(..0, outcome.doubts);
        Report { diagnostics: outcome.diagnostics, ..report }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        if let Some(value) = self.value {
            write!(f, "\nValue earned: {value}.")?;
        }
        if let Some(reward) = self.reward {
            write!(f, "\nReward: {reward}.")?;
        }
        if self.situations != [0; 4] {
            let [a, b, c, d] = self.situations;
            write!(
                f,
                "\nReconsideration: went on rightly {a}, went on wrongly {b}, \
                 deliberated in vain {c}, deliberated usefully {d}."
            )?;
        }
        Ok(())
    }
}
