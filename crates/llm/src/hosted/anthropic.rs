//! `anthropic:NAME`: the Messages API.

use std::time::Duration;

use serde_json::{Value, json};

use super::fault::Fault;
use super::post::{self, Target};
use super::{Outcome, Protocol, events, text_of};
use crate::{Error, Reply, Request, Settings, net};

/// Under this version a request with `temperature`, `top_p` or `top_k` is rejected.
const VERSION: &str = "2026-10-21";
const MAX_TOKENS: u32 = 16_384;
/// The API wants anything that may take longer to be streamed.
const LONGEST_UNSTREAMED: Duration = Duration::from_secs(600);

pub struct Anthropic {
    target: Target,
    model: String,
    max_tokens: u32,
    stream: bool,
}

impl Anthropic {
    pub fn new(model: &str, settings: &Settings) -> Result<Self, Error> {
        let (url_variable, key_variable) = ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY");
        let base = settings.anthropic.base_url.as_deref().unwrap_or("https://api.anthropic.com");
        let url = net::join(base, "v1/messages", url_variable)?;
        let key = post::key(&settings.anthropic, key_variable)?;
        let mut headers = vec![("anthropic-version", VERSION.to_owned())];
        headers.extend(key.map(|key| ("x-api-key", key.to_owned())));
        let max_tokens = settings.max_tokens.unwrap_or(MAX_TOKENS);
        Ok(Self {
            target: Target { url, headers, url_variable, key_variable },
            model: model.to_owned(),
            max_tokens,
            stream: settings.timeout > LONGEST_UNSTREAMED || max_tokens > MAX_TOKENS,
        })
    }
}

impl Protocol for Anthropic {
    fn target(&self) -> &Target {
        &self.target
    }

    fn body(&mut self, request: &Request) -> Value {
        let mut body = json!({
            "model": self.model,
            "max_tokens": self.max_tokens,
            "messages": [{"role": "user", "content": request.prompt}],
        });
        if !request.system.is_empty() {
            body["system"] = request.system.as_str().into();
        }
        if self.stream {
            body["stream"] = true.into();
        }
        body
    }

    fn parse(&self, body: &str) -> Option<Value> {
        serde_json::from_str(body).ok().or_else(|| events::message(body))
    }

    fn read(&self, answer: &Value) -> Option<Outcome> {
        let text = text_of(answer["content"].as_array()?);
        Some(match answer["stop_reason"].as_str() {
            Some("max_tokens") => Outcome::Truncated,
            Some("model_context_window_exceeded") => Outcome::Overflowed,
            Some("refusal") => Outcome::Refused("it stopped with `refusal`".into()),
            Some(reason @ ("schema_enforcement_failed" | "pause_turn" | "tool_use")) => {
                Outcome::Abandoned(reason.into())
            }
            // The API asks clients to tolerate reasons that are added later.
            _ => Outcome::Complete(Reply {
                text,
                input_tokens: answer["usage"]["input_tokens"].as_u64(),
                output_tokens: answer["usage"]["output_tokens"].as_u64(),
            }),
        })
    }

    /// A rate limit says when to return; a spending cap does not.
    fn is_quota(&self, fault: &Fault) -> bool {
        fault.is_quota() || fault.status == 429 && fault.retry_after.is_none()
    }
}
