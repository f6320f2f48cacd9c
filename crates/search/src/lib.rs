//! The weak methods, and the way from a Model to an answer that its interpreter has confirmed.
//!
//! [`search`] runs a method on any [`polya_task::StateSpace`]. [`solve`] grounds and compiles a
//! Model first, and replays what was found.
//!
//! Internal to polya: nothing here is a stable interface.

mod best_first;
mod breadth_first;
mod hill_climbing;
mod method;
mod solve;
mod table;
mod tree;

pub use method::{Ending, Method, Search, search};
pub use solve::{Answer, Solution, solve};
pub use tree::Path;
