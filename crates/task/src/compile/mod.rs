//! From a Task and a query to packed states and flat code.

pub mod code;
mod emit;
mod index;
pub mod layout;
pub mod step;

use polya_base::{Budget, Diagnostic, Number};
use rustc_hash::FxHashSet;

use crate::graph::{Graph, Node, NodeId};
use crate::{Action, ActionId, GroundError, Query, Task};
use code::{Code, Program, Register};
use emit::Emitter;
use index::Index;
use layout::{Field, Layout, Packing};
use step::Steps;

/// One action's code. If its program runs to the end, the stores give the successor.
#[derive(Clone, Debug)]
pub(crate) struct Routine {
    pub action: ActionId,
    pub program: Program,
    pub stores: std::ops::Range<u32>,
    /// Numerator and denominator.
    pub cost: [Register; 2],
}

/// A query, ready to run on any number of [`crate::Machine`]s.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub(crate) layout: Layout,
    pub(crate) starts: Vec<u64>,
    pub(crate) code: Code,
    /// Computes what several actions share.
    pub(crate) prologue: Program,
    pub(crate) routines: Vec<Routine>,
    pub(crate) stores: Vec<(Field, Register)>,
    pub(crate) index: Index,
    pub(crate) ranks: Vec<i32>,
    pub(crate) legality: Program,
    /// Runs straight after `legality`.
    pub(crate) goal: Program,
    /// With the registers of the estimate and the objections.
    pub(crate) rating: (Program, ([Register; 2], Register)),
    pub(crate) has_estimate: bool,
    pub(crate) uniform_cost: Option<Number>,
    cost_step: Option<Number>,
}

impl Task<'_> {
    pub fn compile(&self, query: &Query, budget: &Budget) -> Result<Compiled, GroundError> {
        self.compile_with(query, true, budget)
    }

    /// Without a `prologue`, each action's program stands alone.
    pub(crate) fn compile_with(
        &self,
        query: &Query,
        prologue: bool,
        budget: &Budget,
    ) -> Result<Compiled, GroundError> {
        let (cone, ids) = (self.cone(query), &query.actions);
        let actions: Vec<&Action> = ids.iter().map(|id| &self.actions[id.index()]).collect();
        let estimate = query.estimate.unwrap_or(query.unmet_goals);
        budget.check()?;
        let steps = Steps::infer(self, query, &cone);
        let layout = Layout::new(&query.ranges, &steps.cells, &query.fixed);
        let mut starts = Vec::new();
        if query.starts.iter().try_for_each(|start| layout.pack(start, &mut starts)).is_none() {
            let span = self.model.variables[0].signature.span;
            return Err(GroundError::Invalid(
                Diagnostic::error(
                    span,
                    "an initial value is too large for the fractions added to it",
                )
                .help("use smaller numbers"),
            ));
        }
        let cost_step = steps.cost(self, query);
        let cost = |emitter: &mut Emitter<'_>, node, step: Option<Number>| match step {
            Some(step) => [emitter.scaled(node, step), emitter.constant(1)],
            None => emitter.fraction(node),
        };

        let bounds = self.graph.bounds_within(&cone, &query.ranges);
        let mut emitter = Emitter::new(&self.graph, &bounds, &steps, &layout);
        let (legality_and_goal, goal_start) = emitter.program(|emitter| {
            emitter.checks(&self.legality);
            let middle = emitter.code.instructions.len() as u32;
            emitter.checks(&query.goal);
            middle
        });
        let estimate_step =
            cost_step.map(|step| if query.estimate.is_some() { step } else { Number::ONE });
        let rating = emitter.program(|emitter| {
            (cost(emitter, estimate, estimate_step), emitter.scaled(query.objections, Number::ONE))
        });
        let index = Index::new(self, query, &actions, &layout);
        let shared = prologue
            .then(|| worth_sharing(&self.graph, &emitter, &cone, query, &actions, &index, budget));
        let prologue = emitter.prologue(&shared.transpose()?.unwrap_or_default());
        let (mut routines, mut stores) = (Vec::new(), Vec::new());
        for (&id, action) in ids.iter().zip(&actions) {
            let first = stores.len() as u32;
            let (program, cost) = emitter.program(|emitter| {
                emitter.checks(&action.checks);
                for &(cell, value) in &action.effects {
                    match layout.cells[cell.index()] {
                        Packing::Fixed(_) => {}
                        Packing::Scaled(field, step) => {
                            stores.push((field, emitter.scaled(value, step)))
                        }
                        Packing::Fraction(above, below) => {
                            stores.extend([above, below].into_iter().zip(emitter.fraction(value)))
                        }
                    }
                }
                cost(emitter, action.cost, cost_step)
            });
            routines.push(Routine {
                action: id,
                program,
                stores: first..stores.len() as u32,
                cost,
            });
            budget.check()?;
            let tables = size_of_val(&routines[..]) + size_of_val(&stores[..]);
            budget.afford(2 * (emitter.code.bytes() + tables))?;
        }
        let first_cost =
            actions.first().map_or(Some(Number::ONE), |action| self.graph.value(action.cost));
        Ok(Compiled {
            code: emitter.code,
            starts,
            prologue,
            routines,
            stores,
            index,
            ranks: self.actions.iter().map(|action| action.rank).collect(),
            legality: legality_and_goal.start..goal_start,
            goal: goal_start..legality_and_goal.end,
            rating,
            has_estimate: query.estimate.is_some(),
            uniform_cost: first_cost
                .filter(|_| actions.iter().all(|action| action.cost == actions[0].cost)),
            cost_step,
            layout,
        })
    }
}

