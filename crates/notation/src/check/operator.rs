//! Operators and their statements.

use polya_base::{Span, count};
use polya_model::{Expr, ExprKind, Function, Operator, OperatorId, Piece, Root, Statement, Target};
use rustc_hash::FxHashMap;

use super::call::MUTATORS;
use super::place::Access;
use super::{Checker, Ty, Typed};
use crate::ast::{self, Binary, Item, Kind};

pub type Operators<'a> = FxHashMap<&'a str, OperatorId>;

fn has_cost(body: &[Statement]) -> bool {
    body.iter().any(|statement| match statement {
        Statement::Cost(_) => true,
        Statement::If(_, yes, no) => has_cost(yes) || has_cost(no),
        Statement::For(_, _, body) | Statement::Together(body) => has_cost(body),
        _ => false,
    })
}

impl<'a> Checker<'a> {
    pub(super) fn operators(&mut self) -> Operators<'a> {
        let mut operators = Operators::default();
        for (_, item) in self.items() {
            let Item::Operator(operator) = item else { continue };
            if operators
                .insert(&operator.name.text, OperatorId::new(self.model.operators.len()))
                .is_some()
            {
                self.error(
                    operator.name.span,
                    format!("there are two operators called `{}`", operator.name.text),
                    "rename one",
                );
            }
            let (checked, _) = self.scoped(|checker| checker.operator(operator));
            self.model.operators.push(checked);
        }
        if matches!(&self.cost_type, Ty::Number(Some(dimension)) if !dimension.is_pure()) {
            let free: Vec<_> = self
                .model
                .operators
                .iter()
                .filter(|o| !has_cost(&o.body))
                .map(|o| (o.span, o.name.clone()))
                .collect();
            for (span, name) in free {
                self.warn(
                    span,
                    format!(
                        "`{name}` has no `cost`, so it costs 1 of the unit that the others use"
                    ),
                    "say what it costs; `cost 0` makes it free",
                );
            }
        }
        operators
    }

    fn operator(&mut self, operator: &ast::Operator) -> Operator {
        let parameters = self.parameters(&operator.parameters);
        self.require_finite(&parameters);
        self.scope.effects = true;
        let body = self.statements(&operator.body);
        self.scope.effects = false;
        let mut piece = |piece: &ast::Piece| match piece {
            ast::Piece::Text(text) => Piece::Text(text.clone()),
            ast::Piece::Value(expr) => {
                let typed = self.expr(expr);
                Piece::Value(typed.expr, self.measure(&typed.ty))
            }
        };
        let description = operator.description.iter().map(&mut piece).collect();
        Operator {
            name: operator.name.text.clone(),
            parameters,
            description,
            body,
            span: operator.name.span,
        }
    }

    fn statements(&mut self, body: &[ast::Statement]) -> Vec<Statement> {
        let outer = self.scope.locals.len();
        body.iter().filter_map(|statement| self.statement(statement, outer)).collect()
    }

    fn block(&mut self, body: &[ast::Statement]) -> Vec<Statement> {
        self.nested(|checker| checker.statements(body))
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
                let shared =
                    matches!(value.expr.kind, ExprKind::State(..)) && pattern.name().is_some();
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
                Statement::For(pattern, collection.expr, checker.statements(body))
            }),
            ast::Statement::Cost(cost) => {
                let written = self.units.written.len();
                let cost = self.without_effects(|checker| checker.expr(cost));
                self.units.in_costs.extend(
                    self.units.written[written..]
                        .iter()
                        .filter(|w| {
                            w.1.file == cost.expr.span.file
                                && cost.expr.span.range().contains(&(w.1.start as usize))
                        })
                        .map(|w| w.0.clone()),
                );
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
            let help = match polya_base::closest(name, self.declarations.keys().copied()) {
                _ if name == "cost" => "write `cost ...`, without `=`".into(),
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
                let value = if matches!(current.expr.kind, ExprKind::Local(_)) {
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
                    .without_effects(|checker| checker.paired(&part, value))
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
    fn store(&mut self, current: &Typed, value: &Typed) {
        let is_local = matches!(current.expr.kind, ExprKind::Local(_));
        let ty = self.unify(&current.ty, &value.ty, !is_local, value.expr.span);
        if let ExprKind::Local(id) = current.expr.kind
            && let Some(local) = self.scope.locals.iter_mut().find(|local| local.id == id)
        {
            local.ty = ty;
        }
    }

    fn update(&mut self, current: &Typed, operator: Binary, operand: Typed) -> Option<Statement> {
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

    /// A call that stands alone.
    fn effect(&mut self, expr: &ast::Expr) -> Option<Statement> {
        let span = expr.span;
        if let Kind::Method(receiver, name, arguments) = &expr.kind
            && let Some(&(name, arity)) = MUTATORS.iter().find(|row| row.0 == name.text)
        {
            if arguments.positional.len() != arity || !arguments.named.is_empty() {
                self.error(
                    span,
                    format!("`{name}` takes {}", count(arity as u64, "argument")),
                    "correct the call",
                );
                return None;
            }
            let current = self.expr(receiver);
            return self.mutate(&current, name, &arguments.positional, span);
        }
        let typed = self.expr(expr);
        if matches!(typed.expr.kind, ExprKind::Pop(..)) {
            return Some(Statement::Evaluate(typed.expr));
        }
        if typed.ty != Ty::Unknown {
            let help = if typed.ty == Ty::Bool {
                "to test it write `require ...`; to assign write a single `=`"
            } else {
                "assign it to something, or remove it"
            };
            self.error(span, "this does nothing", help);
        }
        None
    }

    fn mutate(
        &mut self,
        current: &Typed,
        name: &str,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Option<Statement> {
        let (is_set, element) = match self.shape(&current.ty) {
            Ty::Set(element) => (true, *element),
            Ty::List(element) => (false, *element),
            _ => {
                return (self.elements(current.clone()).ty != Ty::Unknown)
                    .then(|| self.error(span, "a tuple cannot be changed", "use a list"))
                    .and(None);
            }
        };
        let (make, of): (_, fn(Box<Ty>) -> Ty) =
            if is_set { (Function::MakeSet, Ty::Set) } else { (Function::MakeList, Ty::List) };
        let single = |checker: &mut Self, item: &ast::Expr| {
            let item = checker.expr_as(item, &element);
            Typed::apply(make, [item.expr], of(item.ty.into()), item_span(span, arguments))
        };
        let (function, arguments) = match (name, is_set, arguments) {
            ("append", false, [item]) | ("add" | "discard", true, [item]) => {
                let operator = [("append", Binary::Add), ("add", Binary::Or)]
                    .iter()
                    .find(|row| row.0 == name)
                    .map_or(Binary::Subtract, |row| row.1);
                let item = single(self, item);
                return self.update(current, operator, item);
            }
            ("extend", false, [items]) | ("update", true, [items]) => {
                let items = self.iterable(items);
                let items = Typed::apply(
                    if is_set { Function::ToSet } else { Function::ToList },
                    [items.expr],
                    of(items.ty.into()),
                    span,
                );
                return self.update(current, if is_set { Binary::Or } else { Binary::Add }, items);
            }
            ("remove", _, [item]) => (Function::Remove, vec![self.expr_as(item, &element).expr]),
            ("insert", false, [at, item]) => {
                let (at, item) = (self.expr_as(at, &Ty::pure()), self.expr_as(item, &element));
                self.store(current, &Typed { ty: of(item.ty.clone().into()), ..item.clone() });
                (Function::Insert, vec![at.expr, item.expr])
            }
            ("clear", ..) => {
                return Some(Statement::Assign(
                    Target::Place(self.place(current)?),
                    Expr::apply(make, [], span),
                ));
            }
            ("reverse", false, _) => (Function::Reversed, Vec::new()),
            ("sort", false, _) => {
                (Function::Sorted, (self.require_order(&element, span), Vec::new()).1)
            }
            _ => {
                let (kind, help) = if is_set {
                    ("set", "use `add`, `remove` or `discard`")
                } else {
                    ("list", "use `append`, `insert`, `remove` or `pop`")
                };
                self.error(span, format!("a {kind} has no `{name}`"), help);
                return None;
            }
        };
        let place = self.place(current)?;
        if matches!(place.root, Root::Local(_)) {
            self.note_mutation(&place);
        }
        Some(Statement::Update(place, function, arguments))
    }
}

fn item_span(call: Span, arguments: &[ast::Expr]) -> Span {
    arguments.last().map_or(call, |argument| argument.span)
}
