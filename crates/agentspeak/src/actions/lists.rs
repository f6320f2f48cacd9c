//! Actions on lists, several of which also take strings.

use std::collections::BTreeSet;

use super::{
    Action, Answer, NO, Outcome, Values, action, as_number, each, is, members, not_a, proving,
    wrong,
};
use crate::cycle::{Failed, Failure, Reasoner};
use crate::math::length;
use crate::random::Random;
use crate::term::{Contents, Term};

pub(super) const ACTIONS: &[Action] = &[
    action(".member", 2, 2, member),
    action(".length", 2, 2, |r, args| match length(&args[0]) {
        Some(length) => r.equate(&args[1], &Term::count(length)),
        None => NO,
    }),
    action(".empty", 1, 1, |_, args| {
        is(!matches!(args[0], Term::Pair(_)) && length(&args[0]) == Some(0))
    }),
    action(".nth", 3, 3, nth),
    proving(".min", 2, 3, |r, args| extreme(r, args, |a, b| b < a)),
    proving(".max", 2, 3, |r, args| extreme(r, args, |a, b| b > a)),
    action(".sort", 2, 2, |r, args| {
        let mut items = members(r.store, &args[0])?;
        items.sort();
        r.equate(&Term::list(items), &args[1])
    }),
    action(".shuffle", 2, 2, |r, args| {
        let mut items = members(r.store, &args[0])?;
        for last in (1..items.len()).rev() {
            items.swap(last, r.agent.random.below(last + 1));
        }
        r.equate(&args[1], &Term::list(items))
    }),
    action(".reverse", 2, 2, |r, args| {
        let mut items = pieces(&args[0])?;
        items.reverse();
        let reversed = if args[0].is_list() {
            Term::list_onto(items, args[0].tail().clone())
        } else {
            like(&args[0], &items)
        };
        r.equate(&reversed, &args[1])
    }),
    action(".union", 3, 3, |r, args| combine(r, args, |a, b| a | b)),
    action(".intersection", 3, 3, |r, args| combine(r, args, |a, b| a & b)),
    action(".difference", 3, 3, |r, args| combine(r, args, |a, b| a - b)),
    action(".prefix", 2, 2, |r, args| {
        stretches(r, args, |n| Box::new((0..=n).rev().map(|end| (0, end))))
    }),
    action(".suffix", 2, 2, |r, args| {
        stretches(r, args, |n| Box::new((0..=n).map(move |start| (start, n))))
    }),
    action(".sublist", 2, 2, |r, args| {
        stretches(r, args, |n| {
            let from = move |start| (start + 1..=n).rev().map(move |end| (start, end));
            Box::new((0..n).flat_map(from).chain([(0, 0)]))
        })
    }),
    action(".delete", 3, 4, delete),
    action(".range", 3, 4, range),
    action(".random", 1, 3, random),
    action(".set_random_seed", 1, 1, |r, args| {
        r.agent.random = Random::new(as_number(&args[0])? as i64 as u64);
        is(true)
    }),
];

fn member(r: &mut Reasoner, args: &[Term]) -> Outcome {
    if let Term::Collection(collection) = &args[1]
        && args[0].is_fixed()
        && let Some(found) = collection.read(|contents| match contents {
            Contents::Set(set) => Some(set.contains(&args[0])),
            _ => None,
        })
    {
        return is(found);
    }
    let list =
        if args[1].is_list() { args[1].clone() } else { Term::list(members(r.store, &args[1])?) };
    Ok(Answer::Each(args[0].clone(), Box::new(Values::List(list))))
}

/// The members of a list, or the characters of a string.
fn pieces(whole: &Term) -> Result<Vec<Term>, Failed> {
    match whole.as_text() {
        Some(text) => Ok(text.chars().map(|c| Term::text(c.to_string())).collect()),
        None if whole.is_list() => Ok(whole.items().cloned().collect()),
        None => Err(not_a("list or a string", whole)),
    }
}

/// A list or a string, as `whole` is, of these pieces.
fn like(whole: &Term, pieces: &[Term]) -> Term {
    match whole {
        Term::Text(_) => Term::text(pieces.iter().filter_map(Term::as_text).collect::<String>()),
        _ => Term::list(pieces.iter().cloned()),
    }
}

