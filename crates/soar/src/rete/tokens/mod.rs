//! Partial matches, and how they are made and unmade.
//!
//! Tokens form a tree. The token of a negation is a *gate*, which counts what blocks it and is open
//! only while nothing does. The oldest child of a conjunctive negation's gate is its *probe*, which
//! matches the negated conditions in order to block it.

mod closing;
mod elements;
mod opening;

use polya_base::Budget;

use super::compile::{Check, Source};
use super::network::{Branch, Filter, Network, Node};
use super::{Lost, Match, NodeId, TokenId};
use crate::arena::{Arena, Handle, Heads, Links, Lists, Table};
use crate::limits;
use crate::memory::{InstId, WmeId};
use crate::rule::{Relation, VALUE};
use crate::stop::Overrun;
use crate::symbols::{Id, Symbols, Value};

/// The effort between two looks at the limits.
const CHECK_PERIOD: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Dead,
    /// It has not started on its node's task.
    New,
    /// It only holds an element for a watch.
    Held,
    Join,
    /// The gate of a simple negation. It waits, to keep its count.
    Absent,
    /// Any other gate.
    Gate,
    Blocks(TokenId),
    Pending(u32),
    Fired(InstId),
}

/// Twice the level of the deepest state that is tested, plus 1 if its selected operator is.
type Depth = u16;

#[derive(Clone, Copy, Default)]
struct Token {
    parent: TokenId,
    /// What the parent's join found. None below a gate.
    wme: WmeId,
    node: NodeId,
    children: TokenId,
    siblings: Links<TokenId>,
    of_wme: Links<TokenId>,
    /// The identifier and attribute that it waits for.
    key: u64,
    in_bucket: Links<TokenId>,
    role: Role,
    blockers: u32,
    depth: Depth,
    open: bool,
}

/// An element, as the tokens see it.
#[derive(Clone, Copy, Default)]
struct Entry {
    fields: [Value; 3],
    tokens: TokenId,
    key: u64,
    /// 0 if it is gone, or only names a state.
    timetag: u64,
    in_bucket: Links<WmeId>,
    of_id: Links<WmeId>,
    depth: Depth,
}

/// What is filed under the keys with one hash, newest first.
#[derive(Clone, Copy, Default)]
struct Bucket {
    elements: WmeId,
    joins: TokenId,
    negations: TokenId,
}

#[derive(Default)]
pub struct Tokens {
    tokens: Arena<TokenId, Token>,
    entries: Table<WmeId, Entry>,
    buckets: Heads<Bucket>,
    /// Once `wild`: the newest element of each identifier.
    objects: Table<Id, WmeId>,
    root: TokenId,
    /// Whether a token has ever waited for any attribute; and for any identifier.
    wild: bool,
    unconnected: bool,
    /// Tokens that may have to start, open or close. Looking at one twice, or at a dead one, is harmless.
    work: Vec<TokenId>,
    /// Gates that may open. They wait for the rest, which may block them again.
    later: Vec<TokenId>,
    stamp: u32,
    pub matched: Vec<Match>,
    pub lost: Vec<Lost>,
    pub effort: u64,
}

impl Tokens {
    pub fn new(root: NodeId) -> Self {
        let mut tokens = Self::default();
        tokens.root = tokens.spawn(TokenId::default(), root, WmeId::default());
        tokens
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    #[inline]
    pub fn role(&self, token: TokenId) -> Role {
        self.tokens[token].role
    }

    #[inline]
    pub fn set_role(&mut self, token: TokenId, role: Role) {
        self.tokens[token].role = role;
    }

    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.work.len() | self.later.len() | self.lost.len() | self.matched.len() == 0
    }

    #[inline]
    pub fn check_period(&self, since: &mut u64, budget: &Budget) -> Result<(), Overrun> {
        if self.effort - *since < CHECK_PERIOD {
            return Ok(());
        }
        *since = self.effort;
        self.check(budget)
    }

    pub fn bytes(&self) -> usize {
        self.len() * (size_of::<Token>() + 2 * size_of::<Bucket>())
    }

    #[cold]
    pub fn check(&self, budget: &Budget) -> Result<(), Overrun> {
        budget.check()?;
        budget.afford(self.bytes())?;
        if self.len() > limits::PARTIAL_MATCHES { Err(Overrun::Matches) } else { Ok(()) }
    }

    /// The tokens of a shared node, found from the root.
    pub fn at(&self, network: &Network, node: NodeId) -> Vec<TokenId> {
        let path: Vec<NodeId> = network.nodes.list(node, |node| node.parent).collect();
        let (mut found, mut above) = (vec![self.root], Vec::new());
        for &node in path.iter().rev().skip(1) {
            std::mem::swap(&mut found, &mut above);
            for parent in above.drain(..) {
                let children = self.tokens.list(self.tokens[parent].children, |t| t.siblings.next);
                found.extend(children.filter(|&child| self.tokens[child].node == node));
            }
        }
        found
    }

    pub fn newest_leaf(&self, top: TokenId) -> TokenId {
        self.tokens.list(top, |token| token.children).last().unwrap_or(top)
    }

