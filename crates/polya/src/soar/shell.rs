//! The Soar shell, without its terminal.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use polya_soar::shell;

use super::{Agent, Console, Host, Run};
use crate::eaters::World;
use crate::{Input, Options, Report};

/// An agent that takes commands one at a time, as in `polya soar` with no file. It starts with
/// `trace 1` and `explain all on`.
pub struct Shell {
    agent: Agent,
    run: Run,
    options: Options,
    stop: Arc<AtomicBool>,
    pub(crate) world: Option<World>,
}

impl Shell {
    /// Of `run` it uses the seed and `on_warning`. A time limit is for each command.
    pub fn new(run: &Run, options: &Options) -> Shell {
        let mut agent = super::agent(&Options::default());
        agent.seed(run.seed);
        let started = agent.execute("trace 1; explain all on", &mut ());
        debug_assert!(started.is_ok());
        Shell {
            agent,
            run: run.clone(),
            options: options.clone(),
            stop: Arc::default(),
            world: None,
        }
    }

    /// Loads an agent, and then seeds the generator again.
    pub fn load(&mut self, input: &Input, out: &mut dyn Write) -> Report {
        let report = match input.read(&self.options) {
            Ok(text) => self.converse(input.path().or(Some(Path::new(input.name()))), &text, out),
            Err(halt) => Report::of(&self.options, |_| Err(halt)),
        };
        self.agent.seed(self.run.seed);
        report
    }

    /// Carries out commands. All that they print goes to `out`; the report has their errors.
    pub fn enter(&mut self, commands: &str, out: &mut dyn Write) -> Report {
        self.converse(None, commands, out)
    }

    fn converse(&mut self, path: Option<&Path>, text: &str, out: &mut dyn Write) -> Report {
        for flag in [&self.stop, &self.options.cancel] {
            flag.store(false, Ordering::Relaxed);
        }
        self.agent.set_budget(self.options.budget());
        let actions = self.world.as_ref().map(World::actions);
        let mut console = Console::new(&self.options, Some(out));
        (console.on_warning, console.stop) = (self.run.on_warning, Some(&*self.stop));
        console.world = self.world.take();
        let done = shell::enter(&mut self.agent, path, text, &mut console);
        self.world = console.world.take();
        if let Some(world) = &self.world
            && (path.is_some() || Some(world.actions()) != actions)
        {
            console.trace(&world.to_string());
        }
        console.end_line();
        Report::of(&self.options, |report| done.map_err(|error| super::halt(&error, report)))
    }

    /// Whether `commands` need more lines, because a brace or a quotation is still open.
    pub fn is_unfinished(commands: &str) -> bool {
        shell::is_unfinished(commands)
    }

    /// Whether `exit` has been given.
    pub fn has_exited(&self) -> bool {
        shell::has_exited(&self.agent)
    }

    /// Where the last word of `line` starts, and the words that it could become.
    pub fn complete(&mut self, line: &str) -> (usize, Vec<String>) {
        shell::complete(&mut self.agent, line, &mut Console::new(&self.options, None))
    }

    /// Set this from another thread to end a run after its next output phase, from where it can go
    /// on as if never stopped. [`Options::cancel`] ends any command at once. Each command clears both.
    pub fn stop_flag(&self) -> Arc<AtomicBool> {
        self.stop.clone()
    }
}
