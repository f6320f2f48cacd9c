//! Elements coming and going: filing them, and telling the tokens that wait for them.

use super::{Bucket, Depth, Entry, Token, Tokens};
use crate::arena::{Handle, Lists};
use crate::memory::WmeId;
use crate::rete::compile::Task;
use crate::rete::network::Network;
use crate::rete::{ANY, Element, PROPOSED, TokenId};
use crate::rule::ID;
use crate::symbols::{Symbols, Value, known};

impl Tokens {
    #[inline]
    pub fn add(&mut self, network: &Network, wme: WmeId, element: &Element, symbols: &Symbols) {
        let count = self.tokens.peak().max(wme.position());
        if self.buckets.is_crowded(count) {
            self.grow_buckets(count);
        }
        let (id, heading) = (element.fields[ID], element.heading());
        let key = id.pair(heading);
        let selects = heading == known::OPERATOR && element.level != 0;
        let entry = self.entries.reach(wme);
        (entry.fields, entry.key, entry.timetag) = (element.fields, key, element.timetag);
        entry.depth = 2 * element.level + Depth::from(selects);
        self.file(wme, key);
        self.announce(network, key, wme, symbols);
        if self.wild && element.timetag != 0 {
            self.list_with_object(wme);
            for key in self.wider_keys(key) {
                self.announce(network, key, wme, symbols);
            }
        }
    }

    #[inline]
    fn list_with_object(&mut self, wme: WmeId) {
        let head = std::mem::replace(self.objects.reach(self.entries[wme].fields[ID].as_id()), wme);
        self.entries.link(head, wme, |entry| &mut entry.of_id);
    }

    /// From now on a token may wait for any attribute.
    #[cold]
    pub(super) fn go_wild(&mut self) {
        self.wild = true;
        let next = |&wme: &WmeId| self.entries.after(wme).some();
        let mut all: Vec<WmeId> = std::iter::successors(Some(WmeId::default()), next).collect();
        all.retain(|&wme| self.entries[wme].timetag != 0);
        all.sort_unstable_by_key(|&wme| self.entries[wme].timetag);
        all.into_iter().for_each(|wme| self.list_with_object(wme));
    }

    /// Returns the attribute that it was filed under.
    #[inline]
    pub fn remove(&mut self, network: &Network, wme: WmeId, symbols: &Symbols) -> Value {
        while let Some(token) = self.entries[wme].tokens.some() {
            self.delete(token, false);
        }
        let key = self.entries[wme].key;
        let [id, heading] = Value::unpair(key);
        if let Some(head) = self.entries.unlink(wme, |entry| &mut entry.in_bucket) {
            self.buckets[key].elements = head;
        }
        self.count_blocker(network, key, wme, false, symbols);
        if self.wild && self.entries[wme].timetag != 0 {
            if let Some(head) = self.entries.unlink(wme, |entry| &mut entry.of_id) {
                self.objects[id.as_id()] = head;
            }
            for key in self.wider_keys(key) {
                self.count_blocker(network, key, wme, false, symbols);
            }
        }
        self.entries[wme].timetag = 0;
        heading
    }

    #[inline(always)]
    fn file(&mut self, wme: WmeId, key: u64) {
        let head = std::mem::replace(&mut self.buckets[key].elements, wme);
        self.entries.link(head, wme, |entry| &mut entry.in_bucket);
    }

    /// The other keys under which tokens may wait for an element with `key`.
    #[inline(always)]
    fn wider_keys(&self, key: u64) -> impl Iterator<Item = u64> + use<> {
        let [id, heading] = Value::unpair(key);
        let proposed = heading == PROPOSED;
        let memory = Value::NONE.pair(if proposed { PROPOSED } else { ANY });
        (!proposed).then(|| id.pair(ANY)).into_iter().chain(self.unconnected.then_some(memory))
    }

    #[inline(always)]
    fn announce(&mut self, network: &Network, key: u64, wme: WmeId, symbols: &Symbols) {
        let mut token = self.buckets[key].joins;
        while token.is_some() {
            let Token { key: wanted, node, in_bucket, .. } = self.tokens[token];
            if wanted == key {
                self.join(network, &network.nodes[node], token, wme, symbols);
            }
            token = in_bucket.next;
        }
        self.count_blocker(network, key, wme, true, symbols);
    }

    #[inline(always)]
    fn count_blocker(
        &mut self,
        network: &Network,
        key: u64,
        wme: WmeId,
        added: bool,
        symbols: &Symbols,
    ) {
        let mut gate = self.buckets[key].negations;
        while gate.is_some() {
            let Token { key: wanted, node, in_bucket, .. } = self.tokens[gate];
            self.effort += u64::from(wanted == key);
            if wanted == key
                && let Task::Absent(_, checks) = &network.nodes[node].step.task
                && (checks.is_empty() || self.passes(checks, gate, wme, symbols))
            {
                if added { self.block(gate) } else { self.unblock(gate) }
            }
            gate = in_bucket.next;
        }
    }

    /// Each list is filed again oldest first, which keeps its order.
    #[cold]
    fn grow_buckets(&mut self, count: usize) {
        let (mut wmes, mut tokens) = (Vec::new(), Vec::new());
        for mut old in self.buckets.grow(count) {
            wmes.extend(self.entries.list(old.elements, |entry: &Entry| entry.in_bucket.next));
            while let Some(wme) = wmes.pop() {
                self.file(wme, self.entries[wme].key);
            }
            let lists: [fn(&mut Bucket) -> &mut TokenId; 2] =
                [|b| &mut b.joins, |b| &mut b.negations];
            for list in lists {
                tokens.extend(self.tokens.list(*list(&mut old), |token| token.in_bucket.next));
                while let Some(token) = tokens.pop() {
                    let head =
                        std::mem::replace(list(&mut self.buckets[self.tokens[token].key]), token);
                    self.tokens.link(head, token, |token| &mut token.in_bucket);
                }
            }
        }
    }
}
