//! A PDDL task with every name resolved, and its conditions in negation normal form.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use polya_base::{Number, Span, index_type};
use polya_model::{Comparison, Function, LocalId, ObjectId};
use rustc_hash::FxBuildHasher;

index_type!(SortId);
index_type!(SymbolId);

/// One bit for each object of the task.
pub type Objects = FixedBitSet;

#[derive(Default)]
pub struct Task<'a> {
    pub domain: &'a str,
    pub problem: &'a str,
    pub objects: Vec<&'a str>,
    pub sorts: Vec<Sort>,
    pub symbols: Vec<Symbol<'a>>,
    pub actions: Vec<Action<'a>>,
    pub rules: Vec<Rule<'a>>,
    pub goal: Option<Condition<'a>>,
    pub metric: Option<Metric>,
}

/// A declared type, or an `either` of several. The first is `object`.
pub struct Sort {
    pub name: String,
    pub members: Objects,
}

/// A predicate or a function.
pub struct Symbol<'a> {
    pub name: &'a str,
    pub is_function: bool,
    pub sorts: Vec<SortId>,
    /// A function's initial values, or a predicate's true atoms with the value 1.
    pub initial: IndexMap<Vec<ObjectId>, Number, FxBuildHasher>,
    pub span: Span,
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub local: LocalId,
    pub sort: SortId,
    /// The members of the sort that can matter.
    pub range: Objects,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Term {
    Local(LocalId),
    Object(ObjectId),
}

/// A predicate or function with its arguments.
#[derive(Clone)]
pub struct Atom {
    pub symbol: SymbolId,
    pub terms: Vec<Term>,
    pub span: Span,
}

impl Atom {
    /// The arguments of an atom that has no variables.
    pub fn objects(&self) -> Vec<ObjectId> {
        let object = |term: &Term| if let Term::Object(id) = term { Some(*id) } else { None };
        self.terms.iter().filter_map(object).collect()
    }
}

impl PartialEq for Atom {
    fn eq(&self, other: &Atom) -> bool {
        self.symbol == other.symbol && self.terms == other.terms
    }
}

pub struct Condition<'a> {
    pub test: Test<'a>,
    pub span: Span,
}

pub enum Test<'a> {
    /// The atom has this truth.
    Atom(bool, Atom),
    /// That the terms are one object has this truth.
    Same(bool, Term, Term),
    /// False if either side is undefined.
    Compare(Comparison, Numeric, Numeric),
    Junction(Need, Vec<Condition<'a>>),
    Quantified(Need, Vec<Variable<'a>>, Box<Condition<'a>>),
}

/// `and` and `forall` need all their cases to hold; `or` and `exists` need any.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    All,
    Any,
}

#[derive(Clone, PartialEq)]
pub enum Numeric {
    Constant(Number),
    Read(Atom),
    /// One of the four operations of arithmetic.
    Binary(Function, Box<[Numeric; 2]>),
}

pub enum Effect<'a> {
    Set(bool, Atom),
    /// Combines the old value with the new by one of the four operations, or else replaces it.
    Change(Option<Function>, Atom, Numeric),
    When(Condition<'a>, Vec<Effect<'a>>),
    Forall(Vec<Variable<'a>>, Vec<Effect<'a>>),
    /// What is left of a change to a function that nothing reads: the value must be defined.
    Evaluate(Numeric, Span),
    /// What a change adds to the metric.
    Cost(Numeric, Span),
}

pub struct Action<'a> {
    pub name: &'a str,
    pub parameters: Vec<Variable<'a>>,
    pub precondition: Condition<'a>,
    pub effects: Vec<Effect<'a>>,
    pub span: Span,
}

/// One way to derive a predicate.
pub struct Rule<'a> {
    pub head: SymbolId,
    pub parameters: Vec<Variable<'a>>,
    pub body: Condition<'a>,
}

pub struct Metric {
    /// To be minimised.
    pub value: Numeric,
    /// `total-time`, which counts the steps, unless the domain has a function of that name.
    pub clock: Option<SymbolId>,
    pub span: Span,
}

impl Need {
    /// The same need, or under a negation its dual.
    pub fn signed(self, positive: bool) -> Need {
        if (self == Need::All) == positive { Need::All } else { Need::Any }
    }
}

impl Numeric {
    pub fn binary(function: Function, left: Numeric, right: Numeric) -> Numeric {
        Numeric::Binary(function, Box::new([left, right]))
    }

    /// The sum or product of at least one operand, as a shallow tree however many there are.
    pub fn fold(function: Function, mut operands: Vec<Numeric>) -> Option<Numeric> {
        if operands.len() <= 1 {
            return operands.pop();
        }
        let right = Numeric::fold(function, operands.split_off(operands.len().div_ceil(2)))?;
        Some(Numeric::binary(function, Numeric::fold(function, operands)?, right))
    }

