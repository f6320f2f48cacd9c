//! The metric as a cost for each step, and the functions that exist only to be summed.

use polya_base::{Diagnostic, Number, Span};
use polya_model::Function;

use super::sign::{Linear, Signs};
use crate::Objective;
use crate::lifted::{Action, Atom, Condition, Effect, Metric, Need, Numeric, Task, Test, Use};
use crate::notes::Notes;

/// Gives each action its `Effect::Cost`s, if the metric is a sum of them.
pub fn charge(task: &mut Task, notes: &mut Notes) -> Objective {
    let written = task.first_uses(|how| how == Use::Written);
    let Some(metric) = task.metric.take() else {
        let is_cost = |at: &usize| task.symbols[*at].name.eq_ignore_ascii_case("total-cost");
        if let Some(span) = (0..written.len()).filter(is_cost).find_map(|at| written[at]) {
            let help = "add `(:metric minimize (total-cost))` to the problem";
            notes.warn(span, "the problem has no metric, so every step costs 1", help);
        }
        return Objective::Exact;
    };
    let is_fluent: Vec<bool> = written.iter().map(Option::is_some).collect();
    let objective = try_charge(task, &metric, &is_fluent, notes);
    objective.unwrap_or_else(|reason| {
        task.actions.iter_mut().for_each(|action| remove_costs(&mut action.effects));
        let help = "polya minimises sums of step costs that are never negative";
        Objective::Ignored(reason.help(help))
    })
}

fn try_charge(
    task: &mut Task,
    metric: &Metric,
    is_fluent: &[bool],
    notes: &mut Notes,
) -> Result<Objective, Diagnostic> {
    let Task { symbols, actions, .. } = task;
    let initial = |atom: &Atom| symbols[atom.symbol.index()].initial.get(&atom.objects()).copied();
    let fixed = |atom: &Atom| initial(atom).filter(|_| !is_fluent[atom.symbol.index()]);
    let sum = Linear::of(&metric.value, &fixed).ok_or_else(|| {
        Diagnostic::error(metric.span, "the metric is not a weighted sum of fluents")
    })?;
    let start = metric.value.evaluate(&|atom| initial(atom).or(Some(Number::ZERO)));
    if let Some(start) = start.filter(|start| !start.is_zero()) {
        let help = "a plan's cost is what its steps add to that";
        notes.warn(metric.span, format!("the value to minimise starts at {start}, not 0"), help);
    }
    let is_clock = |atom: &Atom| Some(atom.symbol) == metric.clock;
    if !sum.terms.iter().any(|(_, atom)| is_clock(atom) || is_fluent[atom.symbol.index()]) {
        notes.warn(metric.span, "no action changes the metric", "so every plan costs 0");
    }
    let each_step = sum.terms.iter().find(|term| is_clock(&term.1)).map(|term| term.0);
    for action in actions.iter_mut() {
        refuse_overwrites(action, &sum)?;
        add_costs(&mut action.effects, &sum)?;
        // One sum, since only the whole need be non-negative.
        let mut parts: Vec<_> = each_step.map(Numeric::Constant).into_iter().collect();
        let mut place = action.span;
        for effect in action.effects.extract_if(.., |effect| matches!(effect, Effect::Cost(..))) {
            if let Effect::Cost(value, span) = effect {
                parts.push(value);
                place = span;
            }
        }
        let total = Numeric::fold(Function::Add, parts).unwrap_or(Numeric::Constant(Number::ZERO));
        action.effects.push(Effect::Cost(total, place));
    }
    let signs = Signs::new(task, is_fluent);
    let mut objective = Objective::Exact;
    for action in &task.actions {
        for (effect, _) in action.all_effects() {
            if let Effect::Cost(value, span) = effect
                && !signs.is_non_negative(value, action)
            {
                objective = doubt(value, *span, action, &signs)?;
            }
        }
    }
    Ok(objective)
}

/// What follows from a cost that is not known to be non-negative.
fn doubt(
    cost: &Numeric,
    span: Span,
    action: &Action,
    signs: &Signs,
) -> Result<Objective, Diagnostic> {
    let name = action.name;
    let gain = match cost {
        Numeric::Binary(Function::Multiply, sides) if matches!(sides[0], Numeric::Constant(weight) if weight < Number::ZERO) => {
            sides[1].clone()
        }
        _ => Numeric::binary(Function::Subtract, Numeric::Constant(Number::ZERO), cost.clone()),
    };
    if signs.is_non_negative(&gain, action) {
        return Err(Diagnostic::error(
            span,
            format!("`{name}` improves the metric: its cost is negative"),
        ));
    }
    let message = format!("polya cannot show that the cost of `{name}` is never negative");
    let help =
        "so no plan is called cheapest; a precondition that the cost is `>= 0` would show it";
    Ok(Objective::Unproved(Diagnostic::warning(span, message).help(help)))
}

