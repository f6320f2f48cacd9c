//! Trying every combination of values for the few cells that some nodes read.

use polya_base::Number;
use rustc_hash::{FxHashMap, FxHashSet};

use super::role::{Finite, Role};
use crate::Check;
use crate::graph::{CellId, Graph, Node, NodeId, Op};

/// Evaluates a list of checks, and other nodes, with some cells known.
pub struct Cases<'a> {
    graph: &'a Graph,
    roles: &'a [Role],
    /// Operands first.
    nodes: Vec<NodeId>,
    values: FxHashMap<NodeId, Number>,
    known: FxHashMap<CellId, Number>,
    /// The cells that vary, each with its value in this case.
    pub varied: Vec<(CellId, Finite, u32)>,
    count: usize,
    started: bool,
}

fn reads(graph: &Graph, roots: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
    let (mut pending, mut seen) = (Vec::from_iter(roots), FxHashSet::default());
    while let Some(node) = pending.pop() {
        if seen.insert(node) {
            pending.extend(graph.operands(node));
        }
    }
    let mut nodes = Vec::from_iter(seen);
    nodes.sort_unstable();
    nodes
}

impl<'a> Cases<'a> {
    /// One case, in which only the cells that the leading requirements fix are known.
    pub fn new(graph: &'a Graph, roles: &'a [Role], checks: &[Check], others: &[NodeId]) -> Self {
        let guards = checks.iter().take_while(|check| matches!(check, Check::Require(_)));
        let roots = checks.iter().map(|check| check.node()).chain(others.iter().copied());
        Cases {
            graph,
            roles,
            nodes: reads(graph, roots),
            values: FxHashMap::default(),
            known: guards.filter_map(|guard| graph.literal(guard.node())).collect(),
            varied: Vec::new(),
            count: 1,
            started: false,
        }
    }

    /// Varies every cell that `roots` read, unless that would make more than `limit` cases.
    pub fn vary(&mut self, roots: &[NodeId], limit: usize, quantities: bool) -> bool {
        let (mut count, mut more) = (self.count, Vec::new());
        for node in reads(self.graph, roots.iter().copied()) {
            let Node::Cell(cell) = self.graph[node] else { continue };
            let role = self.roles[cell.index()];
            let wanted = quantities || matches!(role, Role::Finite(_));
            if let Some(finite) =
                role.listed().filter(|_| wanted && !self.known.contains_key(&cell))
            {
                count = count.saturating_mul(finite.size as usize);
                more.push((cell, finite, 0));
            }
        }
        if count <= limit {
            self.known.extend(more.iter().map(|(cell, finite, _)| (*cell, finite.low)));
            self.varied.extend(more);
            self.count = count;
        }
        count <= limit
    }

    /// Moves to the next case, if there is one.
    pub fn advance(&mut self) -> bool {
        if std::mem::replace(&mut self.started, true) {
            let open = self.varied.iter().rposition(|(_, finite, value)| value + 1 < finite.size);
            let Some(open) = open else { return false };
            for (at, (cell, finite, value)) in self.varied.iter_mut().enumerate().skip(open) {
                *value = if at == open { *value + 1 } else { 0 };
                self.known.insert(*cell, finite.number(*value).expect("its values were listed"));
            }
        }
        self.values.clear();
        for &node in &self.nodes {
            if let Some(value) = self.evaluate(node) {
                self.values.insert(node, value);
            }
        }
        true
    }

    /// The node's value, if this case decides it.
    pub fn value(&self, node: NodeId) -> Option<Number> {
        self.values.get(&node).copied()
    }

    pub fn is_false(&self, node: NodeId) -> bool {
        self.value(node) == Some(Number::ZERO)
    }

    fn evaluate(&self, node: NodeId) -> Option<Number> {
        match self.graph[node] {
            Node::Constant(value) => Some(value),
            Node::Cell(cell) => match self.roles[cell.index()] {
                Role::Fixed(value) => Some(value),
                _ => self.known.get(&cell).copied(),
            },
            Node::Unknown(_) | Node::Derived { .. } => None,
            Node::Not(inner) => Some(self.value(inner)?.is_zero().into()),
            Node::Binary(op, a, b) => match (op, self.value(a), self.value(b)) {
                (_, Some(a), Some(b)) => op.apply(a, b),
                (Op::And, a, b) => a.or(b).filter(|known| known.is_zero()),
                (Op::Or, a, b) => a.or(b).filter(|known| !known.is_zero()),
                _ => None,
            },
            Node::IfElse(index, yes, no) => {
                self.value(Graph::option(&[no, yes], self.value(index)?))
            }
            Node::Select(index, ref all) => self.value(Graph::option(all, self.value(index)?)),
        }
    }
}

/// Whether one of the checks may be an error that the requirements before it do not rule out.
pub fn may_fault(graph: &Graph, roles: &[Role], checks: &[Check], limit: usize) -> bool {
    checks.iter().enumerate().any(|(at, check)| {
        let Check::Fault(fault) = *check else { return false };
        let required = |check: &Check| matches!(check, Check::Require(_)).then(|| check.node());
        let earlier: Vec<NodeId> = checks[..at].iter().filter_map(required).collect();
        let ruled_out = |roots: &[NodeId]| {
            let mut cases = Cases::new(graph, roles, &checks[..=at], &[]);
            roots.iter().for_each(|&root| _ = cases.vary(&[root], limit, true));
            while cases.advance() {
                if !cases.is_false(fault) && !earlier.iter().any(|&node| cases.is_false(node)) {
                    return false;
                }
            }
            true
        };
        !ruled_out(&[fault]) && !ruled_out(&[&[fault], &earlier[..]].concat())
    })
}
