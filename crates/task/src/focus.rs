//! Relevance: leaving out of a query what cannot help to reach its goal.
//!
//! A condition *wants* a cell high, low or both. An action that moves no cell the way it is wanted
//! can be cut out of any plan, and a cell that nothing wants need not be stored. An action that may
//! meet an error is always kept, with all that leads to the error.

use polya_base::Number;

use crate::graph::{FALSE, Node, NodeId, Op, TRUE};
use crate::lists::Lists;
use crate::{Action, ActionId, Check, Query, Task};

const HIGH: u8 = 1;
const LOW: u8 = 2;
const BOTH: u8 = HIGH | LOW;

fn wants(check: &Check) -> (NodeId, u8) {
    (check.node(), if matches!(check, Check::Require(_)) { HIGH } else { BOTH })
}

fn needs(action: &Action) -> impl Iterator<Item = (NodeId, u8)> + '_ {
    action.checks.iter().map(wants).chain([(action.cost, BOTH)])
}

impl Task<'_> {
    /// Drops the query's irrelevant actions, fixes its irrelevant and constant cells, and bounds its
    /// numbers. The cost of a cheapest plan stays the same, and so does whether there is one.
    pub fn focus(&self, query: &mut Query) {
        assert!(self.holds(query), "the Task was ground again after this query");
        let Some(first) = query.starts.first().cloned() else { return };
        let actions = || query.actions.iter().map(|&id| (id, &self.actions[id.index()]));
        let writers = Lists::new(self.cells.len(), || {
            actions().flat_map(|(id, action)| {
                action.effects.iter().map(move |&(cell, value)| (cell.index(), (id, value)))
            })
        });
        let is_constant = |cell: usize, value: Number| {
            query.starts.iter().all(|start| start[cell] == value)
                && writers[cell].iter().all(|writer| self.graph.value(writer.1) == Some(value))
        };

        let mut pending: Vec<_> = self.legality.iter().chain(&query.goal).map(wants).collect();
        pending.extend(query.estimate.iter().chain([&query.objections]).map(|&node| (node, BOTH)));
        let mut relevant = vec![false; self.actions.len()];
        for (id, action) in actions().filter(|(_, a)| a.guards().count() < a.checks.len()) {
            relevant[id.index()] = true;
            pending.extend(needs(action));
        }
        let (mut wanted, mut varies) = (vec![0; self.graph.len()], vec![false; self.cells.len()]);
        while let Some((node, way)) = pending.pop() {
            let way = way & !wanted[node.index()];
            if way == 0 {
                continue;
            }
            wanted[node.index()] |= way;
            let mut want = |(node, way): (NodeId, u8)| {
                pending.extend((way & !wanted[node.index()] != 0).then_some((node, way)))
            };
            match self.graph[node] {
                Node::Not(inner) => want((inner, (way << 1 | way >> 1) & BOTH)),
                Node::Binary(Op::And | Op::Or, a, b) => {
                    [a, b].into_iter().for_each(|n| want((n, way)))
                }
                Node::Derived { stratum, atom } => {
                    want((self.graph.strata[stratum as usize][atom as usize].1, way))
                }
                Node::Cell(cell) if !is_constant(cell.index(), first[cell.index()]) => {
                    varies[cell.index()] = true;
                    for &(id, value) in &writers[cell.index()] {
                        // Even an effect that can only do harm must be computed rightly.
                        want((value, way));
                        let harms = self.cells[cell.index()].is_truth()
                            && [(HIGH, FALSE), (LOW, TRUE)].contains(&(way, value));
                        if !harms && !std::mem::replace(&mut relevant[id.index()], true) {
                            needs(&self.actions[id.index()]).for_each(&mut want);
                        }
                    }
                }
                _ => self.graph.operands(node).for_each(|operand| want((operand, BOTH))),
            }
        }
        query.actions.retain(|id: &ActionId| relevant[id.index()]);
        for cell in (0..self.cells.len()).filter(|&cell| !varies[cell]) {
            query.fixed[cell] = Some(first[cell]);
            query.starts.iter_mut().for_each(|start| start[cell] = first[cell]);
        }
        self.narrow(query);
    }
}
