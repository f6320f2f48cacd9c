//! Partial matches, and how they are made and unmade.
//!
//! Tokens form a tree. A negation has a token for each token of its parent, a *gate*, which counts
//! what blocks it and is open only while nothing does.

use polya_base::Budget;

use super::buckets::{ANY, Buckets, PROPOSED, key};
use super::compile::{Check, Lookup, Source, Step};
use super::network::{Branch, Filter, Network};
use super::{BucketId, Element, JoinId, Lost, Match, NodeId, TokenId, WaiterId};
use crate::arena::{Arena, Handle, Links, Lists, Table};
use crate::limits;
use crate::memory::{InstId, WmeId};
use crate::rule::{ATTR, ID, Relation, VALUE};
use crate::stop::Overrun;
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
 value: Value, node: NodeId, children: TokenId,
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
        let token = self.tokens.insert(Token { parent, wme, value: entry.element.fields[VALUE], node, role, level,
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
 Filter::SameValue(up) => self.element(wme).fields[VALUE] == self.tokens[self.ancestor(token, up)].value,
 Filter::Other => self.passes(&network.nodes[branch.node].step, token, wme, symbols), };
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

    #[inline(always)]
fn bucket(&mut self, id: Id, key: Value) -> BucketId {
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
    fn open(&mut self, network: &mut Network, token: TokenId, symbols: &Symbols) {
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

    /// Undoes [`open`](Self::open). `blocked` says that a negation is the cause.
    fn close(&mut self, network: &Network, token: TokenId, blocked: bool) {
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

    #[inline]
    fn each_open(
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

    pub fn empty(&mut self, network: &Network, node: NodeId) {
        while let Some(token) = network.nodes[node].tokens.get().some() {
            self.delete(network, token, false);
        }
    }
}
