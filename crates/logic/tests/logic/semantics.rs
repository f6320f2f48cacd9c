//! An oracle that tries every short lasso, and shares nothing with the automata.

use fastrand::Rng;
use polya_logic::*;

use crate::{Letters, meter, parse};

/// Long enough for the small frames and formulas below: a shortfall would fail the test.
const LONGEST: usize = 8;

struct Oracle<'a> {
    frame: &'a Frame,
    labels: &'a Letters,
    fairness: &'a [Vec<bool>],
    formula: &'a Formula,
    /// Of the nodes so far, where they are quantifiers or attitudes.
    truth: Vec<Vec<bool>>,
}

impl Oracle<'_> {
    /// By position of the lasso, whether the node holds.
    fn along(&self, id: NodeId, path: &[u32], from: usize) -> Vec<bool> {
        let of = |id| self.along(id, path, from);
        let next = |at: usize| if at + 1 < path.len() { at + 1 } else { from };
        let each = |value: &dyn Fn(usize) -> bool| (0..path.len()).map(value).collect();
        // The first position from here at which `stop` holds decides; without one, `otherwise`.
        let scan = |stop: &dyn Fn(usize) -> Option<bool>, otherwise: bool| {
            let ahead = |at| std::iter::successors(Some(at), |&at| Some(next(at))).take(path.len());
            each(&|at| ahead(at).find_map(stop).unwrap_or(otherwise))
        };
        let (a, b) = match *self.formula.node(id) {
            Node::Constant(value) => return vec![value; path.len()],
            Node::Atom(_) | Node::All(_) | Node::Exists(_) | Node::Attitude(..) => {
                return each(&|at| self.truth[id][path[at] as usize]);
            }
            Node::Not(a) | Node::Next(a) | Node::Finally(a) | Node::Globally(a) => (of(a), vec![]),
            Node::And(a, b) | Node::Or(a, b) | Node::Implies(a, b) | Node::Iff(a, b) => {
                (of(a), of(b))
            }
            Node::Until(a, b) | Node::WeakUntil(a, b) | Node::Release(a, b) => (of(a), of(b)),
        };
        match self.formula.node(id) {
            Node::Not(_) => each(&|at| !a[at]),
            Node::And(..) => each(&|at| a[at] && b[at]),
            Node::Or(..) => each(&|at| a[at] || b[at]),
            Node::Implies(..) => each(&|at| !a[at] || b[at]),
            Node::Iff(..) => each(&|at| a[at] == b[at]),
            Node::Next(_) => each(&|at| a[next(at)]),
            Node::Finally(_) => scan(&|at| a[at].then_some(true), false),
            Node::Globally(_) => scan(&|at| (!a[at]).then_some(false), true),
            Node::Until(..) => scan(&|at| (b[at] || !a[at]).then_some(b[at]), false),
            Node::WeakUntil(..) => scan(&|at| (b[at] || !a[at]).then_some(b[at]), true),
            _ => scan(&|at| (a[at] || !b[at]).then_some(b[at]), true),
        }
    }

    fn is_fair_lasso(&self, path: &[u32], from: usize) -> bool {
        self.frame.successors.get(path[path.len() - 1]).contains(&path[from])
            && self.fairness.iter().all(|set| path[from..].iter().any(|&s| set[s as usize]))
    }

    /// Whether some fair lasso that starts with `path` gives the node this value.
    fn some(&self, id: NodeId, value: bool, path: &mut Vec<u32>, longest: usize) -> bool {
        let fits = |from| self.is_fair_lasso(path, from) && self.along(id, path, from)[0] == value;
        (0..path.len()).any(fits)
            || path.len() < longest
                && self.frame.successors.get(path[path.len() - 1]).iter().any(|&next| {
                    path.push(next);
                    (self.some(id, value, path, longest), path.pop()).0
                })
    }

    fn solve(&mut self) -> Vec<bool> {
        let states = 0..self.frame.successors.len() as u32;
        for id in 0..=self.formula.root() {
            let value = |state: u32| match *self.formula.node(id) {
                Node::Atom(ref text) => self.labels.atom(text).unwrap()[state as usize],
                Node::Exists(a) => self.some(a, true, &mut vec![state], LONGEST),
                Node::All(a) => !self.some(a, false, &mut vec![state], LONGEST),
                Node::Attitude(_, a) => {
                    self.labels.relation.from(state).iter().all(|&s| self.along(a, &[s], 0)[0])
                }
                _ => false,
            };
            self.truth.push(states.clone().map(value).collect());
        }
        states.map(|state| self.along(self.formula.root(), &[state], 0)[0]).collect()
    }
}

