//! Numbers packed states or percepts in the order that they are first met.

use polya_base::Limit;

use crate::draws::mix;

pub struct Table {
    width: usize,
    items: Vec<u64>,
    /// Each holds a number plus one, or 0. If `is_direct`, an item is its own position here;
    /// otherwise this is an open hash table, at most half full.
    slots: Vec<u32>,
    is_direct: bool,
    /// How many values an item of one word could have.
    values: Option<usize>,
}

/// A direct table is taken once it has no more than this many slots for each item.
const SPARSEST: usize = 32;

/// Makes room, unless the allocator refuses.
pub fn reserve<T>(vector: &mut Vec<T>, more: usize) -> Result<(), Limit> {
    if vector.capacity() - vector.len() >= more {
        return Ok(());
    }
    vector.try_reserve_exact(more + vector.len() / 4).map_err(|_| Limit::Memory)
}

impl Table {
    /// `mask` has every bit that an item can have, if items are one word.
    pub fn new(width: usize, mask: Option<u64>) -> Table {
        let values = mask.and_then(|mask| usize::try_from(mask).ok()?.checked_add(1));
        Table { width, items: Vec::new(), slots: vec![0; 2], is_direct: false, values }
    }

    pub fn len(&self) -> usize {
        self.items.len() / self.width
    }

    /// Every item, end to end.
    pub fn items(&self) -> &[u64] {
        &self.items
    }

    #[inline]
    pub fn get(&self, number: u32) -> &[u64] {
        &self.items[number as usize * self.width..][..self.width]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.items[..]) + size_of_val(&self.slots[..])
    }

    /// The slot that holds the item, or else the one that would.
    #[inline]
    fn position(&self, item: &[u64]) -> usize {
        if self.is_direct {
            return item[0] as usize;
        }
        let last = self.slots.len() - 1;
        let mut at = item.iter().fold(0, |hash, word| mix(hash ^ word)) as usize & last;
        while self.slots[at] != 0 && !self.get(self.slots[at] - 1).iter().eq(item) {
            at = (at + 1) & last;
        }
        at
    }

    pub fn find(&self, item: &[u64]) -> Option<u32> {
        self.slots.get(self.position(item))?.checked_sub(1)
    }

    #[inline]
    pub fn add(&mut self, item: &[u64]) -> Result<u32, Limit> {
        let at = self.position(item);
        match self.slots[at] {
            0 => self.push(item, at),
            known => Ok(known - 1),
        }
    }

    fn push(&mut self, item: &[u64], at: usize) -> Result<u32, Limit> {
        reserve(&mut self.items, self.width)?;
        self.items.extend_from_slice(item);
        let count = self.len();
        self.slots[at] = u32::try_from(count).map_err(|_| Limit::Memory)?;
        if !self.is_direct && 2 * count >= self.slots.len() {
            let direct = self.values.filter(|values| values / SPARSEST <= count);
            let (mut slots, size) = (Vec::new(), direct.unwrap_or(2 * self.slots.len()));
            reserve(&mut slots, size)?;
            slots.resize(size, 0);
            (self.slots, self.is_direct) = (slots, direct.is_some());
            for number in 0..count as u32 {
                let at = self.position(self.get(number));
                self.slots[at] = number + 1;
            }
        }
        Ok(count as u32 - 1)
    }
}
