//! Finds landmarks, which every plan makes true at some point, and orders among them.
//!
//! Single atoms come from propagating labels through the relaxation (Zhu and Givan 2003), and
//! choices among the values of a variable from what first achievers share (Richter, Helmert and
//! Westphal 2008). They only guide a search, so an approximation costs time and nothing else.

use std::collections::VecDeque;

use polya_task::Lists;
use polya_task::form::VarId;
use rustc_hash::FxHashMap;

use super::{Relaxation, RuleId};
use crate::meter::Meter;
use crate::problem::{Atom, Problem};

const MOST_CHOICES: usize = 4;

#[derive(Default)]
pub struct Landmark {
    /// It holds if one of these does; they belong to one variable.
    pub atoms: Vec<Atom>,
    pub is_goal: bool,
    /// Landmarks that cannot first be made true unless this one holds.
    pub enables: Vec<usize>,
    /// For a goal, landmarks that cannot be reached without undoing it.
    pub after: Vec<usize>,
}

/// For each atom that can be reached, the atoms that are false at the start and that every way to
/// it passes. `None` if that takes too long.
fn labels(problem: &Problem, meter: &mut Meter) -> Option<Vec<Option<Vec<Atom>>>> {
    let relaxation = problem.relaxation();
    let mut labels: Vec<Option<Vec<Atom>>> = vec![None; relaxation.atoms()];
    let mut lacking: Vec<usize> = relaxation.bodies.iter().map(<[Atom]>::len).collect();
    let (mut queue, mut queued) = (VecDeque::new(), vec![false; lacking.len()]);
    // The atoms whose labels have changed, and whether each is new.
    let mut changed = Vec::new();
    for atom in problem.form.starts.iter().flat_map(|start| relaxation.seeds(problem, start)) {
        changed.extend(labels[atom.index()].replace(Vec::new()).is_none().then_some((atom, true)));
    }
    let (mut marks, mut mark, mut union) = (vec![0; labels.len()], 0u64, Vec::new());
    let give_up = meter.ticks + 300 * problem.size as u64 + 1_000_000;
    loop {
        for (atom, is_new) in changed.drain(..) {
            meter.add(relaxation.users[atom.index()].len());
            for &rule in &relaxation.users[atom.index()] {
                lacking[rule.index()] -= usize::from(is_new);
                if lacking[rule.index()] == 0 && !std::mem::replace(&mut queued[rule.index()], true)
                {
                    queue.push_back(rule);
                }
            }
        }
        let Some(rule) = queue.pop_front() else { break };
        queued[rule.index()] = false;
        meter.spend(3).ok().filter(|()| meter.ticks < give_up)?;
        let heads = &relaxation.heads[rule.index()];
        let is_least =
            |head: &Atom| labels[head.index()].as_ref().is_some_and(|all| all.len() <= 1);
        if heads.iter().all(is_least) {
            continue;
        }
        mark += 1;
        union.clear();
        for label in relaxation.body(rule).iter().flat_map(|atom| &labels[atom.index()]) {
            meter.add(1 + label.len() / 2);
            union.extend(
                label
                    .iter()
                    .filter(|atom| std::mem::replace(&mut marks[atom.index()], mark) != mark),
            );
        }
        for &head in heads {
            let before = labels[head.index()].as_ref().map(Vec::len);
            let label = labels[head.index()].get_or_insert_with(|| [&union[..], &[head]].concat());
            meter.add(label.len() / 2);
            label.retain(|&atom| atom == head || marks[atom.index()] == mark);
            changed.extend((before != Some(label.len())).then_some((head, before.is_none())));
        }
    }
    Some(labels)
}

struct Graph<'p> {
    problem: &'p Problem,
    relaxation: &'p Relaxation,
    labels: Vec<Option<Vec<Atom>>>,
    landmarks: Vec<Landmark>,
    index: FxHashMap<Vec<Atom>, usize>,
    /// The mutex groups of each atom, besides its variable.
    groups: Lists<u32>,
}

