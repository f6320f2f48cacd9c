//! Reading a form's variables from packed states, and wording its facts.

use polya_base::Number;
use polya_model::{Style, Value};

use super::{Fact, Form};
use crate::compile::layout::{Field, Packing};
use crate::{CellId, Compiled, Task};

/// Reads the variables and quantities of one form from the states of one compiled query.
#[derive(Clone, Debug)]
pub struct Reader {
    variables: Vec<Source>,
    quantities: Vec<Packing>,
}

#[derive(Clone, Debug)]
enum Source {
    /// The value for each content of one field.
    Table(Field, Vec<u32>),
    /// The first of these one-bit fields that is set; past the end if none is.
    Atoms(Vec<Field>),
}

impl Compiled {
    /// `form` must come from the same query.
    pub fn reader(&self, form: &Form) -> Reader {
        let scaled = |cell: CellId| match self.layout.cells[cell.index()] {
            Packing::Scaled(field, step) => (field, step),
            _ => unreachable!("a finite cell has a step"),
        };
        let source = |meanings: &Vec<Option<(CellId, Number)>>| {
            let first = meanings[0].expect("the value for none comes last").0;
            if meanings.iter().any(|meaning| meaning.is_none_or(|(cell, _)| cell != first)) {
                return Source::Atoms(meanings.iter().flatten().map(|m| scaled(m.0).0).collect());
            }
            let (field, step) = scaled(first);
            let mut table = vec![0; field.mask as usize + 1];
            for (value, (_, number)) in (0..).zip(meanings.iter().flatten()) {
                let count = number.floor_div(step).map_or(0, Number::numerator);
                table[(count - field.base) as usize] = value;
            }
            Source::Table(field, table)
        };
        let quantities = form.numeric.quantities.iter().map(|cell| self.layout.cells[cell.index()]);
        Reader {
            variables: form.meanings.iter().map(source).collect(),
            quantities: quantities.collect(),
        }
    }
}

impl Reader {
    /// Writes the value of each state variable.
    pub fn read(&self, state: &[u64], out: &mut [u32]) {
        let bits = |field: &Field| state[field.word as usize] >> field.shift & field.mask;
        for (value, source) in out.iter_mut().zip(&self.variables) {
            *value = match source {
                Source::Table(field, table) => table[bits(field) as usize],
                Source::Atoms(all) => all.iter().take_while(|atom| bits(atom) == 0).count() as u32,
            };
        }
    }

    /// Writes each quantity, to within rounding.
    pub fn read_quantities(&self, state: &[u64], out: &mut [f64]) {
        let get = |field: Field| field.get(state[field.word as usize]) as f64;
        for (value, packing) in out.iter_mut().zip(&self.quantities) {
            *value = match *packing {
                Packing::Fixed(value) => value.to_f64(),
                Packing::Scaled(field, step) => get(field) * step.to_f64(),
                Packing::Fraction(above, below) => get(above) / get(below),
            };
        }
    }

    /// For each quantity, a number of which all its values are multiples, if there is one.
    pub fn steps(&self) -> impl Iterator<Item = Option<Number>> + '_ {
        let step = |packing: &Packing| match *packing {
            Packing::Scaled(_, step) => Some(step),
            _ => None,
        };
        self.quantities.iter().map(step)
    }
}

impl Task<'_> {
    /// The fact as the notation would put it, as nearly as it can be.
    pub fn show_fact(&self, form: &Form, fact: Fact) -> String {
        let Some(meanings) = form.meanings.get(fact.var.index()) else {
            let not = if fact.value == 0 { "not " } else { "" };
            return format!("{not}condition {}", fact.var.index() - form.state_variables() + 1);
        };
        match meanings[fact.value as usize] {
            Some((cell, number)) => self.show_cell(cell, number),
            None => {
                let others = meanings.iter().flatten().map(|m| self.show_cell(m.0, Number::ZERO));
                others.collect::<Vec<_>>().join(" and ")
            }
        }
    }

    fn show_cell(&self, cell: CellId, number: Number) -> String {
        let (model, slot) = (&*self.model, self.cell_slots[cell.index()]);
        let (name, not) = (model.slot_name(slot), if number.is_zero() { "not " } else { "" });
        let first = self.cell_slots.partition_point(|&other| other < slot);
        let is_alone = first == cell.index() && self.cell_slots.get(first + 1) != Some(&slot);
        match self.atom(cell) {
            Some((table, key)) if key.len() > model[table].signature.keys.len() => {
                let measure = model.slots[slot].measure(model);
                let member = model.show(&key[key.len() - 1], &measure, Style::Code);
                format!("{member} {not}in {name}")
            }
            Some(_) => format!("{not}{name}"),
            None if is_alone => {
                let value: Value = self.storage[slot].decode(model, &|_| number);
                format!("{name} == {}", model.show_slot(slot, &value))
            }
            None => format!("part {} of {name} is {number}", cell.index() - first + 1),
        }
    }
}
