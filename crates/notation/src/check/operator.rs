//! Operators.

use polya_model::{Operator, OperatorId, Piece, Statement};
use rustc_hash::FxHashMap;

use super::{Checker, Ty};
use crate::ast::{self, Item};

pub type Operators<'a> = FxHashMap<&'a str, OperatorId>;

pub fn has_cost(body: &[Statement]) -> bool {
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
            self.scoped(|checker| checker.duration(operator));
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

    pub(super) fn operator(&mut self, operator: &ast::Operator) -> Operator {
        let parameters = self.parameters(&operator.parameters);
        self.require_finite(&parameters);
        self.scope.effects = true;
        let body = self.statements(&operator.body);
        self.scope.effects = false;
        let description = self.description(&operator.description);
        let by = self.implementation(operator);
        Operator {
            name: operator.name.text.clone(),
            parameters,
            description,
            body,
            by,
            span: operator.name.span,
        }
    }

    pub(super) fn description(&mut self, pieces: &[ast::Piece]) -> Vec<Piece> {
        let mut piece = |piece: &ast::Piece| match piece {
            ast::Piece::Text(text) => Piece::Text(text.clone()),
            ast::Piece::Value(expr) => {
                let typed = self.expr(expr);
                Piece::Value(typed.expr, self.measure(&typed.ty))
            }
        };
        pieces.iter().map(&mut piece).collect()
    }
}
