//! Text to commands, and the text of a production to a [`Body`](crate::rule::Body).

mod actions;
mod conditions;
mod generate;
mod lexer;
mod objects;
mod parser;
mod script;

use std::ops::Range;

pub use generate::expand;
pub use lexer::{constant, reads_as_itself};
pub use objects::{Part, Pattern, objects, pattern};
pub use parser::parse;
pub use script::{Script, Word};

/// Something wrong at a range of bytes in the text that was given.
#[derive(Clone, Debug)]
pub struct Fault {
    pub range: Range<usize>,
    pub message: String,
}

impl Fault {
    pub fn new(range: Range<usize>, message: impl Into<String>) -> Self {
        Self { range, message: message.into() }
    }
}
