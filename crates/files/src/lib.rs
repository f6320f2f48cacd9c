//! Reading files within a bound, and writing them so that a failure leaves the old one whole.
//!
//! Internal to polya: nothing here is a stable interface.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use polya_base::decode;
use polya_base::limits::FILE_BYTES;
use tempfile::NamedTempFile;

/// All that `reader` holds, or `None` if that is over `limit` bytes.
pub fn read_at_most(reader: impl Read, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

pub fn bytes(reader: impl Read) -> io::Result<Vec<u8>> {
    read_at_most(reader, FILE_BYTES)?
        .ok_or_else(|| io::Error::other(format!("it is larger than {} MiB", FILE_BYTES >> 20)))
}

pub fn text(reader: impl Read) -> io::Result<String> {
    decode(&bytes(reader)?).map_err(io::Error::other)
}

/// What went wrong, to end a sentence, and without the system's error number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split_once(" (os error").map_or(text.clone(), |(words, _)| words.to_lowercase())
}

pub fn same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b && a.is_file())
}

/// The next contents of a file, which stays as it is until [`Draft::commit`].
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// The file gets the permissions of the one that it replaces, or else the usual ones.
    pub fn new(path: &Path) -> io::Result<Self> {
        Draft::made_by(path, |path| File::create_new(path))
    }

    /// Like [`Draft::new`], but only its owner may read a new file.
    pub fn private(path: &Path) -> io::Result<Self> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        Draft::made_by(path, |path| options.write(true).create_new(true).open(path))
    }

    fn made_by(path: &Path, make: impl FnMut(&Path) -> io::Result<File>) -> io::Result<Self> {
        // Renaming over a link or a device would replace it, not write to it.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let old = target.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let folder = target.parent().unwrap_or(&target);
        let file = tempfile::Builder::new().prefix(".polya").make_in(folder, make)?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { file, target })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Adds `text` and puts the file in place. It stays open, for adding more.
    pub fn commit(self, text: &str) -> io::Result<File> {
        self.file().write_all(text.as_bytes())?;
        self.file().sync_all()?;
        Ok(self.file.persist(&self.target)?)
    }
}

pub fn write(path: &Path, text: &str) -> io::Result<()> {
    if path.metadata().is_ok_and(|old| !old.is_file()) {
        // A pipe or a device cannot be replaced, and has nothing to lose.
        return fs::write(path, text);
    }
    Draft::new(path)?.commit(text).map(drop)
}
