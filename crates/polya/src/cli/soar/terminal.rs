//! The shell's prompt: line editing at a terminal, or plain lines from a pipe.

use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use polya::soar::Shell;
use polya::{Input, Options, Report, Status};
use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use crate::output::{complain, remark, stdout};
use crate::{folders, piped};

/// A shell, and the first failure of its commands.
struct Session {
    shell: RefCell<Shell>,
    status: Status,
    /// Whether a command is under way.
    busy: Arc<AtomicBool>,
}

impl Session {
    fn carry_out(&mut self, work: impl FnOnce(&mut Shell, &mut dyn Write) -> Report) {
        self.busy.store(true, Ordering::Relaxed);
        let report = work(self.shell.get_mut(), &mut stdout());
        self.busy.store(false, Ordering::Relaxed);
        let is_interrupted = report.limit.as_deref() == Some("interrupted");
        complain(&report.diagnostics, report.status != Status::Ok, &report.message);
        // From a pipe, only the loss of its reader interrupts a command.
        if self.status == Status::Ok && !is_interrupted {
            self.status = report.status;
        }
    }

    fn enter(&mut self, commands: &str) {
        self.carry_out(|shell, out| shell.enter(commands, out));
    }

    /// Each Ctrl-C during a command is firmer than the last. At the prompt it is a key, so a signal
    /// there comes from elsewhere, and ends the program.
    fn stop_on_signal(&self, options: &Options) {
        let (stop, cancel) = (self.shell.borrow().stop_flag(), options.cancel.clone());
        let busy = self.busy.clone();
        let _ = ctrlc::set_handler(move || {
            let again = |flag: &AtomicBool| flag.swap(true, Ordering::Relaxed);
            if !busy.load(Ordering::Relaxed) || again(&stop) && again(&cancel) {
                std::process::exit(130);
            }
        });
    }

    fn has_exited(&self) -> bool {
        self.shell.borrow().has_exited()
    }
}

impl Completer for Session {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let (start, words) = self.shell.borrow_mut().complete(&line[..at]);
        let end = if matches!(&words[..], [only] if !only.ends_with('/')) { " " } else { "" };
        let pair = |word| Pair { replacement: format!("{word}{end}"), display: word };
        Ok((start, words.into_iter().map(pair).collect()))
    }
}

impl rustyline::hint::Hinter for Session {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Session {}
impl rustyline::validate::Validator for Session {}
impl rustyline::Helper for Session {}

/// Loads the agent, carries out `first`, and then takes commands until `exit` or the end of input.
pub fn converse(
    shell: Shell,
    agent: Option<Input>,
    first: &[String],
    options: &Options,
) -> ExitCode {
    let mut session = Session { shell: shell.into(), status: Status::Ok, busy: Arc::default() };
    let start = |session: &mut Session| {
        agent.iter().for_each(|agent| session.carry_out(|shell, out| shell.load(agent, out)));
        first.iter().for_each(|command| session.enter(command));
    };
    let outcome = if io::stdin().is_terminal() {
        edit(session, start, options).map_err(io::Error::other)
    } else {
        start(&mut session);
        read(session, options)
    };
    let status = outcome.unwrap_or_else(|error| {
        remark(format_args!("error: cannot read commands: {error}"));
        Status::Error
    });
    status.exit_code().into()
}

/// Its status is that of the first command that failed.
fn read(mut session: Session, options: &Options) -> io::Result<Status> {
    let (mut lines, mut commands) = (piped::Lines::default(), String::new());
    while let Some(line) = lines.read()? {
        // A command that leaves the flag set could not write its reply.
        if session.has_exited() || options.cancel.load(Ordering::Relaxed) {
            return Ok(session.status);
        }
        // Looking only when the command could have ended keeps a long one from taking quadratic time.
        let may_end =
            commands.is_empty() || commands.ends_with("\\\n") || line.contains(['}', '"']);
        commands.extend([line.as_str(), "\n"]);
        if may_end && !Shell::is_unfinished(&commands) {
            session.enter(&std::mem::take(&mut commands));
        }
        if session.has_exited() {
            break;
        }
    }
    session.enter(&commands);
    Ok(session.status)
}

/// Mistakes at a prompt have been seen, and so are no failure.
fn edit(
    mut session: Session,
    start: impl FnOnce(&mut Session),
    options: &Options,
) -> rustyline::Result<Status> {
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(1000)?;
    let mut editor = Editor::<Session, FileHistory>::with_config(config.build())?;
    // After the editor is made, since that takes over the signal.
    session.stop_on_signal(options);
    let greeting = "`help` lists the commands; Ctrl-C stops a run; Ctrl-D leaves.";
    writeln!(io::stdout(), "polya's Soar shell. {greeting}")?;
    start(&mut session);
    editor.set_helper(Some(session));
    // The shell works without a history file, so failing to keep one is not worth a word.
    let history = folders::soar_history().unwrap_or_default();
    let _ = history.parent().map(std::fs::create_dir_all);
    let _ = editor.load_history(&history);
    let mut commands = String::new();
    while editor.helper().is_some_and(|session| !session.has_exited()) {
        match editor.readline(if commands.is_empty() { "soar> " } else { "  ... " }) {
            Ok(line) => commands += &(line + "\n"),
            Err(ReadlineError::Interrupted) => commands.clear(),
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error),
        }
        if !Shell::is_unfinished(&commands) {
            let commands = std::mem::take(&mut commands);
            editor.add_history_entry(commands.trim())?;
            let _ = editor.append_history(&history);
            editor.helper_mut().into_iter().for_each(|session| session.enter(&commands));
        }
    }
    Ok(Status::Ok)
}
