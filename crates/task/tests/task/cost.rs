//! The cost of compiling, by counts.

use polya_base::{Budget, Limit};
use polya_task::{GroundError, Task};

use crate::{ground, model};

fn boat(requirement: &str) -> String {
    format!(
        "type Person = 1..30
         given weight[p: Person]: int = 40 + p
         state across[Person]: bool = False
         operator cross(group: set[Person]) {{
           require {requirement}
           for p in group {{ across[p] = not across[p] }}
         }}
         goal across == True"
    )
}

#[test]
fn thirty_people_in_a_boat_for_two_are_465_actions() {
    assert_eq!(ground(&model(&boat("1 <= len(group) <= 2"))).actions.len(), 465);
}

#[test]
fn a_limit_on_weight_prunes_sets_too() {
    // Nobody, anybody alone, and 41 with 42 or 43.
    let model = model(&boat("sum(weight[p] for p in group) <= 84"));
    assert_eq!(ground(&model).actions.len(), 1 + 30 + 2);
}

/// Trying each pair of so many places would take minutes.
const PLACES: usize = 10_000;

fn actions_on_a_ring(statements: &str) -> usize {
    let model = model(&format!(
        "type Place = 1..{PLACES}
         given road[Place, Place]: int? = None
         road = {{(p, p % {PLACES} + 1): 3 for p in Place}}
         given linked[Place, Place]: bool = {{(p, p % {PLACES} + 1) for p in Place}}
         given neighbours[p: Place]: set[Place] = {{p % {PLACES} + 1}}
         def joined(a: Place, b: Place) = road[a, b] is not None
         state at: Place = 1
         operator go(a: Place, b: Place) {{ {statements}; at = b }}
         goal at == 2"
    ));
    ground(&model).actions.len()
}

#[test]
fn a_sparse_map_has_one_action_a_road() {
    for statements in [
        "require at == a and road[a, b] is not None; cost road[a, b]",
        "require at == a and joined(a, b)",
        "require linked[a, b]; require at == a",
        "let far = road[a, b]; require at == a and far is not None; cost far",
        "require at == a and b in neighbours[a]",
    ] {
        assert_eq!(actions_on_a_ring(statements), PLACES, "{statements}");
    }
}

#[test]
fn a_road_that_runs_both_ways_has_two() {
    assert_eq!(actions_on_a_ring("require at == a and (joined(a, b) or joined(b, a))"), 2 * PLACES);
}

#[test]
fn a_table_of_sets_read_at_a_varying_key_stays_linear() {
    for neighbours in ["{p % 2000 + 1}", "{1}\nneighbours = {p: {p + 1} for p in 1..1999}"] {
        let model = model(&format!(
            "given neighbours[p: 1..2000]: set[1..2000] = {neighbours}
             state at: 1..2000 = 1
             operator go() {{ at = max(neighbours[at]) }}
             goal at == 3"
        ));
        let bytes = ground(&model).bytes();
        assert!(bytes < 8 << 20, "{bytes} bytes");
    }
}

#[test]
fn an_optional_pair_is_looked_up_whole() {
    let model = model(
        "given pairs: set[tuple[1..9, 1..9]] = {(1, 2), (3, 4)}
         state done: bool = False
         operator take(pair: tuple[1..9, 1..9]?) { require pair in pairs; done = True }
         goal done",
    );
    assert_eq!(ground(&model).actions.len(), 2);
}

#[test]
fn a_run_of_ifs_stays_linear() {
    let nodes = |count: usize| {
        let ifs =
            (1..=count).map(|n| format!("if on[{n}] {{ x = x * 2 % 7 }} else {{ x += {n} }}\n"));
        let model = model(&format!(
            "state on[1..{count}]: bool = True
             state x: int = 0
             operator run() {{ {} }}
             goal x == 1",
            ifs.collect::<String>()
        ));
        let task = ground(&model);
        task.graph.cone(task.actions[0].effects.iter().map(|effect| effect.1)).len()
    };
    assert!(nodes(100) >= 100);
    assert!(nodes(200) <= 2 * nodes(100) + 10);
}

#[test]
fn a_limit_in_grounding_names_the_operator() {
    let model = model(&boat("len(group) != 2"));
    let error = Task::ground(&model, &Budget::default().with_memory(1 << 20)).unwrap_err();
    assert_eq!(error, GroundError::Limit(Limit::Memory, Some("cross".into())));
}
