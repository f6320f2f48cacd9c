//! Signs of a missing requirement: steps that apply where they have nothing to work on.

use polya_model::{ExprKind, Operator, Root, Statement, Step, Style, Target, Value, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Strength::Suspicious;
use super::{ProbeKind, Prober};
use crate::{tree, words};

/// The plain variables that an operator always sets to a constant.
fn settings(operator: &Operator) -> impl Iterator<Item = (VariableId, &Value)> {
    operator.body.iter().filter_map(|statement| {
        let Statement::Assign(Target::Place(place), value) = statement else { return None };
        match (&place.root, &value.kind) {
            (Root::State(variable, keys), ExprKind::Constant(value, _))
                if keys.is_empty() && place.path.is_empty() =>
            {
                Some((*variable, value))
            }
            _ => None,
        }
    })
}

impl Prober<'_> {
    /// If `go(a, c)` and `go(b, c)` do the same in one state, nothing ties `a` to where one is.
    pub(super) fn twin_steps(&mut self) {
        let (model, graph) = (self.model, self.graph);
        let mut reported = FxHashSet::default();
        for (from, edges) in graph.edges.iter().enumerate() {
            let mut first = FxHashMap::default();
            for edge in edges.iter().filter(|e| graph.nodes[e.to].state != graph.nodes[from].state)
            {
                let step = &graph.steps[edge.step];
                let Some(twin) = first.insert((step.operator, edge.to), step) else { continue };
                if !reported.insert(step.operator) {
                    continue;
                }
                let show = |step: &Step| model.show_step(step, Style::Code);
                let path: Vec<String> = graph.path(from).1.iter().map(show).collect();
                let when = match path.len() {
                    0 => "at the start".into(),
                    1..=6 => format!("after {}", path.join(" then ")),
                    _ => "in some state".into(),
                };
                let message = format!(
                    "{} and {} both apply {when}, and have the same effect",
                    show(twin),
                    show(step)
                );
                let help = "a requirement that ties an argument to the state may be missing";
                self.report(
                    ProbeKind::TwinSteps,
                    Suspicious,
                    model[step.operator].span,
                    message,
                    help,
                );
            }
        }
    }

    /// Two operators change the same things and throw one switch opposite ways, as crossing and
    /// coming back do to a boat. Only one of them waits for the switch.
    pub(super) fn switches(&mut self) {
        let model = self.model;
        let written = |operator| {
            tree::places(operator).filter_map(tree::variable_of).collect::<FxHashSet<_>>()
        };
        // Whether an operator was ever seen to find the switch already thrown; `None` if not seen.
        let repeats = |at: usize, slot: usize| {
            let own = self.graph.transitions().filter(|(_, step, _)| step.operator.index() == at);
            let busy = own.filter(|(before, _, after)| before != after);
            busy.map(|(before, _, after)| before[slot] == after[slot]).max()
        };
        let mut found = Vec::new();
        for (at, operator) in model.operators.iter().enumerate() {
            for (variable, value) in settings(operator) {
                let slot = model[variable].slots.start;
                let mut opposites = model.operators.iter().enumerate().filter(|(_, other)| {
                    settings(other).any(|(same, way)| same == variable && way != value)
                        && written(other) == written(operator)
                });
                let Some((other, opposite)) = opposites.next() else { continue };
                if repeats(at, slot) == Some(true) && repeats(other, slot) == Some(false) {
                    let message = format!(
                        "`{}` applies even when \"{}\" is already {}, whereas `{}` always changes it",
                        operator.name,
                        words::entry(model, slot),
                        words::value(model, slot, value),
                        opposite.name
                    );
                    found.push((operator.span, message));
                }
            }
        }
        for (span, message) in found {
            self.report(
                ProbeKind::UnguardedSwitch,
                Suspicious,
                span,
                message,
                "a requirement may be missing",
            );
        }
    }
}
