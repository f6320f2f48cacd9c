use polya_audit::{Behaviour, Comparison, Difference, Effort, Scenario, compare};
use polya_base::Budget;

use crate::{Fixture, jugs, mentions};

fn compared(first: &str, second: &str, effort: Effort) -> Comparison {
    let [first, second] = [first, second].map(|text| Fixture::new(text).model);
    compare(&first, &second, effort, &Budget::default()).unwrap()
}

#[track_caller]
fn scenario(first: &str, second: &str) -> Scenario {
    match compared(first, second, Effort::Full).behaviour {
        Behaviour::Differs(scenario) => scenario,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn alike(first: &str, second: &str) -> u64 {
    match compared(first, second, Effort::Full).behaviour {
        Behaviour::Same { states } => states,
        other => panic!("{other:?}"),
    }
}

const THREE_JUGS: &str = r#"problem p {
  type Jug = [two, three, five]
  given capacity[Jug]: volume = [2 gallon, 3 gallon, 5 gallon]
  state amount[j: Jug]: 0..capacity[j] = 0
  operator fill(j: Jug) "Fill the {j}." { amount[j] = capacity[j] }
  operator empty(j: Jug) "Empty the {j}." { amount[j] = 0 }
  operator pour(a: Jug, b: Jug) "Pour the {a} into the {b}." {
    require a != b
    let moved = min(amount[a], capacity[b] - amount[b])
    amount[a] -= moved; amount[b] += moved
  }
  goal any(amount[j] == 4 gallon for j in Jug)
}"#;

#[test]
fn a_sum_and_any_one_jug_give_a_question() {
    let sum = THREE_JUGS
        .replace(
            "any(amount[j] == 4 gallon for j in Jug)",
            "sum(amount[j] for j in Jug) == 4 gallon",
        )
        .replace("{ amount[j] = 0 }", "{ require amount[j] > 0; amount[j] = 0 }");
    let result = compared(THREE_JUGS, &sum, Effort::Quick);
    let Behaviour::Differs(scenario) = result.behaviour else { panic!() };
    assert_eq!(
        scenario.question,
        "After \"Fill the two\", then \"Pour the two into the three\", then \"Fill the two\" \
         (amount of two: 2 gallon; amount of three: 2 gallon; amount of five: 0 gallon), \
         is the problem solved?"
    );
    assert_eq!(scenario.answers, ["no", "yes"]);
    assert_eq!(
        result.answers.map(|answer| answer.to_string()),
        ["a plan costing 4", "a plan costing 3"]
    );
    assert_eq!((result.same_answer, result.plan_holds[1]), (Some(false), Some(false)));
}

#[test]
fn order_names_and_units_do_not_matter() {
    let other = THREE_JUGS
        .replace("[two, three, five]", "[five, three, two]")
        .replace("[2 gallon, 3 gallon, 5 gallon]", "[20 quart, 12 quart, 8 quart]");
    assert_eq!(alike(THREE_JUGS, &other), alike(THREE_JUGS, &other.replace("amount", "level")));
}

fn counter(up: &str, more: &str) -> String {
    format!(
        "problem p {{ state n: 0..9 = 0; operator up() \"Go up.\" {{ {up} }}; goal n == 3\n{more} }}"
    )
}

#[test]
fn each_kind_of_difference_is_found_at_its_depth() {
    const UP: &str = "require n < 4; n += 1";
    for (up, more, difference, steps, answers) in [
        (UP, "n = 1", Difference::Start, 0, ["0", "1"]),
        (UP, "n = one of [0, 2]", Difference::Start, 0, ["no", "yes"]),
        ("require n < 2; n += 1", "", Difference::Legality, 2, ["yes", "no"]),
        (UP, "illegal n == 2", Difference::Legality, 1, ["yes", "no"]),
        (UP, "illegal up then up then up", Difference::Legality, 2, ["yes", "no"]),
        (UP, "operator down() { require n > 1; n -= 1 }", Difference::Legality, 2, ["no", "yes"]),
        ("require n < 4; n += 1; cost 1 + n", "", Difference::Cost, 1, ["1", "2"]),
        ("require n < 4; n += 1 + n", "", Difference::Effect, 1, ["2", "3"]),
        (UP, "goal n > 5", Difference::Goal, 3, ["yes", "no"]),
        ("require 1 / (2 - n) > 0; n += 1", "", Difference::Error, 2, ["yes", "it meets an error"]),
        ("n = min(n + 1, 4)", "", Difference::IdleStep, 4, ["no", "yes"]),
    ] {
        let found = scenario(&counter(UP, ""), &counter(up, more));
        assert_eq!((found.difference, found.steps.len()), (difference, steps), "{up} {more}");
        assert_eq!(found.answers, answers);
    }
}

#[test]
fn costs_are_compared_as_quantities() {
    let priced = |cost| counter(&format!("require n < 4; n += 1; cost {cost}"), "");
    alike(&priced("60 min"), &priced("1 hour"));
    alike(&priced("60 min"), &priced("60"));
    assert_eq!(scenario(&priced("1 min"), &priced("1 hour")).answers, ["1 min", "1 hour"]);
    assert_eq!(scenario(&priced("1 s"), &priced("1 m")).difference, Difference::Cost);
}

#[test]
fn several_starts_are_compared_without_shared_variables() {
    let down = |starts| {
        format!(
            "problem p {{ state left: 0..4 = one of {starts}; operator up() {{ require left > 0; left -= 1 }}; goal left == 1 }}"
        )
    };
    let up = counter("require n < 4; n += 1", "n = one of [0, 2]");
    alike(&up, &down("[2, 4]"));
    let found = scenario(&up, &down("[3, 4]"));
    assert_eq!((found.difference, found.steps.len()), (Difference::Goal, 1));
}

#[test]
fn different_signatures_are_compared_by_their_answers() {
    let up = counter("require n < 4; n += 1", "");
    for (other, same) in [(up.replace("up()", "rise()"), true), (jugs([3, 5], 4, ""), false)] {
        let result = compared(&up, &other, Effort::Quick);
        let Behaviour::Incomparable(why) = result.behaviour else { panic!() };
        mentions(&why, "`up`");
        assert_eq!((result.same_answer, result.plan_holds), (Some(same), [None, None]));
    }
}

/// Too large for the first, interpreted, pass.
fn grid(right: &str, more: &str) -> String {
    format!(
        "problem p {{ state x: 0..150 = 0; state y: 0..150 = 0; state flag: bool = False
           operator right() {{ require x < 150; {right}; x += 1 }}
           operator up() {{ require y < 150; y += 1 }}
           goal x + y == 299 and x == 150\n{more} }}"
    )
}

