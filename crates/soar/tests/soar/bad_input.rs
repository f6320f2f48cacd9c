//! Errors say where and why; nothing panics or hangs.

use std::path::Path;

use polya_base::{Budget, Limit};
use polya_soar::{Agent, Host, Length, Overrun, Stop};

use crate::{Record, load, run};

#[test]
fn errors_have_a_line_and_a_cause() {
    let deep = format!(
        "sp {{r (state <s> ^a b) --> (<s> ^a {}1{})}}",
        "(+ ".repeat(5000),
        ")".repeat(5000)
    );
    for (commands, line, cause) in [
        ("\nsp {r (state <s> ^a b)\n --> (halt)", 2, "never closed"),
        ("sp {r (state <s> ^a |b) --> (halt)}", 1, "a `|` inside it"),
        ("sp {r (state <s> ^a b)\n (<s> a b) --> (halt)}", 2, "expected `^` or `)`, found `a`"),
        ("sp {r (state <s> ^a b) -->\n\n(<t> ^a b)}", 3, "`<t>` is neither bound"),
        ("sp {r (state <s> ^a b) --> (<s> ^a (mod 1))}", 1, "`mod` takes 2 arguments, not 1"),
        ("sp {r (state <s> ^a b -^c > <x>) --> (halt)}", 1, "`<x>` is compared with"),
        ("sp {r (state <s> ^a 99999999999999999999) --> (halt)}", 1, "64 bits"),
        ("echo fine\nchunk alwyas", 2, "did you mean `always`?"),
        ("epmem --set learning perhaps", 1, "expected a value"),
        ("smem --add {\n(<x> ^a)}", 2, "expected a value"),
        ("svs --enable", 1, "SVS"),
        ("soar max-gp 3\ngp {r (state <s> ^[a b] [c d]) --> (halt)}", 2, "more than 3 rules"),
        (&deep, 1, "nested more than"),
    ] {
        let error = load("").execute(commands, &mut ()).unwrap_err();
        let first = &error.diagnostics[0];
        assert!(
            first.message.contains(cause) && error.sources.place(first.span).line == line,
            "{error}"
        );
    }
}

#[test]
fn a_bad_rule_does_not_hide_the_next() {
    let mut agent = load("");
    let error = agent
        .execute("sp {a (}\nsp {b (state <s> ^a b) --> (halt)}\nsp {c)}", &mut ())
        .unwrap_err();
    assert_eq!((error.diagnostics.len(), agent.stats().rules), (2, 1));
}

#[test]
fn a_file_cannot_source_itself() {
    struct Mirror;
    impl Host for Mirror {
        fn read(&mut self, _: &Path) -> Result<String, String> {
            Ok("source ./same.soar\nsource deeper/same.soar".into())
        }
    }
    let error = load("").execute("source same.soar", &mut Mirror).unwrap_err();
    assert!(error.to_string().contains("same.soar sources itself"), "{error}");
}

#[test]
fn runaway_agents_stop() {
    let (_, record) = run(&mut load("sp {flip (state <s> ^superstate nil -^a) --> (<s> ^a b)}"), 1);
    assert!(record.warnings[0].contains("100 waves"), "{:?}", record.warnings);
    for rules in [
        "sp {seed (state <s> ^superstate nil) --> (<s> ^n <a>)} \n sp {double (state <s> ^n <x>) --> (<s> ^n <a> <b>)}",
        "sp {seed (state <s> ^superstate nil) --> (<s> ^n 1 2 3 4 5 6 7 8 9)} \n sp {join (state <s> ^n <a> <b> <c> <d> <e> <f> <g> <h> <i> <j>) --> (<s> ^x y)}",
    ] {
        let mut agent = load(rules);
        agent.set_budget(Budget::default().with_memory(20 << 20));
        assert_eq!(run(&mut agent, 5).0, Stop::Overrun(Overrun::Budget(Limit::Memory)));
    }
}

/// Most of the mangled agents still load in part, and run in strange ways.
#[test]
fn mangled_agents_never_panic() {
    let read = |name: &str| Record::default().read(Path::new(name)).unwrap();
    let texts = [
        read("blocks-look-ahead.soar"),
        read("sums.soar") + &read("add-in-place.soar"),
        read("sums.soar") + &read("add-on-a-copy.soar"),
    ];
    let extra = [
        "<s>",
        "<o>",
        "-",
        "^operator",
        "^superstate",
        "é",
        "(deep-copy <s>)",
        "^<x>",
        "+",
        "!",
        "~",
        "<",
        ".",
        "[",
        "|",
        "\\",
        ":o-support",
        "(cmd excise -a)",
        "(cmd |soar init|)",
    ];
    for seed in 0..std::env::var("POLYA_SEEDS").map_or(400, |seeds| seeds.parse().unwrap()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut words: Vec<&str> =
            texts[seed as usize % 3].split(' ').filter(|word| !word.is_empty()).collect();
        for _ in 0..random.usize(1..12) {
            let (at, from) = (random.usize(..words.len()), random.usize(..words.len()));
            let alike = words.iter().cycle().skip(from).take(200).find(|word| {
                word[..].chars().next() == words[at].chars().next()
                    && word.ends_with(')') == words[at].ends_with(')')
            });
            words[at] = if random.u8(..4) == 0 {
                extra[random.usize(..extra.len())]
            } else {
                alike.unwrap_or(&words[at])
            };
        }
        let mut agent = Agent::new(Budget::default().with_memory(5 << 20));
        let _ = agent.execute(
            &format!("chunk {}\n{}", ["always", "never"][seed as usize % 2], words.join(" ")),
            &mut (),
        );
        agent.run(Length::Decisions(60), &mut ());
        let rules = agent.execute("print --full --all", &mut ()).unwrap();
        load("").execute(&rules, &mut ()).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}
