use std::time::Duration;

use polya_llm::{Reply, Settings};
use serde_json::{Value, json};

use crate::openai::after;
use crate::server::{Act, Server, ok, respond};
use crate::{KEY, ask_once, assert_fails, settings};

fn message(stop_reason: &str) -> Act {
    ok(json!({
        "content": [
            {"type": "thinking", "thinking": "Hm"},
            {"type": "text", "text": "H"},
            {"type": "unheard_of", "text": "?"},
            {"type": "text", "text": "i"},
        ],
        "stop_reason": stop_reason,
        "usage": {"input_tokens": 7, "output_tokens": 2},
    }))
}

fn hi() -> Reply {
    Reply { text: "Hi".into(), input_tokens: Some(7), output_tokens: Some(2) }
}

#[test]
fn a_request_and_its_reply() {
    let server = Server::start([message("end_turn")]);
    assert_eq!(ask_once("anthropic:m", &settings(&server.url)).unwrap(), hi());
    let seen = &server.seen()[0];
    assert_eq!(seen.line, "POST /v1/messages");
    assert_eq!(seen.headers["x-api-key"], KEY);
    assert_eq!(seen.headers["anthropic-version"], "2026-10-21");
    let messages = json!([{"role": "user", "content": "Hello"}]);
    let body =
        json!({"model": "m", "max_tokens": 16384, "system": "Be brief.", "messages": messages});
    assert_eq!(seen.body, body);
}

#[test]
fn stop_reasons() {
    let after = |reason| after("anthropic:m", message(reason));
    assert_fails!(after("max_tokens"), Truncated, "token limit");
    assert_fails!(after("refusal"), Refused, "refused");
    assert_fails!(after("model_context_window_exceeded"), ContextOverflow, "context");
    assert_fails!(after("schema_enforcement_failed"), Protocol, "unfinished");
    assert_eq!(after("unheard_of").unwrap(), hi());
}

#[test]
fn overload_and_rate_limits_are_retried_but_not_a_spending_cap() {
    let limited = respond(429, &["retry-after: 0"], "");
    let server = Server::start([respond(529, &[], ""), limited, message("end_turn")]);
    assert_eq!(ask_once("anthropic:m", &settings(&server.url)).unwrap(), hi());
    assert_fails!(after("anthropic:m", respond(429, &[], "capped")), Quota, "capped");
}

#[test]
fn a_long_request_is_streamed_and_a_broken_stream_retried() {
    let stream = |events: &[Value]| {
        let event = |event: &Value| format!("event: {}\ndata: {event}\n\n", event["type"]);
        ok(events.iter().map(event).collect::<String>())
    };
    let text = |text| json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}});
    let events = [
        json!({"type": "message_start", "message": {"usage": {"input_tokens": 7}}}),
        text("H"),
        json!({"type": "ping"}),
        text("i"),
        json!({"type": "message_delta", "delta": {}, "usage": {"output_tokens": 2}}),
        json!({"type": "message_stop"}),
    ];
    let overloaded = json!({"type": "error", "error": {"type": "overloaded_error"}});
    let server = Server::start([stream(&events[..2]), stream(&[overloaded]), stream(&events)]);
    let settings = Settings { timeout: Duration::from_secs(601), ..settings(&server.url) };
    assert_eq!(ask_once("anthropic:m", &settings).unwrap(), hi());
    assert_eq!(server.seen()[2].body["stream"], true);
}
