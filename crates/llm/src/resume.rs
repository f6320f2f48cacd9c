//! Keeps the replies of an unfinished run, so that running it again pays for none twice.

use std::fs;
use std::path::{Path, PathBuf};

use polya_base::Budget;

use crate::transcript::{Exchange, Transcript};
use crate::{Error, LanguageModel, Reply, Request};

/// `model`, but a request that the transcript at `path` holds word for word gets the reply from
/// there, and each new reply is added to it. The file is only a cache: if it cannot be read or
/// written, the run goes on without it.
pub fn resumable(model: Box<dyn LanguageModel>, path: &Path) -> Box<dyn LanguageModel> {
    if model.is_stored() {
        return model;
    }
    let earlier = Transcript::load(path).map_or(Vec::new(), |transcript| transcript.exchanges);
    let unused = (0..earlier.len()).collect();
    let transcript = Transcript { note: None, exchanges: earlier };
    Box::new(Resumable { model, path: path.to_owned(), transcript, unused })
}

struct Resumable {
    model: Box<dyn LanguageModel>,
    path: PathBuf,
    transcript: Transcript,
    /// A request made twice in one run wants two samples, so each stored reply serves once.
    unused: Vec<usize>,
}

impl LanguageModel for Resumable {
    fn ask(&mut self, request: &Request, budget: &Budget) -> Result<Reply, Error> {
        budget.check()?;
        let asked = Exchange::new(&*self.model, request, &Reply::default());
        let stored = &self.transcript.exchanges;
        let same = |&at: &usize| {
            (&stored[at].system, &stored[at].prompt) == (&asked.system, &asked.prompt)
        };
        if let Some(found) = self.unused.iter().position(same) {
            return Ok(stored[self.unused.remove(found)].to_reply());
        }
        let reply = self.model.ask(request, budget)?;
        self.transcript.exchanges.push(Exchange::new(&*self.model, request, &reply));
        let folder = self.path.parent().unwrap_or(Path::new("."));
        let _ = fs::create_dir_all(folder).and_then(|()| self.transcript.save(&self.path));
        Ok(reply)
    }

    fn redact(&self, text: &str) -> String {
        self.model.redact(text)
    }
}
