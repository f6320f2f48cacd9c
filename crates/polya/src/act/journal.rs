//! A write-ahead journal of what was seen and done, one JSON object a line.
//!
//! An action's `started` line is on the disk before the action is sent. So a last line that a crash
//! cut short belongs either to an action that was never sent, or to one that is still unconfirmed.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Action;
use crate::files::reason;

const VERSION: u64 = 1;
/// How every version begins.
const OPENING: &str = r#"{"journal":"polya act","#;

#[derive(Serialize, Deserialize)]
struct Header {
    journal: String,
    version: u64,
    #[serde(default)]
    problem: String,
    /// A digest of the problem's data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    instance: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(crate) enum Entry {
    /// `at` is in milliseconds since 1970, and `elapsed` in ticks since the observation before.
    Observed {
        at: u64,
        elapsed: u32,
        state: Map<String, Value>,
    },
    Started {
        action: Action,
        intentions: Vec<String>,
    },
    Done {
        id: String,
    },
    Failed {
        id: String,
        message: String,
    },
    Unsent {
        id: String,
    },
}

pub(crate) struct Journal {
    file: File,
    path: PathBuf,
}

impl Journal {
    /// Opens or begins the journal of `problem`, for this process alone, and gives what it holds.
    pub fn open(
        path: &Path,
        problem: &str,
        instance: Option<String>,
    ) -> Result<(Journal, Vec<Entry>), String> {
        let refuse = |why: String| format!("Cannot use the journal {}: {why}.", path.display());
        let failed = |error: io::Error| refuse(reason(&error));
        let mut file =
            File::options().read(true).append(true).create(true).open(path).map_err(failed)?;
        if !file.metadata().map_err(failed)?.is_file() {
            return Err(refuse("it is not a plain file".into()));
        }
        #[cfg(unix)]
        if rustix::fs::flock(&file, rustix::fs::FlockOperation::NonBlockingLockExclusive)
            == Err(rustix::io::Errno::WOULDBLOCK)
        {
            return Err(refuse("another run has it open".into()));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(failed)?;
        let (entries, whole) = read(&bytes, problem, instance.as_deref()).map_err(refuse)?;
        if whole < bytes.len() {
            File::options()
                .write(true)
                .open(path)
                .and_then(|f| f.set_len(whole as u64))
                .map_err(failed)?;
        }
        let mut journal = Journal { file, path: path.to_owned() };
        if whole == 0 {
            let (journal_of, problem) = ("polya act".into(), problem.into());
            journal.write(&Header { journal: journal_of, version: VERSION, problem, instance })?;
            // A new file survives a power cut only if its folder does. Not every system can say so.
            let folder = path.canonicalize().ok().and_then(|path| File::open(path.parent()?).ok());
            _ = folder.map(|folder| folder.sync_all());
        } else if bytes[whole - 1] != b'\n' {
            journal.file.write_all(b"\n").map_err(failed)?;
        }
        Ok((journal, entries))
    }

    pub fn append(&mut self, entry: &Entry) -> Result<(), String> {
        self.write(entry)
    }

    fn write(&mut self, line: &impl Serialize) -> Result<(), String> {
        let mut write = || {
            self.file.write_all((serde_json::to_string(line)? + "\n").as_bytes())?;
            self.file.sync_data()
        };
        write().map_err(|error| {
            format!("Cannot write the journal {}: {}.", self.path.display(), reason(&error))
        })
    }
}

/// The entries, and the length of the file without a last line that was cut short.
fn read(
    bytes: &[u8],
    problem: &str,
    instance: Option<&str>,
) -> Result<(Vec<Entry>, usize), String> {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut lines = text.split_inclusive(|&byte| byte == b'\n');
    let first = lines.next().unwrap_or_default();
    // Only the beginning of one object can be what a crash left; anything else may hold actions.
    let is_cut = |line: &[u8], error: &serde_json::Error| error.is_eof() && !line.ends_with(b"\n");
    match serde_json::from_slice::<Header>(first) {
        Ok(header) if header.version != VERSION => {
            return Err(format!(
                "it has version {}, and this polya reads {VERSION}",
                header.version
            ));
        }
        Ok(header) if header.problem != problem => {
            return Err(format!("it is for `{}`, not `{problem}`", header.problem));
        }
        Ok(Header { instance: Some(old), .. }) if Some(&*old) != instance => {
            return Err(format!("it is for `{problem}` with other givens or another start"));
        }
        Ok(_) => {}
        Err(error)
            if is_cut(first, &error)
                && first.iter().zip(OPENING.as_bytes()).all(|(a, b)| a == b) =>
        {
            return Ok((Vec::new(), 0));
        }
        Err(_) => return Err("it is not a journal of `polya act`".into()),
    }
    let (mut entries, mut pending) = (Vec::new(), None);
    for (line, number) in lines.zip(2..).filter(|(line, _)| !line.trim_ascii().is_empty()) {
        let entry = match serde_json::from_slice(line) {
            Ok(entry) => entry,
            Err(error) if is_cut(line, &error) => return Ok((entries, bytes.len() - line.len())),
            Err(_) => return Err(format!("line {number} is damaged")),
        };
        pending = match (&entry, pending) {
            (Entry::Observed { .. }, None) => None,
            (Entry::Started { action, .. }, None) => Some(action.id.clone()),
            (
                Entry::Done { id } | Entry::Failed { id, .. } | Entry::Unsent { id },
                Some(started),
            ) if *id == started => None,
            _ => return Err(format!("line {number} does not follow from the line before it")),
        };
        entries.push(entry);
    }
    Ok((entries, bytes.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIXTURE: &str = include_str!("../../tests/journals/version-1.jsonl");

    #[test]
    fn a_journal_cut_at_any_byte_keeps_its_whole_lines_and_can_go_on() {
        let (all, _) = read(FIXTURE.as_bytes(), "steps", None).unwrap();
        assert_eq!(all.len(), FIXTURE.lines().count() - 1);
        for end in 0..FIXTURE.len() {
            let (entries, whole) = read(&FIXTURE.as_bytes()[..end], "steps", None).unwrap();
            let lines = FIXTURE[..=end].matches('\n').count();
            assert_eq!(entries, all[..lines.saturating_sub(1)], "{end}");
            assert_eq!(FIXTURE[..whole].lines().count(), lines, "{end}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        let refusal = |text: &str| read(text.as_bytes(), "steps", None).unwrap_err();
        assert!(refusal(&FIXTURE.replace('\n', "\r")).contains("not a journal"));
        assert!(refusal(&(FIXTURE.trim_end().to_owned() + ",")).contains("line 12 is damaged"));
        assert!(refusal("my notes").contains("not a journal"));
        assert!(refusal(&FIXTURE.replace("\"version\":1", "\"version\":2")).contains("version 2"));
        assert!(refusal(&FIXTURE.replace("steps", "other")).contains("for `other`"));
        assert!(refusal(&FIXTURE.replacen("observed", "seen", 1)).contains("line 2 is damaged"));
        let unconfirmed: Vec<_> = FIXTURE.lines().filter(|line| !line.contains("done")).collect();
        assert!(refusal(&unconfirmed.join("\n")).contains("line 4 does not follow"));
    }
}
