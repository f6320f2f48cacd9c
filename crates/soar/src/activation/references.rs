//! What counts as a use of an element: a match that waits to fire, and a preference for it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Trace, UNTRACKED};
use crate::agent::Agent;
use crate::arena::Handle;
use crate::memory::{InstId, Pref, PrefId, WmeId};
use crate::rule::Preference;
use crate::symbols::Value;

/// Elements, each with its timetag, since they may go.
type Elements = Arc<[(WmeId, u64)]>;

/// What a preference was derived from. The kernel keeps no evidence in the top state.
struct Grounds {
    /// These tell the preference from an earlier one in the same place.
    owner: (InstId, [Value; 3]),
    tested: Elements,
    /// The o-supported and architectural elements behind those, once they have been asked for.
    roots: Option<Elements>,
}

#[derive(Default)]
pub struct References {
    /// What this wave's firings have tested.
    firings: FxHashMap<InstId, Elements>,
    grounds: FxHashMap<PrefId, Grounds>,
    /// This wave's preferences whose elements are not there yet.
    unborn: Vec<PrefId>,
}

impl Agent {
    /// Before a wave. As in Soar, a match counts in every wave in which it waits.
    #[cold]
    pub(crate) fn refer_to_matched(&mut self) {
        let (mut tested, mut elements) = (Vec::new(), Vec::new());
        for &found in self.stack.goals.iter().flat_map(|goal| goal.agenda.matches.iter().flatten())
        {
            if self.rete.is_pending(found) {
                self.rete.elements(found, &mut elements);
                tested.extend_from_slice(&elements);
            }
        }
        tested.into_iter().for_each(|wme| self.refer_to(wme));
    }

    /// The match's elements are in the inbox.
    #[cold]
    pub(crate) fn note_firing(&mut self, inst: InstId) {
        let tested = self.stamped(&self.inbox.wmes);
        self.activation.references.firings.insert(inst, tested);
    }

    /// Before the learner drops its evidence.
    #[cold]
    pub(crate) fn note_justification(&mut self, inst: InstId) {
        self.activation.references.firings.insert(inst, self.evidence_of(inst));
    }

    /// For preferences that the architecture makes.
    pub(crate) fn note_grounds(&mut self, prefs: &[PrefId], tested: &[WmeId]) {
        let tested = self.stamped(tested);
        prefs.iter().for_each(|&pref| self.ground(pref, tested.clone()));
    }

    /// Before the fresh preferences enter memory.
    #[cold]
    pub(crate) fn refer_to_asserted(&mut self) {
        let fresh: Vec<(PrefId, Pref)> =
            self.firer.fresh.iter().map(|&id| (id, self.memory.prefs[id])).collect();
        let removes = fresh.iter().filter(|(_, it)| it.persistent && it.kind == Preference::Reject);
        let rejected: FxHashSet<[Value; 3]> = removes.map(|(_, pref)| pref.fields).collect();
        let lasts = |pref: &Pref| pref.persistent && pref.level == 1;
        for (id, pref) in fresh {
            let fired = self.activation.references.firings.get(&pref.inst).cloned();
            self.ground(id, fired.unwrap_or_default());
            let enters = pref.persistent || self.memory.insts[pref.inst].holds;
            if pref.kind != Preference::Acceptable || !enters {
                continue;
            }
            if pref.persistent {
                // Its element will inherit from these, which may have gone by then.
                self.roots(id);
            }
            let Some(fact) = self.memory.fact(pref.fields) else {
                self.activation.references.unborn.push(id);
                continue;
            };
            let is_redundant = lasts(&pref)
                && !rejected.contains(&pref.fields)
                && self.memory.prefs_of(fact).any(|old| lasts(&self.memory.prefs[old]));
            match self.memory.facts[fact].wme.some() {
                None => self.activation.references.unborn.push(id),
                Some(wme) if is_redundant || self.memory.wmes[wme].element.acceptable => {}
                Some(wme) => self.refer_to(wme),
            }
        }
        self.activation.references.firings.clear();
    }

    /// After a wave.
    pub(crate) fn refer_to_born(&mut self) {
        for pref in std::mem::take(&mut self.activation.references.unborn) {
            let fact = self.memory.prefs[pref].fact.some();
            if let Some(wme) = fact.and_then(|fact| self.memory.facts[fact].wme.some())
                && self.is_persistent(wme)
                && !self.memory.wmes[wme].element.acceptable
            {
                self.refer_to(wme);
            }
        }
    }

    fn refer_to(&mut self, wme: WmeId) {
        let Some(pref) = self.memory.wmes[wme].pref.some() else { return };
        if self.is_persistent(wme) {
            self.touch(wme, self.memory.wmes[wme].element.timetag);
            self.note_crossing(wme);
        } else {
            self.roots(pref).iter().for_each(|&(root, timetag)| self.touch(root, timetag));
        }
    }

