//! The standard order: numbers, strings, lists, literals, variables.

use std::cmp::Ordering;
use std::rc::Rc;

use polya_base::deep;

use super::{Kind, Symbol, Term};

impl Term {
    fn rank(&self) -> u8 {
        match self {
            Term::Number(_) => 0,
            Term::Text(_) => 1,
            Term::Nil => 2,
            Term::Pair(_) => 3,
            Term::Atom(_) | Term::Compound(_) => 4,
            Term::Collection(_) => 5,
            Term::Variable(_) => 6,
        }
    }

    fn compare_compounds(&self, other: &Self) -> Ordering {
        let (Some(a), Some(b)) = (self.head(), other.head()) else { return Ordering::Equal };
        // Two plans that differ only in their labels are the same plan.
        let skip = usize::from(a.kind == Kind::Plan);
        let is_variable = |kind| kind == Kind::Decorated;
        (is_variable(a.kind).cmp(&is_variable(b.kind)))
            .then_with(|| alphabetical(a.namespace, b.namespace))
            .then_with(|| alphabetical(a.functor, b.functor))
            .then((a.kind, a.negated).cmp(&(b.kind, b.negated)))
            .then_with(|| self.args()[skip..].cmp(&other.args()[skip..]))
            .then_with(|| self.annotations().cmp(other.annotations()))
    }
}

fn alphabetical(a: Symbol, b: Symbol) -> Ordering {
    if a == b { Ordering::Equal } else { a.name().cmp(&b.name()) }
}

impl Ord for Term {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Term::Number(a), Term::Number(b)) => {
                a.partial_cmp(b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
            }
            (Term::Atom(a), Term::Atom(b)) => alphabetical(*a, *b),
            // Jason compares strings as they are written, with the closing quote.
            (Term::Text(a), Term::Text(b)) => {
                a.text.bytes().chain(*b"\"").cmp(b.text.bytes().chain(*b"\""))
            }
            (Term::Variable(a), Term::Variable(b)) => a.slot.cmp(&b.slot),
            (Term::Collection(a), Term::Collection(b)) => a.serial.cmp(&b.serial),
            (Term::Compound(a), Term::Compound(b)) if Rc::ptr_eq(a, b) => Ordering::Equal,
            (Term::Atom(_) | Term::Compound(_), Term::Atom(_) | Term::Compound(_)) => {
                deep(|| self.compare_compounds(other))
            }
            (Term::Pair(a), Term::Pair(b)) if Rc::ptr_eq(a, b) => Ordering::Equal,
            (Term::Pair(_), Term::Pair(_)) => deep(|| {
                let (mut left, mut right) = (self, other);
                while let (Term::Pair(a), Term::Pair(b)) = (left, right) {
                    let order = a.first.cmp(&b.first);
                    if order.is_ne() || Rc::ptr_eq(a, b) {
                        return order;
                    }
                    (left, right) = (&a.rest, &b.rest);
                }
                left.cmp(right)
            }),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Term {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key() && self.cmp(other).is_eq()
    }
}

impl Eq for Term {}
