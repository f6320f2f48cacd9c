//! Static types, and when two of them go together.

use polya_base::Span;
use polya_model::{Dimension, Domain, Expr, Measure, Style, TypeId};

use super::Checker;

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    /// Of an expression with an error, or the elements of an empty list.
    Unknown,
    None,
    Bool,
    /// `None` goes with every dimension, as a bare `0` does.
    Number(Option<Dimension>),
    /// An object of no particular type.
    Object,
    Member(TypeId),
    Optional(Box<Ty>),
    List(Box<Ty>),
    Set(Box<Ty>),
    Tuple(Vec<Ty>),
}

impl Ty {
    pub fn pure() -> Ty {
        Ty::Number(Some(Dimension::default()))
    }

    pub fn of(domain: &Domain<Expr>) -> Ty {
        match domain {
            Domain::Bool => Ty::Bool,
            Domain::Int => Ty::pure(),
            Domain::Number(dimension) | Domain::Range(_, _, dimension) => {
                Ty::Number(Some(dimension.clone()))
            }
            Domain::Member(ty) => Ty::Member(*ty),
            Domain::Optional(inner) => Ty::of(inner).optional(),
            Domain::Set(inner) => Ty::Set(Ty::of(inner).into()),
            Domain::List(inner, _) => Ty::List(Ty::of(inner).into()),
            Domain::Tuple(parts) => Ty::Tuple(parts.iter().map(Ty::of).collect()),
        }
    }

    pub fn optional(self) -> Ty {
        if matches!(self, Ty::None | Ty::Optional(_)) { self } else { Ty::Optional(self.into()) }
    }
}

impl Checker<'_> {
    /// What a value of this type is made of, when it is not `None`.
    pub(super) fn shape(&self, ty: &Ty) -> Ty {
        match ty {
            Ty::Member(id) => self.shape(&self.member_types[id.index()]),
            Ty::Optional(inner) => self.shape(inner),
            _ => ty.clone(),
        }
    }

    /// The type that holds the values of both. If `meet`, some value must be able to be of both.
    pub(super) fn join(&self, a: &Ty, b: &Ty, meet: bool) -> Option<Ty> {
        Some(match (a, b) {
            _ if a == b => a.clone(),
            (Ty::Unknown, other) | (other, Ty::Unknown) => other.clone(),
            (Ty::None, other) | (other, Ty::None) => other.clone().optional(),
            (Ty::Optional(a), Ty::Optional(b)) => self.join(a, b, meet)?.optional(),
            (Ty::Optional(inner), other) | (other, Ty::Optional(inner)) => {
                self.join(inner, other, meet)?.optional()
            }
            (Ty::Member(x), Ty::Member(y))
                if meet && self.shape(a) == Ty::Object && self.disjoint(*x, *y) =>
            {
                return None;
            }
            (Ty::Member(id), other) | (other, Ty::Member(id)) => {
                self.join(&self.member_types[id.index()], other, meet)?
            }
            (Ty::Number(None), other @ Ty::Number(_))
            | (other @ Ty::Number(_), Ty::Number(None)) => other.clone(),
            (Ty::List(a), Ty::List(b)) => Ty::List(self.join(a, b, meet)?.into()),
            (Ty::Set(a), Ty::Set(b)) => Ty::Set(self.join(a, b, meet)?.into()),
            (Ty::Tuple(a), Ty::Tuple(b)) if a.len() == b.len() => Ty::Tuple(
                a.iter().zip(b).map(|(a, b)| self.join(a, b, meet)).collect::<Option<_>>()?,
            ),
            _ => return None,
        })
    }

    fn disjoint(&self, a: TypeId, b: TypeId) -> bool {
        let (a, b) = (&self.model[a].members, &self.model[b].members);
        !a.is_empty() && !b.is_empty() && a.is_disjoint(b)
    }

    /// Joins `found` into `so_far`, or reports that it does not go with it.
    pub(super) fn unify(&mut self, so_far: &Ty, found: &Ty, meet: bool, span: Span) -> Ty {
        self.join(so_far, found, meet).unwrap_or_else(|| {
            self.mismatch(so_far, found, span);
            Ty::Unknown
        })
    }

    pub(super) fn mismatch(&mut self, wanted: &Ty, found: &Ty, span: Span) {
        let optional = matches!(found, Ty::Optional(_));
        let help = match (self.shape(wanted), self.shape(found)) {
            (Ty::Number(Some(wanted)), Ty::Number(Some(found))) => self.unit_help(&wanted, &found),
            (wanted, found) => repair(&wanted, &found, optional).into(),
        };
        self.error(
            span,
            format!("expected {}, found {}", self.describe(wanted), self.describe(found)),
            help,
        );
    }

    pub(super) fn describe(&self, ty: &Ty) -> String {
        match ty {
            Ty::Bool => "a condition (`bool`)".into(),
            Ty::None => "None".into(),
            Ty::Object => "a name".into(),
            Ty::Number(Some(dimension)) if !dimension.is_pure() => {
                format!("a quantity of `{dimension}`")
            }
            Ty::Number(_) => "a plain number".into(),
            _ => format!("a `{}`", self.spell(ty)),
        }
    }

    fn spell(&self, ty: &Ty) -> String {
        match ty {
            Ty::Unknown => "...".into(),
            Ty::None => "None".into(),
            Ty::Bool => "bool".into(),
            Ty::Object => "name".into(),
            Ty::Number(Some(dimension)) if !dimension.is_pure() => dimension.to_string(),
            Ty::Number(_) => "number".into(),
            Ty::Member(id) => self.model.show_type(*id, Style::Code),
            Ty::Optional(inner) => format!("{}?", self.spell(inner)),
            Ty::List(inner) => format!("list[{}]", self.spell(inner)),
            Ty::Set(inner) => format!("set[{}]", self.spell(inner)),
            Ty::Tuple(parts) => format!(
                "({})",
                parts.iter().map(|part| self.spell(part)).collect::<Vec<_>>().join(", ")
            ),
        }
    }

    pub(super) fn measure(&self, ty: &Ty) -> Measure {
        match self.shape(ty) {
            Ty::Number(Some(dimension)) => Measure::Of(dimension),
            Ty::List(inner) | Ty::Set(inner) => self.measure(&inner),
            Ty::Tuple(parts) => {
                Measure::Tuple(parts.iter().map(|part| self.measure(part)).collect())
            }
            _ => Measure::Pure,
        }
    }
}

