//! The form that heuristics read: finite-domain variables, operators, axioms and a goal.
//!
//! An [exact](Form::exact) form is the query itself, less what cannot matter to a cheapest plan.
//! Any other over-approximates it: each real step is a step of one of its action's operators, or
//! changes no variable, and each real goal state satisfies the goal. Distances in the form are
//! therefore lower bounds.

mod axioms;
mod cases;
mod condition;
mod invariant;
mod lower;
mod merge;
mod numeric;
mod prune;
mod read;
mod rename;
mod role;

use polya_base::{Number, index_type};

use crate::{ActionId, CellId};
pub use numeric::{Comparison, Linear, Numeric, QuantityId, Update};
pub use read::Reader;

index_type!(VarId);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fact {
    pub var: VarId,
    pub value: u32,
}

/// Every list of facts is a conjunction, sorted, with at most one fact for a variable.
#[derive(Clone, Debug)]
pub struct Form {
    /// The number of values of each variable: the state variables, then the derived ones.
    pub sizes: Vec<u32>,
    /// The layer of each derived variable. It is 1 if an axiom makes it so, and else 0.
    pub layers: Vec<u32>,
    /// In order of action.
    pub operators: Vec<Operator>,
    /// In order of layer. A body reads the 0 of a derived variable only from a lower layer.
    pub axioms: Vec<Axiom>,
    pub goal: Vec<Fact>,
    /// A value for each state variable, for each of the query's starts.
    pub starts: Vec<Vec<u32>>,
    /// At most one fact of each group holds in any reachable state.
    pub mutexes: Vec<Vec<Fact>>,
    /// What a cost of 1 is worth. It is the compiled query's cost step, if that has one.
    pub cost_step: Number,
    pub exact: bool,
    /// Whether some step, rule or goal might meet an error. If so, the form is not exact.
    pub may_fault: bool,
    pub numeric: Numeric,
    /// For each value of each state variable, the cell and its value; `None` for "none of those".
    pub meanings: Vec<Vec<Option<(CellId, Number)>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Operator {
    /// One action may be split into several operators.
    pub action: ActionId,
    pub precondition: Vec<Fact>,
    /// Simultaneous, and sorted by variable. Of those on one variable, the last that fires wins.
    pub effects: Vec<Effect>,
    /// A lower bound, if the form is not exact.
    pub cost: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    pub conditions: Vec<Fact>,
    pub fact: Fact,
    /// It may also fail to fire when its conditions hold. Never so in an exact form.
    pub uncertain: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Axiom {
    pub body: Vec<Fact>,
    pub head: VarId,
}

impl Default for Form {
    fn default() -> Form {
        Form {
            sizes: Vec::new(),
            layers: Vec::new(),
            operators: Vec::new(),
            axioms: Vec::new(),
            goal: Vec::new(),
            starts: Vec::new(),
            mutexes: Vec::new(),
            cost_step: Number::ONE,
            exact: false,
            may_fault: false,
            numeric: Numeric::default(),
            meanings: Vec::new(),
        }
    }
}

impl Form {
    pub fn state_variables(&self) -> usize {
        self.sizes.len() - self.layers.len()
    }

    /// Numbers the facts: each variable's first, and then how many there are.
    pub fn offsets(&self) -> Vec<u32> {
        let ends = self.sizes.iter().scan(0, |end, size| {
            *end += size;
            Some(*end)
        });
        [0].into_iter().chain(ends).collect()
    }

    /// Roughly the memory held.
    pub fn bytes(&self) -> usize {
        let axioms = self.axioms.iter().map(|axiom| 48 + size_of_val(&axiom.body[..]));
        let meanings = self.meanings.iter().map(|meanings| size_of_val(&meanings[..]));
        self.operators.iter().map(Operator::bytes).chain(axioms).chain(meanings).sum()
    }

    /// Every conjunction but the bodies of axioms.
    fn uses(&self) -> impl Iterator<Item = &[Fact]> {
        let operators = self.operators.iter().flat_map(|operator| {
            let conditions = operator.effects.iter().map(|effect| &effect.conditions[..]);
            conditions.chain([&operator.precondition[..]])
        });
        let updates = self.numeric.updates.iter().map(|update| &update.conditions[..]);
        operators.chain(updates).chain([&self.goal[..]])
    }

    fn conditions(&self) -> impl Iterator<Item = &[Fact]> {
        self.uses().chain(self.axioms.iter().map(|axiom| &axiom.body[..]))
    }
}

impl Operator {
    fn bytes(&self) -> usize {
        let conditions = self.effects.iter().map(|effect| size_of_val(&effect.conditions[..]));
        let own = size_of_val(&self.precondition[..]) + size_of_val(&self.effects[..]);
        size_of::<Operator>() + 32 + own + conditions.sum::<usize>()
    }
}

impl Effect {
    pub fn new(conditions: Vec<Fact>, fact: Fact) -> Effect {
        Effect { conditions, fact, uncertain: false }
    }
}

impl Fact {
    pub fn new(var: VarId, value: u32) -> Fact {
        Fact { var, value }
    }
}
