//! Recursive descent. After an error it skips to the end of the statement and goes on, so one
//! run reports every error and still returns a tree.

mod agent;
mod atom;
mod commas;
mod description;
mod expr;
mod item;
mod json;
mod line;
mod statement;
mod words;
mod world;

use polya_base::typed::COMMA_IN_NUMBER;
use polya_base::{Diagnostic, FileId, Span, deep, limits};

use crate::ast::{Expr, File, Name, Setting};
use crate::lex::{Kind, Role, Token, tokens};
use crate::{Declaration, DeclarationKind};

/// An error has been reported.
struct Failed;

type Parsed<T> = Result<T, Failed>;

const ITEM_KEYWORDS: [&str; 12] = [
    "type", "given", "state", "def", "operator", "goal", "illegal", "avoid", "prefer", "estimate",
    "expect", "unit",
];
const STATEMENT_KEYWORDS: [&str; 3] = ["require", "let", "cost"];

struct Parser<'a, 'd> {
    tokens: Vec<Token<'a>>,
    at: usize,
    /// Open brackets, inside which a newline ends nothing.
    brackets: usize,
    depth: usize,
    /// Reads JSON's spellings: `true`, `null`, and numbers and quantities in quotes.
    json: bool,
    /// The declarations read so far in the present block, or else in the file.
    outline: Vec<Declaration>,
    diagnostics: &'d mut Vec<Diagnostic>,
}

/// Whether a declaration may start with `word`.
pub fn is_keyword(word: &str) -> bool {
    ["use"].iter().chain(&ITEM_KEYWORDS).chain(&world::WORLD_KEYWORDS).any(|own| *own == word)
}

pub fn file(file: FileId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> File {
    let mut file = Parser::new(file, 0, text, diagnostics).file();
    let spans = file.outline.iter().filter(|each| each.kind == DeclarationKind::Space);
    for (space, Declaration { span, .. }) in file.spaces.iter_mut().zip(spans) {
        space.source = text[span.start as usize..span.end as usize].to_owned();
    }
    file
}

/// A file's tree, without the spaces' `source`, and its tokens with their roles.
pub fn with_tokens<'a>(
    file: FileId,
    text: &'a str,
    diagnostics: &mut Vec<Diagnostic>,
) -> (File, Vec<Token<'a>>) {
    let mut parser = Parser::new(file, 0, text, diagnostics);
    (parser.file(), parser.tokens)
}

