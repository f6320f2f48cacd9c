//! What an interactive shell needs of an agent. These are functions, not methods, because `polya`
//! makes [`Agent`] public and these are not.

use std::path::Path;

use crate::agent::Agent;
use crate::commands::Error;
use crate::host::Host;
use crate::syntax::Script;

/// Like [`Agent::execute`], or with a `path` like [`Agent::load`]; but each reply goes to the host's
/// trace as it comes, and runs and files are summed up.
pub fn enter(
    agent: &mut Agent,
    path: Option<&Path>,
    text: &str,
    host: &mut dyn Host,
) -> Result<(), Error> {
    agent.session(path, text, host, true).map(drop)
}

/// Whether a brace or a quotation is still open, or the last line ends with a backslash.
pub fn is_unfinished(text: &str) -> bool {
    text.trim_end_matches(['\n', '\r']).ends_with('\\')
        || Script::new(text).any(|command| command.is_err())
}

/// Whether `exit` has been given.
pub fn has_exited(agent: &Agent) -> bool {
    agent.shell.exited
}

/// Warns of attributes that are tested but never created, as `run` does.
pub fn check(agent: &mut Agent, host: &mut dyn Host) {
    agent.warn_of_attributes(host);
}

/// Where the last word of `line` starts, and the words that it could become.
pub fn complete(agent: &mut Agent, line: &str, host: &mut dyn Host) -> (usize, Vec<String>) {
    let start = line.rfind([' ', '\t', '\n', ';']).map_or(0, |gap| gap + 1);
    let before = line[..start].rsplit([';', '\n']).next().unwrap_or_default();
    let word = &line[start..];
    let mut words = agent.continuations(before, word, host);
    words.retain(|whole| {
        whole.starts_with(word)
            || crate::symbols::Name::parse(whole).is_some()
                && whole.starts_with(&word.to_uppercase())
    });
    words.sort_unstable();
    words.dedup();
    (start, words)
}
