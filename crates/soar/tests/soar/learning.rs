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

#[test]
fn of_two_supports_in_one_wave_the_first_explains_the_element() {
    let mut agent = load(&format!(
        "chunk always\n{TOP}
         sp {{by*low (state <s> ^superstate.low 3) --> (<s> ^local yes) (write |low |)}}
         sp {{by*high (state <s> ^superstate.high 8) --> (<s> ^local yes) (write |high |)}}
         sp {{return (state <s> ^superstate <ss> ^local yes) --> (<ss> ^result yes) (interrupt)}}"
    ));
    let text = run(&mut agent, 2).1.text;
    let (first, second) = text.trim().split_once(' ').unwrap();
    let learned = ask(&mut agent, "print --full --chunks");
    assert!(learned.contains(first) && !learned.contains(second), "{text}: {learned}");
}

#[test]
fn negations_merge_only_if_their_own_variables_have_the_same_names() {
    for (name, copies) in [("x", 1), ("y", 2)] {
        let mut agent = load(&format!(
            "chunk always\n{TOP}
             sp {{check (state <s> ^superstate <ss>) (<ss> ^low -^veto <x>) --> (<s> ^clear yes)}}
             sp {{return (state <s> ^superstate <ss> ^clear yes) (<ss> -^veto <{name}>) --> (<ss> ^go yes)}}"
        ));
        run(&mut agent, 2);
        let learned = ask(&mut agent, "print --full --chunks");
        assert_eq!(learned.matches("-^veto").count(), copies, "{learned}");
    }
}

#[test]
fn a_deep_copy_that_is_returned_again_brings_its_structure() {
    let mut agent = load(
        "chunk always
         sp {top (state <s> ^superstate nil) --> (<s> ^box.size 1)}
         sp {copy (state <s> ^superstate.box <b>) --> (<s> ^copy (deep-copy <b>))}
         sp {once (state <s> ^superstate <ss> ^copy <c>) --> (<ss> ^once <c>)}
         sp {twice (state <s> ^superstate <ss> ^copy <c>) (<ss> ^once) --> (<ss> ^twice <c>)}",
    );
    run(&mut agent, 2);
    let learned = ask(&mut agent, "print --full --chunks");
    let again = learned.split("sp {").find(|chunk| chunk.contains("^twice")).unwrap();
    assert!(again.split_once("-->").unwrap().1.contains("^size 1"), "{learned}");
}
