//! The form as abstractions read it: with no derived variables, and with small costs.

use polya_task::Lists;
use polya_task::form::{Fact, VarId};

use crate::problem::Problem;

/// The most that an operator can cost here.
pub const DEAREST: i32 = 30_000;

pub struct Outline<'p> {
    pub problem: &'p Problem,
    /// For each operator and then the goal, the facts of state variables that must hold.
    pub needs: Lists<Fact>,
    /// The same for facts that must not, as derived variables imply.
    pub bans: Lists<Fact>,
    /// The index of the goal in those two.
    pub goal: usize,
    pub goal_variables: Vec<VarId>,
    /// The operators with an effect on each variable.
    pub writers: Lists<u32>,
    /// Costs in multiples of `unit`, rounded down.
    pub costs: Vec<i32>,
    pub unit: i64,
}

impl<'p> Outline<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        let form = &problem.form;
        let conditions =
            || form.operators.iter().map(|operator| &operator.precondition).chain([&form.goal]);
        let stored = |facts: &'p Vec<Fact>| {
            facts.iter().copied().filter(|fact| !problem.is_derived(fact.var))
        };
        let banned = |facts: &Vec<Fact>| {
            let mut banned: Vec<Fact> =
                facts.iter().flat_map(|&fact| problem.excluded_by(fact)).copied().collect();
            banned.sort_unstable();
            banned.dedup();
            banned
        };
        let (needs, bans): (Lists<Fact>, Lists<Fact>) =
            (conditions().map(stored).collect(), conditions().map(banned).collect());
        let goal = form.operators.len();
        let mut goal_variables: Vec<VarId> =
            needs[goal].iter().chain(&bans[goal]).map(|fact| fact.var).collect();
        goal_variables.sort_unstable();
        goal_variables.dedup();
        let writers = Lists::grouped(form.state_variables(), |lists| {
            for (at, operator) in form.operators.iter().enumerate() {
                for effects in operator.effects.chunk_by(|a, b| a.fact.var == b.fact.var) {
                    lists.put(effects[0].fact.var.index(), at as u32);
                }
            }
        });
        let costs = || form.operators.iter().map(|operator| operator.cost);
        let mut paid: Vec<i64> = costs().filter(|&cost| cost > 0).collect();
        paid.sort_unstable();
        let unit = paid.get(paid.len() / 2).map_or(1, |median| (median / 500).max(1));
        let costs = costs().map(|cost| (cost / unit).min(DEAREST.into()) as i32).collect();
        Outline { problem, needs, bans, goal, goal_variables, writers, costs, unit }
    }

    pub fn size(&self, var: VarId) -> usize {
        self.problem.form.sizes[var.index()] as usize
    }

    /// The abstract states of a pattern.
    pub fn states(&self, pattern: &[VarId]) -> usize {
        pattern.iter().fold(1, |product, &var| product.saturating_mul(self.size(var)))
    }

    /// The state variables that an operator reads in order to write `var`.
    pub fn reads(&self, operator: usize, var: VarId) -> impl Iterator<Item = VarId> {
        let effects = &self.problem.form.operators[operator].effects;
        let effects = effects[effects.partition_point(|effect| effect.fact.var < var)..].iter();
        let conditions = effects
            .take_while(move |effect| effect.fact.var == var)
            .flat_map(|effect| &effect.conditions);
        let facts = self.needs[operator].iter().chain(&self.bans[operator]).chain(conditions);
        facts.map(|fact| fact.var).filter(|&var| !self.problem.is_derived(var))
    }

    /// The variables that stop an operator from applying, or the goal from holding.
    pub fn obstacles(&self, operator: usize, values: &[u32]) -> impl Iterator<Item = VarId> {
        let holds = |fact: &&Fact| values[fact.var.index()] == fact.value;
        let unmet = self.needs[operator].iter().filter(move |fact| !holds(fact));
        unmet.chain(self.bans[operator].iter().filter(holds)).map(|fact| fact.var)
    }
}
