//! Checks that a piece of evidence shows what it is given for.

use std::collections::BTreeSet;

use polya_assess::*;

use crate::oracle::{self, mean, profile, run, tapes};

/// Whether a run wins, which it must be long enough to decide.
fn outcome<T: PartialEq>(system: &System, run: &[(Id, T)], repeats_from: Option<usize>) -> bool {
    assert!(system.starts().any(|start| start == run[0].0));
    let in_time =
        run.iter().take(system.task.deadline.map_or(usize::MAX, |steps| steps as usize + 1));
    if let Some(decided) = in_time.map(|at| system.standing(at.0)).find(|&it| it != Standing::Open)
    {
        return decided == Standing::Won;
    }
    match repeats_from {
        Some(from) => assert!(from < run.len() - 1 && run[from] == run[run.len() - 1]),
        None => assert!(run.len() > system.task.deadline.unwrap() as usize),
    }
    system.task.kind == Kind::Keep
}

fn path_wins(system: &System, path: &Path) -> bool {
    let mut run = vec![(path.start, ())];
    for (time, &(step, luck)) in path.steps.iter().enumerate() {
        run.push((system.after_move(run[time].0, step)[luck as usize], ()));
    }
    outcome(system, &run, path.repeats_from)
}

/// Whether every way through `next` from `start` loses. `next` gives `None` for a loss.
fn always_loses<T: Ord>(system: &System, start: T, next: impl Fn(&T) -> Vec<Option<T>>) -> bool {
    let mut layer = BTreeSet::from([start]);
    for _ in 0..system.task.deadline.unwrap_or(u32::MAX).min(100) {
        layer = layer.iter().flat_map(&next).flatten().collect();
    }
    layer.is_empty() || system.task.kind == Kind::Reach
}

fn confusion(system: &System, body: &Body, beliefs: &[LosingBelief], conflict: &Conflict) {
    let alike = |states: Vec<Id>, percept| -> Vec<Id> {
        let fits = |&s: &Id| {
            system.standing(s) == Standing::Open && system.seen(body, s).contains(&percept)
        };
        states.into_iter().filter(fits).collect()
    };
    assert_eq!(beliefs[0].states, alike(system.starts().collect(), beliefs[0].percept));
    assert!(beliefs.iter().all(|belief| !belief.states.is_empty()));
    assert!(always_loses(system, 0, |&at| {
        let LosingBelief { states, replies, .. } = &beliefs[at];
        let follow = |command: Id| match replies[command as usize] {
            Reply::Loses { state, luck } => {
                let next = system.after(body, state, command)[luck as usize];
                assert!(states.contains(&state) && !oracle::capable_from(system, body, next));
                None
            }
            Reply::Belief(at) => {
                assert_eq!(
                    beliefs[at].states,
                    alike(system.image(body, states, command), beliefs[at].percept)
                );
                Some(at)
            }
        };
        body.commands().map(follow).collect()
    }));
    let step = |states, &(percept, command): &(Id, Id)| {
        system.image(body, &alike(states, percept), command)
    };
    let states =
        alike(conflict.history.iter().fold(system.starts().collect(), step), conflict.percept);
    assert!(conflict.states.iter().all(|(state, good)| states.contains(state) && !good.is_empty()));
    assert!(
        body.commands()
            .all(|command| conflict.states.iter().any(|state| !state.1.contains(&command)))
    );
}

