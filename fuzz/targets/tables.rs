//! The JSON that `polya assess` reads: tables, and possible-worlds models.
#![no_main]

use polya_assess::{Json, PossibleWorlds, read_table};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let refusal = Json::parse_all(text).and_then(|all| {
        all.iter().try_for_each(|json| match json.has("worlds") {
            true => PossibleWorlds::read(json).map(drop),
            false => read_table(json, &polya_fuzz::budget()).map(drop),
        })
    });
    if let Err(refusal) = refusal {
        assert!(text.get(refusal.span).is_some(), "the place is not in the text");
    }
});
