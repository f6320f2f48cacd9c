//! Definitions, and the rules that keep recursive ones meaningful.

use polya_base::Span;
use polya_model::{Clause, Def, DefId, Expr, ExprKind, Function, Gather, Value};
use rustc_hash::FxHashSet;

use super::declare::{Meaning, Resolution};
use super::{Checker, Ty};
use crate::ast::{self, Item, Name};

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
        let body = self.expr(body);
        self.model.defs[id.index()].body = body.expr;
        let caller = self.resolving.iter().rev().nth(1);
        if !caller.is_some_and(|caller| matches!(self.declarations[caller].item, Item::Def(..))) {
            self.settle(&name.text, Resolution::Done(Meaning::Def(id, body.ty.clone()), true));
            self.stratify(id);
        }
        let ty = if self.model[id].stratum.is_empty() { body.ty } else { Ty::Bool };
        Meaning::Def(id, ty)
    }

    /// Finds the recursion among the definitions from `first` on, which are now all checked.
    fn stratify(&mut self, first: DefId) {
        let ids: Vec<DefId> = (first.index()..self.model.defs.len()).map(DefId::new).collect();
        let calls = |id: DefId| {
            self.model[id]
                .body
                .walk()
                .filter_map(|e| if let ExprKind::Call(def, _) = e.kind { Some(def) } else { None })
        };
        let reached = |&id: &DefId| {
            let (mut seen, mut pending) = (FxHashSet::default(), vec![id]);
            while let Some(next) = pending.pop() {
                pending.extend(calls(next).filter(|&def| def >= first && seen.insert(def)));
            }
            seen
        };
        let reach: Vec<_> = ids.iter().map(reached).collect();
        let reaches = |from: DefId, to: DefId| reach[from.index() - first.index()].contains(&to);
        for &id in &ids {
            let stratum: Vec<DefId> = ids
                .iter()
                .copied()
                .filter(|&other| reaches(id, other) && reaches(other, id))
                .collect();
            if !stratum.is_empty() {
                self.check_recursive(id, &stratum);
            }
            self.model.defs[id.index()].stratum = stratum;
        }
        if self.scope.gaps > 0 {
            for id in ids {
                if let Some(Resolution::Done(_, sound)) =
                    self.declarations.get_mut(self.model[id].name.as_str()).map(|d| &mut d.state)
                {
                    *sound = false;
                }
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
            let help = "a recursive call may stand only under `and`, `or`, `any` and `all`, and never negated";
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
