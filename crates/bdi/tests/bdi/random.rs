//! Seeded random worlds, where the whole table of moves and luck is the oracle.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use polya_base::Budget;
use polya_bdi::{Agent, Control, Domain, Percept, Setup, Space, Wish};
use polya_model::{Interpreter, Value};
use polya_world::{DesireId, MoveId, Simulator, World};

use crate::world;

fn random_world(rng: &mut Rng) -> String {
    let pick = |rng: &mut Rng, all: &[&str]| all[rng.usize(..all.len())].to_owned();
    let test = |rng: &mut Rng| {
        pick(rng, &["p", "not p", "q", "not q", "n == 0", "n == 1", "n > 1", "n < 3"])
    };
    let effect = |rng: &mut Rng| {
        pick(
            rng,
            &[
                "p = True",
                "p = False",
                "q = not q",
                "q = True",
                "n = min(3, n + 1)",
                "n = max(0, n - 1)",
            ],
        )
    };
    let mut lines =
        vec!["state p: bool = False; state q: bool = False; state n: 0..3 = 0".to_owned()];
    let luck = if rng.u8(..3) == 0 { "True" } else { "luck" };
    lines.extend((luck == "luck").then(|| format!("chance luck: bool = {}/4", rng.u8(1..4))));
    for at in 0..rng.u8(2..5) {
        let (test, sure, lucky) = (test(rng), effect(rng), effect(rng));
        let duration = pick(rng, &["1", "1", "2", "1 + n"]);
        lines.push(format!("operator o{at}() {{ require {test}; {sure}; if {luck} {{ {lucky} }}; duration {duration} }}"));
    }
    for at in 0..rng.u8(..3) {
        lines.push(format!(
            "event e{at}() {{ require {luck} and {}; {} }}",
            test(rng),
            effect(rng)
        ));
    }
    lines.extend(rng.bool().then(|| "sensor p; sensor n when q".to_owned()));
    lines.extend((rng.u8(..4) == 0).then(|| "illegal o0 then o0".to_owned()));
    for at in 0..2 {
        let deadline = pick(rng, &["", "deadline 2", "deadline 5"]);
        let (when, a, b) = (pick(rng, &["True", "True", "not p"]), test(rng), test(rng));
        lines.push(format!(
            "desire d{at} {{ when {when}; achieved {a} and {b}; value {}; {deadline} }}",
            at + 1
        ));
    }
    lines.join("\n")
}

/// Whether some moves and luck achieve the desire within `left` ticks.
fn can_come_about(world: &World, from: &[u64], desire: DesireId, left: Option<u64>) -> bool {
    let (budget, mut engine) = (Budget::default(), world.engine());
    let achieved = &world.desires()[desire.index()].achieved;
    let mut reached = HashSet::from([from.to_vec()]);
    let mut layer = reached.clone();
    for _ in 0..left.unwrap_or(u64::MAX) {
        let mut next = HashSet::new();
        for (state, id) in layer.iter().flat_map(|s| (0..world.move_count()).map(move |id| (s, id)))
        {
            for luck in 0..world.luck().count().unwrap() {
                let mut state = state.clone();
                engine.next(&mut state, MoveId::new(id), &world.luck().nth(luck)).unwrap();
                next.extend(reached.insert(state.clone()).then_some(state));
            }
        }
        if next.is_empty() {
            break;
        }
        layer = next;
    }
    let interpreter = Interpreter::new(world.model(), &budget);
    reached.iter().any(|state| {
        interpreter.evaluate(achieved, &world.decode(state), &[]) == Ok(Value::Bool(true))
    })
}

#[test]
fn beliefs_hold_the_truth_and_impossible_means_impossible() {
    let seeds = std::env::var("POLYA_SEEDS").map_or(60, |seeds| seeds.parse().unwrap());
    let (mut proofs, mut achieved) = (0, 0);
    for seed in 0..seeds {
        let text = random_world(&mut Rng::with_seed(seed));
        let (world, setup) = (world(&text), Setup::default());
        let mut space = Space::new(&world, setup, &Budget::default());
        let (mut agent, mut simulator) =
            (Agent::new(space.beliefs()), Simulator::new(&world, seed).unwrap());
        for _ in 0..10 {
            let percept = Percept::Sensed(simulator.see(setup.body).unwrap());
            let command = agent.step(&mut space, &Control::default(), &percept, &mut ()).unwrap();
            let beliefs = agent.beliefs();
            assert!(
                space.possible(beliefs).unwrap().contains(&simulator.state()),
                "{seed}\n{text}"
            );
            for id in (0..2).map(DesireId::new) {
                let wish = beliefs.wish(id);
                if world.bodies()[0].exact {
                    let live = simulator.desires().live().iter().find(|live| live.id == id);
                    let live = live.map(|live| Wish::Live { value: live.value, left: live.left });
                    assert_eq!(
                        live,
                        matches!(wish, Wish::Live { .. }).then_some(wish),
                        "{seed}\n{text}"
                    );
                }
                if command != polya_bdi::Command::Continue
                    && matches!(wish, Wish::Live { .. })
                    && space.impossible(beliefs, &[], id).unwrap()
                {
                    proofs += 1;
                    assert!(
                        !can_come_about(&world, simulator.packed(), id, wish.left()),
                        "{seed}\n{text}"
                    );
                }
            }
            space.charge(false);
            simulator.step(space.order(agent.beliefs())).unwrap();
        }
        achieved += simulator.score().achieved;
    }
    assert!(proofs >= seeds && achieved >= seeds / 3, "{proofs} {achieved}");
}

#[test]
fn a_step_depends_only_on_the_agent_and_the_percept_and_there_are_finitely_many_agents() {
    for seed in 0..12 {
        let text = random_world(&mut Rng::with_seed(seed)) + "\nthinking 1/5 per expansion";
        let (world, setup) = (world(&text), Setup::default());
        let control = Control { library: 0, ..Control::default() };
        let mut space = Space::new(&world, setup, &Budget::default());
        let mut pending = vec![(world.starts()[0].0.clone(), Agent::new(space.beliefs()))];
        let (mut seen, mut steps, mut engine) = (HashSet::new(), HashMap::new(), world.engine());
        while let Some((state, agent)) = pending.pop() {
            assert!(seen.len() < 50_000, "{seed}\n{text}");
            let readings = engine.see(setup.body, &state, &world.noise().nth(0)).unwrap();
            let (mut watched, mut next, percept) =
                (agent.clone(), agent.clone(), Percept::Sensed(readings.clone()));
            next.step(&mut space, &control, &percept, &mut ()).unwrap();
            watched.step(&mut space, &control, &percept, &mut Vec::new()).unwrap();
            assert_eq!(watched, next, "{seed}\n{text}");
            assert_eq!(*steps.entry((agent, readings)).or_insert(watched), next, "{seed}\n{text}");
            for luck in 0..world.luck().count().unwrap() {
                let mut state = state.clone();
                engine
                    .next(&mut state, space.order(next.beliefs()), &world.luck().nth(luck))
                    .unwrap();
                pending.extend(
                    seen.insert((state.clone(), next.clone())).then(|| (state, next.clone())),
                );
            }
        }
    }
}
