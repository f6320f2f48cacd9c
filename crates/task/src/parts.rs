//! What each cell stands for, for an export that keeps the Model's names.

use polya_base::Number;
use polya_model::{Measure, Style, Value};

use crate::storage::{Scalar, Storage};
use crate::{Node, NodeId, Task};

/// The part of the state that one cell holds.
#[derive(Clone, Debug, Default)]
pub struct Part {
    /// Past the Model's own slots, it remembers steps for an `illegal` sequence.
    pub slot: usize,
    /// Such as `track[main].length`.
    pub name: String,
    /// What each of its values stands for; nothing, if it is a plain number.
    pub labels: Vec<(Number, String)>,
}

impl Task<'_> {
    /// One for each cell.
    pub fn parts(&self) -> Vec<Part> {
        let mut parts = vec![Part::default(); self.cells.len()];
        for (slot, storage) in self.storage.iter().enumerate() {
            if !matches!(storage, Storage::Never) {
                self.name_parts(storage, slot, self.model.slot_name(slot), &mut parts);
            }
        }
        parts
    }

    fn name_parts(&self, storage: &Storage, slot: usize, name: String, parts: &mut [Part]) {
        let show = |value: &Value| self.model.show(value, &Measure::Pure, Style::Code);
        let mut put = |node: NodeId, name, label: &dyn Fn(Number) -> Option<Value>| {
            let (Node::Cell(cell), bounds) = (&self.graph[node], self.graph.bounds(node)) else {
                return;
            };
            let [low, high] = [bounds.low, bounds.high].map(|end| end.map_or(0, Number::numerator));
            let values = (low..=high).filter_map(Number::whole);
            let labels = values.map_while(|value| Some((value, show(&label(value)?)))).collect();
            parts[cell.index()] = Part { slot, name, labels };
        };
        let scalar = |kind: Scalar| move |n| (kind != Scalar::Number).then(|| kind.value(n));
        match storage {
            Storage::Never => {}
            Storage::Scalar(kind, cell) => put(*cell, name, &scalar(*kind)),
            Storage::Nullable(kind, cell, none) => put(*cell, name, &|n| {
                if n == *none { Some(Value::None) } else { scalar(*kind)(n) }
            }),
            Storage::Position(ty, cell) => put(*cell, name, &|n| {
                self.model[*ty].members.get_index(n.numerator() as usize).cloned()
            }),
            Storage::Optional(present, inner) => {
                put(*present, format!("{name}.present"), &scalar(Scalar::Bool));
                self.name_parts(inner, slot, name, parts);
            }
            Storage::Tuple(items) | Storage::List(_, items) => {
                if let Storage::List(length, _) = storage {
                    put(*length, format!("{name}.length"), &scalar(Scalar::Number));
                }
                for (at, item) in items.iter().enumerate() {
                    self.name_parts(item, slot, format!("{name}[{at}]"), parts);
                }
            }
            Storage::Set(members) => members.iter().for_each(|(member, cell)| {
                put(*cell, format!("{name} has {}", show(member)), &scalar(Scalar::Bool));
            }),
        }
    }
}
