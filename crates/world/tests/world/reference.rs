//! The compiled world against the Model's interpreter, which knows nothing of the lowering: to it, luck
//! is a copy of the Model with other givens.

use std::collections::BTreeSet;

use polya_base::{Budget, Number};
use polya_model::{Expr, Interpreter, Model, Operator, State, Step, Stop, Value};
use polya_world::{BodyId, ConditionId, MindId, MoveId, Outcome, World};

use crate::{compile, generate, models};

/// A Model for each joint outcome of the chance or the noise, with its probability.
fn fortunes(model: &Model, noise: bool) -> Vec<(Model, Number)> {
    let mut all = vec![(model.clone(), Number::ONE)];
    for draw in model.world.draws.iter().filter(|draw| draw.is_noise == noise) {
        for (entry, outcomes) in draw.outcomes.iter().enumerate() {
            let fix = |(model, so_far): &(Model, Number), (value, own): &(Value, Number)| {
                let mut model = model.clone();
                model.givens[draw.given.index()].entries[entry] = value.clone();
                (model, so_far.checked_mul(*own).unwrap())
            };
            all = all
                .iter()
                .flat_map(|each| outcomes.iter().map(move |own| fix(each, own)))
                .collect();
        }
    }
    all
}

/// The Model with its events as further operators.
fn eventful(model: &Model) -> Model {
    Model { operators: [&model.operators[..], &model.world.events].concat(), ..model.clone() }
}

/// The Model as its first mind believes it to be.
fn believed(model: &Model) -> Model {
    let (mut model, mind) = (model.clone(), &model.world.minds[0]);
    mind.operators.iter().for_each(|(id, own)| model.operators[id.index()] = own.clone());
    mind.events.iter().for_each(|(at, own)| model.world.events[*at] = own.clone());
    mind.ignored.iter().for_each(|&at| {
        model.world.events[at] = Operator { body: Vec::new(), ..model.world.events[at].clone() }
    });
    for (given, _, value) in &mind.assumed {
        let draw = model.world.draws.iter_mut().find(|draw| draw.given == *given).unwrap();
        draw.outcomes = vec![vec![(value.clone(), Number::ONE)]];
    }
    model
}

/// The next state, the cost of the move if it was made, and how many events happened.
fn next(
    model: &Model,
    state: &State,
    step: Option<&Step>,
) -> Result<(State, Option<Number>, usize), Stop> {
    let budget = Budget::default();
    let (interpreter, mut state, mut paid, mut events) =
        (Interpreter::new(model, &budget), state.clone(), None, 0);
    if let Some(step) = step {
        let was_legal = interpreter.broken_rule(&state)?.is_none();
        if let polya_model::Outcome::Applied { state: after, cost } =
            interpreter.apply(&state, step)?
            && (!was_legal || interpreter.broken_rule(&after)?.is_none())
        {
            (state, paid) = (after, Some(cost));
        }
    }
    let first = model.operators.len() - model.world.events.len();
    for event in interpreter.steps()?.iter().filter(|step| step.operator.index() >= first) {
        if let polya_model::Outcome::Applied { state: after, .. } =
            interpreter.apply(&state, event)?
        {
            (state, events) = (after, events + 1);
        }
    }
    Ok((state, paid, events))
}

fn evaluate(model: &Model, expr: &Expr, state: &State, key: &[Value]) -> Result<Value, Stop> {
    Interpreter::new(model, &Budget::default()).evaluate(expr, state, key)
}

/// `None` if a sensor has an error.
fn see(model: &Model, state: &State) -> Option<Vec<Option<Value>>> {
    let (mut readings, budget) = (Vec::new(), Budget::default());
    for sensor in &model.world.sensors {
        let (signature, sensing) = (&model[sensor.reading].signature, &sensor.sensing);
        for key in model.keys(signature.key_types()).unwrap() {
            let when = sensing
                .when
                .as_ref()
                .map(|when| evaluate(model, when, state, &key))
                .transpose()
                .ok()?;
            if when == Some(Value::Bool(false)) {
                readings.push(None);
                continue;
            }
            let value = evaluate(model, &sensing.value, state, &key).ok()?;
            let domain = Interpreter::new(model, &budget).resolve(&signature.domain, &key).unwrap();
            readings.push(Some(domain.contains(model, &value).then_some(value)?));
        }
    }
    Some(readings)
}

#[derive(Default)]
struct Tally {
    steps: usize,
    errors: usize,
    beliefs: usize,
}

