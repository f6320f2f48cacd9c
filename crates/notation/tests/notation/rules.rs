//! Goals, `illegal`, advice and tests.

use crate::support::check;

/// A triangle of towns: the direct road to `far` costs 1, and the way round costs 2.
#[track_caller]
fn trip(in_space: &str, in_problem: &str, expected: &[&str]) {
    let text = format!(
        "space roads {{
            type Town
            state at: Town
            operator go(from: Town, to: Town) {{ require at == from and from != to; at = to }}
            {in_space}
        }}
        problem trip: roads {{ Town = [home, mid, far]; at = home; goal at == far\n{in_problem}\n}}"
    );
    check(&text, expected);
}

#[test]
fn goals_and_rules_are_conjoined() {
    trip("", "", &["cost 1"]);
    trip("goal at == mid", "", &["no plan"]);
    trip("illegal at == home", "", &["no plan"]);
    trip("", "illegal at == far", &["no plan"]);
    check("state x: int = 0", &["<p> `p` has no goal"]);
}

#[test]
fn forbidden_sequences() {
    trip("", "illegal go(home, far)", &["cost 2"]);
    trip(r#"illegal go("home", "far")"#, "", &["cost 2"]);
    trip("illegal go(from, to) if Town.index(to) - Town.index(from) > 1", "", &["cost 2"]);
    trip("illegal go(a, b) then go(b, _)", "illegal go(home, far)", &["no plan"]);
    trip("illegal go(a, b) then go(b, a)", "illegal go(home, far)", &["cost 2"]);
    trip("illegal go", "", &["no plan"]);
}

#[test]
fn a_name_never_matches_everything_by_accident() {
    trip("", "illegal go(at, far)", &["<at> only givens can be used here"]);
    trip("", "illegal go(hom, far)", &[r#"<hom> `hom` would match any value…"home""#]);
    trip("", "illegal go(nowhere, far)", &["<nowhere> `nowhere` would match any value"]);
    trip("illegal go(_, mid) then go(mid, _)", "", &["<mid> `mid` would match any value"]);
    trip("illegal go(a, b) if at == a", "", &["<at> only givens"]);
}

#[test]
fn advice_forbids_nothing() {
    let advice = "avoid go(_, far); avoid at == far; prefer go(_, mid) over go(_, far); estimate 9";
    trip("", advice, &["cost 1"]);
}

#[test]
fn steps_in_tests_are_checked() {
    trip("", "expect legal go(home, mid) then go(mid, far); expect cost 1", &["cost 1"]);
    trip("", "expect legal go(home)", &["<go(home)> `go` takes 2 arguments"]);
    trip("", "expect illegal fly(home)", &["<fly(home)> there is no operator called `fly`"]);
    trip("", "expect cost 1 min", &["<1 min> expected a plain number"]);
}
