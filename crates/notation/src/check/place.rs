//! Reading and writing tables and lists by index.

use polya_base::{Span, count};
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

    /// Whether `expr` could be a table, or a row of one.
    pub(super) fn names_table(&mut self, expr: &ast::Expr) -> bool {
        let (root, indices) = expr.indexed();
        let Some(name) = root.name().filter(|name| self.scope.find(name).is_none()) else {
            return false;
        };
        let item = self.declarations.get(name).map(|declaration| declaration.item);
        matches!(item, Some(Item::Given(table) | Item::State(table)) if table.keys.len() > indices.len())
            && !indices.iter().any(|index| {
                matches!(&index.kind, Kind::Tuple(parts) if parts.len() > 1)
                    && indices.len() == 1
                    && self.fills(item, index)
            })
    }

    fn fills(&self, item: Option<&Item>, index: &ast::Expr) -> bool {
        matches!((item, &index.kind), (Some(Item::Given(table) | Item::State(table)), Kind::Tuple(parts)) if parts.len() >= table.keys.len())
    }

    pub(super) fn access(&mut self, expr: &ast::Expr) -> Access {
        let (root, indices) = expr.indexed();
        let mut indices = &indices[..];
        let mut value = match root.name() {
            None => self.expr(root),
            Some(name) => match self
                .scope
                .find(name)
                .is_none()
                .then(|| self.resolve(name, root.span))
                .flatten()
            {
                Some(Meaning::Table(table, entry)) => {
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
                    if let ([index, ..], false) = (
                        indices,
                        matches!(
                            self.shape(&part.entry),
                            Ty::List(_) | Ty::Tuple(_) | Ty::Set(_) | Ty::Unknown
                        ),
                    ) {
                        let message =
                            format!("`{name}` takes {}", count(types.len() as u64, "key"));
                        return Access::Value(self.fail(
                            index.span,
                            message,
                            "remove the extra index, or add a key to the declaration",
                        ));
                    }
                    self.entry(&part, &[])
                }
                _ => self.name(name, root.span),
            },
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
                            for (at, (ty, wanted)) in parts.into_iter().zip(wanted).enumerate() {
                                let position = Expr::constant(Value::number(at), index.span);
                                let part = Typed::apply(
                                    Function::Index,
                                    [key.expr.clone(), position],
                                    ty,
                                    index.span,
                                );
                                keys.push(self.convert(part, &Ty::Member(*wanted)).expr);
                            }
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
            _ if typed.ty == Ty::Unknown => return None,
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

    pub(super) fn pop(
        &mut self,
        receiver: &ast::Expr,
        index: Option<&ast::Expr>,
        span: Span,
    ) -> Typed {
        if !self.scope.effects {
            return self.fail(
                span,
                "`pop` changes its list, which cannot happen here",
                "read the last element with `[-1]`",
            );
        }
        let list = self.expr(receiver);
        let element = match self.shape(&list.ty) {
            Ty::List(element) => *element,
            Ty::Unknown => Ty::Unknown,
            _ => {
                return self.fail(
                    span,
                    "only a list has an element to `pop`",
                    "take a named element out of a set with `remove(x)`",
                );
            }
        };
        let index = index.map_or(Expr::constant(Value::number(-1), span), |index| {
            self.expr_as(index, &Ty::pure()).expr
        });
        match self.place(&list) {
            Some(place) => {
                self.note_mutation(&place);
                Typed::new(ExprKind::Pop(place.into(), index.into()), element, span)
            }
            None => self.unknown(span),
        }
    }

    /// Warns where Python would change the state through a second name for a list.
    pub(super) fn note_mutation(&mut self, place: &Place) {
        if let Root::Local(id) = place.root
            && let Some(local) =
                self.scope.locals.iter().find(|local| local.id == id && local.copied)
        {
            let message = format!("`{}` is a copy, so this does not change the state", local.name);
            self.warn(place.span, message, "change the state variable itself, or assign the copy back; `list(...)` says that a copy is meant");
        }
    }
}
