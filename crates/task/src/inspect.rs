//! What an export needs to know of a Task.

use crate::{CellId, Graph, NodeId, Task};

impl Task<'_> {
    /// The entry that a cell is part of, such as `track[main]`.
    pub fn cell_name(&self, cell: CellId) -> String {
        self.model.slot_name(self.cell_slots[cell.index()])
    }
}

impl Graph {
    /// Each atom of a stratum, with its body.
    pub fn axioms(&self, stratum: u32) -> &[(NodeId, NodeId)] {
        &self.strata[stratum as usize]
    }
}
