//! The goal dependency set: the elements of higher states that a substate's persistent structure
//! was derived from. When one of them changes, the substate is removed.
//!
//! Soar 9.6 builds the set once, for the first persistent elements that a state gets, and agents
//! rely on later ones not counting. So does this.

use rustc_hash::FxHashSet;

use crate::arena::Handle;
use crate::memory::{InstId, Memory};
use crate::rule::Preference;

/// Puts what `inst` depends on, through any i-supported local elements, in its state's set.
pub fn record(inst: InstId, memory: &mut Memory) {
    let (goal, level) = (memory.insts[inst].goal, memory.insts[inst].level);
    let mut open = vec![inst];
    let mut seen = FxHashSet::default();
    while let Some(inst) = open.pop() {
        for index in 0..memory.insts[inst].evidence.len() {
            let evidence = memory.insts[inst].evidence[index];
            let wme = memory.wmes[evidence.wme];
            if wme.element.timetag != evidence.element.timetag {
                continue;
            }
            if evidence.level < level {
                // Removing a higher state removes this one too.
                if !(1..=level).contains(&memory.levels.state_level(wme.dependent)) {
                    memory.wmes[evidence.wme].dependent = goal;
                }
            } else if memory.is_present(evidence.wme, evidence.element.timetag)
                && wme.pref.is_some()
                && !memory.prefs[wme.pref].persistent
            {
                let supports =
                    memory.prefs_of(memory.prefs[wme.pref].fact).map(|pref| &memory.prefs[pref]);
                let local = supports
                    .filter(|pref| pref.kind == Preference::Acceptable && pref.level <= level);
                open.extend(local.map(|pref| pref.inst).filter(|&inst| seen.insert(inst)));
            }
        }
    }
}
