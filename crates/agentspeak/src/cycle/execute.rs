//! One step of an intention, and the return from the plans that it ends.

use std::mem;
use std::rc::Rc;

use super::{Failed, Failure, Reasoner};
use crate::actions::Answer;
use crate::agent::Alarm;
use crate::code::{Code, END, Instruction, Operation};
use crate::intention::{Awaited, Block, Event, Fork, IntentionId, Trigger, Wait};
use crate::query::Query;
use crate::store::Renaming;
use crate::term::{Change, Deed, Kind, Symbol, Term};
use crate::world::Timer;

/// What becomes of an intention after a step.
enum Then {
    Go(u32),
    /// The step's event is posted, and the intention waits for it.
    Posted,
    Wait(Box<Wait>),
    /// The step is a variable that holds this body.
    Run(Term),
    Fork,
    Join,
}

impl Reasoner<'_, '_> {
    #[inline(always)]
    pub(super) fn execute(&mut self, id: IntentionId) {
        let Some(frame) = self.agent.intentions[id].top().filter(|frame| frame.at != END) else {
            self.agent.make_ready(id);
            return self.settle(id);
        };
        let (code, at) = (frame.code.clone(), frame.at);
        let step = &code.instructions[at as usize];
        mem::swap(self.store, &mut frame.store);
        (self.current, self.lender) = (Some(id), Some(id));
        let then = self.perform(id, step, at);
        self.lender = None;
        // Controls wait, so the step has left the stack as it was.
        let Some(frame) = self.agent.intentions[id].top() else { return };
        mem::swap(self.store, &mut frame.store);
        let may_end = !matches!(then, Ok(Then::Posted));
        match then {
            Ok(Then::Posted) => {}
            Ok(Then::Go(next)) => {
                frame.at = next;
                self.agent.make_ready(id);
            }
            Ok(Then::Run(body)) => {
                let inner = Rc::new(Code::new(&body));
                frame.at = inner.entry;
                frame.blocks.push(Block::Inline {
                    code: mem::replace(&mut frame.code, inner),
                    next: step.next,
                });
                self.agent.make_ready(id);
            }
            Ok(Then::Wait(wait)) => self.wait(id, wait),
            Ok(Then::Fork) => self.fork(id, step),
            Ok(Then::Join) => self.join(id),
            Err(failure) => self.fail(Some(id), None, failure),
        }
        if !self.controls.is_empty() {
            self.apply_controls();
            // What the step resumed runs before the step's own intention does again.
            if self.agent.can_run(id) {
                self.agent.withdraw(id);
                self.agent.make_ready(id);
            }
        }
        self.current = None;
        if may_end && self.agent.can_run(id) {
            self.settle(id);
        }
    }

    #[inline(always)]
    fn perform(&mut self, id: IntentionId, step: &Instruction, at: u32) -> Result<Then, Failed> {
        match step.operation {
            Operation::Call => {
                let goal = self.value(&step.term, 0);
                Ok(self.post_goal(id, Change::Achieve, goal))
            }
            Operation::Deed(deed) => self.deed(id, deed, &step.term, step.next),
            Operation::If { then } => {
                Ok(Then::Go(if self.holds(&step.term, 0) { then } else { step.next }))
            }
            Operation::While { body } | Operation::For { body } => {
                Ok(Then::Go(if self.iterate(id, step, at) { body } else { step.next }))
            }
            Operation::Fork { .. } => Ok(Then::Fork),
            Operation::Join => Ok(Then::Join),
        }
    }

    /// Whether a loop has another turn. What one turn binds is gone in the next, and after the last.
    fn iterate(&mut self, id: IntentionId, step: &Instruction, at: u32) -> bool {
        let is_this = |block: &mut Block| matches!(block, Block::While { at: it, .. } | Block::For { at: it, .. } if *it == at);
        let open = self.agent.intentions[id].top().and_then(|frame| frame.blocks.pop_if(is_this));
        let mark = match open {
            Some(Block::While { mark, .. } | Block::For { mark, .. }) => mark,
            _ => self.store.mark(),
        };
        let block = match (open, &step.operation) {
            (Some(Block::For { mut query, .. }), _) => {
                self.next_solution(&mut query).then_some(Block::For { at, mark, query })
            }
            (_, Operation::For { .. }) => {
                let mut query = Query::default();
                self.first_solution(&mut query, &step.term, 0).then_some(Block::For {
                    at,
                    mark,
                    query,
                })
            }
            _ => {
                self.store.undo(mark);
                self.holds(&step.term, 0).then_some(Block::While { at, mark })
            }
        };
        let (Some(block), Some(frame)) = (block, self.agent.intentions[id].top()) else {
            self.store.undo(mark);
            return false;
        };
        frame.blocks.push(block);
        true
    }

