//! From a world to a plain Model, which the grounder already understands.
//!
//! Draws and readings become variables. Events, sensors and every question about a state become
//! operators: a condition is an operator that only requires it, and a number is one that writes
//! it to a variable of its own. No search runs this Model: the world chooses what runs, and when.

mod builder;
mod rewrite;

use polya_base::{Budget, Number, Span};
use polya_model::{
    Comparison, Desire, Domain, Draw, Expr, ExprKind, Function, GivenId, Interpreter, LocalId,
    Model, Operator, OperatorId, Parameter, Sensing, Sensor, SensorId, Signature, Statement, Stop,
    Value, VariableId,
};
use rustc_hash::FxHashMap;

use builder::{Builder, assign, free};
pub use rewrite::closed;

/// An operator that writes a number, and the slot that it writes.
#[derive(Clone, Copy)]
pub struct Gauge {
    pub operator: OperatorId,
    pub slot: usize,
}

pub struct DesireParts {
    /// `when`, and not `achieved`.
    pub wanted: OperatorId,
    pub achieved: OperatorId,
    pub value: Option<Gauge>,
    pub deadline: Option<Gauge>,
}

/// Where each part of the world is in the lowered Model. That starts with the world's own slots,
/// and with its operators and then its events.
pub struct Parts {
    pub lifted: FxHashMap<GivenId, VariableId>,
    /// Holds 0 in the true world, and one more than a mind's index in the world that it believes in.
    pub believer: Option<usize>,
    /// By operator. Each also has its operator's first requirements.
    pub durations: Vec<Option<Gauge>>,
    pub legal: Option<OperatorId>,
    pub conditions: Vec<OperatorId>,
    pub reward: Option<Gauge>,
    pub desires: Vec<DesireParts>,
    pub sensors: Vec<OperatorId>,
    /// Each copies a variable to the sensor that is about it.
    pub exact_sensors: Vec<OperatorId>,
    pub body_sensors: Vec<Vec<(SensorId, OperatorId)>>,
    pub mind_sensors: Vec<Vec<(SensorId, OperatorId)>>,
    /// For each rule of each controller, its condition.
    pub rules: Vec<Vec<Option<OperatorId>>>,
}

struct Lowerer<'m> {
    model: &'m Model,
    interpreter: Interpreter<'m>,
    builder: Builder,
    believer: Option<VariableId>,
    gauges: FxHashMap<&'static str, VariableId>,
}

pub fn not(condition: Expr) -> Expr {
    let span = condition.span;
    Expr::apply(Function::Not, [condition], span)
}

/// `None` if there are no conditions.
pub fn joined(conditions: &[Expr], join: fn(Vec<Expr>) -> ExprKind) -> Option<Expr> {
    Some(Expr::new(join(conditions.to_vec()), conditions.first()?.span))
}

pub fn lower(
    model: &Model,
    conditions: &[Expr],
    desires: &[Desire],
    budget: &Budget,
) -> Result<(Model, Parts), Stop> {
    let (mut lowerer, world) = (Lowerer::new(model, budget), &model.world);
    let plain = lowerer.builder.model();
    (plain.goals, plain.illegal_states, plain.advice, plain.estimate) = Default::default();
    world.events.iter().for_each(|event| _ = lowerer.builder.push(event.clone()));
    world.draws.iter().try_for_each(|draw| lowerer.draw(draw))?;
    world.sensors.iter().try_for_each(|sensor| lowerer.readings(sensor))?;
    let believer = lowerer.minds();
    let durations =
        (0..model.operators.len()).map(|at| lowerer.duration(OperatorId::new(at))).collect();
    let add = |sum: Expr, more: Expr| {
        let span = more.span;
        Expr::apply(Function::Add, [sum, more], span)
    };
    let reward = world.rewards.iter().cloned().reduce(add);
    let mut versions = |all: &[(SensorId, Sensing)]| -> Vec<_> {
        all.iter()
            .map(|(id, own)| (*id, lowerer.sensing(&world.sensors[id.index()], own)))
            .collect()
    };
    let body_sensors = world.bodies.iter().map(|body| versions(&body.sensors)).collect();
    let mind_sensors = world.minds.iter().map(|mind| versions(&mind.sensors)).collect();
    let mut test = |name: &str, condition: Expr| lowerer.builder.test(name, &[], condition);
    let rules = world.controllers.iter().map(|controller| {
        controller
            .rules
            .iter()
            .map(|rule| Some(test(&controller.name, rule.when.clone()?)))
            .collect()
    });
    let parts = Parts {
        rules: rules.collect(),
        legal: joined(&model.illegal_states, ExprKind::Or).map(|any| test("illegal", not(any))),
        conditions: conditions.iter().map(|own| test("condition", own.clone())).collect(),
        reward: reward.map(|sum| lowerer.gauge("reward", &[], Vec::new(), &sum)),
        desires: desires.iter().map(|desire| lowerer.desire(desire)).collect(),
        sensors: world.sensors.iter().map(|own| lowerer.sensing(own, &own.sensing)).collect(),
        exact_sensors: world.sensors.iter().filter_map(|own| lowerer.exact(own)).collect(),
        lifted: lowerer.builder.lifted.clone(),
        believer,
        durations,
        body_sensors,
        mind_sensors,
    };
    Ok((lowerer.builder.finish(), parts))
}

