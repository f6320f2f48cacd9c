//! Which leaves of a cue each episode of a stretch of time has, worked out for all of them at once.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::cue::Cue;
use super::store::{Episodes, Node, ROOT, Target, Time};

/// A set of a window's episodes. Bit 0 is its first.
#[derive(Clone)]
struct Bits(Vec<u64>);

impl Bits {
    fn has(&self, bit: u64) -> bool {
        self.0[bit as usize / 64] >> (bit % 64) & 1 != 0
    }

    fn insert(&mut self, bit: u64) {
        self.0[bit as usize / 64] |= 1 << (bit % 64);
    }

    /// Adds the members of `other` from `first` to `last`, and says whether there are any.
    fn absorb(&mut self, other: &Self, first: u64, last: u64) -> bool {
        let mut any = 0;
        for word in first / 64..=last / 64 {
            let (low, high) = (first.max(word * 64) % 64, last.min(word * 64 + 63) % 64);
            let members = other.0[word as usize] & u64::MAX << low & u64::MAX >> (63 - high);
            self.0[word as usize] |= members;
            any |= members;
        }
        any != 0
    }

    /// The highest member below `bit`.
    fn below(&self, bit: u64) -> Option<u64> {
        (0..=bit / 64).rev().find_map(|word| {
            let mask = if word == bit / 64 { (1 << (bit % 64)) - 1 } else { u64::MAX };
            Some(word * 64 + u64::from((self.0[word as usize] & mask).checked_ilog2()?))
        })
    }
}

pub struct Window {
    first: Time,
    /// For each literal that is a leaf, when it is satisfied.
    satisfied: Vec<Bits>,
    /// The episodes that differ from the next in an edge that matters.
    changes: Bits,
    /// For each literal: the edges that satisfy it at some time, and their first and last bits.
    edges: Vec<Vec<(Node, Target, [u64; 2])>>,
    /// When the root has the whole query, if the question has come up.
    whole: OnceCell<Option<Bits>>,
}

impl Window {
    /// An edge satisfies a literal while its parent satisfies every literal that leads to the
    /// literal's own part.
    pub fn new(cue: &Cue, episodes: &Episodes, first: Time, last: Time) -> Self {
        let none = Bits(vec![0; (last - first) as usize / 64 + 1]);
        let mut window = Self {
            first,
            satisfied: vec![none.clone(); cue.literals.len()],
            changes: none.clone(),
            edges: vec![Vec::new(); cue.literals.len()],
            whole: OnceCell::new(),
        };
        // For each other literal: the nodes that it leads to, and when.
        let mut reached = vec![FxHashMap::<Node, Bits>::default(); cue.literals.len()];
        for part in cue.order.iter().map(|&part| &cue.parts[part]) {
            let incoming = part.incoming.iter().map(|&index| std::mem::take(&mut reached[index]));
            let nodes = incoming.reduce(intersection).unwrap_or_else(|| {
                FxHashMap::from_iter([(ROOT, Bits(vec![u64::MAX; none.0.len()]))])
            });
            for &index in &part.outgoing {
                let literal = &cue.literals[index];
                let constant = Some(literal.value).filter(|value| !value.is_id());
                for (&node, when) in &nodes {
                    for span in episodes.during((node, literal.attr, constant), first, last) {
                        let (from, to) =
                            (span.first.max(first) - first, span.last.min(last) - first);
                        let bits = match (literal.to, span.edge.target) {
                            (Some(_), Target::Node(child)) => {
                                reached[index].entry(child).or_insert_with(|| none.clone())
                            }
                            _ => &mut window.satisfied[index],
                        };
                        if bits.absorb(when, from, to) {
                            window.changes.insert(to);
                            if from > 0 {
                                window.changes.insert(from - 1);
                            }
                            window.edges[index].push((node, span.edge.target, [from, to]));
                        }
                    }
                }
            }
        }
        window
    }

    pub fn satisfies(&self, leaf: usize, time: Time) -> bool {
        self.satisfied[leaf].has(time - self.first)
    }

    /// For each literal, the edges that satisfy it in some episode of the window.
    pub fn matches(&self) -> Vec<Vec<(Node, Target)>> {
        self.edges.iter().map(|edges| edges.iter().map(|it| (it.0, it.1)).collect()).collect()
    }

    /// False if no node has all of some part of the query, so that a graph match must fail.
    pub fn may_unify(&self, cue: &Cue, time: Time) -> bool {
        let whole = self.whole.get_or_init(|| self.when_whole(cue));
        whole.as_ref().is_some_and(|whole| whole.has(time - self.first))
    }

    fn when_whole(&self, cue: &Cue) -> Option<Bits> {
        let [none, all] = [0, u64::MAX].map(|word| Bits(vec![word; self.changes.0.len()]));
        // For each part: the nodes that have all of it, and when.
        let mut fit = vec![FxHashMap::<Node, Bits>::default(); cue.parts.len()];
        for &part in cue.order.iter().rev() {
            let wanted = cue.parts[part].outgoing.iter().filter(|&&it| !cue.literals[it].negative);
            let holders = wanted.map(|&index| {
                let mut holders = FxHashMap::default();
                for &(parent, target, [from, to]) in &self.edges[index] {
                    let when = match (cue.literals[index].to, target) {
                        (Some(below), Target::Node(child)) => fit[below].get(&child),
                        _ => Some(&all),
                    };
                    if let Some(when) = when {
                        holders
                            .entry(parent)
                            .or_insert_with(|| none.clone())
                            .absorb(when, from, to);
                    }
                }
                holders
            });
            let nodes = holders.reduce(intersection);
            fit[part] = nodes.unwrap_or_else(|| FxHashMap::from_iter([(ROOT, all.clone())]));
        }
        fit[0].remove(&ROOT)
    }

    /// The earliest episode of the window from which nothing that matters changes until `time`.
    pub fn same_since(&self, time: Time) -> Time {
        self.first + self.changes.below(time - self.first).map_or(0, |bit| bit + 1)
    }
}

fn intersection(mut a: FxHashMap<Node, Bits>, b: FxHashMap<Node, Bits>) -> FxHashMap<Node, Bits> {
    a.retain(|node, bits| {
        let Some(other) = b.get(node) else { return false };
        bits.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word &= other);
        true
    });
    a
}
