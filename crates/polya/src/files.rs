//! Users' files, with the messages that say why one cannot be used.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use polya_base::decode;
pub use polya_files::{reason, same_file};

use crate::Options;

/// The file that `path` leads to, if that is a plain one inside one of `roots`.
fn confined(path: &Path, roots: &[PathBuf]) -> Option<PathBuf> {
    let real = path.canonicalize().ok().filter(|real| real.is_file())?;
    let holds = |root: &PathBuf| root.canonicalize().is_ok_and(|root| real.starts_with(root));
    roots.iter().any(holds).then_some(real)
}

pub fn read(path: &Path, options: &Options) -> Result<String, String> {
    let name = path.display().to_string();
    // One message for both causes, so that it does not tell what exists outside the folders.
    let refusal =
        || format!("Cannot read {name}: there is no such file in the folders that may be read.");
    let path = match &options.roots {
        Some(roots) => confined(path, roots).ok_or_else(refusal)?,
        None => path.to_owned(),
    };
    read_from(
        File::open(path).map_err(|error| format!("Cannot read {name}: {}.", reason(&error)))?,
        &name,
    )
}

/// A file that polya wrote, which may be of any size.
pub fn read_own(path: &Path) -> Result<String, String> {
    let cannot = |cause: String| format!("Cannot read {}: {cause}.", path.display());
    if !path.is_file() {
        return Err(cannot("it is not a plain file".into()));
    }
    decode(&fs::read(path).map_err(|error| cannot(reason(&error)))?)
        .map_err(|error| cannot(error.to_string()))
}

pub fn read_from(reader: impl Read, name: &str) -> Result<String, String> {
    polya_files::text(reader).map_err(|error| format!("Cannot read {name}: {}.", reason(&error)))
}

/// A short name for some texts.
pub fn digest(parts: &[&str]) -> String {
    polya_base::digest(parts.iter().flat_map(|part| part.bytes().chain([0xff])))
}

pub fn make_folder(path: &Path) -> Result<(), String> {
    fs::create_dir_all(path)
        .map_err(|error| format!("Cannot make the folder {}: {}.", path.display(), reason(&error)))
}

pub fn write(path: &Path, text: &str) -> Result<(), String> {
    polya_files::write(path, text)
        .map_err(|error| format!("Cannot write {}: {}.", path.display(), reason(&error)))
}

/// Adds all of `text`, or else none of it.
pub fn append(path: &Path, text: &str) -> Result<(), String> {
    let add = |mut file: File| {
        let length = file.metadata()?.len();
        file.write_all(text.as_bytes()).inspect_err(|_| _ = file.set_len(length))
    };
    (File::options().create(true).append(true).open(path).and_then(add))
        .map_err(|error| format!("Cannot write {}: {}.", path.display(), reason(&error)))
}

/// The names in a folder, in order, with `/` after those of folders.
pub fn list(folder: &Path) -> Result<Vec<String>, String> {
    let entries = fs::read_dir(folder).map_err(|error| {
        format!(
            "Cannot open the folder {}: {}.",
            folder.components().as_path().display(),
            reason(&error)
        )
    })?;
    let name = |entry: fs::DirEntry| {
        entry.file_name().to_string_lossy().into_owned()
            + if entry.path().is_dir() { "/" } else { "" }
    };
    let mut names: Vec<String> = entries.flatten().map(name).collect();
    names.sort();
    Ok(names)
}
