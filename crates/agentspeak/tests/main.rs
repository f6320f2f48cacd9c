//! Whole runs, through a host that keeps everything in memory.

use std::time::Duration;

use polya_agentspeak::{Ending, Happening, Host, Outcome, Settings, run};
use polya_base::{Budget, Limit};

#[derive(Default)]
struct Memory {
    files: Vec<(String, String)>,
    output: Vec<String>,
    warnings: Vec<String>,
    trace: Vec<(&'static str, String, String)>,
}

impl Host for Memory {
    fn read(&mut self, path: &str) -> Result<Option<String>, String> {
        Ok(self.files.iter().find(|file| file.0 == path).map(|file| file.1.clone()))
    }

    fn write(&mut self, path: &str, text: &str) -> Result<(), String> {
        self.files.push((path.into(), text.into()));
        Ok(())
    }

    fn print(&mut self, _: &str, text: &str) -> Result<(), String> {
        self.output.push(text.into());
        Ok(())
    }

    fn warn(&mut self, _: &str, text: &str) {
        self.warnings.push(text.into());
    }

    fn trace(&mut self, happening: &Happening) -> Result<(), String> {
        self.trace.push((happening.what, happening.subject.clone(), happening.reason.clone()));
        Ok(())
    }
}

/// Runs the first of `files`.
fn run_with(files: &[(&str, &str)], settings: &Settings, budget: &Budget) -> (Memory, Outcome) {
    let owned = files.iter().map(|(name, text)| (name.to_string(), text.to_string()));
    let mut host = Memory { files: owned.collect(), ..Memory::default() };
    let outcome = run(files[0].0, &mut host, settings, budget);
    (host, outcome)
}

fn run_files(files: &[(&str, &str)]) -> (Memory, Outcome) {
    run_with(files, &Settings::default(), &Budget::default())
}

#[track_caller]
fn check(program: &str, expected: &[&str]) {
    let (host, outcome) = run_files(&[("a.asl", program)]);
    assert_eq!(outcome.ending, Ending::Idle, "{:?}", outcome.diagnostics);
    assert_eq!(
        (host.output, host.warnings),
        (expected.iter().map(|s| s.to_string()).collect(), vec![])
    );
}

/// The place and message of the error that refuses the files.
#[track_caller]
fn refusal(files: &[(&str, &str)]) -> String {
    let (_, outcome) = run_files(files);
    assert_eq!(outcome.ending, Ending::Refused);
    let error = outcome.diagnostics.last().unwrap();
    assert!(error.render(&outcome.sources).contains(&error.message));
    let place = outcome.sources.place(error.span);
    format!("{}:{}:{} {}", place.file, place.line, place.column, error.message)
}

/// Each program's name, its text, and what Jason 3.3 prints for it.
fn programs() -> Vec<(String, String, String)> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");
    let mut paths: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "asl"));
    paths.sort();
    let read = |path: &std::path::Path| std::fs::read_to_string(path).unwrap();
    let name = |path: &std::path::Path| path.file_name().unwrap().display().to_string();
    paths.iter().map(|path| (name(path), read(path), read(&path.with_extension("txt")))).collect()
}

#[test]
fn programs_print_what_they_print_in_jason() {
    assert!(!programs().is_empty());
    for (name, text, expected) in programs() {
        let (host, _) = run_files(&[(&name, &text)]);
        assert_eq!(host.output, expected.lines().collect::<Vec<_>>(), "{name}");
        assert_eq!(host.warnings, [""; 0], "{name}");
    }
}

#[test]
fn a_project_starts_its_agents_with_their_beliefs_and_goals() {
    let project = r#"MAS m { infrastructure: Local(pool, 2)
        agents: boss; hand parts/worker [beliefs="rate(2), tool(\"saw\")", goals="report"] #2;
        aslSourcePath: "more"; }"#;
    let worker = r#"{ include("common.asl", job) }
        +!report : rate(R) & tool(T) & job::base(B) <- .send(boss, tell, bid(B * R, T))."#;
    let (host, outcome) = run_files(&[
        ("m.mas2j", project),
        ("boss.asl", "+bid(N, T)[source(A)] <- .print(A, N, T)."),
        ("parts/worker.asl", worker),
        ("more/common.asl", "base(5)."),
    ]);
    assert_eq!((host.output, outcome.agents), (vec!["hand110saw".into(), "hand210saw".into()], 3));
}

