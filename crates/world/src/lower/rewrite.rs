//! Changes to expressions in place.

use polya_base::deep;
use polya_model::{Clause, Expr, ExprKind, Gather, Piece, Place, Root, Statement, Target, Value};

/// Visits every expression inside something, children first.
pub struct Rewriter<F>(pub F);

impl<F: FnMut(&mut ExprKind)> Rewriter<F> {
    pub fn expr(&mut self, expr: &mut Expr) {
        use ExprKind::*;
        deep(|| match &mut expr.kind {
            Constant(..) | Quantity(..) | Local(_) | Members(_) => {}
            Given(_, all) | State(_, all) | Call(_, all) | And(all) | Or(all) | Apply(_, all) => {
                self.each(all)
            }
            IfElse(parts) => self.each(&mut parts[..]),
            Compare(first, links) => {
                self.expr(first);
                links.iter_mut().for_each(|link| self.expr(&mut link.1));
            }
            Comprehension(inner) => {
                for Clause::For(_, expr) | Clause::If(expr) in &mut inner.clauses {
                    self.expr(expr);
                }
                self.expr(&mut inner.element);
                if let Gather::Next(Some(default)) = &mut inner.gather {
                    self.expr(default);
                }
            }
            Pop(place, index) => {
                self.place(place);
                self.expr(index);
            }
        });
        (self.0)(&mut expr.kind);
    }

    fn each(&mut self, all: &mut [Expr]) {
        all.iter_mut().for_each(|expr| self.expr(expr));
    }

    fn place(&mut self, place: &mut Place) {
        if let Root::State(_, keys) = &mut place.root {
            self.each(keys);
        }
        self.each(&mut place.path);
    }

    fn target(&mut self, target: &mut Target) {
        match target {
            Target::Place(place) => self.place(place),
            Target::Tuple(parts) => parts.iter_mut().for_each(|part| deep(|| self.target(part))),
        }
    }

    pub fn description(&mut self, pieces: &mut [Piece]) {
        for piece in pieces {
            if let Piece::Value(expr, _) = piece {
                self.expr(expr);
            }
        }
    }

    pub fn statements(&mut self, body: &mut [Statement]) {
        for statement in body {
            deep(|| match statement {
                Statement::Require(expr)
                | Statement::Let(_, expr)
                | Statement::Cost(expr)
                | Statement::Evaluate(expr) => self.expr(expr),
                Statement::Assign(target, value) => {
                    self.target(target);
                    self.expr(value);
                }
                Statement::Update(place, _, arguments) => {
                    self.place(place);
                    self.each(arguments);
                }
                Statement::If(condition, yes, no) => {
                    self.expr(condition);
                    self.statements(yes);
                    self.statements(no);
                }
                Statement::For(_, collection, body) => {
                    self.expr(collection);
                    self.statements(body);
                }
                Statement::Together(body) => self.statements(body),
            });
        }
    }
}

/// The expression with `arguments` in place of its first locals.
pub fn closed(expr: &Expr, arguments: &[Value], measures: &[polya_model::Measure]) -> Expr {
    let mut expr = expr.clone();
    let substitute = |kind: &mut ExprKind| {
        if let ExprKind::Local(local) = *kind
            && let Some(value) = arguments.get(local.index())
        {
            *kind = ExprKind::Constant(value.clone(), measures[local.index()].clone());
        }
    };
    Rewriter(substitute).expr(&mut expr);
    expr
}
