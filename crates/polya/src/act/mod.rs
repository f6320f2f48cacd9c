//! Agents that act. [`act()`] is the `polya act` command; [`act_in`] acts on your own [`Environment`].
//!
//! ```
//! use polya::act::{Action, Environment, Outcome, Run, act_in};
//! use polya::{Input, Options, Status};
//! use serde_json::{Map, Value};
//!
//! /// It sticks the first time.
//! struct Valve(u32);
//!
//! impl Environment for Valve {
//!     fn observe(&mut self) -> Result<Map<String, Value>, String> {
//!         Ok(Map::from_iter([("open".into(), (self.0 > 1).into())]))
//!     }
//!
//!     fn perform(&mut self, _: &Action) -> Result<Outcome, String> {
//!         self.0 += 1;
//!         Ok(if self.0 > 1 { Outcome::Done } else { Outcome::Failed("stuck".into()) })
//!     }
//! }
//!
//! let space = "space valve { state open: bool = False; operator turn() { open = True }; goal open }";
//! let report = act_in(&Input::text(space), &mut Valve(0), &Run::default(), &Options::default(), None);
//! assert_eq!((report.status, report.actions.len()), (Status::Ok, 2));
//! ```

mod actor;
mod environment;
pub(crate) mod journal;
#[cfg(feature = "serve")]
pub(crate) mod moments;
pub(crate) mod program;
mod real;
mod report;
mod run;
mod simulate;
pub(crate) mod wire;

use std::io::Write;

use polya_base::{Limit, join_and};
pub use polya_bdi::{Commitment, Reconsider};
use polya_bdi::{Setup, Space};
use polya_model::{Model, Stop};
use polya_world::{BodyId, World};

use crate::load::Loaded;
use crate::report::Halt;
use crate::{Format, Input, Options};
use actor::Actor;
pub use environment::{Action, Environment, Outcome};
use program::Program;
use report::Log;
pub use report::{Entry, Report};
pub use run::Run;

/// The ticks that a run gets if it might otherwise never end.
const DEFAULT_STEPS: u64 = 1000;

/// Runs an agent in the input's own simulated world, or against the program that `run.env` names.
/// The trace goes to `live` as it happens, if that is given, and otherwise into the report.
pub fn act(input: &Input, run: &Run, options: &Options, live: Option<&mut dyn Write>) -> Report {
    conduct(input, None, run, options, live)
}

/// Like [`act()`], against an environment of your own.
pub fn act_in(
    input: &Input,
    environment: &mut dyn Environment,
    run: &Run,
    options: &Options,
    live: Option<&mut dyn Write>,
) -> Report {
    conduct(input, Some(environment), run, options, live)
}

/// Why a run stopped short.
pub(crate) enum Trouble {
    Stop(Stop),
    Error(String),
}

impl From<Stop> for Trouble {
    fn from(stop: Stop) -> Trouble {
        Trouble::Stop(stop)
    }
}

impl From<Limit> for Trouble {
    fn from(limit: Limit) -> Trouble {
        Trouble::Stop(limit.into())
    }
}

impl From<String> for Trouble {
    fn from(message: String) -> Trouble {
        Trouble::Error(message)
    }
}

