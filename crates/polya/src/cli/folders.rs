//! Where the program keeps things when no flag says.

use std::env;
use std::ffi::OsString;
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

/// The folder that `--library` names, or else the usual one if it exists.
pub fn library_in_use(named: Option<OsString>) -> Option<PathBuf> {
    let named = named.filter(|folder| !folder.is_empty()).map(PathBuf::from);
    named.or_else(|| library().filter(|folder| folder.is_dir()))
}

/// The defaults for flags.
pub fn configuration() -> Option<PathBuf> {
    Some(ours("XDG_CONFIG_HOME", ".config")?.join("config.toml"))
}

/// The replies of runs that have not finished.
pub fn unfinished() -> Option<PathBuf> {
    Some(ours("XDG_CACHE_HOME", ".cache")?.join("unfinished"))
}

/// The commands typed in the Soar shell.
pub fn soar_history() -> Option<PathBuf> {
    Some(ours("XDG_STATE_HOME", ".local/state")?.join("soar-history"))
}
