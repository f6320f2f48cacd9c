//! What expressions evaluate to.

use std::sync::Arc;

use polya_base::{Number, limits};

use crate::ObjectId;

/// A value. Quantities are plain numbers in their dimension's base unit.
///
/// The derived order is Python's wherever the notation allows `<`, and is the order in which a
/// set keeps its elements.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    None,
    Bool(bool),
    Number(Number),
    Object(ObjectId),
    Tuple(Arc<[Value]>),
    List(Arc<[Value]>),
    /// Sorted, without repeats.
    Set(Arc<[Value]>),
}

impl Value {
    pub fn number(number: impl Into<Number>) -> Value {
        Value::Number(number.into())
    }

    pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
        Value::List(items.into_iter().collect())
    }

    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Value {
        Value::Tuple(items.into_iter().collect())
    }

    pub fn set(items: impl IntoIterator<Item = Value>) -> Value {
        let mut items: Vec<Value> = items.into_iter().collect();
        items.sort();
        items.dedup();
        Value::Set(items.into())
    }

    /// The elements of a tuple, list or set.
    pub fn items(&self) -> Option<&[Value]> {
        match self {
            Value::Tuple(items) | Value::List(items) | Value::Set(items) => Some(items),
            _ => None,
        }
    }
}

/// Every way to take one value from each factor, the last factor changing fastest; or `None` if
/// there are too many.
pub fn product<F: AsRef<[Value]>>(factors: &[F]) -> Option<Vec<Vec<Value>>> {
    let size =
        factors.iter().try_fold(1usize, |size, factor| size.checked_mul(factor.as_ref().len()))?;
    if size > limits::COLLECTION {
        return None;
    }
    let row = |mut rank: usize| {
        let mut row = vec![Value::None; factors.len()];
        for (cell, factor) in row.iter_mut().zip(factors).rev() {
            let factor = factor.as_ref();
            *cell = factor[rank % factor.len()].clone();
            rank /= factor.len();
        }
        row
    };
    Some((0..size).map(row).collect())
}
