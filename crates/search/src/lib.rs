//! The methods of search, and the way from a Model to an answer that its interpreter has confirmed.
//!
//! [`solve`] grounds a Model and replays what was found. The *weak* methods need only a
//! [`polya_task::StateSpace`]. The *informed* ones read the task's finite-domain form: they step
//! through it with a `Walker`, guided by a `Heuristic`. Each search is an `Engine` that can pause,
//! and the automatic methods let several race, in turns measured by a `Meter`.
//!
//! Internal to polya: nothing here is a stable interface.

mod confirm;
mod derived;
mod engine;
mod heuristic;
mod informed;
mod means_ends;
mod meter;
mod method;
mod numeric;
mod pdb;
mod portfolio;
mod problem;
#[cfg(test)]
mod properties;
mod prune;
mod radix_heap;
mod solve;
mod table;
mod tree;
mod walk;
mod weak;

pub use confirm::Answer;
pub use method::Method;
pub use solve::{Options, Solution, solve, solve_query, solve_with};
