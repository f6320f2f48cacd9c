//! The lifted translation: one action for each operator, with the same parameters.
//!
//! - A variable with finitely many values is a predicate with the value as its last argument, a
//!   set is one with the member there, and a number is a numeric fluent.
//! - Whatever reads no state is worked out by the interpreter for every choice of arguments, and
//!   becomes a static predicate or function. So all of the notation is available there.
//! - What does read the state is split into [`Case`]s, in each of which it is one of the above.
//!
//! What does not fit, such as a list in the state, is [`Unfit`], and goes the ground way.

mod condition;
mod fixed;
mod operator;
mod range;
mod state;
mod value;

use polya_base::{Budget, Limit, Sources};
use polya_model::{
    DefId, Interpreter, LocalId, Model, OperatorId, Parameter, Stop, Value, VariableId,
};
use rustc_hash::FxHashMap;

use super::draft::{Draft, Values};
use super::formula::{Formula, Quantity, SymbolId, TRUE, VarId};
use fixed::{Fixed, Relation};
use state::{Encoding, Write};

/// The most values of one variable.
const VALUES: usize = 50_000;

pub enum Unfit {
    Construct,
    Limit(Limit),
}

impl From<Stop> for Unfit {
    fn from(stop: Stop) -> Unfit {
        match stop {
            Stop::Limit(limit) => Unfit::Limit(limit),
            Stop::Fault(_) => Unfit::Construct,
        }
    }
}

type Lifted<T> = Result<T, Unfit>;

/// One way that an expression can turn out. The cases of an expression exclude each other, and
/// `when` holds for at most one choice of `vars`.
#[derive(Clone)]
struct Case<T = Leaf> {
    vars: Vec<VarId>,
    when: Formula,
    value: T,
}

#[derive(Clone, PartialEq)]
enum Leaf {
    Fixed(Fixed),
    Number(Quantity),
}

impl<T> Case<T> {
    fn always(value: T) -> Case<T> {
        Case { vars: Vec::new(), when: TRUE, value }
    }

    /// The case that both this and `other` are, with `value`.
    fn with<U, V>(&self, other: &Case<U>, value: V) -> Case<V> {
        let fresh = other.vars.iter().filter(|var| !self.vars.contains(var));
        let vars = self.vars.iter().chain(fresh).copied().collect();
        Case { vars, when: self.when.and(&other.when), value }
    }

    fn map<U>(self, value: impl FnOnce(T) -> U) -> Case<U> {
        Case { vars: self.vars, when: self.when, value: value(self.value) }
    }
}

struct Lifter<'m> {
    model: &'m Model,
    sources: &'m Sources,
    budget: &'m Budget,
    interpreter: Interpreter<'m>,
    draft: Draft,
    encodings: Vec<(SymbolId, Encoding)>,
    relations: FxHashMap<Relation, SymbolId>,
    /// The values of each key of each variable.
    columns: Vec<Vec<Values>>,
    derived: FxHashMap<DefId, (SymbolId, Vec<Values>)>,
    locals: FxHashMap<LocalId, Vec<Case>>,
    /// The operator or rule being translated, after which new predicates are named.
    context: &'m str,
    /// The parts of the operator's precondition so far.
    known: Vec<Formula>,
    /// The operator's assignments so far, and how many of them its expressions see.
    writes: Vec<Write>,
    visible: Option<usize>,
    /// Every use of the state, with those of its keys that are plain variables.
    accesses: Vec<(VariableId, Vec<Option<VarId>>)>,
}

pub fn draft(model: &Model, sources: &Sources, budget: &Budget) -> Lifted<Draft> {
    if !model.illegal_sequences.is_empty() {
        return Err(Unfit::Construct);
    }
    let mut lifter = Lifter {
        model,
        sources,
        budget,
        interpreter: Interpreter::new(model, budget),
        draft: Draft::default(),
        encodings: Vec::new(),
        relations: FxHashMap::default(),
        derived: FxHashMap::default(),
        locals: FxHashMap::default(),
        context: "rule",
        known: Vec::new(),
        writes: Vec::new(),
        visible: None,
        accesses: Vec::new(),
        columns: Vec::new(),
    };
    lifter.declare_state()?;
    // Each state of a plan is either before a step or the last.
    let legal = !Formula::any(lifter.conditions(&model.illegal_states)?);
    lifter.context = "goal";
    lifter.draft.goal = Formula::all(lifter.conditions(&model.goals)?).and(&legal);
    for at in 0..model.operators.len() {
        lifter.operator(OperatorId::new(at), &legal)?;
    }
    let starts = model.starts().iter().map(|start| lifter.facts(start)).collect::<Lifted<_>>()?;
    lifter.draft.start_from(starts);
    Ok(lifter.draft)
}

impl Lifter<'_> {
    fn values(&self, all: Option<Vec<Value>>) -> Lifted<Values> {
        let all = all.filter(|all| all.len() <= VALUES).ok_or(Unfit::Construct)?;
        Ok(Values::new(all.into_iter().collect()))
    }

    /// Makes the parameters the only locals. Gives `None` if one of them has no values.
    fn bind_parameters(&mut self, parameters: &[Parameter]) -> Lifted<Option<Vec<VarId>>> {
        self.locals.clear();
        let mut vars = Vec::new();
        for (at, Parameter { name, domain, .. }) in parameters.iter().enumerate() {
            let mut is_dependent = false;
            _ = domain.try_map(&mut |bound| {
                is_dependent |= !self.free_locals(bound).is_empty();
                Ok::<_, ()>(())
            });
            if is_dependent {
                return Err(Unfit::Construct);
            }
            let values = self.values(self.interpreter.resolve(domain, &[])?.values(self.model))?;
            if values.is_empty() {
                return Ok(None);
            }
            let var = self.draft.var(name, values, false);
            self.locals
                .insert(LocalId::new(at), vec![Case::always(Leaf::Fixed(self.variable(var)))]);
            vars.push(var);
        }
        Ok(Some(vars))
    }

    /// Runs `inner`, and forgets the locals that it binds.
    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.clone();
        let result = polya_base::deep(|| inner(self));
        self.locals = outer;
        result
    }
}
