//! Two Models taking the same steps, by their interpreters.

use indexmap::IndexSet;
use polya_base::{Budget, Limit, Number, Progress};
use polya_model::State;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::signature::{Signature, same_cost};
use crate::graph::{Move, Node, Walker};

/// Where one side may be, each with its cost above the cheapest. There is more than one only
/// if there are several starts, and no shared state by which to pair them with the other's.
pub type Belief = Vec<(Node, Number)>;
pub type Pair = [Belief; 2];

/// What one side makes of a step, or of the question whether it is at a goal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    /// At this cost; of a goal, the cost above the belief's cheapest.
    Yes(Number),
    No,
    Error,
}

pub enum Event {
    Both(Pair, [Number; 2]),
    Neither,
    /// Legal in one only, where it changes nothing.
    Idle([Reply; 2]),
    Replies([Reply; 2]),
    /// These slots, of these states, should be equal.
    Effect([usize; 2], [State; 2]),
}

pub struct Root {
    pub pair: Pair,
    /// Positions among each side's initial states, if each has just one here.
    pub starts: Option<[usize; 2]>,
}

/// A way to a pair of states, where the last letter, or else the goal, tells the two apart.
#[derive(Clone)]
pub struct Trace {
    pub root: usize,
    pub letters: Vec<usize>,
}

#[derive(Default)]
pub struct Walk {
    pub found: Option<Trace>,
    /// The first idle step, which is not worth stopping for.
    pub idle: Option<Trace>,
    pub states: u64,
    pub limit: Option<Limit>,
}

/// The tree of a breadth-first search, whose first nodes are the roots.
pub struct Parents(pub Vec<Option<(u32, u32)>>);

impl Parents {
    pub fn trace(&self, mut node: usize, last: Option<usize>) -> Trace {
        let mut letters = Vec::from_iter(last);
        while let Some((parent, letter)) = self.0[node] {
            letters.push(letter as usize);
            node = parent as usize;
        }
        letters.reverse();
        Trace { root: node, letters }
    }
}

pub struct Product<'a> {
    pub signature: &'a Signature<'a>,
    pub walkers: [Walker<'a>; 2],
    pub roots: Vec<Root>,
    /// A side, and a legal start of it that the other lacks.
    pub lone_start: Option<(usize, State)>,
    pub budget: &'a Budget,
}

impl<'a> Product<'a> {
    pub fn new(signature: &'a Signature<'a>, budget: &'a Budget) -> Result<Self, Limit> {
        let walkers = signature.models.map(|model| Walker::new(model, budget));
        let starts = [walkers[0].starts()?, walkers[1].starts()?];
        let belief = |starts: &[(usize, Node)]| -> Belief {
            starts.iter().map(|start| (start.1.clone(), Number::ZERO)).collect()
        };
        let (mut roots, mut lone_start) = (Vec::new(), None);
        if signature.slots.is_some() {
            let as_first =
                |start: &(usize, Node)| signature.as_first(&start.1.state).unwrap_or_default();
            let mut twins: FxHashMap<State, (usize, bool)> = FxHashMap::default();
            twins.extend(
                starts[1].iter().enumerate().map(|(at, start)| (as_first(start), (at, false))),
            );
            for (at, (position, node)) in starts[0].iter().enumerate() {
                match twins.get_mut(&node.state) {
                    Some((_, true)) => {}
                    Some((twin, paired)) => {
                        *paired = true;
                        let pair = [belief(&starts[0][at..=at]), belief(&starts[1][*twin..=*twin])];
                        roots.push(Root { pair, starts: Some([*position, starts[1][*twin].0]) });
                    }
                    None => drop(lone_start.get_or_insert((0, node.state.clone()))),
                }
            }
            let unpaired = starts[1].iter().find(|start| !twins[&as_first(start)].1);
            lone_start = lone_start.or(unpaired.map(|start| (1, start.1.state.clone())));
        } else {
            match [&starts[0][..], &starts[1][..]] {
                [[], []] => {}
                [[(_, node), ..], []] => lone_start = Some((0, node.state.clone())),
                [[], [(_, node), ..]] => lone_start = Some((1, node.state.clone())),
                [first, second] => {
                    let only = (first.len() + second.len() == 2).then(|| [first[0].0, second[0].0]);
                    roots.push(Root { pair: [belief(first), belief(second)], starts: only });
                }
            }
        }
        Ok(Product { signature, walkers, roots, lone_start, budget })
    }

    fn agree(&self, replies: [Reply; 2]) -> bool {
        match replies {
            [Reply::Yes(a), Reply::Yes(b)] => same_cost(self.signature.models, [a, b]),
            [a, b] => a == b,
        }
    }

