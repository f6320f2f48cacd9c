//! The product of a frame and an automaton: which states have an accepted path, and one such path.

use std::collections::VecDeque;

use polya_base::Limit;

use crate::automaton::{Automaton, Transition};
use crate::{Frame, Meter};

const NONE: u32 = u32::MAX;

/// A node is `automaton state * states + state`.
pub struct Product<'a> {
    frame: &'a Frame,
    automaton: &'a Automaton,
    /// Where each state subformula holds.
    truth: &'a [Vec<bool>],
    fairness: &'a [Vec<bool>],
    meter: &'a Meter,
    states: u32,
    nodes: usize,
}

/// The strongly connected components of the part that was searched.
struct Components {
    of: Vec<u32>,
    /// Whether it has a cycle that meets every mark.
    accepting: Vec<bool>,
    /// Whether it leads to one that is accepting.
    live: Vec<bool>,
}

impl<'a> Product<'a> {
    pub fn new(
        frame: &'a Frame,
        automaton: &'a Automaton,
        truth: &'a [Vec<bool>],
        fairness: &'a [Vec<bool>],
        meter: &'a Meter,
    ) -> Result<Self, Limit> {
        let states = frame.successors.len();
        let nodes = states.saturating_mul(automaton.transitions.len());
        if nodes >= NONE as usize || automaton.marks + fairness.len() > 128 {
            return Err(Limit::Memory);
        }
        meter.afford(40 * nodes)?;
        Ok(Product { frame, automaton, truth, fairness, meter, states: states as u32, nodes })
    }

    fn enabled(&self, node: u32) -> impl Iterator<Item = &'a Transition> + use<'a> {
        let (truth, state) = (self.truth, (node % self.states) as usize);
        let all = self.automaton.transitions[(node / self.states) as usize].iter();
        all.filter(move |step| step.needs.iter().all(|&(id, value)| truth[id][state] == value))
    }

