//! What each operator needs and gains in the subgoaling relaxation.

use indexmap::IndexMap;
use polya_base::Number;
use polya_task::Lists;
use polya_task::form::{Fact, Linear, QuantityId, Update};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::implied::{Inequality, implied};
use crate::problem::Problem;

/// An atom, a test that is no atom, or the goal.
pub type Subgoal = u32;
pub const NO_OPERATOR: u32 = u32::MAX;
/// The most comparisons that are added to the goal, and to the precondition of an operator.
const IMPLIED: [usize; 2] = [1024, 4];

/// Which conjunctions gain the comparisons that follow from theirs.
#[derive(Clone, Copy)]
pub enum Implied {
    Nowhere,
    InGoal,
    Everywhere,
}

/// How far one step takes a subgoal.
#[derive(Clone, Copy, Default)]
pub enum Rate {
    /// Perhaps all the way.
    #[default]
    Whole,
    Fixed(f64),
    /// By the value of the test that is this subgoal.
    Varying(Subgoal),
}

#[derive(Clone, Copy, Default)]
pub struct Gain {
    pub subgoal: Subgoal,
    pub rate: Rate,
}

/// An operator, or some of its conditional effects, or an axiom: its operator, needs and gains.
type Rule = (u32, Vec<Subgoal>, Vec<Gain>);

pub struct Rules {
    pub tests: IndexMap<Inequality, Subgoal, FxBuildHasher>,
    pub subgoals: u32,
    pub rules: Vec<Rule>,
}

/// What some updates do together: gains as they are, and gains that need another test to hold.
#[derive(Default)]
struct Outcome {
    plain: Vec<Gain>,
    provided: IndexMap<Subgoal, Vec<Gain>, FxBuildHasher>,
}

struct Builder {
    /// Each sum with its strictness, the form's own first.
    tests: IndexMap<Inequality, Subgoal, FxBuildHasher>,
    own: usize,
    /// What each operator needs, and then the goal.
    needs: Vec<Vec<Subgoal>>,
    subgoals: u32,
    rules: Vec<Rule>,
}

/// What the updates add to `sum`; `None` if that is not known.
fn net(sum: &Linear, updates: &[&Update]) -> Option<Linear> {
    updates.iter().try_fold(Linear::constant(Number::ZERO), |net, update| {
        match sum.terms.binary_search_by_key(&update.quantity, |term| term.0) {
            Ok(at) => net.plus(sum.terms[at].1, update.change.as_ref()?),
            Err(_) => Some(net),
        }
    })
}

impl Builder {
    fn test(&mut self, inequality: Inequality) -> Subgoal {
        *self.tests.entry(inequality).or_insert_with(|| {
            self.subgoals += 1;
            self.subgoals - 1
        })
    }

    /// Adds implied tests to the needs from `first` on.
    fn imply(&mut self, first: usize) {
        let places: FxHashMap<Subgoal, usize> = self.tests.values().copied().zip(0..).collect();
        for at in (first..self.needs.len()).rev() {
            let given =
                self.needs[at].iter().filter_map(|need| self.tests.get_index(*places.get(need)?));
            let given: Vec<_> = given.map(|test| test.0).collect();
            if given.len() > 1 && self.tests.len() < self.own + 2 * IMPLIED[0] {
                for inequality in implied(&given, IMPLIED[usize::from(at + 1 < self.needs.len())]) {
                    let test = self.test(inequality);
                    self.needs[at].push(test);
                }
            }
        }
        self.own = self.tests.len();
    }

    /// For each quantity, the tests from `first` on that read it.
    fn readers(&self, first: usize, quantities: usize) -> Lists<usize> {
        Lists::new(quantities, || {
            let tests = self.tests.keys().enumerate().skip(first);
            tests.flat_map(|(at, test)| test.0.terms.iter().map(move |term| (term.0.index(), at)))
        })
    }

    /// A change that depends on the state helps only once it is positive, which is a new test.
    fn outcome(&mut self, updates: &[&Update], readers: &Lists<usize>) -> Outcome {
        let read = updates.iter().flat_map(|update| &readers[update.quantity.index()]);
        let mut touched: Vec<usize> = read.copied().collect();
        touched.sort_unstable();
        touched.dedup();
        let mut outcome = Outcome::default();
        for at in touched {
            let Some(((sum, _), &subgoal)) = self.tests.get_index(at) else { continue };
            let gain = |rate| Gain { subgoal, rate };
            match net(sum, updates) {
                Some(net) if net.terms.is_empty() => outcome.plain.extend(
                    (net.constant > Number::ZERO).then(|| gain(Rate::Fixed(net.constant.to_f64()))),
                ),
                Some(net) if at < self.own => {
                    // An assignment gains nothing by being repeated.
                    let reads = |quantity: QuantityId| net.terms.iter().any(|t| t.0 == quantity);
                    let repeats = !updates.iter().any(|update| reads(update.quantity));
                    let positive = self.test((net, true));
                    let rate = if repeats { Rate::Varying(positive) } else { Rate::Whole };
                    outcome.provided.entry(positive).or_default().push(gain(rate));
                }
                _ => outcome.plain.push(gain(Rate::Whole)),
            }
        }
        outcome
    }

