//! Preference memory and working memory.
//!
//! Rules assert and withdraw preferences; each marks its [`Fact`] as dirty. Between waves of firing
//! the facts are resolved into elements, what is cut off from the states is removed, and the changes
//! go to the matcher. Nothing is reference-counted: preferences, instantiations and symbols are
//! collected by marking and sweeping between decisions.

mod collect;
mod levels;
mod records;

use polya_base::Budget;

pub use levels::Levels;
pub use records::{
    Caveats, Evidence, Fact, FactId, Inst, InstId, Kinds, Pref, PrefId, Visit, Wme, WmeId,
};

use crate::arena::{Arena, Handle, Heads, Lists, Table};
use crate::rete::{Element, Rete};
use crate::rule::{ATTR, ID, Preference, VALUE};
use crate::stop::Overrun;
use crate::symbols::{Id, Symbols, Value, known};
use records::Life;

/// What hangs from one identifier.
#[derive(Clone, Copy, Default)]
pub struct Object {
    facts: FactId,
    proposals: FactId,
    wmes: WmeId,
    /// For a state: its operator preferences have changed since its last decision.
    pub undecided: bool,
    /// For a state: they have changed since its decision was last checked against them.
    pub unchecked: bool,
}

pub enum Change {
    Added(WmeId),
    Removed(WmeId),
}

#[derive(Default)]
pub struct Memory {
    pub wmes: Arena<WmeId, Wme>,
    pub prefs: Arena<PrefId, Pref>,
    pub facts: Arena<FactId, Fact>,
    pub insts: Arena<InstId, Inst>,
    pub objects: Table<Id, Object>,
    pub levels: Levels,
    index: Heads<FactId>,
    dirty: Vec<FactId>,
    /// How many of the dirty facts have been resolved.
    resolved: usize,
    added: Vec<WmeId>,
    /// The additions of a flush that a limit cut short.
    backlog: Vec<WmeId>,
    /// Each with whether the matcher has heard of it.
    removed: Vec<(WmeId, bool)>,
    pub additions: u64,
    pub removals: u64,
}

