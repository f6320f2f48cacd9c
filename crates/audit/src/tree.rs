//! Ways through a Model's statements and expressions.

use polya_model::{
    DefId, Domain, Expr, ExprKind, Model, Operator, Place, Root, Statement, Target, VariableId,
};
use rustc_hash::FxHashSet;

/// These statements and all those inside them, in source order.
pub fn statements(body: &[Statement]) -> impl Iterator<Item = &Statement> {
    let mut pending: Vec<&Statement> = body.iter().rev().collect();
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        match next {
            Statement::If(_, yes, no) => pending.extend(yes.iter().chain(no).rev()),
            Statement::For(_, _, body) | Statement::Together(body) => {
                pending.extend(body.iter().rev())
            }
            _ => {}
        }
        Some(next)
    })
}

fn assigned(statement: &Statement) -> Vec<&Place> {
    fn within(target: &Target) -> Vec<&Place> {
        match target {
            Target::Place(place) => vec![place],
            Target::Tuple(parts) => parts.iter().flat_map(within).collect(),
        }
    }
    match statement {
        Statement::Assign(target, _) => within(target),
        Statement::Update(place, ..) => vec![place],
        _ => Vec::new(),
    }
}

/// The outermost expressions of one statement, without those of its blocks.
fn expressions(statement: &Statement) -> Vec<&Expr> {
    let mut all: Vec<&Expr> = match statement {
        Statement::Require(expr)
        | Statement::Let(_, expr)
        | Statement::Assign(_, expr)
        | Statement::If(expr, ..)
        | Statement::For(_, expr, _)
        | Statement::Cost(expr)
        | Statement::Evaluate(expr) => vec![expr],
        Statement::Update(_, _, arguments) => arguments.iter().collect(),
        Statement::Together(_) => Vec::new(),
    };
    for place in assigned(statement) {
        if let Root::State(_, keys) = &place.root {
            all.extend(keys);
        }
        all.extend(&place.path);
    }
    all
}

pub fn bounds(domain: &Domain<Expr>) -> Vec<&Expr> {
    match domain {
        Domain::Range(low, high, _) => vec![low, high],
        Domain::Optional(inner) | Domain::Set(inner) => bounds(inner),
        Domain::List(inner, most) => bounds(inner).into_iter().chain(most).collect(),
        Domain::Tuple(parts) => parts.iter().flat_map(bounds).collect(),
        _ => Vec::new(),
    }
}

/// The outermost expressions of an operator, but for its description.
pub fn of_operator(operator: &Operator) -> impl Iterator<Item = &Expr> {
    let ranges = operator.parameters.iter().flat_map(|parameter| bounds(&parameter.domain));
    let lower = operator.by.iter().flat_map(|by| by.expressions());
    ranges.chain(statements(&operator.body).flat_map(expressions)).chain(lower)
}

/// Everything that an operator may assign, or `pop` from.
pub fn places(operator: &Operator) -> impl Iterator<Item = &Place> {
    let popped = of_operator(operator).flat_map(Expr::walk).filter_map(|expr| match &expr.kind {
        ExprKind::Pop(place, _) => Some(&**place),
        _ => None,
    });
    statements(&operator.body).flat_map(assigned).chain(popped)
}

pub fn variable_of(place: &Place) -> Option<VariableId> {
    if let Root::State(variable, _) = place.root { Some(variable) } else { None }
}

/// Every expression inside `roots`, and inside the definitions that they call.
pub fn closure<'a>(model: &'a Model, roots: impl IntoIterator<Item = &'a Expr>) -> Vec<&'a Expr> {
    let mut all: Vec<&Expr> = roots.into_iter().flat_map(Expr::walk).collect();
    let mut called = FxHashSet::<DefId>::default();
    let mut at = 0;
    while let Some(expr) = all.get(at) {
        if let ExprKind::Call(def, _) = expr.kind
            && called.insert(def)
        {
            all.extend(model[def].body.walk());
        }
        at += 1;
    }
    all
}

pub fn reads_a_given(model: &Model, expr: &Expr) -> bool {
    closure(model, [expr]).iter().any(|inner| matches!(inner.kind, ExprKind::Given(..)))
}

/// Every expression that can bear on which plans there are, or on what they cost.
pub fn in_force(model: &Model) -> Vec<&Expr> {
    let operators = model.operators.iter().flat_map(of_operator);
    let ranges = model.variables.iter().flat_map(|variable| bounds(&variable.signature.domain));
    let sequences = model.illegal_sequences.iter().flat_map(|sequence| &sequence.condition);
    let rules = model.goals.iter().chain(&model.illegal_states).chain(sequences);
    closure(model, operators.chain(ranges).chain(rules))
}
