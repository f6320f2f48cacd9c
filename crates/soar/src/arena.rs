//! Flat storage, with doubly linked lists threaded through it.
//!
//! Position 0 of an arena is a dummy, so a handle's default means "none", and list code may write
//! to a missing neighbour without a branch.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

pub trait Handle: Copy + Eq + Default {
    fn at(position: usize) -> Self;
    fn position(self) -> usize;

    #[inline]
    fn is_none(self) -> bool {
        self.position() == 0
    }

    #[inline]
    fn is_some(self) -> bool {
        self.position() != 0
    }

    #[inline]
    fn some(self) -> Option<Self> {
        if self.is_some() { Some(self) } else { None }
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $crate::arena::Handle for $name {
            #[inline]
            fn at(position: usize) -> Self {
                Self(position as u32)
            }

            #[inline]
            fn position(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
pub(crate) use handles;

/// An item's neighbours in one list.
#[derive(Clone, Copy, Debug, Default)]
pub struct Links<H> {
    pub previous: H,
    pub next: H,
}

/// Room for so many items is set aside at once. It costs nothing until it is used, and spares a short
/// run from copying its storage again and again.
const RESERVED: usize = 4096;

fn with_dummy<T: Default>() -> Vec<T> {
    let mut items = Vec::with_capacity(RESERVED);
    items.push(T::default());
    items
}

pub struct Arena<H, T> {
    items: Vec<T>,
    free: Vec<H>,
}

impl<H, T: Default> Default for Arena<H, T> {
    fn default() -> Self {
        Self { items: with_dummy(), free: Vec::with_capacity(RESERVED) }
    }
}

impl<H: Handle, T: Default> Arena<H, T> {
    /// A place that still holds its last item, so that the item's buffers can be used again.
    #[inline]
    pub fn recycle(&mut self) -> H {
        self.free.pop().unwrap_or_else(|| self.grow())
    }

    #[cold]
    fn grow(&mut self) -> H {
        self.items.push(T::default());
        H::at(self.items.len() - 1)
    }

    #[inline]
    pub fn insert(&mut self, item: T) -> H {
        let handle = self.recycle();
        self[handle] = item;
        handle
    }

    /// The item stays readable until its place is used again.
    #[inline]
    pub fn release(&mut self, handle: H) {
        self.free.push(handle);
    }

    #[inline]
    pub fn get(&self, handle: H) -> Option<&T> {
        self.items.get(handle.position())
    }

    /// Items in use.
    pub fn len(&self) -> usize {
        self.items.len() - 1 - self.free.len()
    }

    /// The most items that have been in use at once.
    #[inline]
    pub fn peak(&self) -> usize {
        self.items.len() - 1
    }

    /// Every place, released or not.
    pub fn places(&self) -> impl Iterator<Item = (H, &T)> {
        self.items.iter().enumerate().skip(1).map(|(position, item)| (H::at(position), item))
    }

    /// Makes free exactly the places that `keep` refuses; the lowest are used again first.
    pub fn sweep(&mut self, mut keep: impl FnMut(H, &mut T) -> bool) {
        self.free.clear();
        for (position, item) in self.items.iter_mut().enumerate().skip(1).rev() {
            if !keep(H::at(position), item) {
                self.free.push(H::at(position));
            }
        }
    }
}

/// Lists threaded through the items of an [`Arena`] or a [`Table`].
pub trait Lists<H: Handle, T>: IndexMut<H, Output = T> {
    /// Puts `item` before `head`. The caller keeps `item` as the new head.
    #[inline]
    fn link(&mut self, head: H, item: H, links: impl Fn(&mut T) -> &mut Links<H>) {
        *links(&mut self[item]) = Links { previous: H::default(), next: head };
        links(&mut self[head]).previous = item;
    }

    /// Takes `item` out of its list, and gives the new head if `item` was first.
    #[inline]
    fn unlink(&mut self, item: H, links: impl Fn(&mut T) -> &mut Links<H>) -> Option<H> {
        let Links { previous, next } = *links(&mut self[item]);
        links(&mut self[next]).previous = previous;
        links(&mut self[previous]).next = next;
        if previous.is_none() { Some(next) } else { None }
    }

    /// The list that starts at `head`.
    #[inline]
    fn list(&self, mut head: H, next: impl Fn(&T) -> H) -> impl Iterator<Item = H> {
        std::iter::from_fn(move || {
            let item = head.some()?;
            head = next(&self[item]);
            Some(item)
        })
    }
}

impl<H: Handle, T, S: IndexMut<H, Output = T>> Lists<H, T> for S {}

/// More about the items of some arena. It grows on demand, and its bounds are checked.
pub struct Table<H, T>(Vec<T>, PhantomData<H>);

impl<H, T: Default> Default for Table<H, T> {
    fn default() -> Self {
        Self(with_dummy(), PhantomData)
    }
}

impl<H: Handle, T: Default> Table<H, T> {
    /// Makes room for `handle`.
    #[inline]
    pub fn reach(&mut self, handle: H) -> &mut T {
        if handle.position() >= self.0.len() {
            self.grow(handle.position());
        }
        &mut self[handle]
    }

    #[cold]
    fn grow(&mut self, position: usize) {
        self.0.resize_with(position + 64, T::default);
    }

    /// The next place, or none after the last.
    pub fn after(&self, handle: H) -> H {
        H::at((handle.position() + 1) % self.0.len())
    }
}

impl<H: Handle, T> Index<H> for Table<H, T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        &self.0[handle.position()]
    }
}

impl<H: Handle, T> IndexMut<H> for Table<H, T> {
    #[inline]
    fn index_mut(&mut self, handle: H) -> &mut T {
        &mut self.0[handle.position()]
    }
}

/// A hash table that holds only the heads of lists. Items with different keys may share a list.
pub struct Heads<T> {
    all: Vec<T>,
    shift: u32,
}

impl<T: Clone + Default> Default for Heads<T> {
    fn default() -> Self {
        Self::for_items(512)
    }
}

impl<T: Clone + Default> Heads<T> {
    fn for_items(count: usize) -> Self {
        let size = (2 * count).next_power_of_two();
        Self { all: vec![T::default(); size], shift: 64 - size.trailing_zeros() }
    }

    /// Whether so many items would make the lists long.
    #[inline]
    pub fn is_crowded(&self, count: usize) -> bool {
        count > self.all.len()
    }

    /// Makes room for `count` items, and returns the old heads, whose lists must be filed again.
    pub fn grow(&mut self, count: usize) -> Vec<T> {
        std::mem::replace(self, Self::for_items(count)).all
    }
}

impl<T> Heads<T> {
    /// Each half of the factor is a quarter of a number that no fraction is close to, so that runs
    /// of symbols, which count in fours, spread evenly from either half of the key.
    #[inline]
    fn place(&self, key: u64) -> usize {
        (key.wrapping_mul(0x1a82_7999_278d_de6d) >> self.shift) as usize
    }
}

impl<T> Index<u64> for Heads<T> {
    type Output = T;

    #[inline]
    fn index(&self, key: u64) -> &T {
        &self.all[self.place(key)]
    }
}

impl<T> IndexMut<u64> for Heads<T> {
    #[inline]
    fn index_mut(&mut self, key: u64) -> &mut T {
        let place = self.place(key);
        &mut self.all[place]
    }
}

// With bounds checks here, six benchmark agents ran 4% to 21% longer (medians of 30 paired runs), so
// only debug builds make them. Those of `Table` and `Heads` cost about 2%, and stay.
#[allow(unsafe_code)]
impl<H: Handle, T> Index<H> for Arena<H, T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        debug_assert!(handle.position() < self.items.len());
        // SAFETY: an agent has one arena for each type of handle. Every handle is 0 or came from
        // that arena, which never shrinks, so even a stale one is in bounds. `soar init` replaces an
        // arena only with all that holds its handles, and the host's are checked by `get`.
        unsafe { self.items.get_unchecked(handle.position()) }
    }
}

#[allow(unsafe_code)]
impl<H: Handle, T> IndexMut<H> for Arena<H, T> {
    #[inline]
    fn index_mut(&mut self, handle: H) -> &mut T {
        debug_assert!(handle.position() < self.items.len());
        // SAFETY: as for `index`.
        unsafe { self.items.get_unchecked_mut(handle.position()) }
    }
}
