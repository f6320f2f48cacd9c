//! Reading users' files, and writing them so that a failure leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use polya_base::{decode, limits};

use crate::Options;

/// The reason, without the system's error number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}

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
    let mut bytes = Vec::new();
    reader
        .take(limits::FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| format!("Cannot read {name}: {}.", reason(&error)))?;
    if bytes.len() > limits::FILE_BYTES {
        return Err(format!(
            "Cannot read {name}: it is larger than {} MiB.",
            limits::FILE_BYTES >> 20
        ));
    }
    decode(&bytes).map_err(|error| format!("Cannot read {name}: {error}."))
}

/// A short name for some texts: 64-bit FNV-1a, which must not change between versions.
pub fn digest(parts: &[&str]) -> String {
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([0xff]));
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("{hash:016x}")
}

pub fn same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b && a.is_file())
}

pub fn make_folder(path: &Path) -> Result<(), String> {
    fs::create_dir_all(path)
        .map_err(|error| format!("Cannot make the folder {}: {}.", path.display(), reason(&error)))
}

pub fn write(path: &Path, text: &str) -> Result<(), String> {
    replace(path, text)
        .map_err(|error| format!("Cannot write {}: {}.", path.display(), reason(&error)))
}

pub fn append(path: &Path, text: &str) -> Result<(), String> {
    let file = File::options().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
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

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device cannot be replaced, and has nothing to lose.
        return fs::write(path, text);
    }
    // A link stays a link: it is its target that is replaced.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder =
        target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut new =
        tempfile::Builder::new().prefix(".polya").make_in(folder, |path| File::create_new(path))?;
    new.write_all(text.as_bytes())?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(target).map(drop).map_err(|error| error.error)
}
