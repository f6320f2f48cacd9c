//! The `.space` notation: text to a checked Model, and back. `docs/notation.md` is the manual.
//!
//! Internal to polya: nothing here is a stable interface.

mod ast;
mod check;
mod document;
mod heading;
mod hierarchy;
mod layout;
mod lex;
mod outline;
mod parse;
mod plan;
mod print;
mod units;

pub use ast::Setting;
pub use ast::world::Condition;
pub use check::Checked;
pub use document::{
    Document, Resolver, Used, read_condition, read_condition_at, read_data, read_setting,
};
pub use heading::{VERSION_LINE, declarations};
pub use hierarchy::Subproblem;
pub use layout::lay_out;
pub use lex::{comment_start, number_literals};
pub use outline::{Declaration, DeclarationKind};
pub use plan::read_plan;
pub use print::print;
pub use units::built_in as built_in_unit;
