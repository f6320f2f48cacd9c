//! Keeps a long-lived substate from growing for ever, while learning is off.
//!
//! Any later result may rest on any earlier firing of its state, so a state that counts keeps every
//! step. But a justification wants only what those steps came to: their grounds and negations. So
//! once a state's history is long, each old firing is replaced by that summary, and what lay behind it
//! becomes garbage.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::backtrace::Trace;
use crate::agent::Agent;
use crate::arena::Handle;
use crate::memory::{Caveats, Evidence, InstId};
use crate::rule::{ATTR, Body, Condition, ID, Term};
use crate::settings::Learn;
use crate::symbols::known;

/// The past operator applications that one state keeps in full.
const LONG_HISTORY: usize = 4096;
/// The most grounds and negations in a summary. Larger ones would outgrow what they replace.
const LARGEST_SUMMARY: usize = 256;

impl Agent {
    /// Call just after a collection. Returns whether that has left more to collect.
    pub(crate) fn summarise_history(&mut self) -> bool {
        let wanted = self.settings.chunking.learn == Learn::Never
            && !self.observer.wanted.explains_justifications;
        if !wanted || self.memory.insts.len() < LONG_HISTORY {
            return false;
        }
        let mut histories = vec![Vec::new(); self.stack.goals.len() + 1];
        for (id, inst) in self.memory.insts.places() {
            if inst.persistent && !inst.holds && inst.body.is_some() {
                histories[usize::from(self.memory.levels.state_level(inst.goal))].push(id);
            }
        }
        let mut shortened = false;
        for history in histories.iter_mut().skip(2).filter(|all| all.len() >= LONG_HISTORY) {
            // Oldest first, so that each backtrace ends at the summaries before it.
            history.sort_by_cached_key(|&inst| {
                self.memory.insts[inst].evidence.iter().map(|e| e.element.timetag).max()
            });
            shortened |= history.iter().all(|&inst| self.summarise(inst));
        }
        shortened
    }

    /// Returns false, and changes nothing, if the summary would be too large.
    fn summarise(&mut self, inst: InstId) -> bool {
        let (memory, level) = (&self.memory, self.memory.insts[inst].level);
        self.learner.backtraces += 1;
        let (chunking, goal) = (&self.settings.chunking, &self.stack[level]);
        let mut trace = Trace::new(memory, &self.symbols, chunking, goal, self.learner.backtraces);
        trace.gather(inst);

        // An element that has gone, and that nothing explains, can only tell a justification that it
        // does not hold, and which state and operator it tested. One of each sort is enough.
        let mut sorts = FxHashSet::default();
        let mut evidence: Vec<Evidence> = trace.grounds.iter().map(|g| *g.evidence).collect();
        evidence.retain(|e| {
            let selects = e.element.fields[ATTR] == known::OPERATOR && !e.element.acceptable;
            e.pref.is_some()
                || memory.is_present(e.wme, e.element.timetag)
                || sorts.insert((memory.levels.level(e.id()), e.element.level, selects))
        });
        let is_higher = |term: Term| match term {
            Term::Const(value) => value
                .id()
                .is_some_and(|id| memory.levels.level(id) < level && !memory.levels.is_lost(id)),
            Term::Var(_) => true,
        };
        let mut seen = FxHashSet::default();
        let mut conditions: Vec<Condition> = trace.ground_negations().collect();
        conditions.retain(|negation| {
            let mut higher = true;
            negation.each_pattern(&mut |pattern| higher &= is_higher(pattern.terms[ID]));
            higher && seen.insert(negation.clone())
        });
        if evidence.len() + conditions.len() > LARGEST_SUMMARY {
            return false;
        }
        let caveats = Caveats { opaque: true, ..trace.caveats };
        let inst = &mut self.memory.insts[inst];
        (inst.evidence, inst.caveats, inst.owns_body) = (evidence, caveats, true);
        inst.body = Some(Arc::new(Body { conditions, ..Body::default() }));
        inst.bindings.clear();
        inst.selection.clear();
        true
    }
}