    #[inline(never)]
    fn deed(
        &mut self,
        id: IntentionId,
        deed: Deed,
        term: &Term,
        next: u32,
    ) -> Result<Then, Failed> {
        let trigger = match deed {
            Deed::Do => return self.act(term, next),
            Deed::Test if self.holds(term, 0) => return Ok(Then::Go(next)),
            Deed::Test => return self.post_test(id, term),
            Deed::Achieve => {
                let goal = self.literal(term)?;
                self.set_deadline(Some(id), &goal);
                return Ok(self.post_goal(id, Change::Achieve, goal));
            }
            Deed::AchieveApart => {
                let goal = self.literal(term)?;
                self.set_deadline(None, &goal);
                Some(Trigger::new(Change::Achieve, goal))
            }
            _ => self.revise(deed, term)?,
        };
        let is_apart = matches!(deed, Deed::AchieveApart | Deed::AddApart | Deed::DeleteApart);
        match trigger {
            Some(trigger) if is_apart || self.agent.new_focus => self.raise(trigger),
            Some(trigger) => {
                self.post(Event { trigger, intention: Some(id), unwind: 0 });
                return Ok(Then::Posted);
            }
            None => {}
        }
        Ok(Then::Go(next))
    }

    /// The value of a step's term, which must be a literal, with its source.
    #[inline]
    pub(super) fn literal(&mut self, term: &Term) -> Result<Term, Failed> {
        let value = self.value(term, 0);
        if !value.is_literal() {
            return Err(not_a_literal(&value));
        }
        let is_sourced =
            term.is_literal() && term.annotations().is_fixed() && !term.annotations().is_nil();
        Ok(if is_sourced { value } else { value.sourced() })
    }

    #[inline(always)]
    fn post_goal(&mut self, id: IntentionId, change: Change, goal: Term) -> Then {
        let mut trigger = Trigger { change, literal: goal, outputs: Term::Nil, variables: 0 };
        let mut awaiting = Term::Nil;
        if trigger.literal.is_open() {
            let mut renaming = Renaming::default();
            trigger.literal = renaming.apply(&trigger.literal);
            awaiting = Term::list(renaming.met.iter().map(|&variable| Term::Variable(variable)));
            (trigger.outputs, trigger.variables) = (renaming.apply(&awaiting), renaming.count());
        }
        if let Some(frame) = self.agent.intentions[id].top() {
            frame.awaiting = awaiting;
        }
        self.post(Event { trigger, intention: Some(id), unwind: 0 });
        Then::Posted
    }

    /// A test that the beliefs do not pass becomes a goal, if there is a plan for it.
    fn post_test(&mut self, id: IntentionId, term: &Term) -> Result<Then, Failed> {
        let goal = self.value(term, 0);
        let scope = self.agent.intentions[id].frames().last().and_then(|top| top.scope.as_deref());
        if goal.is_literal() && self.is_handled(Change::Test, &goal, scope) {
            return Ok(self.post_goal(id, Change::Test, goal.sourced()));
        }
        Err(Failure::new("test_goal_failed", format!("the test ?{} failed", goal.brief())))
    }

    #[inline]
    fn set_deadline(&mut self, id: Option<IntentionId>, goal: &Term) {
        if let Some(&Term::Number(delay)) = goal.annotation(Symbol::DEADLINE) {
            let alarm = Alarm::Deadline(id, goal.clone());
            self.world.set_timer(delay, Timer::Alarm(self.agent.id, alarm));
        }
    }

