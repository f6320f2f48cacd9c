//! Waiting that a [`Budget`] can end.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use polya_base::{Budget, Limit};

use crate::Error;

/// The longest that a wait goes without looking at the budget.
pub const TICK: Duration = Duration::from_millis(20);

pub fn sleep(time: Duration, budget: &Budget) -> Result<(), Limit> {
    let start = Instant::now();
    loop {
        budget.check()?;
        match time.checked_sub(start.elapsed()) {
            Some(left) => thread::sleep(left.min(TICK)),
            None => return Ok(()),
        }
    }
}

/// Blocking work on a thread of its own. Dropping the job abandons the work, so the owner must
/// also close whatever it is blocked on.
pub struct Job<T>(mpsc::Receiver<T>);

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Result<Self, Error> {
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new()
            .spawn(move || drop(sender.send(work())))
            .map_err(|error| Error::Transport(format!("cannot start a thread: {error}")))?;
        Ok(Self(receiver))
    }

    /// The result, unless `check`, which is called every tick, fails first.
    pub fn finish(self, mut check: impl FnMut() -> Result<(), Error>) -> Result<T, Error> {
        loop {
            match self.0.recv_timeout(TICK) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => check()?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::Transport("a background thread failed".into()));
                }
            }
        }
    }
}
