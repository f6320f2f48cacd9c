//! The files that the page may open. The server never writes one.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{Options, Report, files};

const ENDINGS: [&str; 3] = ["space", "pddl", "txt"];
const SKIPPED: [&str; 2] = ["target", "node_modules"];
const MOST_FILES: usize = 200;
/// The folder may be a whole home, so the listing gives up after this many entries.
const MOST_ENTRIES: usize = 5000;

fn is_problem(path: &Path) -> bool {
    path.extension().is_some_and(|end| ENDINGS.iter().any(|known| end.eq_ignore_ascii_case(known)))
}

/// The problems in `folder`, the shallowest first, and whether that is all. No link is followed.
fn list(folder: &Path) -> (Vec<String>, bool) {
    let (mut found, mut pending, mut seen) = (Vec::new(), VecDeque::from([PathBuf::new()]), 0);
    while let Some(inner) = pending.pop_front() {
        let entries = std::fs::read_dir(folder.join(&inner)).into_iter().flatten().flatten();
        let mut entries: Vec<_> = entries.take(MOST_ENTRIES + 1).collect();
        entries.sort_by_key(|entry| entry.file_name());
        for entry in entries {
            seen += 1;
            if seen > MOST_ENTRIES || found.len() == MOST_FILES {
                return (found, false);
            }
            let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else {
                continue;
            };
            let path = inner.join(&name);
            match name.as_str() {
                name if name.starts_with('.') || SKIPPED.contains(&name) => {}
                _ if kind.is_dir() => pending.push_back(path),
                _ if kind.is_file() && is_problem(&path) => found.push(path.display().to_string()),
                _ => {}
            }
        }
    }
    (found, true)
}

pub fn about(folder: &Path, options: &Options) -> Value {
    let (files, is_whole) = list(folder);
    // A program's arguments may hold a key.
    let model = options.model().map(|spec| spec.split_whitespace().next());
    json!({
        "report": Report::default(),
        "version": env!("CARGO_PKG_VERSION"),
        "model": model,
        "folder": folder.canonicalize().unwrap_or(folder.into()).display().to_string(),
        "files": files,
        "is_whole": is_whole,
    })
}

pub fn open(folder: &Path, name: &str, options: &Options) -> Value {
    let read = match is_problem(Path::new(name)) {
        true => files::read(&folder.join(name), options),
        false => Err("The workbench opens only .space, .pddl and .txt files.".into()),
    };
    match read {
        Ok(text) => json!({"report": Report::default(), "text": text}),
        Err(message) => json!({"report": Report::error(message)}),
    }
}
