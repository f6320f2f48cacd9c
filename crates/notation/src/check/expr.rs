//! Expressions: names, literals, conditions and indexing.

use polya_base::typed::{COMMA_IN_NUMBER, is_comma_in_number};
use polya_base::{Span, closest, deep};
use polya_model::{Expr, ExprKind, Function, Value};

use super::declare::Meaning;

use super::{Checker, Ty, Typed};
use crate::ast::{self, Binary, Brackets, Kind};

impl Typed {
    pub fn new(kind: ExprKind, ty: Ty, span: Span) -> Typed {
        Typed { expr: Expr::new(kind, span), ty }
    }

    /// A `let` that starts as `None` may be given a value further down a loop, so its type is no
    /// reason to refuse it.
    pub fn is_local(&self) -> bool {
        matches!(self.expr.kind, ExprKind::Local(_))
    }

    pub fn apply(function: Function, arguments: impl Into<Vec<Expr>>, ty: Ty, span: Span) -> Typed {
        Typed { expr: Expr::apply(function, arguments, span), ty }
    }
}

impl Checker<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Typed {
        deep(|| self.infer(expr))
    }

    pub(super) fn condition(&mut self, expr: &ast::Expr) -> Expr {
        let typed = self.expr(expr);
        if matches!(typed.ty, Ty::Optional(_)) {
            self.error(
                expr.span,
                "this may be None, so it is not a condition",
                "write `... is not None`, or `... == True`",
            );
        } else if !matches!(self.shape(&typed.ty), Ty::Bool | Ty::Unknown) {
            self.mismatch(&Ty::Bool, &typed.ty, expr.span);
        }
        typed.expr
    }

    /// Checks a value that is to be stored as a `wanted`. There, a list will do for a set.
    pub(super) fn expr_as(&mut self, expr: &ast::Expr, wanted: &Ty) -> Typed {
        let span = expr.span;
        let typed = match (&expr.kind, self.shape(wanted)) {
            (Kind::List(items), Ty::List(element)) => {
                self.collection_as(Function::MakeList, items, &element, span)
            }
            (Kind::List(items) | Kind::Set(items), Ty::Set(element)) => {
                self.collection_as(Function::MakeSet, items, &element, span)
            }
            (Kind::List(items) | Kind::Tuple(items), Ty::Tuple(parts))
                if items.len() == parts.len() =>
            {
                let (exprs, types): (Vec<_>, _) = items
                    .iter()
                    .zip(&parts)
                    .map(|(item, ty)| self.expr_as(item, ty))
                    .map(|t| (t.expr, t.ty))
                    .unzip();
                Typed::apply(Function::MakeTuple, exprs, Ty::Tuple(types), span)
            }
            _ => self.expr(expr),
        };
        self.convert(typed, wanted)
    }

    pub(super) fn convert(&mut self, mut typed: Typed, wanted: &Ty) -> Typed {
        let span = typed.expr.span;
        if let (Ty::List(element), Ty::Set(_)) = (&typed.ty, self.shape(wanted)) {
            typed = Typed::apply(Function::ToSet, [typed.expr], Ty::Set(element.clone()), span);
        }
        let stray_none = typed.ty == Ty::None
            && !typed.is_local()
            && !matches!(wanted, Ty::Optional(_) | Ty::None)
            && self.shape(wanted) != Ty::Unknown;
        if stray_none || self.join(wanted, &typed.ty, true).is_none() {
            self.mismatch(wanted, &typed.ty, span);
            return self.unknown(span);
        }
        typed
    }

    fn infer(&mut self, expr: &ast::Expr) -> Typed {
        let span = expr.span;
        match &expr.kind {
            Kind::Error => self.unknown(span),
            Kind::Literal(value) => {
                let ty = match value {
                    Value::None => Ty::None,
                    Value::Number(number) if number.is_zero() => Ty::Number(None),
                    Value::Number(_) => Ty::pure(),
                    _ => Ty::Bool,
                };
                Typed { expr: Expr::constant(value.clone(), span), ty }
            }
            Kind::Quantity(amount, unit) => self.quantity(*amount, unit, span),
            Kind::Amount(number, unit) => self.amount(*number, (**unit).clone(), span, span),
            Kind::Placeholder(ty) => Typed { ty: ty.clone(), ..self.unknown(span) },
            Kind::Quoted(name) => {
                self.object(name, span).unwrap_or_else(|| self.unknown_name(name, true, span))
            }
            Kind::Name(_) | Kind::Index(..) => {
                let access = self.access(expr);
                self.value_of(access)
            }
            Kind::Not(inner) => {
                Typed::apply(Function::Not, [self.condition(inner)], Ty::Bool, span)
            }
            Kind::Negate(inner) => {
                let inner = self.expr(inner);
                let ty = Ty::Number(self.numeric(&inner));
                Typed::apply(Function::Negate, [inner.expr], ty, span)
            }
            Kind::Binary(operator, left, right) => {
                if let (Binary::Through, Some(low), Some(high)) =
                    (operator, literal_integer(left), literal_integer(right))
                    && low > high
                {
                    self.warn(
                        span,
                        "this range is empty",
                        format!("to count down, write `reversed({high}..{low})`"),
                    );
                }
                let (left, right) = (self.expr(left), self.operand(*operator, right));
                self.binary(*operator, left, right, span)
            }
            Kind::And(all) => Typed::new(
                ExprKind::And(all.iter().map(|e| self.condition(e)).collect()),
                Ty::Bool,
                span,
            ),
            Kind::Or(all) => Typed::new(
                ExprKind::Or(all.iter().map(|e| self.condition(e)).collect()),
                Ty::Bool,
                span,
            ),
            Kind::IfElse(parts) => {
                let (condition, yes, no) =
                    (self.condition(&parts[0]), self.expr(&parts[1]), self.expr(&parts[2]));
                let ty = self.unify(&yes.ty, &no.ty, false, no.expr.span);
                Typed::new(ExprKind::IfElse([condition, yes.expr, no.expr].into()), ty, span)
            }
            Kind::Compare(first, links) => {
                Typed { expr: self.compare(first, links, span), ty: Ty::Bool }
            }
            Kind::Tuple(items) => {
                let (exprs, types): (Vec<_>, _) =
                    items.iter().map(|item| self.expr(item)).map(|t| (t.expr, t.ty)).unzip();
                Typed::apply(Function::MakeTuple, exprs, Ty::Tuple(types), span)
            }
            Kind::List(items) => self.collection(Function::MakeList, items, span),
            Kind::Set(items) => self.collection(Function::MakeSet, items, span),
            Kind::Dict(_) | Kind::Comprehension(Brackets::Dict, ..) => self.fail(
                span,
                "`{key: value}` only sets a table, or is compared with one",
                "declare a table, as in `given name[Key]: int = {...}`",
            ),
            Kind::Comprehension(brackets, element, clauses) => {
                self.comprehension(*brackets, element, clauses, span)
            }
            Kind::Slice(list, bounds) => self.slice(list, bounds, span),
            Kind::Call(name, arguments) => self.call(name, arguments, span),
            Kind::Method(receiver, name, arguments) => self.method(receiver, name, arguments, span),
            Kind::Optional(_) => self.fail(
                span,
                "`?` belongs in a declaration",
                "to choose a value, write `a if condition else b`",
            ),
            Kind::OneOf(_) | Kind::Weighted(_) => self.fail(
                span,
                "`one of` only gives a state variable's initial values",
                "to test a value, write `x in [a, b]`",
            ),
        }
    }

    /// A name that is not a table.
    pub(super) fn name(&mut self, name: &str, span: Span) -> Typed {
        if let Some(local) = self.scope.find(name) {
            return Typed::new(ExprKind::Local(local.id), local.ty.clone(), span);
        }
        match self.resolve(name, span) {
            Some(Meaning::Type(ty)) => {
                Typed::new(ExprKind::Members(ty), Ty::List(Ty::Member(ty).into()), span)
            }
            Some(Meaning::Def(..)) => self.call(
                &ast::Name { text: name.to_owned(), span },
                &ast::Arguments::default(),
                span,
            ),
            Some(Meaning::Operator) => self.operator_as_value(name, span),
            Some(_) => self.unknown(span),
            None => self.object(name, span).unwrap_or_else(|| self.unknown_name(name, false, span)),
        }
    }

    pub(super) fn operator_as_value(&mut self, name: &str, span: Span) -> Typed {
        let help = "operators cannot be called or tested; \
            share a condition with `def`, or forbid steps with `illegal a() then b()`";
        self.fail(span, format!("`{name}` is an operator, not a value"), help)
    }

    fn unknown_name(&mut self, name: &str, quoted: bool, span: Span) -> Typed {
        if self.has_errors_enough() {
            return self.unknown(span);
        }
        let broken = |setting: &(usize, &ast::Setting)| matches!(setting.1.value.kind, Kind::Error);
        let is_type = |name: &str| {
            self.declarations.get(name).is_some_and(|d| matches!(d.item, ast::Item::Type(..)))
        };
        let lost_type = self.items().any(|(_, item)| matches!(item, ast::Item::LostObjects))
            || self.settings.iter().any(|(name, all)| is_type(name) && all.iter().any(broken));
        let has_comma = |word: &str| (0..word.len()).any(|at| is_comma_in_number(word, at));
        let locals = self.scope.locals.iter().map(|local| local.name.as_str());
        let known = locals
            .chain(self.declarations.keys().copied())
            .chain(self.model.objects.iter().map(String::as_str))
            .filter(|other| *other != name);
        let help = match (name, closest(name, known.chain(["True", "False", "None"]))) {
            _ if self.scope.ended.iter().any(|ended| ended == name) => {
                "a `let` ends with its block: \
                write the `let` before the block, and assign inside it"
                    .into()
            }
            _ if self.is_lost(name) => return self.unknown(span),
            _ if self.declares_sensor(name) => {
                "only a controller's `when` reads a sensor; to share its expression, use a `def`"
                    .into()
            }
            ("null" | "nil", _) => "write `None`".into(),
            _ if lost_type && quoted => return self.unknown(span),
            (_, Some(other)) => format!("did you mean `{other}`?"),
            // The name may well have been in a type that did not parse.
            _ if lost_type => return self.unknown(span),
            _ if quoted && name.split(' ').next().is_some_and(has_comma) => COMMA_IN_NUMBER.into(),
            _ if quoted => "there are no strings: a quoted name must be listed in a type".into(),
            _ if self.resolving.last().is_some_and(|name| is_type(name)) => {
                "a type is a list, `[a, b]`, or a range, `1..n`".into()
            }
            _ if self.unit(name).is_some() => {
                format!("declare it; as a unit it needs a number, as in `1 {name}`")
            }
            _ => "declare it, list it in a type, or bind it with `let` or `for`".to_owned(),
        };
        self.fail(span, format!("there is nothing called `{name}`"), help)
    }

    /// A list or set written out.
    pub(super) fn collection(
        &mut self,
        function: Function,
        items: &[ast::Expr],
        span: Span,
    ) -> Typed {
        self.collection_as(function, items, &Ty::Unknown, span)
    }

    fn collection_as(
        &mut self,
        function: Function,
        items: &[ast::Expr],
        wanted: &Ty,
        span: Span,
    ) -> Typed {
        let mut element = Ty::Unknown;
        let mut check = |item: &ast::Expr| {
            let item = self.expr_as(item, wanted);
            element = self.unify(&element, &item.ty, false, item.expr.span);
            item.expr
        };
        let exprs: Vec<Expr> = items.iter().map(&mut check).collect();
        let ty = if function == Function::MakeSet {
            Ty::Set(element.into())
        } else {
            Ty::List(element.into())
        };
        Typed::apply(function, exprs, ty, span)
    }

    pub(super) fn index(&mut self, list: Typed, index: &ast::Expr) -> Typed {
        let span = Span { end: index.span.end + 1, ..list.expr.span };
        let position = self.expr_as(index, &Ty::pure()).expr;
        let ty = match (self.shape(&list.ty), literal_integer(index)) {
            (Ty::List(element), _) => *element,
            (Ty::Unknown, _) => Ty::Unknown,
            (Ty::Tuple(parts), Some(at)) => {
                match parts.get(if at < 0 { at + parts.len() as i64 } else { at } as usize) {
                    Some(part) => part.clone(),
                    None => {
                        return self.fail(
                            index.span,
                            format!("this tuple has {} parts", parts.len()),
                            "count from 0",
                        );
                    }
                }
            }
            (Ty::Tuple(_), None) => self.elements(list.clone()).ty,
            (Ty::Set(_), _) => {
                return self.fail(
                    span,
                    "a set has no positions",
                    "test with `x in s`, or index `list(s)`",
                );
            }
            _ => {
                return self.fail(
                    span,
                    format!("{} cannot be indexed", self.describe(&list.ty)),
                    "remove the extra index",
                );
            }
        };
        Typed::apply(Function::Index, [list.expr, position], ty, span)
    }

    fn slice(
        &mut self,
        list: &ast::Expr,
        [start, stop, step]: &[Option<ast::Expr>; 3],
        span: Span,
    ) -> Typed {
        let list = self.expr_as(list, &Ty::List(Ty::Unknown.into()));
        let mut bound = |bound: &Option<ast::Expr>| match bound {
            Some(bound) => self.expr_as(bound, &Ty::pure().optional()).expr,
            None => Expr::constant(Value::None, span),
        };
        let (start, stop) = (bound(start), bound(stop));
        match step.as_ref().map_or(Some(1), |step| i32::try_from(literal_integer(step)?).ok()) {
            None | Some(0) => self.fail(
                span,
                "the step of a slice must be a whole number other than 0, written out",
                "use `range(start, stop, step)`",
            ),
            Some(step) => Typed::apply(
                Function::Slice(step),
                [list.expr, start, stop],
                self.shape(&list.ty),
                span,
            ),
        }
    }
}

pub fn literal_integer(expr: &ast::Expr) -> Option<i64> {
    match &expr.kind {
        Kind::Literal(Value::Number(number)) => number.to_integer(),
        Kind::Negate(inner) => literal_integer(inner).map(|number| -number),
        _ => None,
    }
}
