//! A Soar agent whose input link mirrors a dict, and whose commands go to a callback.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use polya::Options;
use polya::soar::{Gone, Host, Identifier, InputElement, Length, Link, Stop, Symbol};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde_json::{Map, Value, json};

use crate::bridge::{Caller, drive, parse};
use crate::call::Arguments;

/// How far a command's structure is followed. It may have cycles.
const MOST_DEPTH: usize = 8;

/// What has been added under one identifier, by attribute.
#[derive(Default)]
struct Mirror(HashMap<String, Vec<Added>>);

enum Added {
    Constant(InputElement, Symbol),
    Object(InputElement, Identifier, Mirror),
}

impl Mirror {
    /// Changes only what differs, so that rules stay matched to the rest.
    fn show(
        &mut self,
        link: &mut Link<'_>,
        id: Identifier,
        values: &Map<String, Value>,
    ) -> Result<(), Gone> {
        let mut old = std::mem::take(&mut self.0);
        for (attr, value) in values {
            let (before, now) =
                (old.entry(attr.clone()).or_default(), self.0.entry(attr.clone()).or_default());
            for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                let symbol = match value {
                    Value::Null | Value::Array(_) => continue,
                    Value::Object(_) => None,
                    Value::Number(number) => {
                        number.as_i64().map(Symbol::Int).or(number.as_f64().map(Symbol::Float))
                    }
                    Value::String(text) => Some(text.as_str().into()),
                    Value::Bool(truth) => Some(truth.to_string().as_str().into()),
                };
                let is_same = |added: &Added| match added {
                    Added::Constant(_, own) => Some(own) == symbol.as_ref(),
                    Added::Object(..) => symbol.is_none(),
                };
                let mut added = match (before.iter().position(is_same), symbol) {
                    (Some(at), _) => before.remove(at),
                    (None, Some(symbol)) => {
                        Added::Constant(link.add(id, attr.as_str(), symbol.clone())?, symbol)
                    }
                    (None, None) => link
                        .add_object(id, attr)
                        .map(|(own, id)| Added::Object(own, id, Mirror::default()))?,
                };
                if let (Added::Object(_, id, inner), Value::Object(values)) = (&mut added, value) {
                    inner.show(link, *id, values)?;
                }
                now.push(added);
            }
        }
        old.into_values()
            .flatten()
            .try_for_each(|(Added::Constant(own, _) | Added::Object(own, ..))| link.remove(own))
    }
}

/// An attribute with several values has a list of them.
fn as_json(link: &Link<'_>, symbol: &Symbol, depth: usize) -> Value {
    match symbol {
        Symbol::Int(int) => json!(int),
        Symbol::Float(float) => json!(float),
        Symbol::Text(text) => json!(text.to_string()),
        Symbol::Id(id) if depth == 0 => json!(id.to_string()),
        Symbol::Id(id) => {
            let mut object = Map::new();
            for element in link.augmentations(*id) {
                let (attr, value) =
                    (as_json(link, &element.attr, 0), as_json(link, &element.value, depth - 1));
                match object
                    .entry(attr.as_str().map_or(attr.to_string(), String::from))
                    .or_insert(Value::Null)
                {
                    none @ Value::Null => *none = value,
                    Value::Array(all) => all.push(value),
                    one => *one = json!([one, value]),
                }
            }
            object.into()
        }
    }
}

struct World<'a> {
    caller: Caller,
    input: &'a mut Option<(Identifier, Mirror)>,
    /// Which callbacks there are.
    has: [bool; 2],
    text: String,
    warnings: Vec<String>,
}

