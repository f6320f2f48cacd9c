//! Planning on several levels: a step of an operator with a `by` needs a plan for its sub-problem.
//!
//! Search ignores `by`, so it plans in a relaxation. Each step found to have no plan below it is
//! ruled out of the Model, which stays a relaxation. So a cheapest plan there whose steps can all
//! be carried out is cheapest, and if no plan is left then there is none.

mod below;
mod exclusion;
mod flatten;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use polya_audit::path_to;
use polya_base::{Budget, Diagnostic, Limit, Progress};
use polya_model::{Fault, Interpreter, Model, Outcome, Reason, Run, State, Step, Stop, Value};
use polya_notation::Subproblem;
use polya_search::{Answer, Method, Solution};

use crate::load::Loaded;
use crate::report::Halt;
use crate::{Report, plan};
pub use below::Below;
use below::{LowerPlan, why_not};
use exclusion::Exclusion;
pub use exclusion::slots_read;
pub use flatten::{flatten, settle};

/// About what one step takes in a report.
const STEP_BYTES: usize = 1 << 10;

/// For each search of a sub-problem that may not be needed.
const LOOK_AHEAD_WORK: u64 = 10_000;

/// An answer that is neither a plan nor a proof that there is none.
type Unsettled = Box<Answer>;

fn stopped(limit: Limit) -> Unsettled {
    Answer::Limit { limit, grounding: None, unbounded: Vec::new() }.into()
}

fn erred(diagnostic: Diagnostic) -> Unsettled {
    Answer::Error { diagnostic, steps: Vec::new() }.into()
}

/// `answer`, as met after `path`.
fn after(mut answer: Unsettled, path: &[Step]) -> Unsettled {
    if let Answer::Error { steps, .. } = &mut *answer {
        *steps = path.to_vec();
    }
    answer
}

/// `answer` from a lower Model, whose steps mean nothing above it.
fn from_below(model: &Model, answer: Unsettled) -> Unsettled {
    let Answer::Error { diagnostic, steps } = &*answer else { return answer };
    let error = path_to(model, diagnostic, steps);
    erred(Diagnostic { message: format!("{} (in `{}`)", error.message, model.space), ..error })
}

/// [`polya_search::solve`], on every level. A plan is optimal only if it is so on each.
/// `options` serve only a space of one level, where any plan found on the way stands.
pub fn solve(
    loaded: &Loaded,
    model: &Model,
    method: Method,
    budget: &Budget,
    options: polya_search::Options<'_>,
) -> (Solution, Below) {
    if !model.is_hierarchical() {
        return (polya_search::solve_with(model, method, budget, options), Below::default());
    }
    let mut levels = Levels::new(loaded, method, budget);
    let (solution, below) = levels.solve(&mut Cow::Borrowed(model), method);
    (Solution { expanded: levels.expanded, ..solution }, below)
}

/// Answers for one Model, in place of [`polya_search::solve`].
type Search<'a> = &'a dyn Fn(&Model, &Budget) -> Solution;

/// [`solve`], with another search.
pub fn solve_by(
    loaded: &Loaded,
    model: &Model,
    search: Search<'_>,
    budget: &Budget,
) -> (Solution, Below) {
    let mut levels = Levels { search: Some(search), ..Levels::new(loaded, Method::Any, budget) };
    let (solution, below) = levels.solve(&mut Cow::Borrowed(model), Method::Any);
    (Solution { expanded: levels.expanded, ..solution }, below)
}

/// Replays `steps` as [`Interpreter::replay_from_any_start`] does, and finds a plan below each.
/// A step that has none breaks a requirement whose place is that of its `by`.
pub fn replay(
    loaded: &Loaded,
    model: &Model,
    steps: &[Step],
    to_goal: bool,
    report: &mut Report,
) -> Result<Option<(Run, Below)>, Halt> {
    let mut levels = Levels::new(loaded, Method::Any, &loaded.budget);
    let replayed = levels.replay(&mut Cow::Borrowed(model), steps, to_goal);
    replayed.map_err(|answer| match cause(model, *answer) {
        Stop::Limit(limit) => limit.into(),
        Stop::Fault(fault) => {
            report.diagnose(&loaded.sources, [&fault.0]);
            report.halt_on_errors()
        }
    })
}

/// Why a complete method left something unsettled.
fn cause(model: &Model, answer: Answer) -> Stop {
    Stop::Fault(Fault(match answer {
        Answer::Limit { limit, .. } => return limit.into(),
        Answer::Error { diagnostic, steps } => path_to(model, &diagnostic, &steps),
        other => Diagnostic::error(model.goals[0].span, format!("a bug in polya: {other:?}")),
    }))
}

