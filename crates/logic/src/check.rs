//! Where each subformula holds, and a path that shows why.

use std::cell::OnceCell;

use polya_base::Limit;

use crate::automaton::{Automaton, Literal, Path, Term};
use crate::product::Product;
use crate::{Attitude, Formula, Frame, Labels, Lists, Meter, Mistake, Modality, Node, NodeId};

/// Why there is no verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Mistake(Mistake),
    Limit(Limit),
}

impl From<Limit> for Failure {
    fn from(limit: Limit) -> Failure {
        Failure::Limit(limit)
    }
}

/// The checker adds the place.
impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Mistake(Mistake { span: 0..0, message })
    }
}

/// How a trace comes to a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    Start,
    Time,
    Attitude(Attitude),
}

/// A counterexample or a witness. Unless it repeats, it shows its point however it goes on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    pub steps: Vec<(Via, u32)>,
    /// The step that follows the last, for ever.
    pub repeats_from: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    /// By state.
    pub truth: Vec<bool>,
    /// Whether it is true in every initial state.
    pub holds: bool,
    /// From an initial state where it fails; or, if it holds because some path exists, that path.
    pub trace: Option<Trace>,
}

pub struct Checker<'a> {
    frame: &'a Frame,
    labels: &'a dyn Labels,
    meter: &'a Meter,
    predecessors: OnceCell<Lists>,
    /// A fair path meets each of these sets again and again.
    fairness: Vec<Vec<bool>>,
    /// By state, whether it has a fair path.
    fair: Vec<bool>,
}

impl<'a> Checker<'a> {
    pub fn new(frame: &'a Frame, labels: &'a dyn Labels, meter: &'a Meter) -> Self {
        let fair = vec![true; frame.successors.len()];
        Checker { frame, labels, meter, predecessors: OnceCell::new(), fairness: Vec::new(), fair }
    }

    /// From now on `A` and `E` range only over paths that meet each set infinitely often.
    pub fn assume_fair(&mut self, sets: Vec<Vec<bool>>) -> Result<(), Limit> {
        self.fairness = sets;
        if !self.fairness.is_empty() {
            let automaton = Automaton::new(&Path::endless(), self.meter)?;
            self.fair = self.product(&automaton, &[])?.satisfying()?;
        }
        Ok(())
    }

    /// An initial state with no fair path, where every `A` is true and every `E` false.
    pub fn unfair_start(&self) -> Option<u32> {
        self.frame.initial.iter().copied().find(|&state| !self.fair[state as usize])
    }

    /// By state, whether the formula holds.
    pub fn truth(&self, formula: &Formula) -> Result<Vec<bool>, Failure> {
        Ok(self.evaluate(formula)?.swap_remove(formula.root()))
    }

    pub fn check(&self, formula: &Formula) -> Result<Outcome, Failure> {
        let mut truth = self.evaluate(formula)?;
        let (root, initial) = (formula.root(), &self.frame.initial);
        let failing = initial.iter().find(|&&state| !truth[root][state as usize]);
        let trace = match failing.or(initial.first()) {
            Some(&start) => Some(self.explain(formula, &truth, start)?),
            None => None,
        };
        let holds = failing.is_none();
        let trace = trace.filter(|t| !holds || t.steps.len() > 1 || t.repeats_from.is_some());
        Ok(Outcome { truth: truth.swap_remove(root), holds, trace })
    }

