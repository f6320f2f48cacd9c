//! The definitions, by trying everything: every tape, every policy tree, every small controller.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use polya_assess::*;
use serde_json::{Map, Value, json};

type Set<T> = BTreeSet<T>;

/// Every list with one item from each of `options`.
pub fn lists<T: Clone>(options: impl IntoIterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    options.into_iter().fold(vec![vec![]], |all, options| {
        all.iter()
            .flat_map(|list| options.iter().map(|x| [&list[..], std::slice::from_ref(x)].concat()))
            .collect()
    })
}

/// Every tape up to the horizon, with its weight.
pub fn tapes(system: &System) -> Vec<(Tape, i64)> {
    let draws: Vec<(Id, Id)> = (0..system.noise.len() as Id)
        .flat_map(|n| (0..system.luck.len() as Id).map(move |l| (n, l)))
        .collect();
    let all = lists(vec![draws; system.utility.as_ref().unwrap().horizon as usize]);
    let weight =
        |&(n, l): &(Id, Id)| system.noise[n as usize].weight * system.luck[l as usize].weight;
    let each = |&(start, first): &(Id, u64)| {
        all.iter().map(move |steps| {
            let tape = Tape { start, steps: steps.clone(), repeats_from: None };
            (tape, (first * steps.iter().map(weight).product::<u64>()) as i64)
        })
    };
    system.init.iter().flat_map(each).collect()
}

/// The state and the memory at each time.
pub fn run(system: &System, body: &Body, controller: &Controller, tape: &Tape) -> Vec<(Id, Id)> {
    let mut run = vec![(tape.start, controller.start)];
    for (time, &(noise, luck)) in tape.steps.iter().enumerate() {
        let (state, memory) = run[time];
        let (command, memory) =
            body.act(controller, memory, system.seen(body, state)[noise as usize]);
        run.push((system.after(body, state, command)[luck as usize], memory));
    }
    run
}

pub fn utility(system: &System, run: &[(Id, Id)]) -> i64 {
    run[1..].iter().map(|at| system.utility.as_ref().unwrap().reward[at.0 as usize]).sum()
}

pub fn mean(
    system: &System,
    tapes: &[(Tape, i64)],
    body: &Body,
    controller: &Controller,
) -> Fraction {
    let sum: i64 = tapes
        .iter()
        .map(|(tape, w)| w * utility(system, &run(system, body, controller, tape)))
        .sum();
    Fraction::new(sum, tapes.iter().map(|tape| tape.1).sum::<i64>())
}

/// By start and sequence of luck, the worst utility over noise.
pub fn profile(
    system: &System,
    tapes: &[(Tape, i64)],
    body: &Body,
    controller: &Controller,
) -> Vec<(Id, i64)> {
    let mut worst = std::collections::BTreeMap::new();
    for (tape, _) in tapes {
        let worth = utility(system, &run(system, body, controller, tape));
        let key = (tape.start, tape.steps.iter().map(|step| step.1).collect::<Vec<_>>());
        worst.entry(key).and_modify(|old: &mut i64| *old = worth.min(*old)).or_insert(worth);
    }
    worst.into_iter().map(|(key, worth)| (key.0, worth)).collect()
}

/// Every way to choose commands by the percepts so far, up to the horizon.
pub fn policies(system: &System, body: &Body) -> Vec<Controller> {
    fn trees(system: &System, body: &Body, states: &[Id], memory: Id, left: u32) -> Vec<Vec<Rule>> {
        let percepts: Set<Id> =
            states.iter().flat_map(|&s| system.seen(body, s)).copied().collect();
        let branch = |(at, &percept): (Id, &Id)| {
            let (next, mut all) = (memory * 3 + at, Vec::new());
            for command in body.commands() {
                let alike = states.iter().filter(|&&s| system.seen(body, s).contains(&percept));
                let after: Vec<Id> =
                    alike.flat_map(|&s| system.after(body, s, command)).copied().collect();
                let rule = vec![Rule { memory, percept, command, next }];
                all.extend(
                    trees(system, body, &after, next, left - 1)
                        .into_iter()
                        .map(|t| [t, rule.clone()].concat()),
                );
            }
            all
        };
        assert!(percepts.len() <= 3 || left == 0, "memories are numbered for three branches");
        lists((1..).zip(&percepts).filter(|_| left > 0).map(branch))
            .iter()
            .map(|parts| parts.concat())
            .collect()
    }
    let (starts, horizon) =
        (system.starts().collect::<Vec<_>>(), system.utility.as_ref().unwrap().horizon);
    trees(system, body, &starts, 0, horizon)
        .into_iter()
        .map(|rules| Controller::new(0, rules, vec![]))
        .collect()
}

