//! Finds structural symmetries (Shleyfman, Katz, Helmert, Sievers and Wehrle 2015): permutations of
//! the atoms that keep the variables, the operators with their costs, the axioms and the goal.
//!
//! Colour refinement only proposes them, so a collision of hashes is harmless: each is checked.

use polya_base::Limit;
use polya_task::Lists;
use polya_task::form::{Fact, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::meter::Meter;
use crate::problem::{Atom, Problem};

/// The image of each atom.
pub type Permutation = Vec<Atom>;
type Colours = Vec<u64>;

/// How many refinements one pair of atoms is worth.
const TRIES: u32 = 24;
const MOST_GENERATORS: usize = 200;

/// An operator, an axiom or the goal.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Rule {
    /// The cost of an operator, and negative for the others.
    kind: i64,
    conditions: Vec<Atom>,
    /// Each with its conditions; in order of variable, and within one as they take effect.
    effects: Vec<(Atom, Vec<Atom>)>,
}

impl Rule {
    fn atoms(&self) -> impl Iterator<Item = &Atom> {
        let effects = self.effects.iter().flat_map(|(atom, when)| when.iter().chain([atom]));
        self.conditions.iter().chain(effects)
    }
}

fn mix(a: u64, b: u64) -> u64 {
    let product =
        u128::from(a ^ 0x243F_6A88_85A3_08D3) * u128::from(0x9E37_79B9_7F4A_7C15 ^ b << 1);
    product as u64 ^ (product >> 64) as u64
}

struct Finder<'p> {
    problem: &'p Problem,
    rules: Vec<Rule>,
    known: FxHashSet<Rule>,
    /// A flat view for refinement: a colour and atoms in two roles, for each variable, rule and
    /// conditional effect.
    kinds: Vec<u64>,
    inputs: Lists<Atom>,
    outputs: Lists<Atom>,
    /// How many of the entries after each are its conditional effects.
    parts: Vec<u32>,
    /// Whether any rule has each atom. The others are all alike, to no purpose.
    mentioned: Vec<bool>,
    deadline: u64,
    tries: u32,
}

/// Generators of some of the symmetries, as many as are found in `allowance` ticks. They keep the
/// problem's mutexes too, so that heuristics may rely on those in symmetric states.
pub fn find_symmetries(
    problem: &Problem,
    allowance: u64,
    meter: &mut Meter,
) -> Result<Vec<Permutation>, Limit> {
    let mut generators: Vec<Permutation> = Vec::new();
    if !problem.form.exact || meter.budget.afford(200 * problem.size).is_err() {
        return Ok(generators);
    }
    let mut finder = Finder::new(problem, meter.ticks.saturating_add(allowance));
    meter.spend(20 * problem.size)?;
    let stored = problem.atoms.before(problem.form.state_variables());
    let first = |atom: Atom| match &problem.mutexes {
        _ if atom.index() >= stored => u64::MAX - u64::from(problem.atoms.fact(atom).value),
        Some(mutexes) => mutexes.row(atom).iter().map(|word| u64::from(word.count_ones())).sum(),
        None => 0,
    };
    let mut colours: Colours = (0..problem.atoms.len()).map(Atom::new).map(first).collect();
    finder.refine(&mut colours, meter)?;
    // Each level swaps neighbours within one cell, which lets a state be sorted by small steps.
    // It then fixes an atom of the cell, and looks among the symmetries that are left.
    let mut fixing: Vec<usize> = Vec::new();
    while meter.ticks < finder.deadline
        && let Some(cell) = finder.largest_cell(&colours[..stored])
    {
        let mut previous: Option<(Atom, Colours)> = None;
        for pair in cell.windows(2) {
            meter.spend(fixing.len() * cell.len())?;
            if meter.ticks > finder.deadline || generators.len() >= MOST_GENERATORS {
                return Ok(generators);
            }
            if in_one_orbit(pair[0], pair[1], fixing.iter().map(|&at| &generators[at])) {
                continue;
            }
            let left = match previous.take() {
                Some((atom, colours)) if atom == pair[0] => colours,
                _ => finder.singled_out(&colours, pair[0], meter)?,
            };
            let right = finder.singled_out(&colours, pair[1], meter)?;
            finder.tries = TRIES;
            if let Some(found) = finder.extend(&left, &right, meter)? {
                fixing.push(generators.len());
                generators.push(found);
            }
            previous = Some((pair[1], right));
        }
        colours = finder.singled_out(&colours, cell[0], meter)?;
        fixing.retain(|&at| generators[at][cell[0].index()] == cell[0]);
    }
    Ok(generators)
}

fn by_colour(colours: &[u64], wanted: impl Fn(usize) -> bool) -> Vec<(u64, Atom)> {
    let atoms = (0..colours.len()).filter(|&atom| wanted(atom));
    let mut sorted: Vec<_> = atoms.map(|atom| (colours[atom], Atom::new(atom))).collect();
    sorted.sort_unstable();
    sorted
}

