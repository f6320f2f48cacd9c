//! Stubborn sets, which spare a search the orders of steps that do not interfere.
//!
//! The set has the producers of one unmet goal; for each member that does not apply, those of one
//! unmet precondition; and for each that does, all that it could disable or conflict with. The
//! first member in any plan then applies, and can be moved to the front. It is built from atoms
//! rather than pairs of operators (Röger, Helmert, Seipp and Sievers 2020).

use polya_task::Lists;
use polya_task::form::Fact;

use crate::meter::Meter;
use crate::problem::{Atom, Problem};
use crate::walk::Move;

/// After this many states, and at each doubling, it must have pruned enough to go on.
const TRIAL: usize = 64;

/// How much of a variable's other values has been dealt with.
#[derive(Clone, Copy, PartialEq)]
enum Rivals {
    None,
    AllBut(Atom),
    All,
}

pub struct StubbornSets<'p> {
    problem: &'p Problem,
    preconditions: Lists<Fact>,
    /// The producers of each atom, and then the consumers of each.
    operators: Lists<Move>,
    queued: Vec<bool>,
    queue: Vec<usize>,
    rivals: Vec<Rivals>,
    /// For each operator, the last state in whose set it was.
    member_at: Vec<usize>,
    states: usize,
    offered: usize,
    kept: usize,
}

impl<'p> StubbornSets<'p> {
    /// `None` unless the form is exact, with neither axioms nor conditional effects.
    pub fn new(problem: &'p Problem) -> Option<Self> {
        let (form, atoms) = (&problem.form, &problem.atoms);
        let mut effects = form.operators.iter().flat_map(|operator| &operator.effects);
        if !form.exact
            || !form.layers.is_empty()
            || effects.any(|effect| !effect.conditions.is_empty())
        {
            return None;
        }
        let operators = Lists::grouped(2 * atoms.len(), |lists| {
            for (at, operator) in form.operators.iter().enumerate() {
                for effect in &operator.effects {
                    lists.put(atoms.of(effect.fact).index(), Move::new(at));
                }
                for &fact in &operator.precondition {
                    lists.put(atoms.len() + atoms.of(fact).index(), Move::new(at));
                }
            }
        });
        Some(StubbornSets {
            problem,
            preconditions: form
                .operators
                .iter()
                .map(|operator| operator.precondition.iter().copied())
                .collect(),
            queued: vec![false; operators.len()],
            operators,
            queue: Vec::new(),
            rivals: vec![Rivals::None; form.sizes.len()],
            member_at: vec![0; form.operators.len()],
            states: 0,
            offered: 0,
            kept: 0,
        })
    }

    fn enqueue(&mut self, list: usize) {
        if !std::mem::replace(&mut self.queued[list], true) {
            self.queue.push(list);
        }
    }

    /// An unmet fact, for choice one whose producers are in the set already.
    fn unmet(&self, facts: &[Fact], values: &[u32]) -> Option<Atom> {
        let unmet = facts.iter().filter(|fact| values[fact.var.index()] != fact.value);
        let mut unmet = unmet.map(|&fact| self.problem.atoms.of(fact));
        let first = unmet.next()?;
        if self.queued[first.index()] {
            return Some(first);
        }
        unmet.find(|atom| self.queued[atom.index()]).or(Some(first))
    }

    /// Adds what needs or sets another value of the variable of an effect.
    fn add_rivals(&mut self, effect: Fact) {
        let (atoms, var) = (&self.problem.atoms, effect.var);
        let own = atoms.of(effect);
        let (range, done) = match self.rivals[var.index()] {
            Rivals::None => (atoms.range(var), Rivals::AllBut(own)),
            Rivals::AllBut(left) if left != own => (left.index()..left.index() + 1, Rivals::All),
            _ => return,
        };
        self.rivals[var.index()] = done;
        for atom in range.filter(|&atom| atom != own.index()) {
            self.enqueue(atom);
            self.enqueue(atoms.len() + atom);
        }
    }

    /// Drops moves from those that apply in a state that is no goal. False once it has proved
    /// not to be worth its time.
    pub fn prune(&mut self, values: &[u32], moves: &mut Vec<Move>, meter: &mut Meter) -> bool {
        let form = &self.problem.form;
        self.states += 1;
        self.rivals.fill(Rivals::None);
        self.queue.drain(..).for_each(|list| self.queued[list] = false);
        if let Some(goal) = self.unmet(&form.goal, values) {
            self.enqueue(goal.index());
        }
        let (mut next, mut kept) = (0, 0);
        while let Some(&list) = self.queue.get(next).filter(|_| kept < moves.len()) {
            next += 1;
            meter.add(3 + self.operators[list].len());
            for at in 0..self.operators[list].len() {
                let operator = self.operators[list][at].index();
                if std::mem::replace(&mut self.member_at[operator], self.states) == self.states {
                    continue;
                }
                meter.add(3);
                if let Some(unmet) = self.unmet(&self.preconditions[operator], values) {
                    self.enqueue(unmet.index());
                } else {
                    kept += 1;
                    form.operators[operator]
                        .effects
                        .iter()
                        .for_each(|effect| self.add_rivals(effect.fact));
                }
            }
        }
        (self.offered, self.kept) = (self.offered + moves.len(), self.kept + kept);
        moves.retain(|step| self.member_at[step.index()] == self.states);
        let percent = if self.states <= TRIAL { 97 } else { 80 };
        self.states < TRIAL
            || !self.states.is_power_of_two()
            || self.kept * 100 <= self.offered * percent
    }
}
