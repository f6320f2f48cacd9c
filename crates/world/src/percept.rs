//! Percepts: what each reading in one says.

use polya_model::{SensorId, Value};

use crate::draws::Source;
use crate::{BodyId, World};

/// One entry of a sensor; or one slot of the state, as a body with exact senses has it.
#[derive(Clone, Debug)]
pub struct Reading {
    pub name: String,
    /// The slot of the state that it reports on.
    pub slot: Option<usize>,
    pub(crate) sensor: Option<SensorId>,
    /// The slots of the lowered Model that hold it, and whether it is seen.
    pub(crate) value: usize,
    pub(crate) seen: Option<usize>,
}

impl Reading {
    pub(crate) fn slots(&self) -> impl Iterator<Item = usize> + use<> {
        self.seen.into_iter().chain([self.value])
    }
}

pub fn readings(Source { model, lowered, parts, .. }: Source<'_>) -> Vec<Reading> {
    let mut all = Vec::new();
    let slots = |given| lowered[parts.lifted[&given]].slots.clone();
    for (id, sensor) in model.world.sensors.iter().enumerate() {
        all.extend(slots(sensor.reading).enumerate().map(|(at, value)| Reading {
            name: lowered.slot_name(value),
            slot: sensor.about.map(|variable| model[variable].slots.start + at),
            sensor: Some(SensorId::new(id)),
            value,
            seen: sensor.seen.map(|seen| slots(seen).start + at),
        }));
    }
    let exact = |slot| Reading {
        name: model.slot_name(slot),
        slot: Some(slot),
        sensor: None,
        value: slot,
        seen: None,
    };
    all.extend((0..model.slots.len()).map(exact));
    all
}

impl World {
    /// The entries of the sensors, and then the slots of the state. A body has some of them.
    pub fn readings(&self) -> &[Reading] {
        &self.cast.readings
    }

    fn spread(&self, body: BodyId, percept: &[u64]) -> Vec<u64> {
        let mut words = self.blank.0.clone();
        self.bodies()[body.index()].percept.scatter(percept, &mut words);
        words
    }

    fn value(&self, reading: &Reading, words: &[u64]) -> Option<Value> {
        let get = |slot| self.routines.get(&self.lowered, slot, |at| words[at]);
        reading.seen.is_none_or(|seen| get(seen) == Value::Bool(true)).then(|| get(reading.value))
    }

    /// The value of each of [`World::readings`]; `None` if it is unseen, or the body lacks it.
    pub fn read(&self, body: BodyId, percept: &[u64]) -> Vec<Option<Value>> {
        let (words, mut values) = (self.spread(body, percept), vec![None; self.readings().len()]);
        for &at in &self.bodies()[body.index()].readings {
            values[at] = self.value(&self.readings()[at], &words);
        }
        values
    }

    /// Overwrites the slots of `beliefs` that the percept reports on, and gives those that changed.
    /// It passes over readings that are as they were in `last`.
    pub fn revise(
        &self,
        body: BodyId,
        percept: &[u64],
        last: Option<&[u64]>,
        beliefs: &mut [Value],
    ) -> Vec<usize> {
        let mut changed = Vec::new();
        if last == Some(percept) {
            return changed;
        }
        let (words, before) =
            (self.spread(body, percept), last.map(|last| self.spread(body, last)));
        for reading in self.bodies()[body.index()].readings.iter().map(|&at| &self.readings()[at]) {
            let is_new = before.as_ref().is_none_or(|before| {
                let mut bits = reading.slots().flat_map(|slot| self.routines.bits(slot));
                bits.any(|(at, mask)| (words[at] ^ before[at]) & mask != 0)
            });
            if let Some(slot) = reading.slot.filter(|_| is_new)
                && let Some(value) = self.value(reading, &words)
                && beliefs[slot] != value
                && self.model.slots[slot].contains(&self.model, &value)
            {
                beliefs[slot] = value;
                changed.push(slot);
            }
        }
        changed
    }

    /// The readings that are seen, as `at = hall, dirty[hall] = True`; or else `nothing`.
    pub fn show_percept(&self, body: BodyId, percept: &[u64]) -> String {
        let seen = self.read(body, percept).into_iter().zip(self.readings()).filter_map(
            |(value, reading)| {
                Some(format!(
                    "{} = {}",
                    reading.name,
                    self.lowered.show_slot(reading.value, &value?)
                ))
            },
        );
        Some(seen.collect::<Vec<_>>().join(", "))
            .filter(|text| !text.is_empty())
            .unwrap_or("nothing".into())
    }
}
