//! Conditions to steps. A step names no variable, so equal steps can share a node.

use rustc_hash::FxHashMap;

use super::buckets::{ANY, PROPOSED, STATES};
use crate::memory::InstId;
use crate::rule::{ATTR, Condition, ID, Pattern, Relation, RuleId, Term, Test, VALUE, Var};
use crate::symbols::{Value, known};

/// Where a step finds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Const(Value),
    /// A field of the element of the token so many levels up from the step's parent.
    Token {
        up: u16,
        field: u8,
    },
    /// A field of the element that is being tested.
    Own(u8),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Check {
    Compare(u8, Relation, Source),
    OneOf(u8, Vec<Value>),
    IsState,
}

/// Which bucket a step reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lookup {
    /// `None` for a condition that is not connected: it reads all of memory.
    pub id: Option<Source>,
    pub key: Source,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Step {
    /// Where tokens start: the root, and the top of a conjunctive negation's own branch.
    #[default]
    Start,
    /// `value` is none unless the condition asks for a constant.
    Join {
        lookup: Lookup,
        value: Value,
        checks: Vec<Check>,
    },
    Absent {
        lookup: Lookup,
        checks: Vec<Check>,
    },
    NotAll(Vec<Step>),
    /// The end of a conjunctive negation's branch, whose top is so many levels up.
    Block(u16),
    Match(RuleId),
    Watch(InstId),
}

pub fn compile(conditions: &[Condition]) -> Vec<Step> {
    let mut compiler = Compiler { places: FxHashMap::default(), depth: 0, steps: Vec::new() };
    conditions.iter().for_each(|condition| compiler.condition(condition));
    compiler.steps
}

fn is_changeable((_, test): &(usize, Test)) -> bool {
    matches!(test, Test::Compare(relation, _) if *relation >= Relation::SameObject)
}

#[derive(Clone)]
struct Compiler {
    /// The depth and field at which each variable was last seen.
    places: FxHashMap<Var, (u16, u8)>,
    /// The depth of the next step's parent. Each step is one level of tokens.
    depth: u16,
    steps: Vec<Step>,
}

impl Compiler {
    fn push(&mut self, step: Step) {
        self.steps.push(step);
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
                let (lookup, value, mut checks) = self.tests(pattern, pattern.state);
                if value != Value::NONE {
                    checks.insert(
                        0,
                        Check::Compare(VALUE as u8, Relation::Equal, Source::Const(value)),
                    );
                }
                self.push(Step::Absent { lookup, checks });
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
            let lookup =
                Lookup { id: Some(Source::Const(Value::NONE)), key: Source::Const(STATES) };
            self.push(Step::Join { lookup, value: Value::NONE, checks: Vec::new() });
            self.places.insert(state, (self.depth, VALUE as u8));
        }
        let (lookup, value, checks) = self.tests(pattern, pattern.state && !starts);
        self.push(Step::Join { lookup, value, checks });
        // The latest sighting is the nearest, so later steps have the shortest way to it.
        for (field, term) in pattern.terms.into_iter().enumerate() {
            self.places.extend(term.var().map(|var| (var, (self.depth, field as u8))));
        }
    }

    fn not_all(&mut self, inner: &[Condition]) {
        let mut branch = Self {
            places: self.places.clone(),
            depth: self.depth.wrapping_add(1),
            steps: Vec::new(),
        };
        inner.iter().for_each(|condition| branch.condition(condition));
        branch.steps.push(Step::Block(branch.steps.len() as u16));
        self.push(Step::NotAll(branch.steps));
    }

    fn tests(&self, pattern: &Pattern, state: bool) -> (Lookup, Value, Vec<Check>) {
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
        (Lookup { id, key }, constant, checks)
    }
}