struct Levels<'a> {
    loaded: &'a Loaded,
    /// For sub-problems.
    method: Method,
    search: Option<Search<'a>>,
    budget: Budget,
    /// By sub-problem; `None` if it is proved to have no plan.
    solved: HashMap<String, Option<Rc<LowerPlan>>>,
    explored: HashSet<String>,
    /// Roughly what `solved` holds.
    bytes: usize,
    expanded: u64,
}

impl<'a> Levels<'a> {
    fn new(loaded: &'a Loaded, method: Method, budget: &Budget) -> Self {
        let (solved, explored) = Default::default();
        Levels {
            loaded,
            method,
            search: None,
            budget: budget.clone(),
            solved,
            explored,
            bytes: 0,
            expanded: 0,
        }
    }

    fn search(&mut self, model: &Model, method: Method) -> Solution {
        let budget = &self.budget.holding(self.bytes);
        let solution = match self.search {
            Some(search) => search(model, budget),
            None => polya_search::solve(model, method, budget),
        };
        self.expanded += solution.expanded;
        solution
    }

    fn solve(&mut self, model: &mut Cow<'_, Model>, method: Method) -> (Solution, Below) {
        let mut below = Below::default();
        loop {
            let mut solution = self.search(model, method);
            match self.stands(model, &mut solution.answer, &mut below) {
                Ok(true) => return (solution, below),
                Ok(false) => {}
                Err(answer) => return (Solution { answer: *answer, ..solution }, Below::default()),
            }
        }
    }

    /// Whether an answer holds on every level. If not, a step that it rests on is now ruled out.
    fn stands(
        &mut self,
        model: &mut Cow<'_, Model>,
        answer: &mut Answer,
        below: &mut Below,
    ) -> Result<bool, Unsettled> {
        match answer {
            _ if !model.is_hierarchical() => Ok(true),
            Answer::Plan { run, optimal, limit } => {
                let steps: Vec<Step> = run.transitions.iter().map(|t| t.step.clone()).collect();
                let stands = self.carry_out(model, &run.start, &steps, below)?;
                *optimal &= below.lower().all(|plan| plan.optimal);
                *limit = limit.or(below.lower().find_map(|plan| plan.limit));
                Ok(stands)
            }
            // An error counts only if the way to it can be taken.
            Answer::Error { steps, .. } => {
                let mut from = None;
                for start in model.starts() {
                    let run = Interpreter::new(model, &self.budget).replay(&start, steps, true);
                    match run.map_err(stopped)?.broken.map(|broken| broken.reason) {
                        Some(Reason::Fault(_)) => from = Some(start),
                        // The search's numbers may overflow where the interpreter's do not.
                        None | Some(Reason::UnmetGoal(_)) => from = from.or(Some(start)),
                        Some(_) => {}
                    }
                }
                let stands =
                    from.map_or(Ok(true), |from| self.carry_out(model, &from, steps, below));
                below.plans.clear();
                stands
            }
            _ => Ok(true),
        }
    }

    /// Finds the plans below `steps`, as far as those apply; or rules out the first that has none.
    fn carry_out(
        &mut self,
        model: &mut Cow<'_, Model>,
        start: &State,
        steps: &[Step],
        below: &mut Below,
    ) -> Result<bool, Unsettled> {
        let mut state = start.clone();
        below.plans.clear();
        for (at, step) in steps.iter().enumerate() {
            let Some(next) = self.apply(model, &state, step)? else { break };
            let here = |answer| after(answer, &steps[..=at]);
            let plan = match self.pose(model, &state, step).map_err(here)? {
                Some(problem) => self.plan_of(&problem).map_err(here)?.map(Some),
                None => Some(None),
            };
            let Some(plan) = plan else {
                below.ruled_out = Some(why_not(model, step, &steps[..at]));
                below.plans.clear();
                Exclusion::of(model, &state, step, &self.budget).impose(model.to_mut());
                self.look_ahead(model, next, &steps[at + 1..]);
                return Ok(false);
            };
            below.plans.push(plan);
            state = next;
        }
        self.budget.afford(below.size().saturating_mul(STEP_BYTES)).map_err(stopped)?;
        Ok(true)
    }