    /// `into` has a place for each.
    #[inline]
    pub fn elements(&self, mut token: TokenId, into: &mut [WmeId]) {
        let mut left = into.len();
        while let Some(place) = into.get_mut(left.wrapping_sub(1)) {
            let Token { wme, parent, .. } = self.tokens[token];
            left -= usize::from(self.entries[wme].timetag != 0);
            (*place, token) = (wme, parent);
        }
    }

    #[inline(never)]
    pub fn fingerprint(&self, token: TokenId) -> u64 {
        let start = self.tokens[token].node.position() as u64;
        let path = self.tokens.list(token, |token| token.parent);
        path.map(|token| self.entries[self.tokens[token].wme].timetag).fold(start, crate::rule::mix)
    }

    #[inline(always)]
    fn ancestor(&self, mut token: TokenId, mut up: u16) -> TokenId {
        // The second test only keeps the compiler from unrolling a loop that is nearly always short.
        while up != 0 && token.is_some() {
            (token, up) = (self.tokens[token].parent, up - 1);
        }
        token
    }

    #[inline(always)]
    fn bound(&self, token: TokenId, up: u16, field: u8) -> Value {
        self.entries[self.tokens[self.ancestor(token, up)].wme].fields[usize::from(field)]
    }

    #[inline(always)]
    fn read(&self, source: Source, token: TokenId, own: WmeId) -> Value {
        match source {
            Source::Const(value) => value,
            Source::Token { up, field } => self.bound(token, up, field),
            Source::Own(field) => self.entries[own].fields[usize::from(field)],
        }
    }

    #[inline]
    fn passes(&self, checks: &[Check], token: TokenId, wme: WmeId, symbols: &Symbols) -> bool {
        let entry = &self.entries[wme];
        checks.iter().all(|check| match *check {
            Check::Compare(field, relation, source) => {
                let (own, other) =
                    (entry.fields[usize::from(field)], self.read(source, token, wme));
                match relation {
                    Relation::Equal => own == other,
                    Relation::NotEqual => own != other,
                    _ => relation.holds(own, other, symbols),
                }
            }
            Check::OneOf(field, ref values) => values.contains(&entry.fields[usize::from(field)]),
            Check::IsState => entry.depth != 0,
        })
    }

    /// The dummies stand in for a missing parent or element, and keep lists like any other.
    #[inline(always)]
    fn attach(&mut self, parent: TokenId, node: NodeId, wme: WmeId, role: Role) -> TokenId {
        self.effort += 1;
        let token = self.tokens.recycle();
        let (above, entry) = (&mut self.tokens[parent], &mut self.entries[wme]);
        let sibling = std::mem::replace(&mut above.children, token);
        let cousin = std::mem::replace(&mut entry.tokens, token);
        let depth = above.depth.max(entry.depth);
        let record = &mut self.tokens[token];
        (record.parent, record.wme, record.node) = (parent, wme, node);
        (record.children, record.role, record.depth) = (TokenId::default(), role, depth);
        self.tokens.link(sibling, token, |token| &mut token.siblings);
        self.tokens.link(cousin, token, |token| &mut token.of_wme);
        token
    }

    pub fn hold(&mut self, parent: TokenId, wme: WmeId) -> TokenId {
        self.attach(parent, NodeId::default(), wme, Role::Held)
    }

    #[inline(always)]
    pub fn spawn(&mut self, parent: TokenId, node: NodeId, wme: WmeId) -> TokenId {
        let token = self.attach(parent, node, wme, Role::New);
        self.work.push(token);
        token
    }

    #[inline(always)]
    fn try_branch(
        &mut self,
        network: &Network,
        branch: &Branch,
        token: TokenId,
        wme: WmeId,
        symbols: &Symbols,
    ) {
        let passes = match branch.filter {
            Filter::None => true,
            Filter::Value { same, up, field } => {
                same == (self.entries[wme].fields[VALUE] == self.bound(token, up, field))
            }
            Filter::Other => {
                self.passes(&network.nodes[branch.node].step.entrance.checks, token, wme, symbols)
            }
        };
        if passes {
            self.spawn(token, branch.node, wme);
        }
    }

    /// Takes `token`, which waits at `node`, down each branch that `wme` opens to it.
    #[inline(always)]
    fn join(
        &mut self,
        network: &Network,
        node: &Node,
        token: TokenId,
        wme: WmeId,
        symbols: &Symbols,
    ) {
        self.effort += 1;
        for branch in &node.any {
            self.try_branch(network, branch, token, wme, symbols);
        }
        if !node.constant.is_empty() {
            for branch in node.asking_for(self.entries[wme].fields[VALUE]) {
                self.try_branch(network, branch, token, wme, symbols);
            }
        }
    }

    #[inline]
    fn block(&mut self, gate: TokenId) {
        self.tokens[gate].blockers += 1;
        if self.tokens[gate].open {
            self.work.push(gate);
        }
    }

    #[inline]
    fn unblock(&mut self, gate: TokenId) {
        self.tokens[gate].blockers -= 1;
        if self.tokens[gate].blockers == 0 {
            self.later.push(gate);
        }
    }
}
