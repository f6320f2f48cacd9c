//! Bodies, controllers and minds, compiled.

use polya_base::Budget;
use polya_model::{Command, Interpreter, Model, OperatorId, Senses, SensorId, Step, Stop, Style};
use polya_task::ActionId;
use rustc_hash::FxHashMap;

use crate::bits::Bits;
use crate::draws::{Draws, Source};
use crate::percept::{self, Reading};
use crate::world::{Actions, Move, Routine};
use crate::{Agent, ControllerId, MindId, MoveId, World, fault};

pub struct Body {
    pub name: String,
    /// Each command's name and move. The first is `null`.
    pub commands: Vec<(String, MoveId)>,
    /// Whether its percept is the state itself.
    pub exact: bool,
    /// Its positions in [`World::readings`].
    pub readings: Vec<usize>,
    pub(crate) percept: Bits,
    /// Each command as a controller writes it.
    pub(crate) written: Vec<Command>,
    /// For each rule of each controller, its command, if this body has it.
    pub(crate) obeys: Vec<Vec<Option<usize>>>,
    /// What fills in its readings: in truth, and then as each mind believes.
    sensing: Vec<Vec<ActionId>>,
}

pub struct Belief {
    pub luck: Draws,
    pub noise: Draws,
}

/// All that the world holds of its agents.
pub struct Cast {
    pub bodies: Vec<Body>,
    pub minds: Vec<Belief>,
    pub readings: Vec<Reading>,
    /// These copy the state to the sensors that are about it.
    pub exact_sensors: Vec<ActionId>,
    /// For each rule of each controller, its condition.
    pub rules: Vec<Vec<Option<Routine>>>,
}

impl Body {
    pub(crate) fn sensing(&self, mind: Option<MindId>) -> &[ActionId] {
        &self.sensing[mind.map_or(0, |mind| mind.index() + 1)]
    }
}

/// The steps that bodies and controllers name.
pub fn named_steps(model: &Model) -> impl Iterator<Item = Step> {
    let commands = model.world.bodies.iter().flat_map(|body| &body.commands);
    let (rules, usual) = (
        model.world.controllers.iter().flat_map(|own| &own.rules),
        polya_model::Body::usual(model),
    );
    let commanded = rules.filter_map(move |rule| match usual.reading_of(model, &rule.command) {
        Command::Step(step) => Some(step),
        Command::Named(_) => None,
    });
    commands.filter_map(|command| command.1.clone()).chain(commanded)
}

/// Each command of a body, with its move.
fn commands(
    model: &Model,
    body: &polya_model::Body,
    moves: &[Move],
    ids: &FxHashMap<Step, MoveId>,
    budget: &Budget,
) -> Result<Vec<(Command, MoveId)>, Stop> {
    let mut all = vec![(Command::Named(Command::NULL.into()), MoveId::WAIT)];
    for (name, step) in &body.commands {
        let id = step.as_ref().map_or(MoveId::WAIT, |step| ids[step]);
        if name == Command::NULL {
            all[0].1 = id;
        } else {
            all.push((Command::Named(name.clone()), id));
        }
    }
    for step in moves.iter().filter_map(|own| own.step.as_ref()) {
        if body.can_take(Interpreter::new(model, budget), step)? {
            all.push((Command::Step(step.clone()), ids[step]));
        }
    }
    Ok(all)
}

impl Cast {
    pub(crate) fn new(
        source: Source<'_>,
        actions: &Actions<'_>,
        moves: &[Move],
        ids: &FxHashMap<Step, MoveId>,
        budget: &Budget,
    ) -> Result<Cast, Stop> {
        let Source { model, parts, routines, .. } = source;
        let (world, usual) = (&model.world, [polya_model::Body::usual(model)]);
        let of = |operator: &OperatorId| actions.of(operator.index()..operator.index() + 1);
        let (readings, mut bodies) = (percept::readings(source), Vec::new());
        for (at, body) in
            if world.bodies.is_empty() { &usual[..] } else { &world.bodies }.iter().enumerate()
        {
            let (exact, sensors) = match &body.senses {
                Senses::Everything => (true, &[][..]),
                Senses::Only(all) => (false, &all[..]),
            };
            let has = |&at: &usize| readings[at].sensor.map_or(exact, |own| sensors.contains(&own));
            let own: Vec<usize> = (0..readings.len()).filter(has).collect();
            let sensing = |believed: &[(SensorId, OperatorId)]| {
                let version = |id: &SensorId| {
                    let mut versions =
                        believed.iter().chain(parts.body_sensors.get(at).into_iter().flatten());
                    versions.find(|own| own.0 == *id).map_or(parts.sensors[id.index()], |own| own.1)
                };
                sensors.iter().flat_map(|id| of(&version(id))).collect()
            };
            let (written, moves): (Vec<_>, Vec<_>) =
                commands(model, body, moves, ids, budget)?.into_iter().unzip();
            let positions: FxHashMap<&Command, usize> = written.iter().zip(0..).collect();
            let obeyed = |rule: &polya_model::Reaction| {
                positions.get(&body.reading_of(model, &rule.command)).copied()
            };
            bodies.push(Body {
                name: body.name.clone(),
                commands: written
                    .iter()
                    .map(|command| command.show(model, Style::Code))
                    .zip(moves)
                    .collect(),
                exact,
                percept: Bits::of(routines, own.iter().flat_map(|&at| readings[at].slots())),
                readings: own,
                obeys: world
                    .controllers
                    .iter()
                    .map(|own| own.rules.iter().map(obeyed).collect())
                    .collect(),
                written,
                sensing: [&Vec::new()]
                    .into_iter()
                    .chain(&parts.mind_sensors)
                    .map(|own| sensing(own))
                    .collect(),
            });
        }
        let belief = |mind| {
            let [luck, noise] = [false, true].map(|noise| Draws::new(source, noise, Some(mind)));
            Some(Belief { luck: luck?, noise: noise? })
        };
        let minds =
            world.minds.iter().enumerate().map(belief).collect::<Option<_>>().ok_or_else(|| {
                let span = model.uncertainty().map(|found| found.1).unwrap_or_default();
                fault(span, "an assumed outcome does not fit in 64 bits", "use rounder numbers")
            })?;
        let conditions = |rules: &Vec<Option<OperatorId>>| {
            rules.iter().map(|when| when.map(|when| actions.get(when, &[]))).collect()
        };
        let (exact_sensors, rules) = (
            parts.exact_sensors.iter().flat_map(of).collect(),
            parts.rules.iter().map(conditions).collect(),
        );
        Ok(Cast { bodies, minds, readings, exact_sensors, rules })
    }
}

impl World {
    /// The file's bodies; or if it has none, one with every sensor and operator.
    pub fn bodies(&self) -> &[Body] {
        &self.cast.bodies
    }

    pub fn controller_name(&self, id: ControllerId) -> &str {
        &self.model.world.controllers[id.index()].name
    }

    /// At least one. The first is the start.
    pub fn memories(&self, id: ControllerId) -> &[String] {
        &self.model.world.controllers[id.index()].memories
    }

    /// The plan that an agent holds in one of its controller's memory states.
    pub fn holds(&self, agent: &Agent, memory: usize) -> ControllerId {
        let name = &self.memories(agent.controller)[memory];
        let mut held =
            agent.mind.iter().flat_map(|mind| &self.model.world.minds[mind.index()].holds);
        held.find(|held| held.0 == *name).map_or(agent.controller, |held| held.1)
    }
}
