use polya_llm::{FORMS, Secret, Settings, open_with};

use crate::server::Server;
use crate::{assert_fails, settings};

#[test]
fn a_bad_spec_lists_the_forms() {
    for spec in ["", "gpt-5", "openai", "openai: ", "llama3:8b", ":m"] {
        assert_fails!(open_with(spec, &Settings::default()), Configuration, FORMS);
    }
}

#[test]
fn opening_sends_nothing() {
    let server = Server::start([]);
    for spec in ["openai:m", "anthropic:m", "ollama:m"] {
        open_with(spec, &settings(&server.url)).unwrap();
    }
    assert!(server.seen().is_empty());
}

#[test]
fn a_bad_setting_is_named() {
    let mut bad = Settings::default();
    assert_fails!(open_with("openai:m", &bad), Configuration, "OPENAI_API_KEY is not set");
    assert_fails!(open_with("anthropic:m", &bad), Configuration, "ANTHROPIC_API_KEY is not set");
    bad.openai.key = Some(Secret::new("sk-\n0123456789"));
    assert_fails!(open_with("openai:m", &bad), Configuration, "copy the key again");
    assert_fails!(open_with("openai:m", &settings("no url")), Configuration, "OPENAI_BASE_URL");
}
