//! How a value of each domain is held in cells. Equal values always fill the cells equally: the
//! cells of a part that is absent hold their blank.

use polya_base::{Number, limits};
use polya_model::{Domain, Model, ObjectId, TypeId, Value};

use crate::graph::{Bounds, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Number,
    Object,
}

impl Scalar {
    pub fn of(value: &Value) -> Option<(Scalar, Number)> {
        match value {
            Value::Bool(truth) => Some((Scalar::Bool, (*truth).into())),
            Value::Number(number) => Some((Scalar::Number, *number)),
            Value::Object(object) => Some((Scalar::Object, object.index().into())),
            _ => None,
        }
    }

    pub fn value(self, number: Number) -> Value {
        match self {
            Scalar::Bool => Value::Bool(!number.is_zero()),
            Scalar::Number => Value::Number(number),
            Scalar::Object => Value::Object(ObjectId(number.numerator() as u32)),
        }
    }
}

/// Each `NodeId` is a cell, or an unknown.
#[derive(Clone, Debug)]
pub enum Storage {
    /// A truth value that is false in every reachable state.
    Never,
    Scalar(Scalar, NodeId),
    /// A scalar, with one spare value for `None`.
    Nullable(Scalar, NodeId, Number),
    /// A member of a type, by its position.
    Position(TypeId, NodeId),
    /// Whether there is a value, and the value.
    Optional(NodeId, Box<Storage>),
    Tuple(Vec<Storage>),
    /// A length, and a slot for each element that there could be.
    List(NodeId, Vec<Storage>),
    /// Whether each value is in the set.
    Set(Vec<(Value, NodeId)>),
}

/// The value of a cell that holds nothing.
pub fn blank(bounds: Bounds) -> Number {
    let value = bounds.low.map_or(Number::ZERO, |low| low.max(Number::ZERO));
    bounds.high.map_or(value, |high| high.min(value))
}

/// The kind and the ends of a type whose members count up by one.
pub fn run_of(model: &Model, ty: TypeId) -> Option<(Scalar, Number, Number)> {
    let members = &model[ty].members;
    let ((kind, first), (_, last)) = (Scalar::of(members.first()?)?, Scalar::of(members.last()?)?);
    let counts = members.iter().enumerate().all(|(at, member)| {
        Scalar::of(member).map(|found| found.1) == first.checked_add(at.into())
    });
    (counts && first.is_whole()).then_some((kind, first, last))
}

impl Storage {
    /// Lays out a domain, with `cell` making each cell; `None` if it is too large.
    pub fn new(
        model: &Model,
        runs: &[Option<(Scalar, Number, Number)>],
        domain: &Domain,
        cell: &mut dyn FnMut(Bounds) -> Option<NodeId>,
    ) -> Option<Storage> {
        let range = |low: Number, high: Number, whole| Bounds {
            low: Some(low),
            high: Some(high.max(low)),
            whole,
        };
        let run =
            |domain: &Domain| if let Domain::Member(ty) = domain { runs[ty.index()] } else { None };
        Some(match domain {
            Domain::Bool => Storage::Scalar(Scalar::Bool, cell(Bounds::TRUTH)?),
            Domain::Int | Domain::Number(_) => Storage::Scalar(
                Scalar::Number,
                cell(Bounds::unbounded(matches!(domain, Domain::Int)))?,
            ),
            Domain::Range(low, high, _) => {
                Storage::Scalar(Scalar::Number, cell(range(*low, *high, false))?)
            }
            Domain::Member(ty) => match run(domain) {
                Some((kind, first, last)) => Storage::Scalar(kind, cell(range(first, last, true))?),
                None => Storage::Position(
                    *ty,
                    cell(range(
                        Number::ZERO,
                        model[*ty].members.len().saturating_sub(1).into(),
                        true,
                    ))?,
                ),
            },
            Domain::Optional(inner) => {
                match run(inner).and_then(|run| Some((run, run.2.checked_add(Number::ONE)?))) {
                    Some(((kind, first, _), none)) => {
                        Storage::Nullable(kind, cell(range(first, none, true))?, none)
                    }
                    None => Storage::Optional(
                        cell(Bounds::TRUTH)?,
                        Storage::new(model, runs, inner, cell)?.into(),
                    ),
                }
            }
            Domain::Tuple(parts) => Storage::Tuple(
                parts
                    .iter()
                    .map(|part| Storage::new(model, runs, part, cell))
                    .collect::<Option<_>>()?,
            ),
            Domain::List(inner, most) => {
                let most = usize::try_from((*most)?.floor().numerator().max(0))
                    .ok()
                    .filter(|&most| most <= limits::UNROLLING)?;
                let length = cell(range(Number::ZERO, most.into(), true))?;
                Storage::List(
                    length,
                    (0..most)
                        .map(|_| Storage::new(model, runs, inner, cell))
                        .collect::<Option<_>>()?,
                )
            }
            Domain::Set(inner) => Storage::Set(
                inner
                    .values(model)?
                    .into_iter()
                    .map(|value| Some((value, cell(Bounds::TRUTH)?)))
                    .collect::<Option<_>>()?,
            ),
        })
    }

    /// Calls `put` for each cell that `value`, which is of the domain, does not leave blank.
    pub fn encode(&self, model: &Model, value: &Value, put: &mut dyn FnMut(NodeId, Number)) {
        let items = value.items().unwrap_or_default();
        match self {
            Storage::Never => {}
            Storage::Scalar(_, cell) => {
                put(*cell, Scalar::of(value).map_or(Number::ZERO, |scalar| scalar.1))
            }
            Storage::Nullable(_, cell, none) => {
                put(*cell, Scalar::of(value).map_or(*none, |scalar| scalar.1))
            }
            Storage::Position(ty, cell) => {
                put(*cell, model[*ty].members.get_index_of(value).unwrap_or(0).into())
            }
            Storage::Optional(..) if *value == Value::None => {}
            Storage::Optional(present, inner) => {
                put(*present, Number::ONE);
                inner.encode(model, value, put);
            }
            Storage::Tuple(parts) | Storage::List(_, parts) => {
                if let Storage::List(length, _) = self {
                    put(*length, items.len().into());
                }
                parts.iter().zip(items).for_each(|(part, item)| part.encode(model, item, put));
            }
            Storage::Set(members) => members
                .iter()
                .for_each(|(member, cell)| put(*cell, items.binary_search(member).is_ok().into())),
        }
    }

    pub fn decode(&self, model: &Model, get: &dyn Fn(NodeId) -> Number) -> Value {
        let count = |cell: &NodeId| get(*cell).numerator() as usize;
        match self {
            Storage::Never => Value::Bool(false),
            Storage::Nullable(_, cell, none) if get(*cell) == *none => Value::None,
            Storage::Scalar(kind, cell) | Storage::Nullable(kind, cell, _) => {
                kind.value(get(*cell))
            }
            Storage::Position(ty, cell) => model[*ty].members[count(cell)].clone(),
            Storage::Optional(present, _) if count(present) == 0 => Value::None,
            Storage::Optional(_, inner) => inner.decode(model, get),
            Storage::Tuple(parts) => Value::tuple(parts.iter().map(|part| part.decode(model, get))),
            Storage::List(length, slots) => {
                Value::list(slots[..count(length)].iter().map(|slot| slot.decode(model, get)))
            }
            Storage::Set(members) => Value::set(
                members
                    .iter()
                    .filter(|member| count(&member.1) == 1)
                    .map(|member| member.0.clone()),
            ),
        }
    }
}
