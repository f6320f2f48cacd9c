//! `test` blocks, and the outline of a file.

use polya_base::{Budget, Sources};
use polya_notation::{DeclarationKind as Kind, Document};

use crate::support::{answer, check, line};

const FILE: &str = r#"
space count "Counts." {
  given top: int
  given by[1..2]: int = 1
  state x: 0..top = 0
  operator up(k: 1..2) "Add {by[k]}." { require x + by[k] <= top; x += by[k] }
  goal x == top
}
problem six: count { top = 6; by = [1, 2]; expect cost 3 }
test alone: count { top = 4; expect cost 4 }
test longer: six { top = 8; expect cost 4; expect solvable }
test entry: six { by[2] = 6 }
"#;

fn read(text: &str) -> (Sources, Document) {
    let mut sources = Sources::default();
    let file = sources.add("test.space", text);
    let document = Document::read(&mut sources, file, &|_, _| Err("no files".into()));
    (sources, document)
}

#[test]
fn a_test_starts_from_a_space_or_a_problem() {
    let (sources, document) = read(FILE);
    assert_eq!(document.problems(), ["six"]);
    assert_eq!(document.tests(), ["alone", "longer", "entry"]);
    for (name, cost, expects) in [("six", 3, 1), ("alone", 4, 1), ("longer", 4, 2), ("entry", 1, 0)]
    {
        let model = document.model(name, &[], &Budget::default()).unwrap().model.unwrap();
        assert_eq!(answer(&sources, &model), format!("cost {cost}"));
        assert_eq!((model.problem.as_str(), model.expects.len()), (name, expects));
    }
    let variant = document.variant("six", &[], &Budget::default()).unwrap();
    assert!(variant.model.unwrap().expects.is_empty());
    let lines = document.closing_braces().map(|brace| sources.place(brace.unwrap()).line);
    assert_eq!(lines, [8, 9]);
}

#[test]
fn a_test_needs_its_own_name_and_a_base() {
    for (test, expected) in [
        (
            "test t: sixx {}",
            "<sixx> there is no space or problem called `sixx`; did you mean `six`?",
        ),
        ("test t {}", "<t> this test does not name its space or problem; write `test t: six"),
    ] {
        let (sources, document) = read(&format!("{FILE}{test}"));
        let checked = document.model("t", &[], &Budget::default()).unwrap();
        assert!(line(&sources, &checked.diagnostics[0]).starts_with(expected));
    }
    check(&format!("{FILE}test six: six {{}}"), &["<six> there is another space, problem or test"]);
    check("state test: bool\ntest = True\ngoal test", &["cost 0"]);
}

#[test]
fn the_outline_has_each_declaration_and_header() {
    let (sources, document) = read(FILE);
    let outline: Vec<_> = document.outline().collect();
    let kinds: Vec<_> = outline.iter().map(|each| each.kind).collect();
    assert_eq!(kinds, [Kind::Space, Kind::Problem, Kind::Test, Kind::Test, Kind::Test]);
    assert_eq!(sources.snippet(outline[0].header.unwrap()), r#"space count "Counts.""#);
    let [top, _, _, up, goal] = &outline[0].items[..] else { panic!("five declarations") };
    assert_eq!((top.name.as_deref(), sources.snippet(top.span)), (Some("top"), "given top: int"));
    assert_eq!(sources.snippet(up.header.unwrap()), r#"operator up(k: 1..2) "Add {by[k]}.""#);
    assert!(sources.snippet(up.span).ends_with("x += by[k] }"));
    assert_eq!((goal.kind, sources.snippet(goal.span)), (Kind::Goal, "goal x == top"));
    assert_eq!(sources.snippet(outline[4].span), "test entry: six { by[2] = 6 }");
}
