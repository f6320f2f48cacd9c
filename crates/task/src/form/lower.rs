//! From a query's actions to operators, with one variable for each cell.

use polya_base::{Budget, Number};

use super::cases::{Cases, may_fault};
use super::condition::{Conditions, Conjunction, Definition, both, settle};
use super::role::{self, Finite, Role};
use super::{Axiom, Effect, Fact, Form, Operator, Update, VarId, axioms, invariant, merge, prune};
use crate::compile::step::Steps;
use crate::graph::{CellId, Graph, Node, NodeId, Op};
use crate::{Action, ActionId, Check, GroundError, Query, Task};

/// The most operators, or effects, that disjunctions split one into.
const ALTERNATIVES: usize = 8;
/// The most branches of an assignment that are followed one by one.
const BRANCHES: usize = 64;

/// The most cases that one action is split into: many if there are few actions, and a few unless
/// there are very many.
fn cases(actions: usize) -> usize {
    ((1 << 14) / actions).clamp(32, 2048).min((1 << 19) / actions).max(1)
}

impl Task<'_> {
    /// The query as heuristics read it.
    pub fn form(&self, query: &Query, budget: &Budget) -> Result<Form, GroundError> {
        let steps = Steps::infer(self, query, &self.cone(query));
        let mut form = Form { exact: true, ..Form::default() };
        form.cost_step = steps.cost(self, query).unwrap_or(Number::ONE);
        let roles = role::assign(self, query, &steps, &mut form);
        let sizes = form.sizes.clone();
        let mut lowering = Lowering {
            graph: &self.graph,
            query,
            conditions: Conditions::new(&self.graph, &roles, &sizes),
            legal: Vec::new(),
            limit: cases(query.actions.len().max(1)),
            form,
        };
        lowering.run(self, budget)?;
        let (mut form, opaque) = lowering.finish();
        let groups = invariant::groups(self, &form, budget)?;
        let opaque = merge::merge(&mut form, groups, opaque);
        budget.check()?;
        axioms::finish(&mut form, &opaque, self.graph.strata.len());
        prune::prune(&mut form);
        form.exact &= !form.may_fault;
        Ok(form)
    }
}

struct Lowering<'a> {
    graph: &'a Graph,
    query: &'a Query,
    conditions: Conditions<'a>,
    /// A plan meets only legal states if each of its steps, and the goal, asks for one.
    legal: Conjunction,
    limit: usize,
    form: Form,
}

