//! The additive heuristic (Bonet and Geffner 2001): an atom costs its cheapest rule, and a rule
//! the sum of its body.
//!
//! This is where a greedy search spends its time. A rule with one atom in its body is a plain arc.
//! The others have counters, and rules whose bodies begin alike share a counter for that part.

use std::cmp::Reverse;

use polya_task::Lists;

use super::{Relaxation, RuleId};
use crate::meter::Meter;
use crate::problem::Atom;
use crate::radix_heap::RadixHeap;

const UNREACHED: u32 = u32::MAX;
/// Costs stop growing here.
const DEAREST: u64 = 1 << 30;
/// A counter has what it lacks in its low bits, and its sum above them.
const LACKING: u32 = 26;

/// One atom of a rule's head.
#[derive(Clone, Copy, Default)]
struct Arc {
    head: Atom,
    weight: u32,
    rule: RuleId,
}

pub struct Additive {
    atoms: usize,
    /// For each atom and then each counter: what it achieves, and the counters that wait for it.
    arcs: Lists<Arc>,
    watchers: Lists<u32>,
    fresh: Vec<u64>,
    counters: Vec<u64>,
    complete: Vec<u32>,
    costs: Vec<u32>,
    supporters: Vec<RuleId>,
    queue: RadixHeap<Atom>,
}

/// The atom or counter that fires each rule, and the inputs of each counter.
fn share_prefixes(relaxation: &Relaxation) -> (Vec<u32>, Lists<u32>) {
    let mut sources: Vec<u32> = relaxation.bodies.iter().map(|body| body[0].0).collect();
    let mut commonest: Vec<usize> = (0..relaxation.atoms()).collect();
    commonest.sort_by_key(|&atom| Reverse(relaxation.users[atom].len()));
    let mut ranks = vec![0; commonest.len()];
    commonest.iter().zip(0u32..).for_each(|(&atom, rank)| ranks[atom] = rank);
    let longer: Vec<usize> =
        (0..sources.len()).filter(|&rule| relaxation.bodies[rule].len() > 1).collect();
    let (mut bodies, mut body) = (Lists::default(), Vec::new());
    for &rule in &longer {
        body.extend(relaxation.bodies[rule].iter().map(|atom| ranks[atom.index()]));
        body.sort_unstable();
        bodies.push(body.drain(..));
    }
    // Each member has the next atom of its body, and each group the input that covers a prefix.
    let mut members: Vec<(Option<u32>, u32)> =
        (0..longer.len() as u32).map(|at| (None, at)).collect();
    let (mut inputs, mut groups) = (Lists::default(), vec![(0..members.len(), 0, None, 0)]);
    while let Some((range, depth, mut source, mut covered)) = groups.pop() {
        let (mut next, group) = (range.start, &mut members[range]);
        let Some(first) = group.first().map(|member| &bodies[member.1 as usize]) else { break };
        let common = |member: &(_, u32)| {
            let pairs = first[depth..].iter().zip(&bodies[member.1 as usize][depth..]);
            depth + pairs.take_while(|(a, b)| a == b).count()
        };
        let depth = group.iter().map(common).min().unwrap_or(depth);
        group
            .iter_mut()
            .for_each(|member| member.0 = bodies[member.1 as usize].get(depth).copied());
        group.sort_unstable();
        let width = usize::from(source.is_some()) + depth - covered;
        if group[0].0.is_none() || width > 1 && (width - 1) * group.len() > width + 3 {
            let atoms = first[covered..depth].iter().map(|&rank| commonest[rank as usize] as u32);
            inputs.push(source.into_iter().chain(atoms));
            (source, covered) = (Some((commonest.len() + inputs.len() - 1) as u32), depth);
        }
        for branch in group.chunk_by(|a, b| a.0 == b.0) {
            match (branch[0].0, source) {
                (None, Some(source)) => {
                    branch.iter().for_each(|member| sources[longer[member.1 as usize]] = source)
                }
                _ => groups.push((next..next + branch.len(), depth + 1, source, covered)),
            }
            next += branch.len();
        }
    }
    (sources, inputs)
}

