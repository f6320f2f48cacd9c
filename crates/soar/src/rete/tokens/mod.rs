//! Partial matches, and how they are made and unmade.
//!
//! Tokens form a tree. A negation has a token for each token of its parent, a *gate*, which counts
//! what blocks it and is open only while nothing does.

mod closing;
mod elements;
mod opening;

use super::buckets::Buckets;
use super::compile::{Check, Source, Step};
use super::network::{Branch, Filter, Network};
use super::{BucketId, Element, JoinId, Lost, Match, NodeId, TokenId, WaiterId};
use crate::arena::{Arena, Handle, Links, Lists, Table};
use crate::memory::{InstId, WmeId};
use crate::rule::{ATTR, Relation, VALUE};
use crate::symbols::{Id, Symbols, Value, known};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Dead,
    Plain,
    /// The gate of a simple negation, with the waiter that counts its blockers.
    Gate(WaiterId),
    /// The top of the branch that tries to block this gate.
    Probe(TokenId),
    Blocks(TokenId),
    Pending(u32),
    Fired(InstId),
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Token {
    parent: TokenId,
    wme: WmeId,
    /// The value of the element, which is where nearly every variable is bound.
    value: Value,
    node: NodeId,
    children: TokenId,
    siblings: Links<TokenId>,
    of_wme: Links<TokenId>,
    of_node: Links<TokenId>,
    waiters: WaiterId,
    role: Role,
    blockers: u32,
    level: u16,
    tests_operator: bool,
    open: bool,
}

#[derive(Clone, Copy, Default)]
struct Waiter {
    token: TokenId,
    /// None for a gate's waiter.
    join: JoinId,
    bucket: BucketId,
    in_bucket: Links<WaiterId>,
    next_of_token: WaiterId,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    element: Element,
    /// None while the element is unfiled.
    bucket: BucketId,
    in_bucket: Links<WmeId>,
    tokens: TokenId,
}

#[derive(Default)]
pub struct Tokens {
    tokens: Arena<TokenId, Token>,
    waiters: Arena<WaiterId, Waiter>,
    entries: Table<WmeId, Entry>,
    buckets: Buckets,
    /// Whether a condition has ever had to read all of memory.
    unconnected: bool,
    /// Tokens that may have to open or close. Looking at one twice, or at a dead one, is harmless.
    work: Vec<TokenId>,
    /// Gates that may open. They wait for the rest, which may block them again.
    later: Vec<TokenId>,
    found: Vec<WmeId>,
    stamp: u32,
    pub matched: Vec<Match>,
    pub lost: Vec<Lost>,
    pub effort: u64,
}

impl Tokens {
    pub fn element(&self, wme: WmeId) -> &Element {
        &self.entries[wme].element
    }

    #[inline]
    pub fn role(&self, token: TokenId) -> Role {
        self.tokens[token].role
    }

