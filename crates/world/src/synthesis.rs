//! A table from percepts to commands, as a controller that the notation can print.

use polya_base::Span;
use polya_model::{
    Agent, Comparison, Controller, ControllerId, Domain, Expr, ExprKind, Model, Reaction, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lower::not;
use crate::{BodyId, Reading, World};

/// In this memory state and on this percept, give that command and go to that memory state.
#[derive(Clone, Debug)]
pub struct Row {
    pub memory: usize,
    pub percept: Vec<u64>,
    /// A position in the body's commands.
    pub command: usize,
    pub next: usize,
}

type Readings = Vec<Option<Value>>;

fn part(values: &Readings, kept: &[usize]) -> Readings {
    kept.iter().map(|&at| values[at].clone()).collect()
}

/// Drops, one at a time, each reading without which the rows still agree on what to do.
fn telling(rows: &[(&Row, Readings)], mut kept: Vec<usize>) -> Vec<usize> {
    for at in (0..kept.len()).rev() {
        let dropped = kept.remove(at);
        let mut known = FxHashMap::default();
        let mut agrees = |(row, values): &(&Row, Readings)| {
            *known.entry(part(values, &kept)).or_insert((row.command, row.next))
                == (row.command, row.next)
        };
        if !rows.iter().all(&mut agrees) {
            kept.insert(at, dropped);
        }
    }
    kept
}

impl World {
    /// A copy of the Model with one more controller, and an agent that has it on this body. Both are
    /// called `name`, with a `_` more for as long as that is taken. The controller follows `rows`, and
    /// reads no more than it needs to tell them apart.
    pub fn with_controller(&self, name: &str, body: BodyId, rows: &[Row]) -> Model {
        let (mut model, own) = (self.model.clone(), &self.bodies()[body.index()]);
        let count = rows.iter().map(|row| row.memory.max(row.next) + 1).max().unwrap_or(1);
        let mut by_memory = vec![Vec::new(); count];
        rows.iter()
            .for_each(|row| by_memory[row.memory].push((row, self.read(body, &row.percept))));
        let mut rules = Vec::new();
        for (memory, rows) in by_memory.iter().enumerate() {
            let (kept, mut written) = (telling(rows, own.readings.clone()), FxHashSet::default());
            // Where no rule matches, the command is `null` and the memory stays.
            for (row, values) in
                rows.iter().filter(|(row, _)| (row.command, row.next) != (0, memory))
            {
                if written.insert(part(values, &kept)) {
                    let tests =
                        kept.iter().flat_map(|&at| self.tests(&self.readings()[at], &values[at]));
                    let tests: Vec<_> = tests.collect();
                    rules.push(Reaction {
                        memory: (count > 1).then_some(memory),
                        when: crate::lower::joined(&tests, ExprKind::And),
                        command: own.written[row.command].clone(),
                        next: (row.next != memory).then_some(row.next),
                    });
                }
            }
        }
        let (world, mut name) = (&mut model.world, name.to_owned());
        while world.controllers.iter().any(|own| own.name == name)
            || world.agents.iter().any(|own| own.name == name)
        {
            name.push('_');
        }
        let memories = match count {
            1 => vec![Controller::START.into()],
            _ => (0..count).map(|at| format!("m{at}")).collect(),
        };
        let controller = ControllerId::new(world.controllers.len());
        world.controllers.push(Controller { name: name.clone(), memories, rules });
        world.agents.push(Agent { name, body, controller, mind: None });
        model
    }

    /// Conditions that together say that a reading has this value, or is unseen.
    fn tests(&self, reading: &Reading, value: &Option<Value>) -> Vec<Expr> {
        let ((signature, key), span) = (self.lowered.entry(reading.value), Span::default());
        let constant = |value, measure| Expr::new(ExprKind::Constant(value, measure), span);
        let keys = key.into_iter().zip(signature.key_types());
        let keys: Vec<_> =
            keys.map(|(key, ty)| constant(key, self.model[ty].measure.clone())).collect();
        let sensor = reading.sensor.map(|id| &self.model.world.sensors[id.index()]);
        let seen = sensor
            .and_then(|sensor| sensor.seen)
            .map(|seen| Expr::new(ExprKind::Given(seen, keys.clone()), span));
        let Some(value) = value else { return seen.map(not).into_iter().collect() };
        let (entry, is_plain) = match sensor {
            Some(sensor) => {
                let is_bool = matches!(self.model[sensor.reading].signature.domain, Domain::Bool);
                (ExprKind::Given(sensor.reading, keys), is_bool && seen.is_none())
            }
            None => {
                let at = self.model.variables.partition_point(|own| own.slots.end <= reading.value);
                let variable = polya_model::VariableId::new(at);
                // Its name, once printed, means its sensor's reading, which may be optional.
                let is_partial =
                    |own: &polya_model::Sensor| own.about == Some(variable) && own.seen.is_some();
                let is_bool = matches!(signature.domain, Domain::Bool);
                (
                    ExprKind::State(variable, keys),
                    is_bool && !self.model.world.sensors.iter().any(is_partial),
                )
            }
        };
        let entry = Expr::new(entry, span);
        let test = match value {
            Value::Bool(true) if is_plain => entry,
            Value::Bool(false) if is_plain => not(entry),
            _ => {
                let value = constant(value.clone(), signature.domain.measure(&self.model));
                Expr::new(ExprKind::Compare(entry.into(), vec![(Comparison::Equal, value)]), span)
            }
        };
        seen.filter(|_| *value == Value::None).into_iter().chain([test]).collect()
    }
}
