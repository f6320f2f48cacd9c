//! The types that random spaces use, and their literals.

use super::Generator;

/// A declared type. Every space has all of [`KINDS`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kind {
    pub name: &'static str,
    pub members: &'static str,
}

pub const A: Kind = Kind { name: "A", members: "a; b; c" };
/// Overlaps `A`, in another order.
const B: Kind = Kind { name: "B", members: "\"d.e\"; b; a" };
const ODD: Kind = Kind { name: "Odd", members: "5; 1; 3" };
pub const RUN: Kind = Kind { name: "Run", members: "1; 2; 3" };
const PART: Kind = Kind { name: "Part", members: "0.5; 2; (1/3)" };
const PAIR: Kind = Kind { name: "Pair", members: "(1, 0); (0, 1); (2, 2)" };
/// Enough for the grounder to prune subsets.
pub const CREW: Kind = Kind { name: "Crew", members: "c0; c1; c2; c3; c4; c5" };
/// Enough for a table of pairs to be read sparsely.
pub const TOWN: Kind = Kind {
    name: "Town",
    members: "t0; t1; t2; t3; t4; t5; t6; t7; t8; t9; t10; t11; t12; t13; t14; t15; t16",
};
pub const KINDS: [Kind; 8] = [A, B, ODD, RUN, PART, PAIR, CREW, TOWN];

impl Kind {
    pub fn each(&self) -> Vec<&'static str> {
        self.members.split("; ").collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Bool,
    Int,
    Range(i32, i32),
    Number,
    /// Any fraction from 0 to 2.
    Level,
    Time,
    Member(Kind),
    Optional(Box<Ty>),
    Set(Box<Ty>),
    List(Box<Ty>, Option<usize>),
    Tuple(Box<Ty>, Box<Ty>),
}

impl Ty {
    pub fn list(&self) -> Ty {
        Ty::List(self.clone().into(), None)
    }

    pub fn set(&self) -> Ty {
        Ty::Set(self.clone().into())
    }

    pub fn optional(&self) -> Ty {
        if let Ty::Optional(_) = self { self.clone() } else { Ty::Optional(self.clone().into()) }
    }

    /// What it holds; of a tuple, the first part.
    pub fn element(&self) -> &Ty {
        match self {
            Ty::Optional(inner) | Ty::Set(inner) | Ty::List(inner, _) | Ty::Tuple(inner, _) => {
                inner
            }
            _ => self,
        }
    }

    fn is_whole(&self) -> bool {
        matches!(self, Ty::Int | Ty::Range(..) | Ty::Member(ODD | RUN))
    }

    fn is_number(&self) -> bool {
        self.is_whole() || matches!(self, Ty::Number | Ty::Level | Ty::Member(PART))
    }

    pub fn is_ordered(&self) -> bool {
        match self {
            Ty::List(inner, _) => inner.is_ordered(),
            Ty::Tuple(a, b) => a.is_ordered() && b.is_ordered(),
            _ => self.is_number() || matches!(self, Ty::Bool | Ty::Time | Ty::Member(PAIR)),
        }
    }

    /// Whether all its values are `wanted`'s; or, if `loosely`, whether the checker accepts it.
    pub fn fits(&self, wanted: &Ty, loosely: bool) -> bool {
        match (self, wanted) {
            _ if self == wanted => true,
            (Ty::Member(A | B), Ty::Member(A | B)) => loosely,
            _ if loosely && self.is_number() && wanted.is_number() => true,
            (_, Ty::Int) => self.is_whole(),
            (_, Ty::Number) => self.is_number(),
            (Ty::Range(a, b), Ty::Range(low, high)) => low <= a && b <= high,
            (Ty::Optional(a), Ty::Optional(b)) | (Ty::Set(a), Ty::Set(b)) => a.fits(b, loosely),
            (_, Ty::Optional(inner)) => self.fits(inner, loosely),
            (Ty::List(a, n), Ty::List(b, most)) => {
                a.fits(b, loosely) && (loosely || most.is_none() || n.is_some() && n <= most)
            }
            (Ty::Tuple(a, b), Ty::Tuple(c, d)) => a.fits(c, loosely) && b.fits(d, loosely),
            _ => false,
        }
    }
}