/// See [`crate::World::choosable`].
pub fn choosable(model: &Model, events: bool, budget: &Budget) -> Result<Model, Stop> {
    let mut lowerer = Lowerer::new(model, budget);
    if events {
        let plain = lowerer.builder.model();
        (plain.illegal_states, plain.illegal_sequences) = Default::default();
        for mut event in model.world.events.iter().cloned() {
            event.body.push(free(event.span));
            lowerer.builder.push(event);
        }
    }
    let mut chances = model.world.draws.iter().filter(|draw| !draw.is_noise);
    chances.try_for_each(|draw| lowerer.draw(draw))?;
    Ok(lowerer.builder.finish())
}

impl<'m> Lowerer<'m> {
    fn new(model: &'m Model, budget: &'m Budget) -> Self {
        let (interpreter, builder) = (Interpreter::new(model, budget), Builder::new(model));
        Lowerer { model, interpreter, builder, believer: None, gauges: FxHashMap::default() }
    }

    /// The setters tell the grounder which values the variable can take.
    fn draw(&mut self, draw: &Draw) -> Result<(), Stop> {
        let given = &self.model[draw.given];
        let entries = given.entries.iter().map(|(key, assumed)| {
            Ok((self.interpreter.resolve(&given.signature.domain, key)?, assumed.clone()))
        });
        let entries = entries.collect::<Result<Vec<_>, Stop>>()?;
        let variable = self.builder.variable(given.signature.clone(), entries);
        self.builder.lifted.insert(draw.given, variable);
        for (key, outcomes) in given.entries.keys().zip(&draw.outcomes) {
            outcomes.iter().for_each(|outcome| self.builder.setter(variable, key, &outcome.0));
        }
        Ok(())
    }

    /// Every reading is `None` and unseen until its sensor runs.
    fn readings(&mut self, sensor: &Sensor) -> Result<(), Stop> {
        let mut signature = self.model[sensor.reading].signature.clone();
        if !matches!(signature.domain, Domain::Optional(_)) {
            signature.domain = Domain::Optional(signature.domain.into());
        }
        let keys = self.model.keys(signature.key_types()).unwrap_or_default();
        let entry =
            |key: &Vec<Value>| Ok((self.interpreter.resolve(&signature.domain, key)?, Value::None));
        let entries = keys.iter().map(entry).collect::<Result<Vec<_>, Stop>>()?;
        let variable = self.builder.variable(signature, entries);
        self.builder.lifted.insert(sensor.reading, variable);
        if let Some(seen) = sensor.seen {
            let entries = vec![(Domain::Bool, Value::Bool(false)); keys.len()];
            let variable = self.builder.variable(self.model[seen].signature.clone(), entries);
            self.builder.lifted.insert(seen, variable);
        }
        Ok(())
    }

    fn keys(&self, sensor: &Sensor) -> (Vec<Parameter>, Vec<Expr>) {
        let Signature { keys, span, .. } = &self.model[sensor.reading].signature;
        let key = |(at, (name, ty)): (usize, &(Option<String>, _))| {
            let (name, domain) = (name.clone().unwrap_or_default(), Domain::Member(*ty));
            (
                Parameter { name, domain, span: *span },
                Expr::new(ExprKind::Local(LocalId::new(at)), *span),
            )
        };
        keys.iter().enumerate().map(key).unzip()
    }

    fn sensing(&mut self, sensor: &Sensor, sensing: &Sensing) -> OperatorId {
        let Signature { name, span, .. } = &self.model[sensor.reading].signature;
        let (parameters, keys) = self.keys(sensor);
        let write = |given, value| assign(self.builder.lifted[&given], keys.clone(), value);
        let mut body: Vec<_> = sensing.when.iter().cloned().map(Statement::Require).collect();
        body.push(write(sensor.reading, sensing.value.clone()));
        body.extend(sensor.seen.map(|seen| write(seen, Expr::constant(Value::Bool(true), *span))));
        self.builder.operator(name, &parameters, body, *span)
    }

