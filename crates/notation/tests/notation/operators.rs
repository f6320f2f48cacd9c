//! Statements, costs and descriptions.

use polya_base::{Budget, Sources};
use polya_model::Interpreter;

use crate::support::{check, compile, whole};

/// Runs `body` once, and then tests `goal`.
#[track_caller]
fn run(body: &str, goal: &str, expected: &[&str]) {
    let text = format!(
        "state x: 0..9 = 1; state y: 0..9 = 2; state done: bool = False
        state xs: list[0..9, 4] = [3, 1]; state s: set[1..3] = {{1}}; state t[1..2]: int = [5, 6]
        given n: int = 1
        operator once() {{ require not done; done = True\n{body}\n}}
        goal done and {goal}"
    );
    check(&text, expected);
}

#[test]
fn statements_run_in_order() {
    run("x = y; y = x", "(x, y) == (2, 2)", &["cost 1"]);
    run("x, y = y, x", "(x, y) == (2, 1)", &["cost 1"]);
    run("together { x = y; y = x }", "(x, y) == (2, 1)", &["cost 1"]);
    run("x = 5; if x > 6 { y = 0 } elif x > 4 { y = 7 } else { pass }", "y == 7", &["cost 1"]);
    run("x = 5; if y == 2 { require x < 5 }", "True", &["no plan"]);
    run("t = [t[2], t[1]]", "t == [6, 5]", &["cost 1"]);
    run("if [3, 1].index(x) == 1 { y = 0 }", "y == 0", &["cost 1"]);
}

#[test]
fn a_let_may_start_as_none() {
    let body = "let last = None
        for i in [1, 2] { if last is not None { x = t[last] + i - last }; last = i }";
    run(body, "x == 6", &["cost 1"]);
}

#[test]
fn collections_change() {
    run("xs.append(xs.pop(0)); xs.insert(0, 7); xs.remove(1)", "xs == [7, 3]", &["cost 1"]);
    run("xs.extend(1..2); xs.sort(); xs.reverse(); xs[-1] = 0", "xs == [3, 2, 1, 0]", &["cost 1"]);
    run("s.add(3); s.discard(2); s |= {2}; s.remove(1)", "s == {2, 3}", &["cost 1"]);
    run("s.remove(2)", "True", &["fault"]);
    run("x.append(1)", "True", &["<x.append(1)> a plain number has no `append`"]);
}

#[test]
fn assignment_copies() {
    run("let old = xs; xs.clear(); x = len(old)", "x == 2 and xs == []", &["cost 1"]);
    run("let c = list(xs); c.pop()", "len(xs) == 2", &["cost 1"]);
    for body in ["let c = xs; c.clear()", "let c = xs if x > 0 else []; c.pop()"] {
        run(body, "len(xs) == 2", &["warning <c> `c` is a copy", "cost 1"]);
    }
}

#[test]
fn costs_read_the_earlier_state_and_add_up() {
    run("x = 7; cost x; let later = x; cost later", "True", &["cost 8"]);
    run("if x > 5 { cost 9 }", "True", &["cost 1"]);
    run("cost 0", "True", &["cost 0"]);
    run("cost -x", "True", &["fault <-x>"]);
}

#[test]
fn ranges_are_checked_at_the_end() {
    run("x += 20; require x <= 9", "True", &["no plan"]);
    run("x += 20; x -= 19", "x == 2", &["cost 1"]);
    run("x += 20", "True", &["fault <x…require"]);
    run("xs += [1, 1, 1]", "True", &["fault <xs"]);
}

#[test]
fn what_cannot_be_assigned() {
    run("n = 2", "True", &["<n> `n` is a given"]);
    run("z = 2; x = z", "True", &["<z> there is nothing called `z` to assign to…let z"]);
    run("let x = 2", "True", &["<x> `x` already exists"]);
    run("for i in 1..2 { i = 0 }", "True", &["<i> `i` cannot be changed"]);
    run("x == 2", "True", &["<x == 2> this does nothing"]);
    run("cost = 2", "True", &["<cost> …without `=`"]);
    run("if done { let z = 1 }; x = z", "True", &["<z> …a `let` ends with its block"]);
}

#[test]
fn a_description_reads_the_earlier_state() {
    let text = r#"state x: 0..9 = 1
        operator go() "From {x} to {to}, {{fast}}." { x += 2; let to = x }
        goal x == 3"#;
    let model = compile(&mut Sources::default(), &whole(text), &[]).model.unwrap();
    let budget = Budget::default();
    let interpreter = Interpreter::new(&model, &budget);
    let step = &interpreter.steps().unwrap()[0];
    assert_eq!(interpreter.describe(&model.initial, step), "From 1 to 3, {fast}.");
}
