//! Buckets of elements and waiters, found by identifier and attribute.

use super::{BucketId, Element, WaiterId};
use crate::arena::{Arena, Handle, Table};
use crate::memory::WmeId;
use crate::rule::ATTR;
use crate::symbols::{Id, Value};

/// The key of acceptable preferences, which only `^operator` has.
pub const PROPOSED: Value = Value::reserved(1);
/// The key of waiters that take any attribute.
pub const ANY: Value = Value::reserved(2);
/// The key of the elements that name the states.
pub const STATES: Value = Value::reserved(3);

pub fn key(element: &Element) -> Value {
    if element.acceptable { PROPOSED } else { element.fields[ATTR] }
}

#[derive(Clone, Copy, Default)]
pub struct Bucket {
    pub elements: WmeId,
    pub joins: WaiterId,
    pub negations: WaiterId,
}

/// The buckets of one identifier, in an open-addressed table.
#[derive(Default)]
struct Directory {
    slots: Vec<(Value, BucketId)>,
    used: u32,
    any: BucketId,
    /// Until a token asks about the identifier, it has no buckets, and its elements are in this list.
    unfiled: WmeId,
}

impl Directory {
    /// The slot that holds `key`, or else the free one where it belongs.
    #[inline]
    fn probe(&self, key: Value) -> usize {
        let mask = self.slots.len() - 1;
        let mut at =
            (u64::from(key.bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize & mask;
        while self.slots[at].0 != key && self.slots[at].1.is_some() {
            at = (at + 1) & mask;
        }
        at
    }
}

#[derive(Default)]
pub struct Buckets {
    pub all: Arena<BucketId, Bucket>,
    tables: Table<Id, Directory>,
}

impl Buckets {
    /// The list of an identifier's elements, if it has no buckets yet.
    #[inline]
    pub fn unfiled(&mut self, id: Id) -> Option<&mut WmeId> {
        let table = self.tables.reach(id);
        if table.slots.is_empty() { Some(&mut table.unfiled) } else { None }
    }

    /// Gives an identifier its table, and returns the elements to file in it.
    pub fn open(&mut self, id: Id) -> WmeId {
        self.tables[id].slots.extend_from_slice(&[Default::default(); 16]);
        std::mem::take(&mut self.tables[id].unfiled)
    }

    /// The identifier has a table. An empty bucket lasts only until the next call.
    #[inline(always)]
    pub fn find(&mut self, id: Id, key: Value) -> BucketId {
        let table = &mut self.tables[id];
        let bucket = if key == ANY { table.any } else { table.slots[table.probe(key)].1 };
        if bucket.is_some() { bucket } else { Self::create(table, &mut self.all, key) }
    }

    #[inline(never)]
    fn create(table: &mut Directory, all: &mut Arena<BucketId, Bucket>, key: Value) -> BucketId {
        let bucket = all.insert(Bucket::default());
        if key == ANY {
            table.any = bucket;
            return bucket;
        }
        if table.used as usize * 4 >= table.slots.len() * 3 {
            Self::make_room(table, all);
        }
        let at = table.probe(key);
        table.slots[at] = (key, bucket);
        table.used += 1;
        bucket
    }

    /// Drops the empty buckets, so that a table does not grow with attributes long gone.
    fn make_room(table: &mut Directory, all: &mut Arena<BucketId, Bucket>) {
        let mut kept = table.slots.clone();
        kept.retain(|&(_, bucket)| {
            let Bucket { elements, joins, negations } = all[bucket];
            let empty = elements.is_none() && joins.is_none() && negations.is_none();
            if bucket.is_some() && empty {
                all.release(bucket);
            }
            bucket.is_some() && !empty
        });
        table.slots.clear();
        table.slots.resize((kept.len() * 3).next_power_of_two().max(32), Default::default());
        table.used = kept.len() as u32;
        for slot in kept {
            let at = table.probe(slot.0);
            table.slots[at] = slot;
        }
    }

    /// The bucket of the waiters on `id` that take any attribute, if there has been one.
    #[inline]
    pub fn any(&self, id: Id) -> BucketId {
        self.tables[id].any
    }

    /// The buckets that hold the ordinary elements of `id`.
    pub fn ordinary(&self, id: Id) -> impl Iterator<Item = BucketId> {
        let slots = self.tables[id].slots.iter();
        slots
            .filter(|(key, bucket)| bucket.is_some() && *key != PROPOSED)
            .map(|&(_, bucket)| bucket)
    }

    pub fn forget(&mut self, id: Id) {
        let table = self.tables.reach(id);
        for &(_, bucket) in &table.slots {
            if bucket.is_some() {
                self.all.release(bucket);
            }
        }
        if table.any.is_some() {
            self.all.release(table.any);
        }
        table.slots.clear();
        (table.used, table.any) = (0, BucketId::default());
    }
}
