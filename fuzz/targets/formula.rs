//! A temporal formula is read, and checked with its negation on a frame of three states.
#![no_main]

use polya_logic::*;

struct Any(Relation);

impl Labels for Any {
    fn atom(&self, text: &str) -> Result<Vec<bool>, Failure> {
        let sum: usize = text.bytes().map(usize::from).sum();
        Ok((0..3).map(|state| sum >> state & 1 == 1).collect())
    }

    fn attitude(&self, _: Attitude, _: &Formula, _: NodeId) -> Result<Modality<'_>, Failure> {
        Ok(Modality::Relation(&self.0))
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let lists = || [vec![0, 1], vec![2], vec![0, 2]].into_iter().collect();
    let frame = Frame { successors: lists(), initial: vec![0] };
    let labels = Any(Relation { list_of: vec![0, 1, 2], lists: lists() });
    let meter = Meter::new(polya_fuzz::budget());
    let checker = Checker::new(&frame, &labels, &meter);
    // Joined atoms are opaque, so then only the reading is tried.
    _ = Formula::parse(text, &|atom| atom.len() % 2 == 1);
    let holds = |text: &str| match Formula::parse(text, &|_| false) {
        Ok(formula) => checker.check(&formula).ok().map(|outcome| outcome.holds),
        Err(mistake) => {
            assert!(text.get(mistake.span).is_some(), "the place is not in the text");
            None
        }
    };
    if holds(text) == Some(true) {
        assert_ne!(holds(&format!("not ({text}\n)")), Some(true), "so does its negation");
    }
});
