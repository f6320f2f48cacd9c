//! Watching an agent run: the trace, explanations of what it learns, and runs that end on an event.
//!
//! The kernel calls in here only while [`Observer::on`] is set, and nothing here changes what the
//! agent does. Whatever can be seen by comparing the agent before and after a step has no hook.

mod firings;
mod results;
mod show;
mod steps;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

pub use results::{Derivation, Firing, Outcome, Premise, Source, Tally};
pub use show::Detail;
pub use steps::{Costs, Until};

use crate::host::Host;
use crate::memory::InstId;
use crate::rule::{RuleId, RuleRef};

/// Something that `trace` can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Decisions,
    Phases,
    ChunkWarnings,
    Dependencies,
    Consistency,
    DefaultRules,
    UserRules,
    Chunks,
    Justifications,
    Templates,
    Waterfall,
    Elements,
    Preferences,
    Assertions,
    DependencyElements,
    Selection,
    Reinforcement,
    Backtracing,
    LearnedNames,
    LearnedRules,
    Epmem,
    Smem,
    Wma,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Topics(u32);

impl Topics {
    pub fn has(self, topic: Topic) -> bool {
        self.0 >> topic as u32 & 1 != 0
    }

    pub fn set(&mut self, topic: Topic, on: bool) {
        self.0 = self.0 & !(1 << topic as u32) | u32::from(on) << topic as u32;
    }
}

/// `wm watch`: the changes to trace, if not all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filter {
    /// Each field as `print` shows it; `None` fits any.
    pub fields: [Option<String>; 3],
    pub adds: bool,
    pub removes: bool,
}

/// What has been asked for. `soar init` keeps it.
#[derive(Default)]
pub struct Wanted {
    pub topics: Topics,
    /// How much to say of the elements that a firing matched.
    pub detail: Detail,
    /// `production watch`.
    pub rules: Vec<RuleRef>,
    pub filters: Vec<Filter>,
    /// Keep the derivation of every chunk; of those that these rules lead to; of justifications too.
    pub explains_all: bool,
    pub explains_rules: Vec<RuleRef>,
    pub explains_justifications: bool,
    /// Stop once a derivation is kept; once no valid rule can be made of a result.
    pub stops_at_derivation: bool,
    pub stops_at_failure: bool,
    /// `stats --track`.
    pub tracks: bool,
}

/// What has been seen since `soar init`.
#[derive(Default)]
pub struct Seen {
    /// Lines of the trace that the host has not had yet.
    lines: Vec<String>,
    in_phase: bool,
    /// The level and support of the last firing in this step.
    wave: Option<(u16, bool)>,
    /// What the traced firings matched, for when they retract.
    matched: FxHashMap<InstId, (RuleRef, String)>,
    /// Each tuned rule's value when it was last traced.
    values: FxHashMap<RuleId, f64>,
    /// The last cycle whose input phase was seen, and the newest timetag at its end.
    last_input: (u64, u64),
    pub until: Option<Until>,
    pub costs: Vec<Costs>,
    pub tally: Tally,
}

#[derive(Default)]
pub struct Observer {
    /// Whether anything is wanted of a run.
    pub on: bool,
    pub wanted: Wanted,
    pub seen: Seen,
    /// The newest last. Those of chunks outlast `soar init`, as the chunks do.
    pub derivations: VecDeque<Derivation>,
    pub derived: u64,
}

impl Observer {
    /// After any change to what is wanted.
    pub fn refresh(&mut self) {
        self.on = self.wanted.topics != Topics::default()
            || !self.wanted.rules.is_empty()
            || self.wanted.tracks
            || self.seen.until.is_some();
    }

    pub fn forget_run(&mut self) {
        self.seen = Seen::default();
        self.derivations.retain(|derivation| derivation.rule.is_some());
        self.derived = self.derivations.back().map_or(0, |newest| newest.number);
    }

    #[inline]
    pub fn traces(&self, topic: Topic) -> bool {
        self.wanted.topics.has(topic)
    }

    /// Adds a line to the trace, if its topic is on.
    #[inline]
    pub fn say(&mut self, topic: Topic, line: impl FnOnce() -> String) {
        if self.traces(topic) {
            self.seen.lines.push(line());
        }
    }

    pub fn flush(&mut self, host: &mut dyn Host) {
        self.seen.lines.drain(..).for_each(|line| host.trace(&line));
    }
}
