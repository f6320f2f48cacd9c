//! Tables of rows of symbols, which only grow, with an index for each set of columns asked about.

use std::hash::Hasher;

use hashbrown::HashTable;
use polya_base::index_type;
use rustc_hash::FxHasher;

index_type!(RelationId);
index_type! {
    /// A value of some type.
    Symbol
}

const END: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub struct Relation {
    arity: usize,
    len: u32,
    symbols: Vec<Symbol>,
    /// The first is on every column.
    indices: Vec<Index>,
}

#[derive(Clone, Debug, Default)]
struct Index {
    columns: Vec<usize>,
    buckets: HashTable<Bucket>,
    /// For each row filed so far, the next in its bucket.
    next: Vec<u32>,
}

/// The rows that agree on an index's columns.
#[derive(Clone, Copy, Debug)]
pub struct Bucket {
    first: u32,
    last: u32,
    pub len: u32,
}

#[inline]
fn hash(key: impl Iterator<Item = Symbol>) -> u64 {
    let mut hasher = FxHasher::default();
    key.for_each(|symbol| hasher.write_u32(symbol.0));
    hasher.finish()
}

impl Relation {
    pub const WHOLE_ROW: usize = 0;

    pub fn new(arity: usize) -> Relation {
        let whole = Index { columns: (0..arity).collect(), ..Index::default() };
        Relation { arity, indices: vec![whole], ..Relation::default() }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn bytes(&self) -> usize {
        let filed = self.indices.iter().map(|index| index.next.len() * 32).sum::<usize>();
        2 * size_of_val(&self.symbols[..]) + filed
    }

    #[inline]
    pub fn row(&self, at: u32) -> &[Symbol] {
        &self.symbols[at as usize * self.arity..][..self.arity]
    }

    /// Adds a row that is known to be new.
    pub fn push(&mut self, row: impl Iterator<Item = Symbol>) {
        self.symbols.extend(row);
        self.len += 1;
    }

    #[inline]
    pub fn insert(&mut self, row: impl Iterator<Item = Symbol> + Clone) {
        if !self.contains(row.clone()) {
            self.push(row);
            self.update(Self::WHOLE_ROW);
        }
    }

    /// Rows that were pushed are seen only once [`Self::index`] has been asked for every column.
    #[inline]
    pub fn contains(&self, row: impl Iterator<Item = Symbol> + Clone) -> bool {
        self.find(Self::WHOLE_ROW, row).is_some()
    }

    /// The index on these columns, brought up to date.
    pub fn index(&mut self, columns: impl Iterator<Item = usize> + Clone) -> usize {
        let same = |index: &Index| index.columns.iter().copied().eq(columns.clone());
        let at = self.indices.iter().position(same).unwrap_or_else(|| {
            self.indices.push(Index { columns: columns.collect(), ..Index::default() });
            self.indices.len() - 1
        });
        self.update(at);
        at
    }

    fn update(&mut self, index: usize) {
        let Index { columns, buckets, next } = &mut self.indices[index];
        let (symbols, arity) = (&self.symbols, self.arity);
        let key = |row: u32| columns.iter().map(move |at| symbols[row as usize * arity + at]);
        for row in next.len() as u32..self.len {
            next.push(END);
            let code = hash(key(row));
            match buckets.find_mut(code, |bucket| key(bucket.first).eq(key(row))) {
                Some(bucket) => {
                    next[bucket.last as usize] = row;
                    (bucket.last, bucket.len) = (row, bucket.len + 1);
                }
                None => {
                    let bucket = Bucket { first: row, last: row, len: 1 };
                    buckets.insert_unique(code, bucket, |bucket| hash(key(bucket.first)));
                }
            }
        }
    }

    #[inline]
    pub fn find(&self, index: usize, key: impl Iterator<Item = Symbol> + Clone) -> Option<Bucket> {
        let Index { columns, buckets, .. } = &self.indices[index];
        let matches = |bucket: &Bucket| {
            let row = self.row(bucket.first);
            columns.iter().zip(key.clone()).all(|(&at, symbol)| row[at] == symbol)
        };
        buckets.find(hash(key.clone()), matches).copied()
    }

    /// A bucket's rows, oldest first.
    #[inline]
    pub fn rows(&self, index: usize, bucket: Bucket) -> impl Iterator<Item = u32> + '_ {
        let next = &self.indices[index].next;
        std::iter::successors(Some(bucket.first), |&row| {
            Some(next[row as usize]).filter(|&n| n != END)
        })
    }
}
