//! Holds the whole process to its limits.
//!
//! The work counts its own time and memory, and stops with whatever it has found. But it does not
//! count everything, and does not look while it reads a file. So a thread watches the clock and the
//! process's size. It raises the alarm, and unless the work then ends or has a result, it ends the
//! process with a report.
//! Every file is written so that this loses nothing.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};
use polya::{Options, Report};
use polya_base::{Alarm, Limit};

use crate::output::{Raw, last_text};

/// Whether the warden may still end the process. It holds the lock while it does.
static IS_ON_DUTY: Mutex<bool> = Mutex::new(true);

/// The work has this part of its time limit, or else `LEAST_GRACE`, to notice the deadline. That is
/// CPU time, so waiting for a disk, a busy machine or an environment never counts.
const GRACE: u32 = 100;
const LEAST_GRACE: Duration = Duration::from_millis(10);
/// Once it has, it has this many times as long to free its memory and make its own report.
const TO_REPORT: u32 = 3;
/// The percentages of the memory limit at which to raise the alarm, and to end the process.
const FULL: usize = 103;
const OVERFULL: usize = 109;
/// Bytes that any run takes, however small its limit.
const LEAST_MEMORY: usize = 16 << 20;
/// No process fills memory faster than this, in bytes a millisecond.
const FASTEST: usize = 4 << 20;
/// About what the kernel takes back from a process that ends, in bytes a millisecond.
const FREED: usize = 12 << 20;

/// From now on the process ends by itself.
pub fn stand_down() {
    *IS_ON_DUTY.lock().unwrap_or_else(PoisonError::into_inner) = false;
}

/// For a command whose limits are for the whole run. Its time counts from now.
pub fn watch(options: &mut Options, json: bool) {
    crate::signals::obey_ulimit(options, json);
    let deadline = options.time_limit.and_then(|time| Instant::now().checked_add(time));
    let alarm = Arc::new(Alarm::at(deadline));
    options.alarm = Some(alarm.clone());
    let options = options.clone();
    // Without the thread, the work still keeps its own counts.
    _ = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        loop {
            let limit = overrun(&alarm, &options);
            if let Ok(true) = IS_ON_DUTY.lock().as_deref() {
                let report = Report::stopped(limit, &options);
                _ = Raw.write_all(last_text(&report, json).as_bytes());
                std::process::exit(report.status.exit_code().into());
            }
            // Off duty, it still has to lower the alarm when memory is freed.
            std::thread::sleep(LEAST_GRACE);
        }
    });
}

/// Waits until the work has overrun a limit.
fn overrun(alarm: &Alarm, options: &Options) -> Limit {
    let grace = options.time_limit.map_or(LEAST_GRACE, |time| LEAST_GRACE.max(time / GRACE));
    let share = |percent: usize| (options.memory() / 100).saturating_mul(percent);
    let full = share(FULL).max(share(100).saturating_add(LEAST_MEMORY / 2)).max(LEAST_MEMORY);
    let overfull = share(OVERFULL).max(full.saturating_add(LEAST_MEMORY / 2));
    let (mut gauge, mut late_since) = (File::open("/proc/self/statm").ok(), None::<Duration>);
    loop {
        let held = gauge.as_mut().and_then(resident).unwrap_or(0);
        alarm.set_full(held > full);
        if held > overfull {
            return Limit::Memory;
        }
        let left = alarm.deadline.filter(|_| !alarm.is_awaited());
        // Work that is not looking will have to be ended, and that takes time too.
        let ending =
            Duration::from_millis(if alarm.was_consulted() { 0 } else { held / FREED } as u64);
        let left = left.map(|deadline| deadline.saturating_duration_since(Instant::now() + ending));
        late_since = late_since.filter(|_| left == Some(Duration::ZERO));
        let grace = if alarm.is_heard() { grace * TO_REPORT } else { grace };
        if left == Some(Duration::ZERO)
            && worked().saturating_sub(*late_since.get_or_insert_with(worked)) > grace
        {
            return Limit::Time;
        }
        let safe = Duration::from_millis((full.saturating_sub(held) / FASTEST) as u64);
        std::thread::sleep(
            left.map_or(safe, |left| safe.min(left / 2)).max(Duration::from_millis(2)),
        );
    }
}

/// The CPU time of the other threads.
fn worked() -> Duration {
    ProcessTime::now().as_duration().saturating_sub(ThreadTime::now().as_duration())
}

/// The bytes in memory that no file stands behind. Only Linux says.
fn resident(statm: &mut File) -> Option<usize> {
    let mut text = String::new();
    statm.rewind().and_then(|()| statm.read_to_string(&mut text)).ok()?;
    let mut pages = text.split(' ').skip(1).map(str::parse::<usize>);
    Some(pages.next()?.ok()?.checked_sub(pages.next()?.ok()?)? * crate::signals::page_size())
}
