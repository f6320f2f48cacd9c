//! Luck, and what cannot be seen.

use polya_bdi::{Commitment, Control, Dropping, Note, Refusal};

use crate::{committed, live, world};

#[test]
fn an_action_that_usually_fails_is_tried_until_it_works() {
    let world = world(
        "state lit: bool = False; chance spark: bool = 1/5
        operator strike() { if spark { lit = True } }
        goal lit",
    );
    let lives: Vec<_> = (0..10).map(|seed| live(&world, Control::default(), seed, 80)).collect();
    assert!(lives.iter().all(|life| life.has_won() && life.drops() == [Dropping::Achieved]));
    assert!(lives.iter().any(|life| life.actions.len() > 3));
}

const SEARCH: &str = "
    type Room = [hall, attic, cellar]
    state at: Room = hall
    state key: Room? = one of {attic: 2, cellar: 1, None: 4}
    state held: bool = False
    operator go(to: Room) { require to != at; at = to }
    operator take() { require key == at; held = True }
    sensor at
    sensor held
    sensor here: bool = key == at
    goal held";

#[test]
fn it_looks_in_every_possible_place_before_it_says_impossible() {
    let (world, mut stories) = (world(SEARCH), std::collections::BTreeSet::new());
    for seed in 0..30 {
        let life = live(&world, committed(Commitment::SingleMinded), seed, 10);
        let ending = if life.has_won() { Dropping::Achieved } else { Dropping::Impossible };
        assert_eq!(life.drops(), [ending]);
        stories.insert(life.did());
    }
    let expected = ["go(attic) go(cellar)", "go(attic) go(cellar) take()", "go(attic) take()"];
    assert_eq!(Vec::from_iter(stories), expected);
}

#[test]
fn a_search_that_runs_out_proves_nothing() {
    let world = world("state n: int = 0; operator go(by: [-2, 2]) { n += by }; goal n * n == 7");
    let setup = polya_bdi::Setup { effort: 2000, ..Default::default() };
    let mut space = polya_bdi::Space::new(&world, setup, &Default::default());
    let (mut agent, mut notes) = (polya_bdi::Agent::new(space.beliefs()), Vec::new());
    let percept = polya_world::Simulator::new(&world, 1).unwrap().see(setup.body).unwrap();
    agent
        .step(&mut space, &Control::default(), &polya_bdi::Percept::Sensed(percept), &mut notes)
        .unwrap();
    assert!(matches!(notes.last(), Some(Note::Declined(_, Refusal::NoPlan))) && space.ran_out());
}

#[test]
fn durations_prove_nothing_against_a_real_clock() {
    let world = world(
        "state there: bool = False; operator go() { there = True; duration 9 s }
        tick 1 s
        desire arrive { achieved there; deadline 5 s }",
    );
    let setup = polya_bdi::Setup { is_real: true, ..Default::default() };
    let mut space = polya_bdi::Space::new(&world, setup, &Default::default());
    let (mut agent, mut notes) = (polya_bdi::Agent::new(space.beliefs()), Vec::new());
    let percept = polya_bdi::Percept::Reported { values: Vec::new(), failed: false, elapsed: 0 };
    agent.step(&mut space, &Control::default(), &percept, &mut notes).unwrap();
    assert!(matches!(notes.last(), Some(Note::Declined(_, Refusal::NoPlan))));
    let simulated = live(&world, Control::default(), 1, 1);
    assert!(matches!(simulated.notes.last(), Some(Note::Declined(_, Refusal::Impossible))));
}
