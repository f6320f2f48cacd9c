//! Symbolic execution: a Model's expressions and statements become nodes over the state before
//! the step.
//!
//! Both sides of a branch run, each under a *path* condition, and a write under a path is an
//! `IfElse` on it. So states are never forked, and a run of `if`s stays linear.

mod derived;
mod expr;
mod function;
mod list;
mod number;
mod statement;
mod store;
mod table;
mod value;

use std::collections::BTreeMap;

use polya_base::{Budget, Diagnostic, Number, Span};
use polya_model::{Expr, LocalId, Model};
use rustc_hash::FxHashSet;

use crate::graph::{FALSE, Graph, NodeId, TRUE};
use crate::relational::{Instantiator, Relational};
use crate::storage::{Scalar, Storage, run_of};
use crate::{Check, GroundError};
pub use table::{Lookup, Probe};
pub use value::Symbolic;

type Result<T> = std::result::Result<T, GroundError>;

pub struct Executor<'a> {
    pub model: &'a Model,
    pub graph: &'a mut Graph,
    pub budget: Budget,
    /// For each type, its kind and ends if its members count up by one.
    pub runs: Vec<Option<(Scalar, Number, Number)>>,
    pub probe: Option<Probe>,
    /// Bytes that the caller holds beside the graph.
    pub held: usize,
    pub relational: &'a mut Relational,
    storage: &'a [Storage],
    /// The value of each slot before the step.
    before: Vec<Symbolic>,
    tables: table::Caches,
    /// Recursive definitions in the state before the step.
    derived_before: derived::Instances,
    run: Run,
    work: usize,
}

/// One execution of an operator or a rule.
#[derive(Default)]
struct Run {
    locals: Vec<Symbolic>,
    path: NodeId,
    checks: Vec<Check>,
    required: FxHashSet<NodeId>,
    /// A check has stopped every state, so the rest need not run.
    ended: bool,
    /// The slots assigned so far, which expressions see.
    writes: BTreeMap<usize, Symbolic>,
    /// Inside `together`: assignments not yet seen, and when a slot was set true.
    pending: Option<BTreeMap<usize, (Symbolic, NodeId)>>,
    /// Recursive definitions in the state with `writes` made.
    derived: derived::Instances,
    cost: NodeId,
    /// When some `cost` has run.
    costed: NodeId,
}

impl<'a> Executor<'a> {
    pub fn new(
        model: &'a Model,
        graph: &'a mut Graph,
        storage: &'a [Storage],
        relational: &'a mut Relational,
        budget: &Budget,
    ) -> Self {
        let runs =
            (0..model.types.len()).map(|ty| run_of(model, polya_model::TypeId::new(ty))).collect();
        let (before, tables, derived_before, run) = Default::default();
        let mut executor = Executor {
            model,
            graph,
            budget: budget.clone(),
            runs,
            probe: None,
            held: 0,
            relational,
            storage,
            before,
            tables,
            derived_before,
            run,
            work: 0,
        };
        executor.before = storage.iter().map(|storage| executor.load(storage)).collect();
        executor
    }

    pub fn instantiator(&mut self) -> Instantiator<'_> {
        self.relational.instantiator(self.model, self.graph, self.storage, &self.budget)
    }

    fn begin(&mut self, arguments: Vec<Symbolic>) {
        let mut required = std::mem::take(&mut self.run.required);
        required.clear();
        required.shrink_to(64);
        self.run = Run { locals: arguments, path: TRUE, required, ..Run::default() };
    }

    /// The checks that each condition has the given truth.
    pub fn requirements(&mut self, conditions: &[Expr], truth: bool) -> Result<Vec<Check>> {
        self.begin(Vec::new());
        for condition in conditions {
            if truth {
                self.require_all(condition)?;
            } else {
                let holds = self.scalar_of(condition)?;
                let fails = self.graph.not(holds);
                self.require(fails);
            }
        }
        Ok(std::mem::take(&mut self.run.checks))
    }

    /// The value of a piece of advice. Advice never changes an answer, so its errors are ignored,
    /// and what cannot be compiled is dropped.
    pub fn advice(&mut self, expr: &Expr) -> Result<Option<NodeId>> {
        self.begin(Vec::new());
        match self.scalar_of(expr) {
            Err(GroundError::Invalid(_)) => Ok(None),
            result => result.map(Some),
        }
    }

    fn require_all(&mut self, condition: &Expr) -> Result<()> {
        for conjunct in condition.conjuncts() {
            if !self.run.ended {
                let holds = self.scalar_of(conjunct)?;
                self.require(holds);
            }
        }
        Ok(())
    }

    fn require(&mut self, condition: NodeId) {
        let off_path = self.graph.not(self.run.path);
        let condition = self.graph.or(off_path, condition);
        for part in self.graph.conjuncts(condition) {
            if !self.run.ended && self.run.required.insert(part) {
                self.run.checks.push(Check::Require(part));
                self.run.ended = part == FALSE;
            }
        }
    }

    /// It is an error unless `sound` holds, here on the path.
    fn ensure(&mut self, sound: NodeId) {
        if sound == TRUE {
            return;
        }
        let open = self
            .graph
            .conjuncts(sound)
            .into_iter()
            .filter(|part| !self.run.required.contains(part));
        let sound = self.graph.fold(crate::Op::And, open.collect::<Vec<_>>());
        let fault = self.graph.and_not(self.run.path, sound);
        if fault != FALSE
            && !self.run.ended
            && !self.run.checks.iter().rev().take(8).any(|check| *check == Check::Fault(fault))
        {
            self.run.checks.push(Check::Fault(fault));
            self.run.ended = fault == TRUE;
        }
    }

    fn forbid(&mut self, error: NodeId) {
        let sound = self.graph.not(error);
        self.ensure(sound);
    }

    /// Runs `body` on the part of the path where `guard` holds, unless there is none.
    fn under<T>(
        &mut self,
        guard: NodeId,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let outer = self.run.path;
        self.run.path = self.graph.and(outer, guard);
        let result = (self.run.path != FALSE).then(|| body(self)).transpose();
        self.run.path = outer;
        result
    }

    fn local(&mut self, local: LocalId) -> &mut Symbolic {
        if self.run.locals.len() <= local.index() {
            self.run.locals.resize(local.index() + 1, Symbolic::Nothing);
        }
        &mut self.run.locals[local.index()]
    }

    /// Counts work, to look at the limits now and then.
    pub fn spend(&mut self, work: usize) -> Result<()> {
        self.work = self.work.saturating_add(work);
        if self.work >= 1 << 12 {
            self.work = 0;
            self.budget.check()?;
            self.budget.afford(self.graph.bytes() + self.held)?;
        }
        Ok(())
    }

    /// The most that `count` can be, which must be small enough to unroll.
    fn unrolled(&self, count: NodeId, span: Span) -> Result<usize> {
        let limit = if self.graph.value(count).is_some() {
            polya_base::limits::COLLECTION
        } else {
            polya_base::limits::UNROLLING
        };
        let most =
            self.graph.bounds(count).high.map(|high| high.floor().numerator().max(0) as usize);
        most.filter(|&most| most <= limit).ok_or_else(|| {
            let message =
                format!("this could have more than {}", polya_base::count(limit as u64, "element"));
            GroundError::Invalid(
                Diagnostic::error(span, message)
                    .help("give the variables that it depends on a range, or cap it with `min`"),
            )
        })
    }
}
