//! `polya eaters`.

use serde_json::json;

use crate::{Folder, mentions};

fn scores(arguments: &[&str]) -> Vec<f64> {
    let report = Folder::with(&[]).json(&[&["eaters"], arguments].concat(), "ok");
    assert_eq!(report["warnings"], json!([]));
    report["scores"].as_array().unwrap().iter().map(|score| score.as_f64().unwrap()).collect()
}

fn mean(scores: &[f64]) -> f64 {
    scores.iter().sum::<f64>() / scores.len() as f64
}

#[test]
fn training_lifts_the_score_well_above_a_random_eaters() {
    for seed in ["1", "2", "3"] {
        let play = |eater, games| {
            scores(&[eater, "--seed", seed, "--episodes", games, "--actions", "100"])
        };
        let (learner, random) =
            (play("rl", "60"), mean(&play("random", "15")).max(mean(&play("move", "15"))));
        let (first, last) = (mean(&learner[..5]), mean(&learner[45..]));
        assert!(
            last > 1.4 * first && last > 1.6 * random,
            "seed {seed}: {first}, {last}, {random}"
        );
    }
}

#[test]
fn a_move_is_turns_and_a_step_and_value_chooses_it() {
    let folder = Folder::with(&[("map", "# r #\r\np E g\r\n# b #\r\n")]);
    let (text, errors) =
        folder.text(&["eaters", "value", "--map", "map", "--actions", "3", "--trace", "--watch=0"]);
    let decisions = text.lines().filter_map(|line| line.strip_suffix(')')?.rsplit('(').next());
    assert_eq!(
        decisions.collect::<Vec<_>>(),
        ["move", "operator no-change", "rotate", "rotate", "forward"]
    );
    let end =
        "# # r # #\n# p . g #\n# # v # #\n# # # # #\nScore 20 after 3 of 3 actions. Food left: 3.";
    assert!(
        text.contains(end) && text.ends_with("Score: 20.\n") && errors.is_empty(),
        "{text}{errors}"
    );
}

#[test]
fn a_trained_eater_can_be_saved_and_played_again() {
    let folder = Folder::with(&[]);
    let (curve, _) =
        folder.text(&["eaters", "rl", "--episodes", "4", "--after", "save agent trained.soar"]);
    assert_eq!(curve.lines().filter(|line| line.ends_with('#')).count(), 4, "{curve}");
    let values =
        |eater| folder.json(&["eaters", eater, "--actions", "0", "--after", "print --rl"], "ok");
    assert_ne!(values("trained.soar")["after"], values("rl")["after"]);
    folder.write("mine.soar", folder.text(&["eaters", "move", "--rules"]).0);
    assert_eq!(folder.json(&["eaters", "mine.soar"], "ok"), folder.json(&["eaters", "move"], "ok"));
}

#[test]
fn bad_maps_and_idle_eaters_are_reported() {
    let folder =
        Folder::with(&[("ragged", "E..\n\n.."), ("odd", "E.x"), ("idle.soar", "waitsnc on")]);
    mentions(
        &folder.json(&["eaters", "move", "--map", "ragged"], "error"),
        "ragged:3:1: this row has 2",
    );
    mentions(&folder.json(&["eaters", "move", "--map", "odd"], "error"), "odd:1:3");
    mentions(&folder.json(&["eaters", "greedy"], "error"), "not random, move, value or rl");
    mentions(
        &folder.json(&["eaters", "idle.soar"], "failed"),
        "without putting ^forward or ^rotate",
    );
}
