//! All episodes as one graph, each of whose edges holds for spans of time (Derbinsky and Laird, 2009).

use rustc_hash::{FxHashMap, FxHashSet};

use super::timeline::Timeline;
use crate::semantic::Lti;
use crate::symbols::Value;

/// The number of an episode, from 1.
pub type Time = u64;
pub type SpanId = u32;
/// What stands for an identifier. Once the identifier has gone, it can stand for another.
pub type Node = u32;

pub const ROOT: Node = 0;
/// The end of a span that still holds.
pub const OPEN: Time = Time::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// Pinned.
    Const(Value),
    Node(Node),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub parent: Node,
    pub attr: Value,
    pub target: Target,
}

/// What one element of a cue asks of a node: an attribute with a constant, or with any node.
pub type Slot = (Node, Value, Option<Value>);

impl Edge {
    fn slot(self) -> Slot {
        let value = if let Target::Const(value) = self.target { Some(value) } else { None };
        (self.parent, self.attr, value)
    }
}

/// Empty, with `last` before `first`, if its edge came and went between two episodes.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub edge: Edge,
    pub first: Time,
    pub last: Time,
    /// The long-term object that the target was an instance of, or 0.
    pub object: Lti,
}

/// How much a file has.
pub struct Saved {
    pub episodes: Time,
    pub spans: usize,
    /// Those of them that have changed since.
    pub altered: FxHashSet<SpanId>,
}

#[derive(Default)]
pub struct Episodes {
    /// The number of the latest.
    pub count: Time,
    pub spans: Vec<Span>,
    /// For each node after the root: the parent and attribute that it was made for.
    pub homes: Vec<(Node, Value)>,
    all: Timeline,
    slots: FxHashMap<Slot, Timeline>,
    /// The latest span of each edge between nodes.
    links: FxHashMap<Edge, SpanId>,
    pub saved: Option<Saved>,
}

impl Episodes {
    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        64 * self.spans.capacity() + 96 * self.slots.capacity() + 24 * self.links.capacity()
    }

    /// The span's target is a known node or the next one, and no span starts later.
    pub fn push(&mut self, span: Span) -> SpanId {
        let (id, edge) = (self.spans.len() as SpanId, span.edge);
        self.spans.push(span);
        self.all.push(id, &self.spans);
        self.slots.entry(edge.slot()).or_default().push(id, &self.spans);
        if let Target::Node(node) = edge.target {
            self.links.insert(edge, id);
            self.homes.extend((node == self.next_node()).then_some((edge.parent, edge.attr)));
        }
        id
    }

    pub fn next_node(&self) -> Node {
        self.homes.len() as Node + 1
    }

    /// Makes an edge hold from the next episode on. Also says whether it was to hold already.
    pub fn open(&mut self, edge: Edge, object: Lti) -> (SpanId, bool) {
        let latest = match edge.target {
            Target::Node(_) => self.links.get(&edge).copied(),
            Target::Const(_) => self.slots.get(&edge.slot()).and_then(Timeline::last),
        };
        match latest.map(|id| (id, self.spans[id as usize])) {
            Some((id, span)) if span.last == OPEN => (id, true),
            Some((id, span)) if (span.last, span.object) == (self.count, object) => {
                self.alter(id).last = OPEN;
                (id, false)
            }
            _ => (self.push(Span { edge, first: self.count + 1, last: OPEN, object }), false),
        }
    }

    /// Ends a span with the latest episode. Its target may have been linked to an object meanwhile.
    pub fn close(&mut self, id: SpanId, object: Lti) {
        let last = self.count;
        let span = self.alter(id);
        (span.last, span.object) = (last, object);
    }

    pub fn close_all(&mut self) {
        for id in self.all.during(OPEN, OPEN, &self.spans).collect::<Vec<_>>() {
            self.close(id, self.spans[id as usize].object);
        }
    }

    fn alter(&mut self, id: SpanId) -> &mut Span {
        if let Some(saved) = self.saved.as_mut().filter(|saved| (id as usize) < saved.spans) {
            saved.altered.insert(id);
        }
        &mut self.spans[id as usize]
    }

    /// The slot's spans that hold at some time from `first` to `last`.
    pub fn during(&self, slot: Slot, first: Time, last: Time) -> impl Iterator<Item = &Span> {
        let ids = self.slots.get(&slot).map(|timeline| timeline.during(first, last, &self.spans));
        ids.into_iter().flatten().map(|id| &self.spans[id as usize])
    }

    /// The edges of an episode, each after one that leads to its parent.
    pub fn episode(&self, time: Time) -> Option<Vec<Span>> {
        (1..=self.count).contains(&time).then_some(())?;
        let holding = self.all.during(time, time, &self.spans);
        let mut holding: Vec<Span> = holding.map(|id| self.spans[id as usize]).collect();
        holding.sort_by_key(|span| span.edge.parent);
        let children = |node: Node| {
            let first = holding.partition_point(|span| span.edge.parent < node);
            holding[first..].iter().take_while(move |span| span.edge.parent == node)
        };
        let mut episode: Vec<Span> = children(ROOT).copied().collect();
        let (mut seen, mut next) = (FxHashSet::from_iter([ROOT]), 0);
        while let Some(span) = episode.get(next) {
            if let Target::Node(node) = span.edge.target
                && seen.insert(node)
            {
                episode.extend(children(node));
            }
            next += 1;
        }
        Some(episode)
    }
}
