//! The methods that change a list or a set.

use polya_base::{Span, count};
use polya_model::{Expr, ExprKind, Function, Place, Root, Statement, Target, Value};

use super::{Checker, Ty, Typed};
use crate::ast::{self, Binary, Kind};

/// Methods that change a collection and give nothing back, with their numbers of arguments.
pub const MUTATORS: [(&str, usize); 10] = [
    ("append", 1),
    ("extend", 1),
    ("insert", 2),
    ("remove", 1),
    ("add", 1),
    ("discard", 1),
    ("update", 1),
    ("clear", 0),
    ("reverse", 0),
    ("sort", 0),
];

impl Checker<'_> {
    /// A call that stands alone.
    pub(super) fn effect(&mut self, expr: &ast::Expr) -> Option<Statement> {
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
            Ty::Unknown if self.scope.gaps > 0 => return None,
            _ => {
                let message = format!("{} has no `{name}`", self.describe(&current.ty));
                self.error(span, message, "only a list or a set can be changed like this");
                return None;
            }
        };
        let (make, of): (_, fn(Box<Ty>) -> Ty) =
            if is_set { (Function::MakeSet, Ty::Set) } else { (Function::MakeList, Ty::List) };
        let single = |checker: &mut Self, item: &ast::Expr| {
            let (span, item) = (item.span, checker.expr_as(item, &element));
            Typed::apply(make, [item.expr], of(item.ty.into()), span)
        };
        let (function, arguments) = match (name, is_set, arguments) {
            ("append", false, [item]) | ("add" | "discard", true, [item]) => {
                let operator = match name {
                    "append" => Binary::Add,
                    "add" => Binary::Or,
                    _ => Binary::Subtract,
                };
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
                let place = self.place(current)?;
                self.note_mutation(&place);
                return Some(Statement::Assign(Target::Place(place), Expr::apply(make, [], span)));
            }
            ("reverse", false, _) => (Function::Reversed, Vec::new()),
            ("sort", false, _) => {
                self.require_order(&element, span);
                (Function::Sorted, Vec::new())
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
        self.note_mutation(&place);
        Some(Statement::Update(place, function, arguments))
    }

    pub(super) fn pop(
        &mut self,
        receiver: &ast::Expr,
        index: Option<&ast::Expr>,
        span: Span,
    ) -> Typed {
        if !self.scope.effects {
            return self.fail(
                span,
                "`pop` changes its list, which cannot happen here",
                "read the last element with `[-1]`",
            );
        }
        let list = self.expr(receiver);
        let element = match self.shape(&list.ty) {
            Ty::List(element) => *element,
            Ty::Unknown => Ty::Unknown,
            _ => {
                return self.fail(
                    span,
                    "only a list has an element to `pop`",
                    "take a named element out of a set with `remove(x)`",
                );
            }
        };
        let index = index.map_or(Expr::constant(Value::number(-1), span), |index| {
            self.expr_as(index, &Ty::pure()).expr
        });
        match self.place(&list) {
            Some(place) => {
                self.note_mutation(&place);
                Typed::new(ExprKind::Pop(place.into(), index.into()), element, span)
            }
            None => self.unknown(span),
        }
    }

    /// Warns where Python would change the state through a second name for a list.
    pub(super) fn note_mutation(&mut self, place: &Place) {
        if let Root::Local(id) = place.root
            && let Some(local) =
                self.scope.locals.iter().find(|local| local.id == id && local.copied)
        {
            let message = format!("`{}` is a copy, so this does not change the state", local.name);
            self.warn(
                place.span,
                message,
                "change the state variable itself, or assign the copy back; \
                `list(...)` says that a copy is meant",
            );
        }
    }
}
