//! The compiled Task does what the interpreter does, one state at a time and in batches.

use std::collections::BTreeMap;

use polya_base::{Budget, Number};
use polya_model::{Model, Step};
use polya_task::{Compiled, Cost, Machine, StateSpace, Successors, Task, Trap};

use crate::reference::{Node, Reference};
use crate::{Tally, for_random_spaces};

/// More than one full batch of the machine, with a part batch after it.
const BATCH: usize = 41;

/// The steps out of one state, each with its cost and packed successor.
type Moves = BTreeMap<Step, (Option<Number>, Vec<u64>)>;

#[test]
fn the_machine_agrees_with_the_interpreter() {
    let tally = for_random_spaces(250, agree);
    tally.at_least("successors", 70);
    tally.at_least("faults", 8);
    tally.at_least("illegal states", 4);
    tally.at_least("fractional costs", 3);
    tally.at_least("indexed actions", 5);
    tally.at_least("wide states", 10);
}

pub fn agree(model: &Model, tally: &mut Tally) {
    let (budget, reference) = (Budget::default(), Reference::explore(model));
    let mut task = Task::ground(model, &budget).expect("grounding");
    let query = task.problem(&budget).expect("the query");
    let compiled = task.compile(&query, &budget).expect("compiling");
    let width = match Machine::<i64>::new(&compiled) {
        Some(machine) => Trial { task: &task, compiled: &compiled, machine }.run(&reference),
        None => {
            let machine = Machine::<Number>::new(&compiled).expect("costs are whole or fractions");
            Trial { task: &task, compiled: &compiled, machine }.run(&reference)
        }
    };
    let illegal = |node: &Node| node.verdict == Some(polya_task::Verdict::Illegal);
    tally.note("successors", reference.edges().count() > 3);
    tally.note("faults", reference.nodes.iter().any(Node::has_fault));
    tally.note("illegal states", reference.nodes.iter().any(illegal));
    tally.note("fractional costs", compiled.cost_step().is_none());
    tally.note("indexed actions", task.actions.len() > 48);
    tally.note("wide states", width > 1);
}

struct Trial<'a, C> {
    task: &'a Task<'a>,
    compiled: &'a Compiled,
    machine: Machine<'a, C>,
}

impl<C: Cost> Trial<'_, C> {
    /// Gives the width of a state.
    fn run(&mut self, reference: &Reference) -> usize {
        let width = self.machine.width();
        let mut packed = BTreeMap::<usize, Vec<u64>>::new();
        assert_eq!(self.machine.starts().len(), reference.starts.len() * width);
        for (&at, start) in reference.starts.iter().zip(self.machine.starts().chunks(width)) {
            self.meet(&mut packed, reference, at, start);
        }
        let (mut judged, mut expanded, mut misjudged, mut trapped) =
            (vec![], vec![], vec![], vec![]);
        for (at, node) in reference.nodes.iter().enumerate() {
            // The machine gives no successors of a state in which any step has an error.
            let Some(words) = packed.get(&at).cloned() else { continue };
            let verdict = self.judge(&words).ok().map(|verdicts| verdicts[0]);
            assert_eq!(verdict, node.verdict, "the verdict on {:?}", node.state);
            match verdict {
                Some(verdict) => judged.push((words.clone(), verdict)),
                None => misjudged.push(words.clone()),
            }
            let Some(edges) = &node.edges else { continue };
            match self.expand(&words) {
                Err(trap) => {
                    let step = trap.action.map(|action| &self.task.actions[action.index()].step);
                    let real = step.is_some_and(|step| node.faults.contains(step));
                    assert!(real, "a false error in {step:?} from {:?}", node.state);
                    trapped.push(words);
                }
                Ok(mut moves) => {
                    let (moves, state) = (moves.remove(0), &node.state);
                    assert_eq!(node.faults.first(), None, "a missed error from {state:?}");
                    let extra = moves.keys().find(|step| edges.iter().all(|e| e.step != **step));
                    assert_eq!(extra, None, "a step too many from {state:?}");
                    for edge in edges {
                        let (cost, next) = moves
                            .get(&edge.step)
                            .unwrap_or_else(|| panic!("no {:?} from {state:?}", edge.step));
                        assert_eq!(*cost, Some(edge.cost), "{:?} from {state:?}", edge.step);
                        self.meet(&mut packed, reference, edge.target, next);
                    }
                    expanded.push((words, moves));
                }
            }
        }
        in_batches(&judged, &misjudged, |batch| self.judge(batch));
        in_batches(&expanded, &trapped, |batch| self.expand(batch));
        width
    }

    /// Checks that `words` hold the node's state, and are the words that it had before.
    fn meet(
        &self,
        packed: &mut BTreeMap<usize, Vec<u64>>,
        reference: &Reference,
        at: usize,
        words: &[u64],
    ) {
        let state = self.task.decode(&self.compiled.unpack(words).expect("unpacking"));
        assert_eq!(state, reference.nodes[at].state, "the machine's state, and the interpreter's");
        assert_eq!(packed.entry(at).or_insert_with(|| words.into()), words, "packing {state:?}");
        let bits = self.machine.bits();
        assert!(words.len() > 1 || bits == 64 || words[0] >> bits == 0, "stray bits");
    }

    fn judge(&mut self, batch: &[u64]) -> Result<Vec<polya_task::Verdict>, Trap> {
        let mut verdicts = Vec::new();
        self.machine.judge(batch, &mut verdicts).map(|()| verdicts)
    }

    fn expand(&mut self, batch: &[u64]) -> Result<Vec<Moves>, Trap> {
        let (width, mut out) = (self.machine.width(), Successors::default());
        self.machine.expand(batch, &mut out)?;
        let mut moves = vec![Moves::new(); batch.len() / width];
        for (edge, next) in out.edges.iter().zip(out.states.chunks(width)) {
            assert!(self.machine.uniform_cost().is_none_or(|cost| cost == edge.cost));
            let step = self.task.actions[edge.action.index()].step.clone();
            let result = (self.machine.worth(edge.cost), next.to_vec());
            assert_eq!(moves[edge.source as usize].insert(step, result), None, "a repeated step");
        }
        Ok(moves)
    }
}

/// A large batch gives what its states give alone, and blames the right one for an error.
fn in_batches<T: PartialEq + std::fmt::Debug>(
    sound: &[(Vec<u64>, T)],
    faulty: &[Vec<u64>],
    mut run: impl FnMut(&[u64]) -> Result<Vec<T>, Trap>,
) {
    let (mut states, alone): (Vec<&[u64]>, Vec<&T>) =
        sound.iter().cycle().take(sound.len().max(BATCH)).map(|(words, t)| (&words[..], t)).unzip();
    let together = run(&states.concat()).expect("an error in a batch of sound states");
    assert!(together.iter().eq(alone), "a batch differs from its states one by one");
    for (count, words) in faulty.iter().take(3).enumerate() {
        let at = (13 + 11 * count).min(states.len());
        states.insert(at, words);
        assert_eq!(run(&states.concat()).err().map(|trap| trap.source), Some(at));
        states.remove(at);
    }
}
