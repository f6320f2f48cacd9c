//! What a compound term is. Formulas, plans and their bodies are terms too, as programs can take
//! them apart and build them.

use super::Symbol;
use crate::math::{Function, Operator};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Literal,
    /// A variable with a namespace, a negation or annotations, as in `~X[a]`. It is the one argument.
    Decorated,
    /// `NS::literal` where `NS` is a variable; the two are the arguments.
    Qualified,
    /// An internal action, by its number in [`crate::actions`].
    Action(u8),
    /// A dotted name that is no known internal action.
    Foreign,
    Function(Function),
    Arithmetic(Operator),
    Relation(Relation),
    And,
    Or,
    Not,
    /// A plan body: its first step's term, and the rest.
    Step(Deed),
    EmptyBody,
    /// Its literal is the one argument.
    Trigger(Change),
    /// Label, trigger, context, body, goal condition or `[]`, and the list of sub-plans.
    Plan,
    /// Head and body.
    Rule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Relation {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Different,
    Unify,
    /// `=..`
    Parts,
}

/// The prefix of a step in a plan's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Deed {
    /// No prefix: an action, an internal action or a constraint.
    Do,
    Achieve,
    AchieveApart,
    Test,
    Add,
    AddApart,
    AddLast,
    Delete,
    DeleteApart,
    Replace,
}

/// The prefix of a trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Change {
    Added,
    Deleted,
    Achieve,
    AchieveFailed,
    AchieveState,
    Test,
    TestFailed,
    TestState,
}

polya_base::index_type! {
    /// Where a step or a plan was written. Number 0 is nowhere.
    Place
}

/// All of a compound term but its arguments and annotations.
#[derive(Clone, Copy, Debug)]
pub struct Head {
    pub kind: Kind,
    pub negated: bool,
    /// Written in braces. Like `place`, this is no part of the term's identity.
    pub braced: bool,
    pub functor: Symbol,
    pub namespace: Symbol,
    pub place: Place,
}

impl Head {
    pub const fn literal(functor: Symbol) -> Self {
        Self { functor, ..Self::of(Kind::Literal) }
    }

    pub const fn of(kind: Kind) -> Self {
        let (functor, namespace) = (Symbol::EMPTY, Symbol::DEFAULT);
        Self { kind, negated: false, braced: false, functor, namespace, place: Place(0) }
    }

    #[inline]
    pub fn same(&self, other: &Self) -> bool {
        self.functor == other.functor
            && self.kind == other.kind
            && self.namespace == other.namespace
            && self.negated == other.negated
    }
}

impl Relation {
    pub const SIGNS: [(&str, Self); 8] = [
        ("<", Self::Less),
        ("<=", Self::AtMost),
        (">", Self::Greater),
        (">=", Self::AtLeast),
        ("==", Self::Equal),
        ("\\==", Self::Different),
        ("=", Self::Unify),
        ("=..", Self::Parts),
    ];
}

impl Deed {
    pub fn sign(self) -> &'static str {
        ["", "!", "!!", "?", "+", "++", "+>", "-", "--", "-+"][self as usize]
    }
}

impl Change {
    pub fn sign(self) -> &'static str {
        ["+", "-", "+!", "-!", "^!", "+?", "-?", "^?"][self as usize]
    }

    pub fn is_goal(self) -> bool {
        matches!(self, Self::Achieve | Self::Test)
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::AchieveFailed | Self::TestFailed)
    }

    pub fn is_state(self) -> bool {
        matches!(self, Self::AchieveState | Self::TestState)
    }

    pub fn is_belief(self) -> bool {
        matches!(self, Self::Added | Self::Deleted)
    }

    /// The event of this goal's failure.
    pub fn failed(self) -> Self {
        if self == Self::Test { Self::TestFailed } else { Self::AchieveFailed }
    }

    /// The event of a change in this goal's state.
    pub fn state(self) -> Self {
        if matches!(self, Self::Test | Self::TestFailed) {
            Self::TestState
        } else {
            Self::AchieveState
        }
    }
}