    /// Each successor, with the marks that the edge to it misses.
    fn edges(&self, node: u32) -> impl Iterator<Item = (u32, u128)> + use<'a> {
        let (state, states, marks) = (node % self.states, self.states, self.automaton.marks);
        let unfair = self.fairness.iter().enumerate().filter(|(_, set)| !set[state as usize]);
        let unfair = unfair.fold(0, |bits, (at, _)| bits | 1 << (marks + at));
        let successors = self.frame.successors.get(state);
        self.enabled(node).flat_map(move |step| {
            let base = step.to as u32 * states;
            successors.iter().map(move |next| (base + next, step.postponed | unfair))
        })
    }

    /// The path-based search of Gabow (2000), with its own stacks.
    fn components(&self, roots: impl Iterator<Item = u32>) -> Result<Components, Limit> {
        let mut found =
            Components { of: vec![NONE; self.nodes], accepting: Vec::new(), live: Vec::new() };
        // By node, its place in `open`.
        let mut place = vec![NONE; self.nodes];
        let (mut open, mut heads) = (Vec::new(), Vec::new());
        // Nodes to enter, and with the flag, to leave.
        let mut todo = Vec::new();
        for root in roots {
            todo.push((root, false));
            while let Some((node, leaving)) = todo.pop() {
                let at = place[node as usize];
                if leaving {
                    if heads.pop_if(|head| *head == at).is_some() {
                        self.close(&open[at as usize..], &mut found)?;
                        open.truncate(at as usize);
                    }
                } else if at == NONE {
                    place[node as usize] = open.len() as u32;
                    heads.push(open.len() as u32);
                    open.push(node);
                    todo.push((node, true));
                    let before = todo.len();
                    todo.extend(self.edges(node).map(|edge| (edge.0, false)));
                    self.meter.tick(1 + todo.len() - before)?;
                    self.meter.afford(18 * self.nodes + 8 * todo.len())?;
                } else if found.of[node as usize] == NONE {
                    while heads.pop_if(|head| *head > at).is_some() {}
                }
            }
        }
        Ok(found)
    }

    /// Components close after all that they lead to.
    fn close(&self, members: &[u32], found: &mut Components) -> Result<(), Limit> {
        let id = found.live.len() as u32;
        members.iter().for_each(|&node| found.of[node as usize] = id);
        let (mut missed, mut cycles, mut live) = (u128::MAX, false, false);
        for (next, misses) in members.iter().flat_map(|&node| self.edges(node)) {
            self.meter.tick(1)?;
            match found.of[next as usize] {
                same if same == id => (missed, cycles) = (missed & misses, true),
                other => live |= found.live[other as usize],
            }
        }
        found.accepting.push(cycles && missed == 0);
        found.live.push(live || cycles && missed == 0);
        Ok(())
    }

    /// By state, whether some fair path from it is accepted.
    pub fn satisfying(&self) -> Result<Vec<bool>, Limit> {
        let found = self.components(0..self.states)?;
        Ok(found.of[..self.states as usize].iter().map(|&id| found.live[id as usize]).collect())
    }

    /// A shortest path from `from`, through nodes that are `allowed`, to one that `ends`.
    fn shortest<T>(
        &self,
        from: u32,
        allowed: impl Fn(u32) -> bool,
        ends: impl Fn(u32) -> Option<T>,
    ) -> Result<Option<(Vec<u32>, T)>, Limit> {
        let (mut parent, mut queue) = (vec![NONE; self.nodes], VecDeque::from([from]));
        parent[from as usize] = from;
        while let Some(node) = queue.pop_front() {
            if let Some(end) = ends(node) {
                let back = |&at: &u32| (at != from).then(|| parent[at as usize]);
                let mut path: Vec<u32> = std::iter::successors(Some(node), back).collect();
                path.reverse();
                return Ok(Some((path, end)));
            }
            for (next, _) in self.edges(node) {
                self.meter.tick(1)?;
                if parent[next as usize] == NONE && allowed(next) {
                    parent[next as usize] = node;
                    queue.push_back(next);
                }
            }
        }
        Ok(None)
    }

    /// A shortest path that is accepted however it goes on, ending where it can go on fairly; and
    /// its last transition.
    pub fn prefix(
        &self,
        state: u32,
        fair: &[bool],
    ) -> Result<Option<(Vec<u32>, &'a Transition)>, Limit> {
        let Some(done) = self.automaton.done else { return Ok(None) };
        let is_fair = |node: u32| fair[(node % self.states) as usize];
        let found =
            self.shortest(state, is_fair, |node| self.enabled(node).find(|t| t.to == done))?;
        Ok(found.map(|(path, last)| (path.iter().map(|node| node % self.states).collect(), last)))
    }

    /// An accepted fair path: its states, and the position that follows the last.
    pub fn lasso(&self, state: u32) -> Result<Option<(Vec<u32>, usize)>, Limit> {
        let found = self.components([state].into_iter())?;
        let accepting = |node: u32| found.accepting[found.of[node as usize] as usize].then_some(());
        let Some((mut path, ())) = self.shortest(state, |_| true, accepting)? else {
            return Ok(None);
        };
        let mut from = path.len() - 1;
        let entry = path[from];
        let inside = |node: u32| found.of[node as usize] == found.of[entry as usize];
        let used = (self.automaton.marks + self.fairness.len()) as u32;
        let mut missed = u128::MAX.checked_shr(128 - used).unwrap_or(0);
        // Take an edge that meets a missed mark until none is left, and then one to the entry.
        while let Some(here) = path.pop() {
            if missed == 0 && here == entry && path.len() > from {
                break;
            }
            let helps = |&(next, misses): &(u32, u128)| match missed {
                0 => next == entry,
                _ => inside(next) && missed & !misses != 0,
            };
            let Some((part, (next, misses))) =
                self.shortest(here, inside, |node| self.edges(node).find(helps))?
            else {
                return Ok(None);
            };
            path.extend(part);
            path.push(next);
            missed &= misses;
        }
        path.iter_mut().for_each(|node| *node %= self.states);
        // The automaton may go round more often, or enter later, than the states need to.
        let cycle = &path[from..];
        let repeats = |&n: &usize| cycle.len() % n == 0 && cycle[n..] == cycle[..cycle.len() - n];
        let period = (1..cycle.len()).find(repeats).unwrap_or(cycle.len());
        path.truncate(from + period);
        while from > 0 && path.last() == Some(&path[from - 1]) {
            path.pop();
            from -= 1;
        }
        Ok(Some((path, from)))
    }
}
