//! The long-term memories and activation. `.ci/soar_memory.py` compares them with real Soar's.

use std::time::Duration;

use polya_base::{Budget, Limit};
use polya_soar::{Agent, Overrun, Stop};

use crate::{Record, ask, load, run};

fn refusal(agent: &mut Agent, command: &str) -> String {
    agent.execute(command, &mut ()).unwrap_err().diagnostics.remove(0).message
}

/// An agent that makes `state` in its first decision, and gives `command` to a memory in its third.
fn asking(memory: &str, state: &str, command: &str) -> String {
    format!(
        "{memory} --enable; soar wait-snc on
        sp {{one (state <s> ^superstate nil -^step) --> (<s> ^operator.name one)}}
        sp {{one*apply (state <s> ^operator.name one) --> (<s> ^step 1) {state}}}
        sp {{two (state <s> ^step 1) --> (<s> ^operator.name two)}}
        sp {{two*apply (state <s> ^operator.name two ^{memory}.command <c>)
            --> (<s> ^step 1 - 2) {command}}}\n"
    )
}

fn result(commands: &str, link: &str) -> String {
    let mut agent = load(commands);
    run(&mut agent, 3);
    ask(&mut agent, &format!("print --depth 2 {link}"))
}

#[test]
fn a_cue_brings_back_the_latest_episode_that_has_it() {
    let mut agent = load("source parked.soar");
    for _ in 0..2 {
        let (stop, record) = run(&mut agent, 20);
        assert_eq!((stop, &*record.text), (Stop::Halted, "Level 4, on day 6\n"));
        assert!(ask(&mut agent, "epmem --print 2").contains("^day 2"));
        assert!(ask(&mut agent, "epmem --viz 2").contains("[label=\"weather\"]"));
        assert_eq!(ask(&mut agent, "epmem --stats qry-ret"), "6");
        assert_eq!(ask(&mut agent, "soar init; epmem --stats time"), "1");
    }
}

#[test]
fn graph_match_needs_one_identifier_to_have_all_its_features() {
    let query = "(<c> ^query.box <b>) (<b> ^size 1 ^colour red)";
    let apart = result(&asking("epmem", "(<s> ^box.size 1 ^box.colour red)", query), "R2");
    assert!(apart.contains("^graph-match 0 ^match-cardinality 2"), "{apart}");
    let whole = result(&asking("epmem", "(<s> ^box <b>) (<b> ^size 1 ^colour red)", query), "R2");
    assert!(whole.contains("^graph-match 1 ^mapping M1"), "{whole}");
}

#[test]
fn an_episodic_command_that_makes_no_sense_says_so() {
    for command in
        ["^retrieve 0", "^before 3", "^next <a> ^retrieve 1", "^query <q> ^before 2 ^after 2"]
    {
        let result = result(&asking("epmem", "", &format!("(<c> {command})")), "R2");
        assert_eq!(result, "(R2 ^status bad-cmd)", "{command}");
    }
}

#[test]
fn a_hopeless_graph_match_ends_at_once_or_at_the_time_limit() {
    let boxes = |count: usize, own: &str| -> String {
        let own = |n| if n == 0 { own } else { "" };
        (0..count).map(|n| format!("(<x> ^box <b{n}>) (<b{n}> ^size 1 {})", own(n))).collect()
    };
    let state = format!("(<s> ^shelf <x>) {}", boxes(30, ""));
    let query = format!("(<c> ^query.shelf <x>) {}", boxes(31, ""));
    assert!(result(&asking("epmem", &state, &query), "R2").contains("^graph-match 0"));

    let state = format!("(<s> ^shelf <x>) {}", boxes(30, "^lid t"));
    let mut agent =
        load(&asking("epmem", &state, &format!("(<c> ^query.shelf <x>) {}", boxes(31, "^lid t"))));
    agent.set_budget(Budget::default().with_time(Duration::from_millis(100)));
    assert_eq!(run(&mut agent, 3).0, Stop::Overrun(Overrun::Budget(Limit::Time)));
}

const PETS: &str = "smem --add {(@rex ^kind dog ^age 9 ^friend @tom) (@tom ^kind cat ^age 3)
    (@ada ^kind dog ^age 4 ^tricks sit beg)}\n";

#[test]
fn commands_find_and_remove_facts() {
    let mut agent = load(PETS);
    let ages =
        |reply: String| -> String { reply.split("^age ").skip(1).map(|it| &it[..1]).collect() };
    assert_eq!(ages(ask(&mut agent, "smem --query {(<x> ^kind dog)} 5")), "49");
    assert_eq!(ages(ask(&mut agent, "smem --query {(<x> ^age <a> -^tricks <t>)} 5")), "39");
    assert_eq!(ages(ask(&mut agent, "smem -q {(<x> ^friend @tom)}")), "9");
    assert!(refusal(&mut agent, "smem --remove {(@ada ^age ^tricks fly)}").contains("^tricks"));
    assert!(ask(&mut agent, "print @ada").contains("^age 4"));
    ask(&mut agent, "smem --remove {(@ada ^age ^tricks sit ^wings)} force; smem -r {(@rex)}");
    assert_eq!(ask(&mut agent, "print @ada"), "(@3 ^kind dog ^tricks beg [+0.000])");
    assert_eq!(ask(&mut agent, "smem --stats edges"), "4");
    assert_eq!(ask(&mut agent, "smem -q {(<x> ^friend <f>)}"), "No results for query.");
}

