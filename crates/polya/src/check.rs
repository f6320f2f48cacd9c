//! `polya check`.

use polya_audit::{Verdict, explore, run_expects};
use polya_base::{Limit, count};
use polya_model::Model;

use crate::load::Loaded;
use crate::report::Halt;
use crate::{Format, Input, Options, Report, Status, Test};

/// Checks a `.space` file: its syntax, types and units, its `expect` tests, and that no
/// reachable state of any of its problems has an error.
pub fn check(input: &Input, options: &Options) -> Report {
    Report::of(options, |report| {
        let (text, format) = input.read_problem(options)?;
        if format != Format::Space {
            return Err(Halt::error(format!(
                "{} is not a space. To make one from English, use `polya formulate`.",
                input.name()
            )));
        }
        let loaded = Loaded::from_text(input, &text, format, options, report)?;
        let models = models(&loaded, options, report)?;
        let (options, budget) = &options.for_search(&models, &loaded.budget);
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
        for model in &models {
            for finding in run_expects(model, &loaded.sources, budget) {
                let (text, passed) = (
                    loaded.sources.snippet(finding.span).to_owned(),
                    note(report, finding.verdict),
                );
                report.tests.push(Test { problem: model.problem.clone(), text, passed });
            }
        }
        // The tests all come first, as one endless space would use up the time.
        for model in &models {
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
            None if models.is_empty() => (
                Status::Ok,
                "No errors. With no problem to run, only syntax, types and units were checked."
                    .into(),
            ),
            None => (Status::Ok, format!("{tests}No errors in the {states} that can be reached.")),
        };
        Ok(())
    })
}

/// Checks each problem, and each space that has none, and gives the Models that result.
fn models(loaded: &Loaded, options: &Options, report: &mut Report) -> Result<Vec<Model>, Halt> {
    let Loaded { document, settings, budget, .. } = loaded;
    let (problems, spaces) = (document.problems(), document.idle_spaces());
    if options.problem.is_some() || problems.is_empty() && spaces.is_empty() {
        return loaded.model(options, report).map(|model| vec![model]);
    }
    let problems = problems.into_iter().map(|name| document.model(name, settings, budget));
    let mut models = Vec::new();
    for checked in
        problems.chain(spaces.into_iter().map(|name| document.general(name, settings, budget)))
    {
        let checked = checked?;
        report.diagnose(&loaded.sources, &checked.diagnostics);
        models.extend(checked.model);
    }
    if report.diagnostics.iter().any(|diagnostic| diagnostic.severity == "error") {
        Err(report.halt_on_errors())
    } else {
        Ok(models)
    }
}
