//! A `.mas2j` project: which agents there are, and where their files lie.

use polya_base::{Diagnostic, Span};

use super::{Lexeme, Parsed, Parser};
use crate::term::{Symbol, Term};

#[derive(Default)]
pub struct Project {
    pub members: Vec<Member>,
    /// The Java class that the project names as its environment.
    pub environment: Option<(String, Span)>,
    pub source_paths: Vec<String>,
}

/// One entry under `agents:`.
#[derive(Default)]
pub struct Member {
    pub name: String,
    pub file: String,
    pub span: Span,
    /// More than one are numbered from 1.
    pub copies: usize,
    pub beliefs: Vec<Term>,
    pub goals: Vec<Term>,
    /// `intBels=newFocus`: a plan for a belief that the agent changes is an intention of its own.
    pub new_focus: bool,
    pub verbosity: Option<u8>,
    /// Patterns such as `boss(key, _)`: a new belief replaces one with the same keys.
    pub keys: Vec<Term>,
}

struct Class {
    name: String,
    span: Span,
    classes: Vec<Class>,
    values: Vec<Term>,
}

const MOST_COPIES: f64 = 10_000_000.0;

impl Parser<'_> {
    pub fn project(&mut self) -> Parsed<Project> {
        if !self.eat_word("MAS") {
            return Err(self.expected("`MAS`, with which a project starts"));
        }
        self.word("the project's name")?;
        self.expect("{", "`{`")?;
        let mut project = Project::default();
        while !self.eat("}") {
            let span = self.span();
            let section = self.word("a section, such as `agents:`, or `}`")?;
            self.expect(":", "`:`")?;
            match &*section {
                "infrastructure" => drop(self.class()?),
                "environment" => {
                    let class = self.class()?;
                    self.host()?;
                    if class.name != "jason.environment.Environment" {
                        project.environment = Some((class.name, class.span));
                    }
                }
                "executionControl" => return Err(in_java("execution control", &self.class()?)),
                "directives" => {
                    self.word("a directive's name")?;
                    self.expect("=", "`=`")?;
                    return Err(in_java("directive", &self.class()?));
                }
                "agents" => {
                    while matches!(self.peek(), Lexeme::Name(_)) && self.sign_ahead(1) != ":" {
                        project.members.push(self.member()?);
                    }
                }
                "classpath" | "aslSourcePath" => {
                    while let Some(path) = self.string() {
                        project.source_paths.extend((section != "classpath").then_some(path));
                        self.expect(";", "`;`")?;
                    }
                }
                _ => {
                    return Err(Diagnostic::error(
                        span,
                        format!("there is no section `{section}`"),
                    )
                    .help("use `infrastructure`, `environment`, `agents` or `aslSourcePath`"));
                }
            }
        }
        if self.at_end() { Ok(project) } else { Err(self.expected("nothing after the project")) }
    }

    fn word(&mut self, wanted: &str) -> Parsed<String> {
        let (Lexeme::Name(name) | Lexeme::Variable(name)) = *self.peek() else {
            return Err(self.expected(wanted));
        };
        self.next += 1;
        Ok(name.to_string())
    }

    fn value(&mut self) -> Option<Term> {
        let Lexeme::Value(value) = self.peek().clone() else { return None };
        self.next += 1;
        Some(value)
    }

    fn string(&mut self) -> Option<String> {
        let is_string = matches!(self.peek(), Lexeme::Value(Term::Text(_)));
        is_string.then(|| self.value()).flatten().map(|text| text.plain())
    }

    fn host(&mut self) -> Parsed<bool> {
        let found = self.eat_word("at");
        if found && self.string().is_none() {
            return Err(self.expected("a host's name in quotes"));
        }
        Ok(found)
    }

    /// The text of the tokens that touch one another from here on, as in a path or a class's name.
    fn unspaced(&mut self) -> String {
        let start = self.next;
        while !matches!(self.sign_ahead(0), ";" | "[" | "]" | "#" | "(" | ")" | "," | "}")
            && !self.at_end()
            && (self.next == start || self.span().start == self.tokens[self.next - 1].span.end)
        {
            self.next += 1;
        }
        if self.next == start {
            return String::new();
        }
        self.texts.sources.snippet(self.span_from(start)).to_owned()
    }

    fn class(&mut self) -> Parsed<Class> {
        let start = self.next;
        if !matches!(self.peek(), Lexeme::Name(_) | Lexeme::Variable(_)) {
            return Err(self.expected("the name of a class"));
        }
        let name = self.unspaced();
        let mut class =
            Class { name, span: self.span_from(start), classes: vec![], values: vec![] };
        if self.eat("(") {
            while !self.eat(")") {
                if let Some(value) = self.value() {
                    class.values.push(value);
                } else if ![",", "[", "]", "-"].iter().any(|sign| self.eat(sign)) {
                    class.classes.push(self.nested(Self::class)?);
                }
            }
        }
        Ok(class)
    }

    fn member(&mut self) -> Parsed<Member> {
        let span = self.span();
        let name = self.word("an agent's name")?;
        let mut member =
            Member { file: format!("{name}.asl"), name, span, copies: 1, ..Member::default() };
        let keywords = ["agentClass", "agentArchClass", "beliefBaseClass", "at"];
        if !keywords.iter().any(|word| self.at_word(word)) {
            let file = self.string().unwrap_or_else(|| self.unspaced().replace('\\', "/"));
            if !file.is_empty() {
                let has_extension = file.rsplit('/').next().is_some_and(|last| last.contains('.'));
                member.file = if has_extension { file } else { file + ".asl" };
            }
        }
        while !self.eat(";") {
            if self.eat("[") {
                while !self.eat("]") {
                    self.option(&mut member)?;
                    self.eat(",");
                }
            } else if self.eat("#") {
                let error = self.expected("a whole number of agents, at most 10000000");
                let copies = self.value().and_then(|value| value.number());
                let copies = copies.filter(|n| n.fract() == 0.0 && *n <= MOST_COPIES);
                member.copies = copies.ok_or(error)? as usize;
            } else if self.eat_word("beliefBaseClass") {
                let class = self.class()?;
                self.belief_base(&class, &mut member)?;
            } else if self.eat_word("agentClass") || self.eat_word("agentArchClass") {
                return Err(in_java("agent class", &self.class()?));
            } else if !self.host()? {
                return Err(self.expected("`;`"));
            }
        }
        Ok(member)
    }

    fn option(&mut self, member: &mut Member) -> Parsed<()> {
        let name = self.word("an option, such as `beliefs=\"a\"`, or `]`")?;
        self.expect("=", "`=`")?;
        let span = self.span();
        let value = match self.value() {
            Some(value) => value,
            None => Term::Atom(Symbol::new(&self.word("the option's value")?)),
        };
        match (&*name, &*value.plain()) {
            ("beliefs", text) => member.beliefs.extend(self.literals(text, span)?),
            ("goals", text) => member.goals.extend(self.literals(text, span)?),
            ("intBels", focus) => member.new_focus = focus == "newFocus",
            ("verbose", _) => member.verbosity = value.number().map(|level| level as u8),
            ("events", "requeue" | "retrieve") => {
                let message = "polya discards an event that has no applicable plan";
                self.warn(Diagnostic::warning(span, message));
            }
            _ => {}
        }
        Ok(())
    }

    fn literals(&mut self, text: &str, span: Span) -> Parsed<Vec<Term>> {
        let read = self.texts.read(text, |parser| {
            if parser.at_end() { Ok(Vec::new()) } else { parser.separated(",", Parser::literal) }
        });
        let literals =
            read.map_err(|why| Diagnostic::error(span, format!("in this string, {why}")))?;
        match literals.iter().find(|literal| !literal.is_literal()) {
            Some(odd) => {
                Err(Diagnostic::error(span, format!("`{}` is not a literal", odd.brief())))
            }
            None => Ok(literals),
        }
    }

    /// Jason's own belief bases need no Java of the user's.
    fn belief_base(&mut self, class: &Class, member: &mut Member) -> Parsed<()> {
        match class.name.strip_prefix("jason.bb.") {
            Some("DefaultBeliefBase" | "ChainBB") => {}
            Some("IndexedBB") => {
                for pattern in &class.values {
                    member.keys.extend(self.literals(&pattern.plain(), class.span)?);
                }
            }
            Some("TextPersistentBB") => {
                let message = "polya does not keep beliefs from one run to the next";
                self.warn(Diagnostic::warning(class.span, message).help("see `.save_agent`"));
            }
            _ => return Err(in_java("belief base", class)),
        }
        class.classes.iter().try_for_each(|inner| self.belief_base(inner, member))
    }
}

fn in_java(role: &str, class: &Class) -> Diagnostic {
    let message = format!("the {role} `{}` is written in Java, which polya cannot run", class.name);
    Diagnostic::error(class.span, message).help("remove it, if the agents can do without it")
}
