//! Heuristics for numeric tasks.

use crate::Method;
use crate::portfolio::Entry;
use crate::problem::Problem;

/// Changes the searches that take part, which so far take every numeric condition as true.
pub fn revise(_entries: &mut Vec<Entry>, _problem: &Problem, _method: Method) {}
