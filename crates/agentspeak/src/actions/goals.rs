//! Actions on the agent's own desires and intentions, and on time.

use super::{
    Action, Answer, DONE, MANY, NO, Outcome, action, as_number, as_pattern, as_text, proving, wrong,
};
use crate::agent::Alarm;
use crate::cycle::{Control, Failure, Reasoner};
use crate::intention::{Awaited, Frame, IntentionId, Trigger};
use crate::library::Plan;
use crate::store::{Renaming, Store};
use crate::term::{Change, Kind, Symbol, Term, Variable};
use crate::world::Timer;

pub(super) const ACTIONS: &[Action] = &[
    action(".desire", 1, 2, |r, args| goals(r, args, true)),
    action(".intend", 1, 2, |r, args| goals(r, args, false)),
    action(".intention", 2, 4, intention),
    action(".current_intention", 1, 1, |r, args| {
        let Some(id) = r.current else { return NO };
        r.equate_foreign(&args[0], &Term::structure("intention", [number(id), stack(r, id)]))
    }),
    action(".drop_desire", 1, 1, |r, args| {
        drop_desire(r, as_pattern(&args[0])?);
        DONE
    }),
    action(".drop_intention", 0, 1, |r, args| control(r, Control::DropIntention(goal(args)?))),
    action(".drop_event", 1, 1, |r, args| {
        control(r, Control::DropEvents(as_pattern(&args[0])?.clone()))
    }),
    action(".drop_future_intention", 1, 1, |r, args| {
        r.controls.push(Control::DropFuture(as_pattern(&args[0])?.clone()));
        control(r, Control::DropEvents(args[0].clone()))
    }),
    action(".drop_all_desires", 0, 0, |r, _| {
        r.controls.push(Control::DropAllIntentions);
        control(r, Control::DropAllEvents { only_goals: true })
    }),
    action(".drop_all_intentions", 0, 0, |r, _| control(r, Control::DropAllIntentions)),
    action(".drop_all_events", 0, 0, |r, _| {
        control(r, Control::DropAllEvents { only_goals: false })
    }),
    action(".succeed_goal", 1, 1, |r, args| {
        control(r, Control::Succeed(as_pattern(&args[0])?.clone()))
    }),
    action(".done", 0, 1, |r, args| {
        control(r, goal(args)?.map_or(Control::Done, Control::Succeed))
    }),
    action(".fail_goal", 1, 1, |r, args| control(r, Control::Fail(as_pattern(&args[0])?.clone()))),
    action(".suspend", 0, 1, |r, args| control(r, Control::Suspend(goal(args)?))),
    action(".resume", 1, 1, |r, args| control(r, Control::Resume(as_pattern(&args[0])?.clone()))),
    action(".suspended", 2, 2, |r, args| {
        let reason = r.pursuing(as_pattern(&args[0])?).into_iter().find_map(|id| {
            r.wait_reason(id)
                .or_else(|| r.agent.intentions[id].suspended.then(|| Term::atom("suspend_ia")))
        });
        reason.map_or(NO, |reason| r.equate_foreign(&args[1], &reason))
    }),
    action(".fail", 0, MANY, fail),
    action(".signal", 1, 2, |r, args| {
        let (change, literal) = r.trigger(&args[0])?;
        let mark = args
            .get(1)
            .filter(|kind| kind.plain() == "type_signal")
            .map(|_| Term::Atom(Symbol::SIGNAL));
        r.raise(Trigger::new(change, literal.sourced().annotated(mark)));
        DONE
    }),
    proving(".wait", 1, 3, wait),
    action(".at", 2, 2, at),
    // The compiler turns these into jumps; one that is run has the wrong arguments.
    proving(".if_then_else", 2, 3, misplaced),
    proving(".loop", 2, 2, misplaced),
    proving(".foreach", 2, 2, misplaced),
    proving(".fork", 2, MANY, misplaced),
];

fn misplaced(_: &mut Reasoner, _: &[Term]) -> Outcome {
    Err(wrong("it must be a step of a plan, with bodies as its last arguments".into()))
}

fn control(r: &mut Reasoner, control: Control) -> Outcome {
    r.controls.push(control);
    DONE
}

fn goal(args: &[Term]) -> Result<Option<Term>, Box<Failure>> {
    args.first().map(|goal| as_pattern(goal).cloned()).transpose()
}

pub fn drop_desire(r: &mut Reasoner, goal: &Term) {
    r.controls
        .extend([Control::DropIntention(Some(goal.clone())), Control::DropEvents(goal.clone())]);
}

fn number(id: IntentionId) -> Term {
    Term::Number(id.number.into())
}

/// `(Goal [, Intention])`. Desires take in the goals that are suspended or have no plan yet.
fn goals(r: &mut Reasoner, args: &[Term], desires: bool) -> Outcome {
    let wanted = as_pattern(&args[0])?.predicate();
    let mut found = Vec::new();
    let mut add = |goal: &Term, id: Option<IntentionId>| {
        if wanted.is_none() || goal.predicate() == wanted {
            let any = Term::Variable(Variable { slot: u32::MAX, name: Symbol::ANONYMOUS });
            found.push(Term::pair(goal.clone(), id.map_or(any, number)));
        }
    };
    if desires {
        r.goal.iter().for_each(|goal| add(goal, r.current));
        let goals = r.agent.all_events().filter(|event| event.trigger.change == Change::Achieve);
        goals.for_each(|event| add(&event.trigger.literal, event.intention));
    }
    for id in r
        .intentions_in_order()
        .into_iter()
        .filter(|&id| desires || !r.agent.intentions[id].suspended)
    {
        let triggers = r.agent.intentions[id].frames().iter().rev().map(|frame| &frame.trigger);
        triggers
            .filter(|goal| goal.change == Change::Achieve)
            .for_each(|goal| add(&goal.literal, Some(id)));
    }
    let id = args.get(1).cloned().unwrap_or_else(|| r.store.fresh());
    r.each_foreign(Term::pair(args[0].clone(), id), found)
}

