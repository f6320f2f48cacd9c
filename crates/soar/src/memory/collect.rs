//! The collector of preferences, instantiations and symbols.

use super::records::Life;
use super::{InstId, Memory, PrefId};
use crate::arena::{Handle, Lists};
use crate::symbols::Symbols;

impl Memory {
    /// Keeps what is in memory, what still matches, `roots`, and whatever explains any of those.
    /// Marks the symbols that they use. No fact may be dirty.
    pub fn collect(&mut self, roots: Vec<PrefId>, symbols: &mut Symbols) {
        let mut open = roots;
        for (_, wme) in self.wmes.places().filter(|(_, wme)| wme.life != Life::Gone) {
            wme.element.fields.into_iter().for_each(|value| symbols.mark(value));
            symbols.mark(wme.dependent.into());
            open.push(wme.pref);
        }
        open.extend(self.prefs.places().filter(|(_, pref)| pref.fact.is_some()).map(|(id, _)| id));
        let holding: Vec<InstId> =
            self.insts.places().filter(|(_, inst)| inst.holds).map(|(id, _)| id).collect();
        for inst in holding {
            open.extend(self.prefs.list(self.insts[inst].prefs, |pref| pref.next_of_inst));
            self.mark_inst(inst, &mut open, symbols);
        }
        while let Some(id) = open.pop() {
            let pref = &mut self.prefs[id];
            if id.is_some() && !std::mem::replace(&mut pref.marked, true) {
                pref.fields
                    .into_iter()
                    .chain([pref.referent])
                    .for_each(|value| symbols.mark(value));
                open.extend(pref.clone.some());
                self.mark_inst(self.prefs[id].inst, &mut open, symbols);
            }
        }
        self.prefs.sweep(|_, pref| std::mem::take(&mut pref.marked));
        self.insts.sweep(|_, inst| {
            if !inst.marked && inst.body.take().is_some() {
                inst.bindings.clear();
                inst.evidence.clear();
                inst.selection.clear();
            }
            std::mem::take(&mut inst.marked)
        });
    }

    fn mark_inst(&mut self, inst: InstId, open: &mut Vec<PrefId>, symbols: &mut Symbols) {
        let inst = &mut self.insts[inst];
        if std::mem::replace(&mut inst.marked, true) {
            return;
        }
        symbols.mark(inst.goal.into());
        let Some(body) = &inst.body else { return };
        if inst.owns_body {
            body.each_constant(|value| symbols.mark(value));
        }
        inst.bindings.iter().for_each(|&value| symbols.mark(value));
        // All that a rule matches is in its bindings, or pinned.
        if inst.owns_body || inst.rule.id.is_none() {
            let fields = inst.evidence.iter().flat_map(|evidence| evidence.element.fields);
            fields.for_each(|value| symbols.mark(value));
        }
        for evidence in inst.evidence.iter().filter(|evidence| evidence.pref.is_some()) {
            open.push(evidence.pref);
        }
        open.extend(&inst.selection);
    }
}
