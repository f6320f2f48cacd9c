//! The numeric side of a form: what its comparisons test, and how its operators move quantities.

use polya_base::{Number, deep, index_type};

use super::condition::{Conditions, Conjunction, Definition, both};
use super::role::Role;
use super::{Fact, VarId};
use crate::graph::{CellId, Graph, Node, NodeId, Op};

/// The most nodes that one linear expression is read from.
const FUEL: u32 = 4096;

type Leaf<'a> = &'a dyn Fn(CellId) -> Option<Linear>;

index_type! {
    /// A cell with too many values to be a finite-domain variable.
    QuantityId
}

#[derive(Clone, Debug, Default)]
pub struct Numeric {
    pub quantities: Vec<CellId>,
    pub comparisons: Vec<Comparison>,
    /// In order of operator.
    pub updates: Vec<Update>,
}

/// A constant plus multiples of quantities, in order and none of them zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Linear {
    pub terms: Vec<(QuantityId, Number)>,
    pub constant: Number,
}

/// The form's axioms make `var` always true. In truth it is so only when `value` is above zero or,
/// unless `strict`, at zero.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub var: VarId,
    pub value: Linear,
    pub strict: bool,
}

/// An operator changes a quantity by the update whose conditions hold, and else leaves it alone.
/// Where they depend on something that the form takes as true, that is their real truth.
#[derive(Clone, Debug)]
pub struct Update {
    pub operator: usize,
    pub conditions: Vec<Fact>,
    pub quantity: QuantityId,
    /// What is added, in terms of the state before; `None` if it could be anything.
    pub change: Option<Linear>,
}

impl Numeric {
    pub fn is_empty(&self) -> bool {
        self.comparisons.is_empty()
    }
}

impl Linear {
    pub fn constant(constant: Number) -> Linear {
        Linear { terms: Vec::new(), constant }
    }

    pub(crate) fn quantity(quantity: QuantityId) -> Linear {
        Linear { terms: vec![(quantity, Number::ONE)], constant: Number::ZERO }
    }

    fn only_constant(&self) -> Option<Number> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// This plus `factor` times `other`; `None` on overflow.
    pub fn plus(&self, factor: Number, other: &Linear) -> Option<Linear> {
        let mut terms = self.terms.clone();
        for &(quantity, weight) in &other.terms {
            let weight = weight.checked_mul(factor)?;
            match terms.binary_search_by_key(&quantity, |term| term.0) {
                Ok(at) => terms[at].1 = terms[at].1.checked_add(weight)?,
                Err(at) => terms.insert(at, (quantity, weight)),
            }
        }
        terms.retain(|term| !term.1.is_zero());
        let constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        Some(Linear { terms, constant })
    }

    fn times(&self, factor: Number) -> Option<Linear> {
        Linear::constant(Number::ZERO).plus(factor, self)
    }

    /// The node as a sum of what `leaf` makes of its cells, if it is one.
    pub(crate) fn of(graph: &Graph, node: NodeId, leaf: Leaf<'_>) -> Option<Linear> {
        Linear::read(graph, node, leaf, &mut { FUEL })
    }

    /// `fuel` bounds the work, as the graph shares its operands.
    fn read(graph: &Graph, node: NodeId, leaf: Leaf<'_>, fuel: &mut u32) -> Option<Linear> {
        *fuel = fuel.checked_sub(1)?;
        let mut read = |node| deep(|| Linear::read(graph, node, leaf, fuel));
        match graph[node] {
            Node::Constant(value) => Some(Linear::constant(value)),
            Node::Cell(cell) => leaf(cell),
            Node::IfElse(condition, yes, no) => {
                let condition = read(condition)?.only_constant()?;
                read(if condition.is_zero() { no } else { yes })
            }
            Node::Binary(op, a, b) => {
                let (a, b) = (read(a)?, read(b)?);
                match (op, a.only_constant(), b.only_constant()) {
                    (_, Some(a), Some(b)) => op.apply(a, b).map(Linear::constant),
                    (Op::Add, ..) => a.plus(Number::ONE, &b),
                    (Op::Subtract, ..) => a.plus(-Number::ONE, &b),
                    (Op::Multiply, Some(factor), _) => b.times(factor),
                    (Op::Multiply, _, Some(factor)) => a.times(factor),
                    (Op::Divide, _, Some(divisor)) => a.times(Number::ONE.checked_div(divisor)?),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

impl Conditions<'_> {
    fn linear(&self, node: NodeId) -> Option<Linear> {
        Linear::of(self.graph, node, &|cell| match self.roles[cell.index()] {
            Role::Fixed(value) => Some(Linear::constant(value)),
            Role::Quantity((quantity, _)) => Some(Linear::quantity(quantity)),
            Role::Finite(_) => None,
        })
    }

    /// What giving the quantity the value of `node` adds to it.
    pub fn change(&self, quantity: QuantityId, node: NodeId) -> Option<Linear> {
        self.linear(node)?.plus(-Number::ONE, &Linear::quantity(quantity))
    }

    /// The ways in which `a == b`, or `a <= b`, has this truth, if both are linear.
    pub(super) fn numeric_cases(
        &mut self,
        op: Op,
        a: NodeId,
        b: NodeId,
        truth: bool,
    ) -> Option<Vec<Conjunction>> {
        let slack = self.linear(b)?.plus(-Number::ONE, &self.linear(a)?)?;
        if let Some(slack) = slack.only_constant() {
            let holds = op.apply(Number::ZERO, slack)? == truth.into();
            return Some(if holds { vec![Vec::new()] } else { Vec::new() });
        }
        let excess = slack.times(-Number::ONE)?;
        Some(match (op, truth) {
            (Op::Equal, true) => {
                vec![both(&[self.test(slack, false)], &[self.test(excess, false)])?]
            }
            (Op::Equal, false) => vec![vec![self.test(slack, true)], vec![self.test(excess, true)]],
            (_, true) => vec![vec![self.test(slack, false)]],
            (_, false) => vec![vec![self.test(excess, true)]],
        })
    }

    fn test(&mut self, value: Linear, strict: bool) -> Fact {
        let key = (value, strict);
        self.tests.get(&key).copied().unwrap_or_else(|| {
            let fact = self.define(Definition::Opaque);
            self.comparisons.push(Comparison { var: fact.var, value: key.0.clone(), strict });
            self.tests.insert(key, fact);
            fact
        })
    }
}
