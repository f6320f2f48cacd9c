use polya_llm::{Reply, open_with};
use serde_json::json;

use crate::openai::after;
use crate::server::{Act, Server, ok, respond};
use crate::{ask, assert_fails, settings};

fn chat(reason: &str) -> Act {
    ok(json!({
        "message": {"role": "assistant", "content": "Hi"},
        "done": true,
        "done_reason": reason,
        "prompt_eval_count": 7,
        "eval_count": 2,
    }))
}

fn contexts(server: &Server) -> Vec<u64> {
    server.seen().iter().map(|seen| seen.body["options"]["num_ctx"].as_u64().unwrap()).collect()
}

#[test]
fn the_native_api_is_told_to_drop_nothing() {
    let server = Server::start([chat("stop")]);
    let host = server.url.strip_prefix("http://").unwrap();
    let reply = crate::ask_once("ollama:m:8b", &settings(host)).unwrap();
    assert_eq!(reply, Reply { text: "Hi".into(), input_tokens: Some(7), output_tokens: Some(2) });
    let seen = &server.seen()[0];
    assert_eq!(seen.line, "POST /api/chat");
    assert_eq!(seen.body["model"], "m:8b");
    for field in ["stream", "truncate", "shift"] {
        assert_eq!(seen.body[field], false, "{field}");
    }
    assert_fails!(after("ollama:m", chat("length")), Truncated, "token limit");
}

#[test]
fn the_context_grows_with_the_prompt_and_never_shrinks() {
    let server = Server::start(vec![chat("stop"); 3]);
    let mut model = open_with("ollama:m", &settings(&server.url)).unwrap();
    for words in [1, 12_000, 1] {
        ask(&mut *model, "n", &"word ".repeat(words)).unwrap();
    }
    assert_eq!(contexts(&server), [16_384, 32_768, 32_768]);
}

#[test]
fn an_overflow_gets_one_larger_context() {
    let error = json!({"error": "the input length exceeds the context length"});
    let server = Server::start(vec![respond(400, &[], error); 2]);
    let mut model = open_with("ollama:m", &settings(&server.url)).unwrap();
    assert_fails!(ask(&mut *model, "n", &"7".repeat(20_000)), ContextOverflow, "input length");
    assert_eq!(contexts(&server), [16_384, 32_768]);
}
