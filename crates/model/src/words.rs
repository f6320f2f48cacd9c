//! What things, facts and deeds are called in English. `docs/talk.md` says what each kind means.

use polya_base::Span;

use crate::{Expr, Measure, OperatorId, Parameter, Piece};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WordKind {
    Name,
    Noun,
    Adjective,
    Scale,
    Attribute,
    Preposition,
    Verb,
    Action,
    Group,
    Clock,
    Draw,
}

/// One line of a `words` block. Its parameters are the first locals of its phrases and its sense.
#[derive(Clone, Debug)]
pub struct Word {
    pub kind: WordKind,
    /// At least one. Replies use the first.
    pub phrases: Vec<Vec<Piece>>,
    pub opposites: Vec<Vec<Piece>>,
    pub parameters: Vec<Parameter>,
    pub sense: Sense,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Sense {
    /// It holds of whatever the user says that it does.
    Told,
    Value(Expr, Measure),
    Step(OperatorId, Vec<Expr>),
    /// The preposition that joins each member of a group to the next.
    Chain(String),
}

impl WordKind {
    pub const KEYWORDS: [(&str, WordKind); 11] = [
        ("name", WordKind::Name),
        ("noun", WordKind::Noun),
        ("adjective", WordKind::Adjective),
        ("scale", WordKind::Scale),
        ("attribute", WordKind::Attribute),
        ("preposition", WordKind::Preposition),
        ("verb", WordKind::Verb),
        ("action", WordKind::Action),
        ("group", WordKind::Group),
        ("clock", WordKind::Clock),
        ("draw", WordKind::Draw),
    ];

    pub fn keyword(self) -> &'static str {
        Self::KEYWORDS[self as usize].0
    }
}
