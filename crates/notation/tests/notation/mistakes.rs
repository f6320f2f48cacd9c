//! Slips and Python habits: each is reported once, in place, with a repair.

use crate::support::check;

#[track_caller]
fn slip(text: &str, expected: &[&str]) {
    check(&format!("state x: 0..3 = 0\n{text}\ngoal x == 3"), expected);
}

#[test]
fn blocks_after_a_colon() {
    const COLON: &str = "<:> expected `{`, found `:`; a block goes in braces";
    slip("operator f():\n  require x < 3\n  x += 1\n  cost 2", &[COLON]);
    slip("operator f() {\n  if x < 3:\n    x += 1\n  else:\n    x = y\n}", &[COLON, COLON, "<y>"]);
    slip("operator f() {\n  for i in 1..3: x = i\n}", &[COLON]);
    slip("def ok(a: int):\n  return a > 1\nillegal ok(x)", &["<:> expected `=`"]);
    check("space s:\n  state x: int = 0\nproblem p: s:\n  goal x == 0", &[COLON, COLON]);
}

#[test]
fn missing_and_extra_brackets() {
    slip("operator f() {\n  if x < 3 {\n    x += 1\n}", &["<{> this `{` is never closed"]);
    slip("operator f() {\n  require (x > 0\n  x = z\n}", &["<(> this `(` is never closed", "<z>"]);
    slip("type T = [a, b\nstate at: T = a", &["<[> this `[` is never closed"]);
    slip("given t[1..2]: int = {1: 1, 2: 2\nillegal t[x] > 0", &["<{> this `{` is never closed"]);
    slip("operator f() { x = 1 }\n}\noperator g() { x = 0 }", &["<operator> …a `}` too many"]);
    slip("operator f() \"Go\n{\n  x = 1\n}", &["<\"Go> …close the quotes"]);
}

#[test]
fn other_spellings() {
    slip("illegal (x, 0) + (1, 0) == (2, 0)", &["<(x, 0) + (1, 0)> tuples have no arithmetic"]);
    slip("state on: bool = true", &["<true> …did you mean `True`?"]);
    slip("illegal x > 0 && x < 2", &["<&&> …write `and`"]);
    slip("illegal x = 2", &["<=> …write `==`"]);
    slip("illegal: x == 2", &["<:> …remove the `:`"]);
    slip("operator f() { x++ }", &["<+> there is no `++`; write `+= 1`"]);
    slip("operator f() f\"Go {x}\" { x = 1 }", &["<f> …drop the `f`"]);
    slip("operator f() { while x < 3 { x += 1 } }", &["<while> there is no `while`"]);
    slip("given n: int = 0 // the limit", &["<limit> …a comment starts with `#`"]);
    slip("given n: int = 1,000", &["<,> expected the end of the statement"]);
    slip("type T = a, b\nstate at: T = a", &["<,> …as a list"]);
    slip("illegal x ^ 2 > 3", &["<x ^ 2> …write `**`"]);
    check("state x: int = 0\ngoal = x == 0", &["<goal> …without `=`"]);
}

#[test]
fn nothing_but_a_bool_is_a_condition() {
    slip("illegal x", &["<x> …`... != 0`"]);
    slip("state xs: list[bool, 1] = []\nillegal not xs", &["<xs> …`len(...) > 0`"]);
    slip("state at: [a, b]? = None\nillegal at", &["<at> …`... is not None`"]);
    slip("illegal x == 1 or 2", &["<2> expected a condition"]);
    slip("illegal x is 1", &["<1> `is` only tests for None"]);
}

#[test]
fn every_error_is_reported_and_none_cascades() {
    slip(
        "given size[Thing]: int = 1
operator f(a, b: bool) { x = 1 + }
operator g() {
  x = 1 +
    2
  let y: int = 3
  x = y + sise
}
expect legal f(True, True)",
        &["<Thing> there is no type", "<,>", "<}>", "<> expected a value", "<:>", "<sise> …`size`"],
    );
}
