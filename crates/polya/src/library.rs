//! The library of a call: opening it, choosing a space from it, and saving one to it.

use std::path::Path;

use polya_library::{Entry, Library};
use polya_model::is_identifier;
use polya_notation::DeclarationKind;

use crate::load::Loaded;
use crate::report::Halt;
use crate::{Options, files};

pub fn open(options: &Options) -> Result<Library, Halt> {
    let built_in = Library::built_in();
    match &options.library {
        Some(folder) => {
            built_in.with_folder(folder).map_err(|error| Halt::error(error.to_string()))
        }
        None => Ok(built_in),
    }
}

/// The space that `--using` names. A file joins the library for this call, under its own name.
pub fn choose(library: &mut Library, name: &str, options: &Options) -> Result<Entry, Halt> {
    if !name.contains(['.', '/', '\\']) {
        let unknown = |hint| Halt::error(format!("There is no space called `{name}`: {hint}"));
        return library.find(name).cloned().map_err(unknown);
    }
    let path = Path::new(name);
    let entry = Entry {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        origin: name.to_owned(),
        space: files::read(path, options).map_err(Halt::error)?,
        reading: None,
    };
    library.insert(entry.clone());
    Ok(entry)
}

fn folder(options: &Options) -> Result<&Path, Halt> {
    options
        .library
        .as_deref()
        .ok_or_else(|| Halt::error("Name the folder to save in with --library."))
}

/// Finds what would stop a save, before a model has been paid.
pub fn prepare_to_save(name: &str, options: &Options) -> Result<(), Halt> {
    let folder = folder(options)?;
    if !name.is_empty() && !is_identifier(name) {
        return Err(Halt::error(format!(
            "`{name}` cannot name a space: use letters, digits and `_`."
        )));
    }
    std::fs::create_dir_all(folder)
        .map_err(|error| Halt::error(format!("Cannot create {}: {error}.", folder.display())))?;
    match open(options)?.get(name) {
        Some(entry) => Err(Halt::error(format!(
            "The library already has `{name}`, as {}. Choose another name.",
            entry.origin
        ))),
        None => Ok(()),
    }
}

/// Adds the formulation to the library as `wanted`, or if that is empty under the name of its
/// `space`. Nothing there is replaced. Gives what was done, in words.
pub fn save(loaded: &Loaded, space: &str, wanted: &str, options: &Options) -> Result<String, Halt> {
    let Some(brace) = loaded.document.closing_braces()[0] else {
        return Ok(format!(
            "Nothing was added to the library, as the formulation has no space of its own. It is a problem of `{space}`."
        ));
    };
    let (library, folder) = (open(options)?, folder(options)?);
    let stem = if wanted.is_empty() { space } else { wanted };
    let path = |name: &str| folder.join(format!("{name}.space"));
    let mut names = (1..).map(|n| if n == 1 { stem.to_owned() } else { format!("{stem}_{n}") });
    let name =
        names.find(|name| library.get(name).is_none() && !path(name).exists()).unwrap_or_default();

    // The space takes the file's name, as `use "x"` and `problem p: x` are written together.
    let mut text = loaded.sources.text(brace.file).to_owned();
    let blocks: Vec<_> =
        loaded.document.outline().filter(|block| block.span.file == brace.file).collect();
    for block in blocks.iter().rev() {
        let Some(header) = block.header else { continue };
        let opening = if block.kind == DeclarationKind::Space { "space" } else { ":" };
        let Some((_, rest)) = loaded.sources.snippet(header).split_once(opening) else { continue };
        let rest = rest.trim_start();
        if rest.split(|c: char| !c.is_alphanumeric() && c != '_').next() == Some(space) {
            let start = header.end as usize - rest.len();
            text.replace_range(start..start + space.len(), &name);
        }
    }
    files::write(&path(&name), &text).map_err(Halt::error)?;
    Ok(format!(
        "Saved as {}. For another problem of this kind: polya solve TEXT --using {name}",
        path(&name).display()
    ))
}
