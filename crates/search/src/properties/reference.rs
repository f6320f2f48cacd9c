//! Every reachable state of a form and its true distance, by the plainest means.

use std::collections::BTreeMap;

use polya_task::form::{Form, Operator};

use crate::engine::Path;
use crate::problem::holds;

pub type State = Vec<u32>;

/// The state with its derived variables.
pub fn extended(form: &Form, state: &[u32]) -> State {
    let mut values = state.to_vec();
    values.resize(form.sizes.len(), 0);
    for layer in 0..=form.layers.iter().copied().max().unwrap_or(0) {
        let axioms = form.axioms.iter();
        let axioms = axioms.filter(|axiom| form.layers[axiom.head.index() - state.len()] == layer);
        for axiom in axioms.cycle().take(form.axioms.len() * form.layers.len()) {
            values[axiom.head.index()] |= u32::from(holds(&axiom.body, &values));
        }
    }
    values
}

pub fn successor(form: &Form, values: &[u32], operator: &Operator) -> Option<State> {
    let mut next = values[..form.state_variables()].to_vec();
    for effect in operator.effects.iter().filter(|effect| holds(&effect.conditions, values)) {
        next[effect.fact.var.index()] = effect.fact.value;
    }
    holds(&operator.precondition, values).then_some(next)
}

/// Panics unless the path is a plan of the cost that it claims.
pub fn replay(form: &Form, path: &Path<i64>) {
    let (mut state, mut cost) = (form.starts[path.start].clone(), 0);
    for action in &path.actions {
        let operator = &form.operators[action.index()];
        state = successor(form, &extended(form, &state), operator).expect("each step applies");
        cost += operator.cost;
    }
    assert!(holds(&form.goal, &extended(form, &state)), "the plan ends at no goal");
    assert_eq!(cost, path.cost);
}

/// The distances of the states that can be reached from `origins`; `None` for a dead end.
pub fn distances(form: &Form, origins: &[State]) -> BTreeMap<State, Option<i64>> {
    let mut states: indexmap::IndexSet<State> = origins.iter().cloned().collect();
    let (mut distances, mut arcs) = (Vec::new(), Vec::new());
    while let Some(state) = states.get_index(distances.len()) {
        let values = extended(form, state);
        for operator in &form.operators {
            let target = successor(form, &values, operator).map(|next| states.insert_full(next).0);
            arcs.extend(target.map(|target| (distances.len(), target, operator.cost)));
        }
        distances.push(holds(&form.goal, &values).then_some(0));
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &(source, target, cost) in arcs.iter().rev() {
            let Some(further) = distances[target].map(|distance: i64| distance + cost) else {
                continue;
            };
            if distances[source].is_none_or(|known| further < known) {
                (distances[source], changed) = (Some(further), true);
            }
        }
    }
    states.into_iter().zip(distances).collect()
}
