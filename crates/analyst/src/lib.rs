//! The task analyst: a language model turns English into a general space and one problem of it.
//!
//! It follows the fixed path of Wray, Kirk and Laird (2024, Figure 4): characterise the problem,
//! refine that, define operators, refine them, add search control, write test cases. Each request
//! stands alone. A reply is only ever parsed as notation, and the compiler's complaints go back
//! to the model a bounded number of times.
//!
//! Internal to polya: nothing here is a stable interface.

mod analysis;
mod draft;
mod prompt;
mod reply;

pub use analysis::{Error, Formulation, analyse};
pub use prompt::{NOTATION_GUIDE, analysis_prompt};