/// One `NAME = VALUE`.
pub fn setting(file: FileId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Option<Setting> {
    let mut parser = Parser::new(file, 0, text, diagnostics);
    let setting = parser.setting().ok()?;
    parser.finish().ok().map(|()| setting)
}

/// One expression, which is the part of its file's text from `offset` on.
pub fn expression(
    file: FileId,
    offset: usize,
    text: &str,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Expr> {
    let mut parser = Parser { brackets: 1, ..Parser::new(file, offset, text, diagnostics) };
    let expression = parser.expression().ok()?;
    parser.finish().ok().map(|()| expression)
}

/// A JSON object whose members are settings.
pub fn data(file: FileId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<Setting> {
    Parser { json: true, ..Parser::new(file, 0, text, diagnostics) }.data().unwrap_or_default()
}

impl<'a, 'd> Parser<'a, 'd> {
    fn new(
        file: FileId,
        offset: usize,
        text: &'a str,
        diagnostics: &'d mut Vec<Diagnostic>,
    ) -> Self {
        Parser {
            tokens: tokens(file, offset, text),
            at: 0,
            brackets: 0,
            depth: 0,
            json: false,
            outline: Vec::new(),
            diagnostics,
        }
    }

    fn ahead(&self, by: usize) -> Token<'a> {
        self.tokens[(self.at + by).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    fn next(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    fn at_line_end(&self) -> bool {
        self.peek().kind == Kind::End || self.peek().starts_line && self.brackets == 0
    }

    /// Whether the statement goes on with `text`.
    fn sees(&self, text: &str) -> bool {
        !self.at_line_end() && self.peek().text == text
    }

    fn eat(&mut self, text: &str) -> bool {
        self.sees(text) && self.eat_anywhere(text)
    }

    fn eat_prefix(&mut self, text: &str) -> bool {
        if self.sees(text) {
            self.next_is(Role::Prefix);
        }
        self.eat(text)
    }

    fn next_is(&mut self, role: Role) {
        self.tokens[self.at].role = role;
    }

    /// Takes `text`, even from a later line.
    fn eat_anywhere(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str, example: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`"), example) }
    }

    fn name(&mut self, example: &str) -> Parsed<Name> {
        if self.at_line_end() || self.peek().kind != Kind::Name {
            return self.expected("a name", example);
        }
        Ok(self.take_name())
    }

    fn take_name(&mut self) -> Name {
        let token = self.next();
        let text = if token.kind == Kind::Text {
            crate::lex::unescape(token.inside().0)
        } else {
            token.text.into()
        };
        Name { text, span: token.span }
    }

    fn fail<T>(
        &mut self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Parsed<T> {
        self.diagnostics.push(Diagnostic::error(span, message).help(help));
        Err(Failed)
    }

    /// Reports that `wanted` is missing. `help` gives way to advice about the token found.
    fn expected<T>(&mut self, wanted: &str, help: &str) -> Parsed<T> {
        let token = self.peek();
        if self.at > 0 && self.at_line_end() {
            let end = self.tokens[self.at - 1].span.end;
            let place = if token.kind == Kind::End { "file" } else { "line" };
            return self.fail(
                Span { start: end, end, ..token.span },
                format!("expected {wanted} before the end of the {place}"),
                help,
            );
        }
        let help = match token.text {
            "," if self.is_comma_in_number(self.at) => COMMA_IN_NUMBER,
            "&&" => "write `and`",
            "||" => "write `or`",
            "!" | "¬" => "write `not`",
            "=" if wanted.contains('}') => "write an entry as `key: value`",
            "=" if !wanted.contains('=') => "write `==` to compare",
            ":=" => "write `=`",
            "->" | "=>" => "for \"a implies b\" write `not a or b`",
            "≤" => "write `<=`",
            "≥" => "write `>=`",
            "≠" => "write `!=`",
            "×" => "write `*`",
            "−" | "–" | "—" => "write `-`",
            "//" => "a comment starts with `#`",
            ":" if wanted == "a value" => "remove the `:`",
            "`" => "leave out the Markdown fences",
            "f" if self.ahead(1).kind == Kind::Text => {
                "drop the `f`: a description always fills in `{...}`"
            }
            text if token.kind == Kind::Invalid && text.starts_with(['"', '\'', '“', '‘']) => {
                "close the quotes on the same line"
            }
            _ => help,
        };
        let found: String = token.text.chars().take(30).collect();
        self.fail(token.span, format!("expected {wanted}, found `{found}`"), help)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return self.too_deep(self.peek().span);
        }
        self.depth += 1;
        let result = deep(|| parse(self));
        self.depth -= 1;
        result
    }

    fn too_deep<T>(&mut self, span: Span) -> Parsed<T> {
        let message = format!("this is nested more than {} levels deep", limits::NESTING);
        self.fail(span, message, "name its parts with `def` or `let`")
    }

    /// Parses up to and including `close`; the opening bracket has just been taken.
    fn enclosed<T>(
        &mut self,
        close: &str,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let open = self.tokens[self.at - 1];
        let first = self.at;
        self.brackets += 1;
        let result = parse(self).and_then(|inside| {
            if self.eat(close) {
                self.refuse_commas_in_numbers(first..self.at - 1);
                Ok(inside)
            } else if self.peek().starts_line {
                self.fail(
                    open.span,
                    format!("this `{}` is never closed", open.text),
                    format!("add `{close}`, or a `,` between its lines"),
                )
            } else {
                self.expected(
                    &format!("`,` or `{close}`"),
                    "put commas between items, and quote a name that has spaces or punctuation",
                )
            }
        });
        self.brackets -= 1;
        result
    }

    /// Items separated by commas, up to but not including `close`.
    fn separated<T>(
        &mut self,
        close: &str,
        mut parse: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.sees(close) {
            items.push(parse(self)?);
            if !self.eat(",") {
                break;
            }
        }
        Ok(items)
    }

    fn finish(&mut self) -> Parsed<()> {
        if self.peek().kind == Kind::End {
            Ok(())
        } else {
            self.expected("nothing more", "remove the rest")
        }
    }
}
