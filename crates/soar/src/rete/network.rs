//! The nodes that rules share, and how they are built and taken down.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::compile::{Check, Lookup, Source, Step};
use super::tokens::Tokens;
use super::{JoinId, NodeId, TokenId};
use crate::arena::{Arena, Handle, Table};
use crate::rule::Relation;
use crate::symbols::{ConstantId, Symbols, Value};

#[derive(Default)]
pub struct Node {
    /// The first of its tokens.
    pub tokens: Cell<TokenId>,
    /// How many of them are open.
    pub open: Cell<u32>,
    /// The joins below it, except those that are unlinked.
    pub joins: Vec<JoinId>,
    /// The children that are not joins.
    pub gates: Vec<NodeId>,
    /// How a token gets here from the parent.
    pub step: Step,
    /// For a conjunctive negation, the top and the end of its own branch.
    pub branch: (NodeId, NodeId),
    parent: NodeId,
    children: u32,
}

#[derive(Clone, Copy)]
pub struct Branch {
    /// The constant that it asks for, or none.
    pub value: Value,
    pub node: NodeId,
    /// Its checks in brief, so that the commonest need no look at the node.
    pub filter: Filter,
}

#[derive(Clone, Copy)]
pub enum Filter {
    None,
    /// The value must be that of the token so many levels up.
    SameValue(u16),
    Other,
}

/// All the children of one node that read the same bucket.
pub struct Join {
    pub parent: NodeId,
    pub lookup: Lookup,
    /// In order of value, so those that take any value come first.
    branches: Vec<Branch>,
    any_value: u32,
}

impl Default for Join {
    fn default() -> Self {
        let lookup = Lookup { id: None, key: Source::Own(0) };
        Self { parent: NodeId::default(), lookup, branches: Vec::new(), any_value: 0 }
    }
}

impl Join {
    /// The branches that an element with this value can take.
    #[inline(always)]
    pub fn branches(&self, value: Value) -> [&[Branch]; 2] {
        let (any, constant) = self.branches.split_at(self.any_value as usize);
        let first = match constant {
            [] => return [any, constant],
            [only] => return [any, if only.value == value { constant } else { &[] }],
            _ => constant.partition_point(|branch| branch.value < value),
        };
        let count = constant[first..].iter().take_while(|branch| branch.value == value).count();
        [any, &constant[first..first + count]]
    }

    fn attribute(&self) -> Option<ConstantId> {
        if let Source::Const(key) = self.lookup.key { key.interned() } else { None }
    }
}

#[derive(Default)]
struct Attribute {
    elements: u32,
    /// Joins that wait for its first element. Their parents' tokens have left no waiter for them.
    unlinked: Vec<JoinId>,
}

pub struct Network {
    pub nodes: Arena<NodeId, Node>,
    pub joins: Arena<JoinId, Join>,
    pub root: NodeId,
    /// The node of the tokens that only hold an element for a watch.
    pub inert: NodeId,
    shared: FxHashMap<(NodeId, Lookup), JoinId>,
    attributes: Table<ConstantId, Attribute>,
}

impl Default for Network {
    fn default() -> Self {
        let mut nodes = Arena::default();
        let [root, inert] = [(); 2].map(|()| nodes.insert(Node { children: 1, ..Node::default() }));
        let (joins, shared, attributes) = Default::default();
        Self { nodes, joins, root, inert, shared, attributes }
    }
}

impl Network {
    /// Counts a new element. Returns its attribute if joins have been unlinked for want of one.
    #[inline]
    pub fn count_in(&mut self, key: Value) -> Option<ConstantId> {
        let attribute = self.attributes.reach(key.interned()?);
        attribute.elements += 1;
        if attribute.unlinked.is_empty() { None } else { key.interned() }
    }

    pub fn relink(&mut self, attribute: ConstantId) -> Vec<JoinId> {
        let attribute = &mut self.attributes[attribute];
        for &join in &attribute.unlinked {
            self.nodes[self.joins[join].parent].joins.push(join);
        }
        std::mem::take(&mut attribute.unlinked)
    }

    #[inline]
    pub fn count_out(&mut self, key: Value) {
        if let Some(key) = key.interned() {
            self.attributes[key].elements -= 1;
        }
    }

    /// Unlinks the joins below `node` that no element can pass. No token there may have a waiter.
    #[inline]
    pub fn unlink_idle(&mut self, node: NodeId) {
        self.nodes[node].joins.retain(|&join| {
            let Some(key) = self.joins[join].attribute() else { return true };
            let attribute = &mut self.attributes[key];
            if attribute.elements == 0 {
                attribute.unlinked.push(join);
            }
            attribute.elements != 0
        });
    }

