//! The rules of one space, as they are written.
//!
//! A node of the Task's graph goes into a rule as conditions or as a right-hand-side term where
//! Soar's language allows. Any other gets a name, and rules of its own that elaborate it on the
//! state: `^holds test-1` for a condition, and `^value-2 N` for a value.

use std::collections::VecDeque;

use polya_base::{Budget, Diagnostic, Number, Span};
use polya_task::{Graph, Node, NodeId, Steps};
use rustc_hash::FxHashMap;

use crate::facts::{Fact, Format, plain};
use crate::syntax::{Condition, Conditions, Words};
use crate::{MOST_RULES, Refusal};

/// An expression with more nodes than this is split, which also bounds the depth of recursion.
const HEAVY: u32 = 48;

/// Within the definition of a recursive stratum: which, and after how many rounds of its axioms.
/// Soar would let a cycle of elaborations support itself, so the fixpoint is unrolled.
pub type Round = Option<(u32, usize)>;

/// A named node: a value in this format, or else a condition.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Named(NodeId, Option<Format>, Round);

pub struct Writer<'a> {
    pub graph: &'a Graph,
    pub facts: &'a [Fact],
    pub steps: &'a Steps,
    pub budget: &'a Budget,
    pub space: String,
    /// With several initial states, nothing holds until one has been chosen.
    pub chooses_start: bool,
    /// The place of what is being translated.
    pub span: Span,
    pub round: Round,
    pub text: String,
    pub rules: usize,
    /// Nodes whose value, times this, must fit in Soar's integers.
    pub magnitudes: Vec<(NodeId, f64, Span)>,
    heavy: Vec<bool>,
    names: FxHashMap<Named, usize>,
    undefined: VecDeque<(Named, Span)>,
    rule_names: Words,
}

impl<'a> Writer<'a> {
    /// `cone` has every node that will be asked for, operands first.
    pub fn new(
        graph: &'a Graph,
        cone: &[NodeId],
        facts: &'a [Fact],
        steps: &'a Steps,
        budget: &'a Budget,
        span: Span,
    ) -> Self {
        let mut weights = vec![1; steps.nodes.len()];
        for &node in cone {
            let weight = |operand: NodeId| Some(weights[operand.index()]).filter(|&w| w <= HEAVY);
            weights[node.index()] +=
                graph.operands(node).map(|n| weight(n).unwrap_or(1)).sum::<u32>();
        }
        let heavy = weights.into_iter().map(|weight| weight > HEAVY).collect();
        let (space, text, rules, magnitudes, names, undefined, rule_names) = Default::default();
        Writer {
            graph,
            facts,
            steps,
            budget,
            space,
            chooses_start: false,
            span,
            round: None,
            text,
            rules,
            magnitudes,
            heavy,
            names,
            undefined,
            rule_names,
        }
    }

    pub fn refuse(&self, message: &str, help: &str) -> Refusal {
        Refusal::Inexpressible(Diagnostic::error(self.span, message).help(help))
    }

    pub fn too_large(&self) -> Refusal {
        self.refuse(
            "this needs numbers too large or too fine for Soar's 64-bit integers",
            "use smaller numbers, or narrower ranges",
        )
    }

    /// A step of which the node's values are whole multiples.
    pub fn step(&self, node: NodeId) -> Result<Number, Refusal> {
        self.steps.nodes[node.index()].map(plain).ok_or_else(|| {
            self.refuse(
                "this divides by a value that varies, and Soar has no exact fractions",
                "divide by a constant, or with `//`",
            )
        })
    }

    pub fn is_heavy(&self, node: NodeId) -> bool {
        self.heavy[node.index()]
    }

    /// The conditions that every rule about a state of this space begins with.
    pub fn head(&self) -> Conditions {
        let started = self.chooses_start.then(|| Condition::Fact("^started true".into()));
        let mut conditions = self.bare_head();
        conditions.extend(started);
        conditions
    }

    /// The same, whether or not an initial state has been chosen.
    pub fn bare_head(&self) -> Conditions {
        Conditions::of([Condition::State(format!("^space {} ^facts <f>", self.space))])
    }

    pub fn comment(&mut self, text: &str) {
        self.text += &format!("# {}\n", text.replace(char::is_control, " "));
    }

    pub fn section(&mut self, title: &str) {
        self.text += &format!("## {title}\n\n");
    }

    pub fn rule(
        &mut self,
        name: &str,
        conditions: &Conditions,
        actions: &[String],
    ) -> Result<(), Refusal> {
        self.rules += 1;
        if self.rules > MOST_RULES {
            let message = format!("this takes the agent past {MOST_RULES} rules");
            return Err(self.refuse(&message, "use smaller types"));
        }
        self.budget.check()?;
        self.budget.afford(2 * self.text.len())?;
        let parts: Vec<_> = name.split('*').map(|part| Words::default().like(part)).collect();
        let name = self.rule_names.fresh(&format!("{}*{}", self.space, parts.join("*")));
        self.text += &conditions.rule(&name, actions);
        Ok(())
    }

    /// The number in the node's name. It is defined later.
    pub fn name(&mut self, node: NodeId, format: Option<&Format>) -> usize {
        let (named, next) = (Named(node, format.cloned(), self.round), self.names.len() + 1);
        *self.names.entry(named.clone()).or_insert_with(|| {
            self.undefined.push_back((named, self.span));
            next
        })
    }

    /// Writes the rules for every name given out so far.
    pub fn define_names(&mut self) -> Result<(), Refusal> {
        while let Some((named, span)) = self.undefined.pop_front() {
            let (number, Named(node, format, round)) = (self.names[&named], named);
            (self.span, self.round) = (span, round);
            match format {
                Some(format) => self.define_value(number, node, &format)?,
                None => {
                    let (name, action) =
                        (format!("test-{number}"), format!("^holds test-{number}"));
                    self.flag_opened(&name, &self.head(), (node, true), &action)?;
                }
            }
        }
        self.round = None;
        Ok(())
    }

    pub fn fact(&self, node: NodeId) -> Option<&'a Fact> {
        if let Node::Cell(cell) = self.graph[node] { Some(&self.facts[cell.index()]) } else { None }
    }
}
