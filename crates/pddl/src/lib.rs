//! PDDL to a Model, and back. `docs/pddl.md` is the manual.
//!
//! Reading goes from text to a tree of lists, to a lifted task with every name resolved, to the
//! Model.
//!
//! Internal to polya: nothing here is a stable interface.

mod export;
mod lifted;
mod lower;
mod names;
mod notes;
mod parse;
mod plan;
mod tree;

use polya_base::{Budget, Diagnostic, FileId, Limit, Sources};
use polya_model::Model;

pub use export::{Export, Refusal, export};
pub use names::rename_for_notation;
use notes::Notes;
pub use plan::read_plan;
pub use tree::is_pddl;

/// Which objects the Model's parameters and tables range over. The plans are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    /// Those of the declared types, so that a bad step fails at the precondition as written.
    Declared,
    /// Only those that can matter in this problem: the smallest Model to search.
    Inferred,
}

/// How far the Model's costs are the problem's metric.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Objective {
    /// A cheapest plan of the Model is a best plan of the problem.
    #[default]
    Exact,
    /// The costs are the metric's, but this one may be negative: no search proves a plan cheapest.
    Unproved(Diagnostic),
    /// The metric is no sum of non-negative step costs, for this reason. Each step costs 1.
    Ignored(Diagnostic),
}

#[derive(Debug)]
pub struct Reading {
    /// Present if there was no error, and a problem as well as a domain.
    pub model: Option<Model>,
    pub objective: Objective,
    /// In the order of their places.
    pub diagnostics: Vec<Diagnostic>,
}

/// Reads a domain and a problem, which may share a file and come in either order.
pub fn read(
    sources: &Sources,
    files: &[FileId],
    typing: Typing,
    budget: &Budget,
) -> Result<Reading, Limit> {
    let mut notes = Notes::default();
    let trees: Vec<_> =
        files.iter().map(|&file| tree::read(file, sources.text(file), &mut notes)).collect();
    budget.check()?;
    let task = if notes.failed() { None } else { parse::task(&trees, &mut notes) };
    let lowered = match task {
        Some(task) if !notes.failed() => lower::model(task, typing, &mut notes, budget)?,
        _ => None,
    };
    let (model, objective) = lowered.unzip();
    Ok(Reading { model, objective: objective.unwrap_or_default(), diagnostics: notes.finish() })
}
