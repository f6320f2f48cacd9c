//! Lays a text out in the usual way. Only white space changes, and line breaks stay where they are.

use polya_base::{Diagnostic, FileId, Sources, Span};

use crate::ast::File;
use crate::lex::{Kind, Role, Token};
use crate::parse;

const INDENT: usize = 2;
/// The least room between code and its comment.
const BEFORE_COMMENT: usize = 2;

/// The text laid out, or its errors of syntax.
pub fn lay_out(sources: &Sources, file: FileId) -> Result<String, Vec<Diagnostic>> {
    let (text, mut errors) = (sources.text(file), Vec::new());
    errors.extend(crate::heading::check_version(file, text));
    let (tree, tokens) = parse::with_tokens(file, text, &mut errors);
    if !errors.is_empty() {
        return Err(errors);
    }
    let laid_out = Writer { text, ..Writer::default() }.write(&tokens);
    // Spaces can matter, as in `1/2 litre`, so the parser has the last word.
    let (new_tree, _) = parse::with_tokens(file, &laid_out, &mut errors);
    if errors.is_empty() && shape(&new_tree) == shape(&tree) {
        return Ok(laid_out);
    }
    let message = "the usual layout would change what this file means, so it is left as it is";
    Err(vec![Diagnostic::error(Span::new(file, 0..0), message).help("this is a bug in polya")])
}

/// All of a tree but its spans.
fn shape(tree: &File) -> String {
    let whole = format!("{tree:?}");
    let mut parts = whole.split("Span {");
    let first = parts.next();
    first.into_iter().chain(parts.map(|it| it.split_once('}').map_or(it, |it| it.1))).collect()
}

/// A bracket that is not yet closed, with the indentation of its lines and of its end.
struct Open {
    is_block: bool,
    inner: usize,
    outer: usize,
}

#[derive(Default)]
struct Writer<'a> {
    text: &'a str,
    out: String,
    column: usize,
    open: Vec<Open>,
    line_indent: usize,
    statement_indent: usize,
    follows_block: bool,
}

fn opens(token: &Token<'_>) -> bool {
    ["(", "[", "{"].contains(&token.text)
}

fn closes(token: &Token<'_>) -> bool {
    [")", "]", "}"].contains(&token.text)
}

impl<'a> Writer<'a> {
    fn write(mut self, tokens: &[Token<'_>]) -> String {
        for (at, token) in tokens.iter().enumerate() {
            let previous = at.checked_sub(1).map(|at| &tokens[at]);
            if token.kind == Kind::End || at == 0 || self.gap(previous, token).contains('\n') {
                self.end_lines(previous, token);
            } else if self.is_spaced(tokens, at) {
                self.push(" ");
            }
            self.push(token.text);
            if token.opens_statement {
                self.statement_indent = self.line_indent;
            }
            let closed = if closes(token) { self.open.pop() } else { None };
            self.follows_block = closed.as_ref().is_some_and(|it| it.is_block);
            if let Some(Open { is_block: true, outer, .. }) = closed {
                self.statement_indent = outer;
            } else if opens(token) {
                let is_block = token.role == Role::Block;
                let outer = if is_block { self.statement_indent } else { self.line_indent };
                let hangs = is_block || self.gap(Some(token), &tokens[at + 1]).contains('\n');
                let inner = if hangs { outer + INDENT } else { self.column };
                self.open.push(Open { is_block, inner, outer });
            }
        }
        self.out
    }

    /// What the lexer skipped: white space, comments, and `\`.
    fn gap(&self, previous: Option<&Token<'_>>, next: &Token<'_>) -> &'a str {
        let end = if next.kind == Kind::End { self.text.len() } else { next.span.start as usize };
        &self.text[previous.map_or(0, |it| it.span.end as usize)..end]
    }

    fn push(&mut self, text: &str) {
        self.out += text;
        self.column += text.chars().count();
    }

    fn pad_to(&mut self, column: usize) {
        self.push(&" ".repeat(column.saturating_sub(self.column)));
    }

    fn newline(&mut self) {
        self.out.push('\n');
        self.column = 0;
    }

    /// Writes all that stands between the last token of a line and the first of a later one.
    fn end_lines(&mut self, previous: Option<&Token<'_>>, next: &Token<'_>) {
        let remark = |line: &'a str| {
            let (room, remark) = line.split_at(line.find(['#', '\\'])?);
            Some((room.chars().count(), remark.trim_end()))
        };
        let mut lines = self.gap(previous, next).split('\n');
        if next.kind != Kind::End {
            lines.next_back();
        }
        // The old and new columns of a comment beside code, which the next lines may continue.
        let mut beside = None;
        if let Some(previous) = previous {
            if let Some((room, remark)) = lines.next().and_then(remark) {
                let code = self.text[..previous.span.end as usize].rsplit('\n').next();
                let old = code.unwrap_or("").chars().count() + room;
                let least = self.column + if remark == "\\" { 1 } else { BEFORE_COMMENT };
                // Its writer may have lined it up with others.
                let new = if room < BEFORE_COMMENT { least } else { old.max(least) };
                self.pad_to(new);
                self.push(remark);
                beside = Some((old, new));
            }
            self.newline();
        }
        let (inner, outer) = self.open.last().map_or((0, 0), |it| (it.inner, it.outer));
        let is_fresh = next.opens_statement || next.role == Role::Block || self.follows_block;
        let goes_on = self.in_statements() && !is_fresh && !closes(next) && next.kind != Kind::End;
        let indent = if goes_on { inner + INDENT } else { inner };
        let (mut is_first, mut has_blank) = (previous.is_none_or(opens), false);
        for line in lines {
            let Some((room, remark)) = remark(line) else {
                (has_blank, beside) = (!is_first, None);
                continue;
            };
            if std::mem::take(&mut has_blank) {
                self.newline();
            }
            beside = beside.filter(|&(old, _)| old == room);
            self.pad_to(beside.map_or(indent, |(_, new)| new));
            self.push(remark);
            self.newline();
            is_first = false;
        }
        if has_blank && !closes(next) && next.kind != Kind::End {
            self.newline();
        }
        self.line_indent = if closes(next) { outer } else { indent };
        self.pad_to(self.line_indent);
    }

    fn in_statements(&self) -> bool {
        self.open.last().is_none_or(|it| it.is_block)
    }

    /// Whether a space goes before the token `at`, which is not the first of its line.
    fn is_spaced(&self, tokens: &[Token<'_>], at: usize) -> bool {
        let touches = |at: usize| tokens[at - 1].span.end == tokens[at].span.start;
        // `1/2 litre` and `6 m**2` mean something else with spaces.
        let is_tight = |at: usize| match tokens[at].text {
            "/" => touches(at) && touches(at + 1),
            "**" => touches(at),
            "=" => !self.in_statements(),
            text => text == ".." || text == ".",
        };
        let (previous, next) = (&tokens[at - 1], &tokens[at]);
        match (previous.text, next.text) {
            ("{", "}") | (_, "," | ";" | ":" | "?" | ")" | "]") => false,
            ("{", _) | (_, "}") => self.in_statements(),
            ("(" | "[" | "$" | "£" | "€", _) => false,
            _ if previous.role == Role::Prefix || is_tight(at - 1) || is_tight(at) => false,
            (_, "(" | "[") => next.role == Role::Operand,
            _ => true,
        }
    }
}
