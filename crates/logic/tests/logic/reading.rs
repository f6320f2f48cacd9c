//! How formulas are read.

use polya_logic::Formula;

fn read(text: &str) -> Result<Formula, String> {
    let formula = Formula::parse(text, &|atom| !atom.starts_with("does"));
    formula.map_err(|mistake| format!("{}: {}", mistake.span.start, mistake.message))
}

#[test]
fn connectives_group_as_usual() {
    for (text, shown) in [
        ("AGEF p", "AG EF p"),
        ("G F p -> F q", "A (G F p -> F q)"),
        ("A[p U q] & !E(p W X q)", "A (p U q) and not E (p W X q)"),
        ("p -> q -> r <-> p | q & r", "(p -> (q -> r)) <-> (p or (q and r))"),
        ("(Int p) → A◊(¬(Int p))", "Int p -> AF not Int p"),
        ("Bel F p", "Bel AF p"),
        ("AG true", "AG true"),
    ] {
        assert_eq!(read(text).unwrap().to_string(), shown);
    }
}

#[test]
fn expressions_are_left_whole() {
    for (text, atoms) in [
        ("AG (n > 0 and 6 / n > 2)", &["n > 0 and 6 / n > 2"][..]),
        ("EF (x + 1) * 2 == y[a, b]", &["(x + 1) * 2 == y[a, b]"]),
        ("E(at == R U any(p or q for p in P))", &["at == R", "any(p or q for p in P)"]),
        ("AG (not (a) or x not in xs -> X == 3)", &["not (a) or x not in xs", "X == 3"]),
        ("EF (does(go) and x != 1)", &["does(go)", "x != 1"]),
        ("AF F | EX R | E(A U \"a -> b\")", &["F", "R", "A", "\"a -> b\""]),
    ] {
        assert_eq!(
            read(text).unwrap().atoms().map(|atom| atom.0).collect::<Vec<_>>(),
            atoms,
            "{text}"
        );
    }
}

#[test]
fn mistakes_have_their_place() {
    for (text, message) in [
        ("", "0: the formula ends where it needs a condition"),
        ("AG (p ->)", "8: expected a condition, but found `)`"),
        ("AG (p", "3: this `(` is never closed"),
        ("(p]", "2: this `]` closes nothing"),
        ("EF \"p", "3: this `\"` is never closed"),
        ("E p U q", "4: put brackets after `A` or `E`, as in `E(p U q)`"),
    ] {
        assert_eq!(read(text).err().as_deref(), Some(message));
    }
    for deep in ["!".repeat(9999) + "p", "(".repeat(9999) + &")".repeat(9999), "p U ".repeat(9999)]
    {
        assert!(read(&deep).unwrap_err().contains("nested more than"));
    }
}
