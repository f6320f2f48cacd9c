//! Reading and writing tables and lists by index.

use polya_base::{Span, count, limits};
use polya_model::{Expr, ExprKind, Function, Place, Root, Signature, Style, TypeId, Value};

use super::declare::{Meaning, Table};
use super::{Checker, Ty, Typed};
use crate::ast::{self, Item, Kind};

pub enum Access {
    Value(Typed),
    Table(Part),
}

/// A table with its first keys, perhaps none, given. The Model has no such value, so every use
/// of one is spelled out entry by entry.
pub struct Part {
    pub table: Table,
    pub keys: Vec<Expr>,
    /// The types of the keys not yet given.
    pub rest: Vec<TypeId>,
    pub entry: Ty,
    pub span: Span,
}

impl Checker<'_> {
    pub(super) fn signature(&self, table: Table) -> &Signature {
        match table {
            Table::Given(id) => &self.model[id].signature,
            Table::State(id) => &self.model[id].signature,
        }
    }

    /// The table, or row of one, that `expr` names, if it does.
    pub(super) fn table_part(&mut self, expr: &ast::Expr) -> Option<Part> {
        let (root, indices) = expr.indexed();
        let name = root.name().filter(|name| self.scope.find(name).is_none())?;
        let (Item::Given(table) | Item::State(table)) = self.declarations.get(name)?.item else {
            return None;
        };
        let written = match indices[..] {
            [ast::Expr { kind: Kind::Tuple(parts), .. }] => parts.len(),
            _ => indices.len(),
        };
        if written >= table.keys.len() {
            return None;
        }
        // An index may yet turn out to be a tuple that stands for several keys.
        match self.attempt(|checker| checker.access(expr))? {
            Access::Table(part) => Some(part),
            Access::Value(_) => None,
        }
    }

    pub(super) fn access(&mut self, expr: &ast::Expr) -> Access {
        let (root, indices) = expr.indexed();
        let mut indices = &indices[..];
        let name = root.name();
        let meaning = name
            .filter(|name| self.scope.find(name).is_none())
            .and_then(|name| self.resolve(name, root.span));
        let mut value = match (name, meaning) {
            (None, _) => self.expr(root),
            (Some(name), Some(Meaning::Table(table, entry))) => {
                let types: Vec<TypeId> = self.signature(table).key_types().collect();
                let keys = self.keys(&types, &mut indices);
                let part = Part {
                    table,
                    rest: types[keys.len()..].to_vec(),
                    keys,
                    entry,
                    span: expr.span,
                };
                if !part.rest.is_empty() {
                    return Access::Table(part);
                }
                let is_simple =
                    matches!(self.shape(&part.entry), Ty::Bool | Ty::Number(_) | Ty::Object);
                if let Some(extra) = indices.first().filter(|_| is_simple) {
                    let message = format!("`{name}` takes {}", count(types.len() as u64, "key"));
                    return Access::Value(self.fail(
                        extra.span,
                        message,
                        "remove the extra index, or add a key to the declaration",
                    ));
                }
                self.entry(&part, &[])
            }
            (Some(name), _) => self.name(name, root.span),
        };
        for index in indices {
            value = self.index(value, index);
        }
        Access::Value(value)
    }

    /// Takes as many keys of these types as `indices` begins with.
    pub(super) fn keys(&mut self, types: &[TypeId], indices: &mut &[&ast::Expr]) -> Vec<Expr> {
        let mut keys = Vec::new();
        while let (Some((index, rest)), wanted @ [first, ..]) =
            (indices.split_first(), &types[keys.len()..])
        {
            *indices = rest;
            let takes_tuple = matches!(self.shape(&Ty::Member(*first)), Ty::Tuple(_));
            match &index.kind {
                Kind::Tuple(parts)
                    if parts.len() <= wanted.len()
                        && (!takes_tuple || parts.len() == wanted.len()) =>
                {
                    keys.extend(
                        parts
                            .iter()
                            .zip(wanted)
                            .map(|(part, ty)| self.expr_as(part, &Ty::Member(*ty)).expr),
                    );
                }
                Kind::Tuple(_)
                    if !takes_tuple && self.shape(&Ty::Member(*first)) != Ty::Unknown =>
                {
                    let unknown = self.fail(
                        index.span,
                        "too many keys",
                        format!("this table takes {}", count(types.len() as u64, "key")),
                    );
                    keys.resize(types.len(), unknown.expr);
                }
                _ => {
                    let key = self.expr(index);
                    match self.shape(&key.ty) {
                        Ty::Tuple(parts)
                            if !takes_tuple && (2..=wanted.len()).contains(&parts.len()) =>
                        {
                            keys.extend(self.split_key(key.expr, parts, wanted));
                        }
                        // It may be a tuple that stands for all the keys.
                        Ty::Unknown if rest.is_empty() && self.scope.gaps > 0 => {
                            keys.resize(types.len(), key.expr)
                        }
                        _ => keys.push(self.convert(key, &Ty::Member(*first)).expr),
                    }
                }
            }
        }
        keys
    }

    /// One key for each part of a tuple.
    fn split_key(&mut self, mut tuple: Expr, parts: Vec<Ty>, wanted: &[TypeId]) -> Vec<Expr> {
        let span = tuple.span;
        // Each key holds a copy of the tuple's expression, so nesting doubles the size.
        if tuple.walk().nth(limits::UNROLLING).is_some() {
            tuple = self
                .fail(span, "this key is too deeply nested", "name its parts with `def` or `let`")
                .expr;
        }
        let key = |(at, (ty, wanted)): (usize, (Ty, &TypeId))| {
            let position = Expr::constant(Value::number(at), span);
            let part = Typed::apply(Function::Index, [tuple.clone(), position], ty, span);
            self.convert(part, &Ty::Member(*wanted)).expr
        };
        parts.into_iter().zip(wanted).enumerate().map(key).collect()
    }

    /// The entry of `part` at the remaining keys.
    pub(super) fn entry(&self, part: &Part, rest: &[Value]) -> Typed {
        let literal = |(value, ty): (&Value, &TypeId)| {
            Expr::new(ExprKind::Constant(value.clone(), self.model[*ty].measure.clone()), part.span)
        };
        let keys =
            part.keys.iter().cloned().chain(rest.iter().zip(&part.rest).map(literal)).collect();
        let kind = match part.table {
            Table::Given(id) => ExprKind::Given(id, keys),
            Table::State(id) => ExprKind::State(id, keys),
        };
        Typed::new(kind, part.entry.clone(), part.span)
    }

    pub(super) fn value_of(&mut self, access: Access) -> Typed {
        match access {
            Access::Value(typed) => typed,
            Access::Table(part) => {
                let signature = self.signature(part.table);
                let (name, ty) = (&signature.name, self.model.show_type(part.rest[0], Style::Code));
                let message = format!(
                    "`{name}` is a table, and needs {}",
                    count(signature.keys.len() as u64, "key")
                );
                let help = format!(
                    "name one entry, or go through them, as in `sum({name}[k] for k in {ty})`"
                );
                self.fail(part.span, message, help)
            }
        }
    }

    /// The place that a checked expression reads, if it may be assigned.
    pub(super) fn place(&mut self, typed: &Typed) -> Option<Place> {
        let (mut expr, mut path, span) = (&typed.expr, Vec::new(), typed.expr.span);
        while let ExprKind::Apply(Function::Index, parts) = &expr.kind {
            path.insert(0, parts[1].clone());
            expr = &parts[0];
        }
        let (root, mut ty) = match &expr.kind {
            ExprKind::State(id, keys) => {
                (Root::State(*id, keys.clone()), Ty::of(&self.model[*id].signature.domain))
            }
            ExprKind::Local(id) => {
                let local = self.scope.locals.iter().find(|local| local.id == *id)?;
                if !local.assignable {
                    let (message, help) = (
                        format!("`{}` cannot be changed", local.name),
                        format!("copy it first: `let new_{0} = {0}`", local.name),
                    );
                    self.error(span, message, help);
                    return None;
                }
                (Root::Local(*id), local.ty.clone())
            }
            ExprKind::Given(id, _) if self.model.world.draw(*id).is_some() => {
                let name = &self.model[*id].signature.name;
                let message = format!("`{name}` is drawn at every step, so it cannot be assigned");
                self.error(span, message, "copy it to a state variable");
                return None;
            }
            ExprKind::Given(id, _) => {
                let name = &self.model[*id].signature.name;
                self.error(
                    span,
                    format!("`{name}` is a given, so it never changes"),
                    "declare it with `state`",
                );
                return None;
            }
            ExprKind::Apply(Function::Slice(_), _) => {
                self.error(
                    span,
                    "a slice cannot be assigned",
                    "rebuild the list: `xs = new + xs[n:]`",
                );
                return None;
            }
            _ if typed.ty == Ty::Unknown && self.scope.gaps > 0 => return None,
            _ => {
                self.error(
                    span,
                    "this cannot be assigned",
                    "assign to a state variable, an entry of one, or a `let` name",
                );
                return None;
            }
        };
        for _ in &path {
            ty = match self.shape(&ty) {
                Ty::List(element) => *element,
                Ty::Tuple(_) => {
                    self.error(
                        span,
                        "a part of a tuple cannot be assigned",
                        "assign the whole tuple: `p = (p[0] + 1, p[1])`",
                    );
                    return None;
                }
                _ => Ty::Unknown,
            };
        }
        Some(Place { root, path, span })
    }
}