/// `(Id, State [, Stack [, current]])`
fn intention(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let only_current = args.get(3).is_some_and(|which| which.plain() == "current");
    let ids = if only_current { Vec::from_iter(r.current) } else { r.intentions_in_order() };
    let wanted = &args[..args.len().min(3)];
    let row = |id: IntentionId| {
        let state = match r.wait_reason(id) {
            _ if r.agent.intentions[id].suspended => Term::atom("suspended"),
            Some(reason) => Term::atom("waiting").annotated([Term::structure("reason", [reason])]),
            None => Term::atom("running"),
        };
        Term::list([number(id), state].into_iter().chain((wanted.len() == 3).then(|| stack(r, id))))
    };
    let rows: Vec<Term> = ids.into_iter().map(row).collect();
    r.each_foreign(Term::list(wanted.to_vec()), rows)
}

/// `[im(Label, Trigger, Body, Bindings), ...]` from the top down, with variables of no store.
fn stack(r: &Reasoner, id: IntentionId) -> Term {
    let (frames, mut apart) = (r.agent.intentions[id].frames(), Store::default());
    let means = |(depth, frame): (usize, &Frame)| {
        let is_lent = r.lender == Some(id) && depth == 0;
        let label = frame.plan.label().annotated(r.place_annotations(frame.plan.place()));
        let trigger =
            Term::of(Kind::Trigger(frame.trigger.change), [frame.trigger.literal.clone()]);
        let body = frame.instruction().map_or_else(Term::empty_body, |step| step.written.clone());
        let bindings = bindings(&frame.plan, if is_lent { r.store } else { &frame.store });
        let parts = [label, trigger.braced(true), body.braced(true), bindings];
        Term::structure("im", parts.map(|part| apart.import(&part)))
    };
    Term::list(frames.iter().rev().enumerate().map(means))
}

/// `[map(Variable, Value), ...]`
pub fn bindings(plan: &Plan, store: &Store) -> Term {
    let mut renaming = Renaming::default();
    renaming.apply(&plan.term);
    let bound = renaming.met.iter().filter(|&&variable| store.walk(variable, 0).is_ok());
    let pairs = bound
        .map(|&variable| [Term::Variable(variable), store.resolve(&Term::Variable(variable), 0)]);
    Term::list(pairs.map(|pair| Term::structure("map", pair)))
}

fn fail(_: &mut Reasoner, args: &[Term]) -> Outcome {
    if args.is_empty() {
        return NO;
    }
    let message =
        Term::TRUE.annotated(args.to_vec()).annotation(Symbol::new("error_msg")).map(Term::plain);
    let mut failure = Failure::new("internal_action", message.unwrap_or_else(|| "fail".into()));
    failure.annotations = args.to_vec();
    Err(failure)
}

/// `(Milliseconds)` or `(Event or Formula [, Timeout [, Elapsed]])`
fn wait(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let first = &args[0];
    let timeout = args.get(1).map(|timeout| as_number(&r.value(timeout, 0))).transpose()?;
    let (timeout, elapsed) = (timeout.filter(|timeout| *timeout >= 0.0), args.get(2).cloned());
    let wait = if first.as_trigger().is_some() || first.as_text().is_some() {
        let (change, literal) = r.trigger(first)?;
        r.new_wait(Awaited::Event(change, literal), timeout, elapsed)
    } else if matches!(first.kind(), None | Some(Kind::Arithmetic(_) | Kind::Function(_))) {
        let time = as_number(&r.value(first, 0))?;
        r.new_wait(Awaited::Time, Some(time), None)
    } else if r.holds(first, 0) {
        return elapsed.map_or(DONE, |elapsed| r.equate(&elapsed, &Term::Number(0.0)));
    } else {
        r.new_wait(Awaited::Formula(first.clone()), timeout, elapsed)
    };
    Ok(Answer::Wait(wait))
}

fn at(r: &mut Reasoner, args: &[Term]) -> Outcome {
    let delay = delay(as_text(&args[0])?);
    let delay = delay
        .ok_or_else(|| wrong(format!("{} is not a time such as \"now +3 s\"", args[0].brief())))?;
    let (change, literal) = r.trigger(&args[1])?;
    let alarm = Alarm::At(Trigger::new(change, literal), r.agent.agenda);
    r.world.set_timer(delay, Timer::Alarm(r.agent.id, alarm));
    DONE
}

/// The milliseconds in `now +3 s`.
fn delay(time: &str) -> Option<f64> {
    let rest = time.strip_prefix("now")?.trim_start().strip_prefix('+')?.trim();
    let (amount, unit) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len()));
    let scale = match unit.trim() {
        "" | "ms" | "millisecond" | "milliseconds" => 1,
        "s" | "second" | "seconds" => 1000,
        "m" | "minute" | "minutes" => 60_000,
        "h" | "hour" | "hours" => 3_600_000,
        "d" | "day" | "days" => 86_400_000,
        _ => return None,
    };
    Some(amount.parse::<f64>().ok()? * f64::from(scale))
}
