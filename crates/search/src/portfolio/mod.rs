//! Several searches race for the answer. On one thread they take turns by counted work, so the
//! result is the same on every run; with more, each thread has some of them.

mod lane;
mod lineup;
mod news;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, mpsc};

use polya_base::Limit;

use crate::Method;
use crate::engine::{Ending, Path};
use crate::meter::Meter;
use crate::problem::Problem;
use lane::Lane;
pub use lineup::Entry;
pub use news::News;

/// What the threads share.
struct Race<'p> {
    problem: &'p Problem,
    simplified: OnceLock<Box<Problem>>,
    method: Method,
    /// Whether only a proof ends the race.
    optimal: bool,
    best: Mutex<Option<(Path<i64>, Method)>>,
    /// How many provers are still running.
    provers: AtomicUsize,
}

/// How a lane ends.
enum Finish {
    /// No plan is cheaper than the best, if there is one.
    Proved(Method),
    Found,
    Stopped(Ending<i64>),
    /// It has no search left, though other lanes may.
    Retired,
}

impl Finish {
    /// The lowest speaks for all the lanes.
    fn rank(&self) -> u8 {
        match self {
            Finish::Proved(_) => 0,
            Finish::Found => 1,
            Finish::Stopped(Ending::Limit(Limit::Interrupted)) => 4,
            Finish::Stopped(Ending::Limit(_)) => 3,
            Finish::Stopped(_) => 2,
            Finish::Retired => 5,
        }
    }
}

impl Race<'_> {
    fn best(&self) -> MutexGuard<'_, Option<(Path<i64>, Method)>> {
        self.best.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn least_cost(&self) -> Option<i64> {
        self.best().as_ref().map(|(path, _)| path.cost)
    }

    fn offer(&self, path: Path<i64>, method: Method, announce: &mut dyn FnMut(News)) {
        let mut best = self.best();
        if best.as_ref().is_none_or(|(best, _)| path.cost < best.cost) {
            announce(News::Plan(method, path.clone()));
            *best = Some((path, method));
        }
    }
}

/// Runs the searches of a method. `announce` is called on the caller's thread.
pub fn race(
    problem: &Problem,
    method: Method,
    threads: usize,
    meter: &mut Meter,
    announce: &mut dyn FnMut(News),
) -> (Ending<i64>, Method) {
    let entries = lineup::lineup(problem, method);
    let race = Race {
        problem,
        simplified: OnceLock::new(),
        method,
        optimal: method.is_optimal(),
        best: Mutex::new(None),
        provers: AtomicUsize::new(entries.iter().filter(|entry| entry.proves()).count()),
    };
    let prepares =
        method != Method::HMax && !(method == Method::Cheapest && lineup::has_few_states(problem));
    let finish = match threads.min(entries.len()) {
        0 | 1 => Lane::new(&race, entries.iter().copied(), prepares, meter.budget.clone())
            .run(meter, announce),
        lanes => in_parallel(&race, &entries, lanes, meter, announce),
    };
    let best = race.best().take();
    let plan = |path, optimal, limit| Ending::Plan { path, optimal, limit };
    match (finish, best) {
        (Finish::Proved(prover), Some((path, _))) => (plan(path, true, None), prover),
        (Finish::Proved(prover), None) => (Ending::Exhausted, prover),
        (Finish::Stopped(Ending::Limit(limit)), Some((path, finder))) => {
            (plan(path, false, Some(limit)), finder)
        }
        // A complete method runs out of searches only when it runs out of memory.
        (Finish::Found | Finish::Retired, Some((path, finder))) => {
            (plan(path, false, race.optimal.then_some(Limit::Memory)), finder)
        }
        (Finish::Found | Finish::Retired, None) => (Limit::Memory.into(), entries[0].method),
        (Finish::Stopped(ending), _) => (ending, entries[0].method),
    }
}

fn in_parallel<'p>(
    race: &'p Race<'p>,
    entries: &[Entry],
    lanes: usize,
    meter: &mut Meter,
    announce: &mut dyn FnMut(News),
) -> Finish {
    let finished = Arc::new(AtomicBool::new(false));
    let budget =
        meter.budget.holding(meter.budget.memory().map_or(0, |bytes| bytes - bytes / lanes));
    let (sender, news) = mpsc::channel();
    std::thread::scope(|scope| {
        let spawn = |lane: usize| {
            let (sender, finished) = (sender.clone(), finished.clone());
            let budget =
                if lane == 0 { budget.clone() } else { budget.clone().with_progress(|_| {}) };
            std::thread::Builder::new().spawn_scoped(scope, move || {
                let mut meter = Meter::new(&budget);
                meter.finished = Some(finished.clone());
                let own = entries.iter().copied().skip(lane).step_by(lanes);
                let mut send = |news| _ = sender.send(news);
                let finish = Lane::new(race, own, lane == 0, budget).run(&mut meter, &mut send);
                finished.fetch_or(!matches!(finish, Finish::Retired), Ordering::Relaxed);
                (finish, meter.expanded)
            })
        };
        let workers: Vec<_> = (0..lanes).map(spawn).collect();
        finished.fetch_or(workers.iter().any(Result::is_err), Ordering::Relaxed);
        drop(sender);
        news.into_iter().for_each(announce);
        let finishes = workers.into_iter().map(|worker| {
            let Ok(worker) = worker else { return Finish::Stopped(Limit::Memory.into()) };
            let (finish, expanded) =
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            meter.expanded += expanded;
            finish
        });
        finishes.min_by_key(Finish::rank).expect("there are lanes")
    })
}