impl Lowering<'_> {
    fn run(&mut self, task: &Task<'_>, budget: &Budget) -> Result<(), GroundError> {
        let never = self.conditions.define(Definition::Any(Vec::new()));
        self.note_faults(&task.legality);
        self.legal = self.requirements(&task.legality, None).unwrap_or(vec![never]);
        self.note_faults(&self.query.goal);
        self.form.goal = self.requirements(&self.query.goal, None).unwrap_or(vec![never]);
        self.form.operators.reserve(self.query.actions.len());
        let mut bytes = task.bytes();
        for (count, &id) in self.query.actions.iter().enumerate() {
            let first = self.form.operators.len();
            self.action(id, &task.actions[id.index()]);
            bytes += self.form.operators[first..].iter().map(Operator::bytes).sum::<usize>();
            if count % 64 == 0 {
                budget.check()?;
                budget.afford(bytes)?;
            }
        }
        self.conditions.define_atoms();
        Ok(())
    }

    /// The form, and its derived variables that have yet to be given an axiom.
    fn finish(self) -> (Form, Vec<VarId>) {
        let (mut form, mut opaque) = (self.form, Vec::new());
        for definition in self.conditions.definitions {
            let head = VarId::new(form.sizes.len());
            form.sizes.push(2);
            form.layers.push(0);
            match definition {
                Definition::Any(bodies) | Definition::Recursive(bodies) => {
                    form.axioms.extend(bodies.into_iter().map(|body| Axiom { body, head }))
                }
                Definition::Opaque => opaque.push(head),
            }
        }
        form.numeric.comparisons = self.conditions.comparisons;
        (form, opaque)
    }

    fn note_faults(&mut self, checks: &[Check]) {
        self.form.may_fault =
            self.form.may_fault || may_fault(self.graph, self.conditions.roles, checks, self.limit);
    }

    /// What the checks ask for in one case; `None` if they cannot be passed.
    fn requirements(&mut self, checks: &[Check], case: Option<&Cases<'_>>) -> Option<Conjunction> {
        let mut facts = Vec::with_capacity(checks.len() + self.legal.len());
        facts.extend(&self.legal);
        for &check in checks {
            let node = check.node();
            let decided = case.filter(|_| self.graph.literal(node).is_none());
            let passes = match (check, decided.and_then(|case| case.value(node))) {
                (Check::Require(_), Some(value)) => !value.is_zero(),
                (Check::Require(_), None) => self.conditions.require(node, true, &mut facts),
                (Check::Fault(_), value) => value.is_none_or(Number::is_zero),
            };
            passes.then_some(())?;
        }
        let varied = case.iter().flat_map(|case| &case.varied);
        facts.extend(varied.map(|&(_, finite, value)| Fact::new(finite.var, value)));
        settle(&mut facts).then_some(facts)
    }

    /// An action that computes a variable's value, or its cost, is split over the cells it reads.
    fn action(&mut self, id: ActionId, action: &Action) {
        self.note_faults(&action.checks);
        let (graph, roles) = (self.graph, self.conditions.roles);
        let wide = |cell: CellId| matches!(roles[cell.index()], Role::Finite(f) if !f.is_truth);
        let computed = action.effects.iter().filter(|effect| wide(effect.0)).map(|effect| effect.1);
        let computed: Vec<NodeId> =
            computed.chain([action.cost]).filter(|&node| graph.value(node).is_none()).collect();
        if computed.is_empty() {
            return self.case(id, action, None);
        }
        let mut cases =
            Cases::new(graph, roles, &action.checks, &Vec::from_iter(self.query.nodes(action)));
        if !cases.vary(&computed, self.limit, false) {
            cases.vary(&[action.cost], self.limit, false);
        }
        while cases.advance() {
            self.case(id, action, Some(&cases));
        }
    }

    fn case(&mut self, id: ActionId, action: &Action, case: Option<&Cases<'_>>) {
        let Some(precondition) = self.requirements(&action.checks, case) else { return };
        let graph = self.graph;
        let value = |node| graph.value(node).or_else(|| case?.value(node));
        let (mut effects, mut updates) = (Vec::with_capacity(action.effects.len()), Vec::new());
        for &(cell, node) in &action.effects {
            match (self.conditions.roles[cell.index()], value(node)) {
                (Role::Fixed(_), _) => {}
                (Role::Finite(finite), Some(number)) => {
                    effects.extend(finite.fact(number).map(|fact| Effect::new(Vec::new(), fact)))
                }
                (Role::Finite(finite), None) if finite.is_truth => {
                    self.set_truth(cell, finite.var, node, &mut effects)
                }
                (Role::Finite(finite), None) => self.set_value(cell, finite, node, &mut effects),
                (Role::Quantity((quantity, _)), _) => {
                    for (conditions, leaf) in self.branches(cell, node) {
                        let change = self.conditions.change(quantity, leaf);
                        updates.push(Update { operator: 0, conditions, quantity, change });
                    }
                }
            }
        }
        effects.sort_by_key(|effect| effect.fact.var);
        let cost = self.cost(action.cost, value(action.cost));
        let mut operator = Operator { action: id, precondition, effects, cost };
        match self.alternatives(&operator.precondition) {
            Some(preconditions) => {
                for precondition in preconditions {
                    operator.precondition = precondition;
                    self.push(operator.clone(), &updates);
                }
            }
            None => self.push(operator, &updates),
        }
    }

    fn push(&mut self, operator: Operator, updates: &[Update]) {
        let at = self.form.operators.len();
        let own = updates.iter().map(|update| Update { operator: at, ..update.clone() });
        self.form.numeric.updates.extend(own);
        self.form.operators.push(operator);
    }

    /// `None` if the conjunction is best left as it is.
    fn alternatives(&self, facts: &[Fact]) -> Option<Vec<Conjunction>> {
        facts.last().filter(|last| last.var.index() >= self.conditions.sizes.len())?;
        self.conditions.expand(facts, ALTERNATIVES)
    }

    fn cost(&mut self, node: NodeId, known: Option<Number>) -> i64 {
        let least = known.or(self.graph.bounds(node).low).unwrap_or(Number::ZERO).max(Number::ZERO);
        let count = least.checked_div(self.form.cost_step).unwrap_or(Number::ZERO);
        self.form.exact &=
            known.is_some() && count.is_whole() && count.is_zero() == least.is_zero();
        count.floor().numerator()
    }

    fn when(&self, conditions: Conjunction, fact: Fact, out: &mut Vec<Effect>) {
        let all = self.alternatives(&conditions).unwrap_or_else(|| vec![conditions]);
        out.extend(all.into_iter().map(|conditions| Effect::new(conditions, fact)));
    }

    /// Reads `node` as `adds or (cell and not deletes)`. The deletes go first, so that adds win.
    fn set_truth(&mut self, cell: CellId, var: VarId, node: NodeId, out: &mut Vec<Effect>) {
        let graph = self.graph;
        let itself = |&(part, truth): &(NodeId, bool)| truth && graph[part] == Node::Cell(cell);
        let mut adds = graph.parts(node, true, Op::Or);
        let kept = adds.iter().enumerate().find_map(|(at, &(part, truth))| {
            let parts = graph.parts(part, truth, Op::And);
            parts.iter().any(itself).then_some((at, parts))
        });
        let deletes = match kept {
            Some((at, parts)) => {
                adds.remove(at);
                parts.into_iter().filter(|part| !itself(part)).map(|(p, t)| (p, !t)).collect()
            }
            None => vec![(crate::graph::TRUE, true)],
        };
        for (value, causes) in [(0, deletes), (1, adds)] {
            for (cause, truth) in causes {
                if let Some(conditions) = self.conditions.conjunction(cause, truth) {
                    self.when(conditions, Fact::new(var, value), out);
                }
            }
        }
    }

    fn set_value(&mut self, cell: CellId, finite: Finite, node: NodeId, out: &mut Vec<Effect>) {
        for (path, leaf) in self.branches(cell, node) {
            let Some(values) = self.conditions.values(leaf) else {
                for value in 0..finite.size {
                    let chosen = self.conditions.define(Definition::Opaque);
                    let conditions = [&path[..], &[chosen]].concat();
                    out.push(Effect::new(conditions, Fact::new(finite.var, value)));
                }
                continue;
            };
            for (number, facts) in &*values {
                if let Some((conditions, fact)) = both(&path, facts).zip(finite.fact(*number)) {
                    self.when(conditions, fact, out);
                }
            }
        }
    }

    /// The new values that `node` chooses among, each with when it does.
    fn branches(&mut self, cell: CellId, node: NodeId) -> Vec<(Conjunction, NodeId)> {
        let (mut pending, mut leaves, mut forks) = (vec![(Vec::new(), node)], Vec::new(), 0);
        while let Some((path, node)) = pending.pop() {
            match self.graph[node] {
                Node::Cell(read) if read == cell => {}
                Node::IfElse(condition, yes, no) if forks < BRANCHES => {
                    forks += 1;
                    for (truth, next) in [(true, yes), (false, no)] {
                        let facts = self.conditions.conjunction(condition, truth);
                        pending.extend(facts.and_then(|facts| Some((both(&path, &facts)?, next))));
                    }
                }
                _ => leaves.push((path, node)),
            }
        }
        leaves
    }
}
