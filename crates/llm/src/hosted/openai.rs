//! `openai:NAME`: chat completions, from OpenAI or any compatible server.

use serde_json::{Value, json};

use super::fault::Fault;
use super::post::{self, Target};
use super::{Outcome, Protocol, messages, text_of};
use crate::{Error, Reply, Request, Settings, net};

pub struct OpenAi {
    target: Target,
    model: String,
    /// Left out unless the user sets it: some servers reject a limit beyond their context.
    max_tokens: Option<u32>,
    /// The name to give the limit, and the one to try if the server rejects that.
    limit_field: &'static str,
    spare_field: Option<&'static str>,
}

impl OpenAi {
    pub fn new(model: &str, settings: &Settings) -> Result<Self, Error> {
        let (url_variable, key_variable) = ("OPENAI_BASE_URL", "OPENAI_API_KEY");
        let base = settings.openai.base_url.as_deref().unwrap_or("https://api.openai.com/v1");
        let url = net::join(base, "chat/completions", url_variable)?;
        let key = post::key(&settings.openai, key_variable)?;
        let headers = Vec::from_iter(key.map(|key| ("authorization", format!("Bearer {key}"))));
        // OpenAI's reasoning models reject the old name; other servers may ignore the new one.
        let (limit_field, spare_field) = match url.host() {
            Some("api.openai.com") => ("max_completion_tokens", None),
            _ => ("max_tokens", Some("max_completion_tokens")),
        };
        let target = Target { url, headers, url_variable, key_variable };
        let max_tokens = settings.max_tokens;
        Ok(Self { target, model: model.to_owned(), max_tokens, limit_field, spare_field })
    }
}

impl Protocol for OpenAi {
    fn target(&self) -> &Target {
        &self.target
    }

    // No temperature: recent models reject any but their default.
    fn body(&mut self, request: &Request) -> Value {
        let mut body = json!({"model": self.model, "messages": messages(request)});
        if let Some(limit) = self.max_tokens {
            body[self.limit_field] = limit.into();
        }
        body
    }

    fn read(&self, answer: &Value) -> Option<Outcome> {
        let choice = answer["choices"].get(0)?;
        let message = choice.get("message")?;
        if let Some(refusal) = message["refusal"].as_str().filter(|text| !text.is_empty()) {
            return Some(Outcome::Refused(refusal.to_owned()));
        }
        Some(match choice["finish_reason"].as_str() {
            Some("length") => Outcome::Truncated,
            Some("content_filter") => Outcome::Refused("a content filter stopped it".into()),
            Some(reason @ ("error" | "abort" | "tool_calls")) => Outcome::Abandoned(reason.into()),
            _ => Outcome::Complete(Reply {
                text: match &message["content"] {
                    Value::Array(blocks) => text_of(blocks),
                    content => content.as_str().unwrap_or_default().to_owned(),
                },
                input_tokens: answer["usage"]["prompt_tokens"].as_u64(),
                output_tokens: answer["usage"]["completion_tokens"].as_u64(),
            }),
        })
    }

    fn adapt(&mut self, fault: &Fault) -> bool {
        let rejected = self.max_tokens.is_some()
            && matches!(fault.status, 400 | 422)
            && fault.mentions(&[self.limit_field])
            && !fault.is_overflow();
        let Some(spare) = self.spare_field.take_if(|_| rejected) else { return false };
        self.limit_field = spare;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Secret;

    #[test]
    fn openai_itself_gets_the_new_name_of_the_token_limit() {
        let mut settings = Settings { max_tokens: Some(9), ..Settings::default() };
        settings.openai.key = Some(Secret::new("k"));
        let request = Request { node: "n".into(), system: String::new(), prompt: "p".into() };
        let body = OpenAi::new("m", &settings).unwrap().body(&request);
        let user = json!({"role": "user", "content": "p"});
        assert_eq!(body, json!({"model": "m", "messages": [user], "max_completion_tokens": 9}));
    }
}
