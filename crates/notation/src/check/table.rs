//! Givens and state variables: from a declaration to a table of the Model.

use polya_base::{Span, count, limits};
use polya_model::{
    Choice, Domain, Expr, Given, GivenId, Measure, Signature, Style, TypeId, Value, Variable,
    VariableId,
};

use super::declare::{Meaning, Table};
use super::filling::Filling;
use super::{Checker, Ty};
use crate::ast::{self, Kind};

/// Whether a domain is `quantity`, perhaps optional or in a collection.
fn takes_any_dimension(domain: &ast::Expr) -> bool {
    match &domain.kind {
        Kind::Optional(inner) | Kind::Index(_, inner) => takes_any_dimension(inner),
        _ => domain.name() == Some("quantity"),
    }
}

fn innermost(domain: &mut Domain<Expr>) -> &mut Domain<Expr> {
    match domain {
        Domain::Optional(inner) | Domain::Set(inner) | Domain::List(inner, _) => innermost(inner),
        _ => domain,
    }
}

fn without_dimension(ty: &Ty) -> Ty {
    match ty {
        Ty::Optional(inner) => without_dimension(inner).optional(),
        Ty::List(inner) => Ty::List(without_dimension(inner).into()),
        Ty::Set(inner) => Ty::Set(without_dimension(inner).into()),
        _ => Ty::Number(None),
    }
}