impl Host for World<'_> {
    fn read(&mut self, path: &Path) -> Result<String, String> {
        std::fs::read_to_string(path).map_err(|error| error.to_string())
    }

    fn write(&mut self, text: &str) {
        self.text += text;
    }

    fn warn(&mut self, message: &str) {
        self.warnings.push(message.into());
    }

    fn input(&mut self, link: &mut Link<'_>) {
        let Some(reply) = self.has[0].then(|| self.caller.ask("input", Value::Null)) else {
            return;
        };
        let Ok(Value::Object(values)) = reply else { return link.interrupt() };
        // `soar init` makes a new input link.
        self.input.take_if(|input| input.0 != link.input_link());
        let (id, mirror) = self.input.get_or_insert_with(|| (link.input_link(), Mirror::default()));
        if mirror.show(link, *id, &values).is_err() {
            self.warnings
                .push("part of the input link was removed by the agent or a command".into());
        }
    }

    fn output(&mut self, link: &mut Link<'_>) {
        for command in link.augmentations(link.output_link()).into_iter().filter(|_| self.has[1]) {
            let Symbol::Id(id) = command.value else { continue };
            if link.get(id, "status").is_none() {
                let request = json!([
                    as_json(link, &command.attr, 0),
                    as_json(link, &command.value, MOST_DEPTH)
                ]);
                match self.caller.ask("output", request) {
                    Ok(status) => _ = link.add(id, "status", status.as_str().unwrap_or("complete")),
                    Err(_) => return link.interrupt(),
                }
            }
        }
    }

    fn call(&mut self, function: &str, arguments: &str) -> Option<String> {
        self.caller.ask("call", json!([function, arguments])).ok()?.as_str().map(String::from)
    }
}

#[pyclass(frozen)]
pub struct Agent {
    inner: Mutex<(polya::soar::Agent, Option<(Identifier, Mirror)>)>,
    options: Options,
}

impl Agent {
    /// `work`'s JSON, with what the agent wrote.
    fn with(
        &self,
        py: Python<'_>,
        handler: Py<PyAny>,
        has: [bool; 2],
        work: impl FnOnce(&mut polya::soar::Agent, &mut World<'_>) -> PyResult<Value> + Send,
    ) -> PyResult<String> {
        drive(py, &self.options.cancel, Some(&handler), |caller| {
            let mut inner = self
                .inner
                .try_lock()
                .map_err(|_| PyRuntimeError::new_err("the agent is running"))?;
            self.options.cancel.store(false, Ordering::Relaxed);
            let (agent, input) = &mut *inner;
            let mut world = World { caller, input, has, text: String::new(), warnings: Vec::new() };
            let mut result = work(agent, &mut world)?;
            (result["text"], result["warnings"]) = (world.text.into(), world.warnings.into());
            Ok(result.to_string())
        })?
    }
}

#[pymethods]
impl Agent {
    #[new]
    fn new(seed: u64, arguments: &str) -> PyResult<Self> {
        let options = parse::<Arguments>(arguments)?.options()?;
        let mut agent = polya::soar::agent(&options);
        agent.seed(seed);
        Ok(Agent { inner: (agent, None).into(), options })
    }

    fn execute(
        &self,
        py: Python<'_>,
        commands: &str,
        handler: Py<PyAny>,
        has: [bool; 2],
    ) -> PyResult<String> {
        self.with(py, handler, has, |agent, world| match agent.execute(commands, world) {
            Ok(reply) => Ok(json!({"reply": reply})),
            Err(error) => Err(PyValueError::new_err(error.to_string())),
        })
    }

    fn run(
        &self,
        py: Python<'_>,
        decisions: Option<u64>,
        handler: Py<PyAny>,
        has: [bool; 2],
    ) -> PyResult<String> {
        self.with(py, handler, has, |agent, world| {
            let stop = match agent.run(decisions.map_or(Length::Forever, Length::Decisions), world)
            {
                Stop::Halted => "halt",
                Stop::Interrupted => "interrupt",
                Stop::Finished => "limit",
                Stop::GoalDepth(_) => "goal-depth",
                _ => "overrun",
            };
            Ok(json!({"stop": stop, "decisions": agent.stats().decisions}))
        })
    }
}
