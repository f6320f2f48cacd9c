//! Arithmetic on symbolic values.

use polya_base::Number;
use polya_model::Function;

use super::{Executor, Symbolic};
use crate::graph::{Bounds, FALSE, NodeId, Op, TRUE};

/// From here on, only powers of -1, 0 and 1 fit in 64 bits.
const HUGE_EXPONENT: i32 = 64;

impl Executor<'_> {
    pub(super) fn unary(&mut self, function: Function, operand: &Symbolic) -> NodeId {
        let x = self.scalar(operand);
        match function {
            Function::Negate => self.graph.binary(Op::Subtract, FALSE, x),
            Function::Abs => self.magnitude(x),
            Function::Floor => self.graph.with(Op::FloorDivide, x, 1),
            Function::Ceil => self.ceiling(x),
            _ => {
                let (up, down) = (self.ceiling(x), self.graph.with(Op::FloorDivide, x, 1));
                let negative = self.graph.less(x, FALSE);
                self.graph.if_else(negative, up, down)
            }
        }
    }

    fn magnitude(&mut self, x: NodeId) -> NodeId {
        let negated = self.graph.binary(Op::Subtract, FALSE, x);
        let larger = self.graph.binary(Op::Max, x, negated);
        // Intervals alone cannot see that it is never negative.
        self.graph.with(Op::Max, larger, 0)
    }

    fn ceiling(&mut self, x: NodeId) -> NodeId {
        if self.graph.bounds(x).whole {
            return x;
        }
        let negated = self.graph.with(Op::FloorDivide, x, -1);
        self.graph.binary(Op::Subtract, FALSE, negated)
    }

    pub(super) fn arithmetic(&mut self, op: Op, a: &Symbolic, b: &Symbolic) -> NodeId {
        let (a, b) = (self.scalar(a), self.scalar(b));
        match op {
            Op::Multiply => return self.product(a, b),
            Op::Divide | Op::FloorDivide | Op::Modulo => {
                let zero = self.graph.with(Op::Equal, b, 0);
                self.forbid(zero);
            }
            _ => {}
        }
        self.graph.binary(op, a, b)
    }

    /// Flat code computes both sides of a branch, so a product of two variables that could
    /// overflow is made zero off the path.
    fn product(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let bounds = Bounds::apply(Op::Multiply, self.graph.bounds(a), self.graph.bounds(b));
        let scales = self.graph.value(a).is_some() != self.graph.value(b).is_some();
        let safe = scales || bounds.low.is_some() && bounds.high.is_some();
        let a = if safe { a } else { self.graph.if_else(self.run.path, a, FALSE) };
        self.graph.binary(Op::Multiply, a, b)
    }

    /// By repeated squaring, which never computes more than the result.
    pub(super) fn power(&mut self, base: &Symbolic, exponent: &Symbolic) -> NodeId {
        let (base, exponent) = (self.scalar(base), self.whole(exponent));
        let zero = self.graph.with(Op::Equal, base, 0);
        let negative = self.graph.less(exponent, FALSE);
        let undefined = self.graph.and(zero, negative);
        self.forbid(undefined);

        // Of a huge exponent, only whether it is odd matters.
        let (size, odd) = (self.magnitude(exponent), self.graph.with(Op::Modulo, exponent, 2));
        let huge = self.graph.with(Op::Add, odd, HUGE_EXPONENT);
        let mut rest = self.graph.binary(Op::Min, size, huge);
        let (mut square, mut power) = (base, TRUE);
        while self.graph.bounds(rest).high > Some(Number::ZERO) {
            let bit = self.graph.with(Op::Modulo, rest, 2);
            let factor = self.graph.if_else(bit, square, TRUE);
            power = self.product(power, factor);
            rest = self.graph.with(Op::FloorDivide, rest, 2);
            let more = self.graph.less(FALSE, rest);
            let root = self.graph.if_else(more, square, TRUE);
            square = self.product(root, root);
        }
        let inverse = self.graph.binary(Op::Divide, TRUE, power);
        self.graph.if_else(negative, inverse, power)
    }
}
