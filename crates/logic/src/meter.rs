//! Counts one computation's work and memory against a [`Budget`].

use std::cell::Cell;

use polya_base::{Budget, Limit};

/// Units of work between two looks at the clock.
const STRIDE: u64 = 1 << 14;

pub struct Meter {
    budget: Budget,
    work: Cell<u64>,
    next_look: Cell<u64>,
    kept: Cell<usize>,
}

impl Meter {
    pub fn new(budget: Budget) -> Meter {
        let next_look = budget.work().map_or(STRIDE, |allowed| allowed.min(STRIDE)).into();
        Meter { budget, work: 0.into(), next_look, kept: 0.into() }
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// Counts work. A unit is about one edge of a graph.
    #[inline]
    pub fn tick(&self, units: usize) -> Result<(), Limit> {
        let work = self.work.get().saturating_add(units as u64);
        self.work.set(work);
        if work < self.next_look.get() {
            return Ok(());
        }
        if self.budget.work().is_some_and(|allowed| work > allowed) {
            return Err(Limit::Time);
        }
        self.budget.check()?;
        self.next_look.set(work.saturating_add(STRIDE));
        Ok(())
    }

    /// Fails unless `bytes` fit beside what is kept.
    #[inline]
    pub fn afford(&self, bytes: usize) -> Result<(), Limit> {
        let bytes = bytes.saturating_add(self.kept.get());
        if bytes > isize::MAX as usize { Err(Limit::Memory) } else { self.budget.afford(bytes) }
    }

    /// Counts `bytes` as held until the computation ends.
    #[inline]
    pub fn keep(&self, bytes: usize) -> Result<(), Limit> {
        self.afford(bytes)?;
        self.kept.set(self.kept.get() + bytes);
        Ok(())
    }
}
