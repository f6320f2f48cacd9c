//! Sets, maps and queues: the only terms that change in place.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use super::{Term, charge, refund};

pub struct Collection {
    /// Orders collections by age, which unlike an address is the same in every run.
    pub(super) serial: u64,
    pub(super) contents: RefCell<Contents>,
}

/// The members' variables belong to no store.
#[derive(Clone)]
pub enum Contents {
    Set(BTreeSet<Term>),
    Map(BTreeMap<Term, Term>),
    Queue(VecDeque<Term>),
    /// Each member with a number of its own, since members may repeat; and the next such number.
    Priority(BTreeSet<(Term, u64)>, u64),
}

const MEMBER_BYTES: usize = 48;

thread_local! {
    static SERIAL: Cell<u64> = const { Cell::new(0) };
}

impl Contents {
    pub fn len(&self) -> usize {
        match self {
            Self::Set(set) => set.len(),
            Self::Map(map) => map.len(),
            Self::Queue(queue) => queue.len(),
            Self::Priority(queue, _) => queue.len(),
        }
    }

    /// The members in order; of a map, its keys.
    pub fn members(&self) -> Box<dyn Iterator<Item = &Term> + '_> {
        match self {
            Self::Set(set) => Box::new(set.iter()),
            Self::Map(map) => Box::new(map.keys()),
            Self::Queue(queue) => Box::new(queue.iter()),
            Self::Priority(queue, _) => Box::new(queue.iter().map(|(member, _)| member)),
        }
    }

    pub fn noun(&self) -> &'static str {
        match self {
            Self::Set(_) => "set",
            Self::Map(_) => "map",
            Self::Queue(_) | Self::Priority(..) => "queue",
        }
    }

    pub fn clear(&mut self) {
        match self {
            Self::Set(set) => set.clear(),
            Self::Map(map) => map.clear(),
            Self::Queue(queue) => queue.clear(),
            Self::Priority(queue, _) => queue.clear(),
        }
    }
}

impl Collection {
    pub fn term(contents: Contents) -> Term {
        charge(contents.len() * MEMBER_BYTES);
        let serial = SERIAL.replace(SERIAL.get() + 1);
        Term::Collection(Rc::new(Self { serial, contents: RefCell::new(contents) }))
    }

    pub fn read<T>(&self, look: impl FnOnce(&Contents) -> T) -> T {
        look(&self.contents.borrow())
    }

    pub fn edit<T>(&self, change: impl FnOnce(&mut Contents) -> T) -> T {
        let mut contents = self.contents.borrow_mut();
        refund(contents.len() * MEMBER_BYTES);
        let result = change(&mut contents);
        charge(contents.len() * MEMBER_BYTES);
        result
    }
}

impl Drop for Collection {
    fn drop(&mut self) {
        polya_base::deep(|| self.edit(Contents::clear));
    }
}
