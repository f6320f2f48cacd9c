//! Conditions to steps. A step names no variable, so equal steps can share a node.

use rustc_hash::FxHashMap;

use super::{ANY, PROPOSED, STATES};
use crate::memory::InstId;
use crate::rule::{ATTR, Condition, ID, Pattern, Relation, RuleId, Term, Test, VALUE, Var};
use crate::symbols::{Value, known};

/// Where a step finds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Const(Value),
    /// A field of the element of the token so many levels up from the one that asks.
    Token {
        up: u16,
        field: u8,
    },
    /// A field of the element that is being tested.
    Own(u8),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Check {
    Compare(u8, Relation, Source),
    OneOf(u8, Vec<Value>),
    IsState,
}

/// Which elements a step reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lookup {
    pub id: Source,
    pub attr: Source,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// Those with one identifier and attribute.
    Attribute,
    /// All of one identifier.
    Object,
    /// All of memory, for a condition that is not connected.
    Memory,
}

/// What the element that a join finds must be like, to go on to a step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Entrance {
    /// None unless the condition asks for a constant.
    pub value: Value,
    pub checks: Vec<Check>,
}

/// What a token does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Task {
    /// Lets everything through, as the root does.
    #[default]
    Pass,
    Join(Lookup),
    Absent(Lookup, Vec<Check>),
    /// A conjunctive negation, with the steps of its probe.
    NotAll(Vec<Step>),
    /// The end of a probe, whose negation is so many levels up.
    Block(u16),
    /// With the number of the rule's positive conditions.
    Match(RuleId, u16),
    Watch(InstId),
}

/// The tests of one condition, and then the lookup of the next. Each is one level of tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Step {
    pub entrance: Entrance,
    pub task: Task,
}

/// The steps that match `conditions`, and then do `last`.
pub fn compile(conditions: &[Condition], last: Task) -> Vec<Step> {
    let mut compiler = Compiler::default();
    conditions.iter().for_each(|condition| compiler.condition(condition));
    compiler.push(last);
    compiler.steps
}

fn is_changeable((_, test): &(usize, Test)) -> bool {
    matches!(test, Test::Compare(relation, _) if *relation >= Relation::SameObject)
}

#[derive(Default)]
struct Compiler {
    /// The depth and field at which each variable was last seen.
    places: FxHashMap<Var, (u16, u8)>,
    /// The depth of the next step.
    depth: u16,
    entrance: Entrance,
    steps: Vec<Step>,
}

impl Compiler {
    fn push(&mut self, task: Task) {
        self.steps.push(Step { entrance: std::mem::take(&mut self.entrance), task });
        self.depth = self.depth.wrapping_add(1);
    }

    fn source(&self, term: Term) -> Option<Source> {
        match term {
            Term::Const(value) => Some(Source::Const(value)),
            Term::Var(var) => self
                .places
                .get(&var)
                .map(|&(depth, field)| Source::Token { up: self.depth.wrapping_sub(depth), field }),
        }
    }

    fn condition(&mut self, condition: &Condition) {
        match condition {
            Condition::Present(pattern) => self.present(pattern),
            // A gate tests an element again when it goes, so its tests must not change their minds.
            Condition::Absent(pattern)
                if self.starts_at_state(pattern) || pattern.tests.iter().any(is_changeable) =>
            {
                self.not_all(&[Condition::Present(pattern.clone())]);
            }
            Condition::Absent(pattern) => {
                let (lookup, Entrance { value, mut checks }) = self.tests(pattern, pattern.state);
                if value != Value::NONE {
                    checks.insert(
                        0,
                        Check::Compare(VALUE as u8, Relation::Equal, Source::Const(value)),
                    );
                }
                self.push(Task::Absent(lookup, checks));
            }
            Condition::NotAll(inner) => self.not_all(inner),
        }
    }

    fn starts_at_state(&self, pattern: &Pattern) -> bool {
        pattern.state && self.source(pattern.terms[ID]).is_none()
    }

    fn present(&mut self, pattern: &Pattern) {
        let starts = self.starts_at_state(pattern);
        if let Some(state) = pattern.terms[ID].var().filter(|_| starts) {
            let [id, attr] = [Value::NONE, STATES].map(Source::Const);
            self.push(Task::Join(Lookup { id, attr, scope: Scope::Attribute }));
            self.places.insert(state, (self.depth, VALUE as u8));
        }
        let (lookup, entrance) = self.tests(pattern, pattern.state && !starts);
        self.push(Task::Join(lookup));
        self.entrance = entrance;
        // The latest sighting is the nearest, so later steps have the shortest way to it.
        for (field, term) in pattern.terms.into_iter().enumerate() {
            self.places.extend(term.var().map(|var| (var, (self.depth, field as u8))));
        }
    }

    fn not_all(&mut self, inner: &[Condition]) {
        let (places, depth) = (self.places.clone(), self.depth.wrapping_add(1));
        let mut probe = Self { places, depth, ..Self::default() };
        inner.iter().for_each(|condition| probe.condition(condition));
        probe.push(Task::Block(probe.steps.len() as u16 + 1));
        self.push(Task::NotAll(probe.steps));
    }

    fn tests(&self, pattern: &Pattern, state: bool) -> (Lookup, Entrance) {
        let own = |term: Term| pattern.terms.iter().position(|&other| other == term);
        let source =
            |term: Term| self.source(term).or(own(term).map(|field| Source::Own(field as u8)));
        let [id, attr, value] = pattern.terms;
        let id = self.source(id);
        let (key, attr_is_keyed) = match self.source(attr) {
            _ if pattern.acceptable => {
                (Source::Const(PROPOSED), attr == Term::Const(known::OPERATOR))
            }
            Some(attr) if id.is_some() => (attr, true),
            _ => (Source::Const(ANY), false),
        };
        let constant = if let Term::Const(value) = value { value } else { Value::NONE };
        let mut checks = Vec::new();
        for (field, settled) in [(ATTR, attr_is_keyed), (VALUE, constant != Value::NONE)] {
            let equal =
                source(pattern.terms[field]).filter(|&s| !settled && s != Source::Own(field as u8));
            checks.extend(equal.map(|other| Check::Compare(field as u8, Relation::Equal, other)));
        }
        checks.extend(state.then_some(Check::IsState));
        checks.extend(pattern.tests.iter().filter_map(|(field, test)| match test {
            Test::Compare(relation, term) => {
                Some(Check::Compare(*field as u8, *relation, source(*term)?))
            }
            Test::OneOf(values) => Some(Check::OneOf(*field as u8, values.clone())),
        }));
        let scope = match id {
            None => Scope::Memory,
            Some(_) if key == Source::Const(ANY) => Scope::Object,
            Some(_) => Scope::Attribute,
        };
        let id = id.unwrap_or(Source::Const(Value::NONE));
        (Lookup { id, attr: key, scope }, Entrance { value: constant, checks })
    }
}
