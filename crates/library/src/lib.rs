//! General problem spaces by name: those built into the binary, and the user's own.
//!
//! Internal to polya: nothing here is a stable interface.

use std::fs;
use std::path::{Path, PathBuf};

use polya_base::{closest, join_and};

/// One general space, with the data that lets the embedded reader recognise its problems.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The name that `use` takes.
    pub name: String,
    /// The file name to show in diagnostics.
    pub origin: String,
    /// The text of `NAME.space`.
    pub space: String,
    /// The text of `NAME.reading`, if there is one.
    pub reading: Option<String>,
}

/// A folder of spaces that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {reason}", path.display())]
pub struct Error {
    path: PathBuf,
    reason: String,
}

impl Error {
    fn new(path: &Path, reason: impl ToString) -> Error {
        Error { path: path.to_owned(), reason: reason.to_string() }
    }
}

/// Spaces with distinct names: the built-in ones first, then the user's in order of name.
#[derive(Clone, Debug)]
pub struct Library {
    entries: Vec<Entry>,
}

macro_rules! built_in {
    ($($name:literal)*) => {
        vec![$(Entry {
            name: $name.to_owned(),
            origin: concat!("<library>/", $name, ".space").to_owned(),
            space: include_str!(concat!("../spaces/", $name, ".space")).to_owned(),
            reading: Some(include_str!(concat!("../spaces/", $name, ".reading")).to_owned()),
        }),*]
    };
}

impl Library {
    /// The spaces that ship with polya.
    pub fn built_in() -> Library {
        let entries = built_in!(
            "jugs" "river" "missionaries" "hanoi" "blocks" "tiles"
            "bridge" "routes" "delivery" "pancakes" "lights" "number"
        );
        Library { entries }
    }

    /// A library of one space.
    pub fn of(entry: Entry) -> Library {
        Library { entries: vec![entry] }
    }

    /// Adds each `NAME.space` of `folder`, with the `NAME.reading` beside it.
    ///
    /// A user's space replaces a built-in one of the same name together with its reading data,
    /// which describes the old space's rules and would misread problems for the new one.
    pub fn with_folder(mut self, folder: &Path) -> Result<Library, Error> {
        let mut paths = fs::read_dir(folder)
            .and_then(|files| files.map(|file| Ok(file?.path())).collect::<Result<Vec<_>, _>>())
            .map_err(|error| Error::new(folder, error))?;
        paths.retain(|path| path.extension().is_some_and(|end| end == "space") && path.is_file());
        paths.sort();
        for path in paths {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            // Editors and macOS leave hidden companions such as `._jugs.space`.
            if name.starts_with('.') {
                continue;
            }
            let beside = path.with_extension("reading");
            let reading = beside.is_file().then(|| text_of(&beside)).transpose()?;
            let origin = path.display().to_string();
            self.insert(Entry { name, origin, space: text_of(&path)?, reading });
        }
        Ok(self)
    }

    /// The space called `name`.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name == name)
    }

    /// The space called `name`, or a hint at what there is instead.
    pub fn find(&self, name: &str) -> Result<&Entry, String> {
        let names = || self.entries.iter().map(|entry| entry.name.as_str());
        self.get(name).ok_or_else(|| match closest(name, names()) {
            Some(other) => format!("did you mean `{other}`, from the library?"),
            None => format!("the library has {}", join_and(names())),
        })
    }

    /// Adds `entry`, in place of any other of its name.
    pub fn insert(&mut self, entry: Entry) {
        match self.entries.iter_mut().find(|old| old.name == entry.name) {
            Some(old) => *old = entry,
            None => self.entries.push(entry),
        }
    }

    /// Every space.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }
}

fn text_of(path: &Path) -> Result<String, Error> {
    fs::File::open(path).and_then(polya_files::text).map_err(|error| Error::new(path, error))
}
