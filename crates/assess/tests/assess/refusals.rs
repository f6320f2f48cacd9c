//! Tables that are partial, contradictory or of zero weight.

use polya_assess::Json;
use serde_json::{Value, json};

use crate::{case, read};

fn changed(id: &str, path: &str, value: Option<Value>) -> Value {
    let (mut table, (parent, key)) = (case(id), path.rsplit_once('/').unwrap());
    let members = table.pointer_mut(parent).unwrap().as_object_mut().unwrap();
    match value {
        Some(value) => members.insert(key.into(), value),
        None => members.shift_remove(key),
    };
    table
}

#[test]
fn a_faulty_entry_is_named() {
    for (id, path, value, expected) in [
        ("fork", "/next/R/left", None, "`next.R` has no entry for the move `left`"),
        ("fork", "/next/won", None, "`next` has no entry for the state `won`"),
        (
            "call-the-coin",
            "/next/play/heads/t",
            None,
            "`next.play.heads` has no entry for the luck `t`",
        ),
        (
            "fork",
            "/next/L/left",
            Some(json!("wonn")),
            "`next.L.left` names `wonn`, which is no state; is `won` meant?",
        ),
        ("fork", "/reward/lost", None, "`reward` has no entry for the state `lost`"),
        ("fork", "/horizon", None, "the table has no entry for `horizon`"),
        ("fork", "/init/R", Some(json!(0)), "`init.R` is 0, and must be at least 1"),
        ("fork", "/luck/none", Some(json!(-2)), "`luck.none` is -2, and must be at least 1"),
        ("fork", "/noise/none", Some(json!(0.5)), "`noise.none` must be a whole number"),
        ("fork", "/init", Some(json!({})), "`init` is empty"),
        ("fork", "/states", Some(json!(["L", "L"])), "`states` lists `L` twice"),
        (
            "fork",
            "/task/avoid",
            Some(json!(["won"])),
            "`task.goal` and `task.avoid` both have `won`",
        ),
        (
            "fork",
            "/task/dedline",
            Some(json!(3)),
            "`task.dedline` is not one of kind, goal, avoid, deadline",
        ),
        (
            "fork",
            "/bodies/eyes/effects/null",
            None,
            "`bodies.eyes.effects` has no entry for `null`",
        ),
        ("fork", "/bodies/blind/see/R", None, "`bodies.blind.see` has no entry for the state `R`"),
        (
            "fork",
            "/agents/good/controller/table/m/r",
            None,
            "`agents.good.controller.table.m` has no entry for the percept `r`",
        ),
        (
            "fork",
            "/agents/lame/controller/table/m/r",
            Some(json!(["right", "m"])),
            "names `right`, which is no command of its body",
        ),
        (
            "door",
            "/agents/gloomy/mind/holds/full.m",
            None,
            "`agents.gloomy.mind.holds` has no entry for the memory `full.m`",
        ),
        (
            "door",
            "/agents/gloomy/mind/interpret/open",
            Some(json!(["ajar"])),
            "plans.full.table.m` has no entry for the percept `ajar`",
        ),
    ] {
        let message = read(&changed(id, path, value)).err().unwrap().message;
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_refusal_has_its_place() {
    let table = changed("fork", "/init/R", Some(json!(0)));
    let (span, text) = (read(&table).err().unwrap().span, table.to_string());
    assert_eq!(&text[span.start - 6..span.end + 2], "\"L\":3,\"R\":0");
    let twice = Json::parse_all("{\"a\": {\n\"é\": 1, \"é\": 2}}").unwrap_err();
    assert_eq!((twice.message.as_str(), twice.span), ("`é` is given twice", 20..21));
    assert!(Json::parse_all(&"[".repeat(100_000)).unwrap_err().message.contains("recursion"));
}

#[test]
fn no_change_of_one_entry_panics() {
    fn paths(value: &Value, path: String, all: &mut Vec<String>) {
        for (key, member) in value.as_object().into_iter().flatten().filter(|m| m.0 != "expect") {
            all.push(format!("{path}/{key}"));
            paths(member, format!("{path}/{key}"), all);
        }
    }
    let (table, mut all) = (crate::generate::table(3), Vec::new());
    paths(&table, String::new(), &mut all);
    for (at, path) in all.iter().enumerate() {
        let mut table = table.clone();
        *table.pointer_mut(path).unwrap() = [json!(-1.5), json!(true), json!([[]])][at % 3].clone();
        assert!(read(&table).is_err(), "{path}");
    }
}
