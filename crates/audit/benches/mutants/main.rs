//! How many seeded faults `polya check` finds. `docs/audit.md` has the method and the figures.
//!
//! Usage: `cargo bench -p polya-audit -- PROGRAM FOLDER... [--list]`, with absolute paths.

mod mutate;
mod oracle;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use polya_model::Model;
use serde_json::Value;

/// For `check` alone, which would otherwise explore an endless mutant for ten seconds.
const SECONDS: &str = "3";

#[derive(Default)]
struct Tally {
    mutants: usize,
    /// By the oracle.
    changed: usize,
    undecided: usize,
    /// Changed, with a scenario from `--against`.
    told_apart: usize,
    /// Unchanged, and yet not passed by `--against`.
    wrongly_told_apart: usize,
    /// Changed, and found by `check` alone: by an error, else by a probe, else by having no plan.
    alone: [usize; 3],
}

fn check(program: &str, file: &Path, more: &[&str]) -> Value {
    let mut command = Command::new(program);
    let output = command.args(["check", "--json"]).arg(file).args(more).output();
    serde_json::from_slice(&output.expect("the program runs").stdout).expect("it prints JSON")
}

fn warnings(report: &Value) -> BTreeSet<String> {
    let all = report["diagnostics"].as_array().into_iter().flatten();
    let warnings = all.filter(|diagnostic| diagnostic["severity"] == "warning");
    warnings.map(|warning| format!("{}: {}", warning["line"], warning["message"])).collect()
}

fn spaces(folders: &[String]) -> Vec<PathBuf> {
    let entries = folders.iter().flat_map(|folder| std::fs::read_dir(folder).expect("a folder"));
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.expect("an entry").path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "space"));
    // The oracle knows one level only.
    paths.retain(|path| {
        let text = std::fs::read_to_string(path).expect("a text file");
        !mutate::models(&text).expect("a sound space").iter().any(Model::is_hierarchical)
    });
    paths.sort();
    paths
}

fn main() {
    let (flags, arguments): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    let [program, folders @ ..] = &arguments[..] else {
        return eprintln!("usage: cargo bench -p polya-audit -- PROGRAM FOLDER... [--list]");
    };
    let list = flags.iter().any(|flag| flag == "--list");
    let folder = tempfile::tempdir().expect("a temporary folder");
    let [sound, faulty] = ["sound.space", "faulty.space"].map(|name| folder.path().join(name));
    let (mut tallies, mut problems, mut alarms) = (BTreeMap::<String, Tally>::new(), 0, [0; 3]);
    let paths = spaces(folders);
    for path in &paths {
        let text = mutate::without_tests(&std::fs::read_to_string(path).expect("a text file"));
        let originals = mutate::models(&text).expect("a sound space");
        std::fs::write(&sound, &text).expect("the folder can be written");
        let known = warnings(&check(program, &sound, &[]));
        let alone = originals
            .iter()
            .map(|model| warnings(&check(program, path, &["--problem", &model.problem])));
        let raised =
            [warnings(&check(program, path, &[])), known.clone(), alone.flatten().collect()];
        for (total, raised) in alarms.iter_mut().zip(&raised) {
            *total += raised.len();
            raised
                .iter()
                .filter(|_| list)
                .for_each(|alarm| println!("alarm {}:{alarm}", path.display()));
        }
        problems += originals.len();
        for mutant in mutate::mutants(&text) {
            let verdicts: Vec<Option<bool>> =
                originals.iter().zip(&mutant.models).map(|(a, b)| oracle::differ(a, b)).collect();
            let changed = verdicts.contains(&Some(true));
            let undecided = !changed && verdicts.contains(&None);
            std::fs::write(&faulty, &mutant.text).expect("the folder can be written");
            let against = check(program, &faulty, &["--against", &sound.to_string_lossy()]);
            let told_apart = against["status"] == "failed" && against["question"].is_string();
            let wrongly = !changed && !undecided && against["status"] != "ok";
            let found = changed
                .then(|| check(program, &faulty, &["--time-limit", SECONDS]))
                .and_then(|report| {
                    let new: Vec<String> = warnings(&report).difference(&known).cloned().collect();
                    let by_probe = new.iter().any(|warning| !warning.contains("no plan exists"));
                    [report["status"] == "failed", by_probe, !new.is_empty()]
                        .iter()
                        .position(|&found| found)
                });
            if list && (changed && (found.is_none() || !told_apart) || wrongly) {
                let what = if changed && told_apart { "missed" } else { "WRONG" };
                println!("{what} {}:{}", path.display(), mutant.edit);
            }
            for row in [format!("{:?}", mutant.fault), "all".into()] {
                let tally = tallies.entry(row).or_default();
                tally.mutants += 1;
                tally.changed += usize::from(changed);
                tally.undecided += usize::from(undecided);
                tally.told_apart += usize::from(changed && told_apart);
                tally.wrongly_told_apart += usize::from(wrongly);
                found.into_iter().for_each(|how| tally.alone[how] += 1);
            }
        }
    }
    println!(
        "| Fault | Mutants | Changed | Undecided | Scenario | Wrongly told apart | Alone | By error, probe, no plan |"
    );
    for (fault, Tally { mutants, changed, undecided, told_apart, wrongly_told_apart, alone }) in
        tallies
    {
        let found: usize = alone.iter().sum();
        println!(
            "| {fault} | {mutants} | {changed} | {undecided} | {told_apart} | {wrongly_told_apart} | {found} | {alone:?} |"
        );
    }
    let [shipped, untested, singly] = alarms;
    println!(
        "Warnings on the {} sound files: {shipped}; without their tests: {untested}.",
        paths.len()
    );
    println!("Warnings on their {problems} problems, taken one at a time: {singly}.");
}
