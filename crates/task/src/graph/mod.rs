//! Shared scalar expressions over the cells of a state.
//!
//! Every node is an exact number; conditions are 0 or 1, and objects are their indices. Every
//! node is also total: dividing by zero gives 0 and an index is clamped, because errors are
//! checks of their own. Equal nodes are stored once, and operands come before their users.

mod bounds;
mod simplify;

use std::sync::Arc;

use indexmap::IndexSet;
use polya_base::{Number, index_type};
use rustc_hash::{FxBuildHasher, FxHashSet};

pub use bounds::Bounds;

index_type!(NodeId);
index_type! {
    /// One scalar part of the state.
    CellId
}

pub const FALSE: NodeId = NodeId(0);
pub const TRUE: NodeId = NodeId(1);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(Number),
    Cell(CellId),
    /// An argument not yet chosen. It appears only while the grounder probes an operator.
    Unknown(u32),
    /// An atom of a stratum of axioms.
    Derived {
        stratum: u32,
        atom: u32,
    },
    Not(NodeId),
    Binary(Op, NodeId, NodeId),
    IfElse(NodeId, NodeId, NodeId),
    /// One of the options, by its position.
    Select(NodeId, Arc<[NodeId]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Min,
    Max,
    Equal,
    LessEqual,
    And,
    Or,
}

impl Op {
    /// The result, or `None` on overflow.
    pub fn apply(self, a: Number, b: Number) -> Option<Number> {
        match self {
            Op::Add => a.checked_add(b),
            Op::Subtract => a.checked_sub(b),
            Op::Multiply => a.checked_mul(b),
            Op::Divide | Op::FloorDivide | Op::Modulo if b.is_zero() => Some(Number::ZERO),
            Op::Divide => a.checked_div(b),
            Op::FloorDivide => a.floor_div(b),
            Op::Modulo => a.modulo(b),
            Op::Min | Op::And => Some(a.min(b)),
            Op::Max | Op::Or => Some(a.max(b)),
            Op::Equal => Some((a == b).into()),
            Op::LessEqual => Some((a <= b).into()),
        }
    }
}

/// Axioms `atom := body`, which together mean their least fixpoint.
pub type Stratum = Vec<(NodeId, NodeId)>;

#[derive(Clone, Debug)]
pub struct Graph {
    nodes: IndexSet<Node, FxBuildHasher>,
    bounds: Vec<Bounds>,
    pub(crate) strata: Vec<Stratum>,
    options: usize,
}

