//! The tools: what a model is told of each, and from its arguments to a call of the library.

use std::time::Duration;

use polya_base::join_and;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::Value;

use super::Server;
use super::call::{Call, Outcome};
use crate::assess::{self, Request};
use crate::{Format, Input, Options, Report};

#[derive(Clone, Copy)]
enum Job {
    Check,
    Solve,
    Validate,
    Compare,
    Assess,
}

pub struct Tool {
    pub name: &'static str,
    job: Job,
    description: &'static str,
    /// The arguments that it takes beside the common ones.
    own: &'static [&'static str],
}

const COMMON: [&str; 6] = ["space", "path", "problem", "set", "time_limit", "memory_limit"];

const NOT_ENGLISH: &str = "This is not polya's notation, and the tools do not read English. Write \
    a `space` and a `problem`, as the description of `solve` and polya://notation show.";

pub const TOOLS: [Tool; 5] = [
    Tool {
        name: "check",
        job: Job::Check,
        description: "Check a formulation in polya's notation: its syntax, types and units, its \
            `expect` tests, and every reachable state for errors. Each diagnostic has its place \
            and a repair. Call this before `solve`.",
        own: &[],
    },
    Tool { name: "solve", job: Job::Solve, description: include_str!("solve.md"), own: &["any"] },
    Tool {
        name: "validate",
        job: Job::Validate,
        description: "Replay a plan on a problem in polya's notation. The status is `ok` with its \
            cost, or `failed` with the first step that fails and the rule that it breaks.",
        own: &["plan", "plan_path"],
    },
    Tool {
        name: "compare",
        job: Job::Compare,
        description: "Compare two formulations of one problem by behaviour. The status is `ok` if \
            they agree, or `failed` with the shortest scenario that tells them apart. Give both \
            the same names for objects and operators.",
        own: &["against", "against_path"],
    },
    Tool {
        name: "assess",
        job: Job::Assess,
        description: include_str!("assess.md"),
        own: &[
            "formulas",
            "axioms",
            "fair",
            "world",
            "only",
            "agents",
            "commitments",
            "task",
            "explain",
        ],
    },
];

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The text of a `.space` file, in polya's notation and not in English.
    space: Option<String>,
    /// A `.space` file, in place of `space`.
    path: Option<String>,
    /// The name of the problem to use, if the text has several.
    problem: Option<String>,
    /// Settings that win over the problem's, each written as `target = 4 litre`.
    set: Option<Vec<String>>,
    /// In seconds.
    time_limit: Option<f64>,
    /// In MiB.
    memory_limit: Option<f64>,
    /// Take the first plan found, when the cheapest takes too long.
    any: Option<bool>,
    /// The steps in order, each written as `pour(pail, jar)` or `(pour pail jar)`.
    plan: Option<Vec<String>>,
    /// A file with one step a line, in place of `plan`.
    plan_path: Option<String>,
    /// The text of the other formulation.
    against: Option<String>,
    /// A `.space` file, in place of `against`.
    against_path: Option<String>,
    /// Formulas of CTL* with Bel, Des and Int over conditions of the notation, or names of axioms.
    formulas: Option<Vec<String>>,
    /// Check the six axioms of BDI logic.
    axioms: Option<bool>,
    /// Count only paths on which each of these conditions holds again and again.
    fair: Option<Vec<String>>,
    /// Check the formulas on the world, where any move may be made, and not on its agents.
    world: Option<bool>,
    /// Decide only these properties, such as `successful` and `capable`.
    only: Option<Vec<String>>,
    /// Only these agents of the text.
    agents: Option<Vec<String>>,
    /// Assess polya's BDI agent with each of these: `blind`, `single-minded` or `open-minded`.
    commitments: Option<Vec<String>>,
    /// The name of the task to use, if the text has several.
    task: Option<String>,
    /// Give the evidence for every verdict, and not only for the diagnosis.
    explain: Option<bool>,
}

fn schema<T: JsonSchema>(settings: SchemaSettings) -> JsonObject {
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    let mut schema = std::mem::take(schema.ensure_object());
    schema.retain(|key, _| !["title", "description"].contains(&key.as_str()));
    schema
}

