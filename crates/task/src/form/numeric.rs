//! The numeric side of a form: what its comparisons test, and how its operators move quantities.

use polya_base::{Number, index_type};

use super::{Fact, VarId};
use crate::CellId;

index_type! {
    /// A cell with too many values to be a finite-domain variable.
    QuantityId
}

#[derive(Clone, Debug, Default)]
pub struct Numeric {
    pub quantities: Vec<CellId>,
    pub comparisons: Vec<Comparison>,
    /// In order of operator.
    pub updates: Vec<Update>,
}

/// A constant plus multiples of quantities, in order and none of them zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Linear {
    pub terms: Vec<(QuantityId, Number)>,
    pub constant: Number,
}

/// The form's axioms make `var` always true. In truth it is so only when `value` is above zero or,
/// unless `strict`, at zero.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub var: VarId,
    pub value: Linear,
    pub strict: bool,
}

/// Whenever an operator changes a quantity, one of its updates whose conditions hold says how.
#[derive(Clone, Debug)]
pub struct Update {
    pub operator: usize,
    pub conditions: Vec<Fact>,
    pub quantity: QuantityId,
    /// What is added, in terms of the state before; `None` if it could be anything.
    pub change: Option<Linear>,
}

impl Numeric {
    pub fn is_empty(&self) -> bool {
        self.comparisons.is_empty()
    }
}