    /// Rules out what it quickly can of the steps after a failed one, to save searches. They may
    /// never be reached, so an error or a limit among them is no answer.
    fn look_ahead(&mut self, model: &mut Cow<'_, Model>, mut state: State, steps: &[Step]) {
        let brief = self.budget.clone().with_work(LOOK_AHEAD_WORK);
        let whole = std::mem::replace(&mut self.budget, brief);
        for step in steps {
            let Ok(Some(next)) = self.apply(model, &state, step) else { break };
            let Ok(problem) = self.pose(model, &state, step) else { break };
            match problem.map(|problem| self.plan_of(&problem)) {
                Some(Ok(None)) => Exclusion::of(model, &state, step, &whole).impose(model.to_mut()),
                Some(Err(_)) => break,
                _ => {}
            }
            state = next;
        }
        self.budget = whole;
    }

    /// The state after a step that applies. An error in its body is for the one level to report.
    fn apply(
        &self,
        model: &Model,
        state: &[Value],
        step: &Step,
    ) -> Result<Option<State>, Unsettled> {
        match Interpreter::new(model, &self.budget).apply(state, step) {
            Ok(Outcome::Applied { state, .. }) => Ok(Some(state)),
            Err(Stop::Limit(limit)) => Err(stopped(limit)),
            _ => Ok(None),
        }
    }

    fn pose(
        &self,
        model: &Model,
        state: &[Value],
        step: &Step,
    ) -> Result<Option<Subproblem>, Unsettled> {
        self.budget.check().map_err(stopped)?;
        Subproblem::of(model, state, step, &self.budget).map_err(unsettled)
    }

    fn model_of(&self, problem: &Subproblem) -> Result<Model, Unsettled> {
        let checked = self.loaded.document.lower_model(problem, &self.budget).map_err(stopped)?;
        let error = checked.diagnostics.into_iter().find(Diagnostic::is_error);
        let lost = || Answer::Disagreement("a sub-problem has no Model and no error".into()).into();
        checked.model.ok_or_else(|| error.map_or_else(lost, erred))
    }

    fn plan_of(&mut self, problem: &Subproblem) -> Result<Option<Rc<LowerPlan>>, Unsettled> {
        if let Some(known) = self.solved.get(&problem.key) {
            return Ok(known.clone());
        }
        let done = self.solved.len() as u64;
        self.budget.report(Progress { phase: "refining", done, total: None, unit: "sub-problems" });
        let model = self.model_of(problem)?;
        let (solution, below) = self.solve(&mut Cow::Borrowed(&model), self.method);
        let plan = match solution.answer {
            Answer::Plan { run, optimal, limit } => {
                let mut report = Report::default();
                plan::describe(
                    &model,
                    &self.loaded.sources,
                    &run,
                    false,
                    &self.budget,
                    &mut report,
                )
                .map_err(stopped)?;
                below.attach(&mut report);
                let size = below.size().max(run.transitions.len());
                self.bytes += size * STEP_BYTES;
                Some(Rc::new(LowerPlan { report, size, optimal, limit }))
            }
            Answer::Exhausted { .. } => None,
            answer => return Err(from_below(&model, answer.into())),
        };
        self.bytes += problem.key.len();
        self.budget.afford(self.bytes).map_err(stopped)?;
        // A plan that a limit cut short may yet be bettered under a wider one.
        if plan.as_ref().is_none_or(|plan| plan.limit.is_none()) {
            self.solved.insert(problem.key.clone(), plan.clone());
        }
        Ok(plan)
    }

    fn replay(
        &mut self,
        model: &mut Cow<'_, Model>,
        steps: &[Step],
        to_goal: bool,
    ) -> Result<Option<(Run, Below)>, Unsettled> {
        let mut below = Below::default();
        loop {
            let run = Interpreter::new(model, &self.budget).replay_from_any_start(steps, to_goal);
            let Some(run) = run.map_err(stopped)? else { return Ok(None) };
            // A rule may meet an error just after a step that could not have been taken.
            let erred = run.broken.as_ref().is_some_and(|b| matches!(b.reason, Reason::Fault(_)));
            let taken = &steps[..steps.len().min(run.transitions.len() + usize::from(erred))];
            if !model.is_hierarchical() || self.carry_out(model, &run.start, taken, &mut below)? {
                return Ok(Some((run, below)));
            }
        }
    }
}

fn unsettled(stop: Stop) -> Unsettled {
    match stop {
        Stop::Limit(limit) => stopped(limit),
        Stop::Fault(fault) => erred(fault.0),
    }
}
