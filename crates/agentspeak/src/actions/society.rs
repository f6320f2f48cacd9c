//! Actions that involve other agents, or the whole run.

use super::{Action, Answer, DONE, NO, Outcome, action, as_number, as_text, not_a};
use crate::agent::{AgentId, Message};
use crate::cycle::{Failed, Reasoner, ticket_of};
use crate::intention::{Awaited, Event, Trigger};
use crate::load::Template;
use crate::syntax::Member;
use crate::term::{Change, Head, Symbol, Term};
use crate::world::{Ending, Timer};

pub(super) const ACTIONS: &[Action] = &[
    action(".send", 3, 5, send),
    action(".broadcast", 2, 2, |r, args| {
        let others = r.world.roster().into_iter().filter(|(id, _)| *id != r.agent.id);
        send(r, &[Term::list(others.map(|(_, name)| name)), args[0].clone(), args[1].clone()])
    }),
    action(".my_name", 1, 1, |r, args| r.equate(&args[0], &Term::Atom(r.agent.name))),
    action(".all_names", 1, 1, |r, args| {
        r.equate(&args[0], &Term::list(r.world.roster().into_iter().map(|(_, name)| name)))
    }),
    action(".create_agent", 1, 3, create),
    action(".clone", 1, 1, |r, args| {
        let template = Template { library: r.agent.library.clone(), ..Template::default() };
        let name = r.world.create(&args[0].plain(), &template, &Member::default());
        if let Some(clone) = r.world.wake(r.world.names[&name]) {
            (clone.beliefs, clone.spaces) = (r.agent.beliefs.clone(), r.agent.spaces.clone());
        }
        DONE
    }),
    action(".kill_agent", 1, 2, kill),
    action(".stopMAS", 0, 2, |r, args| {
        let code = args.get(1).and_then(Term::number).unwrap_or(0.0) as i32;
        match args.first().and_then(Term::number).filter(|delay| *delay > 0.0) {
            None => r.world.end(Ending::Stopped(code)),
            Some(delay) => {
                r.world.roster().into_iter().for_each(|(id, _)| give_notice(r, id, delay));
                r.world.set_timer(delay, Timer::Stop(code));
            }
        }
        DONE
    }),
    action(".df_register", 1, 2, |r, args| {
        let entry = (r.agent.name, args[0].plain());
        if !r.world.providers.contains(&entry) {
            for subscriber in listed(&r.world.subscribers, &entry.1) {
                introduce(r, subscriber, r.agent.name, &entry.1)?;
            }
            r.world.providers.push(entry);
        }
        DONE
    }),
    action(".df_deregister", 1, 2, |r, args| {
        let entry = (r.agent.name, args[0].plain());
        r.world.providers.retain(|other| *other != entry);
        DONE
    }),
    action(".df_search", 2, 3, |r, args| {
        let providers = listed(&r.world.providers, &args[0].plain());
        r.equate(&args[args.len() - 1], &Term::list(providers.into_iter().map(Term::Atom)))
    }),
    action(".df_subscribe", 1, 2, |r, args| {
        let entry = (r.agent.name, args[0].plain());
        for provider in listed(&r.world.providers, &entry.1) {
            introduce(r, r.agent.name, provider, &entry.1)?;
        }
        if !r.world.subscribers.contains(&entry) {
            r.world.subscribers.push(entry);
        }
        DONE
    }),
    action(".perceive", 0, 0, |r, _| {
        r.agent.epoch = 0;
        DONE
    }),
];

fn name(term: &Term) -> Result<Symbol, Failed> {
    match term {
        Term::Atom(name) => Ok(*name),
        Term::Text(text) => Ok(Symbol::new(&text.text)),
        // A source that has sources of its own.
        Term::Compound(named) if term.is_literal() && named.args.is_empty() => {
            Ok(named.head.functor)
        }
        _ => Err(not_a("name", term)),
    }
}

/// `(Receivers, Force, Content [, Answer [, Timeout]])` or `(Receiver, Force, Content, InReplyTo)`
fn send(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let [to, force, content, rest @ ..] = args else { return NO };
    let force = name(force)?;
    let expected = to.is_list().then(|| to.items().count());
    let mut wait = None;
    if !rest.is_empty() && force.name().starts_with("ask") {
        if expected == Some(0) {
            return r.equate(&rest[0], &Term::Nil);
        }
        let timeout = rest.get(1).map(as_number).transpose()?;
        let awaited = Awaited::Answers { force, expected, answers: Vec::new() };
        wait = Some(r.new_wait(awaited, timeout, Some(rest[0].clone())));
    }
    let mut message = r.message(force, content.clone(), wait.as_ref().map(|wait| wait.ticket));
    message.answers = rest.first().filter(|_| wait.is_none()).and_then(ticket_of);
    if expected.is_none() {
        r.send(name(to)?, message)?;
    } else {
        to.items().try_for_each(|to| r.send(name(to)?, message.clone()))?;
    }
    wait.map_or(DONE, |wait| Ok(Answer::Wait(wait)))
}

fn create(r: &mut Reasoner, args: &[Term]) -> Outcome {
    if let Some(class) = args.get(2).and_then(|options| options.items().next()) {
        let message =
            format!("`.create_agent` was given `{class}`, a Java class, which polya cannot run");
        r.world.end(Ending::Error(message));
    }
    let template = match args.get(1) {
        Some(file) => {
            let loaded = r.world.template(as_text(file)?, Symbol::DEFAULT);
            loaded.map_err(|why| super::plans::unloadable(r, why))?
        }
        None => Default::default(),
    };
    let mut wanted = args[0].plain();
    if !args[0].is_variable() {
        r.world.create(&wanted, &template, &Member::default());
        return DONE;
    }
    if let Some(first) = wanted.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    let given = r.world.create(&wanted, &template, &Member::default());
    r.equate(&args[0], &Term::text(given.to_string()))
}

fn kill(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let Some(&id) = r.world.names.get(&name(&args[0])?) else { return NO };
    let delay = args.get(1).map_or(Ok(0.0), as_number)?;
    if delay > 0.0 {
        give_notice(r, id, delay);
        r.world.set_timer(delay, Timer::Kill(id));
    } else if id == r.agent.id {
        r.agent.killed = true;
        r.world.forget(r.agent.name);
    } else {
        r.world.kill(id);
    }
    DONE
}

fn give_notice(r: &mut Reasoner, id: AgentId, delay: f64) {
    let notice = Term::new(Head::literal(Symbol::SHUTTING_DOWN), [Term::Number(delay)]);
    let trigger = Trigger::new(Change::Added, notice);
    match r.world.wake(id) {
        Some(other) => other.enqueue(Event { trigger, intention: None, unwind: 0 }),
        None => r.raise(trigger),
    }
}

fn listed(entries: &[(Symbol, String)], service: &str) -> Vec<Symbol> {
    entries.iter().filter(|(_, other)| other == service).map(|(agent, _)| *agent).collect()
}

/// The directory, `df`, tells a subscriber of a provider.
fn introduce(
    r: &mut Reasoner,
    subscriber: Symbol,
    provider: Symbol,
    service: &str,
) -> Result<(), Failed> {
    let news = Term::structure("provider", [Term::Atom(provider), Term::text(service)]);
    let message = Message { sender: Symbol::new("df"), ..r.message(Symbol::TELL, news, None) };
    r.send(subscriber, message)
}
