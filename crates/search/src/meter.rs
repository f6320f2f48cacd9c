//! Counts work, so that strategies are chosen and switched at the same point on every run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use polya_base::{Budget, Limit, Progress};

/// A tick is one step of an inner loop, about three nanoseconds.
const TICKS_PER_UNIT: u64 = 100;
const TICKS_BETWEEN_CHECKS: u64 = 20_000;

#[derive(Clone)]
pub struct Meter {
    pub budget: Budget,
    pub expanded: u64,
    pub ticks: u64,
    /// Set when another thread has the answer.
    pub finished: Option<Arc<AtomicBool>>,
    turn_ends: u64,
    next_check: u64,
}

impl Meter {
    pub fn new(budget: &Budget) -> Meter {
        Meter {
            budget: budget.clone(),
            expanded: 0,
            ticks: 0,
            finished: None,
            turn_ends: u64::MAX,
            next_check: 0,
        }
    }

    #[inline]
    pub fn add(&mut self, ticks: usize) {
        self.ticks += ticks as u64;
    }

    /// Adds `ticks`, and now and then looks at the budget.
    #[inline]
    pub fn spend(&mut self, ticks: usize) -> Result<(), Limit> {
        self.add(ticks);
        if self.ticks < self.next_check { Ok(()) } else { self.check() }
    }

    /// Notes that `states` were expanded, at the price of writing `words`.
    pub fn count(&mut self, states: usize, words: usize) -> Result<(), Limit> {
        self.expanded += states as u64;
        self.spend(40 * states + 6 * words)
    }

    /// Asks a search to pause after `ticks` more.
    pub fn start_turn(&mut self, ticks: u64) {
        self.turn_ends = self.ticks.saturating_add(ticks);
    }

    pub fn turn_is_over(&self) -> bool {
        self.ticks >= self.turn_ends
    }

    #[cold]
    fn check(&mut self) -> Result<(), Limit> {
        if self.budget.work().is_some_and(|units| self.ticks / TICKS_PER_UNIT > units) {
            return Err(Limit::Time);
        }
        if self.finished.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Limit::Interrupted);
        }
        self.budget.check()?;
        self.next_check = self.ticks + TICKS_BETWEEN_CHECKS;
        self.budget.report(Progress {
            phase: "searching",
            done: self.expanded,
            total: None,
            unit: "states",
        });
        Ok(())
    }
}
