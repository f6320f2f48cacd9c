//! Messages, and what each performative does to the agent that gets it.

use super::{Failed, Failure, Reasoner};
use crate::actions;
use crate::agent::Message;
use crate::intention::{Awaited, Event, Question, Status, Trigger};
use crate::store::{Renaming, detach};
use crate::term::{Change, Head, Kind, Predicate, Symbol, Term};

/// Set in the ticket of a question whose asker waits, so that an answer that comes late is dropped.
const AWAITED: u64 = 1 << 63;

fn ticket_name(ticket: u64) -> String {
    format!("{}mid{}", if ticket & AWAITED == 0 { "" } else { "sa" }, ticket & !AWAITED)
}

fn is_mail(goal: &Term) -> bool {
    goal.predicate() == Some(Predicate::new(Symbol::RECEIVED, 4))
}

/// The ticket behind a message's name, which plans for `+!kqml_received` see.
pub fn ticket_of(name: &Term) -> Option<u64> {
    let name = name.plain();
    let (prefix, number) = name.split_once("mid")?;
    Some(number.parse::<u64>().ok()? | if prefix == "sa" { AWAITED } else { 0 })
}

/// The members of a list, or else the one term.
fn each(content: &Term) -> impl Iterator<Item = &Term> {
    content.items().chain((!content.is_list()).then_some(content))
}

impl Reasoner<'_, '_> {
    /// A message from this agent. `awaited` is the ticket of the wait for its answer.
    pub fn message(&mut self, force: Symbol, content: Term, awaited: Option<u64>) -> Message {
        let ticket = awaited.map_or_else(|| self.world.ticket(), |ticket| ticket | AWAITED);
        Message { sender: self.agent.name, force, content, ticket, answers: None }
    }

    pub fn send(&mut self, receiver: Symbol, message: Message) -> Result<(), Failed> {
        self.trace("send", |_| {
            (format!("{} {}", message.force, message.content.brief()), format!("to {receiver}"))
        });
        if receiver == self.agent.name || receiver == Symbol::SELF {
            self.agent.mail.push_back(message);
        } else if let Some(&id) = self.world.names.get(&receiver)
            && let Some(agent) = self.world.wake(id)
        {
            agent.mail.push_back(message);
        } else {
            return Err(Failure::new(
                "receiver_not_found",
                format!("there is no agent `{receiver}`"),
            ));
        }
        Ok(())
    }

    fn reply(&mut self, asker: Symbol, ticket: u64, force: Symbol, content: Term) {
        let message = Message { answers: Some(ticket), ..self.message(force, content, None) };
        // An asker that has died needs no answer.
        let _ = self.send(asker, message);
    }

    pub(super) fn receive(&mut self, message: Message) {
        if let Some(ticket) = message.answers.filter(|ticket| ticket & AWAITED != 0) {
            return self.take_answer(ticket & !AWAITED, message);
        }
        let Message { sender, force, content, ticket, .. } = message;
        let sender = if sender == self.agent.name { Symbol::SELF } else { sender };
        // No message overtakes one that is still in the queue of events.
        self.agent.mail_is_queued = self.agent.mail_is_queued
            && self.agent.events.iter().any(|event| is_mail(&event.trigger.literal));
        let is_direct = matches!(force, Symbol::TELL | Symbol::ACHIEVE | Symbol::SIGNAL)
            && !self.agent.mail_is_queued;
        if is_direct && content.is_literal() && !self.agent.library.reads_mail {
            return self.take_in(force, content.heard_from(&Term::Atom(sender)));
        }
        // Any other message waits its turn as an event, which the agent may have its own plan for.
        let name = ticket_name(ticket);
        // An atom is kept for ever, so none is made that no plan would see.
        let ticket =
            if self.agent.library.reads_mail { Term::atom(&name) } else { Term::text(name) };
        self.agent.mail_is_queued = true;
        let args = [Term::Atom(sender), Term::Atom(force), content, ticket];
        self.raise(Trigger::new(Change::Achieve, Term::new(Head::literal(Symbol::RECEIVED), args)));
    }

    #[inline]
    fn take_in(&mut self, force: Symbol, literal: Term) {
        let trigger = match force {
            Symbol::TELL => self.believe(literal, false),
            Symbol::ACHIEVE => Some(Trigger::new(Change::Achieve, literal)),
            _ => Some(Trigger::new(Change::Added, literal.annotated([Term::Atom(Symbol::SIGNAL)]))),
        };
        trigger.into_iter().for_each(|trigger| self.raise(trigger));
    }

