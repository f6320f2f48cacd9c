//! Preference semantics: from the preferences for a state's operator to a choice or an impasse.

use super::Impasse;
use crate::memory::{Fact, FactId, Kinds, Memory, Pref, PrefId};
use crate::rule::Preference::{
    self, Acceptable, Best, Better, Equivalent, Indifferent, Numeric, Prohibit, Reject, Require,
    Worse, Worst,
};
use crate::rule::{RuleRef, Rules, VALUE};
use crate::symbols::{Id, Symbols, Value};

#[derive(Clone, Copy)]
pub struct Candidate {
    pub fact: FactId,
    pub value: Value,
    pub kinds: Kinds,
}

/// One weighing of a state's preferences. It is kept for its buffers.
#[derive(Default)]
pub struct Ballot {
    /// Those still in the running, oldest first.
    pub candidates: Vec<Candidate>,
    /// The preferences that narrowed the field: the operator-selection knowledge.
    pub reasons: Vec<PrefId>,
    explains: bool,
    /// Every value that has any preference.
    all: Vec<Candidate>,
    /// Each comparison: the better value, the worse one, and the preference.
    comparisons: Vec<(Value, Value, PrefId)>,
    values: Vec<Value>,
}

fn prefs(
    memory: &Memory,
    candidate: Candidate,
    kind: Preference,
) -> impl Iterator<Item = (PrefId, &Pref)> {
    // The dummy fact has no preferences.
    let all =
        memory.prefs_of(if candidate.kinds.has(kind) { candidate.fact } else { FactId::default() });
    all.map(|id| (id, &memory.prefs[id])).filter(move |(_, pref)| pref.kind == kind)
}

impl Candidate {
    /// The numbers that rules have given it, each with its rule if learning tunes that.
    pub fn numbers<'a>(
        self,
        memory: &'a Memory,
        rules: &'a Rules,
        symbols: &'a Symbols,
    ) -> impl Iterator<Item = (f64, Option<RuleRef>)> {
        prefs(memory, self, Numeric).filter_map(|(_, pref)| {
            let rule = memory.insts[pref.inst].rule;
            match rules.tuning(rule) {
                Some(tuning) => Some((tuning.value(), Some(rule))),
                None => Some((symbols.as_float(pref.referent)?, None)),
            }
        })
    }
}

impl Ballot {
    /// Without an impasse, any of the candidates that are left may be selected; there may be none.
    pub fn weigh(&mut self, memory: &Memory, state: Id, explains: bool) -> Option<Impasse> {
        self.explains = explains;
        self.reasons.clear();
        self.all.clear();
        self.candidates.clear();
        for fact in memory.proposals(state) {
            let Fact { fields, kinds, .. } = memory.facts[fact];
            self.all.push(Candidate { fact, value: fields[VALUE], kinds });
            if kinds.has(Require) {
                self.candidates.push(Candidate { fact, value: fields[VALUE], kinds });
            }
        }
        if let [first, rest @ ..] = &self.candidates[..] {
            return (!rest.is_empty() || first.kinds.has(Prohibit))
                .then_some(Impasse::ConstraintFailure);
        }
        self.acceptable(memory);
        if self.candidates.len() < 2 {
            return None;
        }
        if !self.undominated(memory) {
            return Some(Impasse::Conflict);
        }
        self.best(memory);
        self.not_worst(memory);
        (self.candidates.len() > 1 && !self.indifferent(memory)).then_some(Impasse::Tie)
    }

    /// One preference of a kind is reason enough: the one from the highest state.
    fn cite(&mut self, memory: &Memory, candidate: Candidate, kind: Preference) {
        if !candidate.kinds.has(kind) {
            return;
        }
        let highest = prefs(memory, candidate, kind).min_by_key(|(_, pref)| pref.level);
        self.reasons.extend(highest.map(|(id, _)| id));
    }

    fn acceptable(&mut self, memory: &Memory) {
        let allowed = |c: &&Candidate| {
            c.kinds.has(Acceptable) && !c.kinds.has(Prohibit) && !c.kinds.has(Reject)
        };
        self.candidates.extend(self.all.iter().rev().filter(allowed));
        for index in (0..self.all.len()).take(if self.explains { usize::MAX } else { 0 }) {
            self.cite(memory, self.all[index], Prohibit);
            self.cite(memory, self.all[index], Reject);
        }
    }

