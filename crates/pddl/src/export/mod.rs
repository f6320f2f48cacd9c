//! A Model to PDDL: lifted if that can be done, and else ground.

mod draft;
mod formula;
mod ground;
mod layout;
mod lift;
mod ranges;
mod typing;
mod write;

use polya_base::{Budget, Diagnostic, Sources};
use polya_model::{Model, OperatorId, Step, Value};
pub use polya_task::Refusal;
use rustc_hash::FxHashMap;

use lift::Unfit;

/// A task whose plans are the Model's, at the same costs in the unit that costs are reported in.
#[derive(Clone, Debug)]
pub struct Export {
    pub domain: String,
    pub problem: String,
    /// Whether the actions have the operators' parameters, rather than one action a step.
    pub is_lifted: bool,
    /// By their names in lower case.
    origins: FxHashMap<String, (OperatorId, Vec<Value>)>,
    values: FxHashMap<String, Value>,
}

/// `sources` are the Model's: comments quote them.
pub fn export(model: &Model, sources: &Sources, budget: &Budget) -> Result<Export, Refusal> {
    if let Some(by) = model.operators.iter().find_map(|operator| operator.by.as_ref()) {
        let message = "PDDL cannot express an operator that is carried out in another space";
        let help = "export each level as a space of its own";
        return Err(Refusal::Inexpressible(Diagnostic::error(by.span, message).help(help)));
    }
    match lift::draft(model, sources, budget) {
        Ok(draft) => Ok(write::export(draft, model, true)),
        Err(Unfit::Limit(limit)) => Err(limit.into()),
        Err(Unfit::Construct) => Ok(write::export(ground::draft(model, budget)?, model, false)),
    }
}

impl Export {
    /// The Model's step for a step of the export, given as its words. The step that chooses an
    /// initial state has none.
    pub fn step(&self, model: &Model, words: &[&str]) -> Option<Step> {
        let (name, objects) = words.split_first()?;
        let (operator, first) = self.origins.get(&name.to_lowercase())?;
        let rest = objects.iter().map(|object| self.values.get(&object.to_lowercase()));
        let arguments = first.iter().map(Some).chain(rest).take(model[*operator].parameters.len());
        Some(Step {
            operator: *operator,
            arguments: arguments.map(|value| value.cloned()).collect::<Option<_>>()?,
        })
    }
}