/// Whether some option wins all its outcomes, within the deadline or else a bound that no game
/// here outlasts. An outcome without a state is a dead end.
fn wins<T: Clone + Eq + Hash>(
    system: &System,
    start: T,
    standing: &dyn Fn(&T) -> Standing,
    options: &dyn Fn(&T) -> Vec<Vec<T>>,
) -> bool {
    let (mut all, mut known) = (vec![start.clone()], HashMap::new());
    while let Some(node) = all.pop() {
        known.entry(node).or_insert_with_key(|node| {
            let options = if standing(node) == Standing::Open { options(node) } else { vec![] };
            all.extend(options.concat());
            options
        });
    }
    let judge = |node: &T, open: bool| [open, true, false][standing(node) as usize];
    let mut won: HashMap<&T, bool> =
        known.keys().map(|n| (n, judge(n, system.task.kind == Kind::Keep))).collect();
    for _ in
        0..system.task.deadline.map_or(known.len(), |deadline| known.len().min(deadline as usize))
    {
        let step =
            |options: &Vec<Vec<T>>| options.iter().any(|all| all.iter().all(|next| won[next]));
        won = known.iter().map(|(node, options)| (node, judge(node, step(options)))).collect();
    }
    won[&start]
}

fn following(
    system: &System,
    body: &Body,
    controller: &Controller,
    (state, memory): (Id, Id),
) -> Vec<(Id, Id)> {
    let acts =
        system.seen(body, state).iter().map(|&percept| body.act(controller, memory, percept));
    acts.flat_map(|(command, memory)| {
        system.after(body, state, command).iter().map(move |&s| (s, memory))
    })
    .collect()
}

pub fn succeeds(system: &System, body: &Body, controller: &Controller) -> bool {
    let options = |&at: &(Id, Id)| vec![following(system, body, controller, at)];
    system
        .starts()
        .all(|s| wins(system, (s, controller.start), &|at| system.standing(at.0), &options))
}

pub fn capable_from(system: &System, body: &Body, start: Id) -> bool {
    let options = |&s: &Id| body.commands().map(|c| system.after(body, s, c).to_vec()).collect();
    wins(system, start, &|&s| system.standing(s), &options)
}

pub fn consistent_from(system: &System, start: Id) -> bool {
    let moves = 0..system.moves.len() as Id;
    let options =
        |&s: &Id| moves.clone().flat_map(|m| system.after_move(s, m)).map(|&s| vec![s]).collect();
    wins(system, start, &|&s| system.standing(s), &options)
}

/// A node is the states before the percept, and an option is a command for each percept.
fn perceptive(system: &System, body: &Body) -> bool {
    let standing =
        |states: &Set<Id>| match states.iter().any(|&s| system.standing(s) == Standing::Lost) {
            true => Standing::Lost,
            false if states.iter().all(|&s| system.standing(s) == Standing::Won) => Standing::Won,
            false => Standing::Open,
        };
    let options = |states: &Set<Id>| {
        lists((0..system.percepts.count as Id).map(|percept| {
            let fits = |&&s: &&Id| {
                system.standing(s) == Standing::Open && system.seen(body, s).contains(&percept)
            };
            let after = |c| {
                states
                    .iter()
                    .filter(fits)
                    .flat_map(|&s| system.after(body, s, c))
                    .copied()
                    .collect()
            };
            body.commands().map(after).collect()
        }))
    };
    wins(system, system.starts().collect(), &standing, &options)
}