fn of_agent(all: &Assessment, question: Question, agent: &Agent, answer: &Answer) {
    let (system, own) = (all.system, &agent.controller);
    let (body, mind) = (system.body(agent), || agent.mind.as_ref().unwrap());
    let other =
        || if let Question::AtLeast(_, _, b) = question { Some(&system.agents[b]) } else { None };
    match &answer.evidence {
        Evidence::LosingRun(tape) => {
            assert!(!outcome(system, &run(system, body, own, tape), tape.repeats_from))
        }
        Evidence::Controller { controller, .. } => {
            assert!(oracle::same_runs(system, body, own, controller));
            assert!(
                answer.value == Value::Count(controller.memories()) || controller.memories() == 1
            );
        }
        Evidence::Clash(moments) => {
            let serves = |moment: &Moment, command| {
                let (state, memory) = run(system, body, own, &moment.tape).pop().unwrap();
                assert!(
                    moment.percept == moments[0].percept
                        && system.seen(body, state).contains(&moment.percept)
                );
                system.after(body, state, command)
                    == system.after(body, state, body.act(own, memory, moment.percept).0)
            };
            assert!(
                body.commands()
                    .all(|command| moments.iter().any(|moment| !serves(moment, command)))
            );
        }
        Evidence::Errors(errors, _) => {
            for &Error { state, command, outcome, invented } in errors {
                let entry = (
                    state,
                    command.map_or(String::new(), |c| body.effects[c as usize].0.clone()),
                    outcome,
                );
                let makes =
                    |agent| oracle::errors(system, agent, command.is_some()).contains(&entry);
                let truth =
                    command.map_or(system.seen(body, state), |c| system.after(body, state, c));
                assert!(
                    makes(agent)
                        && !other().is_some_and(makes)
                        && truth.contains(&outcome) != invented
                );
            }
        }
        Evidence::Predictions(losses) => {
            for (plan, believed) in losses {
                let plan = &mind().plans[*plan as usize].1;
                let mut run = vec![(believed.start, plan.start)];
                for (time, &(percept, state)) in believed.steps.iter().enumerate() {
                    let next =
                        state.map(|state| (state, body.act(plan, run[time].1, percept.unwrap()).1));
                    assert!(oracle::foreseen(body, mind(), plan, run[time]).contains(&next));
                    run.extend(next);
                }
                assert!(
                    run.len() == believed.steps.len()
                        || !outcome(system, &run, believed.repeats_from)
                );
            }
        }
        &Evidence::Change(Change { ref tape, from, to, start, utilities }) => {
            let held: Vec<Id> =
                run(system, body, own, tape).iter().map(|at| mind().holds[at.1 as usize]).collect();
            assert!(held.ends_with(&[from, to]));
            let plans = [from, to].map(|plan| &mind().plans[plan as usize].1);
            match utilities {
                None => assert_eq!(
                    plans.map(|p| oracle::predicts_win(system, body, mind(), p, start)),
                    [true, false]
                ),
                Some(both) => assert!(
                    both[0] > both[1]
                        && both == plans.map(|p| oracle::worst(system, body, mind(), p, start))
                ),
            }
        }
        Evidence::Behind { tape, totals } => {
            let total = |x: &Agent| {
                oracle::utility(system, &run(system, system.body(x), &x.controller, tape)).into()
            };
            assert!(totals[0] < totals[1] && *totals == [agent, other().unwrap()].map(total));
            let (horizon, steps) =
                (system.utility.as_ref().unwrap().horizon as usize, tape.steps.len());
            assert!(
                steps == horizon
                    || steps < horizon
                        && matches!(question, Question::AtLeast(Order::Reactive, ..))
            );
        }
        Evidence::Rewards(rewards) => {
            let tapes = tapes(system);
            for (time, reward) in (1..).zip(rewards) {
                let at =
                    |tape| oracle::utility(system, &run(system, body, own, tape)[time - 1..=time]);
                let sum: i64 = tapes.iter().map(|(tape, weight)| weight * at(tape)).sum();
                assert_eq!(
                    *reward,
                    Fraction::new(sum, tapes.iter().map(|tape| tape.1).sum::<i64>())
                );
            }
        }
        other => panic!("{other:?} is no evidence for {question:?}"),
    }
}

fn of_body(system: &System, body: &Body, answer: &Answer) {
    match &answer.evidence {
        Evidence::Controller { controller, exact } => {
            let body = &if *exact { system.with_exact_sensor(body) } else { body.clone() };
            match &answer.value {
                Value::Fraction(best) => {
                    assert_eq!(*best, mean(system, &tapes(system), body, controller))
                }
                _ => assert!(answer.holds() && oracle::succeeds(system, body, controller)),
            }
        }
        Evidence::CounterStrategy(CounterStrategy { start, replies }) => {
            let open = |state: Id| {
                assert_ne!(system.standing(state), Standing::Won);
                (system.standing(state) == Standing::Open).then_some(state)
            };
            let next = |&state: &Id| {
                let lucks = &replies.iter().find(|reply| reply.0 == state).unwrap().1;
                body.commands()
                    .map(|c| open(system.after(body, state, c)[lucks[c as usize] as usize]))
                    .collect()
            };
            assert!(system.starts().any(|state| state == *start) && !answer.holds());
            assert!(open(*start).is_none_or(|start| always_loses(system, start, next)));
        }
        Evidence::Confusion { beliefs, conflict } => {
            confusion(system, body, beliefs, conflict.as_ref().unwrap())
        }
        other => panic!("{other:?} is no evidence about a body"),
    }
}

