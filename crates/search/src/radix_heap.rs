//! A priority queue for Dijkstra's algorithm, where no key is below the last one taken.

pub struct RadixHeap<T> {
    last: u32,
    /// Bucket `i` has the keys whose highest bit that differs from `last` is bit `i - 1`.
    buckets: [Vec<(u32, T)>; 33],
    /// A bit for each bucket after the first that has entries.
    occupied: u64,
}

impl<T> Default for RadixHeap<T> {
    fn default() -> Self {
        RadixHeap { last: 0, buckets: std::array::from_fn(|_| Vec::new()), occupied: 0 }
    }
}

impl<T: Copy> RadixHeap<T> {
    pub fn clear(&mut self) {
        self.buckets[0].clear();
        while self.occupied != 0 {
            self.buckets[self.occupied.trailing_zeros() as usize].clear();
            self.occupied &= self.occupied - 1;
        }
        self.last = 0;
    }

    #[inline]
    pub fn push(&mut self, key: u32, item: T) {
        debug_assert!(key >= self.last);
        let bucket = 32 - (key ^ self.last).leading_zeros();
        self.buckets[bucket as usize].push((key, item));
        self.occupied |= 1 << bucket;
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(u32, T)> {
        if self.buckets[0].is_empty() {
            self.refill()?;
        }
        self.buckets[0].pop()
    }

    fn refill(&mut self) -> Option<()> {
        self.occupied &= !1;
        let lowest = self.occupied.trailing_zeros() as usize;
        let mut entries = std::mem::take(self.buckets.get_mut(lowest)?);
        self.occupied &= self.occupied - 1;
        let range =
            |(low, high): (u32, u32), entry: &(u32, T)| (low.min(entry.0), high.max(entry.0));
        let (low, high) = entries.iter().fold((u32::MAX, 0), range);
        self.last = low;
        if low == high {
            std::mem::swap(&mut entries, &mut self.buckets[0]);
        }
        entries.drain(..).for_each(|(key, item)| self.push(key, item));
        self.buckets[lowest] = entries;
        Some(())
    }
}