    /// Adds the rules by which updates help the tests from `first` on.
    fn updates(&mut self, problem: &Problem, first: usize) {
        let numeric = &problem.form.numeric;
        let readers = self.readers(first, numeric.quantities.len());
        let mut known = FxHashMap::default();
        for own in numeric.updates.chunk_by(|a, b| a.operator == b.operator) {
            let (operator, mut own) = (own[0].operator, Vec::from_iter(own));
            own.sort_by_key(|update| &update.conditions);
            let alone = own[0].conditions == own[own.len() - 1].conditions;
            for together in own.chunk_by(|a, b| a.conditions == b.conditions) {
                let key = Vec::from_iter(together.iter().map(|u| (u.quantity, &u.change)));
                let outcome = known.entry(key).or_insert_with(|| self.outcome(together, &readers));
                let needs =
                    [&self.needs[operator][..], &atoms(problem, &together[0].conditions)].concat();
                let provided = outcome.provided.iter().map(|(&test, gains)| (Some(test), gains));
                for (test, gains) in provided.chain([(None, &outcome.plain)]) {
                    // Other updates of the operator may add to the same sum.
                    let rate = |gain: &Gain| {
                        if alone { *gain } else { Gain { rate: Rate::Whole, ..*gain } }
                    };
                    let needs = needs.iter().copied().chain(test).collect();
                    self.rule(operator as u32, needs, gains.iter().map(rate).collect());
                }
            }
        }
    }

    fn rule(&mut self, operator: u32, mut needs: Vec<Subgoal>, gains: Vec<Gain>) {
        needs.sort_unstable();
        needs.dedup();
        self.rules.extend((!gains.is_empty()).then_some((operator, needs, gains)));
    }
}

fn atoms(problem: &Problem, facts: &[Fact]) -> Vec<Subgoal> {
    facts.iter().map(|&fact| problem.atoms.of(fact).0).collect()
}

impl Rules {
    pub fn new(problem: &Problem, implied: Implied) -> Rules {
        let (form, goal) = (&problem.form, problem.atoms.len() as Subgoal);
        let whole = |subgoal| Gain { subgoal, rate: Rate::Whole };
        let atom = |var| problem.atoms.of(Fact::new(var, 1)).0;
        let own =
            form.numeric.comparisons.iter().map(|c| ((c.value.clone(), c.strict), atom(c.var)));
        let tests: IndexMap<_, _, FxBuildHasher> = own.collect();
        let conjunctions = form.operators.iter().map(|operator| &operator.precondition);
        let needs = conjunctions.chain([&form.goal]).map(|facts| atoms(problem, facts)).collect();
        let mut builder =
            Builder { own: tests.len(), tests, needs, subgoals: goal + 1, rules: Vec::new() };
        let mut is_test = vec![false; problem.atoms.len()];
        builder.tests.values().for_each(|&subgoal| is_test[subgoal as usize] = true);

        builder.imply(match implied {
            Implied::Nowhere => form.operators.len() + 1,
            Implied::InGoal => form.operators.len(),
            Implied::Everywhere => 0,
        });
        builder.rule(NO_OPERATOR, builder.needs[form.operators.len()].clone(), vec![whole(goal)]);
        for axiom in form.axioms.iter().filter(|axiom| !is_test[atom(axiom.head) as usize]) {
            builder.rule(NO_OPERATOR, atoms(problem, &axiom.body), vec![whole(atom(axiom.head))]);
        }
        for (at, operator) in (0..).zip(&form.operators) {
            let mut effects = Vec::from_iter(&operator.effects);
            effects.sort_by_key(|effect| &effect.conditions);
            for same in effects.chunk_by(|a, b| a.conditions == b.conditions) {
                let gains = same.iter().map(|effect| whole(problem.atoms.of(effect.fact).0));
                let needs = [&builder.needs[at as usize][..], &atoms(problem, &same[0].conditions)]
                    .concat();
                builder.rule(at, needs, gains.collect());
            }
        }
        builder.updates(problem, 0);
        builder.updates(problem, builder.own);
        let Builder { tests, subgoals, mut rules, .. } = builder;
        rules.sort_by_key(|rule| rule.0);
        rules.dedup_by(|next, kept| {
            let same = (next.0, &next.1) == (kept.0, &kept.1);
            kept.2.extend(next.2.iter().filter(|_| same));
            same
        });
        Rules { tests, subgoals, rules }
    }
}
