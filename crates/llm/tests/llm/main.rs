//! Every provider, against servers, programs and files that the tests set up themselves.

mod anthropic;
#[cfg(unix)]
mod command;
#[cfg(feature = "embeddings")]
mod hub;
mod llama_server;
mod manual;
#[cfg(feature = "embeddings")]
mod minilm;
mod ollama;
mod openai;
mod server;
mod spec;
mod transcript;
mod transport;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use polya_base::Budget;
use polya_llm::{Endpoint, Error, LanguageModel, Reply, Request, Secret, Settings, open_with};

const KEY: &str = "sk-test/0123456789";

/// Points every provider at `url`, so that no test can reach a default address.
fn settings(url: &str) -> Settings {
    let endpoint = Endpoint { base_url: Some(url.to_owned()), key: Some(Secret::new(KEY)) };
    Settings {
        openai: endpoint.clone(),
        anthropic: endpoint.clone(),
        ollama: endpoint,
        timeout: Duration::from_secs(60),
        backoff: Duration::ZERO,
        ..Settings::default()
    }
}

fn request(node: &str, prompt: &str) -> Request {
    Request { node: node.into(), system: "Be brief.".into(), prompt: prompt.into() }
}

fn ask(model: &mut dyn LanguageModel, node: &str, prompt: &str) -> Result<Reply, Error> {
    model.ask(&request(node, prompt), &Budget::default())
}

fn ask_once(spec: &str, settings: &Settings) -> Result<Reply, Error> {
    ask(&mut *open_with(spec, settings)?, "operators", "Hello")
}

fn cancellable() -> (Budget, Arc<AtomicBool>) {
    let flag = Arc::new(AtomicBool::new(false));
    (Budget::default().with_cancel(flag.clone()), flag)
}

/// Asserts that a result is an error of some variant whose message has some words.
macro_rules! assert_fails {
    ($result:expr, $variant:ident, $words:expr) => {{
        let error = $result.err().expect("an error");
        let fits = matches!(error, polya_llm::Error::$variant { .. });
        assert!(fits && error.to_string().contains($words), "{error:?}: {error}");
        assert!(!format!("{error} {error:?}").contains("0123456789"), "a key in {error:?}");
    }};
}
use assert_fails;
