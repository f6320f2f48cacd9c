//! Seeded properties of random forms, against true distances. `POLYA_SEEDS=N` tries more.

mod generate;
mod reference;

use std::collections::BTreeMap;

use polya_base::Budget;
use polya_task::Verdict;

use crate::engine::{Ending, Engine};
use crate::heuristic::{Ff, Heuristic, LmCut, Node, Weights};
use crate::informed::{AStar, Bound, climb};
use crate::means_ends::{self, Style};
use crate::meter::Meter;
use crate::pdb::PatternDatabases;
use crate::problem::Problem;
use crate::prune::{Simplified, StubbornSets, Symmetries, find_symmetries, simplify};
use crate::walk::Move;
use crate::{Method, portfolio};
use reference::{State, distances, extended, replay, successor};

struct Case {
    problem: Problem,
    distances: BTreeMap<State, Option<i64>>,
    least: Option<i64>,
    meter: Meter,
}

/// The property says whether a case put it to the test, and `percent` of the cases must.
fn for_random_forms(usual: u64, percent: u64, property: impl Fn(&mut Case) -> bool) {
    let seeds =
        std::env::var("POLYA_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(usual);
    let mut telling = 0;
    for seed in 0..seeds {
        let form = generate::form(seed);
        let distances = distances(&form, &form.starts);
        let least = form.starts.iter().filter_map(|start| distances[start]).min();
        let (problem, meter) = (Problem::new(form, None), Meter::new(&Budget::default()));
        let mut case = Case { problem, distances, least, meter };
        let outcome =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| property(&mut case)));
        telling +=
            u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed}: {:?}", case.problem.form)));
    }
    println!("{telling} of {seeds} cases were telling");
    assert!(telling * 100 >= seeds * percent, "only {telling} of {seeds} cases were telling");
}

impl Case {
    fn simplified(&mut self) -> Option<Problem> {
        match simplify(&self.problem, u64::MAX, &mut self.meter).unwrap() {
            Simplified::Problem(simpler) => Some(*simpler),
            Simplified::Unsolvable => {
                assert_eq!(self.least, None);
                None
            }
            Simplified::Abandoned => panic!("there is no limit"),
        }
    }
}

/// Holds a heuristic to the true distances, and says whether it was ever above 0 with a plan left.
fn is_admissible(heuristic: &mut impl Heuristic, distances: &BTreeMap<State, Option<i64>>) -> bool {
    let (mut informative, meter) = (false, &mut Meter::new(&Budget::default()));
    for (state, distance) in distances {
        let estimate = heuristic.estimate(Node::alone(&[], state), meter);
        if let Some(distance) = distance {
            assert!(
                estimate.is_some_and(|at| at <= *distance),
                "{estimate:?} > {distance} at {state:?}"
            );
            informative |= estimate > Some(0);
        }
    }
    informative
}

#[test]
fn the_walker_takes_the_steps_of_the_form() {
    for_random_forms(300, 50, |Case { problem, distances, .. }| {
        let (form, mut walker, mut moves) = (&problem.form, problem.walker(), Vec::new());
        let (mut packed, mut next) = (vec![0; walker.width()], vec![0; walker.width()]);
        for state in distances.keys() {
            problem.native().packing.pack(state, &mut packed);
            let (verdict, values) = (walker.visit(&packed).unwrap(), extended(form, state));
            assert_eq!(walker.values(), values);
            assert_eq!(verdict == Verdict::Goal, crate::problem::holds(&form.goal, &values));
            walker.moves(&mut moves).unwrap();
            for (step, operator) in (0..).map(Move).zip(&form.operators) {
                let mut read = state.clone();
                let applies = walker.attempt(&packed, step, &mut next).is_some();
                walker.read(&next, &mut read);
                assert_eq!(applies.then_some(read), successor(form, &values, operator));
                assert_eq!(applies, moves.contains(&step));
            }
        }
        distances.len() > 5
    });
}

#[test]
fn relaxed_bounds_are_admissible() {
    for_random_forms(1500, 25, |Case { problem, distances, meter, .. }| {
        let (mut cuts, mut ff) = (LmCut::new(problem), Ff::new(problem, Weights::Steps));
        for (state, distance) in distances.iter().filter(|(_, distance)| distance.is_some()) {
            let node = Node::alone(&[], state);
            assert!(ff.estimate(node, meter).is_some(), "{distance:?} is no dead end");
            let (estimate, values) =
                (cuts.estimate(node, meter).unwrap(), extended(&problem.form, state));
            for (step, operator) in (0..).map(Move).zip(&problem.form.operators) {
                let after =
                    successor(&problem.form, &values, operator).and_then(|next| distances[&next]);
                assert!(after.is_none_or(|after| estimate - cuts.used(step) <= after));
            }
        }
        is_admissible(&mut LmCut::h_max(problem), distances) & is_admissible(&mut cuts, distances)
    });
}

#[test]
fn pattern_databases_are_admissible_with_and_without_mutexes() {
    for_random_forms(400, 25, |case| {
        let simpler = case.simplified();
        let mut informative = false;
        for problem in [Some(&case.problem), simpler.as_ref()].into_iter().flatten() {
            let mut databases = PatternDatabases::new(problem);
            for round in 0..2 {
                let sample =
                    case.distances.keys().skip(round).step_by(3).take(40).cloned().collect();
                databases.improve(sample, &mut case.meter).unwrap();
                informative |= is_admissible(&mut databases, &case.distances);
            }
        }
        informative
    });
}

