//! Orbit search (Domshlak, Katz and Shleyfman 2015): a state stands for all that are symmetric to
//! it, as they are equally far from the goal.

use polya_task::Lists;
use polya_task::form::VarId;

use super::Permutation;
use crate::problem::{Atom, Problem};
use crate::walk::{Packing, Walker, cheapest};

/// How a generator gives a variable its value.
#[derive(Clone, Copy)]
struct Source {
    to: u32,
    from: u32,
    /// Where the images of the values of `from` start.
    values: u32,
}

pub struct Symmetries<'p> {
    problem: &'p Problem,
    packing: &'p Packing,
    generators: &'p [Permutation],
    /// For each generator, the variables that it changes, in order.
    sources: Lists<Source>,
    images: Vec<u32>,
    values: Vec<u32>,
    changed: Vec<u32>,
    /// The generators that the last state went through.
    applied: Vec<usize>,
}

impl<'p> Symmetries<'p> {
    pub fn of(problem: &'p Problem) -> Option<Self> {
        let generators = problem.symmetries.get().filter(|generators| !generators.is_empty())?;
        let (atoms, variables) = (&problem.atoms, problem.form.state_variables());
        let (mut sources, mut images) = (Lists::default(), Vec::new());
        for generator in generators {
            let mut list = Vec::new();
            for from in (0..variables).map(VarId::new) {
                if atoms.range(from).any(|atom| generator[atom].index() != atom) {
                    let to = atoms.var(generator[atoms.range(from).start]);
                    list.push(Source { to: to.0, from: from.0, values: images.len() as u32 });
                    images.extend(atoms.range(from).map(|atom| atoms.fact(generator[atom]).value));
                }
            }
            list.sort_unstable_by_key(|source| source.to);
            sources.push(list);
        }
        Some(Symmetries {
            problem,
            packing: &problem.native().packing,
            generators,
            sources,
            images,
            values: vec![0; variables],
            changed: Vec::new(),
            applied: Vec::new(),
        })
    }

    /// Applies generators while any makes the state lexically smaller, and gives the ticks taken.
    pub fn canonicalise(&mut self, state: &mut [u64]) -> usize {
        let Symmetries { values, images, changed, applied, sources, .. } = self;
        self.packing.unpack(state, values);
        applied.clear();
        let (mut ticks, mut at, mut failures) = (values.len() / 3, 0, 0);
        while failures < sources.len() {
            let list = &sources[at];
            let image =
                |source: &Source| images[(source.values + values[source.from as usize]) as usize];
            let difference =
                list.iter().position(|source| image(source) != values[source.to as usize]);
            ticks += 2 + difference.unwrap_or(list.len()) / 2;
            failures += 1;
            if difference.is_some_and(|at| image(&list[at]) < values[list[at].to as usize]) {
                changed.clear();
                changed.extend(list.iter().map(image));
                list.iter()
                    .zip(&*changed)
                    .for_each(|(source, &value)| values[source.to as usize] = value);
                applied.push(at);
                (ticks, failures) = (ticks + 3 + list.len(), 0);
            }
            at = if at + 1 == sources.len() { 0 } else { at + 1 };
        }
        if !applied.is_empty() {
            self.packing.pack(values, state);
        }
        ticks
    }

    /// The real states along a path of representatives that begins at a real start.
    pub fn unfold(&mut self, walker: &mut dyn Walker, path: &[Vec<u64>]) -> Vec<Vec<u64>> {
        let atoms = &self.problem.atoms;
        // What each atom of the representative at hand stands for.
        let mut real: Vec<Atom> = (0..atoms.len()).map(Atom::new).collect();
        let mut states = vec![path[0].clone()];
        for pair in path.windows(2) {
            let leads_on = |next: &[u64]| {
                let mut next = next.to_vec();
                self.canonicalise(&mut next);
                next == pair[1]
            };
            let (_, mut next) = cheapest(walker, &pair[0], leads_on);
            self.canonicalise(&mut next);
            for &at in &self.applied {
                let before = real.clone();
                self.generators[at]
                    .iter()
                    .zip(before)
                    .for_each(|(image, atom)| real[image.index()] = atom);
            }
            for atom in atoms.holding(&self.values) {
                self.packing.set(&mut next, atoms.fact(real[atom.index()]));
            }
            states.push(next);
        }
        states
    }
}
