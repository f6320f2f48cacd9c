//! Operators that are carried out by solving a problem in another space.
//!
//! The interpreter and the Task know one level only. To them such an operator applies wherever its
//! body does, which is too generous: it also needs its sub-problem to have a plan.

use polya_base::Span;

use crate::{Expr, Measure, Model};

/// `by SPACE { settings }`.
#[derive(Clone, Debug)]
pub struct Implementation {
    pub space: String,
    pub settings: Vec<Binding>,
    pub span: Span,
}

/// `name[keys] = value`, where `name` is a type, given or variable of the lower space.
#[derive(Clone, Debug)]
pub struct Binding {
    pub name: String,
    pub keys: Vec<Datum>,
    pub value: Datum,
    pub span: Span,
}

/// What a step hands down. Its expressions read the operator's parameters, which are the first
/// locals, the givens, and the state from before the step.
#[derive(Clone, Debug)]
pub enum Datum {
    Value(Expr, Measure),
    /// A table: `{key: value, ...}`.
    Entries(Vec<(Datum, Datum)>),
    /// A table, as a list comprehension whose element is a key and its value.
    Pairs(Expr, Measure),
}

/// The spaces below a Model. Each sub-problem is a Model of its own, so they stay as source.
#[derive(Clone, Debug, Default)]
pub struct LowerSpaces {
    pub sources: Vec<String>,
    /// How many of the Model's declared units, from the first, these spaces see too.
    pub shared_units: usize,
}

impl Implementation {
    /// The expressions that decide which sub-problem a step has.
    pub fn expressions(&self) -> Vec<&Expr> {
        let mut pending: Vec<&Datum> =
            self.settings.iter().flat_map(|each| each.keys.iter().chain([&each.value])).collect();
        let mut found = Vec::new();
        while let Some(datum) = pending.pop() {
            match datum {
                Datum::Value(expr, _) | Datum::Pairs(expr, _) => found.push(expr),
                Datum::Entries(all) => pending.extend(all.iter().flat_map(|(k, v)| [k, v])),
            }
        }
        found
    }
}

impl Model {
    /// Whether some operator has an [`Implementation`].
    pub fn is_hierarchical(&self) -> bool {
        self.operators.iter().any(|operator| operator.by.is_some())
    }
}
