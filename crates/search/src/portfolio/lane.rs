//! One thread's searches, which take turns by counted work.

use std::sync::atomic::Ordering;

use polya_base::{Budget, Limit};

use super::lineup::{BY_AGENDA, Entry, Role};
use super::{Finish, News, Race};
use crate::Method;
use crate::engine::{Ending, Engine, Outcome, Turn};
use crate::meter::Meter;
use crate::problem::Problem;
use crate::prune::{Simplified, effort_to_simplify, find_symmetries, simplify};

const SHORTEST_TURN: u64 = 20_000;
const LONGEST_TURN: u64 = 10_000_000;
/// Roughly the ticks that setting up an informed search takes, for each fact of the form.
const SETUP: usize = 15;

struct Runner<'p> {
    entry: Entry,
    problem: &'p Problem,
    /// Made at its first turn.
    engine: Option<Box<dyn Engine + 'p>>,
    spent: u64,
    /// Its work so far over its share. The lowest runs next.
    clock: f64,
    /// Each floor that it has proved, with what it had spent by then.
    floors: Vec<(i64, u64)>,
}

pub struct Lane<'p> {
    race: &'p Race<'p>,
    runners: Vec<Runner<'p>>,
    budget: Budget,
    /// If this lane prepares for all: the ticks at which to simplify, and then to find symmetries.
    simplify_at: Option<u64>,
    symmetries_at: Option<u64>,
    /// The ticks at which to try a goal agenda, which also waits for the mutexes.
    agenda_at: Option<u64>,
}

impl<'p> Runner<'p> {
    fn new(entry: Entry, problem: &'p Problem) -> Self {
        let clock = if entry.informed { (SETUP * problem.size) as f64 / entry.share } else { 0.0 };
        Runner { entry, problem, engine: None, spent: 0, clock, floors: Vec::new() }
    }

    fn bytes(&self) -> usize {
        self.engine.as_ref().map_or(0, |engine| engine.bytes())
    }

    fn floor(&self) -> i64 {
        self.floors.last().map_or(0, |last| last.0)
    }
}

impl<'p> Lane<'p> {
    pub fn new(
        race: &'p Race<'p>,
        entries: impl Iterator<Item = Entry>,
        prepares: bool,
        budget: Budget,
    ) -> Self {
        let (problem, form) = (race.problem, &race.problem.form);
        let tries_agenda = prepares && race.method == Method::Any && form.numeric.is_empty();
        let prepares = prepares && !form.may_fault && form.numeric.is_empty();
        // A first plan seldom needs either, so then they wait longer.
        let wait = if race.optimal { 1 } else { 8 };
        Lane {
            race,
            runners: entries.map(|entry| Runner::new(entry, problem)).collect(),
            budget,
            simplify_at: effort_to_simplify(problem).filter(|_| prepares).map(|ticks| wait * ticks),
            symmetries_at: (prepares && form.exact)
                .then_some(wait * (300_000 + 600 * problem.size as u64)),
            agenda_at: tries_agenda.then_some(300_000 + 400 * problem.size as u64),
        }
    }

    fn bytes(&self) -> usize {
        let simplified = self.race.simplified.get().map_or(0, |simpler| simpler.bytes());
        simplified + self.runners.iter().map(Runner::bytes).sum::<usize>()
    }

    /// Pays for stronger pruning once the searches have spent as much without an answer.
    fn prepare(
        &mut self,
        meter: &mut Meter,
        announce: &mut dyn FnMut(News),
    ) -> Result<Option<Finish>, Limit> {
        let race = self.race;
        let operators = |problem: &Problem| problem.form.operators.len();
        meter.budget = self.budget.holding(self.bytes());
        if self.simplify_at.take_if(|at| meter.ticks >= *at).is_some() {
            match simplify(race.problem, meter.ticks * if race.optimal { 8 } else { 1 }, meter)? {
                Simplified::Unsolvable => {
                    return Ok(Some(Finish::Proved(self.runners[0].entry.method)));
                }
                Simplified::Problem(simpler) => {
                    announce(News::Simplified(operators(race.problem), operators(&simpler)));
                    _ = race.simplified.set(simpler);
                }
                Simplified::Abandoned => {}
            }
        }
        let problem = race.simplified.get().map_or(race.problem, |simpler| simpler);
        if self.simplify_at.is_none()
            && self.symmetries_at.take_if(|at| meter.ticks >= *at).is_some()
        {
            let allowance = if race.optimal { 2 * meter.ticks } else { meter.ticks / 4 };
            let generators = find_symmetries(problem, allowance, meter)?;
            announce(News::Symmetries(generators.len()));
            _ = problem.symmetries.set(generators);
        }
        if self.simplify_at.is_none() && self.agenda_at.take_if(|at| meter.ticks >= *at).is_some() {
            let clock = self.runners.iter().map(|runner| runner.clock).fold(f64::MAX, f64::min);
            self.runners.push(Runner { clock, ..Runner::new(BY_AGENDA, problem) });
        }

        for runner in
            self.runners.iter_mut().filter(|runner| !std::ptr::eq(runner.problem, problem))
        {
            let smaller = operators(problem) * 10 < operators(runner.problem) * 9;
            if runner.entry.informed && (runner.entry.proves() || smaller) {
                (runner.problem, runner.engine) = (problem, None);
            }
        }
        Ok(None)
    }

