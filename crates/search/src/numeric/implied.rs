//! Comparisons that follow from a conjunction of them: `a < b` and `b < c` give `a < c`. The
//! relaxation takes each comparison alone, so these tell it what it would otherwise miss.

use indexmap::IndexSet;
use polya_base::Number;
use polya_task::form::Linear;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// A sum that is at least zero, and whether it must be above.
pub type Inequality = (Linear, bool);

/// Sums of `given` in which a quantity cancels and no more are left than before, up to `limit`.
pub fn implied(given: &[&Inequality], limit: usize) -> Vec<Inequality> {
    let mut readers = FxHashMap::<_, Vec<_>>::default();
    for (sum, strict) in given {
        for &(quantity, weight) in &sum.terms {
            let key = (quantity, weight > Number::ZERO);
            readers.entry(key).or_default().push((sum, *strict, weight));
        }
    }
    let mut known: IndexSet<Inequality, FxBuildHasher> = given.iter().copied().cloned().collect();
    let mut shapes: FxHashSet<_> = given.iter().map(|own| own.0.terms.clone()).collect();
    let (own, mut tries) = (known.len(), 0);
    for next in 0.. {
        let Some((sum, strict)) = known.get_index(next).cloned() else { break };
        for &(quantity, weight) in &sum.terms {
            let opposed = readers.get(&(quantity, weight < Number::ZERO)).into_iter().flatten();
            for &(other, also_strict, against) in opposed {
                tries += 1;
                if known.len() - own >= limit || tries > 8 * limit {
                    return known.drain(own..).collect();
                }
                let total =
                    (-weight).checked_div(against).and_then(|factor| sum.plus(factor, other));
                let total =
                    total.filter(|total| (1..=sum.terms.len()).contains(&total.terms.len()));
                // Going round a cycle would give ever weaker copies of one sum.
                if let Some(total) = total.filter(|total| shapes.insert(total.terms.clone())) {
                    known.insert((total, strict || also_strict));
                }
            }
        }
    }
    known.drain(own..).collect()
}
