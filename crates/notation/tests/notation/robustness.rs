//! No text makes the compiler panic, hang, or fail without saying why.

use polya_base::Sources;

use crate::manual::examples;
use crate::support::{check, compile};

fn survives(text: &str) {
    let mut sources = Sources::default();
    let compiled =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| compile(&mut sources, text, &[])));
    let checked = compiled.unwrap_or_else(|_| panic!("on this text:\n{text}"));
    let refused = checked.diagnostics.iter().any(polya_base::Diagnostic::is_error);
    assert_eq!(checked.model.is_none(), refused, "{text}");
    for diagnostic in &checked.diagnostics {
        assert!(diagnostic.render(&sources).contains("help: "), "{text}");
    }
}

#[test]
fn truncations() {
    for text in examples() {
        text.char_indices().for_each(|(end, _)| survives(&text[..end]));
    }
}

#[test]
fn mutations() {
    const EXTRA: &str = "( ) [ ] { } : ; , . .. ? = == \" é £ \\ # \n 0 -1 1/2 9e18 \
        None True () [] {} \
        (0,0) if else for in not one of then min pop quantity set list bool def type state given _";
    let mut random = fastrand::Rng::with_seed(1);
    let extra: Vec<&str> = EXTRA.split(' ').collect();
    for text in examples() {
        // Words and single marks, so that many mutants get past the parser.
        let mut pieces = Vec::new();
        for piece in text.split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
            let word = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
            pieces.extend([word, &piece[word.len()..]].into_iter().filter(|part| !part.is_empty()));
        }
        let words: Vec<usize> =
            (0..pieces.len()).filter(|&at| pieces[at].starts_with(char::is_alphanumeric)).collect();
        for _ in 0..1500 {
            let mut mutant = pieces.clone();
            for _ in 0..random.usize(1..4) {
                let (anywhere, word) =
                    (random.usize(..pieces.len()), words[random.usize(..words.len())]);
                match random.u8(..4) {
                    0 => mutant[anywhere] = "",
                    1 => mutant[anywhere] = extra[random.usize(..extra.len())],
                    2 => mutant[word] = extra[random.usize(..extra.len())],
                    _ => mutant[word] = pieces[words[random.usize(..words.len())]],
                }
            }
            survives(&mutant.concat());
        }
    }
}

#[test]
fn deep_nesting() {
    let nest = |open: &str, core: &str, close: &str, depth| {
        open.repeat(depth) + core + &close.repeat(depth)
    };
    for (open, close) in [("(", ")"), ("not ", ""), ("[", "][0]"), ("True if True else ", "")] {
        check(&format!("goal {}", nest(open, "True", close, 100)), &["cost 0"]);
        check(&format!("goal {}", nest(open, "True", close, 20_000)), &["…nested more than"]);
    }
    check(
        &format!("goal True\noperator f() {{ {} }}", nest("if True {", "", "}", 5000)),
        &["…nested more than"],
    );
    check(&format!("goal {} == [1]", nest("sorted(", "[1]", ", reverse=True)", 60)), &["cost 0"]);
    let tables = "given t[bool, bool]: (bool, bool) = (True, True); given u[bool]: bool = True";
    survives(&format!("problem p {{ {tables}\ngoal {}[0] }}", nest("t[", "True, True", "]", 60)));
    survives(&format!("problem p {{ {tables}\ngoal {} }}", nest("u == (", "zz", ")", 60)));
    let chain: String = (0..3000).map(|n| format!("def d{n} = d{}\n", n + 1)).collect();
    check(&format!("{chain}def d3000 = True\ngoal d0"), &["cost 0"]);
}

#[test]
fn huge_ranges() {
    check("state x: 0..10**15 = 1\ngoal x == 1", &["cost 0"]);
    check("type T = 1..10**15\ngoal True", &["<1..10**15> a list is too long"]);
    check("type T = 1..10000; given g[T, T, T]: int = 0\ngoal g[1, 2, 3] == 0", &["cost 0"]);
    check(
        "type T = 1..10000; state s[T, T]: bool = False\ngoal True",
        &["…more than 2,000,000 keys"],
    );
    check("goal 99999999999999999999 > 0", &["<99999999999999999999> this number does not fit"]);
}

/// Recovery that looked through the rest of the file from each line would take an hour.
#[test]
fn unclosed_brackets_on_every_line() {
    survives(&format!("problem p {{\n{}}}", "  x[\n".repeat(300_000)));
}
