//! The reader on whole texts, all of them model-written.
//!
//! `known.jsonl` holds problems with the reading that each must get. `traps.jsonl` holds problems
//! that no library space states. `twists.txt` holds, by family, sentences that change the rules.

use polya_library::Library;
use polya_reader::{Error, Reader, Reading};
use serde_json::Value;

fn records(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn field<'a>(record: &'a Value, name: &str) -> &'a str {
    record[name].as_str().unwrap()
}

fn problem(reading: &Reading) -> String {
    let body = reading.source.lines().filter_map(|line| line.strip_prefix("  "));
    body.collect::<Vec<_>>().join("; ")
}

fn assert_declined(text: &str, reader: &Reader) {
    let result = reader.read(text, None);
    assert!(matches!(result, Err(Error::Declined { .. })), "{text}\n{result:?}");
}

#[test]
fn known_problems_are_read() {
    let reader = Reader::new(&Library::built_in()).unwrap();
    for record in records(include_str!("data/known.jsonl")) {
        let text = field(&record, "text");
        let reading = reader.read(text, None).unwrap_or_else(|error| panic!("{text}\n{error}"));
        assert_eq!(reading.family, field(&record, "family"), "{text}");
        assert_eq!(problem(&reading), field(&record, "problem"), "{text}");
    }
}

#[test]
fn traps_and_novel_problems_are_declined() {
    let reader = Reader::new(&Library::built_in()).unwrap();
    for record in records(include_str!("data/traps.jsonl")) {
        assert_declined(field(&record, "text"), &reader);
    }
}

#[test]
fn a_twist_is_noticed_first_last_and_in_brackets() {
    let reader = Reader::new(&Library::built_in()).unwrap();
    let known = records(include_str!("data/known.jsonl"));
    let mut text = "";
    for line in include_str!("data/twists.txt").lines() {
        if let Some(family) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let example = known.iter().find(|record| record["family"] == family);
            text = field(example.unwrap(), "text");
            continue;
        }
        assert_declined(&format!("{line} {text}"), &reader);
        assert_declined(&format!("{text} {line}"), &reader);
        let (first, rest) = text.split_once(". ").unwrap();
        let aside = line[..1].to_lowercase() + line[1..].trim_end_matches('.');
        assert_declined(&format!("{first} ({aside}). {rest}"), &reader);
    }
}
