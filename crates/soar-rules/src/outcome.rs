//! Reading what an agent wrote.

use polya_model::Step;

use crate::Export;

/// Before the number of the start that the agent chose, if there are several.
pub const START: &str = "; initial state ";

/// What an agent claims. Nothing has been replayed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// From the Model's start at this index.
    Plan {
        start: usize,
        steps: Vec<Step>,
    },
    NoPlan,
    /// Hill climbing has no step left.
    Stuck,
    /// Where the space has an error, in words.
    Error(String),
}

impl Export {
    /// `None` unless the text is what this agent writes in a whole run.
    pub fn read(&self, text: &str) -> Option<Outcome> {
        let (mut start, mut steps) = (0, Vec::new());
        for line in text.lines() {
            match line {
                "; solved" => return Some(Outcome::Plan { start, steps }),
                "; no plan" => return steps.is_empty().then_some(Outcome::NoPlan),
                "; stuck" => return Some(Outcome::Stuck),
                _ => {}
            }
            if let Some(place) = line.strip_prefix("; error: ") {
                return Some(Outcome::Error(place.into()));
            } else if let Some(number) = line.strip_prefix(START) {
                start = number.parse::<usize>().ok()?.checked_sub(1)?;
            } else if !line.starts_with(';') {
                steps.push(self.steps.get(line)?.clone());
            }
        }
        None
    }
}
