//! Productions: what the parser and the chunker build, and the matcher and the firer run.

mod colour;
mod normal;
mod order;
mod print;
mod store;

pub use colour::mix;
pub use normal::{Flaw, normalise, roots};
pub use order::Fanouts;
pub use print::{show_exactly, show_symbol};
pub use store::{Binder, Flags, Kind, Rule, RuleId, RuleRef, Rules};

use crate::functions::Function;
use crate::symbols::{Meaning, Symbols, Value};

polya_base::index_type! {
    /// A variable of one [`Body`].
    Var
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    Const(Value),
    Var(Var),
}

impl Term {
    pub fn var(self) -> Option<Var> {
        match self {
            Self::Var(var) => Some(var),
            Self::Const(_) => None,
        }
    }
}

/// The three fields of a working-memory element, as indices.
pub const ID: usize = 0;
pub const ATTR: usize = 1;
pub const VALUE: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    Greater,
    AtMost,
    AtLeast,
    SameType,
    /// Both are instances of one long-term object, or they are not.
    SameObject,
    OtherObject,
    /// The left side is an instance of a long-term object, or is not. The right side is ignored.
    LongTerm,
    ShortTerm,
}

impl Relation {
    /// The relation that holds with the sides swapped.
    pub fn converse(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::Greater => Self::Less,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            symmetric => symmetric,
        }
    }

    #[inline]
    pub fn holds(self, a: Value, b: Value, symbols: &Symbols) -> bool {
        let kind = |value| std::mem::discriminant::<Meaning>(&symbols.meaning(value));
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => symbols.compare(a, b).is_lt(),
            Self::Greater => symbols.compare(a, b).is_gt(),
            Self::AtMost => symbols.compare(a, b).is_le(),
            Self::AtLeast => symbols.compare(a, b).is_ge(),
            Self::SameType => kind(a) == kind(b),
            Self::SameObject => {
                symbols.long_term(a) != 0 && symbols.long_term(a) == symbols.long_term(b)
            }
            Self::OtherObject => {
                symbols.long_term(a) == 0 || symbols.long_term(a) != symbols.long_term(b)
            }
            Self::LongTerm => symbols.long_term(a) != 0,
            Self::ShortTerm => symbols.long_term(a) == 0,
        }
    }
}

/// A test on a field, beyond equality with the field's term.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Test {
    Compare(Relation, Term),
    OneOf(Vec<Value>),
}

impl Test {
    pub fn referent(&self) -> Option<Term> {
        match self {
            Self::Compare(_, term) => Some(*term),
            Self::OneOf(_) => None,
        }
    }
}

/// What one working-memory element must be like.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub terms: [Term; 3],
    pub tests: Vec<(usize, Test)>,
    /// Matches an acceptable preference, not an ordinary element.
    pub acceptable: bool,
    /// The identifier must be a state.
    pub state: bool,
}

impl Pattern {
    pub fn new(terms: [Term; 3], acceptable: bool) -> Self {
        Self { terms, tests: Vec::new(), acceptable, state: false }
    }

