//! Commas that may be part of a number, as in `[1,500, 2,250]`, and not between two.

use std::ops::Range;

use polya_base::Diagnostic;
use polya_base::typed::COMMA_IN_NUMBER;

use super::Parser;
use crate::lex::{Kind, Role};

impl Parser<'_, '_> {
    /// Whether this token is a comma that touches a number on each side.
    pub(super) fn is_comma_in_number(&self, at: usize) -> bool {
        let around = at.checked_sub(1).and_then(|before| self.tokens.get(before..at + 2));
        matches!(around, Some([left, comma, right]) if comma.text == ","
            && (left.kind, right.kind) == (Kind::Number, Kind::Number)
            && left.span.end + 1 == right.span.start)
    }

    /// Looks at the tokens inside one pair of brackets. Digits joined by commas are suspect if the
    /// writer spaces other commas there, or if they are all of a list and look like thousands.
    pub(super) fn refuse_commas_in_numbers(&mut self, inside: Range<usize>) {
        if self.json {
            return;
        }
        let mut depth = 0;
        let is_own_comma = |&at: &usize| {
            let text = self.tokens[at].text;
            depth += i32::from(["(", "[", "{"].contains(&text));
            depth -= i32::from([")", "]", "}"].contains(&text));
            depth == 0 && text == ","
        };
        let (mut joined, apart): (Vec<usize>, Vec<usize>) =
            inside.clone().filter(is_own_comma).partition(|&at| self.is_comma_in_number(at));
        let is_spaced = |&at: &usize| {
            let next = self.tokens[at + 1];
            !next.starts_line && next.span.start > self.tokens[at].span.end
        };
        let open = self.tokens[inside.start - 1];
        let is_lone = open.text == "[" && open.role == Role::Operand && inside.len() <= 4;
        let is_mixed = apart.iter().any(is_spaced);
        joined.retain(|_| is_mixed || is_lone);
        let digits = |at: usize| self.tokens[at].text.len();
        let suspect = joined.chunk_by(|a, b| a + 2 == *b).find(|commas| {
            let is_thousands =
                digits(commas[0] - 1) <= 3 && commas.iter().all(|at| digits(at + 1) == 3);
            is_thousands || is_mixed && commas.len() == 1
        });
        if let Some(&[first, ..]) = suspect {
            let span = self.tokens[first - 1].span.to(self.tokens[first + 1].span);
            let error = Diagnostic::error(span, "this could be one number, or two");
            self.diagnostics.push(error.help(COMMA_IN_NUMBER));
        }
    }
}
