//! `polya soar`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::time::Duration;

use clap::Args;
use polya::soar::{Report, Run};
use polya::{Options, Status};

use crate::arguments::{file_or_stdin, seconds, size};

#[derive(Args)]
pub struct Soar {
    /// A file of Soar commands and productions, or `-` for standard input
    #[arg(value_name = "AGENT.soar")]
    agent: OsString,
    /// One seed gives one run; it overrides the agent's own `srand`
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Stop after this many decisions
    #[arg(long, value_name = "N")]
    decisions: Option<u64>,
    /// A command to carry out after loading, before the run
    #[arg(long, value_name = "CMD")]
    before: Vec<String>,
    /// A command to carry out after the run
    #[arg(long, value_name = "CMD")]
    after: Vec<String>,
    /// Report each decision's operator or impasse
    #[arg(long, conflicts_with = "quiet")]
    trace: bool,
    /// Drop the agent's text; use this for timing
    #[arg(long)]
    quiet: bool,
    /// Report how often each rule fired
    #[arg(long)]
    firing_counts: bool,
    /// Count the rules in this file that duplicate a learned rule
    #[arg(long, value_name = "FILE")]
    expected_rules: Option<PathBuf>,
    /// [default: none]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    time_limit: Option<Duration>,
    /// Such as 500M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    memory_limit: Option<usize>,
}

impl Soar {
    pub fn run(self, json: bool) -> ExitCode {
        let input = file_or_stdin(&self.agent);
        let (mut options, mut run) = (Options::default(), Run::default());
        (options.time_limit, options.memory_limit) = (self.time_limit, self.memory_limit);
        (run.seed, run.decisions, run.before, run.after) =
            (self.seed, self.decisions, self.before, self.after);
        (run.trace, run.quiet) = (self.trace, self.quiet);
        (run.firing_counts, run.expected_rules) = (self.firing_counts, self.expected_rules);
        let cancel = options.cancel.clone();
        let _ = ctrlc::set_handler(move || {
            if cancel.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        });
        let mut out = io::stdout();
        let report =
            polya::soar::run(&input, &run, &options, if json { None } else { Some(&mut out) });
        match print(&report, json) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                let _ = writeln!(io::stderr(), "error: cannot write the result: {error}");
                Status::Error.exit_code().into()
            }
            _ => report.status.exit_code().into(),
        }
    }
}

fn print(report: &Report, json: bool) -> io::Result<()> {
    let (mut out, mut errors) = (io::stdout().lock(), io::stderr().lock());
    if json {
        return writeln!(out, "{}", serde_json::to_string(report)?);
    }
    for warning in &report.warnings {
        writeln!(errors, "warning: {warning}")?;
    }
    for diagnostic in &report.diagnostics {
        writeln!(errors, "{}\n", diagnostic.rendered)?;
    }
    if report.status == Status::Error {
        return if report.diagnostics.is_empty() {
            writeln!(errors, "error: {}", report.message)
        } else {
            Ok(())
        };
    }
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
