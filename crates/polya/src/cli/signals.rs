//! What reaches the process from outside: Ctrl-C, and the limits of `ulimit` or of a cluster.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use polya::{Options, Report};

/// The first Ctrl-C stops the work, and the second the program.
pub fn cancel_on_interrupt(options: &Options) {
    let cancel = options.cancel.clone();
    // Without a handler a signal still ends the run, only without a report.
    let _ = ctrlc::set_handler(move || {
        if cancel.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    });
}

/// Whether the limit on CPU time has been reached.
#[derive(Default)]
pub struct CpuLimit(Arc<AtomicBool>);

impl CpuLimit {
    /// Names the true cause of what the library took for an interruption.
    pub fn explain(&self, report: &mut Report) {
        if self.0.load(Ordering::Relaxed) && report.limit.as_deref() == Some("interrupted") {
            report.limit = Some("time".into());
            report.message += " The limit on CPU time was reached.";
        }
    }
}

#[cfg(unix)]
pub use unix::{obey_cpu_limit, obey_ulimit, page_size};

#[cfg(unix)]
mod unix {
    use std::time::Duration;

    pub use rustix::param::page_size;
    use rustix::process::{Resource, getrlimit};
    use signal_hook::consts::{SIGABRT, SIGXCPU, SIGXFSZ};

    use super::*;

    /// For the program itself, its stacks, and the allocator's reserves.
    const OVERHEAD: u64 = 128 << 20;

    /// Lets `ulimit -t` stand in for the default time limit, and stops the work at `SIGXCPU`.
    pub fn obey_cpu_limit(options: &mut Options) -> CpuLimit {
        if getrlimit(Resource::Cpu).current.is_some() {
            options.time_limit.get_or_insert(Duration::MAX);
        }
        let reached = CpuLimit::default();
        for flag in [&reached.0, &options.cancel] {
            // Without a handler the signal still ends the run, only without a report.
            let _ = signal_hook::flag::register(SIGXCPU, flag.clone());
        }
        reached
    }

    /// Lets `ulimit -v` bound the memory limit, and makes a write past `ulimit -f` an error.
    pub fn obey_ulimit(options: &mut Options, json: bool) {
        let _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
        let Some(bytes) = getrlimit(Resource::As).current else { return };
        // A table reserves somewhat more than it holds.
        let usable = (bytes.saturating_sub(OVERHEAD) / 4 * 3).max(bytes / 8);
        let usable = usize::try_from(usable).unwrap_or(usize::MAX);
        options.memory_limit = Some(options.memory_limit.map_or(usable, |given| given.min(usable)));
        report_on_abort(&Report::stopped(polya_base::Limit::Memory, options), json);
    }

    /// A vector that doubles can fail far below the limit, and then Rust aborts. Without this, a
    /// run under `ulimit -v` can end with no report (`benches/soundness.py POLYA limits`).
    #[allow(unsafe_code)]
    fn report_on_abort(report: &Report, json: bool) {
        let text = crate::output::last_text(report, json);
        let code = report.status.exit_code().into();
        let end = move || {
            _ = rustix::io::write(rustix::stdio::stdout(), text.as_bytes());
            signal_hook::low_level::exit(code)
        };
        // SAFETY: the handler calls only `write` and `_exit`, which a signal handler may.
        _ = unsafe { signal_hook::low_level::register(SIGABRT, end) };
    }
}

#[cfg(not(unix))]
pub fn obey_cpu_limit(_: &mut Options) -> CpuLimit {
    CpuLimit::default()
}

#[cfg(not(unix))]
pub fn obey_ulimit(_: &mut Options, _: bool) {}

#[cfg(not(unix))]
pub fn page_size() -> usize {
    4096
}
