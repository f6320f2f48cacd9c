//! Local names, and the errors of the declaration being checked.

use polya_base::{Diagnostic, Span};
use polya_model::{Expr, ExprKind, LocalId, Pattern};

use super::{Checker, Ty};
use crate::ast::{self, Kind};

#[derive(Default)]
pub struct Scope {
    /// The names in sight, innermost last.
    pub locals: Vec<Local>,
    /// Names whose block has ended, to explain a use after it.
    pub ended: Vec<String>,
    slots: usize,
    /// Whether an expression may `pop` here.
    pub effects: bool,
    /// Whether this is inside a comparison of whole tables.
    pub comparing: bool,
    /// Whether this is inside a `by`, where the lower space's objects may be named.
    pub handing_down: bool,
    /// Whether this is a controller's condition, where a sensor's name means its reading.
    pub sensing: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// Counts errors and uses of things without a value. What adds to it cannot be evaluated.
    pub gaps: usize,
}

pub struct Local {
    pub name: String,
    pub id: LocalId,
    pub ty: Ty,
    pub assignable: bool,
    /// Was given a list or set straight from the state, which Python would share, not copy.
    pub copied: bool,
}

/// A moment in checking.
#[derive(Clone, Copy)]
pub struct Mark {
    slots: usize,
    gaps: usize,
    diagnostics: usize,
}

impl Mark {
    /// Where `expr` uses a local that was bound before this moment.
    pub fn outer_local(self, expr: &Expr) -> Option<Span> {
        expr.walk()
            .find(|e| matches!(e.kind, ExprKind::Local(local) if local.index() < self.slots))
            .map(|e| e.span)
    }
}

impl Scope {
    pub fn mark(&self) -> Mark {
        Mark { slots: self.slots, gaps: self.gaps, diagnostics: self.diagnostics.len() }
    }

    pub fn sound_since(&self, mark: Mark) -> bool {
        self.gaps == mark.gaps
    }

    pub fn find(&mut self, name: &str) -> Option<&mut Local> {
        self.locals.iter_mut().rev().find(|local| local.name == name)
    }

    pub fn bind(&mut self, name: &str, ty: Ty, assignable: bool) -> LocalId {
        let id = LocalId::new(self.slots);
        self.slots += 1;
        self.locals.push(Local { name: name.to_owned(), id, ty, assignable, copied: false });
        id
    }
}

impl Checker<'_> {
    /// Checks something that sees no locals, and says whether it can be evaluated.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let outer = std::mem::take(&mut self.scope);
        let result = polya_base::deep(|| check(self));
        let inner = std::mem::replace(&mut self.scope, outer);
        self.diagnostics.extend(inner.diagnostics);
        self.incomplete |= inner.gaps > 0;
        (result, inner.gaps == 0)
    }

    /// Checks something whose new names end with it.
    pub(super) fn nested<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.locals.len();
        let result = polya_base::deep(|| check(self));
        let ended = self.scope.locals.split_off(outer);
        self.scope
            .ended
            .extend(ended.into_iter().filter(|local| local.assignable).map(|local| local.name));
        result
    }

    /// Tries one reading of an expression, and forgets it if it has errors.
    pub(super) fn attempt<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let (mark, written) = (self.scope.mark(), self.units.written.len());
        let result = check(self);
        if !self.scope.diagnostics[mark.diagnostics..].iter().any(Diagnostic::is_error) {
            return Some(result);
        }
        self.scope.diagnostics.truncate(mark.diagnostics);
        self.units.written.truncate(written);
        self.scope.gaps = mark.gaps;
        None
    }

    /// Binds the names of `pattern` to the parts of a value of type `ty`.
    pub(super) fn pattern(&mut self, pattern: &ast::Expr, ty: &Ty, assignable: bool) -> Pattern {
        match &pattern.kind {
            Kind::Name(name) => {
                Pattern::Name(self.scope.bind(name, ty.clone(), assignable), name.clone())
            }
            Kind::Tuple(parts) => {
                let types = self.unpacked(ty, parts.len(), pattern.span);
                Pattern::Tuple(
                    parts
                        .iter()
                        .zip(&types)
                        .map(|(part, ty)| self.pattern(part, ty, assignable))
                        .collect(),
                )
            }
            _ => {
                self.error(
                    pattern.span,
                    "expected a name",
                    "write a name, or names with commas between them",
                );
                Pattern::Tuple(Vec::new())
            }
        }
    }

    /// The types of the `count` parts that a value of type `ty` unpacks into.
    pub(super) fn unpacked(&mut self, ty: &Ty, count: usize, span: Span) -> Vec<Ty> {
        match self.shape(ty) {
            Ty::Tuple(parts) if parts.len() == count => return parts,
            Ty::List(element) => return vec![*element; count],
            Ty::Unknown => {}
            _ => {
                let message = format!("cannot unpack {} into {count} parts", self.describe(ty));
                self.error(
                    span,
                    message,
                    "use as many names as the tuple has parts; \
                    nest loops as `for a in T for b in T`",
                );
            }
        }
        vec![Ty::Unknown; count]
    }
}
