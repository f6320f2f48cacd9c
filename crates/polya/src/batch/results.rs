//! The results file. Rows are appended as they come, so a kill can tear only the last, which the
//! next run drops. When every job has its row, the file is replaced by one in the jobs' order.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::job::VERSION;
use super::{Job, Row};
use crate::files::reason;

const OPENING: &[u8] = br#"{"polya_batch":"#;

/// Where a row's line is.
#[derive(Clone, Copy)]
struct Place {
    start: u64,
    length: u64,
    is_settled: bool,
}

pub struct Results {
    path: PathBuf,
    file: File,
    /// The bytes of whole lines.
    length: u64,
    /// The last row for each id and key.
    rows: HashMap<(String, String), Place>,
}

/// Rows of jobs that have changed or gone, and the file that now has them.
pub type Moved = Option<(usize, PathBuf)>;

impl Results {
    pub fn open(path: &Path) -> Result<Results, String> {
        let refuse = |why: &str| format!("Cannot keep results in {}: {why}.", path.display());
        if path.metadata().is_ok_and(|old| !old.is_file()) {
            return Err(refuse("it is not a plain file"));
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let file = file.map_err(|error| refuse(&reason(&error)))?;
        if is_in_use(&file, path) {
            return Err(refuse("another batch has it open"));
        }
        let mut results = Results { path: path.into(), file, length: 0, rows: HashMap::new() };
        results.load().map_err(|error| refuse(&reason(&error)))?.map(|()| results)
    }

    /// The inner error is one in the file's contents.
    fn load(&mut self) -> io::Result<Result<(), String>> {
        let (mut reader, mut line) = (BufReader::new(self.file.try_clone()?), Vec::new());
        for number in 1_u64.. {
            line.clear();
            if reader.read_until(b'\n', &mut line)? == 0 {
                break;
            }
            let (text, is_whole) = (trimmed(&line), line.ends_with(b"\n"));
            match serde_json::from_slice::<Row>(text) {
                Ok(row) if row.polya_batch == VERSION => {
                    if !is_whole {
                        self.file.write_all(b"\n")?;
                    }
                    self.note(&row, line.len() + usize::from(!is_whole));
                }
                _ if is_whole && text.is_empty() => self.length += line.len() as u64,
                Err(_) if !is_whole && is_torn(text) => self.file.set_len(self.length)?,
                _ => {
                    return Ok(Err(format!(
                        "{}:{number}: {}.",
                        self.path.display(),
                        self.fault(text)
                    )));
                }
            }
            if !is_whole {
                break;
            }
        }
        Ok(Ok(()))
    }

    fn fault(&self, line: &[u8]) -> String {
        let json: Value = serde_json::from_slice(line).unwrap_or_default();
        match json["polya_batch"].as_u64() {
            Some(version) if version != u64::from(VERSION) => format!(
                "these results are of version {version}, and this polya reads only version {VERSION}"
            ),
            _ if self.rows.is_empty() && !line.starts_with(OPENING) => {
                "this is not a batch's result, so polya will not write here. Name another file"
                    .into()
            }
            _ => "this result is damaged. Remove the line, and its job will run again".into(),
        }
    }

    fn note(&mut self, row: &Row, length: usize) {
        let place =
            Place { start: self.length, length: length as u64, is_settled: row.is_settled() };
        self.rows.insert((row.id.clone(), row.key.clone()), place);
        self.length += place.length;
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn has(&self, id: &str, key: &str) -> bool {
        self.rows.contains_key(&(id.into(), key.into()))
    }

    fn place(&self, job: &Job) -> Option<Place> {
        self.rows.get(&(job.id.clone(), job.key.clone())).copied()
    }

    /// Whether the job need not run again.
    pub fn settles(&self, job: &Job) -> bool {
        self.place(job).is_some_and(|place| place.is_settled)
    }

    pub fn add(&mut self, row: &Row) -> Result<(), String> {
        let line = serde_json::to_string(row).expect("a row is plain data") + "\n";
        let mut file = &self.file;
        let written =
            file.seek(SeekFrom::Start(self.length)).and_then(|_| file.write_all(line.as_bytes()));
        if let Err(error) = written.and_then(|()| file.sync_data()) {
            _ = file.set_len(self.length);
            return Err(cannot("write", &self.path, &error));
        }
        self.note(row, line.len());
        Ok(())
    }

    fn line(&self, place: Place) -> io::Result<Vec<u8>> {
        let (mut file, mut line) = (&self.file, vec![0; place.length as usize]);
        file.seek(SeekFrom::Start(place.start))?;
        file.read_exact(&mut line)?;
        Ok([trimmed(&line), b"\n"].concat())
    }

    pub fn row(&self, job: &Job) -> Result<Row, String> {
        let line =
            self.place(job).ok_or(io::ErrorKind::NotFound.into()).and_then(|at| self.line(at));
        let row = line.and_then(|line| Ok(serde_json::from_slice(&line)?));
        row.map_err(|error| cannot("read", &self.path, &error))
    }

    /// Leaves only the rows of `jobs`, in their order. Other results may have taken hours, so they
    /// go to a file beside this one. Nothing may be added afterwards.
    pub fn tidy(&mut self, jobs: &[Job]) -> Result<Moved, String> {
        let mut take = |job: &Job| self.rows.remove(&(job.id.clone(), job.key.clone()));
        let current: Vec<Place> = jobs.iter().filter_map(&mut take).collect();
        let bytes: u64 = current.iter().map(|place| place.length).sum();
        if bytes == self.length && current.is_sorted_by_key(|place| place.start) {
            return Ok(None);
        }
        let mut others: Vec<Place> =
            self.rows.values().copied().filter(|at| at.is_settled).collect();
        others.sort_by_key(|place| place.start);
        let mut old = self.path.clone().into_os_string();
        old.push(".old");
        let old = PathBuf::from(old);
        if !others.is_empty() {
            self.set_aside(&others, &old).map_err(|error| cannot("write", &old, &error))?;
        }
        self.replace(&current).map_err(|error| cannot("write", &self.path, &error))?;
        Ok((!others.is_empty()).then_some((others.len(), old)))
    }

    fn copy(&self, places: &[Place], to: &File) -> io::Result<()> {
        let mut writer = BufWriter::new(to);
        places.iter().try_for_each(|&place| writer.write_all(&self.line(place)?))?;
        writer.flush().and_then(|()| to.sync_all())
    }

    fn set_aside(&self, places: &[Place], path: &Path) -> io::Result<()> {
        let file = File::options().append(true).create(true).open(path)?;
        let length = file.metadata()?.len();
        self.copy(places, &file).inspect_err(|_| _ = file.set_len(length))
    }

    fn replace(&self, places: &[Place]) -> io::Result<()> {
        let draft = polya_files::Draft::new(&self.path)?;
        self.copy(places, draft.file())?;
        draft.commit("").map(drop)
    }
}

fn cannot(verb: &str, path: &Path, error: &io::Error) -> String {
    format!("Cannot {verb} {}: {}.", path.display(), reason(error))
}

/// Without what an editor may have put around it.
fn trimmed(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

/// Whether this is the start of a row. After a power cut, zeros may stand for what was not written.
fn is_torn(line: &[u8]) -> bool {
    line.iter().zip(OPENING).all(|(&byte, &usual)| byte == usual || byte == 0)
}

/// Takes the lock if it is free. A batch that has just finished has replaced the file, too.
#[cfg(unix)]
fn is_in_use(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let lock = rustix::fs::flock(file, rustix::fs::FlockOperation::NonBlockingLockExclusive);
    let inode = |of: io::Result<std::fs::Metadata>| of.ok().map(|metadata| metadata.ino());
    lock == Err(rustix::io::Errno::WOULDBLOCK) || inode(file.metadata()) != inode(path.metadata())
}

#[cfg(not(unix))]
fn is_in_use(_: &File, _: &Path) -> bool {
    false
}
