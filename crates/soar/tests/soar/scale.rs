//! Costs that must not grow, measured in counts.

use polya_base::{Budget, Limit};
use polya_soar::{Overrun, Stop};

use crate::{load, run};

const COUNTER: &str = "
    sp {start (state <s> ^superstate nil -^count) --> (<s> ^operator.name start)}
    sp {apply*start (state <s> ^operator.name start) --> (<s> ^count 0 ^label none)}
    sp {propose (state <s> ^superstate nil ^count <n>) --> (<s> ^operator <o>) (<o> ^name step ^from <n>)}
    sp {work (state <s> ^superstate.operator.from <n>) --> (<s> ^next (+ <n> 1))}
    sp {return (state <s> ^next <m> ^superstate <ss>) (<ss> ^count <n> ^label <l>)
        --> (<ss> ^count <n> - <m> ^label <l> - (concat label- <m>))}\n";

#[test]
fn matching_does_not_slow_as_chunks_pile_up() {
    let mut agent = load(&format!("{COUNTER}chunk always"));
    let mut effort = |decisions| {
        let before = agent.stats().match_effort;
        run(&mut agent, decisions);
        agent.stats().match_effort - before
    };
    let [_, early, _, late] = [100, 200, 6000, 200].map(&mut effort);
    assert!(agent.stats().chunks > 3000);
    assert!(late <= early + early / 10, "{early} then {late}");
}

#[test]
fn rules_on_absent_attributes_cost_nothing() {
    let effort = |idle: usize| {
        let rules = (0..idle)
            .map(|n| format!("sp {{idle*{n} (state <s> ^attribute-{n} <x>) --> (halt)}}\n"));
        let mut agent = load(&(rules.collect::<String>() + COUNTER));
        run(&mut agent, 200);
        agent.stats().match_effort
    };
    assert_eq!(effort(10), effort(1000));
}

#[test]
fn memory_stays_flat_without_learning() {
    let mut agent = load(COUNTER);
    for _ in 0..40 {
        run(&mut agent, 1000);
        assert!(agent.stats().records < 10_000, "{:?}", agent.stats());
    }
    assert!(crate::ask(&mut agent, "print s1").contains("^label label-19999"));
}

#[test]
fn rules_on_attributes_that_have_gone_cost_nothing() {
    let effort = |idle: usize| {
        let rules = (0..idle)
            .map(|n| format!("sp {{idle*{n} (state <s> ^attribute-{n} never) --> (halt)}}\n"));
        let made: String = (0..idle).map(|n| format!("^attribute-{n} once ")).collect();
        let once = format!("sp {{once (state <s> ^superstate nil -^count) --> (<s> {made})}}\n");
        let mut agent = load(&(rules.collect::<String>() + &once + COUNTER));
        run(&mut agent, 1000);
        let before = agent.stats().match_effort;
        run(&mut agent, 200);
        agent.stats().match_effort - before
    };
    assert!(effort(300) <= effort(1) * 11 / 10);
}

/// Runs `rule` in 8 MB, after one wave has made 2,000 values of `^a` and the next as many of `^b`.
fn explode(rule: &str) -> polya_soar::Stats {
    let values: String = (0..2000).map(|n| format!("{n} ")).collect();
    let mut agent = load(&format!(
        "sp {{first (state <s> ^superstate nil) --> (<s> ^ready yes ^a {values})}}
         sp {{second (state <s> ^ready yes) --> (<s> ^b {values})}}
         {rule}"
    ));
    agent.set_budget(Budget::default().with_memory(8 << 20));
    assert_eq!(run(&mut agent, 1).0, Stop::Overrun(Overrun::Budget(Limit::Memory)));
    agent.stats()
}

#[test]
fn a_match_that_explodes_stops_from_either_side() {
    for conditions in ["^a <x> ^b <y>", "^a <x> ^a <y>"] {
        let stats = explode(&format!("sp {{pairs (state <s> {conditions}) --> (halt)}}"));
        assert!(stats.match_effort < 500_000, "{conditions}: {stats:?}");
    }
}

#[test]
fn a_wave_that_explodes_stops_before_its_end() {
    let actions: String = (0..100).map(|n| format!("^copy-{n} <x> ")).collect();
    let stats = explode(&format!("sp {{copies (state <s> ^a <x>) --> (<s> {actions})}}"));
    assert!(stats.firings < 1500, "{stats:?}");
}

#[test]
fn a_result_that_every_substate_returns_has_one_support() {
    let note = "sp {note (state <s> ^superstate <ss>) (<ss> ^superstate nil) --> (<ss> ^seen yes)}";
    let mut agent = load(&format!("{COUNTER}{note}"));
    run(&mut agent, 20_000);
    assert!(agent.stats().records < 10_000, "{:?}", agent.stats());
    assert!(crate::ask(&mut agent, "print s1").contains("^seen yes"));
}

/// Only the first of 9,000 steps tests `^seed` and `-^veto`, yet the result must rest on both.
#[test]
fn a_long_history_is_summarised_without_losing_its_grounds() {
    let rules = "
        sp {seed (state <s> ^superstate nil -^cut seed) --> (<s> ^seed 0)}
        sp {start (state <s> ^superstate.superstate nil -^count) --> (<s> ^operator.name start)}
        sp {apply*start (state <s> ^operator.name start ^superstate <ss>) (<ss> ^seed <n> -^cut veto)
            --> (<s> ^count <n>)}
        sp {step (state <s> ^count < 9000) --> (<s> ^operator.name step)}
        sp {apply*step (state <s> ^operator.name step ^count <n>) --> (<s> ^count <n> - (+ <n> 1))}
        sp {return (state <s> ^count 9000 ^superstate <ss>) --> (<ss> ^answer 42)}
        sp {leave (state <s> ^answer 42) --> (<s> ^operator.name stay)}";
    for (cut, stays) in [("other", true), ("seed", false), ("veto", false)] {
        let mut agent = load(rules);
        for _ in 0..9 {
            run(&mut agent, 1000);
            assert!(agent.stats().records < 50_000, "{:?}", agent.stats());
        }
        run(&mut agent, 5);
        assert!(crate::ask(&mut agent, "print s1").contains("^answer 42"));
        crate::ask(&mut agent, &format!("wm add s1 ^cut {cut}"));
        run(&mut agent, 2);
        assert_eq!(crate::ask(&mut agent, "print s1").contains("^answer 42"), stays, "{cut}");
    }
}

#[test]
fn memory_stays_flat_in_a_substate_that_lasts() {
    let mut agent = load(
        "sp {start (state <s> ^superstate.superstate nil -^count) --> (<s> ^operator.name start)}
         sp {apply*start (state <s> ^operator.name start) --> (<s> ^count 0)}
         sp {step (state <s> ^count <n>) --> (<s> ^operator.name step)}
         sp {apply*step (state <s> ^operator.name step ^count <n>) --> (<s> ^count <n> - (+ <n> 1))}",
    );
    for _ in 0..60 {
        run(&mut agent, 1000);
        assert!(agent.stats().records < 70_000, "{:?}", agent.stats());
    }
}
