//! Small sweeps, on seeds that are used nowhere else.

use polya_base::Budget;
use polya_bdi::Reconsider::{Adaptive, Bold, Cautious};
use polya_bdi::tileworld::Sweep;

fn small() -> Sweep {
    Sweep {
        gammas: vec![5, 15, 30, 70],
        costs: vec![0, 4],
        seeds: 5000..5030,
        holes: 150,
        alert: false,
    }
}

#[test]
fn adaptive_beats_each_fixed_strategy_and_bold_beats_cautious_unless_planning_is_free() {
    let results = small().run(2, &Budget::default()).unwrap();
    let all: Vec<_> = results.sweep.points().collect();
    for fixed in Sweep::STRATEGIES.into_iter().filter(|strategy| *strategy != Adaptive) {
        let lead = results.lead(&all, Adaptive, fixed);
        assert!(lead.mean > lead.margin, "{fixed}: {lead:?}");
    }
    let (free, dear) =
        (results.lead(&[(0, 3)], Bold, Cautious), results.lead(&[(1, 3)], Bold, Cautious));
    assert!(free.mean < -free.margin && dear.mean > dear.margin, "{free:?} {dear:?}");
    let earned = |gamma| results.effectiveness(&[(0, gamma)], Bold).mean;
    assert!(earned(0) > 0.99 && (1..4).all(|gamma| earned(gamma) < earned(gamma - 1)));
}

#[test]
fn threads_change_nothing() {
    let sweep = Sweep { holes: 10, seeds: 0..2, ..small() };
    let csv = |threads| sweep.clone().run(threads, &Budget::default()).unwrap().csv();
    assert_eq!(csv(1), csv(3));
    assert_eq!(csv(1).lines().count(), 1 + 4 * 2 * 5);
}
