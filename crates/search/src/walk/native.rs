//! Walks an exact form by its own operators, with no machine code.

use polya_task::form::{Fact, Form};
use polya_task::{ActionId, Lists, Trap, Verdict};

use super::axioms::{Axioms, Scratch};
use super::trie::Trie;
use super::{Move, Packing, Walker};
use crate::problem::{Problem, holds};

/// An effect, with the index of its conditions; 0 is the empty list.
type Change = (Fact, u32);

pub struct Native {
    pub packing: Packing,
    starts: Vec<u64>,
    trie: Trie,
    changes: Lists<Change>,
    conditions: Lists<Fact>,
    costs: Vec<i64>,
}

impl Native {
    pub fn new(form: &Form) -> Native {
        let packing = Packing::new(&form.sizes[..form.state_variables()]);
        let mut starts = vec![0; packing.used.len() * form.starts.len()];
        for (values, state) in form.starts.iter().zip(starts.chunks_mut(packing.used.len())) {
            packing.pack(values, state);
        }
        let (mut changes, mut conditions) = (Lists::default(), Lists::default());
        conditions.push([]);
        for operator in &form.operators {
            changes.push(operator.effects.iter().map(|effect| {
                if effect.conditions.is_empty() {
                    return (effect.fact, 0);
                }
                conditions.push(effect.conditions.iter().copied());
                (effect.fact, conditions.len() as u32 - 1)
            }));
        }
        let costs = form.operators.iter().map(|operator| operator.cost).collect();
        Native { packing, starts, trie: Trie::new(form), changes, conditions, costs }
    }
}

pub struct NativeWalker<'p> {
    problem: &'p Problem,
    native: &'p Native,
    axioms: &'p Axioms,
    /// Empty until a state is visited.
    current: Vec<u64>,
    values: Vec<u32>,
    scratch: Scratch,
    pending: Vec<u32>,
    ticks: usize,
}

impl<'p> NativeWalker<'p> {
    pub fn new(problem: &'p Problem, native: &'p Native, axioms: &'p Axioms) -> Self {
        NativeWalker {
            problem,
            native,
            axioms,
            current: Vec::new(),
            values: vec![0; problem.form.sizes.len()],
            scratch: Scratch::default(),
            pending: Vec::new(),
            ticks: 0,
        }
    }

    fn load(&mut self, state: &[u64]) {
        if self.current.iter().eq(state) {
            return;
        }
        self.current.clear();
        self.current.extend_from_slice(state);
        self.native.packing.unpack(state, &mut self.values);
        self.ticks += 5 + self.values.len() / 3;
        self.ticks += self.axioms.derive(&self.problem.atoms, &mut self.values, &mut self.scratch);
    }
}

impl Walker for NativeWalker<'_> {
    fn width(&self) -> usize {
        self.native.packing.used.len()
    }

    fn bits(&self) -> u32 {
        self.native.packing.used[0]
    }

    fn starts(&self) -> &[u64] {
        &self.native.starts
    }

    fn least_cost(&self) -> i64 {
        self.native.costs.iter().copied().min().unwrap_or(0)
    }

    fn action(&self, step: Move) -> ActionId {
        self.problem.form.operators[step.index()].action
    }

    fn read(&self, state: &[u64], values: &mut [u32]) {
        self.native.packing.unpack(state, values);
    }

    fn visit(&mut self, state: &[u64]) -> Result<Verdict, Trap> {
        self.load(state);
        Ok(if holds(&self.problem.form.goal, &self.values) { Verdict::Goal } else { Verdict::Open })
    }

    fn values(&self) -> &[u32] {
        &self.values
    }

    fn moves(&mut self, out: &mut Vec<Move>) -> Result<(), Trap> {
        out.clear();
        self.ticks += self.native.trie.collect(&self.values, &mut self.pending, out);
        Ok(())
    }

    fn apply(&mut self, state: &[u64], step: Move, out: &mut [u64]) -> Result<i64, Trap> {
        let native = self.native;
        match (state, &mut *out) {
            ([word], [copy]) => *copy = *word,
            _ => out.copy_from_slice(state),
        }
        let (changes, mut loaded) = (&native.changes[step.index()], false);
        for &(fact, conditions) in changes {
            if conditions != 0 && !std::mem::replace(&mut loaded, true) {
                self.load(state);
            }
            if conditions == 0 || holds(&native.conditions[conditions as usize], &self.values) {
                native.packing.set(out, fact);
            }
        }
        self.ticks += 2 + changes.len() + state.len() / 4;
        Ok(native.costs[step.index()])
    }

    fn attempt(&mut self, state: &[u64], step: Move, out: &mut [u64]) -> Option<i64> {
        let precondition = &self.problem.form.operators[step.index()].precondition;
        let (stored, derived) = precondition
            .split_at(precondition.partition_point(|fact| !self.problem.is_derived(fact.var)));
        self.ticks += 5;
        if !stored.iter().all(|&fact| self.native.packing.holds(state, fact)) {
            return None;
        }
        if !derived.is_empty() {
            self.load(state);
        }
        holds(derived, &self.values).then(|| self.apply(state, step, out).ok())?
    }

    fn effort(&mut self) -> usize {
        std::mem::take(&mut self.ticks)
    }
}
