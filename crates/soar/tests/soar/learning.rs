//! Results, justifications and chunks.

use crate::{ask, load, run};

const TOP: &str = "sp {top (state <s> ^superstate nil) --> (<s> ^low 3 ^high 8 ^colour red)}\n";

/// The one chunk learned from `rules` duplicates `expected`.
fn learns(rules: &str, expected: &str) {
    let mut agent = load(&format!("chunk always\n{TOP}{rules}"));
    run(&mut agent, 2);
    let learned = ask(&mut agent, "print --full --chunks");
    ask(&mut agent, &format!("sp {{expected {expected}}}"));
    assert_eq!((agent.stats().chunks, agent.duplicates_ignored()), (1, 1), "{learned}");
}

#[test]
fn identities_and_constraints_carry_through_local_elements() {
    learns(
        "sp {copy (state <s> ^superstate <ss>) (<ss> ^low <l> ^high <h>) --> (<s> ^pair <p>) (<p> ^a <l> ^b <h>)}
         sp {return (state <s> ^superstate <ss> ^pair <p>) (<p> ^a <a> ^b {<b> > <a>}) (<ss> -^no) --> (<ss> ^most <b>)}",
        "(state <s> ^low <l> ^high {<h> > <l>} -^no) --> (<s> ^most <h>)",
    );
}

#[test]
fn a_tested_or_computed_value_stays_literal() {
    learns(
        "sp {copy (state <s> ^superstate <ss>) (<ss> ^low <l> ^colour <c> ^high <h>) --> (<s> ^next (+ <l> 1) ^hue <c> ^far <h>)}
         sp {return (state <s> ^superstate <ss> ^next <n> ^hue red ^far <f>) --> (<ss> ^sum (+ <n> <f>))}",
        "(state <s> ^low 3 ^colour red ^high <h>) --> (<s> ^sum (+ 4 <h>))",
    );
}

#[test]
fn a_chunk_keeps_why_an_operator_was_selected() {
    let rules = "chunk always
        sp {propose (state <s> ^superstate.low) --> (<s> ^operator <a> + <b> +) (<a> ^name a) (<b> ^name b)}
        sp {prefer (state <s> ^superstate.colour red ^operator <o> +) (<o> ^name b) --> (<s> ^operator <o> >)}
        sp {apply (state <s> ^operator.name b ^superstate <ss>) --> (<ss> ^chose b)}";
    for (setting, keeps) in [("on", true), ("off", false)] {
        let mut agent = load(&format!("{TOP}{rules}\nchunk add-osk {setting}"));
        run(&mut agent, 3);
        let learned = ask(&mut agent, "print --full --chunks");
        assert_eq!(
            (learned.contains("^chose b"), learned.contains("^colour red")),
            (true, keeps),
            "{learned}"
        );
    }
}

#[test]
fn a_justification_supports_a_result_until_its_grounds_change() {
    let mut agent = load(
        "sp {return (state <s> ^superstate <ss> ^quiescence t) (<ss> ^superstate nil -^spoiled) --> (<ss> ^result yes)}
         sp {propose (state <s> ^result yes) --> (<s> ^operator.name spoil)}
         sp {apply (state <s> ^operator.name spoil) --> (<s> ^spoiled yes)}
         chunk always",
    );
    assert_eq!(run(&mut agent, 2).1.selections, ["state no-change", "spoil"]);
    assert!(ask(&mut agent, "print s1").contains("^result yes"));
    run(&mut agent, 1);
    assert!(!ask(&mut agent, "print s1").contains("^result"));
    assert_eq!(agent.stats().chunks, 0, "testing quiescence forbids a chunk");
}

#[test]
fn a_substate_goes_when_what_it_relied_on_changes() {
    let mut agent = load(
        "sp {propose (state <s> ^superstate nil) --> (<s> ^operator.name work ^fact yes)}
         sp {propose*note (state <s> ^superstate.operator -^noted) --> (<s> ^operator.name note)}
         sp {note (state <s> ^operator.name note ^superstate.fact yes) --> (<s> ^noted yes)}
         sp {propose*spoil (state <s> ^noted yes) --> (<s> ^operator.name spoil)}
         sp {spoil (state <s> ^operator.name spoil ^superstate <ss>) --> (<ss> ^fact yes -)}",
    );
    let expected = ["work", "operator no-change", "note", "spoil", "operator no-change", "note"];
    assert_eq!(run(&mut agent, 6).1.selections, expected);
}
