//! Mistakes in the parts of a world: each is reported once, in place, with a repair. What those
//! parts mean is tested in the `world` crate.

use polya_base::{Budget, Sources};
use polya_notation::{Document, read_condition};

use crate::support::{check, compile, line};

const BASE: &str = "type Room = [hall, study]
    state at: Room = hall
    state dirty[Room]: bool = False
    state x: 0..3 = 0
    operator go(to: Room) { at = to }
    operator up(n: 1..2) { require x + n <= 3; x += n }
    goal x == 3";

#[track_caller]
fn wrong(text: &str, expected: &str) {
    check(&format!("{BASE}\n{text}"), &[expected]);
}

#[test]
fn the_keywords_are_contextual() {
    check(
        "state duration: 0..9 = 0
        given event: int
        given task: int = 2
        type Part = [body, mind, sensor, noise]
        def reward = duration * task
        event = 3
        operator tick(agent: Part) { require duration < 9; duration += event }
        goal reward == 12",
        &["cost 2"],
    );
}

#[test]
fn a_plan_counts_on_the_likeliest_outcome_or_the_assumed_one() {
    let text = "state x: 0..6 = 0
        chance hop[1..2]: 1..3 = {1: 1, 2: 5, 3: 5}
        operator f() { require x + hop[2] <= 6; x += hop[2] }
        goal x == 6";
    check(text, &["cost 3"]);
    check(&format!("{text}\nassume hop[2] = 1"), &["cost 6"]);
    check(&format!("{text}\nhop[2] = {{n: n for n in 1..3}}"), &["cost 2"]);
}

#[test]
fn weights() {
    wrong("chance c: bool = 3/2", "<3/2> a probability must be between 0 and 1");
    wrong("chance c: bool = True", "<True> a draw is set by its weights");
    wrong("chance c: Room = hall", "<hall> a draw is set by its weights");
    wrong("chance c: Room = {hall: 0}", "<{hall: 0}> no outcome is possible");
    wrong("chance c: Room = {hall: 1, study: -1}", "<{…> a weight must be 0 or more");
    wrong("chance c: Room = {hall: 1, hall: 2}", "<{…> the outcome `hall` is listed twice");
    wrong("chance c: 1..2 = {3: 1}", "<{3: 1}> this value for `c` is outside `1..2`");
    wrong("chance c: Room = {hal: 1}", "<hal> …did you mean `hall`?");
    wrong("chance c: bool = x / 3", "<x> only givens");
    wrong("chance c: int", "<c> `c` has too many outcomes");
    wrong("chance c: 1..200000", "<c> `c` has more than 100,000 outcomes");
    wrong("x = one of {1, 2}", "<{1, 2}> in braces, each alternative needs a weight");
    wrong("x = one of {1: 0, 2: 0}", "<{1: 0, 2: 0}> no outcome is possible");
    wrong("x = one of {1: 1, 7: 1}", "<7> this value for `x` is outside");
    wrong("given g: int = one of {1: 1, 2: 1}", "<one of …> `one of` only gives");
    wrong("chance slip: bool\nassume slop = True", "<slop> there is no draw…`slip`?");
    wrong("chance c: 1..2\nassume c = 3", "<3> this value for `c` is outside");
}

#[test]
fn draws_are_read_only_where_they_belong() {
    const CHANCE: &str = "chance c: bool\ndef lucky = c";
    for place in [
        "illegal lucky",
        "reward int(lucky)",
        "sensor s: bool = lucky",
        "desire d { achieved lucky }",
        "task t { keep lucky }",
        "operator f() { duration 1 + lucky }",
        "operator f() \"{lucky}\" { pass }",
        "controller k { when lucky do null }",
    ] {
        wrong(&format!("{CHANCE}\n{place}"), "<lucky> `c` is chance");
    }
    wrong("noise n: bool\nevent e() { dirty[hall if n else study] = True }", "<n> `n` is noise");
    wrong(
        "chance c: 1..2\nstate y: 0..c = 0",
        "<c> a fixed value is needed here, but `c` is drawn",
    );
    wrong("chance c: bool\noperator f() { c = True }", "<c> `c` is drawn at every step");
    wrong("chance c: bool\nexpect cost 2", "<expect cost 2> `expect` speaks of plans");
}