/// How to turn a value of one shape, which may be `optional`, into another.
fn repair(wanted: &Ty, found: &Ty, optional: bool) -> &'static str {
    match (wanted, found) {
        (Ty::Bool, Ty::Number(_)) if optional => "write `... is not None`, or `... != 0`",
        (Ty::Bool, Ty::Number(_)) => "numbers are not conditions: write `... != 0`, or `True`",
        (Ty::Bool, Ty::List(_) | Ty::Set(_)) => "write `len(...) > 0`, `any(...)` or `all(...)`",
        (Ty::Bool, _) if optional => "write `... is not None`",
        (Ty::Number(_), Ty::Bool) => "write `int(...)` to count a condition as 0 or 1",
        (Ty::Set(_), Ty::List(_)) | (Ty::List(_), Ty::Set(_)) => {
            "a list never equals a set: convert one with `set(...)` or `list(...)`"
        }
        (Ty::Tuple(_), Ty::List(_)) | (Ty::List(_), Ty::Tuple(_)) => {
            "a list never equals a tuple: use the same brackets on both sides"
        }
        (Ty::List(_), _) => "for a list of one element write `[x]`",
        (Ty::Set(_), _) => "for a set of one element write `{x}`",
        (_, Ty::None) => "to allow None, put `?` after the declared type",
        (Ty::Object, Ty::Object) => "the two types have no member in common",
        (Ty::Object, Ty::Number(_)) | (Ty::Number(_), Ty::Object) => {
            "names and numbers do not mix: quote a number to make it a name, \
             or use `T?` and None for \"nothing\""
        }
        _ => "change the value, or the declaration",
    }
}
