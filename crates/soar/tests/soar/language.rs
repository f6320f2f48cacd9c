//! Productions and preferences, where Soar's behaviour is easy to get wrong.

use polya_soar::Stop;

use crate::{ask, load, run};

fn matches(memory: &str, conditions: &str) -> bool {
    let rules = format!(
        "sp {{make (state <s> ^superstate nil) --> (<s> ^ready yes) {memory}}}
        sp {{test (state <s> ^ready yes) {conditions} --> (write hit)}}"
    );
    run(&mut load(&rules), 1).1.text.contains("hit")
}

#[test]
fn conditions() {
    for (memory, conditions, expected) in [
        ("(<s> ^a 1)", "(<s> ^a 1.0)", false),
        ("(<s> ^a 1)", "(<s> ^a |1|)", false),
        ("(<s> ^a 1)", "(<s> ^a >= 1.0)", true),
        ("(<s> ^a 1)", "(<s> ^a <=> 1.0)", false),
        ("(<s> ^a 4000000000000)", "(<s> ^a 4000000000000)", true),
        ("(<s> ^a b1)", "(<s> ^a |B1|)", true),
        ("(<s> ^a.c 1)", "(<s> -^a.b)", true),
        ("(<s> ^a.b 1 ^a.c 1)", "(<s> -^a.b)", false),
        ("(<s> ^a 1)", "(<s> -^a 1 2)", true),
        ("(<s> ^a.1 x)", "(<s> ^a (^1 << x y >>))", true),
        ("(<s> ^a 1 ^b 2)", "(<s> ^a {<x> < <y>} ^b <y>)", true),
        ("(<s> ^operator.name go)", "(<s> ^operator <o> +) (<o> ^name go)", true),
    ] {
        assert_eq!(matches(memory, conditions), expected, "{memory} against {conditions}");
    }
}

#[test]
fn functions() {
    for (call, expected) in [
        ("(mod -7 2)", "-1"),
        ("(div 7 2)", "3"),
        ("(+ 1 2.5)", "3.500000"),
        ("(/ 4 2)", "2.000000"),
        ("(- 3)", "-3"),
        ("(max 1 3 2)", "3"),
        ("(int |12ab|)", "12"),
        ("(capitalize-symbol (concat a 1))", "A1"),
        ("(ifeq 1 1.0 same other)", "other"),
        ("(compute-heading 0 0 5 5)", "45"),
        ("(round-off-heading 349 10)", "-10"),
        ("(compute-dice-probability 2 6 1 ge)", "0.305556"),
        ("(div 1 0)", ""),
    ] {
        let (_, record) =
            run(&mut load(&format!("sp {{f (state <s> ^superstate nil) --> (write {call})}}")), 1);
        assert_eq!(
            (&*record.text, record.warnings.is_empty()),
            (expected, !expected.is_empty()),
            "{call}"
        );
    }
}

#[test]
fn preferences() {
    for (preferences, expected) in [
        ("", "operator tie"),
        ("^operator <b> ! -", "b"),
        ("^operator <a> ! ~", "operator constraint-failure"),
        ("^operator <a> ! ^operator <b> !", "operator constraint-failure"),
        ("^operator <a> > ^operator <b> > <a>", "b"),
        ("^operator <a> > <b> ^operator <a> < <b>", "operator conflict"),
        ("^operator <a> <", "b"),
        ("^operator <a> < ^operator <b> <", "operator tie"),
        ("^operator <a> =", "operator tie"),
        ("^operator <a> = 0 ^operator <b> = 2", "b"),
        ("^operator <a> - ^operator <b> ~", "state no-change"),
    ] {
        let rule = format!(
            "sp {{p (state <s> ^superstate nil) --> (<s> ^operator <a> + <b> + {preferences}) (<a> ^name a) (<b> ^name b)}}"
        );
        assert_eq!(run(&mut load(&rule), 1).1.selections, [expected], "{preferences}");
    }
}

#[test]
fn support_and_removal() {
    let mut agent = load(
        "sp {propose (state <s> ^superstate nil -^done) --> (<s> ^operator.name go ^passing yes ^ring <a>) (<a> ^next.next <a>)}
         sp {apply (state <s> ^operator.name go) --> (<s> ^done yes ^kept 1 - ^kept 1)}
         sp {mixed (state <s> ^operator <o>) --> (<o> ^note x) (<s> ^mixed yes)}
         waitsnc --on",
    );
    let before = agent.stats();
    run(&mut agent, 3);
    let (state, after) = (ask(&mut agent, "print s1"), agent.stats());
    assert!(state.contains("^done yes") && state.contains("^kept 1"), "{state}");
    assert_eq!(after.wme_additions - after.wme_removals, before.wme_additions + 2, "{state}");
}

#[test]
fn duplicates_are_dropped_and_gp_expands() {
    let mut agent = load(
        "sp {one (state <s> ^a <x> ^b > <x>) --> (<s> ^c <x>)}
         sp {two (state <t> ^b <z>) (<t> ^a {<y> < <z>}) --> (<t> ^c <y>)}
         gp {many (state <s> ^[a b] [1 |x y| {> 2}]) --> (halt)}",
    );
    assert_eq!((agent.stats().rules, agent.duplicates_ignored()), (7, 1));
    assert!(ask(&mut agent, "print many*1").contains("^a 1"));
}

#[test]
fn a_rule_with_an_odd_name_prints_as_it_loads() {
    let printed = ask(&mut load("sp {|a b| (state <s> ^a) --> (halt)}"), "print --full --all");
    assert_eq!(ask(&mut load(&printed), "print --full --all"), printed);
}

#[test]
fn endless_impasses_stop_without_halting() {
    let mut agent = load("");
    assert_eq!((run(&mut agent, 500).0, agent.stats().decisions), (Stop::GoalDepth(100), 100));
}

#[test]
fn one_seed_gives_one_run_even_after_init() {
    let mut agent = load(
        "sp {p (state <s> ^superstate nil -^operator.name) --> (<s> ^operator <a> + =, <b> + =) (<a> ^name a) (<b> ^name b)}",
    );
    let mut with = |seed: u64| {
        ask(&mut agent, &format!("soar init; srand {seed}"));
        (run(&mut agent, 40).1.selections, ask(&mut agent, "print -d 3 -i s1"))
    };
    let (first, other, again) = (with(7), with(8), with(7));
    assert!(first == again && first != other);
}
