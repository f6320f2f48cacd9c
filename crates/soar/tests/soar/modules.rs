//! Reinforcement learning and semantic memory.

use polya_soar::Stop;

use crate::{ask, load, run};

#[test]
fn reward_moves_a_value_and_the_better_operator_wins() {
    let mut agent = load("source bandit.soar");
    run(&mut agent, 3);
    // One update, at the halt: 0.3 of the way from 0 to the reward.
    assert!(ask(&mut agent, "print --rl").contains("value*right 1.000000 3.000000"));
    let mut agent = load("source bandit.soar; decide indifferent-selection --epsilon 0.1");
    ask(
        &mut agent,
        "sp {value*left (state <s> ^operator <o> +) (<o> ^name left) --> (<s> ^operator <o> = 20)}",
    );
    let choices = (0..100).map(|_| {
        ask(&mut agent, "soar init");
        run(&mut agent, 3).1.selections.remove(0)
    });
    let rights: Vec<bool> = choices.map(|name| name == "right").collect();
    let count = |part: &[bool]| part.iter().filter(|&&right| right).count();
    assert!(count(&rights[..4]) <= 1 && count(&rights[50..]) >= 40, "{rights:?}");
}

#[test]
fn semantic_memory_answers_queries_and_outlasts_init() {
    let mut agent = load("source recall.soar");
    let (stop, record) = run(&mut agent, 10);
    assert_eq!((stop, &*record.text), (Stop::Halted, "Vienna, in Austria\n"));
    let exported = ask(&mut agent, "soar init; smem --export");
    assert!(exported.contains("^visited @3"), "{exported}");
    assert_eq!(ask(&mut load(&exported), "smem --export"), exported);
}
