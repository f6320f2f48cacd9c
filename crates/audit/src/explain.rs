//! Why a run stopped, in words.

use polya_base::{Diagnostic, Sources, Span};
use polya_model::{Broken, Model, Reason, Step, Style};

/// The source at `span`, on one line and not too long.
pub fn quote(sources: &Sources, span: Span) -> String {
    let text = sources.snippet(span).split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(120) {
        Some((end, _)) => format!("`{} ...`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// Names the step at fault and the reason, at the place of the rule that it broke.
pub fn explain(model: &Model, sources: &Sources, steps: &[Step], broken: &Broken) -> Diagnostic {
    let step = broken
        .step
        .map(|at| format!("step {}, {},", at + 1, model.show_step(&steps[at], Style::Code)));
    let subject = step.as_deref().unwrap_or("the initial state");
    let (span, message) = match &broken.reason {
        Reason::Requirement(span) => {
            (*span, format!("{subject} needs {}, which does not hold", quote(sources, *span)))
        }
        Reason::IllegalState(span) if step.is_some() => {
            (*span, format!("{subject} leads to an illegal state: {}", quote(sources, *span)))
        }
        Reason::IllegalState(span) => {
            (*span, format!("{subject} is illegal: {}", quote(sources, *span)))
        }
        Reason::IllegalSequence(span) => {
            (*span, format!("{subject} completes an illegal sequence: {}", quote(sources, *span)))
        }
        Reason::UnmetGoal(span) => (
            *span,
            format!(
                "every step is legal, but the goal is not reached: {} does not hold",
                quote(sources, *span)
            ),
        ),
        Reason::Fault(fault) => {
            let message = format!(
                "{} meets an error: {}",
                step.as_deref().unwrap_or("the run"),
                fault.0.message
            );
            return Diagnostic { message, ..fault.0.clone() };
        }
    };
    Diagnostic::error(span, message)
}

/// An error in the space, with the steps that lead to it.
pub fn path_to(model: &Model, error: &Diagnostic, steps: &[Step]) -> Diagnostic {
    const SHOWN: usize = 30;
    if steps.is_empty() {
        return error.clone();
    }
    let skipped = steps.len().saturating_sub(SHOWN);
    let earlier = (skipped > 0).then(|| polya_base::count(skipped as u64, "earlier step"));
    let path: Vec<String> = earlier
        .into_iter()
        .chain(steps[skipped..].iter().map(|step| model.show_step(step, Style::Code)))
        .collect();
    Diagnostic {
        message: format!("{}, after {}", error.message, path.join(" then ")),
        ..error.clone()
    }
}
