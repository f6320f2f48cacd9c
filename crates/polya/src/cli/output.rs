//! The one way to standard output and standard error, and from a report to an exit code.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use polya::{Diagnostic, Report, Status};
use polya_base::printable;
use serde::Serialize;

/// Whether the reader of standard output has gone.
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// A stream on which no text can steer the terminal.
pub struct Plain<W>(W);

impl<W: Write> Write for Plain<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match bytes.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) {
            true => self.0.write_all(bytes),
            false => self.0.write_all(printable(&String::from_utf8_lossy(bytes)).as_bytes()),
        }
        .map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Standard output, for JSON and for polya's own drawings.
pub struct Raw;

impl Write for Raw {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write(bytes).inspect_err(|error| {
            IS_CLOSED.fetch_or(error.kind() == ErrorKind::BrokenPipe, Ordering::Relaxed);
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

pub fn stdout() -> Plain<Raw> {
    Plain(Raw)
}

pub fn stderr() -> Plain<io::Stderr> {
    Plain(io::stderr())
}

/// A line on standard error, which has nowhere to report its own failure.
pub fn remark(line: impl std::fmt::Display) {
    _ = writeln!(stderr(), "{line}");
}

/// What the reports of all the commands have.
pub trait Outcome: Serialize {
    /// Whether its JSON is on one line.
    const IS_COMPACT: bool = false;

    fn summary(&self) -> (Status, &str, &[Diagnostic]);
}

macro_rules! outcomes {
    ($($report:ty => $is_compact:literal),*) => {$(
        impl Outcome for $report {
            const IS_COMPACT: bool = $is_compact;

            fn summary(&self) -> (Status, &str, &[Diagnostic]) {
                (self.status, &self.message, &self.diagnostics)
            }
        }
    )*};
}

outcomes! {
    Report => false,
    polya::act::Report => false,
    polya::agentspeak::Report => false,
    polya::assess::Report => false,
    polya::batch::Report => false,
    polya::talk::Report => false,
    polya::eaters::Report => true,
    polya::soar::Report => true
}

impl Outcome for polya::tileworld::Report {
    fn summary(&self) -> (Status, &str, &[Diagnostic]) {
        (self.status, &self.message, &[])
    }
}

/// The diagnostics; and if something has `failed`, its message, unless that only repeats one.
pub fn complain(diagnostics: &[Diagnostic], failed: bool, message: &str) {
    diagnostics.iter().for_each(|diagnostic| remark(format_args!("{}\n", diagnostic.rendered)));
    let repeats = |shown: &Diagnostic| message.contains(&shown.message) && !message.contains('\n');
    if failed && !diagnostics.iter().any(repeats) {
        remark(format_args!("error: {message}"));
    }
}

/// Prints a report as JSON, or else its complaints and, unless it is an error, its `text`.
pub fn conclude<R: Outcome>(
    report: &R,
    json: bool,
    text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> ExitCode {
    crate::warden::stand_down();
    let (status, message, diagnostics) = report.summary();
    // A run that stopped for want of a reader met no limit.
    if status == Status::Limit && IS_CLOSED.load(Ordering::Relaxed) {
        return ExitCode::SUCCESS;
    }
    let mut out = BufWriter::new(Raw);
    let printed = if json {
        let write =
            if R::IS_COMPACT { serde_json::to_writer } else { serde_json::to_writer_pretty };
        write(&mut out, report).map_err(io::Error::from).and_then(|()| writeln!(out))
    } else {
        complain(diagnostics, status == Status::Error, message);
        if status == Status::Error { Ok(()) } else { text(&mut Plain(&mut out)) }
    };
    exit_code(printed.and_then(|()| out.flush()), status)
}

/// Like [`conclude`], for a report that is its own text.
pub fn show(report: &(impl Outcome + std::fmt::Display), json: bool) -> ExitCode {
    conclude(report, json, |out| writeln!(out, "{report}"))
}

/// Ends on bad usage.
pub fn refuse(message: &str, json: bool) -> ExitCode {
    show(&Report::error(message), json)
}

pub fn exit_code(printed: io::Result<()>, status: Status) -> ExitCode {
    match printed {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            remark(format_args!("error: cannot write the result: {error}"));
            Status::Error.exit_code().into()
        }
        // A reader that has seen enough is no error.
        _ => status.exit_code().into(),
    }
}

/// What to print of a report with which the process is about to be ended.
pub fn last_text(report: &Report, json: bool) -> String {
    let text = serde_json::to_string_pretty(report).ok().filter(|_| json);
    text.unwrap_or_else(|| report.to_string()) + "\n"
}
