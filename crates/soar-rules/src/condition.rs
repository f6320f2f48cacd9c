//! Nodes as conditions.

use polya_base::Number;
use polya_task::{Node, NodeId, Op};

use crate::Refusal;
use crate::facts::{Format, plain};
use crate::syntax::{Condition, Conditions};
use crate::writer::Writer;

/// A node, and the truth that is asked of it.
pub type Literal = (NodeId, bool);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Unequal,
    AtMost,
    Above,
    AtLeast,
    Below,
}

impl Relation {
    fn holds(self, a: Number, b: Number) -> bool {
        match self {
            Relation::Equal => a == b,
            Relation::Unequal => a != b,
            Relation::AtMost => a <= b,
            Relation::Above => a > b,
            Relation::AtLeast => a >= b,
            Relation::Below => a < b,
        }
    }

    /// With its sides exchanged.
    fn converse(self) -> Relation {
        match self {
            Relation::AtMost => Relation::AtLeast,
            Relation::AtLeast => Relation::AtMost,
            Relation::Above => Relation::Below,
            Relation::Below => Relation::Above,
            same => same,
        }
    }

    fn test(self, operand: &str) -> String {
        format!("{}{operand}", ["", "<> ", "<= ", "> ", ">= ", "< "][self as usize])
    }
}

