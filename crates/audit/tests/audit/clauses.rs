use polya_audit::{ClauseKind, clauses};
use polya_base::Budget;

use crate::Fixture;

fn listed(text: &str) -> Vec<(ClauseKind, String, bool)> {
    let Fixture { sources, model, .. } = Fixture::new(text);
    let all = clauses(&model, &Budget::default()).unwrap().into_iter();
    all.map(|clause| (clause.kind, sources.snippet(clause.span).to_owned(), clause.live)).collect()
}

#[test]
fn a_rule_under_an_option_is_live_only_with_the_option() {
    let text = |strict| {
        format!(
            "problem p {{
               given strict: bool = {strict}
               state n: 0..9 = 0
               def high(x: int) = strict and x > 4
               operator up(by: 1..2) {{ require n + by <= 9; require not high(n); n += by; if strict {{ cost 2 }} }}
               operator reset() {{ require strict and n > 0; n = 0 }}
               illegal any(strict and n == k for k in 1..2)
               illegal up then reset
               goal n == 5
               goal not strict or n > 0
             }}"
        )
    };
    use ClauseKind::*;
    let (on, off) = (listed(&text("True")), listed(&text("False")));
    let kinds: Vec<ClauseKind> = on.iter().map(|clause| clause.0).collect();
    assert_eq!(
        kinds,
        [Requirement, Requirement, Cost, Requirement, IllegalState, IllegalSequence, Goal, Goal]
    );
    assert!(on.iter().all(|clause| clause.2));
    let live: Vec<&str> =
        off.iter().filter(|clause| clause.2).map(|clause| &clause.1[..]).collect();
    assert_eq!(live, ["n + by <= 9", "n == 5"]);
}

#[test]
fn a_local_that_changes_is_not_taken_as_fixed() {
    let all = listed(
        "problem p { state n: 0..3 = 0
           operator up() { let next = 0; for k in 0..1 { require next < 3; next = n + 1 }; n = next }
           goal n == 2 }",
    );
    assert!(all.iter().all(|clause| clause.2), "{all:?}");
}
