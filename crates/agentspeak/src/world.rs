//! The agents of a run, their turns and their clock.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use polya_base::{Budget, Diagnostic, Limit};
use rustc_hash::FxHashMap;

use crate::agent::{Agent, AgentId, Alarm};
use crate::cycle::Reasoner;
use crate::host::Host;
use crate::load::{Loader, Template, Unloadable};
use crate::query::Query;
use crate::random::Random;
use crate::store::Store;
use crate::syntax::{Member, Texts};
use crate::term::{Symbol, Term, live_bytes};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub seed: u64,
    /// Whether to call [`Host::trace`].
    pub trace: bool,
    /// Ends the run after this many reasoning cycles.
    pub cycles: Option<u64>,
}

/// Why a run ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// No agent had anything left to do.
    Idle,
    /// `.stopMAS` gave this exit code.
    Stopped(i32),
    /// [`Settings::cycles`] were used up.
    Cycles,
    Limit(Limit),
    /// A file is malformed or needs Java. The last diagnostic says where.
    Refused,
    Error(String),
}

pub enum Timer {
    Alarm(AgentId, Alarm),
    Kill(AgentId),
    Stop(i32),
}

pub struct World<'h> {
    pub host: &'h mut dyn Host,
    pub settings: Settings,
    budget: Budget,
    pub texts: Texts,
    pub loader: Loader,
    /// `None` for an agent that was killed, and for the one whose turn it is.
    pub agents: Vec<Option<Box<Agent>>>,
    pub names: FxHashMap<Symbol, AgentId>,
    /// The last number that was put after each name.
    suffixes: FxHashMap<Symbol, u32>,
    awake: VecDeque<AgentId>,
    /// Microseconds since the start.
    pub now: u64,
    /// By when they are due, and then by when they were set.
    timers: BTreeMap<(u64, u64), Timer>,
    tickets: u64,
    /// The directory: who offers which service, and who wants to know.
    pub providers: Vec<(Symbol, String)>,
    pub subscribers: Vec<(Symbol, String)>,
    /// Counts the moments at which the environment may have changed; 0 if there is none.
    pub epoch: u64,
    pub ending: Option<Ending>,
    pub cycles: u64,
    pub failures: u64,
    pub spare_queries: Vec<Query>,
    pub spare_stores: Vec<Store>,
    /// Units of work until the budget is next looked at.
    fuel: u32,
    /// What the agents held at the last count, terms apart.
    held: usize,
    /// What terms held before this run.
    baseline: usize,
}

const FUEL: u32 = 1024;
/// The clock starts at the first moment of 2025, in milliseconds since 1970.
const START: u64 = 1_735_689_600_000;

impl<'h> World<'h> {
    pub fn new(host: &'h mut dyn Host, settings: &Settings, budget: &Budget) -> Self {
        Self {
            epoch: host.has_environment().into(),
            host,
            settings: settings.clone(),
            budget: budget.clone(),
            texts: Texts::default(),
            loader: Loader::default(),
            agents: Vec::new(),
            names: FxHashMap::default(),
            suffixes: FxHashMap::default(),
            awake: VecDeque::new(),
            now: 0,
            timers: BTreeMap::new(),
            tickets: 0,
            providers: Vec::new(),
            subscribers: Vec::new(),
            ending: None,
            cycles: 0,
            failures: 0,
            spare_queries: Vec::new(),
            spare_stores: Vec::new(),
            fuel: FUEL,
            held: 0,
            baseline: live_bytes(),
        }
    }

    /// A round takes a microsecond. When all agents are idle, the clock jumps to the next timer.
    pub fn run(&mut self) {
        let (last, mut census) = (self.settings.cycles.unwrap_or(u64::MAX), 0);
        let mut store = Store::default();
        while self.ending.is_none() {
            if !self.timers.is_empty() {
                self.ring_timers();
            } else if self.awake.is_empty() {
                return;
            }
            for _ in 0..self.awake.len() {
                if self.cycles == last {
                    self.end(Ending::Cycles);
                }
                if self.spend_with(0)
                    && let Some(id) = self.awake.pop_front()
                {
                    self.turn(id, &mut store);
                }
            }
            self.now = self.now.saturating_add(1);
            if self.cycles >= census {
                let agents = self.agents.iter().flatten().map(|agent| agent.bytes());
                self.held = agents.sum::<usize>() + self.timers.len() * 2 * size_of::<Timer>();
                // Counting takes time in proportion to what there is to count.
                census = self.cycles + 4096 + self.held as u64 / 4096;
            }
        }
    }

    fn turn(&mut self, id: AgentId, store: &mut Store) {
        let Some(mut agent) = self.agents[id.index()].take() else { return };
        self.cycles += 1;
        Reasoner::new(&mut agent, self, store).cycle();
        agent.awake = agent.has_work() || agent.epoch != self.epoch;
        if agent.awake {
            self.awake.push_back(id);
        }
        if !agent.killed {
            self.agents[id.index()] = Some(agent);
        }
    }

