//! A problem as a Soar agent: `export --to soar`, and `solve --method soar`.

mod knowledge;

use std::cell::RefCell;

use polya_audit::{AdviceVerdict, Subject, audit_advice};
use polya_base::{Budget, Diagnostic, Limit, Span, count};
use polya_model::{Advice, Fault, Interpreter, Model, State, Step, Stop, Value};
use polya_notation::Subproblem;
use polya_search::{Answer, Solution};
use polya_soar_rules::{Attempt, Export, Levels, Method, Outcome, Refusal, Unfinished};

use crate::hierarchy::{self, Below};
use crate::load::Loaded;
use crate::report::Halt;
use crate::{Options, Report, Status};
use knowledge::Knowledge;

/// The method that `options` name, if it is one of the agent's.
pub fn method(options: &Options) -> Option<Method> {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "");
    let name = plain(options.method.as_ref()?);
    Method::NAMED.iter().find(|row| plain(row.0) == name).map(|row| row.1)
}

struct Lower<'a>(&'a Loaded, &'a Budget);

impl Levels for Lower<'_> {
    fn reads(&self, model: &Model, state: &[Value], step: &Step) -> Vec<usize> {
        hierarchy::slots_read(model, state, step, self.1)
    }

    fn pose(&self, model: &Model, state: &[Value], step: &Step) -> Result<(String, Model), Stop> {
        let lost = || Diagnostic::error(model[step.operator].span, "the step poses no problem");
        let problem = Subproblem::of(model, state, step, self.1)?;
        let problem = problem.ok_or_else(|| Stop::Fault(Fault(lost())))?;
        let checked = self.0.document.lower_model(&problem, self.1)?;
        let error = checked.diagnostics.into_iter().find(Diagnostic::is_error);
        let lower = checked.model.ok_or_else(|| Stop::Fault(Fault(error.unwrap_or_else(lost))))?;
        Ok((problem.key, lower))
    }
}

/// The places of the advice that the audit keeps.
fn kept_advice(loaded: &Loaded, model: &Model, budget: &Budget) -> Result<Vec<Span>, Limit> {
    let Loaded { document, sources, settings, .. } = loaded;
    let audits =
        audit_advice(Subject { document, sources, name: &model.problem, settings, model }, budget)?;
    let kept =
        audits.into_iter().filter(|audit| matches!(audit.verdict, AdviceVerdict::Kept { .. }));
    Ok(kept.map(|audit| audit.span).collect())
}

fn agent(
    loaded: &Loaded,
    model: &Model,
    kept: &[Span],
    method: Method,
    budget: &Budget,
) -> Result<Export, Refusal> {
    let mut model = model.clone();
    model.estimate.take_if(|estimate| !kept.contains(&estimate.span));
    model.advice.retain(|advice| {
        kept.contains(&match advice {
            Advice::AvoidState(condition) | Advice::PreferState(condition) => condition.span,
            Advice::Avoid(steps) | Advice::Prefer(steps) => steps.span,
            Advice::Order(better, worse) => better.span.to(worse.span),
        })
    });
    polya_soar_rules::export(&model, method, &Lower(loaded, budget), budget)
}

/// The agent's source, and a remark on its advice.
pub fn export(
    loaded: &Loaded,
    model: &Model,
    options: &Options,
    report: &mut Report,
) -> Result<(String, String), Halt> {
    let method = match (&options.method, method(options)) {
        (Some(name), None) => {
            let names = polya_base::join_and(Method::NAMED.map(|row| row.0));
            return Err(Halt::error(format!(
                "An agent has no method called `{name}`, only {names}."
            )));
        }
        (_, method) => method.unwrap_or_default(),
    };
    let kept = kept_advice(loaded, model, &loaded.budget)?;
    let agent =
        agent(loaded, model, &kept, method, &loaded.budget).map_err(|refusal| match refusal {
            Refusal::Limit(limit) => limit.into(),
            Refusal::Inexpressible(diagnostic) => {
                report.diagnose(&loaded.sources, [&diagnostic]);
                report.halt_on_errors()
            }
        })?;
    let remark = match model.advice.len() + usize::from(model.estimate.is_some()) {
        0 => String::new(),
        all => {
            format!(" The audit kept {} of {} of advice.", kept.len(), count(all as u64, "piece"))
        }
    };
    Ok((agent.source(options.learn), remark))
}

/// What the agents of one call have done.
#[derive(Default)]
pub struct Tally {
    /// Those of the top level's agent whose answer is given.
    decisions: Option<u64>,
    learned: Option<u64>,
    too_deep: bool,
}

impl Tally {
    pub fn annotate(&self, report: &mut Report) {
        (report.decisions, report.chunks_learned) = (self.decisions, self.learned);
        if self.too_deep && report.status == Status::Limit {
            report.message = "No answer: the search went deeper than Soar's stack of states \
                              allows. A plan may exist; try another method."
                .into();
        }
        if let Some(decisions) = self.decisions {
            let learned =
                self.learned.map(|chunks| format!(" and learned {}", count(chunks, "chunk")));
            let decisions = count(decisions, "decision");
            report.message +=
                &format!(" The agent took {decisions}{}.", learned.unwrap_or_default());
        }
    }
}

struct Solver<'a> {
    loaded: &'a Loaded,
    method: Method,
    any: bool,
    kept: Vec<Span>,
    knowledge: Knowledge,
    tally: Tally,
    states: u64,
}

