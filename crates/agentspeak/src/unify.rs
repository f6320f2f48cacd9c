//! Unification, which annotations make one-sided: those on the left must be among those on the right.

use std::rc::Rc;

use polya_base::deep;
use smallvec::SmallVec;

use crate::store::Store;
use crate::term::{Deed, Kind, Symbol, Term, Variable};

/// A term and the offset that it is read at.
type At<'a> = (&'a Term, u32);

impl Store {
    /// Unifies two terms at offset 0, or changes nothing.
    pub fn unify(&mut self, left: &Term, right: &Term) -> bool {
        self.try_unify((left, 0), (right, 0))
    }

    #[inline]
    pub fn try_unify(&mut self, left: At, right: At) -> bool {
        let mark = self.mark();
        let unified = self.join(left, right);
        if !unified {
            self.undo(mark);
        }
        unified
    }

    pub fn could_unify(&mut self, left: &Term, right: &Term) -> bool {
        let mark = self.mark();
        let unified = self.join((left, 0), (right, 0));
        self.undo(mark);
        unified
    }

    /// Like [`Store::join`] for a whole goal or belief, where a bare variable stands only for
    /// literals of the default namespace.
    #[inline]
    pub fn join_literal(&mut self, pattern: At, literal: At) -> bool {
        if let (Term::Compound(a), Term::Compound(b)) = (pattern.0, literal.0)
            && a.head.kind == Kind::Literal
            && b.head.kind == Kind::Literal
        {
            return a.head.same(&b.head)
                && self.join_args(&a.args, pattern.1, &b.args, literal.1)
                && (a.annotations.is_nil()
                    || self.join_annotations(
                        (&a.annotations, pattern.1),
                        (&b.annotations, literal.1),
                    ));
        }
        let is_elsewhere = || literal.0.head().is_some_and(|h| h.namespace != Symbol::DEFAULT);
        !(matches!(pattern.0, Term::Variable(_)) && is_elsewhere()) && self.join(pattern, literal)
    }

    /// Unifies; on failure some bindings may remain, for the caller to undo.
    #[inline(always)]
    pub fn join(&mut self, left: At, right: At) -> bool {
        match (left.0, right.0) {
            (Term::Number(a), Term::Number(b)) => a == b,
            (Term::Atom(a), Term::Atom(b)) => a == b,
            (Term::Variable(variable), _) => match self.walk(*variable, left.1) {
                Ok(value) => {
                    let value = value.clone();
                    self.join_values((&value, 0), right)
                }
                Err(free) if right.0.is_fixed() => {
                    self.bind(free.slot, right.0.clone());
                    true
                }
                Err(free) => self.assign(free, right),
            },
            _ => self.join_values(left, right),
        }
    }

    fn assign(&mut self, variable: Variable, (term, offset): At) -> bool {
        match self.resolve(term, offset) {
            Term::Variable(other) if other.slot == variable.slot => {}
            // The younger points to the older, which outlives it.
            Term::Variable(other) if other.slot > variable.slot => {
                self.bind(other.slot, Term::Variable(variable));
            }
            value if value.is_open() && occurs(variable.slot, &value) => return false,
            value => self.bind(variable.slot, value),
        }
        true
    }

    /// `left` is not a variable.
    fn join_values(&mut self, left: At, right: At) -> bool {
        match (left.0, right.0) {
            (_, Term::Variable(variable)) => match self.walk(*variable, right.1) {
                Ok(value) => {
                    let value = value.clone();
                    self.join_values(left, (&value, 0))
                }
                Err(free) => self.assign(free, left),
            },
            (Term::Compound(a), Term::Compound(b)) if Rc::ptr_eq(a, b) && left.0.is_fixed() => true,
            (Term::Compound(_), _) | (_, Term::Compound(_)) | (Term::Pair(_), Term::Pair(_)) => {
                if left.0.is_fixed() && right.0.is_fixed() && left.0.key() != right.0.key() {
                    return false;
                }
                deep(|| self.join_nested(left, right))
            }
            (a, b) => a == b,
        }
    }

    fn join_nested(&mut self, left: At, right: At) -> bool {
        let is_unsettled = |term: &Term| {
            use Kind::*;
            matches!(
                term.kind(),
                Some(Decorated | Qualified | Arithmetic(_) | Function(_) | Step(_))
            )
        };
        if !is_unsettled(left.0) && !is_unsettled(right.0) {
            return self.join_parts(left, right);
        }
        let (left, right) = (self.resolve(left.0, left.1), self.resolve(right.0, right.1));
        match (left.kind(), right.kind()) {
            (Some(Kind::Qualified), _) => self.join_qualified(&left, &right, false),
            (_, Some(Kind::Qualified)) => self.join_qualified(&right, &left, true),
            (Some(Kind::Decorated), _) => self.join_decorated(&left, &right, false),
            (_, Some(Kind::Decorated)) => self.join_decorated(&right, &left, true),
            _ if left.is_body() && right.is_body() => self.join_bodies(&left, &right),
            (None, None) => self.join((&left, 0), (&right, 0)),
            _ => self.join_parts((&left, 0), (&right, 0)),
        }
    }

    #[inline(always)]
    fn join_args(&mut self, left: &[Term], at: u32, right: &[Term], to: u32) -> bool {
        if left.len() != right.len() {
            return false;
        }
        for (a, b) in left.iter().zip(right) {
            if !self.join((a, at), (b, to)) {
                return false;
            }
        }
        true
    }

