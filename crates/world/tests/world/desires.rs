//! How desires arise and end, and how tasks are decided.

use polya_base::Budget;
use polya_model::{Interpreter, Value};
use polya_world::{Change, DesireId, Simulator};

use crate::{move_called, ratio, world};

const ORDERS: &str = "
    type Dish = [soup, pie]
    state ordered[Dish]: bool = False
    state served[Dish]: bool = False
    state warmth: 0..9 = 9
    operator order(d: Dish) { ordered[d] = True; served[d] = False }
    operator cancel(d: Dish) { ordered[d] = False }
    operator serve(d: Dish) { served[d] = True; ordered[d] = False }
    event cool() { require warmth > 0; warmth -= 1 }
    desire meal(d: Dish) \"Serve the {d}.\" {
      when ordered[d]
      achieved served[d]
      value warmth
      deadline 2 if d == soup else 5
    }";

fn story(moves: &[&str]) -> Vec<String> {
    let world = world(ORDERS);
    let (mut run, mut story) = (Simulator::new(&world, 0).unwrap(), Vec::new());
    for name in moves {
        for (id, change) in run.step(move_called(&world, name)).unwrap().desires {
            let change = if let Change::Achieved(value) = change {
                format!("earned {value}")
            } else {
                format!("{change:?}")
            };
            story.push(format!("{} {} {change}", run.time(), world.desires()[id.index()].name));
        }
    }
    story.push(format!("{} of {}", run.score().earned, run.score().offered));
    story
}

#[test]
fn a_desire_is_achieved_lapses_or_expires() {
    let on_time = story(&["order(soup)", "wait", "serve(soup)", "order(soup)"]);
    assert_eq!(
        on_time,
        ["1 meal(soup) Arose", "3 meal(soup) earned 7", "4 meal(soup) Arose", "7 of 13"]
    );
    let late = story(&["order(soup)", "wait", "wait", "wait", "serve(soup)", "order(soup)"]);
    assert_eq!(
        late,
        ["1 meal(soup) Arose", "3 meal(soup) Expired", "6 meal(soup) Arose", "0 of 11"]
    );
    let cancelled = story(&["order(pie)", "cancel(pie)", "serve(pie)"]);
    assert_eq!(cancelled, ["1 meal(pie) Arose", "2 meal(pie) Lapsed", "0 of 8"]);
}

#[test]
fn a_desire_is_a_goal_of_the_model() {
    let (world, budget) = (world(ORDERS), Budget::default());
    let mut run = Simulator::new(&world, 0).unwrap();
    run.step(move_called(&world, "serve(pie)")).unwrap();
    let achieved = world.desires().iter().map(|desire| {
        Interpreter::new(world.model(), &budget)
            .evaluate(&desire.achieved, &run.state(), &[])
            .unwrap()
    });
    assert!(achieved.eq([false, true].map(Value::Bool)));
    assert_eq!(world.describe_desire(DesireId::new(1), &run.state()), "Serve the pie.");
}

#[test]
fn tasks_are_decided_by_their_deadlines_inclusive() {
    let world = world(
        "state x: 0..9 = 0
        event grow() { require x < 9; x += 1 }
        reward x / 2
        task just { reach x == 3; deadline 3 }
        task late { reach x == 3; deadline 2.5 }
        task spoilt { reach x == 3; keep x < 3 }
        task kept { keep x < 4; deadline 3 }
        task broken { keep x < 3; deadline 3 }
        task endless { keep x < 10 }",
    );
    let mut run = Simulator::new(&world, 0).unwrap();
    run.spend(ratio(5, 1)).unwrap();
    let verdicts: Vec<_> = (0..6).map(|task| run.verdict(task)).collect();
    assert_eq!(verdicts, [Some(true), Some(false), Some(false), Some(true), Some(false), None]);
    assert_eq!(run.score().reward, ratio(15, 2));
}

#[test]
fn a_goal_is_a_task_and_a_desire() {
    let world = world("state x: 0..1 = 0\noperator f() { x = 1 }\ngoal x == 1");
    let mut run = Simulator::new(&world, 0).unwrap();
    assert_eq!((run.verdict(0), run.desires().live().len()), (None, 1));
    run.step(move_called(&world, "f()")).unwrap();
    assert_eq!((run.verdict(0), run.score().achieved), (Some(true), 1));
}
