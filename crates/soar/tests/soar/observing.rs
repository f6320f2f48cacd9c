//! The trace, and explanations of chunks.

use polya_soar::Agent;

use crate::{Record, ask, load};

/// The trace of `commands`, with runs of spaces made single.
fn traced(agent: &mut Agent, commands: &str) -> Vec<String> {
    let mut record = Record::default();
    agent.execute(commands, &mut record).unwrap();
    record.trace.iter().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn level_five_shows_everything_in_order() {
    let mut agent = load(
        "sp {p (state <s> ^superstate nil -^done) --> (<s> ^operator <o> +)}
        sp {a (state <s> ^operator <o>) --> (<s> ^done yes)}",
    );
    assert_eq!(
        traced(&mut agent, "trace 5 --timetags; run 4 --phase"),
        [
            "--- Input Phase ---",
            "--- END Input Phase ---",
            "--- Propose Phase ---",
            "--- Firing Productions (IE) For State At Depth 1 ---",
            "Firing p 2",
            "+ (S1 ^operator O1 +) (p)",
            "=>WM: (14: S1 ^operator O1 +)",
            "--- END Propose Phase ---",
            "--- Decision Phase ---",
            "=>WM: (15: S1 ^operator O1)",
            "1: O: O1",
            "--- END Decision Phase ---",
            "--- Application Phase ---",
            "--- Firing Productions (PE) For State At Depth 1 ---",
            "Firing a 15",
            "+ (S1 ^done yes + :O) (a)",
            "=>WM: (16: S1 ^done yes)",
            "Retracting p 2",
            "- (S1 ^operator O1 +) (p)",
            "<=WM: (14: S1 ^operator O1 +)",
            "<=WM: (15: S1 ^operator O1)",
            "Removing operator O1 from S1: the preferences no longer select it",
            "--- END Application Phase ---",
        ]
    );
}

#[test]
fn each_topic_shows_its_own_lines() {
    for (file, setup, line) in [
        ("add-on-a-copy", "pwatch add*return*sum", "Firing add*return*sum"),
        ("add-on-a-copy", "trace -w; wm watch -a -t adds * sum *", "=>WM: ("),
        (
            "add-on-a-copy",
            "run 6; trace -g; sp {r :o-support (state <s> ^pair <p>) (<p> ^left 6) --> (<p> ^left 6 -)}",
            "Removing state S",
        ),
        ("add-on-a-copy", "trace --gds-wmes", "In the GDS of S"),
        ("add-on-a-copy", "trace --backtracing", "For result ("),
        (
            "add-on-a-copy",
            "chunk always; watch --learn 1",
            "Learning new rule chunk*add*return*sum",
        ),
        ("bandit", "trace --rl", "RL update value*right 0.000000 -> 3.000000"),
        ("bandit", "trace -i", "Candidate "),
    ] {
        let lines = traced(&mut load(&format!("source {file}.soar")), &format!("{setup}; run"));
        assert!(
            !lines.is_empty() && lines.iter().all(|one| one.starts_with(line)),
            "{setup}: {lines:?}"
        );
    }
}

#[test]
fn watching_changes_nothing() {
    let end = |watching: &str| {
        let mut agent =
            load(&format!("source blocks-look-ahead.soar; chunk always; {watching}; run"));
        ask(&mut agent, "print -i -d 9 s1; print -fc; stats")
    };
    assert_eq!(end("trace 0"), end("trace 5 -AGiRbf -L 2; explain all on; stats --track"));
}

#[test]
fn tracked_cycles_add_up() {
    let mut agent = load("source add-in-place.soar; stats --track; run");
    let table = ask(&mut agent, "stats --cycle-csv");
    let firings =
        table.split(' ').skip(1).map(|row| row.rsplit(',').next().unwrap().parse::<u64>().unwrap());
    assert_eq!(firings.sum::<u64>(), agent.stats().firings);
}

#[test]
fn a_chunk_is_explained_by_its_firings() {
    let mut agent = load("source add-on-a-copy.soar; chunk always; explain all on; run; soar init");
    let text = ask(&mut agent, "explain chunk chunk*add*return*sum*t8-1");
    for part in [
        "was learned after decision 8, in S3 (operator no-change). Results: (F1 ^sum 11 + :O)",
        "F1 ^left 6) tested by i 1 (add*elaborate*copy)",
        // Soar counts the same twelve.
        "i 11 (add*apply*count) i 12 (add*return*sum) Firings",
        "(<pair> ^left (+ <left> 1) +) in add*apply*count",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
    let last = ask(&mut agent, "explain instantiation 12");
    assert!(last.contains("C5 ^left 11) made by i 11 (add*apply*count)"), "{last}");
    assert_eq!(ask(&mut agent, "explain list-chunks").matches("(c ").count(), 3);
}

#[test]
fn a_result_without_a_chunk_says_why() {
    let mut agent = load(
        "chunk always
        sp {r (state <s> ^quiescence t ^superstate <ss>) (<ss> ^superstate nil) --> (<ss> ^a b)}",
    );
    assert_eq!(
        traced(&mut agent, "trace -C; run 2"),
        ["No chunk from r: its reasoning tested ^quiescence t"]
    );
    assert!(
        ask(&mut agent, "chunk stats").contains("made 1 whose reasoning tested ^quiescence t 1")
    );
    assert_eq!(ask(&mut agent, "print -j"), "# A justification supports (S1 ^a b +)");
}
