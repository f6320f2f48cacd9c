//! A* with a bound that may improve as the search goes on, and may be put off until a state is
//! taken from the queue. It reopens states, so a bound need only be admissible.

use std::collections::BTreeMap;

use polya_base::Limit;
use polya_task::{Trap, Verdict};

use crate::engine::{Ending, Engine, Outcome, Turn};
use crate::heuristic::{Heuristic, LmCut, Node};
use crate::meter::Meter;
use crate::problem::Problem;
use crate::prune::{StubbornSets, Symmetries};
use crate::table::{StateId, StateTable, reserve};
use crate::tree::{ROOT, Tree};
use crate::walk::{Move, Route, Walker};

/// How many expanded states are kept as a sample.
const SAMPLE: usize = 128;

/// An admissible heuristic, and when A* should ask it.
pub trait Bound: Heuristic {
    /// If this gives a value, the heuristic is asked only of states about to be expanded, and the
    /// value is the most by which a move can lower its last estimate.
    fn drop_by(&self, _step: Move) -> Option<i64> {
        None
    }

    fn is_deferred(&self) -> bool {
        false
    }

    /// How much search should pass before it is next asked to `improve`.
    fn patience(&self) -> u64 {
        u64::MAX
    }

    /// Works on the estimates of states like those of `sample`. True if any has risen.
    fn improve(&mut self, _sample: Vec<Vec<u32>>, _meter: &mut Meter) -> Result<bool, Limit> {
        Ok(false)
    }
}

impl Bound for crate::heuristic::Blind {}

impl Bound for LmCut<'_> {
    fn drop_by(&self, step: Move) -> Option<i64> {
        Some(self.used(step))
    }

    fn is_deferred(&self) -> bool {
        true
    }
}

/// Cost plus estimate, estimate, and the version of the bound that gave it.
type Key = (i64, i64, u32);

pub struct AStar<'p, B> {
    problem: &'p Problem,
    walker: Box<dyn Walker + 'p>,
    bound: B,
    version: u32,
    stubborn: Option<StubbornSets<'p>>,
    symmetries: Option<Symmetries<'p>>,
    tree: Tree,
    costs: Vec<i64>,
    open: BTreeMap<Key, Vec<StateId>>,
    queued: usize,
    floor: i64,
    least_cost: i64,
    /// Since the bound last improved: the ticks, the expansions, and a sample of those.
    searched: u64,
    expanded: usize,
    sample: Vec<StateId>,
    random: fastrand::Rng,
    values: Vec<u32>,
}

/// One state's successors.
#[derive(Default)]
struct Children {
    parent: Vec<u64>,
    moves: Vec<Move>,
    costs: Vec<i64>,
    states: Vec<u64>,
    found: Vec<(StateId, bool)>,
}

impl<'p, B: Bound> AStar<'p, B> {
    pub fn new(problem: &'p Problem, bound: B) -> Self {
        let walker = problem.walker();
        AStar {
            problem,
            bound,
            version: 0,
            stubborn: None,
            symmetries: None,
            tree: Tree::new(StateTable::new(walker.width(), walker.bits())),
            costs: Vec::new(),
            open: BTreeMap::new(),
            queued: 0,
            floor: 0,
            least_cost: walker.least_cost(),
            searched: 0,
            expanded: 0,
            sample: Vec::new(),
            random: fastrand::Rng::with_seed(0),
            values: vec![0; problem.form.state_variables()],
            walker,
        }
    }

    /// Prunes by stubborn sets, and by the problem's symmetries once they are known.
    pub fn pruning(mut self) -> Self {
        self.stubborn = StubbornSets::new(self.problem);
        self
    }

    /// Starts again if symmetries have been found since the last turn, as they change the states.
    fn adopt_symmetries(&mut self) {
        if self.symmetries.is_none()
            && let Some(symmetries) = Symmetries::of(self.problem)
        {
            self.symmetries = Some(symmetries);
            self.tree = Tree::new(StateTable::new(self.walker.width(), self.walker.bits()));
            (self.costs, self.open, self.sample) = Default::default();
            (self.queued, self.expanded) = (0, 0);
        }
    }

