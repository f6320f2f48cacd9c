//! The commands that run once and give a report.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use polya::act::{Action, Environment, Outcome, Run};
use polya::{Input, Options, spelling};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::bridge::{Caller, drive, parse};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Source {
    File(PathBuf),
    Text(String),
    World(String),
}

/// The keyword arguments of all the commands. Python's signatures say which go with which.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Arguments {
    input: Option<Source>,
    second: Option<Source>,
    plan: Option<Source>,
    against: Option<Source>,
    format: Option<String>,
    problem: Option<String>,
    set: Vec<String>,
    data: Option<PathBuf>,
    library: Option<PathBuf>,
    model: Option<String>,
    has_own_model: bool,
    transcript: Option<PathBuf>,
    analysis: Option<String>,
    readings: usize,
    using: Option<String>,
    max_calls: Option<u64>,
    max_tokens: Option<u64>,
    any: bool,
    method: Option<String>,
    threads: usize,
    time_limit: Option<String>,
    memory_limit: Option<String>,
    has_environment: bool,
    seed: Option<u64>,
    steps: Option<u64>,
    agent: Option<String>,
    body: Option<String>,
    task: Option<String>,
    commitment: Option<String>,
    reconsider: Option<String>,
    journal: Option<PathBuf>,
    formulas: Vec<String>,
    axioms: bool,
    only: Vec<String>,
    lines: Vec<String>,
    session: Option<PathBuf>,
}

fn spelt<T, E: Display>(
    name: &str,
    text: &Option<String>,
    read: impl Fn(&str) -> Result<T, E>,
) -> PyResult<Option<T>> {
    text.as_deref()
        .map(read)
        .transpose()
        .map_err(|help| PyValueError::new_err(format!("for `{name}`, {help}")))
}

impl Source {
    fn input(&self) -> Input {
        match self {
            Source::File(path) => Input::file(path),
            Source::Text(text) => Input::text(text),
            Source::World(name) => polya::talk::world(name).unwrap_or_else(|| Input::file(name)),
        }
    }
}

impl Arguments {
    pub fn options(&self) -> PyResult<Options> {
        let mut options = Options::default();
        options.format = spelt("format", &self.format, spelling::format)?;
        options.analysis =
            spelt("analysis", &self.analysis, spelling::analysis)?.unwrap_or_default();
        options.time_limit = spelt("time_limit", &self.time_limit, spelling::seconds)?;
        options.memory_limit = spelt("memory_limit", &self.memory_limit, spelling::size)?;
        (options.problem, options.set, options.data) =
            (self.problem.clone(), self.set.clone(), self.data.clone());
        (options.library, options.using) = (self.library.clone(), self.using.clone());
        (options.model, options.transcript) = (self.model.clone(), self.transcript.clone());
        (options.readings, options.max_calls, options.max_tokens) =
            (self.readings, self.max_calls, self.max_tokens);
        (options.any, options.method, options.threads) =
            (self.any, self.method.clone(), self.threads);
        options.against = self.against.as_ref().map(Source::input);
        Ok(options)
    }

    fn run(&self) -> PyResult<Run> {
        let mut run = Run::default();
        (run.seed, run.steps, run.journal) =
            (self.seed.unwrap_or(run.seed), self.steps, self.journal.clone());
        (run.agent, run.body, run.task) =
            (self.agent.clone(), self.body.clone(), self.task.clone());
        run.commitment = spelt("commitment", &self.commitment, FromStr::from_str)?;
        run.reconsider = spelt("reconsider", &self.reconsider, FromStr::from_str)?;
        Ok(run)
    }
}

impl Environment for Caller {
    fn observe(&mut self) -> Result<Map<String, Value>, String> {
        serde_json::from_value(self.ask("observe", Value::Null)?)
            .map_err(|_| "`observe` must return a dict".into())
    }

    fn perform(&mut self, action: &Action) -> Result<Outcome, String> {
        Ok(match self.ask("perform", json!(action))? {
            Value::String(reason) => Outcome::Failed(reason),
            _ => Outcome::Done,
        })
    }

    fn query(&mut self, action: &Action) -> Result<Outcome, String> {
        Ok(match self.ask("query", json!(action))?.as_str() {
            Some("done") => Outcome::Done,
            Some("failed") => Outcome::Failed("so the environment said".into()),
            Some("not-started") => Outcome::NotStarted,
            _ => Outcome::Unknown,
        })
    }
}

/// A report as JSON, and as the program prints it.
pub fn both(report: impl Serialize + Display) -> (String, String) {
    (json!(report).to_string(), report.to_string())
}

#[pyfunction]
pub fn call(
    py: Python<'_>,
    command: &str,
    arguments: &str,
    handler: Py<PyAny>,
) -> PyResult<(String, String)> {
    let arguments: Arguments = parse(arguments)?;
    let (mut options, run) = (arguments.options()?, arguments.run()?);
    let given = |source: &Option<Source>| source.as_ref().map_or(Input::text(""), Source::input);
    let input =
        arguments.second.iter().map(Source::input).fold(given(&arguments.input), Input::with);
    drive(py, &options.cancel.clone(), Some(&handler), |mut caller| {
        if arguments.has_own_model {
            let caller = caller.clone();
            options.own_model = Some(Arc::new(move |system, prompt| {
                let reply = caller.ask("model", json!([system, prompt]))?;
                reply.as_str().map(String::from).ok_or("the model must return a string".into())
            }));
        }
        match command {
            "formulate" => both(polya::formulate(&input, &options)),
            "check" => both(polya::check(&input, &options)),
            "validate" => both(polya::validate(&input, &given(&arguments.plan), &options)),
            "act" if arguments.has_environment => {
                both(polya::act::act_in(&input, &mut caller, &run, &options, None))
            }
            "act" => both(polya::act(&input, &run, &options, None)),
            "assess" => {
                let mut request = polya::assess::Request::default();
                (request.formulas, request.axioms, request.only) =
                    (arguments.formulas, arguments.axioms, arguments.only);
                (request.agents, request.commitments) =
                    (Vec::from_iter(run.agent), Vec::from_iter(run.commitment));
                (request.body, request.task, request.reconsider, request.explain) =
                    (run.body, run.task, run.reconsider, true);
                both(polya::assess(&input, &request, &options))
            }
            "talk" => {
                let mut talk = polya::talk::Talk::default();
                (talk.seed, talk.session) = (run.seed, arguments.session);
                let report = polya::talk(&input, &talk, &options, &mut arguments.lines.into_iter());
                let turns =
                    report.turns.iter().map(|turn| format!("> {}\n{}\n", turn.said, turn.reply));
                (
                    json!(report).to_string(),
                    turns.chain([report.message.clone()]).collect::<String>().trim_end().into(),
                )
            }
            _ => both(polya::solve(&input, &options)),
        }
    })
}
