//! Interned symbols. Two symbols are the same exactly when their [`Value`]s are equal.

use std::cmp::Ordering;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::arena::{Arena, Handle, handles};

handles!(Id, ConstantId);

/// A symbol in 32 bits. The low two say whether the rest is an identifier, an interned constant or
/// a small integer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);

impl Value {
    pub const NONE: Self = Self(0);

    const fn constant(index: u32) -> Self {
        Self(index << 2 | 1)
    }

    /// A value that no symbol has.
    pub const fn reserved(index: u32) -> Self {
        Self(index << 2 | 3)
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.0
    }

    /// Two symbols as one key.
    #[inline]
    pub fn pair(self, other: Self) -> u64 {
        u64::from(self.0) | u64::from(other.0) << 32
    }

    /// Undoes [`pair`](Self::pair).
    #[inline]
    pub fn unpair(pair: u64) -> [Self; 2] {
        [Self(pair as u32), Self((pair >> 32) as u32)]
    }

    #[inline]
    pub fn id(self) -> Option<Id> {
        (self.0 & 3 == 0).then(|| Id::at(self.0 as usize >> 2))
    }

    /// For a value that can only be an identifier, such as the first field of an element.
    #[inline]
    pub fn as_id(self) -> Id {
        debug_assert!(self.is_id());
        Id::at(self.0 as usize >> 2)
    }

    #[inline]
    pub fn is_id(self) -> bool {
        self.0 & 3 == 0
    }

    #[inline]
    pub fn interned(self) -> Option<ConstantId> {
        (self.0 & 3 == 1).then(|| ConstantId::at(self.0 as usize >> 2))
    }
}

impl From<Id> for Value {
    #[inline]
    fn from(id: Id) -> Self {
        Self((id.position() as u32) << 2)
    }
}

macro_rules! known {
    ($($name:ident $text:literal)*) => {
        /// The symbols that the architecture uses.
        pub mod known {
            use super::Value;
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Order { $($name),* }
            $(pub const $name: Value = Value::constant(Order::$name as u32 + 1);)*
        }
        const KNOWN: &[&str] = &[$($text),*];
    };
}

known! {
    NAME "name" OPERATOR "operator" SUPERSTATE "superstate" TYPE "type" STATE "state" NIL "nil"
    IO "io" INPUT_LINK "input-link" OUTPUT_LINK "output-link" REWARD_LINK "reward-link"
    EPMEM "epmem" SMEM "smem" COMMAND "command" RESULT "result" PRESENT_ID "present-id"
    ATTRIBUTE "attribute" IMPASSE "impasse" CHOICES "choices" QUIESCENCE "quiescence" T "t"
    NONE "none" MULTIPLE "multiple" TIE "tie" CONFLICT "conflict" NO_CHANGE "no-change"
    CONSTRAINT_FAILURE "constraint-failure" ITEM "item" ITEM_COUNT "item-count"
    NON_NUMERIC "non-numeric" NON_NUMERIC_COUNT "non-numeric-count" LINE_FEED "\n"
    REWARD "reward" VALUE "value" STORE "store" QUERY "query" SUCCESS "success" FAILURE "failure"
    RETRIEVED "retrieved" DEPTH_RETRIEVED "depth-retrieved" BAD_COMMAND "bad-cmd"
}

/// What a [`Value`] stands for.
#[derive(Clone, Copy, Debug)]
pub enum Meaning<'a> {
    Id(Id),
    Int(i64),
    Float(f64),
    Text(&'a str),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Number {
    Int(i64),
    Float(u64),
}

#[derive(Default)]
enum Content {
    #[default]
    Free,
    Number(Number),
    Text(Arc<str>),
}

#[derive(Default)]
struct Constant {
    content: Content,
    /// Named by a rule or a setting, and so never collected.
    pinned: bool,
    marked: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Debug, Hash)]
pub struct Name {
    /// An upper-case letter, or 0 if the place is free.
    pub letter: u8,
    pub number: u64,
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.letter as char, self.number)
    }
}

impl Name {
    pub fn parse(text: &str) -> Option<Self> {
        let (letter, digits) = text.as_bytes().split_first()?;
        (letter.is_ascii_alphabetic() && digits.iter().all(u8::is_ascii_digit)).then_some(())?;
        Some(Self { letter: letter.to_ascii_uppercase(), number: text[1..].parse().ok()? })
    }
}

#[derive(Default)]
struct Identifier {
    name: Name,
    /// The object of semantic memory that it is an instance of, or 0.
    long_term: u64,
    marked: bool,
}

pub struct Symbols {
    constants: Arena<ConstantId, Constant>,
    texts: FxHashMap<Arc<str>, Value>,
    numbers: FxHashMap<Number, Value>,
    ids: Arena<Id, Identifier>,
    counters: [u64; 26],
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Self {
            constants: Arena::default(),
            texts: FxHashMap::default(),
            numbers: FxHashMap::default(),
            ids: Arena::default(),
            counters: [0; 26],
        };
        for text in KNOWN {
            symbols.pinned(text);
        }
        symbols
    }
}

impl Symbols {
    fn store(&mut self, content: Content) -> Value {
        let place = self.constants.insert(Constant { content, pinned: false, marked: false });
        Value::constant(place.position() as u32)
    }

    fn number(&mut self, number: Number) -> Value {
        if let Some(&value) = self.numbers.get(&number) {
            return value;
        }
        let value = self.store(Content::Number(number.clone()));
        self.numbers.insert(number, value);
        value
    }

    #[inline]
    pub fn int(&mut self, int: i64) -> Value {
        if (-(1 << 29)..1 << 29).contains(&int) {
            Value((int as u32) << 2 | 2)
        } else {
            self.number(Number::Int(int))
        }
    }

