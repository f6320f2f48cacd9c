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

/// An element that this wave's preferences will add.
#[derive(Default)]
struct Birth {
    preferences: u64,
    lasts_in_top_state: bool,
    /// The strength of each element that it inherits from, by timetag.
    parents: FxHashMap<u64, f64>,
}

#[derive(Default)]
pub struct References {
    /// What this wave's firings have tested.
    firings: FxHashMap<InstId, Elements>,
    grounds: FxHashMap<PrefId, Grounds>,
    births: FxHashMap<[Value; 3], Birth>,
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
            let tested = fired.unwrap_or_else(|| self.evidence_of(pref.inst));
            self.ground(id, tested.clone());
            let enters = pref.persistent || self.memory.insts[pref.inst].holds;
            if pref.kind != Preference::Acceptable || !enters {
                continue;
            }
            let Some(wme) = self.element_with(pref.fields) else {
                self.expect_birth(pref, &tested);
                continue;
            };
            let mut old = self.memory.prefs_of(self.memory.wmes[wme].fact);
            let is_redundant = lasts(&pref)
                && !rejected.contains(&pref.fields)
                && old.any(|old| lasts(&self.memory.prefs[old]));
            drop(old);
            if !is_redundant && !self.memory.wmes[wme].element.acceptable {
                self.refer_to(wme);
            }
        }
        self.activation.references.firings.clear();
    }

    /// After a wave. A new element starts with the mean strength of what it was made from.
    pub(crate) fn refer_to_born(&mut self) {
        for (fields, birth) in std::mem::take(&mut self.activation.references.births) {
            if let Some(wme) = self.element_with(fields)
                && self.is_persistent(wme)
                && !self.memory.wmes[wme].element.acceptable
            {
                let mean = birth.parents.values().sum::<f64>() / birth.parents.len().max(1) as f64;
                self.touch(wme, birth.preferences.saturating_add(mean as u64));
                self.note_crossing(wme, birth.preferences);
            }
        }
    }

    fn expect_birth(&mut self, pref: Pref, tested: &[(WmeId, u64)]) {
        let mut birth = self.activation.references.births.remove(&pref.fields).unwrap_or_default();
        let lasts = pref.persistent && pref.level == 1;
        if !(lasts && std::mem::replace(&mut birth.lasts_in_top_state, true)) {
            birth.preferences += 1;
            let (now, decay) = (self.present_cycle(), self.activation.settings.decay);
            for &(wme, timetag) in tested.iter().filter(|_| pref.persistent) {
                if !self.memory.is_present(wme, timetag) {
                    continue;
                }
                for &(root, timetag) in self.roots(wme).iter() {
                    let trace = self.activation.traces.get(&root);
                    let strength = match trace.filter(|trace| trace.timetag == timetag) {
                        Some(trace) if trace.history.latest.is_empty() => continue,
                        Some(trace) => trace.history.strength(now, decay),
                        None => UNTRACKED.exp(),
                    };
                    birth.parents.insert(timetag, strength);
                }
            }
        }
        self.activation.references.births.insert(pref.fields, birth);
    }

    fn refer_to(&mut self, wme: WmeId) {
        if self.is_persistent(wme) {
            self.touch(wme, 1);
            return self.note_crossing(wme, 1);
        }
        for &(root, timetag) in self.roots(wme).iter() {
            if self.memory.is_present(root, timetag) && self.is_persistent(root) {
                self.touch(root, 1);
            }
        }
    }

    fn touch(&mut self, wme: WmeId, references: u64) {
        let timetag = self.memory.wmes[wme].element.timetag;
        if self.trace_of(wme).is_none() {
            self.activation.reschedule(wme, 0);
            self.activation.traces.insert(wme, Trace { timetag, ..Trace::default() });
        }
        let trace = self.activation.traces.entry(wme).or_default();
        self.activation.touched.extend((trace.pending == 0).then_some(wme));
        trace.pending = trace.pending.saturating_add(references);
    }

    /// The element itself, unless it is i-supported: then the roots of what it was derived from.
    fn roots(&mut self, wme: WmeId) -> Elements {
        let Some(pref) = self.derivation(wme) else { return self.stamped(&[wme]) };
        let grounds = self.grounds(pref);
        if let Some(roots) = &grounds.roots {
            return roots.clone();
        }
        let (mut open, mut seen, mut roots) =
            (grounds.tested.to_vec(), FxHashSet::default(), Vec::new());
        while let Some((wme, timetag)) = open.pop() {
            if !self.memory.is_present(wme, timetag) || !seen.insert(timetag) {
                continue;
            }
            match self.derivation(wme).map(|pref| self.grounds(pref)) {
                Some(grounds) => open.extend(&**grounds.roots.as_ref().unwrap_or(&grounds.tested)),
                None => roots.push((wme, timetag)),
            }
        }
        self.grounds(pref).roots.insert(roots.into()).clone()
    }

    /// The preference of an i-supported element.
    fn derivation(&self, wme: WmeId) -> Option<PrefId> {
        self.memory.wmes[wme].pref.some().filter(|_| !self.is_persistent(wme))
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

    fn element_with(&self, fields: [Value; 3]) -> Option<WmeId> {
        self.memory.facts[self.memory.fact(fields)?].wme.some()
    }
}
