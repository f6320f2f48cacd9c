//! Binary operators: which function each stands for, and the dimension of its result.

use polya_base::{Number, Span};
use polya_model::{Dimension, Expr, ExprKind, Function, Value};

use super::{Checker, Ty, Typed};
use crate::ast::{self, Binary, Kind};

impl Checker<'_> {
    /// The dimension of something used as a number.
    pub(super) fn numeric(&mut self, typed: &Typed) -> Option<Dimension> {
        match self.shape(&typed.ty) {
            Ty::Number(dimension) => return dimension,
            Ty::Bool => return Some(Dimension::default()),
            Ty::Unknown => {}
            Ty::None if typed.is_local() => {}
            _ => self.mismatch(&Ty::pure(), &typed.ty, typed.expr.span),
        }
        None
    }

    /// The right operand. After `*` or `/`, a name that means nothing else may be a unit.
    pub(super) fn operand(&mut self, operator: Binary, expr: &ast::Expr) -> Typed {
        if !matches!(operator, Binary::Multiply | Binary::Divide) {
            return self.expr(expr);
        }
        match &expr.kind {
            Kind::Name(name) if self.is_only_a_unit(name) => {
                let unit = ast::Name { text: name.clone(), span: expr.span };
                self.quantity(Number::ONE, &unit, expr.span)
            }
            Kind::Binary(Binary::Power, base, power) if base.name().is_some() => {
                let (base, power) = (self.operand(operator, base), self.expr(power));
                self.binary(Binary::Power, base, power, expr.span)
            }
            _ => self.expr(expr),
        }
    }

    fn is_only_a_unit(&mut self, name: &str) -> bool {
        self.scope.find(name).is_none()
            && !self.declarations.contains_key(name)
            && self.unit(name).is_some()
    }

    /// The wider of two set types, if it covers the result, which then keeps that type's order.
    fn covering_set(&self, function: Function, left: &Typed, right: &Typed) -> Option<Ty> {
        let members = |set: &Typed| match self.shape(&set.ty) {
            Ty::Set(element) => match *element {
                Ty::Member(ty) => Some(&self.model[ty].members),
                _ => None,
            },
            _ => None,
        };
        let covers = |wide: &Typed, narrow: &Typed| {
            let Some(all) = members(wide) else { return false };
            let listed = |item: &Expr| match &item.kind {
                ExprKind::Constant(value, _) => all.contains(value),
                _ => false,
            };
            match &narrow.expr.kind {
                ExprKind::Apply(Function::MakeSet, items) if items.iter().all(listed) => true,
                _ => members(narrow).is_some_and(|some| some.is_subset(all)),
            }
        };
        let shrinks = matches!(function, Function::Difference | Function::Intersection);
        if shrinks && members(left).is_some() || covers(left, right) {
            Some(self.shape(&left.ty))
        } else {
            covers(right, left).then(|| self.shape(&right.ty))
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: Binary,
        left: Typed,
        right: Typed,
        span: Span,
    ) -> Typed {
        let shapes = (self.shape(&left.ty), self.shape(&right.ty));
        let either = |test: fn(&Ty) -> bool| test(&shapes.0) || test(&shapes.1);
        let (list, set) =
            (either(|ty| matches!(ty, Ty::List(_))), either(|ty| matches!(ty, Ty::Set(_))));
        let function = match operator {
            _ if !list && !set && either(|ty| matches!(ty, Ty::Tuple(_))) => {
                return self.fail(
                    span,
                    "tuples have no arithmetic",
                    "work part by part: `(p[0] + 1, p[1])`",
                );
            }
            Binary::Add if list => Function::Concat,
            Binary::Add if set => {
                return self.fail(
                    span,
                    "sets cannot be added",
                    "write `a | b` for their union, or `s.add(x)`",
                );
            }
            Binary::Subtract if set => Function::Difference,
            Binary::Subtract if list => {
                return self.fail(
                    span,
                    "lists cannot be subtracted",
                    "write `[x for x in a if x not in b]`",
                );
            }
            Binary::Multiply if list => {
                let (list, times) =
                    if matches!(shapes.0, Ty::List(_)) { (left, right) } else { (right, left) };
                let (times, ty) = (self.convert(times, &Ty::pure()), self.shape(&list.ty));
                return Typed::apply(Function::Repeat, [list.expr, times.expr], ty, span);
            }
            Binary::Or | Binary::And | Binary::Xor
                if either(|ty| !matches!(ty, Ty::Set(_) | Ty::Bool | Ty::Unknown)) =>
            {
                let help = match operator {
                    Binary::Xor => "write `**` for a power; `^` is for sets and conditions",
                    _ => "write `and` or `or` between conditions, and `set(...)` round a list",
                };
                return self.fail(
                    span,
                    format!("`{}` needs two sets or two conditions", operator.symbol()),
                    help,
                );
            }
            Binary::Or => Function::Union,
            Binary::And => Function::Intersection,
            Binary::Xor => Function::SymmetricDifference,
            _ => return self.arithmetic(operator, left, right, span),
        };
        let joined = self.unify(&shapes.0, &shapes.1, false, right.expr.span);
        let ty = self.covering_set(function, &left, &right).unwrap_or(joined);
        Typed::apply(function, [left.expr, right.expr], ty, span)
    }

    fn arithmetic(&mut self, operator: Binary, left: Typed, right: Typed, span: Span) -> Typed {
        let (a, b) = (self.numeric(&left), self.numeric(&right));
        let mut same =
            || self.unify(&Ty::Number(a.clone()), &Ty::Number(b.clone()), true, right.expr.span);
        let product =
            |power| Ty::Number(a.as_ref().zip(b.as_ref()).map(|(a, b)| a.times(b, power)));
        let (function, ty) = match operator {
            Binary::Add => (Function::Add, same()),
            Binary::Subtract => (Function::Subtract, same()),
            Binary::Modulo => (Function::Modulo, same()),
            // `volume // 2` would depend on the unit that volumes happen to be held in.
            Binary::FloorDivide => {
                same();
                (Function::FloorDivide, Ty::pure())
            }
            Binary::Multiply => (Function::Multiply, product(1)),
            Binary::Divide => (Function::Divide, product(-1)),
            Binary::Through => {
                self.unify(&Ty::pure(), &Ty::Number(a), true, left.expr.span);
                self.unify(&Ty::pure(), &Ty::Number(b), true, right.expr.span);
                (Function::Through, Ty::List(Ty::pure().into()))
            }
            _ => {
                self.unify(&Ty::pure(), &Ty::Number(b), true, right.expr.span);
                let power = if let ExprKind::Constant(Value::Number(power), _) = right.expr.kind {
                    power.to_integer()
                } else {
                    None
                };
                match (a.unwrap_or_default(), power) {
                    (base, Some(power)) => (
                        Function::Power,
                        Ty::Number(Some(Dimension::default().times(&base, power))),
                    ),
                    (base, None) if base.is_pure() => (Function::Power, Ty::pure()),
                    _ => {
                        return self.fail(
                            span,
                            "a quantity's power must be a whole number, written out",
                            "divide by the unit first",
                        );
                    }
                }
            }
        };
        Typed::apply(function, [left.expr, right.expr], ty, span)
    }
}
