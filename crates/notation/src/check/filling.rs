//! The values that a default and the settings give a table.

use polya_base::{Number, Span};
use polya_model::{Signature, Style, TypeId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::Mark;
use super::spread::Spread;
use super::{Checker, Ty, Typed};
use crate::ast::{self, Kind};

pub type Key = Vec<Value>;
/// Alternative values, each for the same keys, and perhaps their probabilities.
pub type Alternatives = (Vec<Vec<(Key, Value)>>, Option<Vec<Number>>);

/// A table being filled in: first by its default, then by each setting in turn.
pub struct Filling {
    pub signature: Signature,
    pub types: Vec<TypeId>,
    pub entry: Ty,
    /// What the entries turned out to be, from which a `quantity` takes its dimension.
    pub found: Ty,
    pub is_state: bool,
    /// Taken once the keys are bound: an expression that uses an earlier local depends on the key.
    pub keyed: Mark,
    pub others: Option<(Value, Span)>,
    pub entries: FxHashMap<Key, (Value, Span)>,
    pub choices: Vec<Alternatives>,
}

impl<'a> Checker<'a> {
    pub(super) fn fill(&mut self, filling: &mut Filling, table: &'a ast::Table) {
        if let Some(default) = &table.default {
            if let (Kind::OneOf(_) | Kind::Weighted(_), false) =
                (&default.kind, filling.types.is_empty())
            {
                for key in self.all_keys(&filling.types, default.span) {
                    self.set(filling, &key, default);
                }
            } else {
                self.set(filling, &[], default);
            }
        }
        self.scope.locals.clear();
        let settings = self.settings.get(table.name.text.as_str()).cloned().unwrap_or_default();
        // A later layer that sets the whole table replaces all that the earlier layers said.
        let replaced = settings
            .iter()
            .rfind(|(_, setting)| setting.indices.is_empty())
            .map_or(0, |found| found.0);
        if settings.iter().any(|(_, setting)| setting.indices.is_empty()) {
            filling.found = filling.entry.clone();
        }
        let (mut seen, mut touched) = (FxHashSet::default(), FxHashSet::default());
        for (layer, setting) in settings.into_iter().filter(|setting| setting.0 >= replaced) {
            let indices: Vec<&ast::Expr> = setting.indices.iter().collect();
            let (key, taken) = self.fixed_keys(&filling.types, &indices);
            let Some(key) = key else {
                self.spread(&setting.value, &filling.types[taken..], &filling.entry);
                continue;
            };
            let first = touched.insert(layer);
            if !seen.insert((layer, key.clone()))
                || key.is_empty() && !first && !matches!(setting.value.kind, Kind::Error)
            {
                let help = "remove one setting; to adjust a table, \
                    set it whole first and then its entries";
                self.error(
                    setting.name.span,
                    format!(
                        "`{}` is set twice",
                        self.model.show_entry(&filling.signature, &key, Style::Code)
                    ),
                    help,
                );
            }
            self.set(filling, &key, &setting.value);
        }
    }

    /// Gives `value` to every entry whose key starts with `prefix`.
    fn set(&mut self, filling: &mut Filling, prefix: &[Value], value: &ast::Expr) {
        let rest = &filling.types.clone()[prefix.len()..];
        let mut options = Vec::new();
        let mut spread = |value| self.spread(value, rest, &filling.entry);
        let (alternatives, weights) = match &value.kind {
            Kind::OneOf(all) if filling.is_state && !all.is_empty() => {
                (all.iter().map(spread).collect(), None)
            }
            Kind::Weighted(all) if filling.is_state => {
                let (spreads, weights) = self.weighted_starts(all, prefix, rest, &filling.entry);
                (spreads, Some(weights))
            }
            _ => (vec![spread(value)], None),
        };
        if alternatives.is_empty() {
            return;
        }
        for mut spread in alternatives {
            let uniform = prefix.is_empty()
                && !filling.is_state
                && spread
                    .others
                    .as_ref()
                    .is_some_and(|all| filling.keyed.outer_local(&all.expr).is_none());
            if let Some(all) = spread.others.take_if(|_| uniform) {
                filling.others = self.datum(filling, &all, &[]);
                filling.entries.clear();
            }
            options.push(self.data(filling, prefix, spread, value.span));
        }
        if self.limit.is_some() {
            return;
        }
        let keys = |option: &[(Key, (Value, Span))]| {
            option.iter().map(|entry| entry.0.clone()).collect::<FxHashSet<Key>>()
        };
        let covered = keys(&options[0]);
        if options.iter().any(|option| keys(option) != covered) && self.scope.gaps == 0 {
            self.error(
                value.span,
                "these alternatives set different keys",
                "give each the same keys",
            );
        }
        for option in filling.choices.iter_mut().flat_map(|choice| &mut choice.0) {
            option.retain(|(key, _)| !covered.contains(key));
        }
        filling.entries.extend(options[0].iter().cloned());
        if options.len() > 1 {
            for (key, (value, span)) in options.iter().flatten() {
                self.admit(&filling.signature, key, value, *span);
            }
            let options = options
                .into_iter()
                .map(|option| option.into_iter().map(|(key, datum)| (key, datum.0)).collect());
            filling.choices.push((options.collect(), weights));
        }
    }

    fn data(
        &mut self,
        filling: &mut Filling,
        prefix: &[Value],
        spread: Spread,
        span: Span,
    ) -> Vec<(Key, (Value, Span))> {
        let entries = self.every_entry(spread, &filling.types[prefix.len()..], span);
        let mut datum = |(key, typed): (Key, Typed)| {
            let key = [prefix, &key].concat();
            self.datum(filling, &typed, &key).map(|datum| (key, datum))
        };
        entries.into_iter().filter_map(&mut datum).collect()
    }

    fn datum(
        &mut self,
        filling: &mut Filling,
        typed: &Typed,
        key: &[Value],
    ) -> Option<(Value, Span)> {
        let span = typed.expr.span;
        if filling.entry != Ty::of(&filling.signature.domain) {
            filling.found = self.unify(&filling.found, &typed.ty, false, span);
        }
        (self.scope.gaps == 0 && self.is_static(&typed.expr))
            .then(|| self.interpret(|i| i.evaluate(&typed.expr, &[], key)))?
            .map(|value| (value, span))
    }
}
