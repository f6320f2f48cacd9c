//! h² reachability, forward and backward (Alcázar and Torralba 2015). It finds pairs of atoms that
//! no state of any plan has, and operators that no plan uses.
//!
//! Conditions on derived variables and the conditions of effects are taken as possible.

use polya_base::Limit;
use polya_task::Lists;
use polya_task::form::{Fact, Form, VarId};

use crate::meter::Meter;
use crate::problem::{Atom, Problem};
use crate::table::filled;

const MOST_ATOMS: usize = 10_000;
const MOST_ROUNDS: usize = 6;

/// A symmetric relation on the atoms of state variables, as rows of bits.
pub struct Mutexes {
    words: usize,
    allowed: Vec<u64>,
}

fn has(bits: &[u64], at: usize) -> bool {
    bits[at / 64] >> (at % 64) & 1 == 1
}

fn set(bits: &mut [u64], at: usize) {
    bits[at / 64] |= 1 << (at % 64);
}

fn clear(bits: &mut [u64], range: std::ops::Range<usize>) {
    for (word, bits) in
        (range.start / 64..range.end.div_ceil(64)).zip(&mut bits[range.start / 64..])
    {
        let (low, high) = (range.start.max(word * 64), range.end.min(word * 64 + 64));
        *bits &= !(u64::MAX >> (64 - (high - low)) << (low % 64));
    }
}

fn intersect(bits: &mut [u64], with: &[u64]) {
    bits.iter_mut().zip(with).for_each(|(word, with)| *word &= with);
}

impl Mutexes {
    /// Whether a state of a plan might have both atoms.
    #[inline]
    pub fn allow(&self, a: Atom, b: Atom) -> bool {
        has(self.row(a), b.index())
    }

    pub fn row(&self, atom: Atom) -> &[u64] {
        &self.allowed[atom.index() * self.words..][..self.words]
    }

    fn row_mut(&mut self, atom: Atom) -> &mut [u64] {
        &mut self.allowed[atom.index() * self.words..][..self.words]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.allowed[..])
    }

    /// The atoms allowed with all of `atoms`, among those of `possible`.
    fn common(&self, atoms: &[Atom], possible: &[u64], out: &mut Vec<u64>) {
        out.clear();
        out.extend_from_slice(possible);
        atoms.iter().for_each(|&atom| intersect(out, self.row(atom)));
    }
}

/// The operators, read in one direction.
#[derive(Default)]
struct Steps {
    operators: Vec<usize>,
    before: Lists<Atom>,
    /// What surely holds afterwards, and what may have come to.
    after: Lists<Atom>,
    gives: Lists<Atom>,
    /// The variables that keep no value but by `gives`.
    overwrites: Lists<VarId>,
}

struct Analysis<'p> {
    problem: &'p Problem,
    count: usize,
    pairs: Mutexes,
    /// The atoms that are allowed at all.
    possible: Vec<u64>,
    /// The operators still in use, each with its precondition on state variables.
    operators: Vec<(usize, Vec<Atom>)>,
}

pub enum Simplified {
    Problem(Box<Problem>),
    Unsolvable,
    /// It took too long, or needs too much memory.
    Abandoned,
}

/// Roughly the ticks that [`simplify`] takes, unless the problem is too large for it.
pub fn effort_to_simplify(problem: &Problem) -> Option<u64> {
    let count = problem.atoms.before(problem.form.state_variables());
    (count <= MOST_ATOMS).then(|| (problem.size * (40 + count / 32) + count * count) as u64)
}

/// The problem with its mutexes, fewer operators, and preconditions that the mutexes imply.
pub fn simplify(problem: &Problem, allowance: u64, meter: &mut Meter) -> Result<Simplified, Limit> {
    let deadline = meter.ticks.saturating_add(allowance);
    let count = problem.atoms.before(problem.form.state_variables());
    if meter.budget.afford(count * count / 4 + problem.bytes()).is_err() {
        return Ok(Simplified::Abandoned);
    }
    let mut analysis = Analysis::new(problem, count)?;
    let mut summary = (usize::MAX, 0);
    for round in 0..MOST_ROUNDS {
        let forward = round % 2 == 0;
        if !analysis.restrict(forward, deadline, meter)? {
            if round == 0 {
                return Ok(Simplified::Abandoned);
            }
            break;
        }
        if !analysis.ends_are_possible() {
            return Ok(Simplified::Unsolvable);
        }
        let pairs: u64 =
            analysis.pairs.allowed.iter().map(|word| u64::from(word.count_ones())).sum();
        if std::mem::replace(&mut summary, (analysis.operators.len(), pairs)) == summary {
            break;
        }
    }
    meter.add(10 * problem.size);
    let mut simpler = Problem::new(analysis.form(), problem.compiled.clone());
    simpler.mutexes = Some(analysis.pairs);
    Ok(Simplified::Problem(Box::new(simpler)))
}