impl Tool {
    /// A server with no folders does not offer the arguments that name files.
    fn arguments(&self, server: &Server) -> Vec<&'static str> {
        let all = COMMON.iter().chain(self.own).copied();
        all.filter(|name| !name.ends_with("path") || !server.roots.is_empty()).collect()
    }

    pub fn listing(&self, server: &Server) -> rmcp::model::Tool {
        let (mut input, names) =
            (schema::<Arguments>(SchemaSettings::default()), self.arguments(server));
        if let Some(Value::Object(properties)) = input.get_mut("properties") {
            properties.retain(|name, _| names.contains(&name.as_str()));
            for (name, property) in properties {
                // Some clients refuse a list of types, and an argument may simply be left out.
                property["type"] = property["type"][0].clone();
                let about = property["description"].as_str().unwrap_or_default();
                property["description"] = format!("{about}{}", server.note(name)).into();
            }
        }
        if server.roots.is_empty() {
            let texts = names.iter().filter(|name| ["space", "plan", "against"].contains(name));
            input.insert("required".into(), texts.copied().collect());
        }
        input.insert("additionalProperties".into(), false.into());
        let hints = ToolAnnotations::new().read_only(true).open_world(false);
        let output = match self.job {
            Job::Assess => schema::<assess::Report>,
            _ => schema::<Report>,
        };
        rmcp::model::Tool::new(self.name, self.description, input)
            .with_raw_output_schema(output(SchemaSettings::default().for_serialize()).into())
            .with_annotations(hints)
    }

    /// A report of bad arguments, in the tool's own form.
    pub fn refusal(&self, message: String) -> Outcome {
        match self.job {
            Job::Assess => assess::Report::error(message).into(),
            _ => Report::error(message).into(),
        }
    }

    /// The call that `given` asks for, or what is wrong with it.
    pub fn prepare(&self, server: &Server, given: JsonObject) -> Result<Call, String> {
        for (name, value) in &given {
            if !COMMON.iter().chain(self.own).any(|known| known == name) {
                let known = join_and(self.arguments(server).iter().map(|name| format!("`{name}`")));
                return Err(format!("`{}` has no argument `{name}`, only {known}.", self.name));
            }
            // One at a time, since serde's error does not say where it was.
            let alone = JsonObject::from_iter([(name.clone(), value.clone())]);
            Arguments::deserialize(alone).map_err(|error| format!("In `{name}`: {error}."))?;
        }
        let given = Arguments::deserialize(given).map_err(|error| error.to_string())?;
        if given.space.iter().chain(&given.against).any(|text| !text.contains('{')) {
            return Err(NOT_ENGLISH.into());
        }
        let input = server.input(["space", "path"], given.space, given.path)?;
        let time = positive("time_limit", given.time_limit)?;
        let time = time.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let memory = positive("memory_limit", given.memory_limit)?;
        let memory = memory.map_or(usize::MAX, |mib| (mib * f64::from(1 << 20)) as usize);
        let mut options = Options {
            // English would need a model, and the caller is one.
            format: Some(Format::Space),
            library: server.library.clone(),
            roots: Some(server.roots.clone()),
            problem: given.problem,
            set: given.set.unwrap_or_default(),
            any: given.any.unwrap_or_default(),
            time_limit: Some(time.unwrap_or(Duration::MAX).min(server.time)),
            memory_limit: Some(memory.min(server.memory)),
            ..Options::default()
        };
        if let Job::Compare = self.job {
            let names = ["against", "against_path"];
            options.against = Some(server.input(names, given.against, given.against_path)?);
        }
        Ok(match self.job {
            Job::Check | Job::Compare => Call::new(options, move |o| crate::check(&input, o)),
            Job::Solve => Call::new(options, move |options| crate::solve(&input, options)),
            Job::Validate => {
                let steps = given.plan.map(|steps| steps.join("\n"));
                let plan = server.input(["plan", "plan_path"], steps, given.plan_path)?;
                Call::new(options, move |options| crate::validate(&input, &plan, options))
            }
            Job::Assess => {
                let commitments = given.commitments.iter().flatten().map(|name| name.parse());
                let commitments = commitments.collect::<Result<_, _>>();
                let request = Request {
                    commitments: commitments
                        .map_err(|help| format!("In `commitments`: {help}."))?,
                    formulas: given.formulas.unwrap_or_default(),
                    axioms: given.axioms.unwrap_or_default(),
                    fair: given.fair.unwrap_or_default(),
                    world: given.world.unwrap_or_default(),
                    only: given.only.unwrap_or_default(),
                    agents: given.agents.unwrap_or_default(),
                    task: given.task,
                    explain: given.explain.unwrap_or_default(),
                    ..Request::default()
                };
                Call::new(options, move |options| crate::assess(&input, &request, options))
            }
        })
    }
}

fn positive(name: &str, number: Option<f64>) -> Result<Option<f64>, String> {
    match number {
        Some(number) if number <= 0.0 => Err(format!("`{name}` must be more than 0.")),
        _ => Ok(number),
    }
}

impl Server {
    /// What this server's settings add to the description of an argument.
    fn note(&self, argument: &str) -> String {
        match argument {
            "time_limit" if self.time < Duration::MAX => {
                format!(" The default, and the most, is {}.", self.time.as_secs_f64())
            }
            "memory_limit" => format!(" The default, and the most, is {}.", self.memory >> 20),
            "path" => {
                let folders = join_and(self.roots.iter().map(|root| root.display().to_string()));
                format!(" Files are read only in {folders}. A relative path starts at the first.")
            }
            _ => String::new(),
        }
    }

    /// Paths, and a `use` in a text, start at the first folder: a client's current one is arbitrary.
    fn input(
        &self,
        [as_text, as_path]: [&str; 2],
        text: Option<String>,
        path: Option<String>,
    ) -> Result<Input, String> {
        match (text, path, self.roots.first()) {
            (Some(text), None, root) => {
                let name = root.cloned().unwrap_or_default().join(format!("<{as_text}>"));
                Ok(Input::named_text(&text, &name.display().to_string()))
            }
            (None, Some(path), Some(root)) => Ok(Input::file(root.join(path))),
            (_, Some(_), None) => Err(format!(
                "This server reads no files, as it was started without --root. \
                 Give the contents as `{as_text}`, and leave out `{as_path}`."
            )),
            (None, None, None) => Err(format!("`{as_text}` is missing.")),
            _ => Err(format!("Give either `{as_text}` or `{as_path}`.")),
        }
    }
}
