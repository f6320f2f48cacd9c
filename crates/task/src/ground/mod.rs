//! The grounder: chooses each operator's arguments, and runs it symbolically for each choice.
//!
//! Where requirements are about tables of truths, a join chooses the arguments: see
//! [`crate::relational`]. Elsewhere they are pruned by *probing*: running the operator's requirements with some arguments
//! unknown. A probe can only rule out choices for which the operator would be cancelled without
//! an error, so pruning never changes the meaning.

mod sequence;
mod sparse;
mod subset;

use std::borrow::Cow;

use polya_base::{Budget, Diagnostic, Progress, count, limits};
use polya_model::{
    Advice, Domain, Expr, ExprKind, Interpreter, Model, Operator, OperatorId, State, Step, Value,
};

use crate::graph::{CellId, Graph, Node};
use crate::relational::{Relation, Relational, Schema};
use crate::storage::{Storage, run_of};
use crate::symbolic::{Executor, Symbolic};
use crate::{Action, GroundError, Task};
pub use sequence::remember_steps;
use sparse::Support;

/// With no more choices than this, trying each is quicker than probing.
const FEW: usize = 32;

impl<'m> Task<'m> {
    /// Grounds what can be reached from the Model's own starts. A query may widen that.
    pub fn ground(original: &'m Model, budget: &Budget) -> Result<Task<'m>, GroundError> {
        let model = remember_steps(original, budget)?;
        let mut seeds: Vec<bool> = model.initial.iter().map(|v| *v == Value::Bool(true)).collect();
        for choice in &model.choices {
            for (&slot, value) in choice.options.iter().flat_map(|own| choice.slots.iter().zip(own))
            {
                seeds[slot] |= *value == Value::Bool(true);
            }
        }
        Task::ground_from(model, original.slots.len(), &seeds, budget)
    }

    /// Grounds again if one of the starts makes true an entry that was thought never to be.
    pub(crate) fn widen(&mut self, starts: &[State], budget: &Budget) -> Result<(), GroundError> {
        let known: Vec<bool> = self.storage.iter().map(|s| !matches!(s, Storage::Never)).collect();
        let mut seeds = known.clone();
        for (slot, value) in
            starts.iter().flat_map(|start| start[..self.visible_slots].iter().enumerate())
        {
            seeds[slot] |= *value == Value::Bool(true);
        }
        if seeds != known {
            let wider = Task::ground_from(self.model.clone(), self.visible_slots, &seeds, budget)?;
            *self = Task { edition: self.edition + 1, ..wider };
        }
        Ok(())
    }

    fn ground_from(
        model: Cow<'m, Model>,
        visible_slots: usize,
        seeds: &[bool],
        budget: &Budget,
    ) -> Result<Task<'m>, GroundError> {
        let (mut relational, reach) = Relational::explore(&model, seeds, budget)?;
        let (mut graph, mut cells, mut cell_slots) = (Graph::default(), Vec::new(), Vec::new());
        let runs: Vec<_> =
            (0..model.types.len()).map(|ty| run_of(&model, polya_model::TypeId::new(ty))).collect();
        let mut storage = Vec::new();
        for (slot, domain) in model.slots.iter().enumerate() {
            if reach.never[slot] {
                storage.push(Storage::Never);
                continue;
            }
            let mut cell = |bounds| {
                cells.push(bounds);
                cell_slots.push(slot);
                (cells.len() <= limits::COLLECTION)
                    .then(|| graph.insert(Node::Cell(CellId::new(cells.len() - 1)), bounds))
            };
            storage.push(Storage::new(&model, &runs, domain, &mut cell).ok_or_else(|| {
                let signature = model.entry(slot).0;
                let help = format!(
                    "use smaller types; a list holds at most {}",
                    count(limits::UNROLLING as u64, "element")
                );
                GroundError::Invalid(
                    Diagnostic::error(
                        signature.span,
                        format!("`{}` makes the state too large", signature.name),
                    )
                    .help(help),
                )
            })?);
        }
        let mut executor = Executor::new(&model, &mut graph, &storage, &mut relational, budget);
        let legality = executor.requirements(&model.illegal_states, false)?;
        let mut actions = Vec::new();
        for (index, (operator, rows)) in model.operators.iter().zip(reach.operators).enumerate() {
            let step = Step { operator: OperatorId::new(index), arguments: Vec::new() };
            let mut grounder = Grounder {
                executor: &mut executor,
                operator,
                step,
                unknowns: None,
                supports: Vec::new(),
                actions: &mut actions,
            };
            let result = match rows {
                Some((schema, rows)) => grounder.run_joined(&schema, &rows),
                None => grounder.run(),
            };
            match result {
                Err(GroundError::Limit(limit, _)) => {
                    budget.discard((actions, graph));
                    return Err(GroundError::Limit(limit, Some(operator.name.clone())));
                }
                other => other?,
            }
        }
        Ok(Task {
            visible_slots,
            relational,
            edition: 0,
            model,
            storage,
            cell_slots,
            graph,
            cells,
            actions,
            legality,
        })
    }
}

/// The domain, if its bounds use no parameter; else a wider one, if there is any.
fn independent(interpreter: Interpreter<'_>, domain: &Domain<Expr>) -> Option<Domain> {
    let fixed = |bound: &Expr| !bound.walk().any(|part| matches!(part.kind, ExprKind::Local(_)));
    match domain {
        _ if domain.try_map(&mut |bound| fixed(bound).then_some(()).ok_or(())).is_ok() => {
            interpreter.resolve(domain, &[]).ok()
        }
        Domain::Range(..) => Some(Domain::Int),
        _ => None,
    }
}

