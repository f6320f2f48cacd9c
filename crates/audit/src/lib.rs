//! Evidence about a problem space that needs no language model.
//!
//! Internal to polya: nothing here is a stable interface.

mod advice;
mod expect;
mod explain;

pub use advice::against_advice;
pub use expect::{Finding, Verdict, explore, run_expects};
pub use explain::{explain, path_to, quote};
