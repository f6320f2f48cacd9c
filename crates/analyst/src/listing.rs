//! A draft as numbered lines, with the library space that it uses, so that a reviewer can cite it.

use std::ops::Range;

use polya_base::{Number, Span};
use polya_notation::{DeclarationKind, comment_start, number_literals};

use crate::draft::Draft;

pub struct Line<'a> {
    pub span: Span,
    pub text: &'a str,
}

/// Lines are numbered from 1.
pub struct Listing<'a> {
    pub lines: Vec<Line<'a>>,
}

/// The value of each run of digits, in prose or in a name.
pub fn numbers_in(text: &str) -> Vec<Number> {
    let runs =
        text.split(|c: char| !c.is_ascii_digit() && c != '.').flat_map(|run| run.split(".."));
    let runs = runs.map(|run| run.trim_matches('.'));
    // What has several points, such as a version, is several numbers.
    let parts = |run: &'_ str| Vec::from_iter(run.split('.').filter_map(Number::parse));
    runs.flat_map(|run| Number::parse(run).map_or_else(|| parts(run), |one| vec![one])).collect()
}

impl Line<'_> {
    pub fn without_comment(&self) -> &str {
        self.text[..comment_start(self.text)].trim()
    }

    /// Every number that the line spells, in names too.
    pub fn numbers(&self) -> Vec<Number> {
        numbers_in(self.without_comment())
    }

    /// The numbers that the line computes with, and their places in its file.
    pub fn literals(&self) -> Vec<(Range<usize>, Number)> {
        let start = self.span.start as usize;
        let literal = |at: Range<usize>| {
            Some((start + at.start..start + at.end, Number::parse(&self.text[at])?))
        };
        number_literals(self.text).filter_map(literal).collect()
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
