//! `polya act` in the simulator, and `polya tileworld`.

use serde_json::{Value, json};

use crate::{Folder, JUGS, in_repository, mentions};

/// The subject and reason of each entry of one kind.
pub fn entries(report: &Value, kind: &str) -> Vec<String> {
    let all = report["trace"].as_array().unwrap().iter().filter(|entry| entry["kind"] == kind);
    let words = |entry: &Value| {
        ["subject", "reason"].map(|key| entry[key].as_str().unwrap_or("").to_owned())
    };
    all.map(|entry| words(entry).join(" ").trim().to_owned()).collect()
}

#[test]
fn a_plain_space_is_carried_out() {
    let folder = Folder::with(&[("jugs.space", JUGS)]);
    let report = folder.json(&["act", "jugs.space"], "ok");
    assert_eq!(report["actions"], folder.json(&["solve", "jugs.space"], "solved")["plan"]);
    assert_eq!(report["state"]["amount[large]"], 4);
    assert_eq!(
        [entries(&report, "adopt"), entries(&report, "drop")],
        [["goal best"], ["goal achieved"]]
    );
    let (text, _) = folder.text(&["act", "jugs.space"]);
    assert!(
        text.contains("   0  do       fill(large)") && text.contains("Reached the goal after 6"),
        "{text}"
    );

    let report = folder.json(&["act", "jugs.space", "--set", "target=6 gallon"], "failed");
    assert_eq!(entries(&report, "decline"), ["goal impossible"]);
    assert_eq!(folder.json(&["act", "jugs.space", "--steps", "2"], "limit")["limit"], "steps");
}

#[test]
fn running_out_of_effort_is_not_impossibility() {
    let endless = crate::ENDLESS.replace("n == 7", "n * n == 7");
    let report = Folder::with(&[("up.space", &endless)])
        .json(&["act", "up.space", "--effort", "1000"], "limit");
    assert_eq!(
        (&report["limit"], entries(&report, "decline")),
        (&json!("effort"), vec!["goal no-plan".into()])
    );
}

#[test]
fn the_trace_gives_reasons() {
    let (folder, file) = (Folder::with(&[]), in_repository("examples/agents/household.space"));
    let run = |problem, commitment, status| {
        folder.json(
            &["act", file.to_str().unwrap(), "--problem", problem, "--commitment", commitment],
            status,
        )
    };
    let report = run("thirsty_guest", "open-minded", "failed");
    assert_eq!(entries(&report, "adopt"), ["bring(owner) best", "bring(guest) outweighs"]);
    assert_eq!(entries(&report, "drop"), ["bring(owner) outweighed", "bring(guest) achieved"]);
    assert_eq!((&report["value"], &report["unmet"]), (&json!(9), &json!(["bring(owner)"])));
    assert_eq!(
        entries(&run("never_mind", "open-minded", "ok"), "drop"),
        ["bring(owner) undesired"]
    );
    assert_eq!(run("no_beer", "blind", "failed")["intentions"], json!(["bring(owner)"]));
}

#[test]
fn a_seed_fixes_a_run() {
    let (folder, file) = (Folder::with(&[]), in_repository("examples/agents/meddler.space"));
    let run = |seed| folder.json(&["act", file.to_str().unwrap(), "--seed", seed], "ok");
    assert_eq!(run("3"), run("3"));
    assert_ne!(run("3"), run("4"));
}

#[test]
fn success_is_judged_by_the_world_and_not_by_the_agent() {
    let text = "problem blind {
        state lit: bool = False; chance spark: bool = 2/3
        state tried: bool = False
        operator strike() { require not tried; tried = True; lit = spark }
        sensor lit = tried
        goal lit }";
    let (folder, mut messages) = (Folder::with(&[("a.space", text)]), String::new());
    for seed in 1..=8 {
        let (json, _) = folder.text(&["act", "a.space", "--json", "--seed", &seed.to_string()]);
        let report: Value = serde_json::from_str(&json).unwrap();
        assert_eq!(entries(&report, "drop"), ["goal achieved"]);
        assert_eq!(report["status"] == "ok", report["state"]["lit"] == true);
        messages += report["message"].as_str().unwrap();
    }
    assert!(messages.contains("Reached the goal") && messages.contains("Wrongly believed"));
}

#[test]
fn a_controller_of_the_file_runs() {
    let text = "problem heating {
        state heat: 0..9 = 5
        operator warm() { require heat < 8; heat += 2 }
        event cool() { require heat > 0; heat -= 1 }
        sensor cold: bool = heat < 4
        task comfort { keep heat > 1; deadline 12 }
        controller thermostat { when cold == True do warm() }
        controller idle { when False do warm() }
        agent good { controller thermostat }
        agent lazy { controller idle } }";
    let folder = Folder::with(&[("a.space", text)]);
    let report = folder.json(&["act", "a.space", "--agent", "good"], "ok");
    assert_eq!((&report["time"], entries(&report, "do").len()), (&json!(12), 5));
    assert_eq!(folder.json(&["act", "a.space", "--agent", "lazy"], "failed")["time"], 4);
    mentions(
        &folder.json(&["act", "a.space", "--agent", "god"], "error"),
        "only `good` and `lazy`",
    );
    mentions(&folder.json(&["act", "a.space"], "error"), "--agent");
}

#[test]
fn bad_usage_is_explained() {
    let folder = Folder::with(&[
        ("jugs.space", JUGS),
        ("bad.space", "problem {"),
        ("a.txt", "Fetch me a beer."),
    ]);
    for (arguments, words) in [
        (&["jugs.space", "--loop", "8"][..], "from 1 to 7"),
        (&["jugs.space", "--reconsider", "every-0"], "every-N"),
        (&["jugs.space", "--journal", "j"], "add --env"),
        (&["jugs.space", "--env", "no-such-program-here"], "Cannot run the environment"),
        (&["bad.space"], "bad.space:1:"),
        (&["a.txt"], "polya formulate"),
        (&["missing.space"], "Cannot read"),
    ] {
        mentions(&folder.json(&[&["act"], arguments].concat(), "error")["message"], words);
    }
    mentions(&folder.json(&["tileworld", "--gamma", "0"], "error"), "at least 1");
    mentions(&folder.json(&["tileworld", "--runs", "1"], "error"), "confidence interval");
}

#[test]
fn a_sweep_writes_its_table_and_its_plot() {
    let folder = Folder::with(&[]);
    let sweep = [
        "tileworld",
        "-o",
        "out",
        "--gamma",
        "20,1",
        "--cost",
        "4",
        "--runs",
        "3",
        "--holes",
        "40",
    ];
    let report = folder.json(&sweep, "ok");
    assert_eq!(
        (&report["points"][1]["gamma"], &report["points"][1]["winner"]),
        (&json!(20), &json!("bold"))
    );
    let (csv, svg) = (folder.read("out/tileworld.csv"), folder.read("out/tileworld.svg"));
    assert!(
        csv.lines().count() == 11 && csv.contains("\n4,1,bold,3,1.0000,1.0000,1.0000,0.0000\n"),
        "{csv}"
    );
    assert!(svg.matches("fill-opacity=\"0.25\"/>").count() == 5 && !svg.contains("NaN"));
}
