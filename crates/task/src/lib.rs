//! The Task: one problem of a Model, ground and compiled for speed.
//!
//! [`Task::ground`] runs each operator symbolically, once for each useful list of arguments. That
//! leaves scalar *cells* for the state and, for each ground operator, ordered checks, simultaneous
//! assignments and a cost, all as nodes of one shared [`Graph`]. A [`Query`] adds starts and a
//! goal; [`Task::compile`] then drops what those cannot reach, packs the cells into words, and
//! emits flat code. A [`Machine`] runs that code as a [`StateSpace`].
//!
//! Internal to polya: nothing here is a stable interface.

mod compile;
mod focus;
pub mod form;
mod graph;
mod ground;
mod inspect;
mod lists;
mod machine;
mod ranges;
mod reach;
mod relational;
mod space;
mod storage;
mod symbolic;
mod task;

pub use compile::Compiled;
pub use graph::{Bounds, CellId, Graph, Node, NodeId, Op};
pub use lists::Lists;
pub use machine::Machine;
pub use space::{Cost, Edge, Rating, StateSpace, Successors, Trap, Verdict};
pub use task::{Action, ActionId, Check, GroundError, Query, Task};
