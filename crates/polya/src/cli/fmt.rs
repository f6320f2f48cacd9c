//! `polya fmt`.

use std::ffi::OsString;
use std::process::ExitCode;

use polya::Options;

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
            return crate::output::refuse("Format standard input or files, not both.", json);
        }
        let inputs = Vec::from_iter(self.paths.iter().map(|path| file_or_stdin(path)));
        let mut options = Options::default();
        crate::signals::cancel_on_interrupt(&options);
        crate::warden::watch(&mut options, json);
        crate::once::print(&polya::fmt(&inputs, self.check, &options), json, true)
    }
}
