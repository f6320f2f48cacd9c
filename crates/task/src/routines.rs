//! A Task compiled for a caller that chooses which actions run, and in what order.

use std::ops::Range;

use polya_base::{Budget, Number};
use polya_model::{Model, OperatorId, State, Step, Value};

use crate::compile::layout::{Field, Packing};
use crate::graph::{Node, NodeId};
use crate::storage::{Storage, blank};
use crate::{ActionId, Compiled, GroundError, Task};

/// Every action of a Task, each able to run alone on a [`crate::Batch`], and the way between
/// slots and packed words. It borrows nothing, so its methods take the Model that was ground.
#[derive(Clone, Debug)]
pub struct Routines {
    pub(crate) compiled: Compiled,
    /// By action.
    pub steps: Vec<Step>,
    storage: Vec<Storage>,
    /// The cells of each slot.
    cells: Vec<Range<usize>>,
    /// By node, for the nodes that are cells.
    cell_of: Vec<usize>,
    blanks: Vec<Number>,
}

impl Task<'_> {
    /// Only operators that `is_step` accepts count in `illegal` sequences; the others neither
    /// continue one nor break it.
    pub fn routines(
        mut self,
        starts: &[State],
        is_step: impl Fn(OperatorId) -> bool,
        budget: &Budget,
    ) -> Result<Routines, GroundError> {
        let mut query = self.query(starts, &[], None, budget)?;
        query.actions = (0..self.actions.len()).map(ActionId::new).collect();
        for action in self.actions.iter_mut().filter(|action| !is_step(action.step.operator)) {
            action.effects.retain(|effect| self.cell_slots[effect.0.index()] < self.visible_slots);
        }
        let compiled = self.compile_with(&query, false, budget)?;
        let first = |slot| self.cell_slots.partition_point(|&other| other < slot);
        let mut cell_of = Vec::new();
        for node in 0..self.graph.len() {
            if let Node::Cell(cell) = self.graph[NodeId::new(node)] {
                cell_of.resize(node + 1, cell.index());
            }
        }
        Ok(Routines {
            compiled,
            cells: (0..self.storage.len()).map(|slot| first(slot)..first(slot + 1)).collect(),
            cell_of,
            blanks: self.cells.iter().copied().map(blank).collect(),
            steps: self.actions.into_iter().map(|action| action.step).collect(),
            storage: self.storage,
        })
    }
}

impl Routines {
    /// Words in a packed state.
    pub fn width(&self) -> usize {
        self.compiled.layout.used.len()
    }

    /// The packed starts, end to end.
    pub fn starts(&self) -> &[u64] {
        &self.compiled.starts
    }

    /// The Model's slots, and after them those that remember steps for `illegal` sequences.
    pub fn slot_count(&self) -> usize {
        self.storage.len()
    }

    /// The words that hold a slot, each with the mask of some of its bits.
    pub fn bits(&self, slot: usize) -> impl Iterator<Item = (usize, u64)> + '_ {
        let fields = |packing: &Packing| match *packing {
            Packing::Fixed(_) => [None, None],
            Packing::Scaled(field, _) => [Some(field), None],
            Packing::Fraction(above, below) => [Some(above), Some(below)],
        };
        let packings = &self.compiled.layout.cells[self.cells[slot].clone()];
        let fields = packings.iter().flat_map(fields).flatten();
        fields.map(|field| (field.word as usize, field.mask << field.shift))
    }

    /// The value of a slot, in the state whose words `word` gives.
    pub fn get(&self, model: &Model, slot: usize, word: impl Fn(usize) -> u64) -> Value {
        let get = |field: Field| field.get(word(field.word as usize));
        let cell = |node: NodeId| {
            let value = match self.compiled.layout.cells[self.cell_of[node.index()]] {
                Packing::Fixed(value) => Some(value),
                Packing::Scaled(field, Number::ONE) => Number::whole(get(field)),
                Packing::Scaled(field, step) => {
                    Number::whole(get(field)).and_then(|n| n.checked_mul(step))
                }
                Packing::Fraction(above, below) => {
                    Number::ratio(get(above).into(), get(below).into())
                }
            };
            // A value is in range when it is stored, so it fits when it is read.
            value.unwrap_or(Number::ZERO)
        };
        self.storage[slot].decode(model, &cell)
    }

    /// Writes a slot. Gives `None`, and spoils it, if no action could ever leave it that value.
    pub fn set(&self, model: &Model, slot: usize, value: &Value, words: &mut [u64]) -> Option<()> {
        model.slots[slot].contains(model, value).then_some(())?;
        let cells = self.cells[slot].clone();
        let mut numbers = self.blanks[cells.clone()].to_vec();
        self.storage[slot].encode(model, value, &mut |node, number| {
            numbers[self.cell_of[node.index()] - cells.start] = number
        });
        let mut put = |field: Field, value| {
            words[field.word as usize] = field.set(words[field.word as usize], value)
        };
        for (packing, number) in self.compiled.layout.cells[cells].iter().zip(numbers) {
            match *packing {
                Packing::Fixed(_) => {}
                Packing::Scaled(_, step) if step.is_zero() => {}
                Packing::Scaled(field, step) => put(field, number.checked_div(step)?.to_integer()?),
                Packing::Fraction(above, below) => {
                    put(above, number.numerator());
                    put(below, number.denominator());
                }
            }
        }
        (self.get(model, slot, |word| words[word]) == *value).then_some(())
    }
}