fn nth(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let [index, whole, item] = args else { return NO };
    if index.is_variable() {
        let numbered = pieces(whole)?
            .into_iter()
            .enumerate()
            .map(|(at, one)| Term::pair(one, Term::count(at)));
        return each(Term::pair(item.clone(), index.clone()), numbered);
    }
    let at = as_number(index)?;
    let found = if whole.is_list() {
        whole.items().nth(at as usize).cloned()
    } else {
        pieces(whole)?.into_iter().nth(at as usize)
    };
    match found.filter(|_| at > -1.0) {
        Some(found) => r.equate(item, &found),
        None => Err(Failure::new(
            "internal_action",
            format!(".nth: {} has no member number {index}", whole.brief()),
        )),
    }
}

/// `(List, Best)` or `(Template, Query, Best)`
fn extreme(r: &mut Reasoner, args: &[Term], is_better: fn(&Term, &Term) -> bool) -> Outcome {
    let all = match args {
        [template, query, _] => r.collect(template, query),
        _ => {
            let list = r.value(&args[0], 0);
            members(r.store, &list)?
        }
    };
    match all.into_iter().reduce(|best, next| if is_better(&best, &next) { next } else { best }) {
        Some(best) => r.equate(&args[args.len() - 1], &best),
        None => NO,
    }
}

type Set = BTreeSet<Term>;

fn combine(r: &mut Reasoner, args: &[Term], operation: fn(&Set, &Set) -> Set) -> Outcome {
    let left = Set::from_iter(members(r.store, &args[0])?);
    let right = Set::from_iter(members(r.store, &args[1])?);
    r.equate(&args[2], &Term::list(operation(&left, &right)))
}

type Spans = Box<dyn Iterator<Item = (usize, usize)>>;

/// Each stretch of the second argument whose start and end `spans` gives for its length.
fn stretches(r: &mut Reasoner, args: &[Term], spans: fn(usize) -> Spans) -> Outcome {
    let (all, mut found) = (pieces(&args[1])?, Vec::new());
    let is_whole = args[0].as_text().is_some() || args[0].tail().is_nil();
    let size = length(&args[0]).filter(|_| is_whole);
    for (start, end) in spans(all.len()) {
        if size.is_none_or(|size| size == end - start) {
            let stretch = like(&args[1], &all[start..end]);
            found.extend(r.store.could_unify(&args[0], &stretch).then_some(stretch));
        }
        if !r.world.spend_with(0) {
            break;
        }
    }
    each(args[0].clone(), found)
}

/// `(Index, Whole, Rest)`, `(Start, End, Whole, Rest)` or `(Unwanted, Whole, Rest)`
fn delete(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let [.., whole, result] = args else { return NO };
    let rest = match (&args[0], whole) {
        (Term::Number(start), _) => {
            let end = if args.len() == 4 { as_number(&args[1])? } else { start + 1.0 };
            let mut index = -1.0;
            let mut all = pieces(whole)?;
            all.retain(|_| {
                index += 1.0;
                index < start.trunc() || index >= end.trunc()
            });
            like(whole, &all)
        }
        (Term::Text(unwanted), Term::Text(text)) => {
            super::text::replace(&text.text, &unwanted.text, "")?
        }
        (unwanted, _) => {
            let mut all = members(r.store, whole)?;
            all.retain(|one| !r.store.could_unify(unwanted, one));
            Term::list(all)
        }
    };
    r.equate(result, &rest)
}

fn range(_: &mut Reasoner, args: &[Term]) -> Outcome {
    let (next, last) = (as_number(&args[1])?.trunc(), as_number(&args[2])?.trunc());
    let step = args.get(3).map_or(Ok(1.0), as_number)?.trunc();
    if step == 0.0 {
        return Err(wrong("the step must be a whole number other than 0".into()));
    } else if !args[0].is_variable() {
        return is((next..=last).contains(&as_number(&args[0])?.trunc()));
    }
    Ok(Answer::Each(args[0].clone(), Box::new(Values::Range { next, last, step })))
}

/// `(Fraction [, Times])` or `(List, Member [, Times])`, where 0 times is without end.
fn random(_: &mut Reasoner, args: &[Term]) -> Outcome {
    let (members, rest) = match args {
        [Term::Nil, _, ..] => return NO,
        [list @ Term::Pair(_), rest @ ..] if !rest.is_empty() => {
            (list.items().cloned().collect(), rest)
        }
        _ => (Vec::new(), args),
    };
    if !rest[0].is_open() {
        return Err(not_a("variable", &rest[0]));
    }
    let times = rest.get(1).map_or(Ok(1.0), as_number)?;
    let left = if times == 0.0 { u64::MAX } else { times as u64 };
    Ok(Answer::Each(rest[0].clone(), Box::new(Values::Draws { members, left })))
}
