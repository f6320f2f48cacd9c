//! `polya mcp`. Standard output belongs to the protocol, so nothing else is printed there.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use polya::{Options, Status};

use crate::arguments::{seconds, size};
use crate::folders;
use crate::output::remark;

#[derive(clap::Args)]
pub struct Server {
    /// A folder whose files the tools may read; may be repeated [default: none]
    #[arg(long, value_name = "DIR")]
    root: Vec<PathBuf>,
    /// A folder of your own spaces [default: ~/.local/share/polya/library]
    #[arg(long, value_name = "DIR", env = "POLYA_LIBRARY")]
    library: Option<OsString>,
    /// The most that one call may take; `none` for no limit [default: 45]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    time_limit: Option<Duration>,
    /// Such as 500M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    memory_limit: Option<usize>,
}

impl Server {
    pub fn run(self) -> ExitCode {
        let mut options = Options::default();
        options.roots = Some(self.root);
        options.library = folders::library_in_use(self.library);
        (options.time_limit, options.memory_limit) = (self.time_limit, self.memory_limit);
        if io::stdin().is_terminal() {
            let hint = "Waiting for an MCP client. Add `polya mcp` to your assistant's servers, \
                        and it will start this itself. Ctrl-D ends it.";
            remark(hint);
        }
        let report = polya::serve_mcp(&options);
        if report.status != Status::Ok {
            remark(format_args!("error: {report}"));
        }
        report.status.exit_code().into()
    }
}
