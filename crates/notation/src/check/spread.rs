//! The ways to write a whole table, each spread out into entries.

use polya_base::{Span, count, limits};
use polya_model::{Expr, ExprKind, Style, TypeId, Value};
use rustc_hash::FxHashSet;

use super::expr::literal_integer;
use super::place::Part;
use super::{Checker, Ty, Typed};
use crate::ast::{self, Brackets, Kind};

/// A value for some keys, and perhaps one for all the others.
#[derive(Default)]
pub struct Spread {
    pub entries: Vec<(Vec<Value>, Typed)>,
    pub others: Option<Typed>,
}

impl Checker<'_> {
    /// Reads `expr` as a table with these key types, whose entries have type `entry`.
    pub(super) fn spread(&mut self, expr: &ast::Expr, keys: &[TypeId], entry: &Ty) -> Spread {
        let span = expr.span;
        let whole = |checker: &mut Self| Spread {
            entries: Vec::new(),
            others: Some(checker.expr_as(expr, entry)),
        };
        if keys.is_empty() {
            return whole(self);
        }
        if let Some(part) = self.table_part(expr) {
            return self.copy(&part, keys, entry);
        }
        let mut spread = Spread::default();
        match &expr.kind {
            Kind::Dict(pairs) => {
                for (key, value) in pairs {
                    let (key, taken) = self.fixed_keys(keys, &[key]);
                    let inner = self.spread(value, &keys[taken..], entry);
                    self.insert(&mut spread, key, inner, &keys[taken..], span);
                }
            }
            Kind::Comprehension(Brackets::Dict, pair, clauses) => {
                let (pairs, ty) = self.constant(|checker| {
                    checker.gather(polya_model::Gather::List, pair, clauses, span)
                });
                let types = self.unpacked(&ty, 2, span);
                for pair in pairs
                    .as_ref()
                    .and_then(Value::items)
                    .unwrap_or_default()
                    .iter()
                    .filter_map(Value::items)
                {
                    let key = self.key_values(&pair[0], keys, span);
                    let rest = &keys[key.as_ref().map_or(keys.len(), Vec::len)..];
                    let inner = self.spread_value(&pair[1], &types[1], rest, entry, span);
                    self.insert(&mut spread, key, inner, rest, span);
                }
            }
            _ => match self.attempt(whole) {
                Some(whole) => return whole,
                None => return self.spread_collection(expr, keys, entry),
            },
        }
        let mut seen = FxHashSet::default();
        if let Some((key, value)) = spread.entries.iter().find(|(key, _)| !seen.insert(key)) {
            let message = format!("the key {} is given twice", self.show_key(keys, key));
            self.error(value.expr.span, message, "remove one of the two entries");
        }
        spread
    }

    /// A list by position, or the set of a boolean table's true keys.
    fn spread_collection(&mut self, expr: &ast::Expr, keys: &[TypeId], entry: &Ty) -> Spread {
        let span = expr.span;
        if *entry == Ty::Bool {
            if let Kind::List(rows) = &expr.kind
                && rows.len() == self.model[keys[0]].members.len()
                && is_bits(expr)
            {
                self.error(
                    span,
                    "these could be the table's entries, or its true keys",
                    "write the entries as `True` and `False`, or the true keys in braces",
                );
                return Spread::default();
            }
            let key = if let [key] = keys {
                Ty::Member(*key)
            } else {
                Ty::Tuple(keys.iter().map(|key| Ty::Member(*key)).collect())
            };
            let check = |checker: &mut Self| {
                checker.constant(|checker| checker.expr_as(expr, &Ty::Set(key.into()))).0
            };
            let listed = if matches!(expr.kind, Kind::Set(_)) {
                Some(check(self))
            } else {
                self.attempt(check)
            };
            if let Some(listed) = listed {
                return self.true_keys(
                    listed.as_ref().and_then(Value::items).unwrap_or_default(),
                    keys,
                    span,
                );
            }
        }
        let mut spread = Spread::default();
        match &expr.kind {
            Kind::Set(items) if items.is_empty() => {}
            Kind::List(items) => {
                for (key, item) in self.positions(keys[0], items.len(), span).into_iter().zip(items)
                {
                    let inner = self.spread(item, &keys[1..], entry);
                    self.insert(&mut spread, key, inner, &keys[1..], span);
                }
            }
            _ => {
                let mark = self.scope.mark();
                let typed = self.expr(expr);
                if !matches!(typed.ty, Ty::List(_)) {
                    self.convert(typed, entry);
                } else if let Some(value) = self.value_since(mark, &typed.expr) {
                    return self.spread_value(&value, &typed.ty, keys, entry, span);
                }
            }
        }
        spread
    }

    pub(super) fn spread_value(
        &mut self,
        value: &Value,
        ty: &Ty,
        keys: &[TypeId],
        entry: &Ty,
        span: Span,
    ) -> Spread {
        let mut spread = Spread::default();
        match (value, self.shape(ty)) {
            (Value::List(items), Ty::List(element))
                if !keys.is_empty() && self.join(ty, entry, true).is_none() =>
            {
                for (key, item) in
                    self.positions(keys[0], items.len(), span).into_iter().zip(&**items)
                {
                    let inner = self.spread_value(item, &element, &keys[1..], entry, span);
                    self.insert(&mut spread, key, inner, &keys[1..], span);
                }
            }
            _ => {
                let literal = Typed::new(
                    ExprKind::Constant(value.clone(), self.measure(ty)),
                    ty.clone(),
                    span,
                );
                spread.others = Some(self.convert(literal, entry));
            }
        }
        spread
    }

    fn true_keys(&mut self, listed: &[Value], keys: &[TypeId], span: Span) -> Spread {
        let truth = |truth| Typed { expr: Expr::constant(Value::Bool(truth), span), ty: Ty::Bool };
        let entries = listed
            .iter()
            .filter_map(|key| Some((self.key_values(key, keys, span)?, truth(true))))
            .collect();
        Spread { entries, others: Some(truth(false)) }
    }

    fn copy(&mut self, part: &Part, keys: &[TypeId], entry: &Ty) -> Spread {
        let same = |(a, b): (&TypeId, &TypeId)| {
            self.model[*a].members == self.model[*b].members || self.scope.gaps > 0
        };
        if part.rest.len() != keys.len() || !part.rest.iter().zip(keys).all(same) {
            self.error(
                part.span,
                "the two tables have different keys",
                "go entry by entry, with `for` or `all(...)`",
            );
            return Spread::default();
        }
        self.unify(entry, &part.entry, true, part.span);
        let entries = self
            .all_keys(keys, part.span)
            .into_iter()
            .map(|key| (key.clone(), self.entry(part, &key)))
            .collect();
        Spread { entries, others: None }
    }

    /// Adds `inner`, a table over the keys `rest`, under the leading keys `key`.
    fn insert(
        &mut self,
        spread: &mut Spread,
        key: Option<Vec<Value>>,
        inner: Spread,
        rest: &[TypeId],
        span: Span,
    ) {
        let Some(key) = key else { return };
        let entries = self.every_entry(inner, rest, span);
        spread
            .entries
            .extend(entries.into_iter().map(|(more, value)| ([&key[..], &more].concat(), value)));
    }

    /// The entries, with the value for other keys written out.
    pub(super) fn every_entry(
        &mut self,
        Spread { mut entries, others }: Spread,
        keys: &[TypeId],
        span: Span,
    ) -> Vec<(Vec<Value>, Typed)> {
        if let Some(others) = others {
            let listed: FxHashSet<Vec<Value>> =
                entries.iter().map(|entry| entry.0.clone()).collect();
            entries.extend(
                self.all_keys(keys, span)
                    .into_iter()
                    .filter(|key| !listed.contains(key))
                    .map(|key| (key, others.clone())),
            );
        }
        entries
    }

    pub(super) fn all_keys(&mut self, keys: &[TypeId], span: Span) -> Vec<Vec<Value>> {
        self.model.keys(keys.iter().copied()).unwrap_or_else(|| {
            let message =
                format!("this table has more than {}", count(limits::COLLECTION as u64, "key"));
            if self.scope.gaps == 0 {
                self.error(
                    span,
                    message,
                    "use smaller types; a given may be larger \
                    if it has one default and few other entries",
                );
            }
            Vec::new()
        })
    }

    /// The key for each position of a list that covers a whole type.
    fn positions(&mut self, ty: TypeId, length: usize, span: Span) -> Vec<Option<Vec<Value>>> {
        let members = &self.model[ty].members;
        if members.len() == length {
            return members.iter().map(|member| Some(vec![member.clone()])).collect();
        }
        if self.scope.gaps == 0 {
            let message = format!(
                "expected {}, one for each of `{}`, found {length}",
                count(members.len() as u64, "value"),
                self.model.show_type(ty, Style::Code)
            );
            self.error(span, message, "give one value for each key, or write `{key: value}`");
        }
        vec![None; length]
    }

    /// The leading keys that `indices` give, if they are sound, and how many they are.
    pub(super) fn fixed_keys(
        &mut self,
        types: &[TypeId],
        mut indices: &[&ast::Expr],
    ) -> (Option<Vec<Value>>, usize) {
        let mark = self.scope.mark();
        let keys = self.keys(types, &mut indices);
        if let [extra, ..] = indices {
            self.error(extra.span, "too many keys", "set the whole entry");
        }
        let mut value = |(key, ty): (&Expr, &TypeId)| {
            let value = self.value_since(mark, key)?;
            self.member(value, *ty, key.span)
        };
        (keys.iter().zip(types).map(&mut value).collect(), keys.len())
    }

    /// A computed key, which may be a tuple of several.
    fn key_values(&mut self, key: &Value, types: &[TypeId], span: Span) -> Option<Vec<Value>> {
        let parts = match key {
            Value::Tuple(parts)
                if parts.len() <= types.len() && !self.model[types[0]].members.contains(key) =>
            {
                parts
            }
            _ => std::slice::from_ref(key),
        };
        parts.iter().zip(types).map(|(part, ty)| self.member(part.clone(), *ty, span)).collect()
    }

    fn member(&mut self, value: Value, ty: TypeId, span: Span) -> Option<Value> {
        let known = self.model[ty].members.contains(&value);
        if !known && self.scope.gaps == 0 {
            let message = format!(
                "{} is not in `{}`",
                self.show_key(&[ty], std::slice::from_ref(&value)),
                self.model.show_type(ty, Style::Code)
            );
            self.error(span, message, "correct the key, or add it to the type");
        }
        known.then_some(value)
    }

    fn show_key(&self, types: &[TypeId], key: &[Value]) -> String {
        let parts: Vec<_> = key
            .iter()
            .zip(types)
            .map(|(part, ty)| self.model.show(part, &self.model[*ty].measure, Style::Code))
            .collect();
        format!("`{}`", parts.join(", "))
    }

    /// Each entry of `part`, with its counterpart in `other`, which must cover them all.
    pub(super) fn paired(&mut self, part: &Part, other: Spread, span: Span) -> Vec<(Typed, Expr)> {
        let entries = self.every_entry(other, &part.rest, span);
        let listed: FxHashSet<&Vec<Value>> = entries.iter().map(|entry| &entry.0).collect();
        if let Some(missing) =
            self.all_keys(&part.rest, span).iter().find(|key| !listed.contains(key))
            && self.scope.gaps == 0
        {
            let name = &self.signature(part.table).name;
            let (message, help) = (
                format!("the key {} is missing", self.show_key(&part.rest, missing)),
                format!("give every key, or name the entries that matter: `{name}[key]`"),
            );
            self.error(span, message, help);
        }
        entries.iter().map(|(key, value)| (self.entry(part, key), value.expr.clone())).collect()
    }
}

/// Whether `expr` is lists of nothing but 0 and 1.
fn is_bits(expr: &ast::Expr) -> bool {
    match &expr.kind {
        Kind::List(items) => !items.is_empty() && items.iter().all(is_bits),
        _ => matches!(literal_integer(expr), Some(0 | 1)),
    }
}
