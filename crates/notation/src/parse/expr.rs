//! Operators, with Python's precedence.

use polya_base::{Span, limits};
use polya_model::{Comparison, Value};

use super::{Parsed, Parser};
use crate::ast::{Arguments, Binary, Expr, Kind};
use crate::lex;

impl Parser<'_, '_> {
    pub(super) fn node(&mut self, kind: Kind, start: Span) -> Parsed<Expr> {
        let expr = Expr::new(kind, self.since(start));
        if expr.height > limits::NESTING { self.too_deep(expr.span) } else { Ok(expr) }
    }

    /// One expression, or several separated by commas as a tuple.
    pub(super) fn expressions(&mut self) -> Parsed<Expr> {
        self.tuple_of(Self::expression)
    }

    pub(super) fn tuple_of(&mut self, parse: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let start = self.peek().span;
        let first = parse(self)?;
        if !self.sees(",") {
            return Ok(first);
        }
        let mut parts = vec![first];
        while self.eat(",") {
            parts.push(parse(self)?);
        }
        self.node(Kind::Tuple(parts), start)
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let start = parser.peek().span;
            let value = parser.disjunction()?;
            if parser.eat("?") {
                return parser.node(Kind::Optional(value.into()), start);
            }
            if !parser.eat("if") {
                return Ok(value);
            }
            let condition = parser.disjunction()?;
            parser.conditional(value, condition)
        })
    }

    /// The rest of `value if condition else other`.
    pub(super) fn conditional(&mut self, value: Expr, condition: Expr) -> Parsed<Expr> {
        self.expect("else", "write `a if condition else b`")?;
        let (start, other) = (value.span, self.expression()?);
        self.node(Kind::IfElse([condition, value, other].into()), start)
    }

    pub(super) fn disjunction(&mut self) -> Parsed<Expr> {
        self.chain("or", Kind::Or, |parser| parser.chain("and", Kind::And, Self::negation))
    }

    /// No statement starts or ends with `and` or `or`, so a line may break on either side of one.
    fn chain(
        &mut self,
        word: &str,
        kind: fn(Vec<Expr>) -> Kind,
        operand: fn(&mut Self) -> Parsed<Expr>,
    ) -> Parsed<Expr> {
        let start = self.peek().span;
        let first = operand(self)?;
        if self.peek().text != word {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat_anywhere(word) {
            self.join_lines();
            operands.push(operand(self)?);
        }
        self.node(kind(operands), start)
    }

    /// Lets the statement go on with the next line.
    pub(super) fn join_lines(&mut self) {
        let next = self.peek().text;
        if next != "}" && !["require", "let"].contains(&next) && !self.sees_assignment() {
            self.tokens[self.at].starts_line = false;
        }
    }

    fn negation(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        if self.eat("not") {
            let operand = self.nested(Self::negation)?;
            return self.node(Kind::Not(operand.into()), start);
        }
        let first = self.binary(0)?;
        let mut links = Vec::new();
        loop {
            let identity = self.sees("is");
            let Some(comparison) = self.comparison() else { break };
            let right = self.binary(0)?;
            if identity && !matches!(right.kind, Kind::Literal(Value::None | Value::Bool(_))) {
                return self.fail(
                    right.span,
                    "`is` only tests for None",
                    "compare with `==` or `!=`",
                );
            }
            links.push((comparison, right));
        }
        if links.is_empty() {
            Ok(first)
        } else {
            self.node(Kind::Compare(first.into(), links), start)
        }
    }

    fn comparison(&mut self) -> Option<Comparison> {
        if self.at_line_end() {
            return None;
        }
        let (comparison, words) = match (self.peek().text, self.ahead(1).text) {
            ("is", "not") => (Comparison::NotEqual, 2),
            ("not", "in") => (Comparison::NotIn, 2),
            ("==" | "is", _) => (Comparison::Equal, 1),
            ("!=", _) => (Comparison::NotEqual, 1),
            ("<", _) => (Comparison::Less, 1),
            ("<=", _) => (Comparison::LessEqual, 1),
            (">", _) => (Comparison::Greater, 1),
            (">=", _) => (Comparison::GreaterEqual, 1),
            ("in", _) => (Comparison::In, 1),
            _ => return None,
        };
        self.at += words;
        Some(comparison)
    }

    /// Operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<Expr> {
        let start = self.peek().span;
        let mut left = if self.eat_prefix("-") {
            let operand = self.nested(|parser| parser.binary(Binary::NEGATION))?;
            self.node(Kind::Negate(operand.into()), start)?
        } else {
            self.eat_prefix("+");
            self.postfix()?
        };
        while let Some(operator) = Binary::from_symbol(self.peek().text)
            && operator.precedence() > floor
            && !self.at_line_end()
        {
            self.next();
            let right =
                self.nested(|parser| parser.binary(operator.precedence().min(Binary::NEGATION)))?;
            left = self.node(Kind::Binary(operator, left.into(), right.into()), start)?;
        }
        Ok(left)
    }

    pub(super) fn postfix(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let mut expr = self.atom()?;
        loop {
            let kind = if self.eat("[") {
                self.enclosed("]", |parser| parser.subscript(expr))?
            } else if self.eat(".") {
                let name = self.name("write a method, such as `.append(x)`")?;
                if !self.eat("(") {
                    let help = format!(
                        "values have no attributes; declare a table and write `{}[...]`",
                        name.text
                    );
                    return self.fail(
                        name.span,
                        format!("expected `(` after `.{}`", name.text),
                        help,
                    );
                }
                Kind::Method(expr.into(), name, self.arguments()?)
            } else {
                return Ok(expr);
            };
            expr = self.node(kind, start)?;
        }
    }

    fn subscript(&mut self, list: Expr) -> Parsed<Kind> {
        let mut bounds = [None, None, None];
        if !self.sees(":") {
            let index = self.expressions()?;
            if !self.sees(":") {
                return Ok(Kind::Index(list.into(), index.into()));
            }
            bounds[0] = Some(index);
        }
        for bound in &mut bounds[1..] {
            if self.eat_prefix(":") && !self.sees(":") && !self.sees("]") {
                *bound = Some(self.expression()?);
            }
        }
        Ok(Kind::Slice(list.into(), bounds.into()))
    }

    /// The arguments of a call whose `(` has just been taken.
    pub(super) fn arguments(&mut self) -> Parsed<Arguments> {
        let mut arguments = Arguments::default();
        self.enclosed(")", |parser| {
            parser.separated(")", |parser| {
                if parser.peek().kind == lex::Kind::Name && parser.ahead(1).text == "=" {
                    let name = parser.take_name();
                    parser.next();
                    arguments.named.push((name, parser.expression()?));
                } else {
                    let value = parser.expression()?;
                    arguments.positional.push(parser.maybe_generator(value)?);
                }
                Ok(())
            })
        })?;
        Ok(arguments)
    }
}
