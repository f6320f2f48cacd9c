//! A formulation that compiles, its trial search, and the additions that may be made to it.

use polya_audit::{Subject, Verdict, path_to, quote, run_expects};
use polya_base::{Budget, Diagnostic, FileId, Limit, Sources, count, join_and};
use polya_library::Library;
use polya_model::{Interpreter, Model, Run};
use polya_notation::{Declaration, DeclarationKind, Document, Used, print};
use polya_search::{Answer, Method, solve};

/// The caps on each trial search. Unlike a time limit they give the same result on every run,
/// which keeps the prompts the same when an analysis is resumed.
const TRIAL_BYTES: usize = 512 << 20;
const TRIAL_WORK: u64 = 10_000_000;
/// The most steps of a plan that a reviewer is shown.
pub const STEPS_SHOWN: usize = 300;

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

impl From<&str> for Refusal {
    fn from(faults: &str) -> Refusal {
        Refusal::Faults(faults.into())
    }
}

/// The value, unless the model is at fault.
pub fn if_sound<T>(result: Result<T, Refusal>) -> Result<Option<T>, Limit> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Refusal::Faults(_)) => Ok(None),
        Err(Refusal::Limit(limit)) => Err(limit),
    }
}

#[derive(Clone, Copy)]
pub struct Compiler<'a> {
    /// All that a `use` can reach.
    pub library: &'a Library,
    pub budget: &'a Budget,
}

pub struct Draft {
    pub text: String,
    pub sources: Sources,
    pub file: FileId,
    pub document: Document,
    /// Of each problem in the text and then each test; the first is the person's.
    models: Vec<Model>,
    pub trial: Trial,
    /// By the trial search.
    pub expanded: u64,
}

pub enum Trial {
    Plan { run: Run, optimal: bool },
    NoPlan,
    Unknown,
}

/// Where added lines go.
#[derive(Clone, Copy)]
pub enum Place {
    /// The end of the space, or of the problem if the space is the library's.
    Space,
    Problem,
    /// After both.
    File,
}

fn faults<'d>(sources: &Sources, diagnostics: impl IntoIterator<Item = &'d Diagnostic>) -> Refusal {
    let shown = diagnostics.into_iter().take(12).map(|diagnostic| diagnostic.render(sources));
    Refusal::Faults(shown.collect::<Vec<_>>().join("\n\n"))
}

impl Compiler<'_> {
    /// Compiles every problem and test. Warnings count as faults, as the model can mend them.
    fn compile(self, text: String) -> Result<Draft, Refusal> {
        let mut sources = Sources::default();
        let file = sources.add("formulation.space", &text);
        let document = Document::read(&mut sources, file, &|name, _| {
            let entry = self.library.find(name)?;
            Ok(Used {
                origin: format!("<library>/{}.space", entry.name),
                text: entry.space.clone(),
            })
        });
        let (mut models, mut diagnostics) = (Vec::new(), document.syntax().to_vec());
        for name in document.problems().into_iter().chain(document.tests()) {
            let checked = document.model(name, &[], self.budget)?;
            if checked.model.as_ref().is_some_and(Model::is_world) {
                let fault = "Write only states, operators, rules and a goal: a plan cannot count \
                    on chance, events, sensors, rewards, durations, desires or agents.";
                return Err(Refusal::Faults(fault.into()));
            }
            models.extend(checked.model);
            diagnostics.extend(checked.diagnostics);
        }
        diagnostics.retain(|diagnostic| diagnostic.is_error() || diagnostic.span.file == file);
        diagnostics.sort();
        diagnostics.dedup();
        if !diagnostics.is_empty() {
            return Err(faults(&sources, &diagnostics));
        }
        Ok(Draft { text, sources, file, document, models, trial: Trial::Unknown, expanded: 0 })
    }

    fn trial_budget(self) -> Budget {
        self.budget.clone().with_memory(TRIAL_BYTES).with_work(TRIAL_WORK)
    }

    /// Compiles a whole file, and searches it.
    pub fn file(self, text: String) -> Result<Draft, Refusal> {
        let mut draft = self.compile(text)?;
        let problems = draft.document.problems().len();
        if problems != 1 {
            return Err(Refusal::Faults(format!(
                "The file must have exactly one `problem` block, and it has {problems}."
            )));
        }
        for method in [Method::Cheapest, Method::Any] {
            let solution = solve(draft.model(), method, &self.trial_budget());
            self.budget.check()?;
            draft.expanded += solution.expanded;
            draft.trial = match solution.answer {
                Answer::Error { diagnostic, steps } => {
                    let error = path_to(draft.model(), &diagnostic, &steps);
                    return Err(faults(&draft.sources, [&error]));
                }
                Answer::Plan { run, optimal, .. } => Trial::Plan { run, optimal },
                Answer::Exhausted { .. } => Trial::NoPlan,
                _ => continue,
            };
            break;
        }
        Ok(draft)
    }

    /// The draft with `lines` added, and not searched. Only advice and tests can be added so.
    pub fn extend(self, draft: &Draft, place: Place, lines: &str) -> Result<Draft, Refusal> {
        let [space, problem] = draft.document.closing_braces();
        let brace = match place {
            Place::Space => space.or(problem),
            Place::Problem => problem,
            Place::File => None,
        };
        let text = match brace.map(|brace| draft.text.split_at(brace.start as usize)) {
            _ if lines.trim().is_empty() => draft.text.clone(),
            Some((before, after)) => {
                let lines = lines.lines().map(str::trim).filter(|line| !line.is_empty());
                let lines: String = lines.map(|line| format!("  {line}\n")).collect();
                format!("{}\n\n{lines}{after}", before.trim_end())
            }
            None => format!("{}\n\n{}\n", draft.text.trim_end(), lines.trim()),
        };
        let extended = self.compile(text)?;
        let rules = |model: &Model| {
            print(&Model {
                advice: Vec::new(),
                estimate: None,
                expects: Vec::new(),
                display_units: draft.model().display_units.clone(),
                ..model.clone()
            })
        };
        if extended.document.problems() != draft.document.problems()
            || rules(extended.model()) != rules(draft.model())
        {
            return Err(
                "This step may add only the lines that it asks for; it may not change the \
                rules or the data, or add a problem."
                    .into(),
            );
        }
        Ok(extended)
    }

    /// The text of each `expect` in the draft, and how it fared.
    pub fn expects(self, draft: &Draft) -> Result<Vec<(String, Verdict)>, Limit> {
        let run = |model| run_expects(model, &draft.sources, &self.trial_budget());
        let findings = draft.models.iter().flat_map(run);
        let verdicts = findings.map(|one| (draft.sources.snippet(one.span).into(), one.verdict));
        let verdicts = verdicts.collect();
        self.budget.check().map(|()| verdicts)
    }
}

