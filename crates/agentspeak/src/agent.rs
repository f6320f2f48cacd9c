//! One agent's state, and the queues that its events and intentions wait in.
//!
//! An intention is in at most one queue, which its status names: a ready one in `ready` unless it is
//! suspended, a posted one with its event, a waiting one perhaps in `watchers` or `questions`. An
//! atomic one that is not posted is in `atomic`, and not in `ready`.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::beliefs::Beliefs;
use crate::intention::{Awaited, Event, IntentionId, Intentions, Status, Trigger};
use crate::library::Library;
use crate::random::Random;
use crate::term::{Symbol, Term};

polya_base::index_type! {
    /// Never reused within a run.
    AgentId
}

pub struct Agent {
    pub id: AgentId,
    pub name: Symbol,
    pub beliefs: Beliefs,
    pub library: Rc<Library>,
    pub intentions: Intentions,
    pub ready: VecDeque<IntentionId>,
    pub events: VecDeque<Event>,
    /// While either of these two has a member, nothing else runs.
    pub atomic: Vec<IntentionId>,
    pub atomic_events: VecDeque<Event>,
    pub suspended_events: Vec<Event>,
    /// The intentions that wait for an event or a formula.
    pub watchers: Vec<IntentionId>,
    /// The intention that waits for the answers to each question.
    pub questions: FxHashMap<u64, IntentionId>,
    pub mail: VecDeque<Message>,
    /// A message may be waiting in `events`.
    pub mail_is_queued: bool,
    /// What to attend to before the next event.
    pub alarms: Vec<Alarm>,
    /// Some intention may have a frame that opens a scope.
    pub has_scopes: bool,
    /// Raised to cancel every pending `.at`.
    pub agenda: u32,
    /// The world's epoch when the agent last perceived, and what it perceived.
    pub epoch: u64,
    pub percepts: Vec<Term>,
    pub spaces: Vec<Rc<str>>,
    /// Namespace, key and value.
    pub properties: Vec<[Term; 3]>,
    pub random: Random,
    pub rest: Rest,
    pub awake: bool,
    pub killed: bool,
    pub new_focus: bool,
    pub verbosity: u8,
    /// At verbosity 0, `.print` does not end its line.
    pub line: String,
}

#[derive(Clone)]
pub struct Message {
    pub sender: Symbol,
    pub force: Symbol,
    pub content: Term,
    pub ticket: u64,
    /// The ticket of the message that this answers.
    pub answers: Option<u64>,
}

#[derive(Clone)]
pub enum Alarm {
    /// The wait with this ticket has what it waited for.
    Satisfied(IntentionId, u64),
    Timeout(IntentionId, u64),
    /// An event from `.at`, unless the agenda of this number has been cancelled.
    At(Trigger, u32),
    /// A goal's `hard_deadline` has come.
    Deadline(Option<IntentionId>, Term),
    GoalState(Trigger),
}

/// For the events `+jag_sleeping` and `+jag_awaking`.
#[derive(Clone, Copy, PartialEq)]
pub enum Rest {
    Awake,
    /// Handling `+jag_sleeping`.
    Drowsy,
    Asleep,
}

impl Agent {
    pub fn new(id: AgentId, name: Symbol, random: Random) -> Self {
        Self {
            id,
            name,
            random,
            beliefs: Beliefs::default(),
            library: Rc::default(),
            intentions: Intentions::default(),
            ready: VecDeque::new(),
            events: VecDeque::new(),
            atomic: Vec::new(),
            atomic_events: VecDeque::new(),
            suspended_events: Vec::new(),
            watchers: Vec::new(),
            questions: FxHashMap::default(),
            mail: VecDeque::new(),
            mail_is_queued: false,
            alarms: Vec::new(),
            has_scopes: false,
            agenda: 0,
            epoch: 0,
            percepts: Vec::new(),
            spaces: Vec::new(),
            properties: Vec::new(),
            rest: Rest::Awake,
            awake: false,
            killed: false,
            new_focus: false,
            verbosity: 1,
            line: String::new(),
        }
    }

    /// About how much memory it holds, terms apart.
    pub fn bytes(&self) -> usize {
        let events = self.events.capacity() + self.suspended_events.capacity();
        size_of::<Self>()
            + self.beliefs.len() * 128
            + self.intentions.bytes()
            + events * size_of::<Event>()
            + self.mail.capacity() * size_of::<Message>()
            + self.line.len()
    }

