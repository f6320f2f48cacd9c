//! Goals, `illegal` rules, advice and tests.

use polya_base::{closest, count};
use polya_model::{
    Advice, Argument, Expect, Expectation, OperatorId, Sequence, Step, StepPattern, Value,
};

use super::operator::Operators;
use super::{Checker, Ty};
use crate::ast::{self, Item, Kind, Rule};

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
                let sequence = self.sequence(rule, layer, operators);
                match item {
                    Item::Illegal(_) => self.model.illegal_sequences.push(sequence),
                    Item::Avoid(_) => self.model.advice.push(Advice::Avoid(sequence)),
                    _ => self.model.advice.push(Advice::Prefer(sequence)),
                }
            }
            Item::Prefer(better, Some(worse)) => {
                let [better, worse] = [better, worse]
                    .map(|rule| self.scoped(|checker| checker.sequence(rule, layer, operators)).0);
                self.model.advice.push(Advice::Order(better, worse));
            }
            Item::Expect(expectation, span) => {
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
    ) -> Option<(OperatorId, Vec<(Option<&'e ast::Expr>, Ty)>)> {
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

    fn sequence(&mut self, rule: &Rule, layer: usize, operators: &Operators<'_>) -> Sequence {
        let mut steps = Vec::new();
        for step in &rule.steps {
            let Some((operator, arguments)) = self.step(step, operators) else { continue };
            let arguments = arguments
                .iter()
                .map(|(argument, ty)| {
                    argument.map_or(Argument::Any, |a| self.argument(a, ty, rule, layer))
                })
                .collect();
            steps.push(StepPattern { operator, arguments });
        }
        let condition = rule.condition.as_ref().map(|condition| self.condition(condition));
        if let Some(condition) = &condition {
            self.is_static(condition);
        }
        Sequence { steps, condition, span: rule.span }
    }

    /// A new name matches anything. In a space, a problem's objects do not capture such names.
    fn argument(&mut self, argument: &ast::Expr, ty: &Ty, rule: &Rule, layer: usize) -> Argument {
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
            let object = self.model.objects.get_index_of(name).map(|index| self.homes[index].1);
            let is_given = self
                .declarations
                .get(name)
                .is_some_and(|declaration| matches!(declaration.item, Item::Given(_)));
            if !is_given && object.is_none_or(|home| home > layer) {
                let mut pending: Vec<&ast::Expr> =
                    rule.steps.iter().chain(&rule.condition).collect();
                let mut uses = 0;
                while let Some(expr) = pending.pop() {
                    uses += usize::from(expr.name() == Some(name));
                    pending.extend(expr.children());
                }
                // Used once, it would match every value: more likely a slip for an object.
                let near = closest(name, self.model.objects.iter().map(String::as_str))
                    .filter(|_| uses == 1 && name.len() > 1);
                if let Some(near) = near {
                    let help = format!("write `\"{near}\"` for that object, or `_` for any value");
                    self.error(argument.span, format!("`{name}` would match any value here"), help);
                }
                return Argument::Bind(self.scope.bind(name, ty.clone(), false), name.to_owned());
            }
        }
        self.constant(|checker| checker.expr_as(argument, ty))
            .0
            .map_or(Argument::Any, Argument::Value)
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
                    return number
                        .checked_mul(self.model.default_cost())
                        .map(Expectation::Cost)
                        .or(Some(Expectation::Cost(number)));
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
        let mut step = |step: &ast::Expr| {
            let (operator, arguments) = self.step(step, operators)?;
            let mut value = |(argument, ty): &(Option<&ast::Expr>, Ty)| match argument {
                Some(argument) => self.constant(|checker| checker.expr_as(argument, ty)).0,
                None => {
                    (
                        self.error(
                            step.span,
                            "a test needs every argument",
                            "write `operator(arguments)`",
                        ),
                        None,
                    )
                        .1
                }
            };
            Some(Step {
                operator,
                arguments: arguments.iter().map(&mut value).collect::<Option<_>>()?,
            })
        };
        let steps: Vec<Option<Step>> = rule.steps.iter().map(&mut step).collect();
        steps.into_iter().collect()
    }
}
