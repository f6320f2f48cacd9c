//! What the informed methods share: the form, and tables that are built when first needed.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use polya_base::index_type;
use polya_task::form::{Fact, Form, Operator, VarId};
use polya_task::{Compiled, Machine};

use crate::derived::{Implication, implications};
use crate::heuristic::{Landmarks, Relaxation};
use crate::meter::Meter;
use crate::prune::{Mutexes, Permutation};
use crate::walk::{Axioms, MachineWalker, Move, Native, NativeWalker, Walker};

index_type! {
    /// A fact, by its position among the facts of all the variables.
    Atom
}

pub struct Atoms {
    /// The first atom of each variable, and then the number of atoms.
    first: Vec<u32>,
    vars: Vec<VarId>,
}

impl Atoms {
    fn new(sizes: &[u32]) -> Atoms {
        let mut atoms = Atoms { first: vec![0], vars: Vec::new() };
        for (var, &size) in sizes.iter().enumerate() {
            atoms.vars.extend((0..size).map(|_| VarId::new(var)));
            atoms.first.push(atoms.vars.len() as u32);
        }
        atoms
    }

    pub fn len(&self) -> usize {
        self.vars.len()
    }

    /// The number of atoms of the variables before `var`.
    pub fn before(&self, var: usize) -> usize {
        self.first[var] as usize
    }

    #[inline]
    pub fn of(&self, fact: Fact) -> Atom {
        Atom(self.first[fact.var.index()] + fact.value)
    }

    #[inline]
    pub fn var(&self, atom: Atom) -> VarId {
        self.vars[atom.index()]
    }

    #[inline]
    pub fn fact(&self, atom: Atom) -> Fact {
        let var = self.var(atom);
        Fact { var, value: atom.0 - self.first[var.index()] }
    }

    pub fn range(&self, var: VarId) -> Range<usize> {
        self.before(var.index())..self.before(var.index() + 1)
    }

    /// The atoms that hold when the first variables have these values.
    #[inline]
    pub fn holding(&self, values: &[u32]) -> impl Iterator<Item = Atom> + Clone {
        self.first.iter().zip(values).map(|(first, value)| Atom(first + value))
    }
}

#[inline]
pub fn holds(facts: &[Fact], values: &[u32]) -> bool {
    facts.iter().all(|fact| values[fact.var.index()] == fact.value)
}

pub struct Problem {
    pub form: Form,
    /// It must be there, with whole costs, unless the form is exact.
    pub compiled: Option<Arc<Compiled>>,
    pub atoms: Atoms,
    /// The number of facts that the form mentions, as a measure of what reading it costs.
    pub size: usize,
    /// Known once the problem has been simplified.
    pub mutexes: Option<Mutexes>,
    /// Known once they have been looked for.
    pub symmetries: OnceLock<Vec<Permutation>>,
    axioms: OnceLock<Axioms>,
    native: OnceLock<Native>,
    relaxation: OnceLock<Relaxation>,
    landmarks: OnceLock<Landmarks>,
    implications: OnceLock<Vec<Implication>>,
}

impl Problem {
    pub fn new(form: Form, compiled: Option<Arc<Compiled>>) -> Self {
        let atoms = Atoms::new(&form.sizes);
        let operators = form.operators.iter().map(|operator| {
            let effects = operator.effects.iter().map(|effect| 1 + effect.conditions.len());
            1 + operator.precondition.len() + effects.sum::<usize>()
        });
        let axioms = form.axioms.iter().map(|axiom| 1 + axiom.body.len());
        Problem {
            size: atoms.len() + operators.chain(axioms).sum::<usize>(),
            form,
            compiled,
            atoms,
            mutexes: None,
            symmetries: OnceLock::new(),
            axioms: OnceLock::new(),
            native: OnceLock::new(),
            relaxation: OnceLock::new(),
            landmarks: OnceLock::new(),
            implications: OnceLock::new(),
        }
    }

    /// Roughly the memory of the form and of every shared table.
    pub fn bytes(&self) -> usize {
        48 * self.size + self.mutexes.as_ref().map_or(0, Mutexes::bytes)
    }

    pub fn is_derived(&self, var: VarId) -> bool {
        var.index() >= self.form.state_variables()
    }

    /// The move that takes the step of an operator.
    #[inline]
    pub fn move_of(&self, operator: usize) -> Move {
        if self.form.exact {
            Move::new(operator)
        } else {
            Move(self.form.operators[operator].action.0)
        }
    }

    /// The first operator of a move that has one.
    pub fn operator_of(&self, step: Move) -> &Operator {
        let operators = &self.form.operators;
        if self.form.exact {
            return &operators[step.index()];
        }
        &operators[operators.partition_point(|operator| operator.action.0 < step.0)]
    }

    /// Every operator's move is below this.
    pub fn moves(&self) -> usize {
        self.form.operators.len().checked_sub(1).map_or(0, |last| self.move_of(last).index() + 1)
    }

    pub fn machine(&self) -> Machine<'_, i64> {
        self.compiled
            .as_deref()
            .and_then(Machine::new)
            .expect("the query is compiled, with whole costs")
    }

    pub fn walker(&self) -> Box<dyn Walker + '_> {
        let axioms = self.axioms.get_or_init(|| Axioms::new(self));
        if self.form.exact {
            Box::new(NativeWalker::new(self, self.native(), axioms))
        } else {
            Box::new(MachineWalker::new(self, axioms))
        }
    }

    pub fn native(&self) -> &Native {
        self.native.get_or_init(|| Native::new(&self.form))
    }

    pub fn relaxation(&self) -> &Relaxation {
        self.relaxation.get_or_init(|| Relaxation::new(self))
    }

    pub fn landmarks(&self, meter: &mut Meter) -> &Landmarks {
        self.landmarks.get_or_init(|| Landmarks::new(self, meter))
    }

    /// What a fact says of the state variables, if it is that a derived variable holds.
    pub fn implication(&self, fact: Fact) -> Option<&Implication> {
        let derived = fact
            .var
            .index()
            .checked_sub(self.form.state_variables())
            .filter(|_| fact.value == 1)?;
        Some(&self.implications.get_or_init(|| implications(&self.form, 32 * self.size))[derived])
    }

    pub fn excluded_by(&self, fact: Fact) -> &[Fact] {
        self.implication(fact).map_or(&[], |implication| &implication.excluded)
    }
}
