use polya_audit::AdviceVerdict::{Dropped, Kept, Untested};
use polya_audit::{AdviceAudit, audit_advice};
use polya_base::Budget;

use crate::{Fixture, jugs, mentions};

fn audit(text: &str) -> AdviceAudit {
    let mut audits = audit_advice(Fixture::new(text).subject(), &Budget::default()).unwrap();
    assert_eq!(audits.len(), 1);
    audits.remove(0)
}

#[test]
fn never_empty_a_jug_falls() {
    let here = audit(&jugs([3, 5], 4, "avoid empty"));
    let Dropped { settings, plan } = &here.verdict else { panic!("{here:?}") };
    assert_eq!((settings.len(), plan.len()), (0, 6));
    mentions(&here.text, "`avoid empty` is dropped. In this problem, obeying it leaves no plan");
    // This problem needs no emptying, but one near it does.
    let near = audit(&jugs([3, 5], 2, "avoid empty"));
    assert!(matches!(&near.verdict, Dropped { settings, .. } if settings.len() == 1), "{near:?}");
}

#[test]
fn always_move_nearer_the_target_falls() {
    for advice in [
        "estimate min(abs(amount[j] - target) for j in Jug) / 1 litre",
        "prefer any(abs(amount[j] - target) <= 1 litre for j in Jug)",
    ] {
        let audit = audit(&jugs([3, 5], 4, advice));
        assert!(matches!(audit.verdict, Dropped { .. }), "{audit:?}");
    }
}

#[test]
fn do_not_undo_the_last_step_stands() {
    for advice in [
        "avoid pour(a, b) then pour(b, a)",
        "avoid fill(j) then empty(j)",
        "avoid empty(j) then fill(j)",
    ] {
        let audit = audit(&jugs([3, 5], 4, advice));
        assert!(
            matches!(audit.verdict, Kept { instances: 10.., steps_saved: 1.., .. }),
            "{audit:?}"
        );
    }
}

#[test]
fn sound_advice_saves_states() {
    let text = |advice| {
        format!(
            "problem p {{ given to: int = 5; state n: -20..20 = 0; goal n == to
               operator up() {{ require n < 20; n += 1 }}; operator down() {{ require n > -20; n -= 1 }}
               {advice} }}"
        )
    };
    assert!(matches!(audit(&text("estimate abs(to - n)")).verdict, Kept { states_saved: 1.., .. }));
    mentions(
        &audit(&text("estimate 2 * abs(to - n)")).text,
        "it says 10 in a state (n: 0) where a plan from there costs 5",
    );
    assert!(matches!(audit(&text("prefer down over up")).verdict, Dropped { .. }));
    assert_eq!(audit(&text("avoid n > 20")).verdict, Untested);
}

#[test]
fn a_large_problem_is_tested_through_smaller_ones() {
    let text = |advice| {
        format!(
            "use \"hanoi\"\nproblem p: hanoi {{ Peg = [a, b, c]; discs = 14; peg = a; target = c; {advice} }}"
        )
    };
    assert!(matches!(audit(&text("avoid move(d, _, _) then move(d, _, _)")).verdict, Kept { .. }));
    let wrong = audit(&text("avoid move(_, c, _)"));
    assert!(
        matches!(&wrong.verdict, Dropped { settings, .. } if settings[0].starts_with("discs")),
        "{wrong:?}"
    );
}