    pub fn set_role(&mut self, token: TokenId, role: Role) {
        self.tokens[token].role = role;
    }

    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.work.is_empty()
            && self.later.is_empty()
            && self.lost.is_empty()
            && self.matched.is_empty()
    }

    pub fn forget(&mut self, id: Id) {
        self.buckets.forget(id);
    }

    fn matched_elements(&self, token: TokenId) -> impl Iterator<Item = WmeId> {
        let wmes =
            self.tokens.list(token, |token| token.parent).map(|token| self.tokens[token].wme);
        wmes.filter(|&wme| wme.is_some() && self.entries[wme].element.timetag != 0)
    }

    #[inline]
    pub fn elements(&self, token: TokenId, into: &mut Vec<WmeId>) {
        into.clear();
        self.matched_elements(token).for_each(|wme| into.push(wme));
        into.reverse();
    }

    /// The tokens of a node, from its first.
    pub fn at(&self, first: TokenId) -> impl Iterator<Item = TokenId> {
        self.tokens.list(first, |token| token.of_node.next)
    }

    pub fn fingerprint(&self, token: TokenId) -> u64 {
        let start = self.tokens[token].node.position() as u64;
        self.matched_elements(token)
            .fold(start, |hash, wme| crate::rule::mix(hash, self.element(wme).timetag))
    }

    #[inline(always)]
    fn ancestor(&self, token: TokenId, up: u16) -> TokenId {
        (0..u32::from(up)).fold(token, |token, _| self.tokens[token].parent)
    }

    #[inline(always)]
    fn read(&self, source: Source, token: TokenId, own: WmeId) -> Value {
        let (wme, field) = match source {
            Source::Const(value) => return value,
            Source::Token { up, field: 2 } => return self.tokens[self.ancestor(token, up)].value,
            Source::Token { up, field } => (self.tokens[self.ancestor(token, up)].wme, field),
            Source::Own(field) => (own, field),
        };
        self.element(wme).fields[usize::from(field)]
    }

    #[inline]
    fn passes(&self, step: &Step, token: TokenId, wme: WmeId, symbols: &Symbols) -> bool {
        let (Step::Join { checks, .. } | Step::Absent { checks, .. }) = step else { return true };
        let element = self.element(wme);
        checks.iter().all(|check| match check {
            Check::Compare(field, Relation::Equal, source) => {
                element.fields[usize::from(*field)] == self.read(*source, token, wme)
            }
            Check::Compare(field, relation, source) => relation.holds(
                element.fields[usize::from(*field)],
                self.read(*source, token, wme),
                symbols,
            ),
            Check::OneOf(field, values) => values.contains(&element.fields[usize::from(*field)]),
            Check::IsState => element.level != 0,
        })
    }

    /// A token that nothing is matched below.
    #[inline]
    fn attach(&mut self, network: &Network, parent: TokenId, node: NodeId, wme: WmeId) -> TokenId {
        self.effort += 1;
        let Token { mut level, mut tests_operator, children, .. } = self.tokens[parent];
        let entry = &mut self.entries[wme];
        if entry.element.level >= level && entry.element.level != 0 {
            let selects =
                entry.element.fields[ATTR] == known::OPERATOR && !entry.element.acceptable;
            tests_operator = selects || tests_operator && entry.element.level == level;
            level = entry.element.level;
        }
        let role = Role::Plain;
        let token = self.tokens.insert(Token {
            parent,
            wme,
            value: entry.element.fields[VALUE],
            node,
            role,
            level,
            tests_operator,
            ..Token::default()
        });
        if parent.is_some() {
            self.tokens.link(children, token, |token| &mut token.siblings);
            self.tokens[parent].children = token;
        }
        if wme.is_some() {
            self.tokens.link(std::mem::replace(&mut entry.tokens, token), token, |token| {
                &mut token.of_wme
            });
        }
        self.tokens
            .link(network.nodes[node].tokens.replace(token), token, |token| &mut token.of_node);
        token
    }

    pub fn hold(&mut self, network: &Network, parent: TokenId, wme: WmeId) -> TokenId {
        self.attach(network, parent, network.inert, wme)
    }

    #[inline]
    pub fn spawn(
        &mut self,
        network: &Network,
        parent: TokenId,
        node: NodeId,
        wme: WmeId,
    ) -> TokenId {
        let token = self.attach(network, parent, node, wme);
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
            Filter::SameValue(up) => {
                self.element(wme).fields[VALUE] == self.tokens[self.ancestor(token, up)].value
            }
            Filter::Other => self.passes(&network.nodes[branch.node].step, token, wme, symbols),
        };
        if passes {
            self.spawn(network, token, branch.node, wme);
        }
    }

    #[inline(always)]
    fn join(
        &mut self,
        network: &Network,
        join: JoinId,
        token: TokenId,
        wme: WmeId,
        symbols: &Symbols,
    ) {
        let [any, constant] = network.joins[join].branches(self.element(wme).fields[VALUE]);
        for branch in any {
            self.try_branch(network, branch, token, wme, symbols);
        }
        for branch in constant {
            self.try_branch(network, branch, token, wme, symbols);
        }
    }

    fn block(&mut self, gate: TokenId) {
        self.tokens[gate].blockers += 1;
        if self.tokens[gate].open {
            self.work.push(gate);
        }
    }

    fn unblock(&mut self, gate: TokenId) {
        self.tokens[gate].blockers -= 1;
        if self.tokens[gate].blockers == 0 {
            self.later.push(gate);
        }
    }
}