impl Default for Graph {
    fn default() -> Graph {
        let mut graph = Graph {
            nodes: IndexSet::default(),
            bounds: Vec::new(),
            strata: Vec::new(),
            options: 0,
        };
        graph.constant(false);
        graph.constant(true);
        graph
    }
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Graph {
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Roughly the memory held, with room for the tables to double.
    pub fn bytes(&self) -> usize {
        self.len() * 2 * (size_of::<Node>() + size_of::<Bounds>() + 16)
            + self.options * size_of::<NodeId>()
    }

    pub fn bounds(&self, id: NodeId) -> Bounds {
        self.bounds[id.index()]
    }

    /// Every node's bounds, with the sums and products of `cone` narrowed to suit the cells' `ranges`.
    pub(crate) fn bounds_within(&self, cone: &[NodeId], ranges: &[Bounds]) -> Vec<Bounds> {
        let mut bounds = self.bounds.clone();
        for &id in cone {
            let (own, of) = (bounds[id.index()], |operand: NodeId| bounds[operand.index()]);
            bounds[id.index()] = match self[id] {
                _ if own.low.is_some() && own.high.is_some() => own,
                Node::Cell(cell) => ranges[cell.index()],
                Node::Binary(op @ (Op::Add | Op::Subtract | Op::Multiply), a, b) => {
                    Bounds::apply(op, of(a), of(b))
                }
                Node::IfElse(_, yes, no) => of(yes).hull(of(no)),
                _ => own,
            };
        }
        bounds
    }

    /// The node's value, if it is a constant.
    pub fn value(&self, id: NodeId) -> Option<Number> {
        if let Node::Constant(value) = self[id] { Some(value) } else { None }
    }

    pub(crate) fn constant(&mut self, value: impl Into<Number>) -> NodeId {
        let value = value.into();
        if let (Some(truth @ (0 | 1)), 2..) = (value.to_integer(), self.bounds.len()) {
            return NodeId(truth as u32);
        }
        self.insert(Node::Constant(value), Bounds::exactly(value))
    }

    pub(crate) fn insert(&mut self, node: Node, bounds: Bounds) -> NodeId {
        let options = if let Node::Select(_, options) = &node { options.len() } else { 0 };
        let (index, new) = self.nodes.insert_full(node);
        if new {
            self.bounds.push(bounds);
            self.options += options;
        }
        NodeId::new(index)
    }

    /// The nodes that `id` reads. An atom's body is not among them.
    pub fn operands(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let (fixed, options): ([Option<NodeId>; 3], &[NodeId]) = match self[id] {
            Node::Not(a) => ([Some(a), None, None], &[]),
            Node::Binary(_, a, b) => ([Some(a), Some(b), None], &[]),
            Node::IfElse(a, b, c) => ([Some(a), Some(b), Some(c)], &[]),
            Node::Select(index, ref options) => ([Some(index), None, None], options),
            _ => ([None; 3], &[]),
        };
        fixed.into_iter().flatten().chain(options.iter().copied())
    }

    /// Everything that `roots` depend on, through axioms too, with operands first.
    pub fn cone(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
        let (mut seen, mut strata) = (vec![false; self.len()], FxHashSet::default());
        let mut pending = Vec::new();
        let mut visit = |id: NodeId, pending: &mut Vec<NodeId>| {
            pending.extend((!std::mem::replace(&mut seen[id.index()], true)).then_some(id))
        };
        roots.into_iter().for_each(|root| visit(root, &mut pending));
        while let Some(id) = pending.pop() {
            self.operands(id).for_each(|operand| visit(operand, &mut pending));
            if let Node::Derived { stratum, .. } = self[id]
                && strata.insert(stratum)
            {
                let axioms = self.strata[stratum as usize].iter();
                axioms.flat_map(|&(atom, body)| [atom, body]).for_each(|n| visit(n, &mut pending));
            }
        }
        (0..self.len()).filter(|&at| seen[at]).map(NodeId::new).collect()
    }

    /// The parts of a conjunction, left to right.
    pub fn conjuncts(&self, id: NodeId) -> Vec<NodeId> {
        if !matches!(self[id], Node::Binary(Op::And, ..)) {
            return Vec::from_iter((id != TRUE).then_some(id));
        }
        let (mut pending, mut parts, mut seen) = (vec![id], Vec::new(), FxHashSet::default());
        while let Some(id) = pending.pop() {
            match self[id] {
                _ if id == TRUE || !seen.insert(id) => {}
                Node::Binary(Op::And, a, b) => pending.extend([b, a]),
                _ => parts.push(id),
            }
        }
        parts
    }

    /// The operands, each with its truth, that `op` joins to give `id` this truth. `op` is `And` or
    /// `Or`, and negations are pushed inwards.
    pub(crate) fn parts(&self, id: NodeId, truth: bool, op: Op) -> Vec<(NodeId, bool)> {
        let (mut pending, mut parts, mut seen) =
            (vec![(id, truth)], Vec::new(), FxHashSet::default());
        while let Some((id, truth)) = pending.pop() {
            match self[id] {
                Node::Not(inner) => pending.push((inner, !truth)),
                Node::Binary(own @ (Op::And | Op::Or), a, b) if (own == op) == truth => {
                    if seen.insert(id) {
                        pending.extend([(b, truth), (a, truth)]);
                    }
                }
                _ => parts.push((id, truth)),
            }
        }
        parts
    }

    /// The option that a `Select` picks.
    pub(crate) fn option(options: &[NodeId], index: Number) -> NodeId {
        options[index.floor().numerator().clamp(0, options.len() as i64 - 1) as usize]
    }

    /// The cell and value, if `condition` says just that the one has the other.
    pub(crate) fn literal(&self, condition: NodeId) -> Option<(CellId, Number)> {
        let (read, value) = match self[condition] {
            Node::Not(inner) => (inner, Number::ZERO),
            Node::Binary(Op::Equal, a, b) => (a, self.value(b)?),
            _ => (condition, Number::ONE),
        };
        if let Node::Cell(cell) = self[read] { Some((cell, value)) } else { None }
    }

    /// A cell, and values that it must have one of for `condition` to hold.
    pub fn needs(&self, condition: NodeId) -> Option<(CellId, Vec<Number>)> {
        if let Some((cell, value)) = self.literal(condition) {
            return Some((cell, vec![value]));
        }
        let (mut pending, mut cell, mut values) = (vec![(condition, true)], None, Vec::new());
        let mut seen = FxHashSet::default();
        while let Some((id, truth)) = pending.pop() {
            let (read, value) = match (&self[id], truth) {
                _ if !seen.insert((id, truth)) => continue,
                (&Node::Not(inner), _) => {
                    pending.push((inner, !truth));
                    continue;
                }
                (&Node::Binary(Op::Or, a, b), true) | (&Node::Binary(Op::And, a, b), false) => {
                    pending.extend([(a, truth), (b, truth)]);
                    continue;
                }
                (&Node::Binary(Op::Equal, a, b), true) => (a, self.value(b)?),
                _ => (id, truth.into()),
            };
            let Node::Cell(read) = self[read] else { return None };
            if *cell.get_or_insert(read) != read {
                return None;
            }
            values.push(value);
        }
        Some((cell?, values))
    }
}
