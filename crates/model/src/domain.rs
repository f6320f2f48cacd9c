//! The values that a variable, given or parameter may take.

use polya_base::{Number, limits};

use crate::{Dimension, Measure, Model, TypeId, Value, product};

/// A set of values. Its bounds are expressions as declared, and numbers once resolved.
#[derive(Clone, Debug)]
pub enum Domain<Bound = Number> {
    Bool,
    Int,
    Number(Dimension),
    /// Every number between two bounds, both included. As a parameter: every whole one.
    Range(Bound, Bound, Dimension),
    Member(TypeId),
    Optional(Box<Domain<Bound>>),
    Set(Box<Domain<Bound>>),
    /// Lists of at most this length.
    List(Box<Domain<Bound>>, Option<Bound>),
    Tuple(Vec<Domain<Bound>>),
}

impl<Bound> Domain<Bound> {
    /// The same domain with each bound replaced.
    pub fn try_map<New, E>(
        &self,
        bound: &mut impl FnMut(&Bound) -> Result<New, E>,
    ) -> Result<Domain<New>, E> {
        Ok(match self {
            Domain::Bool => Domain::Bool,
            Domain::Int => Domain::Int,
            Domain::Number(dimension) => Domain::Number(dimension.clone()),
            Domain::Range(low, high, dimension) => {
                Domain::Range(bound(low)?, bound(high)?, dimension.clone())
            }
            Domain::Member(ty) => Domain::Member(*ty),
            Domain::Optional(inner) => Domain::Optional(inner.try_map(bound)?.into()),
            Domain::Set(inner) => Domain::Set(inner.try_map(bound)?.into()),
            Domain::List(inner, most) => {
                Domain::List(inner.try_map(bound)?.into(), most.as_ref().map(bound).transpose()?)
            }
            Domain::Tuple(parts) => Domain::Tuple(
                parts.iter().map(|part| part.try_map(bound)).collect::<Result<_, _>>()?,
            ),
        })
    }

    /// Whether the values can be listed, once the bounds are known.
    pub fn is_finite(&self) -> bool {
        match self {
            Domain::Bool | Domain::Member(_) => true,
            Domain::Int | Domain::Number(_) => false,
            Domain::Range(_, _, dimension) => dimension.is_pure(),
            Domain::Optional(inner) | Domain::Set(inner) => inner.is_finite(),
            Domain::List(inner, most) => most.is_some() && inner.is_finite(),
            Domain::Tuple(parts) => parts.iter().all(Domain::is_finite),
        }
    }

    pub fn measure(&self, model: &Model) -> Measure {
        match self {
            Domain::Bool | Domain::Int => Measure::Pure,
            Domain::Number(dimension) | Domain::Range(_, _, dimension) => {
                Measure::Of(dimension.clone())
            }
            Domain::Member(ty) => model[*ty].measure.clone(),
            Domain::Optional(inner) | Domain::Set(inner) | Domain::List(inner, _) => {
                inner.measure(model)
            }
            Domain::Tuple(parts) => {
                Measure::Tuple(parts.iter().map(|part| part.measure(model)).collect())
            }
        }
    }
}

impl Domain {
    /// Whether a variable of this domain may hold `value`.
    pub fn contains(&self, model: &Model, value: &Value) -> bool {
        self.admits(model, value, false)
    }

    /// Whether `value` is one of [`Domain::values`].
    pub fn lists(&self, model: &Model, value: &Value) -> bool {
        self.admits(model, value, true)
    }

    fn admits(&self, model: &Model, value: &Value, listed: bool) -> bool {
        match (self, value) {
            (Domain::Bool, Value::Bool(_)) | (Domain::Number(_), Value::Number(_)) => true,
            (Domain::Int, Value::Number(number)) => number.is_whole(),
            (Domain::Range(low, high, _), Value::Number(number)) => {
                (low..=high).contains(&number) && (number.is_whole() || !listed)
            }
            (Domain::Member(ty), _) => model[*ty].members.contains(value),
            (Domain::Optional(inner), _) => {
                *value == Value::None || inner.admits(model, value, listed)
            }
            (Domain::Set(inner), Value::Set(items)) => {
                items.iter().all(|item| inner.admits(model, item, listed || inner.is_finite()))
            }
            (Domain::List(inner, most), Value::List(items)) => {
                most.is_none_or(|most| Number::from(items.len()) <= most)
                    && items.iter().all(|item| inner.admits(model, item, listed))
            }
            (Domain::Tuple(parts), Value::Tuple(items)) => {
                parts.len() == items.len()
                    && parts
                        .iter()
                        .zip(&**items)
                        .all(|(part, item)| part.admits(model, item, listed))
            }
            _ => false,
        }
    }

    /// Every value, or `None` if they are infinite or too many.
    pub fn values(&self, model: &Model) -> Option<Vec<Value>> {
        match self {
            Domain::Bool => Some(vec![Value::Bool(false), Value::Bool(true)]),
            Domain::Int | Domain::Number(_) => None,
            Domain::Range(low, high, _) => {
                let (low, high) = (low.ceil().numerator(), high.floor().numerator());
                if high.saturating_sub(low) >= limits::COLLECTION as i64 {
                    return None;
                }
                (low..=high).map(|n| Number::whole(n).map(Value::Number)).collect()
            }
            Domain::Member(ty) => Some(model[*ty].members.iter().cloned().collect()),
            Domain::Optional(inner) => Some([vec![Value::None], inner.values(model)?].concat()),
            Domain::Set(inner) => {
                let members = inner.values(model)?;
                let subsets = 1usize.checked_shl(members.len().try_into().ok()?)?;
                let subset = |bits: usize| {
                    Value::set(
                        (0..members.len())
                            .filter(|i| bits >> i & 1 == 1)
                            .map(|i| members[i].clone()),
                    )
                };
                (subsets <= limits::COLLECTION).then(|| (0..subsets).map(subset).collect())
            }
            Domain::List(inner, most) => {
                let members = inner.values(model)?;
                let longest = (*most)?.floor().numerator();
                if longest > limits::NESTING as i64 {
                    return None;
                }
                let mut lists = Vec::new();
                for length in 0..=longest {
                    lists.extend(
                        product(&vec![&members; length as usize])?.into_iter().map(Value::list),
                    );
                }
                Some(lists)
            }
            Domain::Tuple(parts) => {
                let factors: Vec<_> =
                    parts.iter().map(|part| part.values(model)).collect::<Option<_>>()?;
                Some(product(&factors)?.into_iter().map(Value::tuple).collect())
            }
        }
    }
}
