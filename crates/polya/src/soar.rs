//! Soar agents. [`run`] is the `polya soar` command; [`agent`] gives one to drive yourself, with a
//! [`Host`] for its files, its output and its input and output links.

use std::io::Write;
use std::path::{Path, PathBuf};

use cpu_time::ThreadTime;
pub use polya_soar::{
    Agent, Augmentation, Decision, Error, Gone, Host, Identifier, Impasse, Input as InputElement,
    Length, Link, Overrun, Stats, Stop, Symbol,
};
use serde::Serialize;

use crate::report::Halt;
use crate::{Diagnostic, Input, Options, Status, files};

/// An agent with no rules, which keeps to the limits of `options`, counted from now.
pub fn agent(options: &Options) -> Agent {
    Agent::new(options.budget())
}

/// How to run an agent: seed, load, seed again, `before`, the run itself, `after`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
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
}

/// What a run came to. `docs/soar.md` describes each field.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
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

/// The host of one [`run`].
struct Recorder<'a> {
    options: &'a Options,
    live: Option<&'a mut dyn Write>,
    mid_line: bool,
    /// Bytes of text and selections in the report, which count against the memory limit.
    kept: usize,
    report: Report,
}

impl Recorder<'_> {
    fn show(&mut self, text: &str) {
        if let Some(live) = &mut self.live
            && !text.is_empty()
        {
            self.mid_line = !text.ends_with('\n');
            if live.write_all(text.as_bytes()).is_err() {
                // Nobody is reading any more.
                self.options.cancel.store(true, std::sync::atomic::Ordering::Relaxed);
            }
        }
    }

    fn end_line(&mut self) {
        if self.mid_line {
            self.show("\n");
        }
    }

    fn is_full(&self) -> bool {
        self.kept > self.options.memory_limit.unwrap_or(crate::options::DEFAULT_MEMORY) / 4
    }

    fn execute(&mut self, agent: &mut Agent, command: &str) -> Result<String, Error> {
        let reply = agent.execute(command, self)?;
        if !reply.is_empty() {
            self.end_line();
            self.show(&reply);
        }
        Ok(reply)
    }
}

impl Host for Recorder<'_> {
    fn read(&mut self, path: &Path) -> Result<String, String> {
        files::read(path, self.options)
    }

    fn write(&mut self, text: &str) {
        self.show(text);
        if let Some(kept) = &mut self.report.text {
            self.kept += text.len();
            *kept += text;
        }
    }

    fn trace(&mut self, line: &str) {
        self.end_line();
        self.show(&format!("{line}\n"));
    }

    fn warn(&mut self, message: &str) {
        self.report.warnings.push(message.into());
    }

    fn follows_decisions(&self) -> bool {
        self.report.selections.is_some()
    }

    fn decided(&mut self, decision: Decision<'_>) {
        let selection = match decision {
            Decision::Operator(name) => name.unwrap_or("?").into(),
            Decision::Impasse(impasse) => format!("==>{impasse}"),
        };
        self.kept += selection.len() + size_of::<String>();
        self.report.selections.get_or_insert_default().push(selection);
    }

    fn output(&mut self, link: &mut Link<'_>) {
        if self.is_full() {
            link.interrupt();
        }
    }
}

/// Runs the agent in a file. With `live`, its text, its trace and the replies to commands go there
/// as they come; without, the report has them.
pub fn run<'a>(
    input: &Input,
    run: &Run,
    options: &'a Options,
    live: Option<&'a mut dyn Write>,
) -> Report {
    let mut host = Recorder { options, live, mid_line: false, kept: 0, report: Report::default() };
    let outcome = crate::Report::of(options, |outcome| {
        let text = input.read(options)?;
        let expected =
            run.expected_rules.as_deref().map(|path| Ok((path, files::read(path, options)?)));
        let expected = expected.transpose().map_err(|why: String| Halt::error(why))?;
        let path = input.path().unwrap_or(Path::new(input.name()));
        let stop = host.session((path, &text), expected, run).map_err(|error| {
            outcome.diagnose(&error.sources, &error.diagnostics);
            error.limit.map_or_else(|| outcome.halt_on_errors(), Halt::Limit)
        })?;
        match stop {
            Stop::Overrun(Overrun::Budget(limit)) => return Err(limit.into()),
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

impl Recorder<'_> {
    fn session(
        &mut self,
        file: (&Path, &str),
        expected: Option<(&Path, String)>,
        run: &Run,
    ) -> Result<Stop, Error> {
        let mut agent = agent(self.options);
        agent.seed(run.seed);
        let reply = agent.load(file.0, file.1, self)?;
        self.show(&reply);
        agent.seed(run.seed);
        agent.execute("trace 0", self)?;
        self.report.rules_loaded = agent.stats().rules;
        for command in &run.before {
            self.execute(&mut agent, command)?;
        }
        agent.execute(
            if run.quiet { "output agent-writes off" } else { "output agent-writes on" },
            self,
        )?;
        if self.live.is_none() {
            self.report.text = (!run.quiet).then(String::new);
            self.report.selections = run.trace.then(Vec::new);
        } else if run.trace {
            agent.execute("trace --decisions", self)?;
        }

        let (chunks, start) = (agent.stats().chunks, ThreadTime::try_now());
        let stop = agent.run(run.decisions.map_or(Length::Forever, Length::Decisions), self);
        self.report.cpu_seconds =
            start.and_then(|start| start.try_elapsed()).map_or(0.0, |time| time.as_secs_f64());
        self.report.count(stop, &agent.stats(), chunks);
        if matches!(stop, Stop::Overrun(Overrun::Budget(_))) {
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
