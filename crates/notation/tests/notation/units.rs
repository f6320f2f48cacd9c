//! Quantities.

use crate::support::{check, holds};

#[test]
fn conversions_are_exact() {
    holds("", "6 m**2 == 2 m * 3 m and (2 m) ** 2 == 4 m**2 and 10 m/s**2 * 1 s == 36 km/h");
    check("goal 2 m ** 2 > 0", &["<2 m> this power could apply to the unit"]);
    holds(
        "",
        "4 quarts == 1 gallon and 1/2 litre == 500 ml and 1 KiB == 1024 B and $2 == 200 cents",
    );
    holds("", "60 km/h * 90 min == 90 km and 1 h / 1 min == 60 and (1 + 2) kg > 0");
}

#[test]
fn dimensions_must_agree() {
    check("goal 1 kg == 1 litre", &["<1 litre> expected a quantity of `mass`"]);
    check("given v: volume = 3\ngoal v > 0", &["<3> …give it a unit"]);
    check("goal 5 litre // 2 == 2", &["<2> expected a quantity of `volume`"]);
    check("goal $1 < £1", &["<£> `gbp` and `usd` have no fixed rate"]);
    check("goal 3 litrs > 0", &["<litrs> `litrs` is not a unit; did you mean `litre`?"]);
}

#[test]
fn declared_units() {
    holds("unit box; unit pallet = 12 boxes; given n: box = 2 pallets", "n == 24 box");
    holds("unit gallon = 4.54609 litre", "2 gallons > 9 litre");
    holds("unit m", "1000 ms == 1 s");
    check("unit box\ngoal 1 box == 1", &["<1> expected a quantity of `box`"]);
}

#[test]
fn a_quantity_takes_the_dimension_of_its_value() {
    holds("given a: quantity = 2 kg; given b: quantity = 3", "a * b == 6 kg");
    check("given a[1..2]: quantity = [2 kg, 3]\ngoal True", &["<3> expected a quantity of `mass`"]);
}

#[test]
fn a_users_name_wins_except_after_a_number() {
    holds("given m: int = 5", "2 * m == 10 and 2 m == 200 cm");
    check(
        "given n: int = 5\ngoal 2 n == 10",
        &["<n> `n` is not a unit; to multiply, write `2 * n`"],
    );
}

#[test]
fn costs_are_reported_in_their_unit() {
    let with = |first: &str, second: &str| {
        format!(
            "state x: 0..2 = 0; goal x == 2
            operator a() {{ require x == 0; x = 1; {first} }}
            operator b() {{ require x == 1; x = 2; {second} }}"
        )
    };
    check(&with("cost 30 min", "cost 1 hour"), &["cost 90 min"]);
    check(&with("cost 30 min", ""), &["warning <b> `b` has no `cost`", "cost 31 min"]);
    check(&with("cost 30 min", "cost 1"), &["<1> expected a quantity of `time`"]);
}
