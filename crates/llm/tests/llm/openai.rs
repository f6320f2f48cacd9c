use polya_llm::{Error, Reply, Settings};
use serde_json::json;

use crate::server::{Act, Server, ok, respond};
use crate::{KEY, ask_once, assert_fails, settings};

pub fn completion(text: &str, finish: &str) -> Act {
    ok(json!({
        "choices": [{"message": {"content": text, "refusal": null}, "finish_reason": finish}],
        "usage": {"prompt_tokens": 7, "completion_tokens": 2},
    }))
}

/// The result when the server answers `act`, which must not be retried.
pub fn after(spec: &str, act: Act) -> Result<Reply, Error> {
    let server = Server::start([act]);
    let result = ask_once(spec, &settings(&server.url));
    assert_eq!(server.seen().len(), 1);
    result
}

#[test]
fn a_request_and_its_reply() {
    let server = Server::start([completion("Hi", "stop")]);
    let reply = ask_once("openai:org/m:7b", &settings(&format!("{}/v1/", server.url))).unwrap();
    assert_eq!(reply, Reply { text: "Hi".into(), input_tokens: Some(7), output_tokens: Some(2) });
    let seen = &server.seen()[0];
    assert_eq!(seen.line, "POST /v1/chat/completions");
    assert_eq!(seen.headers["authorization"], format!("Bearer {KEY}"));
    let messages =
        json!([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]);
    assert_eq!(seen.body, json!({"model": "org/m:7b", "messages": messages}));
}

#[test]
fn another_server_needs_no_key() {
    let server = Server::start([completion("<think>Bye?</think>\nHi", "stop")]);
    let mut settings = settings(&server.url);
    settings.openai.key = None;
    assert_eq!(ask_once("openai:m", &settings).unwrap().text, "Hi");
    assert!(!server.seen()[0].headers.contains_key("authorization"));
}

#[test]
fn a_rejected_token_limit_is_renamed_once() {
    let message = "'max_tokens' is not supported; use 'max_completion_tokens'";
    let rejection = respond(400, &[], json!({"error": {"message": message}}));
    let server = Server::start([rejection.clone(), rejection]);
    let settings = Settings { max_tokens: Some(9), ..settings(&server.url) };
    assert_fails!(ask_once("openai:m", &settings), Protocol, "is not supported");
    let [first, second] = &server.seen()[..] else { panic!("not two requests") };
    assert_eq!(first.body["max_tokens"], 9);
    assert_eq!(second.body["max_completion_tokens"], 9);
    assert_eq!(second.body.get("max_tokens"), None);
}

#[test]
fn an_incomplete_answer_is_never_a_reply() {
    let after = |act| after("openai:m", act);
    assert_fails!(after(completion("Half", "length")), Truncated, "POLYA_MODEL_MAX_TOKENS");
    assert_fails!(after(completion("Half", "content_filter")), Refused, "filter");
    assert_fails!(after(completion(" ", "stop")), Protocol, "empty");
    let refusal = json!({"choices": [{"message": {"content": null, "refusal": "I will not"}}]});
    assert_fails!(after(ok(refusal)), Refused, "I will not");
}

#[test]
fn lasting_faults_are_not_retried() {
    let after = |status, error| after("openai:m", respond(status, &[], json!({"error": error})));
    assert_fails!(after(429, json!({"code": "insufficient_quota"})), Quota, "billing");
    assert_fails!(after(400, json!({"code": "context_length_exceeded"})), ContextOverflow, "fit");
    let overflow = json!({"message": "Context size has been exceeded."});
    assert_fails!(after(500, overflow), ContextOverflow, "exceeded");
    assert_fails!(after(401, json!("no")), Configuration, "OPENAI_API_KEY");
    assert_fails!(after(404, json!("no model m")), Configuration, "no model m");
    assert_fails!(after(200, json!("upstream broke")), Protocol, "upstream broke");
}
