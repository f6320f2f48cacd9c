//! An `--env` program as the agents' environment.
//!
//! A run depends only on its seed and on what the environment said. So it resumes by running again
//! from the start, with the journal answering in the environment's place for as long as it can.

use std::collections::VecDeque;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use polya_agentspeak::{Percept, Value};
use serde_json::{Map, Value as Json, json};

use crate::Options;
use crate::act::journal::{Entry, Journal};
use crate::act::program::Program;
use crate::act::{Action, Environment, Outcome, Run};

pub(super) struct Connection {
    program: Program,
    journal: Option<Journal>,
    /// What an earlier run recorded, and this one has yet to come to.
    past: VecDeque<Entry>,
    unconfirmed: Option<Outcome>,
    /// Sets this run's actions apart from any other's.
    stamp: String,
    actions: u64,
}

const DIVERGED: &str = "The agents do not do what the journal says that they did. \
                        Resume with the same files, or start with a new journal.";

fn milliseconds() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as u64)
}

impl Connection {
    pub fn open(path: &Path, run: &Run, options: &Options) -> Result<Option<Self>, String> {
        let Some(command) = &run.env else { return Ok(None) };
        let name = format!("{}, seed {}", path.file_name().unwrap_or_default().display(), run.seed);
        let (journal, past) =
            run.journal.as_ref().map(|path| Journal::open(path, &name, None)).transpose()?.unzip();
        Ok(Some(Self {
            program: Program::start(command, run.timeout, options.cancel.clone())?,
            journal,
            past: past.unwrap_or_default().into(),
            unconfirmed: run.unconfirmed.clone(),
            stamp: format!("{:x}-{:x}", milliseconds(), std::process::id()),
            actions: 0,
        }))
    }

    pub fn is_live(&self) -> bool {
        self.past.is_empty()
    }

    fn record(&mut self, entry: Entry) -> Result<(), String> {
        self.journal.as_mut().map_or(Ok(()), |journal| journal.append(&entry))
    }

    pub fn perceive(&mut self, agent: &str) -> Result<Vec<Percept>, String> {
        match self.past.pop_front() {
            Some(Entry::Observed { state, .. }) => percepts(&state),
            Some(_) => Err(DIVERGED.into()),
            None => {
                let state = self.program.ask(json!({"type": "observe", "agent": agent}))?;
                let percepts = percepts(&state)?;
                self.record(Entry::Observed { at: milliseconds(), elapsed: 0, state })?;
                Ok(percepts)
            }
        }
    }

    /// Gives the reason if the action failed.
    pub fn act(&mut self, agent: &str, action: &Value) -> Result<Option<String>, String> {
        let Value::Structure(operator, args) = action else {
            return Ok(Some("it has no name".into()));
        };
        loop {
            self.actions += 1;
            let id = format!("{}-{}", self.stamp, self.actions);
            let args = args.iter().map(to_json).collect();
            let new = Action { id, operator: operator.clone(), args, agent: Some(agent.into()) };
            let outcome = match self.past.pop_front() {
                Some(Entry::Started { action: old, .. })
                    if old == Action { id: old.id.clone(), ..new.clone() } =>
                {
                    self.recall(&old, action)?
                }
                Some(_) => return Err(DIVERGED.into()),
                None => {
                    self.record(Entry::Started { action: new.clone(), intentions: Vec::new() })?;
                    let outcome = match self.program.perform(&new)? {
                        Outcome::NotStarted => Outcome::Failed("it was not started".into()),
                        outcome => outcome,
                    };
                    self.close(&new, outcome)?
                }
            };
            match outcome {
                Outcome::Done => return Ok(None),
                Outcome::Failed(reason) => return Ok(Some(reason)),
                _ => {}
            }
        }
    }

