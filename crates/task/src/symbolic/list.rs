//! Lists and sets whose length depends on the state.

use std::rc::Rc;

use polya_model::Value;

use super::value::Entry;
use super::{Executor, Result, Symbolic};
use crate::graph::{FALSE, NodeId, Op, TRUE};

impl Executor<'_> {
    pub(super) fn list_of(&mut self, items: Vec<Symbolic>) -> Symbolic {
        Symbolic::List(self.graph.constant(items.len()), items.into())
    }

    /// The elements in storage order, each with when it is there. A scalar has none.
    pub(super) fn entries(&mut self, collection: &Symbolic) -> Vec<Entry> {
        let mut entries = match collection {
            Symbolic::Tuple(parts) => parts.iter().map(|part| (TRUE, part.clone())).collect(),
            Symbolic::Filtered(entries) | Symbolic::Set(entries) => entries.to_vec(),
            Symbolic::List(length, slots) => {
                let mut there = |at: usize| {
                    let at = self.graph.constant(at);
                    self.graph.less(at, *length)
                };
                slots.iter().enumerate().map(|(at, slot)| (there(at), slot.clone())).collect()
            }
            _ => Vec::new(),
        };
        self.work += entries.len();
        entries.retain(|entry| entry.0 != FALSE);
        entries
    }

    /// The elements in the order that a loop meets them. `None` is an error.
    pub(super) fn ordered(&mut self, collection: &Symbolic) -> Vec<Entry> {
        let collection = self.unwrap(collection);
        let entries = self.entries(collection);
        if !matches!(collection, Symbolic::Set(_)) {
            return entries;
        }
        let keys: Vec<_> = entries.iter().map(|entry| entry.1.clone()).collect();
        let sorted = self.sort(entries, &keys);
        self.entries(&sorted)
    }

    /// A collection's length and slots.
    pub(super) fn slots(&mut self, collection: &Symbolic) -> (NodeId, Rc<[Symbolic]>) {
        match collection {
            Symbolic::List(length, slots) => (*length, slots.clone()),
            Symbolic::Tuple(parts) => (self.graph.constant(parts.len()), parts.clone()),
            _ => {
                let entries = self.ordered(collection);
                let mut length = FALSE;
                let mut next = |entry: &Entry| {
                    let after = self.graph.binary(Op::Add, length, entry.0);
                    std::mem::replace(&mut length, after)
                };
                let positions: Vec<NodeId> = entries.iter().map(&mut next).collect();
                (length, self.scatter(&entries, &positions))
            }
        }
    }

    /// Slots that hold each entry at its position.
    fn scatter(&mut self, entries: &[Entry], positions: &[NodeId]) -> Rc<[Symbolic]> {
        let mut candidates = vec![Vec::new(); entries.len()];
        for ((guard, item), &position) in entries.iter().zip(positions) {
            for at in self.graph.positions(position, entries.len()) {
                let here = self.graph.with(Op::Equal, position, at);
                candidates[at].push((self.graph.and(*guard, here), item.clone()));
            }
        }
        candidates.iter().map(|entries| self.first_of(entries, &Symbolic::Nothing)).collect()
    }

    /// A stable sort of `entries` by `keys`.
    pub(super) fn sort(&mut self, entries: Vec<Entry>, keys: &[Symbolic]) -> Symbolic {
        if let Some(keys) = keys.iter().map(|key| self.known(key)).collect::<Option<Vec<Value>>>() {
            let mut keyed: Vec<_> = keys.into_iter().zip(entries).collect();
            keyed.sort_by(|a, b| a.0.cmp(&b.0));
            return Symbolic::Filtered(keyed.into_iter().map(|pair| pair.1).collect());
        }
        let mut ranks = vec![FALSE; entries.len()];
        for later in 0..entries.len() {
            for earlier in 0..later {
                let swapped = self.before(&keys[later], &keys[earlier]);
                let (behind, ahead) = (
                    self.graph.and(entries[later].0, swapped),
                    self.graph.and_not(entries[earlier].0, swapped),
                );
                ranks[earlier] = self.graph.binary(Op::Add, ranks[earlier], behind);
                ranks[later] = self.graph.binary(Op::Add, ranks[later], ahead);
            }
        }
        let length = self.graph.fold(Op::Add, entries.iter().map(|entry| entry.0));
        Symbolic::List(length, self.scatter(&entries, &ranks))
    }

    /// Stops work that grows with the square of `count` before it passes the limits.
    pub(super) fn afford_pairs(&mut self, entries: &[Entry]) -> Result<()> {
        let varying = entries.iter().filter(|entry| self.known(&entry.1).is_none()).count();
        Ok(self.budget.afford(varying * entries.len() * 512)?)
    }

    pub(super) fn set_of(&mut self, entries: Vec<Entry>) -> Symbolic {
        let (mut fixed, mut varying) =
            (std::collections::BTreeMap::<Value, Entry>::new(), Vec::new());
        for (guard, item) in entries {
            match self.known(&item) {
                Some(value) => {
                    let there = &mut fixed.entry(value).or_insert((FALSE, item)).0;
                    *there = self.graph.or(*there, guard);
                }
                None => varying.push((guard, item)),
            }
        }
        let mut set: Vec<Entry> = fixed.into_values().collect();
        for (guard, item) in varying {
            let repeated = self.contains(&set, &item);
            set.push((self.graph.and_not(guard, repeated), item));
        }
        Symbolic::Set(set.into())
    }

    /// A list of `length` elements, at most `most`, with `element` giving each by position.
    pub(super) fn generate(
        &mut self,
        length: NodeId,
        most: usize,
        mut element: impl FnMut(&mut Self, usize) -> Symbolic,
    ) -> Symbolic {
        let most = self.graph.positions(length, most + 1).end - 1;
        // The true length never passes the slots; saying so keeps later bounds tight.
        let length = self.graph.with(Op::Min, length, most);
        Symbolic::List(length, (0..most).map(|at| element(self, at)).collect())
    }

    /// Where an index, perhaps negative, points in a list of this length.
    fn wrapped(&mut self, index: NodeId, length: NodeId) -> NodeId {
        let (negative, from_end) =
            (self.graph.less(index, FALSE), self.graph.binary(Op::Add, index, length));
        self.graph.if_else(negative, from_end, index)
    }

    /// The position that `index` names. It is an error if there is none.
    pub(super) fn position(&mut self, index: &Symbolic, length: NodeId) -> NodeId {
        let index = self.whole(index);
        let position = self.wrapped(index, length);
        let inside = match self.graph.value(index) {
            Some(index) if index.numerator() < 0 => {
                let short = self.graph.with(
                    Op::LessEqual,
                    length,
                    usize::try_from(-index.numerator() - 1).unwrap_or(0),
                );
                self.graph.not(short)
            }
            _ => {
                let (above, below) = (
                    self.graph.binary(Op::LessEqual, FALSE, position),
                    self.graph.less(position, length),
                );
                self.graph.and(above, below)
            }
        };
        self.ensure(inside);
        position
    }

    pub(super) fn index(&mut self, list: &Symbolic, index: &Symbolic) -> Symbolic {
        let list = self.unwrap(list);
        let (length, slots) = self.slots(list);
        let position = self.position(index, length);
        self.select(position, &slots)
    }

    pub(super) fn concat(&mut self, a: &Symbolic, b: &Symbolic) -> Symbolic {
        let ((first, left), (second, right)) = (self.slots(a), self.slots(b));
        let length = self.graph.binary(Op::Add, first, second);
        self.generate(length, left.len() + right.len(), |executor, at| {
            let position = executor.graph.constant(at);
            let (in_left, offset) = (
                executor.graph.less(position, first),
                executor.graph.binary(Op::Subtract, position, first),
            );
            let other =
                if in_left == TRUE { Symbolic::Nothing } else { executor.select(offset, &right) };
            executor.choose(in_left, left.get(at).unwrap_or(&Symbolic::Nothing), &other)
        })
    }

    pub(super) fn slice(
        &mut self,
        list: &Symbolic,
        start: &Symbolic,
        stop: &Symbolic,
        step: i32,
    ) -> Symbolic {
        let (length, slots) = self.slots(list);
        let (lowest, highest) = if step > 0 {
            (FALSE, length)
        } else {
            (self.graph.constant(-1), self.graph.with(Op::Add, length, -1))
        };
        let mut bound = |bound: &Symbolic, missing: NodeId| {
            let (none, index) = bound.split();
            let given = self.graph.not(none);
            let index = self
                .under(given, |executor| Ok(executor.whole(index)))
                .ok()
                .flatten()
                .unwrap_or(FALSE);
            let index = self.wrapped(index, length);
            let index = self.graph.binary(Op::Min, index, highest);
            let index = self.graph.binary(Op::Max, index, lowest);
            self.graph.if_else(none, missing, index)
        };
        let (from, to) = if step > 0 { (lowest, highest) } else { (highest, lowest) };
        let (first, end) = (bound(start, from), bound(stop, to));
        let stride = self.graph.constant(step);
        let count = self.count_steps(first, end, stride);
        // The last few elements are at most that many, which intervals alone cannot see.
        let tail = start
            .node()
            .filter(|_| step > 0 && start.split().0 == FALSE)
            .map(|start| self.graph.bounds(start));
        let tail = tail
            .filter(|start| start.high.is_some_and(|high| high.numerator() < 0))
            .and_then(|start| start.low);
        let most = tail.map_or(slots.len(), |low| {
            slots.len().min(low.floor().numerator().unsigned_abs() as usize)
        });
        self.generate(count, most, |executor, at| {
            let offset = executor.graph.with(Op::Multiply, stride, at);
            let position = executor.graph.binary(Op::Add, first, offset);
            executor.select(position, &slots)
        })
    }

    /// The length of `range(start, stop, step)`.
    pub(super) fn count_steps(&mut self, start: NodeId, stop: NodeId, step: NodeId) -> NodeId {
        let count = if step == TRUE {
            self.graph.binary(Op::Subtract, stop, start)
        } else {
            let back = self.graph.binary(Op::Subtract, start, stop);
            let negated = self.graph.binary(Op::FloorDivide, back, step);
            let count = self.graph.binary(Op::Subtract, FALSE, negated);
            // A whole step covers at least one, which bounds the count even if the step varies.
            let ahead = self.graph.binary(Op::Subtract, stop, start);
            let distance = self.graph.binary(Op::Max, back, ahead);
            if self.graph.value(step).is_some() {
                count
            } else {
                self.graph.binary(Op::Min, count, distance)
            }
        };
        self.graph.with(Op::Max, count, 0)
    }

    /// The list without the element at `position`.
    pub(super) fn without(
        &mut self,
        length: NodeId,
        slots: &[Symbolic],
        position: NodeId,
    ) -> Symbolic {
        let shorter = self.graph.with(Op::Add, length, -1);
        let remaining = self.graph.with(Op::Max, shorter, 0);
        self.generate(remaining, slots.len().saturating_sub(1), |executor, at| {
            let moved = if position == shorter {
                FALSE
            } else {
                executor.graph.with(Op::LessEqual, position, at)
            };
            executor.choose(moved, &slots[at + 1], &slots[at])
        })
    }

    pub(super) fn insert(&mut self, list: &Symbolic, index: NodeId, item: &Symbolic) -> Symbolic {
        let (length, slots) = self.slots(list);
        let position = self.wrapped(index, length);
        let position = self.graph.binary(Op::Min, position, length);
        let (position, longer) =
            (self.graph.with(Op::Max, position, 0), self.graph.with(Op::Add, length, 1));
        self.generate(longer, slots.len() + 1, |executor, at| {
            let (here, reached) = (
                executor.graph.with(Op::Equal, position, at),
                executor.graph.with(Op::LessEqual, position, at),
            );
            let slot = |at: Option<usize>| {
                at.and_then(|at| slots.get(at)).cloned().unwrap_or(Symbolic::Nothing)
            };
            executor.first_of(
                &[(here, item.clone()), (reached, slot(at.checked_sub(1)))],
                &slot(Some(at)),
            )
        })
    }
}
