//! The agent: its parts, and what keeps them in step.

use polya_base::Budget;
use rustc_hash::FxHashSet;

use crate::activation::Activation;
use crate::agenda::Inbox;
use crate::arena::Handle;
use crate::commands::Shell;
use crate::cycle::Cycle;
use crate::decide::{Decider, Stack, Tuning, dependencies};
use crate::episodic::Episodic;
use crate::fire::Firer;
use crate::host::Host;
use crate::learn::Learner;
use crate::link::Link;
use crate::memory::{Change, InstId, Memory, Pref, PrefId, Wme, WmeId};
use crate::observe::Observer;
use crate::rete::Rete;
use crate::rule::{Kind, Rule, RuleId, Rules, VALUE};
use crate::semantic::Semantic;
use crate::settings::Settings;
use crate::stop::Stop;
use crate::symbols::{Id, Symbols, known};

/// Counted from the last `soar init`, as by Soar's `stats`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    pub decisions: u64,
    pub elaboration_cycles: u64,
    pub firings: u64,
    pub wme_additions: u64,
    pub wme_removals: u64,
    pub rules: u64,
    pub chunks: u64,
    /// Partial matches made and elements tested: the matcher's work, without a clock.
    #[doc(hidden)]
    pub match_effort: u64,
    /// Preferences, instantiations and symbols held, whether in use or not yet collected.
    #[doc(hidden)]
    pub records: u64,
}

/// The fewest records between two collections, late in a run and early: few enough to stay in the cache.
const COLLECTION_PERIOD: usize = 2048;
const SHORTEST_PERIOD: usize = 128;

pub struct Agent {
    pub(crate) symbols: Symbols,
    pub(crate) rules: Rules,
    pub(crate) settings: Settings,
    pub(crate) shell: Shell,
    pub(crate) semantic: Semantic,
    pub(crate) episodic: Episodic,
    pub(crate) activation: Activation,
    pub(crate) decider: Decider,
    pub(crate) budget: Budget,
    pub(crate) observer: Observer,
    pub(crate) host_failure: Option<String>,
    /// How often `soar init` has run. It replaces every part below.
    pub(crate) epoch: u64,
    pub(crate) memory: Memory,
    pub(crate) rete: Rete,
    pub(crate) stack: Stack,
    pub(crate) inbox: Inbox,
    pub(crate) firer: Firer,
    pub(crate) learner: Learner,
    pub(crate) cycle: Cycle,
    /// The input link and the output link.
    pub(crate) links: [Id; 2],
    warned: FxHashSet<String>,
    collect_at: usize,
    /// Within a commit: the elements removed, and the firings that start a goal dependency set.
    changed: Vec<WmeId>,
    first_persistent: Vec<(u16, InstId)>,
}

impl Agent {
    /// An agent with no rules, and the seed 1. `budget` bounds all that it does.
    #[doc(hidden)]
    pub fn new(budget: Budget) -> Self {
        let (symbols, rules, settings, shell, semantic, decider, epoch) = Default::default();
        let (memory, rete, stack, inbox, firer, learner, cycle, links, warned) = Default::default();
        let mut agent = Self {
            symbols,
            rules,
            settings,
            shell,
            semantic,
            episodic: Episodic::default(),
            activation: Activation::default(),
            decider,
            budget,
            observer: Observer::default(),
            host_failure: None,
            epoch,
            memory,
            rete,
            stack,
            inbox,
            firer,
            learner,
            cycle,
            links,
            warned,
            collect_at: SHORTEST_PERIOD,
            changed: Vec::new(),
            first_persistent: Vec::new(),
        };
        agent.start();
        agent
    }

    #[doc(hidden)]
    pub fn set_budget(&mut self, budget: Budget) {
        self.budget = budget;
    }

    pub fn seed(&mut self, seed: u64) {
        self.decider.random.seed(seed);
    }

