//! What the agent sees, and how sure it is of the rest.

use std::collections::BTreeMap;
use std::ops::Range;

use polya_model::{
    ExprKind, Model, Operator, Root, State, Statement, Stop, Target, Value, VariableId,
};
use polya_world::{BodyId, Simulator};

use crate::scene::Scene;

pub const BODY: BodyId = BodyId(0);

pub struct Senses {
    /// Slots whose value is a guess, each with the values that have been ruled out.
    pub unknown: BTreeMap<usize, Vec<Value>>,
    pub unseen: Vec<bool>,
    /// Slots that can change unforeseen.
    restless: Vec<bool>,
    /// Slots whose sensor can be wrong.
    blurred: Vec<bool>,
    /// Whether any slot is in doubt now.
    pub has_doubts: bool,
}

/// What a look showed, beside new values.
#[derive(Default)]
pub struct Sighting {
    pub lost: Vec<usize>,
    pub found: Vec<usize>,
}

fn written(body: &[Statement], variables: &mut Vec<VariableId>) {
    fn roots<'a>(target: &'a Target, all: &mut Vec<&'a Root>) {
        match target {
            Target::Place(place) => all.push(&place.root),
            Target::Tuple(parts) => parts.iter().for_each(|part| roots(part, all)),
        }
    }
    let mut all = Vec::new();
    for statement in body {
        match statement {
            Statement::Assign(target, _) => roots(target, &mut all),
            Statement::Update(place, ..) => all.push(&place.root),
            Statement::If(_, yes, no) => {
                [yes, no].into_iter().for_each(|part| written(part, variables))
            }
            Statement::For(_, _, inner) | Statement::Together(inner) => written(inner, variables),
            _ => {}
        }
    }
    for part in Statement::expressions(body).into_iter().flat_map(|expr| expr.walk()) {
        if let ExprKind::Pop(place, _) = &part.kind {
            all.push(&place.root);
        }
    }
    variables.extend(
        all.into_iter()
            .filter_map(|root| if let Root::State(id, _) = root { Some(*id) } else { None }),
    );
}

fn marked(model: &Model, variables: impl IntoIterator<Item = VariableId>) -> Vec<bool> {
    let mut marks = vec![false; model.slots.len()];
    variables.into_iter().for_each(|variable| marks[model[variable].slots.clone()].fill(true));
    marks
}

impl Senses {
    pub fn new(model: &Model) -> Senses {
        let is_draw = |kind: &ExprKind| {
            matches!(kind, ExprKind::Given(given, _) if model.world.draw(*given).is_some())
                .then_some(())
        };
        let is_lucky = |operator: &&Operator| {
            Statement::expressions(&operator.body)
                .into_iter()
                .any(|expr| model.find_within(expr, is_draw).is_some())
        };
        let mut restless = Vec::new();
        for operator in model.world.events.iter().chain(model.operators.iter().filter(is_lucky)) {
            written(&operator.body, &mut restless);
        }
        let sensors = model.world.sensors.iter();
        let inexact = sensors.filter(|own| !matches!(own.sensing.value.kind, ExprKind::State(id, _) if Some(id) == own.about));
        let differs = |choice: &polya_model::Choice, at: usize| {
            choice.options.iter().any(|each| each[at] != choice.options[0][at])
        };
        let chosen = model.choices.iter().flat_map(|choice| {
            (0..choice.slots.len())
                .filter(move |&at| differs(choice, at))
                .map(move |at| (choice.slots[at], Vec::new()))
        });
        Senses {
            unknown: chosen.collect(),
            unseen: vec![true; model.slots.len()],
            restless: marked(model, restless),
            blurred: marked(model, inexact.filter_map(|sensor| sensor.about)),
            has_doubts: false,
        }
    }

    pub fn is_restless(&self, slot: usize) -> bool {
        self.restless[slot]
    }

    fn is_shaky(&self, slot: usize) -> bool {
        self.blurred[slot]
            || self.unseen[slot] && self.restless[slot]
            || self.unknown.contains_key(&slot)
    }

    pub fn doubts(&self, slots: &[Range<usize>]) -> bool {
        slots.iter().cloned().flatten().any(|slot| self.is_shaky(slot))
    }

    pub fn reckon(&mut self) {
        self.has_doubts = self.doubts(std::slice::from_ref(&(0..self.unseen.len())));
    }

    /// Corrects a predicted state by what is seen, and by what would be seen if it were right.
    pub fn look(
        &mut self,
        scene: &Scene,
        simulator: &mut Simulator<'_>,
        state: &mut State,
    ) -> Result<Sighting, Stop> {
        let (world, model) = (simulator.world(), &scene.model);
        let (values, mut sighting) = (world.read(BODY, &simulator.see(BODY)?), Sighting::default());
        let readings = world.bodies()[BODY.index()].readings.iter();
        let mut hidden = Vec::new();
        self.unseen.fill(true);
        for (slot, value) in
            readings.filter_map(|&at| Some((world.readings()[at].slot?, &values[at])))
        {
            match value {
                Some(value) if model.slots[slot].contains(model, value) => {
                    (state[slot], self.unseen[slot]) = (value.clone(), false);
                    sighting.found.extend(
                        self.unknown.remove(&slot).filter(|tried| !tried.is_empty()).map(|_| slot),
                    );
                }
                _ => hidden.push(slot),
            }
        }
        let has_own_sensors =
            model.world.bodies.first().is_some_and(|body| !body.sensors.is_empty());
        for slot in hidden.into_iter().filter(|_| !has_own_sensors) {
            let is_about = |sensor: &&polya_model::Sensor| {
                sensor.about.is_some_and(|id| model[id].slots.contains(&slot))
            };
            let Some(when) =
                model.world.sensors.iter().find(is_about).and_then(|own| own.sensing.when.as_ref())
            else {
                continue;
            };
            let key = model.entry(slot).1;
            let is_in_sight = |state: &State| {
                scene.interpreter().evaluate(when, state, &key) == Ok(Value::Bool(true))
            };
            if !is_in_sight(state) {
                continue;
            }
            let (believed, mut tried) =
                (state[slot].clone(), self.unknown.get(&slot).cloned().unwrap_or_default());
            let mut guess = None;
            for value in model.slots[slot].values(model).unwrap_or_default() {
                state[slot] = value.clone();
                if is_in_sight(state) {
                    tried.extend((!tried.contains(&value)).then_some(value));
                } else if guess
                    .as_ref()
                    .is_none_or(|old| tried.contains(old) && !tried.contains(&value))
                {
                    guess = Some(value);
                }
            }
            let is_lost = guess.is_some();
            state[slot] = guess.unwrap_or(believed);
            if is_lost && self.unknown.insert(slot, tried).is_none() {
                sighting.lost.push(slot);
            }
        }
        self.reckon();
        Ok(sighting)
    }
}
