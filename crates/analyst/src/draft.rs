//! A formulation that compiles, and the additions that may be made to it.

use polya_audit::{Verdict, path_to, quote, run_expects};
use polya_base::{Budget, Diagnostic, Limit, Sources};
use polya_model::{Interpreter, Model};
use polya_notation::{Document, Resolver, print};
use polya_search::{Answer, Method, solve};

/// The memory for each trial search. Unlike a time limit it gives the same result on every run,
/// which keeps prompts the same when an analysis is resumed.
const TRIAL_BYTES: usize = 128 << 20;
const STEPS_SHOWN: usize = 60;

pub enum Refusal {
    /// What to tell the model.
    Faults(String),
    Limit(Limit),
}

impl From<Limit> for Refusal {
    fn from(limit: Limit) -> Refusal {
        Refusal::Limit(limit)
    }
}

#[derive(Clone, Copy)]
pub struct Compiler<'a> {
    pub resolver: Resolver<'a>,
    pub budget: &'a Budget,
}

pub struct Draft {
    pub text: String,
    sources: Sources,
    document: Document,
    /// Of each problem in the text; the first is the person's.
    models: Vec<Model>,
}

fn faults<'d>(sources: &Sources, diagnostics: impl IntoIterator<Item = &'d Diagnostic>) -> Refusal {
    Refusal::Faults(
        diagnostics
            .into_iter()
            .take(12)
            .map(|diagnostic| diagnostic.render(sources))
            .collect::<Vec<_>>()
            .join("\n\n"),
    )
}

impl Compiler<'_> {
    /// Compiles every problem in `text`. Warnings count as faults, as the model can mend them.
    fn compile(self, text: String) -> Result<Draft, Refusal> {
        let mut sources = Sources::default();
        let file = sources.add("formulation.space", &text);
        let document = Document::read(&mut sources, file, self.resolver);
        let (mut models, mut diagnostics) = (Vec::new(), document.syntax().to_vec());
        for name in document.problems() {
            let checked = document.model(name, &[], self.budget)?;
            models.extend(checked.model);
            diagnostics.extend(checked.diagnostics);
        }
        diagnostics.sort();
        diagnostics.dedup();
        if diagnostics.is_empty() {
            Ok(Draft { text, sources, document, models })
        } else {
            Err(faults(&sources, &diagnostics))
        }
    }

    fn trial_budget(self) -> Budget {
        self.budget.clone().with_memory(TRIAL_BYTES)
    }

    /// Compiles a whole file and searches it. Gives the result in words, for the reviewer.
    pub fn file(self, text: String) -> Result<(Draft, String), Refusal> {
        let draft = self.compile(text)?;
        let [model] = &draft.models[..] else {
            return Err(Refusal::Faults(format!(
                "The file must have exactly one `problem` block, and it has {}.",
                draft.models.len()
            )));
        };
        let result = match solve(model, Method::Cheapest, &self.trial_budget()).answer {
            Answer::Error { diagnostic, steps } => {
                return Err(faults(&draft.sources, [&path_to(model, &diagnostic, &steps)]));
            }
            Answer::Plan { run, .. } => {
                let interpreter = Interpreter::new(model, self.budget);
                let lines = run.states().zip(&run.transitions).take(STEPS_SHOWN).enumerate().map(
                    |(at, (state, transition))| {
                        format!(
                            "{}. {} (cost {})\n",
                            at + 1,
                            interpreter.describe(&state, &transition.step),
                            model.show_cost(transition.cost)
                        )
                    },
                );
                let more = if run.transitions.len() > STEPS_SHOWN { "and so on" } else { "" };
                format!(
                    "The best plan found has {} steps and costs {}.\n{}{more}",
                    run.transitions.len(),
                    model.show_cost(run.cost),
                    lines.collect::<String>()
                )
            }
            Answer::Exhausted { illegal_start: Some(rule) } => format!(
                "No plan exists: the initial state is illegal by {}.",
                quote(&draft.sources, rule)
            ),
            Answer::Exhausted { .. } => "No plan exists: no reachable state meets the goal.".into(),
            _ => "A short search found neither a plan nor a proof that there is none.".into(),
        };
        self.budget.check()?;
        Ok((draft, result))
    }

    /// The draft with `lines` at the end of its space, or else of its problem, and `problems`
    /// after it. Only advice and tests can be added in this way.
    pub fn extend(
        self,
        draft: &Draft,
        lines: &str,
        in_space: bool,
        problems: &str,
    ) -> Result<Draft, Refusal> {
        let [space, problem] = draft.document.closing_braces();
        let at = space
            .filter(|_| in_space)
            .or(problem)
            .map_or(draft.text.len(), |brace| brace.start as usize);
        let lines: String = lines
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(|line| format!("  {line}\n"))
            .collect();
        let gap = if lines.is_empty() { "\n" } else { "\n\n" };
        let extended = self.compile(format!(
            "{}{gap}{lines}{}{problems}",
            draft.text[..at].trim_end(),
            &draft.text[at..]
        ))?;
        let rules = |model: &Model| {
            print(&Model {
                advice: Vec::new(),
                estimate: None,
                expects: Vec::new(),
                display_units: draft.models[0].display_units.clone(),
                ..model.clone()
            })
        };
        let unchanged =
            extended.models.first().is_some_and(|model| rules(model) == rules(&draft.models[0]));
        if !unchanged || problems.is_empty() && extended.models.len() > 1 {
            return Err(Refusal::Faults("This step may add only the lines that it asks for; it may not change the rules or the data.".into()));
        }
        Ok(extended)
    }

    /// For each test that fails: its text, and what happened instead.
    pub fn failures(self, draft: &Draft) -> Result<Vec<(String, String)>, Limit> {
        let mut failures = Vec::new();
        for model in &draft.models {
            for finding in run_expects(model, &draft.sources, &self.trial_budget()) {
                if let Verdict::Failed(diagnostic) | Verdict::Error(diagnostic) = finding.verdict {
                    let test = draft.sources.snippet(finding.span).to_owned();
                    failures.push((
                        test,
                        format!(
                            "{} in problem `{}`: {}",
                            quote(&draft.sources, finding.span),
                            model.problem,
                            diagnostic.message
                        ),
                    ));
                }
            }
        }
        self.budget.check().map(|()| failures)
    }
}

impl Draft {
    /// What the file says, for when the model gave no summary.
    pub fn summary(&self) -> Vec<String> {
        let model = &self.models[0];
        let goals: Vec<String> =
            model.goals.iter().map(|goal| quote(&self.sources, goal.span)).collect();
        let operators = polya_base::join_and(model.operators.iter().map(|operator| &operator.name));
        model
            .description
            .iter()
            .cloned()
            .chain([
                format!("The moves are {operators}."),
                format!("The goal is {}.", polya_base::join_and(goals)),
            ])
            .collect()
    }
}
