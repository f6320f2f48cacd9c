//! The relations of one Model: its types, its givens, and what its state and definitions may hold.

use indexmap::IndexSet;
use polya_model::{DefId, Domain, GivenId, Model, TypeId, Value, VariableId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::relation::{Relation, RelationId, Symbol};

const ABSENT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Members(TypeId),
    /// The keys at which a given is, or is not, true or not `None`: whichever its default is not.
    Given(GivenId, Test),
    /// The entries that may become true.
    State(VariableId),
    /// The arguments for which it may hold.
    Def(DefId),
    /// An operator's arguments, or a part of some rule.
    Auxiliary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    True,
    Defined,
}

#[derive(Clone, Debug, Default)]
struct Members {
    symbols: Vec<Symbol>,
    /// Each symbol's position in the type.
    ranks: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Database {
    values: IndexSet<Value, FxBuildHasher>,
    /// Filled in for each type when it is first needed.
    types: Vec<Members>,
    pub relations: Vec<Relation>,
    pub sources: Vec<Source>,
    /// Whether the relation was too large to work out, so that any row may be in it.
    pub unknown: Vec<bool>,
    by_source: FxHashMap<Source, RelationId>,
    subsets: FxHashMap<(TypeId, TypeId), bool>,
}

impl Test {
    pub fn passes(self, value: &Value) -> bool {
        match self {
            Test::True => *value == Value::Bool(true),
            Test::Defined => *value != Value::None,
        }
    }
}

/// Whether every entry of the variable is a truth value.
pub fn holds_truths(model: &Model, variable: VariableId) -> bool {
    let first = model.slots[model[variable].slots.clone()].first();
    matches!((&model[variable].signature.domain, first), (Domain::Bool, None | Some(Domain::Bool)))
}

impl Database {
    pub fn new(model: &Model) -> Database {
        Database { types: vec![Members::default(); model.types.len()], ..Database::default() }
    }

    pub fn symbol(&mut self, value: &Value) -> Symbol {
        Symbol::new(self.values.insert_full(value.clone()).0)
    }

    pub fn find(&self, value: &Value) -> Option<Symbol> {
        self.values.get_index_of(value).map(Symbol::new)
    }

    pub fn value(&self, symbol: Symbol) -> Value {
        self.values[symbol.index()].clone()
    }

    /// Must come before any question about the type.
    pub fn learn(&mut self, model: &Model, ty: TypeId) {
        if self.members(ty).len() < model[ty].members.len() {
            let symbols: Vec<_> =
                model[ty].members.iter().map(|value| self.symbol(value)).collect();
            let mut ranks = vec![ABSENT; self.values.len()];
            (0..).zip(&symbols).for_each(|(rank, symbol)| ranks[symbol.index()] = rank);
            self.types[ty.index()] = Members { symbols, ranks };
        }
    }

    #[inline]
    pub fn members(&self, ty: TypeId) -> &[Symbol] {
        &self.types[ty.index()].symbols
    }

    #[inline]
    pub fn rank(&self, ty: TypeId, symbol: Symbol) -> Option<usize> {
        let rank = *self.types[ty.index()].ranks.get(symbol.index())?;
        (rank != ABSENT).then_some(rank as usize)
    }

    pub fn is_subset(&mut self, inner: TypeId, outer: TypeId) -> bool {
        self.subsets.get(&(inner, outer)).copied().unwrap_or_else(|| {
            let holds =
                self.members(inner).iter().all(|&symbol| self.rank(outer, symbol).is_some());
            self.subsets.insert((inner, outer), holds);
            holds
        })
    }

    /// The slot of an entry, if each key is of its type.
    #[inline]
    pub fn slot(
        &self,
        model: &Model,
        variable: VariableId,
        key: impl Iterator<Item = Symbol>,
    ) -> Option<usize> {
        let variable = &model[variable];
        let mut rank = 0;
        for (ty, symbol) in variable.signature.key_types().zip(key) {
            rank = rank * self.members(ty).len() + self.rank(ty, symbol)?;
        }
        Some(variable.slots.start + rank)
    }

    pub fn is_static(&self, relation: RelationId) -> bool {
        matches!(self.sources[relation.index()], Source::Members(_) | Source::Given(..))
    }

    pub fn add(&mut self, source: Source, relation: Relation) -> RelationId {
        self.relations.push(relation);
        self.sources.push(source);
        self.unknown.push(false);
        RelationId::new(self.relations.len() - 1)
    }

    pub fn existing(&self, source: Source) -> Option<RelationId> {
        self.by_source.get(&source).copied()
    }

    /// A static relation comes with its rows; any other starts empty.
    pub fn relation(&mut self, model: &Model, source: Source) -> RelationId {
        if let Some(id) = self.existing(source) {
            return id;
        }
        let relation = match source {
            Source::Members(ty) => {
                self.learn(model, ty);
                let mut relation = Relation::new(1);
                self.members(ty).iter().for_each(|&symbol| relation.insert([symbol].into_iter()));
                relation
            }
            Source::Given(id, test) => {
                let (given, mut row) = (&model[id], Vec::new());
                let usual = given.default.as_ref().is_some_and(|default| test.passes(default));
                let mut relation = Relation::new(given.signature.keys.len());
                for (key, _) in given.entries.iter().filter(|entry| test.passes(entry.1) != usual) {
                    row.extend(key.iter().map(|value| self.symbol(value)));
                    relation.insert(row.iter().copied());
                    row.clear();
                }
                relation
            }
            Source::State(variable) => {
                model[variable].signature.key_types().for_each(|ty| self.learn(model, ty));
                Relation::new(model[variable].signature.keys.len())
            }
            Source::Def(def) => Relation::new(model[def].parameters.len()),
            Source::Auxiliary => unreachable!("auxiliary relations are not shared"),
        };
        let id = self.add(source, relation);
        self.by_source.insert(source, id);
        id
    }

    pub fn bytes(&self) -> usize {
        self.relations.iter().map(Relation::bytes).sum::<usize>() + 64 * self.values.len()
    }
}
