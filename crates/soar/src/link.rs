//! The input and output links, and working memory, as a host sees them.

use std::fmt;

use crate::agent::Agent;
use crate::memory::{PrefId, WmeId};
use crate::rule::{ATTR, VALUE};
use crate::symbols::{Id, Meaning, Name, Value};

/// It stays valid while it is linked to a state, and until `soar init`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identifier {
    id: Id,
    name: Name,
    epoch: u64,
}

impl fmt::Display for Identifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Symbol {
    Id(Identifier),
    Int(i64),
    Float(f64),
    Text(String),
}

macro_rules! symbol_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Symbol {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
symbol_from!(Identifier => Id, i64 => Int, i32 => Int, f64 => Float, &str => Text, String => Text);

/// One attribute and value of an identifier.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Augmentation {
    pub attr: Symbol,
    pub value: Symbol,
    /// It is an acceptable preference for an operator.
    pub acceptable: bool,
    /// Larger for an element that was added later.
    pub timetag: u64,
}

/// An element that the host added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    wme: WmeId,
    timetag: u64,
    epoch: u64,
}

/// The identifier or element is no longer in working memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gone;

impl fmt::Display for Gone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("that is no longer in working memory")
    }
}

impl std::error::Error for Gone {}

/// A host's access to working memory. Rules see its changes in the next phase.
pub struct Link<'a>(pub(crate) &'a mut Agent);

impl Link<'_> {
    fn identifier(&self, id: Id) -> Identifier {
        Identifier { id, name: self.0.symbols.name(id), epoch: self.0.epoch }
    }

    fn resolve(&self, given: Identifier) -> Result<Id, Gone> {
        let live = self.identifier(given.id) == given && !self.0.memory.levels.is_lost(given.id);
        live.then_some(given.id).ok_or(Gone)
    }

    fn symbol(&self, value: Value) -> Symbol {
        match self.0.symbols.meaning(value) {
            Meaning::Id(id) => Symbol::Id(self.identifier(id)),
            Meaning::Int(int) => Symbol::Int(int),
            Meaning::Float(float) => Symbol::Float(float),
            Meaning::Text(text) => Symbol::Text(text.into()),
        }
    }

    pub fn top_state(&self) -> Identifier {
        self.identifier(self.0.stack[1].id)
    }

    pub fn input_link(&self) -> Identifier {
        self.identifier(self.0.links[0])
    }

    pub fn output_link(&self) -> Identifier {
        self.identifier(self.0.links[1])
    }

    /// All that is said of `id`, oldest first.
    pub fn augmentations(&self, id: Identifier) -> Vec<Augmentation> {
        let wmes = self.resolve(id).into_iter().flat_map(|id| self.0.memory.elements(id));
        let mut all: Vec<_> = wmes
            .map(|wme| self.0.memory.wmes[wme].element)
            .map(|element| Augmentation {
                attr: self.symbol(element.fields[ATTR]),
                value: self.symbol(element.fields[VALUE]),
                acceptable: element.acceptable,
                timetag: element.timetag,
            })
            .collect();
        all.reverse();
        all
    }

    /// The newest value of `^attr`.
    pub fn get(&self, id: Identifier, attr: &str) -> Option<Symbol> {
        let (id, attr) = (self.resolve(id).ok()?, self.0.symbols.find_text(attr)?);
        self.0.memory.values(id.into(), attr).next().map(|value| self.symbol(value))
    }

    pub fn add(
        &mut self,
        id: Identifier,
        attr: &str,
        value: impl Into<Symbol>,
    ) -> Result<Input, Gone> {
        let id = self.resolve(id)?;
        let value = match value.into() {
            Symbol::Id(value) => self.resolve(value)?.into(),
            Symbol::Int(int) => self.0.symbols.int(int),
            Symbol::Float(float) => self.0.symbols.float(float),
            Symbol::Text(text) => self.0.symbols.text(&text),
        };
        let attr = self.0.symbols.text(attr);
        let wme = self.0.memory.add(id, attr, value, PrefId::default());
        Ok(Input { wme, timetag: self.0.memory.wmes[wme].element.timetag, epoch: self.0.epoch })
    }

    /// Adds an element whose value is a new identifier.
    pub fn add_object(&mut self, id: Identifier, attr: &str) -> Result<(Input, Identifier), Gone> {
        let level = self.0.memory.levels.level(self.resolve(id)?);
        let object =
            self.0.memory.new_id(attr.bytes().next().unwrap_or(b'i'), level, &mut self.0.symbols);
        let object = self.identifier(object);
        Ok((self.add(id, attr, object)?, object))
    }

    /// Whatever only that element led to goes with it.
    pub fn remove(&mut self, input: Input) -> Result<(), Gone> {
        if input.epoch != self.0.epoch || !self.0.memory.is_present(input.wme, input.timetag) {
            return Err(Gone);
        }
        self.0.memory.remove(input.wme);
        self.0.removed(input.wme);
        Ok(())
    }

    /// Ends the run after this phase.
    pub fn interrupt(&mut self) {
        self.0.request_stop(crate::Stop::Interrupted);
    }
}
