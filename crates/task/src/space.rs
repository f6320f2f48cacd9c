//! The one interface between a problem and the methods that search it.

use polya_base::Number;

use crate::ActionId;

/// An exact cost: a count of the task's cost step where it has one, else a fraction.
pub trait Cost: Copy + Ord + std::fmt::Debug + 'static {
    const ZERO: Self;
    const WHOLE: bool;

    fn from_parts(numerator: i64, denominator: i64) -> Self;
    fn to_number(self) -> Option<Number>;
    fn plus(self, other: Self) -> Option<Self>;
}

impl Cost for i64 {
    const ZERO: i64 = 0;
    const WHOLE: bool = true;

    #[inline]
    fn from_parts(numerator: i64, _: i64) -> i64 {
        numerator
    }

    fn to_number(self) -> Option<Number> {
        Number::whole(self)
    }

    #[inline]
    fn plus(self, other: i64) -> Option<i64> {
        self.checked_add(other)
    }
}

impl Cost for Number {
    const ZERO: Number = Number::ZERO;
    const WHOLE: bool = false;

    fn from_parts(numerator: i64, denominator: i64) -> Number {
        Number::ratio(numerator.into(), denominator.into()).unwrap_or(Number::ZERO)
    }

    fn to_number(self) -> Option<Number> {
        Some(self)
    }

    fn plus(self, other: Number) -> Option<Number> {
        self.checked_add(other)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Edge<C> {
    /// The position of the parent in the batch that was expanded.
    pub source: u32,
    pub action: ActionId,
    pub cost: C,
}

/// Edge `i` leads to the `i`th state. The buffers are reused, so expanding does not allocate.
#[derive(Debug)]
pub struct Successors<C> {
    pub states: Vec<u64>,
    pub edges: Vec<Edge<C>>,
}

impl<C> Default for Successors<C> {
    fn default() -> Self {
        Successors { states: Vec::new(), edges: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Illegal,
    Open,
    Goal,
}

/// What the advice says of a state. Nothing may be proved from it.
#[derive(Clone, Copy, Debug)]
pub struct Rating<C> {
    /// The space's `estimate`; failing that, how many parts of the goal are unmet.
    pub estimate: C,
    /// How many pieces of advice about states this one goes against.
    pub objections: u32,
}

/// The space has an error at this state of a batch: in an action, or else in a rule or the goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trap {
    pub source: usize,
    pub action: Option<ActionId>,
}

/// States are runs of `width` words, and equal states have equal words. A *batch* is any number
/// of states end to end; large batches cost less per state.
pub trait StateSpace {
    type Cost: Cost;

    fn width(&self) -> usize;
    /// A state of one word is below two to this power.
    fn bits(&self) -> u32;
    fn starts(&self) -> &[u64];
    /// The cost of every action, if they all cost the same.
    fn uniform_cost(&self) -> Option<Self::Cost>;
    /// Whether ratings estimate the remaining cost, rather than count goals.
    fn has_estimate(&self) -> bool;
    /// Replaces the contents of `out`. The order depends only on the batch.
    fn expand(&mut self, batch: &[u64], out: &mut Successors<Self::Cost>) -> Result<(), Trap>;
    /// Appends one verdict for each state.
    fn judge(&mut self, batch: &[u64], out: &mut Vec<Verdict>) -> Result<(), Trap>;
    fn rate(&mut self, state: &[u64]) -> Rating<Self::Cost>;
    /// Negative for an action that advice prefers, positive for one that it avoids.
    fn rank(&self, action: ActionId) -> i32;
}
