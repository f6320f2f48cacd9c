//! Events, and the stacks of plans that answer them.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use crate::code::{Code, END, Instruction};
use crate::library::Plan;
use crate::query::Query;
use crate::store::{Mark, Renaming, Store, detach};
use crate::term::{Change, Symbol, Term};

/// What an event is about. Its variables are its own, numbered from 0.
#[derive(Clone)]
pub struct Trigger {
    pub change: Change,
    pub literal: Term,
    /// The list of terms whose values go back to whoever posted the goal.
    pub outputs: Term,
    pub variables: u32,
}

#[derive(Clone)]
pub struct Event {
    pub trigger: Trigger,
    /// The intention that waits for it; with none, its plan starts a new one.
    pub intention: Option<IntentionId>,
    /// For a failure: how many frames are under the goal that failed.
    pub unwind: usize,
}

/// A plan in progress. While a step waits, `at` stays on it.
#[derive(Clone)]
pub struct Frame {
    pub plan: Rc<Plan>,
    pub code: Rc<Code>,
    pub at: u32,
    pub store: Store,
    pub trigger: Trigger,
    /// The trigger's outputs, in `store`.
    pub outputs: Term,
    /// The variables of `store` that get the outputs of the goal last posted.
    pub awaiting: Term,
    /// As in [`Event`]. The failed frames stay under their handler until it ends.
    pub unwind: usize,
    /// Where the plans for its goals are looked for, before the agent's library.
    pub scope: Option<Rc<Scope>>,
    pub blocks: Vec<Block>,
}

/// A plan with sub-plans or a goal condition, and its variables as they were when it started.
pub struct Scope {
    pub plan: Rc<Plan>,
    pub bindings: Store,
    pub outer: Option<Rc<Scope>>,
}

