//! The task analyst: a language model turns English into a general space and one problem of it.
//!
//! [`Analyst::graph`] is the analysis of Wray, Kirk and Laird (2024, Figure 3), and
//! [`Analyst::fixed`] their prototype (Figure 4). Each request stands alone. A reply is only ever
//! parsed, as notation or as labelled lines, and its `use` reaches only the library.
//!
//! Internal to polya: nothing here is a stable interface.

mod asker;
mod baseline;
mod draft;
mod fixed;
mod formulation;
mod graph;
mod instance;
mod listing;
mod prompt;
mod reply;

pub use asker::{Allowance, Analyst, Error, Usage};
pub use formulation::{Formulation, Link, Question};
pub use graph::Wishes;
pub use prompt::{NOTATION_GUIDE, analysis_prompt};
