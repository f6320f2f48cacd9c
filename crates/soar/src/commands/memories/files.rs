//! The settings and commands that say where a long-term memory is kept.

use super::super::arguments::Arguments;
use super::super::{Done, Session};
use crate::agent::Agent;
use crate::long_term::storage::{Backing, Format, Stored, no_storage};
use crate::symbols::Symbols;
use crate::syntax::Fault;

/// Finds one of the memories.
pub type Place<S> = fn(&mut Agent) -> (&mut Backing, &mut S, &mut Symbols);

/// The settings of the memory in this field of the agent, which `$place` finds.
macro_rules! file_settings {
    ($memory:ident, $place:expr) => {
        [
            Setting {
                name: "database",
                get: |agent| if agent.$memory.backing.on_file { "file" } else { "memory" }.into(),
                set: |session, arguments| {
                    let on_file = arguments.choice("a place", &[("memory", false), ("file", true)])?;
                    let path = session.agent.$memory.backing.path.clone();
                    session.relocate($place, (on_file, path), arguments)
                },
            },
            Setting {
                name: "path",
                get: |agent| agent.$memory.backing.path.display().to_string(),
                set: |session, arguments| {
                    let word = arguments.word("the name of a file")?.text;
                    let path = if word.is_empty() { "".into() } else { session.resolve(&word) };
                    session.relocate($place, (session.agent.$memory.backing.on_file, path), arguments)
                },
            },
            Setting {
                get: |agent| if agent.$memory.backing.append == Some(false) { "off" } else { "on" }.into(),
                ..setting!("append", $memory.backing.append, ["on" => Some(true), "off" => Some(false)])
            },
            setting!("lazy-commit", $memory.backing.eager, ["on" => false, "off" => true]),
            setting!("optimization", $memory.backing.flushes, ["performance" => false, "safety" => true]),
            idle("page-size"),
            idle("cache-size"),
            idle("timers"),
        ]
    };
}

impl Session<'_> {
    /// A file is opened as soon as it is named, so that an error has a place in the agent's text.
    pub(super) fn relocate<S: Stored>(
        &mut self,
        place: Place<S>,
        (on_file, path): (bool, std::path::PathBuf),
        arguments: &Arguments,
    ) -> Done {
        let (backing, store, _) = place(self.agent);
        let old = (backing.on_file, std::mem::replace(&mut backing.path, path));
        backing.on_file = on_file;
        if backing.wanted() == backing.opened() {
            return Ok(());
        }
        if (backing.in_use || backing.file.is_none()) && !store.is_empty() {
            let Format { name, command, .. } = S::FORMAT;
            let message = format!(
                "{name} is in use, and moves only at `{command} --init`, which drops what no file \
                 keeps; `{command} --backup FILE` saves that"
            );
            self.warnings.push(arguments.fault(message));
            return Ok(());
        }
        self.reconnect(place, arguments).inspect_err(|_| {
            let backing = place(self.agent).0;
            (backing.on_file, backing.path) = old;
        })
    }

    pub(super) fn reconnect<S: Stored>(&mut self, place: Place<S>, arguments: &Arguments) -> Done {
        let storage = self.host.storage();
        let (backing, store, symbols) = place(self.agent);
        backing.connect(store, storage, symbols).map_err(|why| arguments.fault(why))
    }

    /// After a command. One that a rule gives is committed with the rest of the run.
    pub(super) fn commit<S: Stored>(&mut self, place: Place<S>, arguments: &Arguments) -> Done {
        let is_lazy = self.agent.cycle.running;
        let (backing, store, symbols) = place(self.agent);
        if is_lazy && !backing.eager {
            return Ok(());
        }
        backing.commit(store, symbols).map_err(|why| arguments.fault(why))
    }

    /// It replaces only a file that holds the same kind of memory.
    pub(super) fn back_up<S: Stored>(
        &mut self,
        place: Place<S>,
        arguments: &mut Arguments,
    ) -> Done {
        let path = self.resolve(&arguments.word("the name of a file")?.text);
        let fault = |why: String| -> Fault { arguments.fault(why) };
        let storage = self.host.storage().ok_or_else(|| fault(no_storage(&path)))?;
        let (_, store, symbols) = place(self.agent);
        let mut file = storage.open::<S>(&path).map_err(fault)?;
        file.commit(&store.everything(symbols), true).map_err(fault)
    }
}
