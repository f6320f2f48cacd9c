//! Seeded random spaces. `POLYA_SEEDS=5000` tries more than usual.

use polya_base::Budget;
use polya_search::Answer;
use polya_soar_rules::{Method, Outcome, Refusal, export};

use crate::{cost, generate, read};

/// Larger spaces take an agent too long.
const MOST_STATES: u64 = 4;
const MOST_STEPS: usize = 24;
const MOST_BYTES: usize = 100_000;

#[test]
fn agents_answer_as_the_ordinary_search_does() {
    let seeds = std::env::var("POLYA_SEEDS").map_or(400, |text| text.parse().unwrap());
    let (mut plans, mut proofs, mut errors, mut refusals) = (0, 0, 0, 0);
    for seed in 0..seeds {
        let text = generate::space(seed);
        let Some(mut model) = read(&text, "random") else { continue };
        (model.advice, model.estimate) = (Vec::new(), None);
        let search =
            |method| polya_search::solve(&model, method, &Budget::default().with_work(2000));
        let whole = search(polya_search::Method::Explore);
        let has_error = matches!(whole.answer, Answer::Error { .. });
        let expected = match search(polya_search::Method::UniformCost).answer {
            _ if whole.expanded > MOST_STATES || matches!(whole.answer, Answer::Limit { .. }) => {
                continue;
            }
            Answer::Plan { run, .. } => Some(Some(run.cost)),
            Answer::Exhausted { .. } => Some(None),
            _ => None,
        };
        let agent = match export(&model, Method::IterativeDeepening, &(), &Budget::default()) {
            Ok(agent) => agent,
            Err(Refusal::Inexpressible(_)) => {
                refusals += 1;
                continue;
            }
            Err(refusal) => panic!("seed {seed}: {refusal:?}"),
        };
        if agent.rules.matches("^sets <n>").count() > MOST_STEPS || agent.rules.len() > MOST_BYTES {
            continue;
        }
        // With learning, "no plan" may have to wait until the bounds have climbed to the ceiling.
        for learn in [false, true].into_iter().filter(|learn| !learn || expected != Some(None)) {
            let attempt = agent.run(learn, "", &Budget::default());
            match (&attempt.outcome, expected) {
                // Which errors a search meets depends on its order.
                (Ok(Outcome::Error(_)), _) if has_error => errors += 1,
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
    assert!(plans.min(proofs).min(errors) > seeds / 50 && refusals < seeds / 4);
}
