//! What the truth of each derived variable says of the state variables.

use polya_task::Lists;
use polya_task::form::{Fact, Form, VarId};

#[derive(Clone, Default)]
pub struct Implication {
    /// Facts of state variables that cannot hold with it, in order.
    pub excluded: Vec<Fact>,
    /// If it holds exactly when this variable has none of those values, as `x != v` does.
    pub tests: Option<VarId>,
}

/// For each derived variable. Nothing is known of those that are recursive, or that come after
/// `allowance` facts have been looked at.
pub fn implications(form: &Form, mut allowance: usize) -> Vec<Implication> {
    let (first, count) = (form.state_variables(), form.layers.len());
    let derived = |fact: &Fact| fact.var.index().checked_sub(first).filter(|_| fact.value == 1);
    let axioms = Lists::grouped(count, |lists| {
        form.axioms
            .iter()
            .enumerate()
            .for_each(|(at, axiom)| lists.put(axiom.head.index() - first, at));
    });
    let reads =
        |head: usize| axioms[head].iter().flat_map(|&at| &form.axioms[at].body).filter_map(derived);
    let readers = Lists::grouped(count, |lists| {
        (0..count).for_each(|head| reads(head).for_each(|read| lists.put(read, head)));
    });
    let mut waiting: Vec<usize> = (0..count).map(|head| reads(head).count()).collect();
    let mut ready: Vec<usize> = (0..count).filter(|&head| waiting[head] == 0).collect();
    let mut known = vec![Implication::default(); count];
    while let Some(head) = ready.pop() {
        for &reader in &readers[head] {
            waiting[reader] -= 1;
            ready.extend((waiting[reader] == 0).then_some(reader));
        }
        let mut bodies = axioms[head].iter().map(|&at| &form.axioms[at].body[..]);
        let tested = |body: &[Fact]| match *body {
            [fact] if fact.var.index() < first => Some(fact.var),
            [fact] => known[derived(&fact)?].tests,
            _ => None,
        };
        let Some(body) = bodies.next() else { continue };
        let tests =
            tested(body).filter(|&var| bodies.clone().all(|body| tested(body) == Some(var)));
        let mut excluded = Vec::new();
        for &fact in body {
            excluded.extend(derived(&fact).iter().flat_map(|&at| &known[at].excluded));
            let size = if fact.var.index() < first { form.sizes[fact.var.index()] } else { 0 };
            let others = (0..size).filter(|&value| value != fact.value);
            excluded.extend(others.map(|value| Fact { value, ..fact }));
        }
        let Some(left) = allowance.checked_sub(excluded.len()) else { break };
        allowance = left;
        excluded.sort_unstable();
        excluded.dedup();
        let excludes = |fact: &Fact, other: &Fact| match derived(fact) {
            Some(at) => known[at].excluded.binary_search(other).is_ok(),
            None => fact.var == other.var && fact.value != other.value,
        };
        excluded.retain(|other| {
            bodies.clone().all(|body| body.iter().any(|fact| excludes(fact, other)))
        });
        known[head] = Implication { excluded, tests };
    }
    known
}
