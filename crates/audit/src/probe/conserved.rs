//! Totals that operators move around but do not change, and the one operator that does.

use std::ops::Range;

use polya_base::Number;
use polya_model::{Dimension, Domain, Model, Value};

use super::{ProbeKind, Prober, Strength};
use crate::words;

/// A sum over some slots.
struct Total {
    name: String,
    slots: Vec<Range<usize>>,
}

/// A number counts as itself, a collection as its length, and anything else as there or not.
fn weight(value: &Value) -> Number {
    match value {
        Value::Number(number) => *number,
        Value::List(items) | Value::Set(items) => items.len().into(),
        Value::None | Value::Bool(false) => Number::ZERO,
        _ => Number::ONE,
    }
}

/// Each table on its own, and then the variables that hold one kind of thing, together.
fn totals(model: &Model) -> Vec<Total> {
    #[derive(PartialEq)]
    enum Kind {
        Amount(Dimension),
        Items,
    }
    let (mut totals, mut groups) = (Vec::new(), Vec::<(Kind, Vec<_>)>::new());
    for variable in &model.variables {
        let (name, slots) = (&variable.signature.name, variable.slots.clone());
        let (what, kind) = match &variable.signature.domain {
            Domain::Int => ("the total of", Some(Kind::Amount(Dimension::default()))),
            Domain::Number(dimension) | Domain::Range(_, _, dimension) => {
                ("the total of", Some(Kind::Amount(dimension.clone())))
            }
            Domain::List(..) | Domain::Set(_) => ("the number of items in", Some(Kind::Items)),
            Domain::Bool => ("the number of true entries of", None),
            Domain::Optional(_) => ("the number of filled entries of", None),
            Domain::Member(_) => ("the total of", None),
            Domain::Tuple(_) => continue,
        };
        let is_named = |slot: usize| !matches!(model.initial[slot], Value::Number(_));
        if matches!(variable.signature.domain, Domain::Member(_)) && slots.clone().any(is_named) {
            continue;
        }
        totals.push(Total { name: format!("{what} `{name}`"), slots: vec![slots] });
        match (groups.iter_mut().find(|group| Some(&group.0) == kind.as_ref()), kind) {
            (Some(group), _) => group.1.push(variable),
            (None, kind) => groups.extend(kind.map(|kind| (kind, vec![variable]))),
        }
    }
    for (_, variables) in groups.into_iter().filter(|group| group.1.len() > 1) {
        let names = words::names(variables.iter().map(|variable| &variable.signature.name));
        let slots = variables.iter().map(|variable| variable.slots.clone()).collect();
        totals.push(Total { name: format!("the total of {names}"), slots });
    }
    totals
}

/// What one operator was seen to do to a total.
#[derive(Clone, Copy, Default)]
struct Conduct {
    /// It changed two or more entries at once.
    moves: bool,
    breaks: bool,
}

impl Prober<'_> {
    pub(super) fn conservation(&mut self) {
        let model = self.model;
        let mut reported = Vec::new();
        for total in totals(model) {
            let mut conduct = vec![Conduct::default(); model.operators.len()];
            for (before, step, after) in self.graph.transitions() {
                let slots = total.slots.iter().cloned().flatten();
                let changed: Vec<usize> =
                    slots.filter(|&slot| weight(&before[slot]) != weight(&after[slot])).collect();
                let sum = |state: &[Value]| {
                    changed
                        .iter()
                        .try_fold(Number::ZERO, |sum, &slot| sum.checked_add(weight(&state[slot])))
                };
                let conduct = &mut conduct[step.operator.index()];
                conduct.moves |= changed.len() > 1;
                conduct.breaks |= sum(before) != sum(after);
            }
            let operators = || model.operators.iter().zip(&conduct);
            let keepers: Vec<_> =
                operators().filter(|(_, c)| c.moves && !c.breaks).map(|(o, _)| &o.name).collect();
            let breakers: Vec<_> = operators().filter(|(_, conduct)| conduct.breaks).collect();
            let ([(breaker, conduct)], false) = (&breakers[..], keepers.is_empty()) else {
                continue;
            };
            if reported.contains(&breaker.span) {
                continue;
            }
            reported.push(breaker.span);
            let seen = if self.graph.complete { "" } else { ", in the states that were tried" };
            let message = format!(
                "`{}` changes {}, which is only moved around by {}{seen}",
                breaker.name,
                total.name,
                words::names(keepers.iter().copied()),
            );
            // A source or a sink changes one entry, and is often the only other operator.
            let strength = Strength::of(conduct.moves || keepers.len() > 1);
            let help = "if nothing should be made or lost there, an effect is missing or wrong";
            self.report(ProbeKind::NearlyConserved, strength, breaker.span, message, help);
        }
    }
}
