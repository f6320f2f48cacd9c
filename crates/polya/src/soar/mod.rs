//! Soar agents. [`agent`] gives one to drive yourself, with a [`Host`] for its files, its output
//! and its input and output links.
//!
//! ```
//! use polya::soar::{Host, Length, Link, Stop};
//!
//! struct Thermometer(bool);
//!
//! impl Host for Thermometer {
//!     fn input(&mut self, link: &mut Link<'_>) {
//!         if !std::mem::replace(&mut self.0, true) {
//!             link.add(link.input_link(), "degrees", 31).unwrap();
//!         }
//!     }
//! }
//!
//! let mut agent = polya::soar::agent(&polya::Options::default());
//! agent.execute("sp {hot (state <s> ^io.input-link.degrees > 30) --> (halt)}", &mut ())?;
//! assert_eq!(agent.run(Length::Decisions(10), &mut Thermometer(false)), Stop::Halted);
//! # Ok::<(), polya::soar::Error>(())
//! ```

mod console;
mod shell;

use std::io::Write;
use std::path::{Path, PathBuf};

use cpu_time::ThreadTime;
pub use polya_soar::{
    Agent, Augmentation, Decision, Error, Gone, Host, Identifier, Impasse, Input as InputElement,
    Length, Link, Overrun, Stats, Stop, Storage, Symbol,
};
pub use polya_soar_sqlite::SQLITE;
use serde::Serialize;

use crate::report::Halt;
use crate::{Diagnostic, Input, Options, Status, files};
pub(crate) use console::Console;
#[doc(hidden)]
pub use shell::Shell;

/// An agent with no rules, which keeps to the limits of `options`, counted from now.
pub fn agent(options: &Options) -> Agent {
    Agent::new(options.budget())
}

/// How to run an agent: seed, load, seed again, `before`, the run itself, `after`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Run {
    /// It overrides any that the agent sets while it loads.
    pub seed: u64,
    /// The most decisions to make.
    pub decisions: Option<u64>,
    /// Commands to carry out before the run.
    pub before: Vec<String>,
    /// Commands to carry out after it.
    pub after: Vec<String>,
    /// Report each decision.
    pub trace: bool,
    /// Drop what the agent writes.
    pub quiet: bool,
    /// Report how often each rule fired.
    pub firing_counts: bool,
    /// Rules to compare the learned ones with.
    pub expected_rules: Option<PathBuf>,
    /// Called with each warning as it comes. The report has them too.
    pub on_warning: Option<fn(&str)>,
}

/// What a run came to. `docs/soar.md` describes each field.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
#[doc(hidden)]
pub struct Report {
    pub status: Status,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    pub stop: Option<&'static str>,
    pub halted: bool,
    pub rules_loaded: u64,
    pub chunks_learned: u64,
    pub decisions: u64,
    pub elaboration_cycles: u64,
    pub firings: u64,
    pub wme_additions: u64,
    pub wme_removals: u64,
    pub wm_size: u64,
    pub rules: u64,
    pub cpu_seconds: f64,
    pub peak_rss_kb: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selections: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub firing_counts: Option<std::collections::BTreeMap<String, u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_rules_matched: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
    pub warnings: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Puts the errors of commands in a report.
pub(crate) fn halt(error: &Error, report: &mut crate::Report) -> Halt {
    report.diagnose(&error.sources, &error.diagnostics);
    error.limit.map_or_else(|| report.halt_on_errors(), Halt::Limit)
}

/// All that comes before the run. `text` is that of `input`.
pub(crate) fn prepare(
    input: &Input,
    text: &str,
    run: &Run,
    host: &mut Console,
) -> Result<Agent, Error> {
    let mut agent = agent(host.options);
    agent.seed(run.seed);
    let reply = match agent.load(input.path().unwrap_or(Path::new(input.name())), text, host) {
        Ok(reply) => reply,
        Err(error) => {
            host.options.budget().discard(agent);
            return Err(error);
        }
    };
    host.show(&reply);
    agent.seed(run.seed);
    agent.execute("trace 0", host)?;
    host.report.rules_loaded = agent.stats().rules;
    for command in &run.before {
        host.execute(&mut agent, command)?;
    }
    polya_soar::shell::check(&mut agent, host);
    agent.execute(
        if run.quiet { "output agent-writes off" } else { "output agent-writes on" },
        host,
    )?;
    if run.trace && host.live.is_some() {
        agent.execute("trace --decisions", host)?;
    }
    Ok(agent)
}

/// Runs the agent in a file. With `live`, its text, its trace and the replies to commands go there
/// as they come; without, the report has them.
#[doc(hidden)]
pub fn run<'a>(
    input: &Input,
    run: &Run,
    options: &'a Options,
    live: Option<&'a mut dyn Write>,
) -> Report {
    let mut host = Console::new(options, live);
    host.on_warning = run.on_warning;
    let outcome = crate::Report::of(options, |outcome| {
        let text = input.read(options)?;
        let expected =
            run.expected_rules.as_deref().map(|path| Ok((path, files::read(path, options)?)));
        let expected = expected.transpose().map_err(|why: String| Halt::error(why))?;
        let stop = prepare(input, &text, run, &mut host)
            .and_then(|agent| host.session(agent, expected, run))
            .map_err(|error| halt(&error, outcome))?;
        match stop {
            Stop::Overrun(Overrun::Budget(limit)) => return Err(limit.into()),
            Stop::Overrun(Overrun::Storage) => {
                return Err(Halt::error(format!("The run stopped: {stop}.")));
            }
            _ if host.is_full() => return Err(polya_base::Limit::Memory.into()),
            Stop::Overrun(_) => {
                (outcome.status, outcome.limit) = (Status::Limit, Some("memory".into()))
            }
            _ => {}
        }
        let decisions = polya_base::count(host.report.decisions, "decision");
        outcome.message = format!("After {decisions}, {stop}.");
        Ok(())
    });
    host.end_line();
    Report {
        error: (outcome.status == Status::Error).then(|| outcome.message.clone()),
        status: outcome.status,
        message: outcome.message,
        limit: outcome.limit,
        diagnostics: outcome.diagnostics,
        ..host.report
    }
}

