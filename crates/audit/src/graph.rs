//! A small state space, written out in full by the Model's interpreter.

use indexmap::IndexSet;
use polya_base::{Budget, Diagnostic, Limit, Number, Span};
use polya_model::{Interpreter, Model, Outcome, Sequence, State, Step, Stop, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};

/// A state, with the last steps if an `illegal` sequence could go on from them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub state: State,
    pub recent: Vec<Step>,
}

impl Node {
    pub fn new(state: State) -> Node {
        Node { state, recent: Vec::new() }
    }

    /// Roughly the memory that it takes in a table.
    pub fn bytes(&self) -> usize {
        let items: usize = self.state.iter().filter_map(Value::items).map(<[Value]>::len).sum();
        128 + (self.state.len() + items + 4 * self.recent.len()) * size_of::<Value>()
    }
}

pub enum Move {
    Legal(Node, Number),
    /// By the rule at this place.
    Blocked(Span),
    Error(Diagnostic),
}

/// The longest end of `steps` that begins one of the sequences, going by operators alone.
pub fn unfinished<'s>(sequences: &[Sequence], steps: &'s [Step]) -> &'s [Step] {
    let begins = |end: &[Step], sequence: &Sequence| {
        end.len() < sequence.steps.len()
            && end.iter().zip(&sequence.steps).all(|(step, part)| step.operator == part.operator)
    };
    let mut ends = (0..steps.len()).map(|from| &steps[from..]);
    ends.find(|end| sequences.iter().any(|sequence| begins(end, sequence))).unwrap_or(&[])
}

/// Separates an error in the space, as `None`, from a limit.
pub fn sound<T>(result: Result<T, Stop>) -> Result<Option<T>, Limit> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Fault(_)) => Ok(None),
        Err(Stop::Limit(limit)) => Err(limit),
    }
}

/// Takes single steps under every rule, as a replay does.
#[derive(Clone, Copy)]
pub struct Walker<'a> {
    pub model: &'a Model,
    pub interpreter: Interpreter<'a>,
}

impl<'a> Walker<'a> {
    pub fn new(model: &'a Model, budget: &'a Budget) -> Self {
        Walker { model, interpreter: Interpreter::new(model, budget) }
    }

    /// The legal initial states, each with its position among them all.
    pub fn starts(self) -> Result<Vec<(usize, Node)>, Limit> {
        let mut legal = Vec::new();
        for (at, start) in self.model.starts().into_iter().enumerate() {
            if sound(self.interpreter.broken_rule(&start))? == Some(None) {
                legal.push((at, Node::new(start)));
            }
        }
        Ok(legal)
    }

    /// `None` if the goal has an error there.
    pub fn is_goal(self, state: &[Value]) -> Result<Option<bool>, Limit> {
        Ok(sound(self.interpreter.unmet_goal(state))?.map(|unmet| unmet.is_none()))
    }

    pub fn take(self, node: &Node, step: &Step) -> Result<Move, Limit> {
        self.attempt(node, step).or_else(|stop| match stop {
            Stop::Fault(fault) => Ok(Move::Error(fault.0)),
            Stop::Limit(limit) => Err(limit),
        })
    }

    fn attempt(self, node: &Node, step: &Step) -> Result<Move, Stop> {
        let (sequences, mut recent) = (&self.model.illegal_sequences, Vec::new());
        if !sequences.is_empty() {
            let steps = [&node.recent[..], std::slice::from_ref(step)].concat();
            for sequence in sequences {
                if self.interpreter.ends_with(&steps, sequence)? {
                    return Ok(Move::Blocked(sequence.span));
                }
            }
            recent = unfinished(sequences, &steps).to_vec();
        }
        Ok(match self.interpreter.apply(&node.state, step)? {
            Outcome::Cancelled(requirement) => Move::Blocked(requirement),
            Outcome::Applied { state, cost } => match self.interpreter.broken_rule(&state)? {
                Some(rule) => Move::Blocked(rule),
                None => Move::Legal(Node { state, recent }, cost),
            },
        })
    }
}

