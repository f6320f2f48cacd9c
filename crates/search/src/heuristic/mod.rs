//! Estimates of the distance to the goal.

mod additive;
mod agenda;
mod discovery;
mod ff;
mod landmarks;
mod lm_cut;
mod novelty;
mod progress;
mod relaxation;

pub use agenda::Agenda;
pub use ff::{Ff, Weights};
pub use landmarks::{LandmarkCount, Landmarks};
pub use lm_cut::LmCut;
pub use novelty::Novelty;
pub use progress::Progress;
pub use relaxation::{Relaxation, RuleId};

use polya_base::Limit;

use crate::meter::Meter;
use crate::table::StateId;
use crate::walk::{Move, Walker};

/// A state, as a heuristic sees it.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub packed: &'a [u64],
    /// The state variables; in a greedy search the derived ones follow.
    pub values: &'a [u32],
    /// In a greedy search: its index, its parent's, and what earlier heuristics made of it.
    pub id: StateId,
    pub parent: Option<StateId>,
    pub estimates: &'a [i64],
}

impl<'a> Node<'a> {
    /// A state with no history.
    pub fn alone(packed: &'a [u64], values: &'a [u32]) -> Self {
        Node { packed, values, id: StateId(0), parent: None, estimates: &[] }
    }
}

pub trait Heuristic {
    /// `None` only if no plan leaves the state. For A* it must be a lower bound.
    fn estimate(&mut self, node: Node<'_>, meter: &mut Meter) -> Option<i64>;

    /// Moves that look useful from the state last estimated; they need not apply.
    fn preferred(&self) -> &[Move] {
        &[]
    }

    /// Carries out what it can of its own plan for `state`, the state last estimated. It gives the
    /// moves and their cost, and leaves in `state` where they lead.
    fn follow(
        &mut self,
        _walker: &mut dyn Walker,
        _state: &mut Vec<u64>,
        _meter: &mut Meter,
    ) -> Result<(Vec<Move>, i64), Limit> {
        Ok((Vec::new(), 0))
    }

    /// Tells of a state on the way from a parent to the next state to be estimated.
    fn pass(&mut self, _values: &[u32]) {}

    /// Roughly the memory that it has gained since it was made.
    fn bytes(&self) -> usize {
        0
    }
}

/// Knows nothing.
pub struct Blind;

impl Heuristic for Blind {
    fn estimate(&mut self, _: Node<'_>, _: &mut Meter) -> Option<i64> {
        Some(0)
    }
}
