//! The tutorial's examples.

use polya_soar::Stop;

use crate::{ask, load, run};

#[test]
fn both_ways_of_counting_add() {
    for (file, first_pair) in [
        ("add-in-place", "^left 11 ^place 1 ^right 0 ^sum 11"),
        ("add-on-a-copy", "^left 6 ^place 1 ^right 5 ^sum 11"),
    ] {
        let mut agent = load(&format!("source {file}.soar"));
        let (stop, record) = run(&mut agent, 100);
        assert_eq!((stop, &*record.text), (Stop::Halted, "Sum = 11\nSum = 6\nSum = 11\n"));
        assert_eq!(record.selections.iter().filter(|name| *name == "count").count(), 5 + 3 + 4);
        assert!(ask(&mut agent, "print --depth 2 s1").contains(first_pair));
    }
}

#[test]
fn look_ahead_solves_the_blocks_and_chunks_replace_it() {
    let mut agent = load("source blocks-look-ahead.soar; chunk always");
    let (stop, first) = run(&mut agent, 500);
    assert_eq!((stop, &*first.text), (Stop::Halted, "C onto table\nB onto C\nA onto B\n"));
    assert!(first.selections.contains(&"evaluate-operator".into()));

    let chunks = agent.execute("soar init; print --full --chunks", &mut ()).unwrap();
    for mut agent in [agent, load(&format!("source blocks-look-ahead.soar\n{chunks}"))] {
        let (_, second) = run(&mut agent, 500);
        assert_eq!(
            (&second.text, second.selections.join(" ")),
            (&first.text, "move move move".into())
        );
    }
}