impl Additive {
    pub fn new(relaxation: &Relaxation, weight: impl Fn(RuleId) -> u32) -> Additive {
        let ((sources, inputs), atoms) = (share_prefixes(relaxation), relaxation.atoms());
        let arcs = Lists::grouped(atoms + inputs.len(), |lists| {
            for ((rule, &source), heads) in
                (0..).map(RuleId).zip(&sources).zip(relaxation.heads.iter())
            {
                let weight = weight(rule);
                heads
                    .iter()
                    .for_each(|&head| lists.put(source as usize, Arc { head, weight, rule }));
            }
        });
        let watchers = Lists::grouped(arcs.len(), |lists| {
            for (counter, inputs) in (0..).zip(inputs.iter()) {
                inputs.iter().for_each(|&input| lists.put(input as usize, counter));
            }
        });
        Additive {
            atoms,
            arcs,
            watchers,
            fresh: inputs.iter().map(|inputs| inputs.len() as u64).collect(),
            counters: Vec::new(),
            complete: vec![0; inputs.len() + 1],
            costs: vec![UNREACHED; atoms],
            supporters: vec![RuleId(0); atoms],
            queue: RadixHeap::default(),
        }
    }

    /// Finds the costs from `seeds`: of all atoms, or at least of those that `target` needs. If
    /// that has several rules, the first to reach it counts.
    pub fn explore(
        &mut self,
        seeds: impl Iterator<Item = Atom>,
        target: Option<Atom>,
        meter: &mut Meter,
    ) {
        self.counters.clone_from(&self.fresh);
        self.costs.fill(UNREACHED);
        self.queue.clear();
        let (costs, supporters) = (&mut self.costs[..], &mut self.supporters[..]);
        let (counters, complete) = (&mut self.counters[..], &mut self.complete[..]);
        let mut steps = 60 + (counters.len() + costs.len()) / 4;
        for atom in seeds {
            costs[atom.index()] = 0;
            if self.arcs[atom.index()].len() + self.watchers[atom.index()].len() > 0 {
                self.queue.push(0, atom);
            }
            steps += 3;
        }
        while let Some((least, atom)) = self.queue.pop() {
            if costs[atom.index()] < least {
                continue;
            }
            let (mut source, mut sum) = (atom.index(), u64::from(least));
            let (mut next, mut count) = (0, 0);
            loop {
                let (arcs, watchers) = (&self.arcs[source], &self.watchers[source]);
                for arc in arcs {
                    let cost = (sum + u64::from(arc.weight)).min(DEAREST) as u32;
                    if cost < costs[arc.head.index()] {
                        (costs[arc.head.index()], supporters[arc.head.index()]) = (cost, arc.rule);
                        self.queue.push(cost, arc.head);
                    }
                }
                // Which counters complete cannot be predicted, so this loop has no branch on it.
                let change = (sum << LACKING).wrapping_sub(1);
                for &at in watchers {
                    let counter = counters[at as usize].wrapping_add(change);
                    (counters[at as usize], complete[count]) = (counter, at);
                    count += usize::from(counter % (1 << LACKING) == 0);
                }
                steps += 5 + arcs.len() + watchers.len();
                let Some(&at) = complete[..count].get(next) else { break };
                source = self.atoms + at as usize;
                sum = (counters[at as usize] >> LACKING).clamp(least.into(), DEAREST);
                next += 1;
            }
            steps += 20;
            if target.is_some_and(|target| costs[target.index()] != UNREACHED) {
                break;
            }
        }
        meter.add(steps / 3);
    }

    #[inline]
    pub fn cost(&self, atom: Atom) -> Option<u32> {
        Some(self.costs[atom.index()]).filter(|&cost| cost != UNREACHED)
    }

    /// The cheapest rule for an atom that was reached, and is no seed.
    #[inline]
    pub fn supporter(&self, atom: Atom) -> RuleId {
        self.supporters[atom.index()]
    }

    pub fn bytes(&self) -> usize {
        self.arcs.bytes() + self.watchers.bytes() + 20 * self.fresh.len()
    }
}
