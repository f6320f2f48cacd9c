//! What each version of the control loop adds, and when each strategy reconsiders.

use polya_bdi::{Control, Dropping, Note, Reconsider};

use crate::{live, read, world};

const CORRIDOR: &str = "
    state at: 0..6 = 0
    state struck: bool = False
    operator forth(to: 1..6) { require to == at + 1; at = to }";

#[test]
fn version_3_is_the_first_to_keep_an_intention_and_4_the_first_to_replan() {
    let world = world(&format!(
        "{CORRIDOR}\n event shove() {{ require at == 2 and not struck; at = 1; struck = True }}\n goal at == 4"
    ));
    let run = |version| live(&world, Control::version(version), 1, 20);
    for version in 1..=3 {
        assert_eq!(
            run(version).did(),
            "forth(1) forth(2) forth(3) forth(4) forth(2) forth(3) forth(4)"
        );
    }
    assert_eq!(run(2).drops(), [Dropping::PlanEnded, Dropping::Achieved]);
    assert_eq!(run(3).drops(), [Dropping::Achieved]);
    for version in 4..=7 {
        assert_eq!(run(version).did(), "forth(1) forth(2) forth(2) forth(3) forth(4)");
    }
}

#[test]
fn version_5_is_the_first_to_notice_early_success() {
    let world = world(&format!(
        "{CORRIDOR}\n event gift() {{ require at == 2; struck = True }}\n goal at == 6 or struck"
    ));
    assert_eq!(live(&world, Control::version(4), 1, 20).actions.len(), 6);
    assert_eq!(live(&world, Control::version(5), 1, 20).actions.len(), 2);
}

/// A coin shows for three ticks, in the middle of a long walk.
fn coin() -> polya_world::World {
    world(&format!(
        "{CORRIDOR}
        state rich: bool = False
        operator grab() {{ require struck; rich = True }}
        event glint() {{ require at == 2 and not struck; struck = True }}
        desire walk {{ achieved at == 6 }}
        desire coin {{ when struck; achieved rich; value 10; deadline 3 }}"
    ))
}

#[test]
fn version_6_is_the_first_to_take_an_opportunity() {
    let earned = |version| live(&coin(), Control::version(version), 1, 20).earned();
    assert_eq!([5, 6, 7].map(earned), [1.0, 11.0, 11.0]);
}

#[test]
fn the_four_situations_are_counted() {
    let world = coin();
    let situations = |reconsider| {
        let life = live(&world, Control { reconsider, ..Control::default() }, 1, 20);
        [(false, false), (false, true), (true, false), (true, true)].map(
            |(deliberated, changes)| {
                life.count(|note| *note == Note::Considered { deliberated, changes })
            },
        )
    };
    assert_eq!(situations(Reconsider::Bold), [2, 3, 0, 0]);
    assert_eq!(situations(Reconsider::Cautious), [0, 0, 5, 1]);
    assert_eq!(situations("every-3".parse().unwrap()), [3, 1, 1, 1]);
    assert_eq!(situations(Reconsider::Events), [5, 0, 0, 1]);
    assert_eq!(situations(Reconsider::Adaptive), [5, 0, 0, 1]);
}

#[test]
fn the_world_does_not_wait_for_thinking() {
    let body = |rate| {
        format!(
            "{CORRIDOR}\n desire walk {{ achieved at == 6; deadline 8 }}\n thinking {rate} per plan"
        )
    };
    let (quick, slow) = (world(&body(2)), world(&body(3)));
    let (quick, slow) =
        (live(&quick, Control::default(), 1, 20), live(&slow, Control::default(), 1, 20));
    assert_eq!((quick.thinking, quick.earned()), (2, 1.0));
    assert_eq!((slow.did().as_str(), slow.drops()), ("", vec![Dropping::Impossible]));
}

#[test]
fn replanning_recovers_from_a_meddler() {
    let world = read(include_str!("../../../../examples/agents/meddler.space"), "meddler");
    let (mut replanned, mut reused, mut wasted) = (0, 0, 0);
    for seed in 0..20 {
        let life = live(&world, Control::default(), seed, 40);
        assert!(life.has_won(), "seed {seed}");
        replanned += life.count(|note| *note == Note::Unsound);
        reused += life.count(|note| matches!(note, Note::Planned { from_library: true, .. }));
        let unwatched = live(&world, Control::version(3), seed, 60);
        wasted += unwatched.actions.len() as i64 - life.actions.len() as i64;
    }
    assert!(replanned >= 10 && reused > 0 && wasted > 0, "{replanned} {reused} {wasted}");
}
