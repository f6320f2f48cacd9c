//! Carrying tokens down the network.

use polya_base::Budget;

use super::{Bucket, Role, Token, Tokens};
use crate::arena::{Handle, Lists};
use crate::memory::WmeId;
use crate::rete::compile::{Lookup, Scope, Task};
use crate::rete::network::{Branch, Network, Node};
use crate::rete::{Match, NodeId, PROPOSED, TokenId};
use crate::rule::VALUE;
use crate::stop::Overrun;
use crate::symbols::{Symbols, Value};

impl Tokens {
    #[inline(never)]
    pub fn settle(
        &mut self,
        network: &mut Network,
        symbols: &Symbols,
        budget: &Budget,
    ) -> Result<(), Overrun> {
        let mut since = self.effort;
        while let Some(token) = self.work.pop().or_else(|| self.later.pop()) {
            let Token { role, node, .. } = self.tokens[token];
            match role {
                Role::New => self.start(network, token, node, symbols),
                Role::Absent | Role::Gate => self.review(&network.nodes[node], token),
                _ => {}
            }
            self.check_period(&mut since, budget)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn start(&mut self, network: &mut Network, token: TokenId, id: NodeId, symbols: &Symbols) {
        let node = &network.nodes[id];
        match node.step.task {
            Task::Join(ref lookup) => {
                let first = self.wait(lookup, token, Role::Join, |bucket| &mut bucket.joins);
                let effort = self.effort;
                self.each_element(lookup.scope, self.tokens[token].key, first, |this, wme| {
                    this.join(network, node, token, wme, symbols);
                });
                if self.effort == effort {
                    network.miss(id, self);
                }
            }
            Task::Absent(ref lookup, ref checks) => {
                let first = self.wait(lookup, token, Role::Absent, |bucket| &mut bucket.negations);
                let mut blockers = 0;
                self.each_element(lookup.scope, self.tokens[token].key, first, |this, wme| {
                    this.effort += 1;
                    blockers += u32::from(this.passes(checks, token, wme, symbols));
                });
                (self.tokens[token].blockers, self.tokens[token].open) = (blockers, false);
                if blockers == 0 {
                    self.open(node, token);
                }
            }
            Task::Pass | Task::NotAll(_) => {
                let gate = &mut self.tokens[token];
                (gate.role, gate.blockers, gate.open) = (Role::Gate, 0, false);
                // The probe goes on top of the stack, so the gate is looked at after all of it.
                self.work.push(token);
                if let Some(probe) = node.probe[0].some() {
                    self.spawn(token, probe, WmeId::default());
                }
            }
            Task::Block(up) => {
                let gate = self.ancestor(token, up);
                self.set_role(token, Role::Blocks(gate));
                self.block(gate);
            }
            Task::Match(rule, size) => {
                self.stamp = self.stamp.wrapping_add(1);
                let (stamp, depth) = (self.stamp, self.tokens[token].depth);
                let (level, tests_operator) = (depth / 2, depth % 2 == 1);
                self.matched.push(Match { token, stamp, rule, size, level, tests_operator });
                self.set_role(token, Role::Pending(stamp));
            }
            Task::Watch(inst) => self.set_role(token, Role::Fired(inst)),
        }
    }

    /// Opens or closes a gate, if its count calls for that.
    #[inline]
    fn review(&mut self, node: &Node, gate: TokenId) {
        match (self.tokens[gate].open, self.tokens[gate].blockers) {
            (false, 0) => self.open(node, gate),
            (true, 1..) => self.close(gate),
            _ => {}
        }
    }

    #[inline(always)]
    fn open(&mut self, node: &Node, gate: TokenId) {
        self.tokens[gate].open = true;
        for branch in &node.any {
            self.spawn(gate, branch.node, WmeId::default());
        }
    }

    /// Files `token` under the key that `lookup` gives it. Returns the bucket's first element.
    #[inline(always)]
    fn wait(
        &mut self,
        lookup: &Lookup,
        token: TokenId,
        role: Role,
        list: impl Fn(&mut Bucket) -> &mut TokenId,
    ) -> WmeId {
        let id = self.read(lookup.id, token, WmeId::default());
        let key = id.pair(self.read(lookup.attr, token, WmeId::default()));
        (self.tokens[token].key, self.tokens[token].role) = (key, role);
        let bucket = &mut self.buckets[key];
        let head = std::mem::replace(list(bucket), token);
        self.tokens.link(head, token, |token| &mut token.in_bucket);
        bucket.elements
    }

    /// Visits all that a token with `key` waits for. `first` is the first element of its bucket.
    #[inline(always)]
    fn each_element(
        &mut self,
        scope: Scope,
        key: u64,
        first: WmeId,
        mut visit: impl FnMut(&mut Self, WmeId),
    ) {
        let narrow = scope == Scope::Attribute;
        let mut wme = if narrow { first } else { self.first_of_many(scope, key) };
        while wme.is_some() {
            let entry = &self.entries[wme];
            let (fits, next) = match narrow {
                true => (entry.key == key, entry.in_bucket.next),
                false => self.among_many(scope, key, wme),
            };
            if fits {
                visit(self, wme);
            }
            wme = next;
        }
    }

    fn first_of_many(&mut self, scope: Scope, key: u64) -> WmeId {
        if !self.wild {
            self.go_wild();
        }
        self.unconnected |= scope == Scope::Memory;
        match Value::unpair(key)[0].id() {
            _ if scope == Scope::Memory => self.entries.after(WmeId::default()),
            Some(id) => *self.objects.reach(id),
            None => WmeId::default(),
        }
    }

    /// Whether a token that waits for any attribute takes `wme`; and the element to try next.
    #[inline(never)]
    fn among_many(&self, scope: Scope, key: u64, wme: WmeId) -> (bool, WmeId) {
        let entry = &self.entries[wme];
        let proposed = |key| Value::unpair(key)[1] == PROPOSED;
        let next = if scope == Scope::Object { entry.of_id.next } else { self.entries.after(wme) };
        (entry.timetag != 0 && proposed(entry.key) == proposed(key), next)
    }

    /// Takes the tokens of `parent` down a branch that is new, or was unlinked.
    pub fn fill(&mut self, network: &Network, parent: NodeId, branch: &Branch, symbols: &Symbols) {
        for token in self.at(network, parent) {
            let Token { role, key, open, .. } = self.tokens[token];
            match (role, &network.nodes[parent].step.task) {
                (Role::Join, Task::Join(lookup)) => {
                    self.each_element(
                        lookup.scope,
                        key,
                        self.buckets[key].elements,
                        |this, wme| {
                            if [Value::NONE, this.entries[wme].fields[VALUE]]
                                .contains(&branch.value)
                            {
                                this.try_branch(network, branch, token, wme, symbols);
                            }
                        },
                    );
                }
                (Role::Absent | Role::Gate, _) if open => {
                    self.spawn(token, branch.node, WmeId::default());
                }
                _ => {}
            }
        }
    }
}
