//! The reasoning cycle: one message, one event, and one step of one intention.

mod control;
mod deliberate;
mod environment;
mod execute;
mod failure;
mod mail;
mod revise;
mod wait;

use std::time::Duration;

use crate::agent::{Agent, Alarm, Rest};
use crate::host::Happening;
use crate::intention::{Event, IntentionId, Trigger};
use crate::load::Program;
use crate::store::Store;
use crate::term::{Change, Head, Symbol, Term};
use crate::world::World;
pub use control::Control;
pub use environment::from_value;
pub use failure::{Failed, Failure};
pub use mail::ticket_of;

/// An agent during its turn.
pub struct Reasoner<'a, 'h> {
    pub agent: &'a mut Agent,
    pub world: &'a mut World<'h>,
    /// The variables in use: those of the running frame, or of the plan being tried.
    pub store: &'a mut Store,
    /// The intention whose top frame has lent its variables to `store`.
    pub lender: Option<IntentionId>,
    /// The intention that is running, or whose event is being handled.
    pub current: Option<IntentionId>,
    /// The goal that a plan is being sought for.
    pub goal: Option<Term>,
    /// Changes to intentions wait here until the step that asked for them is over.
    pub controls: Vec<Control>,
    /// How many queries are open, one inside another.
    pub nesting: u32,
}

/// The simulated microseconds that printing takes, so that a loop that prints until some time has
/// passed prints about as much as it would on a real clock.
const PRINTING: u64 = 50;

impl<'a, 'h> Reasoner<'a, 'h> {
    #[inline]
    pub fn new(agent: &'a mut Agent, world: &'a mut World<'h>, store: &'a mut Store) -> Self {
        let controls = Vec::new();
        Self { agent, world, store, lender: None, current: None, goal: None, controls, nesting: 0 }
    }

    /// Takes on a program's beliefs and goals, after those that the project gives.
    pub fn begin(&mut self, program: &Program, beliefs: &[Term], goals: &[Term]) {
        self.agent.spaces.extend(program.spaces.iter().cloned());
        // A new belief goes first, so this leaves them in the order of the text.
        for belief in program.beliefs.iter().chain(beliefs).rev() {
            let belief = self.store.import(belief);
            let belief = if belief.is_literal() { self.value(&belief, 0) } else { belief };
            let is_fact = !belief.is_open();
            if let Some(trigger) = self.believe(belief, false).filter(|_| is_fact) {
                self.raise(trigger);
            }
        }
        for goal in program.goals.iter().chain(goals) {
            let goal = self.store.import(goal);
            let goal = self.value(&goal, 0).sourced();
            self.raise(Trigger::new(Change::Achieve, goal));
        }
    }

    #[inline]
    pub fn cycle(&mut self) {
        if self.agent.epoch != self.world.epoch {
            self.perceive();
        }
        if self.agent.rest == Rest::Asleep
            || self.agent.rest == Rest::Drowsy && !self.agent.mail.is_empty()
        {
            self.agent.rest = Rest::Awake;
            self.raise(Trigger::new(Change::Added, Term::Atom(Symbol::AWAKING)));
        }
        if let Some(message) = self.agent.mail.pop_front() {
            self.receive(message);
            self.check_watchers();
        }
        while !self.agent.alarms.is_empty() {
            self.attend_alarms();
        }
        self.deliberate();
        if self.agent.has_scopes {
            self.check_conditions();
        }
        if let Some(id) = self.agent.next_intention() {
            self.execute(id);
        }
        self.check_watchers();
        if self.agent.library.watches_sleep && !self.agent.has_work() {
            self.doze();
        }
    }

    fn doze(&mut self) {
        if self.agent.rest == Rest::Awake {
            self.raise(Trigger::new(Change::Added, Term::Atom(Symbol::SLEEPING)));
        }
        self.agent.rest = if self.agent.has_work() { Rest::Drowsy } else { Rest::Asleep };
    }

    /// Posts an event that no intention waits for.
    #[inline]
    pub fn raise(&mut self, trigger: Trigger) {
        self.post(Event { trigger, intention: None, unwind: 0 });
    }

    #[inline(always)]
    pub fn post(&mut self, event: Event) {
        if self.agent.library.watches_goals && event.trigger.change.is_goal() {
            // Jason announces a test goal as pending under `^!`.
            self.announce_state(Change::AchieveState, &event.trigger, "pending", None);
        }
        if !self.agent.watchers.is_empty() {
            self.show_watchers(&event.trigger);
        }
        self.agent.enqueue(event);
    }

    /// Raises `^!goal[state(...)]` in the next cycle, if the agent has any plan for such events.
    #[inline]
    pub fn announce(&mut self, goal: &Trigger, state: &str, reason: Option<Term>) {
        if self.agent.library.watches_goals && (goal.change.is_goal() || goal.change.is_failure()) {
            self.announce_state(goal.change.state(), goal, state, reason);
        }
    }

    #[cold]
    fn announce_state(
        &mut self,
        change: Change,
        goal: &Trigger,
        state: &str,
        reason: Option<Term>,
    ) {
        if self.agent.library.handles(change, &goal.literal) {
            let reason = reason.unwrap_or_else(|| Term::text(""));
            let reason = crate::store::Renaming::from(goal.variables).apply(&reason);
            let reason = Term::new(Head::literal(Symbol::REASON), [reason]);
            let state = Term::new(Head::literal(Symbol::STATE), [Term::atom(state)]);
            let literal = goal.literal.annotated([state.annotated([reason])]);
            self.agent.alarms.push(Alarm::GoalState(Trigger::new(change, literal)));
        }
    }

    /// Announces that a goal has ended as `state` says.
    #[inline]
    pub fn conclude(&mut self, goal: &Trigger, state: &str) {
        self.announce(goal, state, None);
        self.announce(goal, "finished", None);
    }

    /// `entry` gives the subject and the reason.
    #[inline]
    pub fn trace(&mut self, what: &'static str, entry: impl FnOnce(&Self) -> (String, String)) {
        if self.world.settings.trace && self.world.ending.is_none() {
            let (subject, reason) = entry(self);
            self.record(what, subject, reason);
        }
    }

    #[cold]
    fn record(&mut self, what: &'static str, subject: String, reason: String) {
        let (time, agent) = (Duration::from_micros(self.world.now), &*self.agent.name.name());
        let result = self.world.host.trace(&Happening { time, agent, what, subject, reason });
        self.world.or_end(result);
    }

    /// Prints `text`, after whatever is left of an unfinished line.
    pub fn print(&mut self, text: &str) {
        let line = std::mem::take(&mut self.agent.line) + text;
        self.world.now = self.world.now.saturating_add(PRINTING);
        let result = self.world.host.print(&self.agent.name.name(), &line);
        self.world.or_end(result);
    }

    pub fn finish_line(&mut self) {
        if !self.agent.line.is_empty() {
            self.print("");
        }
    }

    /// What fails because the run is ending is not worth a warning.
    pub fn warn(&mut self, text: &str) {
        if self.world.ending.is_none() {
            self.world.host.warn(&self.agent.name.name(), text);
        }
    }

    /// Keeps a store's room for the next plan.
    #[inline]
    fn recycle(&mut self, mut store: Store) {
        if self.world.spare_stores.len() < 256 && store.bytes() < 4096 {
            store.clear();
            self.world.spare_stores.push(store);
        }
    }
}
