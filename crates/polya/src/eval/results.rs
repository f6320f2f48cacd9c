//! The file of results from which an evaluation resumes: a header, then one result a line.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::files;
use crate::report::Halt;

const HEADER: &str = r#"{"polya_eval":1}"#;

#[derive(Serialize, Deserialize)]
struct Line {
    /// A digest of the problem and of how it was attempted, so one file can hold many runs.
    key: String,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Default)]
pub struct Results {
    path: Option<PathBuf>,
    /// Whether the user asked for the file. A cache that fails is no error.
    is_wanted: bool,
    /// The file as it was opened, without any line that was cut short.
    text: String,
    known: HashMap<String, Outcome>,
}

impl Results {
    pub fn open(wanted: Option<&Path>, cache: Option<&Path>) -> Result<Results, Halt> {
        let fresh = || Results {
            path: wanted.or(cache).map(Path::to_owned),
            is_wanted: wanted.is_some(),
            text: format!("{HEADER}\n"),
            known: HashMap::new(),
        };
        let results = match wanted
            .or(cache)
            .filter(|path| path.metadata().is_ok_and(|file| file.len() > 0))
        {
            Some(path) if wanted.is_some() => fresh().load(path)?,
            Some(path) => fresh().load(path).unwrap_or_else(|_| fresh()),
            None => fresh(),
        };
        // Learn of an unwritable file before a model has been paid.
        results.save().map(|()| results)
    }

    fn load(mut self, path: &Path) -> Result<Results, Halt> {
        let text = files::read_own(path).map_err(Halt::error)?;
        let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        if lines.next().is_none_or(|(_, line)| line.replace(' ', "") != HEADER) {
            return Err(Halt::error(format!(
                "{} does not begin with {HEADER}, so polya will not add results to it.",
                path.display()
            )));
        }
        for (number, line) in lines {
            let read = serde_json::from_str(line);
            // What a crash leaves of the last line.
            if read.as_ref().is_err_and(serde_json::Error::is_eof) && text.ends_with(line) {
                break;
            }
            let Line { key, outcome } = read.map_err(|_| {
                Halt::error(format!(
                    "{}:{number}: this result is damaged; remove the line.",
                    path.display()
                ))
            })?;
            self.known.insert(key, outcome);
            self.text += &format!("{line}\n");
        }
        Ok(self)
    }

    pub fn get(&self, key: &str) -> Option<&Outcome> {
        self.known.get(key)
    }

    pub fn add(&self, key: String, outcome: Outcome) -> Result<(), Halt> {
        let line = serde_json::to_string(&Line { key, outcome }).expect("a result is plain data");
        let added = self.path.as_ref().map_or(Ok(()), |path| files::append(path, &(line + "\n")));
        added.or_else(|why| if self.is_wanted { Err(Halt::error(why)) } else { Ok(()) })
    }

    fn save(&self) -> Result<(), Halt> {
        match &self.path {
            Some(path) if self.is_wanted => files::write(path, &self.text).map_err(Halt::error)?,
            Some(path) => {
                let _ = path.parent().map(std::fs::create_dir_all);
                let _ = files::write(path, &self.text);
            }
            None => {}
        }
        Ok(())
    }
}
