//! Between symbolic values and the cells that hold them.

use polya_base::Number;
use polya_model::Domain;

use super::{Executor, Symbolic};
use crate::graph::{Bounds, CellId, FALSE, Node, NodeId, Op, TRUE};
use crate::storage::{Storage, blank};

impl Executor<'_> {
    pub(super) fn load(&mut self, storage: &Storage) -> Symbolic {
        match storage {
            Storage::Never => Symbolic::truth(FALSE),
            Storage::Scalar(kind, cell) => Symbolic::Scalar(*kind, *cell),
            Storage::Nullable(kind, cell, none) => Symbolic::Optional(
                self.graph.with(Op::Equal, *cell, *none),
                Symbolic::Scalar(*kind, *cell).into(),
            ),
            Storage::Position(ty, cell) => {
                let members = self.members(*ty);
                let member = self.select(*cell, &members);
                if !members.is_empty() {
                    self.tables.positions.insert((*ty, member.clone()), *cell);
                }
                member
            }
            Storage::Optional(present, inner) => {
                Symbolic::Optional(self.graph.not(*present), self.load(inner).into())
            }
            Storage::Tuple(parts) => {
                Symbolic::Tuple(parts.iter().map(|part| self.load(part)).collect())
            }
            Storage::List(length, slots) => {
                Symbolic::List(*length, slots.iter().map(|slot| self.load(slot)).collect())
            }
            Storage::Set(members) => Symbolic::Set(
                members.iter().map(|(member, cell)| (*cell, self.lift(member))).collect(),
            ),
        }
    }

    /// A value about which nothing is known but that it is one of `domain`'s.
    pub fn unknown(&mut self, domain: &Domain) -> Option<Symbolic> {
        let graph = &mut *self.graph;
        let mut cell = |bounds| {
            Some(graph.insert(Node::Unknown(graph.len() as u32), Bounds { whole: true, ..bounds }))
        };
        let storage = Storage::new(self.model, &self.runs, domain, &mut cell)?;
        Some(self.load(&storage))
    }

    /// Whether a variable of this domain may hold `value`; if `listed`, ranges are of integers.
    pub(super) fn admits(&mut self, domain: &Domain, value: &Symbolic, listed: bool) -> NodeId {
        let (none, inner) = value.split();
        let number = inner.node().unwrap_or(FALSE);
        let holds = match domain {
            Domain::Optional(domain) => {
                let admitted = self.admits(domain, inner, listed);
                return self.graph.or(none, admitted);
            }
            _ if *inner == Symbolic::Nothing => TRUE,
            Domain::Bool | Domain::Number(_) => TRUE,
            Domain::Int => self.graph.is_whole(number),
            Domain::Range(low, high, _) => {
                let (within, whole) = (
                    self.graph.within(number, *low, *high),
                    if listed { self.graph.is_whole(number) } else { TRUE },
                );
                self.graph.and(within, whole)
            }
            Domain::Member(ty) => self.rank(*ty, inner).0,
            Domain::Tuple(parts) => {
                let slots = self.slots(inner).1;
                let holds: Vec<_> = parts
                    .iter()
                    .zip(&*slots)
                    .map(|(part, slot)| self.admits(part, slot, listed))
                    .collect();
                self.graph.fold(Op::And, holds)
            }
            Domain::Set(element) => self.admits_elements(element, inner, true),
            Domain::List(element, most) => {
                let length = self.slots(inner).0;
                let (fits, elements) = (
                    self.graph.with(Op::LessEqual, length, most.unwrap_or(Number::ZERO)),
                    self.admits_elements(element, inner, listed),
                );
                self.graph.and(fits, elements)
            }
        };
        self.graph.and_not(holds, none)
    }

    fn admits_elements(&mut self, element: &Domain, collection: &Symbolic, listed: bool) -> NodeId {
        self.entries(collection).iter().fold(TRUE, |all, (guard, item)| {
            let admitted = self.admits(element, item, listed);
            let holds = self.graph.if_else(*guard, admitted, TRUE);
            self.graph.and(all, holds)
        })
    }

    /// The assignments that put `value` in `storage` when it is `present`, and blanks otherwise.
    pub(super) fn store(
        &mut self,
        storage: &Storage,
        value: &Symbolic,
        present: NodeId,
        effects: &mut Vec<(CellId, NodeId)>,
    ) {
        let (none, inner) = value.split();
        let mut assign = |executor: &mut Self, cell: NodeId, value: Option<NodeId>| {
            let blank = executor.graph.constant(blank(executor.graph.bounds(cell)));
            let value = executor.graph.if_else(present, value.unwrap_or(blank), blank);
            if let (&Node::Cell(id), true) = (&executor.graph[cell], value != cell) {
                effects.push((id, value));
            }
        };
        match storage {
            Storage::Never => {}
            Storage::Scalar(_, cell) => assign(self, *cell, inner.node()),
            Storage::Nullable(_, cell, spare) => {
                let spare = self.graph.constant(*spare);
                let value = self.graph.if_else(none, spare, inner.node().unwrap_or(spare));
                assign(self, *cell, Some(value));
            }
            Storage::Position(ty, cell) => {
                let position = self.rank(*ty, inner).1;
                assign(self, *cell, Some(position));
            }
            Storage::Set(members) => {
                let wanted: Vec<_> =
                    members.iter().map(|member| (TRUE, self.lift(&member.0))).collect();
                let entries = self.entries(inner);
                for (member, found) in members.iter().zip(self.contains_each(&entries, &wanted)) {
                    assign(self, member.1, Some(found));
                }
            }
            Storage::Optional(flag, storage) => {
                let there = self.graph.not(none);
                assign(self, *flag, Some(there));
                let present = self.graph.and(present, there);
                self.store(storage, inner, present, effects);
            }
            Storage::Tuple(parts) | Storage::List(_, parts) => {
                let (length, slots) = self.slots(inner);
                if let Storage::List(cell, _) = storage {
                    assign(self, *cell, Some(length));
                }
                for (at, part) in parts.iter().enumerate() {
                    let past = self.graph.with(Op::LessEqual, length, at);
                    let present = self.graph.and_not(present, past);
                    self.store(part, slots.get(at).unwrap_or(&Symbolic::Nothing), present, effects);
                }
            }
        }
    }
}
