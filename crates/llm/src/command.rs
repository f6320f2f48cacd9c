//! `cmd:PROGRAM`: the prompt on a program's standard input, the reply on its standard output.

use std::io::{self, Read, Write};
use std::process::{self, Child, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use polya_base::Budget;

use crate::wait::Job;
use crate::{Error, LanguageModel, REPLY_BYTES, Reply, Request, Settings};

/// Bytes of standard error that are kept: far more than is shown, so that a key cut in two at
/// the start of them is never shown.
const KEPT: usize = 64 << 10;
/// Characters of standard error that an error shows.
const SHOWN: usize = 1000;

pub struct Command {
    program: String,
    arguments: Vec<String>,
    settings: Settings,
}

impl Command {
    pub fn new(line: &str, settings: &Settings) -> Result<Self, Error> {
        let bad = |fault| Error::Configuration(format!("the command after `cmd:` {fault}"));
        // On Windows a backslash separates folders.
        let line = if cfg!(windows) { line.replace('\\', r"\\") } else { line.to_owned() };
        let mut words =
            shell_words::split(&line).map_err(|_| bad("has an unclosed quote"))?.into_iter();
        let program = words.next().ok_or_else(|| bad("names no program"))?;
        Ok(Self { program, arguments: words.collect(), settings: settings.clone() })
    }

    /// For messages. The arguments are left out because they can hold a key.
    fn name(&self) -> String {
        format!("`{}`", self.settings.redactor().excerpt(&self.program))
    }

    fn spawn(&self) -> Result<Running, Error> {
        let mut command = process::Command::new(&self.program);
        command.args(&self.arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = command.spawn().map_err(|error| {
            let name = self.name();
            Error::Configuration(format!("cannot run {name}: {error}; check its name and PATH"))
        })?;
        Ok(Running { child, status: None })
    }

    fn failure(&self, fault: &str, stderr: Job<Vec<u8>>) -> Error {
        // Something that the program left running may hold the pipe open.
        let patience = Budget::default().with_time(Duration::from_secs(1));
        let bytes = stderr.finish(|| Ok(patience.check()?)).unwrap_or_default();
        let text = self.settings.redactor().message(&String::from_utf8_lossy(&bytes));
        let text = text.trim();
        let tail = &text[text.char_indices().nth_back(SHOWN).map_or(0, |(at, _)| at)..];
        let lead = if tail.is_empty() { "" } else { "; it said:\n" };
        Error::Transport(format!("{fault}{lead}{tail}"))
    }
}

impl LanguageModel for Command {
    fn ask(&mut self, request: &Request, budget: &Budget) -> Result<Reply, Error> {
        budget.check()?;
        let name = self.name();
        let mut running = self.spawn()?;
        let child = &mut running.child;
        let (stdin, stdout, stderr) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take());

        // A thread for each pipe, so that the program may use them in any order. It may also
        // ignore its input, so a failed write is no fault.
        let prompt = request.as_one_text();
        Job::start(move || stdin.map(|mut pipe| pipe.write_all(prompt.as_bytes())))?;
        let stderr = Job::start(move || stderr.map(last_bytes).unwrap_or_default())?;
        let stdout = Job::start(move || {
            polya_files::read_at_most(stdout.ok_or(io::ErrorKind::BrokenPipe)?, REPLY_BYTES)
        })?;

        let start = Instant::now();
        let check = || {
            budget.check()?;
            let late = start.elapsed() > self.settings.timeout;
            if late { Err(self.settings.timed_out(&name)) } else { Ok(()) }
        };
        let outcome = running.output(stdout, &name, check);
        drop(running);
        let bytes = match outcome {
            Err(Error::Transport(fault)) => return Err(self.failure(&fault, stderr)),
            outcome => outcome?,
        };
        let text = polya_base::decode(&bytes).map_err(|_| {
            Error::Protocol(format!(
                "{name} printed binary data or terminal codes; make it print plain text"
            ))
        })?;
        if text.trim().is_empty() {
            return Err(self.failure(&format!("{name} printed no reply"), stderr));
        }
        Ok(Reply { text: self.redact(&text), ..Reply::default() })
    }

    fn redact(&self, text: &str) -> String {
        self.settings.redactor().content(text)
    }
}

fn last_bytes(mut pipe: impl Read) -> Vec<u8> {
    let mut kept = Vec::new();
    while pipe.by_ref().take(KEPT as u64).read_to_end(&mut kept).is_ok_and(|read| read > 0) {
        kept.drain(..kept.len().saturating_sub(KEPT));
    }
    kept
}

/// A program that is killed, with everything it started, if dropped before it has ended.
struct Running {
    child: Child,
    status: Option<ExitStatus>,
}

impl Running {
    /// What the program printed, once it has ended well.
    fn output(
        &mut self,
        stdout: Job<io::Result<Option<Vec<u8>>>>,
        name: &str,
        check: impl Fn() -> Result<(), Error>,
    ) -> Result<Vec<u8>, Error> {
        let lost = |error| Error::Transport(format!("lost contact with {name}: {error}"));
        let bytes = stdout.finish(&check)?.map_err(lost)?.ok_or_else(|| {
            Error::Protocol(format!("{name} printed more than {} MiB", REPLY_BYTES >> 20))
        })?;
        loop {
            self.status = self.child.try_wait().map_err(lost)?;
            match self.status {
                Some(status) if status.success() => return Ok(bytes),
                Some(status) => return Err(Error::Transport(format!("{name} failed ({status})"))),
                None => check()?,
            }
            thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Until the child is reaped, its id cannot have passed to another process.
        if self.status.is_none() {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            }
            if self.child.kill().is_ok() {
                let _ = self.child.wait();
            }
        }
    }
}
