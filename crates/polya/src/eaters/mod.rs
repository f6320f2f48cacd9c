//! Eaters, the world of the Soar tutorial: [`play`] is the `polya eaters` command.
//!
//! ```
//! use polya::eaters::{Games, play, rules};
//!
//! let eater = polya::Input::text(rules("value").unwrap());
//! let report = play(&eater, &Games::default(), &Default::default(), None, None);
//! assert!(report.scores[0] > 0);
//! ```

mod map;
mod world;

use std::io::Write;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde::Serialize;

use crate::report::Halt;
use crate::soar::{self, Agent, Console, Length, Overrun, Run, Shell, Stop};
use crate::{Diagnostic, Input, Options, Status, files};
use map::Map;
pub(crate) use world::World;

/// The rules of a built-in eater: `random`, `move`, `value` or `rl`.
pub fn rules(name: &str) -> Option<String> {
    let (moving, proposal) = (include_str!("move.soar"), include_str!("propose.soar"));
    let own = match name {
        "random" => include_str!("random.soar").into(),
        "move" => [include_str!("indifferent.soar"), proposal, moving].join("\n"),
        "value" => [include_str!("value.soar"), proposal, moving].join("\n"),
        "rl" => [include_str!("rl.soar"), proposal, moving].join("\n"),
        _ => return None,
    };
    Some(own + "\n" + include_str!("body.soar"))
}

/// The games to play.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Games {
    /// How many. The agent keeps what it learns from one to the next. By default, 1.
    pub episodes: u64,
    /// How many turns and steps end a game. By default, 200.
    pub actions: u64,
    /// A map to play every game on. Without one, each has a new random map.
    pub map: Option<PathBuf>,
    /// Of this, the seed, `before`, `after`, `trace` and `on_warning` are used.
    pub run: Run,
}

impl Default for Games {
    fn default() -> Self {
        Self { episodes: 1, actions: 200, map: None, run: Run::default() }
    }
}

/// What the games came to. `docs/soar-shell.md` describes each field.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Report {
    pub status: Status,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    pub scores: Vec<i64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
    pub warnings: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Games {
    /// The maps depend on the seed alone, so that agents can be compared on the same ones.
    fn worlds(&self, options: &Options) -> Result<impl FnMut() -> World + use<>, Halt> {
        let read = |path: &Path| {
            Map::parse(&files::read(path, options)?)
                .map_err(|why| format!("{}:{why}", path.display()))
        };
        let given = self.map.as_deref().map(read).transpose().map_err(Halt::error)?;
        let (mut random, actions) = (Rng::with_seed(self.run.seed).fork(), self.actions);
        Ok(move || World::new(given.clone().unwrap_or_else(|| Map::random(&mut random)), actions))
    }

    /// A shell whose agent is in the first game's world. `soar init` starts that game again.
    pub fn shell(&self, options: &Options) -> Result<Shell, String> {
        let mut shell = Shell::new(&self.run, options);
        let outcome = crate::Report::of(options, |_| {
            self.worlds(options).map(|mut next| shell.world = Some(next()))
        });
        if outcome.status == Status::Ok { Ok(shell) } else { Err(outcome.message) }
    }
}

/// Has an agent play. Its text and trace go to `live`. `watch` gets a picture of the world at the
/// start of each game and after each action.
pub fn play<'a>(
    eater: &Input,
    games: &Games,
    options: &'a Options,
    live: Option<&'a mut dyn Write>,
    mut watch: Option<&mut dyn FnMut(&str)>,
) -> Report {
    let (mut console, mut scores) = (Console::new(options, live), Vec::new());
    console.on_warning = games.run.on_warning;
    let outcome = crate::Report::of(options, |outcome| {
        let (mut next_world, text) = (games.worlds(options)?, eater.read(options)?);
        let mut failed = |error| soar::halt(&error, outcome);
        let mut agent =
            soar::prepare(eater, &text, &games.run, &mut console).map_err(&mut failed)?;
        for episode in 0..games.episodes {
            if episode > 0 {
                console.execute(&mut agent, "soar init").map_err(&mut failed)?;
            }
            scores.push(game(&mut agent, next_world(), &mut console, &mut watch)?);
        }
        for command in &games.run.after {
            let reply = console.execute(&mut agent, command).map_err(&mut failed)?;
            console.report.after.push(reply);
        }
        outcome.message = summary(&scores);
        Ok(())
    });
    console.end_line();
    let crate::Report { status, message, limit, diagnostics, .. } = outcome;
    let soar::Report { after, warnings, .. } = console.report;
    Report { status, message, limit, scores, after, warnings, diagnostics }
}

/// Its score. An agent may end a game early, by halting.
fn game(
    agent: &mut Agent,
    mut world: World,
    console: &mut Console,
    watch: &mut Option<&mut dyn FnMut(&str)>,
) -> Result<i64, Halt> {
    world.pauses = watch.is_some();
    loop {
        if let Some(watch) = watch {
            watch(&world.to_string());
        }
        if world.is_over() {
            return Ok(world.score);
        }
        console.world = Some(world);
        let stop = agent.run(Length::Forever, console);
        world = console.world.take().ok_or_else(|| Halt::error("The world was lost."))?;
        let why = match stop {
            Stop::Halted => return Ok(world.score),
            Stop::Overrun(Overrun::Budget(limit)) => return Err(limit.into()),
            _ if world.is_stuck() => format!(
                "it made {} decisions without putting ^forward or ^rotate on its output link",
                world::PATIENCE
            ),
            Stop::Interrupted => continue,
            stop => stop.to_string(),
        };
        let actions = polya_base::count(world.actions(), "action");
        return Err(Halt::With(
            Status::Failed,
            format!("The eater stopped after {actions}: {why}."),
        ));
    }
}

fn summary(scores: &[i64]) -> String {
    let mean = |scores: &[i64]| scores.iter().sum::<i64>() as f64 / scores.len().max(1) as f64;
    let all = format!(
        "Mean score of {}: {:.0}.",
        polya_base::count(scores.len() as u64, "game"),
        mean(scores)
    );
    match (scores, scores.len() / 10) {
        ([only], _) => format!("Score: {only}."),
        (_, 0) => all,
        (_, tenth) => {
            let (first, last) = (mean(&scores[..tenth]), mean(&scores[scores.len() - tenth..]));
            format!("{all} First tenth: {first:.0}. Last tenth: {last:.0}.")
        }
    }
}
