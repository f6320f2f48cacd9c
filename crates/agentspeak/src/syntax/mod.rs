//! Reading `.asl` and `.mas2j` text. The parser stops at the first error.

mod clause;
mod expression;
mod lexer;
mod project;

use polya_base::{Diagnostic, FileId, Sources, Span, deep, limits};
use rustc_hash::FxHashMap;

use crate::term::{Place, Symbol, Term};
pub use clause::Clause;
use lexer::{Lexeme, Token};
pub use project::Member;

pub type Parsed<T> = Result<T, Diagnostic>;

/// What the texts of one run have in common.
#[derive(Default)]
pub struct Texts {
    pub sources: Sources,
    pub warnings: Vec<Diagnostic>,
    /// The span and line of each [`Place`] from number 1 on.
    places: Vec<(Span, u32)>,
    /// The rule behind each registered function, by the function's name and arity.
    pub functions: FxHashMap<(Symbol, usize), Symbol>,
}

impl Texts {
    pub fn span(&self, place: Place) -> Option<Span> {
        Some(self.places.get(place.index().checked_sub(1)?)?.0)
    }

    pub fn file_and_line(&self, place: Place) -> Option<(&str, u32)> {
        let (span, line) = self.places.get(place.index().checked_sub(1)?)?;
        Some((self.sources.name(span.file), *line))
    }

    /// Reads all of a text that a program or its environment made, and that is in no file.
    pub fn read<T>(
        &mut self,
        text: &str,
        part: impl FnOnce(&mut Parser) -> Parsed<T>,
    ) -> Result<T, String> {
        let whole = || {
            let mut parser = Parser::over(lexer::tokens(text, FileId(0))?, self, false);
            let read = part(&mut parser)?;
            if parser.at_end() { Ok(read) } else { Err(parser.expected("nothing more")) }
        };
        whole().map_err(|error: Diagnostic| error.message)
    }
}

pub struct Parser<'a> {
    pub texts: &'a mut Texts,
    /// The namespace of literals that name none.
    pub namespace: Symbol,
    /// The namespace that `this_ns` and a leading `::` stand for.
    pub module: Symbol,
    /// The hidden name of each namespace that is local to this file.
    pub locals: FxHashMap<Symbol, Symbol>,
    tokens: Vec<Token>,
    next: usize,
    /// The slots of the present clause's named variables, and how many slots it uses.
    variables: FxHashMap<Symbol, u32>,
    slots: u32,
    nesting: usize,
    in_file: bool,
}

impl<'a> Parser<'a> {
    pub fn new(texts: &'a mut Texts, file: FileId) -> Parsed<Self> {
        Ok(Self::over(lexer::tokens(texts.sources.text(file), file)?, texts, true))
    }

    fn over(tokens: Vec<Token>, texts: &'a mut Texts, in_file: bool) -> Self {
        Self {
            texts,
            namespace: Symbol::DEFAULT,
            module: Symbol::DEFAULT,
            locals: FxHashMap::default(),
            tokens,
            next: 0,
            variables: FxHashMap::default(),
            slots: 0,
            nesting: 0,
            in_file,
        }
    }

    fn ahead(&self, by: usize) -> &Lexeme {
        &self.tokens[(self.next + by).min(self.tokens.len() - 1)].lexeme
    }

    fn peek(&self) -> &Lexeme {
        self.ahead(0)
    }

    pub fn at_end(&self) -> bool {
        *self.peek() == Lexeme::End
    }

    pub fn span(&self) -> Span {
        self.tokens[self.next].span
    }

    /// From the token numbered `start` to the last one read.
    fn span_from(&self, start: usize) -> Span {
        self.tokens[start].span.to(self.tokens[self.next.saturating_sub(1)].span)
    }

    fn place_from(&mut self, start: usize) -> Place {
        if !self.in_file {
            return Place::default();
        }
        self.texts.places.push((self.span_from(start), self.tokens[start].line));
        Place::new(self.texts.places.len())
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        if self.in_file && self.texts.warnings.len() < limits::ERRORS {
            self.texts.warnings.push(warning);
        }
    }

    fn sign_ahead(&self, by: usize) -> &'static str {
        if let Lexeme::Sign(sign) = self.ahead(by) { sign } else { "" }
    }

    fn eat(&mut self, sign: &str) -> bool {
        let found = self.sign_ahead(0) == sign;
        self.next += usize::from(found);
        found
    }

    fn at_word(&self, word: &str) -> bool {
        matches!(self.peek(), Lexeme::Name(name) | Lexeme::Variable(name) if *name.name() == *word)
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, sign: &str, wanted: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(wanted)) }
    }

    fn expected(&self, wanted: &str) -> Diagnostic {
        let found = match self.peek() {
            Lexeme::Name(name) | Lexeme::Variable(name) => format!("`{name}`"),
            Lexeme::Value(value) => format!("`{}`", value.brief()),
            Lexeme::Sign(sign) => format!("`{sign}`"),
            Lexeme::End => "the end of the text".to_owned(),
        };
        let error = Diagnostic::error(self.span(), format!("expected {wanted}, found {found}"));
        match (self.sign_ahead(0), self.sign_ahead(1)) {
            ("!" | "\\", "=") => error.help("\"is not equal to\" is written `\\==`"),
            _ => error,
        }
    }

    fn nested<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= limits::NESTING {
            let message = format!("this is nested more than {} levels deep", limits::NESTING);
            return Err(Diagnostic::error(self.span(), message));
        }
        self.nesting += 1;
        let read = deep(|| part(self));
        self.nesting -= 1;
        read
    }

    /// One or more of `part`, with `sign` between them.
    fn separated(
        &mut self,
        sign: &str,
        mut part: impl FnMut(&mut Self) -> Parsed<Term>,
    ) -> Parsed<Vec<Term>> {
        let mut parts = vec![part(self)?];
        while self.eat(sign) {
            parts.push(part(self)?);
        }
        Ok(parts)
    }
}
