//! Infers each node's *step*: a number of which all its values are whole multiples, so that it
//! can be held as an integer. A step of zero means that the node is always zero; `None`, that
//! it must be held as a fraction.

use polya_base::Number;

use crate::graph::{Bounds, Graph, Node, NodeId, Op};
use crate::{Query, Task};

pub type Step = Option<Number>;

/// A cell whose step has shrunk this often, as under `x = x / 2`, is taken to have none.
const PATIENCE: usize = 8;

pub struct Steps {
    pub cells: Vec<Step>,
    pub nodes: Vec<Step>,
}

pub fn gcd(a: Step, b: Step) -> Step {
    if a == b { a } else { a?.gcd(b?) }
}

/// Counted in a finer step, ordinary values would overflow where their fractions do not.
fn is_coarse(step: &Number) -> bool {
    step.is_zero() || step.denominator() / step.numerator() < 1 << 40
}

impl Steps {
    /// `cone` has every node that the actions and the query use, operands first.
    pub fn infer(task: &Task<'_>, query: &Query, cone: &[NodeId]) -> Steps {
        let initial = |(cell, bounds): (usize, &Bounds)| {
            if let Some(value) = query.fixed[cell] {
                return Some(value.abs());
            }
            // With a step of at most 1, a cell that grows overflows no later than its value would.
            let widest = Number::from(bounds.whole || bounds.high.is_none());
            query.starts.iter().try_fold(widest, |step, start| step.gcd(start[cell]))
        };
        let cells = task.cells.iter().enumerate().map(initial);
        let mut steps = Steps { cells: cells.collect(), nodes: vec![None; task.graph.len()] };
        let mut changes = vec![0; task.cells.len()];
        let all_whole = task.cells.iter().all(|cell| cell.whole);
        let actions = query.actions.iter().filter(|_| !all_whole);
        let effects = actions.flat_map(|id| query.effects(&task.actions[id.index()]));
        let effects: Vec<_> =
            effects.filter(|effect| !task.cells[effect.0.index()].whole).collect();
        loop {
            for &node in cone {
                steps.nodes[node.index()] = steps.of(&task.graph, node).filter(is_coarse);
            }
            let mut next = steps.cells.clone();
            for &&(cell, value) in &effects {
                next[cell.index()] = gcd(next[cell.index()], steps.nodes[value.index()]);
            }
            if next == steps.cells {
                return steps;
            }
            for ((old, new), changes) in steps.cells.iter_mut().zip(next).zip(&mut changes) {
                *changes += usize::from(*old != new);
                *old = new.filter(|_| *changes <= PATIENCE);
            }
        }
    }

    /// A positive number of which every action's cost is a whole multiple.
    pub fn cost(&self, task: &Task<'_>, query: &Query) -> Step {
        let mut costs =
            query.actions.iter().map(|id| self.nodes[task.actions[id.index()].cost.index()]);
        let step = costs.try_fold(Number::ZERO, |all, step| gcd(Some(all), step))?;
        Some(if step.is_zero() { Number::ONE } else { step })
    }

    fn of(&self, graph: &Graph, node: NodeId) -> Step {
        let step = |node: NodeId| self.nodes[node.index()];
        match graph[node] {
            Node::Constant(value) => Some(value.abs()),
            Node::Cell(cell) => self.cells[cell.index()],
            Node::Binary(Op::Add | Op::Subtract | Op::Modulo | Op::Min | Op::Max, a, b)
            | Node::IfElse(_, a, b) => gcd(step(a), step(b)),
            Node::Binary(Op::Multiply, a, b) => step(a)?.checked_mul(step(b)?),
            Node::Binary(Op::Divide, ..) => None,
            Node::Select(_, ref options) => {
                options.iter().try_fold(Number::ZERO, |all, &option| gcd(Some(all), step(option)))
            }
            _ => Some(Number::ONE),
        }
    }
}
