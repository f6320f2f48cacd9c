//! Agents as a file declares them: bodies, controllers and minds, after Goodwin (1993).

use polya_base::index_type;

use crate::{
    Expr, GivenId, Interpreter, Model, Operator, OperatorId, Sensing, SensorId, Sequence, Step,
    Stop, Style, Value,
};

index_type!(BodyId);
index_type!(ControllerId);
index_type!(MindId);

/// Sensors and effectors.
#[derive(Clone, Debug)]
pub struct Body {
    pub name: String,
    pub senses: Senses,
    /// Its own versions of some sensors.
    pub sensors: Vec<(SensorId, Sensing)>,
    /// Patterns of one step each, for the steps that it can take; `None` for every step.
    pub steps: Option<Vec<Sequence>>,
    /// Named commands, each with its step, or with none if it does nothing.
    pub commands: Vec<(String, Option<Step>)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Senses {
    /// The exact state.
    Everything,
    Only(Vec<SensorId>),
}

#[derive(Clone, Debug)]
pub struct Controller {
    pub name: String,
    /// At least one. The first is the start.
    pub memories: Vec<String>,
    /// The first that matches is followed. If none does, the command is `null`.
    pub rules: Vec<Reaction>,
}

#[derive(Clone, Debug)]
pub struct Reaction {
    pub memory: Option<usize>,
    pub when: Option<Expr>,
    pub command: Command,
    pub next: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Command {
    /// `null`, a command that the body names, or else an operator without parameters.
    Named(String),
    Step(Step),
}

/// How the world that an agent believes in differs from the true one.
#[derive(Clone, Debug, Default)]
pub struct Mind {
    pub name: String,
    /// Entries of draws that it takes to have one value always.
    pub assumed: Vec<(GivenId, Vec<Value>, Value)>,
    /// The positions of the events that it does not know of.
    pub ignored: Vec<usize>,
    pub operators: Vec<(OperatorId, Operator)>,
    pub events: Vec<(usize, Operator)>,
    pub sensors: Vec<(SensorId, Sensing)>,
    /// The plan that each named memory state holds. Any other holds the agent's controller.
    pub holds: Vec<(String, ControllerId)>,
}

#[derive(Clone, Debug)]
pub struct Agent {
    pub name: String,
    /// In a file without bodies, 0 stands for [`Body::usual`].
    pub body: BodyId,
    pub controller: ControllerId,
    pub mind: Option<MindId>,
}

impl Command {
    /// The command that every body has.
    pub const NULL: &str = "null";

    pub fn show(&self, model: &Model, style: Style) -> String {
        match self {
            Command::Named(name) => name.clone(),
            Command::Step(step) => model.show_step(step, style),
        }
    }
}

impl Controller {
    /// The one memory state of a controller that declares none.
    pub const START: &str = "start";
}

impl Body {
    /// The body with every operator and every sensor; or, if there is none, the exact state.
    pub fn usual(model: &Model) -> Body {
        let senses = match model.world.sensors.len() {
            0 => Senses::Everything,
            all => Senses::Only((0..all).map(SensorId::new).collect()),
        };
        let (sensors, commands) = Default::default();
        Body { name: "default".into(), senses, sensors, steps: None, commands }
    }

    pub fn can_take(&self, interpreter: Interpreter<'_>, step: &Step) -> Result<bool, Stop> {
        let Some(patterns) = &self.steps else { return Ok(true) };
        for pattern in patterns {
            if interpreter.ends_with(std::slice::from_ref(step), pattern)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The command, but as a step if it is the name of an operator and of no command of this body.
    pub fn reading_of(&self, model: &Model, command: &Command) -> Command {
        if let Command::Named(name) = command
            && name != Command::NULL
            && self.commands.iter().all(|own| own.0 != *name)
            && let Some(at) =
                model.operators.iter().position(|op| op.name == *name && op.parameters.is_empty())
        {
            return Command::Step(Step { operator: OperatorId::new(at), arguments: Vec::new() });
        }
        command.clone()
    }
}