    /// `soar init`: keeps the rules and settings, and builds all else anew.
    pub(crate) fn init(&mut self) {
        self.stack.truncate(1, &mut self.memory);
        self.pay_ended();
        self.epoch += 1;
        (self.memory, self.rete, self.stack, self.inbox) = Default::default();
        (self.firer, self.learner, self.cycle, self.warned) = Default::default();
        self.symbols.forget_ids();
        self.reset_memories();
        self.start();
        for id in self.rules.ids() {
            let rule = &mut self.rules[id];
            (rule.firings, rule.duplicates) = Default::default();
            rule.node = self.rete.add_rule(id, &rule.body.conditions, &self.symbols);
            // One by one, as when they were loaded, so that they fire in the same order.
            self.sort_matches();
        }
        // Symbols of the last run would change what `make-constant-symbol` makes.
        self.collect();
        self.collect_at = SHORTEST_PERIOD;
        self.observer.forget_run();
    }

    fn start(&mut self) {
        let [io, input, output] =
            [b'I'; 3].map(|letter| self.memory.new_id(letter, 1, &mut self.symbols));
        self.stack.push(None, &mut self.memory, &mut self.symbols);
        for (id, attr, value) in [
            (self.stack[1].id, known::IO, io),
            (io, known::INPUT_LINK, input),
            (io, known::OUTPUT_LINK, output),
        ] {
            self.memory.add(id, attr, value.into(), PrefId::default());
        }
        self.links = [input, output];
        self.commit();
    }

