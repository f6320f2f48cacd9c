//! Going through collections.

use polya_base::Span;
use polya_model::{Clause, Comprehension, Expr, ExprKind, Function, Gather};

use super::{Checker, Ty, Typed};
use crate::ast::{self, Brackets};

impl Checker<'_> {
    /// A collection in the order that it is gone through, with the type of its *elements*.
    pub(super) fn iterable(&mut self, expr: &ast::Expr) -> Typed {
        let typed = self.expr(expr);
        self.elements(typed)
    }

    pub(super) fn elements(&mut self, Typed { expr, ty }: Typed) -> Typed {
        let span = expr.span;
        match self.shape(&ty) {
            Ty::Unknown => Typed { expr, ty: Ty::Unknown },
            Ty::Set(element) => match *element {
                Ty::Member(ty) => Typed::apply(Function::InOrder(ty), [expr], *element, span),
                ty => Typed { expr, ty },
            },
            Ty::List(element) => Typed { expr, ty: *element },
            Ty::Tuple(parts) => Typed {
                expr,
                ty: parts.iter().fold(Ty::Unknown, |all, part| self.unify(&all, part, false, span)),
            },
            other => {
                let help = if matches!(other, Ty::Number(_)) {
                    "write `range(n)` or `1..n`"
                } else {
                    "use a type, a list, a set or a range"
                };
                self.fail(
                    span,
                    format!("expected a collection, found {}", self.describe(&ty)),
                    help,
                )
            }
        }
    }

    pub(super) fn comprehension(
        &mut self,
        brackets: Brackets,
        element: &ast::Expr,
        clauses: &[ast::Clause],
        span: Span,
    ) -> Typed {
        let Typed { expr, ty } = self.gather(Gather::List, element, clauses, span);
        match brackets {
            Brackets::Set => Typed::apply(Function::ToSet, [expr], Ty::Set(ty.into()), span),
            _ => Typed { expr, ty: Ty::List(ty.into()) },
        }
    }

    /// A comprehension, with the type of its element.
    pub(super) fn gather(
        &mut self,
        gather: Gather,
        element: &ast::Expr,
        clauses: &[ast::Clause],
        span: Span,
    ) -> Typed {
        self.nested(|checker| {
            let mut clause = |clause: &ast::Clause| match clause {
                ast::Clause::If(condition) => Clause::If(checker.condition(condition)),
                ast::Clause::For(pattern, collection) => {
                    let collection = checker.iterable(collection);
                    Clause::For(checker.pattern(pattern, &collection.ty, false), collection.expr)
                }
            };
            let clauses = clauses.iter().map(&mut clause).collect();
            let Typed { expr: element, ty } = match gather {
                Gather::Any | Gather::All => {
                    Typed { expr: checker.condition(element), ty: Ty::Bool }
                }
                _ => checker.expr(element),
            };
            Typed {
                expr: Expr::new(
                    ExprKind::Comprehension(Comprehension { gather, element, clauses }.into()),
                    span,
                ),
                ty,
            }
        })
    }
}
