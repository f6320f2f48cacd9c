//! Predicates and functions as the Model's givens, state variables and definitions.

use polya_base::{Number, count, limits};
use polya_model::{
    DefId, Dimension, Domain, Given, GivenId, ObjectId, Signature, Type, TypeId, Value, Variable,
    VariableId,
};

use super::narrow::Columns;
use super::{Lowerer, Table};
use crate::Typing;
use crate::lifted::{Objects, SortId, Symbol, Term, Use};
use crate::notes::Notes;

/// A table of up to this many slots is keyed widely enough to need no guards where it is used.
const SMALL: usize = 4096;
/// The most slots that a table is given for the sake of its declared types.
const DECLARED: usize = 250_000;

fn size(columns: &[Objects]) -> usize {
    columns.iter().fold(1, |size, column| size.saturating_mul(column.count_ones(..)))
}

fn union(a: &[Objects], b: &[Objects]) -> Vec<Objects> {
    a.iter().zip(b).map(|(a, b)| a | b).collect()
}

fn key(objects: &[ObjectId]) -> Vec<Value> {
    objects.iter().map(|&object| Value::Object(object)).collect()
}

impl Lowerer<'_, '_> {
    /// The type with these members, which is named after `sort`.
    pub(super) fn ty(&mut self, sort: SortId, members: &Objects) -> TypeId {
        let sorts = &self.task.sorts;
        let is_exact = |sort: &usize| sorts[*sort].members == *members;
        // Types with the same members stay apart if they were declared apart.
        let key = (Some(sort.index()).filter(is_exact), members.clone());
        if let Some(&ty) = self.types.get(&key) {
            return ty;
        }
        let ty = match (key.0, (0..sorts.len()).find(is_exact)) {
            (None, Some(other)) => self.ty(SortId::new(other), members),
            _ => {
                let (name, number) = (&sorts[sort.index()].name, self.model.types.len());
                self.model.types.push(Type {
                    name: Some(if key.0.is_some() {
                        name.clone()
                    } else {
                        format!("{name}-{number}")
                    }),
                    members: members.ones().map(|at| Value::Object(ObjectId::new(at))).collect(),
                    ..Type::default()
                });
                TypeId::new(number)
            }
        };
        self.types.insert(key, ty);
        ty
    }

    /// For each argument of each symbol, the objects that the task's atoms may put there.
    fn used(&self, possible: &Columns) -> (Columns, Vec<bool>) {
        let (mut used, mut is_used) = (possible.clone(), vec![false; possible.len()]);
        self.task.atoms(&mut |_, atom, scope| {
            is_used[atom.symbol.index()] = true;
            for (term, column) in atom.terms.iter().zip(&mut used[atom.symbol.index()]) {
                match term {
                    Term::Object(object) => column.insert(object.index()),
                    Term::Local(local) => column.union_with(&scope[local.index()].range),
                }
            }
        });
        (used, is_used)
    }

    /// Fills `tables` and `keys`, and returns the number of definitions.
    pub(super) fn declare(
        &mut self,
        possible: Columns,
        typing: Typing,
        notes: &mut Notes,
    ) -> usize {
        let task = self.task;
        let written = task.first_uses(|how| how == Use::Written);
        let (used, is_used) = self.used(&possible);
        let mut is_derived = vec![false; task.symbols.len()];
        task.rules.iter().for_each(|rule| is_derived[rule.head.index()] = true);
        let mut defs = 0;
        for (at, (symbol, narrow)) in task.symbols.iter().zip(possible).enumerate() {
            let is_fluent = written[at].is_some();
            let keys = match typing {
                _ if is_derived[at] => narrow,
                Typing::Declared => {
                    let members = |sort: &SortId| task.sorts[sort.index()].members.clone();
                    let wide =
                        union(&used[at], &symbol.sorts.iter().map(members).collect::<Vec<_>>());
                    if is_fluent && size(&wide) > DECLARED { narrow } else { wide }
                }
                // A wider function would have undefined entries, which cost more than guards.
                Typing::Inferred if symbol.is_function => narrow,
                Typing::Inferred
                    if is_fluent
                        && size(&used[at]) > size(&narrow).saturating_mul(2).max(SMALL) =>
                {
                    narrow
                }
                Typing::Inferred => used[at].clone(),
            };
            let table = if is_derived[at] {
                defs += 1;
                Table::Def(DefId::new(defs - 1))
            } else if is_fluent {
                self.variable(symbol, &keys, notes)
            } else if is_used[at] {
                self.given(symbol, &keys)
            } else {
                Table::Absent
            };
            self.tables.push(table);
            self.keys.push(keys);
        }
        defs
    }

    /// The signature, the domain of an entry, and the value of one that `:init` leaves out.
    fn signature(
        &mut self,
        symbol: &Symbol,
        keys: &[Objects],
    ) -> (Signature, Domain, Option<Value>) {
        fn domain<Bound>(blank: &Option<Value>) -> Domain<Bound> {
            match blank {
                Some(Value::Bool(_)) => Domain::Bool,
                Some(_) => Domain::Optional(Domain::Number(Dimension::default()).into()),
                None => Domain::Number(Dimension::default()),
            }
        }
        let blank = match symbol.is_function {
            true => (symbol.initial.len() < size(keys)).then_some(Value::None),
            false => Some(Value::Bool(false)),
        };
        let keys = symbol.sorts.iter().zip(keys).map(|(&sort, key)| (None, self.ty(sort, key)));
        let (name, span) = (symbol.name.into(), symbol.span);
        (
            Signature { name, keys: keys.collect(), domain: domain(&blank), span },
            domain(&blank),
            blank,
        )
    }

    fn given(&mut self, symbol: &Symbol, keys: &[Objects]) -> Table {
        let (signature, _, default) = self.signature(symbol, keys);
        let entries = symbol.initial.iter().map(|(objects, &n)| (key(objects), value(symbol, n)));
        self.model.givens.push(Given { signature, entries: entries.collect(), default });
        Table::Given(GivenId::new(self.model.givens.len() - 1))
    }

    fn variable(&mut self, symbol: &Symbol, keys: &[Objects], notes: &mut Notes) -> Table {
        let (start, size) = (self.model.slots.len(), size(keys));
        if size > limits::COLLECTION || start + size > 4 * limits::COLLECTION {
            let message = format!(
                "`{}` has {}: too many for the state",
                symbol.name,
                count(size as u64, "possible atom")
            );
            notes.refuse(symbol.span, message, "split it into predicates with fewer arguments");
            return Table::Absent;
        }
        let (signature, domain, blank) = self.signature(symbol, keys);
        let (id, model) = (VariableId::new(self.model.variables.len()), &mut self.model);
        model.variables.push(Variable { signature, slots: start..start + size });
        model.slots.resize(start + size, domain);
        model.initial.resize(start + size, blank.unwrap_or(Value::None));
        for (objects, &number) in &symbol.initial {
            let slot = model.slot(id, &key(objects)).expect("the keys cover the initial state");
            model.initial[slot] = value(symbol, number);
        }
        Table::State(id)
    }
}

fn value(symbol: &Symbol, number: Number) -> Value {
    if symbol.is_function { Value::Number(number) } else { Value::Bool(true) }
}
