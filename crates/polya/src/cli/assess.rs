//! `polya assess`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use polya::act::{Commitment, Reconsider};
use polya::assess::Request;
use polya::{Options, Page, Status};

use crate::arguments::{Instance, file_or_stdin, seconds, size};
use crate::progress::ProgressLine;

#[derive(Args)]
pub struct Assess {
    /// A world, a space, a PDDL domain, a JSON table or possible worlds; `-` for standard input
    #[arg(value_name = "FILE")]
    input: OsString,
    /// For PDDL: the problem's file
    #[arg(value_name = "PROBLEM.pddl")]
    second: Option<OsString>,
    /// Decide only these properties, such as `successful,capable`; also `task` and `at_least_as`
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Print the evidence for every verdict, and not only for the diagnosis
    #[arg(long)]
    explain: bool,
    /// Write the controllers that are found here, for `polya act`
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Draw the orders among the agents
    #[arg(long, value_name = "FILE.svg")]
    picture: Option<PathBuf>,
    /// Which of the file's tasks
    #[arg(long, value_name = "NAME")]
    task: Option<String>,
    /// A folder of your own spaces [default: ~/.local/share/polya/library]
    #[arg(long, value_name = "DIR", env = "POLYA_LIBRARY")]
    library: Option<OsString>,
    /// Also write the result as one web page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// A formula of CTL* with Bel, Des and Int, or the name of an axiom; may be repeated
    #[arg(long, value_name = "TEXT", help_heading = "Logic")]
    formula: Vec<String>,
    /// Check the six axioms of BDI logic
    #[arg(long, help_heading = "Logic")]
    axioms: bool,
    /// Count only paths on which this holds again and again; may be repeated
    #[arg(long, value_name = "TEXT", help_heading = "Logic")]
    fair: Vec<String>,
    /// Check formulas on the world, where any move may be made, and not on its agents
    #[arg(long, help_heading = "Logic")]
    world: bool,

    /// Only this agent of the file; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Agents")]
    agent: Vec<String>,
    /// Assess polya's BDI agent with each of these: blind, single-minded or open-minded
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Agents")]
    commitment: Vec<Commitment>,
    /// For the BDI agent: bold, cautious, every-N, events or adaptive [default: events]
    #[arg(long, value_name = "NAME", help_heading = "Agents")]
    reconsider: Option<Reconsider>,
    /// For the BDI agent: which of the file's bodies [default: the first]
    #[arg(long, value_name = "NAME", help_heading = "Agents")]
    body: Option<String>,

    /// `none` for no limit [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    time_limit: Option<Duration>,
    /// Such as 500M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    memory_limit: Option<usize>,
    #[command(flatten)]
    instance: Instance,
}

impl Assess {
    pub fn run(self, json: bool) -> ExitCode {
        let mut input = file_or_stdin(&self.input);
        if let Some(second) = &self.second {
            input = input.with(file_or_stdin(second));
        }
        let (mut options, mut request) = (Options::default(), Request::default());
        (options.time_limit, options.memory_limit) = (self.time_limit, self.memory_limit);
        self.instance.apply(&mut options);
        options.library = crate::folders::library_in_use(self.library);
        let page = match self.report.map(|path| Page::new(&path, &input, &options)).transpose() {
            Ok(page) => page,
            Err(message) => return crate::output::refuse(&message, json),
        };
        (request.only, request.explain, request.task) =
            (self.only, self.explain || json, self.task);
        (request.save, request.picture) = (self.save, self.picture);
        (request.formulas, request.axioms) = (self.formula, self.axioms);
        (request.fair, request.world, request.agents) = (self.fair, self.world, self.agent);
        (request.commitments, request.reconsider, request.body) =
            (self.commitment, self.reconsider, self.body);
        crate::signals::cancel_on_interrupt(&options);
        crate::warden::watch(&mut options, json);
        let line = ProgressLine::following(&mut options);
        let mut report = polya::assess(&input, &request, &options);
        line.clear();
        if let Some(Err(trouble)) = page.map(|page| page.write_assessment(&report)) {
            if !json {
                _ = writeln!(crate::output::stdout(), "{report}");
            }
            (report.status, report.message) = (Status::Error, trouble);
        }
        crate::output::show(&report, json)
    }
}
