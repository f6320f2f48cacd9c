//! Compatibility, side effects and rules.

use polya_base::Budget;
use polya_bdi::{Commitment, Control, Dropping, Note, Refusal, Setup, Space};
use polya_world::DesireId;

use crate::{committed, live, world};

#[test]
fn a_side_effect_that_fails_to_happen_is_not_retried() {
    let world = world(
        "state at_dentist: bool = False; state mended: bool = False; state pain: bool = False
        state paid: bool = False
        operator visit() { at_dentist = True }
        operator drill() { require at_dentist; mended = True; pain = True }
        operator pay() { require mended; paid = True }
        event anaesthetic() { require pain; pain = False }
        goal mended and paid",
    );
    let life = live(&world, Control::default(), 1, 10);
    assert_eq!(
        (life.did().as_str(), life.count(|note| *note == Note::Unsound)),
        ("visit() drill() pay()", 0)
    );

    let mut space = Space::new(&world, Setup::default(), &Budget::default());
    let Some(Note::Planned { plan, ends, .. }) =
        life.notes.iter().find(|note| matches!(note, Note::Planned { .. }))
    else {
        panic!("there was no plan")
    };
    let effects = space.side_effects(&space.beliefs(), plan, ends).unwrap();
    assert_eq!(
        effects.iter().map(|effect| world.model().slot_name(effect.0)).collect::<Vec<_>>(),
        ["pain"]
    );
}

const ERRANDS: &str = "
    type Place = [home, bank, shop]
    state at: Place = home
    operator go(to: Place) { require to != at; at = to; duration 3 }
    desire banking { achieved at == bank; value 9; deadline 7 }";

#[test]
fn intentions_are_put_in_an_order_that_meets_their_deadlines() {
    let world = world(&format!(
        "{ERRANDS}\n desire shopping {{ achieved at == shop; value 2; deadline 3 }}"
    ));
    let life = live(&world, Control::default(), 1, 6);
    assert_eq!((life.did().as_str(), life.earned()), ("go(shop) go(bank)", 11.0));
}

#[test]
fn of_two_that_exclude_each_other_the_more_valuable_is_chosen() {
    let errands = ERRANDS.replace("deadline 7", "deadline 5");
    let world = world(&format!(
        "{errands}\n desire shopping {{ achieved at == shop; value 2; deadline 3 }}"
    ));
    let life = live(&world, Control::default(), 1, 10);
    assert_eq!((life.did().as_str(), life.earned()), ("go(bank)", 9.0));
    let refusal =
        Note::Declined(DesireId::new(1), Refusal::IncompatibleWith(vec![DesireId::new(0)]));
    assert!(life.notes.contains(&refusal));
}

#[test]
fn a_quick_plan_replaces_a_cheap_one_that_would_be_late() {
    let body = |deadline| {
        format!(
            "state there: bool = False
            operator walk() {{ there = True; cost 1; duration 9 }}
            operator taxi() {{ there = True; cost 20; duration 2 }}
            desire arrive {{ achieved there; deadline {deadline} }}"
        )
    };
    let did = |deadline| live(&world(&body(deadline)), Control::default(), 1, 12).did();
    assert_eq!([9, 8, 2, 1].map(did), ["walk()", "taxi()", "taxi()", ""]);
}

#[test]
fn an_intention_that_waits_for_an_event_is_kept_and_not_ruined() {
    let world = world(
        "state clock: 0..6 = 0; state near: bool = False; state key: bool = True
        state inside: bool = False; state rich: bool = False
        state open: bool = True
        operator approach() { near = True }
        operator enter() { require near and open and key; inside = True }
        operator sell_key() { require key and clock > 1; key = False; rich = True }
        event time() { require clock < 6; clock += 1; open = clock == 6 }
        desire shelter { achieved inside; value 5 }
        desire money { when clock > 1; achieved rich; value 1 }",
    );
    for commitment in [Commitment::SingleMinded, Commitment::OpenMinded] {
        let life = live(&world, committed(commitment), 1, 12);
        assert_eq!(life.did(), "approach() enter() sell_key()");
        assert_eq!(life.drops(), [Dropping::Achieved, Dropping::Achieved]);
    }
}

#[test]
fn a_plan_does_not_make_its_own_desire_lapse_if_another_way_exists() {
    let world = world(
        "state guest: bool = True; state cooked: bool = False; state fed: bool = False
        operator burn() { guest = False; cooked = True; cost 1 }
        operator simmer() { cooked = True; cost 5 }
        operator serve() { require cooked; fed = True }
        desire dinner { when guest; achieved fed }",
    );
    assert_eq!(live(&world, Control::default(), 1, 5).did(), "simmer() serve()");
}

#[test]
fn replanning_remembers_the_steps_that_a_rule_looks_back_on() {
    let world = world(
        "state load: 0..4 = 0; state spilt: bool = False
        operator lift() { require load < 4; load += 1 }
        operator rest() { pass }
        event spill() { require load == 1 and not spilt; load = 0; spilt = True }
        illegal lift then lift
        goal load == 2",
    );
    let life = live(&world, Control { library: 0, ..Control::default() }, 1, 9);
    assert_eq!(life.did(), "lift() rest() lift() rest() lift()");
}

#[test]
fn plans_keep_to_the_task_and_to_the_body() {
    let world = world(
        "state at: 0..2 = 0; state muddy: bool = False
        operator fly() { at = 2 }
        operator wade() { at = 2; muddy = True }
        operator walk() { require at < 2; at += 1 }
        task clean { reach at == 2; keep not muddy }
        body legs { commands wade, walk }",
    );
    assert_eq!(live(&world, Control::default(), 1, 5).did(), "walk() walk()");
}

#[test]
fn a_rule_that_the_world_broke_is_mended_first() {
    let world = world(
        "state at: 0..3 = 0; state leak: bool = False; state worn: bool = False
        operator walk() { require at < 3; at += 1 }
        operator patch() { leak = False }
        event burst() { require at == 1 and not worn; leak = True; worn = True }
        illegal leak
        desire far { achieved at == 3 }",
    );
    assert_eq!(live(&world, Control::default(), 1, 8).did(), "walk() patch() walk() walk()");
}