#[test]
fn sensors() {
    wrong("sensor drty[r]", "<drty> there is no state variable…`dirty`?");
    wrong("sensor dirty[r, s]", "<dirty> `dirty` takes 1 key");
    wrong("sensor dirty[hall]", "<hall> `hall` would stand for any key");
    wrong("sensor dirty[r] if at == r", "<if> expected `when`");
    wrong("sensor x: int = 3", "<int> a sensor of `x` has that variable's keys and domain");
    wrong("sensor x = hall", "<hall> expected a plain number");
    wrong("sensor hum: bool", "<hum> `hum` does not say what it reads");
    wrong("sensor Room: bool = True", "<Room> `Room` is already declared");
    wrong("sensor x\nsensor x", "<x> there are two sensors called `x`");
    wrong(
        "sensor hum: bool = True\nillegal hum",
        "<hum> …only a controller's `when` reads a sensor",
    );
}

#[test]
fn time() {
    wrong("operator f() { duration 2 min }", "<2 min> this time has a unit…`tick 1 min`");
    wrong("tick 1 min\noperator f() { duration 2 }", "<2> expected a quantity of `time`");
    wrong("tick 0", "<0> a step must take some time");
    wrong("tick 1\ntick 2", "<2> there are two `tick`s");
    wrong("operator f() { if x > 0 { duration 2 } }", "<2> `duration` cannot be inside");
    wrong("operator f() { duration 2; duration 3 }", "<3> an operator has one `duration`");
    wrong("operator f() { let t = 2; duration t }", "<t> `duration` cannot use `let t`");
    wrong("event e() { cost 2 }", "<e> an event has no `cost`");
    wrong("thinking 2", "<> expected `per`");
    wrong("thinking 2 per plans", "<plans> expected `plan` or `expansion`…did you mean `plan`?");
    wrong("task t { reach x == 1; deadline -1 }", "<-1> a length of time must be 0 or more");
}

#[test]
fn desires_and_tasks() {
    wrong("desire d { when x == 0 }", "<d> `d` does not say when it is achieved");
    wrong("desire d { acheived x == 0 }", "<acheived> …did you mean `achieved`?");
    wrong("desire d { achieved x }", "<x> expected a condition");
    wrong("desire d { achieved x == 1; value = 2 }", "<=> unexpected `=`");
    wrong("desire d(n: int) { achieved x == n }", "<n: int> `n` could take endlessly many values");
    wrong("task t { keep x < 1; keep x < 2 }", "<keep> `keep` is given twice");
    wrong("task t { deadline 3 }", "<t> `t` does not say what is wanted");
    wrong("operator f() { reward 5 }", "<reward> …a reward belongs to a state");
    wrong("sensr x", "<sensr> …did you mean `sensor`?");
}

