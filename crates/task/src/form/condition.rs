//! Conditions become conjunctions of facts, with a derived variable for each disjunction.

use std::rc::Rc;

use polya_base::{Number, deep};
use rustc_hash::{FxHashMap, FxHashSet};

use super::numeric::{Comparison, Linear};
use super::role::{Finite, Role};
use super::{Fact, VarId};
use crate::graph::{Graph, Node, NodeId, Op};

/// Up to this many values, `x != v` lists the others.
const NARROW: u32 = 6;
/// The most pairs of values that one operation is tried on.
const PAIRS: usize = 1 << 12;
/// The most pairs in all. Past it, conditions are left unanalysed.
const ALL_PAIRS: usize = 1 << 16;

pub type Conjunction = Vec<Fact>;
/// Each value that a node can have, and when it has it.
pub type Values = Rc<[(Number, Conjunction)]>;

pub enum Definition {
    Any(Vec<Conjunction>),
    /// As `Any`, but it may depend on itself.
    Recursive(Vec<Conjunction>),
    /// A condition that the form cannot express.
    Opaque,
}

pub struct Conditions<'a> {
    pub graph: &'a Graph,
    pub roles: &'a [Role],
    /// Of the state variables.
    pub sizes: &'a [u32],
    /// Of the derived variables.
    pub definitions: Vec<Definition>,
    pub comparisons: Vec<Comparison>,
    pub(super) tests: FxHashMap<(Linear, bool), Fact>,
    lowered: FxHashMap<(NodeId, bool), Option<Conjunction>>,
    values: FxHashMap<NodeId, Option<Values>>,
    disjunctions: FxHashMap<Vec<Conjunction>, Fact>,
    /// For each value of a variable: that it is at most that, or if `true` at least that.
    ladders: FxHashMap<(VarId, bool), Vec<Fact>>,
    atoms: FxHashMap<NodeId, VarId>,
    undefined: Vec<(VarId, NodeId)>,
    pairs: usize,
}

/// Sorts the facts, and says whether they can hold together.
pub fn settle(facts: &mut Conjunction) -> bool {
    facts.sort_unstable();
    facts.dedup();
    facts.windows(2).all(|pair| pair[0].var != pair[1].var)
}

pub fn both(a: &[Fact], b: &[Fact]) -> Option<Conjunction> {
    let mut facts = [a, b].concat();
    settle(&mut facts).then_some(facts)
}

impl<'a> Conditions<'a> {
    pub fn new(graph: &'a Graph, roles: &'a [Role], sizes: &'a [u32]) -> Self {
        let (definitions, comparisons, tests, lowered, values) = Default::default();
        let (disjunctions, ladders, atoms, undefined, pairs) = Default::default();
        Conditions {
            graph,
            roles,
            sizes,
            definitions,
            comparisons,
            tests,
            lowered,
            values,
            disjunctions,
            ladders,
            atoms,
            undefined,
            pairs,
        }
    }

    pub fn define(&mut self, definition: Definition) -> Fact {
        self.definitions.push(definition);
        Fact::new(VarId::new(self.sizes.len() + self.definitions.len() - 1), 1)
    }

    /// Gives its axioms to each recursive atom that has been read.
    pub fn define_atoms(&mut self) {
        while let Some((var, body)) = self.undefined.pop() {
            let bodies = self.alternatives(body, true);
            self.definitions[var.index() - self.sizes.len()] = Definition::Recursive(bodies);
        }
    }

    pub fn conjunction(&mut self, node: NodeId, truth: bool) -> Option<Conjunction> {
        let mut facts = Vec::new();
        (self.require(node, truth, &mut facts) && settle(&mut facts)).then_some(facts)
    }

    /// Appends facts that say that `node` has this truth, unless it cannot have it.
    #[inline]
    pub fn require(&mut self, node: NodeId, truth: bool, out: &mut Conjunction) -> bool {
        match self.graph[node] {
            Node::Cell(cell) => match self.roles[cell.index()] {
                Role::Fixed(value) => value.is_zero() != truth,
                Role::Finite(Finite { var, is_truth: true, .. }) => {
                    out.push(Fact::new(var, truth.into()));
                    true
                }
                _ => self.require_compound(node, truth, out),
            },
            Node::Constant(value) => value.is_zero() != truth,
            _ => self.require_compound(node, truth, out),
        }
    }

    fn require_compound(&mut self, node: NodeId, truth: bool, out: &mut Conjunction) -> bool {
        if let Node::Not(inner) = self.graph[node] {
            return self.require(inner, !truth, out);
        }
        if !self.lowered.contains_key(&(node, truth)) {
            let facts = deep(|| self.lower(node, truth));
            self.lowered.insert((node, truth), facts);
        }
        self.lowered[&(node, truth)].as_ref().map(|facts| out.extend(facts)).is_some()
    }

