//! `polya fmt`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use polya::{Options, Status};

use crate::arguments::file_or_stdin;

#[derive(clap::Args)]
pub struct Fmt {
    /// Files, or folders to look through; `-` formats standard input to standard output
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<OsString>,
    /// Change nothing, and fail if a file is not formatted
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub fn run(self, json: bool) -> ExitCode {
        if self.paths.len() > 1 && self.paths.iter().any(|path| path == "-") {
            return crate::refuse("Format standard input or files, not both.", json);
        }
        let inputs = Vec::from_iter(self.paths.iter().map(|path| file_or_stdin(path)));
        let options = Options::default();
        crate::cancel_on_interrupt(&options);
        let report = polya::fmt(&inputs, self.check, &options);
        if report.status == Status::Error && !json && inputs.len() + report.files.len() > 1 {
            // The usual printing leaves out a message that repeats a diagnostic, but this says more.
            report
                .diagnostics
                .iter()
                .for_each(|it| _ = writeln!(io::stderr(), "{}\n", it.rendered));
            return crate::refuse(&report.message, json);
        }
        crate::exit_code(crate::print(&report, json, true), report.status)
    }
}
