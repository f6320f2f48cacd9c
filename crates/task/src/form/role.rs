//! What each cell becomes in the form: a constant, a finite-domain variable or a quantity.

use polya_base::Number;

use super::{Fact, Form, QuantityId, VarId};
use crate::compile::layout::scaled_range;
use crate::compile::step::Steps;
use crate::graph::{CellId, Graph, Node, NodeId, Op};
use crate::{Query, Task};

/// The most values of a variable.
const VALUES: u32 = 1 << 17;
/// The most values of all the variables that have more than a few.
const ALL_VALUES: u32 = 1 << 20;
/// The most values of a variable that operators count with: each value costs them a case.
const COUNTED_VALUES: u32 = 64;

#[derive(Clone, Copy, Debug)]
pub enum Role {
    Fixed(Number),
    Finite(Finite),
    /// With its values, if they can be listed.
    Quantity((QuantityId, Option<Finite>)),
}

/// Value `i` stands for `low + i * step`.
#[derive(Clone, Copy, Debug)]
pub struct Finite {
    pub var: VarId,
    pub low: Number,
    pub step: Number,
    pub size: u32,
    pub is_truth: bool,
}

impl Finite {
    pub fn number(self, value: u32) -> Option<Number> {
        self.step.checked_mul((value as usize).into())?.checked_add(self.low)
    }

    #[inline]
    pub fn fact(self, number: Number) -> Option<Fact> {
        let position = if self.is_truth {
            number
        } else {
            number.checked_sub(self.low)?.checked_div(self.step)?
        };
        let value =
            u32::try_from(position.to_integer()?).ok().filter(|&value| value < self.size)?;
        Some(Fact::new(self.var, value))
    }
}

impl Role {
    pub fn listed(self) -> Option<Finite> {
        match self {
            Role::Fixed(_) => None,
            Role::Finite(finite) => Some(finite),
            Role::Quantity((_, listed)) => listed,
        }
    }
}

/// Whether the node is arithmetic, or may choose something that is.
fn counts(graph: &Graph, mut node: NodeId) -> bool {
    let arithmetic = |node| matches!(graph[node], Node::Binary(..));
    while let Node::IfElse(_, yes, no) = graph[node] {
        if arithmetic(yes) {
            return true;
        }
        node = if matches!(graph[yes], Node::IfElse(..)) { yes } else { no };
    }
    matches!(graph[node], Node::Binary(op, ..) if !matches!(op, Op::And | Op::Or))
}

/// Gives each cell its role, and the form its state variables, quantities and starts.
pub fn assign(task: &Task<'_>, query: &Query, steps: &Steps, form: &mut Form) -> Vec<Role> {
    let listed = |cell: usize| {
        let (bounds, step) = (task.cells[cell], steps.cells[cell]?);
        let (low, high) = scaled_range(bounds, step)?;
        let size = u32::try_from(high - low + 1).ok().filter(|&size| size <= VALUES)?;
        let step = if step.is_zero() { Number::ONE } else { step };
        let low = Number::whole(low)?.checked_mul(step)?;
        let is_truth = size == 2 && low.is_zero() && step == Number::ONE;
        let finite = Finite { var: VarId(0), low, step, size, is_truth };
        finite.number(size - 1).map(|_| finite)
    };
    let listed: Vec<Option<Finite>> = (0..task.cells.len()).map(listed).collect();
    let mut counted = vec![false; task.cells.len()];
    let all_truths = listed.iter().all(|listed| listed.is_some_and(|listed| listed.is_truth));
    for action in query.actions.iter().filter(|_| !all_truths) {
        for &(cell, value) in query.effects(&task.actions[action.index()]) {
            counted[cell.index()] |=
                listed[cell.index()].is_none_or(|l| !l.is_truth) && counts(&task.graph, value);
        }
    }
    // Cells that are counted with tend to be compared, so they are all quantities if one is.
    let numeric = (counted.iter().zip(&listed))
        .any(|(&counted, listed)| counted && listed.is_none_or(|l| l.size > COUNTED_VALUES));
    form.starts = vec![Vec::new(); query.starts.len()];
    let mut room = ALL_VALUES;
    let role = |(at, listed): (usize, Option<Finite>)| {
        let cell = CellId::new(at);
        let fits = |finite: &Finite| finite.size <= room.max(COUNTED_VALUES);
        match (query.fixed[at], listed.filter(|finite| fits(finite) && !(numeric && counted[at]))) {
            (Some(value), _) => Role::Fixed(value),
            (None, Some(finite)) => {
                let finite = Finite { var: VarId::new(form.sizes.len()), ..finite };
                room = room.saturating_sub(finite.size);
                form.sizes.push(finite.size);
                let meaning = |value| Some((cell, finite.number(value)?));
                form.meanings.push((0..finite.size).map(meaning).collect());
                for (values, cells) in form.starts.iter_mut().zip(&query.starts) {
                    values.push(finite.fact(cells[at]).expect("a start is in range").value);
                }
                Role::Finite(finite)
            }
            (None, None) => {
                form.numeric.quantities.push(cell);
                Role::Quantity((QuantityId::new(form.numeric.quantities.len() - 1), listed))
            }
        }
    };
    listed.into_iter().enumerate().map(role).collect()
}
