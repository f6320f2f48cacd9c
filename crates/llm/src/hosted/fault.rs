//! What a server's error response means.

use std::time::Duration;

use serde_json::Value;

use super::Failure;
use super::post::{Response, Target};
use crate::secret::Redactor;
use crate::{Error, net};

/// Servers agree on no code for a prompt that is too long, and some give none.
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size",
    "context length",
    "context size",
    "context window",
    "prompt is too long",
    "request_too_large",
];
const QUOTA: &[&str] = &["insufficient_quota", "billing_error", "credit balance"];
const REFUSAL: &[&str] = &["content_filter", "content_policy_violation"];
const BUSY: &[&str] = &["overloaded_error", "api_error", "server_error", "rate_limit"];

/// An error as the server sent it, so it may echo a key.
pub struct Fault {
    pub status: u16,
    pub retry_after: Option<Duration>,
    message: String,
    /// The type, code and message together, in lower case.
    words: String,
}

impl Fault {
    /// The fault in a response. Streams and gateways report some under status 200.
    pub fn find(response: &Response, answer: Option<&Value>) -> Option<Fault> {
        let Response { status, retry_after, .. } = *response;
        let error = answer.and_then(|answer| answer.get("error")).filter(|error| !error.is_null());
        if error.is_none() && (200..300).contains(&status) {
            return None;
        }
        let (words, message) = match error.or(answer) {
            Some(error) => {
                let whole = error.to_string();
                let message = error["message"].as_str().or(error.as_str()).unwrap_or(&whole);
                (whole.to_lowercase(), message.to_owned())
            }
            None => (response.body.to_lowercase(), response.body.clone()),
        };
        Some(Fault { status, retry_after, message, words })
    }

    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.words.contains(phrase))
    }

    pub fn is_quota(&self) -> bool {
        self.status == 402 || self.mentions(QUOTA)
    }

    pub fn is_overflow(&self) -> bool {
        self.status == 413 || self.status != 429 && self.mentions(OVERFLOW)
    }

    pub(super) fn judge(&self, quota: bool, target: &Target, redactor: &Redactor) -> Failure {
        let Target { url_variable, key_variable, .. } = target;
        let message = redactor.excerpt(&self.message);
        let answered = format!("{} answered {}", net::server(&target.url), self.status);
        let said =
            if message.is_empty() { answered.clone() } else { format!("{answered} ({message})") };
        let busy = || {
            let when = self.retry_after.map_or("later".into(), |pause| {
                format!("in {}", polya_base::count(pause.as_secs().max(1), "second"))
            });
            let error = Error::Transport(format!("{said}; try again {when}"));
            Failure::Passing(error, self.retry_after)
        };
        Failure::Final(match self.status {
            // Such a message tends to quote a part of the key, which no mask would match.
            401 => Error::Configuration(format!("{answered}, unauthorized; check {key_variable}")),
            300..=399 => Error::Configuration(format!(
                "{answered}, a redirect, which is never followed; set {url_variable} to the final \
                 address"
            )),
            _ if quota => Error::Quota(message),
            _ if self.is_overflow() => Error::ContextOverflow(message),
            408 | 409 | 429 | 500.. => return busy(),
            200 if self.mentions(BUSY) => return busy(),
            _ if self.mentions(REFUSAL) => Error::Refused(message),
            403 => Error::Configuration(format!("{said}; check what {key_variable} allows")),
            404 | 405 => {
                Error::Configuration(format!("{said}; check the model's name and {url_variable}"))
            }
            _ => Error::Protocol(said),
        })
    }
}
