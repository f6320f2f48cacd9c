//! A Model as a list of rules, any of which can be taken out.

use polya_base::{Budget, Sources, Span, deep, join_and};
use polya_model::{
    Clause, Domain, Expr, ExprKind, Gather, Measure, Model, Pattern, Statement, Style, Value,
    VariableId,
};

use crate::clauses::Reach;
use crate::fixed::Fixed;
use crate::{ClauseKind, quote, tree};

/// A goal over more elements than this is left whole.
const MOST_ELEMENTS: usize = 32;

/// A rule, or one conjunct of one.
#[derive(Clone, Debug)]
pub struct Part {
    pub kind: ClauseKind,
    pub span: Span,
    /// Such as ``the requirement `x < 3` of `go` ``.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Address {
    IllegalState(usize),
    IllegalSequence(usize),
    Goal(usize),
    /// Every conjunct of a requirement that was written at this place.
    Requirement(Span),
}

pub struct Rules {
    /// The original, with one goal for each part.
    model: Model,
    /// Those that tell a person the most come first.
    pub parts: Vec<Part>,
    addresses: Vec<Address>,
}

impl Rules {
    pub fn new(model: &Model, sources: &Sources, budget: &Budget) -> Rules {
        let mut found = Vec::new();
        let mut add = |rank: u8, address, kind, span, text| {
            found.push((rank, address, Part { kind, span, text }));
        };
        let illegal = |span| format!("the rule that {} is illegal", quote(sources, span));
        for (at, rule) in model.illegal_states.iter().enumerate() {
            let span = rule.span;
            add(0, Address::IllegalState(at), ClauseKind::IllegalState, span, illegal(span));
        }
        for (at, rule) in model.illegal_sequences.iter().enumerate() {
            let span = rule.span;
            add(0, Address::IllegalSequence(at), ClauseKind::IllegalSequence, span, illegal(span));
        }
        for operator in &model.operators {
            let reach = Reach::of(model, operator, budget);
            let mut last = None;
            for statement in tree::statements(&operator.body) {
                let Statement::Require(condition) = statement else { continue };
                for expr in condition.conjuncts() {
                    let span = expr.span;
                    if !reach.matters(span) || last.replace(span) == Some(span) {
                        continue;
                    }
                    // One that reads no given is how the world works, rather than a limit set on it.
                    let rank = if tree::reads_a_given(model, expr) { 1 } else { 3 };
                    let text =
                        format!("the requirement {} of `{}`", quote(sources, span), operator.name);
                    add(rank, Address::Requirement(span), ClauseKind::Requirement, span, text);
                }
            }
        }
        let goals = split_goals(model, budget);
        for (at, (goal, which)) in goals.iter().enumerate() {
            let text = format!("the goal {}{which}", quote(sources, goal.span));
            add(2, Address::Goal(at), ClauseKind::Goal, goal.span, text);
        }
        found.sort_by_key(|found| found.0);
        let (addresses, parts) =
            found.into_iter().map(|(_, address, part)| (address, part)).unzip();
        let goals = goals.into_iter().map(|goal| goal.0).collect();
        Rules { model: Model { goals, ..model.clone() }, parts, addresses }
    }

    /// The condition of a part that is a goal.
    pub fn goal(&self, part: usize) -> Option<&Expr> {
        if let Address::Goal(at) = self.addresses[part] {
            Some(&self.model.goals[at])
        } else {
            None
        }
    }

    pub fn without(&self, parts: &[usize]) -> Model {
        let mut model = self.model.clone();
        for &part in parts {
            match self.addresses[part] {
                Address::IllegalState(at) => settle(&mut model.illegal_states[at], false),
                Address::IllegalSequence(at) => {
                    let rule = &mut model.illegal_sequences[at];
                    rule.condition = Some(Expr::constant(Value::Bool(false), rule.span));
                }
                Address::Goal(at) => settle(&mut model.goals[at], true),
                Address::Requirement(span) => {
                    model.operators.iter_mut().for_each(|operator| waive(&mut operator.body, span))
                }
            }
        }
        model
    }
}

fn settle(condition: &mut Expr, truth: bool) {
    *condition = Expr::constant(Value::Bool(truth), condition.span);
}

