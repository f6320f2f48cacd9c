//! `polya serve`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use polya::{Options, Status};

use crate::arguments::{seconds, size};
use crate::folders;

#[derive(clap::Args)]
pub struct Workbench {
    /// The only folder whose files the page may open
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// On 127.0.0.1; 0 for any that is free [default: 7659, or the next that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// openai:NAME, anthropic:NAME, ollama:NAME, cmd:PROGRAM, manual:DIR or replay:FILE
    #[arg(long, value_name = "SPEC", env = "POLYA_MODEL", hide_env_values = true)]
    model: Option<String>,
    /// A folder of your own spaces [default: ~/.local/share/polya/library]
    #[arg(long, value_name = "DIR", env = "POLYA_LIBRARY")]
    library: Option<OsString>,
    /// How many jobs run at once; the rest wait [default: one for each core, from 2 to 4]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    jobs: Option<NonZeroUsize>,
    /// For each job; `none` for no limit [default: 60, or 10 if a state variable has no range]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    time_limit: Option<Duration>,
    /// For each job, such as 500M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    memory_limit: Option<usize>,
}

impl Workbench {
    pub fn run(self, json: bool) -> ExitCode {
        let mut options = Options::default();
        options.library = folders::library_in_use(self.library);
        (options.model, options.resume) = (self.model, folders::unfinished());
        (options.time_limit, options.memory_limit) = (self.time_limit, self.memory_limit);
        options.threads = self.jobs.map_or(0, usize::from);
        crate::signals::cancel_on_interrupt(&options);
        let report = polya::serve_workbench(&self.folder, self.port, &options, |url| {
            let message = format!("The workbench is at\n\n  {url}\n\nCtrl-C stops it.");
            let object = serde_json::json!({"status": Status::Ok, "message": message, "url": url});
            let _ = writeln!(io::stdout(), "{}", if json { object.to_string() } else { message });
        });
        match report.status {
            Status::Ok => ExitCode::SUCCESS,
            _ => crate::output::show(&report, json),
        }
    }
}
