//! The lower levels of an answer, as a report shows them.

use std::rc::Rc;

use polya_audit::path_to;
use polya_base::{Diagnostic, Limit};
use polya_model::{Model, Step, Style};

use crate::{Report, Status};

/// The replayed plan of a sub-problem, in words, with the levels below it.
pub struct LowerPlan {
    pub report: Report,
    /// Steps on all its levels.
    pub size: usize,
    pub optimal: bool,
    pub limit: Option<Limit>,
}

/// What lies below a plan, and what was ruled out on the way to an answer.
#[derive(Default)]
pub struct Below {
    /// For each step, if its operator has a `by`.
    pub(super) plans: Vec<Option<Rc<LowerPlan>>>,
    /// The last step to be ruled out, in words.
    pub(super) ruled_out: Option<String>,
}

impl Below {
    pub(super) fn lower(&self) -> impl Iterator<Item = &LowerPlan> {
        self.plans.iter().flatten().map(Rc::as_ref)
    }

    pub(super) fn size(&self) -> usize {
        self.lower().fold(self.plans.len(), |all, plan| all.saturating_add(plan.size))
    }

    /// Puts the lower levels into the report's steps.
    pub fn attach(&self, report: &mut Report) {
        for (at, (step, plan)) in report.steps.iter_mut().flatten().zip(&self.plans).enumerate() {
            let Some(LowerPlan { report: lower, .. }) = plan.as_deref() else { continue };
            (step.steps, step.steps_cost_unit) = (lower.steps.clone(), lower.cost_unit.clone());
            let within = |line| format!("within step {}: {line}", at + 1);
            report.start.extend(lower.start.iter().map(within));
        }
    }

    /// Adds the lower levels to a finished report of `solve`, and says what its claims cover.
    pub fn annotate(&self, report: &mut Report) {
        self.attach(report);
        if self.lower().next().is_some() {
            report.message += if report.optimal == Some(true) {
                " Optimality holds per level: the cost is the top level's, and each lower plan \
                 is the cheapest for its own step."
            } else {
                " The cost is the top level's."
            };
        }
        if let (Some(last), Status::Unsolvable) = (&self.ruled_out, report.status) {
            report.message += &format!(" Not every step can be carried out: {last}.");
        }
    }
}

pub fn why_not(model: &Model, step: &Step, path: &[Step]) -> String {
    let operator = &model[step.operator];
    let space: String = operator.by.iter().map(|by| by.space.as_str()).collect();
    let why = format!("{} has no plan in `{space}`", model.show_step(step, Style::Code));
    match path.len() {
        0 => format!("{why}, at the start"),
        1..=6 => path_to(model, &Diagnostic::error(operator.span, why), path).message,
        many => format!("{why}, in a state {many} steps from the start"),
    }
}