fn conduct(
    input: &Input,
    environment: Option<&mut dyn Environment>,
    run: &Run,
    options: &Options,
    live: Option<&mut dyn Write>,
) -> Report {
    let mut log = Log::new(run, options, live);
    let outcome = crate::Report::of(options, |outcome| {
        run.check(environment.is_some() || run.env.is_some()).map_err(Halt::error)?;
        if input.path().is_some_and(crate::agentspeak::is_program) {
            return Err(Halt::error(
                "AgentSpeak runs only from the command line: `polya act FILE`.",
            ));
        }
        let (text, format) = input.read_problem(options)?;
        if format == Format::English {
            return Err(Halt::error(format!(
                "{} is not a space. An agent does not act on English that nobody has checked: \
                 run `polya formulate` first, and read what it writes.",
                input.name()
            )));
        }
        let loaded = Loaded::from_text(input, &text, format, options, outcome)?;
        let mut model = loaded.model(options, outcome)?;
        keep_one_task(&mut model, run).map_err(Halt::error)?;
        let world = World::new(&model, &loaded.budget).map_err(Trouble::from);
        match world.and_then(|world| start(&world, environment, run, options, &mut log)) {
            Ok(()) => Ok(()),
            Err(Trouble::Error(message)) => Err(Halt::error(message)),
            Err(Trouble::Stop(Stop::Limit(limit))) => {
                let cause = outcome.note_limit(limit, options);
                Err(Halt::With(crate::Status::Limit, format!("Stopped: {cause}.")))
            }
            Err(Trouble::Stop(Stop::Fault(fault))) => {
                outcome.diagnose(&loaded.sources, [&fault.0]);
                Err(outcome.halt_on_errors())
            }
        }
    });
    log.finish(outcome)
}

fn keep_one_task(model: &mut Model, run: &Run) -> Result<(), String> {
    let tasks = &mut model.world.tasks;
    let names = tasks.iter().map(|task| task.name.as_str());
    match &run.task {
        Some(name) => *tasks = vec![tasks[find("task", name, names)?].clone()],
        None if tasks.len() > 1 => {
            let names = join_and(names.map(|name| format!("`{name}`")));
            return Err(format!("The file has several tasks: {names}. Choose one with --task."));
        }
        None => {}
    }
    Ok(())
}

fn start(
    world: &World,
    environment: Option<&mut dyn Environment>,
    run: &Run,
    options: &Options,
    log: &mut Log<'_, '_>,
) -> Result<(), Trouble> {
    let budget = options.budget();
    let task = (!world.tasks().is_empty()).then_some(0);
    if let Some(name) = &run.agent {
        let agent = find("agent", name, world.agents().iter().map(|agent| agent.name.as_str()))?;
        return simulate::controller(world, &world.agents()[agent], task, run, &budget, log);
    }
    if world.desires().is_empty() {
        let agents = join_and(world.agents().iter().map(|agent| format!("`{}`", agent.name)));
        let other = if agents.is_empty() {
            agents
        } else {
            format!(", or run one of {agents} with --agent")
        };
        return Err(
            format!("There is nothing to desire. Add a `goal` or a `desire`{other}.").into()
        );
    }
    let bodies = world.bodies().iter().map(|body| body.name.as_str());
    let body = BodyId::new(run.body.as_ref().map_or(Ok(0), |name| find("body", name, bodies))?);
    let is_real = environment.is_some() || run.env.is_some();
    let setup = Setup { body, task, effort: run.effort, attempts: run.attempts, is_real };
    let actor = Actor::new(Space::new(world, setup, &budget), run.control());
    if !is_real {
        return simulate::agent(actor, setup, run, log);
    }
    // The journal comes first, so that no program is started for a run that cannot begin.
    let session = real::Session::open(actor, run, &budget, log)?;
    match (environment, &run.env) {
        (Some(environment), _) => session.run(environment, &budget, log),
        (None, command) => {
            let command = command.as_deref().unwrap_or_default();
            session.run(
                &mut Program::start(command, run.timeout, options.cancel.clone())?,
                &budget,
                log,
            )
        }
    }
}

fn find<'a>(
    kind: &str,
    name: &str,
    all: impl IntoIterator<Item = &'a str>,
) -> Result<usize, String> {
    let all: Vec<_> = all.into_iter().collect();
    all.iter().position(|other| *other == name).ok_or_else(|| {
        let known = join_and(all.iter().map(|name| format!("`{name}`")));
        let only = if all.is_empty() { known } else { format!(", only {known}") };
        format!("The file has no {kind} called `{name}`{only}.")
    })
}
