//! Soar's integers wrap silently, so the agent stops before any of them could.
//!
//! Facts are held to the widest limit under which no term overflows. Those whose own range is
//! wider, or endless, get a rule that reports an error when they pass it.

use polya_base::Number;
use polya_task::{CellId, Node, NodeId, Op};

use crate::Refusal;
use crate::facts::Format;
use crate::syntax::{Condition, symbol};
use crate::writer::Writer;

/// Leaves room for a sum of two or three terms.
pub const BITS: i32 = 60;

impl Writer<'_> {
    /// The most that each node can be in magnitude, if no fact counts more than `limit` steps.
    fn sizes(&self, cone: &[NodeId], limit: f64) -> Vec<f64> {
        let mut sizes = vec![0.0_f64; self.steps.nodes.len()];
        for &node in cone {
            let size = |node: NodeId| sizes[node.index()];
            let most = match self.graph[node] {
                Node::Cell(cell) => match self.facts[cell.index()].format {
                    Format::Scaled(step) => limit * step.to_f64(),
                    Format::Labels(_) => f64::INFINITY,
                },
                Node::Binary(Op::Add | Op::Subtract, a, b) => size(a) + size(b),
                Node::Binary(Op::Multiply, a, b) => size(a) * size(b),
                Node::Binary(Op::FloorDivide, a, b) => {
                    size(a) / self.step(b).map_or(0.0, Number::to_f64) + 1.0
                }
                Node::Constant(_) => f64::INFINITY,
                _ => self.graph.operands(node).map(size).fold(1.0, f64::max),
            };
            sizes[node.index()] = most.min(self.declared_size(node));
        }
        sizes
    }

    fn declared_size(&self, node: NodeId) -> f64 {
        let bounds = self.graph.bounds(node);
        let size = |end: Option<Number>| end.map_or(f64::INFINITY, |end| end.to_f64().abs());
        size(bounds.low).max(size(bounds.high))
    }

    /// Writes the rules that keep every term in range, and returns each node's greatest magnitude.
    pub fn guard_against_overflow(
        &mut self,
        cone: &[NodeId],
        starts: &[Vec<Number>],
    ) -> Result<Vec<f64>, Refusal> {
        let scaled = |node: &NodeId| match self.graph[*node] {
            Node::Cell(cell) => match self.facts[cell.index()].format {
                Format::Scaled(step) => Some((*node, cell, step.to_f64())),
                Format::Labels(_) => None,
            },
            _ => None,
        };
        let numbers: Vec<(NodeId, CellId, f64)> = cone.iter().filter_map(scaled).collect();
        let at_start = numbers.iter().flat_map(|&(_, cell, step)| {
            starts.iter().map(move |start| start[cell.index()].to_f64().abs() / step)
        });
        let needed = at_start.fold(1.0, f64::max);
        for bits in (0..=BITS).rev().take_while(|&bits| 2_f64.powi(bits) >= needed) {
            self.budget.check()?;
            let (limit, sizes) = (1_i64 << bits, self.sizes(cone, 2_f64.powi(bits)));
            let overflows =
                |used: &&(NodeId, f64, _)| sizes[used.0.index()] * used.1 > 2_f64.powi(BITS);
            if let Some(used) = self.magnitudes.iter().find(overflows) {
                self.span = used.2;
                continue;
            }
            for &(node, cell, step) in &numbers {
                if self.declared_size(node) / step <= limit as f64 {
                    continue;
                }
                let fact = &self.facts[cell.index()];
                let text = symbol(&format!("{} outgrew what Soar can compute with", fact.name));
                for test in [format!("> {limit}"), format!("< -{limit}")] {
                    let mut rule = self.head();
                    rule.add(Condition::Fact(format!("^{} {test}", fact.attribute)));
                    let name = format!("overflow*{}", fact.attribute);
                    self.rule(&name, &rule, &[format!("(<s> ^error {text})")])?;
                }
            }
            return Ok(sizes);
        }
        Err(self.too_large())
    }
}
