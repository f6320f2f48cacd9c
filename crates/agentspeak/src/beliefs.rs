//! The belief base: a table for each predicate, indexed on demand by any argument.
//!
//! A belief has a stamp, and a table is read in the order of its stamps. A reader holds only the
//! last stamp that it saw, so it can go on whatever has been added or removed meanwhile.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::store::{Store, detach};
use crate::term::{Kind, Predicate, Symbol, Term};

/// A fact or a rule, with its variables numbered from 0.
#[derive(Clone)]
pub struct Belief {
    pub literal: Term,
    pub body: Option<Term>,
    pub variables: u32,
}

#[derive(Clone, Default)]
pub struct Beliefs {
    tables: Vec<Table>,
    by_predicate: FxHashMap<Predicate, u32>,
    count: usize,
    /// How many stamps have been given out.
    stamps: i64,
    /// Patterns such as `boss(key, _)`: a new belief replaces one with the same keys.
    pub keys: Vec<Term>,
    /// There has been a rule that chooses among applicable plans.
    pub selects_options: bool,
}

#[derive(Clone, Default)]
struct Table {
    beliefs: BTreeMap<i64, Belief>,
    indexes: Vec<Index>,
}

#[derive(Clone)]
struct Index {
    /// An argument's position, or [`WHOLE`].
    column: u32,
    entries: BTreeSet<(Key, i64)>,
}

/// The hash of a column's value; `None` if it has variables, and so may match anything.
type Key = Option<u32>;

const WHOLE: u32 = u32::MAX;
/// A table no longer than this is read from end to end.
const SHORT: usize = 8;

/// A reader's position among the beliefs that may match its pattern.
#[derive(Clone, Copy)]
pub struct Cursor {
    table: u32,
    /// Whether to go on to the later tables.
    everywhere: bool,
    /// An index of the table, and the key sought in it.
    through: Option<(u32, u32)>,
    after: i64,
}

impl Belief {
    /// From a literal or a rule.
    pub fn new(term: Term) -> Self {
        let (term, variables) = detach(term);
        match (term.kind(), term.args()) {
            (Some(Kind::Rule), [head, body]) => {
                Self { literal: head.clone(), body: Some(body.clone()), variables }
            }
            _ => Self { literal: term, body: None, variables },
        }
    }

    pub fn term(&self) -> Term {
        match &self.body {
            Some(body) => Term::of(Kind::Rule, [self.literal.clone(), body.clone()]),
            None => self.literal.clone(),
        }
    }

    fn key(&self, column: u32) -> Key {
        let value = self.literal.args().get(column as usize).unwrap_or(&self.literal);
        value.is_fixed().then(|| value.key())
    }
}

impl Table {
    fn index(&mut self, column: u32) -> u32 {
        let known = self.indexes.iter().position(|index| index.column == column);
        known.unwrap_or_else(|| {
            let entries = self.beliefs.iter().map(|(stamp, belief)| (belief.key(column), *stamp));
            self.indexes.push(Index { column, entries: entries.collect() });
            self.indexes.len() - 1
        }) as u32
    }

    #[inline]
    fn next(&self, through: Option<(u32, u32)>, after: i64) -> Option<(&i64, &Belief)> {
        let Some((index, key)) = through else {
            return match after {
                i64::MIN => self.beliefs.first_key_value(),
                _ => self.beliefs.range(after + 1..).next(),
            };
        };
        let entries = &self.indexes[index as usize].entries;
        let first = |key: Key| entries.range((key, after + 1)..).next().filter(|e| e.0 == key);
        let stamp = [first(Some(key)), first(None)].into_iter().flatten().map(|e| e.1).min()?;
        self.beliefs.get_key_value(&stamp)
    }
}

impl Beliefs {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn all(&self) -> impl Iterator<Item = &Belief> {
        self.tables.iter().flat_map(|table| table.beliefs.values())
    }

    pub fn has(&self, predicate: Predicate) -> bool {
        let table = self.by_predicate.get(&predicate);
        table.is_some_and(|&table| !self.tables[table as usize].beliefs.is_empty())
    }

    /// Starts on all the beliefs of a predicate.
    #[inline]
    pub fn scan(&self, predicate: Predicate) -> Cursor {
        let table = self.by_predicate.get(&predicate).copied().unwrap_or(u32::MAX);
        Cursor { table, everywhere: false, through: None, after: i64::MIN }
    }

    /// Starts on the beliefs that may match `pattern`, read at `offset` in `store`.
    #[inline]
    pub fn cursor(&mut self, pattern: &Term, offset: u32, store: &Store) -> Cursor {
        self.cursor_in(pattern, offset, Some(store))
    }

