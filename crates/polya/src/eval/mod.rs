//! `polya eval`.

mod problems;
mod results;
mod score;

use std::path::Path;

use polya_base::{Progress, count};

pub use score::{Outcome, Score, table};

use crate::report::Halt;
use crate::{Analysis, Format, Input, Options, Report, Status, english, files, library};
pub(crate) use problems::{Expected, Problem};
use results::Results;

/// Scores an analysis on problems with known answers, one JSON object a line.
///
/// Each result goes into `options.output` as it comes, and one that is already there is not
/// worked out again. `options.transcript`, `manual:` and `replay:` name folders here, with an
/// entry for each problem.
pub fn eval(input: &Input, options: &Options) -> Report {
    Report::of(options, |report| {
        if input.second().is_some() {
            return Err(Halt::error("An evaluation takes one file of problems."));
        }
        let text = input.read(options)?;
        let problems = problems::read(input.name(), &text, report)?;
        if options.model().is_none()
            && !matches!(options.analysis, Analysis::Graph | Analysis::Embedded)
        {
            return Err(english::needs_a_model());
        }
        let limits =
            (options.max_calls, options.max_tokens, options.time_limit, options.memory_limit);
        let method = (options.analysis, options.model(), options.readings, &options.using, limits);
        let method = format!("{method:?}");
        let cached = options.resume.as_ref().filter(|_| options.output.is_none());
        report.notes.unfinished = cached
            .map(|folder| folder.join(format!("{}.eval.jsonl", files::digest(&[&method, &text]))));
        let results = Results::open(options.output.as_deref(), report.notes.unfinished.as_deref())?;

        let (mut waiting, total) = (0, problems.len() as u64);
        for (done, problem) in (0..).zip(&problems) {
            let key = files::digest(&[
                &method,
                &problem.id,
                &problem.text,
                &format!("{:?}", problem.expect),
            ]);
            if let Some(outcome) = results.get(&key) {
                report.results.push(Outcome { kind: problem.kind.clone(), ..outcome.clone() });
                continue;
            }
            options.budget().report(Progress {
                phase: "evaluating",
                done,
                total: Some(total),
                unit: "problems",
            });
            let answer = attempt(problem, &for_problem(problem, options)?);
            let stopped = answer.limit.as_deref() == Some("interrupted")
                || answer.status == Status::Error && answer.space.is_none();
            if stopped {
                (report.limit, report.scores) = (answer.limit, Score::by_kind(&report.results));
                let message = format!(
                    "Stopped at `{}`. {} The same command goes on from there.",
                    problem.id, answer.message
                );
                return Err(Halt::With(answer.status, message));
            } else if answer.prompt_file.is_some() {
                waiting += 1;
                report.prompt_file = report.prompt_file.take().or(answer.prompt_file);
                report.reply_file = report.reply_file.take().or(answer.reply_file);
            } else {
                let outcome = Outcome::judge(problem, answer);
                report.results.push(outcome.clone());
                results.add(key, outcome)?;
            }
        }
        report.scores = Score::by_kind(&report.results);
        (report.status, report.message) =
            conclusion(&report.results, waiting, report.prompt_file.as_deref());
        Ok(())
    })
}

fn conclusion(results: &[Outcome], waiting: u64, prompt: Option<&Path>) -> (Status, String) {
    if let Some(prompt) = prompt {
        let message = format!(
            "Waiting for replies on {}, the first to {}. Save each beside its prompt, and run the same command again.",
            count(waiting, "problem"),
            prompt.display()
        );
        return (Status::Declined, message);
    }
    let with = |verdict| results.iter().filter(move |outcome| outcome.verdict == verdict);
    let right = format!("{} of {} right", with("right").count(), results.len());
    let wrong: Vec<&str> = with("wrong").map(|outcome| outcome.id.as_str()).collect();
    if wrong.is_empty() {
        (Status::Ok, format!("{right}, and none wrong."))
    } else {
        (Status::Failed, format!("{right}. Wrong: {}.", polya_base::join_and(wrong)))
    }
}

/// The options for one problem, with its own entry in each folder.
pub(crate) fn for_problem(problem: &Problem, options: &Options) -> Result<Options, Halt> {
    let (name, file) = (problem.file_name(), format!("{}.jsonl", problem.file_name()));
    let model = options.model().map(|spec| match spec.split_once(':') {
        Some(("manual", folder)) => format!("manual:{}", Path::new(folder).join(&name).display()),
        Some(("replay", folder)) => format!("replay:{}", Path::new(folder).join(&file).display()),
        _ => spec.to_owned(),
    });
    let folder = options.transcript.as_ref().filter(|_| model.is_some());
    if let Some(folder) = folder {
        std::fs::create_dir_all(folder).map_err(|error| {
            Halt::error(format!("Cannot create {}: {error}.", folder.display()))
        })?;
    }
    let transcript = folder.map(|folder| folder.join(file));
    let format = Some(Format::English);
    Ok(Options {
        model,
        transcript,
        format,
        output: None,
        ask: None,
        progress: None,
        ..options.clone()
    })
}

pub(crate) fn attempt(problem: &Problem, options: &Options) -> Report {
    if options.analysis != Analysis::Direct {
        return crate::solve(&Input::named_text(&problem.text, &problem.id), options);
    }
    Report::of(options, |report| {
        let (text, library) = (&problem.text, library::open(options)?);
        report.cost =
            english::consult(text, &library, options, &options.budget(), report, |analyst| {
                analyst.direct(text)
            })?;
        report.status = if report.cost.is_some() { Status::Solved } else { Status::Unsolvable };
        Ok(())
    })
}
