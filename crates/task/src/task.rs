//! A ground problem space, and the queries that can be put to it.

use std::borrow::Cow;

use polya_base::{Budget, Diagnostic, Limit, Number, index_type};
use polya_model::{Advice, Expr, Model, State, Step, Stop, Value, VariableId};

use crate::graph::{Bounds, CellId, Graph, Node, NodeId, Op};
use crate::relational::Relational;
use crate::storage::{Scalar, Storage, blank};
use crate::symbolic::Executor;

index_type!(ActionId);

/// A ground operator.
#[derive(Clone, Debug)]
pub struct Action {
    pub step: Step,
    pub checks: Vec<Check>,
    /// Simultaneous; a guarded assignment is an `IfElse` that falls back on the cell.
    pub effects: Vec<(CellId, NodeId)>,
    pub cost: NodeId,
    /// What advice thinks of it: lower is better.
    pub rank: i32,
}

/// Checks are made in order, so an error counts only if the requirements before it hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Require(NodeId),
    /// If this holds, the Model's interpreter would stop with an error.
    Fault(NodeId),
}

impl Check {
    pub fn node(self) -> NodeId {
        let (Check::Require(node) | Check::Fault(node)) = self;
        node
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GroundError {
    /// The limit, and the operator being ground when it was reached.
    Limit(Limit, Option<String>),
    Invalid(Diagnostic),
}

impl From<Limit> for GroundError {
    fn from(limit: Limit) -> GroundError {
        GroundError::Limit(limit, None)
    }
}

impl From<Stop> for GroundError {
    fn from(stop: Stop) -> GroundError {
        match stop {
            Stop::Limit(limit) => limit.into(),
            Stop::Fault(fault) => GroundError::Invalid(fault.0),
        }
    }
}

/// A Task can be asked many questions. It holds for every start that makes no new entry of a table
/// of truths true, and grounds itself again for any other.
#[derive(Clone, Debug)]
pub struct Task<'m> {
    /// The Model, with state added to remember the steps that `illegal` sequences need.
    pub(crate) model: Cow<'m, Model>,
    /// How many of its slots the original has.
    pub(crate) visible_slots: usize,
    pub(crate) storage: Vec<Storage>,
    /// The slot that each cell is part of.
    pub(crate) cell_slots: Vec<usize>,
    pub(crate) relational: Relational,
    /// How often it has been ground again.
    pub(crate) edition: u32,
    pub graph: Graph,
    pub cells: Vec<Bounds>,
    pub actions: Vec<Action>,
    /// A state is legal if it passes these.
    pub legality: Vec<Check>,
}

/// Where to start, where to get to, and the advice on the way.
#[derive(Clone, Debug)]
pub struct Query {
    /// A value for each cell, for each start.
    pub starts: Vec<Vec<Number>>,
    pub goal: Vec<Check>,
    /// The actions that it may need, in order.
    pub actions: Vec<ActionId>,
    /// The cells that it holds at one value.
    pub(crate) fixed: Vec<Option<Number>>,
    /// What each cell stays within.
    pub(crate) ranges: Vec<Bounds>,
    edition: u32,
    pub estimate: Option<NodeId>,
    pub unmet_goals: NodeId,
    pub objections: NodeId,
}

impl Task<'_> {
    /// The same Task with its own copy of the Model, so that it can be kept beside it.
    pub fn into_owned(self) -> Task<'static> {
        Task {
            model: Cow::Owned(self.model.into_owned()),
            visible_slots: self.visible_slots,
            storage: self.storage,
            cell_slots: self.cell_slots,
            relational: self.relational,
            edition: self.edition,
            graph: self.graph,
            cells: self.cells,
            actions: self.actions,
            legality: self.legality,
        }
    }

    /// The Model's own problem.
    pub fn problem(&mut self, budget: &Budget) -> Result<Query, GroundError> {
        let (starts, goals, estimate) =
            (self.model.starts(), self.model.goals.clone(), self.model.estimate.clone());
        self.query(&starts, &goals, estimate.as_ref(), budget)
    }

    /// If this has to ground again, earlier queries and their actions are void: see [`Task::holds`].
    pub fn query(
        &mut self,
        starts: &[State],
        goals: &[Expr],
        estimate: Option<&Expr>,
        budget: &Budget,
    ) -> Result<Query, GroundError> {
        self.widen(starts, budget)?;
        budget.afford(starts.len() * self.cells.len() * size_of::<Number>())?;
        let starts: Vec<_> = starts.iter().map(|start| self.encode(start)).collect();
        let mut executor = Executor::new(
            &self.model,
            &mut self.graph,
            &self.storage,
            &mut self.relational,
            budget,
        );
        let goal = executor.requirements(goals, true)?;
        let estimate = estimate.map(|estimate| executor.advice(estimate)).transpose()?.flatten();
        let mut objections = Vec::new();
        for advice in &self.model.advice {
            if let Advice::AvoidState(condition) | Advice::PreferState(condition) = advice
                && let Some(holds) = executor.advice(condition)?
            {
                objections.push(if matches!(advice, Advice::AvoidState(_)) {
                    holds
                } else {
                    executor.graph.not(holds)
                });
            }
        }
        let required = goal.iter().filter(|check| matches!(check, Check::Require(_)));
        let unmet: Vec<_> = required.map(|check| self.graph.not(check.node())).collect();
        let (unmet_goals, objections) =
            (self.graph.fold(Op::Add, unmet), self.graph.fold(Op::Add, objections));
        let (actions, fixed) =
            (crate::reach::reachable(self, &starts), vec![None; self.cells.len()]);
        Ok(Query {
            starts,
            goal,
            actions,
            fixed,
            ranges: self.cells.clone(),
            edition: self.edition,
            estimate,
            unmet_goals,
            objections,
        })
    }

    /// Whether the query still speaks of this Task's cells and actions.
    pub fn holds(&self, query: &Query) -> bool {
        query.edition == self.edition
    }

    /// Every node that the query uses, operands first.
    pub(crate) fn cone(&self, query: &Query) -> Vec<NodeId> {
        assert!(self.holds(query), "the Task was ground again after this query");
        let actions = query.actions.iter().flat_map(|id| query.nodes(&self.actions[id.index()]));
        let rules = self.legality.iter().chain(&query.goal).map(|check| check.node());
        let advice = [query.estimate.unwrap_or(query.unmet_goals), query.objections];
        self.graph.cone(actions.chain(rules).chain(advice))
    }

    /// The table and key of a cell that is a truth value. A set's member is one key more.
    pub(crate) fn atom(&self, cell: CellId) -> Option<(VariableId, Vec<Value>)> {
        let slot = self.cell_slots[cell.index()];
        let member = match &self.storage[slot] {
            Storage::Scalar(Scalar::Bool, _) => None,
            Storage::Set(all) => Some(all[cell.index() - self.cell(all[0].1)].0.clone()),
            _ => return None,
        };
        let table = self.model.variables.partition_point(|variable| variable.slots.end <= slot);
        Some((VariableId::new(table), self.model.entry(slot).1.into_iter().chain(member).collect()))
    }

    /// The operator and arguments of an action.
    pub fn step(&self, action: ActionId) -> Step {
        self.actions[action.index()].step.clone()
    }

    fn cell(&self, node: NodeId) -> usize {
        if let Node::Cell(cell) = self.graph[node] {
            cell.index()
        } else {
            unreachable!("the state is stored in cells")
        }
    }

    /// The cells of a state that no step has led to.
    fn encode(&self, state: &[Value]) -> Vec<Number> {
        let mut cells: Vec<Number> = self.cells.iter().copied().map(blank).collect();
        let values =
            state[..self.visible_slots].iter().chain(&self.model.initial[self.visible_slots..]);
        for (storage, value) in self.storage.iter().zip(values) {
            storage.encode(&self.model, value, &mut |node, number| cells[self.cell(node)] = number);
        }
        cells
    }

    pub fn decode(&self, cells: &[Number]) -> State {
        self.storage[..self.visible_slots]
            .iter()
            .map(|storage| storage.decode(&self.model, &|node| cells[self.cell(node)]))
            .collect()
    }

    /// The names of the state variables that have no bounds, and so could make the space endless.
    pub fn unbounded_variables(&self) -> Vec<&str> {
        let open = self
            .cells
            .iter()
            .zip(&self.cell_slots)
            .filter(|(cell, slot)| cell.high.is_none() && **slot < self.visible_slots);
        let mut names: Vec<&str> =
            open.map(|(_, &slot)| self.model.entry(slot).0.name.as_str()).collect();
        names.dedup();
        names
    }

    /// Roughly the memory held.
    pub fn bytes(&self) -> usize {
        self.graph.bytes()
            + self.relational.bytes()
            + self.actions.iter().map(Action::bytes).sum::<usize>()
    }
}

impl Query {
    /// The action's effects on the cells that are not fixed.
    pub(crate) fn effects<'a>(
        &self,
        action: &'a Action,
    ) -> impl Iterator<Item = &'a (CellId, NodeId)> {
        action.effects.iter().filter(|effect| self.fixed[effect.0.index()].is_none())
    }

    pub(crate) fn nodes(&self, action: &Action) -> impl Iterator<Item = NodeId> {
        let effects = self.effects(action).map(|effect| effect.1);
        action.checks.iter().map(|check| check.node()).chain(effects).chain([action.cost])
    }
}

impl Action {
    pub(crate) fn bytes(&self) -> usize {
        2 * size_of::<Action>()
            + size_of_val(&self.step.arguments[..])
            + size_of_val(&self.checks[..])
            + size_of_val(&self.effects[..])
    }

    /// The requirements that come before any possible error, and so may be used to skip it.
    pub(crate) fn guards(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.checks
            .iter()
            .map_while(|check| if let Check::Require(node) = check { Some(*node) } else { None })
    }
}
