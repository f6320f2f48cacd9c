//! A transcript is opened, and the analyst reads its replies.
#![no_main]

use polya_analyst::{Allowance, Analyst, Wishes};
use polya_library::Library;
use polya_llm::{Settings, open_with};

const PROBLEM: &str = "There are 3 jugs of 4 litres. Fill one. It takes 2 minutes.";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let spec = format!("replay:{}", file.path().display());
    let Ok(mut model) = open_with(&spec, &Settings::default()) else { return };
    let (library, budget) = (Library::built_in(), polya_fuzz::budget());
    let allowance = Allowance { calls: 30, tokens: 1 << 20 };
    let mut analyst = Analyst::new(&mut *model, &library, allowance, &budget);
    // Unusable replies are expected; only a panic or a hang is a fault.
    let _ = match bytes.windows(14).any(|part| part == b"\"characterise\"") {
        true => analyst.fixed(PROBLEM),
        false => analyst.graph(PROBLEM, Wishes::default()),
    };
});
