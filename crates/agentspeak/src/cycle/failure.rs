//! A failure goes down the stack to the nearest goal that has a plan for it.

use super::Reasoner;
use crate::intention::{Event, Fork, IntentionId, Trigger};
use crate::store::{Renaming, detach};
use crate::term::{Place, Symbol, Term};

pub struct Failure {
    /// What a handler sees as `error(...)`; `None` for `.fail_goal`, which gives no annotations.
    pub error: Option<Term>,
    pub message: String,
    pub annotations: Vec<Term>,
}

pub type Failed = Box<Failure>;

impl Failure {
    pub fn new(error: &str, message: String) -> Failed {
        Box::new(Self { error: Some(Term::atom(error)), message, annotations: Vec::new() })
    }
}

impl Reasoner<'_, '_> {
    /// Fails `goal`, which is not on the stack, or else the top frame. The intention is in no queue.
    #[cold]
    pub(super) fn fail(&mut self, id: Option<IntentionId>, goal: Option<Trigger>, failure: Failed) {
        let top = id.and_then(|id| self.agent.intentions[id].frames().last());
        let step = top.and_then(|top| Some((top, top.instruction()?)));
        let place = step.map(|(_, step)| step.place()).unwrap_or_default();
        let code = match (&goal, step) {
            (Some(goal), _) => goal.literal.clone(),
            (_, Some((top, step))) => top.store.resolve(&step.written.args()[0], 0),
            _ => Term::atom("no_code"),
        };
        let mut why = failure.message.clone();
        if why.is_empty() {
            why = format!("{} failed", code.brief());
        }
        if let Some((file, line)) = self.world.texts.file_and_line(place) {
            why = format!("{why}, at {file}:{line}");
        }
        let Some(failed) = goal.clone().or_else(|| top.map(|top| top.trigger.clone())) else {
            return self.give_up(id, None, &why);
        };
        self.trace("drop", |_| (failed.brief(), format!("it failed: {why}")));
        self.announce(&failed, "failed", failure.error.clone());

        let handler = self.find_handler(id, goal.as_ref());
        let depth = handler.as_ref().map_or(0, |(_, depth)| *depth);
        if let Some(id) = id
            && !self.fail_forks(id, depth)
        {
            return self.agent.intentions.remove(id);
        }
        let Some((handled, unwind)) = handler else { return self.give_up(id, goal, &why) };
        self.announce(&failed, "executing", Some(Term::atom("has_failure_plan")));
        let details = detach(Term::list(self.details(&failure, code, place))).0;
        let details = Renaming::from(handled.variables).apply(&details);
        let literal = handled.literal.annotated(details.items().cloned());
        let trigger = Trigger::with_outputs(handled.change.failed(), &literal, &handled.outputs);
        self.post(Event { trigger, intention: id, unwind });
    }

    /// The annotations that tell a handler what went wrong.
    fn details(&self, failure: &Failure, code: Term, place: Place) -> Vec<Term> {
        let Some(error) = &failure.error else { return Vec::new() };
        let mut details = failure.annotations.clone();
        details.push(Term::structure("error", [error.clone()]));
        let [line, file] = self.place_annotations(place);
        let message = Term::text(&*failure.message);
        let usual = [("error_msg", message), ("code", code)];
        let usual = usual.map(|(name, value)| Term::structure(name, [value]));
        for detail in usual.into_iter().chain([line, file]) {
            if failure.annotations.iter().all(|given| given.predicate() != detail.predicate()) {
                details.push(detail);
            }
        }
        details
    }

    pub fn place_annotations(&self, place: Place) -> [Term; 2] {
        let (line, file) = match self.world.texts.file_and_line(place) {
            Some((file, line)) => (Term::Number(line.into()), Term::text(format!("file:{file}"))),
            None => (Term::atom("no_code"), Term::atom("no_code")),
        };
        [Term::structure("code_line", [line]), Term::structure("code_src", [file])]
    }