#[test]
fn the_order_of_many_holders_follows_their_accesses() {
    let objects: String = (1..=100).map(|n| format!("(@{n} ^kind item ^number {n})")).collect();
    let agent = asking("smem", "", "(<c> ^query.number 17)");
    let mut agent = load(&format!("{agent} smem --add {{{objects}}}"));
    run(&mut agent, 3);
    let best = ask(&mut agent, "smem --query {(<x> ^kind item)} 2");
    assert_eq!(best, "(@17 ^kind item ^number 17 [+1.000]) (@100 ^kind item ^number 100 [+0.000])");
    assert!(ask(&mut agent, "smem --history @17").ends_with("Accesses: 1; the latest at [-1]"));
}

#[test]
fn activation_spreads_from_what_is_in_working_memory() {
    let agent = asking("smem", "", "(<c> ^query.name doctor)")
        + "smem --add {(@1 ^name doctor ^near @2 (0.9) @3 (0.1)) (@2 ^job nurse) (@3 ^job porter)
            (@4 ^job baker)}";
    let mut agent = load(&agent);
    assert!(refusal(&mut agent, "smem --set spreading on").contains("base-level"));
    ask(&mut agent, "smem --set activation-mode base-level; smem --set spreading on");
    assert!(ask(&mut agent, "smem -q {(<x> ^job <j>)}").contains("baker"));
    run(&mut agent, 3);
    assert!(ask(&mut agent, "smem -q {(<x> ^job <j>)}").contains("nurse"));
    assert!(ask(&mut agent, "soar init; smem -q {(<x> ^job <j>)}").contains("baker"));
}

#[test]
fn what_follows_a_stray_parenthesis_is_dropped_with_a_warning() {
    for setting in ["on", "off"] {
        let (mut agent, mut record) =
            (load(&format!("output warnings {setting}")), Record::default());
        agent.execute("smem --add {(<x> ^a 1) ^b 2)}", &mut record).unwrap();
        assert!(record.warnings[0].contains("ignores everything from `^b 2)`"));
        assert_eq!(ask(&mut agent, "smem --stats edges"), "1");
    }
}

#[test]
fn an_element_is_forgotten_unless_rules_use_it() {
    let mut agent = load(
        "wma --set forgetting on; wma --set decay-thresh 1; wma --set activation on
        sp {start (state <s> ^superstate nil -^count) --> (<s> ^operator.name start)}
        sp {start*apply (state <s> ^operator.name start) --> (<s> ^count 0 ^used yes ^unused yes)}
        sp {derive (state <s> ^used yes) --> (<s> ^derived yes)}
        sp {step (state <s> ^count <n> ^derived yes) --> (<s> ^operator.name step)}
        sp {step*apply (state <s> ^operator.name step ^count <n>) --> (<s> ^count <n> - (+ <n> 1))}",
    );
    for _ in 0..2 {
        // Three references in cycle 1 fall below e^-1 at the age of 67, since 9 e^2 is 66.5.
        run(&mut agent, 68);
        assert!(ask(&mut agent, "print s1").contains("^unused yes"));
        run(&mut agent, 1);
        let state = ask(&mut agent, "print s1");
        assert!(!state.contains("^unused") && state.contains("^used yes"), "{state}");
        assert_eq!(ask(&mut agent, "wma --stats forgotten-wmes; soar init"), "1");
    }
    assert!(refusal(&mut agent, "wma --set decay-rate 0.3").contains("while activation is off"));
}

#[test]
fn bad_commands_are_refused() {
    let mut agent = load(PETS);
    for (command, wanted) in [
        ("smem --set learnin maybe", "expected a value"),
        ("smem --set base-decay inf", "finite"),
        ("smem --query {(<x> -^a b)}", "expected a cue"),
        ("smem --query {(<x> ^a @nobody)}", "no @nobody"),
        ("smem --remove {(@rex ^age <a>)}", "variables"),
        ("smem --add {(<x> ^a <y> (<y> ^b c))}", "`)` before"),
        ("smem --clear @rex", "too many"),
        ("smem clear", "an option"),
        ("smem --backup copy.db", "no databases"),
        ("epmem --set database file; epmem --set path life.db", "no databases"),
        ("epmem --print 1", "has 0 episodes"),
        ("epmem --set balance 2", "0 to 1"),
        ("wma --history 999", "timetag"),
    ] {
        let message = refusal(&mut agent, command);
        assert!(message.contains(wanted), "{command}: {message}");
    }
    assert_eq!(ask(&mut agent, "smem --stats nodes"), "3");
}

#[test]
fn a_link_that_has_been_broken_is_not_served() {
    let mut agent = load("source parked.soar; smem --enable; run 2");
    let links = ask(&mut agent, "print --internal e1; print --internal l1");
    let results = links.split('(').filter(|element| element.contains("^result"));
    for (timetag, _) in results.filter_map(|element| element.split_once(':')) {
        ask(&mut agent, &format!("wm remove {timetag}"));
    }
    assert_eq!(run(&mut agent, 20).0, Stop::Finished);
    assert_eq!(ask(&mut agent, "epmem --stats queries"), "0");
}

#[test]
fn a_saved_agent_has_the_settings_of_its_memories() {
    struct Saver(String);
    impl polya_soar::Host for Saver {
        fn save(&mut self, _: &std::path::Path, text: &str, _: bool) -> Result<(), String> {
            self.0 = text.into();
            Ok(())
        }
    }
    let mut agent = load(
        "epmem -s exclusions smem; epmem -s exclusions io; epmem -s trigger output; smem -e
        smem -s activation-mode base-level; smem -s spreading on; smem -s base-incremental-threshes 2
        wma -s decay-rate 0.3; wma -s activation on",
    );
    let mut saver = Saver(String::new());
    agent.execute("save agent copy.soar", &mut saver).unwrap();
    assert_eq!(ask(&mut load(&saver.0), "smem; epmem; wma"), ask(&mut agent, "smem; epmem; wma"));
}
