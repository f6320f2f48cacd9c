//! Finds bounds for the numbers that were declared without any, so that they pack into few bits.
//!
//! This is interval analysis with widening. A requirement `g >= 0` bounds a new value `v` too, as
//! `v <= v + k * g` for any `k >= 0`: under `x + y <= 9`, `x + y` is at most 9 whatever `y` is.

use polya_base::Number;
use rustc_hash::FxHashSet;

use crate::form::{Linear, QuantityId};
use crate::graph::{Bounds, CellId, Node, NodeId, Op};
use crate::{Check, Query, Task};

/// A bound that still moves after this many rounds is given up, until the rounds that narrow.
const PATIENCE: usize = 3;
const NARROWING: usize = 2;
/// The most requirements of one action that are used.
const GUARDS: usize = 16;

/// One way in which a cell may change. Each cell stands for the quantity of the same index.
struct Assignment {
    cell: CellId,
    declared: Bounds,
    change: Option<Linear>,
    /// The new value is at least each of the first, and at most each of the second.
    limits: [Vec<Linear>; 2],
}

fn interval(sum: &Linear, ranges: &[Bounds]) -> Bounds {
    sum.terms.iter().fold(Bounds::exactly(sum.constant), |total, &(cell, weight)| {
        let Bounds { low, high, .. } = ranges[cell.index()];
        let [low, high] = [low, high].map(|end| end?.checked_mul(weight));
        let (low, high) = if weight < Number::ZERO { (high, low) } else { (low, high) };
        Bounds::apply(Op::Add, total, Bounds { low, high, whole: false })
    })
}

impl Assignment {
    /// Widens `range` to take in what this can give. A change in one direction leaves the other.
    fn widen(&self, range: &mut Bounds, ranges: &[Bounds]) {
        let change = self.change.as_ref().map_or(Bounds::unbounded(false), |c| interval(c, ranges));
        let [lows, highs] =
            self.limits.each_ref().map(|sums| sums.iter().map(|s| interval(s, ranges)));
        let low = lows.filter_map(|range| range.low).chain(self.declared.low).max();
        let high = highs.filter_map(|range| range.high).chain(self.declared.high).min();
        let wider = range.hull(Bounds { low, high, whole: true });
        if change.low.is_none_or(|least| least < Number::ZERO) {
            range.low = wider.low;
        }
        if change.high.is_none_or(|most| most > Number::ZERO) {
            range.high = wider.high;
        }
    }
}

impl Task<'_> {
    pub(crate) fn narrow(&self, query: &mut Query) {
        let is_open = |at: usize| query.fixed[at].is_none() && self.cells[at].high.is_none();
        let open: Vec<usize> = (0..self.cells.len()).filter(|&at| is_open(at)).collect();
        if open.is_empty() {
            return;
        }
        let (assignments, mut starting) = (self.assignments(query, is_open), self.cells.clone());
        for &at in &open {
            let values = query.starts.iter().map(|start| start[at]);
            (starting[at].low, starting[at].high) = (values.clone().min(), values.max());
        }
        let image = |ranges: &[Bounds], mut next: Vec<Bounds>| {
            for assignment in &assignments {
                assignment.widen(&mut next[assignment.cell.index()], ranges);
            }
            next
        };
        let mut ranges = starting.clone();
        for round in 0.. {
            let mut next = image(&ranges, ranges.clone());
            if next == ranges {
                break;
            } else if round > PATIENCE + 32 {
                return;
            }
            for &at in open.iter().filter(|_| round >= PATIENCE) {
                next[at].low.take_if(|low| Some(*low) != ranges[at].low);
                next[at].high.take_if(|high| Some(*high) != ranges[at].high);
            }
            ranges = next;
        }
        query.ranges = (0..NARROWING).fold(ranges, |ranges, _| image(&ranges, starting.clone()));
    }

    fn assignments(&self, query: &Query, is_open: impl Fn(usize) -> bool) -> Vec<Assignment> {
        let leaf = |cell: CellId| {
            Some(
                query.fixed[cell.index()]
                    .map_or(Linear::quantity(QuantityId(cell.0)), Linear::constant),
            )
        };
        let linear = |node| Linear::of(&self.graph, node, &leaf);
        // Each pair is a node that is at most another.
        let order = |check: &Check| match (check, &self.graph[check.node()]) {
            (Check::Require(_), &Node::Binary(Op::LessEqual, a, b)) => Some((a, b)),
            (Check::Require(_), &Node::Not(inner)) => match self.graph[inner] {
                Node::Binary(Op::LessEqual, a, b) => Some((b, a)),
                _ => None,
            },
            _ => None,
        };
        let (mut assignments, mut seen) = (Vec::new(), FxHashSet::default());
        for action in query.actions.iter().map(|id| &self.actions[id.index()]) {
            for &(cell, value) in action.effects.iter().filter(|effect| is_open(effect.0.index())) {
                let orders: Vec<_> = action.checks.iter().filter_map(order).take(GUARDS).collect();
                let mut pending: Vec<NodeId> = vec![value];
                while let Some(value) = pending.pop() {
                    if !seen.insert((cell, value, orders.clone())) {
                        continue;
                    } else if let Node::IfElse(_, yes, no) = self.graph[value] {
                        pending.extend([yes, no]);
                        continue;
                    }
                    let slack =
                        |&(a, b): &(NodeId, NodeId)| linear(b)?.plus(-Number::ONE, &linear(a)?);
                    let slacks: Vec<Linear> = orders.iter().filter_map(slack).collect();
                    let limits =
                        linear(value).map_or_else(Default::default, |sum| limits(sum, &slacks));
                    let change = linear(value).and_then(|sum| sum.plus(-Number::ONE, &leaf(cell)?));
                    assignments.push(Assignment {
                        change,
                        cell,
                        declared: self.graph.bounds(value),
                        limits,
                    });
                }
            }
        }
        assignments
    }
}

/// `sum` itself, and `sum` with each multiple of a slack that cancels one of its terms.
fn limits(sum: Linear, slacks: &[Linear]) -> [Vec<Linear>; 2] {
    let mut limits = [vec![sum.clone()], vec![sum.clone()]];
    for slack in slacks {
        for &(cell, weight) in sum.terms.iter().take(GUARDS) {
            let own = slack.terms.iter().find(|term| term.0 == cell);
            if let Some(factor) = own.and_then(|own| (-weight).checked_div(own.1)) {
                limits[usize::from(factor > Number::ZERO)].extend(sum.plus(factor, slack));
            }
        }
    }
    limits
}
