//! Luck, time and rules, in worlds whose runs are known.

use polya_base::{Budget, Limit, Number};
use polya_model::{Interpreter, Stop};
use polya_world::{MoveId, Outcome, Simulator, World};

use crate::{message, models, move_called, ratio, world};

const COINS: &str = "
    state heads: int = 0
    state rested: bool = False
    chance toss: bool = 3/10
    operator rest() { rested = True }
    event count() \"Heads number {heads + 1}: {toss}.\" { require toss; heads += 1 }";

fn outcomes(world: &World, moves: &[&str]) -> Vec<Outcome> {
    let mut run = Simulator::new(world, 0).unwrap();
    moves.iter().map(|name| run.step(move_called(world, name)).unwrap().happened.outcome).collect()
}

#[test]
fn luck_depends_on_the_seed_and_on_nothing_that_an_agent_or_another_draw_does() {
    let tosses = |text: &str, seed, name| {
        let world = world(text);
        let (mut run, id) = (Simulator::new(&world, seed).unwrap(), move_called(&world, name));
        (0..5000).map(|_| run.step(id).unwrap().happened.events.len()).collect::<Vec<_>>()
    };
    let first = tosses(COINS, 1, "wait");
    // Four standard deviations.
    assert!(first.iter().sum::<usize>().abs_diff(1500) < 130);
    assert_eq!(tosses(COINS, 1, "rest()"), first);
    assert_eq!(tosses(&format!("chance other: 1..6\n{COINS}"), 1, "wait"), first);
    assert_ne!(tosses(COINS, 2, "wait"), first);
}

#[test]
fn the_entries_of_a_draw_are_independent() {
    let world = world("state x: bool = False\nchance coin[1..2]: bool");
    let mut counts = [0usize; 4];
    for time in 0..4000 {
        let luck = world.luck().sample(7, time);
        counts[(0..4).position(|at| world.luck().nth(at) == luck).unwrap()] += 1;
    }
    assert!(counts.iter().all(|count| count.abs_diff(1000) < 110), "{counts:?}");
    assert_eq!(world.luck().show(&world.luck().nth(1)), "coin[1] = False, coin[2] = True");
}

#[test]
fn starts_have_their_weights() {
    let world = world(
        "state x: 0..9 = one of {n % 3: n for n in 0..4}\nstate y: bool = one of [True, False]",
    );
    let starts: Vec<_> = world
        .starts()
        .iter()
        .map(|(state, p)| format!("{}: {p}", world.show_state(state)))
        .collect();
    assert_eq!(
        starts[..3],
        ["x = 1, y = True: 0.25", "x = 1, y = False: 0.25", "x = 2, y = True: 0.1"]
    );
    assert_eq!(starts.len(), 6);
    let is_first =
        |&seed: &u64| Simulator::new(&world, seed).unwrap().packed() == world.starts()[0].0;
    assert!((0..2000).filter(is_first).count().abs_diff(500) < 80);
}

#[test]
fn an_event_is_described_as_it_happened() {
    let world = world(COINS);
    let mut state = world.starts()[0].0.clone();
    let happened = world.engine().next(&mut state, MoveId::WAIT, &world.luck().nth(1)).unwrap();
    assert_eq!(world.describe_events(&happened), ["Heads number 1: True."]);
    assert_eq!(happened.events.len(), 1);
}

#[test]
fn a_long_move_takes_effect_in_its_last_step_unless_it_is_abandoned() {
    use Outcome::*;
    let world = world(
        "tick 1 min
        state x: 0..2 = 0
        state clock: int = 0
        operator slow() { require x < 2 and clock != 9; duration 150 s + clock * 1 s; x += 1 }
        event pass() { clock += 1 }",
    );
    const SLOW: &str = "slow()";
    assert_eq!(
        outcomes(&world, &[SLOW; 7]),
        [UnderWay, UnderWay, Done, UnderWay, UnderWay, Done, Refused]
    );
    assert_eq!(
        outcomes(&world, &[SLOW, SLOW, "wait", SLOW, SLOW, SLOW])[3..],
        [UnderWay, UnderWay, Done]
    );
    let late = [&["wait"; 8][..], &[SLOW; 5]].concat();
    assert_eq!(outcomes(&world, &late)[8..], [UnderWay, Refused, UnderWay, UnderWay, Done]);
    let (mut run, slow) = (Simulator::new(&world, 0).unwrap(), move_called(&world, SLOW));
    assert_eq!(world.engine().duration(run.packed(), slow), Ok(3));
    run.step(slow).unwrap();
    assert_eq!(world.show_state(run.packed()), "x = 0, clock = 1, slow() has 2 steps to go");
    assert_eq!((run.perform(slow).unwrap().len(), run.score().cost), (2, Number::ONE));
}

