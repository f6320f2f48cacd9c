//! Sentence embeddings from all-MiniLM-L6-v2, computed on this machine.

mod bert;
mod download;
mod hub;
mod weights;

pub use hub::{Hub, HubFile};

use std::fmt::Display;
use std::fs;
use std::path::Path;

use polya_base::Budget;
use tokenizers::{Tokenizer, TruncationParams};

use crate::Error;
use bert::Bert;

// Pinned, so that every user gets the same vectors and a cached copy needs no request.
const TOKENIZER: HubFile = HubFile {
    repository: "sentence-transformers/all-MiniLM-L6-v2",
    commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    name: "tokenizer.json",
    size: 466_247,
    hash: "cb202bfe2e3c98645018a6d12f182a434c9d3e02",
};
const WEIGHTS: HubFile = HubFile {
    name: "model.safetensors",
    size: 90_868_376,
    hash: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    ..TOKENIZER
};

/// Tokens of one text: where sentence-transformers cuts for this model.
const MAX_TOKENS: usize = 256;
/// Characters of one text that are tokenized: ample to fill [`MAX_TOKENS`].
const MAX_CHARACTERS: usize = 64 * MAX_TOKENS;
/// Texts encoded together, which bounds the memory in use.
const BATCH: usize = 32;

pub struct Embedder {
    tokenizer: Tokenizer,
    bert: Bert,
}

impl Embedder {
    /// Loads the model from the Hugging Face cache, downloading it first if need be.
    pub fn load(budget: &Budget) -> Result<Embedder, Error> {
        Self::load_from(&Hub::from_env()?, budget)
    }

    /// [`Embedder::load`] with explicit settings.
    pub fn load_from(hub: &Hub, budget: &Budget) -> Result<Embedder, Error> {
        let vocabulary = hub.fetch(&TOKENIZER, budget)?;
        let weights = hub.fetch(&WEIGHTS, budget)?;
        let tokenizer = load_tokenizer(&vocabulary).map_err(|error| damaged(&vocabulary, error))?;
        let bert = Bert::load(&weights).map_err(|error| damaged(&weights, error))?;
        budget.check()?;
        Ok(Embedder { tokenizer, bert })
    }

    /// A unit vector for each text, so that a dot product is a cosine. Only the first 256 tokens
    /// of a text count.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        let mut vectors = Vec::with_capacity(texts.len());
        for batch in texts.chunks(BATCH) {
            let tokens: Vec<_> =
                batch.iter().map(|text| self.tokens(text)).collect::<Result<_, _>>()?;
            vectors.extend(self.bert.embed(&tokens).map_err(failed)?);
        }
        Ok(vectors)
    }

    fn tokens(&self, text: &str) -> Result<Vec<u32>, Error> {
        let end = text.char_indices().nth(MAX_CHARACTERS).map_or(text.len(), |(at, _)| at);
        Ok(self.tokenizer.encode_fast(&text[..end], true).map_err(failed)?.get_ids().to_vec())
    }
}

fn load_tokenizer(path: &Path) -> tokenizers::Result<Tokenizer> {
    let mut tokenizer = Tokenizer::from_file(path)?;
    let truncation = TruncationParams { max_length: MAX_TOKENS, ..TruncationParams::default() };
    tokenizer.with_padding(None).with_truncation(Some(truncation))?;
    Ok(tokenizer)
}

fn failed(error: impl Display) -> Error {
    Error::Embedding(error.to_string())
}

fn damaged(path: &Path, error: impl Display) -> Error {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    failed(format!("{} is damaged ({error}); delete it to download it again", path.display()))
}