pub fn too_many_actions(operator: &Operator) -> GroundError {
    let limit = count(limits::GROUND_OPERATORS as u64, "ground operator");
    let message = format!("`{}` takes the space past {limit}", operator.name);
    let help = "bound a set with `require len(s) <= n`, or split the operator into smaller steps";
    GroundError::Invalid(Diagnostic::error(operator.span, message).help(help))
}

/// Grounds one operator.
struct Grounder<'g, 'a> {
    executor: &'g mut Executor<'a>,
    operator: &'a Operator,
    /// With the arguments chosen so far.
    step: Step,
    /// An unknown for each parameter, if it is worth probing.
    unknowns: Option<Vec<Symbolic>>,
    supports: Vec<Support>,
    actions: &'g mut Vec<Action>,
}

impl Grounder<'_, '_> {
    fn interpreter(&self) -> Interpreter<'_> {
        Interpreter::new(self.executor.model, &self.executor.budget)
    }

    fn run_joined(&mut self, schema: &Schema, rows: &Relation) -> Result<(), GroundError> {
        self.actions.reserve(rows.len() as usize);
        for at in self.executor.relational.in_order(schema, rows) {
            self.executor.spend(4)?;
            let arguments = self.executor.relational.values(rows.row(at));
            let step = Step { operator: self.step.operator, arguments };
            let mut instantiator = self.executor.instantiator();
            let action =
                match schema.exact.then(|| instantiator.cost(schema, &step.arguments)).flatten() {
                    Some(cost) => instantiator.action(schema, rows.row(at), step, cost)?,
                    None => self.executor.action(&step)?,
                };
            self.emit(action)?;
        }
        Ok(())
    }

    fn run(&mut self) -> Result<(), GroundError> {
        let parameters = &self.operator.parameters;
        let domains: Option<Vec<Domain>> = parameters
            .iter()
            .map(|parameter| independent(self.interpreter(), &parameter.domain))
            .collect();
        let size = |domain: &Domain| match domain {
            Domain::Member(ty) => self.executor.model[*ty].members.len(),
            Domain::Bool => 2,
            _ => FEW + 1,
        };
        if let Some(domains) =
            domains.filter(|domains| domains.iter().map(size).fold(1, usize::saturating_mul) > FEW)
        {
            self.unknowns = domains.iter().map(|domain| self.executor.unknown(domain)).collect();
            self.supports = self.supports()?;
        }
        self.extend()
    }

    /// Whether the arguments so far, then `next`, rule the operator out whatever the others are.
    fn rules_out(&mut self, next: Symbolic) -> Result<bool, GroundError> {
        let Some(mut arguments) = self.unknowns.clone() else { return Ok(false) };
        for (argument, value) in arguments.iter_mut().zip(&self.step.arguments) {
            *argument = self.executor.lift(value);
        }
        arguments[self.step.arguments.len()] = next;
        self.executor.rules_out(self.operator, &arguments)
    }

    /// Tries each value for the next parameter.
    fn extend(&mut self) -> Result<(), GroundError> {
        let Some(parameter) = self.operator.parameters.get(self.step.arguments.len()) else {
            let action = self.executor.action(&self.step)?;
            return self.emit(action);
        };
        let model = self.executor.model;
        let domain = self.interpreter().resolve(&parameter.domain, &self.step.arguments)?;
        let too_many = || {
            let message = format!(
                "`{}` takes more than {}",
                parameter.name,
                count(limits::COLLECTION as u64, "value")
            );
            GroundError::Invalid(
                Diagnostic::error(parameter.span, message)
                    .help("narrow its range, or split the operator into smaller steps"),
            )
        };
        if let Domain::Set(element) = &domain {
            return self.subsets(&element.values(model).ok_or_else(too_many)?);
        }
        let values =
            self.supported(&domain).or_else(|| domain.values(model)).ok_or_else(too_many)?;
        values.into_iter().try_for_each(|value| self.choose(value))
    }

    fn choose(&mut self, value: Value) -> Result<(), GroundError> {
        self.executor.spend(1)?;
        // A probe pays when it may save two more loops; for one, it costs as much as the loop.
        if self.operator.parameters.len() - self.step.arguments.len() > 2
            && self.supports.is_empty()
        {
            let next = self.executor.lift(&value);
            if self.rules_out(next)? {
                return Ok(());
            }
        }
        self.step.arguments.push(value);
        let result = polya_base::deep(|| self.extend());
        self.step.arguments.pop();
        result
    }

    fn emit(&mut self, action: Option<Action>) -> Result<(), GroundError> {
        let Some(mut action) = action else { return Ok(()) };
        if self.actions.len() == limits::GROUND_OPERATORS {
            return Err(too_many_actions(self.operator));
        }
        action.rank = self.rank(&action.step);
        self.executor.held += action.bytes();
        self.actions.push(action);
        if self.actions.len().is_multiple_of(1024) {
            self.executor.budget.report(Progress {
                phase: "grounding",
                done: self.actions.len() as u64,
                total: None,
                unit: "operators",
            });
        }
        Ok(())
    }

    /// What the advice about single steps says of this one.
    fn rank(&self, step: &Step) -> i32 {
        let matches = |sequence: &polya_model::Sequence| {
            i32::from(
                self.interpreter().ends_with(std::slice::from_ref(step), sequence).unwrap_or(false),
            )
        };
        let rank = |advice: &Advice| match advice {
            Advice::Avoid(sequence) => matches(sequence),
            Advice::Prefer(sequence) => -matches(sequence),
            Advice::Order(better, worse) => matches(worse) - matches(better),
            _ => 0,
        };
        self.executor.model.advice.iter().map(rank).sum()
    }
}
