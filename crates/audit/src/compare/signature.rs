//! What two Models have in common: their steps, and perhaps their state.

use indexmap::IndexMap;
use polya_base::{Budget, Limit, Number};
use polya_model::{Domain, Interpreter, Model, ObjectId, State, Step, Value, VariableId};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::graph::sound;
use crate::words;

/// An operator's name and its arguments, in the first Model's objects.
type Call<'a> = (&'a str, Vec<Value>);

pub struct Signature<'a> {
    pub models: [&'a Model; 2],
    /// Every step of either, as each side has it. A position here is a *letter*.
    pub letters: IndexMap<Call<'a>, [Option<Step>; 2], FxBuildHasher>,
    /// If the state variables are the same, the second's slot for each of the first's.
    pub slots: Option<Vec<usize>>,
    /// For each of the second's objects, the first's of that name, or else a new number.
    objects: Vec<ObjectId>,
}

fn objects_in(value: &Value, found: &mut FxHashSet<ObjectId>) {
    match value {
        Value::Object(object) => drop(found.insert(*object)),
        _ => value.items().into_iter().flatten().for_each(|item| objects_in(item, found)),
    }
}

impl<'a> Signature<'a> {
    /// The inner error says why the two have no common signature. One that only lacks some of
    /// the other's operators or objects has one: those steps are legal in the other alone.
    pub fn of(models: [&'a Model; 2], budget: &Budget) -> Result<Result<Self, String>, Limit> {
        let [first, second] = models;
        let lacks = |has: &'a Model, other: &Model| -> Vec<&'a String> {
            let shape = |operator: &polya_model::Operator| {
                (operator.name.clone(), operator.parameters.len())
            };
            let shapes: FxHashSet<_> = other.operators.iter().map(shape).collect();
            has.operators.iter().filter(|o| !shapes.contains(&shape(o))).map(|o| &o.name).collect()
        };
        let own = [lacks(first, second), lacks(second, first)];
        if own.iter().all(|names| !names.is_empty()) {
            let [first, second] = own.map(words::names);
            return Ok(Err(format!("the operators differ ({first} against {second})")));
        }
        let joint = |(at, name)| {
            first.objects.get_index_of::<String>(name).unwrap_or(first.objects.len() + at)
        };
        let objects = second.objects.iter().enumerate().map(joint).map(ObjectId::new).collect();
        let mut signature =
            Signature { models, letters: IndexMap::default(), slots: None, objects };
        let mut used = [FxHashSet::default(), FxHashSet::default()];
        for side in 0..2 {
            let Some(steps) = sound(Interpreter::new(models[side], budget).steps())? else {
                return Ok(Err("the steps cannot all be listed".into()));
            };
            for step in steps {
                let call = signature.call(side, &step);
                call.1.iter().for_each(|argument| objects_in(argument, &mut used[side]));
                signature.letters.entry(call).or_default()[side] = Some(step);
            }
        }
        if !used[0].is_subset(&used[1]) && !used[1].is_subset(&used[0]) {
            return Ok(Err("the objects differ".into()));
        }
        for operator in &first.operators {
            let rows = || signature.letters.iter().filter(|(call, _)| call.0 == operator.name);
            let has = |side: usize| rows().any(|(_, steps)| steps[side].is_some());
            if has(0) && has(1) && !rows().any(|(_, steps)| steps.iter().all(Option::is_some)) {
                return Ok(Err(format!("`{}` takes different arguments", operator.name)));
            }
        }
        signature.slots = signature.shared_slots();
        Ok(Ok(signature))
    }

    fn call(&self, side: usize, step: &Step) -> Call<'a> {
        let argument =
            |value: &Value| if side == 0 { value.clone() } else { self.translate(value) };
        (&self.models[side][step.operator].name, step.arguments.iter().map(argument).collect())
    }

    pub fn letter(&self, side: usize, step: &Step) -> Option<usize> {
        self.letters.get_index_of(&self.call(side, step))
    }

    /// A value of the second, in the first's objects.
    fn translate(&self, value: &Value) -> Value {
        let each =
            |items: &[Value]| items.iter().map(|item| self.translate(item)).collect::<Vec<_>>();
        match value {
            Value::Object(object) => Value::Object(self.objects[object.index()]),
            Value::Tuple(items) => Value::tuple(each(items)),
            Value::List(items) => Value::list(each(items)),
            Value::Set(items) => Value::set(each(items)),
            _ => value.clone(),
        }
    }

    fn shared_slots(&self) -> Option<Vec<usize>> {
        let [first, second] = self.models;
        if first.slots.len() != second.slots.len() {
            return None;
        }
        let mut slots = vec![0; first.slots.len()];
        for (slot, domain) in second.slots.iter().enumerate() {
            let (signature, key) = second.entry(slot);
            let key: Vec<Value> = key.iter().map(|part| self.translate(part)).collect();
            let variable = first.variables.iter().position(|variable| {
                variable.signature.name == signature.name
                    && variable.signature.keys.len() == key.len()
            })?;
            let twin = first.slot(VariableId::new(variable), &key)?;
            if !self.alike(&first.slots[twin], domain) {
                return None;
            }
            slots[twin] = slot;
        }
        Some(slots)
    }

    /// Whether equal values of the two domains mean the same. Ranges may differ.
    fn alike(&self, first: &Domain, second: &Domain) -> bool {
        use Domain::*;
        let dimension = |domain: &Domain| match domain {
            Int => Some(Default::default()),
            Number(dimension) | Range(_, _, dimension) => Some(dimension.clone()),
            _ => None,
        };
        match (first, second) {
            (Bool, Bool) => true,
            (Member(a), Member(b)) => {
                let (a, b) = (&self.models[0][*a].members, &self.models[1][*b].members);
                a.len() == b.len() && b.iter().all(|member| a.contains(&self.translate(member)))
            }
            (Optional(a), Optional(b)) | (Set(a), Set(b)) | (List(a, _), List(b, _)) => {
                self.alike(a, b)
            }
            (Tuple(a), Tuple(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.alike(a, b))
            }
            _ => dimension(first).is_some() && dimension(first) == dimension(second),
        }
    }

    /// The second's state as the first would hold it, if the variables are shared.
    pub fn as_first(&self, second: &[Value]) -> Option<State> {
        Some(self.slots.as_ref()?.iter().map(|&slot| self.translate(&second[slot])).collect())
    }

    /// Each side's slot for the first entry on which shared states differ.
    pub fn differing_slot(&self, first: &[Value], second: &[Value]) -> Option<[usize; 2]> {
        let mut slots = self.slots.as_ref()?.iter().enumerate().map(|(a, &b)| [a, b]);
        slots.find(|&[a, b]| first[a] != self.translate(&second[b]))
    }
}

/// Costs with units are compared as quantities. A plain number is taken to be in the other's unit.
pub fn same_cost([first, second]: [&Model; 2], [a, b]: [Number; 2]) -> bool {
    match (&first.cost_unit, &second.cost_unit) {
        (None, None) => a == b,
        (Some(one), Some(other)) => a == b && (one.dimension == other.dimension || a.is_zero()),
        _ => first.reported_cost(a) == second.reported_cost(b),
    }
}
