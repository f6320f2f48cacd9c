//! Chunking: explain each result of a substate, and keep the explanation.
//!
//! Every result needs one, since it must outlast the substate. With learning off that is a
//! *justification*, which supports the result for as long as the elements that it rests on remain.
//! With learning on it is generalised into a *chunk*, a new rule. Either one counts as a firing in
//! a higher state, which may have results of its own.

mod backtrace;
mod generalise;
mod history;
mod identities;
mod repair;
mod results;
mod template;

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::agenda::Expected;
use crate::agent::Agent;
use crate::arena::Lists;
use crate::decide::Impasse;
use crate::host::Host;
use crate::limits;
use crate::memory::{Caveats, InstId, Memory, Pref, PrefId};
use crate::observe::Outcome;
use crate::rule::{
    ATTR, Condition, Flags, ID, Kind, Preference, Rule, RuleId, Rules, VALUE, mix, normalise,
};
use crate::settings::Learn;
use crate::stop::Stop;
use crate::symbols::known;
use backtrace::Trace;
use generalise::{Explanation, generalise};
use results::Found;

#[derive(Default)]
pub struct Learner {
    /// The number of the present decision cycle.
    pub cycles: u64,
    pub chunks_this_cycle: u64,
    backtraces: u64,
    /// Where the preferences of the firing that is being explained start.
    first_fresh: usize,
    names: u64,
}

impl Learner {
    fn numbered_name(&mut self, prefix: &str, rules: &Rules) -> String {
        loop {
            self.names += 1;
            let name = format!("{prefix}{}", self.names);
            if rules.named(&name).is_none() {
                return name;
            }
        }
    }
}

/// What came of trying to make a chunk.
enum Chunk {
    New(Explanation, Box<Rule>, Vec<crate::symbols::Value>),
    /// The rule that exists already will make the results itself.
    Duplicate,
    Invalid,
}

impl Agent {
    /// Explains the results of a firing whose preferences are the fresh ones from `first` on.
    #[inline]
    pub(crate) fn learn(
        &mut self,
        mut rule: Option<RuleId>,
        inst: InstId,
        mut first: usize,
        host: &mut dyn Host,
    ) {
        let mut level = self.memory.insts[inst].level;
        self.learner.first_fresh = first;
        while self.firer.fresh[first..]
            .iter()
            .any(|&pref| self.memory.levels.level(self.memory.prefs[pref].id()) < level)
        {
            let next = self.firer.fresh.len();
            let Some((inst, chunk)) = self.explain(rule, level, first, host) else { return };
            (rule, level, first) = (chunk, self.memory.insts[inst].level, next);
        }
    }

    fn is_over_quota(&mut self, rule: Option<RuleId>, host: &mut dyn Host) -> bool {
        let (chunks, dupes) = (self.settings.chunking.max_chunks, self.settings.chunking.max_dupes);
        if self.learner.chunks_this_cycle >= chunks {
            self.warn(host, format!("learning paused after {chunks} chunks in one decision (`chunk max-chunks N` allows more)"));
            return true;
        }
        rule.is_some_and(|rule| matches!(self.rules[rule].duplicates, (at, count) if at == self.learner.cycles && count >= dupes))
    }

    fn learns_at(&self, level: u16, caveats: Caveats) -> bool {
        let (goal, chunking) = (&self.stack[level], &self.settings.chunking);
        let wanted = match chunking.learn {
            Learn::Always => true,
            Learn::Never => false,
            Learn::Only => goal.force_learn,
            Learn::Except => !goal.dont_learn,
        };
        let doubtful = caveats.quiescence
            || caveats.opaque
            || caveats.local_negation && !chunking.allow_local_negations;
        wanted && !doubtful && !(chunking.bottom_only && goal.has_results_below)
    }