#[derive(Clone)]
pub enum Block {
    While {
        at: u32,
        mark: Mark,
    },
    For {
        at: u32,
        mark: Mark,
        query: Query,
    },
    /// A body held in a variable is running; this is where to go on afterwards.
    Inline {
        code: Rc<Code>,
        next: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntentionId {
    slot: u32,
    /// The number that programs see. It also tells a slot's tenants apart.
    pub number: u32,
}

#[derive(Clone, Default)]
pub struct Intention {
    frames: Vec<Frame>,
    pub status: Status,
    pub suspended: bool,
    /// How many frames are atomic, and how many open a scope.
    pub atomic: u32,
    pub scoped: u32,
    /// The forks of which it is a branch, the outermost first.
    pub forks: Vec<Fork>,
    /// A sub-plan's reaction to a belief runs on a copy of the first `floor` frames of its `owner`.
    pub owner: Option<IntentionId>,
    pub floor: usize,
    /// The question that it was started to answer.
    pub question: Option<Box<Question>>,
}

#[derive(Clone, Default)]
pub enum Status {
    #[default]
    Ready,
    /// Its event has yet to be handled.
    Posted,
    Waiting(Box<Wait>),
}

#[derive(Clone, Copy)]
pub struct Fork {
    pub ticket: u64,
    /// `|&|` rather than `|||`.
    pub all: bool,
    /// How many frames the intention had when it forked.
    pub depth: usize,
}

#[derive(Clone)]
pub struct Question {
    pub asker: Symbol,
    pub ticket: u64,
    pub content: Term,
}

/// Its terms are in the store of the intention's top frame.
#[derive(Clone)]
pub struct Wait {
    pub awaited: Awaited,
    pub ticket: u64,
    pub since: u64,
    pub timeout: Option<f64>,
    /// Gets the milliseconds that passed, or the answer.
    pub result: Option<Term>,
}

#[derive(Clone)]
pub enum Awaited {
    Time,
    Event(Change, Term),
    Formula(Term),
    /// `expected` is how many were asked, if a list of agents was.
    Answers {
        force: Symbol,
        expected: Option<usize>,
        answers: Vec<Term>,
    },
    /// The body has ended, but its goal condition does not hold yet.
    Condition,
}

impl Trigger {
    #[inline]
    pub fn new(change: Change, literal: Term) -> Self {
        let (literal, variables) = detach(literal);
        Self { change, literal, outputs: Term::Nil, variables }
    }

    pub fn with_outputs(change: Change, literal: &Term, outputs: &Term) -> Self {
        let mut renaming = Renaming::default();
        let (literal, outputs) = (renaming.apply(literal), renaming.apply(outputs));
        Self { change, literal, outputs, variables: renaming.count() }
    }

    pub fn brief(&self) -> String {
        format!("{}{}", self.change.sign(), self.literal.with_annotations(Term::Nil).brief())
    }
}

impl Frame {
    #[inline]
    pub fn instruction(&self) -> Option<&Instruction> {
        self.code.instructions.get(self.at as usize)
    }

    #[inline]
    pub fn advance(&mut self) {
        self.at = self.instruction().map_or(END, |instruction| instruction.next);
    }

    /// Nothing is left to do after the present step.
    #[inline]
    pub fn is_at_tail(&self) -> bool {
        self.blocks.is_empty() && self.instruction().is_some_and(|step| step.next == END)
    }
}

impl Intention {
    #[inline]
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    #[inline]
    pub fn top(&mut self) -> Option<&mut Frame> {
        self.frames.last_mut()
    }

    #[inline]
    pub fn push(&mut self, frame: Frame) {
        self.atomic += u32::from(frame.plan.atomic);
        self.scoped += u32::from(frame.plan.opens_scope());
        self.frames.push(frame);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Frame> {
        let frame = self.frames.pop()?;
        self.atomic -= u32::from(frame.plan.atomic);
        self.scoped -= u32::from(frame.plan.opens_scope());
        Some(frame)
    }

    /// Sets the top frame, which opens no scope, at the start of another plan.
    #[inline]
    pub fn restart(&mut self, plan: Rc<Plan>) -> Option<&mut Frame> {
        let frame = self.frames.last_mut()?;
        if !Rc::ptr_eq(&frame.plan, &plan) {
            self.atomic = self.atomic + u32::from(plan.atomic) - u32::from(frame.plan.atomic);
            (frame.code, frame.plan) = (plan.code.clone(), plan);
        }
        self.scoped += u32::from(frame.plan.opens_scope());
        frame.at = frame.code.entry;
        Some(frame)
    }

    pub fn truncate(&mut self, depth: usize) {
        while self.frames.len() > depth {
            self.pop();
        }
    }

    pub fn wait(&self) -> Option<&Wait> {
        if let Status::Waiting(wait) = &self.status { Some(wait) } else { None }
    }
}

#[derive(Default)]
pub struct Intentions {
    /// Each intention with its number, which is 0 in a free slot.
    slots: Vec<(u32, Intention)>,
    free: Vec<u32>,
    last_number: u32,
}

impl Intentions {
    /// Starts an empty intention.
    #[inline]
    pub fn start(&mut self) -> IntentionId {
        self.last_number = self.last_number.checked_add(1).unwrap_or(1);
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Default::default());
            self.slots.len() as u32 - 1
        });
        self.slots[slot as usize].0 = self.last_number;
        IntentionId { slot, number: self.last_number }
    }

    #[inline]
    pub fn remove(&mut self, id: IntentionId) {
        let (number, intention) = &mut self.slots[id.slot as usize];
        let mut frames = std::mem::take(&mut intention.frames);
        frames.clear();
        frames.shrink_to(16);
        (*number, *intention) = (0, Intention { frames, ..Intention::default() });
        self.free.push(id.slot);
    }

    #[inline]
    pub fn get(&self, id: IntentionId) -> Option<&Intention> {
        let (number, intention) = &self.slots[id.slot as usize];
        (*number == id.number).then_some(intention)
    }

    pub fn ids(&self) -> impl Iterator<Item = IntentionId> {
        let ids =
            (0..).zip(&self.slots).map(|(slot, (number, _))| IntentionId { slot, number: *number });
        ids.filter(|id| id.number != 0)
    }

    pub fn bytes(&self) -> usize {
        let frames = |intention: &Intention| {
            let store = intention.frames.last().map_or(0, |top| top.store.bytes().min(1024));
            intention.frames.capacity() * size_of::<Frame>() + intention.frames.len() * (store + 32)
        };
        self.slots.iter().map(|(_, one)| size_of::<Intention>() + frames(one)).sum()
    }
}

impl Index<IntentionId> for Intentions {
    type Output = Intention;

    #[inline]
    fn index(&self, id: IntentionId) -> &Intention {
        debug_assert!(self.get(id).is_some());
        &self.slots[id.slot as usize].1
    }
}

impl IndexMut<IntentionId> for Intentions {
    #[inline]
    fn index_mut(&mut self, id: IntentionId) -> &mut Intention {
        debug_assert!(self.get(id).is_some());
        &mut self.slots[id.slot as usize].1
    }
}
