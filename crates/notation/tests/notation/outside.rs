//! What comes from outside the file: `use`, settings, JSON data and plans.

use polya_base::Sources;
use polya_model::Style;
use polya_notation::{read_data, read_plan, read_setting};

use crate::support::{check, check_with, compile, line, whole};

#[test]
fn a_space_from_another_file() {
    check(
        "use \"shared\"\nuse \"shared\"\nproblem p: counter { top = 2 box / 1 box }",
        &["cost 2"],
    );
    check("use \"shared\"\nproblem p: counter { top = 2; Name = [a, b] }", &["cost 2"]);
    check("use \"lost\"\nproblem p: counter { top = 2 }", &["<\"lost\"> cannot use `lost`"]);
    check("use \"shared\"\nproblem p: countre { }", &["<countre> …did you mean `counter`?"]);
}

#[test]
fn settings_win_over_the_file() {
    let text = "given t[1..2]: int = 0; t = [1, 2]; goal t == [1, 5]";
    for (setting, expected) in [("t[2]=5", "cost 0"), ("t={2: 5}", "no plan"), ("u=1", "<u>")] {
        let mut sources = Sources::default();
        let file = sources.add("--set", setting);
        let setting = read_setting(&sources, file).unwrap();
        check_with(&mut sources, text, &[setting], &[expected]);
    }
}

#[track_caller]
fn data(declarations: &str, json: &str, goal: &str) {
    let mut sources = Sources::default();
    let file = sources.add("data.json", json);
    let settings = read_data(&sources, file).unwrap();
    check_with(&mut sources, &format!("{declarations}\ngoal {goal}"), &settings, &["cost 0"]);
}

#[test]
fn json_forms() {
    let map = "type P; given road[P, P]: int? = None";
    let roads = "road[a, b] == 7 and road[b, a] is None";
    data(map, r#"{"P": ["a", "b"], "road": {"a": {"b": 7}}}"#, roads);
    data(map, r#"{"P": ["a", "b"], "road": {"(a, b)": 7}}"#, roads);
    data(map, r#"{"P": ["a", "b"], "road": [[null, 7], [null, null]]}"#, roads);
    data("given on[1..3, 1..3]: bool", r#"{"on": [[1, 2]]}"#, "on == {(1, 2)}");
    data("given on[1..2]: bool", r#"{"on": {"1": true, "2": false}}"#, "on == {1}");
    data(
        "given v: volume; given f: number",
        r#"{"v": "4 quart", "f": "-1/3"}"#,
        "v * f * 3 == -1 gal",
    );
    data("given speed: length / time", r#"{"speed": "60 km/h"}"#, "speed == 1 km / 1 min");
    data("type R", r#"{"R": ["2B", "007", "1/2/2024", "-x", "1 < 2"]}"#, "R[2] == \"1/2/2024\"");
}

#[test]
fn plans_in_either_spelling() {
    let text = r#"type T = [a, "b c"]
        operator go(to: T, with: set[T], n: 1..2) { }
        goal True"#;
    let mut sources = Sources::default();
    let model = compile(&mut sources, &whole(text), &[]).model.unwrap();
    let plan = "; a plan\n(GO A {a} 1)\n2. go(\"b c\", {}, 2) # why\n(og a)\n(go a)\n(go d {} 1)";
    let file = sources.add("plan", plan);
    let steps = read_plan(&model, &sources, file).into_iter().map(|(_, step)| match step {
        Ok(step) => model.show_step(&step, Style::Code),
        Err(error) => line(&sources, &error),
    });
    let expected = [
        "go(a, {a}, 1)",
        "go(\"b c\", {}, 2)",
        "<(og a)> there is no operator called `og`; the operators are go",
        "<(go a)> `go` takes 3 arguments, not 1; write `(go to with n)`",
        "<(go d {} 1)> `d` is not a value for `to`; write `(go to with n)`",
    ];
    assert_eq!(steps.collect::<Vec<_>>(), expected);
}
