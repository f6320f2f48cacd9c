//! Runs chosen actions, one after another, on states that stay in the lanes.

use polya_base::Number;

use super::{Lanes, Mask, from_fn};
use crate::{ActionId, Routines};

/// Up to `N` states, at most 32, one a lane. A mask has one bit for each lane.
pub struct Batch<'r, const N: usize> {
    routines: &'r Routines,
    lanes: Lanes<N>,
}

impl<'r, const N: usize> Batch<'r, N> {
    pub fn new(routines: &'r Routines) -> Self {
        Batch { routines, lanes: Lanes::new(&routines.compiled) }
    }

    /// Each word of the states.
    #[inline]
    pub fn words(&self) -> &[[u64; N]] {
        &self.lanes.words
    }

    #[inline]
    pub fn words_mut(&mut self) -> &mut [[u64; N]] {
        &mut self.lanes.words
    }

    /// Applies an action in place to the `running` lanes in which it applies, and gives those.
    /// If some lanes meet an error, it gives them instead and changes nothing.
    #[inline]
    pub fn perform(&mut self, action: ActionId, running: Mask) -> Result<Mask, Mask> {
        let (compiled, lanes) = (&self.routines.compiled, &mut self.lanes);
        let routine = &compiled.routines[action.index()];
        let applies = lanes.run(&compiled.code, &routine.program, running)?;
        if applies != 0 && !routine.stores.is_empty() {
            let chosen: [u64; N] = from_fn(|lane| u64::from(applies >> lane & 1).wrapping_neg());
            for &(field, register) in compiled.stores(routine) {
                let values = &lanes.registers[register as usize];
                let words = &mut lanes.words[field.word as usize];
                for ((word, &value), chosen) in words.iter_mut().zip(values).zip(chosen) {
                    *word ^= (*word ^ field.set(*word, value)) & chosen;
                }
            }
        }
        Ok(applies)
    }

    /// What the action that was performed last cost in one lane, in base units.
    pub fn cost(&self, action: ActionId, lane: usize) -> Option<Number> {
        let compiled = &self.routines.compiled;
        let [above, below] = compiled.routines[action.index()]
            .cost
            .map(|register| self.lanes.registers[register as usize][lane].into());
        Number::ratio(above, below)?.checked_mul(compiled.cost_step().unwrap_or(Number::ONE))
    }
}
