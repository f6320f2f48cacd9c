//! One line's jobs: one for each combination of the values that it sweeps.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use super::spec::{Fields, Flaw, flaw, plain};

pub const MOST_JOBS: usize = 100_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    from: i64,
    to: i64,
    step: Option<std::num::NonZeroUsize>,
}

/// The swept fields, and each one's values.
pub struct Sweep(Vec<(String, Vec<Value>)>);

impl Sweep {
    /// Takes the sweep out of a line's fields. It may give at most `room` jobs.
    pub fn take(fields: &mut Fields, room: usize) -> Result<Sweep, Flaw> {
        let axes = match fields.shift_remove("sweep") {
            None => Fields::new(),
            Some(Value::Object(axes)) => axes,
            _ => return flaw("sweep", r#"`sweep` must be an object, such as {"seed": [1, 2]}"#),
        };
        let (mut sweep, mut size) = (Vec::new(), 1_usize);
        for (name, given) in axes {
            let values = values(&name, given)?;
            let is_set = match name.strip_prefix("set.") {
                Some(setting) => fields.get("set").is_some_and(|set| set.get(setting).is_some()),
                None => fields.contains_key(&name),
            };
            if ["id", "sweep"].contains(&name.as_str()) {
                return flaw("sweep", format!("`{name}` cannot be swept"));
            } else if is_set {
                return flaw(&name, format!("`{name}` is both set and swept"));
            }
            size = size.saturating_mul(values.len());
            sweep.push((name, values));
            if size > room {
                break;
            }
        }
        if size > room {
            return flaw("sweep", format!("a batch has at most {MOST_JOBS} jobs"));
        }
        // A whole `set` goes in before the single settings that add to it.
        sweep.sort_by_key(|(name, _)| name != "set");
        Ok(Sweep(sweep))
    }

    /// Each job's id and fields. The last field changes fastest.
    pub fn jobs(&self, id: &str, base: &Fields) -> impl Iterator<Item = (String, Fields)> {
        let size: usize = self.0.iter().map(|(_, values)| values.len()).product();
        (0..size).map(move |number| {
            let (mut fields, mut parts, mut stride) = (base.clone(), Vec::new(), size);
            for (name, values) in &self.0 {
                stride /= values.len();
                let value = values[number / stride % values.len()].clone();
                parts.push(format!("{name}={}", plain(&value)));
                if let Some(setting) = name.strip_prefix("set.") {
                    // A `set` that is no object is refused with the job's other fields.
                    let set = fields.entry("set").or_insert(Value::Null);
                    if set.is_object() || set.is_null() {
                        set[setting] = value;
                    }
                } else {
                    fields.insert(name.clone(), value);
                }
            }
            (
                if parts.is_empty() { id.into() } else { format!("{id}[{}]", parts.join(",")) },
                fields,
            )
        })
    }
}

fn values(name: &str, given: Value) -> Result<Vec<Value>, Flaw> {
    let values = match given {
        Value::Array(values) => values,
        other => match Range::deserialize(other) {
            Ok(Range { from, to, step }) => {
                let numbers = (from..=to).step_by(step.map_or(1, usize::from));
                numbers.take(MOST_JOBS + 1).map(Value::from).collect()
            }
            Err(_) => {
                let forms = r#"a list, or over whole numbers as {"from": 1, "to": 9, "step": 2}"#;
                return flaw(name, format!("sweep `{name}` over {forms}"));
            }
        },
    };
    let mut seen = HashSet::new();
    match values.iter().map(plain).find(|value| !seen.insert(value.clone())) {
        Some(twice) => flaw(name, format!("the sweep of `{name}` has `{twice}` twice")),
        None if values.is_empty() => flaw(name, format!("the sweep of `{name}` has no values")),
        None => Ok(values),
    }
}
