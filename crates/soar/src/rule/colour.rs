//! Colour refinement: a hash for each variable that depends on its place in the rule, but not on
//! its name or on the order of conditions. Ties broken by colour give rules that differ only in
//! those ways one normal form.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Action, Condition, Expr, Pattern, Term, Test};

/// How far a difference is felt, in links. A tie left over can only hide a duplicate.
const ROUNDS: usize = 6;

#[inline]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd1b5_4a32_d192_ed03);
    (product as u64 ^ (product >> 64) as u64).wrapping_add(a.rotate_left(23))
}

pub struct Colours(Vec<u64>);

impl Colours {
    /// Refines `start`, which has one colour for each variable.
    pub fn refine(start: Vec<u64>, conditions: &[Condition], actions: &[Action]) -> Self {
        let mut colours = Self(start);
        for _ in 0..ROUNDS {
            let mut next = colours.0.iter().map(|&colour| mix(colour, 1)).collect::<Vec<_>>();
            let mut add = |term: Term, colour: u64| {
                if let Some(var) = term.var() {
                    next[var.index()] = next[var.index()].wrapping_add(colour);
                }
            };
            for condition in conditions {
                let whole = colours.condition(condition);
                condition.each_pattern(&mut |pattern| colours.spread(pattern, whole, &mut add));
            }
            for action in actions {
                let mut colour = colours.action(action);
                action.each_term(&mut |term| {
                    colour = mix(colour, 2);
                    add(term, colour);
                });
            }
            colours.0 = next;
        }
        colours
    }

    fn spread(&self, pattern: &Pattern, whole: u64, add: &mut impl FnMut(Term, u64)) {
        let own = mix(whole, self.pattern(pattern));
        for (field, term) in pattern.terms.into_iter().enumerate() {
            add(term, mix(own, field as u64));
        }
        // A test colours its variables alone, so it does not matter which condition carries it.
        for (field, test) in &pattern.tests {
            let subject = pattern.terms[*field];
            match test {
                Test::Compare(relation, referent) => {
                    add(subject, mix(*relation as u64, self.term(*referent)));
                    add(*referent, mix(relation.converse() as u64, self.term(subject)));
                }
                Test::OneOf(values) => add(subject, FxBuildHasher.hash_one(values)),
            }
        }
    }

    fn term(&self, term: Term) -> u64 {
        match term {
            Term::Const(value) => mix(u64::from(value.bits()), 3),
            Term::Var(var) => self.0[var.index()],
        }
    }

    fn pattern(&self, pattern: &Pattern) -> u64 {
        let start = u64::from(pattern.acceptable);
        pattern.terms.iter().fold(start, |colour, &term| mix(colour, self.term(term)))
    }

    pub fn condition(&self, condition: &Condition) -> u64 {
        match condition {
            Condition::Present(pattern) => self.pattern(pattern),
            Condition::Absent(pattern) => mix(self.pattern(pattern), 4),
            Condition::NotAll(inner) => {
                mix(inner.iter().map(|inner| self.condition(inner)).fold(0, u64::wrapping_add), 5)
            }
        }
    }

    fn expr(&self, expr: &Expr) -> u64 {
        match expr {
            Expr::Term(term) => self.term(*term),
            Expr::Call(function, arguments) => {
                let start = FxBuildHasher.hash_one(function);
                arguments.iter().fold(start, |colour, inner| mix(colour, self.expr(inner)))
            }
        }
    }

    pub fn action(&self, action: &Action) -> u64 {
        match action {
            Action::Make(make) => {
                let start = mix(make.preference as u64, self.term(make.id));
                make.exprs().fold(start, |colour, expr| mix(colour, self.expr(expr)))
            }
            Action::Call(call) => self.expr(call),
        }
    }
}