    fn push(&mut self, id: StateId, estimate: i64, below: Option<i64>) -> Result<(), Ending<i64>> {
        let total = self.costs[id.index()].checked_add(estimate).ok_or(Ending::CostOverflow)?;
        if below.is_none_or(|below| total < below) {
            let bucket = self.open.entry((total, estimate, self.version)).or_default();
            reserve(bucket, 1)?;
            bucket.push(id);
            self.queued += 1;
        }
        Ok(())
    }

    fn estimate(&mut self, id: StateId, meter: &mut Meter) -> Option<i64> {
        let state = self.tree.table.state(id);
        self.walker.read(state, &mut self.values);
        meter.add(self.values.len() / 3);
        self.bound.estimate(Node::alone(state, &self.values), meter)
    }

    fn route(&mut self, end: StateId) -> Route {
        let stored = |id| self.tree.table.state(id).to_vec();
        let mut states: Vec<Vec<u64>> = self.tree.lineage(end).into_iter().map(stored).collect();
        if let Some(symmetries) = &mut self.symmetries {
            states = symmetries.unfold(&mut *self.walker, &states);
        }
        Route::through(&mut *self.walker, &states)
    }

    fn trapped(&mut self, at: StateId, trap: Trap) -> Ending<i64> {
        self.route(at).trapped(&mut *self.walker, trap)
    }

    fn make_room(&mut self, more: usize, meter: &Meter) -> Result<(), Limit> {
        let held = self.bytes() - self.tree.bytes();
        self.tree.make_room(more, held, &meter.budget)?;
        reserve(&mut self.costs, more)
    }

    fn start(&mut self, meter: &mut Meter) -> Result<(), Ending<i64>> {
        for start in self.walker.starts().to_vec().chunks(self.walker.width()) {
            self.make_room(1, meter)?;
            if let (id, true) = self.tree.table.insert_one(start) {
                self.tree.parents.push(ROOT);
                self.costs.push(0);
                if let Some(estimate) = self.estimate(id, meter) {
                    self.push(id, estimate, None)?;
                }
            }
            meter.spend(10)?;
        }
        Ok(())
    }

    /// The successors of the walker's current state.
    fn generate(&mut self, children: &mut Children, meter: &mut Meter) -> Result<(), Trap> {
        let Children { parent, moves, costs, states, .. } = children;
        self.walker.moves(moves)?;
        if let Some(stubborn) = &mut self.stubborn
            && !stubborn.prune(self.walker.values(), moves, meter)
        {
            self.stubborn = None;
        }
        costs.clear();
        states.resize(moves.len() * parent.len(), 0);
        for (&step, child) in moves.iter().zip(states.chunks_exact_mut(parent.len())) {
            costs.push(self.walker.apply(parent, step, child)?);
            if let Some(symmetries) = &mut self.symmetries {
                meter.add(symmetries.canonicalise(child));
            }
        }
        Ok(())
    }

    /// Queues the children that are new or cheaper than before.
    fn adopt(
        &mut self,
        (parent, estimate): (StateId, i64),
        children: &mut Children,
        below: Option<i64>,
        meter: &mut Meter,
    ) -> Result<(), Ending<i64>> {
        let Children { moves, costs, states, found, .. } = children;
        self.make_room(moves.len(), meter)?;
        found.clear();
        self.tree.table.insert(states, |_, id, is_new| found.push((id, is_new)));
        let so_far = self.costs[parent.index()];
        for (at, &(id, is_new)) in found.iter().enumerate() {
            let cost = so_far.checked_add(costs[at]).ok_or(Ending::CostOverflow)?;
            if is_new {
                self.tree.parents.push(parent);
                self.costs.push(cost);
            } else if cost < self.costs[id.index()] {
                (self.tree.parents[id.index()], self.costs[id.index()]) = (parent, cost);
            } else {
                continue;
            }
            let own = match self.bound.drop_by(moves[at]) {
                Some(drop) => Some((estimate - drop).max(0)),
                None => self.estimate(id, meter),
            };
            let Some(mut own) = own else { continue };
            // A state that is no goal needs another step. An error waits for the state's turn.
            if own < self.least_cost {
                match self.walker.visit(self.tree.table.state(id)) {
                    Ok(Verdict::Open) => own = self.least_cost,
                    Ok(Verdict::Illegal) => continue,
                    Ok(Verdict::Goal) | Err(_) => {}
                }
            }
            self.push(id, own, below)?;
            meter.add(15);
        }
        meter.expanded += 1;
        Ok(meter.spend(40 + 8 * moves.len() + self.walker.effort())?)
    }

