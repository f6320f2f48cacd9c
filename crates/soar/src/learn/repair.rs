//! Connects a chunk to a state.
//!
//! When a substate goes on using a structure that it has returned, the explanation mentions the
//! structure but not how to reach it. The repair adds the shortest path that memory has.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::generalise::{Explanation, ungrounded};
use crate::decide::Stack;
use crate::memory::{Memory, WmeId};
use crate::rule::{ATTR, Condition, ID, Pattern, Term, VALUE, Var, roots};
use crate::symbols::{Id, Symbols, Value};

/// `None` if some part cannot be connected.
pub fn repair(
    chunk: &mut Explanation,
    stack: &Stack,
    memory: &Memory,
    symbols: &Symbols,
) -> Option<()> {
    let mut loose = roots(&chunk.body.conditions);
    loose.retain(|var| memory.state_level(chunk.bindings[var.index()]) == 0);
    loose.extend(ungrounded(&chunk.body));
    if loose.is_empty() {
        return Some(());
    }
    let mut vars: FxHashMap<Value, Var> = FxHashMap::default();
    for var in chunk.body.positives().flat_map(Pattern::vars).chain(loose.iter().copied()) {
        vars.entry(chunk.bindings[var.index()]).or_insert(var);
    }
    for var in loose {
        let target = chunk.bindings[var.index()];
        let level = memory.levels.level(target.id()?);
        let state = stack.goals.get(usize::from(level) - 1)?.id;
        for wme in path(state, target.id()?, memory)? {
            let evidence = memory.evidence(wme);
            let fields = evidence.element.fields;
            let mut terms = fields.map(|value| match value.is_id() {
                true => Term::Var(
                    *vars
                        .entry(value)
                        .or_insert_with(|| chunk.new_var(symbols.initial(value), value)),
                ),
                false => Term::Const(value),
            });
            if fields[VALUE] == target {
                terms[VALUE] = Term::Var(var);
            } else if chunk
                .evidence
                .iter()
                .any(|old| old.element.timetag == evidence.element.timetag)
            {
                continue;
            }
            let pattern = Pattern {
                state: fields[ID] == state.into(),
                ..Pattern::new(terms, evidence.element.acceptable)
            };
            chunk.body.conditions.push(Condition::Present(pattern));
            chunk.evidence.push(evidence);
        }
    }
    Some(())
}

fn path(state: Id, target: Id, memory: &Memory) -> Option<Vec<WmeId>> {
    let mut via: FxHashMap<Id, WmeId> = FxHashMap::default();
    let mut open = VecDeque::from([state]);
    while !via.contains_key(&target) {
        for wme in memory.elements(open.pop_front()?) {
            let fields = memory.wmes[wme].element.fields;
            let next = fields[VALUE]
                .id()
                .filter(|_| memory.state_level(fields[VALUE]) == 0 && !fields[ATTR].is_id());
            if let Some(next) = next.filter(|next| !via.contains_key(next)) {
                via.insert(next, wme);
                open.push_back(next);
            }
        }
    }
    let back = |&wme: &WmeId| via.get(&memory.wmes[wme].element.fields[ID].id()?).copied();
    Some(std::iter::successors(Some(via[&target]), back).collect())
}
