//! The lines of a `words` block.

use polya_model::WordKind;

use super::{Parsed, Parser};
use crate::ast::Piece;
use crate::ast::world::{Sense, Word};
use crate::lex::Kind as Token;

impl Parser<'_, '_> {
    pub(super) fn word_line(&mut self, words: &mut Vec<Word>) -> Parsed<()> {
        let keyword = self.keyword(&WordKind::KEYWORDS.map(|each| each.0))?;
        let kind = WordKind::KEYWORDS.iter().find(|each| each.0 == keyword.text);
        let kind = kind.expect("it is one of the keywords").1;
        let phrases = self.phrases()?;
        let opposites = if self.eat_anywhere("opposite") { self.phrases()? } else { Vec::new() };
        let (span, parameters) = (self.since(keyword.span), self.parameters()?);
        let sense = if self.eat("do") {
            let operator = self.name("write `do operator(x)`")?;
            let arguments = |parser: &mut Self| parser.separated(")", Self::expression);
            let arguments = if self.eat("(") { self.enclosed(")", arguments)? } else { Vec::new() };
            Sense::Step(operator, arguments)
        } else if self.eat("by") {
            Sense::Chain(self.label("write `group \"stack\" by \"on\"`")?)
        } else if self.eat("=") {
            self.join_lines();
            Sense::Value(self.expression()?)
        } else {
            Sense::Told
        };
        words.push(Word { kind, phrases, opposites, parameters, sense, span });
        Ok(())
    }

    fn phrases(&mut self) -> Parsed<Vec<Vec<Piece>>> {
        let mut phrases = Vec::new();
        loop {
            if self.peek().kind != Token::Text {
                return self.expected("a phrase in quotes", "write, for example, `noun \"cube\"`");
            }
            phrases.push(self.description());
            if !self.eat(",") {
                return Ok(phrases);
            }
        }
    }
}
