//! Packs the state variables of a form into words.

use std::cmp::Reverse;

use polya_task::form::Fact;

#[derive(Clone, Copy, Default)]
struct Field {
    word: u32,
    shift: u32,
    mask: u64,
}

pub struct Packing {
    fields: Vec<Field>,
    /// The bits used in each word; there is at least one word.
    pub used: Vec<u32>,
}

impl Packing {
    pub fn new(sizes: &[u32]) -> Packing {
        let bits = |var: usize| 32 - sizes[var].saturating_sub(1).leading_zeros();
        let mut widest_first: Vec<usize> = (0..sizes.len()).filter(|&var| bits(var) > 0).collect();
        widest_first.sort_by_key(|&var| Reverse(bits(var)));
        let (mut fields, mut used) = (vec![Field::default(); sizes.len()], vec![0]);
        for group in widest_first.chunk_by(|&a, &b| bits(a) == bits(b)) {
            let mut word = 0;
            for &var in group {
                while used[word] + bits(var) > 64 {
                    word += 1;
                    used.resize(used.len().max(word + 1), 0);
                }
                fields[var] =
                    Field { word: word as u32, shift: used[word], mask: (1 << bits(var)) - 1 };
                used[word] += bits(var);
            }
        }
        Packing { fields, used }
    }

    #[inline]
    pub fn holds(&self, state: &[u64], fact: Fact) -> bool {
        let field = self.fields[fact.var.index()];
        (state[field.word as usize] >> field.shift & field.mask) as u32 == fact.value
    }

    #[inline]
    pub fn set(&self, state: &mut [u64], fact: Fact) {
        let field = self.fields[fact.var.index()];
        let word = &mut state[field.word as usize];
        *word = *word & !(field.mask << field.shift) | u64::from(fact.value) << field.shift;
    }

    pub fn pack(&self, values: &[u32], state: &mut [u64]) {
        state.fill(0);
        for (field, &value) in self.fields.iter().zip(values) {
            state[field.word as usize] |= u64::from(value) << field.shift;
        }
    }

    #[inline]
    pub fn unpack(&self, state: &[u64], values: &mut [u32]) {
        for (field, value) in self.fields.iter().zip(values) {
            *value = (state[field.word as usize] >> field.shift & field.mask) as u32;
        }
    }
}
