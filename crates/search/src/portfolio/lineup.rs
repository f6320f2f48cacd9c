//! Which searches take part, for each method.

use polya_task::StateSpace;

use crate::engine::{Engine, Outcome, Turn};
use crate::heuristic::{
    Agenda, Blind, Ff, Heuristic, LandmarkCount, LmCut, Novelty, Progress, Weights,
};
use crate::informed::{AStar, Lazy, Queue};
use crate::meter::Meter;
use crate::pdb::PatternDatabases;
use crate::problem::Problem;
use crate::weak::{self, BestFirst, Order};
use crate::{Method, numeric};

pub type Hire = for<'p> fn(&'p Problem, &mut Meter) -> Box<dyn Engine + 'p>;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Its plan is the cheapest. Its share falls as low as this while another is ahead.
    Prover { least_share: f64 },
    /// It looks for a first plan.
    Finder,
    /// It goes on to look for cheaper ones.
    Improver,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub method: Method,
    pub role: Role,
    /// Its part of the work, relative to the others'.
    pub share: f64,
    /// Whether it reads the form. If so it is costly to start, and may pass by an error.
    pub informed: bool,
    pub hire: Hire,
}

impl Entry {
    pub const fn prover(method: Method, least_share: f64, hire: Hire) -> Entry {
        Entry { method, role: Role::Prover { least_share }, share: 1.0, informed: true, hire }
    }

    pub const fn finder(method: Method, hire: Hire) -> Entry {
        Entry { method, role: Role::Finder, share: 1.0, informed: true, hire }
    }

    pub const fn with_share(self, share: f64) -> Entry {
        Entry { share, ..self }
    }

    const fn weak(self) -> Entry {
        Entry { informed: false, ..self }
    }

    pub fn proves(&self) -> bool {
        matches!(self.role, Role::Prover { .. })
    }
}

const PATTERNS: Entry = Entry::prover(Method::PatternDatabases, 1.0 / 4.0, |problem, _| {
    Box::new(AStar::new(problem, PatternDatabases::new(problem)).pruning())
});
const CUTS: Entry = Entry::prover(Method::LmCut, 1.0 / 16.0, |problem, _| {
    Box::new(AStar::new(problem, LmCut::new(problem)).pruning())
});
/// Dijkstra's algorithm.
const DIJKSTRA: Entry =
    Entry::prover(Method::UniformCost, 1.0, |problem, _| Box::new(AStar::new(problem, Blind)));
const H_MAX: Entry = Entry::prover(Method::HMax, 1.0, |problem, _| {
    Box::new(AStar::new(problem, LmCut::h_max(problem)))
});
const LEAPING: Entry = Entry::finder(Method::LazyGreedy, |problem, meter| {
    Box::new(greedy(problem, meter).looking_ahead(problem))
});
const GREEDY: Entry =
    Entry::finder(Method::LazyGreedy, |problem, meter| Box::new(greedy(problem, meter)));
/// Best-first width search, which is many times quicker for each state.
const WIDTH: Entry = Entry::finder(Method::LazyGreedy, |problem, meter| {
    let others: Vec<Box<dyn Heuristic>> = vec![
        Box::new(LandmarkCount::new(problem, meter)),
        Box::new(Progress::new(problem, 0)),
        Box::new(Novelty::new(problem, 0).within(1)),
    ];
    Box::new(Lazy::new(problem, None, others, vec![Queue::all(2)]).shuffled(1))
});
/// It joins a search for any plan that has gone on for a while. It succeeds soon or never.
pub const BY_AGENDA: Entry = Entry::finder(Method::LazyGreedy, |problem, meter| {
    let agenda = Agenda::new(problem, meter).map(|agenda| Box::new(agenda) as Box<dyn Heuristic>);
    let most_states = if agenda.is_some() { 50 * problem.form.goal.len() } else { 0 };
    let queues = vec![Queue::all(0), Queue::preferred(0)];
    Box::new(Lazy::new(problem, None, Vec::from_iter(agenda), queues).giving_up_at(most_states))
})
.with_share(2.0);
const ANYTIME: Entry = Entry {
    role: Role::Improver,
    ..Entry::finder(Method::LazyGreedy, |problem, _| {
        Box::new(Anytime { problem, round: 0, search: None })
    })
};
const ADVISED: Entry = Entry::finder(Method::Greedy, |problem, _| {
    Box::new(BestFirst::new(problem.machine(), Order::Greedy))
})
.weak();
const ESTIMATED: Entry = Entry::finder(Method::AStar, |problem, _| {
    Box::new(BestFirst::new(problem.machine(), Order::AStar))
})
.weak();

