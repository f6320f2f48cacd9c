//! Where an input comes from, and what it is written in.

use std::path::{Path, PathBuf};

use polya_base::typed::composed;

use crate::report::Halt;
use crate::{Format, Options, files};

/// A problem, or a plan.
#[derive(Clone, Debug)]
pub struct Input {
    name: String,
    path: Option<PathBuf>,
    /// The text, or why it could not be read; `None` until a file is needed.
    text: Option<Result<String, String>>,
    second: Option<Box<Input>>,
}

impl Input {
    /// The contents of a file. A `use` in it looks in the file's folder.
    pub fn file(path: impl AsRef<Path>) -> Input {
        Input {
            name: path.as_ref().display().to_string(),
            path: Some(path.as_ref().to_owned()),
            text: None,
            second: None,
        }
    }

    /// The text itself. A `use` in it looks in the current folder.
    pub fn text(text: impl AsRef<str>) -> Input {
        Input::named_text(text.as_ref(), "<text>")
    }

    /// Like [`Input::text`], but messages call it `name`.
    pub(crate) fn named_text(text: &str, name: &str) -> Input {
        Input::reader(text.as_bytes(), name)
    }

    /// All that `reader` gives, which is read now. Messages call it `name`.
    pub fn reader(reader: impl std::io::Read, name: &str) -> Input {
        Input {
            name: name.into(),
            path: None,
            text: Some(files::read_from(reader, name)),
            second: None,
        }
    }

    /// A PDDL domain together with its problem, or a problem with its domain.
    #[must_use]
    pub fn with(self, second: Input) -> Input {
        Input { second: Some(second.into()), ..self }
    }

    pub(crate) fn second(&self) -> Option<&Input> {
        self.second.as_deref()
    }

    /// Fails if writing to `path` would destroy something that is read.
    pub(crate) fn refuse_to_replace(&self, path: &Path, options: &Options) -> Result<(), Halt> {
        let read = [self.path(), self.second().and_then(Input::path), options.data.as_deref()];
        if read.into_iter().flatten().any(|read| files::same_file(read, path)) {
            return Err(Halt::error(format!(
                "{} is an input, so polya will not write to it.",
                path.display()
            )));
        }
        Ok(())
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn read(&self, options: &Options) -> Result<String, Halt> {
        self.text
            .clone()
            .unwrap_or_else(|| files::read(self.path().unwrap_or(Path::new("")), options))
            .map(composed)
            .map_err(Halt::error)
    }

    /// The text of a problem, and its format.
    pub(crate) fn read_problem(&self, options: &Options) -> Result<(String, Format), Halt> {
        let text = self.read(options)?;
        if text.trim().is_empty() {
            return Err(Halt::error(format!(
                "{} is empty. Describe a problem in English, or write a space.",
                self.name
            )));
        }
        let extension =
            self.path().and_then(Path::extension).map(|extension| extension.to_ascii_lowercase());
        let code = polya_notation::declarations(&text);
        let first = code
            .lines()
            .map(str::trim)
            .find(|line| !line.is_empty() && !line.starts_with(['#', ';']))
            .unwrap_or("");
        let format =
            match (options.format, extension.as_ref().and_then(|extension| extension.to_str())) {
                (Some(format), _) => format,
                (_, Some("space")) => Format::Space,
                (_, Some("pddl")) => Format::Pddl,
                _ if starts_with_word(first, &["space", "problem", "use", "unit"])
                    && has_block(&text) =>
                {
                    Format::Space
                }
                _ if self.second.is_some() || polya_pddl::is_pddl(&text) => Format::Pddl,
                _ => Format::English,
            };
        if let Some(second) = self.second().filter(|_| format != Format::Pddl) {
            return Err(Halt::error(format!(
                "Only PDDL comes in two files, and {} is not PDDL. Leave out {}.",
                self.name, second.name
            )));
        }
        Ok((text, format))
    }
}

/// Whether some line opens a space or a problem.
fn has_block(text: &str) -> bool {
    text.split(['\n', ';'])
        .map(str::trim)
        .any(|line| starts_with_word(line, &["space", "problem"]) && line.contains('{'))
}

fn starts_with_word(line: &str, words: &[&str]) -> bool {
    line.split_once(char::is_whitespace).is_some_and(|(first, _)| words.contains(&first))
}