    fn lower(&mut self, node: NodeId, truth: bool) -> Option<Conjunction> {
        match self.graph[node] {
            Node::Binary(op @ (Op::And | Op::Or), ..) if (op == Op::And) == truth => {
                let mut facts = Vec::new();
                let parts = self.graph.parts(node, truth, Op::And);
                let possible =
                    parts.into_iter().all(|(part, truth)| self.require(part, truth, &mut facts));
                (possible && settle(&mut facts)).then_some(facts)
            }
            Node::Derived { stratum, atom } => {
                if !self.atoms.contains_key(&node) {
                    let var = self.define(Definition::Recursive(Vec::new())).var;
                    self.atoms.insert(node, var);
                    self.undefined
                        .push((var, self.graph.strata[stratum as usize][atom as usize].1));
                }
                Some(vec![Fact::new(self.atoms[&node], truth.into())])
            }
            Node::Binary(Op::And | Op::Or, ..) => {
                let alternatives = self.alternatives(node, truth);
                self.either(alternatives)
            }
            _ => match self.cases(node, truth) {
                Some(cases) => self.either(cases),
                None => Some(vec![self.define(Definition::Opaque)]),
            },
        }
    }

    fn alternatives(&mut self, node: NodeId, truth: bool) -> Vec<Conjunction> {
        let parts = self.graph.parts(node, truth, Op::Or);
        parts.into_iter().filter_map(|(part, truth)| self.conjunction(part, truth)).collect()
    }

    /// The ways in which a node that is no connective has this truth.
    fn cases(&mut self, node: NodeId, truth: bool) -> Option<Vec<Conjunction>> {
        let outcomes = match self.graph[node] {
            Node::Binary(op @ (Op::Equal | Op::LessEqual), a, b) => {
                let direct = self.against_constant(op, a, b, truth);
                if let Some(cases) = direct.or_else(|| self.numeric_cases(op, a, b, truth)) {
                    return Some(cases);
                }
                self.outcomes(op, a, b)?
            }
            _ => self.values(node)?.to_vec(),
        };
        Some(outcomes.into_iter().filter(|case| case.0.is_zero() != truth).map(|c| c.1).collect())
    }

    /// A variable against a constant, without listing every value of a wide variable.
    fn against_constant(
        &mut self,
        op: Op,
        a: NodeId,
        b: NodeId,
        truth: bool,
    ) -> Option<Vec<Conjunction>> {
        let (cell, constant, flipped) = match (&self.graph[a], &self.graph[b]) {
            (&Node::Cell(cell), &Node::Constant(constant)) => (cell, constant, false),
            (&Node::Constant(constant), &Node::Cell(cell)) => (cell, constant, true),
            _ => return None,
        };
        let Role::Finite(finite) = self.roles[cell.index()] else { return None };
        let position = constant.checked_sub(finite.low)?.checked_div(finite.step)?;
        let (below, above) = (position.floor().numerator(), position.ceil().numerator());
        let (before, after) = (above.saturating_sub(1), below.saturating_add(1));
        let mut range = |bound, upwards| self.range(finite.var, bound, upwards);
        Some(match (op, flipped, truth) {
            (Op::Equal, _, true) => finite.fact(constant).map(|f| vec![f]).into_iter().collect(),
            (Op::Equal, _, false) => [range(before, false), range(after, true)].concat(),
            (_, false, true) => range(below, false),
            (_, false, false) => range(after, true),
            (_, true, true) => range(above, true),
            (_, true, false) => range(before, false),
        })
    }

    /// That the variable is at most `bound`, or at least that. Each such range is one value and the
    /// next range, so all of them together take two axioms a value.
    fn range(&mut self, var: VarId, bound: i64, upwards: bool) -> Vec<Conjunction> {
        let size = self.sizes[var.index()];
        let value = |rung: u32| Fact::new(var, if upwards { size - 1 - rung } else { rung });
        let rung = if upwards { i64::from(size - 1).saturating_sub(bound) } else { bound };
        if rung >= i64::from(size - 1) {
            return vec![Vec::new()];
        }
        let Ok(rung) = u32::try_from(rung) else { return Vec::new() };
        if size <= NARROW {
            return (0..=rung).map(|rung| vec![value(rung)]).collect();
        }
        let mut ladder = self.ladders.remove(&(var, upwards)).unwrap_or_else(|| vec![value(0)]);
        for next in ladder.len() as u32..=rung {
            let ways = vec![vec![value(next)], vec![ladder[next as usize - 1]]];
            ladder.push(self.define(Definition::Any(ways)));
        }
        let fact = ladder[rung as usize];
        self.ladders.insert((var, upwards), ladder);
        vec![vec![fact]]
    }

