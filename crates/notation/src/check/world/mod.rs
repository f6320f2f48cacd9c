//! The parts of a world: time, events, rewards, desires and tasks.

mod body;
mod controller;
mod draw;
mod mind;
mod reads;
mod sensor;
mod words;

use polya_base::{Number, closest};
use polya_model::{Assignment, Desire, Expr, Operator, OperatorId, Time, Value};

use super::operator::{Operators, has_cost};
use super::{Checker, Ty};
use crate::ast::world::{self, Clause, Part};
use crate::ast::{self, Item, Kind, Name};

fn durations(operator: &ast::Operator) -> impl Iterator<Item = &ast::Expr> {
    operator.body.iter().filter_map(|statement| match statement {
        ast::Statement::Duration(time) => Some(time),
        _ => None,
    })
}

impl<'a> Checker<'a> {
    /// Every part of the world, with its layer.
    fn parts(&self) -> impl Iterator<Item = (usize, &'a Part)> + use<'a> {
        self.items().filter_map(|(layer, item)| match item {
            Item::World(part) => Some((layer, part)),
            _ => None,
        })
    }

    /// Checks `tick`, which says what every other time is measured in.
    pub(super) fn clock(&mut self) {
        let ticks = self.parts().filter_map(|(_, part)| match part {
            Part::Tick(tick) => Some(tick),
            _ => None,
        });
        for (at, tick) in ticks.enumerate() {
            self.scoped(|checker| {
                if at > 0 {
                    return checker.error(tick.span, "there are two `tick`s", "remove one");
                }
                let mark = checker.scope.mark();
                let typed = checker.expr_as(tick, &Ty::Number(None));
                checker.time_type = checker.shape(&typed.ty);
                match checker.value_since(mark, &typed.expr) {
                    Some(Value::Number(value)) if value > Number::ZERO => {
                        checker.model.world.tick = Some(Time { expr: typed.expr, value })
                    }
                    Some(_) => checker.error(
                        tick.span,
                        "a step must take some time",
                        "write, for example, `tick 1 min`",
                    ),
                    None => {}
                }
            });
        }
    }

    fn time(&mut self, time: &ast::Expr) -> Expr {
        let typed = self.expr(time);
        let has_tick = self.parts().any(|(_, part)| matches!(part, Part::Tick(_)));
        if !has_tick && matches!(self.shape(&typed.ty), Ty::Number(Some(unit)) if !unit.is_pure()) {
            let help = "say how long a step is, as in `tick 1 min`; or count steps, without a unit";
            return self.fail(time.span, "this time has a unit, but a step has none", help).expr;
        }
        self.convert(typed, &self.time_type.clone()).expr
    }

    fn fixed_time(&mut self, time: &ast::Expr) -> Option<Time> {
        let mark = self.scope.mark();
        let expr = self.time(time);
        match self.value_since(mark, &expr)? {
            Value::Number(value) if value >= Number::ZERO => return Some(Time { expr, value }),
            _ => self.error(time.span, "a length of time must be 0 or more", "correct the value"),
        }
        None
    }

    /// Checks the `duration` of the operator that is about to be added.
    pub(super) fn duration(&mut self, operator: &ast::Operator) {
        let mut all = durations(operator);
        let Some(time) = all.next() else { return };
        if let Some(second) = all.next() {
            self.error(second.span, "an operator has one `duration`", "add them up in one line");
        }
        self.parameters(&operator.parameters);
        let lets = operator.body.iter().filter_map(|statement| match statement {
            ast::Statement::Let(pattern, _) => pattern.name(),
            _ => None,
        });
        let (lets, mut pending): (Vec<_>, _) = (lets.collect(), vec![time]);
        while let Some(part) = pending.pop() {
            if let Some(name) = part.name().filter(|name| lets.contains(name)) {
                let help = "write the expression out, or name it with a `def`";
                return self.error(part.span, format!("`duration` cannot use `let {name}`"), help);
            }
            pending.extend(part.children());
        }
        let (id, time) = (OperatorId::new(self.model.operators.len()), self.time(time));
        self.model.world.durations.push((id, time));
    }

    /// Checks every part but the draws and the clock. Later kinds refer to earlier ones.
    pub(super) fn world(&mut self, operators: &Operators<'_>) {
        self.refuse_repeated_names();
        for (_, part) in self.parts() {
            self.scoped(|checker| checker.surroundings(part));
        }
        for (layer, part) in self.parts() {
            self.scoped(|checker| match part {
                Part::Body(name, lines) => checker.body(name, lines, layer, operators),
                Part::Controller(name, lines) => checker.controller(name, lines, operators),
                _ => {}
            });
        }
        for (_, part) in self.parts() {
            if let Part::Mind(name, lines) = part {
                self.scoped(|checker| checker.mind(name, lines, operators));
            }
        }
        for (_, part) in self.parts() {
            if let Part::Agent(name, lines) = part {
                self.scoped(|checker| checker.agent(name, lines));
            }
        }
        self.words(operators);
        for condition in self.job.conditions {
            let condition = self.scoped(|checker| checker.condition(&condition.0)).0;
            self.model.world.conditions.push(condition);
        }
    }

    fn refuse_repeated_names(&mut self) {
        let mut seen = rustc_hash::FxHashSet::default();
        for (_, part) in self.parts() {
            let (kind, name) = match part {
                Part::Event(event) => ("events", &event.name),
                Part::Sensor(sensor) => ("sensors", &sensor.name),
                Part::Desire(desire) => ("desires", &desire.name),
                Part::Thinking(_, per) => ("costs of thinking", per),
                Part::Task(name, _) => ("tasks", name),
                Part::Body(name, _) => ("bodies", name),
                Part::Controller(name, _) => ("controllers", name),
                Part::Mind(name, _) => ("minds", name),
                Part::Agent(name, _) => ("agents", name),
                _ => continue,
            };
            if !seen.insert((kind, &name.text)) {
                let link = if matches!(part, Part::Thinking(..)) { "per" } else { "called" };
                let message = format!("there are two {kind} {link} `{}`", name.text);
                self.error(name.span, message, "rename or remove one");
            }
        }
    }

    fn surroundings(&mut self, part: &Part) {
        match part {
            Part::Assume(setting) => {
                for (given, key, value) in self.assumption(setting) {
                    self.model.givens[given.index()].entries.insert(key, value);
                }
            }
            Part::Event(event) => {
                let event = self.event(event);
                self.model.world.events.push(event);
            }
            Part::Sensor(sensor) => self.sensor(sensor),
            Part::Reward(reward) => {
                let reward = self.expr_as(reward, &Ty::pure()).expr;
                self.model.world.rewards.push(reward);
            }
            Part::Desire(desire) => self.desire(desire),
            Part::Thinking(time, per) if per.text == "plan" => {
                self.model.world.thinking_per_plan = self.fixed_time(time)
            }
            Part::Thinking(time, _) => {
                self.model.world.thinking_per_expansion = self.fixed_time(time)
            }
            Part::Task(name, clauses) => self.task(name, clauses),
            _ => {}
        }
    }

    fn event(&mut self, event: &ast::Operator) -> Operator {
        let costs = self.cost_type.clone();
        let checked = self.operator(event);
        self.cost_type = costs;
        if has_cost(&checked.body) || checked.by.is_some() || durations(event).next().is_some() {
            let help = "an event is free and happens within a step; use a `reward` to count it";
            self.error(event.name.span, "an event has no `cost`, `duration` or `by`", help);
        }
        checked
    }

    /// The value of the line that starts with `keyword`, of which there may be one.
    fn clause<'c>(&mut self, clauses: &'c [Clause], keyword: &str) -> Option<&'c ast::Expr> {
        let mut found = clauses.iter().filter(|clause| clause.0.text == keyword);
        let first = found.next()?;
        if let Some(second) = found.next() {
            let help = "remove one, or join conditions with `and`";
            self.error(second.0.span, format!("`{keyword}` is given twice"), help);
        }
        Some(&first.1)
    }

    /// Reports a line that is missing, unless it may be one that did not parse.
    fn lacks(&mut self, name: &Name, clauses: &[Clause], what: &str, help: &str) {
        self.scope.gaps += 1;
        if !clauses.iter().any(|clause| matches!(clause.1.kind, Kind::Error)) {
            self.error(name.span, format!("`{}` does not say {what}", name.text), help);
        }
    }

    fn desire(&mut self, world::Desire { name, parameters, description, clauses }: &world::Desire) {
        let parameters = self.parameters(parameters);
        self.require_finite(&parameters);
        let description = self.description(description);
        let [when, achieved] = ["when", "achieved"]
            .map(|keyword| self.clause(clauses, keyword).map(|expr| self.condition(expr)));
        let value = self.clause(clauses, "value").map(|expr| self.expr_as(expr, &Ty::pure()).expr);
        let deadline = self.clause(clauses, "deadline").map(|expr| self.time(expr));
        let Some(achieved) = achieved else {
            return self.lacks(name, clauses, "when it is achieved", "add `achieved condition`");
        };
        let (name, span) = (name.text.clone(), name.span);
        let desire =
            Desire { name, parameters, description, when, achieved, value, deadline, span };
        self.model.world.desires.push(desire);
    }

    fn task(&mut self, name: &Name, clauses: &[Clause]) {
        let [reach, keep] = ["reach", "keep"]
            .map(|keyword| self.clause(clauses, keyword).map(|expr| self.condition(expr)));
        let [deadline, horizon] = ["deadline", "horizon"]
            .map(|keyword| self.clause(clauses, keyword).and_then(|expr| self.fixed_time(expr)));
        if clauses.iter().all(|clause| clause.0.text == "deadline" || clause.0.text.is_empty()) {
            let help = "add `reach condition`, `keep condition`, or a `horizon` for its rewards";
            self.lacks(name, clauses, "what is wanted", help);
        }
        let name = name.text.clone();
        self.model.world.tasks.push(Assignment { name, reach, keep, deadline, horizon });
    }

    /// The position of `name` among the things of a `kind`; or else reports that there is none.
    fn find(&mut self, name: &Name, kind: &str, all: &[String]) -> Option<usize> {
        let found = all.iter().position(|other| *other == name.text);
        if found.is_none() && self.is_lost(&name.text) {
            self.scope.gaps += 1;
        } else if found.is_none() {
            let help = match closest(&name.text, all.iter().map(String::as_str)) {
                Some(other) => format!("did you mean `{other}`?"),
                None => format!("declare it with `{kind} {}`", name.text),
            };
            self.error(name.span, format!("there is no {kind} called `{}`", name.text), help);
        }
        found
    }

    /// Whether a part with this name did not parse.
    pub(super) fn is_lost(&self, name: &str) -> bool {
        self.parts().any(|(_, part)| matches!(part, Part::Broken(lost) if lost.text == name))
    }

    /// A world can be run, and asked about, without a goal. Refuses `expect` where there are no
    /// plans for it to speak of.
    pub(super) fn needs_no_goal(&mut self) -> bool {
        let is_clock = |part: &Part| matches!(part, Part::Tick(_) | Part::Thinking(..));
        let is_world = self.model.is_world() || self.parts().any(|(_, part)| !is_clock(part));
        let obstacle = (self.model.uncertainty().map(|found| found.0))
            .or((is_world && self.model.goals.is_empty()).then(|| "there is no goal".into()));
        if let (Some(obstacle), Some(expect)) = (obstacle, self.model.expects.first()) {
            let help = "remove it; `polya assess` tests agents in a world";
            self.error(expect.span, format!("`expect` speaks of plans, but {obstacle}"), help);
        }
        is_world
    }
}
