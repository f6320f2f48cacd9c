//! PDDL's conditions and numeric expressions, simplified as they are built.

use std::cmp::Ordering;

use polya_base::{Number, index_type};
use polya_model::{Comparison, Value};

index_type!(VarId);
index_type!(SymbolId);

/// Any value of a Model can be an object: a number, a tuple, even a set.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Term {
    Var(VarId),
    Object(Value),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Atom {
    pub symbol: SymbolId,
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    Constant(Number),
    Read(Atom),
    /// With `+`, `-`, `*` or `/`.
    Binary(char, Box<[Quantity; 2]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    Atom(Atom),
    Same(Term, Term),
    /// With `=` or one of the four orderings.
    Compare(&'static str, Quantity, Quantity),
    /// Never round a junction or an ordering.
    Not(Box<Formula>),
    All(Vec<Formula>),
    Any(Vec<Formula>),
    Exists(Vec<VarId>, Box<Formula>),
}

pub const TRUE: Formula = Formula::All(Vec::new());
pub const FALSE: Formula = Formula::Any(Vec::new());

impl Quantity {
    pub fn binary(operator: char, left: Quantity, right: Quantity) -> Quantity {
        use Quantity::Constant;
        let folded = match (operator, &left, &right) {
            ('+', Constant(a), Constant(b)) => a.checked_add(*b),
            ('-', Constant(a), Constant(b)) => a.checked_sub(*b),
            ('*', Constant(a), Constant(b)) => a.checked_mul(*b),
            ('/', Constant(a), Constant(b)) => a.checked_div(*b),
            ('+' | '-', _, Constant(Number::ZERO)) | ('*' | '/', _, Constant(Number::ONE)) => {
                return left;
            }
            ('+', Constant(Number::ZERO), _) | ('*', Constant(Number::ONE), _) => return right,
            ('-', ..) if left == right => Some(Number::ZERO),
            _ => None,
        };
        folded.map_or_else(|| Quantity::Binary(operator, Box::new([left, right])), Constant)
    }

    pub fn size(&self) -> usize {
        if let Quantity::Binary(_, sides) = self {
            1 + sides[0].size() + sides[1].size()
        } else {
            1
        }
    }

    pub fn atoms(&self, visit: &mut dyn FnMut(&Atom)) {
        match self {
            Quantity::Constant(_) => {}
            Quantity::Read(atom) => visit(atom),
            Quantity::Binary(_, sides) => sides.iter().for_each(|side| side.atoms(visit)),
        }
    }

    pub fn mentions(&self, var: VarId) -> bool {
        let mut found = false;
        self.atoms(&mut |atom| found |= atom.terms.contains(&Term::Var(var)));
        found
    }

    /// If this is `old` plus or minus something: the sign, and that.
    pub fn step_from(&self, old: &Quantity) -> Option<(char, &Quantity)> {
        match self {
            Quantity::Binary(sign @ ('+' | '-'), sides) if sides[0] == *old => {
                Some((*sign, &sides[1]))
            }
            _ => None,
        }
    }

    fn replace(&mut self, var: VarId, term: &Term) {
        match self {
            Quantity::Constant(_) => {}
            Quantity::Read(atom) => atom.terms.iter_mut().for_each(|own| own.replace(var, term)),
            Quantity::Binary(_, sides) => sides.iter_mut().for_each(|side| side.replace(var, term)),
        }
    }
}

impl Term {
    fn replace(&mut self, var: VarId, term: &Term) {
        if *self == Term::Var(var) {
            self.clone_from(term);
        }
    }
}

impl std::ops::Not for Formula {
    type Output = Formula;

    fn not(self) -> Formula {
        match self {
            Formula::Not(inner) => *inner,
            Formula::All(parts) => Formula::Any(parts.into_iter().map(|part| !part).collect()),
            Formula::Any(parts) => Formula::All(parts.into_iter().map(|part| !part).collect()),
            Formula::Compare("<", a, b) => Formula::Compare(">=", a, b),
            Formula::Compare("<=", a, b) => Formula::Compare(">", a, b),
            Formula::Compare(">", a, b) => Formula::Compare("<=", a, b),
            Formula::Compare(">=", a, b) => Formula::Compare("<", a, b),
            other => Formula::Not(other.into()),
        }
    }
}

impl From<bool> for Formula {
    fn from(truth: bool) -> Formula {
        if truth { TRUE } else { FALSE }
    }
}

impl Formula {
    pub fn same(left: Term, right: Term) -> Formula {
        match (&left, &right) {
            _ if left == right => TRUE,
            (Term::Object(_), Term::Object(_)) => FALSE,
            _ if right < left => Formula::Same(right, left),
            _ => Formula::Same(left, right),
        }
    }

    pub fn compare(relation: Comparison, left: Quantity, right: Quantity) -> Formula {
        let (symbol, holds): (_, fn(Ordering) -> bool) = match relation {
            Comparison::NotEqual => return !Formula::compare(Comparison::Equal, left, right),
            Comparison::Less => ("<", Ordering::is_lt),
            Comparison::LessEqual => ("<=", Ordering::is_le),
            Comparison::Greater => (">", Ordering::is_gt),
            Comparison::GreaterEqual => (">=", Ordering::is_ge),
            _ => ("=", Ordering::is_eq),
        };
        match (&left, &right) {
            (Quantity::Constant(a), Quantity::Constant(b)) => holds(a.cmp(b)).into(),
            _ if left == right => holds(Ordering::Equal).into(),
            _ => Formula::Compare(symbol, left, right),
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Formula>) -> Formula {
        let mut kept = indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::default();
        for part in parts.into_iter().flat_map(Formula::into_conjuncts) {
            if part == FALSE || !kept.is_empty() && kept.contains(&!part.clone()) {
                return FALSE;
            }
            kept.insert(part);
        }
        match <[Formula; 1]>::try_from(kept.into_iter().collect::<Vec<_>>()) {
            Ok([only]) => only,
            Err(parts) => Formula::All(parts),
        }
    }

    pub fn any(parts: impl IntoIterator<Item = Formula>) -> Formula {
        !Formula::all(parts.into_iter().map(|part| !part))
    }

    pub fn and(&self, other: &Formula) -> Formula {
        Formula::all([self.clone(), other.clone()])
    }

    pub fn into_conjuncts(self) -> Vec<Formula> {
        if let Formula::All(parts) = self { parts } else { vec![self] }
    }

    /// The same formula, made simpler for use where all of `known` hold.
    pub fn given(self, known: &[Formula]) -> Formula {
        match self {
            _ if known.contains(&self) => TRUE,
            _ if known.contains(&!self.clone()) => FALSE,
            Formula::All(parts) => Formula::all(parts.into_iter().map(|part| part.given(known))),
            Formula::Any(parts) => Formula::any(parts.into_iter().map(|part| part.given(known))),
            other => other,
        }
    }

    /// Puts `term` wherever `var` is free.
    pub fn replace(self, var: VarId, term: &Term) -> Formula {
        let each = |parts: Vec<Formula>| parts.into_iter().map(|part| part.replace(var, term));
        match self {
            Formula::Atom(mut atom) => {
                atom.terms.iter_mut().for_each(|own| own.replace(var, term));
                Formula::Atom(atom)
            }
            Formula::Same(mut left, mut right) => {
                [&mut left, &mut right].into_iter().for_each(|side| side.replace(var, term));
                Formula::same(left, right)
            }
            Formula::Compare(relation, mut left, mut right) => {
                [&mut left, &mut right].into_iter().for_each(|side| side.replace(var, term));
                Formula::Compare(relation, left, right)
            }
            Formula::Not(inner) => !inner.replace(var, term),
            Formula::All(parts) => Formula::all(each(parts)),
            Formula::Any(parts) => Formula::any(each(parts)),
            Formula::Exists(vars, body) if vars.contains(&var) => Formula::Exists(vars, body),
            Formula::Exists(vars, body) => Formula::Exists(vars, body.replace(var, term).into()),
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Formula::Atom(_) | Formula::Same(..) => 1,
            Formula::Compare(_, left, right) => left.size() + right.size(),
            Formula::Not(inner) | Formula::Exists(_, inner) => inner.size(),
            Formula::All(parts) | Formula::Any(parts) => {
                1 + parts.iter().map(Formula::size).sum::<usize>()
            }
        }
    }

    /// Visits the terms of each atom with its symbol, and those of each equality.
    pub fn terms(&self, visit: &mut dyn FnMut(Option<SymbolId>, &[Term])) {
        match self {
            Formula::Atom(atom) => visit(Some(atom.symbol), &atom.terms),
            Formula::Same(left, right) => visit(None, &[left.clone(), right.clone()]),
            Formula::Compare(_, left, right) => {
                for side in [left, right] {
                    side.atoms(&mut |atom| visit(Some(atom.symbol), &atom.terms));
                }
            }
            Formula::Not(inner) | Formula::Exists(_, inner) => inner.terms(visit),
            Formula::All(parts) | Formula::Any(parts) => {
                parts.iter().for_each(|part| part.terms(visit))
            }
        }
    }

    pub fn mentions(&self, var: VarId) -> bool {
        let mut found = false;
        self.terms(&mut |_, terms| found |= terms.contains(&Term::Var(var)));
        found
    }
}