#[test]
fn controllers_fit_their_bodies() {
    const AGENT: &str = "sensor at\nsensor dirty[r] when at == r\nagent a { controller k }";
    let wrong = |text: &str, expected| wrong(&format!("{AGENT}\n{text}"), expected);
    wrong("controller k { when x == 0 do up(1) }", "<x> `k` reads `x` here");
    wrong(
        "body b { senses dirty }\ncontroller k { when at == hall do null }",
        "<at> `k` reads `at`",
    );
    wrong("def home = at == hall\ncontroller k { when home do null }", "<home> `k` reads `at`");
    wrong("controller k { when dirty[hall] do null }", "<dirty[hall]> this may be None");
    wrong("controller k { when seen(at) do null }", "<seen(at)> `at` is always seen");
    wrong("body b { commands go }\ncontroller k { do up(1) }", "<k> `k` commands `up(1)`");
    wrong("controller k { do up(3) }", "<up(3)> this value for `n` is outside `1..2`");
    wrong("controller k { do go }", "<go> a command needs every argument");
    wrong("controller k { do go(at) }", "<at> only givens");
    wrong(
        "controller k { do nul }",
        "<nul> there is no command called `nul`; did you mean `null`?",
    );
    wrong("controller k { memory busy\ndo null then bussy }", "<bussy> …did you mean `busy`?");
    wrong("controller k { when at == hall go(study) }", "<go> expected `do`");
    wrong("controller kk {}", "<k> there is no controller called `k`");
    wrong("controller k {}\nbody b {}\nbody c {}", "<a> `a` does not name its body");
    wrong("controller k {}\nbody b { senses x }", "<x> there is no sensor called `x`");
    wrong(
        "controller k {}\nbody b { senses nothing; sensor at = hall }",
        "<b> `b` has its own `at`",
    );
    check(
        &format!("{BASE}\ncontroller k {{ do null; do up(1) }}"),
        &["warning <up(1)> this rule is never", "cost 2"],
    );
}

#[test]
fn minds() {
    wrong("mind m { ignore rain }", "<rain> there is no event called `rain`");
    wrong("mind m { operator upp() { x = 1 } }", "<upp> there is no operator…`up`?");
    wrong("mind m { operator up(n: 1..3) { x = n } }", "<up> this `up` has other parameters");
    wrong("mind m { operator up(n: 1..2) { duration 2 } }", "<up> a believed operator has no");
    wrong(
        "controller k {}\nmind m { holds busy: k }\nagent a { controller k; mind m }",
        "<m> `m` holds a plan in `busy`",
    );
}

#[test]
fn conditions_from_outside_are_checked_against_the_file() {
    let mut sources = Sources::default();
    let file = sources.add("a.space", &format!("problem p {{ {BASE} }}"));
    let document = Document::read(&mut sources, file, &|_, _| Err(String::new()));
    let mut with = |text: &str| {
        let file = sources.add("formula", text);
        let conditions = [read_condition(&sources, file).unwrap()];
        let checked = document.with_conditions("p", &[], &conditions, &Budget::default()).unwrap();
        let error = checked.diagnostics.first().map(|error| line(&sources, error));
        checked.model.map(|model| model.world.conditions.len()).ok_or(error)
    };
    assert_eq!(with("at == hall and x > 1"), Ok(1));
    assert!(with("at == hal").unwrap_err().unwrap().contains("did you mean `hall`?"));
}

#[test]
fn a_damaged_world_is_refused_or_printed() {
    let blocks = include_str!("../../../../docs/worlds.md").split("```text\n").skip(1);
    let (mut rng, mut sound) = (fastrand::Rng::with_seed(1), 0);
    for text in blocks.filter_map(|block| block.split("```").next()) {
        let text = if text.starts_with("space") {
            format!("{text}problem p: cleaning {{}}")
        } else {
            text.into()
        };
        let words: Vec<&str> = text.split_inclusive([' ', '\n', '(', '[', ':']).collect();
        let rounds = std::env::var("POLYA_SEEDS").map_or(400, |seeds| seeds.parse().unwrap());
        for _ in 0..rounds {
            let mut damaged = words.clone();
            let (at, other) = (rng.usize(..words.len()), words[rng.usize(..words.len())]);
            damaged[at] = if rng.bool() { "" } else { other };
            let checked = compile(&mut Sources::default(), &damaged.concat(), &[]);
            let Some(model) = checked.model else {
                assert!(
                    checked.diagnostics.iter().any(|own| own.is_error()),
                    "{}",
                    damaged.concat()
                );
                continue;
            };
            let printed = polya_notation::print(&model);
            assert!(compile(&mut Sources::default(), &printed, &[]).model.is_some(), "{printed}");
            sound += 1;
        }
    }
    assert!(sound > 20);
}
