//! Recursive definitions, worked out only for the arguments that are asked about.
//!
//! An error anywhere in a stratum is an error of every call to it, so this is for strata that
//! cannot meet one. An atom starts false, and is tried again whenever one that it read turns true.

use indexmap::IndexMap;
use polya_base::deep;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Stop;
use super::evaluate::Frame;
use crate::{
    Clause, Comparison, DefId, Domain, Expr, ExprKind, Function, Gather, LocalId, Model, Pattern,
    TypeId, Value,
};

/// One stratum in one state. Unless `running`, every truth is final.
#[derive(Default)]
pub(super) struct Demand {
    atoms: IndexMap<(DefId, Vec<Value>), Atom, FxBuildHasher>,
    pending: Vec<usize>,
    /// The atom whose body is being evaluated.
    running: Option<usize>,
}

#[derive(Default)]
struct Atom {
    truth: bool,
    readers: Vec<usize>,
}

impl Frame<'_> {
    fn demand(&mut self, stratum: DefId) -> &mut Demand {
        self.derived.demanded.entry(stratum).or_default()
    }

    pub(super) fn on_demand(&mut self, def: DefId, arguments: Vec<Value>) -> Result<bool, Stop> {
        let stratum = self.interpreter.model[def].stratum[0];
        let demand = self.demand(stratum);
        let entry = demand.atoms.entry((def, arguments));
        let asked = entry.index();
        entry.or_insert_with(|| {
            demand.pending.push(asked);
            Atom::default()
        });
        if let Some(reader) = demand.running {
            demand.atoms[asked].readers.push(reader);
            return Ok(demand.atoms[asked].truth);
        }
        while let Some(at) = self.demand(stratum).pending.pop() {
            let demand = self.demand(stratum);
            let Some(((def, row), Atom { truth: false, .. })) = demand.atoms.get_index(at) else {
                continue;
            };
            let (def, row) = (*def, row.clone());
            demand.running = Some(at);
            let value = self.body(def, row);
            let demand = self.demand(stratum);
            demand.running = None;
            if value? == Value::Bool(true) {
                demand.atoms[at].truth = true;
                demand.pending.append(&mut demand.atoms[at].readers);
            }
        }
        Ok(self.demand(stratum).atoms[asked].truth)
    }
}

/// Whether the definition, and all that it calls, is plain logic on keys of the right types.
pub(super) fn cannot_fail(model: &Model, def: DefId) -> bool {
    let mut logic = Logic { model, locals: Vec::new(), called: vec![def] };
    let mut checked = FxHashSet::default();
    while let Some(def) = logic.called.pop() {
        if checked.insert(def) {
            let Some(types) = parameter_types(model, def) else { return false };
            logic.locals = (0..).map(LocalId).zip(types).collect();
            logic.called.extend(&model[def].stratum);
            if !logic.is_plain(&model[def].body) {
                return false;
            }
        }
    }
    true
}

pub(super) fn parameter_types(model: &Model, def: DefId) -> Option<Vec<TypeId>> {
    let ty = |domain: &Domain<Expr>| if let Domain::Member(ty) = domain { Some(*ty) } else { None };
    model[def].parameters.iter().map(|parameter| ty(&parameter.domain)).collect()
}

struct Logic<'a> {
    model: &'a Model,
    /// A type that each local is known to be of; a later entry for it overrides an earlier.
    locals: Vec<(LocalId, TypeId)>,
    called: Vec<DefId>,
}

impl Logic<'_> {
    fn fit(&self, keys: &[Expr], types: impl IntoIterator<Item = TypeId>) -> bool {
        let members = |ty: TypeId| &self.model[ty].members;
        keys.iter().zip(types).all(|(key, ty)| match &key.kind {
            ExprKind::Constant(value, _) => members(ty).contains(value),
            ExprKind::Local(local) => (self.locals.iter().rfind(|known| known.0 == *local))
                .is_some_and(|known| known.1 == ty || members(known.1).is_subset(members(ty))),
            _ => false,
        })
    }

    /// Whether it is a name, a constant, or an entry that a table is sure to have.
    fn is_term(&self, expr: &Expr) -> bool {
        let model = self.model;
        match &expr.kind {
            ExprKind::Local(_) | ExprKind::Constant(..) => true,
            ExprKind::State(id, keys) => self.fit(keys, model[*id].signature.key_types()),
            ExprKind::Given(id, keys) => {
                let given = &model[*id];
                let size = given
                    .signature
                    .key_types()
                    .try_fold(1_usize, |size, ty| size.checked_mul(model[ty].members.len()));
                (given.default.is_some() || size == Some(given.entries.len()))
                    && self.fit(keys, given.signature.key_types())
            }
            _ => false,
        }
    }

    fn is_plain(&mut self, expr: &Expr) -> bool {
        let (model, outer) = (self.model, self.locals.len());
        let plain = deep(|| match &expr.kind {
            ExprKind::Constant(Value::Bool(_), _) => true,
            ExprKind::Or(parts) | ExprKind::Apply(Function::Not, parts) => {
                parts.iter().all(|part| self.is_plain(part))
            }
            ExprKind::And(parts) => parts.iter().all(|part| {
                let plain = self.is_plain(part);
                if let ExprKind::Compare(left, links) = &part.kind
                    && let [(Comparison::In, right)] = &links[..]
                    && let (ExprKind::Local(local), ExprKind::Members(ty)) =
                        (&left.kind, &right.kind)
                {
                    self.locals.push((*local, *ty));
                }
                plain
            }),
            ExprKind::State(id, keys) => {
                let signature = &model[*id].signature;
                matches!(signature.domain, Domain::Bool) && self.fit(keys, signature.key_types())
            }
            ExprKind::Given(id, keys) => {
                matches!(model[*id].signature.domain, Domain::Bool)
                    && model[*id].default.is_some()
                    && self.fit(keys, model[*id].signature.key_types())
            }
            ExprKind::Call(def, arguments) => {
                self.called.push(*def);
                parameter_types(model, *def).is_some_and(|types| self.fit(arguments, types))
            }
            ExprKind::Compare(left, links) => match &links[..] {
                [(Comparison::Equal | Comparison::NotEqual, right)] => {
                    self.is_term(left) && self.is_term(right)
                }
                [(Comparison::In | Comparison::NotIn, right)] => {
                    self.is_term(left) && matches!(right.kind, ExprKind::Members(_))
                }
                _ => false,
            },
            ExprKind::Comprehension(inner) if matches!(inner.gather, Gather::Any | Gather::All) => {
                inner.clauses.iter().all(|clause| match clause {
                    Clause::If(condition) => self.is_plain(condition),
                    Clause::For(
                        Pattern::Name(local, _),
                        Expr { kind: ExprKind::Members(ty), .. },
                    ) => {
                        self.locals.push((*local, *ty));
                        true
                    }
                    Clause::For(..) => false,
                }) && self.is_plain(&inner.element)
            }
            _ => false,
        });
        self.locals.truncate(outer);
        plain
    }
}
