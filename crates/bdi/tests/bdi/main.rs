//! The agent, in small worlds whose outcome can be told in advance.

mod commitment;
mod irma;
mod loops;
mod random;
mod tileworld;
mod uncertainty;

use polya_base::{Budget, Sources};
use polya_bdi::{Act, Agent, Command, Commitment, Control, Dropping, Note, Percept, Setup, Space};
use polya_model::Style;
use polya_notation::Document;
use polya_world::{DesireId, Simulator, World};

fn read(text: &str, problem: &str) -> World {
    let mut sources = Sources::default();
    let file = sources.add("test.space", text);
    let document = Document::read(&mut sources, file, &|_, _| Err("there are no files".into()));
    let checked = document.model(problem, &[], &Budget::default()).unwrap();
    let errors: Vec<_> = checked.diagnostics.iter().map(|error| error.render(&sources)).collect();
    let model = checked.model.unwrap_or_else(|| panic!("{}", errors.join("\n")));
    World::new(&model, &Budget::default()).unwrap()
}

/// The world of a problem with this body.
fn world(body: &str) -> World {
    read(&format!("problem test {{\n{body}\n}}"), "test")
}

fn committed(commitment: Commitment) -> Control {
    Control { commitment, ..Control::default() }
}

/// What an agent did in its first ticks.
struct Life<'w> {
    agent: Agent<Space<'w>>,
    simulator: Simulator<'w>,
    actions: Vec<String>,
    thinking: u64,
    notes: Vec<Note<DesireId, Act>>,
}

fn live<'w>(world: &'w World, control: Control, seed: u64, ticks: u64) -> Life<'w> {
    let setup = Setup { task: (!world.tasks().is_empty()).then_some(0), ..Setup::default() };
    let mut space = Space::new(world, setup, &Budget::default());
    let (agent, simulator) = (Agent::new(space.beliefs()), Simulator::new(world, seed).unwrap());
    let mut life = Life { agent, simulator, actions: Vec::new(), thinking: 0, notes: Vec::new() };
    for _ in 0..ticks {
        let percept = Percept::Sensed(life.simulator.see(setup.body).unwrap());
        match life.agent.step(&mut space, &control, &percept, &mut life.notes).unwrap() {
            Command::Do(act) => life.actions.push(world.model().show_step(&act.step, Style::Code)),
            Command::Think => life.thinking += 1,
            Command::Continue | Command::Wait => {}
        }
        life.simulator.step(space.order(life.agent.beliefs())).unwrap();
    }
    life
}

impl Life<'_> {
    fn did(&self) -> String {
        self.actions.join(" ")
    }

    fn drops(&self) -> Vec<Dropping<DesireId>> {
        let reason =
            |note: &Note<_, _>| if let Note::Dropped(_, why) = note { Some(*why) } else { None };
        self.notes.iter().filter_map(reason).collect()
    }

    fn count(&self, wanted: impl Fn(&Note<DesireId, Act>) -> bool) -> usize {
        self.notes.iter().filter(|note| wanted(note)).count()
    }

    fn intends(&self) -> bool {
        self.agent.intentions().next().is_some()
    }

    fn earned(&self) -> f64 {
        self.simulator.score().earned.to_f64()
    }

    fn has_won(&self) -> bool {
        self.simulator.verdict(0) == Some(true)
    }
}
