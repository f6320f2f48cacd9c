//! `polya soar`, and what `polya eaters` shares with it.

pub mod terminal;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use polya::Options;
use polya::soar::{Report, Run, Shell};

use crate::arguments::{file_or_stdin, seconds, size};
use crate::output::{conclude, refuse, remark, stdout};
use crate::{signals, warden};

#[derive(Args)]
pub struct Soar {
    /// A file of Soar commands and productions, or `-` for standard input. Without one, the shell
    #[arg(value_name = "AGENT.soar")]
    agent: Option<OsString>,
    /// Stop after this many decisions
    #[arg(long, value_name = "N", conflicts_with = "shell")]
    decisions: Option<u64>,
    /// Drop the agent's text; use this for timing
    #[arg(long, conflicts_with_all = ["trace", "shell"])]
    quiet: bool,
    /// Report how often each rule fired
    #[arg(long, conflicts_with = "shell")]
    firing_counts: bool,
    /// Count the rules in this file that duplicate a learned rule
    #[arg(long, value_name = "FILE", conflicts_with = "shell")]
    expected_rules: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub struct Common {
    /// Load the agent, and take commands instead of running it
    #[arg(short = 'i', long, conflicts_with_all = ["after", "trace", "json"])]
    pub shell: bool,
    /// One seed gives one run; it overrides the agent's own `srand`
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// A command to carry out after loading, before the run
    #[arg(long, value_name = "CMD")]
    before: Vec<String>,
    /// A command to carry out after the run
    #[arg(long, value_name = "CMD")]
    after: Vec<String>,
    /// Report each decision's operator or impasse
    #[arg(long)]
    trace: bool,
    /// In the shell, for each command [default: none]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    time_limit: Option<Duration>,
    /// Such as 500M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    memory_limit: Option<usize>,
}

impl Common {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.time_limit, options.memory_limit) = (self.time_limit, self.memory_limit);
        options
    }

    pub fn run(&self, json: bool) -> Run {
        let mut run = Run::default();
        (run.seed, run.trace) = (self.seed, self.trace);
        (run.before, run.after) = (self.before.clone(), self.after.clone());
        if !json {
            run.on_warning = Some(|warning| remark(format_args!("warning: {warning}")));
        }
        run
    }
}

impl Soar {
    pub fn run(self, json: bool) -> ExitCode {
        let (mut options, mut run) = (self.common.options(), self.common.run(json));
        (run.decisions, run.quiet) = (self.decisions, self.quiet);
        (run.firing_counts, run.expected_rules) = (self.firing_counts, self.expected_rules);
        let about_a_run = [json, run.trace, run.quiet, run.firing_counts, run.decisions.is_some()];
        let about_a_run =
            about_a_run.contains(&true) || !run.after.is_empty() || run.expected_rules.is_some();
        let input = match self.agent.as_deref().map(file_or_stdin) {
            Some(input) if !self.common.shell => input,
            _ if about_a_run => {
                return refuse(
                    "The shell takes only --seed, --before and the limits. To run an agent, name its file.",
                    json,
                );
            }
            agent => {
                signals::obey_ulimit(&mut options, json);
                return terminal::converse(
                    Shell::new(&run, &options),
                    agent,
                    &run.before,
                    &options,
                );
            }
        };
        signals::cancel_on_interrupt(&options);
        warden::watch(&mut options, json);
        let report = polya::soar::run(&input, &run, &options, (!json).then_some(&mut stdout()));
        conclude(&report, json, |out| print(&report, out))
    }
}

fn print(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for (rule, count) in report.firing_counts.iter().flatten() {
        writeln!(out, "{count:8}  {rule}")?;
    }
    if let Some(matched) = report.expected_rules_matched {
        writeln!(out, "Expected rules learned: {matched}.")?;
    }
    writeln!(
        out,
        "{}\nFirings: {}. Chunks learned: {}.",
        report.message, report.firings, report.chunks_learned
    )
}