fn closure<T: Ord + Clone>(
    starts: impl Iterator<Item = T>,
    mut next: impl FnMut(&T) -> Vec<T>,
) -> Set<T> {
    let (mut todo, mut all): (Vec<T>, _) = (starts.collect(), Set::new());
    while let Some(node) = todo.pop() {
        if all.insert(node.clone()) {
            todo.extend(next(&node));
        }
    }
    all
}

pub fn same_runs(system: &System, body: &Body, a: &Controller, b: &Controller) -> bool {
    let mut same = true;
    closure(system.starts().map(|s| (s, a.start, b.start)), |&(state, m, n)| {
        let (ours, theirs) =
            (following(system, body, a, (state, m)), following(system, body, b, (state, n)));
        same &= ours.iter().zip(&theirs).all(|(x, y)| x.0 == y.0);
        ours.iter().zip(&theirs).filter(|_| same).map(|(x, y)| (x.0, x.1, y.1)).collect()
    });
    same
}

/// Whether `rules` can be completed to an equivalent controller. The first entry that a run needs
/// and that is missing is tried in every way.
fn completes(system: &System, body: &Body, own: &Controller, size: Id, rules: Vec<Rule>) -> bool {
    let (mut missing, mut same) = (None, true);
    closure(system.starts().map(|s| (s, own.start, 0)), |&(state, m, n)| {
        let mut next = Vec::new();
        for &percept in system.seen(body, state) {
            let (command, m) = body.act(own, m, percept);
            let states = system.after(body, state, command);
            match rules.iter().find(|rule| (rule.memory, rule.percept) == (n, percept)) {
                None => missing = Some((n, percept)),
                Some(rule) if system.after(body, state, rule.command) != states => same = false,
                Some(rule) => next.extend(states.iter().map(|&s| (s, m, rule.next))),
            }
        }
        next
    });
    same && missing.is_none_or(|(memory, percept)| {
        let mut all = body
            .commands()
            .flat_map(|command| (0..size).map(move |next| Rule { memory, percept, command, next }));
        all.any(|rule| completes(system, body, own, size, [&rules[..], &[rule]].concat()))
    })
}

fn independent(system: &System) -> bool {
    let deciding = if system.task.kind == Kind::Reach { Standing::Won } else { Standing::Lost };
    let after = |body: &Body, s: Id, luck: usize| -> Vec<Id> {
        let is_open = system.standing(s) == Standing::Open;
        body.commands().map(|c| if is_open { system.after(body, s, c)[luck] } else { s }).collect()
    };
    let splits = |a: &Body, b: &Body| {
        let advance = |pairs: Set<Vec<Id>>, _| {
            let lucks =
                pairs.iter().flat_map(|pair| (0..system.luck.len()).map(move |luck| (pair, luck)));
            lucks
                .flat_map(|(pair, luck)| lists([after(a, pair[0], luck), after(b, pair[1], luck)]))
                .collect()
        };
        let (starts, count) = (system.starts().map(|s| vec![s, s]), system.states.count as u32);
        // With no deadline: long enough for the first to arrive, and then for the second to loop.
        let (mut pairs, more): (Set<_>, _) = match system.task.deadline {
            Some(deadline) => ((0..deadline).fold(starts.collect(), advance), 0),
            None => (
                closure(starts, |pair| advance([pair.clone()].into(), 0).into_iter().collect()),
                count,
            ),
        };
        pairs.retain(|pair| system.standing(pair[0]) == deciding);
        (0..more).fold(pairs, advance).iter().any(|pair| system.standing(pair[1]) != deciding)
    };
    !system.bodies.iter().any(|a| system.bodies.iter().any(|b| splits(a, b)))
}

/// What a mind believes may follow; `None` is a dead end.
pub fn foreseen(
    body: &Body,
    mind: &Mind,
    plan: &Controller,
    (state, memory): (Id, Id),
) -> Vec<Option<(Id, Id)>> {
    let or_dead = |all: Vec<_>| if all.is_empty() { vec![None] } else { all };
    let after = |&percept: &Id| {
        let (command, memory) = body.act(plan, memory, percept);
        let states = mind.project.get(state * body.effects.len() as Id + command);
        or_dead(states.iter().map(|&state| Some((state, memory))).collect())
    };
    or_dead(mind.interpret.get(state).iter().flat_map(after).collect())
}

