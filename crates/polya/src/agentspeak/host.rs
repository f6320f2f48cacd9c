//! Files, output, the environment and the planner, as the interpreter asks for them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use polya_agentspeak::{Happening, Host, Percept, Planned, Value};
use polya_base::typed::{composed, untitled};
use polya_base::{Budget, limits, printable};
use polya_model::Model;

use super::{Connection, Console, Entry, Report, space};
use crate::act::Run;
use crate::load::Loaded;
use crate::report::Halt;
use crate::{Diagnostic, Input, Options, files};

/// A report keeps this many warnings, and counts the rest in its `failures`.
const MOST_WARNINGS: usize = 1000;
/// How often a live run shows what has been printed, and a pause looks at the limits.
const GLANCE: Duration = Duration::from_millis(20);

pub(super) struct Recorder<'a, 'w> {
    options: &'a Options,
    budget: &'a Budget,
    effort: u64,
    console: Option<Console<'w>>,
    connection: Option<Connection>,
    report: &'a mut Report,
    spaces: HashMap<String, Model>,
    /// What is wrong with the spaces.
    diagnostics: Vec<Diagnostic>,
    /// The bytes that output and trace may still take in the report; `None` once they took more.
    room: Option<usize>,
}

impl<'a, 'w> Recorder<'a, 'w> {
    pub fn new(
        run: &Run,
        options: &'a Options,
        budget: &'a Budget,
        console: Option<Console<'w>>,
        connection: Option<Connection>,
        report: &'a mut Report,
    ) -> Self {
        let room = Some(options.memory() / 8);
        let (effort, spaces, diagnostics) = (run.effort, HashMap::new(), Vec::new());
        Self { options, budget, effort, console, connection, report, spaces, diagnostics, room }
    }

    /// Tells whether the report outgrew its share of memory.
    pub fn finish(self, summary: &mut crate::Report) -> bool {
        summary.diagnostics.extend(self.diagnostics);
        self.room.is_none()
    }

    fn keep(&mut self, bytes: usize) -> Result<(), String> {
        self.room = self.room.and_then(|room| room.checked_sub(bytes));
        self.room.map(drop).ok_or_else(String::new)
    }

    /// Writes a line to the console, and tells whether there is one.
    fn show(&mut self, line: impl FnOnce() -> String) -> bool {
        let Some(console) = &mut self.console else { return false };
        if console.output.write_all((printable(&line()) + "\n").as_bytes()).is_err() {
            // Nobody is reading any more.
            self.options.cancel.store(true, Ordering::Relaxed);
        }
        true
    }
}

impl Host for Recorder<'_, '_> {
    fn read(&mut self, path: &str) -> Result<Option<String>, String> {
        let path = Path::new(path);
        let read =
            || Ok(untitled(&composed(files::read(path, self.options)?), |_| false).into_owned());
        (path.exists() && !path.is_dir()).then(read).transpose()
    }

    fn list(&mut self, folder: &str) -> Vec<String> {
        let (mut found, mut folders) = (Vec::new(), vec![Path::new(folder).to_owned()]);
        while let Some(folder) = folders.pop().filter(|_| self.options.roots.is_none()) {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                match entry.file_type() {
                    Ok(kind) if kind.is_dir() => folders.push(entry.path()),
                    _ => found.push(entry.path().display().to_string()),
                }
            }
            if found.len() > limits::COLLECTION || self.budget.check().is_err() {
                break;
            }
        }
        found
    }

    fn write(&mut self, path: &str, text: &str) -> Result<(), String> {
        match self.options.roots {
            Some(_) => Err("files cannot be written here".into()),
            None => files::write(Path::new(path), text),
        }
    }

    fn print(&mut self, agent: &str, text: &str) -> Result<(), String> {
        if self.show(|| format!("[{agent}] {text}")) {
            return Ok(());
        }
        text.split('\n').try_for_each(|line| {
            self.report.output.push(line.to_owned());
            self.keep(size_of::<String>() + line.len().max(32))
        })
    }

    fn warn(&mut self, agent: &str, text: &str) {
        let warning = printable(&format!("[{agent}] {text}"));
        match &mut self.console {
            Some(console) => _ = writeln!(console.warnings, "warning: {warning}"),
            None if self.report.warnings.len() < MOST_WARNINGS => {
                self.report.warnings.push(warning)
            }
            None => {}
        }
    }

    fn trace(&mut self, happening: &Happening) -> Result<(), String> {
        let Happening { time, agent, what: kind, subject, reason } = happening.clone();
        let (seconds, colon) = (time.as_secs_f64(), if reason.is_empty() { "" } else { ": " });
        if self.show(|| format!("{seconds:>10.6}  {agent}  {kind:7} {subject}{colon}{reason}")) {
            return Ok(());
        }
        let bytes = size_of::<Entry>() + agent.len() + subject.len() + reason.len();
        self.report.trace.push(Entry { seconds, agent: agent.into(), kind, subject, reason });
        self.keep(bytes)
    }

    fn has_environment(&self) -> bool {
        self.connection.is_some()
    }

    fn act(&mut self, agent: &str, action: &Value) -> Result<Option<String>, String> {
        self.connection.as_mut().map_or(Ok(None), |connection| connection.act(agent, action))
    }

    fn perceive(&mut self, agent: &str) -> Result<Vec<Percept>, String> {
        self.connection.as_mut().map_or(Ok(Vec::new()), |connection| connection.perceive(agent))
    }

    fn pause(&mut self, time: Duration) {
        let (since, is_real) =
            (Instant::now(), self.connection.as_ref().is_some_and(Connection::is_live));
        while is_real && since.elapsed() < time && self.budget.check().is_ok() {
            std::thread::sleep(time.saturating_sub(since.elapsed()).min(GLANCE));
        }
    }

    fn load_space(&mut self, path: &str) -> Result<(), String> {
        let (options, mut report) = (self.options, crate::Report::default());
        let input = Input::file(path);
        let model = input.read(options).and_then(|text| {
            let loaded =
                Loaded::from_text(&input, &text, crate::Format::Space, options, &mut report)?;
            loaded.model(options, &mut report)
        });
        self.diagnostics.append(&mut report.diagnostics);
        match model {
            Ok(model) => _ = self.spaces.insert(path.to_owned(), model),
            Err(Halt::With(_, message)) => {
                return Err(format!("this space cannot be used: {message}"));
            }
            Err(Halt::Limit(limit)) => return Err(format!("this space cannot be used: {limit}")),
        }
        Ok(())
    }

    fn plan(&mut self, path: &str, goal: &Value, beliefs: &[Value]) -> Result<Planned, String> {
        let budget = self.budget.clone().with_work(self.effort);
        let planned = self.spaces.get(path).map(|model| space::plan(model, goal, beliefs, &budget));
        planned
            .unwrap_or(Ok(Planned::Unrelated))
            .map_err(|why| format!("Cannot plan {goal} in {path}: {why}."))
    }
}