pub fn discover(problem: &Problem, meter: &mut Meter) -> Vec<Landmark> {
    let relaxation = problem.relaxation();
    let labels = labels(problem, meter).unwrap_or_else(|| vec![None; relaxation.atoms()]);
    let mut graph = Graph::of_goals(problem, labels);
    for atom in graph.labels[relaxation.goal.index()].clone().into_iter().flatten() {
        if atom < relaxation.truth {
            graph.add(&[atom]);
        }
    }
    let mut next = 0;
    while next < graph.landmarks.len() && meter.spend(graph.chain_back(next)).is_ok() {
        next += 1;
    }
    graph.landmarks
}

/// The goals alone. Unlike [`discover`], it also orders those that hold at the start, as they may
/// have to be reached again, and it draws on the problem's h² mutexes.
pub fn order_of_goals(problem: &Problem, meter: &mut Meter) -> Vec<Landmark> {
    let (relaxation, mut graph) = (problem.relaxation(), Graph::of_goals(problem, Vec::new()));
    let goals: Vec<Atom> = graph.landmarks.iter().map(|goal| goal.atoms[0]).collect();
    let is_stored = |atom: &Atom| !problem.is_derived(problem.atoms.var(*atom));
    for (at, goal) in goals.iter().enumerate() {
        let achievers = &relaxation.achievers[goal.index()];
        let Some(&first) = achievers.first() else { continue };
        let always = |atom: &Atom| {
            *atom != relaxation.truth
                && achievers.iter().all(|&rule| relaxation.body(rule).contains(atom))
        };
        let needed = relaxation.body(first).iter().copied().filter(always).collect();
        let mut involved = graph.involved(needed, achievers);
        let ticks = graph.order_goals(at, &involved) + involved.len() * goals.len();
        if meter.spend(ticks + 10 * achievers.len()).is_err() {
            break;
        }
        let Some(mutexes) = &problem.mutexes else { continue };
        involved.retain(is_stored);
        for (other, atom) in goals.iter().enumerate().filter(|(_, atom)| is_stored(atom)) {
            if other != at && involved.iter().any(|&rival| !mutexes.allow(rival, *atom)) {
                graph.landmarks[other].after.push(at);
            }
        }
    }
    graph.landmarks
}

impl<'p> Graph<'p> {
    fn of_goals(problem: &'p Problem, labels: Vec<Option<Vec<Atom>>>) -> Self {
        let groups = Lists::grouped(problem.atoms.len(), |lists| {
            for (at, group) in problem.form.mutexes.iter().enumerate() {
                group.iter().for_each(|&fact| lists.put(problem.atoms.of(fact).index(), at as u32));
            }
        });
        let (relaxation, landmarks, index) = (problem.relaxation(), Vec::new(), Default::default());
        let mut graph = Graph { problem, relaxation, labels, landmarks, index, groups };
        for &fact in &problem.form.goal {
            let goal = graph.add(&[problem.atoms.of(fact)]);
            graph.landmarks[goal].is_goal = true;
        }
        graph
    }

    fn add(&mut self, atoms: &[Atom]) -> usize {
        *self.index.entry(atoms.to_vec()).or_insert_with(|| {
            self.landmarks.push(Landmark { atoms: atoms.to_vec(), ..Landmark::default() });
            self.landmarks.len() - 1
        })
    }

    fn first_achievers(&self, atoms: &[Atom]) -> Vec<RuleId> {
        let at_start = |atom: &Atom| self.labels[atom.index()].as_ref().is_some_and(Vec::is_empty);
        if atoms.iter().any(at_start) {
            return Vec::new();
        }
        let comes_before = |atom: &Atom| {
            let label = self.labels[atom.index()].as_ref();
            label.is_some_and(|label| !label.iter().any(|atom| atoms.contains(atom)))
        };
        let all = atoms.iter().flat_map(|atom| &self.relaxation.achievers[atom.index()]);
        all.copied().filter(|&rule| self.relaxation.body(rule).iter().all(comes_before)).collect()
    }

