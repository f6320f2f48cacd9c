//! The numeric heuristics lose no plan, and their bound gives the cost that blind search does.

#[path = "generate/numeric.rs"]
mod generate;

use polya_base::Budget;
use polya_search::{Answer, Method, solve};

use crate::{read, seeds};

#[test]
fn numeric_heuristics_agree_with_blind_search() {
    let (mut long, mut unsolvable, budget) = (0, 0, Budget::default().with_work(30_000));
    for seed in seeds(400) {
        let text = generate::space(seed);
        let model = read(&text).unwrap_or_else(|errors| panic!("{text}\n{errors}"));
        let least = match solve(&model, Method::UniformCost, &budget).answer {
            Answer::Plan { run, optimal: true, .. } => Some((run.cost, run.transitions.len())),
            Answer::Exhausted { .. } => None,
            _ => continue,
        };
        for method in [Method::LmCut, Method::LazyGreedy] {
            match (solve(&model, method, &budget).answer, least) {
                (Answer::Plan { run, optimal, .. }, Some((least, steps))) => {
                    assert!(!optimal || run.cost == least, "seed {seed}: {}\n{text}", run.cost);
                    long += usize::from(optimal && steps > 2);
                }
                (Answer::Exhausted { .. }, None) => unsolvable += 1,
                (Answer::Limit { .. }, _) => {}
                (answer, _) => panic!("seed {seed}: {method:?} answered {answer:?}\n{text}"),
            }
        }
    }
    let count = seeds(400).count();
    assert!(count < 100 || long * 20 > count && unsolvable * 10 > count, "{long}, {unsolvable}");
}
