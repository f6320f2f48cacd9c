//! From a Model to an answer, doing no more preparation than the problem proves to need.

use std::sync::Arc;

use polya_base::{Budget, Limit, Number};
use polya_model::{Model, Run};
use polya_task::{Compiled, Cost, GroundError, Machine, Query, Task};

use crate::confirm::{Answer, confirm};
use crate::engine::{Ending, Path};
use crate::means_ends::{Narrator, Style};
use crate::meter::Meter;
use crate::portfolio::News;
use crate::problem::Problem;
use crate::{Method, informed, means_ends, portfolio, weak};

/// A task with no more actions than this first gets a weak search, of this much work.
const FEW_ACTIONS: usize = 100;
const OPENING_WORK: u64 = 3_000;

#[derive(Clone, Debug)]
pub struct Solution {
    pub answer: Answer,
    pub expanded: u64,
    /// The method that was asked for, or the one that gave the answer.
    pub method: Method,
}

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// With more than one, the automatic methods may give a different plan on each run.
    pub threads: usize,
    /// Takes each line of the reasoning of `goal-stack` and `means-ends`, or of the news of a race.
    pub trace: Option<&'a dyn Fn(&str)>,
    /// Is told, on the caller's thread, of each cheaper plan that is found while a search goes on.
    /// The plan has been replayed. The answer's own plan may not be among them.
    pub on_plan: Option<&'a dyn Fn(&Run)>,
}

pub fn solve(model: &Model, method: Method, budget: &Budget) -> Solution {
    solve_with(model, method, budget, Options::default())
}

pub fn solve_with(
    model: &Model,
    method: Method,
    budget: &Budget,
    options: Options<'_>,
) -> Solution {
    solution(method, budget, |unproved, meter| {
        let mut task = Task::ground(model, budget)?;
        let query = task.problem(budget)?;
        let found = answer(model, (&task, query), method, options, unproved, meter);
        budget.discard(task);
        found
    })
}

/// Answers a query of a Task that is already ground. The plan is replayed on `model`, which must
/// have the query's starts and goal.
pub fn solve_query(
    model: &Model,
    task: &Task<'_>,
    query: Query,
    method: Method,
    budget: &Budget,
) -> Solution {
    solution(method, budget, |unproved, meter| {
        answer(model, (task, query), method, Options::default(), unproved, meter)
    })
}

fn solution(
    method: Method,
    budget: &Budget,
    answer: impl FnOnce(&mut Option<(Run, Method)>, &mut Meter) -> Result<(Answer, Method), GroundError>,
) -> Solution {
    let mut meter = Meter::new(budget);
    let mut unproved = None;
    let found = answer(&mut unproved, &mut meter).unwrap_or_else(|error| {
        let answer = match error {
            GroundError::Limit(limit, grounding) => {
                Answer::Limit { limit, grounding, unbounded: Vec::new() }
            }
            GroundError::Invalid(diagnostic) => Answer::Error { diagnostic, steps: Vec::new() },
        };
        (answer, method)
    });
    let (answer, method) = match (found, unproved) {
        ((Answer::Limit { limit, .. }, _), Some((run, method))) => {
            (Answer::Plan { run, optimal: false, limit: Some(limit) }, method)
        }
        ((Answer::Plan { run: later, limit: limit @ Some(_), .. }, _), Some((run, method)))
            if run.cost < later.cost =>
        {
            (Answer::Plan { run, optimal: false, limit }, method)
        }
        (found, _) => found,
    };
    Solution { answer, expanded: meter.expanded, method }
}

