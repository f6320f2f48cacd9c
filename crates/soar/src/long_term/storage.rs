//! How a long-term memory is kept in a file. The memory itself is always whole in RAM; the file gets
//! its changes, as rows, in transactions. What a file is, only a [`Storage`] knows.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::symbols::{Meaning, Symbols, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    Null,
    Int(i64),
    Float(f64),
    Text(Cow<'a, str>),
}

pub struct Table {
    pub name: &'static str,
    pub columns: &'static [&'static str],
    /// How many of the first columns make the key.
    pub keys: usize,
}

pub struct Format {
    /// Such as "semantic memory".
    pub name: &'static str,
    /// The command that sets the memory up.
    pub command: &'static str,
    pub signature: [u8; 4],
    pub version: u32,
    pub tables: &'static [&'static Table],
}

pub enum Change<'a> {
    Clear(&'static Table),
    /// Every row whose first column is this.
    Delete(&'static Table, Cell<'a>),
    /// It replaces any row with the same key.
    Put(&'static Table, Vec<Cell<'a>>),
}

/// Takes one row; `None` says that the row makes no sense.
pub type Reader<'a> = &'a mut dyn FnMut(&[Cell]) -> Option<()>;

/// An open file. Each error is a sentence that names it.
pub trait Database: Send {
    /// In the order of the keys.
    fn read(&mut self, table: &Table, reader: Reader) -> Result<(), String>;

    /// All the changes or none. They outlast the process; if `flush`, a power cut too.
    fn commit(&mut self, changes: &[Change], flush: bool) -> Result<(), String>;
}

type Open = fn(&Path, &'static Format) -> Result<Box<dyn Database>, String>;

/// A kind of database file for semantic and episodic memory.
#[derive(Clone, Copy)]
pub struct Storage(Open);

impl Storage {
    /// `open` makes the file if there is none, and must leave untouched one that it refuses.
    #[doc(hidden)]
    pub const fn new(open: Open) -> Self {
        Self(open)
    }

    pub(crate) fn open<S: Stored>(self, path: &Path) -> Result<Box<dyn Database>, String> {
        (self.0)(path, S::FORMAT)
    }
}

/// A memory that a file can hold.
pub trait Stored {
    const FORMAT: &'static Format;

    /// Takes the place of all that it holds, unless it fails.
    fn load(&mut self, file: &mut dyn Database, symbols: &mut Symbols) -> Result<(), String>;

    /// All that it holds, as changes to a file that may hold anything.
    fn everything<'a>(&'a self, symbols: &'a Symbols) -> Vec<Change<'a>>;

    /// What has changed since it was last [`saved`](Self::saved).
    fn unsaved<'a>(&'a self, symbols: &'a Symbols) -> Vec<Change<'a>>;

    fn saved(&mut self);

    /// After this, everything is unsaved.
    fn clear(&mut self);

    fn is_empty(&self) -> bool;
}

impl<'a> Cell<'a> {
    pub(crate) fn of(value: Value, symbols: &'a Symbols) -> Self {
        match symbols.meaning(value) {
            Meaning::Id(_) => Self::Null,
            Meaning::Int(int) => Self::Int(int),
            Meaning::Float(float) => Self::Float(float),
            Meaning::Text(text) => Self::Text(text.into()),
        }
    }

    pub(crate) fn count(count: u64) -> Self {
        Self::Int(count as i64)
    }

    pub(crate) fn as_count(&self) -> Option<u64> {
        if let Self::Int(int) = *self { int.try_into().ok() } else { None }
    }

    pub(crate) fn as_float(&self) -> Option<f64> {
        if let Self::Float(float) = *self { Some(float) } else { None }
    }

    /// Pinned.
    pub(crate) fn as_constant(&self, symbols: &mut Symbols) -> Option<Value> {
        let value = match self {
            Self::Null => return None,
            Self::Int(int) => symbols.int(*int),
            Self::Float(float) => symbols.float(*float),
            Self::Text(text) => symbols.text(text),
        };
        Some(symbols.pin(value))
    }
}

/// Where one memory is kept.
#[derive(Default)]
pub struct Backing {
    pub on_file: bool,
    pub path: PathBuf,
    /// Whether to start from what the file holds. Only `Some(false)` erases it.
    pub append: Option<bool>,
    /// `lazy-commit off`.
    pub eager: bool,
    /// `optimization safety`.
    pub flushes: bool,
    /// The memory has been used since it was opened, so that a change of file needs `--init`.
    pub in_use: bool,
    pub file: Option<(PathBuf, Box<dyn Database>)>,
}

impl Backing {
    /// The file that the settings name.
    pub fn wanted(&self) -> Option<&Path> {
        Some(&*self.path).filter(|path| self.on_file && !path.as_os_str().is_empty())
    }

    pub fn opened(&self) -> Option<&Path> {
        self.file.as_ref().map(|(path, _)| &**path)
    }

    /// Moves to the place that the settings name. If that fails, it stays where it is.
    pub fn connect<S: Stored>(
        &mut self,
        store: &mut S,
        storage: Option<Storage>,
        symbols: &mut Symbols,
    ) -> Result<(), String> {
        self.commit(store, symbols)?;
        match self.wanted() {
            wanted if wanted == self.opened() => {}
            Some(path) => {
                let mut file = storage.ok_or_else(|| no_storage(path))?.open::<S>(path)?;
                store.load(&mut *file, symbols)?;
                store.saved();
                self.file = Some((path.into(), file));
            }
            None => self.close(store, symbols)?,
        }
        self.in_use = false;
        Ok(())
    }

    /// Lets go of the file, and leaves the memory empty.
    pub fn close(&mut self, store: &mut impl Stored, symbols: &Symbols) -> Result<(), String> {
        self.commit(store, symbols)?;
        (self.file, self.in_use) = (None, false);
        store.clear();
        Ok(())
    }

    /// Before any use. `append` may be set after `path`, so nothing is erased sooner.
    pub fn attach(&mut self, store: &mut impl Stored) {
        if !std::mem::replace(&mut self.in_use, true)
            && self.file.is_some()
            && self.append == Some(false)
        {
            store.clear();
        }
    }

    /// What cannot be written stays unsaved, for the next try.
    pub fn commit(&mut self, store: &mut impl Stored, symbols: &Symbols) -> Result<(), String> {
        let Some((_, file)) = &mut self.file else { return Ok(()) };
        let changes = store.unsaved(symbols);
        if !changes.is_empty() {
            file.commit(&changes, self.flushes)?;
            store.saved();
        }
        Ok(())
    }
}

pub fn no_storage(path: &Path) -> String {
    format!("cannot open {}: this host has no databases", path.display())
}