/// As [`hierarchy::solve`], with an agent for the search.
pub fn solve(
    loaded: &Loaded,
    model: &Model,
    method: Method,
    options: &Options,
    budget: &Budget,
) -> Result<(Solution, Below, Tally), Halt> {
    let learns = options.learn || options.knowledge.is_some();
    let solver = RefCell::new(Solver {
        loaded,
        method,
        any: options.any,
        knowledge: Knowledge::read(options)?,
        kept: kept_advice(loaded, model, budget)?,
        tally: Tally { learned: learns.then_some(0), ..Tally::default() },
        states: 0,
    });
    let search = |model: &Model, budget: &Budget| solver.borrow_mut().search(model, budget);
    let (solution, below) = hierarchy::solve_by(loaded, model, &search, budget);
    let Solver { knowledge, tally, .. } = solver.into_inner();
    knowledge.write(options)?;
    Ok((solution, below, tally))
}

impl Solver<'_> {
    fn search(&mut self, model: &Model, budget: &Budget) -> Solution {
        let kept = std::mem::take(&mut self.kept);
        let (mut answer, mut decisions, prunes) = self.attempt(model, &kept, budget);
        // Advice proves nothing, so an agent without it has the last word.
        let has_plan = matches!(answer, Answer::Plan { .. });
        let wants_proof = !self.any && self.method == Method::IterativeDeepening;
        if prunes && (matches!(answer, Answer::Exhausted { .. }) || has_plan && wants_proof) {
            match (&mut answer, self.attempt(model, &[], budget)) {
                (Answer::Plan { run, optimal, .. }, (Answer::Plan { run: best, .. }, ..))
                    if run.cost == best.cost =>
                {
                    *optimal = true;
                }
                (Answer::Plan { limit: cut, .. }, (Answer::Limit { limit, .. }, ..)) => {
                    *cut = Some(limit)
                }
                (_, blind) => (answer, decisions) = (blind.0, blind.1),
            }
        }
        self.tally.decisions = self.tally.decisions.or(decisions);
        let method = polya_search::Method::IterativeDeepening;
        Solution { answer, expanded: std::mem::take(&mut self.states), method }
    }

    /// One agent's answer, its decisions, and whether advice pruned its search.
    fn attempt(
        &mut self,
        model: &Model,
        kept: &[Span],
        budget: &Budget,
    ) -> (Answer, Option<u64>, bool) {
        let agent = match agent(self.loaded, model, kept, self.method, budget) {
            Ok(agent) => agent,
            Err(Refusal::Limit(limit)) => return (stopped(limit), None, false),
            Err(Refusal::Inexpressible(diagnostic)) => {
                return (Answer::Error { diagnostic, steps: Vec::new() }, None, false);
            }
        };
        let Attempt { outcome, decisions, states, learned, chunks } =
            agent.run(self.tally.learned.is_some(), self.knowledge.of(&agent), budget);
        self.knowledge.keep(&agent, chunks);
        self.states += states;
        self.tally.learned = self.tally.learned.map(|before| before + learned);
        self.tally.too_deep |= outcome == Err(Unfinished::TooDeep);
        let answer = match outcome {
            Ok(Outcome::Plan { start, steps }) => {
                let optimal = self.method == Method::IterativeDeepening && !agent.prunes;
                replay(model, model.starts().get(start), &steps, optimal)
            }
            Ok(Outcome::NoPlan) => {
                Answer::Exhausted { illegal_start: illegal_start(model, budget) }
            }
            Ok(Outcome::Stuck) | Err(Unfinished::TooDeep) => Answer::GaveUp,
            Ok(Outcome::Error(place)) => explain(model, &place, budget),
            Err(Unfinished::Limit(limit)) => stopped(limit),
            Err(Unfinished::Broken(why)) => Answer::Disagreement(why),
        };
        (answer, Some(decisions), agent.prunes)
    }
}

fn stopped(limit: Limit) -> Answer {
    Answer::Limit { limit, grounding: None, unbounded: Vec::new() }
}

fn replay(model: &Model, start: Option<&State>, steps: &[Step], optimal: bool) -> Answer {
    // A plan found just in time must still be replayed.
    let unlimited = Budget::default();
    match start.map(|start| Interpreter::new(model, &unlimited).replay(start, steps, true)) {
        Some(Ok(run)) if run.broken.is_none() => {
            Answer::Plan { optimal: optimal || run.cost.is_zero(), run, limit: None }
        }
        _ => Answer::Disagreement("the interpreter rejected the agent's plan".into()),
    }
}

/// A rule that the first initial state breaks, if every one is illegal.
fn illegal_start(model: &Model, budget: &Budget) -> Option<Span> {
    let broken = |start: &State| Interpreter::new(model, budget).broken_rule(start).ok().flatten();
    model.starts().iter().map(broken).collect::<Option<Vec<_>>>()?.first().copied()
}

/// The agent knows only where it met an error. A short ordinary search can say what, and how.
fn explain(model: &Model, place: &str, budget: &Budget) -> Answer {
    const WORK: u64 = 1_000_000;
    let brief = budget.clone().with_work(WORK);
    match polya_search::solve(model, polya_search::Method::Explore, &brief).answer {
        error @ Answer::Error { .. } if place.starts_with("in ") && !model.is_hierarchical() => {
            error
        }
        _ => {
            let span = model.goals.first().map(|goal| goal.span).unwrap_or_default();
            let error = Diagnostic::error(
                span,
                format!("on the way to this goal, the agent met an error: {place}"),
            );
            Answer::Error {
                diagnostic: error.help("run `polya check`, or use another method"),
                steps: Vec::new(),
            }
        }
    }
}
