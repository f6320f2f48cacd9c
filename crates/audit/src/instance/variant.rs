//! A problem with other settings, and the small changes that lead from one to the next.

use indexmap::IndexMap;
use polya_base::{Budget, Limit, Number};
use polya_model::{Dimension, Domain, Given, Measure, Model, Signature, Style, Type, Value};
use polya_notation::{Declaration, DeclarationKind, read_setting};

use super::Subject;

/// Tables with more entries than this are not written out.
const MOST_ENTRIES: usize = 400;

/// Settings in order, as the two sides of each `=`.
pub type Changes = IndexMap<String, String>;
pub type Entries = Vec<(Vec<Value>, Value)>;

#[derive(Clone)]
pub struct Variant {
    /// From the problem as the file has it.
    pub changes: Changes,
    pub model: Model,
}

/// A given or a variable, with its entries or its initial ones.
#[derive(Clone)]
pub struct Table<'m> {
    pub signature: &'m Signature,
    pub entries: Entries,
}

pub fn settings(changes: &Changes) -> Vec<String> {
    changes.iter().map(|(name, value)| format!("{name} = {value}")).collect()
}

fn name_in(target: &str) -> &str {
    target.split('[').next().unwrap_or(target)
}

pub fn givens(model: &Model) -> Vec<Table<'_>> {
    fn table<'m>(model: &Model, given: &'m Given) -> Option<Table<'m>> {
        let mut sizes = given.signature.key_types().map(|ty| model[ty].members.len());
        sizes.try_fold(1usize, usize::checked_mul).filter(|&size| size <= MOST_ENTRIES)?;
        let entry = |key: Vec<Value>| {
            let value = given.entries.get(&key).or(given.default.as_ref())?.clone();
            Some((key, value))
        };
        let entries = model.keys(given.signature.key_types())?.into_iter().map(entry);
        Some(Table { signature: &given.signature, entries: entries.collect::<Option<_>>()? })
    }
    model.givens.iter().filter_map(|given| table(model, given)).collect()
}

pub fn variables<'m>(model: &'m Model, state: &[Value]) -> Vec<Table<'m>> {
    let small = model.variables.iter().filter(|variable| variable.slots.len() <= MOST_ENTRIES);
    let entry = |slot: usize| (model.entry(slot).1, state[slot].clone());
    small
        .map(|v| Table { signature: &v.signature, entries: v.slots.clone().map(entry).collect() })
        .collect()
}

/// Objects need quotes only if a declaration has the name of one.
fn style(model: &Model) -> Style {
    let givens = model.givens.iter().map(|given| &given.signature.name);
    let variables = model.variables.iter().map(|variable| &variable.signature.name);
    let others =
        model.defs.iter().map(|def| &def.name).chain(model.types.iter().flat_map(|ty| &ty.name));
    let clash = givens.chain(variables).chain(others).any(|name| model.objects.contains(name));
    if clash { Style::Quoted } else { Style::Code }
}

impl Table<'_> {
    pub fn numbers(&self) -> impl Iterator<Item = (usize, Number)> {
        let is_amount = self.dimension().is_some();
        self.entries.iter().enumerate().filter_map(move |(at, entry)| match entry.1 {
            Value::Number(number) if is_amount => Some((at, number)),
            _ => None,
        })
    }

    /// If its entries are amounts, rather than members of a type.
    pub fn dimension(&self) -> Option<Dimension> {
        let domain = &self.signature.domain;
        match if let Domain::Optional(inner) = domain { inner } else { domain } {
            Domain::Int => Some(Dimension::default()),
            Domain::Number(dimension) | Domain::Range(_, _, dimension) => Some(dimension.clone()),
            _ => None,
        }
    }

    /// The number that it is, if it has no keys.
    pub fn scalar(&self) -> Option<Number> {
        self.numbers().next().filter(|_| self.signature.keys.is_empty()).map(|found| found.1)
    }

    /// The setting that gives one entry a new value.
    pub fn with(&self, model: &Model, at: usize, value: Value) -> Changes {
        let target = model.show_entry(self.signature, &self.entries[at].0, style(model));
        [(target, self.show(model, &value))].into()
    }

    fn show(&self, model: &Model, value: &Value) -> String {
        model.show(value, &self.signature.domain.measure(model), style(model))
    }

    /// All of it: by key, or as its commonest value and the exceptions if that is much shorter.
    pub fn settings(&self, model: &Model) -> Changes {
        let (name, entries) = (self.signature.name.clone(), &self.entries);
        let others = |value: &Value| entries.iter().filter(|entry| entry.1 != *value).count();
        let commonest = entries.iter().map(|entry| &entry.1).min_by_key(|value| others(value));
        if let Some(usual) = commonest.filter(|usual| {
            2 * others(usual) < entries.len() && (others(usual) == 0 || entries.len() > 6)
        }) {
            let exceptions = entries.iter().enumerate().filter(|(_, entry)| entry.1 != *usual);
            let exceptions =
                exceptions.flat_map(|(at, entry)| self.with(model, at, entry.1.clone()));
            return [(name, self.show(model, usual))].into_iter().chain(exceptions).collect();
        }
        let keys: Vec<Measure> =
            self.signature.key_types().map(|ty| model[ty].measure.clone()).collect();
        let entry = |(key, value): &(Vec<Value>, Value)| {
            let (key, measure) = match &key[..] {
                [only] => (only.clone(), keys[0].clone()),
                _ => (Value::tuple(key.iter().cloned()), Measure::Tuple(keys.clone())),
            };
            format!("{}: {}", model.show(&key, &measure, style(model)), self.show(model, value))
        };
        [(name, format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", ")))].into()
    }
}