    pub fn float(&mut self, float: f64) -> Value {
        // Adding zero turns -0 into 0.
        self.number(Number::Float((float + 0.0).to_bits()))
    }

    pub fn text(&mut self, text: &str) -> Value {
        self.find_text(text).unwrap_or_else(|| {
            let text: Arc<str> = text.into();
            let value = self.store(Content::Text(text.clone()));
            self.texts.insert(text, value);
            value
        })
    }

    pub fn find_text(&self, text: &str) -> Option<Value> {
        self.texts.get(text).copied()
    }

    pub fn pin(&mut self, value: Value) -> Value {
        if let Some(constant) = value.interned() {
            self.constants[constant].pinned = true;
        }
        value
    }

    pub fn pinned(&mut self, text: &str) -> Value {
        let value = self.text(text);
        self.pin(value)
    }

    pub fn new_id(&mut self, letter: u8) -> Id {
        let letter = if letter.is_ascii_alphabetic() { letter.to_ascii_uppercase() } else { b'I' };
        let counter = &mut self.counters[usize::from(letter - b'A')];
        *counter += 1;
        self.ids.insert(Identifier {
            name: Name { letter, number: *counter },
            long_term: 0,
            marked: false,
        })
    }

    pub fn name(&self, id: Id) -> Name {
        self.ids.get(id).map_or_else(Name::default, |id| id.name)
    }

    pub fn long_term(&self, value: Value) -> u64 {
        value.id().map_or(0, |id| self.ids[id].long_term)
    }

    pub fn set_long_term(&mut self, id: Id, lti: u64) {
        self.ids[id].long_term = lti;
    }

    pub fn find_id(&self, name: Name) -> Option<Id> {
        self.ids.places().find(|(_, id)| id.name == name).map(|(id, _)| id)
    }

    pub fn forget_ids(&mut self) {
        self.ids = Arena::default();
        self.counters = [0; 26];
    }

    #[inline]
    pub fn meaning(&self, value: Value) -> Meaning<'_> {
        if let Some(id) = value.id() {
            return Meaning::Id(id);
        }
        let Some(constant) = value.interned() else {
            return Meaning::Int(i64::from(value.0 as i32 >> 2));
        };
        match &self.constants[constant].content {
            Content::Number(Number::Int(int)) => Meaning::Int(*int),
            Content::Number(Number::Float(bits)) => Meaning::Float(f64::from_bits(*bits)),
            Content::Text(text) => Meaning::Text(text),
            Content::Free => unreachable!("a collected symbol is still in use"),
        }
    }

    pub fn as_float(&self, value: Value) -> Option<f64> {
        match self.meaning(value) {
            Meaning::Int(int) => Some(int as f64),
            Meaning::Float(float) => Some(float),
            _ => None,
        }
    }

    /// The order that `<` and its kin test. As in Soar, a symbol is less than any that it cannot
    /// be compared with.
    #[inline]
    pub fn compare(&self, a: Value, b: Value) -> Ordering {
        use Meaning::{Float, Id, Int, Text};
        let floats = |a: f64, b: f64| a.partial_cmp(&b).unwrap_or(Ordering::Equal);
        match (self.meaning(a), self.meaning(b)) {
            (Int(a), Int(b)) => a.cmp(&b),
            (Int(a), Float(b)) => floats(a as f64, b),
            (Float(a), Int(b)) => floats(a, b as f64),
            (Float(a), Float(b)) => floats(a, b),
            (Text(a), Text(b)) => a.cmp(b),
            (Id(a), Id(b)) => self.name(a).cmp(&self.name(b)),
            _ => Ordering::Less,
        }
    }

    /// The letter for a new identifier or variable that stands under the attribute `value`.
    pub fn initial(&self, value: Value) -> u8 {
        match self.meaning(value) {
            Meaning::Id(id) => self.name(id).letter.to_ascii_lowercase(),
            Meaning::Int(_) => b'i',
            Meaning::Float(_) => b'f',
            Meaning::Text(text) => {
                text.bytes().next().filter(u8::is_ascii_alphabetic).map_or(b'i', |c| c | 0x20)
            }
        }
    }

    /// The symbol as `write` shows it.
    pub fn plain(&self, value: Value) -> String {
        match self.meaning(value) {
            Meaning::Id(id) => self.name(id).to_string(),
            Meaning::Int(int) => int.to_string(),
            Meaning::Float(float) if float.is_nan() => "nan".into(),
            Meaning::Float(float) => format!("{float:.6}"),
            Meaning::Text(text) => text.into(),
        }
    }

    /// Symbols in use, or not yet collected.
    pub fn len(&self) -> usize {
        self.ids.len() + self.constants.len()
    }

    #[inline]
    pub fn mark(&mut self, value: Value) {
        if let Some(id) = value.id() {
            self.ids[id].marked = true;
        } else if let Some(constant) = value.interned() {
            self.constants[constant].marked = true;
        }
    }

    /// Frees every symbol that is neither pinned nor marked, and clears the marks.
    pub fn sweep(&mut self) {
        self.ids.sweep(|_, record| {
            if !record.marked {
                record.name = Name::default();
            }
            std::mem::take(&mut record.marked)
        });
        self.constants.sweep(|_, constant| {
            let keep = std::mem::take(&mut constant.marked) || constant.pinned;
            if !keep {
                match std::mem::take(&mut constant.content) {
                    Content::Number(number) => drop(self.numbers.remove(&number)),
                    Content::Text(text) => drop(self.texts.remove(&text)),
                    Content::Free => {}
                }
            }
            keep
        });
    }
}