/// The nodes that a state's actions would otherwise compute more than once. One that could
/// overflow stays with its action, behind the requirements that may guard it.
fn worth_sharing(
    graph: &Graph,
    emitter: &Emitter<'_>,
    cone: &[NodeId],
    query: &Query,
    actions: &[&Action],
    index: &Index,
    budget: &Budget,
) -> Result<Vec<NodeId>, GroundError> {
    let mut uses = vec![0.0; graph.len()];
    for (action, chance) in actions.iter().zip(&index.chances) {
        budget.check()?;
        // Each requirement is guessed to stop half of the states that reach it.
        let (mut chance, mut seen) = (*chance, FxHashSet::default());
        for (at, root) in query.nodes(action).enumerate() {
            let mut pending = vec![root];
            while let Some(node) = pending.pop() {
                // What is shared already needs no more counting, and nor do its operands.
                if uses[node.index()] <= 1.0 && seen.insert(node) {
                    uses[node.index()] += chance;
                    pending.extend(graph.operands(node));
                }
            }
            if matches!(action.checks.get(at), Some(crate::Check::Require(_))) {
                chance *= 0.5;
            }
        }
    }
    let risky_strata: Vec<bool> = graph
        .strata
        .iter()
        .map(|axioms| {
            let used = axioms.first().is_some_and(|axiom| cone.binary_search(&axiom.0).is_ok());
            used && graph
                .cone(axioms.iter().map(|axiom| axiom.1))
                .into_iter()
                .any(|node| emitter.may_overflow(node))
        })
        .collect();
    let mut risky = vec![false; graph.len()];
    for &node in cone {
        risky[node.index()] = match graph[node] {
            Node::Derived { stratum, .. } => risky_strata[stratum as usize],
            _ => {
                emitter.may_overflow(node)
                    || graph.operands(node).any(|operand| risky[operand.index()])
            }
        };
    }
    Ok(cone
        .iter()
        .copied()
        .filter(|node| uses[node.index()] > 1.0 && !risky[node.index()])
        .collect())
}

impl Compiled {
    pub(crate) fn stores(&self, routine: &Routine) -> &[(Field, Register)] {
        &self.stores[routine.stores.start as usize..routine.stores.end as usize]
    }

    /// What one unit of a whole-number cost is worth; `None` if costs must be fractions.
    pub fn cost_step(&self) -> Option<Number> {
        self.cost_step
    }

    /// The cells of a packed state.
    pub fn unpack(&self, state: &[u64]) -> Option<Vec<Number>> {
        self.layout.unpack(state)
    }

    /// Roughly the memory that it and one machine hold.
    pub fn bytes(&self) -> usize {
        let tables =
            self.code.bytes() + size_of_val(&self.routines[..]) + size_of_val(&self.stores[..]);
        2 * tables + size_of_val(&self.code.registers[..]) * crate::machine::WIDE
    }
}