    /// The value, if `read` knows every atom's and the arithmetic is defined.
    pub fn evaluate(&self, read: &impl Fn(&Atom) -> Option<Number>) -> Option<Number> {
        match self {
            Numeric::Constant(number) => Some(*number),
            Numeric::Read(atom) => read(atom),
            Numeric::Binary(function, sides) => {
                let (left, right) = (sides[0].evaluate(read)?, sides[1].evaluate(read)?);
                match function {
                    Function::Add => left.checked_add(right),
                    Function::Subtract => left.checked_sub(right),
                    Function::Multiply => left.checked_mul(right),
                    _ => left.checked_div(right),
                }
            }
        }
    }

    pub fn reads(&self, visit: &mut impl FnMut(&Atom)) {
        match self {
            Numeric::Constant(_) => {}
            Numeric::Read(atom) => visit(atom),
            Numeric::Binary(_, sides) => sides.iter().for_each(|side| side.reads(visit)),
        }
    }
}

/// How an atom is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    /// Read under a negation.
    Denied,
    Written,
}

/// Is shown each atom, with the variables in scope there.
pub type Visitor<'v> = dyn FnMut(Use, &Atom, &[&Variable]) + 'v;

impl<'a> Condition<'a> {
    /// The operands of an `and` at any depth, or just this condition.
    pub fn conjuncts(&self) -> Vec<&Condition<'a>> {
        match &self.test {
            Test::Junction(Need::All, all) => all.iter().flat_map(Condition::conjuncts).collect(),
            _ => vec![self],
        }
    }

    pub fn atoms<'s>(&'s self, scope: &mut Vec<&'s Variable<'a>>, visit: &mut Visitor) {
        match &self.test {
            Test::Atom(truth, atom) => {
                visit(if *truth { Use::Read } else { Use::Denied }, atom, scope)
            }
            Test::Same(..) => {}
            Test::Compare(_, left, right) => {
                [left, right]
                    .iter()
                    .for_each(|side| side.reads(&mut |atom| visit(Use::Read, atom, scope)));
            }
            Test::Junction(_, parts) => parts.iter().for_each(|part| part.atoms(scope, visit)),
            Test::Quantified(_, variables, body) => {
                scope.extend(variables);
                body.atoms(scope, visit);
                scope.truncate(scope.len() - variables.len());
            }
        }
    }
}

impl<'a> Effect<'a> {
    fn atoms<'s>(&'s self, scope: &mut Vec<&'s Variable<'a>>, visit: &mut Visitor) {
        match self {
            Effect::Set(_, atom) => visit(Use::Written, atom, scope),
            Effect::Change(_, atom, value) => {
                visit(Use::Written, atom, scope);
                value.reads(&mut |atom| visit(Use::Read, atom, scope));
            }
            Effect::Evaluate(value, _) | Effect::Cost(value, _) => {
                value.reads(&mut |atom| visit(Use::Read, atom, scope));
            }
            Effect::When(condition, body) => {
                condition.atoms(scope, visit);
                body.iter().for_each(|effect| effect.atoms(scope, visit));
            }
            Effect::Forall(variables, body) => {
                scope.extend(variables);
                body.iter().for_each(|effect| effect.atoms(scope, visit));
                scope.truncate(scope.len() - variables.len());
            }
        }
    }
}

impl Action<'_> {
    /// Every effect at any depth, and whether it is inside a `forall`.
    pub fn all_effects(&self) -> impl Iterator<Item = (&Effect<'_>, bool)> {
        let mut pending: Vec<_> = self.effects.iter().rev().map(|effect| (effect, false)).collect();
        std::iter::from_fn(move || {
            let (effect, repeated) = pending.pop()?;
            if let Effect::When(_, body) | Effect::Forall(_, body) = effect {
                let repeated = repeated || matches!(effect, Effect::Forall(..));
                pending.extend(body.iter().rev().map(|inner| (inner, repeated)));
            }
            Some((effect, repeated))
        })
    }
}

impl Task<'_> {
    /// Visits the atoms of the actions, the rules and the goal.
    pub fn atoms(&self, visit: &mut Visitor) {
        for action in &self.actions {
            let mut scope = action.parameters.iter().collect();
            action.precondition.atoms(&mut scope, visit);
            action.effects.iter().for_each(|effect| effect.atoms(&mut scope, visit));
        }
        for rule in &self.rules {
            rule.body.atoms(&mut rule.parameters.iter().collect(), visit);
        }
        self.goal.iter().for_each(|goal| goal.atoms(&mut Vec::new(), visit));
    }

    /// For each symbol, the first place where it is used in this way.
    pub fn first_uses(&self, wanted: impl Fn(Use) -> bool) -> Vec<Option<Span>> {
        let mut first = vec![None; self.symbols.len()];
        self.atoms(&mut |how, atom, _| {
            if wanted(how) {
                first[atom.symbol.index()].get_or_insert(atom.span);
            }
        });
        first
    }
}
