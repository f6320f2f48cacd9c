//! Goals, `illegal` rules, advice and tests.

use polya_base::{Span, closest, count};
use polya_model::{
    Advice, Argument, Expect, Expectation, OperatorId, Sequence, Step, StepPattern, Value,
};

use super::operator::Operators;
use super::{Checker, Ty};
use crate::ast::{self, Item, Kind, Rule};

/// An argument, unless the step leaves them all out, and the type of its parameter.
type Written<'e> = (Option<&'e ast::Expr>, Ty);

/// The name and arguments of something that looks like a step.
fn call(step: &ast::Expr) -> Option<(&str, Option<&[ast::Expr]>)> {
    match &step.kind {
        Kind::Call(name, arguments) if arguments.named.is_empty() => {
            Some((&name.text, Some(&arguments.positional)))
        }
        Kind::Name(name) => Some((name, None)),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn rule(&mut self, item: &Item, layer: usize, operators: &Operators<'_>) {
        match item {
            Item::Goal(goal) => {
                let goal = self.condition(goal);
                self.model.goals.push(goal);
            }
            Item::Estimate(estimate) => {
                let ty = if self.cost_type == Ty::Number(None) {
                    Ty::pure()
                } else {
                    self.cost_type.clone()
                };
                self.model.estimate = Some(self.expr_as(estimate, &ty).expr);
            }
            Item::Illegal(rule) | Item::Avoid(rule) | Item::Prefer(rule, None)
                if self.is_condition(rule, operators) =>
            {
                let condition = self.condition(&rule.steps[0]);
                if let Some(extra) = &rule.condition {
                    self.error(
                        extra.span,
                        "`if` here belongs after steps, not after a condition",
                        "join the two conditions with `and`",
                    );
                }
                match item {
                    Item::Illegal(_) => self.model.illegal_states.push(condition),
                    Item::Avoid(_) => self.model.advice.push(Advice::AvoidState(condition)),
                    _ => self.model.advice.push(Advice::PreferState(condition)),
                }
            }
            Item::Illegal(rule) | Item::Avoid(rule) | Item::Prefer(rule, None) => {
                let sequence =
                    self.sequence(rule, matches!(item, Item::Illegal(_)), layer, operators);
                match item {
                    Item::Illegal(_) => self.model.illegal_sequences.push(sequence),
                    Item::Avoid(_) => self.model.advice.push(Advice::Avoid(sequence)),
                    _ => self.model.advice.push(Advice::Prefer(sequence)),
                }
            }
            Item::Prefer(better, Some(worse)) => {
                let [better, worse] = [better, worse].map(|rule| {
                    self.scoped(|checker| checker.sequence(rule, false, layer, operators)).0
                });
                self.model.advice.push(Advice::Order(better, worse));
            }
            Item::Expect(expectation, span) if layer >= self.job.expects_from => {
                let expect = self
                    .expectation(expectation, operators)
                    .map(|expectation| Expect { expectation, span: *span });
                self.model.expects.extend(expect);
            }
            _ => {}
        }
    }

    fn is_condition(&mut self, rule: &Rule, operators: &Operators<'_>) -> bool {
        let [only] = &rule.steps[..] else { return false };
        let Some((name, arguments)) = call(only).filter(|(name, _)| operators.contains_key(name))
        else {
            return true;
        };
        let item = self.declarations.get(name).map(|declaration| declaration.item);
        if matches!(item, Some(Item::Def(..))) {
            self.error(
                only.span,
                format!("`{name}` is both an operator and a definition"),
                "rename one of them",
            );
        }
        arguments.is_none() && matches!(item, Some(Item::State(_) | Item::Given(_)))
    }

    /// The operator that a step names, and its arguments with their types, if it gives any.
    fn step<'e>(
        &mut self,
        step: &'e ast::Expr,
        operators: &Operators<'_>,
    ) -> Option<(OperatorId, Vec<Written<'e>>)> {
        let Some((name, arguments)) = call(step) else {
            self.error(
                step.span,
                "expected a step",
                "write `operator(arguments)`, with `then` between steps",
            );
            return None;
        };
        let Some(&id) = operators.get(name) else {
            if self
                .declarations
                .get(name)
                .is_some_and(|declaration| matches!(declaration.item, Item::Broken(_)))
            {
                self.scope.gaps += 1;
                return None;
            }
            let help = closest(name, operators.keys().copied())
                .map_or("name an operator of this space".into(), |other| {
                    format!("did you mean `{other}`?")
                });
            self.error(step.span, format!("there is no operator called `{name}`"), help);
            return None;
        };
        let parameters = &self.model[id].parameters;
        if arguments.is_some_and(|arguments| arguments.len() != parameters.len()) {
            let names: Vec<&str> =
                parameters.iter().map(|parameter| parameter.name.as_str()).collect();
            let help = format!("write `{name}({})`", names.join(", "));
            self.error(
                step.span,
                format!("`{name}` takes {}", count(names.len() as u64, "argument")),
                help,
            );
            return None;
        }
        Some((
            id,
            parameters
                .iter()
                .enumerate()
                .map(|(at, p)| (arguments.map(|all| &all[at]), Ty::of(&p.domain)))
                .collect(),
        ))
    }

    /// `forbids` tells a rule from advice.
    pub(super) fn sequence(
        &mut self,
        rule: &Rule,
        forbids: bool,
        layer: usize,
        operators: &Operators<'_>,
    ) -> Sequence {
        let mut steps = Vec::new();
        for step in &rule.steps {
            let Some((operator, arguments)) = self.step(step, operators) else { continue };
            let arguments = arguments
                .iter()
                .map(|(argument, ty)| {
                    argument.map_or(Argument::Any, |a| self.argument(a, ty, layer))
                })
                .collect();
            steps.push(StepPattern { operator, arguments });
        }
        if forbids {
            self.refuse_doubtful_patterns(rule);
        }
        let condition = rule.condition.as_ref().map(|condition| self.condition(condition));
        if let Some(condition) = &condition {
            self.is_static(condition);
        }
        Sequence { steps, condition, span: rule.span }
    }

    /// A new name matches anything. In a space, a problem's objects do not capture such names.
    fn argument(&mut self, argument: &ast::Expr, ty: &Ty, layer: usize) -> Argument {
        if let Some(name) = argument.name() {
            if name == "_" {
                return Argument::Any;
            }
            if let Some((id, bound)) =
                self.scope.find(name).map(|local| (local.id, local.ty.clone()))
            {
                self.unify(ty, &bound, true, argument.span);
                return Argument::Same(id);
            }
            let is_object = self
                .model
                .objects
                .get_index_of(name)
                .is_some_and(|index| self.homes[index].1 <= layer);
            let has_value = match self.declarations.get(name).map(|declaration| declaration.item) {
                Some(Item::Given(table) | Item::State(table)) => table.keys.is_empty(),
                Some(Item::Def(_, parameters, _)) => parameters.is_empty(),
                _ => false,
            };
            if !is_object && !has_value {
                return Argument::Bind(self.scope.bind(name, ty.clone(), false), name.to_owned());
            }
        }
        let (value, _) = self.constant(|checker| checker.expr_as(argument, ty));
        value.map_or(Argument::Any, Argument::Value)
    }

    /// A name that was meant as an object, but matches anything, would forbid far too much.
    fn refuse_doubtful_patterns(&mut self, rule: &Rule) {
        let mut names = Vec::new();
        let mut pending: Vec<&ast::Expr> = rule.steps.iter().chain(&rule.condition).collect();
        while let Some(expr) = pending.pop() {
            names.extend(expr.name().map(|name| (name, expr.span)));
            pending.extend(expr.children());
        }
        // A space from another file cannot have meant this problem's objects.
        let knows_objects =
            self.job.blocks.iter().all(|block| block.name.span.file == rule.span.file);
        let bound: Vec<String> = self.scope.locals.iter().map(|local| local.name.clone()).collect();
        for name in &bound {
            let uses: Vec<Span> =
                names.iter().filter(|(other, _)| other == name).map(|&(_, span)| span).collect();
            let Some(&first) = uses.iter().min() else { continue };
            let message = format!("`{name}` would match any value here");
            if knows_objects && self.object_in_sight(name).is_some() {
                self.error(
                    first,
                    message,
                    format!(
                        "write `\"{name}\"` for that object, or use another name for any value"
                    ),
                );
            } else if uses.len() == 1 && !self.looks_like_a_variable(name) {
                let near = closest(name, self.model.objects.iter().map(String::as_str));
                let object = near.map_or("list it in a type".into(), |near| {
                    format!("write `\"{near}\"` for that object")
                });
                self.error(first, message, format!("{object}, or write `_` for any value"));
            }
        }
    }

    fn looks_like_a_variable(&self, name: &str) -> bool {
        let name = name.trim_matches('_');
        let mut parameters = self.model.operators.iter().flat_map(|operator| &operator.parameters);
        name.chars().count() <= 2
            || parameters.any(|parameter| parameter.name.trim_matches('_') == name)
    }

    fn expectation(
        &mut self,
        expectation: &ast::Expectation,
        operators: &Operators<'_>,
    ) -> Option<Expectation> {
        Some(match expectation {
            ast::Expectation::Solvable => Expectation::Solvable,
            ast::Expectation::Unsolvable => Expectation::Unsolvable,
            ast::Expectation::Legal(rule) => Expectation::Legal(self.steps(rule, operators)?),
            ast::Expectation::Illegal(rule) => Expectation::Illegal(self.steps(rule, operators)?),
            ast::Expectation::Cost(cost) => {
                let (value, ty) = self.constant(|checker| checker.expr_as(cost, &Ty::Number(None)));
                let Some(Value::Number(number)) = value else { return None };
                if ty == Ty::pure() {
                    // A plain number is in the unit that costs are reported in.
                    let scaled = number.checked_mul(self.model.default_cost());
                    return Some(Expectation::Cost(scaled.unwrap_or(number)));
                }
                let wanted = Ty::Number(Some(
                    self.model
                        .cost_unit
                        .as_ref()
                        .map(|unit| unit.dimension.clone())
                        .unwrap_or_default(),
                ));
                self.unify(&wanted, &ty, true, cost.span);
                Expectation::Cost(number)
            }
        })
    }

    fn steps(&mut self, rule: &Rule, operators: &Operators<'_>) -> Option<Vec<Step>> {
        if let Some(condition) = &rule.condition {
            self.error(condition.span, "a test takes no `if`", "remove it");
        }
        let step = |step: &ast::Expr| self.fixed_step(step, "a test", operators);
        let steps: Vec<Option<Step>> = rule.steps.iter().map(step).collect();
        steps.into_iter().collect()
    }

    /// A step with all its arguments, as `what` needs it.
    pub(super) fn fixed_step(
        &mut self,
        step: &ast::Expr,
        what: &str,
        operators: &Operators<'_>,
    ) -> Option<Step> {
        let (operator, arguments) = self.step(step, operators)?;
        let mut value = |(argument, ty): &Written<'_>| match argument {
            Some(argument) => self.constant(|checker| checker.expr_as(argument, ty)).0,
            None => {
                let message = format!("{what} needs every argument");
                self.error(step.span, message, "write `operator(arguments)`");
                None
            }
        };
        Some(Step { operator, arguments: arguments.iter().map(&mut value).collect::<Option<_>>()? })
    }
}