fn in_one_orbit<'g>(
    from: Atom,
    to: Atom,
    generators: impl Iterator<Item = &'g Permutation> + Clone,
) -> bool {
    let (mut orbit, mut pending) = (FxHashSet::from_iter([from]), vec![from]);
    while let Some(atom) = pending.pop().filter(|_| !orbit.contains(&to)) {
        let images = generators.clone().map(|generator| generator[atom.index()]);
        pending.extend(images.filter(|&image| image != atom && orbit.insert(image)));
    }
    orbit.contains(&to)
}

impl<'p> Finder<'p> {
    fn new(problem: &'p Problem, deadline: u64) -> Self {
        let (form, atoms) = (&problem.form, &problem.atoms);
        let of = |facts: &[Fact]| facts.iter().map(|&fact| atoms.of(fact)).collect::<Vec<_>>();
        let operators = form.operators.iter().map(|operator| Rule {
            kind: operator.cost,
            conditions: of(&operator.precondition),
            effects: operator
                .effects
                .iter()
                .map(|at| (atoms.of(at.fact), of(&at.conditions)))
                .collect(),
        });
        let axioms = form.axioms.iter().map(|axiom| Rule {
            kind: -1,
            conditions: of(&axiom.body),
            effects: vec![(atoms.of(Fact { var: axiom.head, value: 1 }), Vec::new())],
        });
        let goal = Rule { kind: -2, conditions: of(&form.goal), effects: Vec::new() };
        let mut known = FxHashSet::default();
        let rules: Vec<Rule> = operators
            .chain(axioms)
            .chain([goal])
            .filter(|rule| known.insert(rule.clone()))
            .collect();
        let (mut kinds, mut parts) = (Vec::new(), Vec::new());
        let (mut inputs, mut outputs) = (Lists::default(), Lists::default());
        let mut add = |kind: i64, from: &[Atom], to: &[Atom], count: usize| {
            kinds.push(mix(kind as u64, 0));
            inputs.push(from.iter().copied());
            outputs.push(to.iter().copied());
            parts.push(count as u32);
        };
        for var in (0..form.sizes.len()).map(VarId::new) {
            add(-3, &atoms.range(var).map(Atom::new).collect::<Vec<_>>(), &[], 0);
        }
        let mut mentioned = vec![false; atoms.len()];
        for rule in &rules {
            rule.atoms().for_each(|atom| mentioned[atom.index()] = true);
            let (plain, guarded): (Vec<_>, Vec<_>) =
                rule.effects.iter().partition(|at| at.1.is_empty());
            let plain: Vec<Atom> = plain.iter().map(|effect| effect.0).collect();
            add(rule.kind, &rule.conditions, &plain, guarded.len());
            guarded.iter().for_each(|(atom, conditions)| add(-4, conditions, &[*atom], 0));
        }
        Finder {
            problem,
            rules,
            known,
            kinds,
            inputs,
            outputs,
            parts,
            mentioned,
            deadline,
            tries: 0,
        }
    }

    /// Recolours each atom by what it takes part in, until no more atoms can be told apart.
    fn refine(&self, colours: &mut Colours, meter: &mut Meter) -> Result<(), Limit> {
        let (mut distinct, mut seen, mut entries) = (0, FxHashSet::default(), Vec::new());
        loop {
            let sum = |atoms: &[Atom]| {
                atoms.iter().fold(0u64, |sum, atom| sum.wrapping_add(colours[atom.index()]))
            };
            let roles = self.inputs.iter().zip(self.outputs.iter()).zip(&self.kinds);
            entries.clear();
            entries.extend(roles.map(|((from, to), &kind)| mix(mix(kind, sum(from)), sum(to))));
            for (at, &count) in self.parts.iter().enumerate().filter(|(_, count)| **count > 0) {
                let whole = &mut entries[at..=at + count as usize];
                let colour = whole.iter().fold(0u64, |sum, &part| sum.wrapping_add(part));
                whole.iter_mut().for_each(|part| *part = mix(*part, colour));
            }
            colours.iter_mut().for_each(|colour| *colour = mix(*colour, 1));
            for ((from, to), &entry) in self.inputs.iter().zip(self.outputs.iter()).zip(&entries) {
                for (atoms, colour) in [(from, entry), (to, entry.rotate_left(23))] {
                    atoms.iter().for_each(|atom| {
                        colours[atom.index()] = colours[atom.index()].wrapping_add(colour)
                    });
                }
            }
            colours.iter_mut().for_each(|colour| *colour = mix(*colour, 2));
            meter.spend(self.problem.size + 3 * colours.len())?;
            seen.clear();
            seen.extend(colours.iter().copied());
            if std::mem::replace(&mut distinct, seen.len()) >= seen.len()
                || meter.ticks > self.deadline
            {
                return Ok(());
            }
        }
    }

