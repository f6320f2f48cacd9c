//! From the matcher's news to each state's agenda.

use rustc_hash::FxHashMap;

use crate::agent::Agent;
use crate::memory::{InstId, WmeId};
use crate::rete::{Lost, Match};
use crate::rule::{Binder, VALUE};
use crate::stop::Stop;
use crate::symbols::Value;

#[derive(Default)]
pub struct Inbox {
    matches: Vec<Match>,
    lost: Vec<Lost>,
    pub wmes: Vec<WmeId>,
    /// Instantiations that a negation has blocked, by fingerprint. If the same match returns before
    /// one is retracted, it stays, and does not fire again.
    revivable: FxHashMap<u64, InstId>,
    /// The chunk that was just learned, and the elements that its justification rests on.
    pub expected: Option<Expected>,
}

pub struct Expected {
    pub rule: crate::rule::RuleId,
    pub inst: InstId,
    pub bindings: Vec<Value>,
}

impl Agent {
    /// Finishes matching, and files what it found and lost.
    #[inline(always)]
    pub(crate) fn sort_matches(&mut self) {
        if !self.rete.is_quiet() {
            self.sort_news();
        }
    }

    #[inline(never)]
    fn sort_news(&mut self) {
        if let Err(overrun) = self.rete.settle(&self.symbols, &self.budget) {
            self.request_stop(Stop::Overrun(overrun));
        }
        self.rete.take_lost(&mut self.inbox.lost);
        for index in 0..self.inbox.lost.len() {
            self.file_loss(self.inbox.lost[index]);
        }
        self.inbox.lost.clear();
        self.rete.take_matches(&mut self.inbox.matches);
        for index in 0..self.inbox.matches.len() {
            let found = self.inbox.matches[index];
            if self.rete.is_pending(found) && !self.revives(found) && !self.is_expected(found) {
                let persistent = self.has_o_support(found);
                self.stack[found.level.max(1)].agenda.matches[usize::from(persistent)].push(found);
                if self.rules[found.rule].flags.interrupt {
                    self.request_stop(Stop::Interrupted);
                }
            }
        }
        self.inbox.matches.clear();
    }

    fn retractions(&mut self, inst: InstId) -> &mut Vec<InstId> {
        match self.memory.levels.state_level(self.memory.insts[inst].goal) {
            0 => &mut self.stack.orphans,
            level => &mut self.stack[level].agenda.retractions,
        }
    }

    #[inline]
    fn file_loss(&mut self, Lost { inst: id, fingerprint }: Lost) {
        let inst = &mut self.memory.insts[id];
        if inst.retracting || !inst.holds {
            return;
        }
        match (inst.watch, fingerprint) {
            (Some(watch), Some(_)) if self.rete.holds(watch) => return,
            (Some(watch), _) => self.rete.unwatch(watch),
            (None, Some(fingerprint)) => drop(self.inbox.revivable.insert(fingerprint, id)),
            (None, None) => {}
        }
        (inst.retracting, inst.fingerprint) = (true, fingerprint.unwrap_or(0));
        self.retractions(id).push(id);
    }

    #[inline]
    fn revives(&mut self, found: Match) -> bool {
        if self.inbox.revivable.is_empty() || !self.rules[found.rule].negates {
            return false;
        }
        let Some(inst) = self.inbox.revivable.remove(&self.rete.fingerprint(found)) else {
            return false;
        };
        self.memory.insts[inst].retracting = false;
        self.retractions(inst).retain(|&other| other != inst);
        self.rete.set_fired(found, inst);
        true
    }

    #[inline]
    pub(crate) fn retract(&mut self, inst: InstId) {
        if self.observer.on {
            self.observe_retraction(inst);
        }
        if self.memory.insts[inst].fingerprint != 0 {
            self.inbox.revivable.remove(&self.memory.insts[inst].fingerprint);
        }
        self.memory.retract(inst);
    }

    /// The value of a variable in the match whose elements are in the inbox.
    #[inline]
    pub(crate) fn bound(&self, binder: Binder) -> Value {
        self.memory.wmes[self.inbox.wmes[binder.condition as usize]].element.fields
            [usize::from(binder.field)]
    }

    /// A new chunk has in effect fired already, on the match that it was learned from.
    #[inline]
    fn is_expected(&mut self, found: Match) -> bool {
        let Some(expected) = self.inbox.expected.as_ref().filter(|e| e.rule == found.rule) else {
            return false;
        };
        self.rete.elements(found, &mut self.inbox.wmes);
        let same = self.rules[found.rule]
            .binders
            .iter()
            .all(|&b| self.bound(b) == expected.bindings[b.var.index()]);
        if same {
            self.rete.set_fired(found, expected.inst);
            self.inbox.expected = None;
        }
        same
    }

    /// A match applies an operator if it tests the selected one, and neither proposes another nor
    /// adds to the operator itself.
    #[inline]
    fn has_o_support(&mut self, found: Match) -> bool {
        let rule = &self.rules[found.rule];
        if let Some(declared) = rule.flags.persistent {
            return declared;
        }
        if !found.tests_operator || found.level == 0 || rule.targets.is_empty() {
            return false;
        }
        self.rete.elements(found, &mut self.inbox.wmes);
        let operator = self.memory.wmes[self.stack[found.level].operator].element.fields[VALUE];
        !rule.proposes.iter().any(|&state| self.memory.state_level(self.bound(state)) != 0)
            && !rule.targets.iter().flatten().any(|&target| self.bound(target) == operator)
    }

    /// Whether the state at `level` has matches to fire with that support.
    #[inline]
    pub(crate) fn has_matches(&mut self, level: u16, persistent: bool) -> bool {
        let matches = &mut self.stack[level].agenda.matches[usize::from(persistent)];
        while matches.pop_if(|found| !self.rete.is_pending(*found)).is_some() {}
        !matches.is_empty()
    }

    /// Whether it has anything to fire or retract with i-support.
    #[inline]
    pub(crate) fn elaborates(&mut self, level: u16) -> bool {
        !self.stack[level].agenda.retractions.is_empty() || self.has_matches(level, false)
    }
}
