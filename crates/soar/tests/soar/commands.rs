//! The commands that inspect an agent, save it and start it again.

use std::path::Path;

use polya_soar::{Agent, shell};

use crate::{Record, ask, load, run};

/// In a substate, about to count for the first time.
fn adding() -> Agent {
    load("source add-on-a-copy.soar; run 4")
}

/// The numbers of operators depend on the order of firing, which is not promised.
fn unnumbered(text: &str) -> String {
    let mut parts = text.split('O');
    let first = parts.next().unwrap_or_default();
    parts.fold(first.into(), |all, part| all + "O" + part.trim_start_matches(char::is_numeric))
}

#[track_caller]
fn check(agent: &mut Agent, cases: &[(&str, &str)]) {
    for (command, reply) in cases {
        assert_eq!(unnumbered(&ask(agent, command)), *reply, "{command}");
    }
}

#[test]
fn print_has_many_forms() {
    check(
        &mut adding(),
        &[
            ("print <o>", "(O ^name count)"),
            ("p -d2 <so>", "(O ^name add ^pair F1 ^place 1) (F1 ^left 6 ^place 1 ^right 5)"),
            (
                "print <so> --tree --depth 2",
                "(O ^name add) (O ^pair F1) (F1 ^left 6) (F1 ^place 1) (F1 ^right 5) (O ^place 1)",
            ),
            ("varprint <o>", "(<O> ^name count)"),
            ("print --exact (* ^left 6)", "(C5 ^left 6) (F1 ^left 6)"),
            ("print (* ^left 7)", "(T1 ^left 7 ^place 3 ^right 4)"),
            ("print -e (<s> ^operator * +)", "(S3 ^operator O +)"),
            ("wmes (s1 ^type *)", "(1: S1 ^type state)"),
            ("print -ei 1", "(1: S1 ^type state)"),
            ("print --stack --operators", ": O: O (add) : O: O (count)"),
            ("print -nF sums*show", "# source file: sums.soar:31 sums*show"),
            ("stats -d", "4"),
        ],
    );
}

#[test]
fn matches_finds_the_condition_that_fails() {
    check(
        &mut adding(),
        &[
            ("matches", "O Assertions: add*apply*count [S3] I Assertions: Retractions:"),
            ("run -e; matches -r", "Retractions: add*apply*count [S3] add*propose*count [S3]"),
            ("production memory-usage 1", "19: sums*prefer*earlier"),
        ],
    );
    let mut agent = adding();
    let failing = agent.execute("matches add*return*sum", &mut ()).unwrap();
    assert!(
        failing.contains(">>>> (<copy> ^right 0)\n")
            && failing.ends_with("\n0 complete matches.\n"),
        "{failing}"
    );
    assert!(ask(&mut agent, "matches sums*finish").contains(">>>> -{(<s> ^pair <pair>)"));
    let complete = ask(&mut agent, "matches sums*propose*add --wmes");
    assert!(
        complete.contains("3 complete matches") && complete.contains("T1 ^place 3)"),
        "{complete}"
    );
}

/// `matches` has a search of its own, which must find what the matcher finds.
#[test]
fn matches_agrees_with_the_agenda() {
    let mut agent = load("source blocks-look-ahead.soar; chunk always");
    let mut found = 0;
    for step in 0..12 {
        run(&mut agent, 3);
        for (name, _) in agent.firing_counts() {
            let (rule, counted) = (
                ask(&mut agent, &format!("print {name}")),
                ask(&mut agent, &format!("matches {name}")),
            );
            let count: usize = counted.rsplit(' ').nth(2).unwrap().parse().unwrap();
            // A copy with another action has not fired, so all its matches are on the agenda.
            let conditions = &rule[rule.find('(').unwrap()..rule.find("-->").unwrap()];
            let agenda = ask(
                &mut agent,
                &format!("sp {{probe {conditions} --> (write x)}}; matches -a; excise probe"),
            );
            assert_eq!(agenda.matches("probe [").count(), count, "{name} at step {step}");
            found += count;
        }
    }
    assert!(found > 100, "{found}");
}

