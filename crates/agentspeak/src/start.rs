//! A run from its first file to its outcome.

use std::path::Path;
use std::time::Duration;

use polya_base::{Budget, Diagnostic, Sources};

use crate::cycle::Reasoner;
use crate::host::Host;
use crate::load::{Unloadable, folder_of};
use crate::syntax::{Member, Parser};
use crate::term::Symbol;
use crate::world::{Ending, Settings, World};

pub struct Outcome {
    pub ending: Ending,
    pub sources: Sources,
    /// Warnings about the files and, for [`Ending::Refused`], the error.
    pub diagnostics: Vec<Diagnostic>,
    /// Agents created in all.
    pub agents: usize,
    /// Reasoning cycles of all agents.
    pub cycles: u64,
    /// Simulated time.
    pub time: Duration,
    /// Intentions that failed with no plan to handle the failure.
    pub failures: u64,
    /// Intentions that were left suspended, or waiting for what never came.
    pub waiting: usize,
}

/// Runs the agent or, if its name ends in `.mas2j`, the project in the file at `path`.
pub fn run(path: &str, host: &mut dyn Host, settings: &Settings, budget: &Budget) -> Outcome {
    let mut world = World::new(host, settings, budget);
    world.loader.home = folder_of(path).to_owned();
    match populate(&mut world, path) {
        Ok(()) => world.run(),
        Err(Unloadable::Missing(message)) => world.end(Ending::Error(message)),
        Err(Unloadable::Malformed(error)) => world.refuse(error),
    }
    for id in 0..world.agents.len() {
        if let Some(mut agent) = world.agents[id].take() {
            Reasoner::new(&mut agent, &mut world, &mut Default::default()).finish_line();
            world.agents[id] = Some(agent);
        }
    }
    let outcome = Outcome {
        ending: world.ending.take().unwrap_or(Ending::Idle),
        sources: std::mem::take(&mut world.texts.sources),
        diagnostics: std::mem::take(&mut world.texts.warnings),
        agents: world.agents.len(),
        cycles: world.cycles,
        time: Duration::from_micros(world.now),
        failures: world.failures,
        waiting: world.agents.iter().flatten().map(|agent| agent.intentions.ids().count()).sum(),
    };
    budget.discard(world);
    outcome
}

fn populate(world: &mut World, path: &str) -> Result<(), Unloadable> {
    let part =
        |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
    if !part(Path::new(path).extension()).eq_ignore_ascii_case("mas2j") {
        let (name, file) = (part(Path::new(path).file_stem()), part(Path::new(path).file_name()));
        let template = world.template(&file, Symbol::DEFAULT)?;
        world.create(&name, &template, &Member::default());
        return Ok(());
    }
    let text = world.host.read(path).map_err(Unloadable::Missing)?;
    let text = text.ok_or_else(|| Unloadable::Missing(format!("there is no file `{path}`")))?;
    let file = world.texts.sources.add(path, &text);
    let project = Parser::new(&mut world.texts, file).and_then(|mut parser| parser.project());
    let project = project.map_err(Unloadable::Malformed)?;
    if let Some((class, span)) = project.environment.filter(|_| !world.host.has_environment()) {
        let message =
            format!("the environment `{class}` is written in Java, which polya cannot run");
        let help = "give `--env COMMAND` a program that plays the environment, in any language";
        return Err(Unloadable::Malformed(Diagnostic::error(span, message).help(help)));
    }
    world.loader.source_paths = project.source_paths;
    for member in &project.members {
        let template = world.template(&member.file, Symbol::DEFAULT);
        let template = template.map_err(|why| Unloadable::Malformed(why.at(member.span)))?;
        for copy in 1..=member.copies {
            let number = if member.copies == 1 { String::new() } else { copy.to_string() };
            world.create(&format!("{}{number}", member.name), &template, member);
            if world.ending.is_some() {
                return Ok(());
            }
        }
    }
    Ok(())
}
