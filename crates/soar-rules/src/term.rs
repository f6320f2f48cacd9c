//! Nodes as values: right-hand-side terms, or rules that choose among them.

use polya_base::Number;
use polya_task::{Node, NodeId, Op};

use crate::Refusal;
use crate::condition::Relation;
use crate::facts::Format;
use crate::syntax::Conditions;
use crate::writer::Writer;

impl Writer<'_> {
    /// The node's value, for the right-hand side of `rule`.
    pub fn term(
        &mut self,
        rule: &mut Conditions,
        node: NodeId,
        format: &Format,
    ) -> Result<String, Refusal> {
        if let Some(value) = self.graph.value(node) {
            // A value with no such form is out of range, which a check of its own reports.
            return match (format.show(value), format) {
                (Some(text), _) => Ok(text),
                (None, Format::Labels(_)) => Ok("out-of-range".into()),
                (None, Format::Scaled(step)) => (value.checked_div(*step))
                    .map(|count| count.floor().numerator().to_string())
                    .ok_or_else(|| self.too_large()),
            };
        }
        match format {
            Format::Scaled(step) if self.is_arithmetic(node) && !self.is_heavy(node) => {
                self.arithmetic(rule, node, *step)
            }
            _ => Ok(self.variable(rule, node, format)),
        }
    }

    /// Whether one term can compute it, with no choice among cases.
    fn is_arithmetic(&self, node: NodeId) -> bool {
        match self.graph[node] {
            Node::Cell(cell) => matches!(self.facts[cell.index()].format, Format::Scaled(_)),
            Node::Binary(Op::FloorDivide | Op::Modulo, _, b) => self.graph.value(b).is_some(),
            Node::Binary(op, ..) => !matches!(op, Op::Equal | Op::LessEqual | Op::And | Op::Or),
            _ => false,
        }
    }

    /// Counted in `wanted`, and rounded towards zero if it is no multiple of that.
    fn arithmetic(
        &mut self,
        rule: &mut Conditions,
        node: NodeId,
        wanted: Number,
    ) -> Result<String, Refusal> {
        let own = self.step(node)?;
        let (text, step) = match self.graph[node] {
            Node::Binary(op, a, b) => self.operation(rule, op, [a, b], own)?,
            _ => (self.variable(rule, node, &Format::Scaled(own)), own),
        };
        let ratio = step.checked_div(wanted).ok_or_else(|| self.too_large())?;
        self.magnitudes.push((node, ratio.numerator() as f64 / step.to_f64(), self.span));
        let by = |function, text, n| if n == 1 { text } else { format!("({function} {text} {n})") };
        Ok(by("div", by("*", text, ratio.numerator()), ratio.denominator()))
    }

    /// A term, and the step that it counts in.
    fn operation(
        &mut self,
        rule: &mut Conditions,
        op: Op,
        [a, b]: [NodeId; 2],
        own: Number,
    ) -> Result<(String, Number), Refusal> {
        let steps = match op {
            Op::Multiply => [self.step(a)?, self.step(b)?],
            _ => [self.common_step(a, b)?; 2],
        };
        let x = self.term(rule, a, &Format::Scaled(steps[0]))?;
        let y = self.term(rule, b, &Format::Scaled(steps[1]))?;
        // Soar rounds towards zero, and the notation rounds down.
        let is_natural = |node| self.graph.bounds(node).low >= Some(Number::ZERO);
        let agree = is_natural(a) && is_natural(b);
        let modulo = if agree {
            format!("(mod {x} {y})")
        } else {
            format!("(mod (+ (mod {x} {y}) {y}) {y})")
        };
        Ok(match op {
            Op::Multiply => {
                let step = steps[0].checked_mul(steps[1]).ok_or_else(|| self.too_large())?;
                (if y == "1" { x } else { format!("(* {x} {y})") }, step)
            }
            Op::FloorDivide if agree => (format!("(div {x} {y})"), own),
            Op::FloorDivide => (format!("(div (- {x} {modulo}) {y})"), own),
            Op::Modulo => (modulo, steps[0]),
            Op::Add if y.starts_with('-') => (format!("(- {x} {})", &y[1..]), steps[0]),
            Op::Add => (format!("(+ {x} {y})"), steps[0]),
            Op::Subtract => (format!("(- {x} {y})"), steps[0]),
            Op::Min => (format!("(min {x} {y})"), steps[0]),
            Op::Max => (format!("(max {x} {y})"), steps[0]),
            _ => unreachable!("a quotient has no step, and conditions are not arithmetic"),
        })
    }

    /// Rules for `^value-N`, of which just one matches in any state.
    pub fn define_value(
        &mut self,
        number: usize,
        node: NodeId,
        format: &Format,
    ) -> Result<(), Refusal> {
        let mut cases = Vec::new();
        let (graph, head) = (self.graph, self.head());
        let when = |condition| {
            let mut rule = head.clone();
            rule.add(condition);
            rule
        };
        let labels = |format: &Format| match format {
            Format::Labels(labels) => Some(labels.iter().map(|label| label.0).collect::<Vec<_>>()),
            Format::Scaled(_) => None,
        };
        let constant = |value| format.show(value).unwrap_or_else(|| "0".into());
        let listed = self.fact(node).and_then(|fact| labels(&fact.format)).or(labels(format));
        match (&graph[node], format) {
            (&Node::IfElse(condition, yes, no), _) => {
                for (truth, branch) in [(true, yes), (false, no)] {
                    let mut rule = head.clone();
                    self.require(&mut rule, (condition, truth))?;
                    cases.push((self.term(&mut rule, branch, format)?, rule));
                }
            }
            (&Node::Select(index, ref options), _) => {
                for (at, &option) in options.iter().enumerate() {
                    let mut rule = self.picks(index, at, options.len())?;
                    cases.push((self.term(&mut rule, option, format)?, rule));
                }
            }
            (Node::Not(_) | Node::Derived { .. }, _)
            | (Node::Binary(Op::Equal | Op::LessEqual | Op::And | Op::Or, ..), _) => {
                for truth in [true, false] {
                    let mut rule = head.clone();
                    self.require(&mut rule, (node, truth))?;
                    cases.push((constant(truth.into()), rule));
                }
            }
            (_, Format::Scaled(step)) if listed.is_none() => {
                let mut rule = head.clone();
                // Dividing by zero is an error of its own, and Soar must not meet it.
                if let Node::Binary(Op::FloorDivide | Op::Modulo, a, b) = graph[node]
                    && graph.value(b).is_none()
                {
                    let divisor = Format::Scaled(self.common_step(a, b)?);
                    cases.push(("0".into(), when(self.holder(b, &divisor, "0"))));
                    rule.add(self.holder(b, &divisor, "<> 0"));
                }
                cases.push((self.arithmetic(&mut rule, node, *step)?, rule));
            }
            _ => {
                for value in listed.unwrap_or_default() {
                    cases.push((constant(value), when(self.test(node, Relation::Equal, value)?)));
                }
            }
        }
        if let Format::Scaled(step) = format {
            self.magnitudes.push((node, 1.0 / step.to_f64(), self.span));
        }
        let name = format!("value-{number}");
        cases
            .iter()
            .try_for_each(|(term, rule)| self.rule(&name, rule, &[format!("(<s> ^{name} {term})")]))
    }

    /// When `index`, rounded down and clamped, is `at`.
    fn picks(&mut self, index: NodeId, at: usize, options: usize) -> Result<Conditions, Refusal> {
        let (mut rule, is_first, is_last) = (self.head(), at == 0, at + 1 == options);
        if self.graph.bounds(index).whole && !is_first && !is_last {
            rule.add(self.test(index, Relation::Equal, at.into())?);
            return Ok(rule);
        }
        if !is_first {
            rule.add(self.test(index, Relation::AtLeast, at.into())?);
        }
        if !is_last {
            rule.add(self.test(index, Relation::Below, (at + 1).into())?);
        }
        Ok(rule)
    }
}
