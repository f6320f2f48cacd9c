//! How a watcher of the whole process reaches the work, and learns whether it was heard.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

#[derive(Debug, Default)]
pub struct Alarm {
    /// Every budget with this alarm ends by then.
    pub deadline: Option<Instant>,
    is_consulted: AtomicBool,
    is_heard: AtomicBool,
    is_awaited: AtomicBool,
    is_full: AtomicBool,
}

impl Alarm {
    pub fn at(deadline: Option<Instant>) -> Alarm {
        Alarm { deadline, ..Alarm::default() }
    }

    /// Whether the work has looked at its budget since this was last asked.
    pub fn was_consulted(&self) -> bool {
        self.is_consulted.swap(false, Ordering::Relaxed)
    }

    pub(crate) fn consult(&self) {
        // Threads that only read do not contend.
        if !self.is_consulted.load(Ordering::Relaxed) {
            self.is_consulted.store(true, Ordering::Relaxed);
        }
    }

    /// Whether the work has seen that the deadline has passed.
    pub fn is_heard(&self) -> bool {
        self.is_heard.load(Ordering::Relaxed)
    }

    /// Whether the work is to be left to end by itself, as it has a result that would be lost.
    pub fn is_awaited(&self) -> bool {
        self.is_awaited.load(Ordering::Relaxed)
    }

    pub(crate) fn is_due(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub(crate) fn hear(&self) {
        self.is_heard.store(true, Ordering::Relaxed);
    }

    pub(crate) fn await_result(&self) {
        self.is_awaited.store(true, Ordering::Relaxed);
    }

    /// Says whether the process holds more memory than it may.
    pub fn set_full(&self, is_full: bool) {
        self.is_full.store(is_full, Ordering::Relaxed);
    }

    pub(crate) fn is_full(&self) -> bool {
        self.is_full.load(Ordering::Relaxed)
    }
}
