//! Seeded properties of random spaces, with the Model's interpreter as the judge.
//!
//! `POLYA_SEEDS=20000` tries more seeds than usual, and `POLYA_SEEDS=7..8` just the one.

mod generate;
mod machine;
mod methods;
mod numeric;
mod printing;
mod puzzles;
mod reference;
mod unusual;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use polya_base::{Budget, Sources};
use polya_model::Model;
use polya_notation::Document;

/// Panics if it does not hold.
type Property = fn(&Model, &mut Tally);

/// Which seeds had each feature, so that a property cannot pass for want of cases.
#[derive(Default)]
struct Tally {
    seeds: Range<u64>,
    seed: u64,
    features: BTreeMap<&'static str, BTreeSet<u64>>,
}

impl Tally {
    fn note(&mut self, feature: &'static str, present: bool) {
        self.features.entry(feature).or_default().extend(present.then_some(self.seed));
    }

    #[track_caller]
    fn at_least(&self, feature: &str, percent: u64) {
        let all = self.seeds.end - self.seeds.start;
        let found = self.features.get(feature).map_or(0, BTreeSet::len) as u64;
        println!("{feature}: {found} of {all}");
        assert!(all < 100 || found * 100 >= all * percent, "only {found} of {all} have {feature}");
    }
}

/// The Model of the problem called `random`, or else its errors.
fn read(text: &str) -> Result<Model, String> {
    let mut sources = Sources::default();
    let file = sources.add("random.space", text);
    let document = Document::read(&mut sources, file, &|_, _| Err("there are no files".into()));
    let checked = document.model("random", &[], &Budget::default()).expect("there is no limit");
    let errors = checked.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    checked.model.ok_or_else(|| errors.map(|error| error.render(&sources) + "\n").collect())
}

fn seeds(usual: u64) -> Range<u64> {
    let Ok(text) = std::env::var("POLYA_SEEDS") else { return 0..usual };
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    let number = |text: &str| text.parse().expect("POLYA_SEEDS is COUNT or FIRST..END");
    number(first)..number(end)
}

fn for_random_spaces(usual: u64, property: Property) -> Tally {
    let mut tally = Tally { seeds: seeds(usual), ..Tally::default() };
    for seed in tally.seeds.clone() {
        let text = generate::space(seed);
        let Ok(model) = read(&text) else { continue };
        tally.seed = seed;
        tally.note("no type errors", true);
        if let Some(failure) = failure(&model, property, &mut tally) {
            let (small, reason) = shrink(&text, failure, property);
            panic!("seed {seed}:\n{text}\nwhich shrinks to:\n{small}\n{reason}");
        }
    }
    tally.at_least("no type errors", 95);
    tally
}

fn failure(model: &Model, property: Property, tally: &mut Tally) -> Option<String> {
    let panic = catch_unwind(AssertUnwindSafe(|| property(model, tally))).err()?;
    let message = panic.downcast_ref::<String>().map(String::as_str);
    Some(message.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default().to_owned())
}

/// Drops every line, or pair of lines, that the failure does not need.
fn shrink(text: &str, mut reason: String, property: Property) -> (String, String) {
    let mut lines: Vec<&str> = text.lines().collect();
    for _ in 0..2 {
        for at in (0..lines.len()).rev() {
            for count in [1, 2] {
                let Some(rest) = lines.get(at + count..) else { continue };
                let fewer = [&lines[..at], rest].concat();
                if let Ok(model) = read(&fewer.join("\n"))
                    && let Some(failure) = failure(&model, property, &mut Tally::default())
                {
                    (lines, reason) = (fewer, failure);
                }
            }
        }
    }
    (lines.join("\n"), reason)
}
