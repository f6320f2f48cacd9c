//! Random spaces in the manner of numeric PDDL: unbounded numbers, linear conditions and updates.

use fastrand::Rng;

const NUMBERS: [&str; 3] = ["x", "y", "z"];
const FLAGS: [&str; 2] = ["p", "q"];

fn pick<'a>(random: &mut Rng, items: &[&'a str]) -> &'a str {
    items[random.usize(..items.len())]
}

fn condition(random: &mut Rng) -> String {
    let (a, b) = (pick(random, &NUMBERS), pick(random, &NUMBERS));
    let sum = match random.u8(..12) {
        0 => return format!("{}{}", pick(random, &["", "not "]), pick(random, &FLAGS)),
        1 => return format!("({} or {})", condition(random), condition(random)),
        2 if random.bool() => format!("{a} * {b}"),
        2..=5 => format!("{a} {} {}{b}", pick(random, &["+", "-"]), pick(random, &["", "2 * "])),
        _ => a.into(),
    };
    format!(
        "{sum} {} {}",
        pick(random, &["<=", "<", ">=", ">=", ">", "==", "!="]),
        random.i8(-1..7)
    )
}

/// An update, with the requirement that keeps it within bounds.
fn update(random: &mut Rng, number: &str) -> (String, String) {
    let amount = match random.u8(..8) {
        0 => pick(random, &NUMBERS),
        1 => pick(random, &["1/2", "3/2"]),
        _ => pick(random, &["1", "1", "2", "3"]),
    };
    let (sign, value) = match random.u8(..7) {
        0 => ("", amount.into()),
        1..=2 => ("-", format!("{number} - {amount}")),
        _ => ("+", format!("{number} + {amount}")),
    };
    (format!("{number} {sign}= {amount}"), format!("require -2 <= {value} <= {}", random.u8(4..9)))
}

fn operator(random: &mut Rng, index: usize) -> String {
    let (mut lines, mut effects) = (Vec::new(), Vec::new());
    lines.extend((random.u8(..3) == 0).then(|| format!("require {}", condition(random))));
    let first = random.usize(..NUMBERS.len());
    for at in 0..random.usize(1..3) {
        let (effect, bound) = update(random, NUMBERS[(first + at) % NUMBERS.len()]);
        lines.extend((random.u8(..20) > 0).then_some(bound));
        let conditional = random.u8(..6) == 0;
        effects.push(if conditional {
            format!("if {} {{ {effect} }}", condition(random))
        } else {
            effect
        });
    }
    if random.u8(..3) == 0 {
        effects.push(format!("{} = {}", pick(random, &FLAGS), pick(random, &["True", "False"])));
    }
    lines.extend(
        random.bool().then(|| format!("cost {}", pick(random, &["0", "1", "2", "5", "1/2"]))),
    );
    format!(
        "operator act{index}() {{\n{}\ntogether {{\n{}\n}}\n}}",
        lines.join("\n"),
        effects.join("\n")
    )
}

pub fn space(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut lines =
        NUMBERS.map(|name| format!("state {name}: number = {}", random.u8(..3))).to_vec();
    lines.extend(FLAGS.map(|name| format!("state {name}: bool = False")));
    lines.extend((0..random.usize(3..7)).map(|index| operator(random, index)));
    lines.extend((0..random.u8(1..4)).map(|_| format!("goal {}", condition(random))));
    format!("problem random {{\n{}\n}}", lines.join("\n"))
}
