//! Draws, events, sensors, desires and tasks.

use polya_base::closest;

use super::{Failed, Parsed, Parser};
use crate::ast::world::{Clause, Desire, Drawn, Part, Sensor};
use crate::ast::{Expr, Item, Kind, Name, Table};
use crate::lex::Kind as Token;

pub const WORLD_KEYWORDS: [&str; 15] = [
    "chance",
    "noise",
    "assume",
    "event",
    "sensor",
    "reward",
    "desire",
    "tick",
    "thinking",
    "task",
    "body",
    "controller",
    "mind",
    "agent",
    "words",
];

/// One of these inside a part of a world shows that its `}` is missing.
pub const OUTER: [&str; 9] =
    ["state", "given", "def", "goal", "desire", "task", "agent", "problem", "space"];

impl Parser<'_, '_> {
    pub(super) fn world_item(&mut self) -> Parsed<Item> {
        let keyword = self.next();
        let example = format!("write `{} name {{ ... }}`", keyword.text);
        Ok(Item::World(match keyword.text {
            "chance" | "noise" => {
                let drawn = if keyword.text == "noise" { Drawn::Noise } else { Drawn::Chance };
                return Ok(Item::Given(Table { drawn: Some(drawn), ..self.table()? }));
            }
            "assume" => Part::Assume(self.setting()?),
            "event" => Part::Event(self.operator(keyword)?),
            "sensor" => Part::Sensor(self.sensor()?),
            "reward" => Part::Reward(self.expression()?),
            "desire" => Part::Desire(self.desire()?),
            "tick" => Part::Tick(self.expression()?),
            "thinking" => {
                const EXAMPLE: &str = "write `thinking 2 per plan` or `thinking 0.1 per expansion`";
                let time = self.expression()?;
                self.expect("per", EXAMPLE)?;
                Part::Thinking(time, self.keyword(&["plan", "expansion"])?)
            }
            "task" => {
                let line = |parser: &mut Self, all: &mut _| {
                    parser.clause(&["reach", "keep", "deadline", "horizon"], all)
                };
                Part::Task(self.name(&example)?, self.lines(line, &OUTER)?)
            }
            "words" => Part::Words(self.lines(Self::word_line, &OUTER)?),
            "body" => Part::Body(self.name(&example)?, self.lines(Self::body_line, &OUTER)?),
            "controller" => {
                Part::Controller(self.name(&example)?, self.lines(Self::controller_line, &OUTER)?)
            }
            "mind" => Part::Mind(self.name(&example)?, self.lines(Self::mind_line, &OUTER)?),
            _ => Part::Agent(self.name(&example)?, self.lines(Self::agent_line, &OUTER)?),
        }))
    }

    /// Takes one of `keywords`.
    pub(super) fn keyword(&mut self, keywords: &[&str]) -> Parsed<Name> {
        if keywords.iter().any(|keyword| self.sees(keyword)) {
            return Ok(self.take_name());
        }
        let all: Vec<_> = keywords.iter().map(|keyword| format!("`{keyword}`")).collect();
        let (last, others) = (&all[all.len() - 1], all[..all.len() - 1].join(", "));
        let help = match closest(self.peek().text, keywords.iter().copied()) {
            Some(keyword) => format!("did you mean `{keyword}`?"),
            None => "nothing else can stand here".into(),
        };
        self.expected(&format!("{others} or {last}"), &help)
    }

    /// A bad line is kept with an error for its value, so that it is not missed as well.
    fn clause(&mut self, keywords: &[&str], clauses: &mut Vec<Clause>) -> Parsed<()> {
        let start = self.peek().span;
        let keyword = self.keyword(keywords);
        let value = match &keyword {
            Ok(keyword) if self.sees("=") || self.sees(":") => {
                let help = format!("write `{} ...`, without it", keyword.text);
                self.fail(self.peek().span, format!("unexpected `{}`", self.peek().text), help)
            }
            Ok(_) => self.expression(),
            Err(Failed) => Err(Failed),
        };
        let result = if value.is_ok() { Ok(()) } else { Err(Failed) };
        clauses.push((
            keyword.unwrap_or(Name { text: String::new(), span: start }),
            value.unwrap_or(Expr::new(Kind::Error, start)),
        ));
        result
    }

    fn desire(&mut self) -> Parsed<Desire> {
        let name = self.name("write `desire name(x: T) \"Description.\" { achieved ... }`")?;
        let parameters = self.parameters()?;
        let description =
            if self.peek().kind == Token::Text { self.description() } else { Vec::new() };
        let line = |parser: &mut Self, all: &mut _| {
            parser.clause(&["when", "achieved", "value", "deadline"], all)
        };
        Ok(Desire { name, parameters, description, clauses: self.lines(line, &OUTER)? })
    }

    pub(super) fn sensor(&mut self) -> Parsed<Box<Sensor>> {
        let name = self.name("write `sensor variable`, or `sensor name: bool = condition`")?;
        let keys = self.keys()?;
        let domain = if self.eat(":") { Some(self.expression()?) } else { None };
        let value = self.initialiser()?;
        let when = if self.eat("when") { Some(self.expression()?) } else { None };
        if self.sees("if") {
            return self.expected("`when`", "write `sensor name[key] when condition`");
        }
        Ok(Box::new(Sensor { name, keys, domain, value, when }))
    }
}