#[test]
fn mutexes_keep_every_state_and_step_of_a_plan() {
    for_random_forms(2000, 10, |case| {
        let Some(simpler) = case.simplified() else { return false };
        let (mutexes, after) =
            (simpler.mutexes.as_ref().unwrap(), distances(&simpler.form, &simpler.form.starts));
        for (state, distance) in case.distances.iter().filter(|(_, distance)| distance.is_some()) {
            let atoms = simpler.atoms.holding(state);
            assert!(atoms.clone().all(|a| atoms.clone().all(|b| mutexes.allow(a, b))));
            assert_eq!(after.get(state), Some(distance));
        }
        case.least > Some(0) && simpler.form.operators.len() < case.problem.form.operators.len()
    });
}

#[test]
fn a_stubborn_set_keeps_a_cheapest_step() {
    for_random_forms(2000, 10, |Case { problem, distances, meter, .. }| {
        let Some(mut sets) = StubbornSets::new(problem) else { return false };
        let (form, mut pruned) = (&problem.form, false);
        for (state, &distance) in distances.iter().filter(|(_, distance)| **distance > Some(0)) {
            let next = |step: &Move| successor(form, state, &form.operators[step.index()]);
            let mut moves: Vec<Move> = (0..form.operators.len())
                .map(Move::new)
                .filter(|step| next(step).is_some())
                .collect();
            let before = moves.len();
            sets.prune(state, &mut moves, meter);
            let total =
                |step: &Move| Some(distances[&next(step)?]? + form.operators[step.index()].cost);
            assert_eq!(moves.iter().filter_map(total).min(), distance);
            pruned |= moves.len() < before;
        }
        pruned
    });
}

#[test]
fn symmetric_states_are_equally_far_from_the_goal() {
    for_random_forms(600, 15, |Case { problem, distances: known, meter, .. }| {
        _ = problem.symmetries.set(find_symmetries(problem, u64::MAX, meter).unwrap());
        let Some(mut symmetries) = Symmetries::of(problem) else { return false };
        let (packing, mut packed) = (&problem.native().packing, vec![0]);
        let representative = |state: &State| {
            let mut values = state.clone();
            packing.pack(state, &mut packed);
            symmetries.canonicalise(&mut packed);
            packing.unpack(&packed, &mut values);
            values
        };
        let images: Vec<State> = known.keys().map(representative).collect();
        let theirs = distances(&problem.form, &images);
        assert!(images.iter().map(|image| &theirs[image]).eq(known.values()));
        known.values().any(|distance| *distance > Some(0)) && !images.iter().eq(known.keys())
    });
}

#[test]
fn a_star_finds_the_least_cost_under_all_the_pruning_at_once() {
    for_random_forms(1500, 10, |case| {
        let Some(problem) = case.simplified() else { return false };
        let meter = &mut case.meter;
        _ = problem.symmetries.set(find_symmetries(&problem, u64::MAX, meter).unwrap());
        let mut databases = PatternDatabases::new(&problem);
        if case.distances.len() > 20 {
            databases.improve(case.distances.keys().take(20).cloned().collect(), meter).unwrap();
        }
        let engines: [&mut dyn Engine; 2] = [
            &mut AStar::new(&problem, databases).pruning(),
            &mut AStar::new(&problem, LmCut::new(&problem)).pruning(),
        ];
        for engine in engines {
            let path = engine.finish(None, meter).unwrap();
            path.iter().for_each(|path| replay(&case.problem.form, path));
            assert_eq!(path.map(|path| path.cost), case.least);
            assert!(case.least.is_none() || engine.floor() <= case.least);
        }
        case.least > Some(0) && Symmetries::of(&problem).is_some()
    });
}

#[test]
fn the_methods_claim_only_what_is_true() {
    use Method::*;
    for_random_forms(500, 20, |Case { problem, least, meter, .. }| {
        let methods = [Cheapest, Any, HMax, LmCut, PatternDatabases, LazyGreedy].map(|at| (at, 1));
        for (method, threads) in methods.into_iter().chain([(Cheapest, 4), (Any, 2)]) {
            let (problem, mut meter) =
                (Problem::new(problem.form.clone(), None), Meter::new(&Budget::default()));
            match portfolio::race(&problem, method, threads, &mut meter, &mut |_| {}).0 {
                Ending::Plan { path, optimal, limit: None } => {
                    replay(&problem.form, &path);
                    assert!(optimal || !method.is_optimal(), "{method:?} gave no proof");
                    assert!(!optimal || Some(path.cost) == *least, "{method:?} claims {path:?}");
                }
                ending => assert_eq!((ending, *least), (Ending::Exhausted, None), "{method:?}"),
            }
        }
        let reasoned = [Style::GoalStack, Style::Differences]
            .map(|style| means_ends::plan(problem, style, None, meter));
        for found in reasoned.into_iter().chain([climb(problem, meter)]) {
            found.map_or_else(
                |ending| assert_eq!(ending, Ending::GaveUp),
                |path| replay(&problem.form, &path),
            );
        }
        *least > Some(0)
    });
}
