//! What the informed methods share: the form, and tables that are built when first needed.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use polya_base::index_type;
use polya_task::form::{Fact, Form, Operator, VarId};
use polya_task::{Compiled, Machine};

use crate::heuristic::Relaxation;
use crate::lists::Lists;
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
    exclusions: OnceLock<Lists<Fact>>,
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
            exclusions: OnceLock::new(),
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

    /// Facts of state variables that cannot hold together with `fact` of a derived variable.
    pub fn excluded_by(&self, fact: Fact) -> &[Fact] {
        match fact.var.index().checked_sub(self.form.state_variables()) {
            Some(derived) if fact.value == 1 => {
                &self.exclusions.get_or_init(|| self.exclusions())[derived]
            }
            _ => &[],
        }
    }

    /// What every axiom for a variable excludes. Starting from nothing, each pass is sound.
    fn exclusions(&self) -> Lists<Fact> {
        let (form, first) = (&self.form, self.form.state_variables());
        let mut by_head = vec![Vec::new(); form.layers.len()];
        form.axioms.iter().for_each(|axiom| by_head[axiom.head.index() - first].push(&axiom.body));
        let mut excluded: Vec<Vec<Fact>> = vec![Vec::new(); by_head.len()];
        let mut allowance = 16 * self.size;
        for head in (0..3).flat_map(|_| 0..by_head.len()) {
            let Some((body, others)) = by_head[head].split_first() else { continue };
            let below = |fact: Fact| {
                fact.var
                    .index()
                    .checked_sub(first)
                    .filter(|_| fact.value == 1)
                    .map(|at| &excluded[at])
            };
            let mut facts = Vec::new();
            for &fact in body.iter() {
                facts.extend(below(fact).into_iter().flatten());
                let size = if self.is_derived(fact.var) { 0 } else { form.sizes[fact.var.index()] };
                let values = (0..size).filter(|&value| value != fact.value);
                facts.extend(values.map(|value| Fact { value, ..fact }));
            }
            let Some(left) = allowance.checked_sub(facts.len()) else { break };
            allowance = left;
            facts.sort_unstable();
            facts.dedup();
            let excludes = |fact: Fact, other: &Fact| match below(fact) {
                Some(facts) => facts.binary_search(other).is_ok(),
                None => fact.var == other.var && fact.value != other.value,
            };
            facts.retain(|other| {
                others.iter().all(|body| body.iter().any(|&fact| excludes(fact, other)))
            });
            excluded[head] = facts;
        }
        excluded.into_iter().collect()
    }
}
