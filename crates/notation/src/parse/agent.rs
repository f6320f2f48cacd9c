//! The lines of bodies, controllers, minds and agents.

use super::{Parsed, Parser};
use crate::ast::Name;
use crate::ast::world::{BodyLine, ControllerLine, MindLine};

impl Parser<'_, '_> {
    /// One or more, with commas between them.
    fn several<T>(&mut self, parse: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut all = vec![parse(self)?];
        while self.eat(",") {
            self.join_lines();
            all.push(parse(self)?);
        }
        Ok(all)
    }

    fn names(&mut self, example: &str) -> Parsed<Vec<Name>> {
        self.several(|parser| parser.label(example))
    }

    pub(super) fn body_line(&mut self, lines: &mut Vec<BodyLine>) -> Parsed<()> {
        const COMMAND: &str = "write `command name = operator(arguments)`";
        let keyword = self.keyword(&["senses", "sensor", "commands", "command"])?;
        lines.push(match keyword.text.as_str() {
            "senses" => BodyLine::Senses(
                self.names("list sensors, or write `senses nothing` or `senses everything`")?,
            ),
            "sensor" => BodyLine::Sensor(self.sensor()?),
            "commands" => BodyLine::Commands(self.several(Self::rule)?),
            _ => {
                let name = self.name(COMMAND)?;
                self.expect("=", COMMAND)?;
                BodyLine::Command(name, self.disjunction()?)
            }
        });
        Ok(())
    }

    pub(super) fn controller_line(&mut self, lines: &mut Vec<ControllerLine>) -> Parsed<()> {
        const RULE: &str = "write `in memory when condition do command then memory`; \
            only `do` is needed";
        if self.eat("memory") {
            lines.push(ControllerLine::Memory(self.names("write `memory first, second`")?));
            return Ok(());
        }
        let memory = if self.eat("in") { Some(self.label(RULE)?) } else { None };
        let when = if self.eat("when") { Some(self.expression()?) } else { None };
        self.expect("do", RULE)?;
        let command = self.disjunction()?.into();
        let next = if self.eat("then") { Some(self.label(RULE)?) } else { None };
        lines.push(ControllerLine::Rule { memory, when, command, next });
        Ok(())
    }

    pub(super) fn mind_line(&mut self, lines: &mut Vec<MindLine>) -> Parsed<()> {
        const HOLDS: &str = "write `holds memory: controller`";
        let token = self.peek();
        self.keyword(&["assume", "ignore", "operator", "event", "sensor", "holds"])?;
        lines.push(match token.text {
            "assume" => MindLine::Assume(self.setting()?),
            "ignore" => MindLine::Ignore(self.names("list events")?),
            "operator" => MindLine::Operator(self.operator(token)?),
            "event" => MindLine::Event(self.operator(token)?),
            "sensor" => MindLine::Sensor(self.sensor()?),
            _ => {
                let memory = self.label(HOLDS)?;
                self.expect(":", HOLDS)?;
                MindLine::Holds(memory, self.name(HOLDS)?)
            }
        });
        Ok(())
    }

    pub(super) fn agent_line(&mut self, lines: &mut Vec<(Name, Name)>) -> Parsed<()> {
        let keyword = self.keyword(&["body", "controller", "mind"])?;
        let name = self.name(&format!("write `{} name`", keyword.text))?;
        lines.push((keyword, name));
        Ok(())
    }
}