#[test]
fn the_compiled_product_finds_what_the_interpreter_would() {
    let plain = grid("pass", "");
    assert_eq!(alike(&plain, &grid("require x >= 0", "")), 151 * 151);
    for (right, more, difference, steps) in [
        ("require x + y < 280", "", Difference::Legality, 280),
        ("pass", "illegal x == 140 and y == 141", Difference::Legality, 280),
        ("cost 1/2 if x + y == 280 else 1", "", Difference::Cost, 280),
        ("flag = x + y == 280", "", Difference::Effect, 280),
        ("require 1 / (280 - x - y) != 0", "", Difference::Error, 280),
        ("pass", "goal y == 0", Difference::Goal, 299),
        ("pass", "operator wait() { require x + y == 280 }", Difference::IdleStep, 280),
    ] {
        let found = scenario(&plain, &grid(right, more));
        assert_eq!((found.difference, found.steps.len()), (difference, steps), "{right} {more}");
    }
    let faulty = grid("require 1 / (280 - x - y) != 0", "");
    assert!(alike(&faulty, &faulty) > 20_000);
}

#[test]
fn an_endless_comparison_is_never_called_the_same() {
    let endless = |most: u64| {
        format!(
            "problem p {{ state n: int = 0; operator up() {{ require n != {most}; n += 1 }}; goal n == 2 }}"
        )
    };
    let result = compared(&endless(1 << 40), &endless(1 << 41), Effort::Quick);
    assert!(matches!(result.behaviour, Behaviour::Unfinished { .. }), "{result:?}");
    assert_eq!((result.same_answer, result.plan_holds), (Some(true), [Some(true); 2]));
}
