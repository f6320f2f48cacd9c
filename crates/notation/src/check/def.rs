//! Definitions, and the rules that keep recursive ones meaningful.

use polya_base::Span;
use polya_model::{Clause, Def, DefId, Expr, ExprKind, Function, Gather, Value};

use super::declare::{Meaning, Resolution};
use super::{Checker, Ty};
use crate::ast::{self, Name};

/// Definitions are checked depth first, so Tarjan's algorithm finds their cycles on the way.
#[derive(Default)]
pub struct Recursion {
    /// Those being checked, and those that call back to them, in order.
    unfinished: Vec<DefId>,
    /// The first of them that the present definition leads to.
    earliest_called: Option<DefId>,
}

impl Recursion {
    pub fn note_call(&mut self, def: DefId) {
        if self.unfinished.binary_search(&def).is_ok() {
            self.earliest_called = Some(self.earliest_called.map_or(def, |other| other.min(def)));
        }
    }

    /// Where `expr` calls a definition that cannot be evaluated yet.
    pub fn unfinished_call(&self, expr: &Expr) -> Option<Span> {
        let unfinished = |expr: &&Expr| match expr.kind {
            ExprKind::Call(def, _) => self.unfinished.binary_search(&def).is_ok(),
            _ => false,
        };
        expr.walk().find(unfinished).map(|call| call.span)
    }
}

impl Checker<'_> {
    pub(super) fn def(
        &mut self,
        name: &Name,
        parameters: &[ast::Parameter],
        body: &ast::Expr,
    ) -> Meaning {
        let parameters = self.parameters(parameters);
        let id = DefId::new(self.model.defs.len());
        let placeholder = Expr::constant(Value::Bool(false), name.span);
        self.model.defs.push(Def {
            name: name.text.clone(),
            parameters,
            body: placeholder,
            stratum: Vec::new(),
        });
        // A call from inside the body is recursive, and only conditions may recurse.
        self.settle(&name.text, Resolution::Done(Meaning::Def(id, Ty::Unknown), true));
        let outer = self.recursion.earliest_called.take();
        self.recursion.unfinished.push(id);
        let body = self.expr(body);
        self.model.defs[id.index()].body = body.expr;
        let called = std::mem::replace(&mut self.recursion.earliest_called, outer);
        match called {
            Some(earlier) if earlier < id => self.recursion.note_call(earlier),
            _ => {
                let unfinished = &mut self.recursion.unfinished;
                let stratum = unfinished.split_off(unfinished.partition_point(|&other| other < id));
                if called.is_some() {
                    self.settle(
                        &name.text,
                        Resolution::Done(Meaning::Def(id, body.ty.clone()), true),
                    );
                    self.stratify(&stratum);
                }
            }
        }
        let only_recurses = body.ty == Ty::Unknown && !self.model[id].stratum.is_empty();
        Meaning::Def(id, if only_recurses { Ty::Bool } else { body.ty })
    }

    /// Completes definitions that all call each other.
    fn stratify(&mut self, stratum: &[DefId]) {
        for &id in stratum {
            self.check_recursive(id, stratum);
            self.model.defs[id.index()].stratum = stratum.to_vec();
        }
        for &id in stratum.iter().filter(|_| self.scope.gaps > 0) {
            let declaration = self.declarations.get_mut(self.model[id].name.as_str());
            if let Some(Resolution::Done(_, sound)) = declaration.map(|found| &mut found.state) {
                *sound = false;
            }
        }
    }

    fn check_recursive(&mut self, id: DefId, stratum: &[DefId]) {
        let def = self.model[id].clone();
        self.require_finite(&def.parameters);
        let state = &self.declarations[def.name.as_str()].state;
        if !matches!(state, Resolution::Done(Meaning::Def(_, Ty::Bool | Ty::Unknown), _)) {
            let message = format!("`{}` is recursive, but it is not a condition", def.name);
            return self.error(
                def.body.span,
                message,
                "only conditions may recurse; compute a number with `sum(...)` or a table",
            );
        }
        if let Some(span) = misplaced_call(&def.body, Some(true), stratum) {
            let help = "a recursive call may stand only under `and`, \
                `or`, `any` and `all`, and never negated";
            self.error(
                span,
                format!("`{}` has no clear meaning, as it depends on its own falsehood", def.name),
                help,
            );
        }
    }
}

/// A call into `stratum` that could make `expr` false by becoming true. `sign` says whether
/// `expr` counts for the definition, against it, or (`None`) either way.
fn misplaced_call(expr: &Expr, sign: Option<bool>, stratum: &[DefId]) -> Option<Span> {
    let flipped = sign.map(|sign| !sign);
    let children = expr.children().into_iter();
    let signed: Vec<(&Expr, Option<bool>)> = match &expr.kind {
        ExprKind::Call(def, _) if stratum.contains(def) && sign != Some(true) => {
            return Some(expr.span);
        }
        ExprKind::And(_) | ExprKind::Or(_) => children.map(|child| (child, sign)).collect(),
        ExprKind::Apply(Function::Not, _) => children.map(|child| (child, flipped)).collect(),
        ExprKind::IfElse(_) => children.zip([None, sign, sign]).collect(),
        ExprKind::Comprehension(inner) if matches!(inner.gather, Gather::Any | Gather::All) => {
            let filter = if matches!(inner.gather, Gather::Any) { sign } else { flipped };
            let clauses = inner
                .clauses
                .iter()
                .map(|clause| if matches!(clause, Clause::If(_)) { filter } else { None });
            children.zip(clauses.chain([sign])).collect()
        }
        _ => children.map(|child| (child, None)).collect(),
    };
    signed.into_iter().find_map(|(child, sign)| misplaced_call(child, sign, stratum))
}
