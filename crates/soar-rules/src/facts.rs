//! How the Task's cells appear in working memory: one attribute each, holding a name or an integer.

use std::rc::Rc;

use polya_base::Number;
use polya_task::{Bounds, Part, Steps, Task};

use crate::syntax::{Words, symbol};

/// How a number of the Task is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// As how many of this step it is, since Soar has no exact fractions.
    Scaled(Number),
    /// As the symbol that it stands for.
    Labels(Rc<[(Number, String)]>),
}

/// A step to count in: any divisor will do, and whole numbers read best as themselves.
pub fn plain(step: Number) -> Number {
    if step.is_whole() { Number::ONE } else { step }
}

impl Format {
    /// `None` if the value has no such form.
    pub fn show(&self, value: Number) -> Option<String> {
        match self {
            Format::Scaled(step) => Some(value.checked_div(*step)?.to_integer()?.to_string()),
            Format::Labels(labels) => {
                let at = labels.binary_search_by_key(&value, |label| label.0).ok()?;
                Some(labels[at].1.clone())
            }
        }
    }
}

pub struct Fact {
    pub attribute: String,
    pub format: Format,
    /// Its name in the Model.
    pub name: String,
    pub slot: usize,
    /// How many values it can take, if they are bounded.
    pub count: Option<u64>,
    /// The least of them, and the gap between them.
    run: (Number, Number),
}

impl Fact {
    /// One for each cell; or the slot of a cell whose values are not multiples of any step.
    pub fn all(task: &Task<'_>, steps: &Steps) -> Result<Vec<Fact>, usize> {
        let mut attributes = Words::without(&["s", "f", "o", "n", "operator", "started"]);
        let cells = task.parts().into_iter().zip(&steps.cells).zip(&task.cells);
        let fact = |((part, step), bounds): ((Part, &Option<Number>), &Bounds)| {
            let step = step.ok_or(part.slot)?;
            let gap = if step.is_zero() { Number::ONE } else { step };
            let first = bounds.low.and_then(|low| low.checked_div(gap)).map(Number::ceil);
            let count = || {
                let last = bounds.high?.checked_div(gap)?.floor();
                u64::try_from(last.checked_sub(first?)?.to_integer()?).ok()?.checked_add(1)
            };
            let mut words = Words::default();
            let label = |(value, text): &(Number, String)| {
                let is_keyword = ["True", "False", "None"].contains(&text.as_str());
                let text = if is_keyword { text.to_lowercase() } else { text.replace('-', "_") };
                (*value, symbol(&words.like(&text)))
            };
            let format = match &part.labels[..] {
                [] => Format::Scaled(plain(gap)),
                labels => Format::Labels(labels.iter().map(label).collect()),
            };
            let word = Words::default().like(&part.name);
            let prefix = if symbol(&word) == word { "" } else { "the-" };
            Ok(Fact {
                attribute: attributes.like(&format!("{prefix}{word}")),
                format,
                count: count(),
                run: (first.and_then(|first| first.checked_mul(gap)).unwrap_or(Number::ZERO), gap),
                name: part.name,
                slot: part.slot,
            })
        };
        cells.map(fact).collect()
    }

    /// The value at this position, which is below `count`.
    pub fn value(&self, position: u64) -> Option<Number> {
        self.run.1.checked_mul(Number::whole(position.try_into().ok()?)?)?.checked_add(self.run.0)
    }
}
