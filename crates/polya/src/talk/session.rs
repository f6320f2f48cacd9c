//! The file of a conversation. It gains a line at each turn, and is one line again between runs.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use polya_dialogue::{Conversation, Saved};
use polya_files::{Draft, reason};

use crate::files;

pub struct Session<'a> {
    path: &'a Path,
    /// Kept open, so that lines never go to the file of another run that has replaced it.
    file: File,
    saved: Saved,
}

impl<'a> Session<'a> {
    /// Resumes `conversation` if the file exists. It is written at once, so that a file which
    /// cannot be is found out before anything is said.
    pub fn open(path: &'a Path, conversation: &mut Conversation<'_>) -> Result<Self, String> {
        if path.exists() {
            conversation.resume(&files::read_own(path)?).map_err(|cause| {
                format!("Cannot resume {}: {cause}. The file is left as it is.", path.display())
            })?;
        }
        Session::write(path, conversation)
    }

    fn write(path: &'a Path, conversation: &Conversation<'_>) -> Result<Self, String> {
        let mut saved = Saved::default();
        let file =
            Draft::new(path).and_then(|new| new.commit(&conversation.save_since(&mut saved)));
        Ok(Session { path, file: file.map_err(|error| cannot(path, &error))?, saved })
    }

    pub fn add(&mut self, conversation: &Conversation<'_>) -> Result<(), String> {
        let line = conversation.save_since(&mut self.saved);
        let written = self.file.write_all(line.as_bytes()).and_then(|()| self.file.sync_data());
        written.map_err(|error| cannot(self.path, &error))
    }

    /// The file has everything already, so a failure to shorten it is none.
    pub fn close(self, conversation: &Conversation<'_>) {
        _ = Session::write(self.path, conversation);
    }
}

fn cannot(path: &Path, error: &io::Error) -> String {
    format!("Cannot write {}: {}.", path.display(), reason(error))
}