    pub fn private_root(&mut self) -> NodeId {
        self.nodes.insert(Node::default())
    }

    /// Follows `steps` down from `node`, making and filling the nodes that are missing.
    pub fn extend(
        &mut self,
        node: NodeId,
        steps: Vec<Step>,
        tokens: &mut Tokens,
        symbols: &Symbols,
    ) -> NodeId {
        steps.into_iter().fold(node, |parent, step| {
            self.existing(parent, &step).unwrap_or_else(|| self.grow(parent, step, tokens, symbols))
        })
    }

    fn existing(&self, parent: NodeId, step: &Step) -> Option<NodeId> {
        let same = |node: &NodeId| self.nodes[*node].step == *step;
        match step {
            Step::Join { lookup, value, .. } => {
                let join = &self.joins[*self.shared.get(&(parent, *lookup))?];
                join.branches(*value).into_iter().flatten().map(|branch| branch.node).find(same)
            }
            Step::Match(_) => None,
            _ => self.nodes[parent].gates.iter().copied().find(same),
        }
    }

    fn grow(
        &mut self,
        parent: NodeId,
        step: Step,
        tokens: &mut Tokens,
        symbols: &Symbols,
    ) -> NodeId {
        let node = self.nodes.insert(Node { parent, ..Node::default() });
        self.nodes[parent].children += 1;
        if let Step::NotAll(steps) = &step {
            let top = self.private_root();
            self.nodes[node].branch = (top, self.extend(top, steps.clone(), tokens, symbols));
        }
        self.nodes[node].step = step;
        let Step::Join { lookup, value, ref checks } = self.nodes[node].step else {
            self.nodes[parent].gates.push(node);
            tokens.fill_gate(self, parent, node, symbols);
            return node;
        };
        let filter = match checks[..] {
            [] => Filter::None,
            [Check::Compare(2, Relation::Equal, Source::Token { up, field: 2 })] => {
                Filter::SameValue(up)
            }
            _ => Filter::Other,
        };
        let branch = Branch { value, node, filter };
        let join = *self
            .shared
            .entry((parent, lookup))
            .or_insert_with(|| self.joins.insert(Join { parent, lookup, ..Join::default() }));
        let record = &mut self.joins[join];
        let at = record.branches.partition_point(|other| other.value <= value);
        record.branches.insert(at, branch);
        record.any_value += u32::from(value == Value::NONE);
        if record.branches.len() > 1 {
            tokens.fill_branch(self, join, branch, symbols);
        } else if let Some(key) =
            record.attribute().filter(|&key| self.attributes.reach(key).elements == 0)
        {
            self.attributes[key].unlinked.push(join);
        } else {
            self.nodes[parent].joins.push(join);
            tokens.link(self, join, symbols);
        }
        node
    }

    /// Removes `node`, and every ancestor that served it alone.
    pub fn prune(&mut self, mut node: NodeId, tokens: &mut Tokens) {
        while node.is_some() && self.nodes[node].children == 0 {
            tokens.empty(self, node);
            let (top, end) = self.nodes[node].branch;
            if top.is_some() {
                tokens.empty(self, top);
                self.prune(end, tokens);
            }
            let Node { parent, step, .. } = std::mem::take(&mut self.nodes[node]);
            self.nodes.release(node);
            if parent.is_some() {
                self.nodes[parent].children -= 1;
                match step {
                    Step::Join { lookup, .. } => self.cut(parent, lookup, node, tokens),
                    _ => self.nodes[parent].gates.retain(|&gate| gate != node),
                }
            }
            node = parent;
        }
    }

    fn cut(&mut self, parent: NodeId, lookup: Lookup, node: NodeId, tokens: &mut Tokens) {
        let join = self.shared[&(parent, lookup)];
        let record = &mut self.joins[join];
        record.branches.retain(|branch| branch.node != node);
        record.any_value =
            record.branches.partition_point(|branch| branch.value == Value::NONE) as u32;
        if record.branches.is_empty() {
            if let Some(key) = record.attribute() {
                self.attributes[key].unlinked.retain(|&other| other != join);
            }
            tokens.unlink(self, join);
            self.nodes[parent].joins.retain(|&other| other != join);
            self.shared.remove(&(parent, lookup));
            self.joins.release(join);
        }
    }
}
