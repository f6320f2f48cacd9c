//! Every way to set a table, and to compare one.

use crate::support::{check, holds};

const KEYS: &str = "type K = [a, b]";

/// Holds that `settings` give a table declared as `declared` the entries `rows`, row by row.
#[track_caller]
fn sets(declared: &str, settings: &str, rows: &str) {
    for kind in ["given", "state"] {
        let text = format!("{KEYS}\n{kind} t[i: K, K]: {declared}\n{settings}");
        holds(&text, &format!("[t[x, y] for x in K for y in K] == {rows}"));
    }
}

#[test]
fn ways_to_set_a_table() {
    sets("int", "t = 7", "[7, 7, 7, 7]");
    sets("int = 0", "t[a, b] = 7; t[b][a] = 8", "[0, 7, 8, 0]");
    sets("int", "t = 1; t[b] = [2, 3]", "[1, 1, 2, 3]");
    sets("int? = None", "t = {(a, b): 7}", "[None, 7, None, None]");
    sets("int = 0", "t = {b: {a: 7}}", "[0, 0, 7, 0]");
    sets("int", "t = [[1, 2], [3, 4]]", "[1, 2, 3, 4]");
    sets("int = 0", "t = {(k, k): 5 for k in K}", "[5, 0, 0, 5]");
    sets("int = K.index(i)", "", "[0, 0, 1, 1]");
    sets("bool = True", "t = {(b, a)}", "[False, False, True, False]");
    sets("bool", "t = {a: {b}, b: {}}", "[False, True, False, False]");
    sets("int", "given u[K, K]: int = [[1, 2], [3, 4]]; t = u", "[1, 2, 3, 4]");
    sets("list[K, 2] = []", "t[a, a] = [b, a]", "[[b, a], [], [], []]");
}

#[test]
fn bad_settings() {
    let with = |text: &str| format!("{KEYS}\n{text}\ngoal True");
    check(&with("given t[K]: int\nt = {a: 1}"), &["<p> `p` does not set `t[b]`…a default"]);
    check(&with("state x: 0..3"), &["<p> `p` does not set `x`"]);
    check(&with("given t[K]: int = [1, 2, 3]"), &["<[1, 2, 3]> expected 2 values"]);
    check(&with("given t[K]: int = {a: 1, a: 2, b: 3}"), &["<2> the key `a` is given twice"]);
    check(&with("given t[K]: int = 0\nt[a] = 1; t[a] = 2"), &["<t> `t[a]` is set twice"]);
    check(&with("given t[1..2]: int = 0\nt[3] = 1"), &["<3> `3` is not in"]);
    check(&with("state x: 0..3 = 4"), &["<4> this value for `x` is outside `0..3`"]);
    check(&with("given n: int = 1/2"), &["<1/2> this value for `n` is outside"]);
    check(&with("state x: int = 0; given n: int = x"), &["<x> only givens can be used here"]);
    check(&with("given size: int = 1\nsise = 2"), &["<sise> …did you mean `size`?"]);
    check(&with("state xs: list[K] = []"), &["<list[K]> a state variable's size must be bounded"]);
}

#[test]
fn zeros_and_ones_are_not_taken_for_true_keys() {
    check("state lit[0..2]: bool = [1, 0, 1]\ngoal lit[2]", &["<[1, 0, 1]> these could be"]);
    check("state lit[0..1, 0..1]: bool = [[1, 0], [0, 1]]\ngoal True", &["…these could be"]);
    holds("given lit[0..2]: bool = [0, 1]", "lit == [True, True, False]");
}

#[test]
fn comparing_tables() {
    let table = format!("{KEYS}; state t[K]: int = [1, 2]; given u[K]: int = 1");
    holds(&table, "t == {b: 2, a: 1} and [1, 2] == t and t != u and u == 1 and not t == 1");
    check(&format!("{table}\ngoal t == {{a: 1}}"), &["<{a: 1}> the key `b` is missing"]);
    check(&format!("{table}\ngoal t != 1"), &["<t != 1> `t` is a table, so this could mean"]);
    check(&format!("{table}\ngoal t > 0"), &["<t> `t` is a table, and needs 1 key"]);
    holds(&format!("{KEYS}; state on[K]: bool = {{a}}"), "on != {} and on == {a}");
}

#[test]
fn a_tuple_stands_for_several_keys() {
    holds("given t[0..1, 0..1]: int = [[1, 2], [3, 4]]; given p: (int, int) = (1, 0)", "t[p] == 3");
}

#[test]
fn several_initial_states() {
    check("state x: 0..5 = one of [1, 2]\ngoal x == 2", &["cost 0"]);
    check("state x: 0..5 = one of [1, 9]\ngoal x == 1", &["<9> this value for `x` is outside"]);
    check(&format!("{KEYS}; state t[K]: 0..1 = one of [0, 1]\ngoal t == [0, 1]"), &["cost 0"]);
    check(&format!("{KEYS}; state t[K]: 0..1; t = one of [0, 1]\ngoal t == [0, 1]"), &["no plan"]);
    check("given n: int = one of [1, 2]\ngoal n == 1", &["<one of [1, 2]> `one of` only gives"]);
}

#[test]
fn testing_for_a_none_that_cannot_be() {
    check(
        "given road[1..2]: int = 0\ngoal road[1] is not None",
        &["warning <road[1]> `road` is never None", "cost 0"],
    );
}
