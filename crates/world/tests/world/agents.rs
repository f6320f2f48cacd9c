//! Bodies, controllers and minds, on the examples and the manual.

use std::collections::BTreeSet;

use polya_base::Budget;
use polya_model::Value;
use polya_notation::print;
use polya_world::{Agent, BodyId, MindId, MoveId, Row, Simulator, World};

use crate::{compile, generate, models, move_called, world};

const UMBRELLA: &str = include_str!("../../../../examples/worlds/umbrella.space");
const THERMOSTAT: &str = include_str!("../../../../examples/worlds/thermostat.space");
const RECORDER: &str = include_str!("../../../../examples/worlds/flight-recorder.space");
const LAWN: &str = include_str!("../../../../examples/worlds/lawn.space");
const SUNRISE: &str = include_str!("../../../../examples/worlds/sunrise.space");

fn manual() -> Vec<&'static str> {
    let blocks = include_str!("../../../../docs/worlds.md").split("```text\n").skip(1);
    blocks.filter_map(|block| block.split("```").next()).collect()
}

/// Whether an agent has not lost after 30 steps, and has won if its task can be won by then.
fn succeeds(world: &World, agent: &Agent, seed: u64) -> bool {
    let (mut run, mut memory) = (Simulator::new(world, seed).unwrap(), 0);
    (0..30).for_each(|_| drop(run.control(agent, &mut memory).unwrap()));
    run.verdict(0).unwrap_or(world.tasks()[0].reach.is_none())
}

/// The agents of the last problem that succeed on each of some seeds.
fn successful(text: &str) -> Vec<String> {
    let world = compile(models(text).last().unwrap());
    let agents =
        world.agents().iter().filter(|agent| (0..40).all(|seed| succeeds(&world, agent, seed)));
    agents.map(|agent| agent.name.clone()).collect()
}

#[test]
fn the_examples_tell_their_agents_apart() {
    assert_eq!(successful(UMBRELLA), ["careful"]);
    assert_eq!(successful(THERMOSTAT), ["good", "naive"]);
    assert_eq!(successful(RECORDER), ["wader"]);
    assert_eq!(successful(LAWN), ["idler"]);
    assert_eq!(successful(SUNRISE), ["sleeper", "drummer"]);
    assert_eq!(successful(manual()[1]), ["walker"]);
}

#[test]
fn the_examples_have_no_errors_and_print_as_themselves() {
    for text in [UMBRELLA, THERMOSTAT, RECORDER, LAWN, SUNRISE].into_iter().chain(manual()) {
        for model in models(text) {
            assert_eq!(compile(&model).check(&Budget::default()).0, Ok(()));
            let printed = print(&model);
            assert_eq!(print(&models(&printed)[0]), printed);
        }
        assert_eq!(successful(&print(models(text).last().unwrap())), successful(text));
    }
}

#[test]
fn a_percept_revises_only_what_it_sees() {
    let world = world(
        "state here: bool = False
        state box: [ball, cube]? = ball
        state secret: 0..1 = 1
        operator come() { here = True; box = None }
        sensor here
        sensor box when here",
    );
    let (mut run, body) = (Simulator::new(&world, 0).unwrap(), BodyId::new(0));
    let mut beliefs = run.state();
    beliefs[2] = Value::number(0usize);
    let far = run.see(body).unwrap();
    assert_eq!(world.show_percept(body, &far), "here = False");
    assert_eq!(world.revise(body, &far, None, &mut beliefs), [0usize; 0]);
    run.step(move_called(&world, "come()")).unwrap();
    let near = run.see(body).unwrap();
    assert_eq!(world.revise(body, &near, Some(&far), &mut beliefs), [0, 1]);
    assert_eq!(beliefs, [Value::Bool(true), Value::None, Value::number(0usize)]);
}

#[test]
fn a_body_has_the_commands_that_it_lists() {
    let world = world(
        "state x: 0..3 = 0
        operator set(n: 1..3) { x = n }
        operator reset() { x = 0 }
        body all {}
        body some { commands set(n) if n > 1; command null = reset() }
        body named { command top = set(3); command stuck = nothing }",
    );
    let commands = world.bodies().iter().map(|body| {
        let all = body.commands.iter().map(|(name, id)| format!("{name}:{}", world.show_move(*id)));
        all.collect::<Vec<_>>().join(" ")
    });
    assert!(commands.eq([
        "null:wait set(1):set(1) set(2):set(2) set(3):set(3) reset():reset()",
        "null:reset() set(2):set(2) set(3):set(3)",
        "null:wait top:set(3) stuck:wait",
    ]));
}

#[test]
fn a_mind_believes_in_its_own_world() {
    let world = world(
        "state x: 0..3 = 0
        noise error: 0..1
        sensor x = min(3, x + error)
        operator up() { x = 1 }
        mind trusting { assume error = 0; operator up() { x = 2 }; holds start: idle }
        mind confused { sensor x = 3 }
        controller idle {}
        controller busy { do up }
        agent a { controller busy; mind trusting }",
    );
    let (mut engine, start, body) = (world.engine(), &world.starts()[0].0, BodyId::new(0));
    let mut percepts = |mind| {
        let all = engine.interpret(MindId::new(mind), body, start).unwrap();
        all.iter().map(|percept| world.show_percept(body, percept)).collect::<Vec<_>>()
    };
    assert_eq!([percepts(0), percepts(1)], [["x = 0"], ["x = 3"]]);
    let believed = engine.project(MindId::new(0), start, MoveId::new(1)).unwrap();
    assert_eq!(world.show_state(&believed[0]), "x = 2");
    assert!(world.explore(&Budget::default()).unwrap().find(&believed[0]).is_some());
    assert_eq!(world.controller_name(world.holds(&world.agents()[0], 0)), "idle");
}

#[test]
fn a_saved_table_commands_as_the_table_does() {
    let mut compared = 0;
    for seed in 0..12 {
        let bodies = "body sensing {}\nbody exact { senses everything }\nreward 0\n}";
        let text = generate::world(seed);
        let world = compile(&models(&format!("{}{bodies}", &text[..text.len() - 1]))[0]);
        let (mut rng, body) = (fastrand::Rng::with_seed(seed), BodyId::new(seed as usize % 2));
        // Both worlds are asked about the same states under the same noise.
        let (mut scenes, mut rows, mut known) = (Vec::new(), Vec::new(), BTreeSet::new());
        let Ok(mut run) = Simulator::new(&world, seed) else { continue };
        for _ in 0..60 {
            let Ok(percept) = run.see(body) else { break };
            let (memory, next) = (rng.usize(..2), rng.usize(..2));
            if known.insert((memory, percept.clone())) {
                scenes.push((run.state(), run.time()));
                rows.push(Row { memory, percept, command: rng.usize(..world.move_count()), next });
            }
            if run.step(MoveId::new(rng.usize(..world.move_count()))).is_err() {
                break;
            }
        }
        let saved = compile(&models(&print(&world.with_controller("found", body, &rows)))[0]);
        let (mut engine, agent) = (saved.engine(), &saved.agents()[0]);
        for (row, (state, time)) in rows.iter().zip(scenes) {
            let percept =
                engine.see(body, &saved.encode(&state).unwrap(), &saved.noise().sample(seed, time));
            let (command, next) =
                engine.decide(agent.controller, body, row.memory, &percept.unwrap()).unwrap();
            let name =
                |world: &World, at: usize| world.bodies()[body.index()].commands[at].0.clone();
            assert_eq!((name(&saved, command), next), (name(&world, row.command), row.next));
            compared += 1;
        }
    }
    assert!(compared > 100, "{compared}");
}
