//! The properties of agents and tasks, and temporal logic. [`assess()`] is the `polya assess` command.
//!
//! ```
//! use polya::assess::Request;
//! use polya::{Input, Options};
//!
//! let world = "space fork {
//!     state prize: [left, right] = one of [left, right]
//!     state taken: [left, right]? = None
//!     operator take(side: [left, right]) { require taken is None; taken = side }
//!     task win { reach taken == prize }
//!     body blind { senses nothing }
//!     controller guess { do take(left) }
//!     agent guesser { body blind; controller guess }
//! }";
//! let report = polya::assess(&Input::text(world), &Request::default(), &Options::default());
//! assert_eq!(report.agents["guesser"]["capable"], true);
//! assert_eq!(report.agents["guesser"]["perceptive"], false);
//! ```

mod bdi;
mod formulas;
mod notation;
mod properties;
mod report;
mod save;
mod tables;
mod tabulate;

use std::path::PathBuf;

use polya_base::{Diagnostic, Sources, count, join_and};

use crate::act::{Commitment, Reconsider};
use crate::report::Halt;
use crate::{Input, Options, Status};
pub use report::{Checked, Finding, Report};

/// What to assess. With no formula, no axioms and nothing in `only`, it is every property.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// Formulas of CTL* with `Bel`, `Des` and `Int`, or names of axioms.
    pub formulas: Vec<String>,
    /// Check every axiom that applies.
    pub axioms: bool,
    /// Conditions that every path is taken to meet infinitely often.
    pub fair: Vec<String>,
    /// Check the formulas on the world, where any move may be made, and not on its agents.
    pub world: bool,
    /// Decide only the properties of these names.
    pub only: Vec<String>,
    /// Which of the file's agents. By default all, unless there are `commitments`.
    pub agents: Vec<String>,
    /// Add polya's BDI agent, once with each of these.
    pub commitments: Vec<Commitment>,
    /// When the BDI agents reconsider.
    pub reconsider: Option<Reconsider>,
    /// Which of the file's bodies the BDI agents have. By default, the first.
    pub body: Option<String>,
    /// Which of the file's tasks.
    pub task: Option<String>,
    /// Give the evidence for every verdict, and not only for the diagnosis.
    pub explain: bool,
    /// A folder to write the synthesised controllers in.
    pub save: Option<PathBuf>,
    /// An SVG file to draw the orders in.
    pub picture: Option<PathBuf>,
}

impl Request {
    fn asks_properties(&self) -> bool {
        let writes = self.save.is_some() || self.picture.is_some();
        self.formulas.is_empty() && !self.axioms || !self.only.is_empty() || writes
    }

    /// Which of the file's agents are meant, by position.
    fn chosen(&self, names: &[&str]) -> Result<Vec<usize>, Halt> {
        self.agents.iter().try_for_each(|name| find("agent", name, names).map(drop))?;
        let is_all = self.agents.is_empty() && self.commitments.is_empty();
        let is_named = |&at: &usize| is_all || self.agents.iter().any(|name| name == names[at]);
        Ok((0..names.len()).filter(is_named).collect())
    }
}

/// Assesses a world or a space in the notation, a PDDL problem, a JSON table or a possible-worlds
/// model. The status is `Ok` whatever the properties come to, `Failed` if a formula, an axiom or a
/// relation fails, and otherwise `Limit` if something is unknown.
pub fn assess(input: &Input, request: &Request, options: &Options) -> Report {
    let mut report = Report::default();
    let outcome = crate::Report::of(options, |outcome| {
        let mut job = Job { input, request, options, outcome, report: &mut report };
        if !request.fair.is_empty() && request.formulas.is_empty() && !request.axioms {
            return Err(Halt::error("--fair is about formulas: add --formula or --axioms."));
        }
        let (text, format) = input.read_problem(options)?;
        let name = input.name().to_lowercase();
        let code = polya_base::typed::untitled(&text, |_| false);
        if code.trim_start().starts_with(['{', '['])
            || [".json", ".jsonl"].iter().any(|end| name.ends_with(end))
        {
            job.of_json(&code)
        } else {
            job.of_model(&text, format)
        }?;
        job.conclude();
        Ok(())
    });
    report.doubts.extend(outcome.doubts);
    let crate::Report { status, message, limit, diagnostics, .. } = outcome;
    Report { status, message, limit, diagnostics, ..report }
}

/// One call. `outcome` takes its status and diagnostics, and `report` the rest.
struct Job<'a> {
    input: &'a Input,
    request: &'a Request,
    options: &'a Options,
    outcome: &'a mut crate::Report,
    report: &'a mut Report,
}

impl Job<'_> {
    fn refuse<'d>(
        &mut self,
        sources: &Sources,
        errors: impl IntoIterator<Item = &'d Diagnostic>,
    ) -> Halt {
        self.outcome.diagnose(sources, errors);
        self.outcome.halt_on_errors()
    }

    /// Why a verdict is unknown.
    fn unknown(&mut self, limit: polya_base::Limit) -> Vec<String> {
        vec![format!("Unknown: {}.", self.outcome.note_limit(limit, self.options))]
    }

    fn conclude(&mut self) {
        let Report { formulas, evidence, relations, .. } = &*self.report;
        let failed = formulas.iter().map(|checked| &checked.holds).chain(relations.values());
        let failed = failed.filter(|&holds| holds == false).count() as u64;
        let values = formulas.iter().map(|it| &it.holds).chain(evidence.iter().map(|it| &it.value));
        let unknown = values.filter(|&value| value == "unknown").count() as u64;
        let mut sentences = vec![std::mem::take(&mut self.outcome.message)];
        if unknown > 0 {
            self.outcome.status = Status::Limit;
            sentences.push(format!("{} ran out of time or memory.", count(unknown, "question")));
        }
        if failed > 0 {
            self.outcome.status = Status::Failed;
            sentences.push(format!("{} failed.", count(failed, "check")));
        }
        self.outcome.message = sentences.join(" ");
    }
}

fn find(noun: &str, name: &str, names: &[&str]) -> Result<usize, Halt> {
    names.iter().position(|&other| other == name).ok_or_else(|| {
        let listed = join_and(names.iter().map(|name| format!("`{name}`")));
        let only = if names.is_empty() { listed } else { format!(", only {listed}") };
        Halt::error(format!("The file has no {noun} called `{name}`{only}."))
    })
}

/// The one of `names` that is `wanted`, or else the only one. `flag` chooses among several.
fn choose(noun: &str, flag: &str, wanted: Option<&str>, names: &[&str]) -> Result<usize, Halt> {
    match wanted {
        Some(name) => find(noun, name, names),
        None if names.len() <= 1 => Ok(0),
        None => {
            let listed = join_and(names.iter().map(|name| format!("`{name}`")));
            Err(Halt::error(format!(
                "The file has several {noun}s: {listed}. Choose one with {flag}."
            )))
        }
    }
}
