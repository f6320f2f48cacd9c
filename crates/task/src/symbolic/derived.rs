//! Recursive definitions become strata of axioms.

use indexmap::IndexMap;
use polya_model::{DefId, Interpreter, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Executor, Result, Symbolic};
use crate::Check;
use crate::graph::{Bounds, FALSE, Node, NodeId, Op, TRUE};

/// One definition in one state: its atom for each list of arguments.
#[derive(Default)]
pub struct Instance {
    atoms: IndexMap<Vec<Value>, NodeId, FxBuildHasher>,
    /// When working out its stratum meets an error.
    fault: NodeId,
}

pub type Instances = FxHashMap<DefId, Instance>;

impl Instance {
    /// The atoms whose arguments agree with those that are known, each with its arguments.
    fn candidates(&self, known: &[Option<Value>]) -> Vec<(Value, NodeId)> {
        let candidate = |(row, atom): (&Vec<Value>, &NodeId)| (Value::Tuple(row[..].into()), *atom);
        if let Some(row) = known.iter().cloned().collect::<Option<Vec<Value>>>() {
            return self.atoms.get_key_value(&row).map(candidate).into_iter().collect();
        }
        let agrees = |(value, known): (&Value, &Option<Value>)| known.iter().all(|k| k == value);
        let atoms = self.atoms.iter().filter(|(row, _)| row.iter().zip(known).all(agrees));
        atoms.map(candidate).collect()
    }
}

impl Executor<'_> {
    fn instances(&mut self) -> &mut Instances {
        if self.run.writes.is_empty() { &mut self.derived_before } else { &mut self.run.derived }
    }

    /// A relational definition of the state before the step needs no symbolic execution.
    pub(super) fn instantiated(
        &mut self,
        def: DefId,
        arguments: &[Symbolic],
    ) -> Result<Option<NodeId>> {
        if !self.run.writes.is_empty() || !self.relational.is_exact(def) {
            return Ok(None);
        }
        let known: Option<Vec<_>> = arguments.iter().map(|argument| self.known(argument)).collect();
        Ok(known.map_or(Ok(None), |known| self.instantiator().call(def, &known))?)
    }

    pub(super) fn derived(&mut self, def: DefId, arguments: &[Symbolic]) -> Result<NodeId> {
        if !self.instances().contains_key(&def) {
            let stratum = &self.model[def].stratum;
            if let Err(error) = self.instantiate(stratum) {
                self.instances().retain(|def, _| !stratum.contains(def));
                return Err(error);
            }
        }
        let known: Vec<_> = arguments.iter().map(|argument| self.known(argument)).collect();
        let instance = &self.instances()[&def];
        let (fault, candidates) = (instance.fault, instance.candidates(&known));
        self.forbid(fault);
        let (wanted, mut found, mut truth) = (Symbolic::Tuple(arguments.into()), FALSE, FALSE);
        for (row, atom) in candidates {
            let row = self.lift(&row);
            let here = self.equal(&wanted, &row);
            let holds = self.graph.and(here, atom);
            (found, truth) = (self.graph.or(found, here), self.graph.or(truth, holds));
        }
        self.ensure(found);
        Ok(truth)
    }

    fn instantiate(&mut self, stratum: &[DefId]) -> Result<()> {
        let model = self.model;
        let mut heads = Vec::new();
        for &def in stratum {
            let rows = Interpreter::new(model, &self.budget).arguments(&model[def].parameters)?;
            heads.extend(rows.into_iter().map(|row| (def, row)));
            self.instances().insert(def, Instance::default());
        }
        let fault = if stratum.iter().all(|&def| model.state_read(&model[def].body).is_none()) {
            // Nothing depends on the state, so the fixpoint can be taken now.
            let (mut truths, mut fault) = (vec![FALSE; heads.len()], FALSE);
            loop {
                let (next, failed) = self.round(&heads, &truths)?;
                fault = self.graph.or(fault, failed);
                if next == truths || fault != FALSE {
                    break fault;
                }
                truths = next;
            }
        } else {
            let index = self.graph.strata.len();
            self.graph.strata.push(Vec::new());
            let mut atom = |atom: usize| {
                self.graph.insert(
                    Node::Derived { stratum: index as u32, atom: atom as u32 },
                    Bounds::TRUTH,
                )
            };
            let atoms: Vec<NodeId> = (0..=heads.len()).map(&mut atom).collect();
            let (bodies, failed) = self.round(&heads, &atoms)?;
            self.graph.strata[index] =
                atoms.iter().copied().zip(bodies.into_iter().chain([failed])).collect();
            if failed == FALSE { FALSE } else { atoms[heads.len()] }
        };
        stratum.iter().for_each(|def| self.instances().entry(*def).or_default().fault = fault);
        Ok(())
    }

    /// Each head's body when the heads have these truths, and when one of them meets an error.
    fn round(
        &mut self,
        heads: &[(DefId, Vec<Value>)],
        truths: &[NodeId],
    ) -> Result<(Vec<NodeId>, NodeId)> {
        for ((def, row), &truth) in heads.iter().zip(truths) {
            self.instances().entry(*def).or_default().atoms.insert(row.clone(), truth);
        }
        // The result is shared between callers, so it may assume nothing that this one has checked.
        let run = &mut self.run;
        let outer = (
            std::mem::replace(&mut run.path, TRUE),
            std::mem::take(&mut run.checks),
            std::mem::take(&mut run.required),
            std::mem::take(&mut run.ended),
        );
        let mut body = |(def, row): &(DefId, Vec<Value>)| {
            let arguments = row.iter().map(|value| self.lift(value)).collect();
            self.inline(*def, arguments).map(|value| self.scalar(&value))
        };
        let bodies = heads.iter().map(&mut body).collect::<Result<Vec<_>>>();
        let faults = self.graph.fold(Op::Or, self.run.checks.iter().copied().map(Check::node));
        (self.run.path, self.run.checks, self.run.required, self.run.ended) = outer;
        Ok((bodies?, faults))
    }
}
