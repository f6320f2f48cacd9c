//! The commands that take one problem and give one report: `solve`, `check` and their like.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;

use polya::{Page, Report, Status};

use crate::arguments::{self, Command};
use crate::output::{conclude, remark, stdout};
use crate::progress::ProgressLine;
use crate::{ask, signals, warden};

pub fn run(command: &Command, json: bool) -> ExitCode {
    let prints_space = matches!(command, Command::Formulate { save: None, .. })
        && command.options().output.is_none();
    print(&report(command, json), json, prints_space)
}

pub fn print(report: &Report, json: bool, prints_space: bool) -> ExitCode {
    warden::stand_down();
    // A formulation or plan that could not be saved is still shown, so it is not lost.
    match (&report.steps, &report.space) {
        _ if json
            || report.status != Status::Error
            || report.diagnostics.iter().any(|one| one.severity == "error")
                && report.space.is_none() => {}
        (Some(_), _) => _ = writeln!(stdout(), "{report}"),
        (None, Some(space)) => _ = write!(stdout(), "{space}"),
        (None, None) => {}
    }
    conclude(report, json, |out| match (report.status, &report.space) {
        (Status::Ok, Some(space)) if prints_space => write!(out, "{space}"),
        _ => writeln!(out, "{report}"),
    })
}

fn report(command: &Command, json: bool) -> Report {
    let mut options = command.options();
    // Standard input is read before Ctrl-C is caught, so that Ctrl-C can still end the wait.
    let mut input = arguments::problem(&command.common().input);
    if let Some(second) = &command.common().second {
        input = input.with(arguments::file_or_stdin(second));
    }
    let plan = match command {
        Command::Validate { plan, common, .. }
            if plan.as_os_str() == "-" && common.input == "-" =>
        {
            return Report::error("The problem and the plan cannot both come from standard input.");
        }
        Command::Validate { plan, .. } => Some(arguments::file_or_stdin(plan.as_os_str())),
        _ => None,
    };
    let page = match command {
        Command::Solve { report: Some(path), .. } => match Page::new(path, &input, &options) {
            Ok(page) => Some(page),
            Err(message) => return Report::error(message),
        },
        _ => None,
    };
    signals::cancel_on_interrupt(&options);
    let cpu_limit = signals::obey_cpu_limit(&mut options);
    match command {
        // Its limits are for each problem.
        Command::Eval { .. } => signals::obey_ulimit(&mut options, json),
        _ => warden::watch(&mut options, json),
    }
    let line = ProgressLine::following(&mut options);
    if matches!(command, Command::Solve { trace: true, .. }) {
        options.trace = Some(Arc::new(|line| remark(line)));
        options.progress = None;
    }
    if io::stderr().is_terminal() && io::stdin().is_terminal() && command.common().input != "-" {
        let (line, cancel) = (line.clone(), options.cancel.clone());
        options.ask = Some(Arc::new(move |question| {
            line.clear();
            ask::ask(question, &cancel)
        }));
    }
    let mut report = match (command, plan) {
        (Command::Eval { .. }, _) => polya::eval(&input, &options),
        (Command::Export { to, output, .. }, _) => polya::export(&input, *to, output, &options),
        (_, Some(plan)) => polya::validate(&input, &plan, &options),
        (Command::Formulate { .. }, _) => polya::formulate(&input, &options),
        (Command::Check { .. }, _) => polya::check(&input, &options),
        _ => polya::solve(&input, &options),
    };
    line.clear();
    cpu_limit.explain(&mut report);
    if let Some(Err(trouble)) = page.map(|page| page.write_solution(&report)) {
        (report.status, report.message) = (Status::Error, format!("{} {trouble}", report.message));
    }
    report
}
