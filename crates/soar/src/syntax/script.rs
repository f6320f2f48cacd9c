//! Splits a file into commands and words, by the Tcl-like rules of Soar's command line.

use std::borrow::Cow;
use std::ops::Range;

use super::Fault;
use super::lexer::is_wide_space;

#[derive(Clone, Debug)]
pub struct Word<'a> {
    /// Without its braces or quotes.
    pub text: Cow<'a, str>,
    /// Where `text` came from.
    pub range: Range<usize>,
}

impl Word<'_> {
    /// Moves a fault in the word's text to its place in the file. Escapes in a quoted word shift its
    /// places, so then the whole word is marked.
    pub fn place(&self, Fault { range, message }: Fault) -> Fault {
        let (exact, start) = (self.text.len() == self.range.len(), self.range.start);
        Fault::new(
            if exact { start + range.start..start + range.end } else { self.range.clone() },
            message,
        )
    }
}

pub struct Script<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Script<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// The length of the wide space that comes next, or else 0.
    fn wide_space(&self) -> usize {
        let next = self.text.get(self.at..).and_then(|rest| rest.chars().next());
        next.filter(|&c| is_wide_space(c)).map_or(0, char::len_utf8)
    }

    fn command(&mut self) -> Result<Vec<Word<'a>>, Fault> {
        let mut words = Vec::new();
        while let Some(byte) = self.peek() {
            let rest = &self.text[self.at..];
            match byte {
                b'\n' | b';' if !words.is_empty() => break,
                b'#' => self.at += rest.find('\n').unwrap_or(rest.len()),
                b'\\' if rest.starts_with("\\\n") => self.at += 2,
                b'\\' if rest.starts_with("\\\r\n") => self.at += 3,
                b';' | 0x0b | 0x1a => self.at += 1,
                _ if byte.is_ascii_whitespace() => self.at += 1,
                _ if self.wide_space() > 0 => self.at += self.wide_space(),
                b'{' => words.push(self.braced()?),
                b'"' => words.push(self.quoted()?),
                _ => words.push(self.bare()),
            }
        }
        Ok(words)
    }

    fn word(&self, range: Range<usize>) -> Word<'a> {
        Word { text: self.text[range.clone()].into(), range }
    }

    fn braced(&mut self) -> Result<Word<'a>, Fault> {
        let start = self.at;
        let (mut depth, mut barred) = (0, false);
        while let Some(byte) = self.peek() {
            self.at += 1;
            match byte {
                b'\\' => self.at += 1,
                b'|' => barred = !barred,
                _ if barred => {}
                b'#' => {
                    self.at += self.text[self.at..].find('\n').unwrap_or(self.text.len() - self.at)
                }
                b'{' => depth += 1,
                b'}' if depth == 1 => return Ok(self.word(start + 1..self.at - 1)),
                b'}' => depth -= 1,
                _ => {}
            }
        }
        let message = if barred {
            "this `{` is never closed, because a `|` inside it is not"
        } else {
            "this `{` is never closed"
        };
        Err(Fault::new(start..start + 1, message))
    }

    fn quoted(&mut self) -> Result<Word<'a>, Fault> {
        let start = self.at + 1;
        let mut text = String::new();
        let mut characters = self.text[start..].char_indices();
        while let Some((offset, character)) = characters.next() {
            match character {
                '"' => {
                    self.at = start + offset + 1;
                    return Ok(Word { text: text.into(), range: start..start + offset });
                }
                '\\' => text.extend(characters.next().map(|(_, escaped)| match escaped {
                    'n' => '\n',
                    't' => '\t',
                    '\n' => ' ',
                    other => other,
                })),
                other => text.push(other),
            }
        }
        self.at = self.text.len();
        Err(Fault::new(start - 1..start, "this `\"` is never closed"))
    }

    fn bare(&mut self) -> Word<'a> {
        let start = self.at;
        let mut barred = false;
        while let Some(byte) = self.peek() {
            let ends = byte.is_ascii_whitespace() || byte == b';' || byte == b'#';
            // `sp{...}` needs no space.
            if byte == b'\n' || !barred && (ends || byte == b'{' || self.wide_space() > 0) {
                break;
            }
            barred ^= byte == b'|';
            self.at += 1;
        }
        self.word(start..self.at)
    }
}

impl<'a> Iterator for Script<'a> {
    type Item = Result<Vec<Word<'a>>, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.command()).filter(|command| !command.as_ref().is_ok_and(Vec::is_empty))
    }
}
