//! Episodic memory: records of the top state, recalled through `^epmem` by number or by a cue.
//!
//! The `encoder` turns changes to working memory into the spans of the `store`, which `timeline`s
//! index. A query is read as a `cue`; the `search` goes back through time a `window` at a time, and
//! tries a `graph` match on an episode that has every leaf.

mod answer;
mod cue;
mod encoder;
mod file;
mod graph;
mod request;
mod search;
mod store;
#[cfg(test)]
mod tests;
mod timeline;
mod window;

use rustc_hash::FxHashSet;

pub use store::{Episodes, Span, Target, Time};

use crate::agent::Agent;
use crate::arena::Handle;
use crate::host::Host;
use crate::long_term::Reply;
use crate::long_term::storage::{Backing, Stored};
use crate::memory::{PrefId, WmeId};
use crate::observe::Topic;
use crate::rule::{ATTR, VALUE};
use crate::stop::{Overrun, Stop};
use crate::symbols::{Id, Name, Value, known};
use encoder::Encoder;

/// After which phase episodes are recorded and commands answered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Output,
    Selection,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    Never,
    /// Something new on the output link.
    Output,
    Decision,
}

pub struct Settings {
    pub moment: Moment,
    pub trigger: Trigger,
    /// Whether to record, the next time only, whatever the trigger says.
    pub force: Option<bool>,
    /// Attributes that are not recorded; pinned.
    pub exclusions: Vec<Value>,
    pub graph_match: bool,
    /// Below 1, a leaf of a cue weighs its activation rather than 1.
    pub balance: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            moment: Moment::Output,
            trigger: Trigger::Decision,
            force: None,
            exclusions: vec![known::EPMEM, known::SMEM],
            graph_match: true,
            balance: 1.0,
        }
    }
}

#[derive(Default)]
pub struct Stats {
    pub retrievals: u64,
    pub queries: u64,
    pub nexts: u64,
    pub previouses: u64,
    /// Of the last episode retrieved.
    pub elements: usize,
    /// Of the last query.
    pub positive: usize,
    pub negative: usize,
    pub found: Time,
    pub cardinality: i64,
}

/// One state's `^epmem` link.
struct Port {
    state: Name,
    /// The elements `^epmem`, `^command` and `^result`.
    frame: [WmeId; 3],
    /// The newest timetag and the number of the command's elements when last looked at.
    seen: (u64, usize),
    /// What is on `^result`. Some may have been withdrawn.
    results: Vec<PrefId>,
    /// What `next` and `previous` start from, or 0.
    retrieved: Time,
}

#[derive(Default)]
pub struct Episodic {
    pub on: bool,
    pub settings: Settings,
    pub store: Episodes,
    pub backing: Backing,
    pub stats: Stats,
    /// None until an episode has been recorded from this working memory, with these settings.
    pub encoder: Option<Box<Encoder>>,
    /// By level, as the stack was when last served.
    ports: Vec<Port>,
    /// The newest timetag that has been seen on the output link.
    newest_output: u64,
}

impl Episodic {
    /// Keeps only the settings and the episodes.
    pub fn reset(&mut self) {
        (self.stats, self.encoder, self.ports, self.newest_output) = Default::default();
        self.backing.in_use = false;
    }

    /// For the collector.
    pub fn results(&self) -> impl Iterator<Item = &PrefId> {
        self.ports.iter().flat_map(|port| &port.results)
    }

    fn port(&mut self, level: u16) -> &mut Port {
        &mut self.ports[usize::from(level) - 1]
    }
}

impl Agent {
    /// Before any use of the episodes.
    pub(crate) fn attach_episodes(&mut self, host: &mut dyn Host) -> Result<(), String> {
        let Episodic { backing, store, encoder, .. } = &mut self.episodic;
        if backing.in_use {
            return Ok(());
        }
        *encoder = None;
        backing.connect(store, host.storage(), &mut self.symbols)?;
        backing.attach(store);
        if let Some(path) =
            backing.opened().filter(|_| backing.append.is_none() && !store.is_empty())
        {
            let message = format!(
                "{} has {}, which Soar would erase and polya keeps: say which you want with `epmem \
                 --set append on` or `off`",
                path.display(),
                polya_base::count(store.count, "episode")
            );
            self.warn(host, message);
        }
        Ok(())
    }

