//! One call of the library, on a thread of its own, with its progress and cancellation.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ProgressNotificationParam};
use serde_json::Value;

use super::{Context, Reply, Server};
use crate::{Options, Progress, Report, Status, Step, assess};

pub const TICK: Duration = Duration::from_millis(250);
/// A result goes into a model's context, which a plan of a million steps would flood.
const STEPS_IN_FULL: usize = 200;
const STEPS_IN_BRIEF: usize = 2000;

pub struct Call {
    options: Options,
    work: Box<dyn FnOnce(&Options) -> Outcome + Send>,
}

#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum Outcome {
    Plain(Box<Report>),
    Assessed(Box<assess::Report>),
}

impl From<Report> for Outcome {
    fn from(report: Report) -> Outcome {
        Outcome::Plain(report.into())
    }
}

impl From<assess::Report> for Outcome {
    fn from(report: assess::Report) -> Outcome {
        Outcome::Assessed(report.into())
    }
}

impl Outcome {
    /// Its status, its limit and its message.
    fn head(&mut self) -> (Status, Option<&str>, &mut String) {
        match self {
            Outcome::Plain(report) => (report.status, report.limit.as_deref(), &mut report.message),
            Outcome::Assessed(report) => {
                (report.status, report.limit.as_deref(), &mut report.message)
            }
        }
    }
}

/// The last progress in words. Progress comes very often, so it is worded only once it is wanted.
struct Latest {
    wanted: AtomicBool,
    words: Mutex<String>,
}

impl Latest {
    fn note(&self, Progress { phase, done, total, unit }: Progress<'_>) {
        if self.wanted.swap(false, Ordering::Relaxed)
            && let Ok(mut words) = self.words.lock()
        {
            let total = total.map(|total| format!(" of {total}")).unwrap_or_default();
            *words = format!("{phase}: {done}{total} {unit}");
        }
    }

    fn read(&self) -> String {
        self.wanted.store(true, Ordering::Relaxed);
        self.words.lock().map(|words| words.clone()).unwrap_or_default()
    }
}

/// Stops the work however its request ends.
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

impl Call {
    pub fn new<R: Into<Outcome>>(
        options: Options,
        work: impl FnOnce(&Options) -> R + Send + 'static,
    ) -> Call {
        Call { options, work: Box::new(|options| work(options).into()) }
    }

    pub async fn run(self, server: &Server, context: &Context) -> Reply<Outcome> {
        let Call { mut options, work } = self;
        let _stop = StopOnDrop(options.cancel.clone());
        let capped = [
            ("time", options.time_limit == Some(server.time)),
            ("memory", options.memory_limit == Some(server.memory)),
        ];
        let latest = Arc::new(Latest { wanted: true.into(), words: Mutex::new("waiting".into()) });
        let listener = latest.clone();
        options.progress = Some(Arc::new(move |progress| listener.note(progress)));
        let finished = async {
            let turn = server.turn.clone().acquire_owned().await.map_err(internal)?;
            let work = move || (work(&options), turn).0;
            tokio::task::spawn_blocking(work).await.map_err(internal)
        };
        // Counts start again with each phase, but progress must increase: so it is in seconds.
        let ticks = async {
            let (started, token) = (Instant::now(), context.meta.get_progress_token());
            loop {
                tokio::time::sleep(TICK).await;
                let Some(token) = token.clone() else { continue };
                let progress =
                    ProgressNotificationParam::new(token, started.elapsed().as_secs_f64());
                // A client that has gone is noticed by the transport.
                let _ = context.peer.notify_progress(progress.with_message(latest.read())).await;
            }
        };
        let mut report = tokio::select! {
            biased;
            () = context.ct.cancelled() => return Err(internal("the call was cancelled")),
            report = finished => report?,
            never = ticks => never,
        };
        let (_, limit, message) = report.head();
        if let Some(limit) = limit.filter(|&kind| capped.contains(&(kind, true))) {
            *message +=
                &format!(" This server allows no more {limit}; only its user can raise that.");
        }
        Ok(report)
    }
}

/// Keeps steps, on whatever level, while there is `room`; and says whether any was dropped.
fn shorten(steps: &mut Vec<Step>, room: &mut usize) -> bool {
    for at in 0..steps.len() {
        let fits = room.checked_sub(1).map(|left| *room = left).is_some();
        if !fits || steps[at].steps.as_mut().is_some_and(|lower| shorten(lower, room)) {
            steps.truncate(at + usize::from(fits));
            return true;
        }
    }
    false
}

/// A text is named as if it lay in the first folder, for the sake of its `use`. That is no place
/// to send a reader, so the folder is left out again.
fn hide_folder(json: &mut Value, start_of_name: &str) {
    match json {
        Value::String(text) => *text = text.replace(start_of_name, "<"),
        Value::Array(all) => all.iter_mut().for_each(|each| hide_folder(each, start_of_name)),
        Value::Object(all) => all.values_mut().for_each(|each| hide_folder(each, start_of_name)),
        _ => {}
    }
}

fn abridge(report: &mut Report) {
    if report.steps.as_mut().is_some_and(|steps| shorten(steps, &mut { STEPS_IN_FULL })) {
        report.message += &format!(" Only the first {STEPS_IN_FULL} are in `steps`.");
    }
    if report.plan.take_if(|plan| plan.len() > STEPS_IN_BRIEF).is_some() {
        report.message += " The plan is too long to give here; `polya solve` prints it whole.";
    }
}

pub fn result(server: &Server, mut report: Outcome) -> Reply<CallToolResult> {
    if let Outcome::Plain(report) = &mut report {
        abridge(report);
    }
    let (status, _, message) = report.head();
    for flag in ["--problem", "--time-limit", "--memory-limit", "--any", "--task"] {
        *message = message.replace(flag, &format!("`{}`", flag[2..].replace('-', "_")));
    }
    let mut json = serde_json::to_value(&report).map_err(internal)?;
    if let Some(root) = server.roots.first() {
        hide_folder(&mut json, &root.join("<").display().to_string());
    }
    Ok(match status {
        Status::Error => CallToolResult::structured_error(json),
        _ => CallToolResult::structured(json),
    })
}
