//! The Hugging Face cache, laid out and locked as the Python client does it, so that both share
//! one copy of a model.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use polya_base::{Budget, Progress};

use super::download::download;
use crate::settings::variable;
use crate::{Error, Secret, wait};

/// One version of one file on the hub.
#[derive(Clone, Copy, Debug)]
pub struct HubFile {
    pub repository: &'static str,
    pub commit: &'static str,
    /// At the top of the repository.
    pub name: &'static str,
    pub size: u64,
    /// The hub's name for the contents: SHA-256 for a large file, else its Git object id.
    pub hash: &'static str,
}

#[derive(Clone)]
pub struct Hub {
    pub cache: PathBuf,
    pub endpoint: String,
    /// Forbids every request.
    pub offline: bool,
    pub token: Option<Secret>,
    /// The longest silence from a server that has accepted the connection.
    pub timeout: Duration,
}

impl Hub {
    pub fn from_env() -> Result<Self, Error> {
        Self::from_variables(variable, std::env::home_dir())
    }

    fn from_variables(
        get: impl Fn(&str) -> Option<String>,
        user: Option<PathBuf>,
    ) -> Result<Self, Error> {
        let path = |name| {
            let path = PathBuf::from(get(name)?);
            let expanded = path.strip_prefix("~").ok().zip(user.as_ref());
            Some(expanded.map_or(path.clone(), |(rest, user)| user.join(rest)))
        };
        let is_on = |name| {
            get(name).is_some_and(|on| matches!(&*on.to_lowercase(), "1" | "on" | "yes" | "true"))
        };
        let caches = path("XDG_CACHE_HOME").or_else(|| Some(user.as_ref()?.join(".cache")));
        let home = path("HF_HOME").or_else(|| Some(caches?.join("huggingface")));
        let in_home = |name| Some(home.as_ref()?.join(name));
        let stored_token =
            || fs::read_to_string(path("HF_TOKEN_PATH").or_else(|| in_home("token"))?).ok();
        let token = get("HF_TOKEN").or_else(stored_token).filter(|token| !token.trim().is_empty());
        let seconds = get("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|text| text.parse::<u32>().ok());
        Ok(Self {
            cache: path("HF_HUB_CACHE").or_else(|| in_home("hub")).ok_or_else(|| {
                Error::Embedding("there is no home folder to keep it in; set HF_HOME".into())
            })?,
            endpoint: get("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            offline: is_on("HF_HUB_OFFLINE"),
            token: token
                .filter(|_| !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
                .map(|token| Secret::new(&token)),
            timeout: Duration::from_secs(seconds.unwrap_or(10).max(1).into()),
        })
    }

    /// The path of `file` in the cache. If it is there already, nothing is sent or written.
    pub fn fetch(&self, file: &HubFile, budget: &Budget) -> Result<PathBuf, Error> {
        budget.check()?;
        let folder = format!("models--{}", file.repository.replace('/', "--"));
        let root = self.cache.join(&folder);
        let blob = root.join("blobs").join(file.hash);
        let snapshot = root.join("snapshots").join(file.commit).join(file.name);
        // The blob alone is there if another commit with the same contents was downloaded.
        let cached = || {
            let whole = |path: &&PathBuf| fs::metadata(path).is_ok_and(|it| it.len() == file.size);
            [&snapshot, &blob].into_iter().find(whole).cloned()
        };
        if let Some(path) = cached() {
            return Ok(path);
        }
        if self.offline {
            return Err(Error::Embedding(format!(
                "{} is not in the cache, and HF_HUB_OFFLINE forbids downloading it",
                file.repository
            )));
        }
        let lock = self.cache.join(".locks").join(folder).join(format!("{}.lock", file.hash));
        locked(&lock, budget, || {
            // Whoever held the lock may have downloaded it.
            if let Some(path) = cached() {
                return Ok(path);
            }
            let partial = blob.with_extension("incomplete");
            create_parent(&partial).map_err(Error::file("write", &partial))?;
            download(self, file, &partial, budget)?;
            fs::rename(&partial, &blob).map_err(Error::file("write", &blob))?;
            link(&blob, &snapshot, file.hash).map_err(Error::file("write", &snapshot))?;
            Ok(snapshot.clone())
        })
    }
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn locked<T>(
    path: &Path,
    budget: &Budget,
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    let open = |()| File::options().write(true).create(true).truncate(false).open(path);
    let file = create_parent(path).and_then(open).map_err(Error::file("write", path))?;
    let mut lock = fd_lock::RwLock::new(file);
    loop {
        match lock.try_write() {
            Ok(_held) => return work(),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            Err(error) => return Err(Error::file("lock", path)(error)),
        }
        let phase = "waiting for another download of the embedding model";
        budget.report(Progress { phase, done: 0, total: None, unit: "bytes" });
        wait::sleep(wait::TICK, budget)?;
    }
}

/// Where there are no symbolic links, the snapshot holds the file itself.
fn link(blob: &Path, snapshot: &Path, hash: &str) -> io::Result<()> {
    create_parent(snapshot)?;
    let _ = fs::remove_file(snapshot);
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;
    let relative: PathBuf = ["..", "..", "blobs", hash].iter().collect();
    symlink(relative, snapshot).or_else(|_| fs::rename(blob, snapshot))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hub(user: &Path, variables: &[(&str, &str)]) -> Hub {
        let get = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
        Hub::from_variables(get, Some(user.to_owned())).unwrap()
    }

    #[test]
    fn the_most_specific_variable_places_the_cache() {
        let user = tempfile::tempdir().unwrap();
        let all = [("HF_HUB_CACHE", "~/a"), ("HF_HOME", "~/b"), ("XDG_CACHE_HOME", "~/c")];
        let places = ["a", "b/hub", "c/huggingface/hub", ".cache/huggingface/hub"];
        for (unset, place) in places.into_iter().enumerate() {
            assert_eq!(hub(user.path(), &all[unset..]).cache, user.path().join(place));
        }
        assert!(hub(user.path(), &[("HF_HUB_OFFLINE", "True")]).offline);
        assert!(!hub(user.path(), &[("HF_HUB_OFFLINE", "0")]).offline);
    }

    #[test]
    fn a_token_in_the_environment_overrides_the_stored_one() {
        let user = tempfile::tempdir().unwrap();
        fs::write(user.path().join("token"), "stored\n").unwrap();
        let all = [("HF_HOME", "~"), ("HF_TOKEN", "given"), ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")];
        for (set, expected) in [(1, Some("stored")), (2, Some("given")), (3, None)] {
            let token = hub(user.path(), &all[..set]).token;
            assert_eq!(token.as_ref().and_then(Secret::for_header), expected);
        }
    }
}
