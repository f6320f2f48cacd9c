//! The part of the machine's words that holds some slots.

use polya_task::Routines;

/// A packed state or percept is the words that have any of these bits, with the others cleared.
#[derive(Clone, Debug)]
pub struct Bits(Vec<(usize, u64)>);

impl Bits {
    /// Takes at least one word, so that a list of packed values has a length.
    pub fn of(routines: &Routines, slots: impl IntoIterator<Item = usize>) -> Bits {
        let mut all: Vec<_> = slots.into_iter().flat_map(|slot| routines.bits(slot)).collect();
        all.retain(|field| field.1 != 0);
        all.sort_unstable();
        let words = all.chunk_by(|a, b| a.0 == b.0);
        let words =
            words.map(|word| (word[0].0, word.iter().fold(0, |mask, field| mask | field.1)));
        Bits(if all.is_empty() { vec![(0, 0)] } else { words.collect() })
    }

    pub fn width(&self) -> usize {
        self.0.len()
    }

    /// The bits that matter in the one word, if there is just one.
    pub fn single(&self) -> Option<u64> {
        if let [(_, mask)] = self.0[..] { Some(mask) } else { None }
    }

    #[inline]
    pub fn words(&self) -> &[(usize, u64)] {
        &self.0
    }

    #[inline]
    pub fn gather(&self, word: impl Fn(usize) -> u64) -> impl Iterator<Item = u64> {
        self.0.iter().map(move |&(at, mask)| word(at) & mask)
    }

    /// Writes a packed value into the machine's words.
    pub fn scatter(&self, packed: &[u64], words: &mut [u64]) {
        for (&(at, mask), value) in self.0.iter().zip(packed) {
            words[at] = words[at] & !mask | value;
        }
    }
}
