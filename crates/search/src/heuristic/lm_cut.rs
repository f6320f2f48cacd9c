//! h-max, and the landmark-cut heuristic (Helmert and Domshlak 2009) that is built on it.
//!
//! A cut is every rule that could be the first to enter the goal zone, which saves a forward pass
//! (Lauer and Fickert 2020). All the rules of a move share its cost, so the bound holds under
//! conditional effects.

use polya_task::Lists;

use super::{Heuristic, Node, Relaxation, RuleId};
use crate::meter::Meter;
use crate::problem::{Atom, Problem};
use crate::radix_heap::RadixHeap;
use crate::walk::Move;

const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Support {
    /// The atoms of the body that have not been reached.
    lacking: u32,
    /// Once there are none, the dearest of them.
    dearest: Atom,
}

pub struct LmCut<'p> {
    problem: &'p Problem,
    relaxation: &'p Relaxation,
    /// Whether to stop at h-max.
    no_cuts: bool,
    rules_of: Lists<RuleId>,
    fresh: Vec<Support>,
    supports: Vec<Support>,
    /// What the cuts so far have left of each move's cost.
    remaining: Vec<u32>,
    costs: Vec<u32>,
    queue: RadixHeap<Atom>,
    zone: Vec<Atom>,
    in_zone: Vec<bool>,
    border: Vec<RuleId>,
    cut: Vec<Move>,
    in_cut: Vec<bool>,
    ticks: usize,
}

