//! From `KIND:ARGUMENT` to a model.

use std::path::Path;

use crate::command::Command;
use crate::hosted::{Anthropic, Hosted, Ollama, OpenAi};
use crate::manual::Manual;
use crate::replay::Replay;
use crate::{Error, LanguageModel, Settings};

/// Every form of spec, one a line, for help texts and errors.
pub const FORMS: &str = "  \
  openai:NAME     OpenAI, or the compatible server at OPENAI_BASE_URL
  anthropic:NAME  Anthropic
  ollama:NAME     Ollama, on this machine or at OLLAMA_HOST
  cmd:PROGRAM     a program that reads the prompt and prints the reply
  manual:DIR      files that you carry to and from a chat window
  replay:FILE     a recorded transcript";

/// The model that `spec` names, set up from the environment. Nothing is sent or run yet.
pub fn open(spec: &str) -> Result<Box<dyn LanguageModel>, Error> {
    open_with(spec, &Settings::from_env()?)
}

/// [`open`] with explicit settings.
pub fn open_with(spec: &str, settings: &Settings) -> Result<Box<dyn LanguageModel>, Error> {
    let (kind, argument) = spec.split_once(':').unwrap_or((spec, ""));
    Ok(match (kind.trim(), argument.trim()) {
        (_, "") => return Err(unknown(spec, settings)),
        ("openai", name) => Box::new(Hosted::new(OpenAi::new(name, settings)?, settings)),
        ("anthropic", name) => Box::new(Hosted::new(Anthropic::new(name, settings)?, settings)),
        ("ollama", name) => Box::new(Hosted::new(Ollama::new(name, settings)?, settings)),
        ("cmd", line) => Box::new(Command::new(line, settings)?),
        ("manual", folder) => Box::new(Manual::new(Path::new(folder))),
        ("replay", file) => Box::new(Replay::load(Path::new(file))?),
        _ => return Err(unknown(spec, settings)),
    })
}

fn unknown(spec: &str, settings: &Settings) -> Error {
    let spec = settings.redactor().excerpt(spec);
    Error::Configuration(format!("`{spec}` does not name a model; write one of\n{FORMS}"))
}
