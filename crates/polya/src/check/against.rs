//! `polya check A --against B`.

use polya_audit::{Behaviour, Comparison, Difference, Effort, Scenario, Verdict, compare};
use polya_base::{Limit, count, join_and};
use polya_model::Model;

use super::{Models, load};
use crate::load::Loaded;
use crate::report::Halt;
use crate::{Input, Options, Report, Status, hierarchy};

pub fn compare_files(
    inputs: [&Input; 2],
    options: &Options,
    report: &mut Report,
) -> Result<(), Halt> {
    let (loaded, first) = load(inputs[0], options, report)?;
    let (other, second) = load(inputs[1], options, report)?;
    let names = match inputs.map(|input| input.name().to_string()) {
        [first, second] if first == second => ["the first".into(), "the second".into()],
        names => names,
    };
    let pairs = pair([&first, &second], &names, report)?;
    for [first, second] in &pairs {
        loaded.require_plans(first, report)?;
        other.require_plans(second, report)?;
    }
    if pairs.iter().flatten().any(|model| model.is_world()) {
        let scope = "Sensors, rewards, durations, desires, tasks and agents were not compared.";
        report.evidence.push(scope.into());
    }
    let both: Vec<Model> = pairs.iter().flatten().map(|&model| model.clone()).collect();
    let (options, budget) = &options.for_search(&both, &loaded.budget);
    if both.iter().any(Model::is_hierarchical) {
        let scope = "Lower levels were compared only by which steps they can carry out.";
        report.evidence.push(scope.into());
    }
    let mut flatten = |loaded: &Loaded, model| {
        hierarchy::flatten(loaded, model, budget).map_err(|verdict| match verdict {
            Verdict::Unknown(limit) => {
                let limit = report.note_limit(limit, options);
                Halt::With(Status::Limit, format!("No answer: {limit}."))
            }
            other => {
                if let Verdict::Error(diagnostic) = other {
                    report.diagnose(&loaded.sources, [&diagnostic]);
                }
                report.halt_on_errors()
            }
        })
    };
    let flat = |[first, second]: [_; 2]| Ok([flatten(&loaded, first)?, flatten(&other, second)?]);
    let pairs = pairs.into_iter().map(flat).collect::<Result<Vec<_>, Halt>>()?;
    // Every pair has a short turn first, as one endless space would use up the time.
    let mut results = Vec::new();
    for [first, second] in &pairs {
        results.push(compare(first, second, Effort::Quick, budget)?);
    }
    for (at, [first, second]) in pairs.iter().enumerate() {
        if !results.iter().any(differs) && !is_settled(&results[at]) {
            match compare(first, second, Effort::Full, budget) {
                Ok(result) => results[at] = result,
                Err(_) => break,
            }
        }
    }
    let problems: Vec<&str> = pairs.iter().map(|pair| pair[0].problem.as_str()).collect();
    for (problem, result) in problems.iter().zip(&results) {
        report.evidence.push(format!("`{problem}`: {}", summary(result, &names)));
        if let Behaviour::Same { states } | Behaviour::Unfinished { states, .. } = result.behaviour
        {
            report.expanded += states;
        }
    }
    let scenarios =
        problems.iter().zip(&results).filter_map(|(problem, result)| match &result.behaviour {
            Behaviour::Differs(scenario) => Some((problem, scenario)),
            _ => None,
        });
    let best = scenarios.min_by_key(|(_, s)| (s.difference == Difference::IdleStep, s.steps.len()));
    let other_answers = problems.iter().zip(&results).find(|row| row.1.same_answer == Some(false));
    let states = count(report.expanded, "state");
    (report.status, report.message) = match (best, other_answers) {
        (Some((problem, Scenario { steps, question, answers, .. })), _) => {
            (report.scenario, report.question) = (steps.clone(), Some(question.clone()));
            let answers = format!("  {}: {}\n  {}: {}", names[0], answers[0], names[1], answers[1]);
            (Status::Failed, format!("The two differ in `{problem}`. {question}\n{answers}"))
        }
        (None, Some((problem, result))) => {
            (Status::Failed, format!("The two differ in `{problem}`: {}.", answers(result, &names)))
        }
        _ if !results.iter().all(is_settled) => {
            let limit = report.note_limit(budget.check().err().unwrap_or(Limit::Memory), options);
            (Status::Limit, format!("No difference in {states}, but the comparison is not complete: {limit}."))
        }
        _ if results.iter().all(|result| matches!(result.behaviour, Behaviour::Same { .. })) => {
            (Status::Ok, format!("The two behave alike in the {states} that can be reached."))
        }
        _ => (
            Status::Ok,
            "The two agree on status and cost. Where their operators or objects differ, nothing more was compared.".into(),
        ),
    };
    Ok(())
}