    /// Makes the firing that stands for the results in a higher state, and its rule if it is a chunk.
    fn explain(
        &mut self,
        rule: Option<RuleId>,
        level: u16,
        first: usize,
        host: &mut dyn Host,
    ) -> Option<(InstId, Option<RuleId>)> {
        if self.is_over_quota(rule, host) {
            return None;
        }
        let made = &self.firer.fresh[first..];
        let proposes = made.iter().map(|&pref| &self.memory.prefs[pref]).any(|pref| {
            pref.kind == Preference::Acceptable
                && pref.fields[ATTR] == known::OPERATOR
                && self.memory.state_level(pref.fields[ID]) != 0
        });
        let results = results::find(made, level, &self.stack[level].copies, &self.memory);
        (1..level).for_each(|above| self.stack[above].has_results_below = true);
        self.learner.backtraces += 1;
        let mut trace = Trace::new(
            &self.memory,
            &self.symbols,
            &self.settings.chunking,
            &self.stack[level],
            self.learner.backtraces,
        );
        trace.explain(&results);
        if trace.grounds.is_empty() {
            self.observe_result(Outcome::Ungrounded, rule, level, self.learner.backtraces);
            return None;
        }
        let mut caveats = trace.caveats;
        caveats.opaque |= trace.identities.is_none();
        let mut explanation = if caveats.opaque {
            Explanation::opaque(&trace)
        } else {
            generalise(&mut trace, &results)
        };
        let negations: Vec<Condition> =
            trace.negations.into_iter().map(|negation| negation.ground).collect();

        let mut chunk = None;
        let (source, tried) = (rule, self.learns_at(level, caveats));
        if tried {
            self.learner.chunks_this_cycle += 1;
            match self.make_chunk(explanation.clone(), rule, level) {
                Chunk::New(repaired, rule, bindings) => {
                    (explanation, chunk) = (repaired, Some((*rule, bindings)))
                }
                Chunk::Invalid => {}
                Chunk::Duplicate => {
                    self.observe_result(Outcome::Duplicate, rule, level, self.learner.backtraces);
                    self.discard(&results);
                    let (at, count) = &mut self.rules[rule?].duplicates;
                    (*at, *count) = (
                        self.learner.cycles,
                        if *at == self.learner.cycles { *count + 1 } else { 1 },
                    );
                    return None;
                }
            }
        }
        let persistent =
            !proposes && self.applies_operator(&explanation, &results, chunk.is_some());
        let inst = self.instantiate(explanation, caveats, &results, persistent);
        let (holds, rule) = match chunk {
            Some((rule, bindings)) => self.add_chunk(rule, bindings, inst),
            None => (self.justify(inst, &negations), None),
        };
        let outcome = Outcome::Made { inst, chunk: rule, tried };
        self.observe_result(outcome, source, level, self.learner.backtraces);
        if self.activation.on {
            self.note_justification(inst);
        }
        let record = &mut self.memory.insts[inst];
        record.holds = holds;
        if record.level == 1 {
            // Nothing is ever explained through the top state.
            record.evidence.clear();
        }
        Some((inst, rule))
    }

    fn make_chunk(&mut self, mut chunk: Explanation, source: Option<RuleId>, level: u16) -> Chunk {
        chunk.drop_implied_proposals();
        if self.settings.chunking.add_links {
            chunk.link_recalled(&mut self.symbols);
        }
        let repaired = repair::repair(&mut chunk, &self.stack, &self.memory, &self.symbols);
        let fits = chunk.body.conditions.len().max(chunk.body.actions.len()) <= limits::RULE_SIZE;
        let Some(Ok(normal)) =
            repaired.filter(|()| fits).map(|()| normalise(&chunk.body, &self.rules.fanouts))
        else {
            return Chunk::Invalid;
        };
        if self.rules.duplicate(&normal.body, Kind::Chunk).is_some() {
            return Chunk::Duplicate;
        }
        let lineage =
            source.map(|source| &self.rules[source]).map(|source| match &source.lineage {
                Some((origin, rounds)) => (origin.clone(), rounds + 1),
                None => (source.name.clone(), 1),
            });
        let name = self.chunk_name(lineage.as_ref(), level);
        let bindings = normal.origins.iter().map(|var| chunk.bindings[var.index()]).collect();
        let rule = Rule::new(&name, Flags { kind: Kind::Chunk, ..Flags::default() }, normal.body);
        Chunk::New(chunk, rule.descended(lineage).into(), bindings)
    }

    fn chunk_name(&mut self, lineage: Option<&(Arc<str>, u32)>, level: u16) -> String {
        if self.settings.chunking.numbered_names {
            return self.learner.numbered_name("chunk", &self.rules);
        }
        let origin = match lineage {
            Some((origin, 1)) => format!("*{origin}"),
            Some((origin, rounds)) => format!("x{rounds}*{origin}"),
            None => String::new(),
        };
        let impasse = match self.stack[level - 1].impasse {
            None => "",
            Some(Impasse::Tie) => "*Tie",
            Some(Impasse::Conflict) => "*Conflict",
            Some(Impasse::ConstraintFailure) => "*Failure",
            Some(Impasse::StateNoChange | Impasse::OperatorNoChange) => "*OpNoChange",
        };
        let run = if self.epoch == 0 { String::new() } else { format!("{}-", self.epoch + 1) };
        let name = format!(
            "chunk{origin}{impasse}*t{run}{}-{}",
            self.learner.cycles, self.learner.chunks_this_cycle
        );
        if self.rules.named(&name).is_none() {
            name
        } else {
            self.learner.numbered_name(&format!("{name}-"), &self.rules)
        }
    }

    /// Keeps new results out of memory, with the deeper preferences that they are clones of.
    fn discard(&mut self, results: &[Found]) {
        let mut doomed: FxHashSet<PrefId> = results.iter().map(|result| result.pref).collect();
        // A clone comes after its original.
        for &pref in self.firer.fresh[self.learner.first_fresh..].iter().rev() {
            if doomed.contains(&self.memory.prefs[pref].clone) {
                doomed.insert(pref);
            }
        }
        self.firer.fresh.retain(|pref| !doomed.contains(pref));
    }

