//! Values whose parts are nodes: making them, choosing between them and comparing them.

use std::rc::Rc;

use indexmap::IndexMap;
use polya_model::Value;
use rustc_hash::FxBuildHasher;

use super::Executor;
use crate::graph::{FALSE, Graph, NodeId, Op, TRUE};
use crate::storage::Scalar;

/// Among no more sets than this, choosing element by element gives the shortest code.
const FEW_SETS: usize = 16;

/// An element, and when it is there.
pub type Entry = (NodeId, Symbolic);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbolic {
    /// No value: only a run that has already failed, or a slot past a list's end, has it.
    Nothing,
    Scalar(Scalar, NodeId),
    /// When it is `None`, and its value otherwise.
    Optional(NodeId, Rc<Symbolic>),
    Tuple(Rc<[Symbolic]>),
    /// A length and slots.
    List(NodeId, Rc<[Symbolic]>),
    /// A list of the entries that are there. It is packed into slots only when indexed.
    Filtered(Rc<[Entry]>),
    /// The entries that are there differ from each other.
    Set(Rc<[Entry]>),
}

/// Chooses among one node from each option; an option that has none there does not matter.
pub type Pick<'a> = &'a mut dyn FnMut(&mut Graph, &[Option<NodeId>]) -> NodeId;

impl Symbolic {
    pub fn number(node: NodeId) -> Symbolic {
        Symbolic::Scalar(Scalar::Number, node)
    }

    pub fn truth(node: NodeId) -> Symbolic {
        Symbolic::Scalar(Scalar::Bool, node)
    }

    /// When it is `None`, and its value otherwise.
    pub fn split(&self) -> (NodeId, &Symbolic) {
        if let Symbolic::Optional(none, inner) = self { (*none, inner) } else { (FALSE, self) }
    }

    pub fn is_set(&self) -> bool {
        matches!(self, Symbolic::Set(_))
    }

    pub fn node(&self) -> Option<NodeId> {
        if let Symbolic::Scalar(_, node) = self.split().1 { Some(*node) } else { None }
    }
}

