//! Proving that a numeric expression is never negative.
//!
//! A search proves a plan cheapest only if no step anywhere has a negative cost, even among those
//! that it never meets. So this is shown beforehand, from intervals and the preconditions.

use polya_base::Number;
use polya_model::{Comparison, Function};

use crate::lifted::{Action, Atom, Effect, Numeric, Task, Test};

/// A constant plus multiples of atoms.
pub struct Linear {
    pub constant: Number,
    pub terms: Vec<(Number, Atom)>,
}

impl Linear {
    /// `value` as a sum, if it is one once the atoms that `known` knows are replaced.
    pub fn of(value: &Numeric, known: &impl Fn(&Atom) -> Option<Number>) -> Option<Linear> {
        let mut sum = Linear { constant: Number::ZERO, terms: Vec::new() };
        sum.add(value, Number::ONE, known)?;
        sum.terms.retain(|term| !term.0.is_zero());
        Some(sum)
    }

    fn add(
        &mut self,
        value: &Numeric,
        weight: Number,
        known: &impl Fn(&Atom) -> Option<Number>,
    ) -> Option<()> {
        if let Some(number) = value.evaluate(known) {
            self.constant = self.constant.checked_add(number.checked_mul(weight)?)?;
            return Some(());
        }
        match value {
            Numeric::Constant(_) => {}
            Numeric::Read(atom) => match self.terms.iter_mut().find(|term| term.1 == *atom) {
                Some(term) => term.0 = term.0.checked_add(weight)?,
                None => self.terms.push((weight, atom.clone())),
            },
            Numeric::Binary(function, sides) => {
                let [left, right] = &**sides;
                match (function, left.evaluate(known), right.evaluate(known)) {
                    (Function::Add | Function::Subtract, ..) => {
                        self.add(left, weight, known)?;
                        self.add(
                            right,
                            if *function == Function::Add { weight } else { -weight },
                            known,
                        )?;
                    }
                    (Function::Multiply, Some(by), _) => {
                        self.add(right, weight.checked_mul(by)?, known)?
                    }
                    (Function::Multiply, _, Some(by)) => {
                        self.add(left, weight.checked_mul(by)?, known)?
                    }
                    (Function::Divide, _, Some(by)) => {
                        self.add(left, weight.checked_div(by)?, known)?
                    }
                    _ => return None,
                }
            }
        }
        Some(())
    }
}

/// The least and the greatest value of a function, where known.
type Bounds = [Option<Number>; 2];

pub struct Signs(Vec<Bounds>);

impl Signs {
    /// Takes every fluent that starts non-negative to stay so, and drops those for which some
    /// effect may break that, until the rest uphold each other.
    pub fn new(task: &Task, is_fluent: &[bool]) -> Signs {
        let bounds = task.symbols.iter().zip(is_fluent).map(|(symbol, &is_fluent)| {
            let values = || symbol.initial.values().copied();
            let [least, most] = [values().min(), values().max()].map(|n| n.unwrap_or(Number::ZERO));
            match is_fluent {
                true => [(least >= Number::ZERO).then_some(Number::ZERO), None],
                false => [Some(least), Some(most)],
            }
        });
        let mut signs = Signs(bounds.collect());
        while let Some(symbol) = task.actions.iter().find_map(|action| signs.broken_by(action)) {
            signs.0[symbol][0] = None;
        }
        signs
    }

    /// A function, so far taken to be non-negative, that `action` may make negative.
    fn broken_by(&self, action: &Action) -> Option<usize> {
        let mut lowered = Vec::new();
        for (effect, repeated) in action.all_effects() {
            let Effect::Change(how, target, value) = effect else { continue };
            let symbol = target.symbol.index();
            if self.0[symbol][0].is_none() {
                continue;
            }
            let left =
                Numeric::binary(Function::Subtract, Numeric::Read(target.clone()), value.clone());
            let holds = match how {
                Some(Function::Subtract) => !repeated && self.is_non_negative(&left, action),
                _ => self.is_non_negative(value, action),
            };
            // A precondition covers one decrease, and only from the value that it tested.
            let clashes = |&(other, earlier): &(usize, Option<Function>)| {
                other == symbol && [earlier, *how].contains(&Some(Function::Subtract))
            };
            if !holds || *how != Some(Function::Add) && lowered.iter().any(clashes) {
                return Some(symbol);
            }
            if *how != Some(Function::Add) {
                lowered.push((symbol, *how));
            }
        }
        None
    }

    /// Whether `value` is at least zero whenever `action` applies.
    pub fn is_non_negative(&self, value: &Numeric, action: &Action) -> bool {
        let exceeds = |floor: Numeric| {
            if floor == *value {
                return true;
            }
            let margin = Numeric::binary(Function::Subtract, value.clone(), floor);
            Linear::of(&margin, &|_| None).is_some_and(|sum| self.least(&sum) >= Some(Number::ZERO))
        };
        let by_parts = || match value {
            Numeric::Binary(Function::Multiply, sides) if sides[0] == sides[1] => true,
            Numeric::Binary(function, sides) if *function != Function::Subtract => {
                sides.iter().all(|side| self.is_non_negative(side, action))
            }
            _ => false,
        };
        let by_precondition = || {
            action.precondition.conjuncts().into_iter().any(|conjunct| {
                let Test::Compare(relation, left, right) = &conjunct.test else { return false };
                let gap = |a: &Numeric, b: &Numeric| {
                    Numeric::binary(Function::Subtract, a.clone(), b.clone())
                };
                match relation {
                    Comparison::Greater | Comparison::GreaterEqual => exceeds(gap(left, right)),
                    Comparison::Less | Comparison::LessEqual => exceeds(gap(right, left)),
                    Comparison::Equal => exceeds(gap(left, right)) || exceeds(gap(right, left)),
                    _ => false,
                }
            })
        };
        exceeds(Numeric::Constant(Number::ZERO)) || by_parts() || by_precondition()
    }

    fn least(&self, sum: &Linear) -> Option<Number> {
        sum.terms.iter().try_fold(sum.constant, |least, (weight, atom)| {
            let bound = self.0[atom.symbol.index()][usize::from(*weight < Number::ZERO)]?;
            least.checked_add(bound.checked_mul(*weight)?)
        })
    }
}
