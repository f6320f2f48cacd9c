//! Keeps a transcript of any model.

use std::path::{Path, PathBuf};

use polya_base::Budget;
use polya_files::{Draft, same_file};

use crate::transcript::{Exchange, Transcript};
use crate::{Error, LanguageModel, Reply, Request, Source};

const WRITE: &str = "write the transcript";

/// `model`, with a transcript that is saved to `path` after every reply and not before the first.
pub fn record(model: Box<dyn LanguageModel>, path: &Path) -> Result<Box<dyn LanguageModel>, Error> {
    // The file already holds every reply of this run, and rewriting it would lose the later ones.
    if model.source().is_some_and(|source| same_file(&source.path, path)) {
        return Ok(model);
    }
    // Learn of an unwritable path before a reply has been paid for.
    Draft::new(path).map_err(Error::file(WRITE, path))?;
    let note = model.source().and_then(|source| source.note.clone());
    let transcript = Transcript { note, exchanges: Vec::new() };
    Ok(Box::new(Recorder { model, path: path.to_owned(), transcript }))
}

struct Recorder {
    model: Box<dyn LanguageModel>,
    path: PathBuf,
    transcript: Transcript,
}

impl LanguageModel for Recorder {
    fn ask(&mut self, request: &Request, budget: &Budget) -> Result<Reply, Error> {
        let reply = self.model.ask(request, budget)?;
        self.transcript.exchanges.push(Exchange::new(&*self.model, request, &reply));
        self.transcript.save(&self.path).map_err(Error::file(WRITE, &self.path))?;
        Ok(reply)
    }

    fn redact(&self, text: &str) -> String {
        self.model.redact(text)
    }

    fn source(&self) -> Option<&Source> {
        self.model.source()
    }
}
