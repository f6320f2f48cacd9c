//! Drops the facts that relaxed reachability rules out, and the derived variables nobody reads.

use super::rename::Renaming;
use super::{Fact, Form, VarId};
use crate::lists::Lists;

pub fn prune(form: &mut Form) {
    let offsets = form.offsets();
    let index = |fact: Fact| (offsets[fact.var.index()] + fact.value) as usize;
    let (reached, read) = (reach(form, index, offsets[form.sizes.len()] as usize), read(form));
    let mut renaming = Renaming::new(form);
    for var in (0..form.sizes.len()).map(VarId::new).filter(|var| read[var.index()]) {
        renaming.keep(form, var, |value| reached[index(Fact::new(var, value))]);
    }
    renaming.apply(form);
}

/// The state variables, and the derived variables that something depends on.
pub fn read(form: &Form) -> Vec<bool> {
    let mut read = vec![false; form.sizes.len()];
    read[..form.state_variables()].fill(true);
    let bodies = Lists::new(form.sizes.len(), || {
        form.axioms
            .iter()
            .flat_map(|axiom| axiom.body.iter().map(|fact| (axiom.head.index(), fact.var)))
    });
    let mut pending = Vec::new();
    let mut visit = |var: VarId, pending: &mut Vec<VarId>| {
        pending.extend((!std::mem::replace(&mut read[var.index()], true)).then_some(var))
    };
    form.uses().flatten().for_each(|fact| visit(fact.var, &mut pending));
    while let Some(var) = pending.pop() {
        bodies[var.index()].iter().for_each(|&var| visit(var, &mut pending));
    }
    read
}

fn reach(form: &Form, index: impl Fn(Fact) -> usize + Copy, facts: usize) -> Vec<bool> {
    // A rule is an operator, an axiom, or a conditional effect, which also waits for its operator.
    let mut rules: Vec<(&[Fact], Option<Fact>)> = Vec::new();
    let mut first_effect = Vec::with_capacity(form.operators.len());
    for operator in &form.operators {
        first_effect.push(rules.len() as u32);
        let effects = operator.effects.iter().filter(|effect| !effect.conditions.is_empty());
        rules.extend(effects.map(|effect| (&effect.conditions[..], Some(effect.fact))));
    }
    let effects = rules.len();
    rules.extend(form.axioms.iter().map(|axiom| (&axiom.body[..], Some(Fact::new(axiom.head, 1)))));
    let operators = rules.len();
    rules.extend(form.operators.iter().map(|operator| (&operator.precondition[..], None)));
    let waiting = Lists::new(facts, || {
        (0u32..)
            .zip(&rules)
            .flat_map(|(at, rule)| rule.0.iter().map(move |&fact| (index(fact), at)))
    });
    let count = |(at, rule): (usize, &(&[Fact], _))| rule.0.len() as u32 + u32::from(at < effects);
    let mut unmet: Vec<u32> = rules.iter().enumerate().map(count).collect();
    let mut ready: Vec<u32> =
        (0..rules.len() as u32).filter(|&at| unmet[at as usize] == 0).collect();

    let starts = form.starts.iter().flat_map(|start| start.iter().copied().enumerate());
    let defaults = (form.state_variables()..form.sizes.len()).map(|var| (var, 0));
    let mut new: Vec<Fact> =
        starts.chain(defaults).map(|(var, value)| Fact::new(VarId::new(var), value)).collect();
    let mut reached = vec![false; facts];
    while !(new.is_empty() && ready.is_empty()) {
        let mut meet = |rule: u32, ready: &mut Vec<u32>| {
            unmet[rule as usize] -= 1;
            ready.extend((unmet[rule as usize] == 0).then_some(rule));
        };
        for fact in new.drain(..).map(index) {
            if !std::mem::replace(&mut reached[fact], true) {
                waiting[fact].iter().for_each(|&rule| meet(rule, &mut ready));
            }
        }
        while let Some(rule) = ready.pop() {
            let Some(at) = (rule as usize).checked_sub(operators) else {
                new.extend(rules[rule as usize].1);
                continue;
            };
            let mut next = first_effect[at]..;
            for effect in &form.operators[at].effects {
                if !effect.conditions.is_empty() {
                    next.next().into_iter().for_each(|rule| meet(rule, &mut ready));
                } else if !reached[index(effect.fact)] {
                    new.push(effect.fact);
                }
            }
        }
    }
    reached
}
