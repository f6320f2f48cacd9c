//! Where the program keeps things when no flag says.

use std::env;
use std::path::PathBuf;

/// `$variable/polya`, or the same under the home folder's `usual`, as the XDG convention has it.
fn ours(variable: &str, usual: &str) -> Option<PathBuf> {
    let set = env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(set.or_else(|| Some(env::home_dir()?.join(usual)))?.join("polya"))
}

/// The user's own spaces.
pub fn library() -> Option<PathBuf> {
    Some(ours("XDG_DATA_HOME", ".local/share")?.join("library"))
}

/// The replies of runs that have not finished.
pub fn unfinished() -> Option<PathBuf> {
    Some(ours("XDG_CACHE_HOME", ".cache")?.join("unfinished"))
}

/// The commands typed in the Soar shell.
pub fn soar_history() -> Option<PathBuf> {
    Some(ours("XDG_STATE_HOME", ".local/state")?.join("soar-history"))
}
