//! An agent, or a project, is run for a few cycles with no files but its own.
#![no_main]

use polya_agentspeak::{Host, Settings, run};
use polya_fuzz::{budget, show};

struct OneFile<'a>(&'a str, &'a str);

impl Host for OneFile<'_> {
    fn read(&mut self, path: &str) -> Result<Option<String>, String> {
        Ok(Some(if path == self.0 { self.1 } else { "!go. +!go <- .print(1)." }.into()))
    }

    fn print(&mut self, _: &str, _: &str) -> Result<(), String> {
        Ok(())
    }

    fn warn(&mut self, _: &str, _: &str) {}
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = polya_base::decode(bytes) else { return };
    let path = if text.contains("MAS ") { "input.mas2j" } else { "input.asl" };
    let settings = Settings { seed: 1, trace: true, cycles: Some(300) };
    let outcome = run(path, &mut OneFile(path, &text), &settings, &budget());
    show(&outcome.sources, &outcome.diagnostics);
});