/// FF and landmark counts, each with a queue of all moves and one of preferred moves, and a queue
/// by novelty: the first search of LAMA, with the addition of NOLAN.
fn greedy<'p>(problem: &'p Problem, meter: &mut Meter) -> Lazy<'p> {
    let others: Vec<Box<dyn Heuristic>> =
        vec![Box::new(LandmarkCount::new(problem, meter)), Box::new(Novelty::new(problem, 1))];
    let queues =
        vec![Queue::all(0), Queue::preferred(0), Queue::all(1), Queue::preferred(1), Queue::all(2)];
    Lazy::new(problem, Some(Ff::new(problem, Weights::Steps)), others, queues)
}

/// Greedy search until there is a plan, and then weighted A*, which starts again with a lower
/// weight after each plan of its own (Richter, Thayer and Ruml 2010).
struct Anytime<'p> {
    problem: &'p Problem,
    round: usize,
    search: Option<Lazy<'p>>,
}

impl Engine for Anytime<'_> {
    fn advance(&mut self, below: Option<i64>, meter: &mut Meter) -> Outcome<i64> {
        const WEIGHTS: [i64; 4] = [5, 3, 2, 1];
        if below.is_some() && self.round == 0 {
            (self.round, self.search) = (1, None);
        }
        let (problem, round) = (self.problem, self.round);
        let search = self.search.get_or_insert_with(|| {
            let Some(step) = round.checked_sub(1) else { return greedy(problem, meter) };
            meter.add(10 * problem.size);
            let (ff, queues) =
                (Ff::new(problem, Weights::Costs), vec![Queue::all(0), Queue::preferred(0)]);
            Lazy::new(problem, Some(ff), Vec::new(), queues)
                .weighted(WEIGHTS[step.min(WEIGHTS.len() - 1)])
        });
        let turn = search.advance(below, meter);
        if matches!(turn, Ok(Turn::Plan(_))) {
            (self.round, self.search) = (round + 1, None);
        }
        turn
    }

    fn bytes(&self) -> usize {
        self.search.as_ref().map_or(0, Lazy::bytes)
    }
}

/// Whether visiting every state costs about what one estimate would, as on a map.
pub fn has_few_states(problem: &Problem) -> bool {
    let form = &problem.form;
    let sizes = &form.sizes[..form.sizes.len() - form.layers.len()];
    let states = sizes.iter().try_fold(1usize, |all, &size| all.checked_mul(size as usize));
    form.exact && form.numeric.is_empty() && states.is_some_and(|states| states <= problem.size)
}

/// The searches for a method that reads the form, the most important first.
pub fn lineup(problem: &Problem, method: Method) -> Vec<Entry> {
    let form = &problem.form;
    let machine = problem.compiled.as_ref().map(|_| problem.machine());
    let has_estimate = machine.as_ref().is_some_and(StateSpace::has_estimate);
    let blind = machine.as_ref().filter(|_| !form.exact).map(|machine| {
        Entry::prover(weak::blind_method(machine), 1.0 / 16.0, |problem, _| {
            weak::blind(problem.machine())
        })
        .weak()
    });
    // A bound says nothing of the errors on the way to a goal, which a proof must meet.
    let prover = |entry: Entry| Vec::from_iter(if form.may_fault { blind } else { Some(entry) });
    let mut entries = match method {
        Method::HMax => prover(H_MAX),
        Method::LmCut => prover(CUTS),
        Method::PatternDatabases => prover(PATTERNS),
        Method::Cheapest if has_few_states(problem) => vec![DIJKSTRA],
        Method::Cheapest => {
            let mut entries = Vec::from_iter(blind);
            entries.extend([PATTERNS, CUTS].into_iter().filter(|_| !form.may_fault));
            entries.extend([
                ANYTIME.with_share(1.0 / 20.0),
                LEAPING.with_share(1.0 / 10.0),
                WIDTH.with_share(1.0 / 10.0),
            ]);
            entries.extend(has_estimate.then_some(ESTIMATED.with_share(1.0 / 4.0)));
            entries
        }
        Method::Any => {
            let mut entries = vec![LEAPING, WIDTH, GREEDY.with_share(1.0 / 2.0)];
            let share = if has_estimate { 1.0 } else { 1.0 / 4.0 };
            entries.extend((has_estimate || !form.exact).then_some(ADVISED.with_share(share)));
            entries.extend((!form.may_fault).then_some(PATTERNS.with_share(1.0 / 8.0)));
            entries
        }
        _ => Vec::from_iter(
            [GREEDY].into_iter().chain(form.may_fault.then_some(ADVISED.with_share(1.0 / 16.0))),
        ),
    };
    if !form.numeric.is_empty() {
        numeric::revise(&mut entries, problem, method);
    }
    entries
}
