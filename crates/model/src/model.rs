//! The Model: what a problem space declares, with the data of one problem.

use indexmap::{IndexMap, IndexSet};
use polya_base::{Number, Span, index_type};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::{
    Domain, Expr, ExprKind, Implementation, LocalId, LowerSpaces, Measure, Statement, Unit, Value,
    WorldParts, product,
};

index_type!(ObjectId);
index_type!(TypeId);
index_type!(GivenId);
index_type!(VariableId);
index_type!(DefId);
index_type!(OperatorId);

/// One value for each of [`Model::slots`].
pub type State = Vec<Value>;

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub space: String,
    pub problem: String,
    pub description: Option<String>,
    /// Objects' names. One object may belong to several types.
    pub objects: IndexSet<String, FxBuildHasher>,
    pub types: Vec<Type>,
    pub givens: Vec<Given>,
    pub variables: Vec<Variable>,
    /// The domain of each entry of each variable, in order.
    pub slots: Vec<Domain>,
    pub defs: Vec<Def>,
    pub operators: Vec<Operator>,
    /// The initial state, but for the slots that `choices` set.
    pub initial: State,
    pub choices: Vec<Choice>,
    /// A goal state satisfies all of these.
    pub goals: Vec<Expr>,
    /// No state of a plan satisfies any of these.
    pub illegal_states: Vec<Expr>,
    pub illegal_sequences: Vec<Sequence>,
    pub advice: Vec<Advice>,
    pub estimate: Option<Expr>,
    pub expects: Vec<Expect>,
    /// The units that the source declared for itself.
    pub declared_units: Vec<Unit>,
    /// The unit in which to show each base dimension.
    pub display_units: Vec<Unit>,
    pub cost_unit: Option<Unit>,
    pub lower: LowerSpaces,
    pub world: WorldParts,
}

#[derive(Clone, Debug, Default)]
pub struct Type {
    /// `None` for one written in place, as in `board[1..3]`.
    pub name: Option<String>,
    pub members: IndexSet<Value, FxBuildHasher>,
    pub measure: Measure,
}

/// The name and shape of a table. One without keys has a single entry.
#[derive(Clone, Debug)]
pub struct Signature {
    pub name: String,
    /// Each key's name, if it has one, and type. The keys are the first locals of `domain`.
    pub keys: Vec<(Option<String>, TypeId)>,
    pub domain: Domain<Expr>,
    pub span: Span,
}

/// A table of facts. It may be sparse: every key that has no entry has the default.
#[derive(Clone, Debug)]
pub struct Given {
    pub signature: Signature,
    pub entries: IndexMap<Vec<Value>, Value, FxBuildHasher>,
    pub default: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub signature: Signature,
    /// Its entries' slots, in the order of [`Model::keys`].
    pub slots: std::ops::Range<usize>,
}

/// Alternative initial values for some slots of one variable.
#[derive(Clone, Debug)]
pub struct Choice {
    pub slots: Vec<usize>,
    pub options: Vec<Vec<Value>>,
    /// Each option's probability, if the source gave weights.
    pub weights: Option<Vec<Number>>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    /// Its bounds may read givens and earlier parameters.
    pub domain: Domain<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Def {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub body: Expr,
    /// The definitions that recurse with this one, itself included and in order; else empty.
    /// They are boolean, call each other only positively, and mean their least fixpoint.
    pub stratum: Vec<DefId>,
}

#[derive(Clone, Debug)]
pub struct Operator {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub description: Vec<Piece>,
    pub body: Vec<Statement>,
    /// The problem in another space that each of its steps must solve.
    pub by: Option<Implementation>,
    pub span: Span,
}

/// Part of an operator's description.
#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Value(Expr, Measure),
}

/// An operator with its arguments: one step of a plan.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step {
    pub operator: OperatorId,
    pub arguments: Vec<Value>,
}

/// Matches steps that follow one another directly.
#[derive(Clone, Debug)]
pub struct Sequence {
    pub steps: Vec<StepPattern>,
    /// Reads givens and the names that the steps bind.
    pub condition: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct StepPattern {
    pub operator: OperatorId,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug)]
pub enum Argument {
    Any,
    Value(Value),
    /// The first use of a name.
    Bind(LocalId, String),
    /// A later use.
    Same(LocalId),
}

/// Search control. It never forbids anything.
#[derive(Clone, Debug)]
pub enum Advice {
    AvoidState(Expr),
    PreferState(Expr),
    Avoid(Sequence),
    Prefer(Sequence),
    /// Try steps that match the first before steps that match the second.
    Order(Sequence, Sequence),
}