    /// The nearest goal with a plan for its failure, and how many frames are under it.
    fn find_handler(
        &self,
        id: Option<IntentionId>,
        goal: Option<&Trigger>,
    ) -> Option<(Trigger, usize)> {
        let intention = id.map(|id| &self.agent.intentions[id]);
        let (frames, floor) = intention.map_or((&[][..], 0), |one| (one.frames(), one.floor));
        let handles = |goal: &Trigger, depth: usize| {
            let scope = id.and_then(|id| self.handler_scope(id, depth));
            goal.change.is_goal()
                && self.is_handled(goal.change.failed(), &goal.literal, scope.as_deref())
        };
        let mut depth = frames.len();
        if let Some(goal) = goal.filter(|goal| handles(goal, depth)) {
            return Some((goal.clone(), depth));
        }
        while depth > floor {
            depth -= 1;
            let frame = &frames[depth];
            if frame.trigger.change.is_failure() {
                // A handler that fails passes the failure to the goal under the one that it handles.
                depth = frame.unwind;
            } else if handles(&frame.trigger, depth) {
                return Some((frame.trigger.clone(), depth));
            }
        }
        None
    }

    /// Leaves the forks that a failure passes on its way to `depth`. It gets no further than a `|||`
    /// with another branch still running, and then this gives false.
    fn fail_forks(&mut self, id: IntentionId, depth: usize) -> bool {
        while let Some(&fork) =
            self.agent.intentions[id].forks.last().filter(|fork| fork.depth > depth)
        {
            if !fork.all && !self.siblings(id, fork).is_empty() {
                return false;
            }
            self.leave_fork(id, "another branch failed");
        }
        true
    }

    pub(super) fn siblings(&self, id: IntentionId, fork: Fork) -> Vec<IntentionId> {
        let intentions = &self.agent.intentions;
        let is_in =
            |other| intentions[other].forks.iter().any(|one: &Fork| one.ticket == fork.ticket);
        intentions.ids().filter(|&other| other != id && is_in(other)).collect()
    }

    /// Drops the other branches of the innermost fork.
    pub(super) fn leave_fork(&mut self, id: IntentionId, reason: &str) {
        let Some(fork) = self.agent.intentions[id].forks.pop() else { return };
        for sibling in self.siblings(id, fork) {
            self.agent.intentions[sibling].floor = fork.depth;
            self.drop_intention(sibling, reason);
        }
    }

    /// Ends an intention, which is in no queue, over a failure that nothing handles.
    pub(super) fn give_up(&mut self, id: Option<IntentionId>, goal: Option<Trigger>, why: &str) {
        let mut goals = Vec::from_iter(goal);
        let mut is_question = false;
        if let Some(id) = id {
            if !self.fail_forks(id, 0) {
                return self.agent.intentions.remove(id);
            }
            let intention = &mut self.agent.intentions[id];
            let own = intention.frames()[intention.floor..].iter().rev();
            goals.extend(own.map(|frame| frame.trigger.clone()));
            if let Some(question) = intention.question.take() {
                is_question = true;
                self.answer(&question, None);
            }
            self.agent.intentions.remove(id);
        }
        for (index, goal) in goals.iter().enumerate() {
            if index > 0 {
                self.announce(goal, "failed", None);
                self.trace("drop", |_| (goal.brief(), "a goal that it needs failed".into()));
            }
            self.announce(goal, "finished", None);
        }
        // A question that fails has its answer: no.
        if !is_question && self.world.ending.is_none() {
            self.world.failures += 1;
            let is_own =
                |goal: &&Trigger| goal.literal.head().is_none_or(|h| h.functor != Symbol::RECEIVED);
            let root = goals.iter().rfind(is_own).or(goals.last());
            self.warn(&format!("{} failed: {why}", root.map_or("a goal".into(), Trigger::brief)));
        }
    }
}
