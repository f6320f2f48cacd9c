//! Models behind an HTTP API. Each [`Protocol`] says what to send and how to read the answer;
//! [`Hosted`] does the sending and the retrying for all of them.

mod anthropic;
mod events;
mod fault;
mod ollama;
mod openai;
mod post;
mod retry;

pub use anthropic::Anthropic;
pub use ollama::Ollama;
pub use openai::OpenAi;

use std::time::Duration;

use polya_base::{Budget, Progress};
use serde_json::{Value, json};

use crate::{Error, LanguageModel, Reply, Request, Settings, net, wait};
use fault::Fault;
use post::Target;

pub trait Protocol: Send {
    fn target(&self) -> &Target;

    fn body(&mut self, request: &Request) -> Value;

    /// The JSON that a response stands for.
    fn parse(&self, body: &str) -> Option<Value> {
        serde_json::from_str(body).ok()
    }

    /// `None` if `answer` does not have this protocol's shape.
    fn read(&self, answer: &Value) -> Option<Outcome>;

    /// Whether `fault` means that money has run out, so that retrying is useless.
    fn is_quota(&self, fault: &Fault) -> bool {
        fault.is_quota()
    }

    /// Changes later requests to avoid `fault`, if it can. It does so a bounded number of times.
    fn adapt(&mut self, _fault: &Fault) -> bool {
        false
    }
}

/// How a model's turn ended.
pub enum Outcome {
    Complete(Reply),
    Refused(String),
    /// At the token limit.
    Truncated,
    /// At the end of the context.
    Overflowed,
    /// For the reason given, which leaves the text unusable.
    Abandoned(String),
}

/// Why one attempt gave no reply.
enum Failure {
    Final(Error),
    /// Worth another attempt, after the pause that the server asked for, if it did.
    Passing(Error, Option<Duration>),
    /// The protocol has changed the request.
    Adapted,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Failure::Final(error)
    }
}

pub struct Hosted<P> {
    protocol: P,
    settings: Settings,
}

impl<P: Protocol> Hosted<P> {
    pub fn new(protocol: P, settings: &Settings) -> Self {
        Self { protocol, settings: settings.clone() }
    }

    fn attempt(&mut self, request: &Request, budget: &Budget) -> Result<Reply, Failure> {
        let body = self.protocol.body(request).to_string();
        let response = post::post(self.protocol.target(), body, &self.settings, budget)?;
        let answer = self.protocol.parse(&response.body);
        if let Some(fault) = Fault::find(&response, answer.as_ref()) {
            if self.protocol.adapt(&fault) {
                return Err(Failure::Adapted);
            }
            let quota = self.protocol.is_quota(&fault);
            return Err(fault.judge(quota, self.protocol.target(), &self.settings.redactor()));
        }
        let outcome = answer.as_ref().and_then(|answer| self.protocol.read(answer));
        // Printing the JSON afresh undoes any escapes that would hide a key from the mask.
        let sent = answer.map_or(response.body, |answer| answer.to_string());
        Ok(self.conclude(outcome, &sent)?)
    }

    fn conclude(&self, outcome: Option<Outcome>, sent: &str) -> Result<Reply, Error> {
        let redactor = self.settings.redactor();
        let target = self.protocol.target();
        Err(match outcome {
            Some(Outcome::Complete(reply)) => match without_thinking(&reply.text) {
                "" => Error::Protocol("the model's reply was empty; try another model".into()),
                text => return Ok(Reply { text: redactor.content(text), ..reply }),
            },
            Some(Outcome::Refused(reason)) => Error::Refused(redactor.excerpt(&reason)),
            Some(Outcome::Truncated) => Error::Truncated(
                "it reached its token limit; raise POLYA_MODEL_MAX_TOKENS, or a local server's \
                 context size"
                    .into(),
            ),
            Some(Outcome::Overflowed) => Error::ContextOverflow("no room for the reply".into()),
            Some(Outcome::Abandoned(reason)) => Error::Protocol(format!(
                "the model left its reply unfinished ({}); try again",
                redactor.excerpt(&reason)
            )),
            None => Error::Protocol(format!(
                "{} did not answer as a chat API does; check {}. It sent: {}",
                net::server(&target.url),
                target.url_variable,
                redactor.excerpt(sent)
            )),
        })
    }
}

impl<P: Protocol> LanguageModel for Hosted<P> {
    fn ask(&mut self, request: &Request, budget: &Budget) -> Result<Reply, Error> {
        let mut retries = 0;
        loop {
            budget.check()?;
            let pause = match self.attempt(request, budget) {
                Ok(reply) => return Ok(reply),
                Err(Failure::Adapted) => continue,
                Err(Failure::Final(error)) => return Err(error),
                Err(Failure::Passing(error, asked)) => {
                    retry::pause(retries, asked, &self.settings).ok_or(error)?
                }
            };
            retries += 1;
            budget.report(Progress {
                phase: "waiting to ask the model again",
                done: retries.into(),
                total: None,
                unit: "retries",
            });
            wait::sleep(pause, budget)?;
        }
    }

    fn redact(&self, text: &str) -> String {
        self.settings.redactor().content(text)
    }
}

/// The conversation as OpenAI and Ollama take it.
fn messages(request: &Request) -> Value {
    let system = json!({"role": "system", "content": request.system});
    let user = json!({"role": "user", "content": request.prompt});
    if request.system.is_empty() { json!([user]) } else { json!([system, user]) }
}

/// Some servers leave a model's reasoning before its answer, where a draft could pass for it.
fn without_thinking(text: &str) -> &str {
    let text = text.trim();
    let thought = text.strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"));
    thought.map_or(text, |(_, answer)| answer.trim())
}

/// The text of a list of content blocks, without reasoning or tool calls.
fn text_of(blocks: &[Value]) -> String {
    let texts = blocks.iter().filter(|block| block["type"] == "text");
    texts.filter_map(|block| block["text"].as_str()).collect()
}
