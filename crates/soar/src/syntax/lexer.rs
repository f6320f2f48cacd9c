//! The tokens of a production.

use std::borrow::Cow;
use std::ops::Range;

use polya_base::typed::{fraction, is_comma_in_number};

use super::Fault;
use crate::symbols::{Name, Symbols, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// Punctuation, a relation or a preference.
    Sign(&'a str),
    Variable(&'a str),
    Text(Cow<'a, str>),
    Int(i64),
    Float(f64),
    Documentation(String),
    End,
}

const SIGNS: [&str; 16] =
    ["+", "-", "=", "&", "<", ">", "<>", "<=", ">=", "<<", ">>", "<=>", "-->", "@", "@+", "@-"];

fn is_constituent(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"$%&*+-/:<=>?_@".contains(&byte) || !byte.is_ascii()
}

fn count(text: &str, wanted: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| wanted(byte)).count()
}

/// Spaces that a word processor or a web page puts in.
pub fn is_wide_space(character: char) -> bool {
    !character.is_ascii() && character.is_whitespace() || "\u{200b}\u{feff}".contains(character)
}

/// What is wrong with a word that was typed as in prose, and would be an unexpected symbol.
fn slip(word: &str) -> Option<&'static str> {
    if word.is_ascii() {
        None
    } else if word.contains(['“', '”']) {
        Some("put text between bars, as in `|two words|`, and documentation in straight quotes")
    } else if word.starts_with(['–', '—', '−', '→']) {
        Some("write a minus as `-`, and the arrow as `-->`")
    } else {
        let rest = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
        rest.parse().ok().and_then(fraction).map(|_| "write a fraction as a decimal, such as `0.5`")
    }
}

fn word_length(text: &str) -> usize {
    let ends = |c: char| if c.is_ascii() { !is_constituent(c as u8) } else { is_wide_space(c) };
    text.find(ends).unwrap_or(text.len())
}

/// The length of the float that `text` starts with. A float has a point: `1e5` is text.
fn float_length(text: &str) -> Option<usize> {
    let digits = |from: usize| from + count(&text[from..], |byte| byte.is_ascii_digit());
    let sign = |at: usize| at + usize::from(text[at..].starts_with(['+', '-']));
    let point = digits(sign(0));
    text[point..].starts_with('.').then_some(())?;
    let mut end = digits(point + 1);
    (end > sign(0) + 1).then_some(())?;
    if text[end..].starts_with(['e', 'E']) && digits(sign(end + 1)) > sign(end + 1) {
        end = digits(sign(end + 1));
    }
    (word_length(&text[end..]) == 0).then_some(end)
}

/// What a run of constituent characters is; `None` if it is an integer that does not fit.
fn classify(word: &str) -> Option<Token<'_>> {
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    Some(if SIGNS.contains(&word) {
        Token::Sign(word)
    } else if word.starts_with('<') && word.ends_with('>') {
        Token::Variable(word)
    } else if !unsigned.is_empty() && unsigned.bytes().all(|byte| byte.is_ascii_digit()) {
        Token::Int(word.parse().ok()?)
    } else if let Some(name) = Name::parse(word) {
        // Soar reads `b1` as an identifier first, and so as the text `B1`.
        Token::Text(name.to_string().into())
    } else {
        Token::Text(word.into())
    })
}

pub fn reads_as_itself(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii() && is_constituent(byte))
        && !text.starts_with(['@', '<'])
        && Name::parse(text).is_none()
        && matches!(classify(text), Some(Token::Text(_)))
}

/// The constant that a word of a command stands for.
pub fn constant(word: &str, symbols: &mut Symbols) -> Value {
    match tokens(word).as_deref() {
        Ok([(Token::Int(int), _), _]) => symbols.int(*int),
        Ok([(Token::Float(float), _), _]) => symbols.float(*float),
        Ok([(Token::Text(text), _), _]) => symbols.text(text),
        _ => symbols.text(word),
    }
}

/// The text between two of the quotation mark that `text` starts with, and the length of it all.
pub fn quotation(text: &str) -> Option<(String, usize)> {
    let mut characters = text.char_indices();
    let (_, mark) = characters.next()?;
    let mut inside = String::new();
    loop {
        match characters.next()? {
            (_, '\\') => inside.push(characters.next()?.1),
            (at, character) if character == mark => return Some((inside, at + 1)),
            (_, character) => inside.push(character),
        }
    }
}

/// Every token with its place; the last is [`Token::End`].
pub fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, Fault> {
    let mut tokens: Vec<(Token, Range<usize>)> = Vec::new();
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        let rest = &text[at..];
        let fault = |length: usize, message: &str| Fault::new(at..at + length, message);
        // In `^a.1` the point joins a path.
        let in_path = byte == b'.'
            && matches!(tokens.last(), Some((Token::Text(_) | Token::Variable(_), last)) if last.end == at);
        let (token, length) = if let Some(length) = float_length(rest).filter(|_| !in_path) {
            let float = rest[..length].parse().ok().filter(|float: &f64| float.is_finite());
            (Token::Float(float.ok_or_else(|| fault(length, "this number is too large"))?), length)
        } else if let length @ 1.. = word_length(rest) {
            if let Some(message) = slip(&rest[..length]) {
                return Err(fault(length, message));
            }
            let token = classify(&rest[..length]);
            (token.ok_or_else(|| fault(length, "this integer does not fit in 64 bits"))?, length)
        } else if byte == b'|' || byte == b'"' {
            let (inside, length) =
                quotation(rest).ok_or_else(|| fault(1, "this quotation is never closed"))?;
            (
                if byte == b'|' {
                    Token::Text(inside.into())
                } else {
                    Token::Documentation(inside)
                },
                length,
            )
        } else if is_comma_in_number(text, at) && matches!(tokens.last(), Some((Token::Int(_), _)))
        {
            let message = "this could be one number, or two: write `1500` or `1.5`, or add a space";
            return Err(fault(1, message));
        } else if b"(){}^.,~!".contains(&byte) {
            let length = if rest.starts_with("!@") { 2 } else { 1 };
            (Token::Sign(&rest[..length]), length)
        } else {
            // Like Soar, pass over any other character.
            let one = rest.chars().next().map_or(1, char::len_utf8);
            at += if byte == b'#' { count(rest, |byte| byte != b'\n') } else { one };
            continue;
        };
        tokens.push((token, at..at + length));
        at += length;
    }
    tokens.push((Token::End, text.len()..text.len()));
    Ok(tokens)
}