/// Problems go by name, unless each file has just one. Tests always go by name.
fn pair<'m>(
    [first, second]: [&'m Models; 2],
    names: &[String; 2],
    report: &mut Report,
) -> Result<Vec<[&'m Model; 2]>, Halt> {
    let by_name = |own: &'m [Model], others: &'m [Model]| {
        let twin = |model: &'m Model| {
            Some([model, others.iter().find(|other| other.problem == model.problem)?])
        };
        own.iter().filter_map(twin).collect::<Vec<_>>()
    };
    let mut pairs = match (&first.problems[..], &second.problems[..]) {
        ([one], [other]) => vec![[one, other]],
        (own, others) => by_name(own, others),
    };
    for (side, models) in [first, second].into_iter().enumerate() {
        if models.problems.is_empty() {
            return Err(Halt::error(format!("There is no problem to compare in {}.", names[side])));
        }
        let alone = models
            .problems
            .iter()
            .filter(|&model| !pairs.iter().any(|pair| std::ptr::eq(pair[side], model)));
        let alone = join_and(alone.map(|model| format!("`{}`", model.problem)));
        if !alone.is_empty() {
            report.evidence.push(format!("Not compared, as only {} has it: {alone}.", names[side]));
        }
    }
    if pairs.is_empty() {
        return Err(Halt::error(
            "Problems are paired by name, and the two files have no name in common.",
        ));
    }
    pairs.extend(by_name(&first.tests, &second.tests));
    Ok(pairs)
}

fn differs(result: &Comparison) -> bool {
    matches!(result.behaviour, Behaviour::Differs(_)) || result.same_answer == Some(false)
}

fn is_settled(result: &Comparison) -> bool {
    match result.behaviour {
        Behaviour::Same { .. } | Behaviour::Differs(_) => true,
        Behaviour::Unfinished { .. } => false,
        Behaviour::Incomparable(_) => result.same_answer.is_some(),
    }
}

fn answers(result: &Comparison, names: &[String; 2]) -> String {
    match &result.answers {
        [first, _] if result.same_answer == Some(true) => format!("both have {first}"),
        [first, second] => format!("{} has {first}, and {} has {second}", names[0], names[1]),
    }
}

fn summary(result: &Comparison, names: &[String; 2]) -> String {
    let mut parts = vec![match &result.behaviour {
        Behaviour::Same { states } => format!("alike in {}", count(*states, "state")),
        Behaviour::Differs(_) => "behaviour differs".into(),
        Behaviour::Unfinished { states, .. } => {
            format!("alike in the first {}", count(*states, "state"))
        }
        Behaviour::Incomparable(why) => format!("only status and cost are compared, since {why}"),
    }];
    if result.same_answer.is_some() || !matches!(result.behaviour, Behaviour::Same { .. }) {
        parts.push(answers(result, names));
    }
    match result.plan_holds {
        [Some(true), Some(true)] if differs(result) => {
            parts.push("each one's plan is valid in the other".into())
        }
        holds => {
            for side in (0..2).filter(|_| differs(result)) {
                let verb = holds[side].map(|holds| if holds { "is" } else { "is not" });
                parts.extend(verb.map(|verb| {
                    format!("the plan of {} {verb} valid in {}", names[side], names[1 - side])
                }));
            }
        }
    }
    parts.join("; ") + "."
}
