//! The product again, on compiled Tasks, for spaces too large for the interpreter. It only
//! points at a difference: the interpreter confirms it and words it.

use indexmap::IndexSet;
use polya_base::{Budget, Limit, Number};
use polya_model::{Model, State};
use polya_task::{Compiled, Cost, GroundError, Machine, StateSpace, Successors, Task, Verdict};
use rustc_hash::FxBuildHasher;

use super::product::{Parents, Product, Trace, Walk, progress};
use super::signature::same_cost;
use crate::searched::without_advice;

const BATCH: usize = 256;

/// A legal step from one state of a batch.
struct Arc {
    source: usize,
    letter: usize,
    cost: Option<Number>,
    is_goal: bool,
    /// The position of the successor.
    target: usize,
}

/// A machine, whichever kind of cost it has.
trait Side {
    fn width(&self) -> usize;
    fn start(&self, position: usize) -> &[u64];
    fn successor(&self, position: usize) -> &[u64];
    /// Sorted by source and letter. The error is the source at which the space has one.
    fn expand(&mut self, batch: &[u64]) -> Result<Vec<Arc>, usize>;
}

struct Runner<'c, C> {
    machine: Machine<'c, C>,
    /// For each action.
    letters: Vec<usize>,
    successors: Successors<C>,
}

impl<C: Cost> Side for Runner<'_, C> {
    fn width(&self) -> usize {
        self.machine.width()
    }

    fn start(&self, position: usize) -> &[u64] {
        &self.machine.starts()[position * self.width()..][..self.width()]
    }

    fn successor(&self, position: usize) -> &[u64] {
        &self.successors.states[position * self.width()..][..self.width()]
    }

    fn expand(&mut self, batch: &[u64]) -> Result<Vec<Arc>, usize> {
        self.machine.expand(batch, &mut self.successors).map_err(|trap| trap.source)?;
        let (Successors { states, edges }, mut verdicts) = (&self.successors, Vec::new());
        self.machine
            .judge(states, &mut verdicts)
            .map_err(|trap| edges[trap.source].source as usize)?;
        let legal =
            edges.iter().zip(verdicts).enumerate().filter(|row| row.1.1 != Verdict::Illegal);
        let mut arcs: Vec<Arc> = legal
            .map(|(target, (edge, verdict))| Arc {
                source: edge.source as usize,
                letter: self.letters[edge.action.index()],
                cost: self.machine.worth(edge.cost),
                is_goal: verdict == Verdict::Goal,
                target,
            })
            .collect();
        arcs.sort_unstable_by_key(|arc| (arc.source, arc.letter));
        Ok(arcs)
    }
}

fn compile<'m>(model: &'m Model, budget: &Budget) -> Result<(Task<'m>, Compiled), GroundError> {
    let mut task = Task::ground(model, budget)?;
    let query = task.problem(budget)?;
    let compiled = task.compile(&query, &budget.holding(task.bytes()))?;
    Ok((task, compiled))
}

fn side<'c>(compiled: &'c Compiled, letters: Vec<usize>) -> Option<Box<dyn Side + 'c>> {
    Some(match Machine::<i64>::new(compiled) {
        Some(machine) => Box::new(Runner { machine, letters, successors: Successors::default() }),
        None => {
            let machine = Machine::<Number>::new(compiled)?;
            Box::new(Runner { machine, letters, successors: Successors::default() })
        }
    })
}

/// Follows about `work` steps at most. The goal must agree at the roots. `None` if the compiled
/// Tasks cannot decide, as where both have the same error.
pub fn walk(product: &Product<'_>, work: usize, budget: &Budget) -> Option<Walk> {
    let models = product.signature.models.map(without_advice);
    let first = compile(&models[0], budget).ok()?;
    let budget = budget.holding(first.0.bytes() + first.1.bytes());
    let second = compile(&models[1], &budget).ok()?;
    let budget = budget.holding(second.0.bytes() + second.1.bytes());
    let tasks = [first, second];
    let runner = |at: usize| {
        let letters =
            tasks[at].0.actions.iter().map(|action| product.signature.letter(at, &action.step));
        side(&tasks[at].1, letters.collect::<Option<_>>()?)
    };
    let decode = |at: usize, words: &[u64]| Some(tasks[at].0.decode(&tasks[at].1.unpack(words)?));
    let sides = [runner(0)?, runner(1)?];
    let mut pairs = IndexSet::default();
    for root in &product.roots {
        let [a, b] = root.starts?;
        pairs.insert([sides[0].start(a), sides[1].start(b)].concat().into_boxed_slice());
    }
    let parents = Parents(vec![None; pairs.len()]);
    let mut search =
        Search { product, sides, decode: &decode, pairs, parents, work, walk: Walk::default() };
    match search.run(&budget) {
        Ok(None) => {}
        Ok(Some(suspect)) => match product.examine(&search.parents.trace(suspect, None)) {
            Ok(found) => search.walk.found = Some(found?),
            Err(limit) => search.walk.limit = Some(limit),
        },
        Err(limit) => search.walk.limit = Some(limit),
    }
    Some(search.walk)
}

