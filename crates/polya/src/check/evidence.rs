//! What `polya check` shows of the probes, the edge instances and the audit of advice.

use polya_audit::{
    AdviceAudit, AdviceVerdict, InstanceKind, Probe, ProbeKind, Probes, Strength, Subject,
    audit_advice, edge_instances, probe, unsolvable_core,
};
use polya_base::{Budget, Diagnostic, Limit, Place, Span, join_and};
use polya_model::Model;

use crate::Report;
use crate::load::Loaded;

pub fn gather(
    loaded: &Loaded,
    models: &[Model],
    budget: &Budget,
    report: &mut Report,
) -> Result<(), Limit> {
    let Loaded { document, sources, settings, .. } = loaded;
    let subjects: Vec<Subject<'_>> = models
        .iter()
        .map(|model| Subject { document, sources, name: &model.problem, settings, model })
        .collect();
    let probed = models.iter().map(|model| probe(model, sources, budget));
    let probed: Vec<Probes> = probed.collect::<Result<_, _>>()?;
    findings(loaded, models, &probed, report);
    for (model, probes) in models.iter().zip(&probed) {
        if probes.findings.iter().any(|finding| finding.kind == ProbeKind::NoPlan)
            && let Some(core) = unsolvable_core(model, sources, budget)?
        {
            report.evidence.push(format!("Why `{}` has no plan: {}", model.problem, core.text));
        }
    }
    let mut audits: Vec<(&Model, AdviceAudit)> = Vec::new();
    for subject @ Subject { model, .. } in subjects.iter().copied() {
        for audit in audit_advice(subject, budget)? {
            match audits.iter_mut().find(|known| known.1.span == audit.span) {
                Some(known) if weight(&known.1) < weight(&audit) => *known = (model, audit),
                Some(_) => {}
                None => audits.push((model, audit)),
            }
        }
    }
    for (model, audit) in audits {
        report.evidence.push(format!("Advice, tried on `{}`: {}", model.problem, audit.text));
        if let AdviceVerdict::Dropped { .. } = audit.verdict {
            let warning =
                Diagnostic::warning(audit.span, "this advice is wrong in a small instance");
            let help = "see the counterexample under Evidence; advice never changes an answer, but it may mislead a search";
            report.diagnose(sources, [&warning.help(help)]);
        }
    }
    // One problem's worth is enough to read; `--problem` chooses another.
    let (Some(model), Some(probes)) = (models.first(), probed.first()) else { return Ok(()) };
    for (at, line) in probes.sample.iter().enumerate() {
        report.evidence.push(format!("Sample run of `{}`, step {}: {line}", model.problem, at + 1));
    }
    let instances = edge_instances(subjects[0], budget)?;
    for instance in instances.iter().filter(|edge| edge.kind != InstanceKind::AlreadySolved) {
        let settings = join_and(instance.settings.iter().map(|setting| format!("`{setting}`")));
        report
            .evidence
            .push(format!("With {settings}, `{}` has {}.", model.problem, instance.answer));
    }
    Ok(())
}

/// One counterexample outweighs any number of passes.
fn weight(audit: &AdviceAudit) -> u8 {
    match audit.verdict {
        AdviceVerdict::Untested => 0,
        AdviceVerdict::Kept { .. } => 1,
        AdviceVerdict::Dropped { .. } => 2,
    }
}

/// Whether the problem has the operator or rule that a finding is about.
fn has_place(model: &Model, span: Span) -> bool {
    let operators = model.operators.iter().map(|operator| operator.span);
    let states = model.illegal_states.iter().map(|rule| rule.span);
    let sequences = model.illegal_sequences.iter().map(|rule| rule.span);
    let variables = model.variables.iter().map(|variable| variable.signature.span);
    let givens = model.givens.iter().map(|given| given.signature.span);
    let defs = model.defs.iter().map(|def| def.body.span);
    operators
        .chain(states)
        .chain(sequences)
        .chain(variables)
        .chain(givens)
        .chain(defs)
        .any(|own| own == span)
}

/// A suspicious finding is a warning, and any other is a line of evidence. What one problem leaves
/// idle and another uses is in order, and is left out.
fn findings(loaded: &Loaded, models: &[Model], probed: &[Probes], report: &mut Report) {
    for (model, probes) in models.iter().zip(probed) {
        for Probe { kind, strength, diagnostic } in &probes.findings {
            // An operator that never applies can show nothing else.
            let shows = |probes: &Probes| {
                let mut here =
                    probes.findings.iter().filter(|other| other.diagnostic.span == diagnostic.span);
                here.any(|other| other.kind == *kind || other.kind == ProbeKind::NeverApplies)
            };
            let of_the_problem = matches!(kind, ProbeKind::GoalAtStart | ProbeKind::NoPlan);
            let is_about_idleness = !of_the_problem
                && !matches!(
                    kind,
                    ProbeKind::NearlyConserved | ProbeKind::BakedNumber | ProbeKind::SummedGoal
                );
            let shares = |other: &Model| {
                has_place(other, diagnostic.span)
                    || other.space == model.space && !has_place(model, diagnostic.span)
            };
            if is_about_idleness
                && models.iter().zip(probed).any(|(other, probes)| shares(other) && !shows(probes))
            {
                continue;
            }
            let mut diagnostic = diagnostic.clone();
            if of_the_problem {
                diagnostic.message = format!("in `{}`, {}", model.problem, diagnostic.message);
            }
            let Place { file, line, .. } = loaded.sources.place(diagnostic.span);
            let line = format!("{file}:{line}: {}.", diagnostic.message);
            match strength {
                Strength::Suspicious => report.diagnose(&loaded.sources, [&diagnostic]),
                Strength::Informative if report.evidence.contains(&line) => {}
                Strength::Informative => report.evidence.push(line),
            }
        }
    }
}
