//! Controllers: rules from a memory state and a percept to a command and a memory state.

use polya_base::closest;
use polya_model::{Command, Controller, Reaction};

use crate::ast::world::{BodyLine, ControllerLine, Part};
use crate::ast::{self, Name};
use crate::check::Checker;
use crate::check::operator::Operators;

impl Checker<'_> {
    pub(super) fn controller(
        &mut self,
        name: &Name,
        lines: &[ControllerLine],
        operators: &Operators<'_>,
    ) {
        let mut memories = indexmap::IndexSet::<String>::new();
        for line in lines {
            let ControllerLine::Memory(names) = line else { continue };
            for name in names.iter().filter(|name| !memories.insert(name.text.clone())) {
                self.error(name.span, format!("`{}` is listed twice", name.text), "remove one");
            }
        }
        if memories.is_empty() {
            memories.insert(Controller::START.into());
        }
        let (mut rules, mut closed) = (Vec::new(), rustc_hash::FxHashSet::default());
        for line in lines {
            let ControllerLine::Rule { memory, when, command, next } = line else { continue };
            let [memory, next] = [memory, next].map(|name| {
                let name = name.as_ref()?;
                memories.get_index_of(&name.text).or_else(|| {
                    self.find(name, "memory", &memories.iter().cloned().collect::<Vec<_>>())
                })
            });
            if self.scope.gaps == 0 && (closed.contains(&None) || closed.contains(&memory)) {
                let help = "an earlier rule without `when` always matches; put that one last";
                self.warn(command.span, "this rule is never followed", help);
            }
            closed.extend(when.is_none().then_some(memory));
            let when = when.as_ref().map(|when| {
                let condition = self.scoped(|checker| {
                    checker.scope.sensing = true;
                    checker.condition(when)
                });
                condition.0
            });
            let command = self.command(command, operators);
            rules.extend(command.map(|command| Reaction { memory, when, command, next }));
        }
        let memories = memories.into_iter().collect();
        self.model.world.controllers.push(Controller { name: name.text.clone(), memories, rules });
    }

    fn command(&mut self, command: &ast::Expr, operators: &Operators<'_>) -> Option<Command> {
        let Some(name) = command.name() else {
            return self.command_step(command, operators).map(Command::Step);
        };
        let lines = self.parts().flat_map(|(_, part)| match part {
            Part::Body(_, lines) => &lines[..],
            _ => &[],
        });
        let named = lines.filter_map(|line| match line {
            BodyLine::Command(name, _) => Some(name.text.as_str()),
            _ => None,
        });
        let named: Vec<&str> = named.chain([Command::NULL]).collect();
        if !named.contains(&name)
            && !operators.contains_key(name)
            && !self.declarations.contains_key(name)
        {
            let help = match closest(name, named.into_iter().chain(operators.keys().copied())) {
                Some(other) => format!("did you mean `{other}`?"),
                None => "name an operator or a body's `command`; `null` does nothing".into(),
            };
            self.error(command.span, format!("there is no command called `{name}`"), help);
            return None;
        }
        if !named.contains(&name) {
            self.command_step(command, operators)?;
        }
        Some(Command::Named(name.to_owned()))
    }
}
