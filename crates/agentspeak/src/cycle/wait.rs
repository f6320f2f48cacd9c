//! Intentions that wait: for a time, an event, a formula or an answer.

use std::mem;

use super::{Failure, Reasoner};
use crate::agent::Alarm;
use crate::intention::{Awaited, Event, IntentionId, Status, Trigger, Wait};
use crate::term::Term;
use crate::world::Timer;

impl Reasoner<'_, '_> {
    pub fn new_wait(
        &mut self,
        awaited: Awaited,
        timeout: Option<f64>,
        result: Option<Term>,
    ) -> Box<Wait> {
        Box::new(Wait {
            awaited,
            ticket: self.world.ticket(),
            since: self.world.now,
            timeout,
            result,
        })
    }

    /// The intention is in no queue.
    pub(super) fn wait(&mut self, id: IntentionId, wait: Box<Wait>) {
        match wait.awaited {
            Awaited::Event(..) | Awaited::Formula(_) => self.agent.watchers.push(id),
            Awaited::Answers { .. } => drop(self.agent.questions.insert(wait.ticket, id)),
            Awaited::Time | Awaited::Condition => {}
        }
        if let Some(timeout) = wait.timeout {
            self.world
                .set_timer(timeout, Timer::Alarm(self.agent.id, Alarm::Timeout(id, wait.ticket)));
        }
        let intention = &mut self.agent.intentions[id];
        intention.status = Status::Waiting(wait);
        if intention.atomic > 0 {
            self.agent.atomic.push(id);
        }
        self.announce_top(id, "waiting");
    }

    fn announce_top(&mut self, id: IntentionId, state: &str) {
        if self.agent.library.watches_goals
            && let Some(top) = self.agent.intentions[id].frames().last()
        {
            self.announce(&top.trigger.clone(), state, self.wait_reason(id));
        }
    }

    /// What an intention waits for, as programs see it.
    pub fn wait_reason(&self, id: IntentionId) -> Option<Term> {
        let wait = self.agent.intentions[id].wait()?;
        let what = match &wait.awaited {
            Awaited::Answers { .. } => return Some(Term::atom("waiting_ask")),
            Awaited::Condition => return Some(Term::atom("wait_goal_condition")),
            Awaited::Time => Term::structure("time", wait.timeout.map(Term::Number)),
            Awaited::Event(_, what) | Awaited::Formula(what) => what.clone(),
        };
        Some(Term::structure("wait", [Term::Number(id.number.into())]).annotated([what]))
    }

    /// Lets go the intentions that wait for this event.
    pub(super) fn show_watchers(&mut self, trigger: &Trigger) {
        let agent = &mut *self.agent;
        agent.watchers.retain(|&id| {
            let intention = &mut agent.intentions[id];
            let Some(Wait { awaited: Awaited::Event(change, pattern), ticket, .. }) =
                intention.wait()
            else {
                return true;
            };
            let (is_alike, pattern, ticket) = (*change == trigger.change, pattern.clone(), *ticket);
            let Some(frame) = intention.top().filter(|_| is_alike) else { return true };
            let mark = frame.store.mark();
            let offset = frame.store.extend(trigger.variables);
            let matches = frame.store.join_literal((&pattern, 0), (&trigger.literal, offset));
            if matches {
                agent.alarms.push(Alarm::Satisfied(id, ticket))
            } else {
                frame.store.undo(mark)
            }
            !matches
        });
    }

    /// Lets go the intentions whose formulas have come to hold.
    #[inline]
    pub(super) fn check_watchers(&mut self) {
        if !self.agent.watchers.is_empty() {
            self.check_formulas();
        }
    }

    fn check_formulas(&mut self) {
        for id in self.agent.watchers.clone() {
            let Some(Wait { awaited: Awaited::Formula(formula), ticket, .. }) =
                self.agent.intentions[id].wait()
            else {
                continue;
            };
            let (formula, ticket) = (formula.clone(), *ticket);
            self.swap_store(id);
            (self.current, self.lender) = (Some(id), Some(id));
            let holds = self.holds(&formula, 0);
            (self.current, self.lender) = (None, None);
            self.swap_store(id);
            if holds {
                self.agent.watchers.retain(|other| *other != id);
                self.agent.alarms.push(Alarm::Satisfied(id, ticket));
            }
        }
        self.apply_controls();
    }

    fn swap_store(&mut self, id: IntentionId) {
        if let Some(frame) = self.agent.intentions[id].top() {
            mem::swap(self.store, &mut frame.store);
        }
    }

    pub(super) fn attend_alarms(&mut self) {
        for alarm in mem::take(&mut self.agent.alarms) {
            if !self.agent.heeds(&alarm) {
                continue;
            }
            match alarm {
                Alarm::Satisfied(id, _) => self.end_wait(id, false),
                Alarm::Timeout(id, _) => self.end_wait(id, true),
                Alarm::At(trigger, _) => self.raise(trigger),
                Alarm::Deadline(id, goal) => {
                    self.end_goals(&goal, id, &|| {
                        Some(Failure::new("deadline_reached", "its deadline passed".into()))
                    });
                }
                Alarm::GoalState(trigger) => {
                    self.show_watchers(&trigger);
                    // These go before all other events, in their own order.
                    let events = &mut self.agent.events;
                    let index = events.partition_point(|event| event.trigger.change.is_state());
                    events.insert(index, Event { trigger, intention: None, unwind: 0 });
                }
            }
        }
    }

    pub(super) fn end_wait(&mut self, id: IntentionId, is_late: bool) {
        let Status::Waiting(wait) = self.agent.withdraw(id) else { return };
        let Wait { awaited, since, result, .. } = *wait;
        let value = match awaited {
            Awaited::Event(..) | Awaited::Formula(_) if is_late && result.is_none() => {
                return self.fail(
                    Some(id),
                    None,
                    Failure::new("wait_timeout", "timeout in .wait".into()),
                );
            }
            Awaited::Answers { expected: Some(_), answers, .. } => Term::list(answers),
            Awaited::Answers { mut answers, .. } => {
                answers.pop().unwrap_or_else(|| Term::atom("timeout"))
            }
            _ => Term::Number(((self.world.now - since) / 1000) as f64),
        };
        let Some(frame) = self.agent.intentions[id].top() else { return };
        if let Some(result) = result {
            let value = frame.store.import(&value);
            if !frame.store.unify(&result, &value) && !is_late {
                let message =
                    format!("the answer {} does not match {}", value.brief(), result.brief());
                return self.fail(Some(id), None, Failure::new("ask_failed", message));
            }
        }
        frame.advance();
        self.agent.make_ready(id);
        if !self.agent.intentions[id].suspended {
            self.announce_top(id, "executing");
        }
    }
}
