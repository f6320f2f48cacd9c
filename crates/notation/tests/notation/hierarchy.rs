//! `by`: what is refused, the problems that steps pose, and printing.

use polya_base::{Budget, Sources};
use polya_model::{Interpreter, Model};
use polya_notation::{Document, Subproblem, print};

use crate::support::{answer, check, compile};

const LOWER: &str = "space lift {
  type Floor
  type Speed = [slow, fast]
  given height[Floor]: length
  given to: Floor
  given speed: Speed = slow
  state at: Floor
  operator go(f: Floor) { cost abs(height[f] - height[at]) / (2 if speed == fast else 1); at = f }
  goal at == to
}";

fn with(body: &str) -> String {
    format!(
        "{LOWER}\nproblem p {{
          type Room = [hall, attic]
          given up[Room]: length = [0, 600 cm]
          given rows[1..2, Room]: length = {{1: [0, 1 m], 2: [0, 4 m]}}
          state room: Room = hall
          operator visit(r: Room) {{ {body}; room = r }}
          goal room == attic
        }}"
    )
}

fn by(settings: &str) -> String {
    with(&format!("by lift {{ {settings} }}"))
}

/// The key and the answer of each step's sub-problem, at the start.
fn posed(text: &str) -> (Model, Vec<(String, String)>) {
    let (mut sources, budget) = (Sources::default(), Budget::default());
    let file = sources.add("test.space", text);
    let document = Document::read(&mut sources, file, &|_, _| Err("no files".into()));
    let checked = document.model("p", &[], &budget).unwrap();
    let model = checked.model.unwrap_or_else(|| panic!("{text}\n{:#?}", checked.diagnostics));
    let solve = |step| {
        let problem = Subproblem::of(&model, &model.initial, &step, &budget).unwrap().unwrap();
        let lower = document.lower_model(&problem, &budget).unwrap();
        (problem.key, answer(&sources, &lower.model.expect("it is sound")))
    };
    let all = Interpreter::new(&model, &budget).steps().unwrap().into_iter().map(solve).collect();
    (model, all)
}

#[test]
fn each_form_of_setting_is_handed_down_and_survives_printing() {
    for (settings, cost) in [
        ("Floor = Room; height = up; at = room; to = r", "cost 600 cm"),
        ("Floor = Room; height = rows[Room.index(r) + 1]; at = room; to = r", "cost 4 m"),
        ("Floor = Room; height = {k: up[k] * 2 for k in Room}; at = room; to = r", "cost 1200 cm"),
        ("Floor = Room; height = 0; height[r] = up[r]; at = room; to = r", "cost 600 cm"),
        ("Floor = Room; height = up; at = room; to = r; speed = fast", "cost 300 cm"),
        ("Floor = [a, b]; height = {a: up[room], b: up[r]}; at = a; to = b", "cost 600 cm"),
        ("Floor = 1..2; height = [up[room], up[r]]; at = 1; to = 2", "cost 600 cm"),
    ] {
        let (model, all) = posed(&by(settings));
        let metres = |text: &str| match text.strip_suffix("00 cm") {
            Some(rest) => format!("{rest} m"),
            None => text.replace("metre", "m"),
        };
        assert_eq!(metres(&all[1].1), metres(cost), "{settings}");
        assert_ne!(all[0].0, all[1].0);
        let (again, same) = posed(&print(&model));
        assert_eq!((print(&again), &same[1].0), (print(&model), &all[1].0));
    }
}

#[test]
fn equal_problems_have_one_key() {
    let (_, all) =
        posed(&by("Floor = Room; height = up; at = room; to = r if r != hall else attic"));
    assert_eq!(all[0], all[1]);
}

#[test]
fn units_of_the_two_spaces_stay_apart_in_print() {
    let text = "unit box
        space low { unit bag; given n: box; given m: bag; goal n == 1 box and m == 2 bag }
        problem p { unit bag; operator go() { by low { n = 1 box; m = 2 bag } }; goal True }";
    assert_eq!(posed(&print(&posed(text).0)).1[0].1, "cost 0");
}

#[test]
fn settings_are_held_against_the_lower_space_before_any_step() {
    for (settings, error) in [
        ("Floor = Room; height = up; at = room", "<lift> `by lift` does not set `to`"),
        (
            "Floor = Room; height = up; at = room; to = r; hieght = 1",
            "<hieght> there is no…`height`",
        ),
        ("Floor = Room; height = up; at = room; to = up[r]", "<up[r]> expected a `Floor`"),
        ("Floor = Room; height = up; at = room; to = r; speed = fsat", "<fsat> there is nothing"),
        ("Floor = Room; height = {k: 1 kg for k in Room}; at = r; to = r", "<{…`length`…`mass`"),
        (
            "Floor = 1..2; height = [0, Room.index(r)]; at = 1; to = 2",
            "<Room.index(r)> expected…`length`",
        ),
        ("Floor = Room; height = up; at = room; to = r; goal True", "<goal> expected a setting"),
    ] {
        check(&by(settings), &[error]);
    }
}

#[test]
fn misplaced_and_circular_implementations_are_refused() {
    let fine = "by lift { Floor = Room; height = up; at = room; to = r }";
    check(&with(&format!("{fine}; if True {{ {fine} }}")), &["<by lift…cannot be inside"]);
    check(&with(&format!("{fine}; {fine}")), &["<by lift…only one `by`"]);
    let uses_let = "let x = r; by lift { Floor = Room; height = up; at = room; to = x }";
    check(&with(uses_let), &["<x> a `by` reads the state before the step"]);
    check(&with(&format!("{fine}; require r != slow")), &["<slow> there is nothing called"]);
    check("operator go() { by lift }\ngoal True", &["<lift> there is no space called `lift`"]);
    let chain = |levels: usize, last: &str| {
        let space = |at| {
            let below = if at < levels { format!("by s{}", at + 1) } else { last.into() };
            format!("space s{at} {{ operator go() {{ {below} }}; goal True }}\n")
        };
        (1..=levels).map(space).collect::<String>() + "problem p: s1 {}"
    };
    check(&chain(8, "pass"), &["cost 0"]);
    check(&chain(9, "pass"), &["<s9> this hierarchy has more than 8 levels"]);
    check(&chain(3, "by s2"), &["<s2> `s2` is implemented by itself: s2 by s3 by s2"]);
    check(&chain(1, "by s1"), &["<s1> `s1` is implemented by itself"]);
}

#[test]
fn a_large_table_prints_only_its_unusual_entries() {
    let text = "problem p { state t[1..5, 1..5]: bool = {(2, 3)}; goal t[2, 3] and not t[3, 2] }";
    let printed = print(&compile(&mut Sources::default(), text, &[]).model.unwrap());
    assert!(printed.ends_with("  t = False\n  t[2, 3] = True\n}\n"), "{printed}");
    check(&printed, &["cost 0"]);
}
