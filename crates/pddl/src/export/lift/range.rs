//! Keeping numeric fluents in their ranges. Leaving one is an error in the Model, so no plan of
//! the export may do it; but a precondition that says so is added only where it could fail.

use polya_base::Number;
use polya_model::{Comparison, Domain, LocalId};

use super::state::{Assignment, Write};
use super::{Case, Leaf, Lifted, Lifter};
use crate::export::formula::{Formula, Quantity};

/// Multiples of parts that are not sums; the part of a constant is `1`.
type Sum = Vec<(Number, Quantity)>;

fn add(sum: &mut Sum, quantity: &Quantity, weight: Number) -> Option<()> {
    let (weight, part) = match quantity {
        Quantity::Binary(sign @ ('+' | '-'), sides) => {
            add(sum, &sides[0], weight)?;
            return add(sum, &sides[1], if *sign == '+' { weight } else { -weight });
        }
        Quantity::Constant(number) => {
            (weight.checked_mul(*number)?, Quantity::Constant(Number::ONE))
        }
        other => (weight, other.clone()),
    };
    match sum.iter_mut().find(|term| term.1 == part) {
        Some(term) => term.0 = term.0.checked_add(weight)?,
        None => sum.push((weight, part)),
    }
    Some(())
}

/// What an ordering says is at least zero.
fn margin(ordering: &Formula) -> Option<Quantity> {
    match ordering.clone() {
        Formula::Compare(">" | ">=", more, less) | Formula::Compare("<" | "<=", less, more) => {
            Some(Quantity::binary('-', more, less))
        }
        _ => None,
    }
}

/// Whether the sum of at most two of the `facts` shows `claim`, which is a `<=` or a `>=`.
fn follows(claim: &Formula, facts: &[Formula]) -> bool {
    let Some(claim) = margin(claim) else { return false };
    let facts: Vec<_> = facts
        .iter()
        .filter_map(margin)
        .take(40)
        .chain([Quantity::Constant(Number::ZERO)])
        .collect();
    let exceeds = |a, b| {
        let mut rest = Sum::new();
        add(&mut rest, &claim, Number::ONE)?;
        [a, b].into_iter().try_for_each(|fact| add(&mut rest, fact, -Number::ONE))?;
        let is_safe = |(weight, part): &(Number, Quantity)| {
            weight.is_zero() || *weight > Number::ZERO && matches!(part, Quantity::Constant(_))
        };
        rest.iter().all(is_safe).then_some(())
    };
    facts.iter().any(|a| facts.iter().any(|b| exceeds(a, b).is_some()))
}

impl Lifter<'_> {
    /// That `value` is within each bound of the entry that is assigned.
    fn within(&mut self, assignment: &Assignment, value: &Leaf) -> Lifted<Vec<Formula>> {
        let (Assignment { variable, keys, span, .. }, model) = (assignment, self.model);
        let Domain::Range(low, high, _) = &model[*variable].signature.domain else {
            return Ok(Vec::new());
        };
        let tables = keys.iter().map(|key| vec![Case::always(Leaf::Fixed(key.0.clone()))]);
        self.locals = tables.enumerate().map(|(at, table)| (LocalId::new(at), table)).collect();
        let mut limits = Vec::new();
        for (bound, relation) in [(low, Comparison::GreaterEqual), (high, Comparison::LessEqual)] {
            let bound = self.cases(bound)?;
            limits.push(self.compare(vec![Case::always(value.clone())], relation, bound, *span)?);
        }
        Ok(limits)
    }

    /// Requires that `write` leaves its entry in range, as every entry is beforehand.
    pub(super) fn keep_in_range(&mut self, write: &Write) -> Lifted<()> {
        let mut facts = [self.known.clone(), write.when.clone().into_conjuncts()].concat();
        for Case { vars, value: other, .. } in self.writes.clone() {
            if vars.is_empty() && other.variable == write.value.variable {
                let old = Leaf::Number(Quantity::Read(self.atom(other.variable, &other.keys)));
                facts.extend(
                    self.within(&other, &old)?
                        .into_iter()
                        .filter(|fact| !facts.contains(fact))
                        .collect::<Vec<_>>(),
                );
            }
        }
        for limit in self.within(&write.value, &write.value.value)? {
            if !follows(&limit, &facts) {
                self.require(limit, &write.clone().map(drop));
            }
        }
        Ok(())
    }
}
