//! Printing a Model and reading it back changes nothing.

use polya_model::Model;
use polya_notation::print;

use crate::reference::Reference;
use crate::{Tally, for_random_spaces, read};

#[test]
fn printing_then_parsing_changes_nothing() {
    for_random_spaces(120, round_trip).at_least("successors", 70);
}

pub fn round_trip(model: &Model, tally: &mut Tally) {
    let text = print(model);
    let again =
        read(&text).unwrap_or_else(|errors| panic!("the printed text has errors:\n{errors}"));
    let reprinted = print(&again);
    for (first, second) in text.lines().zip(reprinted.lines()) {
        assert_eq!(first, second);
    }
    assert_eq!(text.len(), reprinted.len());
    let (before, after) = (Reference::explore(model), Reference::explore(&again));
    assert_eq!(before.starts, after.starts);
    for (a, b) in before.nodes.iter().zip(&after.nodes) {
        assert_eq!((&a.state, a.verdict, &a.faults), (&b.state, b.verdict, &b.faults));
        assert_eq!(a.edges, b.edges, "from {:?}", a.state);
    }
    tally.note("successors", before.edges().count() > 3);
}
