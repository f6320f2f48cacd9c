//! Formulas, arithmetic, literals and lists.

use std::mem;

use polya_base::{Diagnostic, closest};

use super::{Lexeme, Parsed, Parser};
use crate::actions;
use crate::math::{Function, Operator};
use crate::term::{Head, Kind, Relation, Symbol, Term, Variable};

impl Parser<'_> {
    /// Any term or formula.
    pub fn expression(&mut self) -> Parsed<Term> {
        self.nested(|parser| {
            let conjunction =
                |parser: &mut Self| Ok(chain(Kind::And, parser.separated("&", Self::negation)?));
            Ok(chain(Kind::Or, parser.separated("|", conjunction)?))
        })
    }

    /// An expression that can be true or false.
    pub(super) fn formula(&mut self) -> Parsed<Term> {
        let start = self.next;
        let formula = self.expression()?;
        if matches!(formula.kind(), None | Some(Kind::Arithmetic(_))) && !formula.is_variable() {
            let message = format!("`{}` is a value, where a condition is needed", formula.brief());
            return Err(Diagnostic::error(self.span_from(start), message));
        }
        Ok(formula)
    }

    fn negation(&mut self) -> Parsed<Term> {
        if self.eat_word("not") {
            return Ok(Term::of(Kind::Not, [self.nested(Self::negation)?]));
        }
        let left = self.sum()?;
        let sign = self.sign_ahead(0);
        let Some(&(_, relation)) = Relation::SIGNS.iter().find(|(known, _)| *known == sign) else {
            return Ok(left);
        };
        self.next += 1;
        let right = self.sum()?;
        Ok(Term::of(Kind::Relation(relation), [self.as_data(left), self.as_data(right)]))
    }

    /// An operand is data, so it leaves the namespace that it was put in as a would-be query.
    fn as_data(&self, term: Term) -> Term {
        match term.head() {
            Some(head) if head.namespace == self.namespace && head.namespace != Symbol::DEFAULT => {
                term.in_namespace(Symbol::DEFAULT)
            }
            _ => term,
        }
    }

    fn sum(&mut self) -> Parsed<Term> {
        self.operations(&[Operator::Plus, Operator::Minus], |parser| {
            use Operator::*;
            parser.operations(&[Times, Divide, Quotient, Remainder], Self::power)
        })
    }

    fn operations(
        &mut self,
        operators: &[Operator],
        operand: fn(&mut Self) -> Parsed<Term>,
    ) -> Parsed<Term> {
        let start = self.next;
        let mut left = operand(self)?;
        while let Some(&operator) = operators.iter().find(|operator| match operator {
            Operator::Quotient | Operator::Remainder => self.at_word(operator.sign().trim()),
            _ => self.sign_ahead(0) == operator.sign(),
        }) {
            self.next += 1;
            let right = operand(self)?;
            left = self.arithmetic(operator, vec![left, right], start)?;
        }
        Ok(left)
    }

    fn arithmetic(&self, operator: Operator, operands: Vec<Term>, start: usize) -> Parsed<Term> {
        let is_numeric = |term: &Term| {
            let is_computed = matches!(term.kind(), Some(Kind::Arithmetic(_) | Kind::Function(_)));
            is_computed || term.is_variable() || term.number().is_some()
        };
        if let Some(odd) = operands.iter().find(|operand| !is_numeric(operand)) {
            let sign = operator.sign().trim();
            let message = format!("`{sign}` needs numbers, and `{}` is not one", odd.brief());
            let error = Diagnostic::error(self.span_from(start), message);
            return Err(if odd.as_text().is_some() {
                error.help("join strings with `.concat(A, B, Joined)`")
            } else if odd.kind() == Some(Kind::Foreign) {
                error.help("polya knows Jason's `math` functions, and cannot run any in Java")
            } else {
                error.help("if a step or a plan ends before the sign, it lacks its `;` or `.`")
            });
        }
        let operands = operands.into_iter().map(|operand| self.as_data(operand));
        Ok(Term::of(Kind::Arithmetic(operator), operands))
    }

    fn power(&mut self) -> Parsed<Term> {
        let start = self.next;
        let base = self.signed()?;
        if !self.eat("**") {
            return Ok(base);
        }
        let exponent = self.nested(Self::power)?;
        self.arithmetic(Operator::Power, vec![base, exponent], start)
    }

    fn signed(&mut self) -> Parsed<Term> {
        let start = self.next;
        let operator = match self.sign_ahead(0) {
            "-" => Operator::Minus,
            "+" => Operator::Plus,
            _ => return self.primary(),
        };
        self.next += 1;
        match self.primary()? {
            Term::Number(number) => Ok(Term::Number(operator.apply(0.0, number))),
            operand => self.arithmetic(operator, vec![operand], start),
        }
    }

    fn primary(&mut self) -> Parsed<Term> {
        match self.peek().clone() {
            Lexeme::Value(value) => {
                self.next += 1;
                Ok(value)
            }
            Lexeme::Sign("(") => {
                self.next += 1;
                let inner = self.expression()?;
                self.expect(")", "`)`")?;
                Ok(inner)
            }
            Lexeme::Sign("[") => self.list(),
            Lexeme::Sign("{") => self.nested(Self::quotation),
            Lexeme::Name(_) | Lexeme::Variable(_) | Lexeme::Sign("~" | "::") => self.literal(),
            _ => Err(self.expected("a term")),
        }
    }

    /// Reads `part` in the default namespace, as arguments and members of lists are.
    fn inside<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = mem::replace(&mut self.namespace, Symbol::DEFAULT);
        let read = self.nested(part);
        self.namespace = outer;
        read
    }

    fn list(&mut self) -> Parsed<Term> {
        self.inside(|parser| {
            parser.expect("[", "a list")?;
            let mut items = Vec::new();
            if !matches!(parser.sign_ahead(0), "]" | "|") {
                items = parser.separated(",", Self::negation)?;
            }
            let mut tail = Term::Nil;
            if parser.eat("|") {
                tail = match parser.peek() {
                    &Lexeme::Variable(name) => parser.variable_token(name),
                    Lexeme::Sign("[") => parser.list()?,
                    _ => return Err(parser.expected("a variable or a list after `|`")),
                };
            }
            parser.expect("]", "`,` or `]`")?;
            Ok(Term::list_onto(items, tail))
        })
    }

    /// `term`, with the annotations that follow, if any do.
    pub(super) fn annotate(&mut self, term: Term) -> Parsed<Term> {
        if self.sign_ahead(0) != "[" {
            return Ok(term);
        }
        let list = self.list()?;
        Ok(term.with_annotations(Term::annotation_list(list.items().cloned(), list.tail().clone())))
    }

    pub(super) fn variable_token(&mut self, name: Symbol) -> Term {
        self.next += 1;
        self.variable(name)
    }

    fn variable(&mut self, name: Symbol) -> Term {
        // `_` and `_Word` are new each time, but `_1` is not.
        let is_anonymous = (name.name().strip_prefix('_'))
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
        let next = self.slots;
        let slot = if is_anonymous { next } else { *self.variables.entry(name).or_insert(next) };
        self.slots += u32::from(slot == next);
        Term::Variable(Variable { slot, name })
    }

    pub fn literal(&mut self) -> Parsed<Term> {
        let namespace = self.qualifier();
        let negated = self.eat("~");
        let bare = match *self.peek() {
            Lexeme::Variable(name) => self.variable_token(name),
            Lexeme::Name(name) => self.application(name)?,
            _ => return Err(self.expected("a literal, such as `on(a, b)`")),
        };
        match &bare {
            Term::Atom(Symbol::TRUE | Symbol::FALSE) if !negated => return Ok(bare),
            Term::Atom(name) if &*name.name() == "this_ns" => return Ok(Term::Atom(self.module)),
            // `.include` loads into the namespace that it is called in.
            _ if bare.head().is_some_and(|head| &*head.functor.name() == ".include") => {}
            _ if !bare.is_pattern() && !negated => return Ok(bare),
            _ => {}
        }
        let literal = self.annotate(bare.with_head(|head| head.negated = negated))?;
        Ok(match namespace {
            Term::Atom(name) => {
                literal.in_namespace(self.locals.get(&name).copied().unwrap_or(name))
            }
            variable => Term::of(Kind::Qualified, [variable, literal]),
        })
    }

    fn qualifier(&mut self) -> Term {
        if self.eat("::") {
            return Term::Atom(self.module);
        }
        let namespace = match (self.peek(), self.sign_ahead(1)) {
            (Lexeme::Name(_), "::") if self.at_word("this_ns") => Term::Atom(self.module),
            (&Lexeme::Name(name), "::") => Term::Atom(name),
            (&Lexeme::Variable(name), "::") => self.variable(name),
            _ => return Term::Atom(self.namespace),
        };
        self.next += 2;
        namespace
    }

    /// The name at hand with its arguments: a structure, a function or an internal action.
    pub(super) fn application(&mut self, functor: Symbol) -> Parsed<Term> {
        let start = self.next;
        self.next += 1;
        let mut args = Vec::new();
        if self.eat("(") && !self.eat(")") {
            args = self.inside(|parser| parser.separated(",", Self::expression))?;
            self.expect(")", "`,` or `)`")?;
        }
        let mut head = Head::literal(functor);
        let name = functor.name();
        let name = name.strip_prefix("jason.stdlib").unwrap_or(&name);
        if let Some(&rule) = self.texts.functions.get(&(functor, args.len())) {
            head = Head { kind: Kind::Function(Function::Rule), functor: rule, ..head };
        } else if let Some(function) = Function::named(name, args.len()) {
            head.kind = Kind::Function(function);
        } else if name == ".puts" && args.first().is_some_and(|text| text.as_text().is_some()) {
            return Ok(self.interpolation(&args));
        } else if let Some(number) = actions::number(name) {
            head.kind = Kind::Action(number);
        } else if name.contains('.') && !name.starts_with('\'') {
            (head.kind, head.place) = (Kind::Foreign, self.place_from(start));
            if name.starts_with('.') {
                let message = format!("there is no internal action `{name}`, so this will fail");
                let mut warning = Diagnostic::warning(self.tokens[start].span, message);
                warning.help =
                    closest(name, actions::names()).map(|n| format!("did you mean `{n}`?"));
                self.warn(warning);
            }
        }
        Ok(Term::new(head, args))
    }

    /// `.puts("a #{X}")` as `.print("a ", X)`: only here are the variables known by name.
    fn interpolation(&mut self, args: &[Term]) -> Term {
        let mut pieces = Vec::new();
        for mut text in args.iter().filter_map(Term::as_text) {
            while let Some((before, rest)) = text.split_once("#{")
                && let Some((name, after)) = rest.split_once('}')
            {
                let is_variable = name.starts_with(|c: char| c.is_uppercase() || c == '_');
                let value =
                    if is_variable { self.variable(Symbol::new(name)) } else { Term::text(name) };
                pieces.extend([Term::text(before), value]);
                text = after;
            }
            pieces.push(Term::text(text));
        }
        let result = args.last().filter(|last| last.is_variable());
        pieces.extend(result.cloned());
        actions::call(if result.is_some() { ".concat" } else { ".print" }, pieces)
    }
}

/// `a & (b & c)` from `[a, b, c]`.
fn chain(kind: Kind, parts: Vec<Term>) -> Term {
    parts.into_iter().rev().reduce(|rest, part| Term::of(kind, [part, rest])).unwrap_or_default()
}
