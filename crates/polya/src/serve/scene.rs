//! States, in a form that the page can draw. It chooses a drawing by each variable's shape.
//!
//! A *scene* is the variables with a first state, and a *frame* the cells that differ from another.

use polya_model::{Domain, Measure, Model, Style, TypeId, Value, Variable};
use serde_json::{Value as Json, json};

/// A variable with more entries is left out, and so are all that follow this many in all.
const MOST_CELLS: usize = 20_000;
/// A type with more members is not drawn as places.
const MOST_PLACES: usize = 64;

pub struct Scene<'m> {
    model: &'m Model,
    /// The variables that are drawn.
    shown: Vec<&'m Variable>,
}

impl<'m> Scene<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut room = MOST_CELLS;
        let fits =
            |it: &&Variable| room.checked_sub(it.slots.len()).map(|left| room = left).is_some();
        Scene { model, shown: model.variables.iter().filter(fits).collect() }
    }

    pub fn show(&self, first: &[Value]) -> Json {
        json!({
            "variables": self.shown.iter().map(|it| self.variable(it)).collect::<Vec<_>>(),
            "cells": self.slots().map(|slot| self.cell(slot, &first[slot])).collect::<Vec<_>>(),
            "left_out": self.model.variables.len() - self.shown.len(),
        })
    }

    pub fn frame(&self, before: &[Value], after: &[Value]) -> Json {
        let changed = self.slots().enumerate().filter(|&(_, slot)| before[slot] != after[slot]);
        changed.map(|(at, slot)| json!([at, self.cell(slot, &after[slot])])).collect()
    }

    /// Each state as a frame from the one before it, and the first from itself.
    pub fn frames<S: AsRef<[Value]>>(&self, states: impl IntoIterator<Item = S>) -> Vec<Json> {
        let mut before: Option<S> = None;
        let frame = |state: S| {
            let frame = self.frame(before.as_ref().unwrap_or(&state).as_ref(), state.as_ref());
            before = Some(state);
            frame
        };
        states.into_iter().map(frame).collect()
    }

    fn slots(&self) -> impl Iterator<Item = usize> {
        self.shown.iter().flat_map(|variable| variable.slots.clone())
    }

    fn word(&self, value: &Value, measure: &Measure) -> String {
        let is_name = matches!(value, Value::Object(_));
        self.model.show(value, measure, if is_name { Style::Prose } else { Style::Code })
    }

    fn members(&self, ty: TypeId) -> Vec<String> {
        self.model[ty].members.iter().map(|it| self.word(it, &self.model[ty].measure)).collect()
    }

    fn variable(&self, Variable { signature, slots }: &Variable) -> Json {
        let domains = &self.model.slots[slots.clone()];
        let domain = match domains.first() {
            Some(Domain::Optional(inner)) => Some(&**inner),
            other => other,
        };
        let (kind, places) = match domain {
            Some(Domain::Bool) => ("truth", None),
            Some(Domain::Range(..)) => ("level", None),
            Some(Domain::Member(ty)) if self.model[*ty].members.len() <= MOST_PLACES => {
                ("member", Some(self.members(*ty)))
            }
            Some(Domain::List(..) | Domain::Set(_)) => ("items", None),
            _ => ("other", None),
        };
        let range = |domain: &Domain| match domain {
            Domain::Range(low, high, _) => {
                let most = self.word(&Value::Number(*high), &domain.measure(self.model));
                Some(json!({"low": low.to_f64(), "high": high.to_f64(), "most": most}))
            }
            _ => None,
        };
        json!({
            "name": signature.name,
            "keys": signature.key_types().map(|ty| self.members(ty)).collect::<Vec<_>>(),
            "kind": kind,
            "places": places,
            "ranges": domains.iter().map(range).collect::<Option<Vec<_>>>(),
        })
    }

    /// `null` for `None`, a boolean for one, and otherwise the text with what a drawing needs.
    fn cell(&self, slot: usize, value: &Value) -> Json {
        let measure = self.model.slots[slot].measure(self.model);
        let text = || self.word(value, &measure);
        match value {
            Value::None => Json::Null,
            Value::Bool(truth) => (*truth).into(),
            Value::Number(number) => json!({"text": text(), "number": number.to_f64()}),
            Value::List(items) | Value::Set(items) => {
                let items: Vec<_> = items.iter().map(|item| self.word(item, &measure)).collect();
                json!({"text": text(), "items": items})
            }
            _ => json!({"text": text()}),
        }
    }
}