type Decoder<'a> = &'a dyn Fn(usize, &[u64]) -> Option<State>;

struct Search<'a> {
    product: &'a Product<'a>,
    sides: [Box<dyn Side + 'a>; 2],
    decode: Decoder<'a>,
    /// The first side's words, then the second's.
    pairs: IndexSet<Box<[u64]>, FxBuildHasher>,
    parents: Parents,
    work: usize,
    walk: Walk,
}

impl Search<'_> {
    /// Finds a nearest pair from which some step may tell the two apart.
    fn run(&mut self, budget: &Budget) -> Result<Option<usize>, Limit> {
        let bytes = 96 + 8 * (self.sides[0].width() + self.sides[1].width());
        let (mut done, mut layer_end) = (0, 0);
        while done < self.pairs.len() {
            budget.check()?;
            budget.afford(self.pairs.len() * bytes)?;
            budget.report(progress(self.walk.states));
            if self.work == 0 {
                return Err(Limit::Memory);
            }
            if done == layer_end {
                layer_end = self.pairs.len();
            }
            let end = layer_end.min(done + BATCH);
            if let Err(source) = self.expand(done..end) {
                return Ok(Some(done + source));
            }
            (done, self.walk.states) = (end, end as u64);
        }
        Ok(None)
    }

    /// The error is a suspect's position in the batch.
    fn expand(&mut self, batch: std::ops::Range<usize>) -> Result<(), usize> {
        let split = self.sides[0].width();
        let halves = [0..split, split..split + self.sides[1].width()];
        let mut expand = |side: usize| {
            let words = batch.clone().flat_map(|at| &self.pairs[at][halves[side].clone()]);
            self.sides[side].expand(&words.copied().collect::<Vec<u64>>())
        };
        let mut arcs = [expand(0)?, expand(1)?].map(|arcs| arcs.into_iter().peekable());
        let (signature, mut next) = (self.product.signature, Vec::new());
        loop {
            let heads = [0, 1].map(|side| arcs[side].peek().map(|arc| (arc.source, arc.letter)));
            let Some(head @ (source, letter)) = heads.into_iter().flatten().min() else {
                return Ok(());
            };
            let from = batch.start + source;
            self.work = self.work.saturating_sub(1);
            match [0, 1].map(|side| arcs[side].next_if(|_| heads[side] == Some(head))) {
                [Some(a), Some(b)] => {
                    let costs = a.cost.zip(b.cost).ok_or(source)?;
                    if a.is_goal != b.is_goal || !same_cost(signature.models, costs.into()) {
                        return Err(source);
                    }
                    next.clear();
                    next.extend(self.sides[0].successor(a.target));
                    next.extend(self.sides[1].successor(b.target));
                    if self.pairs.contains(&next[..]) {
                        continue;
                    }
                    if signature.slots.is_some() {
                        let state = |side: usize| (self.decode)(side, &next[halves[side].clone()]);
                        let (first, second) = state(0).zip(state(1)).ok_or(source)?;
                        if signature.differing_slot(&first, &second).is_some() {
                            return Err(source);
                        }
                    }
                    self.pairs.insert(next[..].into());
                    self.parents.0.push(Some((from as u32, letter as u32)));
                }
                [a, b] => {
                    let (side, arc) =
                        a.map(|arc| (0, arc)).or(b.map(|arc| (1, arc))).ok_or(source)?;
                    let before = &self.pairs[from][halves[side].clone()];
                    if !self.product.may_idle(side)
                        || self.sides[side].successor(arc.target) != before
                    {
                        return Err(source);
                    }
                    let trace = || -> Trace { self.parents.trace(from, Some(letter)) };
                    self.walk.idle.get_or_insert_with(trace);
                }
            }
        }
    }
}
