//! Left unlinking: a join on an attribute that no element has gets no tokens.
//!
//! Linking and unlinking must search for tokens, so a join is unlinked only once the tokens that
//! were made in vain have cost as much as that search can.

use super::NodeId;
use super::network::{Network, Node};
use super::tokens::Tokens;
use crate::arena::Handle;
use crate::symbols::{ConstantId, Symbols, Value};

/// The fewest tokens made in vain before a join is unlinked. The tests must see it happen often.
const PATIENCE: usize = if cfg!(test) { 0 } else { 64 };
/// So many children of a node are linked from the start, whatever they read.
const FEW: u32 = 3;

#[derive(Default)]
pub struct Attribute {
    elements: u32,
    /// Tokens that have waited for it in vain, since its last element or its last unlinking.
    misses: u32,
    /// Joins that wait for its first element.
    pub unlinked: Vec<NodeId>,
}

impl Network {
    #[inline]
    pub fn count_in(&mut self, attr: Value, tokens: &mut Tokens, symbols: &Symbols) {
        let Some(attr) = attr.interned() else { return };
        let attribute = self.attributes.reach(attr);
        (attribute.elements, attribute.misses) = (attribute.elements + 1, 0);
        if !attribute.unlinked.is_empty() {
            self.relink(attr, tokens, symbols);
        }
    }

    #[inline]
    pub fn count_out(&mut self, attr: Value) {
        if let Some(attr) = attr.interned() {
            self.attributes[attr].elements -= 1;
        }
    }

    #[cold]
    fn relink(&mut self, attr: ConstantId, tokens: &mut Tokens, symbols: &Symbols) {
        for node in std::mem::take(&mut self.attributes[attr].unlinked) {
            let branch = self.link(node);
            tokens.fill(self, self.nodes[node].parent, &branch, symbols);
        }
    }

    pub(super) fn starts_unlinked(&mut self, node: NodeId) -> bool {
        let Node { attribute: attr, parent, .. } = self.nodes[node];
        let attribute = self.attributes.reach(attr);
        let idle = attr.is_some() && attribute.elements == 0 && self.nodes[parent].children > FEW;
        attribute.unlinked.extend(idle.then_some(node));
        idle
    }

    /// A token of the join `node` has found no element.
    #[inline]
    pub(super) fn miss(&mut self, node: NodeId, tokens: &mut Tokens) {
        let Some(attr) = self.nodes[node].attribute.some() else { return };
        let attribute = &mut self.attributes[attr];
        if attribute.elements == 0 {
            attribute.misses += 1;
            if attribute.misses as usize > PATIENCE + tokens.len() / 4 {
                attribute.misses = 0;
                attribute.unlinked.push(node);
                self.unlink(node, tokens);
            }
        }
    }
}
