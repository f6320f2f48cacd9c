//! Making nodes. Each constructor folds what constants and bounds already decide.

use polya_base::Number;

use super::{Bounds, FALSE, Graph, Node, NodeId, Op, TRUE};

impl Graph {
    pub(crate) fn not(&mut self, a: NodeId) -> NodeId {
        match self[a] {
            Node::Constant(value) => self.constant(value.is_zero()),
            Node::Not(inner) => inner,
            _ => self.insert(Node::Not(a), Bounds::TRUTH),
        }
    }

    pub(crate) fn and(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.binary(Op::And, a, b)
    }

    pub(crate) fn or(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.binary(Op::Or, a, b)
    }

    pub(crate) fn and_not(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let b = self.not(b);
        self.and(a, b)
    }

    pub(crate) fn less(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let opposite = self.binary(Op::LessEqual, b, a);
        self.not(opposite)
    }

    /// `op` with a constant on the right.
    pub(crate) fn with(&mut self, op: Op, a: NodeId, b: impl Into<Number>) -> NodeId {
        let b = self.constant(b);
        self.binary(op, a, b)
    }

    pub(crate) fn within(&mut self, a: NodeId, low: Number, high: Number) -> NodeId {
        let low = self.constant(low);
        let (above, below) =
            (self.binary(Op::LessEqual, low, a), self.with(Op::LessEqual, a, high));
        self.and(above, below)
    }

    pub(crate) fn is_whole(&mut self, a: NodeId) -> NodeId {
        let fraction = self.with(Op::Modulo, a, 1);
        self.with(Op::Equal, fraction, 0)
    }

    /// Joins `terms` with `Add`, `And` or `Or`.
    pub(crate) fn fold(&mut self, op: Op, terms: impl IntoIterator<Item = NodeId>) -> NodeId {
        terms
            .into_iter()
            .fold(if op == Op::And { TRUE } else { FALSE }, |all, term| self.binary(op, all, term))
    }

    pub(crate) fn binary(&mut self, op: Op, mut a: NodeId, mut b: NodeId) -> NodeId {
        match (op, a, b) {
            (Op::And, TRUE, other) | (Op::And, other, TRUE) => return other,
            (Op::Or, FALSE, other) | (Op::Or, other, FALSE) => return other,
            (Op::And, FALSE, _) | (Op::And, _, FALSE) => return FALSE,
            _ => {}
        }
        let commutes = matches!(op, Op::Add | Op::Multiply | Op::Min | Op::Max | Op::Equal);
        match (self.value(a), self.value(b)) {
            (Some(x), Some(y)) => {
                // A result that overflows stays a node, and is an error only if it is reached.
                return match op.apply(x, y) {
                    Some(value) => self.constant(value),
                    None => self
                        .insert(Node::Binary(op, a, b), Bounds::unbounded(op == Op::FloorDivide)),
                };
            }
            (Some(_), None) if commutes || matches!(op, Op::And | Op::Or) => (a, b) = (b, a),
            (None, None) if commutes && a > b => (a, b) = (b, a),
            _ => {}
        }
        let bounds = Bounds::apply(op, self.bounds(a), self.bounds(b));
        if let Some(value) = bounds.only() {
            return self.constant(value);
        }
        self.identity(op, a, b).unwrap_or_else(|| self.insert(Node::Binary(op, a, b), bounds))
    }