    fn ring_timers(&mut self) {
        while self.ending.is_none()
            && let Some(first) = self.timers.first_entry()
            && (first.key().0 <= self.now || self.awake.is_empty())
        {
            let ((due, _), timer) = first.remove_entry();
            if let Timer::Alarm(id, alarm) = &timer
                && !self.agents[id.index()].as_ref().is_some_and(|agent| agent.heeds(alarm))
            {
                continue;
            }
            if due > self.now {
                self.host.pause(Duration::from_micros(due - self.now));
                self.now = due;
            }
            self.stir();
            match timer {
                Timer::Alarm(id, alarm) => self.wake(id).into_iter().for_each(|agent| {
                    agent.alarms.push(alarm.clone());
                }),
                Timer::Kill(id) => self.kill(id),
                Timer::Stop(code) => self.end(Ending::Stopped(code)),
            }
        }
    }

    /// Gives an agent a turn in the next round.
    #[inline]
    pub fn wake(&mut self, id: AgentId) -> Option<&mut Agent> {
        let agent = self.agents[id.index()].as_deref_mut()?;
        if !agent.awake {
            agent.awake = true;
            self.awake.push_back(id);
        }
        Some(agent)
    }

    /// Has every agent look at the environment again, if there is one.
    pub fn stir(&mut self) {
        if self.epoch > 0 {
            self.epoch += 1;
            for id in 0..self.agents.len() {
                self.wake(AgentId::new(id));
            }
        }
    }

    /// A number that no other wait, timer or message has.
    pub fn ticket(&mut self) -> u64 {
        self.tickets += 1;
        self.tickets
    }

    pub fn set_timer(&mut self, milliseconds: f64, timer: Timer) {
        let due = self.now.saturating_add((milliseconds as u64).saturating_mul(1000));
        let ticket = self.ticket();
        self.timers.insert((due, ticket), timer);
    }

    /// Whole milliseconds since 1970.
    pub fn milliseconds(&self) -> f64 {
        (START + self.now / 1000) as f64
    }

    /// The first reason to end is the one that is kept.
    pub fn end(&mut self, ending: Ending) {
        self.ending.get_or_insert(ending);
    }

    pub fn refuse(&mut self, error: Diagnostic) {
        if self.ending.is_none() {
            self.texts.warnings.push(error);
            self.end(Ending::Refused);
        }
    }

    /// Ends the run if the host failed.
    pub fn or_end<T>(&mut self, result: Result<T, String>) -> Option<T> {
        result.map_err(|message| self.end(Ending::Error(message))).ok()
    }

    /// Counts a unit of work by a caller that holds `bytes`, and tells whether the run goes on.
    #[inline]
    pub fn spend_with(&mut self, bytes: usize) -> bool {
        self.fuel -= 1;
        if self.fuel == 0 {
            self.afford(bytes);
        }
        self.ending.is_none()
    }

    /// Ends the run if it is out of time, or cannot hold `bytes` more. Tells whether it goes on.
    #[cold]
    pub fn afford(&mut self, bytes: usize) -> bool {
        self.fuel = FUEL;
        let held = live_bytes().saturating_sub(self.baseline) + self.held;
        let allowed = self.budget.check().and(self.budget.afford(held.saturating_add(bytes)));
        if let Err(limit) = allowed {
            self.end(Ending::Limit(limit));
        }
        self.ending.is_none()
    }

    pub fn template(&mut self, file: &str, namespace: Symbol) -> Result<Rc<Template>, Unloadable> {
        self.loader.template(&mut self.texts, self.host, file, namespace)
    }

    /// Starts an agent, under `name` or else `name_1`, `name_2` and so on, and gives the name.
    pub fn create(&mut self, name: &str, template: &Template, member: &Member) -> Symbol {
        let mut unique = Symbol::new(name);
        let taken = self.suffixes.entry(unique).or_default();
        while self.names.contains_key(&unique) {
            *taken += 1;
            unique = Symbol::new(&format!("{name}_{taken}"));
        }
        let id = AgentId::new(self.agents.len());
        let mut agent =
            Box::new(Agent::new(id, unique, Random::stream(self.settings.seed, id.0.into())));
        agent.library = template.library.clone();
        agent.beliefs.keys.clone_from(&member.keys);
        agent.new_focus = member.new_focus;
        agent.verbosity = member.verbosity.unwrap_or(1);
        let program = &template.program;
        Reasoner::new(&mut agent, self, &mut Store::default()).begin(
            program,
            &member.beliefs,
            &member.goals,
        );
        self.held += agent.bytes();
        self.agents.push(Some(agent));
        self.names.insert(unique, id);
        self.wake(id);
        self.spend_with(0);
        unique
    }

    pub fn kill(&mut self, id: AgentId) {
        if let Some(agent) = self.agents[id.index()].take() {
            self.forget(agent.name);
        }
    }

    pub fn forget(&mut self, name: Symbol) {
        self.names.remove(&name);
        self.providers.retain(|(provider, _)| *provider != name);
        self.subscribers.retain(|(subscriber, _)| *subscriber != name);
    }

    /// The living agents, the oldest first.
    pub fn roster(&self) -> Vec<(AgentId, Term)> {
        let mut all: Vec<_> =
            self.names.iter().map(|(name, id)| (*id, Term::Atom(*name))).collect();
        all.sort();
        all
    }
}
