//! The reader against an evaluator of PDDL that shares nothing with it.

use std::collections::BTreeMap;

use polya_base::Budget;
use polya_model::{Interpreter, Model, Outcome, Style};
use polya_pddl::Typing;

use crate::oracle::Task;
use crate::support::{self, seeds};

/// Walks both at random, side by side, and returns the number of steps taken.
fn walk_together(task: &Task, model: &Model, seed: u64) -> u64 {
    let (budget, mut rng) = (Budget::default(), fastrand::Rng::with_seed(seed));
    let interpreter = Interpreter::new(model, &budget);
    let context = format!("seed {seed}\n{}", task.texts().concat());
    let steps = interpreter.steps().unwrap();
    let (mut state, mut twin) = (task.initial.clone(), model.initial.clone());
    for taken in 0..8 {
        assert_eq!(
            interpreter.unmet_goal(&twin).expect(&context).is_none(),
            task.is_goal(&state),
            "{context}"
        );
        let (mut expected, mut found) = (task.successors(&state), BTreeMap::new());
        for step in &steps {
            if let Outcome::Applied { state, cost } =
                interpreter.apply(&twin, step).expect(&context)
            {
                found.insert(model.show_step(step, Style::Plan), (cost.numerator(), state));
            }
        }
        assert_eq!(
            found.iter().map(|(step, result)| (step, result.0)).collect::<Vec<_>>(),
            expected.iter().map(|(step, result)| (step, result.0)).collect::<Vec<_>>(),
            "{context}"
        );
        let Some(step) = rng.choice(expected.keys()).cloned() else { return taken };
        (state, twin) = (expected.remove(&step).unwrap().1, found.remove(&step).unwrap().1);
    }
    8
}

fn for_random_tasks(usual: u64, model: impl Fn(&[&str]) -> Model) {
    let mut steps = 0;
    for seed in seeds(usual) {
        let task = Task::random(seed);
        let [domain, problem] = task.texts();
        steps += walk_together(&task, &model(&[&domain, &problem]), seed);
    }
    assert!(steps >= 4 * seeds(usual).end, "only {steps} steps");
}

#[test]
fn a_model_means_what_its_pddl_does() {
    for typing in [Typing::Declared, Typing::Inferred] {
        for_random_tasks(300, |texts| support::model(texts, typing));
    }
}

#[test]
fn printed_as_a_space_it_means_the_same() {
    for_random_tasks(200, |texts| support::as_space(support::model(texts, Typing::Declared)));
}
