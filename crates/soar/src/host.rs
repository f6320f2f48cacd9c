//! The world outside an agent. The kernel does no I/O but through a [`Host`].

use std::path::Path;

use crate::decide::Impasse;
use crate::link::Link;
use crate::long_term::storage::Storage;

/// What a decision came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision<'a> {
    /// With its `^name`, if it has one.
    Operator(Option<&'a str>),
    Impasse(Impasse),
}

/// Every method has a default that does nothing, or refuses. One that panics ends the run with
/// [`Stop::HostPanicked`](crate::Stop), and leaves the agent fit to run again.
pub trait Host {
    /// The text of a file for `source`, or a sentence saying why not.
    fn read(&mut self, path: &Path) -> Result<String, String> {
        Err(format!("cannot read {}: this host has no files", path.display()))
    }

    /// Replaces a file, or adds to its end: for `save` and `output command-to-file`.
    fn save(&mut self, path: &Path, _text: &str, _append: bool) -> Result<(), String> {
        Err(format!("cannot write {}: this host has no files", path.display()))
    }

    /// The names in a folder, with `/` after those of folders: for `ls`.
    fn list(&mut self, folder: &Path) -> Result<Vec<String>, String> {
        Err(format!("cannot list {}: this host has no files", folder.display()))
    }

    /// What opens the files of `smem` and `epmem`. With none, they stay in memory.
    fn storage(&self) -> Option<Storage> {
        None
    }

    /// Text that a rule wrote.
    fn write(&mut self, _text: &str) {}

    /// One line of the trace that the `trace` command asked for.
    fn trace(&mut self, _line: &str) {}

    /// Something suspect that does not stop the agent.
    fn warn(&mut self, _message: &str) {}

    /// Whether to call [`decided`](Self::decided). It is asked once a run.
    fn follows_decisions(&self) -> bool {
        false
    }

    fn decided(&mut self, _decision: Decision<'_>) {}

    /// The input phase: the time to change the input link.
    fn input(&mut self, _link: &mut Link<'_>) {}

    /// The output phase: the time to read the output link.
    fn output(&mut self, _link: &mut Link<'_>) {}

    /// A right-hand-side function that is not built in; `None` if the host has none of that name.
    /// As in Soar, the arguments come joined into one text.
    fn call(&mut self, _function: &str, _arguments: &str) -> Option<String> {
        None
    }
}

/// A host with no files, which drops all output.
impl Host for () {}
