//! Elements coming and going: filing them, and telling the tokens that wait for them.

use super::{Entry, Token, Tokens, Waiter};
use crate::arena::{Handle, Lists};
use crate::memory::WmeId;
use crate::rete::buckets::{ANY, PROPOSED, key};
use crate::rete::network::Network;
use crate::rete::{BucketId, Element};
use crate::rule::ID;
use crate::symbols::{Id, Symbols, Value};

impl Tokens {
    #[inline(always)]
    pub(super) fn bucket(&mut self, id: Id, key: Value) -> BucketId {
        if self.buckets.unfiled(id).is_some() {
            self.file_all(id);
        }
        self.buckets.find(id, key)
    }

    #[inline(never)]
    fn file_all(&mut self, id: Id) {
        let mut wme = self.buckets.open(id);
        while wme.is_some() {
            let next = self.entries[wme].in_bucket.next;
            self.file(id, wme);
            wme = next;
        }
    }

    #[inline(always)]
    fn file(&mut self, id: Id, wme: WmeId) -> BucketId {
        let bucket = self.buckets.find(id, key(self.element(wme)));
        self.entries[wme].bucket = bucket;
        let head = std::mem::replace(&mut self.buckets.all[bucket].elements, wme);
        self.entries.link(head, wme, |entry| &mut entry.in_bucket);
        bucket
    }

    /// Visits the buckets whose waiters must hear of an element, starting with its own.
    #[inline]
    fn each_listener(
        &mut self,
        id: Id,
        own: BucketId,
        acceptable: bool,
        mut visit: impl FnMut(&mut Self, BucketId),
    ) {
        if own.is_some() {
            visit(self, own);
            if let Some(any) = self.buckets.any(id).some().filter(|_| !acceptable && id.is_some()) {
                visit(self, any);
            }
        }
        if self.unconnected && id.is_some() {
            let all = self.bucket(Id::default(), if acceptable { PROPOSED } else { ANY });
            visit(self, all);
        }
    }

    #[inline]
    pub fn add(&mut self, network: &Network, wme: WmeId, element: Element, symbols: &Symbols) {
        let id = element.fields[ID].id().unwrap_or_default();
        *self.entries.reach(wme) = Entry { element, ..Entry::default() };
        let bucket = if let Some(head) = self.buckets.unfiled(id) {
            self.entries.link(std::mem::replace(head, wme), wme, |entry| &mut entry.in_bucket);
            BucketId::default()
        } else {
            self.file(id, wme)
        };
        self.each_listener(id, bucket, element.acceptable, |this, bucket| {
            let mut waiter = this.buckets.all[bucket].joins;
            while waiter.is_some() {
                let Waiter { token, join, in_bucket, .. } = this.waiters[waiter];
                this.join(network, join, token, wme, symbols);
                waiter = in_bucket.next;
            }
            if this.buckets.all[bucket].negations.is_some() {
                this.count_blocker(network, bucket, wme, true, symbols);
            }
        });
    }

    #[inline]
    pub fn remove(&mut self, network: &Network, wme: WmeId, symbols: &Symbols) {
        while let Some(token) = self.entries[wme].tokens.some() {
            self.delete(network, token, false);
        }
        let Entry { element, bucket, .. } = self.entries[wme];
        let id = element.fields[ID].id().unwrap_or_default();
        if let Some(head) = self.entries.unlink(wme, |entry| &mut entry.in_bucket) {
            *self.buckets.unfiled(id).unwrap_or(&mut WmeId::default()) = head;
            self.buckets.all[bucket].elements = head;
        }
        self.each_listener(id, bucket, element.acceptable, |this, bucket| {
            if this.buckets.all[bucket].negations.is_some() {
                this.count_blocker(network, bucket, wme, false, symbols);
            }
        });
        self.entries[wme].element.timetag = 0;
    }

    #[inline]
    fn count_blocker(
        &mut self,
        network: &Network,
        bucket: BucketId,
        wme: WmeId,
        added: bool,
        symbols: &Symbols,
    ) {
        let mut waiter = self.buckets.all[bucket].negations;
        while waiter.is_some() {
            let gate = self.waiters[waiter].token;
            let Token { node, parent, .. } = self.tokens[gate];
            if self.passes(&network.nodes[node].step, parent, wme, symbols) {
                if added { self.block(gate) } else { self.unblock(gate) }
            }
            waiter = self.waiters[waiter].in_bucket.next;
        }
    }
}
