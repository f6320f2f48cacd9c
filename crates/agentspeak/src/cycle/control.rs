//! What a program can do to its own goals and intentions: drop, end, fail, suspend and resume them.

use std::mem;
use std::rc::Rc;

use super::{Failed, Failure, Reasoner};
use crate::intention::{Event, IntentionId, Status, Trigger};
use crate::store::Store;
use crate::term::{Change, Deed, Kind, Term};

/// A term here is a pattern for goals, and belongs to no store. `None` means the current intention.
pub enum Control {
    DropIntention(Option<Term>),
    DropEvents(Term),
    /// Drops the intentions whose top plans have a step that posts the goal.
    DropFuture(Term),
    /// All but the current one.
    DropAllIntentions,
    DropAllEvents {
        only_goals: bool,
    },
    Succeed(Term),
    /// Ends the goal whose plan or sub-plan is running.
    Done,
    Fail(Term),
    Suspend(Option<Term>),
    Resume(Term),
}

/// Tests goals against a pattern.
struct Matcher {
    store: Store,
    pattern: Term,
    keeps_bindings: bool,
}

impl Matcher {
    fn new(pattern: &Term) -> Self {
        let mut store = Store::default();
        Self { pattern: store.import(pattern), store, keeps_bindings: false }
    }

    fn matches(&mut self, goal: &Trigger) -> bool {
        let mark = self.store.mark();
        let offset = self.store.extend(goal.variables);
        let matches = goal.change == Change::Achieve
            && self.store.join_literal((&self.pattern, 0), (&goal.literal, offset));
        if !(matches && self.keeps_bindings) {
            self.store.undo(mark);
        }
        matches
    }
}

impl Reasoner<'_, '_> {
    #[inline]
    pub(super) fn apply_controls(&mut self) {
        if !self.controls.is_empty() {
            mem::take(&mut self.controls).into_iter().for_each(|control| self.apply(control));
        }
    }

    #[cold]
    fn apply(&mut self, control: Control) {
        let current = self.current.filter(|&id| self.agent.intentions.get(id).is_some());
        match control {
            Control::DropIntention(goal) => {
                for id in goal.map_or(Vec::from_iter(current), |goal| self.pursuing(&goal)) {
                    self.drop_intention(id, "the agent dropped it");
                }
            }
            Control::DropEvents(goal) => {
                let mut matcher = Matcher::new(&goal);
                self.drop_events(|event| matcher.matches(&event.trigger));
            }
            Control::DropFuture(goal) => {
                for id in self.intentions_in_order() {
                    if self.will_post(id, &goal) {
                        self.drop_intention(id, "the agent dropped a goal that it would post");
                    }
                }
            }
            Control::DropAllIntentions => {
                self.agent.agenda += 1;
                for id in self.intentions_in_order().into_iter().filter(|&id| Some(id) != current) {
                    self.drop_intention(id, "the agent dropped all its intentions");
                }
            }
            Control::DropAllEvents { only_goals } => {
                self.drop_events(|event| !only_goals || !event.trigger.change.is_belief());
            }
            Control::Succeed(goal) => self.end_goals(&goal, None, &|| None),
            Control::Done => current.into_iter().for_each(|id| self.done(id)),
            Control::Fail(goal) => self.end_goals(&goal, None, &|| {
                let message = "the agent failed it with .fail_goal".to_owned();
                Some(Box::new(Failure { error: None, message, annotations: Vec::new() }))
            }),
            Control::Suspend(None) => current.into_iter().for_each(|id| self.suspend(id, true)),
            Control::Suspend(Some(goal)) => self.suspend_goals(&goal, true),
            Control::Resume(goal) => self.suspend_goals(&goal, false),
        }
    }

    /// The current intention, then those with events, those that wait, and those that are ready.
    pub fn intentions_in_order(&self) -> Vec<IntentionId> {
        let agent = &*self.agent;
        let posted = agent.all_events().filter_map(|event| event.intention);
        let mut resting: Vec<_> = agent.intentions.ids().collect();
        resting.retain(|&id| {
            !agent.can_run(id) && !matches!(agent.intentions[id].status, Status::Posted)
        });
        resting.sort_by_key(|id| id.number);
        let ready =
            agent.atomic.iter().chain(&agent.ready).copied().filter(|&id| agent.can_run(id));
        let others = posted.chain(resting).chain(ready).filter(|&id| Some(id) != self.current);
        self.current
            .filter(|&id| agent.intentions.get(id).is_some())
            .into_iter()
            .chain(others)
            .collect()
    }

