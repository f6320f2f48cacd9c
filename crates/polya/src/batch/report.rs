//! What a batch came to.

use std::fmt;

use polya_base::{count, join_and, printable};
use serde::Serialize;
use serde_json::{Map, Value};

use super::Row;
use super::results::Moved;
use super::spec::plain;
use crate::{Diagnostic, Outcome, Score, Status};

/// How many errors and wrong answers are named.
const NAMED: usize = 10;

/// The totals of a batch. `Display` gives the text that the program prints.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// `Failed` if a job ended in an error or gave a wrong answer, and `Limit` if jobs are left.
    pub status: Status,
    /// The totals in words.
    pub message: String,
    /// `interrupted`, if jobs are left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    /// How many jobs there are, each combination of a sweep being one.
    pub jobs: usize,
    /// Those whose results are new.
    pub ran: usize,
    /// Those whose results are from an earlier run.
    pub reused: usize,
    /// Those with no result yet.
    pub left: usize,
    /// How many results have each status.
    pub statuses: Map<String, Value>,
    /// For jobs with `expect`: the totals for each kind, and last for `all`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scores: Vec<Score>,
    /// The results file, and then the CSV.
    pub files: Vec<String>,
    /// The errors in the file of jobs, each with its place.
    pub diagnostics: Vec<Diagnostic>,
    /// The first errors and wrong answers.
    #[serde(skip)]
    faults: Vec<String>,
}

impl Report {
    pub(super) fn refusal(outcome: crate::Report) -> Report {
        let crate::Report { status, message, limit, diagnostics, .. } = outcome;
        Report { status, message, limit, diagnostics, ..Report::default() }
    }
}

/// The report, while the rows are counted.
pub struct Tally {
    pub report: Report,
    pub moved: Moved,
    outcomes: Vec<Outcome>,
    faults: usize,
}

impl Tally {
    pub fn new(jobs: usize, ran: usize, left: usize) -> Tally {
        let report = Report { jobs, ran, left, reused: jobs - ran - left, ..Report::default() };
        Tally { report, moved: None, outcomes: Vec::new(), faults: 0 }
    }

    pub fn add(&mut self, row: &Row) {
        let Row { id, status, verdict, report, job, .. } = row;
        let total = self.report.statuses.entry(status).or_insert(Value::Null);
        *total = (total.as_u64().unwrap_or(0) + 1).into();
        let is_wrong = verdict.as_deref() == Some("wrong");
        self.faults += usize::from(is_wrong || status == "error");
        if (is_wrong || status == "error") && self.faults <= NAMED {
            let fault = if is_wrong { "wrong" } else { "error" };
            self.report.faults.push(format!("{id}: {fault}: {}", plain(&report["message"])));
        }
        let Some(verdict) = verdict else { return };
        // Ways of answering are scored apart, so that a sweep compares them.
        let kind = ["kind", "model", "analysis", "method"].iter().filter_map(|name| job.get(*name));
        self.outcomes.push(Outcome {
            id: id.clone(),
            kind: Vec::from_iter(kind.map(plain)).join(" "),
            verdict: verdict.clone(),
            cost: report["cost"].as_f64(),
            message: String::new(),
            doubts: report["doubts"].as_array().into_iter().flatten().map(plain).collect(),
            calls: report["calls"].as_u64().unwrap_or(0),
            tokens: report["tokens"].as_u64().unwrap_or(0),
        });
    }

    /// `trouble` is why the results could not all be written.
    pub fn conclude(self, trouble: Option<String>) -> Report {
        const AGAIN: &str = "The same command goes on from there.";
        let Tally { mut report, moved, outcomes, faults } = self;
        report.scores = Score::by_kind(&outcomes);
        if faults > NAMED {
            report.faults.push(format!("and {} more", faults - NAMED));
        }
        let (jobs, done) = (count(report.jobs as u64, "job"), report.jobs - report.left);
        let statuses = join_and(report.statuses.iter().map(|(status, n)| format!("{n} {status}")));
        let mut sentences = vec![match (report.left, done) {
            (0, _) => format!("Finished {jobs}: {statuses}."),
            (_, 0) => format!("Stopped before the first of {jobs} had finished."),
            _ => format!("Stopped after {done} of {jobs}: {statuses}."),
        }];
        if report.reused > 0 {
            sentences.push(format!("Reused {}.", count(report.reused as u64, "earlier result")));
        }
        if let Some((rows, path)) = moved {
            let rows = count(rows as u64, "result");
            sentences
                .push(format!("Moved {rows} of changed or removed jobs to {}.", path.display()));
        }
        sentences.push(format!("The results are in {}.", join_and(&report.files)));
        if let Some(trouble) = trouble {
            report.status = Status::Error;
            sentences =
                vec![trouble, format!("The results of {done} of {jobs} are kept."), AGAIN.into()];
        } else if report.left > 0 {
            (report.status, report.limit) = (Status::Limit, Some("interrupted".into()));
            sentences.push(AGAIN.into());
        } else if faults > 0 {
            report.status = Status::Failed;
        }
        Report { message: sentences.join(" "), ..report }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scores =
            if self.scores.is_empty() { String::new() } else { crate::eval::table(&self.scores) };
        let faults = self.faults.join("\n");
        let mut parts = vec![scores.trim_end(), &faults, &self.message];
        parts.retain(|part| !part.is_empty());
        out.write_str(&printable(&parts.join("\n\n")))
    }
}
