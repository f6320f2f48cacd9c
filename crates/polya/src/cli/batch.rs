//! `polya batch`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Duration;

use polya::Options;

use crate::arguments::{seconds, size};
use crate::folders;
use crate::progress::ProgressLine;

/// The only argument of a process that is to run one job. It is no part of the grammar, so that
/// neither help nor completions offer it.
pub const WORKER: &str = "--batch-worker";

#[derive(clap::Args)]
pub struct Batch {
    /// One job a line, such as {"file": "a.space", "sweep": {"set.size": [3, 4]}}
    #[arg(value_name = "FILE.jsonl")]
    jobs: PathBuf,
    /// The results, as JSON lines, or as a table if it ends in .csv [default: FILE.results.jsonl]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How many jobs to run at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    workers: Option<NonZeroUsize>,
    /// A folder of your own spaces [default: ~/.local/share/polya/library]
    #[arg(long, value_name = "DIR", env = "POLYA_LIBRARY")]
    library: Option<OsString>,
    /// `none` for no limit [default: 60; a model's time is extra]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "For each job that does not say")]
    time_limit: Option<Duration>,
    /// Such as 500M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "For each job that does not say")]
    memory_limit: Option<usize>,
    /// The model that formulates English
    #[arg(
        long,
        value_name = "SPEC",
        env = "POLYA_MODEL",
        hide_env_values = true,
        help_heading = "For each job that does not say"
    )]
    model: Option<String>,
}

impl Batch {
    pub fn run(self, json: bool) -> ExitCode {
        let mut options = Options::default();
        (options.time_limit, options.memory_limit) = (self.time_limit, self.memory_limit);
        (options.model, options.library) = (self.model, folders::library_in_use(self.library));
        crate::signals::cancel_on_interrupt(&options);
        let line = ProgressLine::following(&mut options);
        let program = std::env::current_exe().unwrap_or_else(|_| "polya".into());
        let worker = || {
            let mut command = Command::new(&program);
            command.arg(WORKER);
            command
        };
        let report = match polya::batch::Batch::open(&self.jobs, self.output.as_deref(), &options) {
            Ok(batch) => batch.run(self.workers.map_or(0, usize::from), &worker, &options),
            Err(refusal) => *refusal,
        };
        line.clear();
        crate::output::show(&report, json)
    }
}
