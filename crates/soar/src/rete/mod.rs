//! The matcher: changes to working memory in, changes to the match set out.
//!
//! It is a Rete whose alpha network has been folded into one hash table. Every condition of a Soar
//! rule names an identifier that is already bound, so elements are filed by identifier and attribute,
//! and a token *waits* in the same table, under the key that its next condition reads. A partial match
//! that rules continue in several ways has a token for each.
//!
//! - A new element meets only the tokens that wait for its very identifier and attribute. No join is
//!   ever activated from the right in vain, which is all that right unlinking achieves.
//! - Conditions that differ only in a constant value share one join, which picks the branch by binary
//!   search. A thousand chunks for a thousand values cost one token.
//! - A join on an attribute that no element has is unlinked from its parent (left unlinking).
//!
//! Work is lazy. Adding and removing elements only creates and deletes tokens; [`Rete::settle`] then
//! carries the new ones down the network, with a stack and no recursion. The one invariant: a token
//! that waits has seen every element under its key.

mod compile;
mod network;
#[cfg(test)]
mod tests;
mod tokens;
mod unlinking;

use polya_base::Budget;

use crate::arena::{Handle, handles};
use crate::memory::{InstId, WmeId};
use crate::rule::{ATTR, Condition, RuleId};
use crate::stop::Overrun;
use crate::symbols::{Id, Symbols, Value};
use compile::{Task, compile};
use network::Network;
use tokens::{Role, Tokens};

handles!(NodeId, TokenId);

/// The attribute under which acceptable preferences are filed.
const PROPOSED: Value = Value::reserved(1);
/// The attribute under which tokens wait for any attribute.
const ANY: Value = Value::reserved(2);
/// The attribute of the elements that name the states.
const STATES: Value = Value::reserved(3);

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
        Self { fields: [Value::NONE, STATES, state.into()], acceptable: false, level, timetag: 0 }
    }

    /// The attribute that it is filed under.
    #[inline]
    fn heading(&self) -> Value {
        if self.acceptable { PROPOSED } else { self.fields[ATTR] }
    }
}

/// A complete match that has not fired.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    token: TokenId,
    stamp: u32,
    pub rule: RuleId,
    /// How many positive conditions the rule has.
    size: u16,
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
    /// The last of its private nodes, if it has negations.
    last: NodeId,
}

pub struct Rete {
    network: Network,
    tokens: Tokens,
}

impl Default for Rete {
    fn default() -> Self {
        let network = Network::default();
        Self { tokens: Tokens::new(network.root), network }
    }
}

impl Rete {
    #[inline]
    pub fn add(&mut self, wme: WmeId, element: &Element, symbols: &Symbols) {
        self.network.count_in(element.heading(), &mut self.tokens, symbols);
        self.tokens.add(&self.network, wme, element, symbols);
    }

    #[inline]
    pub fn remove(&mut self, wme: WmeId, symbols: &Symbols) {
        let heading = self.tokens.remove(&self.network, wme, symbols);
        self.network.count_out(heading);
    }

    /// What the partial matches take.
    pub fn bytes(&self) -> usize {
        self.tokens.bytes()
    }

    /// Fails if matching has gone beyond a limit.
    pub fn check(&self, budget: &Budget) -> Result<(), Overrun> {
        self.tokens.check(budget)
    }

    /// Checks only if the [`effort`](Self::effort) has grown much `since`, so that no ordinary wave
    /// is ever left half matched.
    #[inline]
    pub fn check_period(&self, since: &mut u64, budget: &Budget) -> Result<(), Overrun> {
        self.tokens.check_period(since, budget)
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
        let size = conditions.iter().filter_map(Condition::positive).count() as u16;
        let steps = compile(conditions, Task::Match(rule, size));
        self.network.share(steps, &mut self.tokens, symbols)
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
    ) -> Watch {
        let anchor = self.tokens.hold(TokenId::default(), WmeId::default());
        let end = wmes.fold(anchor, |parent, wme| self.tokens.hold(parent, wme));
        if negations.is_empty() {
            self.tokens.set_role(end, Role::Fired(inst));
            return Watch { anchor, last: NodeId::default() };
        }
        let [first, last] = self.network.chain(compile(negations, Task::Watch(inst)));
        self.tokens.spawn(end, first, WmeId::default());
        Watch { anchor, last }
    }

    /// Whether the negations of a watch hold, and its elements too if it has any negation.
    pub fn holds(&self, watch: Watch) -> bool {
        watch.last.is_none()
            || matches!(self.tokens.role(self.tokens.newest_leaf(watch.anchor)), Role::Fired(_))
    }

    pub fn unwatch(&mut self, watch: Watch) {
        let reported = self.tokens.lost.len();
        self.tokens.delete(watch.anchor, false);
        self.tokens.lost.truncate(reported);
        self.network.release_chain(watch.last);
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
        matches!(self.tokens.role(found.token), Role::Pending(stamp) if stamp == found.stamp)
    }

    pub fn set_fired(&mut self, found: Match, inst: InstId) {
        self.tokens.set_role(found.token, Role::Fired(inst));
    }

    /// The element that each positive condition matched.
    #[inline]
    pub fn elements(&self, found: Match, into: &mut Vec<WmeId>) {
        into.resize(usize::from(found.size), WmeId::default());
        self.tokens.elements(found.token, into);
    }

    /// A hash of the rule and the elements of a match.
    pub fn fingerprint(&self, found: Match) -> u64 {
        self.tokens.fingerprint(found.token)
    }

    /// Tokens made and elements tested so far: a measure of work that needs no clock.
    pub fn effort(&self) -> u64 {
        self.tokens.effort
    }
}
