//! The body of an operator.

use polya_base::Span;

use super::{Failed, Parsed, Parser};
use crate::ast::{Binary, By, Expr, Kind, Statement};
use crate::lex::Token;

/// The operator of `+=` and its like.
pub(super) fn augmented(symbol: &str) -> Option<Binary> {
    Binary::from_symbol(symbol.strip_suffix('=')?)
}

impl<'a> Parser<'a, '_> {
    pub(super) fn block(&mut self) -> Parsed<Vec<Statement>> {
        const OUTER: [&str; 8] =
            ["operator", "goal", "illegal", "def", "state", "given", "problem", "space"];
        self.nested(|parser| parser.lines(Self::statement, &OUTER))
    }

    fn statement(&mut self, body: &mut Vec<Statement>) -> Parsed<()> {
        let token = self.peek();
        let keyword = if self.sees_assignment() { "" } else { token.text };
        if ["require", "cost", "duration", "let", "if", "for", "pass", "together", "by"]
            .contains(&keyword)
        {
            self.next();
        }
        let statement = match keyword {
            "pass" => return Ok(()),
            "require" => Statement::Require(self.expression()?),
            "cost" => Statement::Cost(self.expression()?),
            "duration" => Statement::Duration(self.expression()?),
            "together" => Statement::Together(token.span, self.block()?),
            "by" => Statement::By(self.implementation(token.span)?),
            "if" => self.branches()?,
            "let" => {
                let pattern = self.pattern()?;
                let value = self
                    .expect("=", "write `let name = value`; a `let` takes no type")
                    .and_then(|()| self.expressions());
                let failed = value.is_err();
                body.push(Statement::Let(
                    pattern,
                    value.unwrap_or(Expr::new(Kind::Error, token.span)),
                ));
                return if failed { Err(Failed) } else { Ok(()) };
            }
            "for" => {
                let pattern = self.pattern()?;
                self.expect("in", "write `for x in collection { ... }`")?;
                Statement::For(pattern, self.expressions()?, self.block()?)
            }
            "while" => {
                return self.fail(
                    token.span,
                    "there is no `while`",
                    "use `for` over a range, with an `if` inside",
                );
            }
            "break" | "continue" | "return" => {
                let help = "put the rest under an `if`, or cancel the operator with `require`";
                return self.fail(token.span, format!("there is no `{keyword}`"), help);
            }
            "else" | "elif" => {
                return self.fail(
                    token.span,
                    format!("`{keyword}` has no `if`"),
                    "put it straight after the `}` of an `if`",
                );
            }
            _ => self.assignment()?,
        };
        body.push(statement);
        Ok(())
    }

    /// What follows `by`.
    fn implementation(&mut self, start: Span) -> Parsed<By> {
        let space = self.label("write `by space { name = value }`")?;
        let line = |parser: &mut Self, settings: &mut Vec<_>| {
            if !parser.sees_assignment() {
                let help = "a `by` holds only `name = value`; declare the rest in its space";
                return parser.expected("a setting", help);
            }
            parser.setting().map(|setting| settings.push(setting))
        };
        let has_block = self.sees(":") || self.peek().text == "{";
        // A `goal` here is more likely misplaced than a sign of a missing brace.
        let settings = if has_block { self.lines(line, &["operator"])? } else { Vec::new() };
        Ok(By { space, settings, span: self.since(start) })
    }

    /// What follows `if` or `elif`.
    fn branches(&mut self) -> Parsed<Statement> {
        let (condition, yes) = (self.expression()?, self.block()?);
        let otherwise = self.eat_anywhere("else");
        let no = if self.eat_anywhere("elif") || otherwise && self.eat("if") {
            vec![self.nested(Self::branches)?]
        } else if otherwise {
            self.block()?
        } else {
            Vec::new()
        };
        Ok(Statement::If(condition, yes, no))
    }

    /// The first sign of `name++` or `name--`.
    fn increment(&self) -> Option<Token<'a>> {
        let (sign, after) = (self.ahead(1), self.ahead(3));
        let ends = after.starts_line || [";", "}"].contains(&after.text);
        (["+", "-"].contains(&sign.text) && self.ahead(2).text == sign.text && ends).then_some(sign)
    }

    fn assignment(&mut self) -> Parsed<Statement> {
        if let Some(step) = self.increment() {
            return self.fail(
                step.span,
                format!("there is no `{0}{0}`", step.text),
                format!("write `{}= 1`", step.text),
            );
        }
        let target = self.expressions()?;
        if self.eat("=") {
            return Ok(Statement::Assign(target, self.expressions()?));
        }
        if let Some(operator) = augmented(self.peek().text).filter(|_| !self.at_line_end()) {
            self.next();
            return Ok(Statement::Augment(target, operator, self.expression()?));
        }
        if let Some(word) = target.name().filter(|_| !self.at_line_end() && !self.sees("}")) {
            if word == "reward" {
                let help = "a reward belongs to a state: write `reward ...` outside the operator, \
                    or use `cost`";
                return self.fail(target.span, "`reward` does not start a statement", help);
            }
            let help = polya_base::closest(word, super::STATEMENT_KEYWORDS).map_or_else(
                || "an operator holds `require`, `let`, assignments, `if`, `for` and `cost`".into(),
                |keyword| format!("did you mean `{keyword}`?"),
            );
            return self.fail(target.span, format!("`{word}` does not start a statement"), help);
        }
        Ok(Statement::Expr(target))
    }
}