    /// The depth of an intention's lowest goal that matches.
    fn depth_of(&self, id: IntentionId, matcher: &mut Matcher) -> Option<usize> {
        let frames = self.agent.intentions.get(id)?.frames();
        frames.iter().position(|frame| matcher.matches(&frame.trigger))
    }

    pub fn pursuing(&self, goal: &Term) -> Vec<IntentionId> {
        let (mut ids, mut matcher) = (self.intentions_in_order(), Matcher::new(goal));
        ids.retain(|&id| self.depth_of(id, &mut matcher).is_some());
        ids
    }

    fn will_post(&self, id: IntentionId, goal: &Term) -> bool {
        let Some(top) = self.agent.intentions[id].frames().last() else { return false };
        let mut matcher = Matcher::new(goal);
        top.plan.term.args()[3].steps().any(|step| {
            matches!(step.kind(), Some(Kind::Step(Deed::Achieve | Deed::AchieveApart)))
                && matcher.matches(&Trigger::new(Change::Achieve, step.args()[0].clone()))
        })
    }

    pub(super) fn drop_intention(&mut self, id: IntentionId, reason: &str) {
        self.agent.withdraw(id);
        while self.agent.intentions[id].frames().len() > self.agent.intentions[id].floor
            && let Some(frame) = self.agent.intentions[id].pop()
        {
            self.conclude(&frame.trigger, "dropped");
            self.trace("drop", |_| (frame.trigger.brief(), reason.to_owned()));
        }
        self.agent.intentions.remove(id);
    }

    fn drop_events(&mut self, wanted: impl FnMut(&Event) -> bool) {
        for event in self.agent.take_events(wanted) {
            self.trace("drop", |_| (event.trigger.brief(), "the agent dropped the event".into()));
            if let Some(id) = event.intention {
                self.drop_intention(id, "the agent dropped the event that it waited for");
            }
        }
    }

    /// Ends every goal that matches, in one intention or in all: as failed if `failure` gives one,
    /// and else as achieved.
    pub(super) fn end_goals(
        &mut self,
        goal: &Term,
        only: Option<IntentionId>,
        failure: &dyn Fn() -> Option<Failed>,
    ) {
        let mut matcher = Matcher::new(goal);
        let is_meant = |id: Option<IntentionId>| only.is_none() || id == only;
        for id in self.intentions_in_order().into_iter().filter(|&id| is_meant(Some(id))) {
            let Some(depth) = self.depth_of(id, &mut matcher) else { continue };
            match failure() {
                Some(failure) if depth >= self.agent.intentions[id].floor => {
                    self.cut(id, depth + 1);
                    let goal = self.agent.intentions[id].pop().map(|frame| frame.trigger);
                    self.leave_forks(id);
                    self.fail(Some(id), goal, failure);
                }
                _ => self.end_goal(id, depth, "the agent declared it achieved"),
            }
        }
        let wanted = |event: &Event| is_meant(event.intention) && matcher.matches(&event.trigger);
        for Event { trigger, intention, .. } in self.agent.take_events(wanted) {
            if intention.is_some_and(|id| self.agent.intentions.get(id).is_none()) {
                continue;
            }
            match failure() {
                Some(failure) => self.fail(intention, Some(trigger), failure),
                None => {
                    self.conclude(&trigger, "achieved");
                    self.trace("drop", |_| {
                        (trigger.brief(), "the agent declared it achieved".into())
                    });
                    intention.into_iter().for_each(|id| self.succeed(id, usize::MAX));
                }
            }
        }
    }

    /// Takes an intention out of its queue, and drops all but `depth` of its frames.
    fn cut(&mut self, id: IntentionId, depth: usize) {
        self.agent.withdraw(id);
        self.agent.intentions[id].suspended = false;
        while self.agent.intentions[id].frames().len() > depth
            && let Some(frame) = self.agent.intentions[id].pop()
        {
            self.trace("drop", |_| {
                (frame.trigger.brief(), "the goal that it serves has ended".into())
            });
        }
    }

    /// Leaves the forks whose frames are gone.
    fn leave_forks(&mut self, id: IntentionId) {
        let depth = self.agent.intentions[id].frames().len();
        while self.agent.intentions[id].forks.last().is_some_and(|fork| fork.depth > depth) {
            self.leave_fork(id, "the goal that it serves has ended");
        }
    }