    /// The most atoms that have one colour, if there are two.
    fn largest_cell(&self, colours: &[u64]) -> Option<Vec<Atom>> {
        let sorted = by_colour(colours, |atom| self.mentioned[atom]);
        let cells = sorted.chunk_by(|a, b| a.0 == b.0).filter(|cell| cell.len() > 1);
        let cell = cells.min_by_key(|cell| (std::cmp::Reverse(cell.len()), cell[0].1))?;
        Some(cell.iter().map(|member| member.1).collect())
    }

    fn singled_out(
        &self,
        colours: &[u64],
        atom: Atom,
        meter: &mut Meter,
    ) -> Result<Colours, Limit> {
        let mut colours = colours.to_vec();
        colours[atom.index()] = mix(colours[atom.index()], 3);
        self.refine(&mut colours, meter)?;
        Ok(colours)
    }

    /// A symmetry that takes each atom to one whose `right` colour is its own `left` colour.
    fn extend(
        &mut self,
        left: &[u64],
        right: &[u64],
        meter: &mut Meter,
    ) -> Result<Option<Permutation>, Limit> {
        let differs = |atom: usize| left[atom] != right[atom];
        let (from, to) = (by_colour(left, differs), by_colour(right, differs));
        meter.spend(left.len() + 20 * from.len())?;
        if from.iter().zip(&to).any(|(a, b)| a.0 != b.0) {
            return Ok(None);
        }
        // Most symmetries move little, so the first guess leaves alone all that it can.
        let mut guess: Permutation = (0..left.len()).map(Atom::new).collect();
        from.iter().zip(&to).for_each(|(a, b)| guess[a.1.index()] = b.1);
        if self.is_symmetry(&guess, meter) {
            return Ok(Some(guess));
        }
        let mut sizes = FxHashMap::<u64, usize>::default();
        left.iter().for_each(|&colour| *sizes.entry(colour).or_default() += 1);
        let open = (0..left.len()).filter(|&atom| self.mentioned[atom] && sizes[&left[atom]] > 1);
        let Some(atom) = open.min_by_key(|&atom| (!differs(atom), sizes[&left[atom]])) else {
            return Ok(None);
        };
        let finer = self.singled_out(left, Atom::new(atom), meter)?;
        let mut images: Vec<usize> =
            (0..left.len()).filter(|&image| right[image] == left[atom]).collect();
        images.sort_by_key(|&image| image != guess[atom].index());
        for image in images {
            if self.tries == 0 || meter.ticks > self.deadline {
                break;
            }
            self.tries -= 1;
            let other = self.singled_out(right, Atom::new(image), meter)?;
            if let Some(found) = self.extend(&finer, &other, meter)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn is_symmetry(&self, images: &[Atom], meter: &mut Meter) -> bool {
        let (problem, atoms) = (self.problem, &self.problem.atoms);
        let image = |atom: &Atom| images[atom.index()];
        let moved = |atom: &Atom| image(atom) != *atom;
        let keeps_variable = |var: VarId| {
            let (range, to) = (atoms.range(var), atoms.var(images[atoms.range(var).start]));
            let keeps_value =
                |atom: usize| atoms.fact(images[atom]).value == atoms.fact(Atom::new(atom)).value;
            problem.is_derived(var) == problem.is_derived(to)
                && range.len() == atoms.range(to).len()
                && range.clone().all(|atom| atoms.var(images[atom]) == to)
                && (!problem.is_derived(var) || range.clone().all(keeps_value))
        };
        let sorted = |list: &[Atom]| {
            let mut list: Vec<Atom> = list.iter().map(image).collect();
            list.sort_unstable();
            list
        };
        meter.add(self.problem.size);
        let keeps_rule = |rule: &Rule| {
            if !rule.atoms().any(moved) {
                return true;
            }
            meter.add(60);
            let mut effects: Vec<_> =
                rule.effects.iter().map(|(atom, when)| (image(atom), sorted(when))).collect();
            effects.sort_by_key(|effect| atoms.var(effect.0));
            self.known.contains(&Rule {
                kind: rule.kind,
                conditions: sorted(&rule.conditions),
                effects,
            })
        };
        let stored = || (0..atoms.before(problem.form.state_variables())).map(Atom::new);
        stored().any(|atom| moved(&atom))
            && (0..problem.form.sizes.len()).map(VarId::new).all(keeps_variable)
            && self.rules.iter().all(keeps_rule)
            && problem.mutexes.as_ref().is_none_or(|mutexes| {
                stored().filter(moved).all(|a| {
                    stored().all(|b| mutexes.allow(a, b) == mutexes.allow(image(&a), image(&b)))
                })
            })
    }
}
