//! The Task: one problem of a Model, ground and compiled for speed.
//!
//! [`Task::ground`] finds each operator's useful lists of arguments, and works out what it does
//! with each. That leaves scalar *cells* for the state and, for each ground operator, ordered checks,
//! simultaneous assignments and a cost, all as nodes of one shared [`Graph`]. A [`Query`] adds starts
//! and a goal, and [`Task::focus`] drops what cannot matter to them. From a query, [`Task::form`]
//! gives the [`form`] that heuristics read, and [`Task::compile`] packs the cells into words and
//! emits flat code, which a [`Machine`] runs as a [`StateSpace`].
//!
//! Internal to polya: nothing here is a stable interface.

mod compile;
mod focus;
pub mod form;
mod graph;
mod ground;
mod inspect;
mod links;
mod lists;
mod machine;
mod parts;
mod ranges;
mod reach;
mod refusal;
mod relational;
mod routines;
mod space;
mod storage;
mod symbolic;
mod task;

pub use compile::Compiled;
pub use compile::step::Steps;
pub use graph::{Bounds, CellId, Graph, Node, NodeId, Op};
pub use ground::remember_steps;
pub use links::Link;
pub use lists::{Grouping, Lists};
pub use machine::Machine;
pub use machine::batch::Batch;
pub use parts::Part;
pub use refusal::Refusal;
pub use routines::Routines;
pub use space::{Cost, Edge, Rating, StateSpace, Successors, Trap, Verdict};
pub use task::{Action, ActionId, Check, GroundError, Query, Task};