fn of_bodies(system: &System, order: Order, bodies: [usize; 2], evidence: &Evidence) {
    let sensed = |body: &Body| {
        if order == Order::Capable { system.with_exact_sensor(body) } else { body.clone() }
    };
    let ([a, b], tapes) = (bodies.map(|body| sensed(&system.bodies[body])), tapes(system));
    let matches = |ours: &Controller, theirs: &Controller, starts: &[Id]| {
        let both =
            profile(system, &tapes, &a, ours).into_iter().zip(profile(system, &tapes, &b, theirs));
        both.filter(|(x, _)| starts.contains(&x.0)).all(|(x, y)| x >= y)
    };
    match evidence {
        Evidence::Translation(table) => {
            for state in 0..system.states.count as Id {
                let translated =
                    |percept: &Id| table.iter().find(|row| row.0 == *percept).unwrap().1;
                assert!(
                    system
                        .seen(&a, state)
                        .iter()
                        .all(|p| system.seen(&b, state).contains(&translated(p)))
                );
            }
        }
        Evidence::Matched(pairs) => {
            assert!(pairs.iter().all(|(starts, b, a)| matches(a, b, starts)))
        }
        Evidence::Unmatched(theirs) => {
            let starts: Vec<Id> = system.starts().collect();
            assert!(
                !oracle::policies(system, &a).iter().any(|ours| matches(ours, theirs, &starts))
            );
        }
        other => panic!("{other:?} is no evidence about two bodies"),
    }
}

fn of_task(system: &System, evidence: &Evidence) {
    let idle = &Controller::reflex([]);
    match evidence {
        Evidence::WinningPaths(paths) => {
            assert!(paths.iter().map(|path| path.start).eq(system.starts()));
            assert!(paths.iter().all(|path| path_wins(system, path)));
        }
        Evidence::Hopeless(start) => assert!(!oracle::consistent_from(system, *start)),
        Evidence::Split { winner, loser } => {
            assert!(path_wins(system, &winner.1) && !path_wins(system, &loser.1));
            assert!(winner.1.start == loser.1.start);
            assert!(winner.1.steps.iter().zip(&loser.1.steps).all(|(a, b)| a.1 == b.1));
            for ((body, path), other) in [(winner, loser), (loser, winner)] {
                assert!(
                    path.steps.iter().all(|step| system.bodies[*body].moves().contains(&step.0))
                );
                assert!(path.repeats_from.is_none_or(|from| from >= other.1.steps.len()));
            }
        }
        Evidence::Idle(body) => assert!(oracle::succeeds(system, &system.bodies[*body], idle)),
        Evidence::IdleLoses(tapes) => {
            assert_eq!(tapes.len(), system.bodies.len());
            for (body, tape) in system.bodies.iter().zip(tapes) {
                assert!(!outcome(system, &run(system, body, idle, tape), tape.repeats_from));
            }
        }
        other => panic!("{other:?} is no evidence about a task"),
    }
}

pub fn check(all: &Assessment, question: Question, answer: &Answer) {
    let system = all.system;
    match (&answer.evidence, question) {
        (Evidence::Plain(_), _) => {}
        (Evidence::Exhausted(..), _) => assert!(answer.holds()),
        (Evidence::Because(reasons), _) => {
            reasons.iter().for_each(|&reason| check(all, reason, &all.known(reason).unwrap()));
        }
        (evidence, Question::Task(_)) => of_task(system, evidence),
        (_, Question::Body(_, body)) => of_body(system, &system.bodies[body], answer),
        (evidence, Question::AtLeast(order, a, b)) if order.is_of_bodies() => {
            of_bodies(system, order, [a, b], evidence)
        }
        (_, Question::Agent(_, agent) | Question::AtLeast(_, agent, _)) => {
            of_agent(all, question, &system.agents[agent], answer)
        }
    }
}