    fn exact(&mut self, sensor: &Sensor) -> Option<OperatorId> {
        let value = Expr::new(
            ExprKind::State(sensor.about?, self.keys(sensor).1),
            sensor.sensing.value.span,
        );
        Some(self.sensing(sensor, &Sensing { keys: Vec::new(), value, when: None }))
    }

    /// Makes each operator and event branch on who believes in it, and gives the slot that says.
    fn minds(&mut self) -> Option<usize> {
        let (model, minds) = (self.model, &self.model.world.minds);
        minds.first()?;
        let span = Span::default();
        let signature =
            Signature { name: "mind".into(), keys: Vec::new(), domain: Domain::Int, span };
        let domain = Domain::Range(Number::ZERO, minds.len().into(), Default::default());
        let believer = self.builder.variable(signature, [(domain, Value::number(0usize))]);
        self.believer = Some(believer);
        for (at, mind) in minds.iter().enumerate() {
            self.builder.setter(believer, &[], &Value::number(at + 1));
            for (given, key, value) in &mind.assumed {
                self.builder.setter(self.builder.lifted[given], key, value);
            }
            let never = || vec![Statement::Require(Expr::constant(Value::Bool(false), span))];
            let events = mind.events.iter().map(|(event, own)| (*event, own.body.clone()));
            let events = events.chain(mind.ignored.iter().map(|&event| (event, never())));
            let events = events.map(|(event, body)| (model.operators.len() + event, body));
            let operators = mind.operators.iter().map(|(id, own)| (id.index(), own.body.clone()));
            for (operator, believed) in operators.chain(events) {
                let real = std::mem::take(&mut self.builder.model().operators[operator].body);
                self.builder.model().operators[operator].body = self.branch(at, believed, real);
            }
        }
        Some(self.builder.model()[believer].slots.start)
    }

    fn branch(
        &self,
        mind: usize,
        believed: Vec<Statement>,
        real: Vec<Statement>,
    ) -> Vec<Statement> {
        let (Some(believer), span) = (self.believer, Span::default()) else { return real };
        let who = Expr::new(ExprKind::State(believer, Vec::new()), span);
        let is = vec![(Comparison::Equal, Expr::constant(Value::number(mind + 1), span))];
        vec![Statement::If(Expr::new(ExprKind::Compare(who.into(), is), span), believed, real)]
    }

    fn gauge(
        &mut self,
        name: &'static str,
        parameters: &[Parameter],
        mut body: Vec<Statement>,
        value: &Expr,
    ) -> Gauge {
        let variable =
            *self.gauges.entry(name).or_insert_with(|| self.builder.number(name, value.span));
        body.push(assign(variable, Vec::new(), value.clone()));
        let operator = self.builder.operator(name, parameters, body, value.span);
        Gauge { operator, slot: self.builder.model()[variable].slots.start }
    }

    /// The requirements that come before any other statement and any draw.
    fn preconditions(&self, operator: &Operator) -> Vec<Statement> {
        let leading = operator.body.iter().map_while(|statement| match statement {
            Statement::Require(condition) => Some(condition.conjuncts()),
            _ => None,
        });
        let draw = |kind: &ExprKind| match kind {
            ExprKind::Given(given, _) => self.model.world.draw(*given).map(drop),
            ExprKind::Pop(..) => Some(()),
            _ => None,
        };
        let certain =
            leading.flatten().take_while(|own| self.model.find_within(own, draw).is_none());
        certain.cloned().map(Statement::Require).collect()
    }

    fn duration(&mut self, id: OperatorId) -> Option<Gauge> {
        let (model, time) = (self.model, self.model.world.duration(id)?);
        let mut body = self.preconditions(&model[id]);
        for (at, mind) in model.world.minds.iter().enumerate() {
            if let Some((_, own)) = mind.operators.iter().find(|own| own.0 == id) {
                body = self.branch(at, self.preconditions(own), body);
            }
        }
        Some(self.gauge("duration", &model[id].parameters, body, time))
    }

    fn desire(&mut self, desire: &Desire) -> DesireParts {
        let Desire { name, parameters, achieved, .. } = desire;
        let wanted = desire.when.iter().cloned().chain([not(achieved.clone())]).collect();
        let mut gauge = |name, value: &Option<Expr>| {
            Some(self.gauge(name, parameters, Vec::new(), value.as_ref()?))
        };
        DesireParts {
            value: gauge("value", &desire.value),
            deadline: gauge("deadline", &desire.deadline),
            wanted: self.builder.test(
                name,
                parameters,
                Expr::new(ExprKind::And(wanted), desire.span),
            ),
            achieved: self.builder.test(name, parameters, achieved.clone()),
        }
    }
}