    /// Drops each candidate that another is better than. Returns false, and drops none, if that is all.
    fn undominated(&mut self, memory: &Memory) -> bool {
        self.comparisons.clear();
        for &candidate in self.all.iter().filter(|c| c.kinds.has(Better) || c.kinds.has(Worse)) {
            self.comparisons.extend(
                prefs(memory, candidate, Better).map(|(id, p)| (candidate.value, p.referent, id)),
            );
            self.comparisons.extend(
                prefs(memory, candidate, Worse).map(|(id, p)| (p.referent, candidate.value, id)),
            );
        }
        if self.comparisons.is_empty() {
            return true;
        }
        self.values.clear();
        self.values.extend(self.candidates.iter().map(|candidate| candidate.value));
        self.values.sort_unstable();
        let mut beaten = vec![false; self.values.len()];
        for (better, worse, _) in &self.comparisons {
            if let (Ok(better), Ok(worse)) =
                (self.values.binary_search(better), self.values.binary_search(worse))
            {
                beaten[worse] |= better != worse;
            }
        }
        if !beaten.contains(&false) {
            return false;
        }
        let survives = |value: &Value| self.values.binary_search(value).is_ok_and(|at| !beaten[at]);
        self.candidates.retain(|candidate| survives(&candidate.value));
        if self.explains {
            self.comparisons.retain(|(better, ..)| survives(better));
            self.cite_pairs(memory);
        }
        true
    }

    fn cite_pairs(&mut self, memory: &Memory) {
        self.comparisons.sort_by_key(|&(a, b, pref)| (a, b, memory.prefs[pref].level));
        self.comparisons.dedup_by_key(|&mut (a, b, _)| (a, b));
        self.reasons.extend(self.comparisons.iter().map(|&(.., pref)| pref));
    }

    fn best(&mut self, memory: &Memory) {
        self.narrow(memory, Best, true);
    }

    fn not_worst(&mut self, memory: &Memory) {
        self.narrow(memory, Worst, false);
    }

    /// Keeps the candidates that have, or lack, a `kind` preference, unless there are none.
    fn narrow(&mut self, memory: &Memory, kind: Preference, wanted: bool) {
        let keeps = |candidate: &Candidate| candidate.kinds.has(kind) == wanted;
        if self.candidates.len() > 1 && self.candidates.iter().any(keeps) {
            for index in (0..self.candidates.len()).take(if self.explains { usize::MAX } else { 0 })
            {
                self.cite(memory, self.candidates[index], kind);
            }
            self.candidates.retain(keeps);
        }
    }

    /// Whether each candidate is indifferent, either outright or to each of the others.
    fn indifferent(&mut self, memory: &Memory) -> bool {
        let outright = |c: &Candidate| c.kinds.has(Indifferent) || c.kinds.has(Numeric);
        if self.candidates.iter().all(outright) {
            return true;
        }
        self.gather_equivalences(memory);
        self.comparisons.sort_unstable();
        let paired = |a: Value, b: Value| {
            a == b
                || self
                    .comparisons
                    .binary_search_by_key(&(a.min(b), a.max(b)), |&(a, b, _)| (a, b))
                    .is_ok()
        };
        self.candidates
            .iter()
            .all(|a| outright(a) || self.candidates.iter().all(|b| paired(a.value, b.value)))
    }

    fn gather_equivalences(&mut self, memory: &Memory) {
        self.comparisons.clear();
        for &candidate in self.all.iter().filter(|c| c.kinds.has(Equivalent)) {
            let pair = |(id, p): (PrefId, &Pref)| {
                (candidate.value.min(p.referent), candidate.value.max(p.referent), id)
            };
            self.comparisons.extend(prefs(memory, candidate, Equivalent).map(pair));
        }
    }

    /// Adds the reasons for picking `winner` from several candidates.
    pub fn explain_pick(&mut self, memory: &Memory, winner: Candidate) {
        if self.explains && self.candidates.len() > 1 {
            self.reasons.extend(prefs(memory, winner, Numeric).map(|(id, _)| id));
            self.gather_equivalences(memory);
            self.comparisons.retain(|&(a, b, _)| a == winner.value || b == winner.value);
            self.cite_pairs(memory);
        }
    }
}
