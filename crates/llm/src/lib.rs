//! Language models behind one trait, transcripts of what they said, and sentence embeddings.
//!
//! [`open`] turns a spec such as `ollama:NAME` into a [`LanguageModel`], and [`record`] wraps any
//! model in a transcript that `replay:FILE` reads back. `docs/models.md` is the users' manual.
//!
//! Internal to polya: nothing here is a stable interface.

mod command;
#[cfg(feature = "embeddings")]
mod embedding;
mod error;
mod hosted;
mod manual;
mod net;
mod record;
mod replay;
mod resume;
mod secret;
mod settings;
mod spec;
mod transcript;
mod wait;

#[cfg(feature = "embeddings")]
pub use embedding::{Embedder, Hub, HubFile};
pub use error::Error;
pub use record::record;
pub use resume::resumable;
pub use secret::Secret;
pub use settings::{Endpoint, Settings};
pub use spec::{FORMS, open, open_with};

use polya_base::Budget;

/// Bytes in one reply. Real ones are hundreds of times smaller.
const REPLY_BYTES: usize = 16 << 20;

/// One self-contained turn: the model remembers nothing of earlier ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// The analysis step, such as `operators`. A run may ask the same node several times.
    pub node: String,
    pub system: String,
    pub prompt: String,
}

impl Request {
    /// Both parts as one text, for models that have no place for a system prompt.
    fn as_one_text(&self) -> String {
        let text = format!("{}\n\n{}", self.system.trim_end(), self.prompt.trim_end());
        format!("{}\n", text.trim_start_matches('\n'))
    }
}

/// A complete answer. One that was cut short or refused is an [`Error`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub text: String,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
}

/// The transcript that a model's replies come from.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: std::path::PathBuf,
    pub note: Option<String>,
}

pub trait LanguageModel: Send {
    /// Blocks until the reply is complete or `budget` runs out.
    fn ask(&mut self, request: &Request, budget: &Budget) -> Result<Reply, Error>;

    /// `text` without the keys that this model knows.
    fn redact(&self, text: &str) -> String {
        text.to_owned()
    }

    /// Whether its replies are in files already, and cost nothing to have again.
    fn is_stored(&self) -> bool {
        self.source().is_some()
    }

    /// The transcript being replayed, if this model is a replay.
    fn source(&self) -> Option<&Source> {
        None
    }
}
