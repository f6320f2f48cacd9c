//! Brings the quantities of one reading to a common unit.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use minijinja::value::{DynObject, Object, ObjectRepr};
use polya_base::Number;

use crate::page::{Fact, Value};
use crate::units::Unit;

/// The units that a text uses.
pub struct Scale {
    /// The unit that the text names alone, as in "times in minutes", or else its first.
    pub unit: Option<&'static Unit>,
    /// Whether it uses several and singles out none, so that an answer's unit would be a guess.
    pub mixed: bool,
}

impl Scale {
    pub fn of(facts: &[Fact]) -> Result<Scale, String> {
        let (mut named, mut used, mut bare) = (Vec::new(), Vec::new(), false);
        let mut values: Vec<&Value> = facts.iter().flat_map(|fact| fact.fields.values()).collect();
        while let Some(value) = values.pop() {
            match value {
                Value::Quantity(number, None) => bare |= !number.is_zero(),
                Value::Quantity(_, Some(unit)) => used.push(*unit),
                Value::Unit(unit) => named.push(*unit),
                Value::List(more) => values.extend(more),
                Value::Whole(_) | Value::Text(_) => {}
            }
        }
        let unit = named.last().or(used.last()).copied();
        let Some(first) = unit else { return Ok(Scale { unit, mixed: false }) };
        for other in named.iter().chain(&used).filter(|other| **other != first) {
            let both = format!("{} and {}", first.name, other.name);
            if other.system != first.system {
                return Err(format!("it mixes {both}, which have no one rate between them"));
            } else if bare || named.contains(other) {
                return Err(format!("it uses both {both}, and does not always say which"));
            }
        }
        Ok(Scale { unit, mixed: named.is_empty() && used.iter().any(|other| *other != first) })
    }

    /// `None` if the conversion overflows.
    pub fn quantity(&self, number: Number, unit: Option<&'static Unit>) -> Option<Quantity> {
        let (Some(from), Some(to)) = (unit, self.unit) else {
            return Some(Quantity { size: number, written: (number, self.unit) });
        };
        let size = from.convert(number, to)?;
        Some(Quantity {
            size,
            written: if self.mixed { (number, unit) } else { (size, self.unit) },
        })
    }
}

/// A quantity in a template: it prints as notation, and compares by size.
#[derive(Debug)]
pub struct Quantity {
    /// In the unit of the scale.
    pub size: Number,
    written: (Number, Option<&'static Unit>),
}

impl Quantity {
    pub fn new(size: Number, unit: Option<&'static Unit>) -> Quantity {
        Quantity { size, written: (size, unit) }
    }
}

impl Object for Quantity {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &minijinja::Value) -> Option<minijinja::Value> {
        match key.as_str()? {
            "size" => Some(self.size.to_f64().into()),
            "bare" => Some(self.size.decimal().unwrap_or_else(|| self.size.fraction()).into()),
            _ => None,
        }
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        Some(self.size.cmp(&other.downcast_ref::<Quantity>()?.size))
    }

    fn render(self: &Arc<Self>, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, unit) = self.written;
        match (number.decimal(), unit) {
            (Some(decimal), Some(unit)) => write!(out, "{decimal} {}", unit.name),
            (Some(decimal), None) => out.write_str(&decimal),
            (None, Some(unit)) => {
                write!(out, "{} {} / {}", number.numerator(), unit.name, number.denominator())
            }
            (None, None) => out.write_str(&number.fraction()),
        }
    }
}
