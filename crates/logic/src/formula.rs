//! Formulas, as lists of nodes in which operands come before their operators.

use std::fmt;
use std::ops::Range;

pub type NodeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attitude {
    Bel,
    Des,
    Int,
}

impl Attitude {
    pub const ALL: [Attitude; 3] = [Attitude::Bel, Attitude::Des, Attitude::Int];
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Constant(bool),
    /// Text that only the model understands.
    Atom(String),
    Not(NodeId),
    And(NodeId, NodeId),
    Or(NodeId, NodeId),
    Implies(NodeId, NodeId),
    Iff(NodeId, NodeId),
    Next(NodeId),
    Finally(NodeId),
    Globally(NodeId),
    Until(NodeId, NodeId),
    WeakUntil(NodeId, NodeId),
    Release(NodeId, NodeId),
    All(NodeId),
    Exists(NodeId),
    Attitude(Attitude, NodeId),
}

/// What is wrong with a formula, and in which bytes of its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    pub span: Range<usize>,
    pub message: String,
}

/// A state formula. `Display` shows how it was read, with every bracket.
#[derive(Clone, Debug, Default)]
pub struct Formula {
    pub(crate) nodes: Vec<Node>,
    pub(crate) spans: Vec<Range<usize>>,
    /// Whether each node speaks of a path, rather than of a state.
    pub(crate) of_path: Vec<bool>,
}

impl Formula {
    pub fn root(&self) -> NodeId {
        self.nodes.len() - 1
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }

    /// Each atom, with the byte of the text where it starts.
    pub fn atoms(&self) -> impl Iterator<Item = (&str, usize)> {
        self.nodes.iter().zip(&self.spans).filter_map(|(node, span)| match node {
            Node::Atom(text) => Some((text.as_str(), span.start)),
            _ => None,
        })
    }

    pub fn has_attitudes(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Attitude(..)))
    }

    pub(crate) fn push(&mut self, node: Node, span: Range<usize>) -> NodeId {
        use Node::*;
        self.of_path.push(match node {
            Constant(_) | Atom(_) | All(_) | Exists(_) | Attitude(..) => false,
            Not(a) => self.of_path[a],
            And(a, b) | Or(a, b) | Implies(a, b) | Iff(a, b) => self.of_path[a] || self.of_path[b],
            Next(_) | Finally(_) | Globally(_) | Until(..) | WeakUntil(..) | Release(..) => true,
        });
        self.nodes.push(node);
        self.spans.push(span);
        self.root()
    }

    /// Drops the node `id` and all after it.
    pub(crate) fn truncate(&mut self, id: NodeId) {
        self.nodes.truncate(id);
        self.spans.truncate(id);
        self.of_path.truncate(id);
    }

    /// A path formula that stands for a state formula is meant of all paths.
    pub(crate) fn of_state(&mut self, id: NodeId) -> NodeId {
        if self.of_path[id] { self.push(Node::All(id), self.spans[id].clone()) } else { id }
    }

    fn write(&self, id: NodeId, nested: bool, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Node::*;
        let (operator, left, right) = match self.nodes[id] {
            Constant(truth) => return write!(out, "{truth}"),
            Atom(ref text) if nested && text.contains(' ') => return write!(out, "({text})"),
            Atom(ref text) => return out.write_str(text),
            Not(a) => ("not", None, a),
            Next(a) => ("X", None, a),
            Finally(a) => ("F", None, a),
            Globally(a) => ("G", None, a),
            All(a) => ("A", None, a),
            Exists(a) => ("E", None, a),
            Attitude(attitude, a) => (["Bel", "Des", "Int"][attitude as usize], None, a),
            And(a, b) => ("and", Some(a), b),
            Or(a, b) => ("or", Some(a), b),
            Implies(a, b) => ("->", Some(a), b),
            Iff(a, b) => ("<->", Some(a), b),
            Until(a, b) => ("U", Some(a), b),
            WeakUntil(a, b) => ("W", Some(a), b),
            Release(a, b) => ("R", Some(a), b),
        };
        polya_base::deep(|| {
            let brackets = if nested && left.is_some() { ["(", ")"] } else { ["", ""] };
            out.write_str(brackets[0])?;
            if let Some(left) = left {
                self.write(left, true, out)?;
                out.write_str(" ")?;
            }
            let joined = matches!(self.nodes[id], All(_) | Exists(_))
                && matches!(self.nodes[right], Next(_) | Finally(_) | Globally(_));
            write!(out, "{operator}{}", if joined { "" } else { " " })?;
            self.write(right, true, out)?;
            out.write_str(brackets[1])
        })
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(self.root(), false, out)
    }
}
