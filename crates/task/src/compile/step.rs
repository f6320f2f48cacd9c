//! Infers each node's *step*: a number of which all its values are whole multiples, so that it
//! can be held as an integer. A step of zero means that the node is always zero; `None`, that
//! it must be held as a fraction.

use polya_base::Number;

use crate::graph::{Graph, Node, NodeId, Op};
use crate::{ActionId, Query, Task};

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

impl Steps {
    /// `cone` has every node that the actions and the query use, operands first.
    pub fn infer(task: &Task<'_>, query: &Query, actions: &[ActionId], cone: &[NodeId]) -> Steps {
        let initial = |cell: usize| {
            query
                .starts
                .iter()
                .fold(Some(Number::ZERO), |step, start| gcd(step, Some(start[cell].abs())))
        };
        let cells = task
            .cells
            .iter()
            .enumerate()
            .map(|(cell, bounds)| if bounds.whole { Some(Number::ONE) } else { initial(cell) });
        let mut steps = Steps { cells: cells.collect(), nodes: vec![None; task.graph.len()] };
        let mut changes = vec![0; task.cells.len()];
        loop {
            for &node in cone {
                steps.nodes[node.index()] = steps.of(&task.graph, node);
            }
            let mut next = steps.cells.clone();
            for &(cell, value) in
                actions.iter().flat_map(|action| &task.actions[action.index()].effects)
            {
                if !task.cells[cell.index()].whole {
                    next[cell.index()] = gcd(next[cell.index()], steps.nodes[value.index()]);
                }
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
                options.iter().fold(Some(Number::ZERO), |all, &option| gcd(all, step(option)))
            }
            _ => Some(Number::ONE),
        }
    }
}
