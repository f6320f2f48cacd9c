//! Cheap signs that a space does not say what was meant. None of them is an error.

mod baked;
mod conserved;
mod loose;
mod running;
mod usage;

use polya_base::{Budget, Diagnostic, Limit, Sources, Span};
use polya_model::Model;

use crate::graph::{Graph, Until};

/// Steps that the interpreter may try.
const WORK: usize = 150_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Sound spaces often show this.
    Informative,
    Suspicious,
}

impl Strength {
    fn of(is_suspicious: bool) -> Strength {
        if is_suspicious { Strength::Suspicious } else { Strength::Informative }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProbeKind {
    NeverApplies,
    ChangesNothing,
    GoalAtStart,
    NoPlan,
    GivenUnread,
    BakedNumber,
    NearlyConserved,
    StateUnread,
    StateUnchanged,
    IdleRule,
    ParameterUnused,
    DefUnused,
    SummedGoal,
    TwinSteps,
    UnguardedSwitch,
}

#[derive(Clone, Debug)]
pub struct Probe {
    pub kind: ProbeKind,
    pub strength: Strength,
    /// A warning.
    pub diagnostic: Diagnostic,
}

#[derive(Clone, Debug)]
pub struct Probes {
    /// The suspicious ones first, and then in source order.
    pub findings: Vec<Probe>,
    /// A short run in words, a line for each step.
    pub sample: Vec<String>,
    /// How many states the probes saw, and whether those are all that can be reached.
    pub states: u64,
    pub complete: bool,
}

struct Prober<'a> {
    model: &'a Model,
    sources: &'a Sources,
    budget: &'a Budget,
    graph: &'a Graph,
    findings: Vec<Probe>,
}

impl Prober<'_> {
    fn report(
        &mut self,
        kind: ProbeKind,
        strength: Strength,
        span: Span,
        message: String,
        help: &str,
    ) {
        let diagnostic = Diagnostic::warning(span, message).help(help);
        self.findings.push(Probe { kind, strength, diagnostic });
    }
}

pub fn probe(model: &Model, sources: &Sources, budget: &Budget) -> Result<Probes, Limit> {
    let graph = Graph::explore(model, Until::End, WORK, budget)?;
    let mut prober = Prober { model, sources, budget, graph: &graph, findings: Vec::new() };
    prober.unused_names();
    prober.summed_goals();
    prober.baked_numbers();
    prober.goal()?;
    prober.operators()?;
    prober.idle_rules()?;
    prober.conservation();
    prober.twin_steps();
    prober.switches();
    let (sample, mut findings) = (prober.sample()?, prober.findings);
    findings.sort_by_key(|probe| (std::cmp::Reverse(probe.strength), probe.diagnostic.span));
    findings.dedup_by(|a, b| a.diagnostic == b.diagnostic);
    budget.check()?;
    Ok(Probes { findings, sample, states: graph.nodes.len() as u64, complete: graph.complete })
}
