//! What the Model's interpreter says of a space: the graph that all else is held to.

use std::collections::{BTreeSet, HashMap};

use polya_base::{Budget, Number};
use polya_model::{Interpreter, Model, Outcome, State, Step, Stop, Value};
use polya_task::Verdict;

/// Exploring stops after this many states, or this many tries of a step.
const STATES: usize = 100;
const TRIES: usize = 3000;

pub struct Node {
    pub state: State,
    /// The last few steps, as many as an `illegal` sequence could still need.
    recent: Vec<Step>,
    /// `None` if a rule or the goal meets an error.
    pub verdict: Option<Verdict>,
    /// `None` unless the node was expanded.
    pub edges: Option<Vec<Edge>>,
    /// The steps that meet an error.
    pub faults: Vec<Step>,
}

#[derive(Debug, PartialEq)]
pub struct Edge {
    pub step: Step,
    pub cost: Number,
    pub target: usize,
}

/// Nodes are in the order found.
pub struct Reference {
    pub nodes: Vec<Node>,
    pub starts: Vec<usize>,
    /// Every legal node was expanded.
    pub complete: bool,
    known: HashMap<(State, Vec<Step>), usize>,
}

/// The compiled code and the interpreter may overflow at different sizes, so stay far below.
fn is_small(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.numerator().abs() < 1000 && number.denominator() < 100,
        _ => value.items().unwrap_or_default().iter().all(is_small),
    }
}

fn verdict(interpreter: Interpreter<'_>, state: &State) -> Result<Verdict, Stop> {
    Ok(if interpreter.broken_rule(state)?.is_some() {
        Verdict::Illegal
    } else if interpreter.unmet_goal(state)?.is_some() {
        Verdict::Open
    } else {
        Verdict::Goal
    })
}

/// Takes the last of `steps`, unless a rule or a requirement forbids it.
fn take(model: &Model, state: &State, steps: &[Step]) -> Result<Option<(State, Number)>, Stop> {
    let budget = Budget::default();
    let interpreter = Interpreter::new(model, &budget);
    for sequence in &model.illegal_sequences {
        if interpreter.ends_with(steps, sequence)? {
            return Ok(None);
        }
    }
    Ok(match interpreter.apply(state, &steps[steps.len() - 1])? {
        Outcome::Applied { state, cost } => Some((state, cost)),
        Outcome::Cancelled(_) => None,
    })
}

impl Reference {
    pub fn explore(model: &Model) -> Reference {
        let budget = Budget::default();
        let interpreter = Interpreter::new(model, &budget);
        let steps = interpreter.steps().expect("the parameters can be listed");
        let memory = model.illegal_sequences.iter().map(|s| s.steps.len() - 1).max().unwrap_or(0);
        let mut graph = Reference {
            nodes: Vec::new(),
            starts: Vec::new(),
            complete: true,
            known: HashMap::new(),
        };
        graph.starts =
            model.starts().into_iter().map(|start| graph.node(interpreter, start, &[])).collect();
        for at in 0..STATES.min(TRIES / steps.len().max(1)) {
            let Some(node) = graph.nodes.get(at) else { break };
            if !node.is_legal() || !node.state.iter().all(is_small) {
                continue;
            }
            let (state, mut recent, mut edges) =
                (node.state.clone(), node.recent.clone(), Vec::new());
            for step in &steps {
                recent.push(step.clone());
                match take(model, &state, &recent) {
                    Ok(Some((next, cost))) => {
                        let kept = &recent[recent.len().saturating_sub(memory)..];
                        let target = graph.node(interpreter, next, kept);
                        edges.push(Edge { step: step.clone(), cost, target });
                    }
                    Ok(None) => {}
                    Err(_) => graph.nodes[at].faults.push(step.clone()),
                }
                recent.pop();
            }
            graph.nodes[at].edges = Some(edges);
        }
        graph.complete = graph.nodes.iter().all(|node| node.edges.is_some() || !node.is_legal());
        graph
    }

    fn node(&mut self, interpreter: Interpreter<'_>, state: State, recent: &[Step]) -> usize {
        *self.known.entry((state.clone(), recent.into())).or_insert_with(|| {
            let verdict = verdict(interpreter, &state).ok();
            let (recent, faults) = (recent.into(), Vec::new());
            self.nodes.push(Node { state, recent, verdict, edges: None, faults });
            self.nodes.len() - 1
        })
    }

    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.nodes.iter().flat_map(|node| node.edges.iter().flatten())
    }

    /// Dijkstra's algorithm: each node with its distance, nearest first.
    pub fn by_distance(&self) -> Vec<(Number, &Node)> {
        let mut open: BTreeSet<_> =
            self.starts.iter().map(|&start| (Number::ZERO, start)).collect();
        let (mut closed, mut found) = (BTreeSet::new(), Vec::new());
        while let Some((distance, at)) = open.pop_first() {
            if closed.insert(at) {
                found.push((distance, &self.nodes[at]));
                for edge in self.nodes[at].edges.iter().flatten() {
                    open.extend(distance.checked_add(edge.cost).map(|sum| (sum, edge.target)));
                }
            }
        }
        found
    }
}

impl Node {
    fn is_legal(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Open | Verdict::Goal))
    }

    pub fn has_fault(&self) -> bool {
        self.verdict.is_none() || !self.faults.is_empty()
    }
}