fn listing(model: &Model, ty: &Type, members: &[Value]) -> Option<(String, String)> {
    let members = Value::list(members.iter().cloned());
    Some((ty.name.clone()?, model.show(&members, &ty.measure, style(model))))
}

impl<'a> Subject<'a> {
    fn items(self) -> impl Iterator<Item = &'a Declaration> {
        let blocks = [self.name, &self.model.space];
        let own = move |block: &&Declaration| {
            blocks.iter().any(|name| block.name.as_deref() == Some(name))
        };
        self.document.outline().filter(own).flat_map(|block| &block.items)
    }

    /// The types that are left for a problem to list.
    pub(super) fn open_types(self, model: &Model) -> impl Iterator<Item = &Type> {
        model.types.iter().filter(move |ty| {
            let declares =
                |item: &&Declaration| item.kind == DeclarationKind::Type && item.name == ty.name;
            self.items()
                .find(declares)
                .is_some_and(|item| !self.sources.snippet(item.span).contains('='))
        })
    }

    /// The problem itself. What settings from outside did to it counts among the changes.
    pub(crate) fn original(self, budget: &Budget) -> Result<Variant, Limit> {
        let mut changes = Changes::new();
        if !self.settings.is_empty() {
            let everything = |model: &Model| -> Vec<Changes> {
                let members =
                    |ty: &Type| listing(model, ty, &Vec::from_iter(ty.members.iter().cloned()));
                let types =
                    self.open_types(model).filter_map(members).map(|setting| [setting].into());
                let tables = givens(model).into_iter().chain(variables(model, &model.initial));
                types.chain(tables.map(|table| table.settings(model))).collect()
            };
            let in_file = self.document.model(self.name, &[], budget)?.model;
            let in_file = in_file.as_ref().map(everything).unwrap_or_default();
            changes.extend(
                everything(self.model).into_iter().filter(|own| !in_file.contains(own)).flatten(),
            );
        }
        Ok(Variant { changes, model: self.model.clone() })
    }

    /// `base` with further changes, unless the checker has anything against them.
    pub(crate) fn vary(
        self,
        base: &Variant,
        more: Changes,
        budget: &Budget,
    ) -> Result<Option<Variant>, Limit> {
        let (mut changes, mut sources) = (base.changes.clone(), self.sources.clone());
        // A whole setting replaces the settings of its entries, and must come before new ones.
        changes.retain(|target, _| !more.contains_key(name_in(target)));
        changes.extend(more);
        let read = |text: &String| {
            let file = sources.add("<instance>", text);
            read_setting(&sources, file).ok()
        };
        let Some(settings) = settings(&changes).iter().map(read).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let model = self.document.variant(self.name, &settings, budget)?.model;
        // A search of the top level alone would answer for more than the space allows.
        Ok(model.filter(|model| !model.is_hierarchical()).map(|model| Variant { changes, model }))
    }

    /// Leaves only these members in a type, and takes the others out of the tables that are set.
    pub(super) fn keeping(self, base: &Variant, ty: &Type, kept: &[Value]) -> Changes {
        let model = &base.model;
        let is_gone = |value: &Value| ty.members.contains(value) && !kept.contains(value);
        let is_set = |name: &String| {
            let sets = |item: &Declaration| {
                item.kind == DeclarationKind::Setting && item.name.as_ref() == Some(name)
            };
            base.changes.keys().any(|target| name_in(target) == name) || self.items().any(sets)
        };
        let mut changes: Changes = listing(model, ty, kept).into_iter().collect();
        for mut table in givens(model).into_iter().chain(variables(model, &model.initial)) {
            let Signature { name, keys, domain, .. } = table.signature;
            let before = table.entries.clone();
            table.entries.retain(|(key, _)| {
                !keys
                    .iter()
                    .zip(key)
                    .any(|((_, of), part)| model[*of].name == ty.name && is_gone(part))
            });
            for (_, value) in &mut table.entries {
                let left =
                    value.items().into_iter().flatten().filter(|item| !is_gone(item)).cloned();
                *value = match &*value {
                    Value::List(_) => Value::list(left),
                    Value::Set(_) => Value::set(left),
                    Value::Object(_) if is_gone(value) && matches!(domain, Domain::Optional(_)) => {
                        Value::None
                    }
                    Value::Object(_) if is_gone(value) => kept[kept.len() - 1].clone(),
                    _ => continue,
                };
            }
            if table.entries != before && is_set(name) {
                changes.extend(table.settings(model));
            }
        }
        changes
    }
}

/// The settings that make `state` the one initial state.
pub fn starting_from(model: &Model, state: &[Value]) -> Changes {
    let tables = variables(model, state).into_iter().zip(variables(model, &model.initial));
    let changed =
        tables.filter(|(new, old)| new.entries != old.entries || !model.choices.is_empty());
    changed.flat_map(|(new, _)| new.settings(model)).collect()
}
