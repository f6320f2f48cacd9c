//! The searches that heuristics guide.

mod a_star;
mod enforced;
mod lazy;
mod lookahead;
mod queue;
mod shorten;

pub use a_star::{AStar, Bound};
pub use enforced::climb;
pub use lazy::Lazy;
pub use queue::Queue;
