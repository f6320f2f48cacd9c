//! Many short lists in one allocation.

#[derive(Clone, Debug)]
pub struct Lists<T> {
    /// Where each list starts, and where the last ends.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Lists { starts: vec![0], items: Vec::new() }
    }
}

impl<T: Copy + Default> Lists<T> {
    /// `count` lists, from items paired with their lists. `pairs` is called twice.
    pub fn new<I: Iterator<Item = (usize, T)>>(count: usize, pairs: impl Fn() -> I) -> Self {
        Lists::grouped(count, |lists| pairs().for_each(|(list, item)| lists.put(list, item)))
    }

    /// `count` lists. `each` is called twice, and names every item with its list both times.
    pub fn grouped(count: usize, each: impl Fn(&mut Grouping<T>)) -> Self {
        let mut grouping = Grouping { next: vec![0; count + 1], items: None };
        each(&mut grouping);
        let mut total = 0;
        for next in &mut grouping.next {
            total += std::mem::replace(next, total);
        }
        let starts = grouping.next.clone();
        grouping.items = Some(vec![T::default(); total as usize]);
        each(&mut grouping);
        Lists { starts, items: grouping.items.unwrap_or_default() }
    }
}

/// Counts the items of each list, and then places them.
pub struct Grouping<T> {
    next: Vec<u32>,
    items: Option<Vec<T>>,
}

impl<T> Grouping<T> {
    #[inline]
    pub fn put(&mut self, list: usize, item: T) {
        if let Some(items) = &mut self.items {
            items[self.next[list] as usize] = item;
        }
        self.next[list] += 1;
    }
}

impl<T> Lists<T> {
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.starts.push(self.items.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The items of all the lists.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> + Clone {
        self.starts.windows(2).map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.starts[..]) + size_of_val(&self.items[..])
    }
}

impl<T> std::ops::Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        let ends = &self.starts[list..list + 2];
        &self.items[ends[0] as usize..ends[1] as usize]
    }
}

impl<T, L: IntoIterator<Item = T>> FromIterator<L> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut all = Lists::default();
        lists.into_iter().for_each(|list| all.push(list));
        all
    }
}
