//! A model checker for CTL* with fairness, and with Rao and Georgeff's Bel, Des and Int.
//!
//! A [`Formula`] is checked on a [`Frame`], whose atoms and attitudes a [`Labels`] explains. State
//! subformulas are evaluated from the leaves up. Those of CTL take one backward pass; any other
//! path formula becomes an automaton, whose product with the frame is searched for fair cycles.
//! Both are linear in the frame. The same product gives each verdict its [`Trace`].
//!
//! Internal to polya: nothing here is a stable interface.

mod automaton;
mod check;
mod formula;
mod frame;
mod lex;
mod lists;
mod meter;
mod parse;
mod product;

pub use check::{Checker, Failure, Outcome, Trace, Via};
pub use formula::{Attitude, Formula, Mistake, Node, NodeId};
pub use frame::{Flaw, Frame, Labels, Modality, Relation};
pub use lists::Lists;
pub use meter::Meter;

/// Numbers things in the order that they are first met.
pub type Numbering<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
