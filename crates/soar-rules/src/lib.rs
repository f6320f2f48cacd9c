//! Problem spaces as Soar agents.
//!
//! [`export`] grounds a Model and writes its Task as productions: a proposal for each step, and
//! elaborations for the goal, the rules and the advice. The weak [`Method`]s are productions too,
//! in `rules/`, and know nothing of any one space. The agent writes its plan, a step a line, and
//! [`Export::read`] turns that back into steps for the Model's interpreter to judge.
//!
//! Internal to polya: nothing here is a stable interface.

mod advice;
mod condition;
mod facts;
mod guidance;
mod levels;
mod method;
mod outcome;
mod overflow;
mod run;
mod space;
mod syntax;
mod term;
mod writer;

use polya_base::Budget;
use polya_model::{Model, Step};
use rustc_hash::FxHashMap;

pub use levels::Levels;
pub use method::Method;
pub use outcome::Outcome;
pub use polya_task::Refusal;
pub use run::{Attempt, Unfinished};
use syntax::Words;

/// In one agent, over all its spaces.
const MOST_RULES: usize = 200_000;
/// Values of the state that one step's `by` tells apart.
const MOST_CASES: u64 = 1024;

/// With operator-selection knowledge, each chunk would serve under one budget only.
const SETTINGS: &str =
    "soar max-goal-depth 10000\nsoar max-elaborations 100000\nchunk add-osk off\n";
const LEARNING: &str = "chunk only\n";

/// An agent for one problem.
#[derive(Clone, Debug)]
pub struct Export {
    /// Its productions, without any settings.
    pub rules: String,
    pub method: Method,
    /// Whether advice makes it pass over some plans, so that it proves nothing.
    pub prunes: bool,
    title: String,
    steps: FxHashMap<String, Step>,
}

impl Export {
    /// A file that Soar can load.
    pub fn source(&self, learn: bool) -> String {
        let learning = if learn { LEARNING } else { "" };
        format!("# {}\n\n{SETTINGS}{learning}\n{}", self.title, self.rules)
    }
}

struct Exporter<'a> {
    method: Method,
    levels: &'a dyn Levels,
    budget: &'a Budget,
    text: String,
    rules: usize,
    spaces: Words,
    /// The name of each sub-problem's space, by its key.
    lower: FxHashMap<String, String>,
    unwritten: Vec<(String, Model)>,
}

/// Writes an agent that obeys all of the Model's advice, so leave in only what is to be trusted.
pub fn export(
    model: &Model,
    method: Method,
    levels: &dyn Levels,
    budget: &Budget,
) -> Result<Export, Refusal> {
    // A space's name begins the names of its rules, so it must not be one of the methods' words.
    let spaces = Words::without(&[
        "acting",
        "error",
        "selection",
        "bounded",
        "weigh",
        "hierarchy",
        "urgent",
    ]);
    let (text, rules, lower, unwritten) = Default::default();
    let mut exporter = Exporter { method, levels, budget, text, rules, spaces, lower, unwritten };
    let own = if model.space.is_empty() { &model.problem } else { &model.space };
    let word = Words::default().like(own);
    let name = exporter.spaces.fresh(&if syntax::symbol(&word) == word {
        word
    } else {
        format!("space-{word}")
    });
    exporter.text = format!(
        "sp {{{name}*top\n   (state <s> ^superstate nil)\n-->\n   (<s> ^space {name})}}\n\n"
    );
    let legend = exporter.write_space(model, &name)?;
    while let Some((name, lower)) = exporter.unwritten.pop() {
        exporter.write_space(&lower, &name)?;
    }
    let title = format!(
        "A Soar agent for `{}`, written by polya. It writes its plan, a step a line, and halts.",
        if model.problem.is_empty() { own } else { &model.problem }
    );
    Ok(Export {
        rules: format!(
            "{}## The method\n\n{}",
            exporter.text,
            method.rules(model.is_hierarchical())
        ),
        method,
        prunes: advice::prunes(model),
        title: title.replace(char::is_control, " "),
        steps: legend.into_iter().collect(),
    })
}
