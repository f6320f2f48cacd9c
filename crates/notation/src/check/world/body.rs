//! Bodies, and agents: whether a controller can run on a body.

use polya_model::{
    Agent, Body, BodyId, Command, ControllerId, ExprKind, MindId, Senses, Step, Style,
};

use crate::ast::world::BodyLine;
use crate::ast::{self, Name, Rule};
use crate::check::Checker;
use crate::check::operator::Operators;

fn names<T>(all: &[T], name: fn(&T) -> &String) -> Vec<String> {
    all.iter().map(name).cloned().collect()
}

impl Checker<'_> {
    pub(super) fn body(
        &mut self,
        name: &Name,
        lines: &[BodyLine],
        layer: usize,
        operators: &Operators<'_>,
    ) {
        let mut body = Body { name: name.text.clone(), ..Body::usual(&self.model) };
        let is_nothing =
            |step: &ast::Expr| step.name() == Some("nothing") && !operators.contains_key("nothing");
        let mut sensed: Vec<&Name> = Vec::new();
        for line in lines {
            match line {
                BodyLine::Senses(names) => sensed.extend(names),
                BodyLine::Sensor(sensor) => self.own_sensor(sensor, &mut body.sensors),
                BodyLine::Commands(rules) => {
                    let steps = body.steps.get_or_insert_default();
                    for rule in rules.iter().filter(|rule| !is_nothing(&rule.steps[0])) {
                        steps.push(
                            self.scoped(|checker| checker.effector(rule, layer, operators)).0,
                        );
                    }
                }
                BodyLine::Command(name, step) => {
                    if body.commands.iter().any(|command| command.0 == name.text) {
                        self.error(
                            name.span,
                            format!("there are two commands called `{}`", name.text),
                            "rename one",
                        );
                    }
                    let step =
                        if is_nothing(step) { None } else { self.command_step(step, operators) };
                    body.commands.push((name.text.clone(), step));
                }
            }
        }
        if body.commands.iter().any(|command| command.0 != Command::NULL) {
            body.steps.get_or_insert_default();
        }
        match sensed[..] {
            [] => {}
            [only] if only.text == "everything" && !self.declares_sensor(&only.text) => {
                body.senses = Senses::Everything
            }
            [only] if only.text == "nothing" && !self.declares_sensor(&only.text) => {
                body.senses = Senses::Only(Vec::new())
            }
            _ => {
                let mut all: Vec<_> =
                    sensed.iter().filter_map(|name| self.find_sensor(name)).collect();
                all.sort();
                all.dedup();
                body.senses = Senses::Only(all);
            }
        }
        for (sensor, _) in &body.sensors {
            if !matches!(&body.senses, Senses::Only(all) if all.contains(sensor)) {
                let sensor = self.model.sensor_name(*sensor);
                let message =
                    format!("`{}` has its own `{sensor}`, but does not sense with it", name.text);
                self.error(name.span, message, "list it in `senses`, or remove it");
            }
        }
        self.model.world.bodies.push(body);
    }

    fn effector(
        &mut self,
        rule: &Rule,
        layer: usize,
        operators: &Operators<'_>,
    ) -> polya_model::Sequence {
        if let Some(second) = rule.steps.get(1) {
            self.error(second.span, "a command is one step", "put a comma between commands");
        }
        self.sequence(rule, true, layer, operators)
    }

    /// A step whose arguments are fixed, and of their parameters' domains.
    pub(super) fn command_step(
        &mut self,
        written: &ast::Expr,
        operators: &Operators<'_>,
    ) -> Option<Step> {
        let step = self.fixed_step(written, "a command", operators)?;
        let parameters = self.model[step.operator].parameters.clone();
        for (at, (parameter, argument)) in parameters.iter().zip(&step.arguments).enumerate() {
            let domain = (!self.incomplete).then(|| {
                self.interpret(|i| i.resolve(&parameter.domain, &step.arguments[..at]))
            })??;
            if !domain.lists(&self.model, argument) {
                let range = self.model.show_range(&domain);
                let message = format!("this value for `{}` is outside `{range}`", parameter.name);
                self.error(written.span, message, "change the value, or widen the parameter");
            }
        }
        Some(step)
    }

    pub(super) fn find_controller(&mut self, name: &Name) -> Option<ControllerId> {
        let all = names(&self.model.world.controllers, |controller| &controller.name);
        self.find(name, "controller", &all).map(ControllerId::new)
    }

    pub(super) fn agent(&mut self, name: &Name, lines: &[(Name, Name)]) {
        let [body, controller, mind] = ["body", "controller", "mind"].map(|keyword| {
            let mut found = lines.iter().filter(|line| line.0.text == keyword);
            let first = found.next().map(|line| &line.1);
            if let Some(second) = found.next() {
                self.error(second.0.span, format!("an agent has one {keyword}"), "remove one");
            }
            first
        });
        let bodies = names(&self.model.world.bodies, |body| &body.name);
        let body = match body {
            Some(body) => self.find(body, "body", &bodies),
            None if bodies.len() <= 1 => Some(0),
            None => {
                let help = format!("add, for example, `body {}`", bodies[0]);
                return self.error(
                    name.span,
                    format!("`{}` does not name its body", name.text),
                    help,
                );
            }
        };
        let minds = names(&self.model.world.minds, |mind| &mind.name);
        let believed = mind.and_then(|mind| self.find(mind, "mind", &minds)).map(MindId::new);
        let Some(named) = controller else {
            let message = format!("`{}` does not name its controller", name.text);
            return self.error(name.span, message, "add `controller name`");
        };
        let (Some(body), Some(controller)) = (body, self.find_controller(named)) else { return };
        let agent =
            Agent { name: name.text.clone(), body: BodyId::new(body), controller, mind: believed };
        // Whatever is missing from an unsound Model would be reported again.
        if !self.incomplete {
            self.check_fit(&agent, controller, named);
            if let (Some(id), Some(mind)) = (believed, mind) {
                self.check_plans(&agent, id, mind);
            }
        }
        self.model.world.agents.push(agent);
    }

    fn check_plans(&mut self, agent: &Agent, mind: MindId, at: &Name) {
        for (memory, plan) in self.model.world.minds[mind.index()].holds.clone() {
            let controller = &self.model.world.controllers[agent.controller.index()];
            if !controller.memories.contains(&memory) {
                let message = format!(
                    "`{}` holds a plan in `{memory}`, but `{}` has no such memory state",
                    at.text, controller.name
                );
                self.error(at.span, message, "use the names in the controller's `memory`");
            }
            self.check_fit(agent, plan, at);
        }
    }

    /// Reports what a controller reads or commands that the agent's body lacks.
    fn check_fit(&mut self, agent: &Agent, controller: ControllerId, at: &Name) {
        let bodies = &self.model.world.bodies;
        let body =
            bodies.get(agent.body.index()).cloned().unwrap_or_else(|| Body::usual(&self.model));
        let controller = self.model.world.controllers[controller.index()].clone();
        let (name, own) = (&controller.name, &body.name);
        for rule in &controller.rules {
            let (model, world) = (&self.model, &self.model.world);
            let unsensed = |kind: &ExprKind| match (kind, &body.senses) {
                (ExprKind::State(id, _), Senses::Only(_)) => {
                    Some(model[*id].signature.name.as_str())
                }
                (ExprKind::Given(given, _), senses) => {
                    let id = world.sensor(*given)?;
                    let has = match senses {
                        Senses::Everything => world.sensors[id.index()].about.is_some(),
                        Senses::Only(all) => all.contains(&id),
                    };
                    (!has).then(|| model.sensor_name(id))
                }
                _ => None,
            };
            if let Some((what, span)) =
                rule.when.as_ref().and_then(|when| model.find_within(when, unsensed))
            {
                let message = format!(
                    "`{name}` reads `{what}` here, which the body of `{}` does not sense",
                    agent.name
                );
                let help =
                    "give the body that sensor; a `def` reads the state itself, never a sensor";
                self.error(span, message, help);
            }
            let has = match body.reading_of(&self.model, &rule.command) {
                Command::Named(name) => {
                    name == Command::NULL || body.commands.iter().any(|own| own.0 == name)
                }
                Command::Step(step) => self.interpret(|i| body.can_take(i, &step)).unwrap_or(true),
            };
            if !has {
                let command = rule.command.show(&self.model, Style::Code);
                let message =
                    format!("`{name}` commands `{command}`, which the body `{own}` cannot do");
                self.error(at.span, message, "add it to the body's `commands`");
            }
        }
    }
}
