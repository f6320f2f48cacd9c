//! What the page can ask for. Every answer is an object with a `report`, and perhaps more to draw.

use std::path::Path;

use polya_model::{Model, Stop};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Server, agent, folder, graph, lint, play, solve, talk};
use crate::load::Loaded;
use crate::pddl::Seeks;
use crate::report::Halt;
use crate::{Format, Input, Options, Report, hierarchy};

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    English,
    Space,
    Pddl,
}

#[derive(Deserialize)]
pub struct File {
    /// Within the folder. Nothing need be there: it says only where a `use` looks.
    pub name: String,
    pub text: String,
}

/// A problem, as it stands in the page.
#[derive(Deserialize)]
pub struct Source {
    pub language: Language,
    pub file: File,
    /// PDDL's problem.
    pub second: Option<File>,
    pub problem: Option<String>,
}

/// A job.
#[derive(Deserialize)]
pub struct Call {
    #[serde(default)]
    pub label: String,
    source: Source,
    #[serde(flatten)]
    task: Task,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
enum Task {
    Solve {
        #[serde(default)]
        any: bool,
    },
    Check,
    Act(agent::Act),
    Assess(agent::Assess),
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
pub enum Quick {
    About,
    Open { name: String },
    Lint { source: Source },
    Play { source: Source, game: play::Game },
    Graph { source: Source },
    Talk { source: Source, lines: Vec<String> },
}

/// A [`Source`], as the library takes it.
pub struct Subject {
    pub input: Input,
    pub options: Options,
}

impl Call {
    pub fn run(self, server: &Server, options: Options) -> Value {
        let mut subject = self.source.subject(server, options);
        match self.task {
            Task::Solve { any } => {
                subject.options.any = any;
                solve::solve(subject)
            }
            Task::Check => json!({"report": crate::check(&subject.input, &subject.options)}),
            Task::Act(act) => act.run(subject),
            Task::Assess(assess) => assess.run(subject),
        }
    }
}

impl Quick {
    pub fn run(self, server: &Server, options: Options) -> Value {
        match self {
            Quick::About => folder::about(&server.folder, &options),
            Quick::Open { name } => folder::open(&server.folder, &name, &options),
            Quick::Lint { source } => lint::lint(&source.subject(server, options)),
            Quick::Play { source, game } => game.play(&source.subject(server, options)),
            Quick::Talk { source, lines } => talk::talk(source.subject(server, options), lines),
            Quick::Graph { source } => graph::graph(&source.subject(server, options)),
        }
    }
}

impl Source {
    fn subject(self, server: &Server, options: Options) -> Subject {
        let input = |file: &File| {
            let path = server.folder.join(&file.name);
            let path = path.strip_prefix(Path::new(".")).unwrap_or(&path);
            Input::named_text(&file.text, &path.display().to_string())
        };
        let format = Some(match self.language {
            Language::English => Format::English,
            Language::Space => Format::Space,
            Language::Pddl => Format::Pddl,
        });
        let second = self.second.filter(|file| !file.text.trim().is_empty());
        Subject {
            input: second.iter().map(input).fold(input(&self.file), Input::with),
            options: Options { format, problem: self.problem, ..options },
        }
    }
}

impl Subject {
    /// `work`'s object, with the report of how it went.
    pub fn answer(&self, work: impl FnOnce(&mut Report) -> Result<Value, Halt>) -> Value {
        let mut answer = json!({});
        let report = Report::of(&self.options, |report| work(report).map(|own| answer = own));
        answer["report"] = json!(report);
        answer
    }

    /// Only `solve` reads English, so that nothing else can spend a model's tokens.
    pub fn load(&self, report: &mut Report) -> Result<Loaded, Halt> {
        if self.options.format == Some(Format::English) {
            return Err(Halt::error("Solve the English first, so that there is a space."));
        }
        Loaded::new(&self.input, &self.options, report)
    }

    /// A Model in which every step that applies can be carried out, with no luck involved.
    pub fn plain_model(&self, report: &mut Report) -> Result<(Loaded, Model), Halt> {
        report.notes.seeks = Some(Seeks::Any);
        let loaded = self.load(report)?;
        let model = loaded.model(&self.options, report)?;
        loaded.require_plans(&model, report)?;
        match hierarchy::flatten(&loaded, &model, &loaded.budget) {
            Ok(model) => Ok((loaded, model)),
            Err(polya_audit::Verdict::Unknown(limit)) => Err(limit.into()),
            Err(polya_audit::Verdict::Failed(error) | polya_audit::Verdict::Error(error)) => {
                report.diagnose(&loaded.sources, [&error]);
                Err(report.halt_on_errors())
            }
            Err(polya_audit::Verdict::Passed) => Ok((loaded, model)),
        }
    }
}

pub fn halt(stop: Stop, loaded: &Loaded, report: &mut Report) -> Halt {
    match stop {
        Stop::Limit(limit) => limit.into(),
        Stop::Fault(fault) => {
            report.diagnose(&loaded.sources, [&fault.0]);
            report.halt_on_errors()
        }
    }
}