pub fn predicts_win(
    system: &System,
    body: &Body,
    mind: &Mind,
    plan: &Controller,
    start: Id,
) -> bool {
    let standing = |at: &Option<(Id, Id)>| at.map_or(Standing::Lost, |at| system.standing(at.0));
    wins(system, Some((start, plan.start)), &standing, &|at| {
        vec![foreseen(body, mind, plan, at.unwrap())]
    })
}

pub fn worst(
    system: &System,
    body: &Body,
    mind: &Mind,
    plan: &Controller,
    start: Id,
) -> Option<i128> {
    let utility = system.utility.as_ref().unwrap();
    let mut runs = vec![((start, plan.start), 0)];
    for _ in 0..utility.horizon {
        let all = runs.iter().flat_map(|&(at, sum)| {
            foreseen(body, mind, plan, at).into_iter().map(move |to| (to, sum))
        });
        runs = all
            .map(|(to, sum)| Some((to?, sum + utility.reward[to?.0 as usize])))
            .collect::<Option<_>>()?;
    }
    runs.iter().map(|run| run.1.into()).min()
}

/// Of `project`, or else of `interpret`: the state, the command's name, and the outcome.
pub fn errors(system: &System, agent: &Agent, of_project: bool) -> Set<(Id, String, Id)> {
    let (body, mind, mut all) = (system.body(agent), agent.mind.as_ref().unwrap(), Set::new());
    for (state, (command, effect)) in
        (0..system.states.count as Id).flat_map(|s| (0..).zip(&body.effects).map(move |c| (s, c)))
    {
        let (name, both) = match of_project {
            true => (
                &*effect.0,
                [
                    system.after(body, state, command),
                    mind.project.get(state * body.effects.len() as Id + command),
                ],
            ),
            false => ("", [system.seen(body, state), mind.interpret.get(state)]),
        };
        let [truth, belief] = both.map(|list| list.iter().copied().collect::<Set<Id>>());
        all.extend(
            truth.symmetric_difference(&belief).map(|&outcome| (state, name.into(), outcome)),
        );
    }
    all
}

fn of_mind(system: &System, agent: &Agent, mind: &Mind, verdicts: &mut Value) {
    let (body, own) = (system.body(agent), &agent.controller);
    let reached =
        closure(system.starts().map(|s| (s, own.start)), |&at| following(system, body, own, at));
    let plan = |memory: Id| &mind.plans[mind.holds[memory as usize] as usize].1;
    let changes: Set<_> = reached
        .iter()
        .flat_map(|&at| following(system, body, own, at).into_iter().map(move |to| (at.1, to.1)))
        .collect();
    let never_falls = |worth: &dyn Fn(&Controller, Id) -> Option<i128>| {
        changes
            .iter()
            .all(|&(old, new)| system.starts().all(|s| worth(plan(new), s) >= worth(plan(old), s)))
    };
    let [predictive, interpretive] =
        [true, false].map(|of_project| errors(system, agent, of_project).is_empty());
    let rational =
        never_falls(&|plan, start| predicts_win(system, body, mind, plan, start).then_some(0));
    (verdicts["predictive"], verdicts["interpretive"]) = (predictive.into(), interpretive.into());
    (verdicts["rational"], verdicts["sound"]) =
        (rational.into(), (predictive && interpretive && rational).into());
    verdicts["utility_rational"] =
        never_falls(&|plan, start| worst(system, body, mind, plan, start)).into();
    for (name, plan) in &mind.plans {
        let starts = system.starts().filter(|&start| predicts_win(system, body, mind, plan, start));
        verdicts["predicted_success"][name] = starts.map(|start| system.states.of(start)).collect();
    }
}

