//! `:requirements`. They switch nothing on; a feature used without its own gets a warning.

use polya_base::{Span, closest};

use crate::notes::Notes;
use crate::tree::Node;

/// Each requirement, and those that it brings with it.
const KNOWN: [(&str, &[&str]); 31] = [
    ("strips", &[]),
    ("typing", &[]),
    ("negative-preconditions", &[]),
    ("disjunctive-preconditions", &["negative-preconditions"]),
    ("equality", &[]),
    ("existential-preconditions", &[]),
    ("universal-preconditions", &[]),
    ("quantified-preconditions", &["existential-preconditions", "universal-preconditions"]),
    ("conditional-effects", &[]),
    (
        "adl",
        &[
            "typing",
            "disjunctive-preconditions",
            "equality",
            "quantified-preconditions",
            "conditional-effects",
        ],
    ),
    ("ucpop", &["adl"]),
    ("derived-predicates", &[]),
    ("domain-axioms", &["derived-predicates"]),
    ("action-costs", &[]),
    ("numeric-fluents", &["action-costs"]),
    ("fluents", &["numeric-fluents"]),
    ("object-fluents", &[]),
    ("durative-actions", &[]),
    ("duration-inequalities", &[]),
    ("continuous-effects", &[]),
    ("timed-initial-literals", &[]),
    ("time", &[]),
    ("preferences", &[]),
    ("constraints", &[]),
    ("non-deterministic", &[]),
    ("probabilistic-effects", &[]),
    ("rewards", &[]),
    ("hierarchy", &[]),
    ("multi-agent", &[]),
    ("safety-constraints", &[]),
    ("expression-evaluation", &[]),
];

#[derive(Default)]
pub struct Requirements {
    declared: Vec<&'static str>,
    /// With the first place that needs each.
    missing: Vec<(&'static str, Span)>,
}

impl Requirements {
    pub fn declare(&mut self, items: &[Node], notes: &mut Notes) {
        for item in items {
            let word = item.keyword().or(item.name()).unwrap_or("");
            let names = || KNOWN.iter().map(|known| known.0);
            if let Some(name) = names().find(|name| name.eq_ignore_ascii_case(word)) {
                self.add(name);
            } else if word.eq_ignore_ascii_case("open-world") {
                super::unsupported::<()>(item.span, "open worlds", notes);
            } else {
                let help = closest(word, names())
                    .map_or("it is ignored".into(), |name| format!("did you mean `:{name}`?"));
                notes.warn(item.span, format!("`{}` is not a requirement", item.brief()), help);
            }
        }
    }

    fn add(&mut self, name: &'static str) {
        if !self.declared.contains(&name) {
            self.declared.push(name);
            let implied = KNOWN.iter().filter(|known| known.0 == name).flat_map(|known| known.1);
            implied.for_each(|name| self.add(name));
        }
    }

    pub fn need(&mut self, name: &'static str, span: Span) {
        if !self.declared.contains(&name) {
            self.add(name);
            self.missing.push((name, span));
        }
    }

    pub fn report(&self, notes: &mut Notes) {
        if let Some(span) = self.missing.iter().map(|missing| missing.1).min() {
            let mut names: Vec<_> = self.missing.iter().map(|missing| missing.0).collect();
            let is_numeric = self.declared.contains(&"numeric-fluents");
            names.retain(|name| !(is_numeric && *name == "action-costs"));
            let message = format!("`:requirements` lacks `:{}`", names.join(" :"));
            notes.warn(span, message, "polya does without, but other planners may not");
        }
    }
}
