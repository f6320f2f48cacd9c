//! Reading tables at keys that may depend on the state.

use std::rc::Rc;

use polya_model::{Expr, ExprKind, GivenId, Signature, TypeId, Value, VariableId};
use rustc_hash::FxHashMap;

use super::{Executor, Result, Symbolic};
use crate::graph::{FALSE, NodeId, Op, TRUE};

/// Up to this many possible entries, a sparse given is read as a full table.
const DENSE: usize = 256;

/// For each value of a given's fixed keys, the entries that have it.
type Index = FxHashMap<Vec<Value>, Vec<usize>>;

#[derive(Default)]
pub struct Caches {
    members: FxHashMap<TypeId, Rc<[Symbolic]>>,
    /// The position that a member was read from.
    pub positions: FxHashMap<(TypeId, Symbolic), NodeId>,
    reads: FxHashMap<(GivenId, Vec<Symbolic>), Symbolic>,
    /// By given, and by which of its keys are fixed.
    indices: FxHashMap<(GivenId, Vec<bool>), Index>,
}

/// Asks what an operator does when a given has nothing to say about its arguments.
pub struct Probe {
    pub given: GivenId,
    pub arguments: Vec<Symbolic>,
    /// The reads that were assumed to find nothing.
    pub lookups: Vec<Lookup>,
}

/// For each column of a given, a parameter's index or a fixed value.
#[derive(Clone, PartialEq)]
pub struct Lookup {
    pub columns: Vec<std::result::Result<usize, Value>>,
    /// The columns go on past the keys, into the elements of each entry.
    pub in_elements: bool,
}

