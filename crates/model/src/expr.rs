//! Typed expressions. Overloading is resolved: `+` is [`Function::Add`] or [`Function::Concat`].

use std::sync::Arc;

use polya_base::{Number, Span};

use crate::{DefId, GivenId, Measure, Place, Root, TypeId, Unit, Value, VariableId};

polya_base::index_type! {
    /// A slot in the frame of an operator, definition or rule. Parameters come first.
    LocalId
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Value, Measure),
    /// A number in base units, and the unit that it was written in.
    Quantity(Number, Arc<Unit>),
    Local(LocalId),
    /// The list of a type's members.
    Members(TypeId),
    Given(GivenId, Vec<Expr>),
    State(VariableId, Vec<Expr>),
    Call(DefId, Vec<Expr>),
    /// Stops at the first false operand.
    And(Vec<Expr>),
    /// Stops at the first true operand.
    Or(Vec<Expr>),
    /// Condition, value if true, value if false.
    IfElse(Box<[Expr; 3]>),
    /// A chain, which stops at the first false link.
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    /// Evaluates every argument, left to right.
    Apply(Function, Vec<Expr>),
    Comprehension(Box<Comprehension>),
    /// Takes the element at an index out of a list: the one expression with an effect.
    Pop(Box<Place>, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    /// The four orderings compare sets by inclusion, and sequences lexicographically.
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    In,
    NotIn,
}

/// Each means what its namesake does in Python.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Not,
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    Abs,
    Floor,
    Ceil,
    Int,
    Concat,
    /// A list, then a count.
    Repeat,
    /// `|`, on sets or booleans; likewise `&` and `^`.
    Union,
    Intersection,
    SymmetricDifference,
    Difference,
    MakeTuple,
    MakeList,
    MakeSet,
    ToList,
    ToSet,
    Index,
    /// A list and two bounds, each of which may be `None`; the step is never zero.
    Slice(i32),
    Len,
    Sum,
    /// A collection, then perhaps a default.
    Min,
    Max,
    Any,
    All,
    /// Start, stop and step.
    Range,
    /// `a..b`, with both ends.
    Through,
    /// A set's elements in the order that the type declares them.
    InOrder(TypeId),
    Sorted,
    Reversed,
    /// A list, then the first count.
    Enumerate,
    Zip,
    /// `list.index(x)`.
    Position,
    Count,
    /// The collection without the first `x`, which must be there.
    Remove,
    /// A list, an index and an element.
    Insert,
}

#[derive(Clone, Debug)]
pub struct Comprehension {
    pub gather: Gather,
    pub element: Expr,
    pub clauses: Vec<Clause>,
}

/// What becomes of a comprehension's elements. All but `List` stop as soon as they can.
#[derive(Clone, Debug)]
pub enum Gather {
    List,
    Any,
    All,
    /// The first element, or else the default.
    Next(Option<Expr>),
}

#[derive(Clone, Debug)]
pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

/// Names that take a value apart.
#[derive(Clone, Debug)]
pub enum Pattern {
    Name(LocalId, String),
    Tuple(Vec<Pattern>),
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        Expr { kind, span }
    }

    pub fn constant(value: Value, span: Span) -> Expr {
        Expr::new(ExprKind::Constant(value, Measure::Pure), span)
    }

    pub fn apply(function: Function, arguments: impl Into<Vec<Expr>>, span: Span) -> Expr {
        Expr::new(ExprKind::Apply(function, arguments.into()), span)
    }

    /// The expressions directly inside this one.
    pub fn children(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match &self.kind {
            Constant(..) | Quantity(..) | Local(_) | Members(_) => Vec::new(),
            Given(_, all) | State(_, all) | Call(_, all) | And(all) | Or(all) | Apply(_, all) => {
                all.iter().collect()
            }
            IfElse(parts) => parts.iter().collect(),
            Compare(first, links) => {
                [&**first].into_iter().chain(links.iter().map(|link| &link.1)).collect()
            }
            Comprehension(inner) => {
                let clauses =
                    inner.clauses.iter().map(|(Clause::For(_, expr) | Clause::If(expr))| expr);
                let default =
                    if let Gather::Next(default) = &inner.gather { default.as_ref() } else { None };
                clauses.chain([&inner.element]).chain(default).collect()
            }
            Pop(place, index) => {
                let keys = if let Root::State(_, keys) = &place.root { &keys[..] } else { &[] };
                keys.iter().chain(&place.path).chain([&**index]).collect()
            }
        }
    }

    /// This expression and all those inside it, parents first.
    pub fn walk(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            Some(next)
        })
    }

    /// The operands of a top-level `and`, or just this expression.
    pub fn conjuncts(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::And(all) => all.iter().flat_map(Expr::conjuncts).collect(),
            _ => vec![self],
        }
    }
}