    #[inline]
    fn cursor_in(&mut self, pattern: &Term, offset: u32, store: Option<&Store>) -> Cursor {
        let Some(predicate) = pattern.predicate() else {
            return Cursor { table: 0, everywhere: true, through: None, after: i64::MIN };
        };
        let mut cursor = self.scan(predicate);
        if let Some(table) = self.tables.get_mut(cursor.table as usize)
            && table.beliefs.len() > SHORT
        {
            let key = |arg: &Term| {
                let value = match arg {
                    Term::Variable(variable) => store?.walk(*variable, offset).ok()?,
                    _ => arg,
                };
                value.is_fixed().then(|| value.key())
            };
            let args = pattern.args();
            let sought = if args.iter().all(|arg| key(arg).is_some()) {
                Some((
                    WHOLE,
                    store.map_or(pattern.key(), |store| store.resolve(pattern, offset).key()),
                ))
            } else {
                (0..).zip(args).find_map(|(column, arg)| Some((column, key(arg)?)))
            };
            cursor.through = sought.map(|(column, key)| (table.index(column), key));
        }
        cursor
    }

    #[inline]
    pub fn next(&self, cursor: &mut Cursor) -> Option<&Belief> {
        loop {
            let table = self.tables.get(cursor.table as usize)?;
            if let Some((stamp, belief)) = table.next(cursor.through, cursor.after) {
                cursor.after = *stamp;
                return Some(belief);
            }
            if !cursor.everywhere {
                return None;
            }
            (cursor.table, cursor.after) = (cursor.table + 1, i64::MIN);
        }
    }

    /// Moves a cursor to the fact that differs from `literal` at most in its annotations.
    fn find(&mut self, literal: &Term) -> Option<(Cursor, Term)> {
        let mut cursor = self.cursor_in(literal, 0, None);
        loop {
            let belief = self.next(&mut cursor)?;
            if belief.body.is_none() && belief.literal.args() == literal.args() {
                return Some((cursor, belief.literal.clone()));
            }
        }
    }

    /// Adds a belief, whose literal must have a predicate. Gives it with just the annotations that
    /// are new, or `None` if nothing is.
    pub fn add(&mut self, belief: Belief, last: bool) -> Option<Term> {
        let literal = belief.literal.clone();
        if belief.body.is_none()
            && let Some((cursor, old)) = self.find(&literal)
        {
            let new =
                literal.keeping_annotations(|one| old.annotations().items().all(|a| a != one));
            if new.annotations().is_nil() {
                return None;
            }
            let merged = old.annotated(new.annotations().items().cloned());
            self.replace(cursor, Belief::new(merged));
            return Some(new);
        }
        if !self.keys.is_empty() {
            self.evict(&literal);
        }
        let predicate = literal.predicate()?;
        let table = *self.by_predicate.entry(predicate).or_insert_with(|| {
            self.selects_options |= predicate.functor == Symbol::SELECT_OPTION;
            self.tables.push(Table::default());
            self.tables.len() as u32 - 1
        });
        self.stamps += 1;
        self.insert(table, if last { self.stamps } else { -self.stamps }, belief);
        Some(literal)
    }

    /// Removes the belief that has the same keys as `literal`, if its predicate has keys.
    fn evict(&mut self, literal: &Term) {
        let keys = self.keys.iter().find(|keys| keys.predicate() == literal.predicate());
        let (Some(keys), Some(predicate)) = (keys.cloned(), literal.predicate()) else { return };
        let mut cursor = self.scan(predicate);
        while let Some(old) = self.next(&mut cursor) {
            let mut columns = keys.args().iter().zip(old.literal.args().iter().zip(literal.args()));
            if columns.all(|(key, (old, new))| key.is_variable() || old == new) {
                self.remove(cursor);
            }
        }
    }

    fn insert(&mut self, table: u32, stamp: i64, belief: Belief) {
        let table = &mut self.tables[table as usize];
        for index in &mut table.indexes {
            index.entries.insert((belief.key(index.column), stamp));
        }
        table.beliefs.insert(stamp, belief);
        self.count += 1;
    }

    fn replace(&mut self, cursor: Cursor, belief: Belief) {
        self.remove(cursor);
        self.insert(cursor.table, cursor.after, belief);
    }

    /// Removes the belief that `cursor` last gave.
    pub fn remove(&mut self, cursor: Cursor) -> Option<Belief> {
        let table = &mut self.tables[cursor.table as usize];
        let belief = table.beliefs.remove(&cursor.after)?;
        for index in &mut table.indexes {
            index.entries.remove(&(belief.key(index.column), cursor.after));
        }
        self.count -= 1;
        Some(belief)
    }

    /// Takes `annotations` from the fact that `cursor` last gave, which is gone once it has no source.
    pub fn weaken(&mut self, cursor: Cursor, annotations: &Term) {
        let Some(belief) = self.remove(cursor) else { return };
        let stays = |one: &Term| annotations.items().all(|taken| taken != one);
        if belief.literal.annotations().items().any(|one| one.is_source() && stays(one)) {
            let weaker = Belief::new(belief.literal.keeping_annotations(stays));
            self.insert(cursor.table, cursor.after, weaker);
        }
    }
}
