//! What all HTTP providers share.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use polya_base::Budget;
use polya_llm::{Settings, open_with};
use serde_json::json;

use crate::openai::{after, completion};
use crate::server::{Act, Server, ok, respond};
use crate::{KEY, ask, ask_once, assert_fails, cancellable, request, settings};

#[test]
fn passing_faults_are_retried() {
    let dropped =
        ["", "HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n{"].map(|it| Act::Send(it.into()));
    for fault in [408, 409, 429, 500, 503].map(|it| respond(it, &[], "")).into_iter().chain(dropped)
    {
        let server = Server::start([fault, completion("Hi", "stop")]);
        assert_eq!(ask_once("openai:m", &settings(&server.url)).unwrap().text, "Hi");
    }
}

#[test]
fn retries_are_bounded() {
    let server = Server::start(vec![respond(503, &[], "busy"); 9]);
    assert_fails!(ask_once("openai:m", &settings(&server.url)), Transport, "503 (busy)");
    assert_eq!(server.seen().len(), 4);
    let distant = respond(429, &["retry-after: 3600"], "");
    assert_fails!(after("openai:m", distant), Transport, "in 3,600 seconds");
}

#[test]
fn the_pause_that_a_server_asks_for_is_kept_until_the_budget_ends() {
    let pause = respond(429, &["retry-after: 100"], "");
    let server = Server::start([pause.clone(), pause]);
    let mut model = open_with("openai:m", &settings(&server.url)).unwrap();
    let (budget, flag) = cancellable();
    let budget = budget.with_progress(move |_| flag.store(true, Ordering::Relaxed));
    assert_fails!(model.ask(&request("n", "p"), &budget), Limit, "interrupted");
    assert_eq!(server.seen().len(), 1);
    let budget = Budget::default().with_time(Duration::from_millis(100));
    assert_fails!(model.ask(&request("n", "p"), &budget), Limit, "time limit");
}

#[test]
fn cancelling_ends_a_blocked_request_and_hangs_up() {
    for sent in ["", "HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n{"] {
        let (budget, flag) = cancellable();
        let server = Server::start([Act::Stall(sent.into(), flag), completion("Hi", "stop")]);
        let mut model = open_with("openai:m", &settings(&server.url)).unwrap();
        assert_fails!(model.ask(&request("n", "p"), &budget), Limit, "interrupted");
        // The server takes the next connection only when the first is closed.
        assert_eq!(ask(&mut *model, "n", "p").unwrap().text, "Hi");
    }
}

#[test]
fn a_silent_server_times_out() {
    let server = Server::start([Act::Stall(String::new(), Arc::default())]);
    let settings = Settings { timeout: Duration::from_millis(200), ..settings(&server.url) };
    assert_fails!(ask_once("openai:m", &settings), Transport, "POLYA_MODEL_TIMEOUT");
}

#[test]
fn rubbish_and_floods_are_refused() {
    for spec in ["openai:m", "anthropic:m", "ollama:m"] {
        for body in ["<html>\x1b[0m", "", "[]", "{}", "null", r#"{"choices":[],"content":1}"#] {
            assert_fails!(after(spec, ok(body)), Protocol, "did not answer as a chat API does");
        }
    }
    assert_fails!(after("openai:m", ok(" ".repeat(17 << 20))), Protocol, "more than 16 MiB");
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::start([]);
    let location = format!("location: {}/", elsewhere.url);
    for status in [302, 307] {
        let redirect = respond(status, &[&location], "");
        assert_fails!(after("anthropic:m", redirect), Configuration, "ANTHROPIC_BASE_URL");
    }
    assert!(elsewhere.seen().is_empty());
}

#[test]
fn an_echoed_key_is_masked() {
    let escaped = json!({"echo": KEY}).to_string().replace('/', r"\/");
    assert_fails!(after("openai:m", respond(400, &[], KEY)), Protocol, "[key]");
    assert_fails!(after("openai:m", respond(400, &[], &escaped)), Protocol, "[key]");
    assert_fails!(after("openai:m", ok(&escaped)), Protocol, "[key]");
    assert_fails!(after("openai:m", respond(401, &[], "***0123456789")), Configuration, "401");
    assert_eq!(after("openai:m", completion(KEY, "stop")).unwrap().text, "[key]");
}