#[test]
fn malformed_text_is_refused_with_its_place() {
    let cases = [
        ("!g.\n+!g <- .print(a)\n  .print(b).", "3:3 expected `;` or `.`, found `.print`"),
        ("+!g : a &  <- b.", "1:12 expected a term, found `<-`"),
        ("b(1, 2.\n", "1:7 expected `,` or `)`, found `.`"),
        ("b(\"open).\n", "1:3 this string has no closing `\"` on its line"),
        ("a.\n/* open", "2:1 this comment has no closing `*/`"),
        ("+!g <- if (a) { b.", "1:18 expected `;` or `}`, found `.`"),
        ("Big(1).", "1:1 `Big` cannot be a belief"),
        ("+!g <- X = \"a\" + 1.", "1:12 `+` needs numbers, and `\"a\"` is not one"),
        ("@x +a <- b.\n@x +c <- d.", "2:1 another plan already has the label `x`"),
        ("{ include(\"b.asl\") }", "1:1 there is no file `b.asl`"),
        ("{ include(\"a.asl\") }", "1:1 `a.asl` includes itself"),
        ("{ begin namespace(n) } a.", "1:1 this `begin` has no `{ end }`"),
    ];
    for (text, expected) in cases {
        assert_eq!(refusal(&[("a.asl", text)]), format!("a.asl:{expected}"));
    }
    let nested = format!("b({}1{}).", "f(".repeat(100_000), ")".repeat(100_000));
    assert!(refusal(&[("a.asl", &nested)]).contains("levels deep"));
    assert_eq!(
        refusal(&[("m.mas2j", "MAS m {\n agents: a; }")]),
        "m.mas2j:2:10 there is no file `a.asl`"
    );
}

#[test]
fn what_needs_java_is_named() {
    let cases = [
        ("m.mas2j", "MAS m { environment: my.World(1) }", "1:22 the environment `my.World`"),
        ("m.mas2j", "MAS m { agents: a agentClass Smart; }", "1:30 the agent class `Smart`"),
        ("a.asl", "!g. +!g <- my.route(1).", "1:12 the internal action `my.route`"),
        ("a.asl", "!g. +!g : not my.near.", "1:15 the internal action `my.near`"),
    ];
    for (name, text, expected) in cases {
        let expected = format!("{name}:{expected} is written in Java, which polya cannot run");
        assert_eq!(refusal(&[(name, text)]), expected);
    }
}

#[test]
fn a_failure_that_nothing_handles_is_a_warning_with_its_place() {
    let (host, outcome) =
        run_files(&[("a.asl", "!g. !h.\n+!g <- !k.\n+!k <-\n ?x(1).\n+!h <- .wait(never).")]);
    assert_eq!(host.warnings, ["+!g failed: the test ?x(1) failed, at a.asl:4"]);
    assert_eq!((outcome.ending, outcome.failures, outcome.waiting), (Ending::Idle, 1, 1));
}

