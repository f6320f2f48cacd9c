//! A practical-reasoning agent, after lecture 4 of Wooldridge's *Introduction to MultiAgent Systems*.
//!
//! [`Agent::step`] is the one control loop: a function from the agent's state and a percept to a
//! command and the next state. A [`Control`] sets its strategies, and a [`Domain`] supplies the
//! parts that know the world. [`Space`] is the domain of any world in the notation, and
//! [`tileworld`] has one of its own.
//!
//! Internal to polya: nothing here is a stable interface.

mod agent;
mod control;
mod domain;
mod note;
mod space;
pub mod tileworld;

pub use agent::{Agent, Command};
pub use control::{Commitment, Control, Reconsider};
pub use domain::{Domain, Revision};
pub use note::{Adoption, Dropping, Note, Refusal, Watcher};
pub use space::{Act, Beliefs, Found, Percept, Prospect, Setup, Space, Wish};
