//! Laying a text out changes only its white space, and nothing the second time.

use polya_base::Sources;
use polya_notation::{lay_out, print};

use crate::manual::examples;
use crate::support::compile;

fn laid_out(text: &str) -> Result<String, String> {
    let mut sources = Sources::default();
    let file = sources.add("test.space", text);
    lay_out(&sources, file).map_err(|errors| errors[0].message.clone())
}

#[track_caller]
fn becomes(text: &str, expected: &str) {
    assert_eq!(laid_out(text).unwrap(), expected);
    assert_eq!(laid_out(expected).unwrap(), expected);
}

#[test]
fn spacing() {
    for (text, expected) in [
        ("state a [ j:J ] :0 .. n-1= - 1", "state a[j: J]: 0..n - 1 = -1"),
        (
            "def f (x : T ?)=min( x [ : - 1 ] ,default = $ 5 )",
            "def f(x: T?) = min(x[:-1], default=$5)",
        ),
        ("goal{ a,b }=={ 1 :{ } }and not(x)in[y]", "goal {a, b} == {1: {}} and not (x) in [y]"),
        (
            "operator o(){cost-1;cost-=1;x . pop ( )}",
            "operator o() { cost -1; cost -= 1; x.pop() }",
        ),
        ("x=one of[5kg,a[1 : 2]]", "x = one of [5 kg, a[1:2]]"),
        (
            "x=[1/2 litre,1 /2 min,1/ 2 min,6 m** 2,2 **n]",
            "x = [1/2 litre, 1 / 2 min, 1 / 2 min, 6 m**2, 2 ** n]",
        ),
        (r##"operator o"a  #{ x+1 }"{ }"##, r##"operator o "a  #{ x+1 }" {}"##),
    ] {
        becomes(&format!("space s{{{text}}}"), &format!("space s {{ {expected} }}\n"));
    }
}

#[test]
fn lines_and_comments() {
    let text = "

   #  First.\t
space s { # Beside.

\tgiven a: int      # Lined up,
                   # and continued.
given t: int = [[1,
2], f(
# Inside.
3

)]



      operator o() {
if a
and b {
x = 1 + \\
2
}
else { pass }
# Last.
    }

}
# The end.";
    let expected = "#  First.
space s {  # Beside.
  given a: int     # Lined up,
                   # and continued.
  given t: int = [[1,
                   2], f(
                     # Inside.
                     3
                   )]

  operator o() {
    if a
      and b {
      x = 1 + \\
        2
    }
    else { pass }
    # Last.
  }
}
# The end.
";
    becomes(text, expected);
    becomes(" \n\n", "");
}

#[test]
fn bad_syntax_is_refused() {
    assert_eq!(laid_out("space s { goal (1 ").unwrap_err(), "this `(` is never closed");
}

#[test]
fn any_spacing_keeps_its_meaning() {
    const GAPS: [&str; 10] =
        ["", " ", "   ", "\t", "\u{a0}", "\n", "\n\n\n ", " \\\n", "# a { \\\n", "\n   # b\n\n"];
    let ink = |text: &str| String::from_iter(text.split_whitespace());
    // A space that is used with `by` is printed as it was written.
    let meaning = |text: &str| {
        let model = compile(&mut Sources::default(), text, &[]).model;
        model.map(|model| ink(&print(&model)))
    };
    let (mut random, mut compared) = (fastrand::Rng::with_seed(1), 0);
    for text in examples() {
        let edges = Vec::from_iter(text.match_indices(|c: char| !c.is_alphanumeric()));
        for _ in 0..150 {
            let mut places: Vec<_> = random.choose_multiple(&edges, 4);
            places.sort();
            let mut mutant = text.to_string();
            for &(at, mark) in places.into_iter().rev() {
                let end = at + usize::from(mark == " ");
                mutant.replace_range(at..end, GAPS[random.usize(..GAPS.len())]);
            }
            match laid_out(&mutant) {
                Ok(once) => {
                    assert_eq!(laid_out(&once).as_ref(), Ok(&once), "{mutant}");
                    assert_eq!(ink(&once), ink(&mutant));
                    let before = meaning(&mutant);
                    assert_eq!(meaning(&once), before, "{mutant}");
                    compared += usize::from(before.is_some());
                }
                Err(message) => assert!(!message.contains("usual layout"), "{mutant}"),
            }
        }
    }
    assert!(compared > 50, "{compared}");
}
