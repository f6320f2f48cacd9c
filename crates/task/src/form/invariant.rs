//! Finds groups of atoms of which at most one is ever true.
//!
//! Candidates are lifted, as in Helmert's monotonicity invariants: `at[p, *]` and `in[p, *]`, for
//! each `p`. They are proved on the ground operators, which needs no reasoning about which
//! parameters may be equal, and the first operator that refutes one suggests what to add to it.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};
use polya_base::{Budget, Limit};
use polya_model::Value;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::condition::both;
use super::{Effect, Fact, Form, Operator, VarId};
use crate::Task;

/// The most keys that tell a candidate's groups apart: they are packed into 128 bits.
const KEYS: usize = 4;

/// A table, and the positions of its keys that say which group an entry is in.
type Part = (usize, Vec<usize>);
/// In order of table.
type Candidate = Vec<Part>;

struct Atom {
    table: usize,
    key: Vec<u32>,
}

struct Synthesis<'a> {
    form: &'a Form,
    /// For each variable.
    atoms: Vec<Option<Atom>>,
    /// For each table, its atoms, and the operators that can make one true.
    members: Vec<Vec<VarId>>,
    adders: Vec<Vec<u32>>,
    queue: VecDeque<Candidate>,
    seen: FxHashSet<Candidate>,
    work: usize,
}

/// Each group is sorted, and has two or more variables that are 0 or 1.
pub fn groups(task: &Task<'_>, form: &Form, budget: &Budget) -> Result<Vec<Vec<VarId>>, Limit> {
    let mut synthesis = Synthesis::new(task, form);
    let allowance = 40 * form.operators.len() + 50_000;
    let mut groups = Vec::new();
    while let Some(candidate) = synthesis.queue.pop_front() {
        budget.check()?;
        if synthesis.work > allowance {
            break;
        }
        if synthesis.prove(&candidate) {
            groups.extend(synthesis.instances(&candidate));
        }
    }
    groups.sort_unstable();
    groups.dedup();
    Ok(groups)
}

impl<'a> Synthesis<'a> {
    fn new(task: &Task<'_>, form: &'a Form) -> Self {
        let mut symbols = IndexSet::<Value, FxBuildHasher>::default();
        let mut members = vec![Vec::new(); task.model.variables.len()];
        let atom = |(var, meanings): (usize, &Vec<_>)| {
            let [_, Some((cell, _))] = meanings[..] else { return None };
            let (table, key) = task.atom(cell)?;
            members[table.index()].push(VarId::new(var));
            let key = key.into_iter().map(|value| symbols.insert_full(value).0 as u32).collect();
            Some(Atom { table: table.index(), key })
        };
        let mut atoms: Vec<Option<Atom>> = form.meanings.iter().enumerate().map(atom).collect();
        atoms.resize_with(form.sizes.len(), || None);
        let mut adders = vec![Vec::new(); members.len()];
        for (at, operator) in (0..).zip(&form.operators) {
            for effect in operator.effects.iter().filter(|effect| effect.fact.value == 1) {
                if let Some(atom) = &atoms[effect.fact.var.index()]
                    && adders[atom.table].last() != Some(&at)
                {
                    adders[atom.table].push(at);
                }
            }
        }
        let (queue, seen, work) = Default::default();
        let mut synthesis = Synthesis { form, atoms, members, adders, queue, seen, work };
        synthesis.seed();
        synthesis
    }

    fn seed(&mut self) {
        for table in 0..self.members.len() {
            let first =
                self.members[table].first().and_then(|var| self.atoms[var.index()].as_ref());
            let Some(arity) = first.map(|atom| atom.key.len().min(KEYS + 1)) else { continue };
            for chosen in (0..1u32 << arity).rev().filter(|set| set.count_ones() as usize <= KEYS) {
                self.offer(vec![(table, (0..arity).filter(|at| chosen >> at & 1 == 1).collect())]);
            }
        }
    }

    fn offer(&mut self, mut candidate: Candidate) {
        candidate.sort_unstable();
        let mut order = Vec::from_iter(0..candidate[0].1.len());
        order.sort_unstable_by_key(|&at| candidate[0].1[at]);
        for (_, positions) in &mut candidate {
            *positions = order.iter().map(|&at| positions[at]).collect();
        }
        self.work += 4 * candidate.len();
        if self.seen.insert(candidate.clone()) {
            self.queue.push_back(candidate);
        }
    }

    /// The group that a true atom is in.
    #[inline]
    fn group(&self, candidate: &Candidate, fact: Fact) -> Option<u128> {
        let atom = self.atoms[fact.var.index()].as_ref().filter(|_| fact.value == 1)?;
        let (_, positions) = candidate.iter().find(|part| part.0 == atom.table)?;
        Some(positions.iter().fold(0, |group, &at| group << 32 | u128::from(atom.key[at])))
    }

