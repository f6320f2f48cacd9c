//! A draft as numbered lines, with the library space that it uses, so that a reviewer can cite it.

use std::ops::Range;

use polya_base::{Number, Span};
use polya_notation::DeclarationKind;

use crate::draft::Draft;

pub struct Line<'a> {
    pub span: Span,
    pub text: &'a str,
}

/// Lines are numbered from 1.
pub struct Listing<'a> {
    pub lines: Vec<Line<'a>>,
}

/// The place and value of each run of digits. With `alone`, only those that are no part of a name.
fn digits(text: &str, alone: bool) -> Vec<(Range<usize>, Number)> {
    let (bytes, mut found, mut at) = (text.as_bytes(), Vec::new(), 0);
    let run = |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    while at < bytes.len() {
        let mut end = run(at);
        if end > at && bytes.get(end) == Some(&b'.') && run(end + 1) > end + 1 {
            end = run(end + 1);
        }
        let in_name = end > at && text[..at].ends_with(|c: char| c.is_alphabetic() || c == '_');
        if end > at && !(alone && in_name) {
            found.extend(Number::parse(&text[at..end]).map(|number| (at..end, number)));
        }
        at = end.max(at + 1);
    }
    found
}

pub fn numbers_in(text: &str) -> Vec<Number> {
    digits(text, false).into_iter().map(|found| found.1).collect()
}

impl Line<'_> {
    /// The line up to its comment, and the same with each quoted text blanked.
    fn code(&self) -> (&str, String) {
        let (mut bare, mut quoted, mut escaped) = (String::new(), false, false);
        for (at, c) in self.text.char_indices() {
            if c == '#' && !quoted {
                return (&self.text[..at], bare);
            }
            quoted ^= c == '"' && !escaped;
            escaped = c == '\\' && !escaped;
            bare.extend(std::iter::repeat_n(
                if quoted { ' ' } else { c },
                if quoted { c.len_utf8() } else { 1 },
            ));
        }
        (self.text, bare)
    }

    pub fn without_comment(&self) -> &str {
        self.code().0.trim()
    }

    /// Every number that the line spells, in names too.
    pub fn numbers(&self) -> Vec<Number> {
        numbers_in(self.code().0)
    }

    /// The numbers that the line computes with, and their places in its file.
    pub fn literals(&self) -> Vec<(Range<usize>, Number)> {
        let start = self.span.start as usize;
        let shifted = |(at, number): (Range<usize>, _)| (start + at.start..start + at.end, number);
        digits(&self.code().1, true).into_iter().map(shifted).collect()
    }
}

impl<'a> Listing<'a> {
    pub fn of(draft: &'a Draft) -> Listing<'a> {
        let blocks = draft.blocks();
        let borrowed = blocks.first().filter(|block| block.span.file != draft.file);
        // The words for talking about a space say nothing of the problem.
        let words: Vec<Span> = (borrowed.iter().flat_map(|block| &block.items))
            .filter_map(|item| (item.kind == DeclarationKind::Words).then_some(item.span))
            .collect();
        let mut lines: Vec<Line<'_>> = Vec::new();
        for part in borrowed
            .map(|block| block.span)
            .into_iter()
            .chain([Span::new(draft.file, 0..draft.text.len())])
        {
            let mut start = 0;
            for text in draft.sources.text(part.file).split_inclusive('\n') {
                let span = Span::new(part.file, start..start + text.len());
                let written =
                    start + text.len() - text.trim_start().len()..start + text.trim_end().len();
                let covers = |words: &Span| {
                    let Range { start, end } = words.range();
                    words.file == part.file && start <= written.start && written.end <= end
                };
                if words.iter().any(covers) {
                    lines.pop_if(|line| line.text.is_empty());
                } else if span.end > part.start && span.start < part.end {
                    lines.push(Line { span, text: text.trim_end() });
                }
                start += text.len();
            }
        }
        Listing { lines }
    }

    pub fn line(&self, number: usize) -> Option<&Line<'a>> {
        self.lines.get(number.checked_sub(1)?)
    }

    /// The number of the line on which `span` starts.
    pub fn number(&self, span: Span) -> Option<usize> {
        let holds = |line: &Line<'_>| {
            line.span.file == span.file && line.span.range().contains(&(span.start as usize))
        };
        self.lines.iter().position(holds).map(|index| index + 1)
    }

    pub fn numbers(&self) -> Vec<Number> {
        self.lines.iter().flat_map(Line::numbers).collect()
    }

    pub fn numbered(&self) -> String {
        let row = |(number, line): (usize, &Line<'_>)| format!("{number:>3} | {}\n", line.text);
        (1..).zip(&self.lines).map(row).collect()
    }

    /// The library's space, if the draft uses one.
    pub fn borrowed(&self, draft: &Draft) -> String {
        let lines = self.lines.iter().filter(|line| line.span.file != draft.file);
        lines.map(|line| format!("{}\n", line.text)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_are_not_in_names_quotes_or_comments() {
        let text = r#"é = {"9 # é": 2.5, jug3: 0..40} # 7"#;
        let line = Line { span: Span::default(), text };
        let literals: Vec<&str> = line.literals().into_iter().map(|(at, _)| &text[at]).collect();
        assert_eq!(literals, ["2.5", "0", "40"]);
        assert_eq!(line.numbers().len(), 5);
    }
}
