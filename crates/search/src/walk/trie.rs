//! Finds the operators that apply without looking at the others: a trie of their preconditions.

use std::ops::Range;

use polya_task::form::{Fact, Form};

use super::Move;

/// In a table, no child.
const NONE: u32 = 0;

#[derive(Clone, Default)]
struct Node {
    /// Those whose whole precondition is the path to this node.
    moves: Range<u32>,
    tests: Range<u32>,
    switches: Range<u32>,
}

#[derive(Default)]
pub struct Trie {
    nodes: Vec<Node>,
    moves: Vec<Move>,
    /// A fact, and the child to enter if it holds.
    tests: Vec<(Fact, u32)>,
    /// A variable, and where in `tables` the children for its values start.
    switches: Vec<(u32, u32)>,
    tables: Vec<u32>,
}

fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Trie {
    pub fn new(form: &Form) -> Trie {
        let mut trie = Trie { nodes: vec![Node::default()], ..Trie::default() };
        // Each operator, with the fact of its precondition that is being sorted on.
        let mut order: Vec<(Option<Fact>, Move)> =
            (0..form.operators.len()).map(|at| (None, Move::new(at))).collect();
        let mut pending = vec![(0, 0..order.len(), 0)];
        while let Some((node, range, depth)) = pending.pop() {
            let mut next = range.start;
            let members = &mut order[range];
            for (fact, step) in members.iter_mut() {
                *fact = form.operators[step.index()].precondition.get(depth).copied();
            }
            members.sort_unstable();
            let firsts = [trie.moves.len(), trie.tests.len(), trie.switches.len()];
            let var = |member: &(Option<Fact>, Move)| member.0.map(|fact| fact.var);
            for group in members.chunk_by(|a, b| var(a) == var(b)) {
                let Some(var) = var(&group[0]) else {
                    trie.moves.extend(group.iter().map(|member| member.1));
                    next += group.len();
                    continue;
                };
                let (branches, size) = (group.chunk_by(|a, b| a.0 == b.0), form.sizes[var.index()]);
                let (count, table) = (branches.clone().count(), trie.tables.len());
                let switched = count > 1 && count * 16 >= size as usize;
                if switched {
                    trie.switches.push((var.0, table as u32));
                    trie.tables.resize(table + size as usize, NONE);
                }
                for branch in branches {
                    let (fact, child) = (branch[0].0.unwrap_or_default(), trie.nodes.len());
                    trie.nodes.push(Node::default());
                    pending.push((child, next..next + branch.len(), depth + 1));
                    next += branch.len();
                    if switched {
                        trie.tables[table + fact.value as usize] = child as u32;
                    } else {
                        trie.tests.push((fact, child as u32));
                    }
                }
            }
            trie.nodes[node] = Node {
                moves: firsts[0] as u32..trie.moves.len() as u32,
                tests: firsts[1] as u32..trie.tests.len() as u32,
                switches: firsts[2] as u32..trie.switches.len() as u32,
            };
        }
        trie
    }

    /// Appends the moves that apply, and gives the ticks that it took.
    pub fn collect(&self, values: &[u32], pending: &mut Vec<u32>, out: &mut Vec<Move>) -> usize {
        let mut ticks = 0;
        pending.clear();
        pending.push(0);
        let mut next = 0;
        while let Some(&node) = pending.get(next) {
            next += 1;
            let node = &self.nodes[node as usize];
            out.extend(self.moves[span(&node.moves)].iter().copied());
            for &(fact, child) in &self.tests[span(&node.tests)] {
                if values[fact.var.index()] == fact.value {
                    pending.push(child);
                }
            }
            for &(var, table) in &self.switches[span(&node.switches)] {
                let child = self.tables[(table + values[var as usize]) as usize];
                if child != NONE {
                    pending.push(child);
                }
            }
            ticks += 3 + node.tests.len() / 2 + node.switches.len();
        }
        ticks
    }
}