    /// Adds what must hold just before a landmark, and gives the ticks that it took.
    fn chain_back(&mut self, landmark: usize) -> usize {
        let (atoms, relaxation) = (&self.problem.atoms, self.relaxation);
        let achievers = self.first_achievers(&self.landmarks[landmark].atoms);
        let Some(&first) = achievers.first() else { return 10 };
        let on = |rule: RuleId, var: VarId| {
            let body = relaxation.body(rule);
            let at = body.partition_point(|atom| atom.index() < atoms.range(var).start);
            body.get(at).copied().filter(|atom| atom.index() < atoms.range(var).end)
        };
        let mut needed = Vec::new();
        for &atom in relaxation.body(first).iter().filter(|&&atom| atom != relaxation.truth) {
            let choices = achievers.iter().map(|&rule| on(rule, atoms.var(atom)));
            let Some(mut choices) = choices.collect::<Option<Vec<Atom>>>() else { continue };
            choices.sort_unstable();
            choices.dedup();
            let known = |atom: &Atom| self.index.contains_key(&[*atom][..]);
            let at_start =
                |atom: &Atom| self.labels[atom.index()].as_ref().is_some_and(Vec::is_empty);
            if choices.len() == 1 {
                needed.push(atom);
            } else if choices.len() > MOST_CHOICES
                || choices.iter().any(|at| known(at) || at_start(at))
            {
                continue;
            }
            let before = self.add(&choices);
            self.landmarks[before].enables.push(landmark);
        }
        let ticks = self.order_goals(landmark, &self.involved(needed, &achievers));
        ticks + 50 + 10 * achievers.len() * relaxation.body(first).len()
    }

    /// What goes with any of the achievers, all of which need the atoms `needed`.
    fn involved(&self, needed: Vec<Atom>, achievers: &[RuleId]) -> Vec<Atom> {
        let heads = |rule: RuleId| self.relaxation.heads[rule.index()].iter();
        let always =
            |atom: &&Atom| achievers.iter().all(|&rule| heads(rule).any(|head| head == *atom));
        let made: Vec<Atom> = heads(achievers[0]).filter(always).copied().collect();
        // Mutex groups know nothing of derived conditions, so for those it looks a step further.
        let earlier = needed.iter().flat_map(|&atom| self.derived_conditions(atom)).collect();
        [needed, made, earlier].concat()
    }

    /// The derived atoms that every operator for an atom needs.
    fn derived_conditions(&self, atom: Atom) -> Vec<Atom> {
        let (problem, relaxation) = (self.problem, self.relaxation);
        let is_derived =
            |atom: Atom| atom < relaxation.truth && problem.is_derived(problem.atoms.var(atom));
        let mut bodies =
            relaxation.achievers[atom.index()].iter().map(|&rule| relaxation.body(rule));
        let first = bodies.next().filter(|_| !is_derived(atom)).into_iter().flatten().copied();
        first
            .filter(|&atom| is_derived(atom) && bodies.clone().all(|body| body.contains(&atom)))
            .collect()
    }

    /// Puts after a landmark each goal that cannot hold with an atom that goes with reaching it.
    fn order_goals(&mut self, landmark: usize, involved: &[Atom]) -> usize {
        let (problem, goal) = (self.problem, &self.problem.form.goal);
        let mut ticks = 0;
        for &atom in involved {
            let fact = problem.atoms.fact(atom);
            let groups = self.groups[atom.index()].iter();
            let rivals = groups.flat_map(|&group| &problem.form.mutexes[group as usize]);
            let on_var = goal.binary_search_by_key(&fact.var, |goal| goal.var).map(|at| &goal[at]);
            let others = rivals.chain(on_var).filter(|&&other| other != fact);
            for other in others.chain(problem.excluded_by(fact)) {
                ticks += 3;
                // The goals are the first landmarks, in order.
                if let Ok(undone) = goal.binary_search(other)
                    && undone != landmark
                    && self.landmarks[undone].after.last() != Some(&landmark)
                {
                    self.landmarks[undone].after.push(landmark);
                }
            }
        }
        ticks
    }
}