    /// A prover that is behind gets less: by how much sooner another got past its floor.
    fn share(&self, runner: &Runner<'_>) -> f64 {
        let Role::Prover { least_share } = runner.entry.role else { return runner.entry.share };
        let passed = |other: &Runner<'_>| {
            let at = other.floors.partition_point(|proved| proved.0 <= runner.floor());
            let (_, spent) = other.floors.get(at)?;
            // Heuristics that are no better than blind search seldom become so.
            let least = if other.entry.informed { least_share } else { 1.0 / 64.0 };
            Some((*spent as f64 / (runner.spent + 1) as f64).powi(2).max(least))
        };
        runner.entry.share * self.runners.iter().filter_map(passed).fold(1.0, f64::min)
    }

    fn dismiss(&mut self, at: usize) {
        if self.runners.remove(at).entry.proves() {
            self.race.provers.fetch_sub(1, Ordering::Relaxed);
        }
    }

    /// When memory runs short, leaves it to the searches with the larger shares.
    fn make_room(&mut self) {
        let held = self.bytes();
        let large: Vec<usize> =
            (0..self.runners.len()).filter(|&at| self.runners[at].bytes() > held / 16).collect();
        if large.len() > 1 && self.budget.afford(held + held / 2).is_err() {
            let share = |&at: &usize| self.share(&self.runners[at]);
            let least = large.into_iter().rev().min_by(|a, b| share(a).total_cmp(&share(b)));
            least.into_iter().for_each(|at| self.dismiss(at));
        }
    }

    /// Gives a search its turn.
    fn advance(&mut self, at: usize, below: Option<i64>, meter: &mut Meter) -> Outcome<i64> {
        meter.budget = self.budget.holding(self.bytes() - self.runners[at].bytes());
        let (share, began) = (self.share(&self.runners[at]), meter.ticks);
        let runner = &mut self.runners[at];
        let engine = runner.engine.get_or_insert_with(|| {
            meter.add(usize::from(runner.entry.informed) * SETUP * runner.problem.size);
            (runner.entry.hire)(runner.problem, meter)
        });
        let length = (began / 16).clamp(SHORTEST_TURN, LONGEST_TURN);
        meter.start_turn((length as f64 * share) as u64 + 1);
        let turn = engine.advance(below, meter);
        let floor = engine.floor();
        runner.spent += meter.ticks - began;
        runner.clock += (meter.ticks - began) as f64 / share;
        if let Some(floor) = floor.filter(|&floor| floor > runner.floor()) {
            runner.floors.push((floor, runner.spent));
        }
        turn
    }

    pub fn run(&mut self, meter: &mut Meter, announce: &mut dyn FnMut(News)) -> Finish {
        let race = self.race;
        loop {
            let below = race.least_cost();
            if below.is_some() {
                self.runners.retain(|runner| runner.entry.role != Role::Finder);
            }
            if self.runners.is_empty()
                || below.is_some() && race.provers.load(Ordering::Relaxed) == 0
            {
                return Finish::Retired;
            }
            match meter.spend(100).and_then(|()| self.prepare(meter, announce)) {
                Ok(Some(finish)) => return finish,
                Ok(None) | Err(Limit::Memory) => self.make_room(),
                Err(limit) => return Finish::Stopped(limit.into()),
            }
            let clock = |at: &usize| self.runners[*at].clock;
            let next = (0..self.runners.len()).min_by(|a, b| clock(a).total_cmp(&clock(b)));
            let at = next.expect("making room leaves a search");
            let (entry, floor) = (self.runners[at].entry, self.runners[at].floor());
            let turn = self.advance(at, below, meter);
            if self.runners[at].floor() > floor {
                announce(News::Floor(entry.method, self.runners[at].floor(), meter.expanded));
            }
            match turn {
                Ok(Turn::Paused) => {}
                Ok(Turn::Plan(path)) => {
                    let free = path.cost == 0;
                    race.offer(path, entry.method, announce);
                    if entry.proves() || free {
                        return Finish::Proved(entry.method);
                    } else if !race.optimal {
                        return Finish::Found;
                    }
                }
                // A greedy search may have passed over a cheaper way, and any informed one an error.
                Ok(Turn::Exhausted) if !entry.proves() && below.is_some() => self.dismiss(at),
                Ok(Turn::Exhausted) if entry.informed && race.problem.form.may_fault => {
                    self.dismiss(at)
                }
                Ok(Turn::Exhausted) => return Finish::Proved(entry.method),
                Err(Ending::Limit(Limit::Memory) | Ending::GaveUp) => self.dismiss(at),
                Err(ending @ Ending::Limit(_)) => return Finish::Stopped(ending),
                // An error is left for the proof to meet, so that no heuristic changes an answer.
                Err(_) if race.optimal && !entry.proves() => self.dismiss(at),
                Err(ending) => return Finish::Stopped(ending),
            }
        }
    }
}
