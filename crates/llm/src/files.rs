//! Bounded reading and atomic writing.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use polya_base::limits::FILE_BYTES;
use tempfile::NamedTempFile;

/// All that `reader` holds, or `None` if that is over `limit` bytes.
pub fn read_at_most(reader: impl Read, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    read_at_most(File::open(path)?, FILE_BYTES)?
        .ok_or_else(|| io::Error::other(format!("it is larger than {} MiB", FILE_BYTES >> 20)))
}

/// The next contents of a file, which stays as it is until [`Draft::commit`].
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    pub fn new(path: &Path) -> io::Result<Self> {
        // Renaming over a link or a device would replace it, not write to it.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let old = fs::metadata(&target).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        // The full error would name the temporary file, which means nothing to the user.
        let file = NamedTempFile::new_in(target.parent().unwrap_or(&target))
            .map_err(|error| io::Error::from(error.kind()))?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { file, target })
    }

    pub fn commit(mut self, text: &str) -> io::Result<()> {
        self.file.write_all(text.as_bytes())?;
        self.file.as_file().sync_all()?;
        self.file.persist(&self.target)?;
        Ok(())
    }
}

pub fn write(path: &Path, text: &str) -> io::Result<()> {
    Draft::new(path)?.commit(text)
}
