//! The reference interpreter: the meaning of a Model, written to be read rather than to be fast.
//!
//! It shares no evaluation code with the compiled Task, so that each is a check on the other.

mod demand;
mod evaluate;
mod execute;
mod function;
mod replay;

use polya_base::{Budget, Diagnostic, Limit, Number, Span};

use crate::{
    Argument, Domain, Expr, Model, OperatorId, Parameter, Piece, Sequence, State, Step, Style,
    Value,
};
use evaluate::Frame;
pub use replay::{Broken, Reason, Run, Transition};

/// An error that shows only when a space runs, such as a bad index or a value out of range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(pub Diagnostic);

/// Why the interpreter gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Fault(Fault),
    Limit(Limit),
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Stop {
        Stop::Limit(limit)
    }
}

fn fault(span: Span, message: impl Into<String>) -> Stop {
    Stop::Fault(Fault(
        Diagnostic::error(span, message).help("rule this case out with a `require` or an `if`"),
    ))
}

/// What comes of trying one step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Applied {
        state: State,
        cost: Number,
    },
    /// The requirement at this place was false.
    Cancelled(Span),
}

#[derive(Clone, Copy)]
pub struct Interpreter<'a> {
    model: &'a Model,
    budget: &'a Budget,
}

impl<'a> Interpreter<'a> {
    pub fn new(model: &'a Model, budget: &'a Budget) -> Self {
        Self { model, budget }
    }

    /// The value of `expr` in `state`, with these values for the first locals.
    pub fn evaluate(self, expr: &Expr, state: &[Value], locals: &[Value]) -> Result<Value, Stop> {
        Frame::new(self, state, locals).evaluate(expr)
    }

    /// A domain with its bounds evaluated.
    pub fn resolve(self, domain: &Domain<Expr>, locals: &[Value]) -> Result<Domain, Stop> {
        domain.try_map(&mut |bound| Frame::new(self, &[], locals).number(bound))
    }

    /// Every list of arguments that these parameters take.
    pub fn arguments(self, parameters: &[Parameter]) -> Result<Vec<Vec<Value>>, Stop> {
        let mut rows = vec![Vec::new()];
        for parameter in parameters {
            let too_many =
                || fault(parameter.span, format!("`{}` takes too many values", parameter.name));
            let mut longer = Vec::new();
            for row in &rows {
                self.budget.check()?;
                let values = self
                    .resolve(&parameter.domain, row)?
                    .values(self.model)
                    .ok_or_else(too_many)?;
                longer.extend(values.into_iter().map(|value| [&row[..], &[value]].concat()));
                if longer.len() > polya_base::limits::COLLECTION {
                    return Err(too_many());
                }
            }
            rows = longer;
        }
        Ok(rows)
    }

    /// Every step of every operator, applicable or not.
    pub fn steps(self) -> Result<Vec<Step>, Stop> {
        let mut steps = Vec::new();
        for (index, operator) in self.model.operators.iter().enumerate() {
            let step = |arguments| Step { operator: OperatorId::new(index), arguments };
            steps.extend(self.arguments(&operator.parameters)?.into_iter().map(step));
        }
        Ok(steps)
    }

    /// Runs one operator. The `illegal` rules are not consulted.
    pub fn apply(self, state: &[Value], step: &Step) -> Result<Outcome, Stop> {
        Ok(match self.transition(state, step)? {
            Ok(Transition { cost, changes, .. }) => {
                let mut state = state.to_vec();
                changes.into_iter().for_each(|(slot, value)| state[slot] = value);
                Outcome::Applied { state, cost }
            }
            Err(requirement) => Outcome::Cancelled(requirement),
        })
    }

    /// What the step changes, or else the requirement that was false.
    fn transition(self, state: &[Value], step: &Step) -> Result<Result<Transition, Span>, Stop> {
        let operator = &self.model[step.operator];
        for (at, (parameter, argument)) in
            operator.parameters.iter().zip(&step.arguments).enumerate()
        {
            if !self.resolve(&parameter.domain, &step.arguments[..at])?.lists(self.model, argument)
            {
                return Ok(Err(parameter.span));
            }
        }
        let mut frame = Frame::new(self, state, &step.arguments);
        Ok(frame.run(operator)?.map(|cost| {
            let changes = frame.writes.into_iter().filter(|(slot, value)| state[*slot] != *value);
            Transition { step: step.clone(), cost, changes: changes.collect() }
        }))
    }

    /// The step as a sentence, for a step that applies in `state`.
    pub fn describe(self, state: &[Value], step: &Step) -> String {
        let operator = &self.model[step.operator];
        if operator.description.is_empty() {
            return self.model.show_step(step, Style::Code);
        }
        let mut frame = Frame::new(self, state, &step.arguments);
        let sentence = frame.run(operator).and_then(|_| {
            let piece = |piece: &Piece| match piece {
                Piece::Text(text) => Ok(text.clone()),
                Piece::Value(expr, measure) => {
                    let value = frame.earlier(|frame| frame.evaluate(expr))?;
                    Ok(self.model.show(&value, measure, Style::Prose))
                }
            };
            operator.description.iter().map(piece).collect::<Result<String, Stop>>()
        });
        sentence
            .ok()
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| self.model.show_step(step, Style::Code))
    }

    /// The first part of the goal that is false in `state`.
    pub fn unmet_goal(self, state: &[Value]) -> Result<Option<Span>, Stop> {
        self.first(self.model.goals.iter().flat_map(Expr::conjuncts), state, false)
    }

    /// The first `illegal` rule that `state` breaks.
    pub fn broken_rule(self, state: &[Value]) -> Result<Option<Span>, Stop> {
        self.first(&self.model.illegal_states, state, true)
    }

    fn first(
        self,
        all: impl IntoIterator<Item = &'a Expr>,
        state: &[Value],
        truth: bool,
    ) -> Result<Option<Span>, Stop> {
        let mut frame = Frame::new(self, state, &[]);
        for condition in all {
            if frame.truth(condition)? == truth {
                return Ok(Some(condition.span));
            }
        }
        Ok(None)
    }

    /// Whether `steps` end in a match of `sequence`.
    pub fn ends_with(self, steps: &[Step], sequence: &Sequence) -> Result<bool, Stop> {
        let Some(start) = steps.len().checked_sub(sequence.steps.len()) else { return Ok(false) };
        let mut frame = Frame::new(self, &[], &[]);
        for (step, pattern) in steps[start..].iter().zip(&sequence.steps) {
            if step.operator != pattern.operator {
                return Ok(false);
            }
            for (value, argument) in step.arguments.iter().zip(&pattern.arguments) {
                match argument {
                    Argument::Value(wanted) if wanted != value => return Ok(false),
                    Argument::Same(local) if frame.local(*local) != value => return Ok(false),
                    Argument::Bind(local, _) => *frame.local(*local) = value.clone(),
                    _ => {}
                }
            }
        }
        sequence.condition.as_ref().map_or(Ok(true), |condition| frame.truth(condition))
    }
}
