//! A seeded slice of the benchmark of seeded faults.

use polya_audit::{Behaviour, Effort, compare};
use polya_base::Budget;

use crate::{mutate, oracle};

#[test]
fn compare_agrees_with_the_oracle() {
    let (mut random, mut verdicts) = (fastrand::Rng::with_seed(3), Vec::new());
    for entry in polya_library::Library::built_in().entries() {
        let text = mutate::without_tests(&entry.space);
        let originals = mutate::models(&text).unwrap();
        for mutant in random.choose_multiple(mutate::mutants(&text), 10) {
            assert_ne!(mutant.text, text);
            for (original, faulty) in originals.iter().zip(&mutant.models) {
                let result = compare(original, faulty, Effort::Quick, &Budget::default()).unwrap();
                let differs = match result.behaviour {
                    Behaviour::Differs(_) => true,
                    Behaviour::Same { .. } => false,
                    other => panic!("{other:?}"),
                };
                let place = format!("{:?} in {}:{}", mutant.fault, entry.name, mutant.edit);
                assert_eq!(Some(differs), oracle::differ(original, faulty), "{place}");
                verdicts.push(differs);
            }
        }
    }
    assert!(verdicts.len() > 150 && verdicts.contains(&true) && verdicts.contains(&false));
}