    /// The deepest state that an explanation tests, or else the deepest that it has anything of.
    fn level_of(&self, explanation: &Explanation) -> u16 {
        let ids = || explanation.evidence.iter().map(|evidence| evidence.id());
        let deepest =
            ids().map(|id| self.memory.levels.state_level(id)).max().filter(|&level| level != 0);
        deepest
            .or_else(|| ids().map(|id| self.memory.levels.level(id)).max())
            .unwrap_or(1)
            .min(self.stack.depth())
    }

    /// Results get their support as if the explanation were a rule that fired. In Soar a new chunk's
    /// own results persist even if they elaborate the operator.
    fn applies_operator(
        &self,
        explanation: &Explanation,
        results: &[Found],
        is_chunk: bool,
    ) -> bool {
        let state = self.stack[self.level_of(explanation)].id.into();
        let mut elements = explanation.evidence.iter().map(|evidence| evidence.element);
        elements
            .find(|e| e.fields[..VALUE] == [state, known::OPERATOR] && !e.acceptable)
            .is_some_and(|selected| {
                is_chunk
                    || results.iter().all(|result| {
                        self.memory.prefs[result.pref].fields[ID] != selected.fields[VALUE]
                    })
            })
    }

    /// The firing of an explanation: it makes a clone of each result.
    fn instantiate(
        &mut self,
        explanation: Explanation,
        caveats: Caveats,
        results: &[Found],
        persistent: bool,
    ) -> InstId {
        let level = self.level_of(&explanation);
        let id = self.memory.new_inst(self.stack[level].id, level);
        let inst = &mut self.memory.insts[id];
        (inst.caveats, inst.owns_body) = (caveats, true);
        (inst.body, inst.bindings, inst.evidence) =
            (Some(Arc::new(explanation.body)), explanation.bindings, explanation.evidence);
        for (action, result) in results.iter().enumerate() {
            let Pref { fields, referent, kind, .. } = self.memory.prefs[result.pref];
            let clone = Pref {
                fields,
                referent,
                kind,
                persistent,
                inst: id,
                action: action as u32,
                ..Pref::default()
            };
            self.memory.prefs[result.pref].clone = self.memory.new_pref(clone);
            self.firer.fresh.push(self.memory.prefs[result.pref].clone);
        }
        id
    }

    fn rests_on_memory(&self, inst: InstId) -> bool {
        self.memory.insts[inst]
            .evidence
            .iter()
            .all(|e| self.memory.is_present(e.wme, e.element.timetag))
    }

    /// Returns whether the chunk matches as `inst` does.
    fn add_chunk(
        &mut self,
        rule: Rule,
        bindings: Vec<crate::symbols::Value>,
        inst: InstId,
    ) -> (bool, Option<RuleId>) {
        if self.settings.chunking.interrupt {
            self.request_stop(Stop::Interrupted);
        }
        let rule = self.add_rule(rule);
        self.memory.insts[inst].rule = self.rules.reference(rule);
        let possible = self.rests_on_memory(inst);
        self.inbox.expected = possible.then_some(Expected { rule, inst, bindings });
        self.sort_matches();
        (self.inbox.expected.take().is_none() && possible, Some(rule))
    }

    /// Whether each of its results is already supported by a justification with the same conditions.
    /// Otherwise a result that every substate returns would gain a support from each.
    fn repeats_a_justification(&self, inst: InstId) -> bool {
        let Memory { insts, prefs, .. } = &self.memory;
        prefs.list(insts[inst].prefs, |pref| pref.next_of_inst).all(|new| {
            let new = &prefs[new];
            let olds = self.memory.prefs_of(self.memory.fact(new.fields).unwrap_or_default());
            olds.map(|old| (&prefs[old], &insts[prefs[old].inst])).any(|(old, support)| {
                (old.kind, old.referent, old.level) == (new.kind, new.referent, new.level)
                    && !(old.persistent || support.retracting || support.watch.is_none())
                    && support.signature == insts[inst].signature
            })
        })
    }

    /// Returns whether the justification holds, in which case the matcher watches over it.
    fn justify(&mut self, inst: InstId, negations: &[Condition]) -> bool {
        if !self.rests_on_memory(inst) {
            return false;
        }
        let record = &mut self.memory.insts[inst];
        if !record.persistent {
            let timetags = record.evidence.iter().map(|evidence| mix(evidence.element.timetag, 0));
            record.signature = timetags.fold(FxBuildHasher.hash_one(negations), u64::wrapping_add);
            if self.repeats_a_justification(inst) {
                return false;
            }
        }
        let wmes = self.memory.insts[inst].evidence.iter().map(|evidence| evidence.wme);
        let watch = self.rete.watch(inst, wmes, negations);
        self.memory.insts[inst].watch = Some(watch);
        self.sort_matches();
        let holds = self.rete.holds(watch);
        if !holds && !self.memory.insts[inst].retracting {
            self.rete.unwatch(watch);
        }
        holds
    }
}
