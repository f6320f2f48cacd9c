//! `polya check`.

mod against;
mod evidence;

use polya_audit::{Finding, Verdict, explore, run_expects};
use polya_base::{Budget, Limit, count};
use polya_model::{Expect, Model, Stop};
use polya_notation::Checked;
use polya_world::World;

use crate::load::Loaded;
use crate::report::Halt;
use crate::{Format, Input, Options, Report, Status, Test, hierarchy, pddl};

/// Checks a `.space` file: its syntax, types and units, its `expect` tests, and that no
/// reachable state of any of its problems has an error. It also probes for signs of a wrong
/// formulation and audits the advice; those give warnings and evidence, and fail nothing.
///
/// With [`Options::against`] it compares the behaviour of two files instead.
pub fn check(input: &Input, options: &Options) -> Report {
    Report::of(options, |report| {
        if let Some(other) = &options.against {
            return against::compare_files([input, other], options, report);
        }
        let (text, format) = input.read_problem(options)?;
        if format == Format::Pddl {
            return pddl::check(&Loaded::from_text(input, &text, format, options, report)?, report);
        }
        let (loaded, Models { problems: models, tests }) =
            load_text(input, &text, format, options, report)?;
        let (options, budget) =
            &options.for_search(&[&models[..], &tests].concat(), &loaded.budget);
        let (mut failed, mut limit) = (false, None::<Limit>);
        let mut note = |report: &mut Report, verdict: Verdict| match verdict {
            Verdict::Passed => Some(true),
            Verdict::Failed(diagnostic) | Verdict::Error(diagnostic) => {
                report.diagnose(&loaded.sources, [&diagnostic]);
                failed = true;
                Some(false)
            }
            Verdict::Unknown(reached) => {
                limit = Some(reached);
                None
            }
        };
        for model in models.iter().chain(&tests) {
            let findings = match hierarchy::settle(&loaded, model, budget) {
                Ok(model) => run_expects(&model, &loaded.sources, budget),
                Err(verdict) => {
                    let finding =
                        |test: &Expect| Finding { span: test.span, verdict: verdict.clone() };
                    model.expects.iter().map(finding).collect()
                }
            };
            for finding in findings {
                let (text, passed) = (
                    loaded.sources.snippet(finding.span).to_owned(),
                    note(report, finding.verdict),
                );
                report.tests.push(Test { problem: model.problem.clone(), text, passed });
            }
        }
        let mut flat = Vec::new();
        for model in models.iter().filter(|model| !model.is_world()) {
            match hierarchy::flatten(&loaded, model, budget) {
                Ok(model) => flat.push(model),
                Err(verdict) => _ = note(report, verdict),
            }
        }
        if let Err(limit) = evidence::gather(&loaded, &flat, budget, report) {
            note(report, Verdict::Unknown(limit));
        }
        // This comes last, as one endless space would use up the time.
        for model in flat.iter().chain(models.iter().filter(|model| model.is_world())) {
            let explore = if model.is_world() { explore_world } else { explore };
            let (verdict, expanded) = explore(model, budget);
            note(report, verdict);
            report.expanded += expanded;
        }
        let passed = report.tests.iter().filter(|test| test.passed == Some(true)).count();
        let tests = if report.tests.is_empty() {
            String::new()
        } else {
            format!("{passed} of {} passed. ", count(report.tests.len() as u64, "test"))
        };
        let states = count(report.expanded, "state");
        (report.status, report.message) = match limit {
            _ if failed => (
                Status::Failed,
                format!(
                    "{tests}The check failed: {}.",
                    report
                        .diagnostics
                        .iter()
                        .find(|d| d.severity == "error")
                        .map_or("", |d| &d.message)
                ),
            ),
            Some(limit) => (
                Status::Limit,
                format!(
                    "{tests}No errors in {states}, but the check is not complete: {}.",
                    report.note_limit(limit, options)
                ),
            ),
            None if models.is_empty() && report.tests.is_empty() => (
                Status::Ok,
                "No errors. With no problem to run, only syntax, types and units were checked."
                    .into(),
            ),
            None if models.is_empty() => (Status::Ok, format!("{tests}No errors.")),
            None => (Status::Ok, format!("{tests}No errors in the {states} that can be reached.")),
        };
        Ok(())
    })
}

/// Looks for an error under every move and luck, and says how many states it met.
fn explore_world(model: &Model, budget: &Budget) -> (Verdict, u64) {
    let (result, states) = match World::new(model, budget) {
        Ok(world) => world.check(budget),
        Err(stop) => (Err(stop), 0),
    };
    let verdict = match result {
        Ok(()) => Verdict::Passed,
        Err(Stop::Fault(fault)) => Verdict::Error(fault.0),
        Err(Stop::Limit(limit)) => Verdict::Unknown(limit),
    };
    (verdict, states as u64)
}

struct Models {
    problems: Vec<Model>,
    /// Of `test` blocks.
    tests: Vec<Model>,
}

fn load(input: &Input, options: &Options, report: &mut Report) -> Result<(Loaded, Models), Halt> {
    let (text, format) = input.read_problem(options)?;
    load_text(input, &text, format, options, report)
}

/// Checks each problem and test, and each space that has no problem. `--problem` chooses one.
fn load_text(
    input: &Input,
    text: &str,
    format: Format,
    options: &Options,
    report: &mut Report,
) -> Result<(Loaded, Models), Halt> {
    if format != Format::Space {
        return Err(Halt::error(format!(
            "{} is not a space. To make one from English, use `polya formulate`.",
            input.name()
        )));
    }
    let loaded = Loaded::from_text(input, text, format, options, report)?;
    let Loaded { document, settings, budget, .. } = &loaded;
    let (mut problems, mut spaces, mut tests) =
        (document.problems(), document.idle_spaces(), document.tests());
    let mut models = Models { problems: Vec::new(), tests: Vec::new() };
    if options.problem.is_some() || problems.is_empty() && spaces.is_empty() && tests.is_empty() {
        tests.retain(|&name| Some(name) == options.problem.as_deref());
        (problems, spaces) = Default::default();
        if tests.is_empty() {
            models.problems.push(loaded.model(options, report)?);
        }
    }
    let mut keep = |checked: Checked| {
        report.diagnose(&loaded.sources, &checked.diagnostics);
        checked.model
    };
    for name in problems {
        models.problems.extend(keep(document.model(name, settings, budget)?));
    }
    for name in spaces {
        models.problems.extend(keep(document.general(name, settings, budget)?));
    }
    for name in tests {
        models.tests.extend(keep(document.model(name, settings, budget)?));
    }
    if report.diagnostics.iter().any(|diagnostic| diagnostic.severity == "error") {
        Err(report.halt_on_errors())
    } else {
        Ok((loaded, models))
    }
}