#[derive(Clone, Copy)]
pub struct Edge {
    /// A position in [`Graph::steps`].
    pub step: usize,
    pub to: usize,
    pub cost: Number,
}

/// Nodes in breadth-first order. A step that meets an error is left out, and noted.
#[derive(Default)]
pub struct Graph {
    pub steps: Vec<Step>,
    pub nodes: IndexSet<Node, FxBuildHasher>,
    /// For each node, the node and the step that first led to it; `None` for a start.
    pub parents: Vec<Option<(usize, usize)>>,
    pub goals: Vec<bool>,
    /// For each node that was expanded.
    pub edges: Vec<Vec<Edge>>,
    /// The rules that blocked some step.
    pub blockers: FxHashSet<Span>,
    /// Where errors were met.
    pub errors: FxHashSet<Span>,
    /// Whether every reachable node was expanded.
    pub complete: bool,
    /// About one for each step tried.
    pub work: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    Goal,
    End,
}

impl Graph {
    /// Explores until about `work` steps have been tried.
    pub fn explore(
        model: &Model,
        until: Until,
        work: usize,
        budget: &Budget,
    ) -> Result<Graph, Limit> {
        let (walker, mut graph) = (Walker::new(model, budget), Graph::default());
        let Some(steps) = sound(walker.interpreter.steps())? else { return Ok(graph) };
        let starts = walker.starts()?;
        if starts.len() > work {
            return Ok(graph);
        }
        graph.steps = steps;
        let mut bytes = 0;
        for (_, start) in starts {
            graph.add(walker, start, None)?;
        }
        while let Some(node) = graph.nodes.get_index(graph.edges.len()).cloned() {
            budget.check()?;
            let from = graph.edges.len();
            graph.work += graph.steps.len();
            if graph.work > work
                || budget.afford(bytes).is_err()
                || until == Until::Goal && graph.goals[from]
            {
                return Ok(graph);
            }
            let mut edges = Vec::new();
            for step in 0..graph.steps.len() {
                match walker.take(&node, &graph.steps[step])? {
                    Move::Legal(next, cost) => {
                        graph.work += 2 + next.state.len() / 8;
                        if graph.work > work {
                            return Ok(graph);
                        }
                        let (known, size) = (graph.nodes.len(), next.bytes());
                        let to = graph.add(walker, next, Some((from, step)))?;
                        bytes += size_of::<Edge>() + if to == known { size } else { 0 };
                        edges.push(Edge { step, to, cost });
                    }
                    Move::Blocked(rule) => drop(graph.blockers.insert(rule)),
                    Move::Error(error) => drop(graph.errors.insert(error.span)),
                }
            }
            graph.edges.push(edges);
        }
        graph.complete = true;
        Ok(graph)
    }

    fn add(
        &mut self,
        walker: Walker<'_>,
        node: Node,
        parent: Option<(usize, usize)>,
    ) -> Result<usize, Limit> {
        let (index, is_new) = self.nodes.insert_full(node);
        if is_new {
            let is_goal = walker.is_goal(&self.nodes[index].state)?;
            if is_goal.is_none() {
                self.errors.insert(walker.model.goals[0].span);
            }
            self.parents.push(parent);
            self.goals.push(is_goal == Some(true));
        }
        Ok(index)
    }

    pub fn starts(&self) -> std::ops::Range<usize> {
        0..self.parents.partition_point(Option::is_none)
    }

    /// A start, and the fewest steps from it to `node`.
    pub fn path(&self, mut node: usize) -> (&State, Vec<Step>) {
        let mut steps = Vec::new();
        while let Some((parent, step)) = self.parents[node] {
            steps.push(self.steps[step].clone());
            node = parent;
        }
        steps.reverse();
        (&self.nodes[node].state, steps)
    }

    /// Each transition, as the state before, the step and the state after.
    pub fn transitions(&self) -> impl Iterator<Item = (&State, &Step, &State)> {
        self.edges.iter().zip(&self.nodes).flat_map(move |(edges, node)| {
            edges
                .iter()
                .map(|edge| (&node.state, &self.steps[edge.step], &self.nodes[edge.to].state))
        })
    }
}
