//! The subgoaling relaxation (Scala, Haslum and Thiébaux 2016): a comparison is a subgoal like any
//! atom, reached by repeating an operator that moves it the right way.

use polya_base::Number;
use polya_task::Lists;
use polya_task::form::Reader;

use super::implied::Inequality;
use super::rules::{Gain, Implied, Rate, Rules, Subgoal};
use crate::heuristic::Node;
use crate::problem::Problem;

/// It holds when the sum reaches the threshold.
struct Test {
    subgoal: Subgoal,
    terms: Vec<(usize, f64)>,
    constant: f64,
    threshold: f64,
    /// The sum is a multiple of this; zero if there is no such number.
    step: f64,
}

/// The rules as flat tables, and the tests in one state.
pub struct Subgoals<'p> {
    pub problem: &'p Problem,
    pub goal: Subgoal,
    pub operators: Vec<u32>,
    pub conditions: Lists<Subgoal>,
    pub gains: Lists<Gain>,
    /// For each subgoal, the rules that need it.
    pub users: Lists<u32>,
    /// The rules without conditions, and each rule's number of them.
    pub free: Vec<u32>,
    pub counts: Vec<u32>,
    pub size: usize,
    reader: Reader,
    tests: Vec<Test>,
    pub quantities: Vec<f64>,
    /// The subgoals that hold in the state last read.
    pub holding: Vec<Subgoal>,
    /// For each test in that state, its sum, and how much it lacks.
    sums: Vec<f64>,
    deficits: Vec<f64>,
}

impl<'p> Subgoals<'p> {
    pub fn new(problem: &'p Problem, implied: Implied) -> Self {
        let Rules { tests, subgoals, rules } = Rules::new(problem, implied);
        let compiled = problem.compiled.as_ref().expect("a numeric form has a compiled query");
        let reader = compiled.reader(&problem.form);
        let steps: Vec<_> = reader.steps().collect();
        let test = |((sum, strict), subgoal): (Inequality, Subgoal)| {
            let step = sum.terms.iter().try_fold(sum.constant.abs(), |all, &(quantity, weight)| {
                all.gcd(weight.checked_mul(steps[quantity.index()]?)?)
            });
            let step = step.map_or(0.0, Number::to_f64);
            let terms = sum.terms.iter().map(|term| (term.0.index(), term.1.to_f64())).collect();
            let threshold = if strict { step } else { 0.0 };
            Test { subgoal, terms, constant: sum.constant.to_f64(), threshold, step }
        };
        let tests: Vec<Test> = tests.into_iter().map(test).collect();
        let each = || rules.iter().enumerate();
        let needs = || each().flat_map(|(at, rule)| rule.1.iter().map(move |&need| (at, need)));
        let gains = || each().flat_map(|(at, rule)| rule.2.iter().map(move |&gain| (at, gain)));
        Subgoals {
            problem,
            goal: problem.atoms.len() as Subgoal,
            operators: rules.iter().map(|rule| rule.0).collect(),
            conditions: Lists::new(rules.len(), needs),
            gains: Lists::new(rules.len(), gains),
            users: Lists::new(subgoals as usize, || needs().map(|(at, n)| (n as usize, at as u32))),
            free: each().filter(|rule| rule.1.1.is_empty()).map(|rule| rule.0 as u32).collect(),
            counts: rules.iter().map(|rule| rule.1.len() as u32).collect(),
            size: subgoals as usize + needs().count() + gains().count() + 3 * tests.len(),
            reader,
            tests,
            quantities: vec![0.0; steps.len()],
            holding: Vec::new(),
            sums: vec![0.0; subgoals as usize],
            deficits: vec![0.0; subgoals as usize],
        }
    }

    pub fn len(&self) -> usize {
        self.sums.len()
    }

    /// Rounding always errs towards a test holding, so that bounds and dead ends stay true.
    pub fn read(&mut self, node: Node<'_>) {
        let (form, atoms) = (&self.problem.form, &self.problem.atoms);
        let first = form.state_variables();
        self.holding.clear();
        self.holding.extend(atoms.holding(&node.values[..first]).map(|atom| atom.0));
        let unset = (first..form.sizes.len()).map(|var| atoms.before(var) as Subgoal);
        self.holding.extend(unset.filter(|&subgoal| !self.users[subgoal as usize].is_empty()));
        self.reader.read_quantities(node.packed, &mut self.quantities);
        for test in &self.tests {
            let (mut sum, mut magnitude) = (test.constant, test.constant.abs());
            for &(quantity, weight) in &test.terms {
                sum += weight * self.quantities[quantity];
                magnitude += (weight * self.quantities[quantity]).abs();
            }
            let deficit = test.threshold - sum - 1e-12 * magnitude;
            self.sums[test.subgoal as usize] = if sum > 0.0 { sum } else { test.step };
            self.deficits[test.subgoal as usize] = deficit;
            self.holding.extend((deficit <= test.step / 2.0).then_some(test.subgoal));
        }
    }

    /// No fewer steps than this make the gain.
    #[inline]
    pub fn least_steps(&self, gain: Gain) -> f64 {
        match gain.rate {
            Rate::Fixed(rate) => (self.deficits[gain.subgoal as usize] / rate).max(1.0),
            _ => 1.0,
        }
    }

    /// A guess at the steps, taking a varying rate as it is now, or else as the least that helps.
    #[inline]
    pub fn likely_steps(&self, gain: Gain) -> f64 {
        match gain.rate {
            Rate::Varying(rate) if self.sums[rate as usize] > 0.0 => {
                (self.deficits[gain.subgoal as usize] / self.sums[rate as usize]).max(1.0)
            }
            _ => self.least_steps(gain),
        }
    }
}
