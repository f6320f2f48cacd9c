//! Seeded random spaces. `POLYA_SEEDS=N` tries more than usual, of which a few are very slow.

use polya_base::Budget;
use polya_search::Answer;
use polya_soar_rules::{Method, Outcome, Refusal, export};

use crate::{cost, generate, read};

/// Larger spaces take an agent too long.
const MOST_STATES: u64 = 3;
const MOST_STEPS: usize = 12;
const MOST_BYTES: usize = 1 << 20;

#[test]
fn agents_answer_as_the_ordinary_search_does() {
    let seeds = std::env::var("POLYA_SEEDS").map_or(140, |text| text.parse().unwrap());
    let (mut plans, mut proofs, mut errors, mut refusals) = (0, 0, 0, 0);
    for seed in 0..seeds {
        let text = generate::space(seed);
        let Some(mut model) = read(&text, "random") else { continue };
        (model.advice, model.estimate) = (Vec::new(), None);
        let search =
            |method| polya_search::solve(&model, method, &Budget::default().with_work(200));
        let cheapest = search(polya_search::Method::UniformCost);
        let expected = match cheapest.answer {
            _ if cheapest.expanded > MOST_STATES => continue,
            Answer::Plan { run, .. } => Some(Some(run.cost)),
            Answer::Exhausted { .. } => Some(None),
            Answer::Error { .. } => None,
            _ => continue,
        };
        let may_err =
            !matches!(search(polya_search::Method::Explore).answer, Answer::Exhausted { .. });
        let small = Budget::default().with_memory(MOST_BYTES);
        let agent = match export(&model, Method::IterativeDeepening, &(), &small) {
            Ok(agent) => agent,
            Err(Refusal::Inexpressible(_)) => {
                refusals += 1;
                continue;
            }
            Err(Refusal::Limit(_)) => continue,
        };
        if agent.rules.matches("^sets <n>").count() > MOST_STEPS {
            continue;
        }
        // With learning, "no plan" may have to wait until the bounds have climbed to the ceiling.
        for learn in [false, true].into_iter().filter(|learn| !learn || expected != Some(None)) {
            let attempt = agent.run(learn, "", &Budget::default());
            match (&attempt.outcome, expected) {
                // Which errors a search meets depends on its order.
                (Ok(Outcome::Error(_)), _) if may_err => errors += 1,
                (Ok(Outcome::Plan { .. }), None) => assert!(cost(&model, &attempt).is_some()),
                (Ok(Outcome::Plan { .. } | Outcome::NoPlan), Some(expected)) => {
                    assert_eq!(cost(&model, &attempt), expected, "seed {seed}:\n{text}");
                    *(if expected.is_some() { &mut plans } else { &mut proofs }) += 1;
                }
                (outcome, _) => panic!("seed {seed}: {outcome:?}, not {expected:?}\n{text}"),
            }
        }
    }
    println!("{plans} plans, {proofs} proofs, {errors} errors, {refusals} refusals");
    assert!(plans.min(proofs).min(errors) > seeds / 100 && refusals < seeds / 4);
}
