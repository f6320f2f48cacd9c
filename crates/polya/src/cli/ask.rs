//! Puts a question to the person at the terminal.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use polya::Question;
use polya_base::printable;

/// A line of standard input; `None` at its end, or once the run is cancelled.
fn read_line(cancel: &AtomicBool) -> Option<String> {
    // Ctrl-C does not end a read, so the read has a thread of its own.
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(io::stdin().lines().next()));
    while !cancel.load(Ordering::Relaxed) {
        match receiver.recv_timeout(Duration::from_millis(50)) {
            Err(RecvTimeoutError::Timeout) => {}
            line => return line.ok()??.ok(),
        }
    }
    None
}

/// The index of the chosen answer, unless the person leaves the question open.
pub fn ask(Question { text, answers, .. }: Question<'_>, cancel: &AtomicBool) -> Option<usize> {
    let mut terminal = io::stderr();
    let choices: String =
        (1..).zip(answers).map(|(number, answer)| format!("\n  {number}. {answer}")).collect();
    let question = format!("The text can be read in two ways. {text}{choices}");
    writeln!(terminal, "{}", printable(&question)).ok()?;
    loop {
        write!(terminal, "Type 1 or 2, or just Enter to leave it open: ").ok()?;
        match read_line(cancel)?.trim().trim_end_matches('.') {
            "" => return None,
            "1" => return Some(0),
            "2" => return Some(1),
            _ => {}
        }
    }
}
