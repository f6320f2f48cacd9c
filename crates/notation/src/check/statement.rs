//! The statements of an operator.

use polya_model::{Expr, ExprKind, Function, Statement, Target};

use super::place::Access;
use super::{Checker, Ty, Typed};
use crate::ast::{self, Binary, Item, Kind};

impl Checker<'_> {
    pub(super) fn statements(&mut self, body: &[ast::Statement]) -> Vec<Statement> {
        let outer = self.scope.locals.len();
        body.iter().filter_map(|statement| self.statement(statement, outer)).collect()
    }

    fn block(&mut self, body: &[ast::Statement]) -> Vec<Statement> {
        self.nested(|checker| checker.inner_statements(body))
    }

    fn inner_statements(&mut self, body: &[ast::Statement]) -> Vec<Statement> {
        for statement in body {
            if let ast::Statement::By(by) = statement {
                let help = "move it out, or write one operator for each case";
                self.error(by.span, "`by` cannot be inside `if`, `for` or `together`", help);
            }
            if let ast::Statement::Duration(time) = statement {
                let message = "`duration` cannot be inside `if`, `for` or `together`";
                self.error(time.span, message, "move it out, and write `duration a if c else b`");
            }
        }
        self.statements(body)
    }

    fn without_effects<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let effects = std::mem::take(&mut self.scope.effects);
        let result = check(self);
        self.scope.effects = effects;
        result
    }

    /// `outer` counts the locals that were bound outside the statement's block.
    fn statement(&mut self, statement: &ast::Statement, outer: usize) -> Option<Statement> {
        Some(match statement {
            ast::Statement::Require(condition) => Statement::Require(self.condition(condition)),
            ast::Statement::Let(pattern, value) => {
                let value = self.expr(value);
                self.refuse_shadowing(pattern, outer);
                let checked = self.pattern(pattern, &value.ty, true);
                let shared = may_be_state(&value.expr) && pattern.name().is_some();
                if let Some(local) = self.scope.locals.last_mut().filter(|_| shared) {
                    local.copied = true;
                }
                Statement::Let(checked, value.expr)
            }
            ast::Statement::Assign(target, value) => self.assign(target, value)?,
            ast::Statement::Augment(target, operator, value) => {
                let (current, operand) = self.without_effects(|checker| {
                    (checker.expr(target), checker.operand(*operator, value))
                });
                self.update(&current, *operator, operand)?
            }
            ast::Statement::If(condition, yes, no) => {
                Statement::If(self.condition(condition), self.block(yes), self.block(no))
            }
            ast::Statement::For(pattern, collection, body) => self.nested(|checker| {
                let collection = checker.iterable(collection);
                let pattern = checker.pattern(pattern, &collection.ty, false);
                Statement::For(pattern, collection.expr, checker.inner_statements(body))
            }),
            ast::Statement::Cost(cost) => {
                let written = self.units.written.len();
                let cost = self.without_effects(|checker| checker.expr(cost));
                self.units.note_cost(written, cost.expr.span);
                let ty = Ty::Number(self.numeric(&cost));
                self.cost_type = self.unify(&self.cost_type.clone(), &ty, true, cost.expr.span);
                Statement::Cost(cost.expr)
            }
            ast::Statement::Together(span, _) if !self.scope.effects => {
                self.error(*span, "`together` cannot be nested", "remove the inner one");
                return None;
            }
            ast::Statement::Together(_, body) => {
                Statement::Together(self.without_effects(|checker| checker.block(body)))
            }
            // An operator's own is checked after its body.
            ast::Statement::By(_) | ast::Statement::Duration(_) => return None,
            ast::Statement::Expr(expr) => self.effect(expr)?,
        })
    }

    /// In Python an inner `x = ...` changes the outer `x`; a second `let` here would not.
    fn refuse_shadowing(&mut self, pattern: &ast::Expr, outer: usize) {
        let Some(name) = pattern.name().filter(|name| *name != "_") else {
            return pattern
                .children()
                .into_iter()
                .for_each(|part| self.refuse_shadowing(part, outer));
        };
        let is_state = self
            .declarations
            .get(name)
            .is_some_and(|declaration| matches!(declaration.item, Item::State(_)));
        if is_state || self.scope.locals[..outer].iter().any(|local| local.name == name) {
            self.error(
                pattern.span,
                format!("`{name}` already exists"),
                format!(
                    "to change it write `{name} = ...` without `let`; otherwise choose a new name"
                ),
            );
        }
    }

    fn assign(&mut self, target: &ast::Expr, value: &ast::Expr) -> Option<Statement> {
        if let Kind::Tuple(_) = target.kind {
            let value = self.expr(value);
            return Some(Statement::Assign(self.unpack_into(target, &value.ty)?, value.expr));
        }
        if let Some(name) = target
            .name()
            .filter(|name| self.scope.find(name).is_none() && !self.declarations.contains_key(name))
        {
            let value = self.expr(value);
            let near = || polya_base::closest(name, self.declarations.keys().copied());
            let help = match (!self.has_errors_enough()).then(near).flatten() {
                _ if name == "cost" || name == "duration" => {
                    format!("write `{name} ...`, without `=`")
                }
                Some(other) => {
                    format!("did you mean `{other}`? For a new name write `let {name} = ...`")
                }
                None => format!("write `let {name} = ...`, or declare it with `state`"),
            };
            self.error(target.span, format!("there is nothing called `{name}` to assign to"), help);
            self.scope.bind(name, value.ty, true);
            return None;
        }
        match self.access(target) {
            Access::Value(current) => {
                let value = if current.is_local() {
                    self.expr(value)
                } else {
                    self.expr_as(value, &current.ty)
                };
                self.store(&current, &value);
                let place = self.place(&current)?;
                if !place.path.is_empty() {
                    self.note_mutation(&place);
                }
                Some(Statement::Assign(Target::Place(place), value.expr))
            }
            Access::Table(part) => {
                let (entries, values): (Vec<Typed>, Vec<Expr>) = self
                    .without_effects(|checker| {
                        let spread = checker.spread(value, &part.rest, &part.entry);
                        checker.paired(&part, spread, value.span)
                    })
                    .into_iter()
                    .unzip();
                let targets = entries
                    .iter()
                    .map(|entry| self.place(entry).map(Target::Place))
                    .collect::<Option<_>>()?;
                Some(Statement::Assign(
                    Target::Tuple(targets),
                    Expr::apply(Function::MakeTuple, values, value.span),
                ))
            }
        }
    }

    fn unpack_into(&mut self, target: &ast::Expr, ty: &Ty) -> Option<Target> {
        if let Kind::Tuple(parts) = &target.kind {
            let types = self.unpacked(ty, parts.len(), target.span);
            let targets: Vec<_> =
                parts.iter().zip(&types).map(|(part, ty)| self.unpack_into(part, ty)).collect();
            return targets.into_iter().collect::<Option<_>>().map(Target::Tuple);
        }
        let current = self.expr(target);
        self.store(&current, &Typed { ty: ty.clone(), ..current.clone() });
        self.place(&current).map(Target::Place)
    }

    /// Checks that `value` can go where `current` is. A local's type grows to hold it, as when
    /// `[]`, `0` or `None` is later given something definite.
    pub(super) fn store(&mut self, current: &Typed, value: &Typed) {
        let ty = self.unify(&current.ty, &value.ty, !current.is_local(), value.expr.span);
        if let ExprKind::Local(id) = current.expr.kind
            && let Some(local) = self.scope.locals.iter_mut().find(|local| local.id == id)
        {
            local.ty = ty;
        }
    }

    pub(super) fn update(
        &mut self,
        current: &Typed,
        operator: Binary,
        operand: Typed,
    ) -> Option<Statement> {
        let span = current.expr.span.to(operand.expr.span);
        let result = self.binary(operator, current.clone(), operand, span);
        self.store(current, &result);
        let place = self.place(current)?;
        if matches!(self.shape(&current.ty), Ty::List(_) | Ty::Set(_)) {
            self.note_mutation(&place);
        }
        let ExprKind::Apply(function, mut arguments) = result.expr.kind else { return None };
        Some(Statement::Update(place, function, arguments.split_off(1)))
    }
}

/// Whether in Python the value could be the state's own list or set, and not a new one.
fn may_be_state(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::State(..) => true,
        ExprKind::IfElse(parts) => parts[1..].iter().any(may_be_state),
        ExprKind::Apply(Function::Index, parts) => may_be_state(&parts[0]),
        _ => false,
    }
}
