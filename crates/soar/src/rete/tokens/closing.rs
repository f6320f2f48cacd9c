//! Taking tokens and their waiters back.

use super::{Role, Token, Tokens, Waiter};
use crate::arena::{Handle, Lists};
use crate::rete::network::Network;
use crate::rete::{JoinId, Lost, NodeId, TokenId, WaiterId};

impl Tokens {
    /// Undoes [`open`](Self::open). `blocked` says that a negation is the cause.
    pub(super) fn close(&mut self, network: &Network, token: TokenId, blocked: bool) {
        while let Some(child) = self.tokens[token].children.some() {
            self.delete(network, child, blocked);
        }
        self.stop_waiting(network, token);
    }

    #[inline]
    fn stop_waiting(&mut self, network: &Network, token: TokenId) {
        let record = &mut self.tokens[token];
        if std::mem::take(&mut record.open) {
            let open = &network.nodes[record.node].open;
            open.set(open.get() - 1);
            let mut waiter = std::mem::take(&mut record.waiters);
            while waiter.is_some() {
                waiter = self.drop_waiter(waiter);
            }
        }
    }

    /// Returns the token's next waiter.
    #[inline]
    fn drop_waiter(&mut self, waiter: WaiterId) -> WaiterId {
        let Waiter { join, bucket, next_of_token, .. } = self.waiters[waiter];
        if let Some(head) = self.waiters.unlink(waiter, |waiter| &mut waiter.in_bucket) {
            let bucket = &mut self.buckets.all[bucket];
            *(if join.is_some() { &mut bucket.joins } else { &mut bucket.negations }) = head;
        }
        self.waiters.release(waiter);
        next_of_token
    }

    /// Deletes `top` and all below it, leaves first.
    pub fn delete(&mut self, network: &Network, top: TokenId, blocked: bool) {
        let mut token = top;
        loop {
            while let Some(child) = self.tokens[token].children.some() {
                token = child;
            }
            self.discard(network, token, blocked);
            let Token { parent, siblings, .. } = self.tokens[token];
            if token == top {
                break;
            }
            // The other children go too, so their links back need no repair.
            self.tokens[parent].children = siblings.next;
            token = parent;
        }
        if let Some(head) = self.tokens.unlink(top, |token| &mut token.siblings) {
            let parent = self.tokens[top].parent;
            self.tokens[parent].children = head;
        }
    }

    /// Takes a token with no children out of every list but its parent's.
    #[inline]
    fn discard(&mut self, network: &Network, token: TokenId, blocked: bool) {
        self.stop_waiting(network, token);
        let Token { wme, node, role, .. } = self.tokens[token];
        match role {
            Role::Plain => {}
            Role::Gate(waiter) => drop(self.drop_waiter(waiter)),
            // The gate may be dead already, but its place is not used again during a deletion.
            Role::Blocks(gate) => self.unblock(gate),
            Role::Fired(inst) => {
                self.lost.push(Lost { inst, fingerprint: blocked.then(|| self.fingerprint(token)) })
            }
            _ => {}
        }

        if wme.is_some()
            && let Some(head) = self.tokens.unlink(token, |token| &mut token.of_wme)
        {
            self.entries[wme].tokens = head;
        }
        if let Some(head) = self.tokens.unlink(token, |token| &mut token.of_node) {
            network.nodes[node].tokens.set(head);
        }
        self.tokens[token].role = Role::Dead;
        self.tokens.release(token);
    }

    pub fn unlink(&mut self, network: &Network, join: JoinId) {
        self.each_open(network, network.joins[join].parent, |this, token| {
            let mut waiter = std::mem::take(&mut this.tokens[token].waiters);
            while waiter.is_some() {
                waiter = if this.waiters[waiter].join == join {
                    this.drop_waiter(waiter)
                } else {
                    let kept = std::mem::replace(&mut this.tokens[token].waiters, waiter);
                    std::mem::replace(&mut this.waiters[waiter].next_of_token, kept)
                };
            }
        });
    }

    pub fn empty(&mut self, network: &Network, node: NodeId) {
        while let Some(token) = network.nodes[node].tokens.get().some() {
            self.delete(network, token, false);
        }
    }
}