/// `(assign f (+ f 1))` adds 1 only if nothing else in the step changes `f`.
fn refuse_overwrites(action: &Action, metric: &Linear) -> Result<(), Diagnostic> {
    let changes = || {
        action.all_effects().filter_map(|(effect, repeated)| match effect {
            Effect::Change(how, target, _) => Some((*how, target, repeated)),
            _ => None,
        })
    };
    for (_, target, repeated) in changes().filter(|change| change.0.is_none()) {
        let is_alone = changes().filter(|other| other.1.symbol == target.symbol).count() == 1;
        if (repeated || !is_alone) && metric.terms.iter().any(|t| t.1.symbol == target.symbol) {
            let message =
                "this may overwrite another change to the metric, as `increase` would not";
            return Err(Diagnostic::error(target.span, message));
        }
    }
    Ok(())
}

fn add_costs(effects: &mut Vec<Effect>, metric: &Linear) -> Result<(), Diagnostic> {
    let mut costs = Vec::new();
    for effect in effects.iter_mut() {
        match effect {
            Effect::When(_, body) | Effect::Forall(_, body) => add_costs(body, metric)?,
            Effect::Change(how, target, value) => {
                for (weight, counted) in metric.terms.iter().filter(|t| t.1.symbol == target.symbol)
                {
                    let span = target.span;
                    let (weight, value) =
                        increment(*how, target, value, *weight).ok_or_else(|| {
                            Diagnostic::error(
                                span,
                                "this changes the metric other than by adding to it",
                            )
                        })?;
                    let weighted = match weight {
                        Number::ONE => value.clone(),
                        _ => Numeric::binary(
                            Function::Multiply,
                            Numeric::Constant(weight),
                            value.clone(),
                        ),
                    };
                    let cost = Effect::Cost(weighted, span);
                    let same: Vec<_> = (target.terms.iter().zip(&counted.terms))
                        .filter(|(own, other)| own != other)
                        .map(|(own, other)| Condition {
                            test: Test::Same(true, *own, *other),
                            span,
                        })
                        .collect();
                    costs.push(match same.is_empty() {
                        true => cost,
                        false => Effect::When(
                            Condition { test: Test::Junction(Need::All, same), span },
                            vec![cost],
                        ),
                    });
                }
            }
            _ => {}
        }
    }
    effects.append(&mut costs);
    Ok(())
}

/// What a change adds to its target, with `weight` turned round if it subtracts.
fn increment<'v>(
    how: Option<Function>,
    target: &Atom,
    value: &'v Numeric,
    weight: Number,
) -> Option<(Number, &'v Numeric)> {
    let is_target = |side: &Numeric| matches!(side, Numeric::Read(atom) if atom == target);
    match (how, value) {
        (Some(Function::Add), _) => Some((weight, value)),
        (Some(Function::Subtract), _) => Some((-weight, value)),
        (None, Numeric::Binary(function, sides)) if is_target(&sides[0]) => {
            increment(Some(*function), target, &sides[1], weight)
        }
        (None, Numeric::Binary(Function::Add, sides)) if is_target(&sides[1]) => {
            Some((weight, &sides[0]))
        }
        _ => None,
    }
}

fn remove_costs(effects: &mut Vec<Effect>) {
    effects.retain_mut(|effect| {
        if let Effect::When(_, body) | Effect::Forall(_, body) = effect {
            remove_costs(body);
        }
        !matches!(effect, Effect::Cost(..))
    });
}

/// Takes out of the state the functions that nothing reads, such as `total-cost`: with them, no
/// state would ever be met twice. One that is only partly defined stays, since that can stop an
/// action.
pub fn drop_tallies(task: &mut Task, notes: &mut Notes) {
    let read = task.first_uses(|how| how != Use::Written);
    let written = task.first_uses(|how| how == Use::Written);
    let mut is_tally = vec![false; task.symbols.len()];
    for (at, symbol) in task.symbols.iter().enumerate() {
        let Some(span) = written[at].filter(|_| symbol.is_function && read[at].is_none()) else {
            continue;
        };
        let members = |at: usize| &task.sorts[symbol.sorts[at].index()].members;
        let entries = (0..symbol.sorts.len())
            .fold(1, |n: usize, at| n.saturating_mul(members(at).count_ones(..)));
        is_tally[at] = symbol.initial.is_empty() || symbol.initial.len() >= entries;
        if symbol.initial.is_empty() && entries > 0 {
            notes.warn(
                span,
                format!("`{}` has no initial value", symbol.name),
                "it is taken to start at 0",
            );
        }
    }
    task.actions.iter_mut().for_each(|action| drop_changes(&mut action.effects, &is_tally));
}

fn drop_changes(effects: &mut [Effect], is_tally: &[bool]) {
    for effect in effects {
        match effect {
            Effect::When(_, body) | Effect::Forall(_, body) => drop_changes(body, is_tally),
            Effect::Change(how, target, value) if is_tally[target.symbol.index()] => {
                let one = Numeric::Constant(Number::ONE);
                let value = Numeric::binary(how.unwrap_or(Function::Add), one, value.clone());
                *effect = Effect::Evaluate(value, target.span);
            }
            _ => {}
        }
    }
}