/// Follows random moves and luck, and compares all that can be asked along the way.
fn compare(model: &Model, world: &World, seed: u64, tally: &mut Tally) {
    let (mut rng, mut engine, body) =
        (fastrand::Rng::with_seed(seed), world.engine(), BodyId::new(0));
    let (lucks, noises) = (fortunes(&eventful(model), false), fortunes(model, true));
    for (all, draws) in [(&lucks, world.luck()), (&noises, world.noise())] {
        assert_eq!(draws.count(), Some(all.len()));
        assert!(all.iter().enumerate().all(|(at, own)| draws.weight(at) == Some(own.1)));
    }
    assert!(world.starts().iter().map(|start| world.decode(&start.0)).eq(model.starts()));
    let steps = Interpreter::new(model, &Budget::default()).steps().unwrap();
    let minds = model.world.minds.first().map(|_| fortunes(&eventful(&believed(model)), false));
    let mut packed = world.starts()[rng.usize(..world.starts().len())].0.clone();
    for turn in 0..40 {
        let state = world.decode(&packed);
        assert_eq!(world.encode(&state).as_ref(), Some(&packed));
        let reward = evaluate(model, &model.world.rewards[0], &state, &[]).ok();
        assert_eq!(engine.reward(&packed).ok().map(Value::Number), reward);
        let reach = evaluate(model, model.world.tasks[0].reach.as_ref().unwrap(), &state, &[]).ok();
        assert_eq!(engine.holds(ConditionId::new(0), &packed).ok().map(Value::Bool), reach);

        let noise = rng.usize(..noises.len());
        let percept = engine.see(body, &packed, &world.noise().nth(noise)).ok();
        let readings = percept.map(|percept| world.read(body, &percept)[..6].to_vec());
        assert_eq!(readings, see(&noises[noise].0, &state));

        let (step, luck) = (steps.get(rng.usize(..=steps.len())), rng.usize(..lucks.len()));
        let id = step.and_then(|step| world.move_of(step)).unwrap_or(MoveId::WAIT);
        if let Some(believed) = minds.as_ref().filter(|_| turn % 10 == 0) {
            let expected: Result<BTreeSet<_>, Stop> =
                believed.iter().map(|own| Ok(next(&own.0, &state, step)?.0)).collect();
            let projected = engine.project(MindId::new(0), &packed, id);
            assert_eq!(
                projected.ok().map(|all| all.iter().map(|own| world.decode(own)).collect()),
                expected.ok()
            );
            tally.beliefs += 1;
        }
        let mut after = packed.clone();
        match (
            engine.next(&mut after, id, &world.luck().nth(luck)),
            next(&lucks[luck].0, &state, step),
        ) {
            (Ok(happened), Ok(expected)) => {
                let cost = (happened.outcome == Outcome::Done).then_some(happened.cost);
                assert_eq!((world.decode(&after), cost, happened.events.len()), expected);
                (packed, tally.steps) = (after, tally.steps + 1);
            }
            (Err(Stop::Fault(found)), Err(Stop::Fault(expected))) => {
                assert!(found.0.message.starts_with(&expected.0.message), "{found:?} {expected:?}");
                tally.errors += 1;
            }
            (found, expected) => panic!("{found:?} is not {expected:?}"),
        }
    }
}

/// Shows the world if a test fails on it.
struct Witness(String);

impl Drop for Witness {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("POLYA_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

#[test]
fn random_worlds_step_as_the_interpreter_does() {
    let mut tally = Tally::default();
    for seed in seeds(60) {
        let text = Witness(generate::world(seed));
        let model = &models(&text.0)[0];
        compare(model, &compile(model), seed, &mut tally);
    }
    assert!(tally.steps > 1000 && tally.errors > 0 && tally.beliefs > 20);
}

#[test]
fn a_printed_world_is_the_same_world() {
    for seed in seeds(20) {
        let model = &models(&generate::world(seed))[0];
        let text = Witness(polya_notation::print(model));
        let again = &models(&text.0)[0];
        assert_eq!(polya_notation::print(again), text.0);
        compare(model, &compile(again), seed, &mut Tally::default());
    }
}

#[test]
fn exploring_in_batches_agrees_with_single_steps() {
    let mut explored = 0;
    for seed in seeds(30) {
        let text = Witness(generate::world(seed));
        let (world, body) = (compile(&models(&text.0)[0]), BodyId::new(0));
        let Ok(all) = world.explore(&Budget::default().with_memory(200_000)) else { continue };
        let (mut engine, mut rng) = (world.engine(), fastrand::Rng::with_seed(seed));
        let (column, rewards) = (all.column(&world, ConditionId::new(1)), all.rewards(&world));
        let (percepts, noises) = (all.percepts(&world, body), world.noise().count().unwrap());
        for at in 0..all.len() {
            let (state, id) = (all.state(at as u32), MoveId::new(rng.usize(..world.move_count())));
            let (mut after, luck) = (state.to_vec(), rng.usize(..world.luck().count().unwrap()));
            engine.next(&mut after, id, &world.luck().nth(luck)).unwrap();
            assert_eq!(all.find(&after), Some(all.next(at as u32, id, luck)));
            assert_eq!(all.find(state), Some(at as u32));
            if let (Ok(column), Ok(rewards), Ok(percepts)) = (&column, &rewards, &percepts) {
                assert_eq!(engine.holds(ConditionId::new(1), state), Ok(column[at]));
                assert_eq!(engine.reward(state), Ok(rewards[at]));
                let noise = rng.usize(..noises);
                let percept = engine.see(body, state, &world.noise().nth(noise)).unwrap();
                assert_eq!(percept, percepts.percept(percepts.table[at * noises + noise]));
            }
        }
        explored += all.len();
    }
    assert!(explored > 500, "{explored}");
}