    fn join_parts(&mut self, (mut left, at): At, (mut right, to): At) -> bool {
        if let (Some(a), Some(b)) = (left.head(), right.head()) {
            return a.same(&b)
                && self.join_args(left.args(), at, right.args(), to)
                && (left.annotations().is_nil()
                    || self.join_annotations((left.annotations(), at), (right.annotations(), to)));
        }
        if !matches!((left, right), (Term::Pair(_), Term::Pair(_))) {
            return false;
        }
        while let (Term::Pair(a), Term::Pair(b)) = (left, right) {
            if Rc::ptr_eq(a, b) && left.is_fixed() {
                return true;
            }
            if !self.join((&a.first, at), (&b.first, to)) {
                return false;
            }
            (left, right) = (&a.rest, &b.rest);
        }
        self.join((left, at), (right, to))
    }

    /// Each wanted annotation takes the first unused one that fits. A tail on either side takes
    /// what is left over on the other.
    fn join_annotations(&mut self, wanted: At, given: At) -> bool {
        if let Term::Pair(only) = wanted.0
            && only.rest.is_nil()
            && given.0.is_fixed()
        {
            return given.0.items().any(|one| self.try_unify((&only.first, wanted.1), (one, 0)));
        }
        let (wanted, given) = (self.resolve(wanted.0, wanted.1), self.resolve(given.0, given.1));
        let mut unused: SmallVec<[&Term; 8]> = given.items().collect();
        let mut missing = Vec::new();
        for annotation in wanted.items() {
            match unused.iter().position(|one| self.unify(annotation, one)) {
                Some(index) => drop(unused.remove(index)),
                None if given.tail().is_nil() => return false,
                None => missing.push(annotation.clone()),
            }
        }
        (missing.is_empty() || self.unify(given.tail(), &Term::list(missing)))
            && (wanted.tail().is_nil()
                || self.unify(wanted.tail(), &Term::list(unused.into_iter().cloned())))
    }

    fn join_sided(&mut self, ours: &Term, theirs: &Term, we_are_right: bool) -> bool {
        let (left, right) = if we_are_right { (theirs, ours) } else { (ours, theirs) };
        self.join((left, 0), (right, 0))
    }

    fn join_qualified(&mut self, ours: &Term, theirs: &Term, we_are_right: bool) -> bool {
        let (namespace, inner) = match theirs.head() {
            Some(head) if head.kind == Kind::Qualified => {
                (theirs.args()[0].clone(), theirs.args()[1].clone())
            }
            Some(head) => (Term::Atom(head.namespace), theirs.in_namespace(Symbol::DEFAULT)),
            None => (Term::Atom(Symbol::DEFAULT), theirs.clone()),
        };
        self.join_sided(&ours.args()[0], &namespace, false)
            && self.join_sided(&ours.args()[1], &inner, we_are_right)
    }

    /// The variable takes what its decorations do not account for: `~X[a] = ~p[a,b]` makes `X` `p`.
    fn join_decorated(&mut self, ours: &Term, theirs: &Term, we_are_right: bool) -> bool {
        let Some(head) = ours.head() else { return false };
        let Some(other) = theirs.head().filter(|_| theirs.is_pattern()) else { return false };
        if head.namespace != other.namespace || head.negated && !other.negated {
            return false;
        }
        let mut value = theirs.with_head(|value| {
            value.namespace = Symbol::DEFAULT;
            value.negated &= !head.negated;
        });
        if !ours.annotations().is_nil() {
            let sides = [(ours.annotations(), 0), (theirs.annotations(), 0)];
            let right = usize::from(!we_are_right);
            if !self.join_annotations(sides[1 - right], sides[right]) {
                return false;
            }
            value = value.with_annotations(Term::Nil);
        }
        self.join_sided(&ours.args()[0], &value, false)
    }

    /// A variable as a step stands for one step of the other body or, if it comes last, for all
    /// that remain.
    fn join_bodies(&mut self, left: &Term, right: &Term) -> bool {
        let is_hole = |body: &Term| {
            body.kind() == Some(Kind::Step(Deed::Do)) && matches!(body.args()[0], Term::Variable(_))
        };
        let is_last_hole = |body: &Term| is_hole(body) && body.args()[1].steps().next().is_none();
        let (mut left, mut right) = (left, right);
        loop {
            let (hole, other) = if is_hole(left) { (left, right) } else { (right, left) };
            if is_last_hole(hole) && !is_last_hole(other) {
                return self.join_sided(&hole.args()[0], &other.braced(false), false);
            }
            let ([ours, our_rest], [theirs, their_rest]) = (left.args(), right.args()) else {
                return left.kind() == right.kind();
            };
            let unified = if is_hole(hole) && !is_hole(other) {
                let step = other.with_arg(1, Term::empty_body()).braced(false);
                self.join_sided(&hole.args()[0], &step, false)
            } else {
                left.kind() == right.kind() && self.join_sided(ours, theirs, false)
            };
            if !unified {
                return false;
            }
            (left, right) = (our_rest, their_rest);
        }
    }
}

fn occurs(slot: u32, term: &Term) -> bool {
    let within = |part: &Term| occurs(slot, part);
    match term {
        Term::Variable(variable) => variable.slot == slot,
        _ if !term.is_open() => false,
        Term::Pair(_) => deep(|| term.items().any(within) || within(term.tail())),
        _ => deep(|| term.args().iter().any(within) || within(term.annotations())),
    }
}
