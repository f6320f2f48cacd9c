//! The nodes that rules share, and how they are built and taken down.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::NodeId;
use super::compile::{Check, Lookup, Source, Step, Task};
use super::tokens::Tokens;
use super::unlinking::Attribute;
use crate::arena::{Arena, Handle, Table};
use crate::rule::{Relation, VALUE};
use crate::symbols::{ConstantId, Symbols, Value};

#[derive(Default)]
pub struct Node {
    pub step: Step,
    /// The children that take any value, except those that are unlinked.
    pub any: Vec<Branch>,
    /// Those that ask for a constant, in its order.
    pub constant: Vec<Branch>,
    /// For a conjunctive negation, the first and the last node of its probe.
    pub probe: [NodeId; 2],
    /// For a join that may be unlinked, the attribute that it reads.
    pub attribute: ConstantId,
    pub parent: NodeId,
    pub children: u32,
}

/// The way to a node from its parent.
#[derive(Clone, Copy)]
pub struct Branch {
    pub value: Value,
    pub node: NodeId,
    /// The node's checks in brief, so that the commonest need no look at it.
    pub filter: Filter,
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Filter {
    None,
    /// The value must be the same as that field of the token so many levels up, or must differ.
    Value {
        same: bool,
        up: u16,
        field: u8,
    },
    Other,
}

impl Node {
    fn branches(&mut self, value: Value) -> &mut Vec<Branch> {
        if value == Value::NONE { &mut self.any } else { &mut self.constant }
    }

    /// The branches that ask for `value`.
    #[inline(always)]
    pub fn asking_for(&self, value: Value) -> impl Iterator<Item = &Branch> {
        let long = self.constant.len() > 8;
        let first = if long { self.constant.partition_point(|b| b.value < value) } else { 0 };
        let rest = self.constant[first..].iter().take_while(move |branch| branch.value <= value);
        rest.filter(move |branch| branch.value == value)
    }
}

pub struct Network {
    pub nodes: Arena<NodeId, Node>,
    pub root: NodeId,
    pub attributes: Table<ConstantId, Attribute>,
    /// Nodes by a hash of their parent and step. A clash only keeps a node from being shared.
    shared: FxHashMap<u64, NodeId>,
}

impl Default for Network {
    fn default() -> Self {
        let mut nodes = Arena::default();
        let root = nodes.insert(Node::default());
        Self { nodes, root, attributes: Table::default(), shared: FxHashMap::default() }
    }
}

fn signature(parent: NodeId, step: &Step) -> u64 {
    FxBuildHasher.hash_one((parent, step))
}

impl Network {
    /// Follows `steps` down from the root, making and filling the nodes that are missing. The last
    /// is always new.
    pub fn share(&mut self, steps: Vec<Step>, tokens: &mut Tokens, symbols: &Symbols) -> NodeId {
        let mut first_new = true;
        steps.into_iter().fold(self.root, |parent, step| {
            let signature = signature(parent, &step);
            if let Some(&node) = self.shared.get(&signature)
                && (self.nodes[node].parent, &self.nodes[node].step) == (parent, &step)
            {
                return node;
            }
            let attribute = match step.task {
                Task::Join(Lookup { attr: Source::Const(attr), .. }) => attr.interned(),
                _ => None,
            };
            let node = self.make(parent, step);
            self.shared.insert(signature, node);
            self.nodes[node].attribute = attribute.unwrap_or_default();
            // The tokens of a new node are not open yet, so those below it need no filling.
            let fills = std::mem::take(&mut first_new);
            if !self.starts_unlinked(node) {
                let branch = self.link(node);
                if fills {
                    tokens.fill(self, parent, &branch, symbols);
                }
            }
            node
        })
    }

    /// The first and the last of a row of nodes that nothing else shares.
    pub fn chain(&mut self, steps: Vec<Step>) -> [NodeId; 2] {
        steps.into_iter().fold(Default::default(), |[first, parent]: [NodeId; 2], step| {
            let node = self.make(parent, step);
            if parent.is_some() {
                self.link(node);
            }
            [first.some().unwrap_or(node), node]
        })
    }

    fn make(&mut self, parent: NodeId, step: Step) -> NodeId {
        let probe = match &step.task {
            Task::NotAll(steps) => self.chain(steps.clone()),
            _ => Default::default(),
        };
        let id = self.nodes.recycle();
        let node = &mut self.nodes[id];
        (node.step, node.probe, node.parent) = (step, probe, parent);
        (node.attribute, node.children) = Default::default();
        node.any.clear();
        node.constant.clear();
        self.nodes[parent].children += u32::from(parent.is_some());
        id
    }

    /// Lists `node` among its parent's branches.
    pub(super) fn link(&mut self, node: NodeId) -> Branch {
        let Node { parent, step: Step { ref entrance, .. }, .. } = self.nodes[node];
        let filter = match entrance.checks[..] {
            [] => Filter::None,
            [Check::Compare(own, relation, Source::Token { up, field })]
                if usize::from(own) == VALUE && relation <= Relation::NotEqual =>
            {
                Filter::Value { same: relation == Relation::Equal, up, field }
            }
            _ => Filter::Other,
        };
        let branch = Branch { value: entrance.value, node, filter };
        let branches = self.nodes[parent].branches(branch.value);
        // The last is taken first, so rules fire in the order of their linking, much as in Soar.
        branches.insert(branches.partition_point(|other| other.value < branch.value), branch);
        branch
    }

    /// Deletes the tokens of `node`, and takes it off its parent's branches.
    pub(super) fn unlink(&mut self, node: NodeId, tokens: &mut Tokens) {
        for token in tokens.at(self, node) {
            tokens.delete(token, false);
        }
        let (parent, value) = (self.nodes[node].parent, self.nodes[node].step.entrance.value);
        self.nodes[parent].branches(value).retain(|branch| branch.node != node);
    }

    /// Removes the last node of a rule, and every ancestor that served it alone.
    pub fn prune(&mut self, last: NodeId, tokens: &mut Tokens) {
        let mut doomed = vec![last];
        let mut parent = self.nodes[last].parent;
        while parent != self.root && self.nodes[parent].children == 1 {
            doomed.push(parent);
            parent = self.nodes[parent].parent;
        }
        self.unlink(doomed[doomed.len() - 1], tokens);
        self.nodes[parent].children -= 1;
        for node in doomed {
            let Node { parent, ref step, attribute, .. } = self.nodes[node];
            self.shared.remove(&signature(parent, step));
            self.attributes[attribute].unlinked.retain(|&other| other != node);
            self.release(node);
        }
    }

    /// Frees a [`chain`](Self::chain) that has no tokens.
    pub fn release_chain(&mut self, mut last: NodeId) {
        while last.is_some() {
            self.release(last);
            last = self.nodes[last].parent;
        }
    }

    fn release(&mut self, node: NodeId) {
        self.release_chain(self.nodes[node].probe[1]);
        self.nodes.release(node);
    }
}
