//! Whether a mutant changes a reachable transition or the goal, decided without the audit crate.
//!
//! There is no product here. Each Model's transitions are listed on their own, depth by depth, by
//! replaying steps as `polya validate` does, and the two lists are compared as sets. That is enough
//! because a mutant keeps the original's objects, variables and operators.

use std::collections::BTreeSet;

use polya_base::{Budget, Number};
use polya_model::{Interpreter, Model, Reason, Run, State, Step};

const MOST_STATES: usize = 500_000;

/// A state, and the few steps since then that an `illegal` sequence could look back on.
type Position = (State, Vec<Step>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fact {
    Goal(Option<bool>),
    Leads(Step, Number, State),
    Fails(Step),
}

struct Listing<'a> {
    interpreter: Interpreter<'a>,
    steps: Vec<Step>,
    memory: usize,
    seen: BTreeSet<Position>,
    layer: Vec<Position>,
}

impl<'a> Listing<'a> {
    fn new(model: &'a Model, memory: usize, budget: &'a Budget) -> Self {
        let interpreter = Interpreter::new(model, budget);
        let legal =
            model.starts().into_iter().filter(|start| interpreter.broken_rule(start) == Ok(None));
        let layer: Vec<Position> = legal.map(|start| (start, Vec::new())).collect();
        let steps = interpreter.steps().expect("the steps can be listed");
        Listing { interpreter, steps, memory, seen: layer.iter().cloned().collect(), layer }
    }

    fn replay(&self, state: &State, steps: &[Step]) -> Run {
        self.interpreter.replay(state, steps, false).expect("the budget has no limits")
    }

    fn next_layer(&mut self) -> BTreeSet<(Position, Fact)> {
        let mut facts = BTreeSet::new();
        for position in std::mem::take(&mut self.layer) {
            let (earlier, since) = &position;
            let state = self.replay(earlier, since).states().last().expect("a run has a state");
            let is_goal = self.interpreter.unmet_goal(&state).ok().map(|unmet| unmet.is_none());
            facts.insert((position.clone(), Fact::Goal(is_goal)));
            for step in &self.steps {
                let steps = [&since[..], std::slice::from_ref(step)].concat();
                let run = self.replay(earlier, &steps);
                let fact = match run.broken.as_ref().map(|broken| &broken.reason) {
                    Some(Reason::Fault(_)) => Fact::Fails(step.clone()),
                    Some(_) => continue,
                    None => {
                        let states: Vec<State> = run.states().collect();
                        let forget = steps.len().saturating_sub(self.memory);
                        let next = (states[forget].clone(), steps[forget..].to_vec());
                        if self.seen.insert(next.clone()) {
                            self.layer.push(next);
                        }
                        let cost = run.transitions[since.len()].cost;
                        Fact::Leads(step.clone(), cost, states[steps.len()].clone())
                    }
                };
                facts.insert((position.clone(), fact));
            }
        }
        facts
    }
}

/// `None` if the two are alike as far as they could be listed.
pub fn differ(original: &Model, mutant: &Model) -> Option<bool> {
    assert!(original.objects.iter().eq(&mutant.objects), "values can be compared directly");
    let lengths = original.illegal_sequences.iter().map(|rule| rule.steps.len() - 1);
    let (memory, budget) = (lengths.max().unwrap_or(0), Budget::default());
    let [mut first, mut second] =
        [original, mutant].map(|model| Listing::new(model, memory, &budget));
    while first.seen.len() < MOST_STATES {
        if first.layer.is_empty() && second.layer.is_empty() {
            return Some(false);
        }
        if first.next_layer() != second.next_layer() {
            return Some(true);
        }
    }
    None
}