    /// Records an episode if one is due, and answers each command that has changed.
    pub(crate) fn serve_episodic_memory(&mut self, host: &mut dyn Host) {
        if let Err(why) = self.attach_episodes(host) {
            host.warn(&why);
            return self.request_stop(Stop::Overrun(Overrun::Storage));
        }
        self.open_ports();
        if self.episodic.settings.force.take().unwrap_or_else(|| self.is_triggered()) {
            let Episodic { encoder, store, settings, .. } = &mut self.episodic;
            let top = self.stack[1].id;
            let encoder =
                encoder.get_or_insert_with(|| Encoder::new(top, &self.memory, store).into());
            encoder.record(store, &settings.exclusions, &self.memory, &mut self.symbols);
            self.observer.say(Topic::Epmem, || format!("Recorded episode {}.", store.count));
        }
        if self.stack.episodes != self.episodic.store.count {
            self.show_present();
        }
        for level in (1..=self.stack.depth()).rev() {
            let frame = self.episodic.port(level).frame;
            let Some([command, result]) = self.link_ends(frame) else { continue };
            let now = self.survey_below(command);
            let port = self.episodic.port(level);
            if now.0 <= port.seen.0 && now.1 == port.seen.1 {
                continue;
            }
            port.seen = (now.0.max(port.seen.0), now.1);
            port.results.drain(..).for_each(|pref| self.memory.withdraw(pref));
            if now.1 > 0 {
                let grounds = frame.into_iter().chain(self.memory.elements(command)).collect();
                let mut reply = Reply { result, level, grounds, facts: Vec::new() };
                self.answer_episodic(command, &mut reply);
                self.episodic.port(level).results = self.install(reply);
            }
        }
        self.commit();
    }

    fn open_ports(&mut self) {
        let ports = self.episodic.ports.iter().zip(&self.stack.goals);
        let kept =
            ports.take_while(|(port, goal)| port.state == self.symbols.name(goal.id)).count();
        self.episodic.ports.truncate(kept);
        for goal in &self.stack.goals[kept..] {
            let link = self.built_in(goal.id, known::EPMEM).unwrap_or_default();
            let [command, result] = [known::COMMAND, known::RESULT]
                .map(|attr| self.built_in(self.value_of(link), attr).unwrap_or_default());
            self.episodic.ports.push(Port {
                state: self.symbols.name(goal.id),
                frame: [link, command, result],
                seen: (0, 0),
                results: Vec::new(),
                retrieved: 0,
            });
        }
    }

    /// The oldest element with this attribute that no rule made.
    fn built_in(&self, id: Id, attr: Value) -> Option<WmeId> {
        let is_it = |&wme: &WmeId| {
            let wme = &self.memory.wmes[wme];
            wme.element.fields[ATTR] == attr && wme.fact.is_none()
        };
        self.memory.elements(id).filter(is_it).last()
    }

    fn value_of(&self, wme: WmeId) -> Id {
        self.memory.wmes[wme].element.fields[VALUE].id().unwrap_or_default()
    }

    fn is_triggered(&mut self) -> bool {
        if self.episodic.settings.trigger != Trigger::Output {
            return self.episodic.settings.trigger == Trigger::Decision;
        }
        let commands = self.memory.elements(self.links[1]).map(|wme| &self.memory.wmes[wme]);
        let newest = commands.filter(|wme| wme.fact.is_some()).map(|wme| wme.element.timetag).max();
        let old = self.episodic.newest_output;
        self.episodic.newest_output = old.max(newest.unwrap_or(0));
        self.episodic.newest_output > old
    }

    /// Brings every state's `^present-id` up to date.
    fn show_present(&mut self) {
        self.stack.episodes = self.episodic.store.count;
        let present = self.symbols.int(self.stack.episodes as i64 + 1);
        for level in (1..=self.stack.depth()).rev() {
            let link = self.episodic.port(level).frame[0];
            let link = self.value_of(link);
            if let Some(old) = self.built_in(link, known::PRESENT_ID) {
                self.memory.remove(old);
            }
            self.memory.add(link, known::PRESENT_ID, present, PrefId::default());
        }
    }

    /// The newest timetag and the number of the elements that `root` leads to.
    fn survey_below(&self, root: Id) -> (u64, usize) {
        let (mut survey, mut open, mut seen) = ((0, 0), Vec::new(), FxHashSet::default());
        let mut next = Some(root);
        while let Some(id) = next {
            for element in self.memory.elements(id).map(|wme| &self.memory.wmes[wme].element) {
                survey = (survey.0.max(element.timetag), survey.1 + 1);
                open.extend(element.fields[VALUE].id().filter(|&id| id != root && seen.insert(id)));
            }
            next = open.pop();
        }
        survey
    }
}
