//! Which derived predicates recurse together.

use fixedbitset::FixedBitSet;
use polya_base::{Budget, Limit};
use polya_model::DefId;

use super::Table;
use crate::lifted::{Task, Use};
use crate::notes::Notes;

/// For each definition, those that recurse with it. A cycle through a `not` is an error.
pub fn strata(
    task: &Task,
    tables: &[Table],
    count: usize,
    notes: &mut Notes,
    budget: &Budget,
) -> Result<Vec<Vec<DefId>>, Limit> {
    let mut calls = vec![Vec::new(); count];
    let mut denials = Vec::new();
    for rule in &task.rules {
        let Table::Def(caller) = tables[rule.head.index()] else { continue };
        rule.body.atoms(&mut Vec::new(), &mut |how, atom, _| {
            if let Table::Def(callee) = tables[atom.symbol.index()] {
                calls[caller.index()].push(callee.index());
                if how == Use::Denied {
                    denials.push((caller, callee, rule.head, atom.span));
                }
            }
        });
    }
    let mut reached = Vec::new();
    for start in &calls {
        budget.check()?;
        let (mut seen, mut pending) = (FixedBitSet::with_capacity(count), start.clone());
        while let Some(def) = pending.pop() {
            if !seen.put(def) {
                pending.extend(&calls[def]);
            }
        }
        reached.push(seen);
    }
    for (caller, callee, head, span) in denials {
        if reached[callee.index()].contains(caller.index()) {
            let name = task.symbols[head.index()].name;
            let help = "a predicate may be negated only in rules that it does not depend on";
            notes.refuse(span, format!("`{name}` depends on its own negation"), help);
        }
    }
    let cycle = |def: usize| {
        reached[def].ones().filter(|&other| reached[other].contains(def)).map(DefId::new).collect()
    };
    Ok((0..count).map(cycle).collect())
}