    /// Working memory, to read or to give input to between runs.
    pub fn link(&mut self) -> Link<'_> {
        Link(self)
    }

    pub fn stats(&self) -> Stats {
        Stats {
            decisions: self.cycle.decisions,
            elaboration_cycles: self.cycle.elaborations,
            firings: self.firer.firings,
            wme_additions: self.memory.additions,
            wme_removals: self.memory.removals,
            rules: (self.rules.len() - self.rules.count(Kind::Template)) as u64,
            chunks: self.rules.count(Kind::Chunk) as u64,
            match_effort: self.rete.effort(),
            records: self.records() as u64,
        }
    }

    /// Each rule's name and how often it has fired, in the order they were added.
    pub fn firing_counts(&self) -> Vec<(String, u64)> {
        self.rules
            .ids()
            .into_iter()
            .map(|id| (self.rules[id].name.to_string(), self.rules[id].firings))
            .collect()
    }

    /// How many rules were ignored as they were loaded, because each duplicated another.
    #[doc(hidden)]
    pub fn duplicates_ignored(&self) -> u64 {
        self.shell.duplicates
    }

    /// Its matches reach the agenda at the next [`sort_matches`](Self::sort_matches).
    pub(crate) fn add_rule(&mut self, mut rule: Rule) -> RuleId {
        let value = rule.initial_value().and_then(|value| self.symbols.as_float(value));
        rule.tuning = value.map(|future| Tuning { future, ..Tuning::default() });
        rule.body.each_constant(|value| _ = self.symbols.pin(value));
        let id = self.rules.insert(rule);
        self.rules[id].node =
            self.rete.add_rule(id, &self.rules[id].body.conditions, &self.symbols);
        id
    }

    pub(crate) fn excise(&mut self, id: RuleId) {
        let rule = self.rules.remove(id);
        self.rete.remove_rule(rule.node);
    }

    /// Gives each warning once, so that a loop cannot flood the host.
    pub(crate) fn warn(&mut self, host: &mut dyn Host, message: String) {
        if self.settings.warnings && self.warned.len() < 1000 && !self.warned.contains(&message) {
            host.warn(&message);
            self.warned.insert(message);
        }
    }

    /// The run ends after this phase. A halt outranks any other reason.
    pub(crate) fn request_stop(&mut self, stop: Stop) {
        let outranks = |old| old == Stop::Interrupted && stop != Stop::Finished;
        if stop == Stop::Halted || self.cycle.stop.is_none_or(outranks) {
            self.cycle.stop = Some(stop);
        }
    }

    /// Brings working memory in line with the preferences, and the agenda in line with that.
    #[inline(always)]
    pub(crate) fn commit(&mut self) {
        if !self.memory.is_settled() {
            self.resolve();
        }
        self.sort_matches();
    }

    #[inline(never)]
    fn resolve(&mut self) {
        loop {
            self.pay_ended();
            while let Some(change) = self.memory.next_change() {
                match change {
                    Change::Added(wme) => self.added(wme),
                    Change::Removed(wme) => self.changed.push(wme),
                }
            }
            // A dependency counts even if it goes in the very wave that relies on it.
            while let Some((level, inst)) = self.first_persistent.pop() {
                self.stack[level].has_dependencies = true;
                dependencies::record(inst, &mut self.memory);
                if self.observer.on {
                    self.observe_dependencies(level);
                }
            }
            while let Some(wme) = self.changed.pop() {
                self.removed(wme);
            }
            self.pay_ended();
            if !self.memory.remove_unlinked() {
                break;
            }
        }
        if self.observer.on {
            self.observe_changes();
        }
        if let Some(encoder) = &mut self.episodic.encoder {
            encoder.observe(&self.memory, &self.symbols);
        }
        if let Err(overrun) = self.memory.flush(&mut self.rete, &self.symbols, &self.budget) {
            self.request_stop(Stop::Overrun(overrun));
        }
    }

    /// After a command. One that a rule gives takes effect when its wave ends.
    pub(crate) fn commit_between_runs(&mut self) {
        if !self.cycle.running {
            self.commit();
        }
    }

    /// A state that has gone gets its last reward, while its reward link is still there.
    #[inline(always)]
    fn pay_ended(&mut self) {
        if !self.stack.ended.is_empty() {
            self.pay_each_ended();
        }
    }

    #[cold]
    fn pay_each_ended(&mut self) {
        while let Some(mut credit) = self.stack.ended.pop() {
            credit.gather(false, &self.memory, &self.symbols, &self.settings.reinforcement);
            credit.update(None, false, &mut self.rules, &self.settings.reinforcement);
        }
    }

    #[inline]
    fn added(&mut self, wme: WmeId) {
        let Wme { pref, element, .. } = self.memory.wmes[wme];
        let Pref { persistent, level, inst, .. } = self.memory.prefs[pref];
        if persistent
            && level > 1
            && !element.acceptable
            && !self.stack[level].has_dependencies
            && self.first_persistent.last() != Some(&(level, inst))
        {
            self.first_persistent.push((level, inst));
        }
    }

    /// Takes back whatever decision rested on an element that has gone.
    #[inline(always)]
    pub(crate) fn removed(&mut self, wme: WmeId) {
        let Wme { element, dependent, .. } = self.memory.wmes[wme];
        if element.acceptable {
            let level = self.memory.state_level(element.fields[0]);
            let operator = if level == 0 { None } else { self.stack[level].operator.some() };
            if operator.is_some_and(|wme| {
                self.memory.wmes[wme].element.fields[VALUE] == element.fields[VALUE]
            }) {
                self.stack.undecide(level, &mut self.memory);
            }
        } else if let level @ 2.. = self.memory.levels.state_level(dependent) {
            if self.observer.on {
                self.observe_lost_dependency(dependent, wme);
            }
            self.stack.truncate(level - 1, &mut self.memory);
            self.memory.objects[self.stack[level - 1].id].undecided = true;
        }
    }

    fn records(&self) -> usize {
        self.memory.prefs.len() + self.memory.insts.len() + self.symbols.len()
    }

    /// Collects garbage once the records have grown by a good part.
    #[inline(always)]
    pub(crate) fn collect_if_due(&mut self) {
        if self.records() >= self.collect_at {
            let due = self.collect_at;
            self.collect();
            if self.summarise_history() {
                // The next period must not be reckoned from a history that is about to go.
                self.collect_at = due;
                self.collect();
            }
        }
    }

    #[inline(never)]
    pub(crate) fn collect(&mut self) {
        self.commit();
        let mut roots: Vec<PrefId> = self.episodic.results().copied().collect();
        for goal in &mut self.stack.goals {
            goal.prefs.retain(|&pref| self.memory.prefs[pref].fact.is_some());
            goal.copies.retain(|&id| self.memory.elements(id).next().is_some());
            roots.extend(&goal.port.results);
            roots.extend(goal.reasons.iter().chain([&goal.winner]));
        }
        self.links.into_iter().for_each(|id| self.symbols.mark(id.into()));
        self.memory.collect(roots, &mut self.symbols);
        self.symbols.sweep();
        // A short run never earns back the cost of touching fresh memory, so it collects more often.
        let live = self.records();
        let earned = usize::try_from(self.firer.firings / 8).unwrap_or(usize::MAX);
        let room = earned.clamp(live / 4 + SHORTEST_PERIOD, live + COLLECTION_PERIOD);
        // A sweep visits every place that was ever used, so the period shrinks only slowly.
        self.collect_at = (live + room).max(self.collect_at / 16 * 15);
    }
}
