//! The matcher: changes to working memory in, changes to the match set out.
//!
//! It is a Rete whose alpha network has been folded into its hash tables. Every condition of a Soar
//! rule names an identifier that is already bound, so elements are filed in *buckets* by identifier
//! and attribute, and a token leaves a *waiter* in the bucket that each next condition reads.
//!
//! - A new element meets only the tokens that wait for its very identifier and attribute. No join is
//!   ever activated from the right in vain, which is all that right unlinking achieves.
//! - Conditions that differ only in a constant value share one [`Join`](network::Join), which picks
//!   the branch by binary search. A thousand chunks for a thousand values cost one waiter.
//! - A join on an attribute that no element has is unlinked from its parent (left unlinking).
//!
//! Work is lazy. Adding and removing elements only creates and deletes tokens; [`Rete::settle`] then
//! carries the new ones down the network, with a stack and no recursion. The one invariant: an *open*
//! token's waiters have seen every element of their buckets.

mod buckets;
mod compile;
mod network;
#[cfg(test)]
mod tests;
mod tokens;

use polya_base::Budget;

use crate::arena::{Handle, handles};
use crate::memory::{InstId, WmeId};
use crate::rule::{Condition, RuleId};
use crate::stop::Overrun;
use crate::symbols::{Id, Symbols, Value};
use compile::{Step, compile};
use network::Network;
use tokens::{Role, Tokens};

handles!(NodeId, JoinId, TokenId, WaiterId, BucketId);

/// A working-memory element as the matcher sees it.
#[derive(Clone, Copy, Default)]
pub struct Element {
    pub fields: [Value; 3],
    pub acceptable: bool,
    /// The level of the state that is its identifier; 0 if that is no state.
    pub level: u16,
    pub timetag: u64,
}

impl Element {
    /// Says that `state` is a state. Matching starts from these.
    pub fn state(state: Id, level: u16) -> Self {
        Self {
            fields: [Value::NONE, buckets::STATES, state.into()],
            acceptable: false,
            level,
            timetag: 0,
        }
    }
}

/// A complete match that has not fired.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    token: TokenId,
    stamp: u32,
    pub rule: RuleId,
    /// The deepest state that it tests.
    pub level: u16,
    /// Whether it tests that state's selected operator.
    pub tests_operator: bool,
}

/// A match that had fired, and no longer holds.
#[derive(Clone, Copy, Debug)]
pub struct Lost {
    pub inst: InstId,
    /// If only a negation ended it, it may come back, with this [`Rete::fingerprint`].
    pub fingerprint: Option<u64>,
}

/// Holds a justification to its conditions.
#[derive(Clone, Copy, Default)]
pub struct Watch {
    anchor: TokenId,
    /// The end of its private nodes, if it has negations.
    last: NodeId,
}

pub struct Rete {
    network: Network,
    tokens: Tokens,
}

impl Default for Rete {
    fn default() -> Self {
        let mut rete = Self { network: Network::default(), tokens: Tokens::default() };
        rete.tokens.spawn(&rete.network, TokenId::default(), rete.network.root, WmeId::default());
        rete
    }
}

impl Rete {
    #[inline]
    pub fn add(&mut self, wme: WmeId, element: Element, symbols: &Symbols) {
        if let Some(attribute) = self.network.count_in(buckets::key(&element)) {
            for join in self.network.relink(attribute) {
                self.tokens.link(&self.network, join, symbols);
            }
        }
        self.tokens.add(&self.network, wme, element, symbols);
    }

    #[inline]
    pub fn remove(&mut self, wme: WmeId, symbols: &Symbols) {
        self.network.count_out(buckets::key(self.tokens.element(wme)));
        self.tokens.remove(&self.network, wme, symbols);
    }

