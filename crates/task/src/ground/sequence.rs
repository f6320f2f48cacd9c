//! Turns `illegal A then B` into state, so that search needs no history.
//!
//! After its first `n` steps a sequence can have only one partial match: the one that began `n`
//! steps ago. So each stage needs just a flag and the values of the names bound so far.

use std::borrow::Cow;

use polya_base::{Budget, Diagnostic, Span};
use polya_model::{
    Argument, Comparison, Def, DefId, Domain, Expr, ExprKind, Function, Interpreter, LocalId,
    Model, Place, Root, Sequence, Signature, Statement, StepPattern, Target, Value, Variable,
    VariableId,
};

use crate::GroundError;

/// What is remembered once some steps have matched.
struct Stage {
    active: VariableId,
    bound: Vec<(LocalId, VariableId)>,
}

pub fn remember_steps<'m>(
    original: &'m Model,
    budget: &Budget,
) -> Result<Cow<'m, Model>, GroundError> {
    let mut model = Cow::Borrowed(original);
    // Each goes in front of the operators' statements, so the first is added last.
    for sequence in original.illegal_sequences.iter().rev() {
        let stages = stages(model.to_mut(), sequence, Interpreter::new(original, budget))?;
        forbid(model.to_mut(), sequence, &stages);
    }
    Ok(model)
}

fn hidden(model: &mut Model, domain: Domain, initial: Value, span: Span) -> VariableId {
    let signature = Signature { name: "then".into(), keys: Vec::new(), domain: Domain::Bool, span };
    model.variables.push(Variable { signature, slots: model.slots.len()..model.slots.len() + 1 });
    model.slots.push(domain);
    model.initial.push(initial);
    VariableId::new(model.variables.len() - 1)
}

fn stages(
    model: &mut Model,
    sequence: &Sequence,
    interpreter: Interpreter<'_>,
) -> Result<Vec<Stage>, GroundError> {
    let (mut stages, mut names) = (Vec::new(), Vec::new());
    for step in &sequence.steps[..sequence.steps.len() - 1] {
        for (argument, parameter) in step.arguments.iter().zip(&model[step.operator].parameters) {
            if let Argument::Bind(local, name) = argument {
                let error = || {
                    Diagnostic::error(sequence.span, format!("`{name}` cannot be remembered, as its type depends on another parameter")).help("write `_` for it")
                };
                let domain = super::independent(interpreter, &parameter.domain)
                    .ok_or_else(|| GroundError::Invalid(error()))?;
                names.push((
                    *local,
                    if matches!(domain, Domain::Optional(_)) {
                        domain
                    } else {
                        Domain::Optional(domain.into())
                    },
                ));
            }
        }
        let active = hidden(model, Domain::Bool, Value::Bool(false), sequence.span);
        let bound = names
            .iter()
            .map(|(local, domain)| {
                (*local, hidden(model, domain.clone(), Value::None, sequence.span))
            })
            .collect();
        stages.push(Stage { active, bound });
    }
    Ok(stages)
}

/// Whether the running operator's arguments take a match on from `stage`, and the values of the
/// names if they do.
fn advance(
    pattern: &StepPattern,
    stage: Option<&Stage>,
    span: Span,
) -> (Vec<Expr>, Vec<(LocalId, Expr)>) {
    let read = |variable| Expr::new(ExprKind::State(variable, Vec::new()), span);
    let mut tests: Vec<Expr> = stage.iter().map(|stage| read(stage.active)).collect();
    let mut values: Vec<_> = stage
        .iter()
        .flat_map(|stage| &stage.bound)
        .map(|&(local, variable)| (local, read(variable)))
        .collect();
    for (at, argument) in pattern.arguments.iter().enumerate() {
        let actual = Expr::new(ExprKind::Local(LocalId::new(at)), span);
        let wanted = match argument {
            Argument::Any => None,
            Argument::Value(value) => Some(Expr::constant(value.clone(), span)),
            Argument::Same(local) => {
                values.iter().find(|value| value.0 == *local).map(|value| value.1.clone())
            }
            Argument::Bind(local, _) => {
                values.push((*local, actual.clone()));
                None
            }
        };
        tests.extend(wanted.map(|wanted| {
            Expr::new(ExprKind::Compare(actual.into(), vec![(Comparison::Equal, wanted)]), span)
        }));
    }
    (tests, values)
}

fn forbid(model: &mut Model, sequence: &Sequence, stages: &[Stage]) {
    let span = sequence.span;
    let set = |variable, value| {
        Statement::Assign(
            Target::Place(Place {
                root: Root::State(variable, Vec::new()),
                path: Vec::new(),
                span,
            }),
            value,
        )
    };
    let constant = |value| Expr::constant(value, span);
    // The condition has its own locals, so it is called as a definition.
    let condition = sequence.condition.as_ref().map(|body| {
        model.defs.push(Def {
            name: "then".into(),
            parameters: Vec::new(),
            body: body.clone(),
            stratum: Vec::new(),
        });
        DefId::new(model.defs.len() - 1)
    });
    for (index, operator) in model.operators.iter_mut().enumerate() {
        let mut prefix = Vec::new();
        // Later stages first, so that each reads the one before it unchanged.
        for (at, pattern) in sequence.steps.iter().enumerate().rev() {
            let matched = (pattern.operator.index() == index)
                .then(|| advance(pattern, at.checked_sub(1).map(|at| &stages[at]), span));
            match (stages.get(at), matched) {
                (None, None) => {}
                (None, Some((mut tests, values))) => {
                    let value = |at| {
                        values
                            .iter()
                            .find(|value| value.0.index() == at)
                            .map_or(constant(Value::None), |value| value.1.clone())
                    };
                    let arguments = (0..values.last().map_or(0, |last| last.0.index() + 1))
                        .map(value)
                        .collect();
                    tests.extend(
                        condition.map(|def| Expr::new(ExprKind::Call(def, arguments), span)),
                    );
                    prefix.push(Statement::Require(Expr::apply(
                        Function::Not,
                        [Expr::new(ExprKind::And(tests), span)],
                        span,
                    )));
                }
                (Some(stage), matched) => {
                    let cleared =
                        stage.bound.iter().map(|bound| set(bound.1, constant(Value::None)));
                    let clear: Vec<_> =
                        cleared.chain([set(stage.active, constant(Value::Bool(false)))]).collect();
                    let Some((tests, values)) = matched else {
                        prefix.extend(clear);
                        continue;
                    };
                    let kept =
                        stage.bound.iter().zip(values).map(|(bound, value)| set(bound.1, value.1));
                    let keep =
                        kept.chain([set(stage.active, constant(Value::Bool(true)))]).collect();
                    prefix.push(Statement::If(Expr::new(ExprKind::And(tests), span), keep, clear));
                }
            }
        }
        operator.body.splice(..0, prefix);
    }
}