/// A plan that the opening search finds, but has no time to prove, is left in `fallback`.
fn answer(
    model: &Model,
    (task, mut query): (&Task<'_>, Query),
    method: Method,
    options: Options<'_>,
    fallback: &mut Option<(Run, Method)>,
    meter: &mut Meter,
) -> Result<(Answer, Method), GroundError> {
    let whole = meter.budget.clone();
    if method != Method::Explore {
        task.focus(&mut query);
    }
    let budget = whole.holding(task.bytes());
    let advised = model.estimate.is_some() || !model.advice.is_empty();
    let opens =
        matches!(method, Method::Cheapest | Method::Any) && task.actions.len() <= FEW_ACTIONS;
    let compile = || task.compile(&query, &budget);
    let mut compiled = (method.is_weak() || opens || advised).then(compile).transpose()?;
    let search = |compiled: &Compiled, budget: Budget, meter: &mut Meter| {
        meter.budget = budget.holding(compiled.bytes());
        match compiled.cost_step() {
            Some(step) => weakly::<i64>(model, task, compiled, step, method, meter),
            None => weakly::<Number>(model, task, compiled, Number::ONE, method, meter),
        }
    };
    if let Some(compiled) = compiled.as_ref().filter(|_| opens) {
        match search(compiled, budget.clone().with_work(OPENING_WORK), meter) {
            (Answer::Limit { .. }, _) => {}
            (Answer::Plan { run, limit: Some(_), .. }, method) => {
                options.on_plan.inspect(|on_plan| on_plan(&run));
                budget.has_result();
                *fallback = Some((run, method));
            }
            found => return Ok(found),
        }
    }
    let form = match (!method.is_weak()).then(|| task.form(&query, &budget)).transpose() {
        Err(GroundError::Limit(Limit::Memory, _)) => None,
        form => form?,
    };
    if compiled.is_none() && form.as_ref().is_none_or(|form| !form.exact) {
        compiled = Some(compile()?);
    }
    let form = match (form, &compiled) {
        (Some(form), Some(compiled)) if compiled.cost_step() == Some(form.cost_step) => form,
        (Some(form), _) if form.exact => {
            compiled = None;
            form
        }
        // Heuristics count in whole steps of cost.
        (_, compiled) => {
            return Ok(search(compiled.as_ref().expect("it was compiled"), budget.clone(), meter));
        }
    };

    let problem = Problem::new(form, compiled.map(Arc::new));
    let held = problem.bytes() + problem.compiled.as_deref().map_or(0, Compiled::bytes);
    budget.afford(held)?;
    meter.budget = budget.holding(held);
    let confirmed = |ending| confirm(model, task, problem.form.cost_step, ending, &budget);
    let unproved = |path: Path<i64>| Ending::Plan { optimal: path.cost == 0, path, limit: None };
    let incomplete = |found: Result<_, _>| (found.map_or_else(|ending| ending, unproved), method);
    let (ending, method) = match method {
        Method::EnforcedHillClimbing => incomplete(informed::climb(&problem, meter)),
        Method::GoalStack | Method::MeansEnds => {
            let style =
                if method == Method::GoalStack { Style::GoalStack } else { Style::Differences };
            let fact = |fact| task.show_fact(&problem.form, fact);
            let action = |action| model.show_step(&task.step(action), polya_model::Style::Code);
            let narrator =
                options.trace.map(|line| Narrator { fact: &fact, action: &action, line });
            incomplete(means_ends::plan(&problem, style, narrator.as_ref(), meter))
        }
        _ => portfolio::race(&problem, method, options.threads, meter, &mut |news| {
            if let Some(trace) = options.trace {
                trace(&news.words(problem.form.cost_step));
            }
            if matches!(news, News::Plan(..)) {
                budget.has_result();
            }
            if let (News::Plan(_, path), Some(on_plan)) = (news, options.on_plan)
                && method.is_optimal()
                && let Answer::Plan { run, .. } = confirmed(unproved(path))
                && fallback.as_ref().is_none_or(|(known, _)| run.cost < known.cost)
            {
                on_plan(&run);
            }
        }),
    };
    let answer = confirmed(ending);
    budget.discard(problem);
    Ok((answer, method))
}

fn weakly<C: Cost>(
    model: &Model,
    task: &Task<'_>,
    compiled: &Compiled,
    cost_step: Number,
    method: Method,
    meter: &mut Meter,
) -> (Answer, Method) {
    let machine = || Machine::<C>::new(compiled).expect("costs are whole if they have a step");
    let (ending, method) = weak::search(machine, method, meter);
    (confirm(model, task, cost_step, ending, &meter.budget), method)
}