impl Draft {
    /// Of the person's problem.
    pub fn model(&self) -> &Model {
        &self.models[0]
    }

    pub fn subject(&self) -> Subject<'_> {
        let (document, sources, model) = (&self.document, &self.sources, self.model());
        Subject { document, sources, name: &model.problem, settings: &[], model }
    }

    /// The problem's space, be it its own or the library's, and then the problem.
    pub fn blocks(&self) -> Vec<&Declaration> {
        let model = self.model();
        let names =
            [(DeclarationKind::Space, &model.space), (DeclarationKind::Problem, &model.problem)];
        let find = |(kind, name)| {
            self.document
                .outline()
                .find(|block| block.kind == kind && block.name.as_ref() == Some(name))
        };
        names.into_iter().filter_map(find).collect()
    }

    pub fn has_own_space(&self) -> bool {
        self.document.closing_braces()[0].is_some()
    }

    /// The trial's answer in a few words.
    pub fn answer(&self) -> String {
        match &self.trial {
            Trial::Plan { run, .. } => {
                format!("a plan costing {}", self.model().show_cost(run.cost))
            }
            Trial::NoPlan => "no plan".into(),
            Trial::Unknown => "no answer from a short search".into(),
        }
    }

    /// The trial's answer in full, with no name from the file but those in its descriptions.
    pub fn result(&self) -> String {
        let (model, unlimited) = (self.model(), Budget::default());
        let run = match &self.trial {
            Trial::Plan { run, .. } => run,
            Trial::NoPlan => return "No plan exists: no reachable state meets the goal.".into(),
            Trial::Unknown => return "A short search found no plan, and no proof either.".into(),
        };
        let mut text = String::new();
        for &slot in model.choices.iter().flat_map(|choice| &choice.slots) {
            let (name, value) = (model.slot_name(slot), model.show_slot(slot, &run.start[slot]));
            text += &format!("Start with {name} = {value}.\n");
        }
        let interpreter = Interpreter::new(model, &unlimited);
        for (number, (state, taken)) in (1..=STEPS_SHOWN).zip(run.states().zip(&run.transitions)) {
            let words = interpreter.describe(&state, &taken.step);
            text += &format!("{number}. {words} (cost {})\n", model.show_cost(taken.cost));
        }
        if run.transitions.len() > STEPS_SHOWN {
            text += "The later steps are not shown, so the goal cannot be checked.\n";
        }
        let steps = count(run.transitions.len() as u64, "step");
        text + &format!("In all {steps}, costing {}.", model.show_cost(run.cost))
    }

    /// What the file says, for when the model gave no summary.
    pub fn summary(&self) -> Vec<String> {
        let model = self.model();
        let goals = join_and(model.goals.iter().map(|goal| quote(&self.sources, goal.span)));
        let operators = join_and(model.operators.iter().map(|operator| &operator.name));
        let lines = [format!("The moves are {operators}."), format!("The goal is {goals}.")];
        model.description.iter().cloned().chain(lines).collect()
    }
}
