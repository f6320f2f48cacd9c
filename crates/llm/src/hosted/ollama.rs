//! `ollama:NAME`: the native chat API. The OpenAI-compatible one cannot size the context, and
//! silently drops whatever does not fit.

use serde_json::{Value, json};

use super::fault::Fault;
use super::post::Target;
use super::{Outcome, Protocol, messages};
use crate::{Error, Reply, Request, Settings, net};

const MAX_TOKENS: u32 = 8192;
/// Ollama reloads the model whenever the context size changes, so it grows in big steps.
const CONTEXT_STEP: u64 = 8192;
/// English averages about four bytes a token, and program text about three.
const BYTES_PER_TOKEN: u64 = 3;

pub struct Ollama {
    target: Target,
    model: String,
    max_tokens: u32,
    /// Never shrinks.
    context: u64,
    /// Set once the estimate has proved too low. No token is shorter than a byte.
    token_per_byte: bool,
}

impl Ollama {
    pub fn new(model: &str, settings: &Settings) -> Result<Self, Error> {
        let variable = "OLLAMA_HOST";
        let base = base_url(settings.ollama.base_url.as_deref().unwrap_or_default());
        let url = net::join(&base, "api/chat", variable)?;
        Ok(Self {
            target: Target { url, headers: vec![], url_variable: variable, key_variable: variable },
            model: model.to_owned(),
            max_tokens: settings.max_tokens.unwrap_or(MAX_TOKENS),
            context: 0,
            token_per_byte: false,
        })
    }
}

/// The server reads the same variable as the address to listen on, so any part may be missing.
fn base_url(host: &str) -> String {
    let (scheme, rest, usual_port) = match host.split_once("://") {
        Some((scheme, rest)) => (scheme, rest, ""),
        None => ("http", host, ":11434"),
    };
    let (address, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (name, port) = match address.rfind(':') {
        Some(colon) if !address.ends_with(']') => address.split_at(colon),
        _ => (address, usual_port),
    };
    let name = match name {
        "" | "0.0.0.0" => "127.0.0.1",
        "[::]" => "[::1]",
        name => name,
    };
    format!("{scheme}://{name}{port}{path}")
}

impl Protocol for Ollama {
    fn target(&self) -> &Target {
        &self.target
    }

    fn body(&mut self, request: &Request) -> Value {
        let bytes = (request.system.len() + request.prompt.len()) as u64;
        let prompt = if self.token_per_byte { bytes } else { bytes / BYTES_PER_TOKEN };
        let needed = prompt + u64::from(self.max_tokens);
        self.context = self.context.max(needed.next_multiple_of(CONTEXT_STEP));
        json!({
            "model": self.model,
            "messages": messages(request),
            "stream": false,
            "truncate": false,
            "shift": false,
            "options": {"num_ctx": self.context, "num_predict": self.max_tokens},
        })
    }

    fn read(&self, answer: &Value) -> Option<Outcome> {
        let text = answer["message"]["content"].as_str()?.to_owned();
        Some(match answer["done_reason"].as_str() {
            Some("length") => Outcome::Truncated,
            _ if answer["done"] == false => Outcome::Abandoned("Ollama stopped early".into()),
            _ => Outcome::Complete(Reply {
                text,
                input_tokens: answer["prompt_eval_count"].as_u64(),
                output_tokens: answer["eval_count"].as_u64(),
            }),
        })
    }

    fn adapt(&mut self, fault: &Fault) -> bool {
        fault.is_overflow() && !std::mem::replace(&mut self.token_per_byte, true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_parts_of_the_host_are_filled_in() {
        for (host, url) in [
            ("", "http://127.0.0.1:11434"),
            ("0.0.0.0", "http://127.0.0.1:11434"),
            (":99", "http://127.0.0.1:99"),
            ("[::]", "http://[::1]:11434"),
            ("box/llm", "http://box:11434/llm"),
            ("https://example.org", "https://example.org"),
            ("http://[::1]:99/", "http://[::1]:99/"),
        ] {
            assert_eq!(base_url(host), url);
        }
    }
}
