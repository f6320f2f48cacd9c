//! Advice as search control: failure detection, rejections and priorities.

use polya_model::{Advice, Interpreter, Model, Sequence, Step};

use crate::Refusal;
use crate::facts::Format;
use crate::space::{Move, Space, passed};
use crate::syntax::{Condition, Conditions, clause, symbol};
use crate::writer::Writer;

/// Whether the agent for this Model passes over some plans, and so proves nothing.
pub fn prunes(model: &Model) -> bool {
    let prunes = |advice: &Advice| match advice {
        Advice::AvoidState(_) => true,
        Advice::Avoid(sequence) => sequence.steps.len() <= 2,
        _ => false,
    };
    model.estimate.is_some() || model.advice.iter().any(prunes)
}

impl Space<'_> {
    pub fn advice(&self, writer: &mut Writer<'_>) -> Result<(), Refusal> {
        if self.model.advice.is_empty() && self.query.estimate.is_none() {
            return Ok(());
        }
        writer.section("Advice");
        for (span, checks) in &self.failures {
            let mut rule = writer.head();
            writer.span = *span;
            // A plan does not choose its first state, and may end wherever the goal is met.
            rule.add(Condition::State("^role imagined -^goal".into()));
            checks.iter().try_for_each(|check| writer.require(&mut rule, passed(check)))?;
            writer.rule("avoid*state", &rule, &["(<s> ^failure true)".into()])?;
        }
        for advice in &self.model.advice {
            match advice {
                Advice::Avoid(steps) => self.mark(writer, "avoid", steps, "^avoided true")?,
                Advice::Prefer(steps) | Advice::Order(steps, _) => {
                    self.mark(writer, "prefer", steps, "^priority 0")?;
                }
                Advice::AvoidState(_) | Advice::PreferState(_) => {}
            }
        }
        if let (Some(node), Some(estimate)) = (self.query.estimate, &self.model.estimate)
            && writer.step(node).is_ok()
        {
            let mut rule = writer.head();
            writer.span = estimate.span;
            let term = writer.term(&mut rule, node, &Format::Scaled(self.cost_step))?;
            writer.rule("estimate", &rule, &[format!("(<s> ^estimate {term})")])?;
        }
        Ok(())
    }

    /// Puts `mark` on each step that would complete the sequence. A state remembers only the
    /// `^last` step, so a longer sequence than two is left out.
    fn mark(
        &self,
        writer: &mut Writer<'_>,
        verb: &str,
        sequence: &Sequence,
        mark: &str,
    ) -> Result<(), Refusal> {
        let interpreter = Interpreter::new(self.model, writer.budget);
        let like = |at: usize| {
            let operator = sequence.steps[at].operator;
            self.moves.iter().filter(move |each| each.action.step.operator == operator)
        };
        let firsts: Vec<Option<&Move<'_>>> = match sequence.steps.len() {
            1 => vec![None],
            2 => like(0).map(Some).collect(),
            _ => Vec::new(),
        };
        writer.span = sequence.span;
        for first in firsts {
            writer.budget.check()?;
            let completes = |last: &&Move<'_>| {
                let steps: Vec<Step> =
                    first.iter().chain([last]).map(|each| each.action.step.clone()).collect();
                interpreter.ends_with(&steps, sequence) == Ok(true)
            };
            let lasts = like(sequence.steps.len() - 1).filter(completes);
            let lasts: Vec<_> = lasts.map(|last| symbol(&last.text)).collect();
            let tests = match &lasts[..] {
                [] => continue,
                [_] => lasts,
                _ => [vec!["<<".into()], lasts, vec![">>".into()]].concat(),
            };
            let mut rule = Conditions::of([
                Condition::State(format!("^space {} ^operator <o> +", writer.space)),
                Condition::Other(clause("<o> ^step", &tests)),
            ]);
            rule.extend(
                first.map(|first| Condition::State(format!("^last {}", symbol(&first.text)))),
            );
            let name = first
                .map_or(format!("{verb}*step"), |first| format!("{verb}*after {}", first.text));
            writer.rule(&name, &rule, &[format!("(<o> {mark})")])?;
        }
        Ok(())
    }
}