    /// A conjunction that holds when any of the alternatives does.
    pub fn either(&mut self, mut alternatives: Vec<Conjunction>) -> Option<Conjunction> {
        let mut common = alternatives.first()?.clone();
        common.retain(|fact| alternatives.iter().all(|facts| facts.binary_search(fact).is_ok()));
        for facts in &mut alternatives {
            facts.retain(|fact| common.binary_search(fact).is_err());
        }
        alternatives.sort_unstable();
        alternatives.dedup();
        if alternatives[0].is_empty() {
            return Some(common);
        }
        let fact = self.disjunctions.get(&alternatives).copied().unwrap_or_else(|| {
            let fact = self.define(Definition::Any(alternatives.clone()));
            self.disjunctions.insert(alternatives, fact);
            fact
        });
        both(&common, &[fact])
    }

    /// `None` if the node has too many values.
    pub fn values(&mut self, node: NodeId) -> Option<Values> {
        if !self.values.contains_key(&node) {
            let values = deep(|| self.list_values(node)).map(|cases| self.by_value(cases));
            self.values.insert(node, values);
        }
        self.values[&node].clone()
    }

    fn list_values(&mut self, node: NodeId) -> Option<Vec<(Number, Conjunction)>> {
        match self.graph[node] {
            Node::Constant(value) => Some(vec![(value, Vec::new())]),
            Node::Cell(cell) => match self.roles[cell.index()] {
                Role::Fixed(value) => Some(vec![(value, Vec::new())]),
                Role::Finite(finite) => {
                    self.afford(finite.size as usize)?;
                    let case = |at| Some((finite.number(at)?, vec![Fact::new(finite.var, at)]));
                    (0..finite.size).map(case).collect()
                }
                Role::Quantity(_) => None,
            },
            Node::Unknown(_) => None,
            Node::Not(_)
            | Node::Derived { .. }
            | Node::Binary(Op::And | Op::Or | Op::Equal | Op::LessEqual, ..) => {
                let case = |truth: bool| Some((truth.into(), self.conjunction(node, truth)?));
                Some([false, true].into_iter().filter_map(case).collect())
            }
            Node::Binary(op, a, b) => self.outcomes(op, a, b),
            Node::IfElse(index, yes, no) => self.options(index, &[no, yes]),
            Node::Select(index, ref options) => self.options(index, options),
        }
    }

    fn outcomes(&mut self, op: Op, a: NodeId, b: NodeId) -> Option<Vec<(Number, Conjunction)>> {
        let (left, right) = (self.values(a)?, self.values(b)?);
        self.afford(left.len() * right.len())?;
        let mut cases = Vec::new();
        for (x, when) in &*left {
            for (y, and) in &*right {
                if let Some(facts) = both(when, and) {
                    cases.push((op.apply(*x, *y)?, facts));
                }
            }
        }
        Some(cases)
    }

    fn options(&mut self, index: NodeId, options: &[NodeId]) -> Option<Vec<(Number, Conjunction)>> {
        let mut cases = Vec::new();
        for (position, when) in &*self.values(index)? {
            let values = self.values(Graph::option(options, *position))?;
            self.afford(values.len())?;
            cases.extend(values.iter().filter_map(|(value, and)| Some((*value, both(when, and)?))));
        }
        Some(cases)
    }

    fn afford(&mut self, pairs: usize) -> Option<()> {
        (pairs <= PAIRS && self.pairs < ALL_PAIRS).then(|| self.pairs += pairs)
    }

    fn by_value(&mut self, mut cases: Vec<(Number, Conjunction)>) -> Values {
        cases.sort_by_key(|case| case.0);
        let join = |same: &[(Number, Conjunction)]| {
            Some((same[0].0, self.either(same.iter().map(|case| case.1.clone()).collect())?))
        };
        cases.chunk_by(|a, b| a.0 == b.0).filter_map(join).collect()
    }

    /// The conjunction as at most `limit` conjunctions over state variables alone, if it can be.
    pub fn expand(&self, facts: &[Fact], limit: usize) -> Option<Vec<Conjunction>> {
        let (mut pending, mut done) = (vec![facts.to_vec()], Vec::new());
        let mut seen = FxHashSet::default();
        while let Some(mut facts) = pending.pop() {
            // Derived variables sort last.
            let Some(last) = facts.pop_if(|last| last.var.index() >= self.sizes.len()) else {
                done.push(facts);
                continue;
            };
            let Definition::Any(ways) = &self.definitions[last.var.index() - self.sizes.len()]
            else {
                return None;
            };
            if ways.len() > limit {
                return None;
            }
            let longer = ways.iter().filter_map(|way| both(&facts, way));
            pending.extend(longer.filter(|facts| seen.insert(facts.clone())));
            if pending.len() + done.len() > limit || seen.len() > 8 * limit {
                return None;
            }
        }
        Some(done)
    }
}