    fn prove(&mut self, candidate: &Candidate) -> bool {
        let (form, mut adds) = (self.form, Vec::new());
        // The newest part is the likeliest to fail, so every part gets an early try.
        for (skip, take) in [(0, 4), (4, usize::MAX)] {
            for (table, _) in candidate {
                for at in (skip..self.adders[*table].len()).take(take) {
                    let operator = &form.operators[self.adders[*table][at] as usize];
                    self.work += 1 + operator.effects.len() / 8;
                    if let Err(unbalanced) = self.preserves(candidate, operator, &mut adds) {
                        unbalanced
                            .into_iter()
                            .for_each(|add| self.refine(candidate, operator, add));
                        return false;
                    }
                }
            }
        }
        true
    }

    /// Fails with an add that nothing balances, or with none if two adds may clash.
    fn preserves<'o>(
        &self,
        candidate: &Candidate,
        operator: &'o Operator,
        adds: &mut Vec<(u128, &'o Effect)>,
    ) -> Result<(), Option<&'o Effect>> {
        adds.clear();
        let keyed = |effect: &'o Effect| Some((self.group(candidate, effect.fact)?, effect));
        adds.extend(operator.effects.iter().filter_map(keyed));
        adds.sort_unstable_by_key(|add| add.0);
        // The one atom of the group that is known to be true; `Err` if there would have to be two.
        let holder = |group: u128, conditions: &[Fact]| {
            let known = operator.precondition.iter().chain(conditions).copied();
            let mut inside = known.filter(|&fact| self.group(candidate, fact) == Some(group));
            let first = inside.next();
            if inside.any(|other| Some(other) != first) { Err(()) } else { Ok(first) }
        };
        for (at, &(group, add)) in adds.iter().enumerate() {
            let Ok(held) = holder(group, &add.conditions) else { continue };
            let mut rivals = adds[at + 1..].iter().take_while(|other| other.0 == group);
            if rivals.any(|(_, other)| {
                other.fact != add.fact
                    && both(&add.conditions, &other.conditions)
                        .is_some_and(|facts| holder(group, &facts).is_ok())
            }) {
                return Err(None);
            }
            if !held.is_some_and(|held| held == add.fact || deletes(operator, add, held.var)) {
                return Err(Some(add));
            }
        }
        Ok(())
    }

    /// Offers the candidate with each table added whose deleted atom could balance `add`.
    fn refine(&mut self, candidate: &Candidate, operator: &Operator, add: &Effect) {
        let Some(added) = &self.atoms[add.fact.var.index()] else { return };
        let Some((_, positions)) = candidate.iter().find(|part| part.0 == added.table) else {
            return;
        };
        let mut parts = Vec::new();
        for fact in operator.precondition.iter().chain(&add.conditions) {
            let Some(atom) = &self.atoms[fact.var.index()] else { continue };
            let fresh = candidate.iter().all(|part| part.0 != atom.table);
            if fact.value != 1 || !fresh || !deletes(operator, add, fact.var) {
                continue;
            }
            let mut ways = vec![Vec::new()];
            for symbol in positions.iter().map(|&at| added.key[at]) {
                let longer = |way: &Vec<usize>| {
                    let fits = |at: &usize| atom.key[*at] == symbol && !way.contains(at);
                    Vec::from_iter(
                        (0..atom.key.len()).filter(fits).map(|at| [&way[..], &[at]].concat()),
                    )
                };
                ways = ways.iter().flat_map(longer).collect();
            }
            parts.extend(ways.into_iter().map(|way| (atom.table, way)));
        }
        parts.into_iter().for_each(|part| self.offer([&candidate[..], &[part]].concat()));
    }

    /// The proof holds for each group alone, so those that a start breaks are just left out.
    fn instances(&self, candidate: &Candidate) -> impl Iterator<Item = Vec<VarId>> {
        let mut groups = IndexMap::<_, Vec<VarId>, FxBuildHasher>::default();
        for &var in candidate.iter().flat_map(|part| &self.members[part.0]) {
            groups.entry(self.group(candidate, Fact::new(var, 1))).or_default().push(var);
        }
        groups.into_values().filter_map(|mut group| {
            let count = |start: &Vec<u32>| group.iter().map(|var| start[var.index()]).sum::<u32>();
            let holds = group.len() > 1 && self.form.starts.iter().all(|start| count(start) <= 1);
            group.sort_unstable();
            holds.then_some(group)
        })
    }
}

/// Whether the operator deletes `var` whenever `add` fires.
fn deletes(operator: &Operator, add: &Effect, var: VarId) -> bool {
    let known = |fact: &Fact| add.conditions.contains(fact) || operator.precondition.contains(fact);
    let first = operator.effects.partition_point(|effect| effect.fact.var < var);
    let mut own = operator.effects[first..].iter().take_while(|effect| effect.fact.var == var);
    own.any(|effect| effect.fact.value == 0 && effect.conditions.iter().all(known))
}
