//! Heuristics for numeric tasks, and the searches that use them.

mod additive;
mod implied;
mod lm_cut;
mod novelty;
mod rules;
mod subgoals;

use polya_task::StateSpace;

use crate::heuristic::Heuristic;
use crate::informed::{AStar, Lazy, Queue};
use crate::portfolio::Entry;
use crate::problem::Problem;
use crate::{Method, weak};
use additive::{Additive, Measure};
use lm_cut::NumericCuts;
use novelty::NumericNovelty;
use rules::Implied;
use subgoals::Subgoals;

const CUTS: Entry = Entry::prover(Method::LmCut, 1.0 / 4.0, |problem, _| {
    Box::new(AStar::new(problem, NumericCuts::new(problem)))
});
/// The two greedy searches differ in every choice, as each gets stuck where the other does not.
const BY_PLAN: Entry = Entry::finder(Method::LazyGreedy, |problem, _| {
    let subgoals = Subgoals::new(problem, Implied::InGoal);
    Box::new(greedy(Additive::new(subgoals, Measure::Plan, 8), problem, Queue::all(1)))
});
const BY_SUM: Entry = Entry::finder(Method::LazyGreedy, |problem, _| {
    let subgoals = Subgoals::new(problem, Implied::Nowhere);
    Box::new(greedy(Additive::new(subgoals, Measure::Sum, 0), problem, Queue::preferred(1)))
});

fn greedy<'p>(additive: Additive<'p>, problem: &'p Problem, by_novelty: Queue) -> Lazy<'p> {
    let heuristics: Vec<Box<dyn Heuristic>> =
        vec![Box::new(additive), Box::new(NumericNovelty::new(problem))];
    Lazy::new(problem, None, heuristics, vec![Queue::all(0), Queue::preferred(0), by_novelty])
}

/// Only a blind search can soon prove that there is no plan. It gets more of the work if the states
/// are few enough to be listed, and more again if no step adds a constant for subgoaling to count.
fn blind(problem: &Problem) -> Entry {
    let machine = problem.machine();
    let is_small = machine.width() == 1 && machine.bits() <= 32;
    let mut changes =
        problem.form.numeric.updates.iter().filter_map(|update| update.change.as_ref());
    let counts = changes.any(|change| change.terms.is_empty());
    let share = if is_small { 2.0 } else { 1.0 / 8.0 } * if counts { 1.0 } else { 32.0 };
    let entry = Entry::prover(weak::blind_method(&machine), 1.0, |problem, _| {
        weak::blind(problem.machine())
    });
    Entry { informed: false, share, ..entry }
}

/// Changes the searches that take part, which so far take every numeric condition as true.
pub fn revise(entries: &mut Vec<Entry>, problem: &Problem, method: Method) {
    for entry in entries.iter_mut().filter(|entry| entry.informed) {
        *entry =
            if entry.method == Method::LmCut { CUTS } else { entry.with_share(entry.share / 4.0) };
    }
    match method {
        Method::Cheapest => {
            let share = blind(problem).share.max(1.0);
            entries.iter_mut().filter(|e| e.proves() && !e.informed).for_each(|e| e.share = share);
            entries.extend([BY_PLAN, BY_SUM].map(|entry| entry.with_share(1.0 / 16.0)));
        }
        Method::Any => _ = entries.splice(..0, [BY_PLAN, BY_SUM, blind(problem)]),
        Method::LazyGreedy => _ = entries.splice(..0, [BY_PLAN, BY_SUM]),
        _ => {}
    }
}
