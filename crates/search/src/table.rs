//! The state table: each state is stored once, and known by its index afterwards.

use polya_base::{Budget, Limit, index_type};

index_type!(StateId);

/// How the table knows what it holds.
enum Seen {
    /// Open addressing. A slot has the high half of a state's hash, then its index plus one, so
    /// most probes, and all growth, never touch the states.
    Hashed(Vec<u64>),
    /// One bit for every state that there could be. It cannot give indices.
    Dense(Vec<u64>),
}

pub struct StateTable {
    width: usize,
    count: usize,
    states: Vec<u64>,
    seen: Seen,
    /// The size of a dense table in words, if the caller could use one.
    dense_words: Option<usize>,
    /// Whether equal hashes mean equal states.
    exact: bool,
    hashes: Vec<u32>,
}

fn hash(state: &[u64]) -> u32 {
    let mix = |hash: u64, word: &u64| {
        let product = u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    };
    (mix(state.iter().fold(0x243F_6A88_85A3_08D3, mix), &0) >> 32) as u32
}

/// A hash that differs for every state of at most 32 bits, as each step can be undone.
fn exact_hash(state: u64) -> u32 {
    let mixed = (state as u32).wrapping_mul(0x9E37_79B1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B)
}

/// Makes loads that nothing waits for, so that their cache misses overlap and later ones hit.
fn touch(loads: impl Iterator<Item = u64>) {
    std::hint::black_box(loads.fold(0, |all, word| all ^ word));
}

/// Where probing for a hash starts.
fn home(hash: u32, slots: usize) -> usize {
    ((u64::from(hash) * slots as u64) >> 32) as usize
}

/// Large vectors grow by an eighth, as a limit on address space counts what is only reserved.
#[inline]
pub fn reserve<T>(vector: &mut Vec<T>, more: usize) -> Result<(), Limit> {
    if vector.capacity() - vector.len() >= more {
        return Ok(());
    }
    let spare = if size_of_val(&vector[..]) < 4 << 20 { vector.len() } else { vector.len() / 8 };
    vector.try_reserve_exact(more + spare).map_err(|_| Limit::Memory)
}

/// Grows as gently as [`reserve`], for a caller that cannot fail. Its search checks the budget.
pub fn make_room<T>(vector: &mut Vec<T>, more: usize) {
    _ = reserve(vector, more);
}

pub fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>, Limit> {
    let mut vector = Vec::new();
    reserve(&mut vector, count)?;
    vector.resize(count, value);
    Ok(vector)
}

impl StateTable {
    pub fn new(width: usize, bits: u32) -> StateTable {
        StateTable {
            width,
            count: 0,
            states: Vec::new(),
            seen: Seen::Hashed(vec![0; 256]),
            dense_words: None,
            exact: width == 1 && bits <= 32,
            hashes: Vec::new(),
        }
    }

    /// A table that is only asked which states are new, and so may turn into a bit map.
    pub fn of_new_states(width: usize, bits: u32) -> StateTable {
        StateTable {
            dense_words: (width == 1 && bits <= 36).then(|| 1 << bits.saturating_sub(6)),
            ..StateTable::new(width, bits)
        }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        let (Seen::Hashed(words) | Seen::Dense(words)) = &self.seen;
        size_of_val(&self.states[..]) + size_of_val(&words[..])
    }

    pub fn state(&self, id: StateId) -> &[u64] {
        &self.states[id.index() * self.width..][..self.width]
    }

    /// The states from index `first` on.
    pub fn since(&self, first: usize) -> &[u64] {
        &self.states[first * self.width..]
    }

    /// Makes room for `more` states, while the caller holds `besides` bytes.
    pub fn make_room(&mut self, more: usize, besides: usize, budget: &Budget) -> Result<(), Limit> {
        let count = self.count + more;
        if count >= 1 << 31 {
            return Err(Limit::Memory);
        }
        let (Seen::Hashed(old) | Seen::Dense(old)) = &self.seen;
        let held = besides + count * self.width * 8 + size_of_val(&old[..]);
        budget.afford(held)?;
        reserve(&mut self.states, more * self.width)?;
        let Seen::Hashed(old) = &self.seen else { return Ok(()) };
        if count * 8 <= old.len() * 5 {
            return Ok(());
        }
        let size = (count * 8).div_ceil(5).next_power_of_two();
        // A bit map is quicker, so it is taken as soon as clearing it costs little by comparison.
        if let Some(words) = self
            .dense_words
            .filter(|&words| words <= size * 16 && budget.afford(2 * (held + words * 8)).is_ok())
        {
            let mut bits = filled(0, words)?;
            self.states.iter().for_each(|&state| bits[state as usize / 64] |= 1 << (state % 64));
            self.seen = Seen::Dense(bits);
            return Ok(());
        }
        if let Err(limit) = budget.afford(held + size * 8) {
            // Rather than stop, let the table fill further.
            return if count * 8 <= old.len() * 7 { Ok(()) } else { Err(limit) };
        }
        let mut slots = filled(0, size)?;
        for chunk in old.chunks(1 << 20) {
            budget.check()?;
            for &slot in chunk.iter().filter(|&&slot| slot != 0) {
                let mut at = home((slot >> 32) as u32, size);
                while slots[at] != 0 {
                    at = (at + 1) & (size - 1);
                }
                slots[at] = slot;
            }
        }
        self.seen = Seen::Hashed(slots);
        Ok(())
    }

