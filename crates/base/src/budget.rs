//! Time, memory, cancellation and progress: the one way they reach the core crates.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::Alarm;

/// Why work stopped without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("the time limit was reached")]
    Time,
    #[error("the memory limit was reached")]
    Memory,
    #[error("the run was interrupted")]
    Interrupted,
}

/// How far some work has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// What is being done, such as `grounding`.
    pub phase: &'a str,
    /// Things finished so far.
    pub done: u64,
    /// Things in all, when that is known.
    pub total: Option<u64>,
    /// What is being counted, in the plural.
    pub unit: &'a str,
}

/// Finishing a result may take this part of the time again, and at least `LEAST_OVERTIME`.
const OVERTIME: u32 = 20;
const LEAST_OVERTIME: Duration = Duration::from_millis(50);

type Listener = dyn Fn(Progress<'_>) + Send + Sync;

/// What a run may spend. The default has no limits.
#[derive(Clone, Default)]
pub struct Budget {
    deadline: Option<Instant>,
    /// When the first deadline was set.
    start: Option<Instant>,
    is_all_or_nothing: bool,
    memory: Option<usize>,
    work: Option<u64>,
    cancelled: Arc<AtomicBool>,
    alarm: Option<Arc<Alarm>>,
    listener: Option<Arc<Listener>>,
}

impl Budget {
    /// Ends `time` from now, or at the present deadline if that is sooner.
    #[must_use]
    pub fn with_time(self, time: Duration) -> Self {
        self.until(Instant::now().checked_add(time))
    }

    fn until(mut self, deadline: Option<Instant>) -> Self {
        self.deadline = [self.deadline, deadline].into_iter().flatten().min();
        self.start = self.start.or(deadline.map(|_| Instant::now()));
        self
    }

    /// Allows at most `bytes`, or the present allowance if that is smaller.
    #[must_use]
    pub fn with_memory(mut self, bytes: usize) -> Self {
        self.memory = Some(self.memory.map_or(bytes, |old| old.min(bytes)));
        self
    }

    /// Allows each search `units` of counted work, or the present allowance if that is smaller. A
    /// unit is about one blind expansion. It ends in [`Limit::Time`], at the same point every run.
    #[must_use]
    pub fn with_work(mut self, units: u64) -> Self {
        self.work = Some(self.work.map_or(units, |old| old.min(units)));
        self
    }

    /// Stops as soon as `flag` is set.
    #[must_use]
    pub fn with_cancel(mut self, flag: Arc<AtomicBool>) -> Self {
        self.cancelled = flag;
        self
    }

    /// Ends by the alarm's deadline, and fails while the alarm says that memory is full.
    #[must_use]
    pub fn with_alarm(mut self, alarm: Arc<Alarm>) -> Self {
        self = self.until(alarm.deadline);
        self.alarm = Some(alarm);
        self
    }

    /// For work that has nothing to show if time runs out, so that it need not be waited for.
    #[must_use]
    pub fn all_or_nothing(&self) -> Self {
        Self { is_all_or_nothing: true, ..self.clone() }
    }

    /// For one stage of finishing a result that was found in time: one in `parts` of what is left,
    /// with a little overtime, and no other limit.
    #[must_use]
    pub fn to_finish(&self, parts: u32) -> Self {
        let Some((start, deadline)) = self.start.zip(self.deadline) else { return Self::default() };
        let overtime = LEAST_OVERTIME.max(deadline.saturating_duration_since(start) / OVERTIME);
        let end = deadline.checked_add(overtime).unwrap_or(deadline);
        Self::default().with_time(end.saturating_duration_since(Instant::now()) / parts)
    }

    /// Sends progress to `listener`, which may be called very often and must be quick.
    #[must_use]
    pub fn with_progress(
        mut self,
        listener: impl Fn(Progress<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.listener = Some(Arc::new(listener));
        self
    }

    /// The same budget, less `bytes` that the caller keeps in use.
    #[must_use]
    pub fn holding(&self, bytes: usize) -> Self {
        Self { memory: self.memory.map(|all| all.saturating_sub(bytes)), ..self.clone() }
    }

    /// Time until the deadline, if there is one.
    pub fn remaining(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// The work that a search may do, if that is limited. The search does its own counting.
    pub fn work(&self) -> Option<u64> {
        self.work
    }

    /// The bytes that may be held, if that is limited.
    pub fn memory(&self) -> Option<usize> {
        self.memory
    }

    /// Fails once the time is up or the run is cancelled. It reads the clock, so hot loops
    /// call it every so often.
    pub fn check(&self) -> Result<(), Limit> {
        self.alarm.iter().for_each(|alarm| alarm.consult());
        if self.cancelled.load(Ordering::Relaxed) {
            Err(Limit::Interrupted)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            if let Some(alarm) = self.alarm.as_ref().filter(|alarm| alarm.is_due()) {
                alarm.hear();
                if !self.is_all_or_nothing {
                    alarm.await_result();
                }
            }
            Err(Limit::Time)
        } else if self.alarm.as_ref().is_some_and(|alarm| alarm.is_full()) {
            Err(Limit::Memory)
        } else {
            Ok(())
        }
    }

    /// Fails if the caller may not hold `bytes` in all.
    pub fn afford(&self, bytes: usize) -> Result<(), Limit> {
        if self.memory.is_some_and(|allowed| bytes > allowed) { Err(Limit::Memory) } else { Ok(()) }
    }

    /// Says that there is a result to give at the deadline, which is worth being a little late for.
    pub fn has_result(&self) {
        self.alarm.iter().for_each(|alarm| alarm.await_result());
    }

    /// Drops `value`, unless the time is up and the process is about to end: freeing millions of
    /// small parts can take half as long as making them did.
    pub fn discard<T>(&self, value: T) {
        if self.alarm.as_ref().is_some_and(|alarm| alarm.is_due()) {
            std::mem::forget(value);
        }
    }

    /// Tells the listener, if there is one.
    pub fn report(&self, progress: Progress<'_>) {
        if let Some(listener) = &self.listener {
            listener(progress);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_only_tighten() {
        let budget = Budget::default().with_memory(10).with_memory(100).holding(4);
        assert_eq!(budget.afford(6), Ok(()));
        assert_eq!(budget.afford(7), Err(Limit::Memory));
        assert_eq!(budget.clone().with_work(5).with_work(9).work(), Some(5));
        let budget = budget.with_time(Duration::ZERO).with_time(Duration::MAX);
        assert_eq!(budget.check(), Err(Limit::Time));
    }

    #[test]
    fn an_alarm_is_heard_only_at_its_own_deadline() {
        let in_a_day = Instant::now() + Duration::from_secs(86_400);
        for (deadline, is_heard) in [(in_a_day, false), (Instant::now(), true)] {
            let alarm = Arc::new(Alarm::at(Some(deadline)));
            let budget = Budget::default().with_alarm(alarm.clone()).with_time(Duration::ZERO);
            assert_eq!((budget.check(), alarm.is_heard()), (Err(Limit::Time), is_heard));
        }
    }

    #[test]
    fn only_work_with_something_to_show_is_awaited() {
        let alarm = Arc::new(Alarm::at(Some(Instant::now())));
        let budget = Budget::default().with_alarm(alarm.clone());
        assert!(!alarm.was_consulted());
        assert!(budget.all_or_nothing().check().is_err() && !alarm.is_awaited());
        assert!(budget.check().is_err() && alarm.is_awaited());
        assert!(alarm.was_consulted() && !alarm.was_consulted());
    }

    #[test]
    fn overtime_is_a_twentieth_and_is_not_cancelled() {
        let hours = |hours: u64| Duration::from_secs(3600 * hours);
        let cancelled = Budget::default().with_cancel(Arc::new(true.into()));
        assert_eq!(cancelled.to_finish(1).remaining(), None);
        let overtime = cancelled.with_time(hours(4000)).to_finish(2);
        assert!((hours(2099)..hours(2101)).contains(&overtime.remaining().unwrap()));
        assert_eq!(overtime.check(), Ok(()));
    }

    #[test]
    fn cancelling_reaches_every_clone() {
        let flag = Arc::new(AtomicBool::new(false));
        let budget = Budget::default().with_cancel(flag.clone()).holding(1);
        assert_eq!(budget.check(), Ok(()));
        flag.store(true, Ordering::Relaxed);
        assert_eq!(budget.check(), Err(Limit::Interrupted));
    }
}
