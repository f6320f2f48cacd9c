//! A formula's text as words, quoted names and signs, with its brackets paired.

use std::ops::Range;

use crate::Mistake;

/// Longer signs come before those that they begin with.
const SIGNS: [&str; 10] = ["<->", "<=>", "->", "=>", "&&", "||", "!=", "==", "<=", ">="];

pub struct Token<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    /// The last token of the group that this one opens; for any other, itself.
    pub end: usize,
}

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn tokens(text: &str) -> Result<Vec<Token<'_>>, Mistake> {
    let (mut tokens, mut open) = (Vec::<Token>::new(), Vec::new());
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let mistake = |message: String| Mistake { span: start..start + 1, message };
        let length = match first {
            '"' => 2 + rest[1..].find('"').ok_or(mistake("this `\"` is never closed".into()))?,
            _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            _ => SIGNS.iter().find(|s| rest.starts_with(**s)).map_or(first.len_utf8(), |s| s.len()),
        };
        if "([{".contains(first) {
            open.push(tokens.len());
        } else if let Some(kind) = ")]}".find(first) {
            let opener = open.pop().filter(|&at| tokens[at].text == &"([{"[kind..=kind]);
            let opener = opener.ok_or_else(|| mistake(format!("this `{first}` closes nothing")))?;
            tokens[opener].end = tokens.len();
        }
        tokens.push(Token {
            text: &rest[..length],
            span: start..start + length,
            end: tokens.len(),
        });
        rest = rest[length..].trim_start();
    }
    match open.pop().map(|at| &tokens[at]) {
        Some(Token { text, span, .. }) => {
            Err(Mistake { span: span.clone(), message: format!("this `{text}` is never closed") })
        }
        None => Ok(tokens),
    }
}