    /// Ends as achieved the goal that has `depth` frames under it.
    pub(super) fn end_goal(&mut self, id: IntentionId, depth: usize, reason: &str) {
        let intention = &self.agent.intentions[id];
        if depth >= intention.floor {
            let goal = intention.frames()[depth].trigger.clone();
            self.conclude(&goal, "achieved");
            self.trace("drop", |_| (goal.brief(), reason.to_owned()));
        }
        self.cut(id, depth + 1);
        let frame = self.agent.intentions[id].pop();
        let handler = frame.filter(|frame| frame.trigger.change.is_failure());
        self.succeed(id, handler.map_or(depth, |frame| frame.unwind));
    }

    /// Goes on after the step of frame number `depth`, or of the top one, as if its goal were achieved.
    pub(super) fn succeed(&mut self, id: IntentionId, depth: usize) {
        self.cut(id, depth);
        self.leave_forks(id);
        let intention = &mut self.agent.intentions[id];
        if intention.frames().len() <= intention.floor {
            return self.agent.intentions.remove(id);
        }
        intention.top().into_iter().for_each(|frame| frame.advance());
        self.agent.make_ready(id);
        self.settle(id);
    }

    fn done(&mut self, id: IntentionId) {
        let intention = &self.agent.intentions[id];
        let (owner, depth) = match intention.owner {
            Some(owner) => (owner, intention.floor - 1),
            None => (id, intention.frames().len().saturating_sub(1)),
        };
        let scope = |id: IntentionId| {
            let frame = self.agent.intentions.get(id)?.frames().get(depth)?;
            Some(frame.scope.as_ref().map(Rc::as_ptr))
        };
        let mut alike = self.intentions_in_order();
        alike.retain(|&other| {
            let is_reaction = self.agent.intentions[other].owner == Some(owner);
            (other == owner || is_reaction) && scope(id).is_some() && scope(other) == scope(id)
        });
        for other in alike {
            if self.agent.intentions.get(other).is_some() {
                self.end_goal(other, depth, "the agent declared it done");
            }
        }
    }

    /// As in Jason, the first match fixes the pattern's variables, so `.resume(job(_))` resumes one job.
    fn suspend_goals(&mut self, goal: &Term, suspended: bool) {
        let mut matcher = Matcher { keeps_bindings: true, ..Matcher::new(goal) };
        for id in self.intentions_in_order() {
            let may_change = suspended || self.agent.intentions[id].suspended;
            if may_change && self.depth_of(id, &mut matcher).is_some() {
                self.suspend(id, suspended);
            }
        }
        let mut wanted = |event: &Event| matcher.matches(&event.trigger);
        let events = if suspended {
            self.agent.take_events(wanted)
        } else {
            self.agent.suspended_events.extract_if(.., |event| wanted(event)).collect()
        };
        for event in events {
            self.announce_suspension(&event.trigger, suspended);
            if let Some(id) = event.intention {
                self.agent.intentions[id].suspended = suspended;
            }
            if suspended { self.agent.suspended_events.push(event) } else { self.post(event) }
        }
    }

    fn suspend(&mut self, id: IntentionId, suspended: bool) {
        let intention = &mut self.agent.intentions[id];
        if mem::replace(&mut intention.suspended, suspended) == suspended {
            return;
        }
        let goal = intention.frames().last().map(|top| top.trigger.clone());
        match intention.status {
            Status::Ready => {
                self.agent.withdraw(id);
                self.agent.make_ready(id);
            }
            Status::Posted => {
                let events = self.agent.take_events(|event| event.intention == Some(id));
                events.into_iter().for_each(|event| self.agent.enqueue(event));
            }
            Status::Waiting(_) => {}
        }
        let Some(goal) = goal else { return };
        self.announce_suspension(&goal, suspended);
        match self.wait_reason(id) {
            _ if suspended => {}
            None => self.announce(&goal, "executing", None),
            reason => self.announce(&goal, "waiting", reason),
        }
    }

    fn announce_suspension(&mut self, goal: &Trigger, suspended: bool) {
        let (state, reason) =
            if suspended { ("suspended", "suspend_ia") } else { ("resumed", "resume_ia") };
        self.announce(goal, state, Some(Term::atom(reason)));
    }
}
