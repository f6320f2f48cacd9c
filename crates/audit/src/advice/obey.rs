//! Uniform-cost search on a written-out space, taking one piece of advice as a rule.

use polya_base::{Limit, Number};
use polya_model::{Advice, Expr, Interpreter, Sequence, Step, Value};

use super::reached::Reached;
use crate::graph::{Edge, Graph, sound, unfinished};

/// Nodes that one search may reach, as advice about long sequences multiplies them.
const MOST_NODES: usize = 100_000;

/// A way through a graph.
#[derive(Clone)]
pub struct Route {
    pub from: usize,
    pub steps: Vec<Step>,
    pub cost: Number,
}

/// What a search that detects duplicates does at costs below that of its plan. Leaving out the
/// ties makes the counts independent of their order.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub states: u64,
    pub steps: u64,
}

pub struct Outcome {
    pub plan: Option<Route>,
    pub effort: Effort,
    /// Whether the advice ruled out any step.
    pub pruned: bool,
    /// The graph's nodes that `effort` counts, with their costs and their numbers of steps.
    pub expanded: Vec<(usize, Number, u64)>,
}

struct Adviser<'a> {
    graph: &'a Graph,
    interpreter: Interpreter<'a>,
}

impl Adviser<'_> {
    /// Advice that meets an error says nothing, as in a search.
    fn holds(&self, condition: &Expr, edge: &Edge) -> Result<bool, Limit> {
        let value = self.interpreter.evaluate(condition, &self.graph.nodes[edge.to].state, &[]);
        Ok(sound(value)? == Some(Value::Bool(true)))
    }

    fn completes(&self, sequence: &Sequence, recent: &[Step], edge: &Edge) -> Result<bool, Limit> {
        let steps = [recent, std::slice::from_ref(&self.graph.steps[edge.step])].concat();
        Ok(sound(self.interpreter.ends_with(&steps, sequence))? == Some(true))
    }

    /// An `avoid` rules out what it matches. A `prefer` rules out the rest, where it has a match.
    fn allowed(
        &self,
        advice: &Advice,
        recent: &[Step],
        edges: &[Edge],
    ) -> Result<Vec<Edge>, Limit> {
        let matching = |test: &dyn Fn(&Edge) -> Result<bool, Limit>| {
            edges.iter().map(test).collect::<Result<Vec<bool>, Limit>>()
        };
        let matches = match advice {
            Advice::AvoidState(condition) | Advice::PreferState(condition) => {
                matching(&|edge| self.holds(condition, edge))?
            }
            Advice::Avoid(sequence) | Advice::Prefer(sequence) | Advice::Order(sequence, _) => {
                matching(&|edge| self.completes(sequence, recent, edge))?
            }
        };
        let keep: Vec<bool> = match advice {
            _ if !matches.contains(&true) => return Ok(edges.to_vec()),
            Advice::AvoidState(_) | Advice::Avoid(_) => {
                matches.iter().map(|found| !found).collect()
            }
            Advice::PreferState(_) | Advice::Prefer(_) => matches,
            Advice::Order(_, worse) => {
                let worse = matching(&|edge| self.completes(worse, recent, edge))?;
                matches.iter().zip(worse).map(|(&better, worse)| better || !worse).collect()
            }
        };
        Ok(edges.iter().zip(keep).filter(|row| row.1).map(|row| *row.0).collect())
    }
}

/// `None` if the search runs off the part of the graph that is written out.
pub fn search(
    graph: &Graph,
    interpreter: Interpreter<'_>,
    advice: Option<&Advice>,
) -> Result<Option<Outcome>, Limit> {
    let sequences: Vec<Sequence> = match advice {
        Some(Advice::Avoid(only) | Advice::Prefer(only)) => vec![only.clone()],
        Some(Advice::Order(better, worse)) => vec![better.clone(), worse.clone()],
        _ => Vec::new(),
    };
    if graph.nodes.is_empty() && !graph.complete {
        return Ok(None);
    }
    // A node is one of the graph's and the steps that the advice remembers. A way is a parent and a step.
    let mut reached: Reached<(usize, Vec<Step>), (usize, usize)> =
        Reached::from(graph.starts().map(|start| (start, Vec::new())));
    let (adviser, mut seen) = (Adviser { graph, interpreter }, vec![false; graph.nodes.len()]);
    let (mut plan, mut pruned, mut expanded) = (None, false, Vec::new());
    while let Some((at, (node, recent), cost)) = reached.settle() {
        if graph.goals[node] {
            let (mut steps, mut from) = (Vec::new(), at);
            while let Some((parent, step)) = reached.best[from].1 {
                steps.push(graph.steps[step].clone());
                from = parent;
            }
            steps.reverse();
            expanded.retain(|&(_, reached_at, _)| reached_at < cost);
            plan = Some(Route { from, steps, cost });
            break;
        }
        let Some(all) = graph.edges.get(node).filter(|_| reached.best.len() < MOST_NODES) else {
            return Ok(None);
        };
        let edges =
            advice.map_or(Ok(all.clone()), |advice| adviser.allowed(advice, &recent, all))?;
        pruned |= edges.len() < all.len();
        if !std::mem::replace(&mut seen[node], true) {
            expanded.push((node, cost, edges.len() as u64));
        }
        for edge in edges {
            let Some(cost) = cost.checked_add(edge.cost) else { return Ok(None) };
            let mut steps = recent.clone();
            steps.extend((!sequences.is_empty()).then(|| graph.steps[edge.step].clone()));
            let key = (edge.to, unfinished(&sequences, &steps).to_vec());
            reached.offer(key, cost, (at, edge.step));
        }
    }
    Ok(Some(Outcome { plan, effort: Effort::of(&expanded), pruned, expanded }))
}

impl Effort {
    pub fn of(expanded: &[(usize, Number, u64)]) -> Effort {
        Effort { states: expanded.len() as u64, steps: expanded.iter().map(|node| node.2).sum() }
    }
}

/// For each node, the least cost to a goal by the edges that are known, and the first of them.
pub fn distances(graph: &Graph) -> Vec<Option<(Number, Option<Edge>)>> {
    let mut into = vec![Vec::new(); graph.nodes.len()];
    for (from, edges) in graph.edges.iter().enumerate() {
        edges.iter().for_each(|edge| into[edge.to].push((from, *edge)));
    }
    let mut reached = Reached::from((0..graph.nodes.len()).filter(|&node| graph.goals[node]));
    while let Some((_, node, distance)) = reached.settle() {
        for &(from, edge) in &into[node] {
            if let Some(distance) = distance.checked_add(edge.cost) {
                reached.offer(from, distance, edge);
            }
        }
    }
    (0..graph.nodes.len()).map(|node| reached.best.get(&node).copied()).collect()
}