impl Executor<'_> {
    pub fn lift(&mut self, value: &Value) -> Symbolic {
        if let Some((kind, number)) = Scalar::of(value) {
            return Symbolic::Scalar(kind, self.graph.constant(number));
        }
        let items: Vec<Symbolic> =
            value.items().unwrap_or_default().iter().map(|item| self.lift(item)).collect();
        match value {
            Value::Tuple(_) => Symbolic::Tuple(items.into()),
            Value::List(_) => self.list_of(items),
            Value::Set(_) => Symbolic::Set(items.into_iter().map(|item| (TRUE, item)).collect()),
            _ => Symbolic::Optional(TRUE, Symbolic::Nothing.into()),
        }
    }

    /// The value, if it is the same in every state.
    pub fn known(&self, symbolic: &Symbolic) -> Option<Value> {
        let present = |entries: &[Entry]| {
            let there = entries.iter().filter(|entry| entry.0 != FALSE);
            there
                .map(|(guard, item)| self.known(item).filter(|_| *guard == TRUE))
                .collect::<Option<Vec<_>>>()
        };
        match symbolic {
            Symbolic::Scalar(kind, node) => {
                self.graph.value(*node).map(|number| kind.value(number))
            }
            Symbolic::Optional(TRUE, _) => Some(Value::None),
            Symbolic::Optional(FALSE, inner) => self.known(inner),
            Symbolic::Nothing | Symbolic::Optional(..) => None,
            Symbolic::Tuple(parts) => {
                parts.iter().map(|part| self.known(part)).collect::<Option<_>>().map(Value::Tuple)
            }
            Symbolic::List(length, slots) => {
                let slots =
                    slots.get(..usize::try_from(self.graph.value(*length)?.to_integer()?).ok()?)?;
                slots.iter().map(|slot| self.known(slot)).collect::<Option<_>>().map(Value::List)
            }
            Symbolic::Filtered(entries) => present(entries).map(Value::list),
            Symbolic::Set(entries) => present(entries).map(Value::set),
        }
    }

    /// The value, where `None` is an error.
    pub(super) fn unwrap<'s>(&mut self, symbolic: &'s Symbolic) -> &'s Symbolic {
        let (none, inner) = symbolic.split();
        self.forbid(none);
        inner
    }

    pub(super) fn scalar(&mut self, symbolic: &Symbolic) -> NodeId {
        self.unwrap(symbolic).node().unwrap_or(FALSE)
    }

    pub(super) fn whole(&mut self, symbolic: &Symbolic) -> NodeId {
        let number = self.scalar(symbolic);
        let whole = self.graph.is_whole(number);
        self.ensure(whole);
        self.graph.with(Op::FloorDivide, number, 1)
    }

    pub(super) fn choose(&mut self, condition: NodeId, yes: &Symbolic, no: &Symbolic) -> Symbolic {
        match condition {
            TRUE => yes.clone(),
            FALSE => no.clone(),
            _ => self.first_of(&[(condition, yes.clone())], no),
        }
    }

    /// The first entry that is there, or else `otherwise`.
    pub(super) fn first_of(&mut self, entries: &[Entry], otherwise: &Symbolic) -> Symbolic {
        let options: Vec<&Symbolic> =
            entries.iter().map(|entry| &entry.1).chain([otherwise]).collect();
        self.merge(&options, &mut |graph, nodes| {
            let cases = entries
                .iter()
                .zip(nodes)
                .rev()
                .filter_map(|(entry, node)| Some((entry.0, (*node)?)));
            cases
                .fold(nodes[entries.len()], |rest, (guard, node)| {
                    Some(rest.map_or(node, |rest| graph.if_else(guard, node, rest)))
                })
                .unwrap_or(FALSE)
        })
    }

    /// The option at `index`; any of them, if that is out of range.
    pub(super) fn select(&mut self, index: NodeId, options: &[Symbolic]) -> Symbolic {
        let positions = self.graph.positions(index, options.len());
        if positions.len() <= 1 {
            return options[positions].first().cloned().unwrap_or(Symbolic::Nothing);
        }
        if options.len() > FEW_SETS && options.iter().all(Symbolic::is_set) {
            let case = |at: usize| (self.graph.with(Op::Equal, index, at), options[at].clone());
            let cases: Vec<Entry> = positions.map(case).collect();
            return self.one_set_of(&cases);
        }
        self.merge(&options.iter().collect::<Vec<_>>(), &mut |graph, nodes| {
            let any = nodes.iter().flatten().next().copied().unwrap_or(FALSE);
            graph.select(index, &nodes.iter().map(|node| node.unwrap_or(any)).collect::<Vec<_>>())
        })
    }

    /// The set that is there, of several of which at most one is. Unlike [`Self::merge`], this
    /// does not pair every set with every element, so a large table of neighbours stays linear.
    pub(super) fn one_set_of(&mut self, cases: &[Entry]) -> Symbolic {
        let mut guards = IndexMap::<Symbolic, NodeId, FxBuildHasher>::default();
        for (chosen, set) in cases {
            for (guard, item) in self.entries(set) {
                let (here, there) =
                    (self.graph.and(*chosen, guard), guards.entry(item).or_insert(FALSE));
                *there = self.graph.or(*there, here);
            }
        }
        Symbolic::Set(guards.into_iter().map(|(item, guard)| (guard, item)).collect())
    }

    /// Chooses among values of one type, part by part.
    fn merge(&mut self, options: &[&Symbolic], pick: Pick<'_>) -> Symbolic {
        const NOTHING: &Symbolic = &Symbolic::Nothing;
        self.work += options.len();
        let matters = |option: &&Symbolic| **option != Symbolic::Nothing;
        let Some(first) = options.iter().copied().find(matters) else { return Symbolic::Nothing };
        if options.iter().copied().filter(matters).all(|option| option == first) {
            return first.clone();
        }
        if options.iter().any(|option| matches!(option, Symbolic::Optional(..))) {
            let nones: Vec<_> =
                options.iter().map(|option| matters(option).then(|| option.split().0)).collect();
            let inner: Vec<_> = options.iter().map(|option| option.split().1).collect();
            return Symbolic::Optional(pick(self.graph, &nones), self.merge(&inner, pick).into());
        }
        match first {
            Symbolic::Scalar(kind, _) => Symbolic::Scalar(
                *kind,
                pick(self.graph, &options.iter().map(|option| option.node()).collect::<Vec<_>>()),
            ),
            Symbolic::Set(_) => {
                let mut guards: IndexMap<Symbolic, Vec<Option<NodeId>>, FxBuildHasher> =
                    IndexMap::default();
                let absent: Vec<_> =
                    options.iter().map(|option| matters(option).then_some(FALSE)).collect();
                for (at, option) in options.iter().enumerate() {
                    for (guard, item) in self.entries(option) {
                        let there = &mut guards.entry(item).or_insert_with(|| absent.clone())[at];
                        *there = Some(self.graph.or(there.unwrap_or(FALSE), guard));
                    }
                }
                Symbolic::Set(
                    guards
                        .into_iter()
                        .map(|(item, guards)| (pick(self.graph, &guards), item))
                        .collect(),
                )
            }
            _ => {
                let lists: Vec<_> = options.iter().map(|option| self.slots(option)).collect();
                let longest = lists.iter().map(|list| list.1.len()).max().unwrap_or(0);
                let slot = |at: usize| {
                    lists.iter().map(|list| list.1.get(at).unwrap_or(NOTHING)).collect::<Vec<_>>()
                };
                let slots: Rc<[Symbolic]> =
                    (0..longest).map(|at| self.merge(&slot(at), pick)).collect();
                if matches!(first, Symbolic::Tuple(_)) {
                    return Symbolic::Tuple(slots);
                }
                let lengths: Vec<_> = options
                    .iter()
                    .zip(&lists)
                    .map(|(option, list)| matters(option).then_some(list.0))
                    .collect();
                Symbolic::List(pick(self.graph, &lengths), slots)
            }
        }
    }

    pub(super) fn equal(&mut self, a: &Symbolic, b: &Symbolic) -> NodeId {
        self.work += 1;
        let ((a_none, a), (b_none, b)) = (a.split(), b.split());
        let same = match (a, b) {
            (Symbolic::Nothing, _) | (_, Symbolic::Nothing) => FALSE,
            (Symbolic::Scalar(_, a), Symbolic::Scalar(_, b)) => {
                self.graph.binary(Op::Equal, *a, *b)
            }
            (Symbolic::Set(_), _) => {
                let (within, around) = (self.subset(a, b), self.subset(b, a));
                self.graph.and(within, around)
            }
            _ => {
                let ((length, left), (other, right)) = (self.slots(a), self.slots(b));
                let mut same = self.graph.binary(Op::Equal, length, other);
                let length = if self.graph.value(other).is_some() { other } else { length };
                for (at, (x, y)) in left.iter().zip(&*right).enumerate() {
                    let (past, equal) =
                        (self.graph.with(Op::LessEqual, length, at), self.equal(x, y));
                    let holds = self.graph.or(past, equal);
                    same = self.graph.and(same, holds);
                }
                same
            }
        };
        if (a_none, b_none) == (FALSE, FALSE) {
            return same;
        }
        let (either, both) = (self.graph.or(a_none, b_none), self.graph.and(a_none, b_none));
        let present = self.graph.not(either);
        let same = self.graph.and(present, same);
        self.graph.or(both, same)
    }

    pub(super) fn contains(&mut self, entries: &[Entry], item: &Symbolic) -> NodeId {
        let mut found = FALSE;
        for (guard, other) in entries {
            let equal = self.equal(other, item);
            let here = self.graph.and(*guard, equal);
            found = self.graph.or(found, here);
            if found == TRUE {
                break;
            }
        }
        found
    }

    /// For each of `items`, whether it is in `collection`.
    pub(super) fn contains_each(&mut self, collection: &[Entry], items: &[Entry]) -> Vec<NodeId> {
        let (mut fixed, mut varying) =
            (rustc_hash::FxHashMap::<Value, NodeId>::default(), Vec::new());
        for entry in collection {
            match self.known(&entry.1) {
                Some(value) => {
                    let there = fixed.entry(value).or_insert(FALSE);
                    *there = self.graph.or(*there, entry.0);
                }
                None => varying.push(entry.clone()),
            }
        }
        let mut contains = |item: &Symbolic| match self.known(item) {
            Some(value) => {
                let elsewhere = self.contains(&varying, item);
                self.graph.or(fixed.get(&value).copied().unwrap_or(FALSE), elsewhere)
            }
            None => self.contains(collection, item),
        };
        items.iter().map(|entry| contains(&entry.1)).collect()
    }

    pub(super) fn subset(&mut self, a: &Symbolic, b: &Symbolic) -> NodeId {
        let (a, b) = (self.entries(a), self.entries(b));
        let found = self.contains_each(&b, &a);
        let holds: Vec<_> = a
            .iter()
            .zip(found)
            .map(|(entry, found)| self.graph.if_else(entry.0, found, TRUE))
            .collect();
        self.graph.fold(Op::And, holds)
    }

    /// Whether `a` comes before `b` in the order of values. `None` comes first.
    pub(super) fn before(&mut self, a: &Symbolic, b: &Symbolic) -> NodeId {
        self.work += 1;
        let ((a_none, a), (b_none, b)) = (a.split(), b.split());
        let before = match (a, b) {
            (Symbolic::Nothing, _) | (_, Symbolic::Nothing) => FALSE,
            (Symbolic::Scalar(_, a), Symbolic::Scalar(_, b)) => self.graph.less(*a, *b),
            _ => {
                let ((length, left), (other, right)) = (self.slots(a), self.slots(b));
                let (shorter, common) =
                    (self.graph.less(length, other), self.graph.binary(Op::Min, length, other));
                left.iter().zip(&*right).enumerate().rev().fold(shorter, |rest, (at, (x, y))| {
                    let (past, equal, before) = (
                        self.graph.with(Op::LessEqual, common, at),
                        self.equal(x, y),
                        self.before(x, y),
                    );
                    let undecided = self.graph.or(past, equal);
                    self.graph.if_else(undecided, rest, before)
                })
            }
        };
        let before = self.graph.or(a_none, before);
        self.graph.and_not(before, b_none)
    }

    /// When the value is `None`, or holds one at any depth, and so cannot be compared by size.
    pub(super) fn unordered(&mut self, symbolic: &Symbolic) -> NodeId {
        let (none, inner) = symbolic.split();
        self.entries(inner).iter().fold(none, |found, (guard, item)| {
            let inside = self.unordered(item);
            let inside = self.graph.and(*guard, inside);
            self.graph.or(found, inside)
        })
    }
}