#[test]
fn the_world_goes_on_while_an_agent_thinks() {
    let world = world(
        "tick 2 s; thinking 1 s per plan; thinking 10 ms per expansion
        state clock: int = 0
        event pass() { clock += 1 }",
    );
    assert_eq!(world.thinking(1, 50), ratio(3, 4));
    let mut run = Simulator::new(&world, 0).unwrap();
    let waits: Vec<_> = (0..4).map(|_| run.spend(ratio(3, 4)).unwrap().len()).collect();
    assert_eq!((waits, world.show_state(run.packed())), (vec![0, 1, 1, 1], "clock = 3".into()));
    assert!(message(run.spend(world.thinking(1, u64::MAX))).contains("one bout of thinking"));
}

#[test]
fn illegal_sequences_bind_moves_across_events_and_waits() {
    use Outcome::*;
    let world = world(
        "state x: bool = False
        operator up() { pass }
        operator down() { pass }
        event flip() { x = not x }
        illegal up() then up()",
    );
    let moves = ["up()", "up()", "wait", "up()", "down()", "up()"];
    assert_eq!(outcomes(&world, &moves), [Done, Refused, Waited, Refused, Done, Done]);
    assert_eq!(world.explore(&Budget::default()).unwrap().len(), 4);
}

#[test]
fn an_error_names_the_state_and_the_luck() {
    let check = |text| message(world(text).check(&Budget::default()).0);
    assert_eq!(
        check("state x: 0..2 = 0\nchance gust: bool = 1/9\nevent blow() { require gust; x += 1 }"),
        "`x` would become 3, outside `0..2`, in blow(), where gust = True, x = 2"
    );
    assert_eq!(
        check("state x: 0..2 = 0\nnoise error: [0, -1]\nsensor x = x + error"),
        "`x` would become -1, outside `0..2`, where error = -1, x = 0"
    );
    assert!(check("state x: 0..2 = 0\nreward 1 / x").starts_with("division by zero"));
    assert!(
        check("state x: 0..2 = 0\noperator f() { duration x - 1 }").starts_with("a duration must")
    );
    assert!(
        check("state x: 0..2 = 0\ndesire d { achieved x == 1; value 1 / x }")
            .starts_with("division")
    );
    assert!(check("state x: bool = False\nchance coin[1..21]: bool").contains("too many to try"));
}

#[test]
fn an_endless_world_meets_its_limit() {
    let budget = Budget::default().with_memory(100_000);
    assert!(matches!(world(COINS).explore(&budget), Err(Stop::Limit(Limit::Memory))));
}

#[test]
fn a_state_that_cannot_be_is_not_encoded() {
    let world = world("state x: 0..4 = 0\nstate never: bool = False\noperator f() { x = 4 - x }");
    let state = |x: usize, never| [polya_model::Value::number(x), polya_model::Value::Bool(never)];
    let known = [state(4, false), state(5, false), state(0, true)]
        .map(|state| world.encode(&state).is_some());
    assert_eq!(known, [true, false, false]);
}

#[test]
fn plans_count_on_the_assumed_luck_unless_they_may_choose_it() {
    let text = "state x: 0..2 = 0
        chance works: bool = 1/4
        operator try() { require works; x = 1 }
        event gift() { x = 2 }";
    // The values of `x` that some steps lead to.
    let reached = |model: &polya_model::Model| {
        let budget = Budget::default();
        let (interpreter, mut all) = (Interpreter::new(model, &budget), model.starts());
        for _ in 0..2 {
            for (state, step) in all
                .clone()
                .iter()
                .flat_map(|s| interpreter.steps().unwrap().into_iter().map(move |t| (s, t)))
            {
                if let Ok(polya_model::Outcome::Applied { state, .. }) =
                    interpreter.apply(state, &step)
                {
                    all.push(state);
                }
            }
        }
        let values: std::collections::BTreeSet<_> =
            all.iter().map(|state| model.show_slot(0, &state[0])).collect();
        values.into_iter().collect::<String>()
    };
    assert_eq!(reached(world(text).model()), "0");
    assert_eq!(reached(world(&format!("{text}\nassume works = True")).model()), "01");
    assert_eq!(reached(&world(text).choosable(false)), "01");
    assert_eq!(reached(&world(text).choosable(true)), "012");
}

#[test]
fn a_hierarchy_is_refused() {
    let model = &models(
        "space lower { state y: bool = True; goal y }
        problem upper { state x: bool = False; operator f() { x = True; by lower }; goal x }",
    )[0];
    assert!(message(World::new(model, &Budget::default())).contains("cannot use `by`"));
}
