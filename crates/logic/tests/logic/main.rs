//! The checker against the definitions, on small random frames.

mod reading;
mod semantics;

use polya_base::Budget;
use polya_logic::*;

/// Atoms are single letters from `p`; every attitude has the one relation.
pub struct Letters {
    pub sets: Vec<Vec<bool>>,
    pub relation: Relation,
}

impl Labels for Letters {
    fn atom(&self, text: &str) -> Result<Vec<bool>, Failure> {
        let at = ["p", "q", "r"].iter().position(|&name| name == text);
        Ok(self.sets[at.ok_or(format!("no `{text}`"))?].clone())
    }

    fn attitude(&self, _: Attitude, _: &Formula, _: NodeId) -> Result<Modality<'_>, Failure> {
        Ok(Modality::Relation(&self.relation))
    }
}

pub fn relation(lists: &[&[u32]]) -> Relation {
    let list_of = (0..lists.len() as u32).collect();
    Relation { list_of, lists: lists.iter().map(|list| list.iter().copied()).collect() }
}

pub fn parse(text: &str) -> Formula {
    Formula::parse(text, &|_| false).unwrap()
}

pub fn meter() -> Meter {
    Meter::new(Budget::default())
}

/// p holds at 0 and 2. A path may stay at 0, or pass through 1 and stay at 2.
fn check(text: &str, fair: &[&str], meter: &Meter) -> Result<Outcome, Failure> {
    let frame = Frame { successors: relation(&[&[0, 1], &[2], &[2]]).lists, initial: vec![0] };
    let sets = vec![vec![true, false, true], vec![false, false, true]];
    let labels = Letters { sets, relation: relation(&[&[1], &[1], &[2]]) };
    let mut checker = Checker::new(&frame, &labels, meter);
    checker.assume_fair(fair.iter().map(|text| checker.truth(&parse(text)).unwrap()).collect())?;
    checker.check(&parse(text))
}

#[test]
fn afg_is_weaker_than_afag() {
    assert!(check("A F G p", &[], &meter()).unwrap().holds);
    let outcome = check("A F A G p", &[], &meter()).unwrap();
    assert!(!outcome.holds);
    assert_eq!(outcome.trace, Some(Trace { steps: vec![(Via::Start, 0)], repeats_from: Some(0) }));
    assert!(check("A F A G p", &["q"], &meter()).unwrap().holds);
}

#[test]
fn a_trace_follows_nested_reasons_and_attitudes() {
    let trace = check("AG (p -> Bel AF not q)", &[], &meter()).unwrap().trace.unwrap();
    assert_eq!(
        trace.steps,
        [(Via::Start, 0), (Via::Time, 1), (Via::Time, 2), (Via::Attitude(Attitude::Bel), 2)]
    );
    assert_eq!(trace.repeats_from, Some(3));
}

#[test]
fn an_unknown_atom_has_its_place() {
    let mistake = Mistake { span: 8..11, message: "no `zed`".into() };
    assert_eq!(check("AG(p -> zed)", &[], &meter()).err(), Some(Failure::Mistake(mistake)));
}

#[test]
fn out_of_budget_is_no_verdict() {
    let meter = Meter::new(Budget::default().with_work(3));
    let failure = Failure::Limit(polya_base::Limit::Time);
    assert_eq!(check("A F G p", &[], &meter).err(), Some(failure));
}

#[test]
fn relations_are_checked_for_kd45_and_kd() {
    let flaws = |lists: &[&[u32]], attitude| relation(lists).flaws(attitude, &meter()).unwrap();
    assert_eq!(flaws(&[&[1, 2], &[1, 2], &[1, 2]], Attitude::Bel), []);
    assert_eq!(flaws(&[&[1], &[0]], Attitude::Des), []);
    assert_eq!(flaws(&[&[0], &[]], Attitude::Int), [Flaw::NotSerial(1)]);
    assert_eq!(flaws(&[&[1], &[1, 2], &[1, 2]], Attitude::Bel), [Flaw::NotTransitive(0, 1, 2)]);
    assert_eq!(flaws(&[&[0, 1], &[1]], Attitude::Bel), [Flaw::NotEuclidean(0, 1, 0)]);
}
