//! The clauses of an agent's file: beliefs, rules, goals, plans with their bodies, and directives.

use polya_base::{Diagnostic, Span};

use super::{Lexeme, Parsed, Parser};
use crate::actions;
use crate::term::{Change, Deed, Head, Kind, Symbol, Term};

pub enum Clause {
    /// A literal or a rule.
    Belief(Term),
    Goal(Term),
    Plan(Term),
    Directive(Term, Span),
    Begin(Term, Span),
    End(Span),
}

impl Parser<'_> {
    pub fn clause(&mut self) -> Parsed<Clause> {
        self.variables.clear();
        self.slots = 0;
        let start = self.next;
        if self.eat("{") {
            return self.directive(start);
        }
        if self.at_plan(0) {
            return Ok(Clause::Plan(self.plan()?));
        }
        let is_goal = self.eat("!");
        if !matches!(self.peek(), Lexeme::Name(_) | Lexeme::Variable(_) | Lexeme::Sign("~" | "::"))
        {
            return Err(self.expected(if is_goal {
                "a goal"
            } else {
                "a belief, a goal or a plan"
            }));
        }
        let mut literal = self.literal()?;
        if !literal.is_literal() {
            let role = if is_goal { "an initial goal" } else { "a belief" };
            let message = format!("`{}` cannot be {role}", literal.brief());
            let help = if literal.is_variable() {
                "a name that starts with a capital letter is a variable"
            } else {
                "an action belongs in a plan's body, where steps are separated by `;`"
            };
            return Err(Diagnostic::error(self.span_from(start), message).help(help));
        }
        if !is_goal && self.eat(":-") {
            literal = Term::of(Kind::Rule, [literal, self.formula()?]);
        }
        if matches!(self.sign_ahead(0), "<-" | ":") {
            return Err(self
                .expected("`.`")
                .help("a plan starts with a trigger, such as `+!goal`"));
        }
        self.expect(".", "`.`")?;
        Ok(if is_goal { Clause::Goal(literal) } else { Clause::Belief(literal) })
    }

    fn directive(&mut self, start: usize) -> Parsed<Clause> {
        let begins = self.eat_word("begin");
        let &Lexeme::Name(name) = self.peek() else {
            return Err(self.expected("a directive, such as `include(\"file.asl\")`"));
        };
        let directive = self.application(name)?;
        self.expect("}", "`}`")?;
        let span = self.span_from(start);
        Ok(match &*name.name() {
            _ if begins => Clause::Begin(directive, span),
            "end" => Clause::End(span),
            _ => Clause::Directive(directive, span),
        })
    }

    fn at_plan(&self, by: usize) -> bool {
        matches!(self.sign_ahead(by), "@" | "+" | "-" | "^")
    }

    /// A plan with its full stop and its sub-plans, which share its variables.
    pub fn plan(&mut self) -> Parsed<Term> {
        let start = self.next;
        let (label, trigger) = (self.label()?, self.trigger()?);
        let plan = self.plan_after(label, trigger, start)?;
        // The full stop of a plan in a string may be left out.
        if self.in_file || !self.at_end() {
            let has_body = plan.args()[3].steps().next().is_some();
            self.expect(".", if has_body { "`;` or `.`" } else { "`:`, `<-` or `.`" })?;
        }
        let mut plans = Vec::new();
        if self.sign_ahead(0) == "{" && (self.at_plan(1) || self.sign_ahead(1) == "}") {
            self.next += 1;
            while !self.eat("}") {
                plans.push(self.nested(Self::plan)?);
            }
        }
        Ok(plan.with_arg(5, Term::list(plans)))
    }

    fn label(&mut self) -> Parsed<Term> {
        let unlabelled = Term::Atom(Symbol::UNLABELLED);
        if !self.eat("@") {
            return Ok(unlabelled);
        }
        let label = match *self.peek() {
            Lexeme::Name(name) => self.application(name)?.in_namespace(self.namespace),
            Lexeme::Variable(name) => self.variable_token(name),
            Lexeme::Sign("[") => unlabelled,
            _ => return Err(self.expected("a label or its annotations")),
        };
        self.annotate(label)
    }

    pub fn trigger(&mut self) -> Parsed<Term> {
        let change = match (self.sign_ahead(0), self.sign_ahead(1)) {
            ("+", "!") => Change::Achieve,
            ("-", "!") => Change::AchieveFailed,
            ("^", "!") => Change::AchieveState,
            ("+", "?") => Change::Test,
            ("-", "?") => Change::TestFailed,
            ("^", "?") => Change::TestState,
            ("+", _) => Change::Added,
            ("-", _) => Change::Deleted,
            _ => return Err(self.expected("a trigger, such as `+!goal` or `+belief`")),
        };
        self.next += change.sign().len();
        Ok(Term::of(Kind::Trigger(change), [self.literal()?]))
    }

    fn plan_after(&mut self, label: Term, trigger: Term, mut start: usize) -> Parsed<Term> {
        if label.is(Symbol::UNLABELLED) && matches!(self.sign_ahead(0), ":" | "<:" | "<-") {
            start = self.next;
        }
        let place = self.place_from(start);
        let context = if self.eat(":") { self.formula()? } else { Term::TRUE };
        let condition = if self.eat("<:") { self.formula()? } else { Term::Nil };
        let mut body = if self.eat("<-") { self.body()? } else { Term::empty_body() };
        if let [first, rest] = body.args()
            && first.is(Symbol::TRUE)
        {
            body = rest.clone();
        }
        let parts = [label, trigger, context, body, condition, Term::Nil];
        Ok(Term::new(Head { place, ..Head::of(Kind::Plan) }, parts))
    }

    /// A trigger, a plan, a rule or a body, written in braces as a term.
    pub(super) fn quotation(&mut self) -> Parsed<Term> {
        self.next += 1;
        let start = self.next;
        let goes_on = |parser: &Self| matches!(parser.sign_ahead(0), ":" | "<:" | "<-");
        let term = if matches!(self.sign_ahead(0), "@" | "^")
            || self.at_plan(0) && matches!(self.sign_ahead(1), "!" | "?")
        {
            let (label, trigger) = (self.label()?, self.trigger()?);
            if goes_on(self) || !label.is(Symbol::UNLABELLED) {
                self.plan_after(label, trigger, start)?
            } else {
                trigger
            }
        } else {
            let body = self.body_or_nothing()?;
            match (body.as_trigger(), body.args()) {
                (Some((change, literal)), _) if goes_on(self) => {
                    let trigger = Term::of(Kind::Trigger(change), [literal.clone()]);
                    self.plan_after(Term::Atom(Symbol::UNLABELLED), trigger, start)?
                }
                (None, [head, _]) if body.steps().count() == 1 && self.eat(":-") => {
                    Term::of(Kind::Rule, [head.clone(), self.formula()?])
                }
                _ => body,
            }
        };
        self.expect("}", "`}`")?;
        Ok(term.braced(true))
    }

    fn body_or_nothing(&mut self) -> Parsed<Term> {
        if self.sign_ahead(0) == "}" { Ok(Term::empty_body()) } else { self.nested(Self::body) }
    }

    fn body(&mut self) -> Parsed<Term> {
        let mut parts = Vec::new();
        loop {
            let is_statement = ["if", "for", "while"].iter().any(|word| self.at_word(word));
            parts.push(if is_statement { self.statement()? } else { self.alternatives()? });
            let separated = self.eat(";") || is_statement;
            if !separated || self.at_end() || matches!(self.sign_ahead(0), "." | "}" | ")") {
                return Ok(parts
                    .iter()
                    .rfold(Term::empty_body(), |rest, part| part.followed_by(rest)));
            }
        }
    }

    fn block(&mut self) -> Parsed<Term> {
        self.expect("{", "`{`")?;
        let body = self.body_or_nothing()?;
        self.expect("}", "`;` or `}`")?;
        Ok(body.braced(true))
    }

    /// `if`, `elif`, `for` or `while`, as the internal action that Jason shows it as.
    fn statement(&mut self) -> Parsed<Term> {
        let start = self.next;
        let functor = match () {
            () if self.at_word("for") => Symbol::FOR,
            () if self.at_word("while") => Symbol::WHILE,
            () => Symbol::IF,
        };
        self.next += 1;
        self.expect("(", "`(`")?;
        let condition = self.formula()?;
        self.expect(")", "`)`")?;
        let mut args = vec![condition, self.block()?];
        if functor == Symbol::IF && self.at_word("elif") {
            args.push(self.nested(Self::statement)?.braced(true));
        } else if functor == Symbol::IF && self.eat_word("else") {
            let is_chained = self.at_word("if");
            args.push(if is_chained {
                self.nested(Self::statement)?.braced(true)
            } else {
                self.block()?
            });
        }
        Ok(self.step(Deed::Do, actions::call(&functor.name(), args), start))
    }

    fn step(&mut self, deed: Deed, term: Term, start: usize) -> Term {
        let head = Head { place: self.place_from(start), ..Head::of(Kind::Step(deed)) };
        Term::new(head, [term, Term::empty_body()])
    }

    fn alternatives(&mut self) -> Parsed<Term> {
        self.fork("|||", Symbol::OR, |parser| parser.fork("|&|", Symbol::AND, Self::deed))
    }

    fn fork(
        &mut self,
        sign: &str,
        mode: Symbol,
        branch: fn(&mut Self) -> Parsed<Term>,
    ) -> Parsed<Term> {
        let start = self.next;
        let mut branches = self.separated(sign, branch)?;
        if branches.len() == 1 {
            return Ok(branches.remove(0));
        }
        let args =
            [Term::Atom(mode)].into_iter().chain(branches.iter().map(|body| body.braced(true)));
        Ok(self.step(Deed::Do, actions::call(".fork", args.collect()), start))
    }

    /// Whether the `(` at hand holds steps rather than a formula.
    fn at_group(&self) -> bool {
        let mut depth = 0;
        for by in 0..self.tokens.len() - self.next {
            match self.sign_ahead(by) {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" if depth == 1 => {
                    return matches!(
                        self.sign_ahead(by + 1),
                        "|&|" | "|||" | ";" | "." | "}" | ")"
                    );
                }
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
        }
        true
    }

    fn deed(&mut self) -> Parsed<Term> {
        let start = self.next;
        let (deed, signs) = match (self.sign_ahead(0), self.sign_ahead(1)) {
            ("(", _) if self.at_group() => {
                self.next += 1;
                let body = self.nested(Self::body)?;
                self.expect(")", "`;` or `)`")?;
                return Ok(body);
            }
            ("!", _) => (Deed::Achieve, 1),
            ("!!", _) => (Deed::AchieveApart, 1),
            ("?", _) => (Deed::Test, 1),
            ("+", "+") => (Deed::AddApart, 2),
            ("+", "<") => (Deed::Add, 2),
            ("+", ">") => (Deed::AddLast, 2),
            ("+", _) => (Deed::Add, 1),
            ("-", "+") => (Deed::Replace, 2),
            ("-", "-") => (Deed::DeleteApart, 2),
            ("-", _) => (Deed::Delete, 1),
            ("." | ";" | "}", _) => return Err(self.expected("a step")),
            _ => (Deed::Do, 0),
        };
        self.next += signs;
        let term = match deed {
            Deed::Do | Deed::Test => self.formula()?,
            _ if self.sign_ahead(0) == "{" => self.nested(Self::quotation)?,
            _ => self.literal()?,
        };
        let add_plan = |end| vec![term.clone(), Term::Atom(Symbol::SELF), Term::atom(end)];
        let (deed, term) = match (deed, term.kind()) {
            (Deed::Add, Some(Kind::Plan)) => {
                (Deed::Do, actions::call(".add_plan", add_plan("begin")))
            }
            (Deed::AddLast, Some(Kind::Plan)) => {
                (Deed::Do, actions::call(".add_plan", add_plan("end")))
            }
            (Deed::Delete, Some(Kind::Plan)) => {
                (Deed::Do, actions::call(".remove_plan", vec![term]))
            }
            (Deed::Do | Deed::Test, _) | (_, Some(Kind::Rule)) => (deed, term),
            _ if term.is_pattern() => (deed, term),
            _ => {
                let message = format!("`{}` cannot follow `{}`", term.brief(), deed.sign());
                return Err(Diagnostic::error(self.span_from(start), message));
            }
        };
        Ok(self.step(deed, term, start))
    }
}