    /// What came of an action that an earlier run started.
    fn recall(&mut self, action: &Action, shown: &Value) -> Result<Outcome, String> {
        match self.past.pop_front() {
            Some(Entry::Done { .. }) => Ok(Outcome::Done),
            Some(Entry::Failed { message, .. }) => Ok(Outcome::Failed(message)),
            Some(_) => Ok(Outcome::NotStarted),
            None => {
                let outcome = match self.program.query(action)? {
                    Outcome::Unknown => self.unconfirmed.take().ok_or_else(|| {
                        format!(
                            "The action {shown} (id {}) was started and never confirmed, and the \
                             environment cannot say what came of it. Find out, and resume with \
                             --unconfirmed done, failed or not-started.",
                            action.id
                        )
                    })?,
                    known => known,
                };
                self.close(action, outcome)
            }
        }
    }

    fn close(&mut self, action: &Action, outcome: Outcome) -> Result<Outcome, String> {
        let id = action.id.clone();
        self.record(match &outcome {
            Outcome::Done => Entry::Done { id },
            Outcome::Failed(message) => Entry::Failed { id, message: message.clone() },
            Outcome::NotStarted => Entry::Unsent { id },
            Outcome::Unknown => {
                return Err("The environment cannot say what came of an action.".into());
            }
        })?;
        Ok(outcome)
    }
}

/// A reply's `percepts`, which are literals, and the entries of its `state`.
fn percepts(reply: &Map<String, Json>) -> Result<Vec<Percept>, String> {
    let refusal = "The environment answered `observe` with neither a \"percepts\" list of strings \
                   nor a \"state\" object.";
    let (written, state) = (reply.get("percepts"), reply.get("state"));
    written.or(state).ok_or(refusal)?;
    let mut percepts = Vec::new();
    for text in written.map(|all| all.as_array().ok_or(refusal)).transpose()?.into_iter().flatten()
    {
        percepts.push(Percept::Written(text.as_str().ok_or(refusal)?.to_owned()));
    }
    for (name, table) in
        state.map(|all| all.as_object().ok_or(refusal)).transpose()?.into_iter().flatten()
    {
        let (name, keys) =
            name.strip_suffix(']').and_then(|name| name.split_once('[')).unwrap_or((name, ""));
        let keys: Vec<_> = keys.split_terminator(',').map(|text| key(text.trim())).collect();
        add_entries(name, &keys, table, &mut percepts);
    }
    Ok(percepts)
}

fn add_entries(name: &str, keys: &[Value], table: &Json, percepts: &mut Vec<Percept>) {
    let Json::Object(rows) = table else {
        return percepts.extend(entry(name, keys.to_vec(), table).map(Percept::Value));
    };
    for (text, row) in rows {
        add_entries(name, &[keys, &[key(text)]].concat(), row, percepts);
    }
}

fn key(text: &str) -> Value {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    number.map_or_else(|| Value::Structure(text.to_owned(), Vec::new()), Value::Number)
}

/// The belief that an entry of a table has `value`: `on(a, b)`, or `clear(a)` if it is true, and
/// none if it is false.
pub(super) fn entry(name: &str, mut keys: Vec<Value>, value: &Json) -> Option<Value> {
    match value {
        Json::Bool(false) => return None,
        Json::Bool(true) => {}
        _ => keys.push(from_json(value)),
    }
    Some(Value::Structure(name.to_owned(), keys))
}

pub(super) fn from_json(json: &Json) -> Value {
    let atom = |name: &str| Value::Structure(name.to_owned(), Vec::new());
    match json {
        Json::Null => atom("none"),
        Json::Bool(truth) => atom(&truth.to_string()),
        Json::Number(number) => Value::Number(number.as_f64().unwrap_or(f64::NAN)),
        Json::String(name) => atom(name),
        Json::Array(items) => Value::List(items.iter().map(from_json).collect()),
        Json::Object(_) => Value::Text(json.to_string()),
    }
}

pub(super) fn to_json(value: &Value) -> Json {
    match value {
        Value::Number(number) if *number == (*number as i64) as f64 => (*number as i64).into(),
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Structure(name, args) if args.is_empty() => match name.as_str() {
            "none" => Json::Null,
            "true" | "false" => (name == "true").into(),
            _ => name.as_str().into(),
        },
        Value::Structure(..) => value.to_string().into(),
    }
}
