use polya_audit::{ClauseKind, Core, unsolvable_core};
use polya_base::Budget;

use crate::{Fixture, jugs, mentions};

fn core(text: &str) -> Option<Core> {
    let Fixture { sources, model, .. } = Fixture::new(text);
    unsolvable_core(&model, &sources, &Budget::default()).unwrap()
}

fn kinds(core: &Core) -> Vec<ClauseKind> {
    core.parts.iter().map(|part| part.kind).collect()
}

#[test]
fn a_problem_with_a_plan_has_no_core() {
    assert!(core(&jugs([3, 5], 4, "")).is_none());
}

#[test]
fn an_illegal_rule_is_blamed_first_and_the_others_are_named() {
    let core = core(
        "use \"river\"\nproblem p: river { Item = [a, b, c]; clash = {(a, b), (b, c), (a, c)} }",
    )
    .unwrap();
    assert_eq!(
        (kinds(&core), core.smallest, core.steps.len()),
        (vec![ClauseKind::IllegalState], true, 5)
    );
    mentions(&core.others[0].text, "seats");
    mentions(&core.text, "there is a plan of 5 steps");
}

#[test]
fn an_option_that_is_off_is_a_rule() {
    let core = core(&jugs([3, 5], 4, "tap = False")).unwrap();
    assert_eq!(core.parts[0].text, "the requirement `tap` of `fill`");
}

#[test]
fn the_whole_goal_is_the_last_resort() {
    let core = core(&jugs([2, 6], 3, "")).unwrap();
    assert!(core.whole_goal && core.steps.is_empty());
    mentions(&core.text, "Removing any one rule does not help");
}

#[test]
fn a_part_that_can_be_reached_alone_is_not_called_unreachable() {
    let core = core(
        "problem p { state a: 0..1 = 0; state b: 0..1 = 1; operator swap() { a, b = b, a }
           goal a == 2 or a == 1; goal b == 1 }",
    )
    .unwrap();
    assert_eq!((core.parts[0].text.as_str(), core.steps.len()), ("the goal `b == 1`", 1));
    let stuck = self::core(
        "problem p { state a: 0..1 = 0; operator set() { a = 1 }; goal a > 1; goal a < 2 }",
    );
    mentions(&stuck.unwrap().text, "all parts of the goal at once");
}

#[test]
fn a_goal_is_split_into_its_elements() {
    let core = core(
        "problem p { type K = [a, b, c]; state on[K]: bool = False
           operator set(k: [a, c]) { on[k] = True }; goal all(on[k] for k in K) }",
    )
    .unwrap();
    assert_eq!(core.parts[0].text, "the goal `on[k]` for k = b");
    assert_eq!((core.parts.len(), core.steps.len(), core.whole_goal), (1, 2, false));
}

#[test]
fn rules_that_each_block_the_way_must_all_go() {
    let text = |rules: u32| {
        let rules: String = (1..=rules).map(|n| format!("illegal n == {n}\n")).collect();
        format!(
            "problem p {{ state n: 0..30 = 0; operator up() {{ n = min(n + 1, 30) }}\n{rules} illegal n == 29; goal n == 20 }}"
        )
    };
    let (few, many) = (core(&text(3)).unwrap(), core(&text(15)).unwrap());
    assert_eq!((few.parts.len(), few.smallest, few.steps.len()), (3, true, 20));
    assert_eq!((many.parts.len(), many.smallest), (15, false));
    mentions(&many.text, "might do");
}

#[test]
fn a_range_that_repeats_a_requirement_goes_with_it() {
    let text = |most| {
        format!(
            "problem p {{ state n: 0..{most} = 0; state done: bool = False
               operator up() {{ require n < 3; n += 1; done = n == 5 }}; goal done }}"
        )
    };
    // An error further on does not hide the plan.
    assert_eq!(kinds(&core(&text(5)).unwrap()), [ClauseKind::Requirement]);
    let both = core(&text(3)).unwrap();
    assert_eq!(
        (kinds(&both), both.smallest),
        (vec![ClauseKind::Requirement, ClauseKind::Range], true)
    );
}

#[test]
fn an_illegal_start_is_explained() {
    let core = core(&jugs([3, 5], 4, "illegal amount[jar] + amount[pot] == 0")).unwrap();
    assert_eq!((kinds(&core), core.steps.len()), (vec![ClauseKind::IllegalState], 6));
}
