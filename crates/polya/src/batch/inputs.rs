//! A digest of all that a job reads, by which a change is noticed.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use super::spec::{Fields, Spec};
use crate::load::Loaded;
use crate::{Format, Input, Options, Report, files, library};

/// The fields that say what is read.
const SOURCES: [&str; 6] = ["file", "second", "text", "data", "using", "format"];

/// Remembers its answers, as the jobs of a sweep read the same files.
#[derive(Default)]
pub struct Inputs {
    known: HashMap<String, (String, bool)>,
    library: Option<String>,
}

impl Inputs {
    /// The digest, and whether the problem is in English. It covers contents and not paths, so a
    /// folder can move. A file that cannot be read counts as empty: its job will say why.
    pub fn digest(&mut self, fields: &Fields, spec: &Spec) -> (String, bool) {
        let sources = SOURCES.map(|name| fields.get(name).cloned().unwrap_or_default());
        let sources = Value::from(sources.to_vec()).to_string();
        if let Some(known) = self.known.get(&sources) {
            return known.clone();
        }
        let options = Options {
            format: spec.options.format,
            library: spec.options.library.clone(),
            // This admits only plain files. To open a pipe could stop the whole batch.
            roots: cfg!(unix).then(|| vec!["/".into()]),
            ..Options::default()
        };
        let using = spec.options.using.as_deref().map(Path::new).filter(|path| path.is_absolute());
        let beside =
            [spec.input.second().and_then(Input::path), spec.options.data.as_deref(), using];
        let read = |path: Option<&Path>| files::read(path?, &options).ok();
        let mut texts = beside.map(|path| read(path).unwrap_or_default()).to_vec();
        let (text, format) = spec.input.read_problem(&options).ok().unzip();
        let text = text.unwrap_or_default();
        match format {
            Some(Format::Space) => texts.extend(used(&spec.input, &text, &options)),
            Some(Format::English) => {
                texts.push(self.library.get_or_insert_with(|| of_library(&options)).clone());
            }
            _ => {}
        }
        texts.push(text);
        let digest = files::digest(&Vec::from_iter(texts.iter().map(String::as_str)));
        self.known.entry(sources).or_insert((digest, format == Some(Format::English))).clone()
    }
}

/// The texts that a space uses, directly or not.
fn used(input: &Input, text: &str, options: &Options) -> Vec<String> {
    let Ok(loaded) = Loaded::from_text(input, text, Format::Space, options, &mut Report::default())
    else {
        return Vec::new();
    };
    let mut files: Vec<_> = loaded.document.outline().map(|block| block.span.file).collect();
    files.dedup();
    files.into_iter().skip(1).map(|file| loaded.sources.text(file).to_owned()).collect()
}

/// English may be read as a problem of any space in the library.
fn of_library(options: &Options) -> String {
    let Ok(library) = library::open(options) else { return String::new() };
    let texts = library.entries().iter().flat_map(|entry| {
        [entry.name.as_str(), &entry.space, entry.reading.as_deref().unwrap_or("")]
    });
    files::digest(&Vec::from_iter(texts))
}
