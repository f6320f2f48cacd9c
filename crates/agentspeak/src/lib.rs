//! An interpreter for AgentSpeak, in the dialect of Jason 3.3.
//!
//! Internal to polya: nothing here is a stable interface.
//!
//! `syntax` and `load` turn files into terms, and `library` compiles the plans among them. `world`
//! gives each agent that has work one reasoning `cycle` a round, on a simulated clock. A cycle reads
//! a message, finds a plan for an event, and runs one step of one intention; conditions are proved
//! by `query`, and internal actions are in `actions`. All else is reached through a [`Host`].

// A collection within a term is ordered by its age, never by its contents.
#![allow(clippy::mutable_key_type)]

mod actions;
mod agent;
mod beliefs;
mod code;
mod cycle;
mod host;
mod intention;
mod library;
mod load;
mod math;
mod patterns;
mod query;
mod random;
mod start;
mod store;
mod syntax;
mod term;
mod unify;
mod world;

pub use host::{Happening, Host, Percept, Planned, PlannedStep, Value};
pub use start::{Outcome, run};
pub use world::{Ending, Settings};
