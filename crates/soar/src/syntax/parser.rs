//! A production as a whole: its name and flags, and what both sides share.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Fault;
use super::lexer::{Token, tokens};
use crate::limits;
use crate::rule::{Body, Fanouts, Flags, Flaw, Kind, Term, Var, normalise, roots};
use crate::symbols::Symbols;

pub struct Parsed {
    pub name: String,
    pub flags: Flags,
    /// In normal form.
    pub body: Body,
    pub warnings: Vec<Fault>,
    pub name_range: Range<usize>,
}

pub(super) struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    at: usize,
    depth: usize,
    pub symbols: &'a mut Symbols,
    pub body: Body,
    variables: FxHashMap<&'a str, Var>,
    /// Where each variable was last seen.
    places: Vec<Range<usize>>,
    pub warnings: Vec<Fault>,
}

/// Parses what stands between the braces of `sp`.
pub fn parse(text: &str, symbols: &mut Symbols, fanouts: &Fanouts) -> Result<Parsed, Fault> {
    let mut parser = Parser {
        text,
        tokens: tokens(text)?,
        at: 0,
        depth: 0,
        symbols,
        body: Body::default(),
        variables: FxHashMap::default(),
        places: Vec::new(),
        warnings: Vec::new(),
    };
    let name_range = parser.range();
    let Token::Text(name) = parser.peek().clone() else {
        return Err(parser.unexpected("the name of the rule"));
    };
    parser.advance();
    let named = |fault: Fault| Fault::new(fault.range, format!("in {name}: {}", fault.message));
    let flags = parser.flags().map_err(named)?;
    let body = parser.sides(fanouts, &name_range).map_err(named)?;
    let warnings = parser.warnings.into_iter().map(named).collect();
    Ok(Parsed { name: name.into_owned(), flags, body, warnings, name_range })
}

impl<'a> Parser<'a> {
    fn flags(&mut self) -> Result<Flags, Fault> {
        let mut flags = Flags::default();
        loop {
            match self.peek() {
                Token::Documentation(text) => flags.documentation = Some(text.clone()),
                Token::Text(flag) => match &**flag {
                    ":o-support" => flags.persistent = Some(true),
                    ":i-support" => flags.persistent = Some(false),
                    ":default" => flags.kind = Kind::Default,
                    ":chunk" => flags.kind = Kind::Chunk,
                    ":template" => flags.kind = Kind::Template,
                    ":interrupt" => flags.interrupt = true,
                    ":explain" => {}
                    _ => return Err(self.unexpected("a condition, or a flag such as :o-support")),
                },
                _ => return Ok(flags),
            }
            self.advance();
        }
    }

    fn sides(&mut self, fanouts: &Fanouts, name: &Range<usize>) -> Result<Body, Fault> {
        self.body.conditions = self.conditions()?;
        self.expect("-->", "another condition or `-->`")?;
        while *self.peek() != Token::End {
            self.action()?;
        }
        let mut size = 0;
        self.body
            .conditions
            .iter()
            .for_each(|condition| condition.each_pattern(&mut |_| size += 1));
        if size.max(self.body.actions.len()) > limits::RULE_SIZE {
            let message = format!("a rule has at most {} conditions or actions", limits::RULE_SIZE);
            return Err(Fault::new(name.clone(), message));
        }
        let normal = normalise(&self.body, fanouts).map_err(|flaw| match flaw {
            Flaw::NoPositiveCondition => Fault::new(
                name.clone(),
                "every condition is negated; add one such as (state <s> ^type state)",
            ),
            Flaw::NoRoot => Fault::new(name.clone(), "no condition starts with `state`"),
            Flaw::Ungrounded(var) => {
                self.about(var, "is neither bound by a positive condition nor made by an action")
            }
            Flaw::UnboundInNegation(var) => self.about(var, "is compared with, but never bound"),
        })?;
        for &var in &normal.unbound {
            self.warnings
                .push(self.about(var, "is never bound, so the test against it is ignored"));
        }
        for root in roots(&self.body.conditions) {
            if !self.body.positives().any(|p| p.state && p.terms[0] == Term::Var(root)) {
                self.warnings.push(self.about(root, "is not connected to a state"));
            }
        }
        Ok(normal.body)
    }

    fn about(&self, var: Var, complaint: &str) -> Fault {
        let place = self.places[var.index()].clone();
        Fault::new(place.clone(), format!("`{}` {complaint}", &self.text[place]))
    }

    pub fn peek(&self) -> &Token<'a> {
        &self.tokens[self.at].0
    }

    pub fn range(&self) -> Range<usize> {
        self.tokens[self.at].1.clone()
    }

    pub fn advance(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    pub fn sees(&self, signs: &[&str]) -> bool {
        matches!(self.peek(), Token::Sign(sign) if signs.contains(sign))
    }

    pub fn accept(&mut self, sign: &str) -> bool {
        let seen = self.sees(&[sign]);
        if seen {
            self.advance();
        }
        seen
    }

    pub fn expect(&mut self, sign: &str, wanted: &str) -> Result<(), Fault> {
        if self.accept(sign) { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    pub fn unexpected(&self, wanted: &str) -> Fault {
        let found = match self.peek() {
            Token::End => "the end of the rule".into(),
            _ => format!("`{}`", self.text[self.range()].chars().take(40).collect::<String>()),
        };
        Fault::new(self.range(), format!("expected {wanted}, found {found}"))
    }

    pub fn nested<T>(
        &mut self,
        inner: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        if self.depth == limits::NESTING {
            let message = format!("this is nested more than {} deep", limits::NESTING);
            return Err(Fault::new(self.range(), message));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// A variable that the text only implies.
    pub fn fresh(&mut self, letter: u8) -> Term {
        self.places.push(self.range());
        Term::Var(self.body.new_var(letter))
    }

    /// The letter for a variable under the attribute `term`.
    pub fn initial(&self, term: Term) -> u8 {
        match term {
            Term::Const(value) => self.symbols.initial(value),
            Term::Var(var) => self.body.vars[var.index()].letter,
        }
    }

    /// A constant or a variable, if one is next.
    pub fn term(&mut self) -> Option<Term> {
        let value = match &self.tokens[self.at].0 {
            Token::Int(int) => self.symbols.int(*int),
            Token::Float(float) => self.symbols.float(*float),
            Token::Text(text) => self.symbols.text(text),
            &Token::Variable(name) => return Some(self.variable(name)),
            _ => return None,
        };
        self.advance();
        Some(Term::Const(self.symbols.pin(value)))
    }

    fn variable(&mut self, name: &'a str) -> Term {
        let var = *self.variables.entry(name).or_insert_with(|| {
            let letter = Some(name.as_bytes()[1]).filter(u8::is_ascii_alphabetic);
            let var = self.body.new_var(letter.unwrap_or(b'i').to_ascii_lowercase());
            self.body.vars[var.index()].text = self.symbols.pinned(name);
            self.places.push(0..0);
            var
        });
        self.places[var.index()] = self.range();
        self.advance();
        Term::Var(var)
    }
}