impl<'p> Analysis<'p> {
    fn new(problem: &'p Problem, count: usize) -> Result<Self, Limit> {
        let (atoms, words) = (&problem.atoms, count.div_ceil(64));
        let mut possible = vec![0; words];
        (0..count).for_each(|atom| set(&mut possible, atom));
        let mut pairs = Mutexes { words, allowed: filled(0, words * count)? };
        for atom in (0..count).map(Atom::new) {
            let row = pairs.row_mut(atom);
            row.copy_from_slice(&possible);
            clear(row, atoms.range(atoms.var(atom)));
            set(row, atom.index());
        }
        for group in &problem.form.mutexes {
            let group = stored(problem, group);
            for (&a, &b) in group.iter().flat_map(|a| group.iter().map(move |b| (a, b))) {
                pairs.row_mut(a)[b.index() / 64] &= !(u64::from(a != b) << (b.0 % 64));
            }
        }
        let operators =
            problem.form.operators.iter().map(|operator| stored(problem, &operator.precondition));
        Ok(Analysis { problem, count, pairs, possible, operators: operators.enumerate().collect() })
    }

    fn ends_are_possible(&self) -> bool {
        let together = |atoms: Vec<Atom>| {
            let mut common = Vec::new();
            self.pairs.common(&atoms, &self.possible, &mut common);
            atoms.iter().all(|atom| has(&common, atom.index()))
        };
        let (form, atoms) = (&self.problem.form, &self.problem.atoms);
        together(stored(self.problem, &form.goal))
            && form.starts.iter().any(|start| together(atoms.holding(start).collect()))
    }

    /// Reads the operators in one direction, and gives them the preconditions that they imply on
    /// the variables that they write.
    fn steps(&mut self, forward: bool) -> Steps {
        let (problem, atoms) = (self.problem, &self.problem.atoms);
        let mut steps = Steps::default();
        let [mut written, mut maybe, mut earlier, mut after] = [const { Vec::new() }; 4];
        let (mut common, mut touched, mut settled) = (Vec::new(), Vec::new(), Vec::new());
        for (at, (operator, needs)) in self.operators.iter_mut().enumerate() {
            [&mut written, &mut maybe, &mut earlier, &mut after].into_iter().for_each(Vec::clear);
            [&mut touched, &mut settled].into_iter().for_each(Vec::clear);
            self.pairs.common(needs, &self.possible, &mut common);
            let mut usable = true;
            for effects in
                problem.form.operators[*operator].effects.chunk_by(|a, b| a.fact.var == b.fact.var)
            {
                let var = effects[0].fact.var;
                let certain =
                    effects.iter().any(|effect| effect.conditions.is_empty() && !effect.uncertain);
                touched.push(var);
                settled.extend(certain.then_some(var));
                let list = if certain && effects.len() == 1 { &mut written } else { &mut maybe };
                list.extend(effects.iter().map(|effect| atoms.of(effect.fact)));
                if let Some(&known) = needs.iter().find(|&&atom| atoms.var(atom) == var) {
                    earlier.push(known);
                    continue;
                }
                let count = earlier.len();
                earlier.extend(atoms.range(var).filter(|&atom| has(&common, atom)).map(Atom::new));
                usable &= earlier.len() > count;
                if let [only] = earlier[count..] {
                    needs.push(only);
                }
            }
            if !usable {
                continue;
            }
            after.extend(
                needs.iter().filter(|&&atom| !touched.contains(&atoms.var(atom))).chain(&written),
            );
            let (from, to) = if forward { (&*needs, &after) } else { (&after, &*needs) };
            steps.operators.push(at);
            steps.before.push(from.iter().copied());
            steps.after.push(to.iter().copied());
            maybe.extend(&written);
            steps.gives.push(if forward { &maybe } else { &earlier }.iter().copied());
            steps.overwrites.push(if forward { &settled } else { &touched }.iter().copied());
        }
        steps
    }

