//! Minds: how the world that an agent believes in differs from the true one.

use polya_model::{Mind, Operator, OperatorId};

use super::durations;
use crate::ast::Name;
use crate::ast::world::MindLine;
use crate::check::Checker;
use crate::check::operator::Operators;

impl Checker<'_> {
    pub(super) fn mind(&mut self, name: &Name, lines: &[MindLine], operators: &Operators<'_>) {
        let mut mind = Mind { name: name.text.clone(), ..Mind::default() };
        let names = |all: &[Operator]| all.iter().map(|own| own.name.clone()).collect::<Vec<_>>();
        let events = names(&self.model.world.events);
        for line in lines {
            match line {
                MindLine::Assume(setting) => {
                    for assumed in self.assumption(setting) {
                        mind.assumed.retain(|other| (other.0, &other.1) != (assumed.0, &assumed.1));
                        mind.assumed.push(assumed);
                    }
                }
                MindLine::Ignore(all) => mind
                    .ignored
                    .extend(all.iter().filter_map(|name| self.find(name, "event", &events))),
                MindLine::Sensor(sensor) => self.own_sensor(sensor, &mut mind.sensors),
                MindLine::Holds(memory, plan) => {
                    if mind.holds.iter().any(|held| held.0 == memory.text) {
                        self.error(
                            memory.span,
                            format!("`{}` holds two plans", memory.text),
                            "remove one",
                        );
                    }
                    mind.holds
                        .extend(self.find_controller(plan).map(|plan| (memory.text.clone(), plan)));
                }
                MindLine::Event(event) => {
                    let own = self.scoped(|checker| checker.event(event)).0;
                    let Some(at) = self.find(&event.name, "event", &events) else { continue };
                    let is_repeated = mind.events.iter().any(|other| other.0 == at);
                    self.check_version(&own, &self.model.world.events[at].clone(), is_repeated);
                    mind.events.push((at, own));
                }
                MindLine::Operator(operator) => {
                    let own = self.scoped(|checker| checker.operator(operator)).0;
                    if own.by.is_some() || durations(operator).next().is_some() {
                        let message = "a believed operator has no `duration` or `by` of its own";
                        self.error(own.span, message, "remove it: the true one's applies");
                    }
                    let id = operators.get(own.name.as_str()).copied().or_else(|| {
                        self.find(&operator.name, "operator", &names(&self.model.operators))
                            .map(OperatorId::new)
                    });
                    let Some(id) = id else { continue };
                    let is_repeated = mind.operators.iter().any(|other| other.0 == id);
                    self.check_version(&own, &self.model[id].clone(), is_repeated);
                    mind.operators.push((id, own));
                }
            }
        }
        self.model.world.minds.push(mind);
    }

    /// A believed operator or event takes the arguments that the true one takes.
    fn check_version(&mut self, own: &Operator, real: &Operator, is_repeated: bool) {
        if is_repeated {
            self.error(own.span, format!("`{}` is replaced twice", own.name), "remove one");
        }
        if self.incomplete {
            return;
        }
        let same =
            self.interpret(|i| Ok(i.arguments(&own.parameters)? == i.arguments(&real.parameters)?));
        if same == Some(false) {
            let message = format!("this `{}` has other parameters than the true one", own.name);
            self.error(own.span, message, "copy its heading; narrow it with `require`");
        }
    }
}
