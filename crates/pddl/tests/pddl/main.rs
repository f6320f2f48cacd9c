//! The reader, the plan reader and the exports, from the outside.
//!
//! `POLYA_SEEDS=5000` tries more random cases than usual.

mod export;
mod mistakes;
mod oracle;
mod plans;
mod random;
mod reading;
#[path = "../../../search/tests/random/generate/mod.rs"]
mod spaces;
mod support;
