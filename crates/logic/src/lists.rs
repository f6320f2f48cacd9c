//! A graph, or any other list of lists of numbers, in one allocation.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lists {
    /// Where each list starts, and where the last ends.
    bounds: Vec<usize>,
    items: Vec<u32>,
}

impl Default for Lists {
    fn default() -> Self {
        Lists { bounds: vec![0], items: Vec::new() }
    }
}

impl Lists {
    /// For each number below `targets`, which of the lists `0..sources` have it, once for each time.
    pub fn inverse<'a>(sources: usize, targets: usize, list: impl Fn(u32) -> &'a [u32]) -> Lists {
        let mut bounds = vec![0; targets + 1];
        (0..sources as u32).flat_map(&list).for_each(|&target| bounds[target as usize] += 1);
        (1..=targets).for_each(|target| bounds[target] += bounds[target - 1]);
        let mut items = vec![0; bounds[targets]];
        for source in (0..sources as u32).rev() {
            for &target in list(source) {
                bounds[target as usize] -= 1;
                items[bounds[target as usize]] = source;
            }
        }
        Lists { bounds, items }
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = u32>) {
        self.items.extend(list);
        self.bounds.push(self.items.len());
    }

    /// Pushes the members of `set` in order, each once, and empties it.
    pub fn push_set(&mut self, set: &mut Vec<u32>) {
        set.sort_unstable();
        set.dedup();
        self.push(set.drain(..));
    }

    #[inline]
    pub fn get(&self, list: u32) -> &[u32] {
        &self.items[self.bounds[list as usize]..self.bounds[list as usize + 1]]
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The length of all the lists together.
    pub fn total(&self) -> usize {
        self.items.len()
    }

    pub fn bytes(&self) -> usize {
        8 * self.bounds.len() + 4 * self.items.len()
    }
}

impl<L: IntoIterator<Item = u32>> FromIterator<L> for Lists {
    fn from_iter<I: IntoIterator<Item = L>>(all: I) -> Lists {
        let mut lists = Lists::default();
        all.into_iter().for_each(|list| lists.push(list));
        lists
    }
}
