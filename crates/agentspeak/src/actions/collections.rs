//! `.set.*`, `.map.*` and `.queue.*`

use std::collections::{BTreeMap, BTreeSet};

use super::{Action, DONE, NO, Outcome, action, is, members, not_a};
use crate::cycle::{Failed, Reasoner};
use crate::term::{Collection, Contents, Term};

pub(super) const ACTIONS: &[Action] = &[
    action(".set.create", 1, 1, |r, args| create(r, &args[0], Contents::Set(BTreeSet::new()))),
    action(".set.add", 2, 2, |r, args| set(r, &args[0], |set| _ = set.insert(args[1].clone()))),
    action(".set.remove", 2, 2, |r, args| set(r, &args[0], |set| _ = set.remove(&args[1]))),
    action(".set.add_all", 2, 2, unite),
    action(".set.union", 2, 2, unite),
    action(".set.intersection", 2, 2, |r, args| sift(r, args, true)),
    action(".set.difference", 2, 2, |r, args| sift(r, args, false)),
    action(".set.clear", 1, 1, clear),
    action(".set.copy", 2, 2, copy),
    action(".set.to_list", 2, 2, to_list),
    action(".map.create", 1, 1, |r, args| create(r, &args[0], Contents::Map(BTreeMap::new()))),
    action(".map.put", 3, 3, |r, args| {
        map(r, &args[0], |map| map.insert(args[1].clone(), args[2].clone())).and(DONE)
    }),
    action(".map.get", 3, 4, |r, args| match map(r, &args[0], |map| map.get(&args[1]).cloned())? {
        Some(value) => r.equate_foreign(&args[2], &value),
        None => args.get(3).map_or(NO, |default| r.equate(&args[2], default)),
    }),
    action(".map.remove", 3, 3, |r, args| {
        map(r, &args[0], |map| map.remove(&args[1]))?
            .map_or(NO, |old| r.equate_foreign(&args[2], &old))
    }),
    action(".map.key", 2, 2, |r, args| {
        let keys: Vec<Term> = map(r, &args[0], |map| map.keys().cloned().collect())?;
        r.each_foreign(args[1].clone(), keys)
    }),
    action(".map.value", 2, 2, |r, args| {
        let values: Vec<Term> = map(r, &args[0], |map| map.values().cloned().collect())?;
        r.each_foreign(args[1].clone(), values)
    }),
    action(".map.clear", 1, 1, clear),
    action(".map.copy", 2, 2, copy),
    action(".queue.create", 1, 2, |r, args| {
        let is_sorted = args.get(1).is_some_and(|order| order.plain() == "priority");
        let empty = if is_sorted {
            Contents::Priority(BTreeSet::new(), 0)
        } else {
            Contents::Queue([].into())
        };
        create(r, &args[0], empty)
    }),
    action(".queue.add", 2, 2, |_, args| enqueue(&args[0], vec![args[1].clone()])),
    action(".queue.add_all", 2, 2, |r, args| enqueue(&args[0], members(r.store, &args[1])?)),
    action(".queue.head", 2, 2, |r, args| {
        let first = edit(&args[0], "queue", |queue| Some(queue.members().next().cloned()))?;
        first.map_or(NO, |first| r.equate_foreign(&args[1], &first))
    }),
    action(".queue.remove", 2, 2, |r, args| {
        let first = edit(&args[0], "queue", |queue| match queue {
            Contents::Queue(queue) => Some(queue.pop_front()),
            Contents::Priority(queue, _) => Some(queue.pop_first().map(|(first, _)| first)),
            _ => None,
        })?;
        first.map_or(NO, |first| r.equate_foreign(&args[1], &first))
    }),
    action(".queue.clear", 1, 1, clear),
    action(".queue.copy", 2, 2, copy),
    action(".queue.to_list", 2, 2, to_list),
];

fn create(r: &mut Reasoner, variable: &Term, contents: Contents) -> Outcome {
    is(variable.is_variable() && r.store.unify(variable, &Collection::term(contents)))
}

/// `change` gives `None` for the wrong kind of collection.
fn edit<T>(
    term: &Term,
    noun: &str,
    change: impl FnOnce(&mut Contents) -> Option<T>,
) -> Result<T, Failed> {
    let Term::Collection(collection) = term else { return Err(not_a(noun, term)) };
    collection.edit(change).ok_or_else(|| not_a(noun, term))
}

/// A set or a map comes into being when an action is given a variable for it.
fn or_new(r: &mut Reasoner, term: &Term, empty: Contents) -> Term {
    if !term.is_variable() {
        return term.clone();
    }
    let new = Collection::term(empty);
    r.store.unify(term, &new);
    new
}

fn set(r: &mut Reasoner, term: &Term, change: impl FnOnce(&mut BTreeSet<Term>)) -> Outcome {
    edit(&or_new(r, term, Contents::Set(BTreeSet::new())), "set", |contents| {
        let Contents::Set(set) = contents else { return None };
        change(set);
        Some(DONE)
    })?
}

fn map<T>(
    r: &mut Reasoner,
    term: &Term,
    change: impl FnOnce(&mut BTreeMap<Term, Term>) -> T,
) -> Result<T, Failed> {
    edit(&or_new(r, term, Contents::Map(BTreeMap::new())), "map", |contents| match contents {
        Contents::Map(map) => Some(change(map)),
        _ => None,
    })
}

fn unite(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let more = members(r.store, &args[1])?;
    set(r, &args[0], |set| set.extend(more))
}

fn sift(r: &mut Reasoner, args: &[Term], keep_shared: bool) -> Outcome {
    let other = BTreeSet::from_iter(members(r.store, &args[1])?);
    set(r, &args[0], |set| set.retain(|member| other.contains(member) == keep_shared))
}

fn enqueue(queue: &Term, members: Vec<Term>) -> Outcome {
    edit(queue, "queue", |contents| {
        match contents {
            Contents::Queue(queue) => queue.extend(members),
            Contents::Priority(queue, added) => {
                let first = std::mem::replace(added, *added + members.len() as u64);
                queue.extend(members.into_iter().zip(first..));
            }
            _ => return None,
        }
        Some(DONE)
    })?
}

fn clear(_: &mut Reasoner, args: &[Term]) -> Outcome {
    edit(&args[0], "set, a map or a queue", |contents| {
        contents.clear();
        Some(DONE)
    })?
}

fn copy(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let contents = edit(&args[0], "set, a map or a queue", |contents| Some(contents.clone()))?;
    r.equate(&args[1], &Collection::term(contents))
}

fn to_list(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let list = Term::list(members(r.store, &args[0])?);
    r.equate(&args[1], &list)
}