impl Console<'_> {
    fn session(
        &mut self,
        mut agent: Agent,
        expected: Option<(&Path, String)>,
        run: &Run,
    ) -> Result<Stop, Error> {
        if self.live.is_none() {
            self.report.text = (!run.quiet).then(String::new);
            self.report.selections = run.trace.then(Vec::new);
        }

        let (chunks, start) = (agent.stats().chunks, ThreadTime::try_now());
        let stop = agent.run(run.decisions.map_or(Length::Forever, Length::Decisions), self);
        self.report.cpu_seconds =
            start.and_then(|start| start.try_elapsed()).map_or(0.0, |time| time.as_secs_f64());
        self.report.count(stop, &agent.stats(), chunks);
        if matches!(stop, Stop::Overrun(Overrun::Budget(_))) {
            self.options.budget().discard(agent);
            return Ok(stop);
        }

        let fired = || agent.firing_counts().into_iter().filter(|(_, count)| *count > 0).collect();
        self.report.firing_counts = run.firing_counts.then(fired);
        if let Some((path, text)) = expected {
            let mut judge = self::agent(self.options);
            judge.execute(&agent.execute("print --full --chunks --rl", self)?, &mut ())?;
            let repeated = judge.duplicates_ignored();
            judge.execute("output warnings off", self)?;
            judge.load(path, &text, self)?;
            self.report.expected_rules_matched = Some(judge.duplicates_ignored() - repeated);
        }
        for command in &run.after {
            let reply = self.execute(&mut agent, command)?;
            self.report.after.push(reply);
        }
        Ok(stop)
    }
}

impl Report {
    fn count(&mut self, stop: Stop, stats: &Stats, chunks_before: u64) {
        self.stop = Some(match stop {
            Stop::Halted => "halt",
            Stop::Interrupted => "interrupt",
            Stop::Finished => "limit",
            Stop::GoalDepth(_) => "goal-depth",
            _ => "overrun",
        });
        self.halted = stop == Stop::Halted;
        (self.decisions, self.elaboration_cycles) = (stats.decisions, stats.elaboration_cycles);
        (self.firings, self.rules) = (stats.firings, stats.rules);
        (self.wme_additions, self.wme_removals) = (stats.wme_additions, stats.wme_removals);
        self.wm_size = stats.wme_additions - stats.wme_removals;
        self.chunks_learned = stats.chunks.saturating_sub(chunks_before);
        // Only Linux has this file.
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        self.peak_rss_kb = status
            .split_once("VmHWM:")
            .and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
    }
}
