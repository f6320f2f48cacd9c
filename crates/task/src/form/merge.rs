//! Turns groups of exclusive atoms into single variables.
//!
//! An atom stays a variable of its own if it is ever required to be false, or deleted when it is
//! not known which atom of its group holds. Merging it would cost a disjunction or a condition.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::rename::{Renamed, Renaming};
use super::{Fact, Form, VarId};

/// Gives the new names of the `opaque` variables.
pub fn merge(form: &mut Form, groups: Vec<Vec<VarId>>, opaque: Vec<VarId>) -> Vec<VarId> {
    if groups.is_empty() {
        return opaque;
    }
    let facts = |group: &Vec<VarId>| group.iter().map(|&var| Fact::new(var, 1)).collect();
    form.mutexes = groups.iter().map(facts).collect();
    let chosen = cover(form, groups);
    let mut home = vec![None; form.sizes.len()];
    for (at, group) in chosen.iter().enumerate() {
        group.iter().for_each(|var| home[var.index()] = Some(at));
    }
    for operator in &mut form.operators {
        let precondition = &operator.precondition;
        // Deleting an atom does nothing while another of its group holds.
        operator.effects.retain(|effect| {
            let own = home[effect.fact.var.index()];
            let rival = |fact: &Fact| fact.var != effect.fact.var && home[fact.var.index()] == own;
            effect.fact.value == 1
                || own.is_none()
                || !precondition.iter().chain(&effect.conditions).any(rival)
        });
        // In a merged variable, every add must come after every delete.
        operator.effects.sort_by_key(|e| e.fact.value == 1 && home[e.fact.var.index()].is_some());
    }
    let mut renaming = Renaming::new(form);
    for var in (0..form.sizes.len()).map(VarId::new) {
        match home[var.index()].map(|at| &chosen[at]) {
            None => renaming.keep(form, var, |_| true),
            Some(group) if group[0] == var => {
                let meanings = group.iter().map(|var| form.meanings[var.index()][1]);
                let merged = renaming.add_variable(meanings.chain([None]).collect());
                let none = Renamed::To(Fact::new(merged, group.len() as u32));
                for (value, &atom) in (0..).zip(group) {
                    renaming.set(Fact::new(atom, 0), none);
                    renaming.set(Fact::new(atom, 1), Renamed::To(Fact::new(merged, value)));
                }
            }
            Some(_) => {}
        }
    }
    let opaque = opaque.into_iter().filter_map(|var| renaming.derived(var)).collect();
    renaming.apply(form);
    opaque
}

/// Picks disjoint groups, the largest first.
fn cover(form: &Form, mut groups: Vec<Vec<VarId>>) -> Vec<Vec<VarId>> {
    let mut taken = vec![false; form.sizes.len()];
    form.conditions().flatten().for_each(|fact| taken[fact.var.index()] |= fact.value == 0);
    // For each atom, the effects that delete it without requiring it.
    let mut blind = vec![Vec::new(); form.sizes.len()];
    for operator in &form.operators {
        for effect in operator.effects.iter().filter(|effect| effect.fact.value == 0) {
            let held = Fact::new(effect.fact.var, 1);
            if !operator.precondition.contains(&held) && !effect.conditions.contains(&held) {
                blind[held.var.index()].push((operator, effect));
            }
        }
    }
    let mut heap: BinaryHeap<_> =
        groups.iter().enumerate().map(|(at, group)| (group.len(), Reverse(at))).collect();
    let mut chosen = Vec::new();
    while let Some((size, Reverse(at))) = heap.pop() {
        let group = std::mem::take(&mut groups[at]);
        let inside = |fact: &Fact| fact.value == 1 && group.binary_search(&fact.var).is_ok();
        let fits = |var: &VarId| {
            !taken[var.index()]
                && blind[var.index()].iter().all(|(operator, effect)| {
                    operator.precondition.iter().chain(&effect.conditions).any(inside)
                        || operator
                            .effects
                            .iter()
                            .any(|e| e.conditions.is_empty() && inside(&e.fact))
                })
        };
        let rest: Vec<VarId> = group.iter().copied().filter(fits).collect();
        if rest.len() == size {
            rest.iter().for_each(|var| taken[var.index()] = true);
            chosen.push(rest);
        } else if rest.len() > 1 {
            heap.push((rest.len(), Reverse(at)));
            groups[at] = rest;
        }
    }
    chosen
}
