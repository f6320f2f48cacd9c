//! The objects given to `smem --add`, `--remove` and `--query`.

use std::ops::Range;

use super::Fault;
use super::lexer::{Token, tokens};
use crate::symbols::{Symbols, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part<'a> {
    /// Pinned.
    Const(Value),
    /// `@7`.
    Number(u64),
    /// `@home`, which other commands can name too.
    Alias(&'a str),
    /// A variable.
    Local(&'a str),
    /// The object between two attributes of a path.
    Step(usize),
}

pub struct Written<'a> {
    pub owner: Part<'a>,
    pub attr: Value,
    pub value: Part<'a>,
    /// As in `^next @2 (0.7)`, or 0.
    pub weight: f64,
}

/// One object, whose attributes may be negated or have no value.
pub struct Pattern<'a> {
    pub owner: Part<'a>,
    pub features: Vec<(bool, Value, Option<Part<'a>>)>,
}

struct Reader<'a, 's> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    at: usize,
    symbols: &'s mut Symbols,
}

impl<'a> Reader<'a, '_> {
    fn is_done(&self) -> bool {
        self.tokens[self.at].0 == Token::End
    }

    fn is_at(&self, sign: &str) -> bool {
        matches!(self.tokens[self.at].0, Token::Sign(found) if found == sign)
    }

    fn accept(&mut self, sign: &str) -> bool {
        let found = self.is_at(sign);
        self.at += usize::from(found);
        found
    }

    fn expected(&self, wanted: &str) -> Fault {
        Fault::new(self.tokens[self.at].1.clone(), format!("expected {wanted}"))
    }

    fn close(&mut self, wanted: &str) -> Result<(), Fault> {
        if self.accept(")") { Ok(()) } else { Err(self.expected(wanted)) }
    }

    /// The next part, if it is of the kind wanted.
    fn part(&mut self, wanted: fn(Part) -> bool) -> Option<Part<'a>> {
        let (token, range) = &self.tokens[self.at];
        let written = &self.text[range.clone()];
        let part = match token {
            Token::Variable(name) => Part::Local(name),
            Token::Text(_) if written.starts_with('@') => match written[1..].parse::<i64>() {
                Ok(number @ 1..) => Part::Number(number as u64),
                _ => Part::Alias(written),
            },
            Token::Text(text) => Part::Const(self.symbols.text(text)),
            Token::Int(int) => Part::Const(self.symbols.int(*int)),
            Token::Float(float) => Part::Const(self.symbols.float(*float)),
            _ => return None,
        };
        if let Part::Const(value) = part {
            self.symbols.pin(value);
        }
        self.at += usize::from(wanted(part));
        wanted(part).then_some(part)
    }

    fn open(&mut self) -> Result<Part<'a>, Fault> {
        let owner = self.accept("(").then(|| self.part(|part| !matches!(part, Part::Const(_))));
        owner.flatten().ok_or_else(|| self.expected("an object, such as (<x> ^name value)"))
    }

    fn attribute(&mut self) -> Result<Value, Fault> {
        match self.part(|part| matches!(part, Part::Const(_))) {
            Some(Part::Const(attr)) => Ok(attr),
            _ => Err(self.expected("an attribute")),
        }
    }

    fn weight(&mut self) -> Result<f64, Fault> {
        if !self.accept("(") {
            return Ok(0.0);
        }
        let weight = match self.tokens[self.at].0 {
            Token::Int(int @ 0..) => int as f64,
            Token::Float(float @ 0.0..) => float,
            _ => return Err(self.expected("a weight of 0 or more, or `)` before this `(`")),
        };
        self.at += 1;
        self.close("`)`").map(|()| weight)
    }

    fn clause(&mut self, facts: &mut Vec<Written<'a>>) -> Result<(), Fault> {
        let object = self.open()?;
        while self.accept("^") {
            let (mut owner, mut attr) = (object, self.attribute()?);
            while self.accept(".") {
                let value = Part::Step(self.at);
                facts.push(Written { owner, attr, value, weight: 0.0 });
                (owner, attr) = (value, self.attribute()?);
            }
            let before = facts.len();
            while let Some(value) = self.part(|_| true) {
                let weight = self.weight()?;
                let weight = if matches!(value, Part::Const(_)) { 0.0 } else { weight };
                facts.push(Written { owner, attr, value, weight });
            }
            if facts.len() == before {
                return Err(self.expected("a value"));
            }
        }
        self.close("`^` or `)`")
    }
}

/// The facts, in the order written. Like Soar, it stops at whatever follows an object and is not
/// another; that comes back as a warning.
pub fn objects<'a>(
    text: &'a str,
    symbols: &mut Symbols,
) -> Result<(Vec<Written<'a>>, Option<Fault>), Fault> {
    let mut reader = Reader { text, tokens: tokens(text)?, at: 0, symbols };
    let mut facts = Vec::new();
    while reader.is_at("(") || reader.at == 0 && !reader.is_done() {
        reader.clause(&mut facts)?;
    }
    let unread = (!reader.is_done()).then(|| {
        let start = reader.tokens[reader.at].1.start;
        let shown: String = text[start..].lines().take(1).flat_map(str::chars).take(40).collect();
        let message = format!(
            "`smem --add` ignores everything from `{}` on, as Soar does: is there a stray `)`?",
            polya_base::printable(shown.trim_end())
        );
        Fault::new(start..text.len(), message)
    });
    Ok((facts, unread))
}

pub fn pattern<'a>(text: &'a str, symbols: &mut Symbols) -> Result<Pattern<'a>, Fault> {
    let mut reader = Reader { text, tokens: tokens(text)?, at: 0, symbols };
    let mut pattern = Pattern { owner: reader.open()?, features: Vec::new() };
    loop {
        let is_negated = reader.accept("-");
        if reader.accept("^") {
            let (attr, first) = (reader.attribute()?, reader.part(|_| true));
            let more = std::iter::from_fn(|| reader.part(|_| true).map(Some));
            pattern
                .features
                .extend([first].into_iter().chain(more).map(|it| (is_negated, attr, it)));
            continue;
        }
        reader.close("`^` or `)`")?;
        if reader.is_done() {
            return Ok(pattern);
        }
        if reader.open()? != pattern.owner {
            reader.at -= 1;
            return Err(reader.expected("the same object as before"));
        }
    }
}
