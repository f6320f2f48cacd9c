//! Literals, names, calls and everything in brackets.

use polya_base::Number;
use polya_model::Value;

use super::{Parsed, Parser};
use crate::ast::{Binary, Brackets, Clause, Expr, Kind, Name};
use crate::lex::{self, Kind as Token, Role};

/// Words that may follow a number without being its unit.
const CONNECTIVES: [&str; 14] = [
    "and", "or", "not", "in", "is", "if", "else", "elif", "for", "then", "over", "when", "do",
    "per",
];

impl Parser<'_, '_> {
    pub(super) fn atom(&mut self) -> Parsed<Expr> {
        const HELP: &str = "write a number, a name or a bracketed expression";
        if self.at_line_end() {
            return self.expected(
                "a value",
                "finish the expression, or put it in brackets to continue it on the next line",
            );
        }
        self.next_is(Role::Operand);
        let token = self.peek();
        let kind = match (token.kind, token.text) {
            (Token::Number, _) => return self.quantity(),
            (Token::Text, _) => self.quoted(),
            (Token::Name, "and" | "or" | "not" | "if" | "else" | "for") => {
                return self.expected("a value", HELP);
            }
            (Token::Name, _) => self.word()?,
            (_, "$" | "£" | "€") if self.ahead(1).kind == Token::Number => {
                let unit = match self.next().text {
                    "$" => "usd",
                    "£" => "gbp",
                    _ => "eur",
                };
                Kind::Quantity(self.number()?, Name { text: unit.into(), span: token.span })
            }
            (_, "(") => return self.parenthesis(),
            (_, "[") => self.bracketed("]", Self::list)?,
            (_, "{") => self.bracketed("}", Self::braces)?,
            _ => return self.expected("a value", HELP),
        };
        self.node(kind, token.span)
    }

    fn bracketed(&mut self, close: &str, parse: fn(&mut Self) -> Parsed<Kind>) -> Parsed<Kind> {
        self.next();
        let kind = self.enclosed(close, parse)?;
        if let Kind::List(items) | Kind::Set(items) = &kind
            && let [Expr { kind: Kind::Binary(Binary::Through, ..), span, .. }] = items[..]
        {
            return self.fail(
                span,
                "in brackets, this range would be a single element",
                "write `a..b` without them, or `set(a..b)`",
            );
        }
        Ok(kind)
    }

    fn word(&mut self) -> Parsed<Kind> {
        let name = self.take_name();
        Ok(match (name.text.as_str(), self.json) {
            ("None", _) | ("null", true) => Kind::Literal(Value::None),
            ("True", _) | ("true", true) => Kind::Literal(Value::Bool(true)),
            ("False", _) | ("false", true) => Kind::Literal(Value::Bool(false)),
            ("one", _) if self.eat("of") => {
                if self.sees("{") {
                    return self.weighted();
                }
                self.next_is(Role::Operand);
                self.expect("[", "list the alternatives: `one of [a, b]`")?;
                Kind::OneOf(self.enclosed("]", |parser| parser.separated("]", Self::expression))?)
            }
            ("lambda", _) if self.peek().kind == Token::Name => {
                return self.fail(
                    name.span,
                    "there are no lambdas",
                    "use a comprehension: `min(f(x) for x in xs)`",
                );
            }
            _ if self.eat("(") => Kind::Call(name, self.arguments()?),
            _ => Kind::Name(name.text),
        })
    }

    /// What follows `one of`, if it is in braces.
    fn weighted(&mut self) -> Parsed<Kind> {
        let weights = self.nested(Self::atom)?;
        if !matches!(weights.kind, Kind::Dict(_) | Kind::Comprehension(Brackets::Dict, ..)) {
            let help = "write `one of [a, b]`, or with weights `one of {a: 3, b: 1}`";
            return self.fail(weights.span, "in braces, each alternative needs a weight", help);
        }
        Ok(Kind::Weighted(weights.into()))
    }

    fn quoted(&mut self) -> Kind {
        let token = self.next();
        let value = if self.json { super::json::value_in_quotes(token) } else { None };
        value.unwrap_or_else(|| Kind::Quoted(lex::unescape(token.inside().0)))
    }

    fn number(&mut self) -> Parsed<Number> {
        let token = self.next();
        if token.text.starts_with('0') && token.text[1..].starts_with(|c: char| c.is_ascii_digit())
        {
            return self.fail(
                token.span,
                "a number cannot start with a zero",
                "write a thousand as `1000` or `1_000`, without a comma",
            );
        }
        let parsed = Number::parse(&token.text.replace(' ', ""));
        parsed.map_or_else(
            || {
                self.fail(
                    token.span,
                    "this number does not fit in 64 bits",
                    "use fewer digits, or a larger unit",
                )
            },
            Ok,
        )
    }

    fn unit_at(&self, by: usize) -> bool {
        let token = self.ahead(by);
        token.kind == Token::Name && !token.starts_line && !CONNECTIVES.contains(&token.text)
    }

