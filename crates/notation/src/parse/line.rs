//! Blocks and the lines in them: where a statement ends, and how to go on after a bad one.

use polya_base::{Diagnostic, limits};

use super::statement::augmented;
use super::{ITEM_KEYWORDS, Parsed, Parser, STATEMENT_KEYWORDS};
use crate::lex::{Kind, Role};

impl Parser<'_, '_> {
    /// Whether the next word, which could be a keyword, is instead being assigned to.
    pub(super) fn sees_assignment(&self) -> bool {
        // In `if [a, b].index(x) > 0` the bracket is no index, as the space before it shows.
        let attached = self.ahead(1).span.start == self.peek().span.end;
        let (mut by, mut open) = (1, 0);
        loop {
            let token = self.ahead(by);
            match token.text {
                _ if token.kind == Kind::End || token.starts_line && open == 0 => return false,
                // Or each of many unclosed brackets would look through all the rest.
                "[" if open == limits::NESTING => return false,
                "[" => open += 1,
                "]" if open > 0 => open -= 1,
                _ if open > 0 => {}
                "." | "," => return attached,
                text => return text == "=" || augmented(text).is_some(),
            }
            by += 1;
        }
    }

    /// Whether one of `keywords` comes next, as a keyword.
    pub(super) fn sees_declaration(&self, keywords: &[&str]) -> bool {
        keywords.contains(&self.peek().text) && self.ahead(1).kind == Kind::Name
    }

    /// Parses the block that comes next, recovering after each bad line. One of `outer` shows
    /// that its `}` is missing.
    pub(super) fn lines<T>(
        &mut self,
        line: fn(&mut Self, &mut Vec<T>) -> Parsed<()>,
        outer: &[&str],
    ) -> Parsed<Vec<T>> {
        const HELP: &str = "a block goes in braces, not after a colon: `{ ... }`";
        let (heading, mut items) = (self.peek(), Vec::new());
        if self.eat(":") {
            self.diagnostics
                .push(Diagnostic::error(heading.span, "expected `{`, found `:`").help(HELP));
            if self.peek().text != "{" {
                // Read it as Python would, to find the errors inside.
                while !self.at_line_end() && !self.sees("}") || self.peek().indent > heading.indent
                {
                    self.line(|parser| line(parser, &mut items));
                }
                return Ok(items);
            }
        }
        let open = self.peek().span;
        self.next_is(Role::Block);
        if !self.eat_anywhere("{") {
            return self.expected("`{`", "a block goes in braces: `{ ... }`");
        }
        while !self.eat_anywhere("}") {
            if self.peek().kind == Kind::End || self.sees_declaration(outer) {
                self.diagnostics.push(
                    Diagnostic::error(open, "this `{` is never closed").help("add the missing `}`"),
                );
                break;
            }
            self.line(|parser| line(parser, &mut items));
        }
        Ok(items)
    }

    /// Parses one statement, or skips it. Either way it takes at least one token.
    pub(super) fn line(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<()>) {
        if self.eat_anywhere(";") {
            return;
        }
        let start = self.at;
        // The first token is part of this line, however the last one ended.
        self.tokens[start].starts_line = false;
        self.tokens[start].opens_statement = true;
        if parse(self).and_then(|()| self.end_of_statement(start)).is_err() {
            self.skip_line(start);
        }
        if self.diagnostics.len() > limits::ERRORS {
            self.at = self.tokens.len() - 1;
        }
    }

    pub(super) fn end_of_statement(&mut self, start: usize) -> Parsed<()> {
        let taken = &self.tokens[start..self.at];
        let after_block =
            taken.last().is_some_and(|last| last.text == "}") && self.peek().kind == Kind::Name;
        if self.at_line_end() || self.sees(";") || self.sees("}") || after_block {
            return Ok(());
        }
        let help = if taken.iter().any(|token| token.text == "//") {
            "a comment starts with `#`"
        } else if self.sees(",") {
            "write several values as a list, `[a, b]`, and join conditions with `and`"
        } else {
            "start a new line, or put an operator between the two parts"
        };
        self.expected("the end of the statement", help)
    }

    /// Moves past the statement that began at `start` and went wrong here. Its brackets cannot be
    /// trusted, so indentation and keywords help to find its end.
    fn skip_line(&mut self, start: usize) {
        let failed_at = std::mem::replace(&mut self.at, start);
        let indent = self.peek().indent;
        let mut open = Vec::new();
        loop {
            match self.next().text {
                bracket @ ("(" | "[" | "{") => open.push(bracket),
                ")" | "]" if open.last() != Some(&"{") => drop(open.pop()),
                "}" => open.truncate(open.iter().rposition(|&bracket| bracket == "{").unwrap_or(0)),
                _ => {}
            }
            let token = self.peek();
            let ends = match token.text {
                "}" => !open.contains(&"{") || token.starts_line && token.indent < indent,
                ";" => open.is_empty(),
                _ if !token.starts_line || token.indent > indent => false,
                "{" | "else" | "elif" => false,
                _ if open.is_empty() || self.sees_declaration(&ITEM_KEYWORDS) => true,
                _ if open.last() == Some(&"{") => false,
                text => {
                    ITEM_KEYWORDS.contains(&text)
                        || STATEMENT_KEYWORDS.contains(&text)
                        || self.sees_assignment() && self.ahead(1).text != ","
                }
            };
            if token.kind == Kind::End || ends && self.at >= failed_at {
                return;
            }
        }
    }
}
