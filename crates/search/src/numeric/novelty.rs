//! Quantified novelty (Katz, Lipovetzky, Moshkovich and Tuisov 2017), with the values of quantities
//! as features too (Chen and Thiébaux 2024). A feature is novel in a state whose estimate is the
//! lowest that the feature has been seen with.

use polya_task::form::Reader;
use rustc_hash::FxHashMap;

use crate::heuristic::{Heuristic, Node};
use crate::meter::Meter;
use crate::problem::Problem;

pub struct NumericNovelty<'p> {
    problem: &'p Problem,
    reader: Reader,
    quantities: Vec<f64>,
    /// The lowest first estimate seen with each atom, and with each value of each quantity.
    atoms: Vec<i64>,
    values: FxHashMap<(u32, u64), i64>,
}

impl<'p> NumericNovelty<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        let compiled = problem.compiled.as_ref().expect("a numeric form has a compiled query");
        NumericNovelty {
            problem,
            reader: compiled.reader(&problem.form),
            quantities: vec![0.0; problem.form.numeric.quantities.len()],
            atoms: vec![i64::MAX; problem.atoms.len()],
            values: FxHashMap::default(),
        }
    }
}

impl Heuristic for NumericNovelty<'_> {
    fn estimate(&mut self, node: Node<'_>, meter: &mut Meter) -> Option<i64> {
        let (estimate, mut novel, mut stale) = (node.estimates[0], 0, 0);
        let mut note = |lowest: &mut i64| {
            novel += i64::from(estimate < *lowest);
            stale += i64::from(estimate > *lowest);
            *lowest = estimate.min(*lowest);
        };
        let values = &node.values[..self.problem.form.state_variables()];
        self.problem.atoms.holding(values).for_each(|atom| note(&mut self.atoms[atom.index()]));
        self.reader.read_quantities(node.packed, &mut self.quantities);
        for (quantity, value) in (0..).zip(&self.quantities) {
            note(
                self.values.entry((quantity, value.to_bits().rotate_left(24))).or_insert(i64::MAX),
            );
        }
        meter.add(10 + values.len() + 4 * self.quantities.len());
        let rank = if novel > 0 { -novel } else { stale };
        Some((rank << 40) + estimate)
    }

    fn bytes(&self) -> usize {
        32 * self.values.capacity()
    }
}
