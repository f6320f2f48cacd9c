//! The host of the agents that polya runs itself: real files, a stream for text, perhaps a world.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Agent, Decision, Error, Host, Link, Report, SQLITE, Storage};
use crate::eaters::World;
use crate::{Options, files};

pub struct Console<'a> {
    pub options: &'a Options,
    /// Takes the agent's text, its trace and the replies to commands, as they come.
    pub live: Option<&'a mut dyn Write>,
    pub on_warning: Option<fn(&str)>,
    /// Once this is set, a run ends after its next output phase.
    pub stop: Option<&'a AtomicBool>,
    pub world: Option<World>,
    pub report: Report,
    mid_line: bool,
    /// Bytes of text and selections in the report, which count against the memory limit.
    kept: usize,
}

impl<'a> Console<'a> {
    pub fn new(options: &'a Options, live: Option<&'a mut dyn Write>) -> Self {
        let (on_warning, stop, world, report, mid_line, kept) = Default::default();
        Self { options, live, on_warning, stop, world, report, mid_line, kept }
    }

    pub fn show(&mut self, text: &str) {
        if let Some(live) = &mut self.live
            && !text.is_empty()
        {
            self.mid_line = !text.ends_with('\n');
            if live.write_all(text.as_bytes()).is_err() {
                // Nobody is reading any more.
                self.options.cancel.store(true, Ordering::Relaxed);
            }
        }
    }

    pub fn end_line(&mut self) {
        if self.mid_line {
            self.show("\n");
        }
    }

    pub fn is_full(&self) -> bool {
        self.kept > self.options.memory() / 4
    }

    pub fn execute(&mut self, agent: &mut Agent, command: &str) -> Result<String, Error> {
        let reply = agent.execute(command, self)?;
        if !reply.is_empty() {
            self.trace(reply.strip_suffix('\n').unwrap_or(&reply));
        }
        Ok(reply)
    }

    fn unconfined(&self, path: &Path) -> Result<(), String> {
        match self.options.roots {
            Some(_) => Err(format!("Cannot use {}: files may only be read.", path.display())),
            None => Ok(()),
        }
    }
}

/// A database that is in use has a log beside it. It must not be read here, since closing any
/// handle on a file gives up the locks that the process has on it.
fn is_database(path: &Path) -> bool {
    let Some(path) = path.canonicalize().ok().filter(|path| path.is_file()) else { return false };
    let (mut log, mut start) = (path.clone().into_os_string(), [0; 16]);
    log.push("-wal");
    Path::new(&log).exists()
        || File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *b"SQLite format 3\0"
}

impl Host for Console<'_> {
    fn read(&mut self, path: &Path) -> Result<String, String> {
        files::read(path, self.options).map(polya_base::typed::composed)
    }

    fn save(&mut self, path: &Path, text: &str, append: bool) -> Result<(), String> {
        self.unconfined(path)?;
        if is_database(path) {
            return Err(format!("{} is a database, which this would destroy", path.display()));
        }
        if append { files::append(path, text) } else { files::write(path, text) }
    }

    fn list(&mut self, folder: &Path) -> Result<Vec<String>, String> {
        self.unconfined(folder).and_then(|()| files::list(folder))
    }

    fn storage(&self) -> Option<Storage> {
        self.options.roots.is_none().then_some(SQLITE)
    }

    fn write(&mut self, text: &str) {
        self.show(text);
        if let Some(kept) = &mut self.report.text {
            self.kept += text.len();
            *kept += text;
        }
    }

    fn trace(&mut self, line: &str) {
        self.end_line();
        self.show(&format!("{line}\n"));
    }

    fn warn(&mut self, message: &str) {
        if let Some(warn) = self.on_warning {
            self.end_line();
            warn(message);
        }
        self.report.warnings.push(message.into());
    }

    fn follows_decisions(&self) -> bool {
        self.report.selections.is_some()
    }

    fn decided(&mut self, decision: Decision<'_>) {
        let selection = match decision {
            Decision::Operator(name) => name.unwrap_or("?").into(),
            Decision::Impasse(impasse) => format!("==>{impasse}"),
        };
        self.kept += selection.len() + size_of::<String>();
        self.report.selections.get_or_insert_default().push(selection);
    }

    fn input(&mut self, link: &mut Link<'_>) {
        if let Some(world) = &mut self.world {
            world.sense(link);
        }
    }

    fn output(&mut self, link: &mut Link<'_>) {
        if let Some(world) = &mut self.world {
            world.act(link);
        }
        if self.is_full() || self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
            link.interrupt();
        }
    }
}
