//! `polya fmt`.

use std::path::{Path, PathBuf};

use polya_base::{Sources, count, join_and};

use crate::report::Halt;
use crate::{Input, Options, Report, Status, files};

/// Lays spaces out in the usual way, keeping their comments, line breaks and meaning.
///
/// A file is rewritten if it needs to be, and a folder stands for every `.space` file under it.
/// Any other input comes back as the report's `space`. With `check` nothing is written, and the
/// status is `Failed` if something would change. `files` names all that differ.
pub fn fmt(inputs: &[Input], check: bool, options: &Options) -> Report {
    Report::of(options, |report| {
        let mut all = Vec::new();
        for input in inputs {
            match input.path().filter(|path| path.is_dir()) {
                Some(folder) => all.extend(spaces_under(folder)?.iter().map(Input::file)),
                None => all.push(input.clone()),
            }
        }
        if all.is_empty() {
            return Err(Halt::error("There is no .space file to format."));
        }
        // One bad file does not keep the others from being done.
        let mut troubles = Vec::new();
        for input in &all {
            options.budget().check()?;
            if let Err(Halt::With(_, trouble)) = lay_out(input, check, options, report) {
                troubles.push(trouble);
            }
        }
        if report.diagnostics.iter().any(|it| it.severity == "error")
            && let Halt::With(_, trouble) = report.halt_on_errors()
        {
            troubles.push(trouble);
        }
        let (names, total) = (join_and(&report.files), count(all.len() as u64, "file"));
        let changes = match (report.files.is_empty(), check) {
            (true, _) => None,
            (_, true) => Some(format!("Not formatted: {names}.")),
            (_, false) => Some(format!("Formatted {names}.")),
        };
        if !troubles.is_empty() {
            return Err(Halt::error(
                Vec::from_iter(changes.into_iter().chain(troubles)).join("\n"),
            ));
        }
        report.status = if check && changes.is_some() { Status::Failed } else { Status::Ok };
        report.message = changes.unwrap_or(format!("Nothing to change in {total}."));
        Ok(())
    })
}

/// Hidden folders and links are passed over.
fn spaces_under(folder: &Path) -> Result<Vec<PathBuf>, Halt> {
    let mut found = Vec::new();
    for name in files::list(folder).map_err(Halt::error)? {
        let path = folder.join(name.trim_end_matches('/'));
        if name.starts_with('.') || path.is_symlink() {
            continue;
        } else if name.ends_with('/') {
            found.extend(spaces_under(&path)?);
        } else if name.to_lowercase().ends_with(".space") && path.is_file() {
            found.push(path);
        }
    }
    Ok(found)
}

fn lay_out(input: &Input, check: bool, options: &Options, report: &mut Report) -> Result<(), Halt> {
    let (text, mut sources) = (input.read(options)?, Sources::default());
    let file = sources.add(input.name(), &text);
    let laid_out = match polya_notation::lay_out(&sources, file) {
        Ok(laid_out) => laid_out,
        Err(errors) => {
            report.diagnose(&sources, &errors);
            return Ok(());
        }
    };
    let differs = laid_out != text;
    match input.path().filter(|path| path.is_file()) {
        _ if check => {}
        Some(path) if differs => rewrite(path, &laid_out).map_err(Halt::error)?,
        Some(_) => {}
        None => report.space = Some(laid_out),
    }
    report.files.extend(differs.then(|| input.name().to_owned()));
    Ok(())
}

/// Keeps the file's byte-order mark and line endings.
fn rewrite(path: &Path, text: &str) -> Result<(), String> {
    // Any other encoding was guessed, and a wrong guess would garble comments for good.
    let old = std::fs::read_to_string(path).ok().filter(|old| !old.contains('\0'));
    let old = old.ok_or(format!("Cannot format {}: save it as UTF-8 first.", path.display()))?;
    let mark = if old.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let ending = if old.contains("\r\n") { "\r\n" } else { "\n" };
    files::write(path, &(mark.to_owned() + &text.replace('\n', ending)))
}