impl Executor<'_> {
    pub(super) fn members(&mut self, ty: TypeId) -> Rc<[Symbolic]> {
        if !self.tables.members.contains_key(&ty) {
            let members = self.model[ty].members.iter().map(|member| self.lift(member)).collect();
            self.tables.members.insert(ty, members);
        }
        self.tables.members[&ty].clone()
    }

    /// Whether `value` is a member of the type, and if so at which position.
    pub(super) fn rank(&mut self, ty: TypeId, value: &Symbolic) -> (NodeId, NodeId) {
        if let Some(known) = self.known(value) {
            return self.model[ty]
                .members
                .get_index_of(&known)
                .map_or((FALSE, FALSE), |at| (TRUE, self.graph.constant(at)));
        }
        let (none, value) = value.split();
        let (found, position) = match (self.runs[ty.index()], value.node()) {
            (Some((_, first, last)), Some(node)) => {
                let (whole, within) =
                    (self.graph.is_whole(node), self.graph.within(node, first, last));
                (self.graph.and(whole, within), self.graph.with(Op::Add, node, -first))
            }
            _ => match self.tables.positions.get(&(ty, value.clone())) {
                Some(&position) => (TRUE, position),
                None => self.members(ty).iter().enumerate().fold(
                    (FALSE, FALSE),
                    |(found, position), (at, member)| {
                        let (here, at) = (self.equal(value, member), self.graph.constant(at));
                        (self.graph.or(found, here), self.graph.if_else(here, at, position))
                    },
                ),
            },
        };
        (self.graph.and_not(found, none), position)
    }

    /// The position of each key in its type. It is an error if one is not a member.
    pub(super) fn locate(&mut self, signature: &Signature, keys: &[Symbolic]) -> Vec<NodeId> {
        let mut locate = |(ty, key)| {
            let (found, position) = self.rank(ty, key);
            self.ensure(found);
            position
        };
        signature.key_types().zip(keys).map(&mut locate).collect()
    }

    /// Selects along each key in turn, with `entry` giving the value at each full key.
    fn select_entry(
        &mut self,
        types: &[TypeId],
        positions: &[NodeId],
        key: &mut Vec<usize>,
        entry: &mut dyn FnMut(&mut Self, &[usize]) -> Symbolic,
    ) -> Symbolic {
        let Some((&ty, &position)) = types.get(key.len()).zip(positions.get(key.len())) else {
            return entry(self, key);
        };
        let possible = self.graph.positions(position, self.model[ty].members.len());
        let mut option = |at| {
            key.push(at);
            let option = self.select_entry(types, positions, key, entry);
            key.pop();
            option
        };
        let options: Vec<Symbolic> = possible.clone().map(&mut option).collect();
        if let [only] = &options[..] {
            return only.clone();
        }
        let position = self.graph.with(Op::Subtract, position, possible.start);
        self.select(position, &options)
    }

    /// The slot, if the positions are the same in every state.
    fn fixed_slot(&self, variable: VariableId, positions: &[NodeId]) -> Option<usize> {
        let variable = &self.model[variable];
        let rank =
            variable.signature.key_types().zip(positions).try_fold(0, |rank, (ty, &position)| {
                let at = usize::try_from(self.graph.value(position)?.to_integer()?).ok()?;
                let size = self.model[ty].members.len();
                (at < size).then_some(rank * size + at)
            });
        Some(variable.slots.start + rank?)
    }

    pub(super) fn read_entry(
        &mut self,
        variable: VariableId,
        positions: &[NodeId],
        value: fn(&Self, usize) -> Symbolic,
    ) -> Symbolic {
        if let Some(slot) = self.fixed_slot(variable, positions) {
            return value(self, slot);
        }
        let variable = &self.model[variable];
        let types: Vec<TypeId> = variable.signature.key_types().collect();
        self.select_entry(&types, positions, &mut Vec::new(), &mut |executor, key| {
            let rank = types
                .iter()
                .zip(key)
                .fold(0, |rank, (&ty, at)| rank * executor.model[ty].members.len() + at);
            value(executor, variable.slots.start + rank)
        })
    }

    /// Each slot that the positions could name, with when they do.
    pub(super) fn possible_slots(
        &mut self,
        variable: VariableId,
        positions: &[NodeId],
    ) -> Vec<(NodeId, usize)> {
        if let Some(slot) = self.fixed_slot(variable, positions) {
            return vec![(TRUE, slot)];
        }
        let variable = &self.model[variable];
        let mut slots = vec![(TRUE, 0)];
        for (ty, &position) in variable.signature.key_types().zip(positions) {
            let size = self.model[ty].members.len();
            let mut longer = Vec::new();
            for at in self.graph.positions(position, size) {
                let here = self.graph.with(Op::Equal, position, at);
                longer.extend(
                    slots
                        .iter()
                        .map(|&(guard, rank)| (self.graph.and(guard, here), rank * size + at)),
                );
            }
            slots = longer;
        }
        self.work += slots.len();
        slots.into_iter().map(|(guard, rank)| (guard, variable.slots.start + rank)).collect()
    }

    pub(super) fn given(&mut self, id: GivenId, keys: Vec<Symbolic>) -> Symbolic {
        let (model, given) = (self.model, &self.model[id]);
        let positions = self.locate(&given.signature, &keys);
        if let Some(default) = &given.default
            && self.note_lookup(id, &keys, false)
        {
            return self.lift(default);
        }
        if let Some(key) = keys.iter().map(|key| self.known(key)).collect::<Option<Vec<_>>>()
            && let Some(value) = given.entries.get(&key).or(given.default.as_ref())
            && value.items().is_none()
        {
            return self.lift(value);
        }
        let cache_key = (id, keys);
        if let Some(value) = self.tables.reads.get(&cache_key) {
            return value.clone();
        }
        let types: Vec<TypeId> = given.signature.key_types().collect();
        let sizes = types
            .iter()
            .zip(&positions)
            .map(|(&ty, &position)| self.graph.positions(position, model[ty].members.len()).len());
        let possible = sizes.fold(1usize, usize::saturating_mul);
        let value = match &given.default {
            Some(default) if possible > DENSE => self.sparse_read(id, &cache_key.1, default),
            _ => self.select_entry(&types, &positions, &mut Vec::new(), &mut |executor, key| {
                let key: Vec<Value> =
                    types.iter().zip(key).map(|(&ty, &at)| model[ty].members[at].clone()).collect();
                given
                    .entries
                    .get(&key)
                    .or(given.default.as_ref())
                    .map_or(Symbolic::Nothing, |value| executor.lift(value))
            }),
        };
        if possible > 1 || !matches!(value.split().1, Symbolic::Scalar(..) | Symbolic::Nothing) {
            self.tables.reads.insert(cache_key, value.clone());
        }
        value
    }

    /// Tests only the entries that agree with the keys that are fixed.
    fn sparse_read(&mut self, id: GivenId, keys: &[Symbolic], default: &Value) -> Symbolic {
        let given = &self.model[id];
        let known: Vec<Option<Value>> = keys.iter().map(|key| self.known(key)).collect();
        let fixed: Vec<bool> = known.iter().map(Option::is_some).collect();
        let index = self.tables.indices.entry((id, fixed)).or_insert_with(|| {
            let mut index = Index::default();
            for (at, key) in given.entries.keys().enumerate() {
                let fixed = key.iter().zip(&known).filter(|pair| pair.1.is_some());
                index.entry(fixed.map(|pair| pair.0.clone()).collect()).or_default().push(at);
            }
            index
        });
        let candidates = index
            .get(&known.iter().flatten().cloned().collect::<Vec<_>>())
            .cloned()
            .unwrap_or_default();
        let wanted = Symbolic::Tuple(keys.into());
        let mut case = |(key, value): (&Vec<Value>, &Value)| {
            let key = self.lift(&Value::Tuple(key[..].into()));
            (self.equal(&wanted, &key), self.lift(value))
        };
        let mut cases: Vec<_> = candidates
            .into_iter()
            .filter_map(|at| given.entries.get_index(at))
            .map(&mut case)
            .collect();
        let default = self.lift(default);
        if !default.is_set() || !cases.iter().all(|case| case.1.is_set()) {
            return self.first_of(&cases, &default);
        }
        let listed = self.graph.fold(Op::Or, cases.iter().map(|case| case.0));
        cases.push((self.graph.not(listed), default));
        self.one_set_of(&cases)
    }

    /// While probing `given`, records a read of it that depends only on the arguments.
    fn note_lookup(&mut self, given: GivenId, columns: &[Symbolic], in_elements: bool) -> bool {
        let Some(probe) = self.probe.as_ref().filter(|probe| probe.given == given) else {
            return false;
        };
        let column = |column: &Symbolic| {
            self.known(column)
                .map(Err)
                .or_else(|| probe.arguments.iter().position(|a| a == column).map(Ok))
        };
        let columns = columns.iter().map(column).collect::<Option<Vec<_>>>();
        let Some((columns, probe)) = columns
            .filter(|columns| columns.iter().any(|column| column.is_ok()))
            .zip(self.probe.as_mut())
        else {
            return false;
        };
        let lookup = Lookup { columns, in_elements };
        if !probe.lookups.contains(&lookup) {
            probe.lookups.push(lookup);
        }
        true
    }

    /// While probing, whether `item in collection` is assumed false: `b in neighbours[a]`, or
    /// `(a, b) in roads`.
    pub(super) fn assume_absent(&mut self, item: &Symbolic, collection: &Expr) -> Result<bool> {
        let ExprKind::Given(id, keys) = &collection.kind else { return Ok(false) };
        let given = &self.model[*id];
        let all_present = || {
            given.entries.values().all(|entry| entry.items().is_some())
                && given.default.as_ref().is_none_or(|d| d.items() == Some(&[]))
        };
        if self.probe.as_ref().is_none_or(|probe| probe.given != *id) || !all_present() {
            return Ok(false);
        }
        // The keys may be evaluated again, so they must have no effect.
        if collection.walk().any(|part| matches!(part.kind, ExprKind::Pop(..))) {
            return Ok(false);
        }
        let mut columns = self.each(keys)?;
        self.locate(&given.signature, &columns);
        match item {
            Symbolic::Tuple(parts) => columns.extend(parts.iter().cloned()),
            // A tuple is filed by its parts, which this one may not have.
            _ if matches!(item.split().1, Symbolic::Tuple(_)) => return Ok(false),
            _ => columns.push(item.clone()),
        }
        Ok(self.note_lookup(*id, &columns, true))
    }
}