    /// Each side's reply on the goal, if they differ.
    pub fn judge(&self, pair: &Pair) -> Result<Option<[Reply; 2]>, Limit> {
        let mut replies = [Reply::No; 2];
        for side in 0..2 {
            for (node, cost) in &pair[side] {
                replies[side] = match (self.walkers[side].is_goal(&node.state)?, replies[side]) {
                    (None, _) => Reply::Error,
                    (Some(true), Reply::No) => Reply::Yes(*cost),
                    (Some(true), Reply::Yes(other)) => Reply::Yes(other.min(*cost)),
                    (_, reply) => reply,
                };
            }
        }
        Ok((!self.agree(replies)).then_some(replies))
    }

    fn advance(
        &self,
        side: usize,
        belief: &Belief,
        letter: usize,
    ) -> Result<(Reply, Belief), Limit> {
        let mut next = Belief::new();
        if let Some(step) = &self.signature.letters[letter][side] {
            for (node, above) in belief {
                match self.walkers[side].take(node, step)? {
                    Move::Blocked(_) => {}
                    Move::Legal(node, cost) => match cost.checked_add(*above) {
                        Some(cost) => next.push((node, cost)),
                        None => return Ok((Reply::Error, Belief::new())),
                    },
                    Move::Error(_) => return Ok((Reply::Error, Belief::new())),
                }
            }
        }
        let Some(least) = next.iter().map(|member| member.1).min() else {
            return Ok((Reply::No, next));
        };
        next.sort();
        next.dedup_by(|later, earlier| later.0 == earlier.0);
        next.iter_mut().for_each(|(_, cost)| *cost = cost.checked_sub(least).unwrap_or(*cost));
        Ok((Reply::Yes(least), next))
    }

    /// Even a step that changes no variable may break up an illegal sequence.
    pub fn may_idle(&self, side: usize) -> bool {
        self.signature.models[side].illegal_sequences.is_empty()
    }

    pub fn take(&self, pair: &Pair, letter: usize) -> Result<Event, Limit> {
        let ((a, first), (b, second)) =
            (self.advance(0, &pair[0], letter)?, self.advance(1, &pair[1], letter)?);
        let (replies, next) = ([a, b], [first, second]);
        let idles = |side: usize| self.may_idle(side) && next[side] == pair[side];
        Ok(match replies {
            [Reply::Yes(_), Reply::No] if idles(0) => Event::Idle(replies),
            [Reply::No, Reply::Yes(_)] if idles(1) => Event::Idle(replies),
            _ if !self.agree(replies) => Event::Replies(replies),
            [Reply::Yes(a), Reply::Yes(b)] => {
                let states = [&next[0][0].0.state, &next[1][0].0.state];
                match self.signature.differing_slot(states[0], states[1]) {
                    Some(slots) => Event::Effect(slots, states.map(Clone::clone)),
                    None => Event::Both(next, [a, b]),
                }
            }
            _ => Event::Neither,
        })
    }

    /// Breadth first, trying about `work` steps at most.
    pub fn walk(&self, work: usize) -> Walk {
        let mut walk = Walk::default();
        match self.search(work, &mut walk) {
            Ok(found) => walk.found = found,
            Err(limit) => walk.limit = Some(limit),
        }
        walk
    }

    fn search(&self, mut work: usize, walk: &mut Walk) -> Result<Option<Trace>, Limit> {
        let mut pairs: IndexSet<Pair, FxBuildHasher> =
            self.roots.iter().map(|root| root.pair.clone()).collect();
        let mut parents = Parents(vec![None; pairs.len()]);
        for (root, pair) in pairs.iter().enumerate() {
            if self.judge(pair)?.is_some() {
                return Ok(Some(parents.trace(root, None)));
            }
        }
        let (mut at, mut bytes) = (0, 0);
        while let Some(pair) = pairs.get_index(at).cloned() {
            self.budget.check()?;
            self.budget.report(progress(walk.states));
            for letter in 0..self.signature.letters.len() {
                work = work.checked_sub(pair[0].len() + pair[1].len()).ok_or(Limit::Memory)?;
                match self.take(&pair, letter)? {
                    Event::Both(next, _) if !pairs.contains(&next) => {
                        if self.judge(&next)?.is_some() {
                            return Ok(Some(parents.trace(at, Some(letter))));
                        }
                        let size: usize =
                            next.iter().flatten().map(|member| member.0.bytes()).sum();
                        (bytes, work) = (bytes + size, work.saturating_sub(size / 256));
                        self.budget.afford(bytes)?;
                        pairs.insert(next);
                        parents.0.push(Some((at as u32, letter as u32)));
                    }
                    Event::Both(..) | Event::Neither => {}
                    Event::Idle(_) => {
                        walk.idle.get_or_insert_with(|| parents.trace(at, Some(letter)));
                    }
                    _ => return Ok(Some(parents.trace(at, Some(letter)))),
                }
            }
            at += 1;
            walk.states += 1;
        }
        Ok(None)
    }
}

pub fn progress(states: u64) -> Progress<'static> {
    Progress { phase: "comparing", done: states, total: None, unit: "states" }
}