    #[inline]
    pub fn has_work(&self) -> bool {
        let reasons = match &self.atomic[..] {
            [] => !self.ready.is_empty() || !self.events.is_empty(),
            atomic => atomic.iter().any(|&id| self.can_run(id)),
        };
        reasons
            || !self.mail.is_empty()
            || !self.alarms.is_empty()
            || !self.atomic_events.is_empty()
    }

    #[inline]
    pub fn can_run(&self, id: IntentionId) -> bool {
        let intention = self.intentions.get(id);
        intention.is_some_and(|one| matches!(one.status, Status::Ready) && !one.suspended)
    }

    /// Whether an alarm is still of any use.
    pub fn heeds(&self, alarm: &Alarm) -> bool {
        match alarm {
            Alarm::Satisfied(id, ticket) | Alarm::Timeout(id, ticket) => {
                let wait = self.intentions.get(*id).and_then(|intention| intention.wait());
                wait.is_some_and(|wait| wait.ticket == *ticket)
            }
            Alarm::At(_, agenda) => *agenda == self.agenda,
            Alarm::Deadline(id, _) => id.is_none_or(|id| self.intentions.get(id).is_some()),
            Alarm::GoalState(_) => true,
        }
    }

    #[inline]
    pub fn next_event(&mut self) -> Option<Event> {
        if self.atomic_events.is_empty() && self.atomic.is_empty() {
            self.events.pop_front()
        } else {
            self.atomic_events.pop_front()
        }
    }

    #[inline]
    pub fn next_intention(&mut self) -> Option<IntentionId> {
        if self.atomic.is_empty() && self.atomic_events.is_empty() {
            return self.ready.pop_front();
        }
        let index = self.atomic.iter().position(|&id| self.can_run(id))?;
        Some(self.atomic.remove(index))
    }

    /// Queues an intention that is in no queue.
    #[inline(always)]
    pub fn make_ready(&mut self, id: IntentionId) {
        let intention = &mut self.intentions[id];
        intention.status = Status::Ready;
        if intention.atomic > 0 {
            self.atomic.push(id);
        } else if !intention.suspended {
            self.ready.push_back(id);
        }
    }

    /// Queues an event, whose intention is in no queue.
    #[inline(always)]
    pub fn enqueue(&mut self, event: Event) {
        if let Some(id) = event.intention {
            let intention = &mut self.intentions[id];
            intention.status = Status::Posted;
            if intention.suspended {
                return self.suspended_events.push(event);
            } else if intention.atomic > 0 {
                return self.atomic_events.push_back(event);
            }
        }
        self.events.push_back(event);
    }

    /// Takes an intention out of its queue, and gives the status that it had.
    #[inline]
    pub fn withdraw(&mut self, id: IntentionId) -> Status {
        let status = std::mem::take(&mut self.intentions[id].status);
        if !self.atomic.is_empty() {
            self.atomic.retain(|other| *other != id);
        }
        match &status {
            Status::Ready if self.ready.back() == Some(&id) => drop(self.ready.pop_back()),
            Status::Ready => self.ready.retain(|other| *other != id),
            Status::Posted => drop(self.take_events(|event| event.intention == Some(id))),
            Status::Waiting(wait) => match wait.awaited {
                Awaited::Event(..) | Awaited::Formula(_) => self.watchers.retain(|w| *w != id),
                Awaited::Answers { .. } => drop(self.questions.remove(&wait.ticket)),
                Awaited::Time | Awaited::Condition => {}
            },
        }
        status
    }

    pub fn all_events(&self) -> impl Iterator<Item = &Event> {
        self.atomic_events.iter().chain(&self.events).chain(&self.suspended_events)
    }

    pub fn take_events(&mut self, mut wanted: impl FnMut(&Event) -> bool) -> Vec<Event> {
        let mut taken = Vec::new();
        let mut stays = |event: &Event| {
            let goes = wanted(event);
            taken.extend(goes.then(|| event.clone()));
            !goes
        };
        self.atomic_events.retain(&mut stays);
        self.events.retain(&mut stays);
        self.suspended_events.retain(&mut stays);
        taken
    }
}
