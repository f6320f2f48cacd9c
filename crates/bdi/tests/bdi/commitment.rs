//! The lecture's household robot.

use polya_bdi::Commitment::{Blind, OpenMinded, SingleMinded};
use polya_bdi::{Commitment, Dropping};
use polya_world::DesireId;

use crate::{committed, live, read};

const ERRAND: &str = "go(hall) go(kitchen) take() go(hall) go(lounge) serve(owner)";

/// What Willie does, why he drops what he drops, and whether he is left intending something.
fn willie(problem: &str, commitment: Commitment) -> (String, Vec<Dropping<DesireId>>, bool) {
    let world = read(include_str!("../../../../examples/agents/household.space"), problem);
    let life = live(&world, committed(commitment), 1, 30);
    (life.did(), life.drops(), life.intends())
}

#[test]
fn all_three_bring_the_beer_and_none_smashes_it() {
    for commitment in [Blind, SingleMinded, OpenMinded] {
        assert_eq!(willie("calm", commitment), (ERRAND.into(), vec![Dropping::Achieved], false));
    }
}

#[test]
fn only_the_open_minded_heeds_never_mind() {
    for commitment in [Blind, SingleMinded] {
        assert_eq!(
            willie("never_mind", commitment),
            (ERRAND.into(), vec![Dropping::Achieved], false)
        );
    }
    assert_eq!(
        willie("never_mind", OpenMinded),
        ("go(hall)".into(), vec![Dropping::Undesired], false)
    );
}

#[test]
fn only_the_blind_goes_on_intending_the_impossible() {
    assert_eq!(willie("no_beer", Blind), ("go(hall)".into(), vec![], true));
    for commitment in [SingleMinded, OpenMinded] {
        assert_eq!(
            willie("no_beer", commitment),
            ("go(hall)".into(), vec![Dropping::Impossible], false)
        );
    }
}

#[test]
fn only_the_open_minded_turns_to_something_better() {
    for commitment in [Blind, SingleMinded] {
        assert_eq!(willie("thirsty_guest", commitment).0, ERRAND);
    }
    let drops = vec![Dropping::OutweighedBy(DesireId::new(1)), Dropping::Achieved];
    assert_eq!(
        willie("thirsty_guest", OpenMinded),
        (ERRAND.replace("owner", "guest"), drops, false)
    );
}