fn formula(rng: &mut Rng, depth: u32, nested: bool) -> String {
    let unary = ["not", "X", "F", "G", "A", "E", "Bel"];
    let unary = unary[rng.usize(..if nested { 7 } else { 4 })];
    let binary = ["and", "or", "->", "<->", "U", "W", "R"][rng.usize(..7)];
    match rng.u32(..8) {
        _ if depth == 0 => ["p", "q", "r", "p", "q", "true"][rng.usize(..6)].into(),
        0..4 => format!("({unary} {})", formula(rng, depth - 1, nested)),
        _ => {
            let right = rng.u32(..depth);
            format!(
                "({} {binary} {})",
                formula(rng, depth - 1, nested),
                formula(rng, right, nested)
            )
        }
    }
}

#[test]
fn verdicts_and_traces_agree_with_the_definitions() {
    let (mut lassos, mut prefixes) = (0, 0);
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let states = rng.u32(1..5);
        let lists = |rng: &mut Rng| {
            let mut lists = Lists::default();
            (0..states)
                .for_each(|_| lists.push_set(&mut vec![rng.u32(..states), rng.u32(..states)]));
            lists
        };
        let sets = |rng: &mut Rng, count| -> Vec<Vec<bool>> {
            (0..count).map(|_| (0..states).map(|_| rng.bool()).collect()).collect()
        };
        let frame = Frame { successors: lists(rng), initial: vec![0] };
        let relation = Relation { list_of: (0..states).collect(), lists: lists(rng) };
        let labels = Letters { sets: sets(rng, 3), relation };
        let (fairness, nested) = (sets(rng, [0, 0, 1, 2][seed as usize % 4]), seed % 3 == 0);
        let depth = rng.u32(1..4);
        let text = format!("{} {}", ["A", "E"][rng.usize(..2)], formula(rng, depth, nested));
        let (formula, meter) = (parse(&text), meter());
        let mut checker = Checker::new(&frame, &labels, &meter);
        checker.assume_fair(fairness.clone()).unwrap();
        let outcome = checker.check(&formula).unwrap();
        let (frame, labels, fairness) = (&frame, &labels, &fairness[..]);
        let mut oracle = Oracle { frame, labels, fairness, formula: &formula, truth: Vec::new() };
        assert_eq!(outcome.truth, oracle.solve(), "seed {seed}: {text}");

        let Some(Trace { steps, repeats_from }) = outcome.trace else { continue };
        for pair in steps.windows(2) {
            let seen = labels.relation.from(pair[0].1);
            let allowed =
                if pair[1].0 == Via::Time { frame.successors.get(pair[0].1) } else { seen };
            assert!(allowed.contains(&pair[1].1), "seed {seed}");
        }
        let mut path: Vec<u32> = steps.iter().map(|step| step.1).collect();
        assert!(repeats_from.is_none_or(|from| oracle.is_fair_lasso(&path, from)), "seed {seed}");
        if let (Node::All(a), false) | (Node::Exists(a), true) =
            (formula.node(formula.root()).clone(), outcome.holds)
            && !nested
        {
            if let Some(from) = repeats_from {
                assert_eq!(oracle.along(a, &path, from)[0], outcome.holds, "seed {seed}: {text}");
                lassos += 1;
            } else {
                let longest = path.len() + 4;
                assert!(!oracle.some(a, !outcome.holds, &mut path, longest), "seed {seed}: {text}");
                prefixes += 1;
            }
        }
    }
    assert!(lassos > 40 && prefixes > 20, "{lassos} lassos, {prefixes} prefixes");
}