    fn quantity(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let divisor =
            self.at > 0 && ["/", "//", "%", "**"].contains(&self.tokens[self.at - 1].text);
        let mut number = self.number()?;
        // `1/2 litre`, with no spaces round the stroke, is half a litre; `1 / 2 min` is a rate.
        let below = self.ahead(1);
        if self.sees("/")
            && below.kind == Token::Number
            && below.span.start == start.end + 1
            && self.unit_at(2)
            && !divisor
        {
            self.next();
            let Some(fraction) = number.checked_div(self.number()?) else {
                return self.fail(below.span, "division by zero", "correct the fraction");
            };
            number = fraction;
        }
        if !self.unit_at(0) {
            return self.node(Kind::Literal(Value::Number(number)), start);
        }
        let unit = self.take_name();
        if !self.sees("**") || number == Number::ONE {
            return self.node(Kind::Quantity(number, unit), start);
        }
        // In `6 m**2` only the unit is squared.
        if self.peek().span.start != unit.span.end {
            let help = format!(
                "write `{number} {0}**n` to raise the unit, or `({number} {0}) ** n`",
                unit.text
            );
            return self.fail(
                self.since(start),
                "this power could apply to the unit, or to the number too",
                help,
            );
        }
        self.next();
        let (amount, one) = (Expr::new(Kind::Literal(Value::Number(number)), start), one(unit));
        let power = self.nested(Self::atom)?;
        let power = self.node(Kind::Binary(Binary::Power, one.into(), power.into()), start)?;
        self.node(Kind::Binary(Binary::Multiply, amount.into(), power.into()), start)
    }

    fn parenthesis(&mut self) -> Parsed<Expr> {
        let start = self.next().span;
        let inner = self.enclosed(")", |parser| {
            if parser.sees(")") {
                return Ok(Expr::new(Kind::Tuple(Vec::new()), start));
            }
            let first = parser.expression()?;
            if !parser.sees(",") {
                return parser.maybe_generator(first);
            }
            let parts = parser.rest(first, ")", Self::expression)?;
            parser.node(Kind::Tuple(parts), start)
        })?;
        let inner = Expr { span: self.since(start), ..inner };
        if !self.unit_at(0) || crate::units::built_in(self.peek().text).is_none() {
            return Ok(inner);
        }
        let one = one(self.take_name());
        self.node(Kind::Binary(Binary::Multiply, inner.into(), one.into()), start)
    }

    fn rest<T>(
        &mut self,
        first: T,
        close: &str,
        parse: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut all = if self.eat(",") { self.separated(close, parse)? } else { Vec::new() };
        all.insert(0, first);
        Ok(all)
    }

    fn list(&mut self) -> Parsed<Kind> {
        if self.sees("]") {
            return Ok(Kind::List(Vec::new()));
        }
        let first = self.expression()?;
        if self.sees("for") {
            return self.comprehension(Brackets::List, first);
        }
        Ok(Kind::List(self.rest(first, "]", Self::expression)?))
    }

    fn braces(&mut self) -> Parsed<Kind> {
        if self.sees("}") {
            return Ok(Kind::Set(Vec::new()));
        }
        let first = self.expression()?;
        if self.sees("for") {
            return self.comprehension(Brackets::Set, first);
        }
        if !self.eat(":") {
            return Ok(Kind::Set(self.rest(first, "}", Self::expression)?));
        }
        let value = self.expression()?;
        if self.sees("for") {
            let start = first.span;
            let pair = self.node(Kind::Tuple(vec![first, value]), start)?;
            return self.comprehension(Brackets::Dict, pair);
        }
        let pairs = self.rest((first, value), "}", |parser| {
            let key = parser.expression()?;
            parser.expect(":", "write each entry as `key: value`")?;
            Ok((key, parser.expression()?))
        })?;
        Ok(Kind::Dict(pairs))
    }

    pub(super) fn maybe_generator(&mut self, element: Expr) -> Parsed<Expr> {
        if !self.sees("for") {
            return Ok(element);
        }
        let start = element.span;
        let kind = self.comprehension(Brackets::Generator, element)?;
        self.node(kind, start)
    }

    fn comprehension(&mut self, brackets: Brackets, element: Expr) -> Parsed<Kind> {
        let mut clauses = Vec::new();
        loop {
            if self.eat("for") {
                let pattern = self.pattern()?;
                self.expect("in", "write `for x in collection`")?;
                clauses.push(Clause::For(pattern, self.disjunction()?));
            } else if self.eat("if") {
                clauses.push(Clause::If(self.disjunction()?));
            } else {
                return Ok(Kind::Comprehension(brackets, element.into(), clauses));
            }
        }
    }

    /// The names after `for` or `let`.
    pub(super) fn pattern(&mut self) -> Parsed<Expr> {
        self.tuple_of(|parser| parser.nested(Self::atom))
    }
}

fn one(unit: Name) -> Expr {
    let span = unit.span;
    Expr::new(Kind::Quantity(Number::ONE, unit), span)
}