    fn identity(&mut self, op: Op, a: NodeId, b: NodeId) -> Option<NodeId> {
        let (left, right) = (self.bounds(a), self.bounds(b));
        let at_most =
            |a: Bounds, b: Bounds| a.high.zip(b.low).is_some_and(|(high, low)| high <= low);
        let opposite = self[a] == Node::Not(b) || self[b] == Node::Not(a);
        Some(match (op, self[a].clone(), self.value(b)) {
            (Op::Add | Op::Subtract, ..) if b == FALSE => a,
            (Op::Multiply | Op::Divide | Op::FloorDivide | Op::Modulo, ..) if b == FALSE => FALSE,
            (Op::Multiply, ..) if b == TRUE => a,
            (Op::FloorDivide, ..) if b == TRUE && left.whole => a,
            (Op::Subtract, ..) if a == b => FALSE,
            (Op::Equal | Op::LessEqual, ..) if a == b => TRUE,
            (Op::Min | Op::And, ..) if a == b || at_most(left, right) => a,
            (Op::Max | Op::Or, ..) if a == b || at_most(right, left) => a,
            (Op::Min, ..) if at_most(right, left) => b,
            (Op::Max, ..) if at_most(left, right) => b,
            (Op::And, ..) if opposite => FALSE,
            (Op::Or, ..) if opposite => TRUE,
            (Op::Subtract, _, Some(k)) => self.with(Op::Add, a, -k),
            (Op::Divide, _, Some(k)) => self.with(Op::Multiply, a, Number::ONE.checked_div(k)?),
            (Op::Add, Node::Binary(Op::Add, x, j), Some(k)) => {
                self.with(Op::Add, x, self.value(j)?.checked_add(k)?)
            }
            (Op::Equal, Node::Binary(Op::Add, x, j), Some(k)) => {
                self.with(Op::Equal, x, k.checked_sub(self.value(j)?)?)
            }
            (Op::Equal, _, Some(k)) if left.whole && !k.is_whole() => FALSE,
            (Op::Equal, ..) if left.is_truth() && b == TRUE => a,
            (Op::Equal, ..) if left.is_truth() && b == FALSE => self.not(a),
            // `x != j and x == k` is just `x == k`.
            (Op::And, Node::Not(first), _) => match (&self[first], &self[b]) {
                (&Node::Binary(Op::Equal, x, j), &Node::Binary(Op::Equal, y, k))
                    if x == y && self.value(j)? != self.value(k)? =>
                {
                    b
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    pub(crate) fn if_else(&mut self, condition: NodeId, yes: NodeId, no: NodeId) -> NodeId {
        let bounds = self.bounds(yes).hull(self.bounds(no));
        match self[condition] {
            _ if yes == no || condition == TRUE => yes,
            _ if condition == FALSE => no,
            Node::Not(inner) => self.if_else(inner, no, yes),
            _ if bounds.is_truth() && no == FALSE => self.and(condition, yes),
            _ if bounds.is_truth() && yes == TRUE => self.or(condition, no),
            _ if bounds.is_truth() && yes == FALSE => self.and_not(no, condition),
            _ if bounds.is_truth() && no == TRUE => {
                let unless = self.not(condition);
                self.or(unless, yes)
            }
            _ => self.insert(Node::IfElse(condition, yes, no), bounds),
        }
    }

    /// The positions below `count` that `index` can pick, once rounded down and clamped.
    pub(crate) fn positions(&self, index: NodeId, count: usize) -> std::ops::Range<usize> {
        let Bounds { low, high, .. } = self.bounds(index);
        let clamp =
            |bound: Number| bound.floor().numerator().clamp(0, count.max(1) as i64 - 1) as usize;
        low.map_or(0, clamp)..high.map_or(count, |high| count.min(clamp(high) + 1))
    }

    /// `options` is not empty.
    pub(crate) fn select(&mut self, index: NodeId, options: &[NodeId]) -> NodeId {
        let positions = self.positions(index, options.len());
        let possible = &options[positions.clone()];
        match *possible {
            [first, ..] if possible.iter().all(|&option| option == first) => first,
            [no, yes] if self.bounds(index).is_truth() => self.if_else(index, yes, no),
            _ => {
                let bounds = possible
                    .iter()
                    .fold(self.bounds(possible[0]), |all, &option| all.hull(self.bounds(option)));
                self.insert(Node::Select(index, options[..positions.end].into()), bounds)
            }
        }
    }
}