impl Writer<'_> {
    /// The literals that `op`, which is `And` or `Or`, joins to make this one. Heavy ones stay whole.
    pub fn split(&self, whole: Literal, op: Op) -> Vec<Literal> {
        let (mut pending, mut parts) = (vec![whole], Vec::new());
        while let Some((node, truth)) = pending.pop() {
            match self.graph[node] {
                _ if node != whole.0 && self.is_heavy(node) => parts.push((node, truth)),
                Node::Not(inner) => pending.push((inner, !truth)),
                Node::Binary(own @ (Op::And | Op::Or), a, b) if (own == op) == truth => {
                    pending.extend([(b, truth), (a, truth)]);
                }
                _ => parts.push((node, truth)),
            }
        }
        parts
    }

    pub fn require(&mut self, rule: &mut Conditions, literal: Literal) -> Result<(), Refusal> {
        let conditions = self.conditions(rule, literal)?;
        rule.extend(conditions.into_iter().filter(|each| *each != Condition::constant(true)));
        Ok(())
    }

    /// Rules that put `action` on the state where the literal holds: one for each alternative.
    pub fn flag(
        &mut self,
        name: &str,
        base: &Conditions,
        literal: Literal,
        action: &str,
    ) -> Result<(), Refusal> {
        for alternative in self.split(literal, Op::Or) {
            let mut rule = base.clone();
            self.require(&mut rule, alternative)?;
            self.rule(name, &rule, &[format!("(<s> {action})")])?;
        }
        Ok(())
    }

    /// The same, for a node that is being defined, and so must not be referred to by its name.
    pub fn flag_opened(
        &mut self,
        name: &str,
        base: &Conditions,
        literal: Literal,
        action: &str,
    ) -> Result<(), Refusal> {
        if self.split(literal, Op::Or) != [literal] {
            return self.flag(name, base, literal, action);
        }
        let mut rule = base.clone();
        let conditions = self.opened(&mut rule, literal)?;
        rule.extend(conditions);
        self.rule(name, &rule, &[format!("(<s> {action})")])
    }

    /// Conditions that all hold just when the literal does. Their variables are bound in `rule`.
    fn conditions(
        &mut self,
        rule: &mut Conditions,
        literal: Literal,
    ) -> Result<Vec<Condition>, Refusal> {
        if self.is_heavy(literal.0) {
            Ok(vec![self.by_name(literal)])
        } else {
            self.opened(rule, literal)
        }
    }

    fn by_name(&mut self, (node, truth): Literal) -> Condition {
        let sign = if truth { "" } else { "-" };
        Condition::State(format!("{sign}^holds test-{}", self.name(node, None)))
    }

    fn opened(
        &mut self,
        rule: &mut Conditions,
        (node, truth): Literal,
    ) -> Result<Vec<Condition>, Refusal> {
        let either = |yes, no| if truth { yes } else { no };
        Ok(vec![match self.graph[node] {
            Node::Not(inner) => return self.conditions(rule, (inner, !truth)),
            Node::Binary(op @ (Op::And | Op::Or), ..) => {
                let is_all = (op == Op::And) == truth;
                let mut parts = Vec::new();
                for part in self.split((node, truth == is_all), Op::And) {
                    parts.extend(self.conditions(rule, part)?);
                }
                if is_all {
                    return Ok(parts);
                }
                Condition::Not(parts)
            }
            Node::Binary(Op::Equal, a, b) => {
                self.compare(rule, a, either(Relation::Equal, Relation::Unequal), b)?
            }
            Node::Binary(Op::LessEqual, a, b) => {
                self.compare(rule, a, either(Relation::AtMost, Relation::Above), b)?
            }
            Node::Derived { stratum, atom } => {
                let (axioms, outer) = (self.graph.axioms(stratum), self.round);
                let own = outer.filter(|round| round.0 == stratum);
                let Some(rounds) = own.map_or(axioms.len(), |round| round.1).checked_sub(1) else {
                    return Ok(vec![Condition::constant(!truth)]);
                };
                self.round = Some((stratum, rounds));
                let condition = self.by_name((axioms[atom as usize].1, truth));
                self.round = outer;
                condition
            }
            _ => self.test(node, either(Relation::Unequal, Relation::Equal), Number::ZERO)?,
        }])
    }

    fn compare(
        &mut self,
        rule: &mut Conditions,
        a: NodeId,
        relation: Relation,
        b: NodeId,
    ) -> Result<Condition, Refusal> {
        match (self.graph.value(a), self.graph.value(b)) {
            (_, Some(value)) => return self.test(a, relation, value),
            (Some(value), _) => return self.test(b, relation.converse(), value),
            _ => {}
        }
        let format = match (self.fact(a), self.fact(b), relation) {
            (Some(a), Some(b), Relation::Equal | Relation::Unequal) if a.format == b.format => {
                a.format.clone()
            }
            _ => Format::Scaled(self.common_step(a, b)?),
        };
        let other = self.variable(rule, b, &format);
        Ok(self.holder(a, &format, &relation.test(&other)))
    }

    pub fn common_step(&self, a: NodeId, b: NodeId) -> Result<Number, Refusal> {
        self.step(a)?.gcd(self.step(b)?).map(plain).ok_or_else(|| self.too_large())
    }

    /// Compares a node with a constant.
    pub fn test(
        &mut self,
        node: NodeId,
        relation: Relation,
        value: Number,
    ) -> Result<Condition, Refusal> {
        if let Some(own) = self.graph.value(node) {
            return Ok(Condition::constant(relation.holds(own, value)));
        }
        if let Some(format @ Format::Labels(labels)) = self.fact(node).map(|fact| &fact.format) {
            let side = |wanted: bool| {
                let side = labels.iter().filter(|label| relation.holds(label.0, value) == wanted);
                side.map(|label| label.1.as_str()).collect::<Vec<_>>()
            };
            let test = match (&side(true)[..], &side(false)[..]) {
                ([], _) => return Ok(Condition::constant(false)),
                (_, []) => return Ok(Condition::constant(true)),
                ([only], _) => (*only).into(),
                (_, [only]) => format!("<> {only}"),
                (some, _) => format!("<< {} >>", some.join(" ")),
            };
            return Ok(self.holder(node, format, &test));
        }
        let step = self.step(node)?;
        let count = value.checked_div(step).ok_or_else(|| self.too_large())?;
        let bound = match relation {
            Relation::Equal | Relation::Unequal if !count.is_whole() => {
                return Ok(Condition::constant(relation == Relation::Unequal));
            }
            Relation::AtLeast | Relation::Below => count.ceil(),
            _ => count.floor(),
        };
        Ok(self.holder(node, &Format::Scaled(step), &relation.test(&bound.numerator().to_string())))
    }

    /// Tests the attribute that holds the node in this format.
    pub fn holder(&mut self, node: NodeId, format: &Format, test: &str) -> Condition {
        match self.fact(node).filter(|fact| fact.format == *format) {
            Some(fact) => Condition::Fact(format!("^{} {test}", fact.attribute)),
            None => Condition::State(format!("^value-{} {test}", self.name(node, Some(format)))),
        }
    }

    /// Binds a variable to the node's value.
    pub fn variable(&mut self, rule: &mut Conditions, node: NodeId, format: &Format) -> String {
        let variable = match self.fact(node).filter(|fact| fact.format == *format) {
            Some(fact) => format!("<{}>", fact.attribute),
            // No attribute is a letter and digits, so this is no fact's variable.
            None => format!("<v{}>", self.name(node, Some(format))),
        };
        rule.add(self.holder(node, format, &variable));
        variable
    }
}