fn waive(body: &mut [Statement], span: Span) {
    fn conjunct(expr: &mut Expr, span: Span) {
        match &mut expr.kind {
            ExprKind::And(all) => all.iter_mut().for_each(|expr| deep(|| conjunct(expr, span))),
            _ if expr.span == span => settle(expr, true),
            _ => {}
        }
    }
    for statement in body {
        deep(|| match statement {
            Statement::Require(condition) => conjunct(condition, span),
            Statement::If(_, yes, no) => [yes, no].into_iter().for_each(|body| waive(body, span)),
            Statement::For(_, _, body) | Statement::Together(body) => waive(body, span),
            _ => {}
        });
    }
}

/// Takes the range off a variable, if it is a number that has one.
pub fn lift_range(model: &mut Model, variable: VariableId) -> Option<Part> {
    let variable = &mut model.variables[variable.index()];
    let Domain::Range(_, _, dimension) = variable.signature.domain.clone() else { return None };
    model.slots[variable.slots.clone()].fill(Domain::Number(dimension.clone()));
    variable.signature.domain = Domain::Number(dimension);
    let text = format!("the range of `{}`", variable.signature.name);
    Some(Part { kind: ClauseKind::Range, span: variable.signature.span, text })
}

/// The goal's conjuncts, with `all(...)` taken element by element. Where several have one place,
/// words tell them apart.
fn split_goals(model: &Model, budget: &Budget) -> Vec<(Expr, String)> {
    let conjuncts: Vec<&Expr> = model.goals.iter().flat_map(Expr::conjuncts).collect();
    let mut fixed = Fixed::new(model, budget);
    let mut goals = Vec::new();
    for &goal in &conjuncts {
        let shares_its_place = conjuncts.iter().filter(|other| other.span == goal.span).count() > 1;
        match elements(model, goal, &mut fixed) {
            Some(elements) => goals.extend(elements),
            None if shares_its_place => {
                let entry = goal.walk().find_map(|inner| {
                    let ExprKind::State(variable, keys) = &inner.kind else { return None };
                    let key: Vec<_> =
                        keys.iter().map(|key| fixed.value(key)).collect::<Option<_>>()?;
                    Some(format!(" for `{}`", model.slot_name(model.slot(*variable, &key)?)))
                });
                goals.push((goal.clone(), entry.unwrap_or_default()));
            }
            None => goals.push((goal.clone(), String::new())),
        }
    }
    let constant = Expr::constant(Value::Bool(true), model.goals[0].span);
    goals.retain(|(goal, _)| fixed.truth(goal) != Some(true));
    if goals.is_empty() { vec![(constant, String::new())] } else { goals }
}

/// `all(... for x in [a, b])` as `all(... for x in [a])` and `all(... for x in [b])`.
fn elements(model: &Model, goal: &Expr, fixed: &mut Fixed<'_>) -> Option<Vec<(Expr, String)>> {
    let ExprKind::Comprehension(whole) = &goal.kind else { return None };
    if !matches!(whole.gather, Gather::All) {
        return None;
    }
    let mut split = vec![(whole.clone(), Vec::new())];
    for (at, clause) in whole.clauses.iter().enumerate() {
        let Clause::For(pattern @ Pattern::Name(_, name), collection) = clause else { continue };
        fixed.locals.clear();
        let items = fixed.value(collection)?;
        let items = items.items().filter(|items| items.len() * split.len() <= MOST_ELEMENTS)?;
        let measure = match collection.kind {
            ExprKind::Members(ty) => model[ty].measure.clone(),
            _ => Measure::Pure,
        };
        let mut narrower = Vec::new();
        for (comprehension, bindings) in &split {
            for item in items {
                let (mut comprehension, mut bindings) = (comprehension.clone(), bindings.clone());
                let only = ExprKind::Constant(Value::list([item.clone()]), measure.clone());
                comprehension.clauses[at] =
                    Clause::For(pattern.clone(), Expr::new(only, collection.span));
                bindings.push(format!("{name} = {}", model.show(item, &measure, Style::Code)));
                narrower.push((comprehension, bindings));
            }
        }
        split = narrower;
    }
    let part = |(comprehension, bindings): (_, Vec<String>)| {
        let goal = Expr::new(ExprKind::Comprehension(comprehension), whole.element.span);
        (goal, format!(" for {}", join_and(bindings)))
    };
    (split.len() > 1).then(|| split.into_iter().map(part).collect())
}