#[test]
fn every_adoption_ends_in_a_drop_and_both_have_reasons() {
    let settings = Settings { trace: true, ..Settings::default() };
    let program =
        "n(2). !g. !h.\n+!g : n(N) & N > 1 <- .wait(5); .drop_desire(h).\n+!h <- .wait(9).";
    let (host, _) = run_with(&[("a.asl", program)], &settings, &Budget::default());
    let lines: Vec<_> =
        host.trace.iter().map(|(what, subject, why)| format!("{what} {subject} {why}")).collect();
    let expected = [
        "believe n(2)[source(self)] ",
        "adopt +!g by the plan at a.asl:2, as (n(2) & (2 > 1)) holds, in intention 1",
        "adopt +!h by the plan at a.asl:3, in intention 2",
        "drop +!h the agent dropped it",
        "drop +!g its plan is complete",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_seed_gives_one_run_and_waiting_takes_no_time() {
    let program = "!g. +!g <- .wait(86400000 * 59 + math.random(1000)); .date(Y, M, D); .print(Y, M, D, \" \", math.random).";
    let output = |seed| {
        let settings = Settings { seed, ..Settings::default() };
        run_with(&[("a.asl", program)], &settings, &Budget::default()).0.output
    };
    assert!(output(1)[0].starts_with("202531 0."));
    assert_eq!(output(1), output(1));
    assert_ne!(output(1), output(2));
}

#[test]
fn time_passes_while_an_agent_is_busy() {
    let program = "!spin. !stop. +!spin <- !spin. +!stop <- .wait(3); .stopMAS(0, 7).";
    let (_, outcome) = run_files(&[("a.asl", program)]);
    assert_eq!((outcome.ending, outcome.time.as_millis()), (Ending::Stopped(7), 3));
}

#[test]
fn loops_through_tail_calls_do_not_grow() {
    let budget = Budget::default().with_memory(2 << 20);
    let settings = Settings { cycles: Some(30_000), ..Settings::default() };
    let ending = |program| run_with(&[("a.asl", program)], &settings, &budget).1.ending;
    assert_eq!(ending("!a(0, _). +!a(N, R) <- if (N >= 0) { !a(N + 1, R) }."), Ending::Cycles);
    assert_eq!(ending("!a(0). +!a(N) <- !b(N + 1). +!b(N) <- !a(N)."), Ending::Cycles);
    assert_eq!(ending("!a(0). +!a(N) <- !a(N + 1); true."), Ending::Limit(Limit::Memory));
}

#[test]
fn endless_queries_meet_the_limits() {
    let ending = |program: &str, budget| {
        run_with(&[("a.asl", program)], &Settings::default(), &budget).1.ending
    };
    let (small, over) =
        (Budget::default().with_memory(1 << 20), Budget::default().with_time(Duration::ZERO));
    assert_eq!(ending("p :- p. !g. +!g : p.", small.clone()), Ending::Limit(Limit::Memory));
    assert_eq!(
        ending("!g. +!g <- .findall(X, .random(X, 0), _).", small),
        Ending::Limit(Limit::Memory)
    );
    assert_eq!(ending("!g. +!g : .random(X, 0) & X > 2.", over), Ending::Limit(Limit::Time));
    let Ending::Error(message) = ending("p :- not p. !g. +!g : p.", Budget::default()) else {
        panic!()
    };
    assert!(message.contains("without end"));
}

#[test]
fn deep_terms_and_long_lists_do_not_overflow_the_stack() {
    check(
        "wrap(0, T, T). wrap(N, T, W) :- N > 0 & wrap(N - 1, s([T]), W).
         size([], 0). size([_ | T], N) :- size(T, M) & N = M + 1.
         !g. +!g <- ?wrap(20000, z, A); ?wrap(20000, z, B); A = B; A == B; +kept(A);
         .term2string(A, S); .findall(I, .range(I, 1, 30000), L); ?size(L, N); .print(.length(S), \" \", N).",
        &["100001 30000"],
    );
    check("!g. +!g <- if (X = f(X)) { .print(cyclic) } else { .print(finite) }.", &["finite"]);
}

#[test]
fn a_saved_agent_runs_again() {
    let program = "b(1). r(X) :- b(X). !save.
        +!save <- +b(2); .save_agent(\"saved.asl\", [show]).
        +!show <- for (r(X)) { if (X > 1) { .print(big(X)) } else { .print(X) } }.";
    let (host, _) = run_files(&[("a.asl", program)]);
    check(&host.files[1].1, &["big(2)", "1"]);
}

#[test]
fn the_built_in_assertions_tell_right_from_wrong() {
    let pairs = [
        ("true(b)", "true(c)"),
        ("false(c)", "false(b & 1 < 2)"),
        ("equals([1, 2], [2, 1])", "equals([1], [1, 2])"),
        ("equals(1, 1.05, 0.1)", "equals(1, 2, 0.1)"),
        ("not_equals(a, b)", "not_equals(a, a)"),
        ("contains([a], a)", "contains([a], b)"),
        ("not_contains([a], b)", "not_contains([a], a)"),
        ("greater_than(2, 1)", "greater_than(1, 1)"),
        ("between(1, 0, 2)", "between(3, 0, 2)"),
    ];
    for (right, wrong) in pairs {
        let program = format!(
            "{{ include(\"$jasonJar/test/jason/inc/tester_agent.asl\") }} b.
             @[test] +!t <- !assert_{right}; !assert_{wrong}."
        );
        let (host, outcome) = run_files(&[("a.asl", &program)]);
        let [first, second] = &host.output[..] else {
            panic!("{:?} {:?}", host.output, host.warnings)
        };
        assert!(
            first.ends_with("in t PASSED") && second.ends_with("in t FAILED"),
            "{first}\n{second}"
        );
        assert_eq!(outcome.ending, Ending::Stopped(1));
    }
}

/// Damaged copies of the programs may be refused, fail or loop, but they never panic.
#[test]
fn damaged_programs_do_not_panic() {
    let seeds = std::env::var("POLYA_SEEDS").map_or(400, |seeds| seeds.parse().unwrap());
    let programs = programs();
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let (_, text, _) = &programs[random.usize(..programs.len())];
        // Mostly whole steps are moved, which leaves a program that runs.
        let marks: &[char] = if seed % 3 == 0 { &[' ', '(', ','] } else { &[';'] };
        let mut pieces: Vec<&str> = text.split_inclusive(marks).collect();
        for _ in 0..random.usize(1..6) {
            let (from, to) = (random.usize(1..pieces.len()), random.usize(1..pieces.len()));
            let extra = [
                ".suspend;",
                ".done;",
                ".drop_all_events;",
                ".fail_goal(_);",
                ".succeed_goal(_);",
                ".resume(_);",
                "!!main;",
            ];
            pieces.insert(
                to,
                if seed % 3 == 1 { extra[random.usize(..extra.len())] } else { pieces[from] },
            );
        }
        let text = pieces.concat();
        let settings = Settings { seed, trace: seed % 5 == 0, cycles: Some(600) };
        let budget = Budget::default().with_memory(4 << 20);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let (_, outcome) = run_with(&[("a.asl", &text)], &settings, &budget);
            outcome.diagnostics.iter().for_each(|each| drop(each.render(&outcome.sources)));
        }));
        assert!(outcome.is_ok(), "seed {seed}:\n{text}");
    }
}
