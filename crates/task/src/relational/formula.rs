//! First-order formulas in negation normal form, and effects on tables of truths.

use polya_model::{Expr, TypeId};

use super::relation::{RelationId, Symbol};

/// The value of a variable that has none yet.
pub const UNBOUND: Symbol = Symbol(u32::MAX);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// Parameters come first, and each quantifier has a variable of its own.
    Variable(usize),
    Constant(Symbol),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atom {
    pub relation: RelationId,
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug)]
pub enum Formula {
    /// With the truth that it must have.
    Atom(Atom, bool),
    Equal(Term, Term, bool),
    /// A conjunction if `true`, else a disjunction.
    Junction(bool, Vec<Formula>),
    /// Universal if `true`, else existential.
    Quantified(bool, usize, Box<Formula>),
    /// Something that is not about tables of truths.
    Other,
}

#[derive(Clone, Debug)]
pub enum Change {
    Set(Atom, bool),
    When(Formula, Vec<Change>),
    Each(usize, Vec<Change>),
}

/// What an operator says about tables of truths.
#[derive(Clone, Debug)]
pub struct Schema {
    /// The type of each variable.
    pub types: Vec<TypeId>,
    /// If one of these is false, the operator is cancelled without an error.
    pub guard: Vec<Formula>,
    /// Every write that can make an entry true is among these.
    pub changes: Vec<Change>,
    pub cost: Option<Expr>,
    /// Whether the guard, simultaneous changes and cost are all that there is to the operator.
    pub exact: bool,
    /// Whether a join chooses its arguments well. If not, they are probed.
    pub joined: bool,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub types: Vec<TypeId>,
    pub body: Formula,
}

impl Term {
    #[inline]
    pub fn value(self, values: &[Symbol]) -> Symbol {
        match self {
            Term::Variable(variable) => values[variable],
            Term::Constant(symbol) => symbol,
        }
    }

    pub fn variable(self) -> Option<usize> {
        if let Term::Variable(variable) = self { Some(variable) } else { None }
    }
}

impl Atom {
    #[inline]
    pub fn row<'a>(&'a self, values: &'a [Symbol]) -> impl Iterator<Item = Symbol> + Clone + 'a {
        self.terms.iter().map(|term| term.value(values))
    }

    pub fn variables(&self) -> impl Iterator<Item = usize> + '_ {
        self.terms.iter().filter_map(|term| term.variable())
    }

    pub fn mentions(&self, variable: usize) -> bool {
        self.terms.contains(&Term::Variable(variable))
    }
}

impl Formula {
    pub fn constant(truth: bool) -> Formula {
        Formula::Junction(truth, Vec::new())
    }

    /// Appends the variables that no quantifier inside binds, perhaps with repeats.
    pub fn free(&self, out: &mut Vec<usize>) {
        match self {
            Formula::Atom(atom, _) => out.extend(atom.variables()),
            Formula::Equal(a, b, _) => out.extend([a, b].into_iter().filter_map(|t| t.variable())),
            Formula::Junction(_, parts) => parts.iter().for_each(|part| part.free(out)),
            Formula::Quantified(_, bound, body) => {
                polya_base::deep(|| body.free(out));
                out.retain(|variable| variable != bound);
            }
            Formula::Other => {}
        }
    }
}
