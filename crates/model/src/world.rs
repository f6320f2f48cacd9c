//! What makes a space a world: chance, events, sensors, rewards, desires and time.
//!
//! The interpreter and the grounder ignore all of this. A draw is a given that holds the outcome
//! that planning assumes, so to them the Model is the deterministic view of its world.

use polya_base::{Number, Span, index_type};

use crate::{
    Agent, Body, Controller, Expr, GivenId, Mind, Model, Operator, OperatorId, Parameter, Piece,
    Value, VariableId, Word,
};

index_type!(SensorId);

#[derive(Clone, Debug, Default)]
pub struct WorldParts {
    pub draws: Vec<Draw>,
    pub events: Vec<Operator>,
    /// Each reads its operator's parameters and the state before the step.
    pub durations: Vec<(OperatorId, Expr)>,
    pub sensors: Vec<Sensor>,
    /// A state's reward is their sum.
    pub rewards: Vec<Expr>,
    pub desires: Vec<Desire>,
    /// How long one step is; 1 if not given.
    pub tick: Option<Time>,
    pub thinking_per_plan: Option<Time>,
    pub thinking_per_expansion: Option<Time>,
    pub tasks: Vec<Assignment>,
    pub bodies: Vec<Body>,
    pub controllers: Vec<Controller>,
    pub minds: Vec<Mind>,
    pub agents: Vec<Agent>,
    pub words: Vec<Word>,
    /// Conditions from outside the file, such as the atoms of a temporal formula.
    pub conditions: Vec<Expr>,
}

/// A table whose entries are drawn afresh at every step, each independently.
#[derive(Clone, Debug)]
pub struct Draw {
    pub given: GivenId,
    /// Noise is read by sensors; other draws, by operators and events.
    pub is_noise: bool,
    /// For each of [`Model::keys`], the outcomes with their probabilities, none of them 0.
    pub outcomes: Vec<Vec<(Value, Number)>>,
}

/// A table of readings. Controllers read it as a given, whose entries here mean nothing.
#[derive(Clone, Debug)]
pub struct Sensor {
    pub reading: GivenId,
    /// Whether each entry is seen, if some version of the sensor has a `when`.
    pub seen: Option<GivenId>,
    /// The variable that it reports on, and is named after.
    pub about: Option<VariableId>,
    pub sensing: Sensing,
}

/// How a sensor gets one reading. Its keys are the first locals.
#[derive(Clone, Debug)]
pub struct Sensing {
    pub keys: Vec<String>,
    pub value: Expr,
    pub when: Option<Expr>,
}

/// One desire for each list of arguments, which are the first locals.
#[derive(Clone, Debug)]
pub struct Desire {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub description: Vec<Piece>,
    pub when: Option<Expr>,
    pub achieved: Expr,
    pub value: Option<Expr>,
    /// The time allowed from when it arises.
    pub deadline: Option<Expr>,
    pub span: Span,
}

/// A fixed length of time: as written, and in base units.
#[derive(Clone, Debug)]
pub struct Time {
    pub expr: Expr,
    pub value: Number,
}

/// What the notation calls a `task`: what an agent is judged on.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub name: String,
    pub reach: Option<Expr>,
    pub keep: Option<Expr>,
    pub deadline: Option<Time>,
    pub horizon: Option<Time>,
}

impl Draw {
    /// The first of an entry's likeliest outcomes.
    pub fn likeliest(outcomes: &[(Value, Number)]) -> Option<&Value> {
        outcomes.iter().rev().max_by_key(|outcome| outcome.1).map(|outcome| &outcome.0)
    }
}

impl WorldParts {
    pub fn draw(&self, given: GivenId) -> Option<&Draw> {
        self.draws.iter().find(|draw| draw.given == given)
    }

    /// The sensor that a given stands for, as its readings or as whether they are seen.
    pub fn sensor(&self, given: GivenId) -> Option<SensorId> {
        let owns = |sensor: &Sensor| sensor.reading == given || sensor.seen == Some(given);
        self.sensors.iter().position(owns).map(SensorId::new)
    }

    /// Whether a given stands for something that changes from step to step.
    pub fn varies(&self, given: GivenId) -> bool {
        self.draw(given).is_some() || self.sensor(given).is_some()
    }

    pub fn duration(&self, operator: OperatorId) -> Option<&Expr> {
        self.durations.iter().find(|each| each.0 == operator).map(|each| &each.1)
    }

    /// The length of one step, in base units.
    pub fn step_length(&self) -> Number {
        self.tick.as_ref().map_or(Number::ONE, |tick| tick.value)
    }
}

impl Model {
    /// Whether a plan can turn out otherwise than the Model's interpreter says.
    pub fn is_uncertain(&self) -> bool {
        self.uncertainty().is_some()
    }

    /// The first thing that makes it uncertain, as a phrase, and its place.
    pub fn uncertainty(&self) -> Option<(String, Span)> {
        let chance = self.world.draws.iter().find(|draw| !draw.is_noise).map(|draw| {
            let signature = &self[draw.given].signature;
            (format!("`{}` is left to chance", signature.name), signature.span)
        });
        let event = self.world.events.first().map(|event| {
            (format!("`{}` is an event that no plan controls", event.name), event.span)
        });
        let weighted = self.choices.iter().filter(|choice| choice.weights.is_some());
        let start = weighted.flat_map(|choice| &choice.slots).next().map(|&slot| {
            let signature = self.entry(slot).0;
            (format!("the first value of `{}` is left to chance", signature.name), signature.span)
        });
        chance.or(event).or(start)
    }

    /// Whether it declares anything that only a world has.
    pub fn is_world(&self) -> bool {
        let world = &self.world;
        let counts = [
            world.draws.len(),
            world.durations.len(),
            world.sensors.len(),
            world.rewards.len(),
            world.desires.len(),
            world.tasks.len(),
            world.bodies.len(),
            world.controllers.len(),
            world.minds.len(),
            // Words do not keep a problem from being solved or exported.
            if self.goals.is_empty() { world.words.len() } else { 0 },
        ];
        self.is_uncertain() || counts.iter().any(|&count| count > 0)
    }

    /// The name of a sensor.
    pub fn sensor_name(&self, sensor: SensorId) -> &str {
        &self[self.world.sensors[sensor.index()].reading].signature.name
    }
}
