//! PDDL as an input.

use polya_base::{Budget, Diagnostic, FileId, Severity, Sources, count};
use polya_model::Model;
use polya_pddl::{Objective, Typing};

use crate::load::Loaded;
use crate::report::Halt;
use crate::{Input, Options, Report};

/// The input's files, the first of which has this text.
pub fn files(
    input: &Input,
    text: &str,
    options: &Options,
    sources: &mut Sources,
) -> Result<Vec<FileId>, Halt> {
    if options.problem.is_some() || options.data.is_some() || !options.set.is_empty() {
        return Err(Halt::error(
            "--problem, --set and --data are not for PDDL. Give the problem's file after the domain's.",
        ));
    }
    let mut files = vec![sources.add(input.name(), text)];
    if let Some(second) = input.second() {
        files.push(sources.add(second.name(), &second.read(options)?));
    }
    Ok(files)
}

/// The Model, or `None` for a domain without a problem.
fn read(
    sources: &Sources,
    files: &[FileId],
    budget: &Budget,
    report: &mut Report,
) -> Result<Option<Model>, Halt> {
    let notes = &mut report.notes;
    notes.is_pddl = true;
    let typing = if notes.seeks.is_some() { Typing::Inferred } else { Typing::Declared };
    let seeks_cheapest = notes.seeks == Some(Seeks::Cheapest);
    let reading = polya_pddl::read(sources, files, typing, budget)?;
    report.diagnose(sources, &reading.diagnostics);
    report.notes.is_cost_unproved = reading.objective != Objective::Exact;
    match reading.objective {
        Objective::Exact => {}
        Objective::Unproved(warning) => report.diagnose(sources, [&warning]),
        Objective::Ignored(reason) if seeks_cheapest => {
            let help = "polya minimises only sums of step costs that are never negative; \
                        with --any it finds a plan without regard to the metric";
            report.diagnose(sources, [&reason.help(help)]);
        }
        Objective::Ignored(reason) => {
            let warning = Diagnostic { severity: Severity::Warning, ..reason };
            report.diagnose(
                sources,
                [&warning.help("so the metric is ignored, and each step costs 1")],
            );
        }
    }
    if report.diagnostics.iter().any(|diagnostic| diagnostic.severity == "error") {
        return Err(report.halt_on_errors());
    }
    Ok(reading.model)
}

/// What a search is to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seeks {
    Cheapest,
    Any,
}

pub fn model(loaded: &Loaded, report: &mut Report) -> Result<Model, Halt> {
    read(&loaded.sources, &loaded.pddl, &loaded.budget, report)?.ok_or_else(|| {
        let name = loaded.sources.name(loaded.pddl[0]);
        Halt::error(format!("{name} holds only a domain. Give the problem's file after it."))
    })
}

/// `polya check`. PDDL has no errors that show only in some state, so there is nothing to explore.
pub fn check(loaded: &Loaded, report: &mut Report) -> Result<(), Halt> {
    let model = read(&loaded.sources, &loaded.pddl, &loaded.budget, report)?;
    report.message =
        model.map_or("No errors in the domain. No problem was given.".into(), |model| {
            let [actions, objects] = [model.operators.len(), model.objects.len()].map(|n| n as u64);
            format!("No errors: {} and {}.", count(actions, "action"), count(objects, "object"))
        });
    Ok(())
}
