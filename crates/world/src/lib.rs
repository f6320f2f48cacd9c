//! Worlds: a Model with its chance, events, sensors, rewards and desires. `docs/worlds.md` says what
//! they mean.
//!
//! [`World::new`] lowers all of those to state and operators, and compiles that as one Task. An
//! [`Engine`] runs it: [`Engine::next`] is `next(state, move, luck)`. [`Draws`] lists or samples the
//! luck, a [`Simulator`] follows one seed, and [`World::explore`] finds every reachable state.
//! An agent plans with the Model itself, in which each draw has its assumed outcome.
//!
//! Internal to polya: nothing here is a stable interface.

mod agents;
mod bits;
mod desires;
mod draws;
mod engine;
mod explore;
mod lanes;
mod lower;
mod percept;
mod show;
mod simulator;
mod synthesis;
mod table;
mod world;

pub use agents::Body;
pub use desires::{Change, Desire, DesireId, Desires, Live};
pub use draws::{Draws, Luck};
pub use engine::{Engine, Happened, Outcome};
pub use explore::{Percepts, Reachable};
pub use percept::Reading;
pub use polya_model::{Agent, BodyId, ControllerId, MindId};
pub use simulator::{Score, Simulator, Tick};
pub use synthesis::Row;
pub use world::{Assignment, ConditionId, EventId, MoveId, World};

use polya_base::{Diagnostic, Span};
use polya_model::{Fault, Stop};

fn fault(span: Span, message: impl Into<String>, help: impl Into<String>) -> Stop {
    Stop::Fault(Fault(Diagnostic::error(span, message).help(help)))
}
