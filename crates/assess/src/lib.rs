//! The properties of agents and tasks, after Goodwin (1993), decided on finite systems.
//!
//! A [`System`] is a set of flat tables. Each [`Question`] about it has an [`Answer`], whose
//! [`Evidence`] can be replayed on those tables; an [`Assessment`] finds the answers, the cheap ones
//! first, and has a [`Limit`](polya_base::Limit) in place of each that it could not afford. Most of
//! the yes-or-no questions are one game, played on states, on situations or on beliefs.
//! [`temporal`] turns a world or an agent into a frame for `polya-logic`.
//!
//! Internal to polya: nothing here is a stable interface.

mod assessment;
mod beliefs;
mod capable;
mod compare;
mod controller;
mod evidence;
mod expected;
mod fraction;
mod game;
mod json;
mod memory;
mod mind;
mod order;
mod possible;
mod profiles;
mod question;
mod situations;
mod survey;
mod system;
mod table;
mod task;
pub mod temporal;
pub mod words;

pub use assessment::Assessment;
pub use controller::{Controller, Rule};
pub use evidence::*;
pub use fraction::Fraction;
pub use json::{Json, Refusal};
pub use order::{Diagram, svg};
pub use possible::PossibleWorlds;
pub use question::{Answer, OfAgent, OfBody, OfTask, Order, Question, Value};
pub use survey::Survey;
pub use system::{
    Agent, Attitudes, Body, Draw, Id, Kind, Mind, Names, Standing, System, Task, Utility,
};
pub use table::{read_table, write_controller};
