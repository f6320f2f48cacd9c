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

/// When a step continues a match, and the values of the names, in order, if it does.
struct Match {
    tests: Vec<Expr>,
    values: Vec<(LocalId, Expr)>,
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
                let Some(domain) = super::independent(interpreter, &parameter.domain) else {
                    let message = format!(
                        "`{name}` cannot be remembered, as its type depends on another parameter"
                    );
                    let error = Diagnostic::error(sequence.span, message).help("write `_` for it");
                    return Err(GroundError::Invalid(error));
                };
                let is_optional = matches!(domain, Domain::Optional(_));
                names.push((
                    *local,
                    if is_optional { domain } else { Domain::Optional(domain.into()) },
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

/// How the running operator's arguments take a match on from `stage`.
fn advance(pattern: &StepPattern, stage: Option<&Stage>, span: Span) -> Match {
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
    Match { tests, values }
}

/// Starts each operator with statements that refuse the sequence's last step, and note the others.
fn forbid(model: &mut Model, sequence: &Sequence, stages: &[Stage]) {
    let span = sequence.span;
    // The condition has its own locals, so it is called as a definition.
    let condition = sequence.condition.clone().map(|body| {
        let (parameters, stratum) = Default::default();
        model.defs.push(Def { name: "then".into(), parameters, body, stratum });
        DefId::new(model.defs.len() - 1)
    });
    for (index, operator) in model.operators.iter_mut().enumerate() {
        let matched = |at: usize| {
            let (pattern, stage) = (&sequence.steps[at], stages[..at].last());
            (pattern.operator.index() == index).then(|| advance(pattern, stage, span))
        };
        let refusal = matched(stages.len()).map(|whole| refuse(whole, condition, span));
        // Later stages first, so that each reads the one before it unchanged.
        let notes = (0..stages.len()).rev().flat_map(|at| note(&stages[at], matched(at), span));
        operator.body.splice(..0, refusal.into_iter().chain(notes));
    }
}

fn refuse(Match { mut tests, values }: Match, condition: Option<DefId>, span: Span) -> Statement {
    let mut arguments = Vec::new();
    for (local, value) in values {
        arguments.resize(local.index(), Expr::constant(Value::None, span));
        arguments.push(value);
    }
    tests.extend(condition.map(|def| Expr::new(ExprKind::Call(def, arguments), span)));
    Statement::Require(Expr::apply(Function::Not, [Expr::new(ExprKind::And(tests), span)], span))
}

/// Fills the stage if the operator takes a match to it, and clears it otherwise.
fn note(stage: &Stage, matched: Option<Match>, span: Span) -> Vec<Statement> {
    let set = |variable, value| {
        let place = Place { root: Root::State(variable, Vec::new()), path: Vec::new(), span };
        Statement::Assign(Target::Place(place), value)
    };
    let activate = |active| set(stage.active, Expr::constant(Value::Bool(active), span));
    let cleared = stage.bound.iter().map(|bound| set(bound.1, Expr::constant(Value::None, span)));
    let clear = cleared.chain([activate(false)]).collect();
    let Some(Match { tests, values }) = matched else { return clear };
    let kept = stage.bound.iter().zip(values).map(|(bound, value)| set(bound.1, value.1));
    let keep = kept.chain([activate(true)]).collect();
    vec![Statement::If(Expr::new(ExprKind::And(tests), span), keep, clear)]
}
