//! Puts the axioms in layers, and keeps the form an over-approximation where they are not exact.

use rustc_hash::FxHashMap;

use super::{Axiom, Fact, Form, VarId, prune};
use crate::lists::Lists;

/// The fewest derived facts that are worth a variable for their conjunction.
const WORTH_SHARING: usize = 4;

/// `opaque` variables become always true. Those that depend on one are then *loose*: true at least
/// when they should be, so their being false proves nothing, and their being true is no promise.
pub fn finish(form: &mut Form, opaque: &[VarId], strata: usize) {
    share(form);
    let readers = Lists::new(form.sizes.len(), || {
        form.axioms.iter().flat_map(|axiom| {
            axiom.body.iter().map(|fact| (fact.var.index(), (axiom.head, fact.value)))
        })
    });
    let first = form.state_variables();
    let mut pending: Vec<VarId> = (first..form.sizes.len()).map(VarId::new).collect();
    let mut unsure = opaque.to_vec();
    while let Some(var) = pending.pop() {
        for &(head, value) in &readers[var.index()] {
            let layer = form.layers[var.index() - first] + u32::from(value == 0);
            if layer as usize > strata {
                // Only a cycle through a negation climbs this high.
                unsure.push(var);
            } else if layer > form.layers[head.index() - first] {
                form.layers[head.index() - first] = layer;
                pending.push(head);
            }
        }
    }
    let mut loose = vec![false; form.sizes.len()];
    while let Some(var) = unsure.pop() {
        if !std::mem::replace(&mut loose[var.index()], true) {
            unsure.extend(readers[var.index()].iter().map(|reader| reader.0));
        }
    }
    if loose.contains(&true) {
        form.exact &= !prune::read(form).iter().zip(&loose).any(|(&read, &loose)| read && loose);
        loosen(form, &loose);
    }
    form.axioms.extend(opaque.iter().map(|&head| Axiom { body: Vec::new(), head }));
    form.axioms.sort_by_key(|axiom| form.layers[axiom.head.index() - first]);
}

fn loosen(form: &mut Form, loose: &[bool]) {
    let weaken = |facts: &mut Vec<Fact>| facts.retain(|f| f.value == 1 || !loose[f.var.index()]);
    for operator in &mut form.operators {
        weaken(&mut operator.precondition);
        for effect in &mut operator.effects {
            effect.uncertain = effect.conditions.iter().any(|fact| loose[fact.var.index()]);
            weaken(&mut effect.conditions);
        }
    }
    form.axioms.iter_mut().for_each(|axiom| weaken(&mut axiom.body));
    for update in &mut form.numeric.updates {
        let count = update.conditions.len();
        weaken(&mut update.conditions);
        update.change.take_if(|_| update.conditions.len() < count);
    }
    weaken(&mut form.goal);
}

/// Gives one variable to derived facts that are always required together, such as "no block is on
/// this one", so that each operator has one precondition for them all.
fn share(form: &mut Form) {
    let first = form.state_variables();
    let shared = |fact: &Fact| fact.value == 1 && fact.var.index() >= first;
    // Partition refinement: two variables keep one class while each operator has both or neither.
    let (mut class, mut classes) = (vec![0; form.sizes.len()], 0);
    let (mut uses, mut split) = (vec![0; form.sizes.len()], FxHashMap::default());
    for operator in form.operators.iter().filter(|o| o.precondition.iter().any(shared)) {
        split.clear();
        for fact in operator.precondition.iter().filter(|fact| shared(fact)) {
            uses[fact.var.index()] += 1;
            class[fact.var.index()] = *split.entry(class[fact.var.index()]).or_insert_with(|| {
                classes += 1;
                classes
            });
        }
    }
    let mut used: Vec<usize> = (first..form.sizes.len()).filter(|&var| uses[var] > 2).collect();
    used.sort_by_key(|&var| class[var]);
    let mut stands_for = FxHashMap::default();
    for same in used.chunk_by(|&a, &b| class[a] == class[b]).filter(|s| s.len() >= WORTH_SHARING) {
        let head = VarId::new(form.sizes.len());
        form.sizes.push(2);
        form.layers.push(0);
        let body: Vec<Fact> = same.iter().map(|&var| Fact::new(VarId::new(var), 1)).collect();
        stands_for.extend(body.iter().map(|&fact| (fact, Fact::new(head, 1))));
        form.axioms.push(Axiom { body, head });
    }
    if stands_for.is_empty() {
        return;
    }
    for operator in form.operators.iter_mut() {
        let facts = &mut operator.precondition;
        facts.iter_mut().for_each(|fact| *fact = *stands_for.get(fact).unwrap_or(fact));
        facts.sort_unstable();
        facts.dedup();
    }
}
