//! The values of variables, with a trail to undo them by.
//!
//! A term is read at an offset, which is added to its variables' numbers. So a rule or an event
//! needs no copy to be used: the store just grows by as many slots as it has variables. Values in
//! the store are always at offset 0.

use polya_base::deep;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::math::Operator;
use crate::term::{Args, Compound, Deed, Kind, Symbol, Term, Variable};

#[derive(Clone, Default)]
pub struct Store {
    slots: Vec<Option<Term>>,
    trail: Vec<u32>,
}

/// A state of a store to go back to.
#[derive(Clone, Copy)]
pub struct Mark {
    slots: u32,
    trail: u32,
}

impl Store {
    /// Adds `count` free variables, and gives the offset of the first.
    #[inline]
    pub fn extend(&mut self, count: u32) -> u32 {
        let offset = self.slots.len() as u32;
        for _ in 0..count {
            self.slots.push(None);
        }
        offset
    }

    pub fn fresh(&mut self) -> Term {
        Term::Variable(Variable { slot: self.extend(1), name: Symbol::ANONYMOUS })
    }

    #[inline]
    pub fn clear(&mut self) {
        self.slots.clear();
        self.trail.clear();
    }

    pub fn bytes(&self) -> usize {
        self.slots.capacity() * size_of::<Term>() + self.trail.capacity() * size_of::<u32>()
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { slots: self.slots.len() as u32, trail: self.trail.len() as u32 }
    }

    #[inline]
    pub fn undo(&mut self, mark: Mark) {
        while self.trail.len() > mark.trail as usize
            && let Some(slot) = self.trail.pop()
        {
            self.slots[slot as usize] = None;
        }
        self.slots.truncate(mark.slots as usize);
    }

    /// Gives a free variable a value that does not hold it.
    #[inline]
    pub fn bind(&mut self, slot: u32, value: Term) {
        self.slots[slot as usize] = Some(value);
        self.trail.push(slot);
    }

    /// A variable's value, or else the free variable that it stands for.
    #[inline]
    pub fn walk(&self, variable: Variable, offset: u32) -> Result<&Term, Variable> {
        let mut variable = Variable { slot: variable.slot + offset, ..variable };
        loop {
            match &self.slots[variable.slot as usize] {
                None => return Err(variable),
                Some(Term::Variable(next)) => variable = *next,
                Some(value) => return Ok(value),
            }
        }
    }

    /// A term from elsewhere, with new variables of this store in place of its own.
    pub fn import(&mut self, foreign: &Term) -> Term {
        if !foreign.is_open() {
            return foreign.clone();
        }
        let mut renaming = Renaming::from(self.slots.len() as u32);
        let term = renaming.apply(foreign);
        self.extend(renaming.count());
        term
    }

    /// `term` at offset 0, with values in place of variables and pure arithmetic worked out.
    #[inline(always)]
    pub fn resolve(&self, term: &Term, offset: u32) -> Term {
        match term {
            Term::Variable(variable) => match self.walk(*variable, offset) {
                Ok(value) if value.is_fixed() => value.clone(),
                Ok(value) => self.rebuild(value, 0),
                Err(free) => Term::Variable(free),
            },
            _ if term.is_fixed() => term.clone(),
            _ => match self.simple_number(term, offset) {
                Some(number) => Term::Number(number),
                None => self.rebuild(term, offset),
            },
        }
    }

    /// The value of a number, a variable that holds one, or one operation on such: what nearly all
    /// arithmetic is.
    #[inline(always)]
    pub fn simple_number(&self, term: &Term, offset: u32) -> Option<f64> {
        let operand = |term: &Term| match term {
            Term::Variable(variable) => self.walk(*variable, offset).ok()?.number(),
            _ => term.number(),
        };
        let Term::Compound(compound) = term else { return operand(term) };
        match (compound.head.kind, &compound.args[..]) {
            (Kind::Arithmetic(op), [a, b]) => Some(op.apply(operand(a)?, operand(b)?)),
            _ => None,
        }
    }

    fn rebuild(&self, term: &Term, offset: u32) -> Term {
        match term {
            Term::Compound(compound) => deep(|| self.rebuild_compound(compound, offset)),
            _ => deep(|| self.rebuild_list(term, offset)),
        }
    }

