//! `polya talk`: line editing and pictures at a terminal, or plain lines from a pipe.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use polya::talk::{Partner, Turn};
use polya::{Input, Options, Status};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use crate::arguments::{Instance, size};
use crate::output::{conclude, remark, stdout};
use crate::{piped, warden};

#[derive(Args)]
pub struct Talk {
    /// shrdlu, seaworld, warehouse, or the file of a space, a world or a PDDL domain
    #[arg(value_name = "WORLD")]
    world: PathBuf,
    /// For PDDL: the problem's file
    #[arg(value_name = "PROBLEM.pddl")]
    second: Option<PathBuf>,
    /// Resume the conversation from this file if it exists, and save it there after each turn
    #[arg(long, value_name = "FILE")]
    session: Option<PathBuf>,
    /// Draw the world even when input comes from a pipe
    #[arg(long)]
    draw: bool,
    /// One seed gives the world one run of luck
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Have this model paraphrase sentences that are outside the grammar
    #[arg(long, value_name = "SPEC", env = "POLYA_MODEL", hide_env_values = true)]
    model: Option<String>,
    /// Record what the model is asked, and its replies
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    /// A folder of your own spaces [default: ~/.local/share/polya/library]
    #[arg(long, value_name = "DIR", env = "POLYA_LIBRARY")]
    library: Option<std::ffi::OsString>,
    /// The work that one search may do, in blind expansions
    #[arg(long, value_name = "N", default_value_t = polya::talk::Talk::default().effort, help_heading = "Limits")]
    effort: u64,
    /// Such as 500M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    memory_limit: Option<usize>,
    #[command(flatten)]
    instance: Instance,
}

struct Console {
    editor: Option<DefaultEditor>,
    piped: piped::Lines,
    is_silent: bool,
    draws: bool,
    /// The first failure to read or write, which ends the conversation.
    outcome: io::Result<()>,
}

impl Console {
    fn line(&mut self) -> io::Result<Option<String>> {
        let Some(editor) = &mut self.editor else { return self.piped.read() };
        match editor.readline("you> ") {
            Ok(line) if ["exit", "quit"].contains(&line.trim()) => Ok(None),
            Ok(line) => {
                editor.add_history_entry(&line).map(|_| Some(line)).map_err(io::Error::other)
            }
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            Err(ReadlineError::Eof) => Ok(None),
            Err(error) => Err(io::Error::other(error)),
        }
    }

    fn print(&mut self, text: &str) {
        if !self.is_silent && self.outcome.is_ok() {
            self.outcome = writeln!(stdout(), "{text}");
        }
    }
}

impl Partner for Console {
    fn say(&mut self) -> Option<String> {
        // The world is open, and a turn that needs too much memory is only declined.
        warden::stand_down();
        while self.outcome.is_ok() {
            match self.line() {
                Ok(Some(line)) if line.trim().is_empty() => {}
                Ok(line) => return line.map(|line| line.trim_end().into()),
                Err(error) => self.outcome = Err(error),
            }
        }
        None
    }

    fn hear(&mut self, turn: &Turn) {
        self.print(&turn.reply);
    }

    fn looks(&self) -> bool {
        self.draws
    }

    fn see(&mut self, picture: &str) {
        self.print(&format!("\n{picture}"));
    }
}

impl Talk {
    pub fn run(self, json: bool) -> ExitCode {
        let built_in = self
            .world
            .to_str()
            .filter(|name| !Path::new(name).is_file())
            .and_then(polya::talk::world);
        if built_in.is_none() && !self.world.exists() {
            let message = format!(
                "There is no file {}. Name a space's file, or one of the built-in worlds: shrdlu, seaworld and warehouse.",
                self.world.display()
            );
            return crate::output::refuse(&message, json);
        }
        let mut input = built_in.unwrap_or_else(|| Input::file(&self.world));
        if let Some(second) = &self.second {
            input = input.with(Input::file(second));
        }
        let (mut options, mut talk) = (Options::default(), polya::talk::Talk::default());
        self.instance.apply(&mut options);
        options.library = crate::folders::library_in_use(self.library);
        (options.time_limit, options.memory_limit) = (None, self.memory_limit);
        (options.model, options.transcript) = (self.model, self.transcript);
        (talk.seed, talk.effort, talk.session) = (self.seed, self.effort, self.session);
        warden::watch(&mut options, json);
        let is_live = io::stdin().is_terminal() && io::stdout().is_terminal() && !json;
        let editor = is_live.then(DefaultEditor::new).and_then(Result::ok);
        let mut console = Console {
            editor,
            piped: piped::Lines::default(),
            is_silent: json,
            draws: !json && (is_live || self.draw),
            outcome: Ok(()),
        };
        if is_live {
            console.print("Type in English. \"help\" says what the agent knows; Ctrl-D leaves.");
        }
        let mut report = polya::talk(&input, &talk, &options, &mut console);
        if let Err(error) = console.outcome
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            (report.status, report.message) =
                (Status::Error, format!("The conversation broke off: {error}."));
        }
        conclude(&report, json, |_| {
            if report.status != Status::Ok {
                remark(&report.message);
            }
            Ok(())
        })
    }
}
