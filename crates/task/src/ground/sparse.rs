//! Taking arguments from the entries of sparse givens: one operator a road, not a pair of places.

use polya_model::{Domain, Given, GivenId, Value};
use rustc_hash::FxHashMap;

use super::Grounder;
use crate::GroundError;
use crate::symbolic::{Lookup, Probe};

/// The operator can apply only if its arguments match a row of one of these relations.
pub struct Support(Vec<Relation>);

struct Relation {
    /// In increasing order.
    parameters: Vec<usize>,
    /// For the values of the first few parameters, the values that the next one has.
    next: FxHashMap<Vec<Value>, Vec<Value>>,
}

impl Relation {
    fn new(given: &Given, lookup: &Lookup) -> Relation {
        let mut parameters: Vec<usize> = lookup.columns.iter().flatten().copied().collect();
        parameters.sort_unstable();
        parameters.dedup();
        let mut next = FxHashMap::<_, Vec<Value>>::default();
        let mut add = |row: &[Value]| {
            let columns = || lookup.columns.iter().zip(row);
            if columns()
                .all(|(column, value)| column.as_ref().err().is_none_or(|fixed| fixed == value))
            {
                let values: Vec<Value> = parameters
                    .iter()
                    .filter_map(|&p| columns().find(|pair| *pair.0 == Ok(p)))
                    .map(|pair| pair.1.clone())
                    .collect();
                (0..values.len()).for_each(|at| {
                    next.entry(values[..at].to_vec()).or_default().push(values[at].clone())
                });
            }
        };
        for (key, value) in &given.entries {
            if !lookup.in_elements {
                add(key);
                continue;
            }
            for element in value.items().unwrap_or_default() {
                let parts = if let Value::Tuple(parts) = element {
                    parts
                } else {
                    std::slice::from_ref(element)
                };
                add(&[key, parts].concat());
            }
        }
        Relation { parameters, next }
    }

    /// The values for the parameter after `arguments`, if this relation mentions it.
    fn candidates(&self, arguments: &[Value]) -> Option<&[Value]> {
        let at = self.parameters.binary_search(&arguments.len()).ok()?;
        let known: Vec<Value> =
            self.parameters[..at].iter().map(|&parameter| arguments[parameter].clone()).collect();
        Some(self.next.get(&known).map_or(&[], Vec::as_slice))
    }
}

impl Grounder<'_, '_> {
    /// Finds the givens without whose entries the operator never applies.
    pub(super) fn supports(&mut self) -> Result<Vec<Support>, GroundError> {
        let Some(arguments) = self.unknowns.clone() else { return Ok(Vec::new()) };
        let mut supports = Vec::new();
        for (index, given) in self.executor.model.givens.iter().enumerate() {
            if given.default.is_none()
                && !matches!(given.signature.domain, Domain::Set(_) | Domain::List(..))
            {
                continue;
            }
            self.executor.probe = Some(Probe {
                given: GivenId::new(index),
                arguments: arguments.clone(),
                lookups: Vec::new(),
            });
            let ruled_out = self.executor.rules_out(self.operator, &arguments);
            if let (Some(probe), true) = (self.executor.probe.take(), ruled_out?) {
                supports.push(Support(
                    probe.lookups.iter().map(|lookup| Relation::new(given, lookup)).collect(),
                ));
            }
        }
        Ok(supports)
    }

    /// The values of the next parameter that the best support allows, in the domain's order.
    pub(super) fn supported(&self, domain: &Domain) -> Option<Vec<Value>> {
        let model = self.executor.model;
        let allowed = |support: &Support| {
            support
                .0
                .iter()
                .map(|relation| relation.candidates(&self.step.arguments).map(<[Value]>::to_vec))
                .collect::<Option<Vec<_>>>()
        };
        let mut values = self
            .supports
            .iter()
            .filter_map(allowed)
            .map(|lists| lists.concat())
            .min_by_key(Vec::len)?;
        values.retain(|value| domain.lists(model, value));
        match domain {
            Domain::Member(ty) => {
                values.sort_by_key(|value| model[*ty].members.get_index_of(value))
            }
            _ => values.sort(),
        }
        values.dedup();
        Some(values)
    }
}
