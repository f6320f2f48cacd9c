//! Keeps a host's panics out of the kernel, which they would leave half-way through a wave.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::agent::Agent;
use crate::cycle::Length;
use crate::host::{Decision, Host};
use crate::link::Link;
use crate::long_term::storage::Storage;
use crate::stop::Stop;

fn describe(callback: &str, payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
    format!("the host's {callback} panicked: {text}")
}

/// After one panic the host hears nothing more, and the run ends at the next input or output phase.
pub struct Guard<'a> {
    host: &'a mut dyn Host,
    pub failure: Option<String>,
    /// If this is set, text and the trace come here instead.
    pub captured: Option<String>,
}

impl<'a> Guard<'a> {
    pub fn new(host: &'a mut dyn Host) -> Self {
        Self { host, failure: None, captured: None }
    }

    pub fn capturing(host: &'a mut dyn Host) -> Self {
        Self { captured: Some(String::new()), ..Self::new(host) }
    }

    #[cold]
    fn stop(&self, link: &mut Link<'_>) {
        link.0.host_failure.clone_from(&self.failure);
        link.0.request_stop(Stop::HostPanicked);
    }

    #[inline]
    fn ask<T>(&mut self, callback: &str, ask: impl FnOnce(&mut dyn Host) -> T) -> Option<T> {
        if self.failure.is_some() {
            return None;
        }
        catch_unwind(AssertUnwindSafe(|| ask(self.host)))
            .map_err(|payload| self.failure = Some(describe(callback, &*payload)))
            .ok()
    }

    fn file<T>(
        &mut self,
        callback: &str,
        ask: impl FnOnce(&mut dyn Host) -> Result<T, String>,
    ) -> Result<T, String> {
        self.ask(callback, ask).unwrap_or_else(|| Err(self.failure.clone().unwrap_or_default()))
    }
}

impl Host for Guard<'_> {
    fn read(&mut self, path: &Path) -> Result<String, String> {
        self.file("`read`", |host| host.read(path))
    }

    fn save(&mut self, path: &Path, text: &str, append: bool) -> Result<(), String> {
        self.file("`save`", |host| host.save(path, text, append))
    }

    fn list(&mut self, folder: &Path) -> Result<Vec<String>, String> {
        self.file("`list`", |host| host.list(folder))
    }

    fn storage(&self) -> Option<Storage> {
        catch_unwind(AssertUnwindSafe(|| self.host.storage())).unwrap_or(None)
    }

    fn write(&mut self, text: &str) {
        match &mut self.captured {
            Some(captured) => *captured += text,
            None => drop(self.ask("`write`", |host| host.write(text))),
        }
    }

    fn trace(&mut self, line: &str) {
        match &mut self.captured {
            Some(text) if text.is_empty() || text.ends_with('\n') => *text += &format!("{line}\n"),
            Some(text) => *text += &format!("\n{line}\n"),
            None => drop(self.ask("`trace`", |host| host.trace(line))),
        }
    }

    fn warn(&mut self, message: &str) {
        self.ask("`warn`", |host| host.warn(message));
    }

    fn follows_decisions(&self) -> bool {
        // If it panics, `decided` is called: the cautious answer.
        catch_unwind(AssertUnwindSafe(|| self.host.follows_decisions())).unwrap_or(true)
    }

    fn decided(&mut self, decision: Decision<'_>) {
        self.ask("`decided`", |host| host.decided(decision));
    }

    fn input(&mut self, link: &mut Link<'_>) {
        if self.ask("`input`", |host| host.input(link)).is_none() {
            self.stop(link);
        }
    }

    fn output(&mut self, link: &mut Link<'_>) {
        if self.ask("`output`", |host| host.output(link)).is_none() {
            self.stop(link);
        }
    }

    /// [`Agent::call_host`] catches a panic here, since it can skip the action.
    fn call(&mut self, function: &str, arguments: &str) -> Option<String> {
        self.host.call(function, arguments)
    }
}

impl Agent {
    /// Runs until `length` is reached or the agent stops. A later run goes on from there.
    pub fn run(&mut self, length: Length, host: &mut dyn Host) -> Stop {
        let mut guard = Guard::new(host);
        self.host_failure = None;
        let stop = self.advance(length, &mut guard);
        self.observer.flush(&mut guard);
        self.host_failure = self.host_failure.take().or(guard.failure);
        if self.host_failure.is_some() { Stop::HostPanicked } else { stop }
    }

    /// After [`Stop::HostPanicked`]: which callback it was, and the panic's message.
    pub fn host_failure(&self) -> Option<&str> {
        self.host_failure.as_deref()
    }

    /// A right-hand-side function of the host's. If it panics, the run stops after this wave.
    pub(crate) fn call_host(
        &mut self,
        host: &mut dyn Host,
        function: &str,
        arguments: &str,
    ) -> Result<Option<String>, String> {
        catch_unwind(AssertUnwindSafe(|| host.call(function, arguments))).map_err(|payload| {
            let failure = describe(&format!("function `{function}`"), &*payload);
            self.request_stop(Stop::HostPanicked);
            format!("was skipped: {}", self.host_failure.insert(failure))
        })
    }
}
