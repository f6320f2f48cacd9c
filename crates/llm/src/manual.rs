//! `manual:DIR`: a person carries each prompt to a chat window and the reply back.
//!
//! Every run starts again from the first request. The stored prompt proves that a stored reply
//! answers the question now asked. No existing file is ever changed.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use polya_base::{Budget, decode};

use crate::{Error, LanguageModel, Reply, Request};

pub struct Manual {
    folder: PathBuf,
    answered: usize,
}

impl Manual {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), answered: 0 }
    }

    /// A prompt with this step's number but another name than `prompt`.
    fn rival(&self, number: &str, prompt: &Path) -> Result<Option<PathBuf>, Error> {
        let entries = fs::read_dir(&self.folder).map_err(Error::file("read", &self.folder))?;
        Ok(entries.flatten().map(|entry| entry.path()).find(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with(number) && name.ends_with(".prompt.txt") && path != prompt
        }))
    }

    fn stale(&self, file: &Path, fault: &str) -> Error {
        Error::Configuration(format!(
            "{} {fault}, so it belongs to another problem, or an earlier reply or polya itself \
             has changed; name a fresh folder, or remove the files numbered {:02} and above",
            file.display(),
            self.answered + 1
        ))
    }
}

impl LanguageModel for Manual {
    fn ask(&mut self, request: &Request, budget: &Budget) -> Result<Reply, Error> {
        budget.check()?;
        fs::create_dir_all(&self.folder).map_err(Error::file("create the folder", &self.folder))?;
        let number = format!("{:02}-", self.answered + 1);
        let node = request.node.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
        let [prompt, reply] =
            ["prompt", "reply"].map(|part| self.folder.join(format!("{number}{node}.{part}.txt")));

        let asked = request.as_one_text();
        let answer = read_reply(&reply)?;
        match read_if_present(&prompt)? {
            Some(stored) if same_text(&stored, &asked) => {}
            Some(_) => return Err(self.stale(&prompt, "is not the prompt now asked")),
            None if answer.is_some() => return Err(self.stale(&reply, "has no prompt beside it")),
            None => {
                if let Some(rival) = self.rival(&number, &prompt)? {
                    return Err(self.stale(&rival, "is not the step now asked"));
                }
                polya_files::Draft::private(&prompt)
                    .and_then(|draft| draft.commit(&asked))
                    .map_err(Error::file("write", &prompt))?;
                // Only a convenience: an empty file of the right name, to paste into.
                let _ = File::create_new(&reply);
            }
        }
        let text = answer.ok_or(Error::Waiting { prompt, reply })?;
        self.answered += 1;
        Ok(Reply { text, ..Reply::default() })
    }

    fn is_stored(&self) -> bool {
        true
    }
}

/// An editor may have saved the prompt with other line ends, or in another encoding.
fn same_text(stored: &[u8], asked: &str) -> bool {
    stored == asked.as_bytes()
        || matches!(
            (decode(stored), decode(asked.as_bytes())),
            (Ok(stored), Ok(asked)) if stored.trim_end() == asked.trim_end()
        )
}

fn read_reply(path: &Path) -> Result<Option<String>, Error> {
    let text = decode(&read_if_present(path)?.unwrap_or_default()).map_err(|not_text| {
        Error::Configuration(format!("{}: {not_text}; save it as plain text", path.display()))
    })?;
    Ok(Some(text).filter(|text| !text.trim().is_empty()))
}

fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match std::fs::File::open(path).and_then(polya_files::bytes) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some).map_err(Error::file("read", path)),
    }
}
