//! The `polya` program: a thin caller of the library.

mod act;
mod arguments;
mod ask;
mod assess;
mod batch;
mod config;
mod eaters;
mod fmt;
mod folders;
mod manual;
#[cfg(feature = "mcp")]
mod mcp;
mod once;
mod output;
mod piped;
mod progress;
#[cfg(feature = "serve")]
mod serve;
mod signals;
mod soar;
mod talk;
mod tileworld;
mod warden;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use arguments::{Arguments, Mode};
use output::refuse;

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
    let Arguments { mode, json } = match arguments {
        Ok(arguments) => arguments,
        Err(error)
            if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") =>
        {
            return refuse(error.to_string().trim_start_matches("error: ").trim_end(), true);
        }
        Err(error) => error.exit(),
    };
    match mode {
        Mode::Once(command) => once::run(&command, json),
        Mode::Soar(soar) => soar.run(json),
        Mode::Eaters(eaters) => eaters.run(json),
        Mode::Act(act) => act.run(json),
        Mode::Tileworld(sweep) => sweep.run(json),
        Mode::Talk(talk) => talk.run(json),
        Mode::Assess(assess) => assess.run(json),
        Mode::Batch(batch) => batch.run(json),
        Mode::Fmt(fmt) => fmt.run(json),
        Mode::Completions { shell } => manual::completions(shell, json),
        Mode::Man => manual::man(json),
        #[cfg(feature = "mcp")]
        Mode::Mcp(server) => server.run(),
        #[cfg(feature = "serve")]
        Mode::Serve(workbench) => workbench.run(json),
    }
}