#[derive(Clone, Debug)]
pub struct Expect {
    pub expectation: Expectation,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Expectation {
    /// The least cost, in base units.
    Cost(Number),
    Solvable,
    Unsolvable,
    Legal(Vec<Step>),
    Illegal(Vec<Step>),
}

macro_rules! tables {
    ($($id:ident => $field:ident: $item:ty),*) => {$(
        impl std::ops::Index<$id> for Model {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    )*};
}

tables!(ObjectId => objects: String, TypeId => types: Type, GivenId => givens: Given,
    VariableId => variables: Variable, DefId => defs: Def, OperatorId => operators: Operator);

impl Model {
    /// Every key of a table, or `None` if there are too many.
    pub fn keys(&self, types: impl IntoIterator<Item = TypeId>) -> Option<Vec<Vec<Value>>> {
        let members = |ty: TypeId| self[ty].members.iter().cloned().collect::<Vec<_>>();
        product(&types.into_iter().map(members).collect::<Vec<_>>())
    }

    /// The slot of one entry, if each key is of its type.
    pub fn slot(&self, variable: VariableId, key: &[Value]) -> Option<usize> {
        let Variable { signature, slots } = &self[variable];
        let mut rank = 0;
        for (ty, value) in signature.key_types().zip(key) {
            rank = rank * self[ty].members.len() + self[ty].members.get_index_of(value)?;
        }
        Some(slots.start + rank)
    }

    /// The variable and key that a slot holds.
    pub fn entry(&self, slot: usize) -> (&Signature, Vec<Value>) {
        let variable = &self.variables[self.variables.partition_point(|v| v.slots.end <= slot)];
        let mut rank = slot - variable.slots.start;
        let mut key = Vec::new();
        for ty in variable.signature.key_types().rev() {
            let members = &self[ty].members;
            key.insert(0, members[rank % members.len()].clone());
            rank /= members.len();
        }
        (&variable.signature, key)
    }

    /// Every initial state.
    pub fn starts(&self) -> Vec<State> {
        let mut starts = vec![self.initial.clone()];
        for Choice { slots, options, .. } in &self.choices {
            let choose = |start: &State, option: &[Value]| {
                let mut start = start.clone();
                slots.iter().zip(option).for_each(|(&slot, value)| start[slot] = value.clone());
                start
            };
            starts = starts
                .iter()
                .flat_map(|start| options.iter().map(|option| choose(start, option)))
                .collect();
        }
        starts
    }

    /// Where `expr` reads the state, a draw or a sensor, itself or through a definition.
    pub fn state_read(&self, expr: &Expr) -> Option<Span> {
        let varies = |kind: &ExprKind| match kind {
            ExprKind::State(..) | ExprKind::Pop(..) => true,
            ExprKind::Given(given, _) => self.world.varies(*given),
            _ => false,
        };
        self.find_within(expr, |kind| varies(kind).then_some(())).map(|found| found.1)
    }

    /// The first thing that `pick` takes from `expr` or the definitions that it calls, with the
    /// place in `expr` that leads to it.
    pub fn find_within<T>(
        &self,
        expr: &Expr,
        pick: impl Fn(&ExprKind) -> Option<T>,
    ) -> Option<(T, Span)> {
        let mut seen = FxHashSet::default();
        expr.walk().find_map(|outer| {
            let mut pending = Vec::new();
            let mut look = |inner: &Expr, pending: &mut Vec<DefId>| {
                if let ExprKind::Call(def, _) = inner.kind
                    && seen.insert(def)
                {
                    pending.push(def);
                }
                pick(&inner.kind)
            };
            let mut found = look(outer, &mut pending);
            while let (None, Some(def)) = (&found, pending.pop()) {
                found = self[def].body.walk().find_map(|inner| look(inner, &mut pending));
            }
            Some((found?, outer.span))
        })
    }

    /// The cost of an operator in which no `cost` runs.
    pub fn default_cost(&self) -> Number {
        self.cost_unit.as_ref().map_or(Number::ONE, |unit| unit.size)
    }
}

impl Given {
    pub fn get(&self, key: &[Value]) -> Option<&Value> {
        self.entries.get(key).or(self.default.as_ref())
    }
}

impl Signature {
    pub fn key_types(&self) -> impl DoubleEndedIterator<Item = TypeId> + '_ {
        self.keys.iter().map(|key| key.1)
    }
}
