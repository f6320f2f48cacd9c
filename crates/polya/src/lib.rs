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

#![warn(missing_docs)]

pub mod act;
mod agent;
pub mod agentspeak;
pub mod assess;
pub mod batch;
mod check;
mod display;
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
pub mod tileworld;
mod validate;

pub use act::act;
pub use assess::assess;
pub use check::check;
pub use eval::{Outcome, Score, eval};
pub use export::{Language, export};
pub use fmt::fmt;
pub use formulate::formulate;
pub use input::Input;
#[cfg(feature = "mcp")]
pub use mcp::serve_mcp;
pub use options::{Analysis, Format, Options, Progress, Question};
pub use page::Page;
pub use report::{Change, Diagnostic, Link, Report, Status, Step, Test};
#[cfg(feature = "serve")]
pub use serve::serve_workbench;
pub use solve::solve;
pub use talk::talk;
pub use tileworld::tileworld;
pub use validate::validate;
