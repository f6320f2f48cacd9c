//! A Model's values as JSON, and back. A quantity is a number in the unit that polya shows it in.

use std::collections::HashMap;

use polya_base::{Number, closest};
use polya_model::{Domain, Interpreter, Measure, Model, OperatorId, Step, Style, Value};
use serde_json::{Map, Value as Json};

use super::Action;
use super::program::excerpt;

fn unit_size(model: &Model, measure: &Measure) -> Number {
    let Measure::Of(dimension) = measure else { return Number::ONE };
    model.display_unit(dimension).map_or(Number::ONE, |unit| unit.size)
}

pub fn write(model: &Model, value: &Value, measure: &Measure) -> Json {
    match value {
        Value::None => Json::Null,
        Value::Bool(truth) => Json::Bool(*truth),
        Value::Object(object) => model[*object].as_str().into(),
        Value::Number(number) => {
            let shown = number.checked_div(unit_size(model, measure)).unwrap_or(*number);
            let exact = |json: &Json| read_number(json) == Some(shown);
            let decimal = shown.decimal().and_then(|text| text.parse().ok()).filter(exact);
            decimal.unwrap_or_else(|| shown.fraction().into())
        }
        Value::Tuple(items) | Value::List(items) | Value::Set(items) => {
            let part = |at| match (value, measure) {
                (Value::Tuple(_), Measure::Tuple(parts)) => parts.get(at).unwrap_or(&Measure::Pure),
                _ => measure,
            };
            items.iter().enumerate().map(|(at, item)| write(model, item, part(at))).collect()
        }
    }
}

/// A JSON number, or a string such as `"-7/3"`.
fn read_number(json: &Json) -> Option<Number> {
    let text = json.as_str().map_or_else(|| json.to_string(), str::to_owned);
    let (above, below) = text.split_once('/').unwrap_or((&text, "1"));
    Number::parse(above)?.checked_div(Number::parse(below)?)
}

pub fn read(model: &Model, domain: &Domain, json: &Json) -> Option<Value> {
    let items = |inner| -> Option<Vec<Value>> {
        json.as_array()?.iter().map(|item| read(model, inner, item)).collect()
    };
    let number = || read_number(json)?.checked_mul(unit_size(model, &domain.measure(model)));
    let value = match domain {
        Domain::Bool => Value::Bool(json.as_bool()?),
        Domain::Int | Domain::Number(_) | Domain::Range(..) => Value::Number(number()?),
        Domain::Member(ty) => {
            let ty = &model[*ty];
            let named = ty.members.iter().find(|member| write(model, member, &ty.measure) == *json);
            named.cloned().or_else(|| number().map(Value::Number))?
        }
        Domain::Optional(_) if json.is_null() => Value::None,
        Domain::Optional(inner) => read(model, inner, json)?,
        Domain::Set(inner) => Value::set(items(inner)?),
        Domain::List(inner, _) => Value::list(items(inner)?),
        Domain::Tuple(parts) => {
            let all = json.as_array().filter(|all| all.len() == parts.len())?;
            let each = parts.iter().zip(all).map(|(part, item)| read(model, part, item));
            Value::Tuple(each.collect::<Option<_>>()?)
        }
    };
    domain.contains(model, &value).then_some(value)
}

pub fn slot(model: &Model, slot: usize, value: &Value) -> Json {
    write(model, value, &model.slots[slot].measure(model))
}

pub fn arguments(model: &Model, step: &Step) -> Vec<Json> {
    let parameters = model[step.operator].parameters.iter().zip(&step.arguments);
    parameters
        .map(|(parameter, value)| write(model, value, &parameter.domain.measure(model)))
        .collect()
}

/// The step that an action of the journal stands for.
pub fn step(model: &Model, action: &Action) -> Option<Step> {
    let index = model.operators.iter().position(|operator| operator.name == action.operator)?;
    let (parameters, budget) = (&model.operators[index].parameters, Default::default());
    let mut arguments = Vec::new();
    for (parameter, json) in parameters.iter().zip(&action.args) {
        let domain =
            Interpreter::new(model, &budget).resolve(&parameter.domain, &arguments).ok()?;
        arguments.push(read(model, &domain, json)?);
    }
    let step = Step { operator: OperatorId::new(index), arguments };
    (parameters.len() == action.args.len()).then_some(step)
}

/// Reads observations.
pub struct Slots<'m> {
    model: &'m Model,
    /// By the variable's name and then each key, and also by a name such as `road[a, b]`.
    paths: HashMap<Vec<String>, usize>,
}

impl<'m> Slots<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut paths = HashMap::new();
        for slot in 0..model.slots.len() {
            let (signature, key) = model.entry(slot);
            let keys = signature.key_types().zip(&key);
            let keys = keys.map(|(ty, key)| model.show(key, &model[ty].measure, Style::Prose));
            paths.insert([signature.name.clone()].into_iter().chain(keys).collect(), slot);
            paths.insert(vec![model.slot_name(slot)], slot);
        }
        Slots { model, paths }
    }

    /// An error completes the sentence "The environment reported ...".
    pub fn read(&self, state: &Map<String, Json>) -> Result<Vec<(usize, Value)>, String> {
        let (model, mut values) = (self.model, Vec::new());
        let mut pending: Vec<_> =
            state.iter().map(|(name, json)| (vec![name.clone()], json)).collect();
        while let Some((path, json)) = pending.pop() {
            let table = model.variables.iter().find(|v| v.signature.name == path[0]);
            let keys = table.map_or(0, |table| table.signature.keys.len());
            match (self.paths.get(&path), json) {
                (Some(&slot), _) => {
                    let value = read(model, &model.slots[slot], json).ok_or_else(|| {
                        let (name, range) =
                            (model.slot_name(slot), model.show_range(&model.slots[slot]));
                        format!(
                            "`{name}` as {}, which is not in `{range}`",
                            excerpt(&json.to_string())
                        )
                    })?;
                    values.push((slot, value));
                }
                (None, Json::Object(rows)) if path.len() <= keys => pending.extend(
                    rows.iter()
                        .map(|(key, row)| ([&path[..], std::slice::from_ref(key)].concat(), row)),
                ),
                _ if path.len() <= keys => {
                    return Err(format!("the table `{}` without an object for its keys", path[0]));
                }
                _ if table.is_some() => {
                    let key = excerpt(&path[1..].join(", "));
                    return Err(format!("`{}[{key}]`, and the table has no such key", path[0]));
                }
                _ => {
                    let names = model.variables.iter().map(|v| v.signature.name.as_str());
                    let hint = closest(&path[0], names).map(|name| format!(" (is it `{name}`?)"));
                    let (name, hint) = (excerpt(&path[0]), hint.unwrap_or_default());
                    return Err(format!("`{name}`, which is not a state variable{hint}"));
                }
            }
        }
        Ok(values)
    }
}
