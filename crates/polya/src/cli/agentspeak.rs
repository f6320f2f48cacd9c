//! `polya act` on an `.asl` or `.mas2j` file. Standard output is the agents' alone.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use polya::act::Run;
use polya::agentspeak::Console;
use polya::{Options, Status};

pub fn run(path: &Path, run: &Run, options: &Options, json: bool) -> ExitCode {
    let (mut output, mut errors) = (io::stdout().lock(), io::stderr());
    let console = (!json).then_some(Console { output: &mut output, warnings: &mut errors });
    let report = polya::agentspeak::run(path, run, options, console);
    if json {
        let text = serde_json::to_string_pretty(&report).map_err(io::Error::from);
        return crate::exit_code(text.and_then(|text| writeln!(output, "{text}")), report.status);
    }
    report.diagnostics.iter().for_each(|each| _ = writeln!(errors, "{}\n", each.rendered));
    match report.status {
        Status::Error
            if report.diagnostics.iter().any(|shown| report.message.contains(&shown.message)) => {}
        Status::Error => _ = writeln!(errors, "error: {}", report.message),
        _ => _ = writeln!(errors, "{}", report.message),
    }
    report.status.exit_code().into()
}