    fn product<'p>(
        &'p self,
        automaton: &'p Automaton,
        truth: &'p [Vec<bool>],
    ) -> Result<Product<'p>, Limit> {
        Product::new(self.frame, automaton, truth, &self.fairness, self.meter)
    }

    /// By node and state. A node that speaks of paths has an empty list.
    fn evaluate(&self, formula: &Formula) -> Result<Vec<Vec<bool>>, Failure> {
        let states = self.fair.len();
        self.meter.afford(states.saturating_mul(formula.nodes.len()))?;
        let mut truth: Vec<Vec<bool>> = Vec::new();
        for id in 0..=formula.root() {
            self.meter.tick(states / 8)?;
            let set = self.node(formula, id, &truth).map_err(|failure| match failure {
                Failure::Mistake(Mistake { message, .. }) => {
                    Failure::Mistake(Mistake { span: formula.spans[id].clone(), message })
                }
                limit => limit,
            })?;
            truth.push(set);
        }
        Ok(truth)
    }

    fn node(
        &self,
        formula: &Formula,
        id: NodeId,
        truth: &[Vec<bool>],
    ) -> Result<Vec<bool>, Failure> {
        let join = |a: NodeId, b: NodeId, with: fn(bool, bool) -> bool| {
            truth[a].iter().zip(&truth[b]).map(|(&a, &b)| with(a, b)).collect()
        };
        Ok(match *formula.node(id) {
            _ if formula.of_path[id] => Vec::new(),
            Node::Constant(value) => vec![value; self.fair.len()],
            Node::Atom(ref text) => self.labels.atom(text)?,
            Node::Not(a) => negated(truth[a].clone()),
            Node::And(a, b) => join(a, b, |a, b| a && b),
            Node::Or(a, b) => join(a, b, |a, b| a || b),
            Node::Implies(a, b) => join(a, b, |a, b| !a || b),
            Node::Iff(a, b) => join(a, b, |a, b| a == b),
            Node::Exists(a) => self.exists(&Path::new(formula, a, true), truth)?,
            Node::All(a) => negated(self.exists(&Path::new(formula, a, false), truth)?),
            Node::Attitude(attitude, a) => match self.labels.attitude(attitude, formula, a)? {
                Modality::Holds(set) => set,
                Modality::Relation(relation) => {
                    let all = |list| relation.lists.get(list).iter().all(|&s| truth[a][s as usize]);
                    let lists: Vec<bool> = (0..relation.lists.len() as u32).map(all).collect();
                    relation.list_of.iter().map(|&list| lists[list as usize]).collect()
                }
            },
            _ => unreachable!("the other nodes speak of paths"),
        })
    }

    /// By state, whether some fair path satisfies `path`.
    fn exists(&self, path: &Path, truth: &[Vec<bool>]) -> Result<Vec<bool>, Limit> {
        let set = |term: usize| match path.terms[term] {
            Term::Constant(value) => Some(vec![value; self.fair.len()]),
            Term::Literal((id, value)) => Some(truth[id].iter().map(|&x| x == value).collect()),
            _ => None,
        };
        let fairly = |set: Vec<bool>| set.iter().zip(&self.fair).map(|(&a, &b)| a && b).collect();
        match path.terms[path.root] {
            Term::Until(a, b) => {
                if let (Some(way), Some(end)) = (set(a), set(b)) {
                    return self.backwards(&way, fairly(end), |_| 1);
                }
            }
            // E(a R b) is not A(not a U not b).
            Term::Release(a, b) if self.fairness.is_empty() => {
                if let (Some(a), Some(b)) = (set(a), set(b)) {
                    let all = |state| self.frame.successors.get(state).len() as u32;
                    return self.backwards(&negated(a), negated(b), all).map(negated);
                }
            }
            Term::Next(a) => {
                if let Some::<Vec<bool>>(end) = set(a).map(fairly) {
                    self.meter.tick(self.frame.successors.total())?;
                    let leads = |s| self.frame.successors.get(s).iter().any(|&t| end[t as usize]);
                    return Ok((0..end.len() as u32).map(leads).collect());
                }
            }
            _ => {}
        }
        self.product(&Automaton::new(path, self.meter)?, truth)?.satisfying()
    }

    /// Grows `set` by each state of `way` that has `needed` successors in it.
    fn backwards(
        &self,
        way: &[bool],
        mut set: Vec<bool>,
        needed: impl Fn(u32) -> u32,
    ) -> Result<Vec<bool>, Limit> {
        let (successors, states) = (&self.frame.successors, set.len());
        self.meter.afford(successors.bytes() + 8 * states)?;
        let inverse = || Lists::inverse(states, states, |state| successors.get(state));
        let predecessors = self.predecessors.get_or_init(inverse);
        let mut needed: Vec<u32> = (0..states as u32).map(needed).collect();
        let mut todo: Vec<u32> = (0..states as u32).filter(|&state| set[state as usize]).collect();
        while let Some(state) = todo.pop() {
            self.meter.tick(predecessors.get(state).len())?;
            for &before in predecessors.get(state) {
                let at = before as usize;
                if !set[at] && way[at] {
                    needed[at] -= 1;
                    if needed[at] == 0 {
                        set[at] = true;
                        todo.push(before);
                    }
                }
            }
        }
        Ok(set)
    }

    /// Follows one reason for the root's value at `start`, for as long as paths can show it.
    fn explain(
        &self,
        formula: &Formula,
        truth: &[Vec<bool>],
        start: u32,
    ) -> Result<Trace, Failure> {
        let mut trace = Trace { steps: vec![(Via::Start, start)], repeats_from: None };
        let (mut state, mut timed) = (start, false);
        let mut reasons: Vec<Literal> =
            vec![(formula.root(), truth[formula.root()][start as usize])];
        while let Some((id, value)) = reasons.pop() {
            let here = |id: NodeId| (id, truth[id][state as usize]);
            match *formula.node(id) {
                Node::Not(a) => reasons.push(here(a)),
                Node::Iff(a, b) => reasons.extend([here(a), here(b)]),
                Node::And(a, b) | Node::Or(a, b) => {
                    reasons.extend([here(a), here(b)].into_iter().filter(|part| part.1 == value));
                }
                Node::Implies(a, b) => {
                    reasons.extend(Some(here(a)).filter(|part| part.1 != value));
                    reasons.extend(Some(here(b)).filter(|part| part.1 == value));
                }
                Node::Attitude(attitude, a) if !value => {
                    if let Modality::Relation(seen) = self.labels.attitude(attitude, formula, a)?
                        && let Some(&other) =
                            seen.from(state).iter().find(|&&s| !truth[a][s as usize])
                    {
                        trace.steps.push((Via::Attitude(attitude), other));
                        (state, timed, reasons) = (other, false, vec![(a, false)]);
                    }
                }
                ref node @ (Node::Exists(a) | Node::All(a))
                    if value == matches!(node, Node::Exists(_)) =>
                {
                    let automaton = Automaton::new(&Path::new(formula, a, value), self.meter)?;
                    let product = self.product(&automaton, truth)?;
                    let Some((path, last)) = product.prefix(state, &self.fair)? else {
                        return Ok(trace.closed(product.lasso(state)?));
                    };
                    trace.steps.extend(path[1..].iter().map(|&state| (Via::Time, state)));
                    (state, timed, reasons) = (path[path.len() - 1], true, last.needs.clone());
                }
                _ => {}
            }
        }
        if timed && !self.fairness.is_empty() {
            let automaton = Automaton::new(&Path::endless(), self.meter)?;
            return Ok(trace.closed(self.product(&automaton, truth)?.lasso(state)?));
        }
        Ok(trace)
    }
}

impl Trace {
    /// With a lasso that starts at its last state.
    fn closed(mut self, lasso: Option<(Vec<u32>, usize)>) -> Trace {
        if let Some((path, from)) = lasso {
            self.repeats_from = Some(self.steps.len() - 1 + from);
            self.steps.extend(path[1..].iter().map(|&state| (Via::Time, state)));
        }
        self
    }
}

fn negated(mut set: Vec<bool>) -> Vec<bool> {
    set.iter_mut().for_each(|value| *value = !*value);
    set
}