impl<'p> LmCut<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        let relaxation = problem.relaxation();
        let support =
            |body: &[Atom]| Support { lacking: body.len() as u32, dearest: relaxation.goal };
        LmCut {
            problem,
            relaxation,
            no_cuts: false,
            rules_of: relaxation.rules_of_moves(),
            fresh: relaxation.bodies.iter().map(support).collect(),
            supports: Vec::new(),
            remaining: Vec::new(),
            costs: vec![UNREACHED; relaxation.atoms()],
            queue: RadixHeap::default(),
            zone: Vec::new(),
            in_zone: vec![false; relaxation.atoms()],
            border: Vec::new(),
            cut: Vec::new(),
            in_cut: vec![false; relaxation.costs.len()],
            ticks: 0,
        }
    }

    pub fn h_max(problem: &'p Problem) -> Self {
        LmCut { no_cuts: true, ..LmCut::new(problem) }
    }

    /// The most by which a move can lower the last estimate: the cuts without it still stand.
    pub fn used(&self, step: Move) -> i64 {
        let Some(&cost) = self.relaxation.costs.get(step.index()) else { return 0 };
        i64::from(if self.no_cuts { cost } else { cost - self.remaining[step.index()] })
    }

    #[inline(always)]
    fn fire(&mut self, rule: RuleId, body: u32) {
        let cost = self.remaining[self.relaxation.owners[rule.index()].index()];
        let cost = body.saturating_add(cost).min(UNREACHED - 1);
        for &head in &self.relaxation.heads[rule.index()] {
            if cost < self.costs[head.index()] {
                self.costs[head.index()] = cost;
                self.queue.push(cost, head);
            }
        }
        self.ticks += 2;
    }

    fn explore(&mut self, values: &[u32]) {
        let relaxation = self.relaxation;
        self.supports.clone_from(&self.fresh);
        self.remaining.clone_from(&relaxation.costs);
        self.costs.fill(UNREACHED);
        self.queue.clear();
        for atom in relaxation.seeds(self.problem, values) {
            self.costs[atom.index()] = 0;
            self.queue.push(0, atom);
        }
        self.ticks += 20 + (self.supports.len() + self.costs.len()) / 12;
        while let Some((cost, atom)) = self.queue.pop() {
            if self.costs[atom.index()] < cost {
                continue;
            }
            let users = &relaxation.users[atom.index()];
            self.ticks += 5 + users.len() / 2;
            for &rule in users {
                let support = &mut self.supports[rule.index()];
                support.lacking -= 1;
                if support.lacking == 0 {
                    support.dearest = atom;
                    self.fire(rule, cost);
                }
            }
        }
    }

    /// Fires a rule again after something that it depends on has become cheaper.
    #[inline(always)]
    fn refresh(&mut self, rule: RuleId) {
        let mut dearest = self.supports[rule.index()].dearest;
        let (mut cost, body) = (self.costs[dearest.index()], self.relaxation.body(rule));
        for &atom in body {
            if self.costs[atom.index()] > cost {
                (dearest, cost) = (atom, self.costs[atom.index()]);
            }
        }
        self.supports[rule.index()].dearest = dearest;
        self.ticks += body.len() / 2;
        self.fire(rule, cost);
    }

    /// Finds moves of which every plan has one, and gives their least remaining cost.
    fn find_cut(&mut self) -> u32 {
        let relaxation = self.relaxation;
        let inside =
            |rule, in_zone: &[bool]| relaxation.body(rule).iter().any(|at| in_zone[at.index()]);
        self.zone.push(relaxation.goal);
        self.in_zone[relaxation.goal.index()] = true;
        let mut next = 0;
        while let Some(&atom) = self.zone.get(next) {
            next += 1;
            let achievers = &relaxation.achievers[atom.index()];
            self.ticks += 3 + 2 * achievers.len();
            for &rule in achievers {
                let Support { lacking, dearest } = self.supports[rule.index()];
                if lacking > 0 || self.in_zone[dearest.index()] {
                    continue;
                }
                if self.remaining[relaxation.owners[rule.index()].index()] > 0 {
                    self.border.push(rule);
                } else if !inside(rule, &self.in_zone) {
                    self.in_zone[dearest.index()] = true;
                    self.zone.push(dearest);
                }
            }
        }
        let mut least = u32::MAX;
        for rule in self.border.drain(..).filter(|&rule| !inside(rule, &self.in_zone)) {
            let owner = relaxation.owners[rule.index()];
            if !std::mem::replace(&mut self.in_cut[owner.index()], true) {
                self.cut.push(owner);
                least = least.min(self.remaining[owner.index()]);
            }
        }
        self.zone.drain(..).for_each(|atom| self.in_zone[atom.index()] = false);
        least
    }

    /// Takes `paid` from each move of the cut, and brings h-max up to date.
    fn discount(&mut self, paid: u32) {
        self.queue.clear();
        while let Some(owner) = self.cut.pop() {
            self.in_cut[owner.index()] = false;
            self.remaining[owner.index()] -= paid;
            for at in 0..self.rules_of[owner.index()].len() {
                let rule = self.rules_of[owner.index()][at];
                if self.supports[rule.index()].lacking == 0 {
                    self.refresh(rule);
                }
            }
        }
        while let Some((cost, atom)) = self.queue.pop() {
            if self.costs[atom.index()] < cost {
                continue;
            }
            let users = &self.relaxation.users[atom.index()];
            self.ticks += 5 + users.len() / 2;
            for &rule in users {
                if self.supports[rule.index()].dearest == atom {
                    self.refresh(rule);
                }
            }
        }
    }
}

impl Heuristic for LmCut<'_> {
    fn estimate(&mut self, node: Node<'_>, meter: &mut Meter) -> Option<i64> {
        self.explore(node.values);
        let goal = self.relaxation.goal.index();
        let h_max = self.costs[goal];
        let mut total = 0;
        // Any number of cuts gives a bound, so a limit may end the loop.
        while !self.no_cuts
            && !matches!(self.costs[goal], 0 | UNREACHED)
            && meter.spend(std::mem::take(&mut self.ticks)).is_ok()
        {
            let paid = self.find_cut();
            total += i64::from(paid);
            self.discount(paid);
        }
        meter.add(std::mem::take(&mut self.ticks));
        (h_max != UNREACHED).then_some(if self.no_cuts { h_max.into() } else { total })
    }

    fn bytes(&self) -> usize {
        self.rules_of.bytes() + 16 * self.fresh.len() + 5 * self.in_cut.len()
    }
}