    /// Keeps an even sample of the states expanded.
    fn note(&mut self, id: StateId) {
        self.expanded += 1;
        if self.sample.len() < SAMPLE {
            self.sample.push(id);
        } else if let Some(slot) = self.sample.get_mut(self.random.usize(..self.expanded)) {
            *slot = id;
        }
    }

    fn improve(&mut self, meter: &mut Meter) -> Result<(), Limit> {
        let sample = self.sample.drain(..).map(|id| {
            self.walker.read(self.tree.table.state(id), &mut self.values);
            self.values.clone()
        });
        let sample = sample.collect();
        let whole = meter.budget.clone();
        meter.budget = whole.holding(self.bytes() - self.bound.bytes());
        let improved = self.bound.improve(sample, meter);
        meter.budget = whole;
        (self.searched, self.expanded) = (0, 0);
        self.version += u32::from(improved?);
        Ok(())
    }

    fn search(&mut self, below: Option<i64>, meter: &mut Meter) -> Outcome<i64> {
        let (mut children, began) = (Children::default(), meter.ticks);
        let patience = self.bound.patience().saturating_sub(self.searched);
        while !meter.turn_is_over() && meter.ticks - began <= patience {
            let Some(mut best) = self.open.first_entry() else { return Ok(Turn::Exhausted) };
            let (total, known, version) = *best.key();
            self.floor = self.floor.max(total);
            if below.is_some_and(|below| self.floor >= below) {
                return Ok(Turn::Exhausted);
            }
            let id = best.get_mut().pop().expect("no bucket is empty");
            if best.get().is_empty() {
                best.remove();
            }
            self.queued -= 1;
            if self.costs[id.index()] + known != total {
                continue;
            }
            let mut estimate = known;
            if version != self.version || self.bound.is_deferred() {
                meter.spend(15)?;
                let Some(fresh) = self.estimate(id, meter) else { continue };
                if fresh > known {
                    self.push(id, fresh, below)?;
                    continue;
                }
                estimate = fresh;
            }
            children.parent.clear();
            children.parent.extend_from_slice(self.tree.table.state(id));
            match self.walker.visit(&children.parent).map_err(|trap| self.trapped(id, trap))? {
                Verdict::Goal => return self.route(id).path(&mut *self.walker).map(Turn::Plan),
                Verdict::Illegal => continue,
                Verdict::Open => self.note(id),
            }
            self.generate(&mut children, meter).map_err(|trap| self.trapped(id, trap))?;
            self.adopt((id, estimate), &mut children, below, meter)?;
        }
        self.searched += meter.ticks - began;
        Ok(Turn::Paused)
    }
}

impl<B: Bound> Engine for AStar<'_, B> {
    fn advance(&mut self, below: Option<i64>, meter: &mut Meter) -> Outcome<i64> {
        self.adopt_symmetries();
        if self.costs.is_empty() {
            self.start(meter)?;
        }
        if self.searched > self.bound.patience() {
            self.improve(meter)?;
        }
        self.search(below, meter)
    }

    fn bytes(&self) -> usize {
        let queue = 6 * self.queued + 64 * self.open.len();
        self.tree.bytes() + size_of_val(&self.costs[..]) + queue + self.bound.bytes()
    }

    fn floor(&self) -> Option<i64> {
        Some(self.floor)
    }
}