    /// A step with no prefix.
    fn act(&mut self, term: &Term, next: u32) -> Result<Then, Failed> {
        let done = match term.kind() {
            Some(Kind::Action(_) | Kind::Foreign) => match self.call(term, 0)? {
                Answer::Is(done) => done,
                Answer::Each(pattern, mut values) => self.unify_next(&pattern, &mut values),
                Answer::Wait(wait) => return Ok(Then::Wait(wait)),
            },
            Some(Kind::Relation(_) | Kind::And | Kind::Or | Kind::Not) if !self.holds(term, 0) => {
                let message = format!("{} is false", self.store.resolve(term, 0).brief());
                return Err(Failure::new("constraint_failed", message));
            }
            Some(Kind::Relation(_) | Kind::And | Kind::Or | Kind::Not) => true,
            Some(Kind::Step(_) | Kind::EmptyBody) => return Ok(Then::Run(term.clone())),
            _ => match self.value(term, 0) {
                action if action.is(Symbol::TRUE) => true,
                action if action.is_literal() => self.act_on_environment(&action).map(|()| true)?,
                value if term.is_variable() && !value.is_pattern() => {
                    return self.act(&value, next);
                }
                value => return Err(not_a_literal(&value)),
            },
        };
        if done { Ok(Then::Go(next)) } else { Err(Failure::new("ia_failed", String::new())) }
    }

    /// Each branch gets a copy of the stack. The one that goes on keeps only its own bindings.
    fn fork(&mut self, id: IntentionId, step: &Instruction) {
        let Operation::Fork { all, branches } = &step.operation else { return };
        let mut parent = self.agent.intentions[id].clone();
        parent.forks.push(Fork {
            ticket: self.world.ticket(),
            all: *all,
            depth: parent.frames().len(),
        });
        self.agent.intentions.remove(id);
        for &entry in branches {
            let branch = self.agent.intentions.start();
            self.agent.intentions[branch] = parent.clone();
            self.agent.intentions[branch].top().into_iter().for_each(|frame| frame.at = entry);
            self.agent.make_ready(branch);
        }
    }

    fn join(&mut self, id: IntentionId) {
        let intention = &self.agent.intentions[id];
        let Some(&fork) = intention.forks.last() else { return };
        if fork.all && !self.siblings(id, fork).is_empty() {
            return self.agent.intentions.remove(id);
        }
        self.leave_fork(id, "another branch ended first");
        self.agent.intentions[id].top().into_iter().for_each(|frame| frame.advance());
        self.agent.make_ready(id);
    }

    /// Returns from every plan of a ready intention that has come to its end.
    #[inline]
    pub(super) fn settle(&mut self, id: IntentionId) {
        while let Some(frame) = self.agent.intentions[id].top().filter(|frame| frame.at == END) {
            if let Some(Block::Inline { code, next }) = frame.blocks.pop() {
                (frame.code, frame.at) = (code, next);
            } else if frame.plan.condition.is_some() {
                self.agent.withdraw(id);
                let wait = self.new_wait(Awaited::Condition, None, None);
                return self.wait(id, wait);
            } else if !self.finish_plan(id) {
                return;
            }
        }
    }

    /// Pops the top frame, and tells whether the intention goes on.
    fn finish_plan(&mut self, id: IntentionId) -> bool {
        let intention = &mut self.agent.intentions[id];
        let Some(frame) = intention.pop() else { return false };
        if frame.trigger.change.is_failure() {
            intention.truncate(frame.unwind);
        }
        let values = frame.store.resolve(&frame.outputs, 0);
        let goes_on = intention.frames().len() > intention.floor;
        if let Some(caller) = intention.top().filter(|_| goes_on) {
            if !values.is_nil() {
                let values = caller.store.import(&values);
                caller.store.unify(&caller.awaiting, &values);
            }
            caller.advance();
        }
        self.conclude(&frame.trigger, "achieved");
        self.trace("drop", |_| (frame.trigger.brief(), "its plan is complete".into()));
        self.recycle(frame.store);
        if !goes_on {
            if let Some(question) = self.agent.intentions[id].question.take() {
                self.answer(&question, Some(&values));
            }
            self.agent.withdraw(id);
            self.agent.intentions.remove(id);
        }
        goes_on
    }
}

#[cold]
pub(super) fn not_a_literal(value: &Term) -> Failed {
    if value.is_pattern() {
        Failure::new("body_var_without_value", format!("{} has no value", value.brief()))
    } else {
        Failure::new("body_var_not_literal", format!("{} is not a literal", value.brief()))
    }
}
