//! The limits that a cluster, or `ulimit`, puts on the process.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use polya::{Options, Report};
use rustix::process::{Resource, getrlimit};
use signal_hook::consts::SIGXCPU;

/// For the program itself, its stacks, and the allocator's reserves.
const OVERHEAD: u64 = 128 << 20;

/// Whether the limit on CPU time has been reached.
pub struct CpuLimit(Arc<AtomicBool>);

/// Lets the process's limits stand in for the default ones, and stops the work at `SIGXCPU`.
pub fn obey(options: &mut Options) -> CpuLimit {
    if let Some(bytes) = getrlimit(Resource::As).current {
        // A table reserves somewhat more than it holds.
        let usable = (bytes.saturating_sub(OVERHEAD) / 4 * 3).max(bytes / 8);
        let usable = usize::try_from(usable).unwrap_or(usize::MAX);
        options.memory_limit = Some(options.memory_limit.map_or(usable, |given| given.min(usable)));
    }
    if getrlimit(Resource::Cpu).current.is_some() {
        options.time_limit.get_or_insert(Duration::MAX);
    }
    let reached = Arc::new(AtomicBool::new(false));
    for flag in [&reached, &options.cancel] {
        // Without a handler the signal still ends the run, only without a report.
        let _ = signal_hook::flag::register(SIGXCPU, flag.clone());
    }
    CpuLimit(reached)
}

impl CpuLimit {
    /// Names the true cause of what the library took for an interruption.
    pub fn explain(&self, report: &mut Report) {
        if self.0.load(Ordering::Relaxed) && report.limit.as_deref() == Some("interrupted") {
            report.limit = Some("time".into());
            report.message += " The limit on CPU time was reached.";
        }
    }
}
