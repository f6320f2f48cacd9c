//! Walks a compiled query, of which the form is only an approximation.

use polya_task::form::Reader;
use polya_task::{ActionId, Machine, StateSpace, Trap, Verdict};

use super::axioms::{Axioms, Scratch};
use super::{Move, Walker};
use crate::problem::Problem;

pub struct MachineWalker<'p> {
    problem: &'p Problem,
    machine: Machine<'p, i64>,
    reader: Reader,
    axioms: &'p Axioms,
    current: Vec<u64>,
    values: Vec<u32>,
    scratch: Scratch,
    verdicts: Vec<Verdict>,
    actions: Vec<ActionId>,
    ticks: usize,
}

impl<'p> MachineWalker<'p> {
    pub fn new(problem: &'p Problem, axioms: &'p Axioms) -> Self {
        let compiled =
            problem.compiled.as_ref().expect("a form that is not exact has a compiled query");
        MachineWalker {
            problem,
            machine: problem.machine(),
            reader: compiled.reader(&problem.form),
            axioms,
            current: Vec::new(),
            values: vec![0; problem.form.sizes.len()],
            scratch: Scratch::default(),
            verdicts: Vec::new(),
            actions: Vec::new(),
            ticks: 0,
        }
    }

    fn judge(&mut self, state: &[u64]) -> Result<Verdict, Trap> {
        self.ticks += 30 + self.values.len();
        self.verdicts.clear();
        self.machine.judge(state, &mut self.verdicts)?;
        Ok(self.verdicts[0])
    }
}

impl Walker for MachineWalker<'_> {
    fn width(&self) -> usize {
        self.machine.width()
    }

    fn bits(&self) -> u32 {
        self.machine.bits()
    }

    fn starts(&self) -> &[u64] {
        self.machine.starts()
    }

    fn least_cost(&self) -> i64 {
        self.machine.uniform_cost().unwrap_or(0)
    }

    fn action(&self, step: Move) -> ActionId {
        ActionId(step.0)
    }

    fn read(&self, state: &[u64], values: &mut [u32]) {
        self.reader.read(state, &mut values[..self.problem.form.state_variables()]);
    }

    fn visit(&mut self, state: &[u64]) -> Result<Verdict, Trap> {
        self.current.clear();
        self.current.extend_from_slice(state);
        self.reader.read(state, &mut self.values[..self.problem.form.state_variables()]);
        self.ticks += self.axioms.derive(&self.problem.atoms, &mut self.values, &mut self.scratch);
        self.judge(state)
    }

    fn values(&self) -> &[u32] {
        &self.values
    }

    fn moves(&mut self, out: &mut Vec<Move>) -> Result<(), Trap> {
        self.actions.clear();
        self.machine.applicable(&self.current, &mut self.actions)?;
        out.clear();
        out.extend(self.actions.iter().map(|action| Move(action.0)));
        self.ticks += 100 + 20 * out.len();
        Ok(())
    }

    fn apply(&mut self, state: &[u64], step: Move, out: &mut [u64]) -> Result<i64, Trap> {
        self.ticks += 40 + state.len();
        Ok(self.machine.apply(state, ActionId(step.0), out)?.expect("the move applies"))
    }

    fn attempt(&mut self, state: &[u64], step: Move, out: &mut [u64]) -> Option<i64> {
        self.ticks += 40 + state.len();
        let cost = self.machine.apply(state, ActionId(step.0), out).ok()??;
        (self.judge(out).ok()? != Verdict::Illegal).then_some(cost)
    }

    fn effort(&mut self) -> usize {
        std::mem::take(&mut self.ticks)
    }
}
