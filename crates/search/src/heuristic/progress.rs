//! How far a path has come with a relaxed plan, as best-first width search counts it (Lipovetzky
//! and Geffner 2017). A plan is made only where another estimate falls, so this is cheap.

use polya_task::Lists;
use polya_task::form::Fact;

use super::{Ff, Heuristic, Node, Weights};
use crate::meter::Meter;
use crate::problem::Problem;
use crate::table::make_room;

#[derive(Clone, Copy)]
struct Record {
    plan: u32,
    /// Where its bits start in `achieved`; states that achieve nothing new share their parent's.
    bits: u32,
    /// The other estimate when the plan was made.
    estimate: i64,
}

pub struct Progress<'p> {
    problem: &'p Problem,
    /// Which of the earlier heuristics calls for a new plan.
    by: usize,
    ff: Ff<'p>,
    /// The subgoals of each plan.
    plans: Lists<Fact>,
    records: Vec<Record>,
    achieved: Vec<u64>,
}

impl<'p> Progress<'p> {
    pub fn new(problem: &'p Problem, by: usize) -> Self {
        let ff = Ff::new(problem, Weights::Steps);
        Progress {
            problem,
            by,
            ff,
            plans: Lists::default(),
            records: Vec::new(),
            achieved: Vec::new(),
        }
    }
}

impl Heuristic for Progress<'_> {
    /// The subgoals that have held since the plan was made: not a distance, but a way to divide
    /// states for novelty.
    fn estimate(&mut self, node: Node<'_>, meter: &mut Meter) -> Option<i64> {
        let (estimate, end) = (node.estimates[self.by], self.achieved.len());
        let inherited = node.parent.map(|parent| self.records[parent.index()]);
        let (mut record, mut count) =
            (Record { plan: self.plans.len() as u32, bits: end as u32, estimate }, 0);
        if let Some(inherited) = inherited.filter(|record| record.estimate <= estimate) {
            let (plan, before) = (&self.plans[inherited.plan as usize], inherited.bits as usize);
            for (at, facts) in plan.chunks(64).enumerate() {
                let holds = |fact: &Fact| u64::from(node.values[fact.var.index()] == fact.value);
                let word = facts.iter().fold(0, |word, fact| word << 1 | holds(fact));
                self.achieved.push(word | self.achieved[before + at]);
            }
            count = self.achieved[end..].iter().map(|word| i64::from(word.count_ones())).sum();
            record = Record { bits: record.bits, ..inherited };
            if self.achieved[end..] == self.achieved[before..][..self.achieved.len() - end] {
                self.achieved.truncate(end);
                record = inherited;
            }
            meter.add(10 + plan.len() / 2);
        } else {
            self.ff.estimate(node, meter)?;
            let subgoals =
                self.ff.subgoals().skip(1).map(|(atom, _)| self.problem.atoms.fact(atom));
            self.plans.push(subgoals);
            self.achieved.resize(end + self.plans[record.plan as usize].len().div_ceil(64), 0);
        }
        make_room(&mut self.records, 1);
        make_room(&mut self.achieved, 4096);
        self.records.resize(self.records.len().max(node.id.index() + 1), record);
        self.records[node.id.index()] = record;
        Some(count)
    }

    fn bytes(&self) -> usize {
        let own = 16 * self.records.capacity() + 8 * self.achieved.capacity();
        own + self.plans.bytes() + self.ff.bytes()
    }
}