#[inline]
fn key([id, attr, value]: [Value; 3]) -> u64 {
    id.pair(attr).wrapping_add(u64::from(value.bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

impl Memory {
    #[inline]
    pub fn new_id(&mut self, letter: u8, level: u16, symbols: &mut Symbols) -> Id {
        let id = symbols.new_id(letter);
        self.levels.create(id, level);
        *self.objects.reach(id) = Object::default();
        id
    }

    /// The level of `value` if it is a state, or else 0.
    #[inline]
    pub fn state_level(&self, value: Value) -> u16 {
        value.id().map_or(0, |id| self.levels.state_level(id))
    }

    #[inline]
    pub fn fact(&self, fields: [Value; 3]) -> Option<FactId> {
        self.facts
            .list(self.index[key(fields)], |fact| fact.in_index.next)
            .find(|&fact| self.facts[fact].fields == fields)
    }

    #[inline]
    fn new_fact(&mut self, id: Id, fields: [Value; 3]) -> FactId {
        let is_proposal = fields[ATTR] == known::OPERATOR && self.levels.state_level(id) != 0;
        let fact = self.facts.insert(Fact { fields, is_proposal, ..Fact::default() });
        let object = &mut self.objects[id];
        let head = if is_proposal { &mut object.proposals } else { &mut object.facts };
        self.facts.link(std::mem::replace(head, fact), fact, |fact| &mut fact.of_id);
        self.file(fact, fields);
        if self.index.is_crowded(fact.position()) {
            self.grow_index();
        }
        fact
    }

    #[inline]
    fn file(&mut self, fact: FactId, fields: [Value; 3]) {
        let head = std::mem::replace(&mut self.index[key(fields)], fact);
        self.facts.link(head, fact, |fact| &mut fact.in_index);
    }

    #[cold]
    fn grow_index(&mut self) {
        for mut fact in self.index.grow(self.facts.peak()) {
            while fact.is_some() {
                let Fact { fields, in_index, .. } = self.facts[fact];
                self.file(fact, fields);
                fact = in_index.next;
            }
        }
    }

    /// The elements of `id`, newest first.
    pub fn elements(&self, id: Id) -> impl Iterator<Item = WmeId> {
        self.wmes.list(self.objects[id].wmes, |wme| wme.of_id.next)
    }

    /// The values of `^attr`, newest first.
    pub fn values(&self, id: Value, attr: Value) -> impl Iterator<Item = Value> {
        let elements =
            id.id().into_iter().flat_map(|id| self.elements(id)).map(|wme| self.wmes[wme].element);
        elements.filter(move |e| e.fields[ATTR] == attr && !e.acceptable).map(|e| e.fields[VALUE])
    }

    /// The facts about the operator of `state`, newest first.
    pub fn proposals(&self, state: Id) -> impl Iterator<Item = FactId> {
        self.facts.list(self.objects[state].proposals, |fact| fact.of_id.next)
    }

    pub fn facts_of(&self, id: Id) -> impl Iterator<Item = FactId> {
        self.facts.list(self.objects[id].facts, |fact| fact.of_id.next).chain(self.proposals(id))
    }

    pub fn prefs_of(&self, fact: FactId) -> impl Iterator<Item = PrefId> {
        self.prefs.list(self.facts[fact].prefs, |pref| pref.of_fact.next)
    }

    /// `pref`, or its clone, as made at `level`.
    pub fn at_level(&self, pref: PrefId, level: u16) -> Option<PrefId> {
        self.prefs.list(pref, |pref| pref.clone).find(|&pref| self.prefs[pref].level == level)
    }

    pub fn is_present(&self, wme: WmeId, timetag: u64) -> bool {
        self.wmes
            .get(wme)
            .is_some_and(|wme| wme.life != Life::Gone && wme.element.timetag == timetag)
    }

    #[inline]
    pub fn evidence(&self, wme: WmeId) -> Evidence {
        let Wme { element, pref, .. } = self.wmes[wme];
        let pref = if self.prefs[pref].level > 1 { pref } else { PrefId::default() };
        Evidence { element, wme, level: self.levels.level(element.fields[ID].as_id()), pref }
    }

    /// A blank instantiation that holds.
    #[inline]
    pub fn new_inst(&mut self, goal: Id, level: u16) -> InstId {
        let id = self.insts.recycle();
        let inst = &mut self.insts[id];
        (inst.goal, inst.level, inst.holds, inst.retracting) = (goal, level, true, false);
        (inst.rule, inst.prefs, inst.caveats, inst.owns_body, inst.watch) = Default::default();
        id
    }

    /// Records a preference as its instantiation's. It is not yet in memory.
    #[inline(always)]
    pub fn new_pref(&mut self, pref: Pref) -> PrefId {
        let id = self.prefs.recycle();
        let inst = &mut self.insts[pref.inst];
        let next_of_inst = std::mem::replace(&mut inst.prefs, id);
        inst.persistent = pref.persistent;
        self.prefs[id] = Pref { next_of_inst, level: inst.level, ..pref };
        id
    }

    #[inline]
    fn touch(&mut self, fact: FactId) {
        if !std::mem::replace(&mut self.facts[fact].dirty, true) {
            self.dirty.push(fact);
        }
    }

    #[inline(always)]
    fn link(&mut self, from: Id, to: Value) -> levels::LinkId {
        match to.id() {
            Some(to) if to.is_some() => self.levels.link(from, to),
            _ => levels::LinkId::default(),
        }
    }

    #[inline]
    pub fn assert(&mut self, id: PrefId) {
        let pref = &self.prefs[id];
        let (owner, fields, referent) = (pref.id(), pref.fields, pref.referent);
        // A second lasting support in the top state would change nothing, and never go away.
        let lasting = |pref: &Pref| pref.persistent && pref.level == 1;
        let fact = match self.fact(fields) {
            None => self.new_fact(owner, fields),
            Some(fact)
                if lasting(pref)
                    && !self.facts[fact].is_proposal
                    && self.prefs_of(fact).any(|old| lasting(&self.prefs[old])) =>
            {
                return;
            }
            Some(fact) => fact,
        };
        let head = std::mem::replace(&mut self.facts[fact].prefs, id);
        self.prefs.link(head, id, |pref| &mut pref.of_fact);
        if head.is_none() {
            self.facts[fact].link = self.link(owner, fields[VALUE]);
        }
        self.prefs[id].link = self.link(owner, referent);
        self.prefs[id].fact = fact;
        self.touch(fact);
    }

    /// Takes a preference out of memory, if it is there.
    #[inline]
    pub fn withdraw(&mut self, pref: PrefId) {
        let Some(fact) = std::mem::take(&mut self.prefs[pref].fact).some() else { return };
        if let Some(head) = self.prefs.unlink(pref, |pref| &mut pref.of_fact) {
            self.facts[fact].prefs = head;
            if head.is_none() {
                self.levels.unlink(self.facts[fact].link);
            }
        }
        self.levels.unlink(self.prefs[pref].link);
        self.touch(fact);
    }

    /// Withdraws every preference of a fact, as an o-supported reject does.
    pub fn withdraw_all(&mut self, fact: FactId) {
        while let Some(pref) = self.facts[fact].prefs.some() {
            self.withdraw(pref);
        }
    }

    #[inline]
    pub fn retract(&mut self, inst: InstId) {
        self.insts[inst].holds = false;
        let mut pref = self.insts[inst].prefs;
        while pref.is_some() {
            if !self.prefs[pref].persistent {
                self.withdraw(pref);
            }
            pref = self.prefs[pref].next_of_inst;
        }
    }

    #[inline]
    fn insert(
        &mut self,
        fields: [Value; 3],
        acceptable: bool,
        pref: PrefId,
        fact: FactId,
    ) -> WmeId {
        let id = fields[ID].as_id();
        self.additions += 1;
        let element = Element {
            fields,
            acceptable,
            level: self.levels.state_level(id),
            timetag: self.additions,
        };
        let wme = self.wmes.insert(Wme { element, life: Life::New, pref, fact, ..Wme::default() });
        self.wmes
            .link(std::mem::replace(&mut self.objects[id].wmes, wme), wme, |wme| &mut wme.of_id);
        self.added.push(wme);
        wme
    }

    /// Adds an element that no preference keeps: the architecture's, or the host's.
    pub fn add(&mut self, id: Id, attr: Value, value: Value, pref: PrefId) -> WmeId {
        let wme = self.insert([id.into(), attr, value], false, pref, FactId::default());
        self.wmes[wme].link = self.link(id, value);
        wme
    }

    /// Makes `id` a state. Returns the hidden element that tells the matcher so.
    pub fn add_state(&mut self, id: Id) -> WmeId {
        self.levels.make_state(id);
        let element = Element::state(id, self.levels.level(id));
        let wme = self.wmes.insert(Wme { element, life: Life::New, ..Wme::default() });
        self.added.push(wme);
        wme
    }

    /// The record stays readable until the next flush.
    #[inline]
    pub fn remove(&mut self, wme: WmeId) {
        let Wme { element, life, fact, link, .. } = self.wmes[wme];
        self.wmes[wme].life = Life::Gone;
        self.removed.push((wme, life == Life::Matched));
        if element.timetag != 0 {
            self.removals += 1;
            self.facts[fact].wme = WmeId::default();
            self.levels.unlink(link);
            if let Some(head) = self.wmes.unlink(wme, |wme| &mut wme.of_id) {
                self.objects[element.fields[ID].as_id()].wmes = head;
            }
        }
    }

    /// Resolves dirty facts until one changes working memory.
    #[inline]
    pub fn next_change(&mut self) -> Option<Change> {
        while let Some(&fact) = self.dirty.get(self.resolved) {
            self.resolved += 1;
            if let Some(change) = self.resolve(fact) {
                return Some(change);
            }
        }
        self.dirty.clear();
        self.resolved = 0;
        None
    }

    #[inline]
    fn resolve(&mut self, id: FactId) -> Option<Change> {
        let mut kinds = Kinds::default();
        // The explanation is a require if there is one, from the highest state, and then the newest.
        let mut best = ((true, u16::MAX), PrefId::default());
        for candidate in self.prefs_of(id) {
            let Pref { kind, level, .. } = self.prefs[candidate];
            kinds.add(kind);
            let rank = (kind != Preference::Require, level);
            if kind <= Preference::Require && rank < best.0 {
                best = (rank, candidate);
            }
        }
        let fact = &mut self.facts[id];
        (fact.kinds, fact.dirty) = (kinds, false);
        let Fact { fields, wme, is_proposal, prefs, .. } = *fact;
        let owner = fields[ID].as_id();
        if is_proposal {
            (self.objects[owner].undecided, self.objects[owner].unchecked) = (true, true);
        }
        if best.1.is_some() && (is_proposal || !kinds.has(Preference::Reject)) {
            if wme.is_some() {
                self.wmes[wme].pref = best.1;
                return None;
            }
            self.facts[id].wme = self.insert(fields, is_proposal, best.1, id);
            return Some(Change::Added(self.facts[id].wme));
        }
        if wme.is_some() {
            self.remove(wme);
        }
        if prefs.is_none() {
            if let Some(head) = self.facts.unlink(id, |fact| &mut fact.in_index) {
                self.index[key(fields)] = head;
            }
            if let Some(head) = self.facts.unlink(id, |fact| &mut fact.of_id) {
                let object = &mut self.objects[owner];
                *(if is_proposal { &mut object.proposals } else { &mut object.facts }) = head;
            }
            self.facts.release(id);
        }
        wme.some().map(Change::Removed)
    }

    /// Removes all that no state leads to. Returns whether that left facts to resolve.
    #[inline]
    pub fn remove_unlinked(&mut self) -> bool {
        while let Some(id) = self.levels.next_lost() {
            while let Some(wme) = self.objects[id].wmes.some() {
                self.remove(wme);
            }
            for mut fact in [self.objects[id].facts, self.objects[id].proposals] {
                while fact.is_some() {
                    self.withdraw_all(fact);
                    fact = self.facts[fact].of_id.next;
                }
            }
        }
        !self.dirty.is_empty()
    }

    #[inline]
    pub fn is_settled(&self) -> bool {
        self.dirty.len() | self.added.len() | self.removed.len() | self.backlog.len() == 0
    }

    /// What the next flush will tell, each with whether it is an addition.
    pub fn changes(&self) -> impl Iterator<Item = (WmeId, bool)> {
        let removed = self.removed.iter().map(|&(wme, _)| (wme, false));
        self.added.iter().map(|&wme| (wme, true)).chain(removed)
    }

    /// Tells the matcher what has changed. Removals go first, so that nothing joins with them.
    /// After an error the rest waits for the next flush.
    #[inline]
    pub fn flush(
        &mut self,
        rete: &mut Rete,
        symbols: &Symbols,
        budget: &Budget,
    ) -> Result<(), Overrun> {
        for &(wme, matched) in &self.removed {
            if matched {
                rete.remove(wme, symbols);
            }
            self.wmes.release(wme);
        }
        self.removed.clear();
        if !self.backlog.is_empty() {
            self.added.splice(..0, self.backlog.drain(..));
        }
        let mut since = rete.effort();
        for &wme in &self.added {
            let record = &mut self.wmes[wme];
            if record.life == Life::New {
                record.life = Life::Matched;
                rete.add(wme, &record.element, symbols);
                if let Err(overrun) = rete.check_period(&mut since, budget) {
                    std::mem::swap(&mut self.added, &mut self.backlog);
                    return Err(overrun);
                }
            }
        }
        self.added.clear();
        Ok(())
    }
}
