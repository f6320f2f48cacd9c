//! Anthropic's server-sent events, folded into what an unstreamed request would have returned.

use serde_json::{Value, json};

/// The message or error in a whole stream, or `None` if `stream` is no such thing.
pub fn message(stream: &str) -> Option<Value> {
    let events = stream.lines().filter_map(|line| line.strip_prefix("data:"));
    let mut text = String::new();
    let [mut input, mut output, mut stop_reason] = [Value::Null, Value::Null, Value::Null];
    let mut started = false;
    for event in events.map_while(|data| serde_json::from_str::<Value>(data).ok()) {
        match event["type"].as_str() {
            Some("message_start") => {
                started = true;
                input = event["message"]["usage"]["input_tokens"].clone();
            }
            Some("content_block_start") if event["content_block"]["type"] == "text" => {
                text += event["content_block"]["text"].as_str().unwrap_or_default();
            }
            Some("content_block_delta") if event["delta"]["type"] == "text_delta" => {
                text += event["delta"]["text"].as_str()?;
            }
            Some("message_delta") => {
                stop_reason = event["delta"]["stop_reason"].clone();
                output = event["usage"]["output_tokens"].clone();
            }
            Some("message_stop") => {
                return Some(json!({
                    "content": [{"type": "text", "text": text}],
                    "stop_reason": stop_reason,
                    "usage": {"input_tokens": input, "output_tokens": output},
                }));
            }
            Some("error") => return Some(event),
            _ => {}
        }
    }
    started.then(|| json!({"error": {"type": "api_error", "message": "the stream broke off"}}))
}
