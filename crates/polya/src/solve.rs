//! `polya solve`.

use polya_audit::{path_to, quote, unsolvable_core};
use polya_base::{Limit, count, join_and};
use polya_model::{Model, Run};
use polya_search::{Answer, Method, Solution};

use crate::load::Loaded;
use crate::pddl::Seeks;
use crate::report::Halt;
use crate::{Input, Options, Report, Status, agent, files, hierarchy, plan};

/// Finds a cheapest plan, or proves that there is none.
pub fn solve(input: &Input, options: &Options) -> Report {
    Report::of(options, |report| {
        let by_agent = agent::method(options);
        let method = if by_agent.is_some() { Method::Cheapest } else { method(options)? };
        report.notes.seeks = Some(if options.any { Seeks::Any } else { Seeks::Cheapest });
        let loaded = Loaded::new(input, options, report)?;
        let model = loaded.model(options, report)?;
        loaded.require_plans(&model, report)?;
        let spaces = if loaded.is_pddl() { &[] } else { std::slice::from_ref(&model) };
        // An agent keeps what it has learned, even without a plan.
        let budget =
            if by_agent.is_some() { loaded.budget.clone() } else { loaded.budget.all_or_nothing() };
        let (options, budget) = &options.for_search(spaces, &budget);
        // If the file cannot be written, the last write says so.
        let keep = |run: &Run| {
            if let Some(path) = &options.output {
                _ = files::write(path, &plan::plan_file(&model, run, loaded.is_pddl()));
            }
        };
        let extras = polya_search::Options {
            threads: options.threads,
            trace: options.trace.as_deref().map(|trace| trace as &dyn Fn(&str)),
            on_plan: options.output.is_some().then_some(&keep),
        };
        let search = |method| hierarchy::solve(&loaded, &model, method, budget, extras);
        let mut tally = agent::Tally::default();
        let (Solution { answer, expanded, method }, below) = match (by_agent, report.notes.method) {
            (Some(method), _) => {
                let (solution, below, own) =
                    agent::solve(&loaded, &model, method, options, budget)?;
                tally = own;
                (solution, below)
            }
            // The analyst's choice may be incomplete, so the usual method stands behind it.
            (_, Some(chosen)) if method == Method::Any && chosen != Method::UniformCost => {
                match search(chosen) {
                    (Solution { answer: Answer::GaveUp, .. }, _) => search(method),
                    solution => solution,
                }
            }
            _ => search(method),
        };
        let method = by_agent.map_or(method.name(), |method| method.name());
        (report.expanded, report.method) = (expanded, Some(method.into()));
        let states = count(expanded, "state");
        let scope =
            if report.understood.is_empty() { "" } else { " for the problem as understood" };
        (report.status, report.message) = match answer {
            Answer::Plan { run, optimal, limit } => {
                let described = plan::describe(&model, &loaded.sources, &run, true, budget, report);
                if report.notes.reviewed_cost.is_some_and(|reviewed| run.cost < reviewed) {
                    report
                        .doubts
                        .push("The reviewer saw only a dearer plan, from a shorter search.".into());
                }
                if let Some(path) = &options.output {
                    files::write(path, &plan::plan_file(&model, &run, loaded.is_pddl()))
                        .map_err(Halt::error)?;
                }
                if let Err(limit) = described {
                    return Err(unreported(&model, &run, limit, options, report));
                }
                let optimal = optimal && !report.notes.is_cost_unproved;
                report.optimal = Some(optimal);
                let proof = match limit {
                    _ if run.transitions.is_empty() => "The goal holds at the start.".into(),
                    _ if optimal => format!("Proved cheapest{scope}."),
                    Some(limit) => {
                        format!("Not proved cheapest: {}.", report.note_limit(limit, options))
                    }
                    None => "There may be a cheaper plan.".into(),
                };
                (Status::Solved, format!("Solved in {}. {proof}", plan::size(&model, &run)))
            }
            Answer::Exhausted { illegal_start: Some(rule) } => (
                Status::Unsolvable,
                format!(
                    "No plan exists{scope}: the initial state is illegal by the rule {}.",
                    quote(&loaded.sources, rule)
                ),
            ),
            Answer::Exhausted { .. } => {
                // The proof stands even if there is no time left to explain it.
                let core = (!loaded.is_pddl())
                    .then(|| unsolvable_core(&model, &loaded.sources, budget).ok().flatten())
                    .flatten();
                let why = core.filter(|core| !core.whole_goal).map(|core| {
                    report.scenario = core.steps;
                    format!(" {}", core.text)
                });
                let proof =
                    format!("no state that can be reached meets the goal ({states} expanded)");
                (
                    Status::Unsolvable,
                    format!("No plan exists{scope}: {proof}.{}", why.unwrap_or_default()),
                )
            }
            Answer::GaveUp => {
                report.limit = Some("incomplete".into());
                (
                    Status::Limit,
                    format!(
                        "No answer: {method} gave up. It is incomplete, so a plan may exist; try another method."
                    ),
                )
            }
            Answer::Limit { limit, grounding, unbounded } => {
                let when = grounding.map_or(format!("after {states}"), |operator| {
                    format!("while grounding the operator `{operator}`")
                });
                (
                    Status::Limit,
                    format!(
                        "No answer: {} {when}.{}",
                        report.note_limit(limit, options),
                        // PDDL has no ranges to declare.
                        remedy(limit, if loaded.is_pddl() { &[] } else { &unbounded })
                    ),
                )
            }
            Answer::Error { diagnostic, steps } => {
                report.diagnose(&loaded.sources, [&path_to(&model, &diagnostic, &steps)]);
                return Err(report.halt_on_errors());
            }
            Answer::Disagreement(message) => {
                return Err(Halt::error(format!(
                    "This is a bug in polya, so there is no answer: {message}."
                )));
            }
        };
        below.annotate(report);
        tally.annotate(report);
        if matches!(report.status, Status::Solved | Status::Unsolvable) && !report.doubts.is_empty()
        {
            report.message += &format!(
                " Mind the {}.",
                if report.doubts.len() == 1 { "doubt" } else { "doubts" }
            );
        }
        budget.discard((loaded, model));
        Ok(())
    })
}