    fn rebuild_list<'a>(&'a self, mut rest: &'a Term, mut offset: u32) -> Term {
        let mut items = SmallVec::<[Term; 8]>::new();
        loop {
            match rest {
                Term::Pair(pair) if !rest.is_fixed() => {
                    items.push(self.resolve(&pair.first, offset));
                    rest = &pair.rest;
                }
                Term::Variable(variable) => match self.walk(*variable, offset) {
                    Ok(value) => (rest, offset) = (value, 0),
                    Err(free) => return Term::list_onto(items, Term::Variable(free)),
                },
                _ => return Term::list_onto(items, self.resolve(rest, offset)),
            }
        }
    }

    fn rebuild_compound(&self, compound: &Compound, offset: u32) -> Term {
        let head = compound.head;
        let args = match &compound.args[..] {
            [only] => Args::from_buf_and_len([self.resolve(only, offset), Term::Nil], 1),
            all => Args::from_iter(all.iter().map(|arg| self.resolve(arg, offset))),
        };
        if head.kind == Kind::Literal && compound.annotations.is_fixed() {
            return Term::compound(head, args, compound.annotations.clone());
        }
        let mut annotations = self.resolve(&compound.annotations, offset);
        if !compound.annotations.is_fixed() {
            let tail = annotations.tail().clone();
            annotations = Term::annotation_list(annotations.items().cloned(), tail);
        }
        match (head.kind, &args[..]) {
            (Kind::Arithmetic(operator), operands) => {
                if let Some(number) = calculate(operator, operands) {
                    return Term::Number(number);
                }
            }
            (Kind::Function(function), args) if !function.is_impure() => {
                if let Some(number) = function.apply(args) {
                    return Term::Number(number);
                }
            }
            (Kind::Decorated, [value]) if !value.is_pattern() || value.is(Symbol::TRUE) => {
                return value.clone();
            }
            (Kind::Decorated, [value]) => {
                let value = value.with_head(|inner| {
                    inner.negated |= head.negated;
                    if head.namespace != Symbol::DEFAULT {
                        inner.namespace = head.namespace;
                    }
                });
                let all = value.annotations().items().chain(annotations.items()).cloned();
                let tails = [annotations.tail(), value.annotations().tail()];
                let tail = tails[usize::from(tails[0].is_nil())].clone();
                return value.with_annotations(Term::annotation_list(all, tail));
            }
            (Kind::Qualified, [Term::Atom(namespace), inner]) => {
                return inner.in_namespace(*namespace);
            }
            (Kind::Step(Deed::Do), [body, rest]) if body.is_body() => {
                return body.followed_by(rest.clone()).braced(head.braced);
            }
            _ => {}
        }
        Term::compound(head, args, annotations)
    }
}

/// `None` while an operand may yet become a number. Arithmetic on anything else is not a number.
fn calculate(operator: Operator, operands: &[Term]) -> Option<f64> {
    let pending = |term: &Term| {
        term.is_variable() || matches!(term.kind(), Some(Kind::Arithmetic(_) | Kind::Function(_)))
    };
    match operands {
        [Term::Number(a), Term::Number(b)] => Some(operator.apply(*a, *b)),
        [Term::Number(a)] => Some(operator.apply(0.0, *a)),
        _ if operands.iter().any(pending) => None,
        _ => Some(f64::NAN),
    }
}

/// Numbers variables afresh, in the order in which they are met.
#[derive(Default)]
pub struct Renaming {
    first: u32,
    /// The old variables, in the order of their new numbers.
    pub met: SmallVec<[Variable; 4]>,
    /// Finds the later ones, which a scan would be slow to.
    later: FxHashMap<u32, usize>,
}

const SCANNED: usize = 16;

impl Renaming {
    pub fn from(first: u32) -> Self {
        Self { first, ..Self::default() }
    }

    pub fn count(&self) -> u32 {
        self.met.len() as u32
    }

    pub fn apply(&mut self, term: &Term) -> Term {
        term.map_variables(&mut |variable| {
            let early = self.met.iter().take(SCANNED).position(|met| met.slot == variable.slot);
            let index = early.or_else(|| self.later.get(&variable.slot).copied());
            let index = index.unwrap_or_else(|| {
                if self.met.len() >= SCANNED {
                    self.later.insert(variable.slot, self.met.len());
                }
                self.met.push(variable);
                self.met.len() - 1
            });
            Term::Variable(Variable { slot: self.first + index as u32, ..variable })
        })
    }
}

/// `term` with its variables numbered from 0, and how many they are.
#[inline]
pub fn detach(term: Term) -> (Term, u32) {
    if !term.is_open() {
        return (term, 0);
    }
    let mut renaming = Renaming::default();
    (renaming.apply(&term), renaming.count())
}
