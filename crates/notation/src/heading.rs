//! What may stand above a file's declarations: its version, a title, or the prose of a chat.

use std::borrow::Cow;

use polya_base::typed::{blanked, unfenced};
use polya_base::{Diagnostic, FileId, Span};

use crate::parse::is_keyword;

/// The first line of the files that polya writes. A file without one is of version 1.
pub const VERSION_LINE: &str = "# polya notation 1";

/// Refuses a file of a later version, whose words may mean something else.
pub fn check_version(file: FileId, text: &str) -> Option<Diagnostic> {
    let line = text.lines().next()?.trim_end();
    let version: u64 = line.strip_prefix(VERSION_LINE.trim_end_matches('1'))?.parse().ok()?;
    let message = format!("this is version {version} of the notation, and this polya reads 1");
    let error = Diagnostic::error(Span::new(file, 0..line.len()), message);
    (version > 1).then(|| error.help("upgrade polya"))
}

/// `text` with its title, and any Markdown around it, blanked.
pub fn declarations(text: &str) -> Cow<'_, str> {
    let text = unfenced(text);
    let title = text.split_inclusive('\n').take_while(|line| is_title(line.trim()));
    let (title, rest) = text.split_at(title.map(str::len).sum());
    if title.trim().is_empty() { text } else { (blanked(title) + rest).into() }
}

/// A warning if more than a title was blanked from `text` to leave `code`: it may state a rule.
pub fn check_prose(file: FileId, text: &str, code: &str) -> Option<Diagnostic> {
    let (mut end, mut is_first) = (0, true);
    for line in text.split_inclusive('\n') {
        let start = end;
        end += line.len();
        let words = line.trim().trim_matches(['=', '-', '*']);
        if words.is_empty() || words.starts_with(['#', '`']) || !code[start..end].trim().is_empty()
        {
            continue;
        }
        if !std::mem::take(&mut is_first) || words.ends_with(['.', '!']) {
            let span = Span::new(file, start..start + line.trim_end().len());
            let help = "state any rule in the notation, and start a comment with `#`";
            return Some(Diagnostic::warning(span, "this English is not read").help(help));
        }
    }
    None
}

/// Comments may stand among its lines. What could be a misplaced declaration may not.
fn is_title(line: &str) -> bool {
    let line = line.trim_matches(['=', '-', '*']);
    let word = line.split(|c: char| !c.is_alphanumeric()).next().unwrap_or("");
    line.is_empty()
        || line.starts_with('#')
        || word.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
            && !is_keyword(&word.to_lowercase())
            && !line.contains(['{', '=', '"'])
}
