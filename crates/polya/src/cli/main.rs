//! The `polya` program: a thin caller of the library.

mod act;
mod agentspeak;
mod arguments;
mod ask;
mod assess;
mod batch;
#[cfg(unix)]
mod cluster;
mod config;
mod eaters;
mod fmt;
mod folders;
mod manual;
#[cfg(feature = "mcp")]
mod mcp;
mod progress;
#[cfg(feature = "serve")]
mod serve;
mod soar;
mod talk;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use clap::{CommandFactory, FromArgMatches, Parser};
use polya::{Page, Report, Status};

use arguments::{Arguments, Command, Mode};
use progress::ProgressLine;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == batch::WORKER) {
        polya::batch::work();
        return ExitCode::SUCCESS;
    }
    let arguments = match config::apply(Arguments::command()) {
        Ok(grammar) => grammar.try_get_matches().and_then(|it| Arguments::from_arg_matches(&it)),
        // Help and the version do not depend on the configuration.
        Err(message) => match Arguments::try_parse() {
            Ok(Arguments { json, .. }) => return refuse(&message, json),
            usage => usage,
        },
    };
    let (report, json, prints_space) = match arguments {
        #[cfg(feature = "mcp")]
        Ok(Arguments { mode: Mode::Mcp(server), .. }) => return server.run(),
        #[cfg(feature = "serve")]
        Ok(Arguments { mode: Mode::Serve(workbench), json }) => return workbench.run(json),
        Ok(Arguments { mode: Mode::Soar(soar), json }) => return soar.run(json),
        Ok(Arguments { mode: Mode::Eaters(eaters), json }) => return eaters.run(json),
        Ok(Arguments { mode: Mode::Act(act), json }) => return act.run(json),
        Ok(Arguments { mode: Mode::Talk(talk), json }) => return talk.run(json),
        Ok(Arguments { mode: Mode::Assess(assess), json }) => return assess.run(json),
        Ok(Arguments { mode: Mode::Batch(batch), json }) => return batch.run(json),
        Ok(Arguments { mode: Mode::Fmt(fmt), json }) => return fmt.run(json),
        Ok(Arguments { mode: Mode::Completions { shell }, json }) => {
            return manual::completions(shell, json);
        }
        Ok(Arguments { mode: Mode::Man, json }) => return manual::man(json),
        Ok(Arguments { mode: Mode::Tileworld(sweep), json }) => return sweep.run(json),
        Ok(Arguments { mode: Mode::Once(command), json }) => (
            run(&command),
            json,
            matches!(*command, Command::Formulate { save: None, .. })
                && command.options().output.is_none(),
        ),
        Err(error)
            if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") =>
        {
            (Report::error(error.to_string().trim_start_matches("error: ").trim_end()), true, false)
        }
        Err(error) => error.exit(),
    };
    exit_code(print(&report, json, prints_space), report.status)
}

fn refuse(message: &str, json: bool) -> ExitCode {
    exit_code(print(&Report::error(message), json, false), Status::Error)
}

fn exit_code(printed: io::Result<()>, status: Status) -> ExitCode {
    match printed {
        // A reader that has seen enough is no error.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let _ = writeln!(io::stderr(), "error: cannot write the result: {error}");
            Status::Error.exit_code().into()
        }
        _ => status.exit_code().into(),
    }
}

/// The first Ctrl-C stops the work, and the second the program.
fn cancel_on_interrupt(options: &polya::Options) {
    let cancel = options.cancel.clone();
    // Without a handler a signal still ends the run, only without a report.
    let _ = ctrlc::set_handler(move || {
        if cancel.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    });
}

fn run(command: &Command) -> Report {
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
    cancel_on_interrupt(&options);
    #[cfg(unix)]
    let cpu_limit = cluster::obey(&mut options);
    let line = Arc::new(ProgressLine::new());
    if matches!(command, Command::Solve { trace: true, .. }) {
        options.trace = Some(Arc::new(|line| _ = writeln!(io::stderr(), "{line}")));
    } else if io::stderr().is_terminal() {
        let line = line.clone();
        options.progress = Some(Arc::new(move |progress| line.update(progress)));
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
    #[cfg(unix)]
    cpu_limit.explain(&mut report);
    if let Some(Err(trouble)) = page.map(|page| page.write_solution(&report)) {
        (report.status, report.message) = (Status::Error, format!("{} {trouble}", report.message));
    }
    report
}

fn print(report: &Report, json: bool, prints_space: bool) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if json {
        return writeln!(out, "{}", serde_json::to_string_pretty(report)?);
    }
    for diagnostic in &report.diagnostics {
        let _ = writeln!(io::stderr(), "{}\n", diagnostic.rendered);
    }
    match (report.status, &report.space) {
        (Status::Ok, Some(space)) if prints_space => write!(out, "{space}"),
        // The message only repeats a diagnostic.
        (Status::Error, None)
            if report.diagnostics.iter().any(|shown| report.message.contains(&shown.message)) =>
        {
            Ok(())
        }
        (Status::Error, space) => {
            // A formulation or plan that could not be saved is still shown, so it is not lost.
            if report.steps.is_some() {
                writeln!(out, "{report}")?;
            } else if let Some(space) = space {
                write!(out, "{space}")?;
            }
            let _ = writeln!(io::stderr(), "error: {}", Report::error(&report.message));
            Ok(())
        }
        _ => writeln!(out, "{report}"),
    }
}