    fn touch(&mut self, wme: WmeId, timetag: u64) {
        if let Some(trace) = self.activation.traces.get_mut(&timetag) {
            self.activation.touched.extend((trace.pending == 0).then_some(timetag));
            trace.pending = trace.pending.saturating_add(1);
        } else if self.memory.is_present(wme, timetag) && self.is_persistent(wme) {
            let pending = self.inheritance(wme).saturating_add(1);
            self.activation.traces.insert(timetag, Trace { wme, pending, ..Trace::default() });
            self.activation.touched.push(timetag);
        }
    }

    /// An element starts with the mean strength of what it was made from, as so many references.
    fn inheritance(&mut self, wme: WmeId) -> u64 {
        let fact = self.memory.wmes[wme].fact.some();
        let supports = fact.into_iter().flat_map(|fact| self.memory.prefs_of(fact)).filter(|&id| {
            self.memory.prefs[id].persistent && self.memory.prefs[id].kind == Preference::Acceptable
        });
        let mut parents = FxHashSet::default();
        for pref in supports.collect::<Vec<_>>() {
            parents.extend(self.roots(pref).iter().map(|&(_, timetag)| timetag));
        }
        let (now, decay) = (self.present_cycle(), self.activation.settings.decay);
        let strengths = parents.iter().filter_map(|it| match self.activation.traces.get(it) {
            Some(trace) if trace.history.latest.is_empty() => None,
            Some(trace) => Some(trace.history.strength(now, decay)),
            None => Some(UNTRACKED.exp()),
        });
        let (sum, count) = strengths.fold((0.0, 0), |(sum, count), it| (sum + it, count + 1));
        (sum / f64::from(count.max(1))) as u64
    }

    fn roots(&mut self, pref: PrefId) -> Elements {
        let grounds = self.grounds(pref);
        if let Some(roots) = &grounds.roots {
            return roots.clone();
        }
        let mut open = grounds.tested.to_vec();
        let (mut seen, mut roots) = (FxHashSet::default(), Vec::new());
        while let Some((wme, timetag)) = open.pop() {
            if timetag == 0 || !seen.insert(timetag) {
                continue;
            }
            let is_derived = self.memory.is_present(wme, timetag) && !self.is_persistent(wme);
            match is_derived.then(|| self.memory.wmes[wme].pref.some()).flatten() {
                Some(pref) => {
                    let grounds = self.grounds(pref);
                    open.extend(&**grounds.roots.as_ref().unwrap_or(&grounds.tested));
                }
                None => roots.push((wme, timetag)),
            }
        }
        self.grounds(pref).roots.insert(roots.into()).clone()
    }

    /// Drops the traces of elements that have gone, unless a preference in memory rests on them.
    pub(super) fn sweep_traces(&mut self) {
        let (activation, memory) = (&mut self.activation, &self.memory);
        let grounds = activation.references.grounds.iter();
        let live = grounds.filter(|&(&pref, _)| memory.prefs[pref].fact.is_some());
        let roots = live.flat_map(|(_, grounds)| grounds.roots.as_deref().unwrap_or_default());
        let needed: FxHashSet<u64> = roots.map(|&(_, timetag)| timetag).collect();
        activation.schedule.retain(|(_, it)| memory.is_present(activation.traces[it].wme, *it));
        activation
            .traces
            .retain(|it, trace| memory.is_present(trace.wme, *it) || needed.contains(it));
        activation.sweep_at = 2 * activation.traces.len() + activation.references.grounds.len();
    }

    fn grounds(&mut self, id: PrefId) -> &mut Grounds {
        let Pref { inst, fields, .. } = self.memory.prefs[id];
        let known = self.activation.references.grounds.get(&id);
        if known.is_none_or(|grounds| grounds.owner != (inst, fields)) {
            self.ground(id, self.evidence_of(inst));
        }
        self.activation.references.grounds.get_mut(&id).expect("it has just been made")
    }

    fn ground(&mut self, id: PrefId, tested: Elements) {
        let Pref { inst, fields, .. } = self.memory.prefs[id];
        let grounds = Grounds { owner: (inst, fields), tested, roots: None };
        self.activation.references.grounds.insert(id, grounds);
    }

    fn evidence_of(&self, inst: InstId) -> Elements {
        self.memory.insts[inst].evidence.iter().map(|it| (it.wme, it.element.timetag)).collect()
    }

    fn stamped(&self, wmes: &[WmeId]) -> Elements {
        wmes.iter().map(|&wme| (wme, self.memory.wmes[wme].element.timetag)).collect()
    }
}
