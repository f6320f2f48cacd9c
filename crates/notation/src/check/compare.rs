//! Comparisons.

use polya_base::Span;
use polya_model::{Comparison, Expr, ExprKind, Function, Value};

use super::place::Part;
use super::{Checker, Ty, Typed};
use crate::ast::{self, Binary, Kind};

impl Checker<'_> {
    pub(super) fn compare(
        &mut self,
        first: &ast::Expr,
        links: &[(Comparison, ast::Expr)],
        span: Span,
    ) -> Expr {
        let [(comparison, second)] = links else { return self.chain(first, links, span) };
        let special = match (comparison, &second.kind) {
            (Comparison::Equal | Comparison::NotEqual, _) => {
                self.whole_tables(first, *comparison, second, span)
            }
            (Comparison::In | Comparison::NotIn, Kind::Binary(Binary::Through, low, high)) => {
                Some(self.interval(first, low, high, span))
            }
            _ => None,
        };
        match (special, comparison) {
            (None, _) => self.chain(first, links, span),
            (Some(expr), Comparison::NotEqual | Comparison::NotIn) => {
                Expr::apply(Function::Not, [expr], span)
            }
            (Some(expr), _) => expr,
        }
    }

    /// That the two sides are equal, if one is a table. Such comparisons do not nest, since
    /// each reads its sides more than once.
    fn whole_tables(
        &mut self,
        a: &ast::Expr,
        comparison: Comparison,
        b: &ast::Expr,
        span: Span,
    ) -> Option<Expr> {
        if std::mem::replace(&mut self.scope.comparing, true) {
            return None;
        }
        let sides = [(a, b), (b, a)]
            .into_iter()
            .find_map(|(table, other)| Some((self.table_part(table)?, other)));
        let equal = sides.map(|(part, other)| self.table_equals(&part, comparison, other, span));
        self.scope.comparing = false;
        equal
    }

    fn table_equals(
        &mut self,
        part: &Part,
        comparison: Comparison,
        other: &ast::Expr,
        span: Span,
    ) -> Expr {
        let spread = self.spread(other, &part.rest, &part.entry);
        let no_true_keys = part.entry == Ty::Bool && matches!(other.kind, Kind::Set(_));
        if comparison == Comparison::NotEqual
            && spread.entries.is_empty()
            && spread.others.is_some()
            && !no_true_keys
        {
            let name = &self.signature(part.table).name;
            let (message, help) = (
                format!("`{name}` is a table, so this could mean some entry or every entry"),
                format!(
                    "name one entry, or write `any({name}[k] != ... for k in ...)` or `all(...)`"
                ),
            );
            self.error(span, message, help);
        }
        let equal = |(entry, value): (Typed, Expr)| {
            Expr::new(ExprKind::Compare(entry.expr.into(), vec![(Comparison::Equal, value)]), span)
        };
        Expr::new(
            ExprKind::And(self.paired(part, spread, other.span).into_iter().map(equal).collect()),
            span,
        )
    }

    /// `value in low..high`, which also holds between the whole numbers.
    fn interval(
        &mut self,
        value: &ast::Expr,
        low: &ast::Expr,
        high: &ast::Expr,
        span: Span,
    ) -> Expr {
        let value = self.expr(value);
        let ty = Ty::Number(self.numeric(&value));
        let (low, high) = (self.expr_as(low, &ty).expr, self.expr_as(high, &ty).expr);
        let links = vec![(Comparison::LessEqual, value.expr), (Comparison::LessEqual, high)];
        Expr::new(ExprKind::Compare(low.into(), links), span)
    }

    fn chain(&mut self, first: &ast::Expr, links: &[(Comparison, ast::Expr)], span: Span) -> Expr {
        let mut left = self.expr(first);
        let first = Box::new(left.expr.clone());
        let mut checked = Vec::new();
        for (comparison, right) in links {
            let right = self.expr(right);
            match comparison {
                Comparison::In | Comparison::NotIn => {
                    let element = self.elements(right.clone()).ty;
                    self.unify(&element, &left.ty, true, left.expr.span);
                }
                Comparison::Equal | Comparison::NotEqual => {
                    self.unify(&left.ty, &right.ty, true, right.expr.span);
                    self.note_never_none(&left, &right.expr);
                }
                _ => {
                    let ty = self.unify(&left.ty, &right.ty, true, right.expr.span);
                    if !matches!(self.shape(&ty), Ty::Set(_)) {
                        self.require_order(&ty, span);
                    }
                }
            }
            checked.push((*comparison, right.expr.clone()));
            left = right;
        }
        Expr::new(ExprKind::Compare(first, checked), span)
    }

    /// A table that marks "nothing" with 0 would pass every `is not None`.
    fn note_never_none(&mut self, value: &Typed, other: &Expr) {
        let name = match value.expr.kind {
            ExprKind::Given(id, _) => &self.model[id].signature.name,
            ExprKind::State(id, _) => &self.model[id].signature.name,
            _ => return,
        };
        if matches!(other.kind, ExprKind::Constant(Value::None, _))
            && self.scope.gaps == 0
            && !matches!(value.ty, Ty::Optional(_))
        {
            self.warn(
                value.expr.span,
                format!("`{name}` is never None"),
                "put `?` after its declared type, or test for the value that stands for nothing",
            );
        }
    }

    /// Python would order names by their spelling, and a reader by their declaration: so neither.
    pub(super) fn require_order(&mut self, ty: &Ty, span: Span) {
        match self.shape(ty) {
            Ty::Object => {
                let name =
                    if let Ty::Member(id) = ty { self.model[*id].name.clone() } else { None };
                let help = format!(
                    "compare `{}.index(x)` for the order of declaration, \
                     or a given such as `size[x]`",
                    name.as_deref().unwrap_or("T")
                );
                self.error(span, "names are not ordered", help);
            }
            Ty::Set(_) | Ty::None => self.error(
                span,
                format!("{} has no order here", self.describe(ty)),
                "compare numbers instead",
            ),
            Ty::List(element) => self.require_order(&element, span),
            Ty::Tuple(parts) => parts.iter().for_each(|part| self.require_order(part, span)),
            _ => {}
        }
    }
}
