//! Why a model gave no reply.

use std::path::{Path, PathBuf};

/// Every message is fit to show to a user, and holds no key.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Limit(#[from] polya_base::Limit),
    /// Not a fault: `manual:DIR` needs a person to fetch the next reply.
    #[error(
        "waiting for a reply: paste {} into a fresh chat, save the answer in {}, \
         and run the same command again",
        prompt.display(), reply.display()
    )]
    Waiting { prompt: PathBuf, reply: PathBuf },
    #[error("the model refused to answer ({0}); reword the problem or choose another model")]
    Refused(String),
    #[error("the model's reply was cut short: {0}")]
    Truncated(String),
    #[error(
        "the prompt does not fit the model's context ({0}); shorten the problem, \
         or use a model or server setting with a larger context"
    )]
    ContextOverflow(String),
    #[error("the account has reached a quota or spending cap ({0}); check its billing and limits")]
    Quota(String),
    /// A spec, variable, key or folder that the user must correct.
    #[error("{0}")]
    Configuration(String),
    /// The server or program could not be reached, failed, or took too long.
    #[error("{0}")]
    Transport(String),
    /// An answer came, but not one that the protocol allows.
    #[error("{0}")]
    Protocol(String),
    /// A transcript is damaged, too new, or lacks a reply.
    #[error("{}{}: {message}", path.display(), line.map_or(String::new(), |line| format!(":{line}")))]
    Transcript { path: PathBuf, line: Option<usize>, message: String },
    #[error("cannot {action} {}: {cause}", path.display())]
    File { action: &'static str, path: PathBuf, cause: std::io::Error },
    /// The embedding model is missing or unusable.
    #[error("the embedding model is unavailable: {0}")]
    Embedding(String),
}

impl Error {
    /// For `map_err` on a file operation.
    pub(crate) fn file(action: &'static str, path: &Path) -> impl Fn(std::io::Error) -> Error {
        move |cause| Error::File { action, path: path.to_owned(), cause }
    }
}
