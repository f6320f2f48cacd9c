use polya_audit::ProbeKind::{self, *};
use polya_audit::{Probes, Strength, probe};
use polya_base::{Budget, Limit};

use crate::{Fixture, jugs, mentions};

fn probes(text: &str) -> Probes {
    let Fixture { sources, model, .. } = Fixture::new(text);
    probe(&model, &sources, &Budget::default()).unwrap()
}

fn alarms(text: &str) -> Vec<ProbeKind> {
    let all = probes(text).findings.into_iter();
    all.filter(|probe| probe.strength == Strength::Suspicious).map(|probe| probe.kind).collect()
}

fn counter(more: &str) -> String {
    format!(
        "problem p {{ state n: 0..3 = 0; operator up() {{ require n < 3; n += 1 }}; goal n == 2\n{more} }}"
    )
}

#[test]
fn each_fault_raises_its_own_alarm() {
    assert_eq!(alarms(&counter("")), []);
    for (more, kind) in [
        ("operator f() { require n > 3; n = 0 }", NeverApplies),
        ("operator f() { require n == 0; n = 0 }", ChangesNothing),
        ("n = 2", GoalAtStart),
        ("n = 3; operator f() { require n == 3; n = 3 }; illegal f then f", NoPlan),
        ("given limit: int; limit = 5", GivenUnread),
        ("given limit: int = 5; operator f() \"Back from {limit}.\" { n = 0 }", GivenUnread),
        ("state seen: bool = False; operator f() { seen = True }", StateUnread),
        ("state open: bool = True; goal open", StateUnchanged),
        ("illegal n > 3", IdleRule),
        ("operator f(to: 0..1) { n = 0 }", ParameterUnused),
        ("operator f(from: 1..2) { require from > 0; n = 0 }", TwinSteps),
        (
            "state over: bool = False; operator go() { over = True; n = 1 }
             operator back() { require over; over = False; n = 0 }",
            UnguardedSwitch,
        ),
        ("def top = n == 3", DefUnused),
    ] {
        assert!(alarms(&counter(more)).contains(&kind), "{more}: {:?}", alarms(&counter(more)));
    }
}

#[test]
fn a_given_that_only_a_type_or_a_default_reads_is_read() {
    let more = "given size: int = 2; type K = 1..size; operator f(k: K) { n = k }";
    assert_eq!(alarms(&counter(more)), []);
    assert_eq!(alarms(&counter("given first: int = 1; n = first")), []);
}

#[test]
fn a_number_of_the_example_is_an_alarm_only_in_the_space() {
    let text = |in_space, in_problem| {
        format!(
            "space s {{\n given target: int; state n: 0..target = 0
               operator up() {{ require n < target; n += 1 }}\n {in_space}\n}}
             problem p: s {{ target = 7; {in_problem} }}"
        )
    };
    assert_eq!(alarms(&text("goal n == 7", "")), [BakedNumber]);
    assert_eq!(alarms(&text("", "goal n == 7")), []);
}

#[test]
fn a_source_is_only_noted_but_a_leak_is_an_alarm() {
    let source = probes(&jugs([3, 5], 1, "drain = False"));
    let noted = source.findings.iter().find(|probe| probe.kind == NearlyConserved).unwrap();
    assert_eq!(noted.strength, Strength::Informative);
    mentions(&noted.diagnostic.message, "`fill` changes the total of `amount`");
    let leak = "problem p { state a: 0..4 = 4; state b: 0..4 = 0
        operator there() { require a > 1; a -= 2; b += 1 }
        operator back() { require b > 0; a += 1; b -= 1 }
        goal b == 2 }";
    assert_eq!(alarms(leak), [NearlyConserved]);
}

#[test]
fn a_sum_for_a_goal_is_queried() {
    let text = jugs([3, 5], 4, "goal sum(amount[j] for j in Jug) == target");
    assert_eq!(alarms(&text), [SummedGoal]);
}

#[test]
fn never_is_not_said_of_what_was_not_reached() {
    let text = |far| {
        format!(
            "problem p {{ state n: int = 0; operator up() {{ require n < {far}; n += 1 }}
               operator late() {{ require n == 5000000; n = 0 }}; illegal n == 6000000; goal n == 3 }}"
        )
    };
    assert!(!probes(&text(9_000_000)).complete);
    assert_eq!(alarms(&text(9_000_000)), []);
    // Too many states for the interpreter, but not for a compiled search.
    assert!(!probes(&text(100_000)).complete);
    assert_eq!(alarms(&text(100_000)), [NeverApplies]);
}

#[test]
fn the_sample_shows_each_operator() {
    let sample = probes(&jugs([3, 5], 4, "")).sample;
    assert_eq!(sample[0], "Fill the jar. (amount of jar: 3 litre)");
    for verb in ["Pour", "Empty"] {
        assert!(sample.iter().any(|line| line.starts_with(verb)), "{sample:?}");
    }
}

#[test]
fn the_budget_is_honoured() {
    let Fixture { sources, model, .. } = Fixture::new(&counter(""));
    let spent = Budget::default().with_time(std::time::Duration::ZERO);
    assert_eq!(probe(&model, &sources, &spent).err(), Some(Limit::Time));
}
