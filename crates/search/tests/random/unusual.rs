//! The same properties, of spaces that the generator does not write.

use crate::{Tally, machine, methods, printing, read};

fn check(body: &str) {
    let model = read(&format!("problem random {{\n{body}\n}}")).unwrap_or_else(|e| panic!("{e}"));
    for property in [machine::agree, methods::agree, printing::round_trip] {
        property(&model, &mut Tally::default());
    }
}

#[test]
fn a_default_keeps_the_unit_that_costs_are_counted_in() {
    check(
        "given wait[1..2]: time
         wait = 2 hour
         state x: 1..2 = 1
         def short() = [1 s, 2 s]
         operator idle() { cost wait[x] }
         operator go() { x = 2 }
         goal x == 2",
    );
}

#[test]
fn empty_types_and_ranges() {
    check(
        "type Nobody = []
         state seen[Nobody]: bool = False
         state who: Nobody? = None
         state queue: list[Nobody, 2] = []
         state none: list[1..3, 0] = []
         state x: 0..3 = 0
         operator pick(p: Nobody) { who = p }
         operator skip(n: 3..1) { x = n }
         operator group(g: set[Nobody]) { require x < 3; x += 1 + len(g) + len(queue + none) }
         goal x == 3 and all(seen[p] for p in Nobody)",
    );
}

#[test]
fn a_sparse_table_of_sets_with_a_default() {
    check(
        "given exits[1..300]: set[1..300] = {1, 7}
         exits = {1: {2, 3}, 2: {}, 3: {300, 2}, 7: {8}}
         state at: 1..300 = 1
         operator go(n: 0..1) { require n < len(exits[at]); at = sorted(exits[at])[n] }
         goal at == 8",
    );
}

#[test]
fn a_space_without_state_or_operators() {
    check("goal True");
    check("operator wait() { cost 0 }\ngoal False");
}

#[test]
fn wide_ranges_and_awkward_units() {
    check(
        "state far: -9000000000000000000..9000000000000000000 = 1
         state jug: 0 litre..2 gallon = 0 litre
         operator flip() { far = -far }
         operator pour(k: 1..2) { jug += [1 gallon, 3 litre][k - 1]; require jug <= 2 gallon }
         goal jug == 6 litre and far < 0",
    );
}

#[test]
fn ranges_that_leave_out_zero_or_end_in_fractions() {
    check(
        "state xs: list[0.5..2.5, 2] = []
         state low: -5..-2? = None
         operator push(n: 0.5..2.5) { require len(xs) < 2; xs.append(n + 1/3) }
         operator drop() { require len(xs) > 0; low = -2 - xs.pop() }
         operator forget() { low = None }
         goal low == -13/3 and xs == [4/3]",
    );
}

#[test]
fn names_that_hide_built_ins_keywords_and_units() {
    check(
        "type Word = [\"if\", \"None\", s]
         state word: Word = s
         state cost: 0..9 = 0
         given hour: int = 2
         def list(x: int) = x + 1
         def reversed(x: int) = x - 1
         state xs: list[0..9, 3] = [2, 1]
         operator say(w: Word, min: 1..2) {
           word = w; cost = list(min) * hour; xs.extend({min} - {1, 2})
         }
         goal word == \"None\" and cost == 6 and sorted(xs, reverse=True)[0] == reversed(3)",
    );
}
