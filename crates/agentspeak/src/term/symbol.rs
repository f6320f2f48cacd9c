//! Interned names.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// A name, known by its number in a table that belongs to the thread. Nothing that a program can
/// observe depends on the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

macro_rules! well_known {
    ($($constant:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($constant),* }
        const KNOWN: &[&str] = &[$($text),*];
        impl Symbol {
            $(pub const $constant: Symbol = Symbol(Known::$constant as u32);)*
        }
    };
}

well_known! {
    DEFAULT "default" EMPTY "" ANONYMOUS "_" TRUE "true" FALSE "false" SELF "self" SOURCE "source"
    PERCEPT "percept" ATOMIC "atomic" UNLABELLED "nolabel" STATE "state" REASON "reason"
    TELL "tell" UNTELL "untell" ACHIEVE "achieve" UNACHIEVE "unachieve" ASK_ONE "askOne"
    ASK_ALL "askAll" ASK_HOW "askHow" TELL_HOW "tellHow" UNTELL_HOW "untellHow" SIGNAL "signal"
    RECEIVED "kqml_received" SLEEPING "jag_sleeping" AWAKING "jag_awaking"
    SHUTTING_DOWN "jag_shutting_down" DEADLINE "hard_deadline" SELECT_OPTION "select__option"
    IF ".if_then_else" WHILE ".loop" FOR ".foreach" FORK ".fork" AND "and" OR "or"
}

struct Table {
    names: Vec<Rc<str>>,
    symbols: FxHashMap<Rc<str>, Symbol>,
}

thread_local! {
    static TABLE: RefCell<Table> = {
        let names: Vec<Rc<str>> = KNOWN.iter().map(|&name| name.into()).collect();
        let symbols = names.iter().cloned().zip((0..).map(Symbol)).collect();
        RefCell::new(Table { names, symbols })
    };
}

impl Symbol {
    pub fn new(name: &str) -> Self {
        TABLE.with_borrow_mut(|table| {
            if let Some(&symbol) = table.symbols.get(name) {
                return symbol;
            }
            super::charge(name.len() + 64);
            let (name, symbol) = (Rc::<str>::from(name), Symbol(table.names.len() as u32));
            table.names.push(name.clone());
            table.symbols.insert(name, symbol);
            symbol
        })
    }

    pub fn name(self) -> Rc<str> {
        TABLE.with_borrow(|table| table.names[self.0 as usize].clone())
    }

    pub(super) fn number(self) -> u32 {
        self.0
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name())
    }
}
