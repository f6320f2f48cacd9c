//! Everything outside the agents: files, output, an environment and a planner.

use std::fmt;
use std::time::Duration;

/// A ground literal, or an argument of one.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Text(String),
    List(Vec<Value>),
    /// A functor and its arguments. That of a negated literal starts with `~`.
    Structure(String, Vec<Value>),
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::cycle::from_value(self).fmt(out)
    }
}

/// Something that an environment says is so.
#[derive(Clone, Debug, PartialEq)]
pub enum Percept {
    /// A literal in AgentSpeak's syntax.
    Written(String),
    Value(Value),
}

/// One step of a plan that the host found, with the beliefs that it ends and starts.
#[derive(Clone, Debug, PartialEq)]
pub struct PlannedStep {
    pub action: Value,
    pub removed: Vec<Value>,
    pub added: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Planned {
    Steps(Vec<PlannedStep>),
    /// The goal is not one of this space's.
    Unrelated,
    /// Why there is no plan.
    None(String),
}

/// One entry of the trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Happening<'a> {
    /// Simulated time since the run began.
    pub time: Duration,
    pub agent: &'a str,
    /// `adopt`, `drop`, `believe`, `forget`, `send` or `act`.
    pub what: &'static str,
    /// The goal, belief, message or action.
    pub subject: String,
    pub reason: String,
}

/// An `Err` from a method ends the run with that message, unless the method says otherwise.
pub trait Host {
    /// The text of a file, or `None` if there is no such file.
    fn read(&mut self, path: &str) -> Result<Option<String>, String>;

    /// The paths of all files in and under a folder.
    fn list(&mut self, _folder: &str) -> Vec<String> {
        Vec::new()
    }

    /// For `.save_agent`, which an `Err` merely makes fail.
    fn write(&mut self, _path: &str, _text: &str) -> Result<(), String> {
        Err("files cannot be written here".to_owned())
    }

    fn print(&mut self, agent: &str, text: &str) -> Result<(), String>;

    /// Something went wrong that no plan handled. The run goes on.
    fn warn(&mut self, agent: &str, text: &str);

    /// Called only if [`crate::Settings::trace`] is set.
    fn trace(&mut self, _happening: &Happening) -> Result<(), String> {
        Ok(())
    }

    /// Whether [`Host::act`] and [`Host::perceive`] lead anywhere.
    fn has_environment(&self) -> bool {
        false
    }

    /// Performs an action, and gives the reason if it failed.
    fn act(&mut self, _agent: &str, _action: &Value) -> Result<Option<String>, String> {
        Ok(Some("there is no environment".to_owned()))
    }

    /// All that the agent perceives now.
    fn perceive(&mut self, _agent: &str) -> Result<Vec<Percept>, String> {
        Ok(Vec::new())
    }

    /// Every agent is idle for this long. A real environment needs the time to pass.
    fn pause(&mut self, _time: Duration) {}

    /// Reads the space that a `{ space("FILE") }` directive names, for later planning.
    fn load_space(&mut self, _path: &str) -> Result<(), String> {
        Err("there is no planner here".to_owned())
    }

    /// Plans for `goal` in a loaded space, from the state that `beliefs` describe.
    fn plan(&mut self, _space: &str, _goal: &Value, _beliefs: &[Value]) -> Result<Planned, String> {
        Ok(Planned::Unrelated)
    }
}
