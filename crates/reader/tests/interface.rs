//! What a caller can rely on: messages, doubts, odd input, and a user's own family.

use std::cell::Cell;
use std::fs;

use polya_library::Library;
use polya_reader::{Error, Reading, read};

const JUGS: &str = "I have an empty 3-litre jug and an empty 7-litre jug. I can fill a jug, \
    empty a jug, or pour one into the other. I want exactly 5 litres in one jug. Fewest steps?";

fn built_in(text: &str) -> Result<Reading, Error> {
    read(text, &Library::built_in(), None)
}

fn with_family(reading: &str, text: &str) -> Result<Reading, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("stairs.space"), "space stairs {}").unwrap();
    fs::write(folder.path().join("stairs.reading"), reading).unwrap();
    read(text, &Library::built_in().with_folder(folder.path()).unwrap(), None)
}

/// The example of `docs/reader.md`.
const STAIRS: &str = r#"format 1
about Climb a staircase in the fewest strides.

STEP = stride | move
things stair staircase
acts climb
read {height n:NUM stair}
read {stride climb UPTO n:NUM [stair] at time}

problem
% set top = height|each('n')|the('the number of stairs')
% set most = stride|each('n')|the('the longest stride')
% need most > 0, "a stride climbs nothing"
problem puzzle: stairs {
height = {{ top }}
stride = {{ most }}
}
say There are {{ top }} stairs, and a stride climbs up to {{ most }}.
"#;
const CLIMB: &str = "My staircase has 11 stairs. I can climb at most 3 at a time. Fewest strides?";

#[test]
fn declining_names_the_sentence() {
    let twist = "The small jug can't be filled.";
    match built_in(&format!("{JUGS} {twist}")) {
        Err(Error::Declined { reason, sentence }) => {
            assert!(reason.contains("`jugs`"), "{reason}");
            assert_eq!(sentence.as_deref(), Some(twist));
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn story_and_assumed_rules_are_doubts() {
    assert!(built_in(JUGS).unwrap().doubts.is_empty());
    let doubts = built_in(&format!("My llama yodels. {JUGS}")).unwrap().doubts;
    assert!(doubts.len() == 1 && doubts[0].contains("My llama yodels."), "{doubts:?}");
    let silent = built_in("Measure exactly 5 litres with a 3-litre jug and a 7-litre jug.");
    assert!(silent.unwrap().doubts[0].contains("assumed the usual"));
}

#[test]
fn layout_does_not_change_the_reading() {
    let wrapped = "# Jugs\r\n\r\nI have an empty 3\u{2011}litre jug and an empty 7\u{a0}litre jug. \
        I can fill\r\na jug, empty a jug, or pour one into the other.\r\n\r\n\
        - I want **exactly** five litres in one jug.\r\n- What\u{2019}s the fewest steps?";
    assert_eq!(built_in(wrapped).unwrap().source, built_in(JUGS).unwrap().source);
}

#[test]
fn ambiguous_quantities_are_declined() {
    for amount in ["1,5 l", "1.500 ml", "5 pints", "-5 litres", "4 or 5 litres"] {
        assert!(built_in(&JUGS.replace("5 litres", amount)).is_err(), "{amount}");
    }
}

#[test]
fn meaning_is_asked_only_about_a_declined_text() {
    let calls = Cell::new(0);
    let embed = |texts: &[&str]| {
        calls.set(calls.get() + 1);
        let is_river = |text: &&str| text.contains("Ferry animals") || text.contains("yodels");
        Some(texts.iter().map(|text| vec![f32::from(is_river(text))]).collect())
    };
    let library = Library::built_in();
    read(JUGS, &library, Some(&embed)).unwrap();
    assert_eq!(calls.get(), 0);
    let text = "A jug, a bucket and a pail of water cross the river by boat. It yodels.";
    let reason = |embed| read(text, &library, embed).unwrap_err().to_string();
    assert!(reason(None).contains("`jugs`"));
    assert!(reason(Some(&embed)).contains("`river`"));
    assert_eq!(calls.get(), 1);
}

#[test]
fn odd_texts_are_declined() {
    let lists = ["1 ", "A, ", "a jug, ", "on ", "(", "é'", "A-B 1, ", "9".repeat(40).leak()];
    let long = lists.map(|piece| piece.repeat(7000 / piece.len()));
    let short = ["", "\n", "$", "1/0 l", "\0", "half", "a"].map(str::to_owned);
    for text in long.into_iter().chain(short).chain([JUGS.repeat(100)]) {
        assert!(matches!(built_in(&text), Err(Error::Declined { .. })), "{text:.40}");
    }
}

#[test]
fn a_user_can_add_a_family() {
    let reading = with_family(STAIRS, CLIMB).unwrap();
    let source = "use \"stairs\"\n\nproblem puzzle: stairs {\n  height = 11\n  stride = 3\n}\n";
    assert_eq!(reading.source, source);
    assert_eq!(reading.understood, ["There are 11 stairs, and a stride climbs up to 3."]);
    assert!(with_family(STAIRS, &format!("{CLIMB} The fourth stair is missing.")).is_err());
}

#[test]
fn faulty_data_is_reported_with_its_line() {
    let faults = [
        ("format 1", "format 2", "stairs.reading:1: the file must start"),
        ("n:NUM stair}", "n:NUM stair", "stairs.reading:7: a `}` is missing"),
        ("UPTO", "UPTOO", "stairs.reading:8: `UPTOO` is not defined"),
        ("acts", "act", "stairs.reading:6: `act` starts no entry"),
        ("stride|each", "stride|eech", "stairs.reading:12: unknown filter"),
    ];
    for (right, wrong, expected) in faults {
        match with_family(&STAIRS.replace(right, wrong), CLIMB) {
            Err(Error::BadData(message)) => assert!(message.contains(expected), "{message}"),
            other => panic!("{wrong}: {other:?}"),
        }
    }
}

#[test]
fn a_phrase_defined_by_itself_ends() {
    let endless = STAIRS.replace("acts climb", "acts climb\nLOOP = LOOP stair\nread LOOP");
    assert!(matches!(with_family(&endless, CLIMB), Err(Error::Declined { .. })));
}