fn unreported(
    model: &Model,
    run: &Run,
    limit: Limit,
    options: &Options,
    report: &mut Report,
) -> Halt {
    report.note_limit(limit, options);
    let repair = match &options.output {
        Some(path) => format!("It is in {}.", path.display()),
        None => "Raise --time-limit, or give --plan-file.".into(),
    };
    let size = plan::size(model, run);
    Halt::With(
        Status::Limit,
        format!("A plan of {size} was found, and is too long to report in time. {repair}"),
    )
}

fn remedy(limit: Limit, unbounded: &[String]) -> String {
    match limit {
        Limit::Interrupted => String::new(),
        _ if !unbounded.is_empty() => {
            format!(
                " The space may be endless, as no range is declared for {}. Declare one, or raise the limit.",
                join_and(unbounded.iter().map(|name| format!("`{name}`")))
            )
        }
        Limit::Time => " A plan may still exist: raise --time-limit, or try --any.".into(),
        Limit::Memory => " A plan may still exist: raise --memory-limit, or try --any.".into(),
    }
}

fn method(options: &Options) -> Result<Method, Halt> {
    if options.learn || options.knowledge.is_some() {
        return Err(Halt::error("Only a Soar agent learns: add --method soar."));
    }
    let Some(name) = &options.method else {
        return Ok(if options.any { Method::Any } else { Method::Cheapest });
    };
    let plain = |name: &str| name.to_lowercase().replace('*', "star").replace(['-', '_'], "");
    let found = Method::NAMED.iter().find(|row| plain(row.0) == plain(name));
    found.map(|row| row.1).ok_or_else(|| {
        Halt::error(format!(
            "There is no method called `{name}`. The methods are {}.",
            join_and(
                Method::NAMED
                    .map(|row| row.0)
                    .into_iter()
                    .chain(polya_soar_rules::Method::NAMED.map(|row| row.0))
            )
        ))
    })
}
