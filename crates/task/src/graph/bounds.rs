//! Interval arithmetic: what is known of a node in every state.

use polya_base::Number;

use super::Op;

/// A missing bound is no bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: Option<Number>,
    pub high: Option<Number>,
    /// Known to be a whole number.
    pub whole: bool,
}

fn both(a: Option<Number>, b: Option<Number>, op: Op) -> Option<Number> {
    op.apply(a?, b?)
}

impl Bounds {
    pub const TRUTH: Bounds =
        Bounds { low: Some(Number::ZERO), high: Some(Number::ONE), whole: true };

    pub fn exactly(value: Number) -> Bounds {
        Bounds { low: Some(value), high: Some(value), whole: value.is_whole() }
    }

    pub fn unbounded(whole: bool) -> Bounds {
        Bounds { low: None, high: None, whole }
    }

    /// The one value allowed, if there is just one.
    pub fn only(self) -> Option<Number> {
        self.low.filter(|_| self.low == self.high)
    }

    pub fn is_truth(self) -> bool {
        self.whole
            && self.low >= Some(Number::ZERO)
            && self.high.is_some_and(|high| high <= Number::ONE)
    }

    pub fn hull(self, other: Bounds) -> Bounds {
        Bounds {
            low: both(self.low, other.low, Op::Min),
            high: both(self.high, other.high, Op::Max),
            whole: self.whole && other.whole,
        }
    }

    fn below(self, other: Bounds) -> bool {
        self.high.zip(other.low).is_some_and(|(high, low)| high < low)
    }

    /// The hull of `op` at the four corners.
    fn corners(self, other: Bounds, op: Op, whole: bool) -> Bounds {
        let corners = [self.low, self.high]
            .into_iter()
            .flat_map(|a| [other.low, other.high].map(|b| both(a, b, op)));
        match corners.collect::<Option<Vec<Number>>>() {
            Some(all) => {
                Bounds { low: all.iter().copied().min(), high: all.iter().copied().max(), whole }
            }
            None => {
                let positive = self.low >= Some(Number::ZERO) && other.low >= Some(Number::ZERO);
                Bounds { low: positive.then_some(Number::ZERO), high: None, whole }
            }
        }
    }

    pub fn apply(op: Op, a: Bounds, b: Bounds) -> Bounds {
        let (whole, zero) = (a.whole && b.whole, Bounds::exactly(Number::ZERO));
        let nonzero = zero.below(b) || b.below(zero);
        match op {
            Op::Add => {
                Bounds { low: both(a.low, b.low, op), high: both(a.high, b.high, op), whole }
            }
            Op::Subtract => {
                Bounds { low: both(a.low, b.high, op), high: both(a.high, b.low, op), whole }
            }
            Op::Multiply => a.corners(b, op, whole),
            Op::Divide | Op::FloorDivide if nonzero => a.corners(b, op, op == Op::FloorDivide),
            Op::Divide | Op::FloorDivide => Bounds::unbounded(op == Op::FloorDivide),
            Op::Modulo => {
                let gap = Some(whole.into());
                let low = both(both(b.low, gap, Op::Add), zero.low, Op::Min);
                Bounds {
                    low,
                    high: both(both(b.high, gap, Op::Subtract), zero.high, Op::Max),
                    whole,
                }
            }
            Op::Min | Op::And => Bounds {
                low: both(a.low, b.low, op),
                high: both(a.high, b.high, op).or(a.high).or(b.high),
                whole,
            },
            Op::Max | Op::Or => Bounds {
                low: both(a.low, b.low, op).or(a.low).or(b.low),
                high: both(a.high, b.high, op),
                whole,
            },
            Op::Equal if a.below(b) || b.below(a) => zero,
            Op::LessEqual if b.below(a) => zero,
            Op::LessEqual if a.high.zip(b.low).is_some_and(|(high, low)| high <= low) => {
                Bounds::exactly(Number::ONE)
            }
            Op::Equal | Op::LessEqual => Bounds::TRUTH,
        }
    }
}
