//! The errors and warnings of one reading.

use polya_base::{Diagnostic, Span, limits};
use rustc_hash::FxHashSet;

/// Keeps the first of each message, so that one slip made many times is reported once.
#[derive(Default)]
pub struct Notes {
    all: Vec<Diagnostic>,
    said: FxHashSet<String>,
    errors: usize,
}

impl Notes {
    /// Gives `None`, for the caller to return.
    pub fn error<T>(
        &mut self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Option<T> {
        let message = message.into();
        if self.is_new(&message) {
            self.errors += 1;
            self.said.insert(message.clone());
            self.all.push(Diagnostic::error(span, message).help(help));
        }
        None
    }

    pub fn refuse(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.error::<()>(span, message, help);
    }

    pub fn warn(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        let message = message.into();
        if self.all.len() - self.errors < limits::ERRORS && self.said.insert(message.clone()) {
            self.all.push(Diagnostic::warning(span, message).help(help));
        }
    }

    /// Whether an error with this message would be kept: worth asking before costly advice.
    pub fn is_new(&self, message: &str) -> bool {
        self.errors < limits::ERRORS && !self.said.contains(message)
    }

    pub fn failed(&self) -> bool {
        self.errors > 0
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.all.sort();
        self.all
    }
}
