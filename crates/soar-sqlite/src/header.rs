//! What a file is, found out without SQLite, which may write to a file merely to open it.

use std::io::{ErrorKind, Read};
use std::path::Path;

use polya_soar::storage::Format;

const MAGIC: &[u8] = b"SQLite format 3\0";
const LENGTH: usize = 100;
/// Where SQLite keeps `user_version` and `application_id`.
const VERSION: usize = 60;
const SIGNATURE: usize = 68;
/// Enough to hold the names of the first tables.
const START: u64 = 1 << 18;

/// Passes a file of this format, an empty one, and none.
pub fn check(path: &Path, format: &Format) -> Result<(), String> {
    let mut start = Vec::new();
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        Ok(metadata) if !metadata.is_file() => return Err("it is not a file".into()),
        _ => std::fs::File::open(path)
            .and_then(|file| file.take(START).read_to_end(&mut start))
            .map_err(|error| error.to_string())?,
    };
    if start.is_empty() {
        return Ok(());
    }
    if start.len() < LENGTH || !start.starts_with(MAGIC) {
        return Err("it is not an SQLite database, or its start is damaged".into());
    }
    let field = |at: usize| [start[at], start[at + 1], start[at + 2], start[at + 3]];
    let mentions = |name: &[u8]| start.windows(name.len()).any(|bytes| bytes == name);
    let (version, ours) = (u32::from_be_bytes(field(VERSION)), format.version);
    Err(match field(SIGNATURE) == format.signature {
        true if version == ours => return Ok(()),
        true if version > ours => {
            format!("a newer polya wrote it, in format {version}, and this one reads format {ours}")
        }
        true => crate::damaged(format_args!("there is no format {version}")),
        false if mentions(b"TABLE smem_") => {
            "it is real Soar's semantic memory, whose format polya \
            does not read: there, run `smem --export FILE`, and here, source that FILE"
                .into()
        }
        false if mentions(b"TABLE epmem_") => {
            "it is real Soar's episodic memory, whose format polya does not read".into()
        }
        false => format!("it is a database, but not of polya's {}", format.name),
    })
}