    /// The variables that a match binds, if they are not bound yet.
    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.terms.into_iter().filter_map(Term::var)
    }

    pub fn map(&self, change: &mut impl FnMut(Term) -> Term) -> Self {
        let terms = self.terms.map(&mut *change);
        let tests = self.tests.iter().map(|(field, test)| match test {
            Test::Compare(relation, term) => (*field, Test::Compare(*relation, change(*term))),
            Test::OneOf(_) => (*field, test.clone()),
        });
        Self { terms, tests: tests.collect(), ..*self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Present(Pattern),
    Absent(Pattern),
    /// A conjunctive negation.
    NotAll(Vec<Condition>),
}

impl Condition {
    pub fn positive(&self) -> Option<&Pattern> {
        match self {
            Self::Present(pattern) => Some(pattern),
            _ => None,
        }
    }

    pub fn each_pattern<'a>(&'a self, visit: &mut impl FnMut(&'a Pattern)) {
        match self {
            Self::Present(pattern) | Self::Absent(pattern) => visit(pattern),
            Self::NotAll(inner) => inner.iter().for_each(|inner| inner.each_pattern(visit)),
        }
    }

    pub fn each_term(&self, visit: &mut impl FnMut(Term)) {
        self.each_pattern(&mut |pattern| {
            let referents = pattern.tests.iter().filter_map(|(_, test)| test.referent());
            pattern.terms.into_iter().chain(referents).for_each(&mut *visit);
        });
    }

    pub fn map_patterns(&self, change: &mut impl FnMut(&Pattern) -> Pattern) -> Self {
        match self {
            Self::Present(pattern) => Self::Present(change(pattern)),
            Self::Absent(pattern) => Self::Absent(change(pattern)),
            Self::NotAll(inner) => {
                Self::NotAll(inner.iter().map(|inner| inner.map_patterns(change)).collect())
            }
        }
    }

    pub fn map(&self, change: &mut impl FnMut(Term) -> Term) -> Self {
        self.map_patterns(&mut |pattern| pattern.map(change))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Term(Term),
    Call(Function, Vec<Expr>),
}

impl Expr {
    pub fn var(&self) -> Option<Var> {
        match self {
            Self::Term(term) => term.var(),
            Self::Call(..) => None,
        }
    }

    pub fn each_term(&self, visit: &mut impl FnMut(Term)) {
        match self {
            Self::Term(term) => visit(*term),
            Self::Call(_, arguments) => arguments.iter().for_each(|inner| inner.each_term(visit)),
        }
    }

    pub fn map(&self, change: &mut impl FnMut(Term) -> Term) -> Self {
        match self {
            Self::Term(term) => Self::Term(change(*term)),
            Self::Call(function, arguments) => {
                Self::Call(*function, arguments.iter().map(|inner| inner.map(change)).collect())
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Preference {
    #[default]
    Acceptable,
    Require,
    Reject,
    Prohibit,
    Best,
    Worst,
    Indifferent,
    Better,
    Worse,
    /// Indifferent between the value and the referent.
    Equivalent,
    /// Indifferent, with a number for a referent.
    Numeric,
}

impl Preference {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Acceptable => "+",
            Self::Require => "!",
            Self::Reject => "-",
            Self::Prohibit => "~",
            Self::Best | Self::Better => ">",
            Self::Worst | Self::Worse => "<",
            Self::Indifferent | Self::Equivalent | Self::Numeric => "=",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Make {
    pub id: Term,
    pub attr: Expr,
    pub value: Expr,
    pub preference: Preference,
    pub referent: Option<Expr>,
}

impl Make {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        [&self.attr, &self.value].into_iter().chain(&self.referent)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Make(Make),
    Call(Expr),
}

impl Action {
    pub fn make(&self) -> Option<&Make> {
        match self {
            Self::Make(make) => Some(make),
            Self::Call(_) => None,
        }
    }

    pub fn each_term(&self, visit: &mut impl FnMut(Term)) {
        match self {
            Self::Make(make) => {
                visit(make.id);
                make.exprs().for_each(|expr| expr.each_term(visit));
            }
            Self::Call(call) => call.each_term(visit),
        }
    }

    pub fn map(&self, change: &mut impl FnMut(Term) -> Term) -> Self {
        match self {
            Self::Make(make) => Self::Make(Make {
                id: change(make.id),
                attr: make.attr.map(change),
                value: make.value.map(change),
                preference: make.preference,
                referent: make.referent.as_ref().map(|referent| referent.map(change)),
            }),
            Self::Call(call) => Self::Call(call.map(change)),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct VarName {
    /// What a new identifier made for this variable is named after.
    pub letter: u8,
    /// The name as written, or none if the variable was generated.
    pub text: Value,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub conditions: Vec<Condition>,
    pub actions: Vec<Action>,
    pub vars: Vec<VarName>,
}

impl Body {
    pub fn new_var(&mut self, letter: u8) -> Var {
        self.vars.push(VarName { letter, text: Value::NONE });
        Var::new(self.vars.len() - 1)
    }

    pub fn positives(&self) -> impl Iterator<Item = &Pattern> {
        self.conditions.iter().filter_map(Condition::positive)
    }

    pub fn each_constant(&self, mut visit: impl FnMut(Value)) {
        let mut term = |term| {
            if let Term::Const(value) = term {
                visit(value);
            }
        };
        self.conditions.iter().for_each(|condition| condition.each_term(&mut term));
        self.actions.iter().for_each(|action| action.each_term(&mut term));
    }
}
