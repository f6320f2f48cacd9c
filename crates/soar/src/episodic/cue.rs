//! A query and its negative query, as one graph without cycles.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::memory::{Memory, WmeId};
use crate::symbols::{Id, Value};

/// One element of a cue.
pub struct Literal {
    pub wme: WmeId,
    /// The part that it hangs from.
    pub from: usize,
    pub attr: Value,
    pub value: Value,
    /// The part that it leads to; none for a leaf, which is a constant or an empty identifier.
    pub to: Option<usize>,
    pub negative: bool,
}

/// An identifier that has elements, with the indices of their literals and of those that lead to it.
#[derive(Default)]
pub struct Part {
    pub incoming: Vec<usize>,
    pub outgoing: Vec<usize>,
}

pub struct Cue {
    /// Depth first.
    pub literals: Vec<Literal>,
    /// Part 0 is the root of both queries.
    pub parts: Vec<Part>,
    /// The parts, each after all that lead to it.
    pub order: Vec<usize>,
}

/// An identifier that is being read.
struct Visit {
    id: Id,
    part: usize,
    unread: std::vec::IntoIter<WmeId>,
    /// How many literals there were once the one that leads here had been made.
    literals: usize,
}

impl Cue {
    /// As in Soar, an element that closes a cycle is left out, and so is one that leads only to such.
    pub fn read(query: Id, negative: Option<Id>, memory: &Memory) -> Self {
        let (mut literals, mut order, mut parts) = (Vec::new(), Vec::new(), 1);
        let mut finished = FxHashMap::<Id, usize>::default();
        let mut path: FxHashSet<Id> = negative.into_iter().chain([query]).collect();
        let mut barren = FxHashSet::default();
        let visit = |id: Id, part: usize, literals: usize| {
            let unread = memory.elements(id).collect::<Vec<_>>().into_iter();
            Visit { id, part, unread, literals }
        };
        let roots = [Some((query, false)), negative.map(|id| (id, true))];
        for (root, negative) in roots.into_iter().flatten() {
            let mut visits = vec![visit(root, 0, 0)];
            while let Some(current) = visits.last_mut() {
                let from = current.part;
                let Some(wme) = current.unread.next() else {
                    if from != 0 {
                        path.remove(&current.id);
                        if literals.len() == current.literals {
                            literals.pop();
                            parts -= 1;
                            barren.insert(current.id);
                        } else {
                            finished.insert(current.id, from);
                            order.push(from);
                        }
                    }
                    visits.pop();
                    continue;
                };
                if from == 0 {
                    barren.clear();
                }
                let [_, attr, value] = memory.wmes[wme].element.fields;
                let mut literal = Literal { wme, from, attr, value, to: None, negative };
                match value.id() {
                    Some(id) if path.contains(&id) || barren.contains(&id) => continue,
                    Some(id) if memory.elements(id).next().is_some() => {
                        literal.to = finished.get(&id).copied().or_else(|| {
                            path.insert(id);
                            visits.push(visit(id, parts, literals.len() + 1));
                            parts += 1;
                            Some(parts - 1)
                        });
                    }
                    _ => {}
                }
                literals.push(literal);
            }
        }
        order.push(0);
        order.reverse();
        let mut parts: Vec<Part> = (0..parts).map(|_| Part::default()).collect();
        for (index, literal) in literals.iter().enumerate() {
            parts[literal.from].outgoing.push(index);
            literal.to.into_iter().for_each(|to| parts[to].incoming.push(index));
        }
        Self { literals, parts, order }
    }

    pub fn leaves(&self) -> impl Iterator<Item = (usize, &Literal)> {
        self.literals.iter().enumerate().filter(|(_, literal)| literal.to.is_none())
    }
}
