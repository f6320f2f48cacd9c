//! `export --to soar` and `solve --method soar`.

use crate::{Folder, JUGS, in_repository, mentions};

const KEEP: [&str; 6] = ["solve", "j.space", "--method", "soar", "--knowledge", "k"];

fn advised(advice: &str) -> Folder {
    Folder::with(&[("j.space", &JUGS.replace("  target", &format!("  {advice}\n  target")))])
}

#[test]
fn knowledge_serves_its_own_problem_and_no_other() {
    let folder = Folder::with(&[("j.space", JUGS)]);
    let first = folder.json(&KEEP, "solved");
    assert_eq!((&first["cost"], &first["optimal"]), (&6.into(), &true.into()));
    // The same states and steps, but another goal.
    let other = folder.json(&[&KEEP[..], &["--set", "target=1 gallon"]].concat(), "solved");
    assert_eq!(other["cost"], 4);
    assert_ne!(other["chunks_learned"], 0);
    let again = folder.json(&KEEP, "solved");
    assert_eq!((&again["decisions"], &again["expanded"]), (&7.into(), &0.into()));
    assert_eq!(again["plan"], first["plan"]);
}

#[test]
fn a_file_that_is_not_sound_knowledge_is_left_alone() {
    let folder = Folder::with(&[("j.space", JUGS)]);
    folder.json(&KEEP, "solved");
    let kept = folder.read("k");
    for (text, fault) in [
        (kept.replace("at-least", "plan-cost"), "has been changed"),
        (kept.replace("version 1", "version 2"), "another version"),
        ("Dear diary".into(), "not a knowledge file"),
    ] {
        folder.write("k", &text);
        mentions(&folder.json(&KEEP, "error")["message"], fault);
        assert_eq!(folder.read("k"), text);
    }
    mentions(&folder.json(&["solve", "j.space", "--learn"], "error")["message"], "--method soar");
}

#[test]
fn only_kept_advice_is_exported_and_it_proves_nothing() {
    let folder = advised("avoid empty; avoid fill(j) then empty(j)");
    let report = folder.json(&["export", "j.space", "--to", "soar", "-o", "out"], "ok");
    mentions(&report["message"], "kept 1 of 2");
    let rules = folder.read("out/film.soar");
    assert!(rules.contains("jugs*avoid*after") && !rules.contains("jugs*avoid*step"));
    let quick = folder.json(&["solve", "j.space", "--method", "soar", "--any"], "solved");
    let proved = folder.json(&KEEP[..4], "solved");
    assert_eq!((&quick["optimal"], &proved["optimal"]), (&false.into(), &true.into()));
    assert!(proved["expanded"].as_u64() > quick["expanded"].as_u64());
}

#[test]
fn a_step_that_cannot_be_carried_out_is_not_taken() {
    let (folder, bakery) = (Folder::with(&[]), in_repository("examples/bakery.space"));
    let arguments = ["solve", bakery.to_str().unwrap(), "--method", "soar", "--learn"];
    let report = folder.json(&arguments, "solved");
    assert_eq!((&report["cost"], &report["optimal"]), (&26.into(), &true.into()));
    mentions(&report["steps"], "Pour the");
}

#[test]
fn errors_and_refusals_have_their_place() {
    let folder = Folder::with(&[
        ("half.space", "space s {\nstate x: number = 1\noperator h() { x = x / 2 }\ngoal x == 0 }"),
        ("over.space", "space s {\nstate x: 0..3 = 0\noperator up() { x += 2 }\ngoal x == 3 }"),
    ]);
    let refused = folder.json(&["export", "half.space", "--to", "soar", "-o", "out"], "error");
    assert_eq!(refused["diagnostics"][0]["line"], 2);
    let erred = folder.json(&["solve", "over.space", "--method", "soar"], "error");
    assert_eq!(erred["diagnostics"], folder.json(&["solve", "over.space"], "error")["diagnostics"]);
}