    fn take_answer(&mut self, ticket: u64, message: Message) {
        let Some(&id) = self.agent.questions.get(&ticket) else { return };
        let Status::Waiting(wait) = &mut self.agent.intentions[id].status else { return };
        let Awaited::Answers { force, expected, answers } = &mut wait.awaited else { return };
        let (sender, content) = (Term::Atom(message.sender), message.content);
        let answer = match *force {
            Symbol::ASK_ONE if message.force == Symbol::UNTELL => Term::truth(false),
            Symbol::ASK_ONE if content.is_list() => content,
            Symbol::ASK_HOW if content.is_list() => {
                let plans = content.items().filter(|plan| plan.kind() == Some(Kind::Plan));
                let source = || [Term::source(sender.clone())];
                Term::list(plans.map(|plan| plan.with_arg(0, plan.args()[0].annotated(source()))))
            }
            _ => content.heard_from(&sender),
        };
        // Answers from several agents must not share variables.
        let used = detach(Term::list(answers.iter().filter(|one| one.is_open()).cloned())).1;
        answers.push(Renaming::from(used).apply(&answer));
        if answers.len() >= expected.unwrap_or(1) {
            self.end_wait(id, false);
        }
    }

    /// Does what a `kqml_received` goal asks, and tells whether `goal` is one that it understands.
    pub(super) fn receive_by_default(&mut self, goal: &Term) -> bool {
        if !is_mail(goal) {
            return false;
        }
        self.store.clear();
        let goal = self.store.import(goal);
        let [from @ Term::Atom(sender), Term::Atom(force), content, ticket] = goal.args() else {
            return false;
        };
        let ticket = ticket_of(ticket).unwrap_or(0);
        let mut result = Ok(());
        match *force {
            Symbol::TELL | Symbol::ACHIEVE | Symbol::SIGNAL => {
                for literal in each(content).filter(|one| one.is_literal()) {
                    self.take_in(*force, literal.heard_from(from));
                }
            }
            Symbol::UNTELL => {
                for pattern in each(content).filter(|one| one.is_pattern()) {
                    self.forget(&pattern.heard_from(from))
                        .into_iter()
                        .for_each(|gone| self.raise(gone));
                }
            }
            Symbol::UNACHIEVE => each(content).for_each(|goal| actions::drop_desire(self, goal)),
            Symbol::ASK_ONE => {
                self.ask_one(Question { asker: *sender, ticket, content: content.clone() })
            }
            Symbol::ASK_ALL => {
                let query = self.query_for(content);
                let answers = self.collect(&query, &query);
                self.reply(
                    *sender,
                    ticket,
                    Symbol::TELL,
                    Term::list(answers.iter().map(without_self)),
                );
            }
            Symbol::TELL_HOW => {
                result = each(content).try_for_each(|plan| {
                    actions::add_plan(self, &actions::unsourced(plan), from, false)
                });
            }
            Symbol::UNTELL_HOW => {
                each(content).for_each(|label| actions::remove_plan(self, label, from))
            }
            Symbol::ASK_HOW => {
                result = actions::relevant_plans(self, content).map(|plans| {
                    self.reply(
                        *sender,
                        ticket,
                        Symbol::TELL_HOW,
                        Term::list(plans.iter().map(actions::unsourced)),
                    );
                });
            }
            _ => return false,
        }
        if let Err(failure) = result {
            self.warn(&format!("the {force} from {sender} failed: {}", failure.message));
        }
        true
    }

    /// What is asked, with a variable to gather the belief's other annotations.
    fn query_for(&mut self, content: &Term) -> Term {
        let wanted = content.annotations();
        match wanted.tail() {
            Term::Nil if content.is_pattern() => {
                let wanted: Vec<Term> = wanted.items().cloned().collect();
                content.with_annotations(Term::list_onto(wanted, self.store.fresh()))
            }
            _ => content.clone(),
        }
    }

    fn ask_one(&mut self, question: Question) {
        let query = self.query_for(&question.content);
        if self.holds(&query, 0) {
            let answer = without_self(&self.store.resolve(&query, 0));
            return self.reply(question.asker, question.ticket, Symbol::TELL, answer);
        }
        let goal = question.content.heard_from(&Term::Atom(question.asker));
        if !goal.is_literal() || !self.agent.library.handles(Change::Test, &goal) {
            return self.answer(&question, None);
        }
        let mut renaming = Renaming::default();
        renaming.apply(&question.content);
        let outputs = Term::list(renaming.met.iter().map(|&variable| Term::Variable(variable)));
        let trigger = Trigger::with_outputs(Change::Test, &goal, &outputs);
        let id = self.agent.intentions.start();
        self.agent.intentions[id].question = Some(Box::new(question));
        self.post(Event { trigger, intention: Some(id), unwind: 0 });
    }

    /// Answers with these values for the question's variables, or else with no.
    pub(super) fn answer(&mut self, question: &Question, values: Option<&Term>) {
        let Some(values) = values else {
            return self.reply(
                question.asker,
                question.ticket,
                Symbol::UNTELL,
                question.content.clone(),
            );
        };
        let values: Vec<&Term> = values.items().collect();
        let answer = detach(question.content.clone()).0.map_variables(&mut |variable| {
            values
                .get(variable.slot as usize)
                .map_or(Term::Variable(variable), |&value| value.clone())
        });
        let answer = self.store.import(&answer);
        self.reply(
            question.asker,
            question.ticket,
            Symbol::TELL,
            self.store.resolve(&answer, 0).without_sources(),
        );
    }
}

fn without_self(belief: &Term) -> Term {
    let own = Term::source(Term::Atom(Symbol::SELF));
    belief.keeping_annotations(|annotation| *annotation != own)
}
