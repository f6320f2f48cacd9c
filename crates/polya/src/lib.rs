//! English in, checked plan out.
//!
//! Each function here is one command of the `polya` program, and its [`Report`] serialises to
//! what `--json` prints. None of them prints, panics on bad input, or fails in any other way than
//! by the report's [`Status`].
//!
//! ```
//! use polya::{Input, Options, Status};
//!
//! let space = r#"
//!     use "jugs"
//!     problem film: jugs {
//!       Jug = [small, large]
//!       capacity = {small: 3 gallon, large: 5 gallon}
//!       target = 4 gallon
//!     }"#;
//! let report = polya::solve(&Input::text(space), &Options::default());
//! assert_eq!(report.status, Status::Solved);
//! assert_eq!((report.cost, report.optimal), (Some(6.0), Some(true)));
//! ```
//!
//! What these pages show is promised to keep working. Nothing else is.

#![warn(missing_docs)]

pub mod act;
mod agent;
#[doc(hidden)]
pub mod agentspeak;
pub mod assess;
#[doc(hidden)]
pub mod batch;
mod check;
mod display;
#[doc(hidden)]
pub mod eaters;
mod english;
mod eval;
mod export;
mod files;
mod fmt;
mod formulate;
mod hierarchy;
mod input;
mod library;
mod load;
#[cfg(feature = "mcp")]
mod mcp;
mod models;
mod options;
mod page;
mod pddl;
mod plan;
mod report;
#[cfg(feature = "serve")]
mod serve;
pub mod soar;
mod solve;
#[doc(hidden)]
pub mod spelling;
pub mod talk;
#[doc(hidden)]
pub mod tileworld;
mod validate;

pub use act::act;
pub use assess::assess;
pub use check::check;
pub use export::{Language, export};
pub use formulate::formulate;
pub use input::Input;
pub use options::{Analysis, Format, Options, Progress, Question};
pub use report::{Change, Diagnostic, Link, Report, Status, Step, Test};
pub use solve::solve;
pub use talk::talk;
pub use validate::validate;

// What is hidden serves only the program and the Python package, and may change in any release.
#[cfg(feature = "mcp")]
#[doc(hidden)]
pub use mcp::serve_mcp;
#[cfg(feature = "serve")]
#[doc(hidden)]
pub use serve::serve_workbench;
#[doc(hidden)]
pub use {
    eval::{Outcome, Score, eval},
    fmt::fmt,
    page::Page,
};
