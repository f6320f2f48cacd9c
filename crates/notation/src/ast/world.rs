//! The parts of a world, as written. `docs/worlds.md` is their manual.

use polya_base::Span;
use polya_model::WordKind;

use super::{Expr, Name, Operator, Parameter, Piece, Rule, Setting};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drawn {
    Chance,
    Noise,
}

/// A condition from outside any file, parsed but not checked.
#[derive(Debug)]
pub struct Condition(pub(crate) Expr);

/// A line such as `deadline 30`.
pub type Clause = (Name, Expr);

#[derive(Debug)]
pub enum Part {
    Assume(Setting),
    Event(Operator),
    Sensor(Box<Sensor>),
    Reward(Expr),
    Desire(Desire),
    Tick(Expr),
    /// The time, and what it is per.
    Thinking(Expr, Name),
    Task(Name, Vec<Clause>),
    Body(Name, Vec<BodyLine>),
    Controller(Name, Vec<ControllerLine>),
    Mind(Name, Vec<MindLine>),
    /// Each line's keyword and name.
    Agent(Name, Vec<(Name, Name)>),
    Words(Vec<Word>),
    /// One with this name did not parse. Its uses raise no further errors.
    Broken(Name),
}

#[derive(Debug)]
pub struct Sensor {
    pub name: Name,
    /// With a domain, these are as a table's. Without one, each is just a name.
    pub keys: Vec<(Option<Name>, Expr)>,
    pub domain: Option<Expr>,
    pub value: Option<Expr>,
    pub when: Option<Expr>,
}

#[derive(Debug)]
pub struct Desire {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub description: Vec<Piece>,
    pub clauses: Vec<Clause>,
}

#[derive(Debug)]
pub enum BodyLine {
    Senses(Vec<Name>),
    Commands(Vec<Rule>),
    Command(Name, Expr),
    Sensor(Box<Sensor>),
}

#[derive(Debug)]
pub enum ControllerLine {
    Memory(Vec<Name>),
    Rule { memory: Option<Name>, when: Option<Expr>, command: Box<Expr>, next: Option<Name> },
}

#[derive(Debug)]
pub enum MindLine {
    Assume(Setting),
    Ignore(Vec<Name>),
    Operator(Operator),
    Event(Operator),
    Sensor(Box<Sensor>),
    /// A memory state, and its plan.
    Holds(Name, Name),
}

#[derive(Debug)]
pub struct Word {
    pub kind: WordKind,
    pub phrases: Vec<Vec<Piece>>,
    pub opposites: Vec<Vec<Piece>>,
    pub parameters: Vec<Parameter>,
    pub sense: Sense,
    pub span: Span,
}

#[derive(Debug)]
pub enum Sense {
    Told,
    Value(Expr),
    Step(Name, Vec<Expr>),
    Chain(Name),
}

impl Part {
    /// The domains that it declares, in which objects may be listed.
    pub fn domains(&self) -> Vec<&Expr> {
        match self {
            Part::Event(Operator { parameters, .. }) | Part::Desire(Desire { parameters, .. }) => {
                parameters.iter().map(|parameter| &parameter.domain).collect()
            }
            Part::Sensor(own) if own.domain.is_some() => {
                own.keys.iter().map(|key| &key.1).chain(&own.domain).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The sensors that it declares, or has its own versions of.
    pub fn sensors(&self) -> Vec<&Sensor> {
        match self {
            Part::Sensor(sensor) => vec![sensor],
            Part::Body(_, lines) => (lines.iter())
                .filter_map(
                    |line| if let BodyLine::Sensor(own) = line { Some(&**own) } else { None },
                )
                .collect(),
            Part::Mind(_, lines) => (lines.iter())
                .filter_map(
                    |line| if let MindLine::Sensor(own) = line { Some(&**own) } else { None },
                )
                .collect(),
            _ => Vec::new(),
        }
    }
}
