//! What the commands for spaces do with a world.

use crate::{Folder, in_repository, mentions};

fn world(lines: &str) -> Folder {
    let text = format!(
        "problem p {{\nstate x: 0..2 = 0\noperator up() {{ require x < 2; x += 1 }}\n{lines}\n}}"
    );
    Folder::with(&[("w.space", &text), ("a.plan", "(up)\n(up)\n")])
}

#[test]
fn no_plan_is_promised_where_it_could_fail() {
    for (lines, reason) in [
        ("chance slip: bool = 1/9\ngoal x == 2", "`slip` is left to chance"),
        ("event fall() { x = 0 }\ngoal x == 2", "`fall` is an event"),
        ("x = one of {0: 9, 2: 1}\ngoal x == 2", "the first value of `x`"),
        ("task top { reach x == 2 }", "no `goal` to plan for"),
    ] {
        let folder = world(lines);
        for command in [
            &["solve", "w.space"][..],
            &["solve", "w.space", "--method", "soar"],
            &["validate", "w.space", "--plan", "a.plan"],
            &["check", "w.space", "--against", "w.space"],
        ] {
            mentions(&folder.json(command, "error")["message"], reason);
        }
        folder.json(&["check", "w.space"], "ok");
    }
}

#[test]
fn a_certain_world_with_a_goal_is_solved() {
    let folder = world(
        "noise error: 0..1\nsensor x = min(2, x + error)\nreward x\ngoal x == 2\nexpect cost 2",
    );
    assert_eq!(folder.json(&["solve", "w.space"], "solved")["cost"], 2);
    folder.json(&["validate", "w.space", "--plan", "a.plan"], "ok");
    mentions(&folder.json(&["check", "w.space"], "ok")["message"], "1 of 1 test passed");
    for language in ["pddl", "soar"] {
        let report = folder.json(&["export", "w.space", "--to", language, "-o", "out"], "error");
        mentions(&report["message"], "Only --to space");
    }
}

#[test]
fn check_tries_the_unlikely_too() {
    let folder = world("chance gust: bool = 1/1000\nevent lift() { if gust { x += 1 } }\nreward x");
    let report = folder.json(&["check", "w.space"], "failed");
    mentions(&report["message"], "in lift(), where gust = True, x = 2");
    assert_eq!(report["diagnostics"][0]["line"], 5);
    folder.json(&["check", "w.space", "--set", "gust=0"], "ok");
}

#[test]
fn an_exported_example_is_the_same_world() {
    let folder = Folder::with(&[]);
    for name in ["umbrella", "thermostat", "lawn", "sunrise"] {
        let path = in_repository(&format!("examples/worlds/{name}.space")).display().to_string();
        folder.json(&["export", &path, "--to", "space", "-o", "."], "ok");
        let [original, copy] =
            [path, format!("{name}.space")].map(|path| folder.json(&["check", &path], "ok"));
        assert_eq!(original["message"], copy["message"]);
        assert!(original["expanded"].as_u64().unwrap() > 4);
    }
}
