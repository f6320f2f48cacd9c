//! One job, and the row that it comes to.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::inputs::Inputs;
use super::spec::{Fields, Spec, Verb};
use crate::eval::{self, Expected, Problem};
use crate::options::DEFAULT_TIME;
use crate::{Analysis, Options, Outcome, Report, Status};

/// Of the results' format.
pub const VERSION: u32 = 1;

/// One call, with its limits. As JSON it can go to another process of the same version of polya,
/// on any machine that has the same files at the same paths.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub(super) id: String,
    /// A digest of `fields` and `inputs`.
    pub(super) key: String,
    pub(super) fields: Fields,
    /// A digest of the files that it reads.
    pub(super) inputs: String,
    pub(super) folder: PathBuf,
    pub(super) library: Option<PathBuf>,
}

/// What a job came to. As JSON, it is one line of the results.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub(super) polya_batch: u32,
    pub(super) id: String,
    pub(super) key: String,
    pub(super) job: Fields,
    pub(super) status: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) verdict: Option<String>,
    pub(super) seconds: f64,
    polya: String,
    pub(super) report: Value,
}

impl Row {
    pub(super) fn after(self, time: Duration) -> Row {
        Row { seconds: (time.as_secs_f64() * 1e3).round() / 1e3, ..self }
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.report["limit"] == "interrupted"
    }

    /// Whether it stands. The cause of an error often lies outside the job, and a reply that
    /// `manual:DIR` waits for may have come.
    pub(super) fn is_settled(&self) -> bool {
        self.status != "error" && self.report.get("prompt_file").is_none()
    }
}

impl Job {
    /// Its name, which no other job of its batch has.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Runs it in this process. It keeps to its limits as any call does, but nothing enforces them.
    pub fn run(&self, cancel: &Arc<AtomicBool>) -> Row {
        let started = Instant::now();
        let row = catch_unwind(AssertUnwindSafe(|| self.attempt(cancel))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            self.lost(&format!("This is a bug in polya, so there is no answer: {cause}."))
        });
        row.after(started.elapsed())
    }

    /// The row of a job that could not be run, with the reason as its message.
    pub fn lost(&self, why: &str) -> Row {
        self.row(&Report::error(why), None)
    }

    /// The row of a job that was ended from outside, at the limit of this name.
    pub(super) fn stopped(&self, limit: &str, message: String) -> Row {
        let limit = Some(limit.into());
        self.row(&Report { status: Status::Limit, message, limit, ..Report::default() }, None)
    }

    pub(super) fn spec(&self) -> Result<Spec, String> {
        let mut spec = Spec::new(&self.fields, &self.folder).map_err(|flaw| flaw.message)?;
        spec.options.library.clone_from(&self.library);
        if spec.verb == Verb::Act {
            spec.options.time_limit.get_or_insert(DEFAULT_TIME);
        }
        Ok(spec)
    }

    fn attempt(&self, cancel: &Arc<AtomicBool>) -> Row {
        let mut spec = match self.spec() {
            Ok(spec) => spec,
            Err(message) => return self.lost(&message),
        };
        // Otherwise the answer would be kept as that of a job that was never run.
        if Inputs::default().digest(&self.fields, &spec).0 != self.inputs {
            return self.lost(
                "The job's files are not as they were when the batch began. \
                 They have changed, or this machine does not share them.",
            );
        }
        spec.options.cancel = cancel.clone();
        let Spec { verb, input, options, run, request, .. } = &spec;
        match verb {
            Verb::Solve => self.solve(&spec),
            Verb::Check => self.row(&crate::check(input, options), None),
            Verb::Act => self.row(&crate::act(input, run, options, None), None),
            Verb::Assess => self.row(&crate::assess(input, request, options), None),
        }
    }

    fn solve(&self, spec: &Spec) -> Row {
        let problem = Problem {
            id: self.id.clone(),
            kind: String::new(),
            text: self.fields.get("text").and_then(Value::as_str).unwrap_or("").into(),
            expect: spec.expect.unwrap_or(Expected::Unsolvable),
        };
        let options = eval::for_problem(&problem, &spec.options).unwrap_or(spec.options.clone());
        let options = Options { format: spec.options.format, ..options };
        let report = match options.analysis {
            Analysis::Direct => eval::attempt(&problem, &options),
            _ => crate::solve(&spec.input, &options),
        };
        self.row(&report, spec.expect.map(|_| Outcome::judge(&problem, report.clone()).verdict))
    }

    fn row(&self, report: &impl Serialize, verdict: Option<String>) -> Row {
        let report = serde_json::to_value(report).expect("a report is plain data");
        let unanswered = || self.fields.contains_key("expect").then(|| "declined".into());
        Row {
            polya_batch: VERSION,
            id: self.id.clone(),
            key: self.key.clone(),
            job: self.fields.clone(),
            status: report["status"].as_str().unwrap_or("error").into(),
            verdict: verdict.or_else(unanswered),
            seconds: 0.0,
            polya: env!("CARGO_PKG_VERSION").into(),
            report,
        }
    }
}
