//! From the changes to working memory to the next episode.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::store::{Edge, Episodes, Node, ROOT, SpanId, Target};
use crate::memory::{Memory, WmeId};
use crate::rule::VALUE;
use crate::semantic::Lti;
use crate::symbols::{Id, Symbols, Value};

/// An identifier that is part of the latest episode.
struct Held {
    node: Node,
    /// How many recorded elements lead to it.
    links: u32,
}

#[derive(Clone, Copy)]
struct Recorded {
    span: SpanId,
    child: Option<Id>,
}

/// Its work for an episode is in proportion to what has changed since the last.
#[derive(Default)]
pub struct Encoder {
    held: FxHashMap<Id, Held>,
    recorded: FxHashMap<WmeId, Recorded>,
    /// For a span that several equal elements keep open: how many, less one.
    repeats: FxHashMap<SpanId, u32>,
    /// The nodes that stand for nothing now, by their homes. Using them again keeps the graph small,
    /// and lets a structure that is replaced by an equal one keep its spans.
    free: FxHashMap<(Node, Value), Vec<Node>>,
    added: FxHashSet<WmeId>,
    removed: Vec<(Recorded, Lti)>,
}

impl Encoder {
    /// The next episode will be made from all of working memory.
    pub fn new(top: Id, memory: &Memory, episodes: &mut Episodes) -> Self {
        episodes.close_all();
        let mut encoder = Self::default();
        encoder.held.insert(top, Held { node: ROOT, links: 1 });
        encoder.added.extend(memory.elements(top));
        for (index, &home) in episodes.homes.iter().enumerate().rev() {
            encoder.free.entry(home).or_default().push(index as Node + 1);
        }
        encoder
    }

    /// Before the memory's changes are flushed.
    #[cold]
    pub fn observe(&mut self, memory: &Memory, symbols: &Symbols) {
        for (wme, is_added) in memory.changes() {
            let [owner, _, value] = memory.wmes[wme].element.fields;
            if !is_added {
                self.added.remove(&wme);
                self.removed
                    .extend(self.recorded.remove(&wme).map(|it| (it, symbols.long_term(value))));
            } else if owner.id().is_some_and(|id| self.held.contains_key(&id)) {
                self.added.insert(wme);
            }
        }
    }

    pub fn record(
        &mut self,
        episodes: &mut Episodes,
        exclusions: &[Value],
        memory: &Memory,
        symbols: &mut Symbols,
    ) {
        // What is still in working memory may only have moved, so it keeps its node for now.
        let mut unlinked = Vec::new();
        for (recorded, object) in std::mem::take(&mut self.removed) {
            match self.close(recorded, object, episodes) {
                Some(id) if memory.levels.is_lost(id) => self.release(id, episodes),
                id => unlinked.extend(id),
            }
        }
        let mut added: Vec<WmeId> = self.added.drain().collect();
        added.sort_unstable_by_key(|&wme| memory.wmes[wme].element.timetag);
        let mut open = VecDeque::from(added);
        while let Some(wme) = open.pop_front() {
            let element = memory.wmes[wme].element;
            let [owner, attr, value] = element.fields;
            let parent = owner.id().and_then(|id| self.held.get(&id)).map(|held| held.node);
            let is_wanted = element.timetag != 0 && !attr.is_id() && !exclusions.contains(&attr);
            let Some(parent) = parent.filter(|_| is_wanted && !self.recorded.contains_key(&wme))
            else {
                continue;
            };
            let is_proposal = element.acceptable && value.is_id();
            let attr = if is_proposal { symbols.pinned("operator*") } else { symbols.pin(attr) };
            let target = value.id().map_or(Target::Const(symbols.pin(value)), |id| {
                let held = self.held.entry(id).or_insert_with(|| {
                    let newest_first: Vec<WmeId> = memory.elements(id).collect();
                    open.extend(newest_first.into_iter().rev());
                    let free = self.free.get_mut(&(parent, attr)).and_then(Vec::pop);
                    Held { node: free.unwrap_or(episodes.next_node()), links: 0 }
                });
                held.links += 1;
                Target::Node(held.node)
            });
            let (span, repeats) =
                episodes.open(Edge { parent, attr, target }, symbols.long_term(value));
            if repeats {
                *self.repeats.entry(span).or_default() += 1;
            }
            self.recorded.insert(wme, Recorded { span, child: value.id() });
        }
        while let Some(id) = unlinked.pop() {
            if self.held.get(&id).is_some_and(|held| held.links == 0) {
                self.release(id, episodes);
                for wme in memory.elements(id) {
                    let object = symbols.long_term(memory.wmes[wme].element.fields[VALUE]);
                    let recorded = self.recorded.remove(&wme);
                    unlinked.extend(recorded.and_then(|it| self.close(it, object, episodes)));
                }
            }
        }
        episodes.count += 1;
    }

    /// Returns the element's value if nothing else leads to it.
    fn close(&mut self, recorded: Recorded, object: Lti, episodes: &mut Episodes) -> Option<Id> {
        match self.repeats.remove(&recorded.span) {
            None => episodes.close(recorded.span, object),
            Some(count) => self.repeats.extend((count > 1).then(|| (recorded.span, count - 1))),
        }
        let held = self.held.get_mut(&recorded.child?)?;
        held.links -= 1;
        recorded.child.filter(|_| held.links == 0)
    }

    fn release(&mut self, id: Id, episodes: &Episodes) {
        if let Some(Held { node, .. }) = self.held.remove(&id) {
            self.free.entry(episodes.homes[node as usize - 1]).or_default().push(node);
        }
    }
}
