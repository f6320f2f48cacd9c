//! AgentSpeak. [`run`] is the `polya act` command for `.asl` and `.mas2j` files.

mod environment;
mod host;
mod space;

use std::io::Write;
use std::path::Path;

use polya_agentspeak::{Ending, Outcome, Settings};
use polya_base::count;
use serde::Serialize;

use crate::act::Run;
use crate::report::Halt;
use crate::{Diagnostic, Options, Status};
use environment::Connection;
use host::Recorder;

/// What a run came to. `docs/agentspeak.md` describes each field.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Report {
    pub status: Status,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    pub output: Vec<String>,
    pub agents: usize,
    pub cycles: u64,
    pub seconds: f64,
    pub failures: u64,
    pub waiting: usize,
    pub trace: Vec<Entry>,
    pub warnings: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
}

/// One line of a trace.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// Simulated time since the start.
    pub seconds: f64,
    /// Whom it happened to.
    pub agent: String,
    /// `adopt`, `drop`, `believe`, `forget`, `send` or `act`.
    pub kind: &'static str,
    /// The goal, belief, message or action.
    pub subject: String,
    /// Why, or with what result. Every `adopt` and `drop` has one.
    pub reason: String,
}

/// Where a run is shown as it happens.
pub struct Console<'a> {
    /// Gets what the agents print, and the trace.
    pub output: &'a mut dyn Write,
    /// Gets each failure that no plan handles.
    pub warnings: &'a mut dyn Write,
}

/// Whether `path` names an agent or a project in AgentSpeak.
pub fn is_program(path: &Path) -> bool {
    let is =
        |known| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(known));
    is("asl") || is("mas2j")
}

/// Runs an agent or a project. What goes to `console`, if that is given, is left out of the report.
///
/// Of `run` it uses `seed`, `steps`, `trace`, `quiet`, `effort`, and what concerns `env`.
pub fn run(path: &Path, run: &Run, options: &Options, console: Option<Console<'_>>) -> Report {
    let mut report = Report::default();
    let summary = crate::Report::of(options, |summary| {
        run.check_for_agentspeak().map_err(Halt::error)?;
        crate::files::read(path, options).map_err(Halt::error)?;
        let connection = Connection::open(path, run, options).map_err(Halt::error)?;
        let settings =
            Settings { seed: run.seed, trace: run.trace && !run.quiet, cycles: run.steps };
        let budget = options.budget();
        let mut recorder = Recorder::new(run, options, &budget, console, connection, &mut report);
        let outcome =
            polya_agentspeak::run(&path.to_string_lossy(), &mut recorder, &settings, &budget);
        let is_full = recorder.finish(summary);
        (report.agents, report.cycles) = (outcome.agents, outcome.cycles);
        (report.failures, report.waiting) = (outcome.failures, outcome.waiting);
        report.seconds = outcome.time.as_secs_f64();
        let ending =
            if is_full { Ending::Limit(polya_base::Limit::Memory) } else { outcome.ending.clone() };
        conclude(&outcome, ending, options, summary)
    });
    let crate::Report { status, message, limit, diagnostics, .. } = summary;
    Report { status, message, limit, diagnostics, ..report }
}

fn conclude(
    outcome: &Outcome,
    ending: Ending,
    options: &Options,
    summary: &mut crate::Report,
) -> Result<(), Halt> {
    summary.diagnose(&outcome.sources, &outcome.diagnostics);
    let (status, verdict) = match ending {
        Ending::Refused => return Err(summary.halt_on_errors()),
        Ending::Error(message) => return Err(Halt::error(message)),
        Ending::Idle => (Status::Ok, "Nothing was left to do".to_owned()),
        Ending::Stopped(0) => (Status::Ok, "An agent stopped the run".to_owned()),
        Ending::Stopped(code) => {
            (Status::Failed, format!("An agent stopped the run with code {code}"))
        }
        Ending::Cycles => {
            summary.limit = Some("steps".into());
            (Status::Limit, "Stopped".to_owned())
        }
        Ending::Limit(limit) => {
            (Status::Limit, format!("Stopped, as {},", summary.note_limit(limit, options)))
        }
    };
    let (cycles, seconds) = (count(outcome.cycles, "cycle"), outcome.time.as_secs_f64());
    let mut message = format!("{verdict} after {cycles} and {seconds:.3} simulated seconds.");
    if outcome.failures > 0 {
        message +=
            &format!(" {} failed with no plan to handle it.", count(outcome.failures, "goal"));
    }
    if outcome.ending == Ending::Idle && outcome.waiting > 0 {
        message += &format!(" {} would wait for ever.", count(outcome.waiting as u64, "intention"));
    }
    Err(Halt::With(status, message))
}

impl Run {
    fn check_for_agentspeak(&self) -> Result<(), &'static str> {
        let has_strategy =
            self.commitment.is_some() || self.reconsider.is_some() || self.version != 7;
        if has_strategy || self.agent.is_some() || self.body.is_some() || self.task.is_some() {
            Err("An AgentSpeak program is its own strategy. \
                 Leave out --agent, --body, --task, --loop, --commitment and --reconsider.")
        } else if self.env.is_none() && (self.journal.is_some() || self.unconfirmed.is_some()) {
            Err(
                "A journal is for a real environment: add --env. A simulated run repeats for its seed.",
            )
        } else {
            Ok(())
        }
    }
}
