//! Bodies, controllers, minds and agents as text.

use polya_model::{Body, Controller, Mind, Senses, Sensing, SensorId, Style};

use super::{Printer, label};

impl Printer<'_> {
    pub(super) fn agents(&mut self) {
        let world = &self.model.world;
        for body in &world.bodies {
            self.part("body", &body.name, |printer| printer.body(body));
        }
        for controller in &world.controllers {
            self.part("controller", &controller.name, |printer| printer.controller(controller));
        }
        for mind in &world.minds {
            self.part("mind", &mind.name, |printer| printer.mind(mind));
        }
        for agent in &world.agents {
            self.part("agent", &agent.name, |printer| {
                if let Some(body) = world.bodies.get(agent.body.index()) {
                    printer.line(format!("body {}", body.name));
                }
                let controller = &world.controllers[agent.controller.index()];
                printer.line(format!("controller {}", controller.name));
                if let Some(mind) = agent.mind {
                    printer.line(format!("mind {}", world.minds[mind.index()].name));
                }
            });
        }
    }

    fn part(&mut self, keyword: &str, name: &str, lines: impl FnOnce(&mut Self)) {
        self.text.push('\n');
        self.line(format!("{keyword} {name} {{"));
        self.depth += 1;
        lines(self);
        self.depth -= 1;
        self.line("}");
    }

    fn own_sensors(&mut self, versions: &[(SensorId, Sensing)]) {
        for (id, sensing) in versions {
            self.sensor(&self.model.world.sensors[id.index()], sensing, false);
        }
    }

    fn body(&mut self, body: &Body) {
        let model = self.model;
        let senses = match &body.senses {
            Senses::Everything => "everything".into(),
            Senses::Only(all) if all.is_empty() => "nothing".into(),
            Senses::Only(all) => {
                all.iter().map(|id| model.sensor_name(*id)).collect::<Vec<_>>().join(", ")
            }
        };
        self.line(format!("senses {senses}"));
        self.own_sensors(&body.sensors);
        if body.steps.as_ref().is_some_and(Vec::is_empty) {
            self.line("commands nothing");
        }
        for pattern in body.steps.iter().flatten() {
            self.item(|printer| format!("commands {}", printer.sequence(pattern)));
        }
        for (name, step) in &body.commands {
            let step =
                step.as_ref().map_or("nothing".into(), |step| model.show_step(step, Style::Quoted));
            self.line(format!("command {name} = {step}"));
        }
    }

    fn controller(&mut self, Controller { memories, rules, .. }: &Controller) {
        if memories[..] != [Controller::START] {
            let names: Vec<_> = memories.iter().map(|name| label(name)).collect();
            self.line(format!("memory {}", names.join(", ")));
        }
        for rule in rules {
            self.item(|printer| {
                let style = match &rule.command {
                    polya_model::Command::Step(step) => {
                        printer.style(&polya_model::Value::tuple(step.arguments.clone()))
                    }
                    polya_model::Command::Named(_) => Style::Code,
                };
                let parts = [
                    rule.memory.map(|at| format!("in {}", label(&memories[at]))),
                    rule.when.as_ref().map(|when| format!("when {}", printer.expr(when))),
                    Some(format!("do {}", rule.command.show(printer.model, style))),
                    rule.next.map(|at| format!("then {}", label(&memories[at]))),
                ];
                parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
            });
        }
    }

    fn mind(&mut self, mind: &Mind) {
        let (model, world) = (self.model, &self.model.world);
        for (given, key, value) in &mind.assumed {
            self.assumption(&model[*given].signature, key, value);
        }
        for &event in &mind.ignored {
            self.line(format!("ignore {}", label(&world.events[event].name)));
        }
        self.own_sensors(&mind.sensors);
        for (memory, plan) in &mind.holds {
            self.line(format!("holds {}: {}", label(memory), world.controllers[plan.index()].name));
        }
        for (_, operator) in &mind.operators {
            self.nested(|printer| printer.operator("operator", operator, None));
        }
        for (_, event) in &mind.events {
            self.nested(|printer| printer.operator("event", event, None));
        }
    }
}
