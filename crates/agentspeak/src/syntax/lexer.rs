//! Text to tokens, for agents and projects alike.

use polya_base::typed::{COMMA_IN_NUMBER, fraction, is_combining_mark, is_comma_in_number};
use polya_base::{Diagnostic, FileId, Span};

use crate::term::{Symbol, Term};

#[derive(Clone, Debug, PartialEq)]
pub enum Lexeme {
    /// Starts with a small letter, a dot or a single quote, and may hold dots.
    Name(Symbol),
    Variable(Symbol),
    /// A number or a string.
    Value(Term),
    Sign(&'static str),
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub lexeme: Lexeme,
    pub span: Span,
    pub line: u32,
}

/// Each comes before any that is a prefix of it.
const SIGNS: &[&str] = &[
    "|&|", "|||", "\\==", "=..", "<-", "<:", ":-", "::", "<=", ">=", "==", "**", "!!", "(", ")",
    "[", "]", "{", "}", ",", ";", ".", ":", "+", "-", "*", "/", "!", "?", "^", "~", "@", "&", "|",
    "<", ">", "=", "#", "\\",
];

/// The last token is [`Lexeme::End`].
pub fn tokens(text: &str, file: FileId) -> Result<Vec<Token>, Diagnostic> {
    let (mut tokens, mut at, mut line) = (Vec::new(), 0, 1);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let error =
            |message: &str| Diagnostic::error(Span::new(file, at..at + first.len_utf8()), message);
        let (lexeme, length) = if first.is_whitespace() || "\u{200b}\u{feff}".contains(first) {
            (None, first.len_utf8())
        } else if rest.starts_with("//") {
            (None, rest.find('\n').unwrap_or(rest.len()))
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let end =
                comment.find("*/").ok_or_else(|| error("this comment has no closing `*/`"))?;
            (None, end + 4)
        } else if first == '"' {
            let length = string_length(rest)
                .ok_or_else(|| error("this string has no closing `\"` on its line"))?;
            // These are the only escapes that Jason replaces.
            let value = rest[1..length - 1].replace("\\n", "\n").replace("\\\"", "\"");
            (Some(Lexeme::Value(Term::text(value))), length)
        } else if first == '\'' {
            let end = rest[1..].find('\'').ok_or_else(|| error("this name has no closing `'`"))?;
            (Some(Lexeme::Name(Symbol::new(&rest[..end + 2]))), end + 2)
        } else if fraction(first).is_some() {
            return Err(error("this is not a number").help("write it as a decimal, such as `0.5`"));
        } else if let length @ 1.. = number_length(rest) {
            // Other commas between digits are usual in a list of arguments.
            if first == '0'
                && rest[..length].parse::<u16>().is_ok()
                && length == 3
                && at > 0
                && is_comma_in_number(text, at - 1)
            {
                return Err(error("this could be one number, or two").help(COMMA_IN_NUMBER));
            }
            let number = rest[..length].parse().map_err(|_| error("this is not a number"))?;
            (Some(Lexeme::Value(Term::Number(number))), length)
        } else if first.is_uppercase() || first == '_' {
            let length = word_length(rest);
            (Some(Lexeme::Variable(Symbol::new(&rest[..length]))), length)
        } else if let length @ 1.. = name_length(rest) {
            (Some(Lexeme::Name(Symbol::new(&rest[..length]))), length)
        } else if let Some(sign) = SIGNS.iter().find(|&sign| rest.starts_with(sign)) {
            (Some(Lexeme::Sign(sign)), sign.len())
        } else {
            let error = error(&format!("`{}` has no meaning here", first.escape_debug()));
            return Err(match first {
                '“' | '”' => error.help("put a string in straight quotes: \"text\""),
                '%' => error.help("a remainder is `A mod B`, and a comment starts with `//`"),
                _ => error,
            });
        };
        if let Some(lexeme) = lexeme {
            tokens.push(Token { lexeme, span: Span::new(file, at..at + length), line });
        }
        line += rest[..length].matches('\n').count() as u32;
        at += length;
    }
    let end = tokens.last().map_or(0, |last| last.span.end as usize);
    tokens.push(Token { lexeme: Lexeme::End, span: Span::new(file, end..end), line });
    Ok(tokens)
}

fn word_length(text: &str) -> usize {
    let is_part = |c: char| {
        c.is_alphanumeric() || c.is_uppercase() || c == '_' || !c.is_ascii() && is_combining_mark(c)
    };
    text.find(|c| !is_part(c)).unwrap_or(text.len())
}

fn name_length(text: &str) -> usize {
    let mut length = word_length(text);
    while let Some(after) = text[length..].strip_prefix('.')
        && let more @ 1.. = word_length(after)
    {
        length += 1 + more;
    }
    length
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize| text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut length = digits(0);
    if text[length..].starts_with('.') && digits(length + 1) > 0 {
        length += 1 + digits(length + 1);
    }
    if length > 0 && text[length..].starts_with(['e', 'E']) {
        let from = length + 1 + usize::from(text[length + 1..].starts_with(['+', '-']));
        if digits(from) > 0 {
            length = from + digits(from);
        }
    }
    length
}

fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (at, b'"') => return Some(at + 1),
            (_, b'\n') => return None,
            (_, b'\\') => drop(bytes.next()),
            _ => {}
        }
    }
}
