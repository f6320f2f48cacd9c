//! Sound pruning: what is left still has a cheapest plan.

mod automorphisms;
mod mutexes;
mod stubborn;
mod symmetries;

pub use automorphisms::{Permutation, find_symmetries};
pub use mutexes::{Mutexes, Simplified, effort_to_simplify, simplify};
pub use stubborn::StubbornSets;
pub use symmetries::Symmetries;