#[test]
fn preferences_show_their_sources_and_chances() {
    let mut agent = adding();
    let text = unnumbered(&ask(&mut agent, "preferences s1 operator --wmes"));
    for part in [
        "betters: O (add) > O (add)",
        "From sums*propose*add (",
        "F1 ^place 1)",
        "O (add) = 0.000000 (100.00%)",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
    check(
        &mut agent,
        &[(
            "preferences c5 -n",
            "Preferences for S3 ^counting: acceptables: (S3 ^counting C5) :I [level 2] From add*elaborate*copy",
        )],
    );
    let mut agent = load("source bandit.soar; inds --epsilon 0.2; run 2 -p");
    let text = ask(&mut agent, "preferences");
    assert!(
        text.contains("(left) = -1.000000 (10.00%)")
            && text.contains("(right) = 0.000000 (90.00%)"),
        "{text}"
    );
    for seed in 0..20 {
        let predicted =
            ask(&mut agent, &format!("init; inds -e 1; srand {seed}; run 2 -p; predict"));
        assert!(ask(&mut agent, "run -p; print <o>").starts_with(&format!("({predicted} ")));
    }
}

#[test]
fn rules_are_found_by_pattern() {
    check(
        &mut adding(),
        &[
            ("production find (<x> ^sum <y>)", "sums*show"),
            ("production find (-^sum)", "sums*propose*add sums*finish"),
            ("production find --rhs (* ^sum)", "add*return*sum"),
            (
                "production find -s (<s> ^operator.name <n> ^counting)",
                "add*apply*count (<s> -> <s>) (<n> -> count)",
            ),
            ("production find (<x> ^left <same> ^right <same>)", "No matches."),
            ("fc --fired 1", "3: sums*propose*add"),
        ],
    );
}

#[test]
fn runs_end_at_breakpoints_outputs_and_goals() {
    let mut agent = load("source add-on-a-copy.soar; pbreak add*return*sum");
    check(
        &mut agent,
        &[
            ("production break", "add*return*sum"),
            (
                "pbreak -c add*return*sum; pbreak add*apply*count; run",
                "Stopped: add*apply*count is about to fire, and has a breakpoint.",
            ),
            ("fc add*apply*count", "0: add*apply*count"),
            ("pbreak --clear add*apply*count; run --goal; print --stack", ": ==>S: S1"),
            ("print -e (* ^sum *)", "(F1 ^sum 11)"),
        ],
    );
    let mut agent =
        load("waitsnc on; sp {p (state <s> ^io.output-link <o> ^go) --> (<o> ^wave <w>)}");
    check(
        &mut agent,
        &[
            ("run --output; stats -d", "15"),
            ("wm add s1 ^go yes; run -o; stats -d", "Timetag: 14 16"),
        ],
    );
}

#[test]
fn a_saved_agent_is_the_same_agent() {
    let setup = "source bandit.soar; source recall.soar; chunk only; chunk singleton state |a b| any; \
        multi-attributes on 3; soar stop-phase proposal; inds -p epsilon linear; rl -s decay-mode log; run 5";
    let save = |agent: &mut Agent| {
        let mut record = Record::default();
        agent.execute("save agent a.soar", &mut record).unwrap();
        record.saved.remove(Path::new("a.soar")).unwrap()
    };
    let text = save(&mut load(setup));
    for part in [
        "chunk only\n",
        "state |a b| any\n",
        "stop-phase proposal\n",
        "decay-mode log\n",
        "smem --add {",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
    let mut copy = load("");
    let mut record = Record::default();
    copy.execute(&text, &mut record).unwrap();
    assert_eq!((save(&mut copy), record.warnings), (text, vec![]));

    let mut trained = load(&save(&mut load("source bandit.soar; run")));
    check(
        &mut trained,
        &[
            ("print --rl", "value*right 0.000000 3.000000 value*left 0.000000 -1"),
            ("rl --get learning", "on"),
        ],
    );
}

#[test]
fn a_command_goes_to_a_file() {
    let mut record = Record::default();
    let reply =
        adding().execute("ctf log echo one; trace 1; ctf -a log run 1; echo two", &mut record);
    assert_eq!((reply.unwrap(), record.trace), ("two\n".into(), vec![]));
    assert_eq!(unnumbered(&record.saved[Path::new("log")]), "one\n     5:       O: O (count)\n");
    let endless = load("alias again ctf log again").execute("again", &mut Record::default());
    assert!(endless.unwrap_err().to_string().contains("nested more than 64 deep"));
}

#[test]
fn init_leaves_nothing_behind() {
    const NAMER: &str =
        "sp {name (state <s> ^superstate nil) --> (<s> ^tag (make-constant-symbol tag))}";
    const LOOK: &str = "print -i -d 9 <s>; print --stack; print --gds; print -j; preferences -w; \
        matches -w; stats; stats -m; stats -l; fc; explain list-justifications";
    let life = |agent: &mut Agent| {
        let mut record = Record::default();
        let replies =
            agent.execute(&format!("srand 3; {LOOK}; run 30; {LOOK}"), &mut record).unwrap();
        [replies, record.trace.join("\n"), record.text, record.warnings.concat()].join("\n")
    };
    for file in ["add-in-place", "add-on-a-copy", "blocks-look-ahead"] {
        let setup = format!(
            "source {file}.soar; {NAMER}; trace 5; explain all on; explain justifications on"
        );
        let fresh = life(&mut load(&setup));
        // At a halt, in a substate, and in the middle of a phase.
        for interruption in ["run", "run 7", "run 23 -e", "run 5; wm add i2 ^junk |some junk|"] {
            let mut agent = load(&format!("{setup}; {interruption}; soar init"));
            let again = life(&mut agent);
            let difference = again.lines().zip(fresh.lines()).find(|(again, fresh)| again != fresh);
            assert!(again == fresh, "{file}, after {interruption}: {difference:?}");
        }
    }
}

#[test]
fn attributes_that_nothing_creates_get_a_warning() {
    let warnings = |rules: &str| {
        let mut record = Record::default();
        let mut agent =
            load("sp {make (state <s> ^superstate nil) --> (<s> ^colour red ^copy-of shade)}");
        agent.execute(&format!("{rules}; run 1; run 1"), &mut record).unwrap();
        record.warnings.join("\n")
    };
    assert_eq!(
        warnings("sp {r (state <s> ^color red) --> (halt)}"),
        "r tests ^color, which no rule creates; did you mean ^colour?"
    );
    assert!(warnings("sp {r (state <s> ^type state -^color) --> (<s> ^a b)}").contains("^color"));
    assert!(warnings("sp {r (state <s> ^io.inptu-link) --> (halt)}").contains("^input-link?"));
    assert!(
        warnings("sp {r (state <s> ^a1 ^a2 ^a3 ^a4 ^a5 ^a6 ^a7) --> (halt)}").contains("2 more")
    );
    assert!(warnings("sp {r (state <s> ^svs.command <c>) --> (halt)}").contains("scope"));
    for innocent in [
        "sp {r (state <s> ^io.input-link.ball.speed) --> (halt)}",
        "sp {r (state <s> ^smem.result.retrieved.weight) --> (halt)}",
        "sp {q (state <s> ^io.input-link.ball <b>) --> (<s> ^toy <b>)}; sp {r (state <s> ^toy.speed) --> (halt)}",
        "sp {q (state <s> ^io.input-link.<a> <v>) --> (<s> ^<a> <v>)}; sp {r (state <s> ^speed) --> (halt)}",
        "sp {q (state <s> ^copy-of <a>) --> (<s> ^<a> dark)}; sp {r (state <s> ^shade) --> (<s> ^a b)}",
        "sp {r :default (state <s> ^verbose) --> (halt)}",
        "sp {r (state <s> ^type state -^verbose) --> (<s> ^a b)}",
    ] {
        assert_eq!(warnings(innocent), "", "{innocent}");
    }
}

#[test]
fn nothing_is_ignored_in_silence() {
    for command in ["pwd now", "soar max-dc-time 5", "output log file"] {
        let mut record = Record::default();
        load("").execute(command, &mut record).unwrap();
        assert_eq!(record.warnings.len(), 1, "{command}");
    }
    for (command, cause) in [
        ("stats --nonsense", "expected an option"),
        ("trace 6", "0 to 5"),
        ("pr", "the start of preferences, print and production"),
        ("print sums*shwo", "did you mean sums*show?"),
        ("print (s1 name)", "a pattern is like"),
        ("svs --enable", "out of polya's scope"),
        ("load library x", "SML, which is out of polya's scope"),
        ("explain chunk 1", "`explain all on`"),
    ] {
        let error = adding().execute(command, &mut ()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn words_are_completed() {
    let mut agent = adding();
    for (line, words) in [
        ("pre", "predict preferences"),
        ("echo a; soar max-g", "max-goal-depth max-gp"),
        ("matches add*r", "add*return*sum"),
        ("production m", "matches memory-usage"),
        ("p --de", "--defaults --depth"),
        ("print o", "O2 O3 O4 O5"),
        ("chunk add-osk o", "off on"),
    ] {
        assert_eq!(shell::complete(&mut agent, line, &mut ()).1.join(" "), words, "{line}");
    }
}

/// Every command and alias, with arguments drawn from its own completions, at every stage of a run.
#[test]
fn every_command_has_help_and_none_panics() {
    const ODD: [&str; 9] = ["0", "1", "3", "s1", "*", "(*", "^é", "*)", "-"];
    let (mut agent, mut random) = (adding(), fastrand::Rng::with_seed(1));
    let commands = shell::complete(&mut agent, "", &mut ()).1;
    for command in &commands {
        assert!(ask(&mut agent, &format!("help {command}")).len() > 20, "{command}");
    }
    for round in 0..4000 {
        if round % 20 == 0 {
            agent = load("source add-on-a-copy.soar; chunk always; explain all on");
            // Some of the commands would make it run for ever.
            agent
                .execute(
                    "sp {end (state <s> ^superstate.superstate.superstate) --> (halt)}",
                    &mut (),
                )
                .unwrap();
            agent.execute(&format!("trace 5; run -e {}", random.u8(..90)), &mut ()).unwrap();
        }
        let mut line = random.choice(&commands).unwrap().clone();
        for _ in 0..random.u8(..4) {
            line.push(' ');
            let words = shell::complete(&mut agent, &line, &mut ()).1;
            line += random
                .choice(&words)
                .filter(|_| random.u8(..4) > 0)
                .map_or(ODD[random.usize(..9)], |word| word);
        }
        agent.set_budget(
            polya_base::Budget::default().with_time(std::time::Duration::from_millis(100)),
        );
        let _ = shell::enter(&mut agent, None, &line, &mut Record::default());
    }
}