impl std::fmt::Display for Ty {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Ty::Bool => write!(f, "bool"),
            Ty::Int => write!(f, "int"),
            Ty::Range(low, high) => write!(f, "{low}..{high}"),
            Ty::Number => write!(f, "number"),
            Ty::Level => write!(f, "0..2"),
            Ty::Time => write!(f, "time"),
            Ty::Member(kind) => write!(f, "{}", kind.name),
            Ty::Optional(inner) => write!(f, "{inner}?"),
            Ty::Set(inner) => write!(f, "set[{inner}]"),
            Ty::List(inner, None) => write!(f, "list[{inner}]"),
            Ty::List(inner, Some(most)) => write!(f, "list[{inner}, {most}]"),
            Ty::Tuple(a, b) => write!(f, "tuple[{a}, {b}]"),
        }
    }
}

impl Generator {
    /// A type of about three values, fit for a key.
    pub fn key_type(&mut self) -> Ty {
        match self.rng.u8(..8) {
            0 => Ty::Bool,
            1 => Ty::Range(0, 2),
            2 => Ty::Range(-1, 1),
            _ => Ty::Member(self.pick(&KINDS[..6])),
        }
    }

    /// A type that a state variable may have.
    pub fn any_type(&mut self, depth: u32) -> Ty {
        match self.rng.u8(..if depth == 0 { 11 } else { 20 }) {
            0..5 => self.key_type(),
            5 => Ty::Range(0, 5),
            6 => Ty::Range(-3, 4),
            7 => Ty::Int,
            8 => Ty::Number,
            9 => Ty::Level,
            10 => Ty::Time,
            11 | 12 => self.any_type(depth - 1).optional(),
            13 | 14 => self.key_type().set(),
            15 => Ty::Tuple(Ty::Bool.into(), self.key_type().optional().into()).set(),
            16 if depth > 1 => Ty::List(Ty::List(self.key_type().into(), Some(2)).into(), Some(2)),
            16..19 => Ty::List(self.any_type(depth - 1).into(), Some(self.rng.usize(1..4))),
            _ => Ty::Tuple(self.any_type(depth - 1).into(), self.any_type(depth - 1).into()),
        }
    }

    /// Most often a type of something in sight, so that expressions depend on the state.
    pub fn likely_type(&mut self) -> Ty {
        if self.chance(25) {
            return self.any_type(1);
        }
        let ty = self.pick(&self.names.clone()).ty;
        if matches!(ty, Ty::List(..) | Ty::Set(_)) && self.chance(25) {
            ty
        } else {
            ty.element().clone()
        }
    }

    pub fn literal(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Bool => self.pick(&["True", "False"]).into(),
            Ty::Int => format!("({})", self.rng.i32(-2..6)),
            Ty::Range(low, high) => format!("({})", self.rng.i32(low..=high)),
            Ty::Number => self.pick(&["0", "1", "3", "0.5", "(-1.5)", "(2/3)", "(7/5)"]).into(),
            Ty::Level => self.pick(&["0", "1", "2", "0.5", "(4/3)"]).into(),
            Ty::Time => self.pick(&["(0 s)", "(30 s)", "(1 min)", "(2.5 min)", "(1 tick)"]).into(),
            Ty::Member(kind) => self.pick(&kind.each()).into(),
            Ty::Optional(_) if self.chance(35) => "None".into(),
            Ty::Optional(inner) => self.literal(inner),
            Ty::Set(inner) => format!("set([{}])", self.literals(inner, 3)),
            Ty::List(inner, most) => format!("[{}]", self.literals(inner, most.unwrap_or(3))),
            Ty::Tuple(a, b) => format!("({}, {})", self.literal(a), self.literal(b)),
        }
    }

    fn literals(&mut self, ty: &Ty, most: usize) -> String {
        let count = if self.chance(10) { 0 } else { self.rng.usize(1..=most) };
        (0..count).map(|_| self.literal(ty)).collect::<Vec<_>>().join(", ")
    }
}
