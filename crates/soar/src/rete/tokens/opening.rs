//! Carrying tokens down the network.

use super::{Role, Token, Tokens, Waiter};
use crate::arena::{Handle, Lists};
use crate::limits;
use crate::memory::WmeId;
use crate::rete::buckets::{ANY, PROPOSED};
use crate::rete::compile::{Lookup, Step};
use crate::rete::network::{Branch, Network};
use crate::rete::{BucketId, JoinId, Match, NodeId, TokenId};
use crate::rule::VALUE;
use crate::stop::Overrun;
use crate::symbols::{Id, Symbols, Value};
use polya_base::Budget;

impl Tokens {
    #[inline]
    pub fn settle(
        &mut self,
        network: &mut Network,
        symbols: &Symbols,
        budget: &Budget,
    ) -> Result<(), Overrun> {
        let mut next_check = self.effort + (1 << 16);
        while let Some(token) = self.work.pop().or_else(|| self.later.pop()) {
            let Token { role, open, blockers, .. } = self.tokens[token];
            if role != Role::Dead && open != (blockers == 0) {
                if open {
                    self.close(network, token, true)
                } else {
                    self.open(network, token, symbols)
                }
            }
            if self.effort >= next_check {
                next_check = self.effort + (1 << 16);
                budget.check()?;
                budget.afford(
                    self.tokens.len() * size_of::<Token>()
                        + self.waiters.len() * size_of::<Waiter>(),
                )?;
                if self.tokens.len().max(self.waiters.len()) > limits::PARTIAL_MATCHES {
                    return Err(Overrun::Matches);
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn open(&mut self, network: &mut Network, token: TokenId, symbols: &Symbols) {
        self.tokens[token].open = true;
        let node = self.tokens[token].node;
        // Looking for idle joins pays only where there are several.
        if network.nodes[node].joins.len() > 3 && network.nodes[node].open.get() == 0 {
            network.unlink_idle(node);
        }
        let node = &network.nodes[node];
        node.open.set(node.open.get() + 1);
        for &join in &node.joins {
            self.wait(network, token, join, symbols);
        }
        for &gate in &node.gates {
            self.enter(network, token, gate, symbols);
        }
    }

    /// The bucket that `lookup` names for `token`; none if the identifier is a constant.
    #[inline(always)]
    fn locate(&mut self, lookup: Lookup, token: TokenId) -> Option<(Id, Value, BucketId)> {
        let id = match lookup.id {
            Some(source) => self.read(source, token, WmeId::default()).id()?,
            None => {
                self.unconnected = true;
                Id::default()
            }
        };
        let key = self.read(lookup.key, token, WmeId::default());
        Some((id, key, self.bucket(id, key)))
    }

    /// Visits what a new waiter in this bucket has missed.
    #[inline]
    fn each_element(
        &mut self,
        lookup: Lookup,
        place: (Id, Value, BucketId),
        mut visit: impl FnMut(&mut Self, WmeId),
    ) {
        let (id, key, bucket) = place;
        if lookup.id.is_some() && key != ANY {
            let mut wme = self.buckets.all[bucket].elements;
            while wme.is_some() {
                visit(self, wme);
                wme = self.entries[wme].in_bucket.next;
            }
            return;
        }
        let mut found = std::mem::take(&mut self.found);
        if lookup.id.is_some() {
            let heads = self.buckets.ordinary(id).map(|bucket| self.buckets.all[bucket].elements);
            found.extend(
                heads.flat_map(|head| self.entries.list(head, |entry| entry.in_bucket.next)),
            );
        } else {
            let live = self.entries.places().filter(|(_, e)| e.element.timetag != 0);
            found.extend(
                live.filter(|(_, e)| e.element.acceptable == (key == PROPOSED)).map(|(wme, _)| wme),
            );
        }
        found.drain(..).for_each(|wme| visit(self, wme));
        self.found = found;
    }

    #[inline]
    fn wait(&mut self, network: &Network, token: TokenId, join: JoinId, symbols: &Symbols) {
        let lookup = network.joins[join].lookup;
        let Some(place @ (_, _, bucket)) = self.locate(lookup, token) else { return };
        self.effort += 1;
        let next_of_token = self.tokens[token].waiters;
        let waiter =
            self.waiters.insert(Waiter { token, join, bucket, next_of_token, ..Waiter::default() });
        self.tokens[token].waiters = waiter;
        let head = std::mem::replace(&mut self.buckets.all[bucket].joins, waiter);
        self.waiters.link(head, waiter, |waiter| &mut waiter.in_bucket);
        self.each_element(lookup, place, |this, wme| this.join(network, join, token, wme, symbols));
    }

    /// Takes `parent` to a child that is not a join.
    fn enter(&mut self, network: &Network, parent: TokenId, node: NodeId, symbols: &Symbols) {
        let token = self.attach(network, parent, node, WmeId::default());
        let step = &network.nodes[node].step;
        self.tokens[token].role = match *step {
            Step::Absent { lookup, .. } => self.guard(lookup, step, token, symbols),
            Step::NotAll(_) => {
                // The probe is on top of the stack, so the gate is looked at after all its branch.
                self.work.push(token);
                let probe =
                    self.spawn(network, parent, network.nodes[node].branch.0, WmeId::default());
                self.tokens[probe].role = Role::Probe(token);
                Role::Plain
            }
            Step::Block(up) => {
                let Role::Probe(gate) = self.role(self.ancestor(parent, up)) else {
                    unreachable!("a negation's branch starts at its probe")
                };
                self.block(gate);
                Role::Blocks(gate)
            }
            Step::Match(rule) => {
                self.stamp = self.stamp.wrapping_add(1);
                let Token { level, tests_operator, .. } = self.tokens[token];
                self.matched.push(Match { token, stamp: self.stamp, rule, level, tests_operator });
                Role::Pending(self.stamp)
            }
            Step::Watch(inst) => Role::Fired(inst),
            Step::Start | Step::Join { .. } => unreachable!("not a gate"),
        };
    }

    /// Counts what blocks a new gate, and leaves a waiter to keep the count.
    fn guard(&mut self, lookup: Lookup, step: &Step, gate: TokenId, symbols: &Symbols) -> Role {
        let parent = self.tokens[gate].parent;
        self.work.push(gate);
        let Some(place @ (_, _, bucket)) = self.locate(lookup, parent) else { return Role::Plain };
        let waiter = self.waiters.insert(Waiter { token: gate, bucket, ..Waiter::default() });
        let head = std::mem::replace(&mut self.buckets.all[bucket].negations, waiter);
        self.waiters.link(head, waiter, |waiter| &mut waiter.in_bucket);
        self.each_element(lookup, place, |this, wme| {
            this.tokens[gate].blockers += u32::from(this.passes(step, parent, wme, symbols));
        });
        Role::Gate(waiter)
    }

    #[inline]
    pub(super) fn each_open(
        &mut self,
        network: &Network,
        node: NodeId,
        mut visit: impl FnMut(&mut Self, TokenId),
    ) {
        let mut token = network.nodes[node].tokens.get();
        while token.is_some() {
            if self.tokens[token].open {
                visit(self, token);
            }
            token = self.tokens[token].of_node.next;
        }
    }

    /// Makes the tokens above a join that was new or unlinked wait for it.
    pub fn link(&mut self, network: &Network, join: JoinId, symbols: &Symbols) {
        self.each_open(network, network.joins[join].parent, |this, token| {
            this.wait(network, token, join, symbols)
        });
    }

    pub fn fill_gate(
        &mut self,
        network: &Network,
        parent: NodeId,
        gate: NodeId,
        symbols: &Symbols,
    ) {
        self.each_open(network, parent, |this, token| this.enter(network, token, gate, symbols));
    }

    pub fn fill_branch(
        &mut self,
        network: &Network,
        join: JoinId,
        branch: Branch,
        symbols: &Symbols,
    ) {
        let lookup = network.joins[join].lookup;
        self.each_open(network, network.joins[join].parent, |this, token| {
            let Some(place) = this.locate(lookup, token) else { return };
            this.each_element(lookup, place, |this, wme| {
                if [Value::NONE, this.element(wme).fields[VALUE]].contains(&branch.value) {
                    this.try_branch(network, &branch, token, wme, symbols);
                }
            });
        });
    }
}