pub fn verdicts(system: &System) -> Value {
    let tapes = &tapes(system);
    // By body, for its own sensor and for an exact one: the best mean, and every profile.
    let survey = |body: &Body| {
        let all = policies(system, body);
        let means = all.iter().map(|policy| mean(system, tapes, body, policy));
        let best = means.reduce(|a, b| if a.is_below(&b) { b } else { a }).unwrap().to_string();
        (best, all.iter().map(|policy| profile(system, tapes, body, policy)).collect::<Set<_>>())
    };
    let bodies: Vec<_> =
        system.bodies.iter().map(|b| [b, &system.with_exact_sensor(b)].map(survey)).collect();
    let mut agents = Map::new();
    for agent in &system.agents {
        let (body, own) = (system.body(agent), &agent.controller);
        let (successful, memory) =
            (succeeds(system, body, own), (1..).find(|&k| completes(system, body, own, k, vec![])));
        let mut verdicts = json!({
            "successful": successful, "reactive": successful, "reflexive": memory == Some(1), "min_memory": memory,
            "capable": system.starts().all(|start| capable_from(system, body, start)),
            "perceptive": perceptive(system, body),
            "expected_success": mean(system, tapes, body, own).to_string(),
            "expected_perceptiveness": bodies[agent.body][0].0,
            "expected_capability": bodies[agent.body][1].0,
        });
        agent.mind.iter().for_each(|mind| of_mind(system, agent, mind, &mut verdicts));
        agents.insert(agent.name.clone(), verdicts);
    }
    let holds = |order: Order, a: &Agent, b: &Agent| {
        let horizon = system.utility.as_ref().unwrap().horizon as usize;
        let total = |x: &Agent, tape, time| {
            utility(system, &run(system, system.body(x), &x.controller, tape)[..=time])
        };
        let ahead =
            |time| tapes.iter().all(|(tape, _)| total(a, tape, time) >= total(b, tape, time));
        let matches = |sensor: usize| {
            let no_lower = |x: &Vec<_>, y| x.iter().zip(y).all(|(x, y)| x >= y);
            bodies[b.body][sensor]
                .1
                .iter()
                .all(|y| bodies[a.body][sensor].1.iter().any(|x| no_lower(x, y)))
        };
        let effects = |x: &Agent| system.body(x).effects.iter().cloned().collect::<Set<_>>();
        let (same_effects, same_sensor) =
            (effects(a) == effects(b), system.body(a).see == system.body(b).see);
        let errs_less = |p| {
            a.mind.is_some()
                && b.mind.is_some()
                && errors(system, a, p).is_subset(&errors(system, b, p))
        };
        let (predictive, interpretive) =
            (same_effects && errs_less(true), same_sensor && errs_less(false));
        match order {
            Order::Successful => ahead(horizon),
            Order::Reactive => (0..=horizon).all(ahead),
            Order::Capable => matches(1),
            Order::Perceptive => same_effects && matches(0),
            Order::Reflexive => {
                agents[&a.name]["min_memory"].as_u64() <= agents[&b.name]["min_memory"].as_u64()
            }
            Order::Predictive => predictive,
            Order::Interpretive => interpretive,
            Order::Sound => {
                predictive
                    && interpretive
                    && [a, b].iter().all(|x| agents[&x.name]["utility_rational"] == true)
            }
        }
    };
    let pairs = |order| {
        let all = lists([system.agents.iter().collect::<Vec<_>>(), system.agents.iter().collect()]);
        all.iter()
            .filter(|p| holds(order, p[0], p[1]))
            .map(|p| json!([p[0].name, p[1].name]))
            .collect()
    };
    let orders: Map<_, _> =
        Order::ALL.iter().map(|&(name, order)| (name.to_owned(), pairs(order))).collect();
    let (achievable, independent) =
        (system.bodies.iter().any(|body| perceptive(system, body)), independent(system));
    let idles = system.bodies.iter().any(|body| succeeds(system, body, &Controller::reflex([])));
    let task = json!({
        "consistent": system.starts().all(|start| consistent_from(system, start)),
        "achievable": achievable, "independent": independent,
        "inevitable": achievable && independent, "default_achievable": idles && !independent,
    });
    json!({"task": task, "agents": agents, "at_least_as": orders})
}