    /// The sets of atoms within each of which every pair is reached at the outset.
    fn origins(&self, forward: bool) -> Vec<Vec<u64>> {
        let (problem, mut bits) = (self.problem, Vec::new());
        if !forward {
            self.pairs.common(&stored(problem, &problem.form.goal), &self.possible, &mut bits);
            return vec![bits];
        }
        let of_start = |start: &Vec<u32>| {
            let mut bits = vec![0; self.pairs.words];
            problem.atoms.holding(start).for_each(|atom| set(&mut bits, atom.index()));
            intersect(&mut bits, &self.possible);
            bits
        };
        problem.form.starts.iter().map(of_start).collect()
    }

    /// Keeps the pairs and operators that can be reached in one direction. False, with nothing
    /// dropped, if the deadline passes.
    fn restrict(&mut self, forward: bool, deadline: u64, meter: &mut Meter) -> Result<bool, Limit> {
        let (atoms, words) = (&self.problem.atoms, self.pairs.words);
        let steps = self.steps(forward);
        meter.spend(self.problem.size * (8 + words / 8))?;
        let mut reached = Mutexes { words, allowed: filled(0, words * self.count)? };
        let mut seen = vec![0; words];
        for origin in self.origins(forward) {
            for atom in (0..self.count).filter(|&atom| has(&origin, atom)).map(Atom::new) {
                set(&mut seen, atom.index());
                let allowed = origin.iter().zip(self.pairs.row(atom));
                reached
                    .row_mut(atom)
                    .iter_mut()
                    .zip(allowed)
                    .for_each(|(word, (a, b))| *word |= a & b);
            }
            meter.spend(self.count + words * words)?;
        }
        // A step is tried again only if a row that it reads has changed since its last try.
        let (mut changed, mut tried) = (vec![1u64; self.count], vec![0; steps.operators.len()]);
        let (mut clock, mut last_change) = (1, 1);
        let (mut used, mut common) = (vec![false; self.operators.len()], Vec::new());
        let mut sweep_began = 0;
        while last_change > sweep_began {
            sweep_began = clock;
            for (step, before) in steps.before.iter().enumerate() {
                let newest = before.iter().map(|atom| changed[atom.index()]).max();
                meter.spend(2)?;
                if newest.unwrap_or(last_change) <= tried[step] {
                    continue;
                }
                tried[step] = clock;
                clock += 1;
                if !before.iter().all(|&a| before.iter().all(|&b| reached.allow(a, b))) {
                    meter.add(before.len());
                    continue;
                }
                let (after, gives) = (&steps.after[step], &steps.gives[step]);
                meter.add((4 + words / 4) * (before.len() + after.len() + 2 * gives.len()));
                reached.common(before, &seen, &mut common);
                steps.overwrites[step].iter().for_each(|&var| clear(&mut common, atoms.range(var)));
                gives.iter().for_each(|atom| set(&mut common, atom.index()));
                after.iter().for_each(|&atom| intersect(&mut common, self.pairs.row(atom)));
                if !after.iter().all(|atom| has(&common, atom.index())) {
                    continue;
                }
                used[steps.operators[step]] = true;
                for &given in gives.iter().filter(|atom| has(&common, atom.index())) {
                    for (word, (common, allowed)) in
                        common.iter().zip(self.pairs.row(given)).enumerate()
                    {
                        let mut new = common & allowed & !reached.row(given)[word];
                        if new == 0 {
                            continue;
                        }
                        reached.row_mut(given)[word] |= new;
                        set(&mut seen, given.index());
                        (changed[given.index()], last_change) = (clock, clock);
                        meter.add(new.count_ones() as usize);
                        while new != 0 {
                            let other = word * 64 + new.trailing_zeros() as usize;
                            set(reached.row_mut(Atom::new(other)), given.index());
                            changed[other] = clock;
                            new &= new - 1;
                        }
                    }
                }
                if meter.ticks > deadline {
                    return Ok(false);
                }
            }
        }
        (self.pairs, self.possible) = (reached, seen);
        let mut used = used.into_iter();
        self.operators.retain(|_| used.next() == Some(true));
        Ok(true)
    }

    fn form(&self) -> Form {
        let (problem, form) = (self.problem, &self.problem.form);
        let operators = self.operators.iter().map(|(at, needs)| {
            let mut operator = form.operators[*at].clone();
            operator.precondition.retain(|fact| problem.is_derived(fact.var));
            operator.precondition.extend(needs.iter().map(|&atom| problem.atoms.fact(atom)));
            operator.precondition.sort_unstable();
            operator
        });
        Form { operators: operators.collect(), ..form.clone() }
    }
}

fn stored(problem: &Problem, facts: &[Fact]) -> Vec<Atom> {
    let facts = facts.iter().filter(|fact| !problem.is_derived(fact.var));
    facts.map(|&fact| problem.atoms.of(fact)).collect()
}
