//! `polya act`.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use polya::act::{Commitment, Outcome, Reconsider, Run};
use polya::agentspeak::Console;
use polya::{Options, Page, Status};

use crate::arguments::{Instance, file_or_stdin, seconds, size};
use crate::output::{conclude, remark, show, stderr, stdout};

#[derive(Args)]
pub struct Act {
    /// A space, a world, a PDDL domain, or AgentSpeak (.asl, .mas2j); `-` for standard input
    #[arg(value_name = "FILE")]
    input: OsString,
    /// For PDDL: the problem's file
    #[arg(value_name = "PROBLEM.pddl")]
    second: Option<OsString>,
    /// One seed gives one run
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Stop after this many ticks [default: the task's own, or 1000 if the run might never end]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Leave out the trace
    #[arg(long)]
    quiet: bool,
    /// For AgentSpeak: show the trace, beside what the agents print
    #[arg(long, conflicts_with = "quiet")]
    trace: bool,
    /// Run this agent of the file, by its controller
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Which of the file's tasks to judge the run on
    #[arg(long, value_name = "NAME")]
    task: Option<String>,
    /// A folder of your own spaces [default: ~/.local/share/polya/library]
    #[arg(long, value_name = "DIR", env = "POLYA_LIBRARY")]
    library: Option<OsString>,
    /// Also write the result as one web page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Which of the lecture's control loops, from 1 to 7
    #[arg(long = "loop", value_name = "N", default_value_t = 7, help_heading = "Agent")]
    version: u8,
    /// blind, single-minded or open-minded [default: open-minded; single-minded in loop 5]
    #[arg(long, value_name = "NAME", help_heading = "Agent")]
    commitment: Option<Commitment>,
    /// bold, cautious, every-N, events or adaptive [default: events, in loop 7]
    #[arg(long, value_name = "NAME", help_heading = "Agent")]
    reconsider: Option<Reconsider>,
    /// Which of the file's bodies it has [default: the first]
    #[arg(long, value_name = "NAME", help_heading = "Agent")]
    body: Option<String>,

    /// Act on this program, by lines of JSON, in place of the simulator
    #[arg(long, value_name = "COMMAND", help_heading = "Real environment")]
    env: Option<String>,
    /// How long it may take over one reply
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "30", help_heading = "Real environment")]
    timeout: Duration,
    /// How long to wait before looking again, when there is nothing to do
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "1", help_heading = "Real environment")]
    poll: Duration,
    /// Plan around a step once it has failed this many times in a row
    #[arg(long, value_name = "N", default_value_t = Run::default().attempts, help_heading = "Real environment")]
    attempts: u32,
    /// Record the run here; if the file exists, resume from it
    #[arg(long, value_name = "FILE", help_heading = "Real environment")]
    journal: Option<PathBuf>,
    /// What came of the journal's unconfirmed action: done, failed or not-started
    #[arg(long, value_name = "OUTCOME", value_parser = outcome, help_heading = "Real environment")]
    unconfirmed: Option<Outcome>,

    /// The work that one search may do, in blind expansions
    #[arg(long, value_name = "N", default_value_t = Run::default().effort, help_heading = "Limits")]
    effort: u64,
    /// [default: none]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    time_limit: Option<Duration>,
    /// Such as 500M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    memory_limit: Option<usize>,
    #[command(flatten)]
    instance: Instance,
}

fn outcome(name: &str) -> Result<Outcome, &'static str> {
    match name {
        "done" => Ok(Outcome::Done),
        "failed" => Ok(Outcome::Failed("so the user said".into())),
        "not-started" => Ok(Outcome::NotStarted),
        _ => Err("write `done`, `failed` or `not-started`"),
    }
}

impl Act {
    pub fn run(self, json: bool) -> ExitCode {
        let mut input = file_or_stdin(&self.input);
        if let Some(second) = &self.second {
            input = input.with(file_or_stdin(second));
        }
        let (mut options, mut run) = (Options::default(), Run::default());
        (options.time_limit, options.memory_limit) = (self.time_limit, self.memory_limit);
        self.instance.apply(&mut options);
        options.library = crate::folders::library_in_use(self.library);
        let page = match self.report.map(|path| Page::new(&path, &input, &options)).transpose() {
            Ok(page) => page,
            Err(message) => return crate::output::refuse(&message, json),
        };
        (run.seed, run.steps, run.quiet, run.effort) =
            (self.seed, self.steps, self.quiet, self.effort);
        (run.agent, run.body, run.task) = (self.agent, self.body, self.task);
        (run.version, run.commitment, run.reconsider) =
            (self.version, self.commitment, self.reconsider);
        (run.env, run.timeout, run.poll) = (self.env, self.timeout, self.poll);
        (run.attempts, run.journal, run.unconfirmed) =
            (self.attempts, self.journal, self.unconfirmed);
        crate::signals::cancel_on_interrupt(&options);
        crate::warden::watch(&mut options, json);
        run.trace = self.trace || page.is_some();
        if self.second.is_none() && polya::agentspeak::is_program(self.input.as_ref()) {
            if page.is_some() {
                return crate::output::refuse("An AgentSpeak program has no --report.", json);
            }
            return agentspeak(self.input.as_ref(), &run, &options, json);
        }
        let mut out = stdout();
        let mut report =
            polya::act(&input, &run, &options, if json { None } else { Some(&mut out) });
        if let Some(Err(trouble)) = page.map(|page| page.write_run(&report)) {
            (report.status, report.message) = (Status::Error, format!("{trouble} {report}"));
        }
        if !json {
            report.warnings.iter().for_each(|warning| remark(format_args!("warning: {warning}")));
        }
        show(&report, json)
    }
}

/// Standard output is the agents' alone.
fn agentspeak(path: &Path, run: &Run, options: &Options, json: bool) -> ExitCode {
    let (mut output, mut warnings) = (stdout(), stderr());
    let console = (!json).then_some(Console { output: &mut output, warnings: &mut warnings });
    let report = polya::agentspeak::run(path, run, options, console);
    conclude(&report, json, |_| writeln!(warnings, "{}", report.message))
}
