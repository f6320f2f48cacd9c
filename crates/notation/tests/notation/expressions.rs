//! Expressions mean what they do in Python, or are refused.

use crate::support::{check, holds};

#[test]
fn arithmetic_is_exact() {
    holds("", "0.1 + 0.2 == 0.3 and 1/3 * 3 == 1 and 1_000 == 1e3");
    holds("", "-7 // 2 == -4 and -7 % 3 == 2 and int(-3/2) == -1 and ceil(1/2) == 1");
    holds("", "-2 ** 2 == -4 and 2 ** 3 ** 2 == 512 and 2 ** -1 == 1/2 and 8 - 3 - 2 == 3");
    holds("", "True + True == 2 and sum(n > 1 for n in 1..3) == 2");
}

#[test]
fn ranges() {
    holds("", "1..2 + 1 == [1, 2, 3] and range(5, 0, -2) == [5, 3, 1]");
    holds("", "1.5 in 1..2 and 1.5 not in range(1, 3) and 3 not in 1..2");
    check("goal len([1..3]) == 3", &["<1..3> in brackets, this range would be a single element"]);
    check("goal len(3..1) == 0", &["warning <3..1> this range is empty…reversed(1..3)", "cost 0"]);
}

#[test]
fn lists_sets_and_tuples() {
    let xs = "given xs: list[int] = [3, 1, 2]";
    holds(xs, "xs[-1] == 2 and xs[1:] == [1, 2] and xs[::-1] == list(reversed(xs))");
    holds(xs, "sorted(xs, reverse=True) == [3, 2, 1] and xs.index(1) == 1 and xs.count(7) == 0");
    holds(xs, "[i * x for i, x in enumerate(xs, 1) if x > 1] == [3, 6]");
    holds(xs, "zip(xs, xs[1:]) == [(3, 1), (1, 2)] and (1, 2) < (1, 3)");
    holds(xs, "next(x for x in xs if x < 3) == 1 and next((x for x in xs if x > 3), None) is None");
    holds("", "{1, 2} ^ {2, 3} == {1, 3} and {1} < {1, 2} and {1, 2} - {2} | {5} == {1, 5}");
    holds("", "max([], default=4) == 4 and min(3, 2, 5) == 2 and [0] * 2 == [0, 0]");
}

#[test]
fn conditions_stop_early() {
    holds("", "(True or 1 / 0 > 0) and not 2 < 1 < 1 / 0 and any(1 / n > 0 for n in [1, 0])");
}

#[test]
fn types_are_lists_in_declared_order() {
    holds("type N = [3, 1, 2]; given s: set[N] = {1, 3}", "list(s | {2}) == N");
    holds("type A = [a, b]; type B = [b, a, c]; given s: set[B] = B", "list({a} | s) == B");
    let types = "type T = [c, a, b]; type Back = [b, a, c]; given s: set[Back] = {c, b}";
    holds(types, "T[0] == c and T.index(b) == 2 and list({b, c}) == [c, b] and list(s) == [b, c]");
    holds("type A = [a]; type B = [b]; type All = A + B", "All == [a, b]");
    holds("type Cell = [(r, c) for r in 0..1 for c in 0..2]", "len(Cell) == 6 and (1, 2) in Cell");
    check(
        "type R = 0..1; type C = 0..2; type Cell = (R, C)\ngoal len(Cell) == 6",
        &["<(R, C)> a tuple does not list…for every pair"],
    );
    check("type T = [a, b]\ngoal a < b", &["<a < b> names are not ordered…T.index(x)"]);
}

#[test]
fn names() {
    holds(
        r#"type F = ["app.log", plain, café]"#,
        r#"F[0] == "app.log" and "plain" == plain and F[2] == café"#,
    );
    holds("given goal: int = 1; state cost: int = 2; given type: int = 3", "goal + cost == type");
    holds("def max(a: int, b: int) = 0", "max(1, 2) == 0");
    check(r#"goal "on" == "on""#, &[r#"<"on"> there is nothing…no strings"#, r#"<"on">"#]);
}

#[test]
fn lines_continue_in_brackets_and_around_connectives() {
    check("goal (1 +\n 2) == 3 and\n True\n and 1 \\\r\n == 1 # done", &["cost 0"]);
}

#[test]
fn errors_show_when_evaluated() {
    check("goal 1 / 0 > 0", &["fault <1 / 0>"]);
    check("goal [1][1] > 0", &["fault <[1][1]>"]);
    check("goal max([]) > 0", &["fault <max([])>"]);
    check("given n: int? = None\ngoal n + 1 > 0", &["fault <n + 1>"]);
}

#[test]
fn recursion_is_a_least_fixpoint() {
    let graph = "type N = 1..4; given edge[N, N]: bool = {(1, 2), (2, 1), (2, 3)}
        def path(a: N, b: N) = edge[a, b] or any(edge[a, c] and path(c, b) for c in N)";
    holds(graph, "path(1, 3) and not path(1, 4) and not path(3, 1)");
    let parity =
        "def even(n: 0..5) = n == 0 or odd(n - 1)\ndef odd(n: 0..5) = n > 0 and even(n - 1)";
    holds(parity, "even(4) and not odd(4)");
    let inside = "given t[1..2]: bool = False
        def same = t == {k: never(k) for k in 1..2}
        def never(k: 1..2) = never(k)";
    holds(inside, "same");
}

#[test]
fn meaningless_recursion_is_refused() {
    check("def a = not b\ndef b = a\ngoal a", &["<b> `a` has no clear meaning"]);
    check("def f(n: 0..3) = 0 if n == 0 else 1 + f(n - 1)\ngoal f(3) == 3", &["…not a condition"]);
    check("def f(n: int) = f(n + 1)\ngoal f(0)", &["<n: int> `n` could take endlessly many"]);
    check("given a: int = b; given b: int = a\ngoal a == 0", &["<a> `a` depends on itself"]);
    check(
        "given t[1..2]: bool = False\ndef f(n: 1..2) = t == {k: f(k) for k in 1..2}\ngoal f(1)",
        &["<f(k)> a fixed value is needed here, not a recursive call"],
    );
}
