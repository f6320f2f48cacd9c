//! The relational side of grounding: tables of truths, and first-order conditions on them.
//!
//! Whatever part of a Model has that shape is relaxed to Datalog. The fixpoint says which entries
//! can ever be true, so that the others need no cells, and which arguments an operator can ever
//! apply with. An operator or definition that has no other part skips symbolic execution.

mod database;
mod formula;
mod instantiate;
mod join;
mod program;
mod relation;
mod schema;
mod translate;

use std::sync::Arc;

use polya_base::{Budget, Limit};
use polya_model::{DefId, Model, Value, VariableId};

use crate::GroundError;
use crate::graph::Graph;
use crate::storage::Storage;
use database::{Database, Source, holds_truths};
use formula::Formula;
pub use formula::Schema;
use instantiate::Derivations;
pub use instantiate::Instantiator;
use program::Program;
pub use relation::{Relation, Symbol};
use translate::{Flaw, Translator};

/// What queries still need once the operators are ground.
#[derive(Clone, Debug, Default)]
pub struct Relational {
    database: Database,
    derivations: Derivations,
}

pub struct Reach {
    /// For each slot, whether it is false in every reachable state.
    pub never: Vec<bool>,
    /// For each operator that is joined, its arguments.
    pub operators: Vec<Option<(Schema, Relation)>>,
}

impl Relational {
    /// Explores from a state in which every slot of `seeds` is true.
    pub fn explore(
        model: &Model,
        seeds: &[bool],
        budget: &Budget,
    ) -> Result<(Relational, Reach), GroundError> {
        let mut translator = Translator::new(model);
        let schemas: Vec<_> = model.operators.iter().map(|op| translator.schema(op)).collect();
        let flaws: Vec<_> =
            (0..model.defs.len()).map(|at| translator.define(DefId::new(at))).collect();
        let Translator { mut database, definitions, .. } = translator;
        let tables = (0..model.variables.len()).map(VariableId::new);
        let tables: Vec<_> = tables.filter(|&variable| holds_truths(model, variable)).collect();
        tables.iter().for_each(|&variable| seed(model, &mut database, variable, seeds));

        let mut program = Program { model, database: &mut database, rules: Vec::new() };
        let mut derivations = Derivations::default();
        for (at, (definition, flaw)) in definitions.into_iter().zip(flaws).enumerate() {
            let definition = definition.filter(|_| flaw < Flaw::Unsafe);
            definition.iter().for_each(|definition| program.definition(DefId::new(at), definition));
            derivations.definitions.push(definition.filter(|_| flaw == Flaw::None).map(Arc::new));
        }
        let arguments = schemas.iter().zip(&model.operators);
        let arguments: Vec<_> =
            arguments.map(|(schema, op)| program.operator(schema, op.parameters.len())).collect();
        program.finish();
        join::evaluate(program.rules, &mut database, budget).map_err(
            |join::Stopped(limit, head)| {
                let operator = arguments
                    .iter()
                    .position(|&own| own == Some(head))
                    .map(|at| &model.operators[at]);
                match (limit, operator) {
                    (None, Some(operator)) => crate::ground::too_many_actions(operator),
                    _ => GroundError::Limit(
                        limit.unwrap_or(Limit::Memory),
                        operator.map(|op| op.name.clone()),
                    ),
                }
            },
        )?;

        let mut never = vec![false; model.slots.len()];
        for variable in tables {
            never[model[variable].slots.clone()].fill(true);
            let relation = database.relation(model, Source::State(variable));
            let relation = &database.relations[relation.index()];
            let slot = |at| database.slot(model, variable, relation.row(at).iter().copied());
            (0..relation.len()).filter_map(slot).for_each(|slot| never[slot] = false);
        }
        let operators = schemas.into_iter().zip(arguments).map(|(mut schema, rows)| {
            // The join has made these tests already.
            schema.guard.retain(|formula| match formula {
                Formula::Atom(atom, _) => !database.is_static(atom.relation),
                other => !matches!(other, Formula::Equal(..)),
            });
            Some((schema, std::mem::take(&mut database.relations[rows?.index()])))
        });
        let reach = Reach { never, operators: operators.collect() };
        Ok((Relational { database, derivations }, reach))
    }

    pub fn instantiator<'a>(
        &'a mut self,
        model: &'a Model,
        graph: &'a mut Graph,
        storage: &'a [Storage],
        budget: &'a Budget,
    ) -> Instantiator<'a> {
        let Relational { database, derivations } = self;
        Instantiator { model, graph, storage, database, derivations, budget, work: 0 }
    }

    pub fn is_exact(&self, def: DefId) -> bool {
        self.derivations.definitions[def.index()].is_some()
    }

    pub fn values(&self, row: &[Symbol]) -> Vec<Value> {
        row.iter().map(|&symbol| self.database.value(symbol)).collect()
    }

    /// The rows in the order of their parameters' types, the last changing fastest.
    pub fn in_order(&self, schema: &Schema, rows: &Relation) -> Vec<u32> {
        let rank = |at: u32| {
            rows.row(at).iter().zip(&schema.types).fold(0u128, |rank, (&symbol, &ty)| {
                let own = self.database.rank(ty, symbol).unwrap_or(0) as u128;
                rank.wrapping_mul(self.database.members(ty).len() as u128).wrapping_add(own)
            })
        };
        let mut order = Vec::from_iter(0..rows.len());
        order.sort_by_cached_key(|&at| rank(at));
        order
    }

    pub fn bytes(&self) -> usize {
        self.database.bytes()
    }
}

fn seed(model: &Model, database: &mut Database, variable: VariableId, seeds: &[bool]) {
    let (relation, mut row) = (database.relation(model, Source::State(variable)), Vec::new());
    let (signature, slots) = (&model[variable].signature, model[variable].slots.clone());
    for (mut rank, _) in seeds[slots].iter().enumerate().filter(|seed| *seed.1) {
        row.clear();
        for members in signature.key_types().rev().map(|ty| database.members(ty)) {
            row.push(members[rank % members.len()]);
            rank /= members.len();
        }
        database.relations[relation.index()].insert(row.iter().rev().copied());
    }
}
