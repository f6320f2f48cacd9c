//! What an agent acts on when the world is real.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// One command to an environment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Action {
    /// No other action of any run has it. A second attempt is another action.
    pub id: String,
    /// The operator's name.
    pub operator: String,
    /// Its arguments, written as the values of [`Environment::observe`] are.
    pub args: Vec<Value>,
    /// Who acts, where there are several agents.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
}

/// What came of an action.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It was carried out.
    Done,
    /// It was not, for this reason, and it is over.
    Failed(String),
    /// It never reached the environment.
    NotStarted,
    /// There is no telling. The run stops, so that somebody can look.
    Unknown,
}

/// A real system. An `Err` says that it is out of order, and ends the run.
pub trait Environment {
    /// The values of whichever state variables it can see, such as
    /// `{"leader": "ash", "version": {"ash": 2}}`. The agent predicts the others.
    fn observe(&mut self) -> Result<Map<String, Value>, String>;

    /// Carries out an action, and returns when it is over.
    fn perform(&mut self, action: &Action) -> Result<Outcome, String>;

    /// What came of an action that an earlier run started and never heard back from.
    fn query(&mut self, _action: &Action) -> Result<Outcome, String> {
        Ok(Outcome::Unknown)
    }
}
