//! Evaluates derived variables, a layer at a time, by counting what each axiom still lacks.

use polya_task::Lists;
use polya_task::form::{Fact, VarId};

use crate::problem::{Atoms, Problem};

pub struct Axioms {
    state_variables: usize,
    /// For each atom, the variables that it alone derives.
    implies: Lists<VarId>,
    /// For each atom, the longer axioms whose bodies have it.
    watchers: Lists<u32>,
    /// The length of each longer axiom's body, and its head.
    lengths: Vec<u32>,
    heads: Vec<VarId>,
    unconditional: Vec<VarId>,
    /// The variables whose 0 is read, for each layer.
    negated: Lists<VarId>,
}

#[derive(Default)]
pub struct Scratch {
    lacking: Vec<u32>,
    pending: Vec<Fact>,
}

impl Axioms {
    pub fn new(problem: &Problem) -> Axioms {
        let (form, atoms) = (&problem.form, &problem.atoms);
        let of_length = |length| form.axioms.iter().filter(move |axiom| axiom.body.len() == length);
        let longer = || form.axioms.iter().filter(|axiom| axiom.body.len() > 1);
        let implies = Lists::grouped(atoms.len(), |lists| {
            of_length(1).for_each(|axiom| lists.put(atoms.of(axiom.body[0]).index(), axiom.head));
        });
        let watchers = Lists::grouped(atoms.len(), |lists| {
            for (at, axiom) in longer().enumerate() {
                axiom.body.iter().for_each(|&fact| lists.put(atoms.of(fact).index(), at as u32));
            }
        });
        let layers = form.layers.iter().max().map_or(0, |&last| last as usize + 1);
        let negated = Lists::grouped(layers, |lists| {
            for (var, &layer) in (form.state_variables()..).zip(&form.layers) {
                let zero = atoms.before(var);
                if implies[zero].len() + watchers[zero].len() > 0 {
                    lists.put(layer as usize, VarId::new(var));
                }
            }
        });
        Axioms {
            state_variables: form.state_variables(),
            implies,
            watchers,
            lengths: longer().map(|axiom| axiom.body.len() as u32).collect(),
            heads: longer().map(|axiom| axiom.head).collect(),
            unconditional: of_length(0).map(|axiom| axiom.head).collect(),
            negated,
        }
    }

    /// Fills in the derived variables, and gives the ticks that it took. An axiom may fire before
    /// its layer, since a 0 is announced only once its own layer is complete.
    pub fn derive(&self, atoms: &Atoms, values: &mut [u32], scratch: &mut Scratch) -> usize {
        if values.len() == self.state_variables {
            return 0;
        }
        let Scratch { lacking, pending } = scratch;
        lacking.clone_from(&self.lengths);
        values[self.state_variables..].fill(0);
        let state = values[..self.state_variables].iter().enumerate();
        pending.extend(state.map(|(var, &value)| Fact { var: VarId::new(var), value }));
        let derive = |var: VarId, values: &mut [u32], pending: &mut Vec<Fact>| {
            if std::mem::replace(&mut values[var.index()], 1) == 0 {
                pending.push(Fact { var, value: 1 });
            }
        };
        self.unconditional.iter().for_each(|&var| derive(var, values, pending));
        let mut ticks = lacking.len() / 16;
        for negated in self.negated.iter() {
            while let Some(fact) = pending.pop() {
                let atom = atoms.of(fact).index();
                self.implies[atom].iter().for_each(|&var| derive(var, values, pending));
                for &axiom in &self.watchers[atom] {
                    lacking[axiom as usize] -= 1;
                    if lacking[axiom as usize] == 0 {
                        derive(self.heads[axiom as usize], values, pending);
                    }
                }
                ticks += 2 + (self.implies[atom].len() + self.watchers[atom].len()) / 2;
            }
            let unmet = negated.iter().filter(|var| values[var.index()] == 0);
            pending.extend(unmet.map(|&var| Fact { var, value: 0 }));
        }
        pending.clear();
        ticks
    }
}
