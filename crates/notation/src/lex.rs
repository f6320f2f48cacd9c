//! Text to tokens. Keywords are contextual, so they are just names here.

use logos::Logos;
use polya_base::{FileId, Span};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\f\u{a0}\u{2000}-\u{200b}\u{202f}\u{3000}\u{feff}]+|#[^\n]*|\\\r?\n")]
pub enum Kind {
    #[regex(r"[\p{Alphabetic}_][\p{Alphabetic}\p{Mark}0-9_]*")]
    Name,
    #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*)?([eE][+-]?[0-9]+)?|\.[0-9]+|([0-9]+ ?)?[¼-¾⅐-⅞]")]
    Number,
    #[regex(r#""([^"\\\n]|\\.)*"|'([^'\\\n]|\\.)*'|“[^”\n]*”|‘[^’\n]*’"#)]
    Text,
    #[regex(r"[()\[\]{},:;.?$£€!]|\.\.|[-+*/%|&^<>=!]=|[-+*/%|&^<>=]|//=?|\*\*|&&|\|\||->|=>|:=")]
    Symbol,
    #[token("\n")]
    Newline,
    Invalid,
    End,
}

/// What the parser took a token for, where its layout depends on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Other,
    /// The `{` of a block.
    Block,
    /// The start of a value, such as a `(` that is no call's.
    Operand,
    /// A sign, or the `:` of a slice.
    Prefix,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
    /// How far its line is indented. Only recovery from an error looks at this.
    pub indent: u32,
    /// The parser fills in these two.
    pub opens_statement: bool,
    pub role: Role,
}

/// The tokens of `text`, which begins at byte `offset` of `file`. The last one is `End`.
pub fn tokens(file: FileId, offset: usize, text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let (mut starts_line, mut line_start, mut indent) = (false, 0, 0);
    for (kind, mut range) in Kind::lexer(text).spanned() {
        if kind == Ok(Kind::Newline) {
            (starts_line, line_start) = (true, range.end);
            continue;
        }
        if starts_line || tokens.is_empty() {
            indent = (range.start - line_start) as u32;
        }
        while !text.is_char_boundary(range.end) {
            range.end += 1;
        }
        tokens.push(Token {
            kind: kind.unwrap_or(Kind::Invalid),
            text: text.get(range.clone()).unwrap_or(""),
            span: Span::new(file, offset + range.start..offset + range.end),
            starts_line: std::mem::take(&mut starts_line),
            indent,
            opens_statement: false,
            role: Role::Other,
        });
    }
    let end = offset + text.trim_end().len();
    tokens.push(Token {
        kind: Kind::End,
        text: "",
        span: Span::new(file, end..end),
        starts_line: true,
        indent: 0,
        opens_statement: false,
        role: Role::Other,
    });
    tokens
}

/// Where the comment of one line starts, or else its length.
pub fn comment_start(line: &str) -> usize {
    let code = Kind::lexer(line).spanned().last().map_or(0, |(_, range)| range.end);
    line.bytes().skip(code).position(|byte| byte == b'#').map_or(line.len(), |at| code + at)
}

/// The place of each number in `text`, outside names, quotes and comments.
pub fn number_literals(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    Kind::lexer(text).spanned().filter(|token| token.0 == Ok(Kind::Number)).map(|token| token.1)
}

impl<'a> Token<'a> {
    /// What lies between the quotes of a `Text` token, and the byte of the file where it starts.
    pub fn inside(&self) -> (&'a str, usize) {
        let quote = self.text.chars().next().map_or(0, char::len_utf8);
        (&self.text[quote..self.text.len() - quote], self.span.start as usize + quote)
    }
}

pub fn unescape(raw: &str) -> String {
    let mut characters = raw.chars();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        let rest = characters.as_str();
        let code =
            rest.strip_prefix('u').and_then(|rest| u32::from_str_radix(rest.get(..4)?, 16).ok());
        if let Some(coded) = code.and_then(char::from_u32) {
            text.push(coded);
            characters = rest[5..].chars();
            continue;
        }
        match characters.next() {
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some(plain @ ('\\' | '"' | '\'' | '/')) => text.push(plain),
            other => text.extend(['\\'].into_iter().chain(other)),
        }
    }
    text
}
