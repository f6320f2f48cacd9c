//! Buckets of elements and waiters, found by identifier and attribute.

use super::{BucketId, Element, WaiterId};
use crate::arena::{Arena, Handle};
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
struct Table {
    slots: Vec<(Value, BucketId)>,
    used: u32,
    any: BucketId,
}

impl Table {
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
    tables: Arena<Id, Table>,
}

impl Buckets {
    /// An empty bucket lasts only until the next call.
    #[inline]
    pub fn find(&mut self, id: Id, key: Value) -> BucketId {
        let table = self.tables.reach(id);
        if key == ANY {
            if table.any.is_none() {
                table.any = self.all.insert(Bucket::default());
            }
            return table.any;
        }
        if table.used as usize * 4 >= table.slots.len() * 3 {
            Self::make_room(table, &mut self.all);
        }
        let at = table.probe(key);
        if table.slots[at].1.is_none() {
            table.slots[at] = (key, self.all.insert(Bucket::default()));
            table.used += 1;
        }
        table.slots[at].1
    }

    /// Drops the empty buckets, so that a table does not grow with attributes long gone.
    fn make_room(table: &mut Table, all: &mut Arena<BucketId, Bucket>) {
        if table.slots.is_empty() {
            return table.slots.resize(16, Default::default());
        }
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
        let buckets = table.slots.drain(..).map(|(_, bucket)| bucket).chain([table.any]);
        buckets.filter(|bucket| bucket.is_some()).for_each(|bucket| self.all.release(bucket));
        (table.used, table.any) = (0, BucketId::default());
    }
}
