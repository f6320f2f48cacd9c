//! Which leaves of a cue each episode of a stretch of time has, worked out for all of them at once.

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
    /// In a window of one episode: for each literal, the edges that satisfy it.
    pub matches: Vec<Vec<(Node, Target)>>,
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
            matches: vec![Vec::new(); cue.literals.len()],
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
                            from.checked_sub(1)
                                .into_iter()
                                .for_each(|bit| window.changes.insert(bit));
                            window.matches[index]
                                .extend((first == last).then_some((node, span.edge.target)));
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