/// Whether a value of the domain fits a fixed number of cells.
pub fn is_storable(domain: &Domain<Expr>) -> bool {
    match domain {
        Domain::Optional(inner) | Domain::List(inner, Some(_)) => is_storable(inner),
        Domain::Tuple(parts) => parts.iter().all(is_storable),
        Domain::Set(_) | Domain::List(..) => domain.is_finite(),
        _ => true,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn table(&mut self, table: &'a ast::Table, is_state: bool) -> Meaning {
        let keys = self.bind_keys(&table.keys);
        let types: Vec<TypeId> = keys.iter().map(|key| key.1).collect();
        let keyed = self.scope.mark();
        let domain = self.domain(&table.domain);
        if is_state && !is_storable(&domain) {
            self.error(
                table.domain.span,
                "a state variable's size must be bounded",
                "write `list[T, longest]`, or `set[T]` for a type or range T",
            );
        }
        let generic =
            takes_any_dimension(&table.domain) && !self.declarations.contains_key("quantity");
        let entry = if generic { without_dimension(&Ty::of(&domain)) } else { Ty::of(&domain) };
        let signature =
            Signature { name: table.name.text.clone(), keys, domain, span: table.name.span };
        let (others, entries, choices) = Default::default();
        let mut filling = Filling {
            signature,
            types,
            found: entry.clone(),
            entry,
            is_state,
            keyed,
            others,
            entries,
            choices,
        };
        // A placeholder for one of its types would hide that it is missing.
        let name = table.name.text.as_str();
        if self.job.posed && table.default.is_none() && !self.settings.contains_key(name) {
            self.unset(name, format!("add `{name} = ...` to the problem"));
        }
        self.fill(&mut filling, table);
        if let (true, Measure::Of(dimension)) = (generic, self.measure(&filling.found)) {
            *innermost(&mut filling.signature.domain) = Domain::Number(dimension);
            filling.entry = Ty::of(&filling.signature.domain);
        }
        let entry = filling.entry.clone();
        Meaning::Table(
            if is_state { self.add_variable(filling) } else { self.add_given(filling) },
            entry,
        )
    }

    /// Binds a table's keys as the first locals.
    pub(super) fn bind_keys(
        &mut self,
        keys: &[(Option<ast::Name>, ast::Expr)],
    ) -> Vec<(Option<String>, TypeId)> {
        let key = |(name, ty): &(Option<ast::Name>, ast::Expr)| {
            (name.as_ref().map(|name| name.text.clone()), self.key_type_alone(ty))
        };
        let keys: Vec<_> = keys.iter().map(key).collect();
        for (name, ty) in &keys {
            self.scope.bind(name.as_deref().unwrap_or(""), Ty::Member(*ty), false);
        }
        keys
    }

    /// A key's type, checked so that it uses none of the table's own slots.
    fn key_type_alone(&mut self, key: &ast::Expr) -> TypeId {
        let (ty, sound) = self.scoped(|checker| checker.key_type(key));
        self.scope.gaps += usize::from(!sound);
        ty
    }

    /// The domain of one entry, once `value` is known to be in it.
    pub(super) fn admit(
        &mut self,
        signature: &Signature,
        key: &[Value],
        value: &Value,
        span: Span,
    ) -> Option<Domain> {
        let domain = (self.scope.gaps == 0)
            .then(|| self.interpret(|i| i.resolve(&signature.domain, key)))??;
        if !domain.contains(&self.model, value) {
            // Display units are not chosen yet, so quantities are left for the source to show.
            let plain = match domain.measure(&self.model) {
                Measure::Of(dimension) => dimension.is_pure(),
                _ => true,
            };
            let range = if plain {
                format!("`{}`", self.model.show_range(&domain))
            } else {
                "its range".into()
            };
            let message = format!(
                "this value for `{}` is outside {range}",
                self.model.show_entry(signature, key, Style::Code)
            );
            self.error(span, message, "change the value, or widen the declaration");
        }
        Some(domain)
    }

    fn missing(&mut self, filling: &Filling, key: &[Value]) {
        if self.scope.gaps == 0 {
            let whole = filling.entries.is_empty();
            let name = self.model.show_entry(
                &filling.signature,
                if whole { &[] } else { key },
                Style::Code,
            );
            let help = match (whole, key) {
                (true, []) => format!("add `{name} = ...` to the problem"),
                (true, _) => format!("add `{name} = {{key: value, ...}}` to the problem"),
                _ => format!(
                    "add `{name} = ...` to the problem, \
                     or give the declaration a default for the entries left out"
                ),
            };
            self.unset(&name, help);
        }
    }

    fn add_given(&mut self, mut filling: Filling) -> Table {
        let span = filling.signature.span;
        let mut depends_on_key = false;
        let _ = filling.signature.domain.try_map(&mut |bound| {
            depends_on_key |= filling.keyed.outer_local(bound).is_some();
            Ok::<_, ()>(())
        });
        match filling.others.clone() {
            Some((value, span)) if !depends_on_key && !filling.types.is_empty() => {
                drop(self.admit(&filling.signature, &[], &value, span))
            }
            _ if self.limit.is_some() => filling.entries.clear(),
            others => {
                filling.others = None;
                for key in self.all_keys(&filling.types, span) {
                    match (filling.entries.contains_key(&key), &others) {
                        (true, _) => {}
                        (false, Some(others)) => drop(filling.entries.insert(key, others.clone())),
                        (false, None) => self.missing(&filling, &key),
                    }
                }
            }
        }
        let default = filling.others.map(|others| others.0);
        let mut entries: Vec<_> = filling
            .entries
            .into_iter()
            .filter(|(_, datum)| Some(&datum.0) != default.as_ref())
            .collect();
        entries.sort();
        for (key, (value, span)) in &entries {
            self.admit(&filling.signature, key, value, *span);
        }
        let entries = entries.into_iter().map(|(key, datum)| (key, datum.0)).collect();
        self.model.givens.push(Given { signature: filling.signature, entries, default });
        Table::Given(GivenId::new(self.model.givens.len() - 1))
    }

    fn add_variable(&mut self, filling: Filling) -> Table {
        let (first, span) = (self.model.slots.len(), filling.signature.span);
        for key in self.all_keys(&filling.types, span) {
            let datum = filling.entries.get(&key);
            if datum.is_none() {
                self.missing(&filling, &key);
            }
            let domain =
                datum.and_then(|(value, span)| self.admit(&filling.signature, &key, value, *span));
            self.model.slots.push(domain.unwrap_or(Domain::Int));
            self.model.initial.push(datum.map_or(Value::None, |datum| datum.0.clone()));
        }
        let id = VariableId::new(self.model.variables.len());
        self.model
            .variables
            .push(Variable { signature: filling.signature, slots: first..self.model.slots.len() });
        for (mut options, weights) in
            filling.choices.into_iter().filter(|choice| !choice.0[0].is_empty())
        {
            options.iter_mut().for_each(|option| option.sort());
            let slots = options[0].iter().filter_map(|(key, _)| self.model.slot(id, key)).collect();
            let options = options
                .into_iter()
                .map(|option| option.into_iter().map(|entry| entry.1).collect())
                .collect();
            self.model.choices.push(Choice { slots, options, weights });
        }
        let starts = self
            .model
            .choices
            .iter()
            .fold(1usize, |all, choice| all.saturating_mul(choice.options.len()));
        if starts > limits::STARTS {
            self.error(
                span,
                format!("there are more than {}", count(limits::STARTS as u64, "initial state")),
                "make the choice with operators that cost 0",
            );
            self.model.choices.clear();
        }
        Table::State(id)
    }
}