    /// Adds the states of `batch`, for which room has been made, and tells `found` the index of
    /// each and whether it is new. Not for a table of new states.
    pub fn insert(&mut self, batch: &[u64], mut found: impl FnMut(usize, StateId, bool)) {
        let Seen::Hashed(slots) = &mut self.seen else {
            unreachable!("a dense table has no indices")
        };
        self.hashes.clear();
        self.hashes.extend(
            batch
                .chunks_exact(self.width)
                .map(|state| if self.exact { exact_hash(state[0]) } else { hash(state) }),
        );
        let first_slots = || self.hashes.iter().map(|&hash| slots[home(hash, slots.len())]);
        touch(first_slots());
        if !self.exact {
            let state =
                |slot: u64| self.states.get((slot as u32).saturating_sub(1) as usize * self.width);
            touch(first_slots().map(|slot| state(slot).copied().unwrap_or(0)));
        }
        for (position, (state, &hash)) in
            batch.chunks_exact(self.width).zip(&self.hashes).enumerate()
        {
            let mut at = home(hash, slots.len());
            loop {
                let slot = slots[at];
                if slot == 0 {
                    self.count += 1;
                    slots[at] = u64::from(hash) << 32 | self.count as u64;
                    self.states.extend(state.iter().copied());
                    found(position, StateId::new(self.count - 1), true);
                    break;
                }
                let id = StateId((slot as u32).wrapping_sub(1));
                let same = || {
                    self.states[id.index() * self.width..].iter().zip(state).all(|(a, b)| a == b)
                };
                if (slot >> 32) as u32 == hash && (self.exact || same()) {
                    found(position, id, false);
                    break;
                }
                at = (at + 1) & (slots.len() - 1);
            }
        }
    }

    /// Adds one state, for which room has been made: its index, and whether it is new.
    pub fn insert_one(&mut self, state: &[u64]) -> (StateId, bool) {
        let mut found = (StateId(0), false);
        self.insert(state, |_, id, is_new| found = (id, is_new));
        found
    }

    /// Adds the states of `batch`, and replaces `new` with the positions of those that are new.
    pub fn insert_new(&mut self, batch: &[u64], new: &mut Vec<u32>) {
        new.clear();
        let Seen::Dense(bits) = &mut self.seen else {
            return self.insert(batch, |position, _, is_new| {
                new.extend(is_new.then_some(position as u32))
            });
        };
        new.resize(batch.len(), 0);
        let mut count = 0;
        touch(batch.iter().map(|&state| bits[state as usize / 64]));
        for (position, &state) in batch.iter().enumerate() {
            let (word, bit) = (&mut bits[state as usize / 64], 1 << (state % 64));
            new[count] = position as u32;
            count += usize::from(*word & bit == 0);
            *word |= bit;
        }
        new.truncate(count);
        self.count += count;
        self.states.extend(new.iter().map(|&position| batch[position as usize]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_table_agrees_on_what_is_new() {
        let budget = Budget::default();
        let mut tables =
            [StateTable::new(1, 64), StateTable::of_new_states(1, 20), StateTable::new(1, 20)];
        let mut reference = std::collections::HashSet::new();
        for round in 0..200u64 {
            let batch: Vec<u64> =
                (0..100).map(|at| (round * 37 + at * at * 811) % (1 << 20) / 3).collect();
            let expected: Vec<u32> =
                (0..100).filter(|&at| reference.insert(batch[at as usize])).collect();
            for table in &mut tables {
                let mut new = Vec::new();
                table.make_room(batch.len(), 0, &budget).unwrap();
                table.insert_new(&batch, &mut new);
                assert_eq!(new, expected);
            }
        }
        assert!(matches!(tables[1].seen, Seen::Dense(_)));
        assert_eq!(tables[0].states, tables[1].states);
    }
}