    /// Whether there is nothing to settle or to take.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.tokens.is_quiet()
    }

    /// Brings the match set up to date. After an error it can be called again, and goes on.
    #[inline]
    pub fn settle(&mut self, symbols: &Symbols, budget: &Budget) -> Result<(), Overrun> {
        self.tokens.settle(&mut self.network, symbols, budget)
    }

    /// `conditions` are in normal form. The rule's matches appear at the next settling.
    pub fn add_rule(
        &mut self,
        rule: RuleId,
        conditions: &[Condition],
        symbols: &Symbols,
    ) -> NodeId {
        let mut steps = compile(conditions);
        steps.push(Step::Match(rule));
        self.network.extend(self.network.root, steps, &mut self.tokens, symbols)
    }

    pub fn remove_rule(&mut self, node: NodeId) {
        self.network.prune(node, &mut self.tokens);
    }

    /// Reports `inst` as lost once one of `wmes` goes or one of `negations` fails. The negations
    /// have no variables but their own. Settle, then ask whether the watch [`holds`](Self::holds).
    pub fn watch(
        &mut self,
        inst: InstId,
        wmes: impl Iterator<Item = WmeId>,
        negations: &[Condition],
        symbols: &Symbols,
    ) -> Watch {
        let anchor = self.tokens.hold(&self.network, TokenId::default(), WmeId::default());
        let end = wmes.fold(anchor, |parent, wme| self.tokens.hold(&self.network, parent, wme));
        if negations.is_empty() {
            self.tokens.set_role(end, Role::Fired(inst));
            return Watch { anchor, last: NodeId::default() };
        }
        let root = self.network.private_root();
        let mut steps = compile(negations);
        steps.push(Step::Watch(inst));
        let last = self.network.extend(root, steps, &mut self.tokens, symbols);
        self.tokens.spawn(&self.network, end, root, WmeId::default());
        Watch { anchor, last }
    }

    /// Whether the negations of a watch hold, and its elements too if it has any negation.
    pub fn holds(&self, watch: Watch) -> bool {
        watch.last.is_none() || self.network.nodes[watch.last].tokens.get().is_some()
    }

    pub fn unwatch(&mut self, watch: Watch) {
        let reported = self.tokens.lost.len();
        self.tokens.delete(&self.network, watch.anchor, false);
        self.tokens.lost.truncate(reported);
        if watch.last.is_some() {
            self.network.prune(watch.last, &mut self.tokens);
        }
    }

    /// Matches made since the last call, some of which may be gone again. `into` must be empty.
    pub fn take_matches(&mut self, into: &mut Vec<Match>) {
        std::mem::swap(into, &mut self.tokens.matched);
    }

    pub fn take_lost(&mut self, into: &mut Vec<Lost>) {
        std::mem::swap(into, &mut self.tokens.lost);
    }

    /// Whether `found` still holds, and has not fired.
    #[inline]
    pub fn is_pending(&self, found: Match) -> bool {
        self.tokens.role(found.token) == Role::Pending(found.stamp)
    }

    pub fn set_fired(&mut self, found: Match, inst: InstId) {
        self.tokens.set_role(found.token, Role::Fired(inst));
    }

    /// The element that each positive condition matched.
    #[inline]
    pub fn elements(&self, found: Match, into: &mut Vec<WmeId>) {
        self.tokens.elements(found.token, into);
    }

    /// The elements that `inst`, a firing of the rule at `node`, matched; none if it no longer does.
    #[allow(dead_code)]
    pub fn elements_of_firing(&self, node: NodeId, inst: InstId) -> Vec<WmeId> {
        let mut wmes = Vec::new();
        let mut tokens = self.tokens.at(self.network.nodes[node].tokens.get());
        if let Some(token) = tokens.find(|&token| self.tokens.role(token) == Role::Fired(inst)) {
            self.tokens.elements(token, &mut wmes);
        }
        wmes
    }

    /// A hash of the rule and the elements of a match.
    pub fn fingerprint(&self, found: Match) -> u64 {
        self.tokens.fingerprint(found.token)
    }

    /// Frees what is kept for an identifier that nothing mentions any more.
    pub fn forget(&mut self, id: Id) {
        self.tokens.forget(id);
    }

    /// Tokens and waiters made so far: a measure of work that needs no clock.
    pub fn effort(&self) -> u64 {
        self.tokens.effort
    }
}
