//! Packs cells into 64-bit words, each in just the bits that its range and step need.

use polya_base::Number;

use super::step::Step;
use crate::graph::Bounds;

/// Some bits of one word, which hold an integer less `base`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Field {
    pub word: u32,
    pub shift: u32,
    pub mask: u64,
    pub base: i64,
}

impl Field {
    #[inline]
    pub fn get(self, word: u64) -> i64 {
        ((word >> self.shift & self.mask) as i64).wrapping_add(self.base)
    }

    #[inline]
    pub fn set(self, word: u64, value: i64) -> u64 {
        word & !(self.mask << self.shift)
            | (value.wrapping_sub(self.base) as u64 & self.mask) << self.shift
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Packing {
    /// Not stored.
    Fixed(Number),
    /// The value over its step.
    Scaled(Field, Number),
    /// Numerator and denominator, in lowest terms.
    Fraction(Field, Field),
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub cells: Vec<Packing>,
    /// The bits used in each word; there is at least one word.
    pub used: Vec<u32>,
}

/// The least and greatest multiples of `step` within `bounds`, if they are small enough that
/// their sums and differences fit too.
pub fn scaled_range(bounds: Bounds, step: Number) -> Option<(i64, i64)> {
    if step.is_zero() {
        return Some((0, 0));
    }
    let (low, high) =
        (-(-bounds.low?).floor_div(step)?.numerator(), bounds.high?.floor_div(step)?.numerator());
    (low.abs() < 1 << 62 && high.abs() < 1 << 62).then_some((low, high.max(low)))
}

impl Layout {
    pub fn new(cells: &[Bounds], steps: &[Step], fixed: &[Option<Number>]) -> Layout {
        let mut layout = Layout { cells: Vec::new(), used: vec![0] };
        for ((&bounds, &step), &fixed) in cells.iter().zip(steps).zip(fixed) {
            let packing = match (fixed, step) {
                (Some(value), _) => Packing::Fixed(value),
                (_, Some(step)) => Packing::Scaled(layout.field(scaled_range(bounds, step)), step),
                _ => Packing::Fraction(layout.field(None), layout.field(None)),
            };
            layout.cells.push(packing);
        }
        layout
    }

    fn field(&mut self, range: Option<(i64, i64)>) -> Field {
        let (base, bits) =
            range.map_or((0, 64), |(low, high)| (low, 64 - (high - low).leading_zeros()));
        if bits == 0 {
            return Field { base, ..Field::default() };
        }
        // Looking back a few words fills most gaps, and keeps this linear.
        let mut recent = self.used.len().saturating_sub(4)..self.used.len();
        let word = recent.find(|&word| self.used[word] + bits <= 64).unwrap_or(self.used.len());
        self.used.resize(self.used.len().max(word + 1), 0);
        self.used[word] += bits;
        Field {
            word: word as u32,
            shift: self.used[word] - bits,
            mask: u64::MAX >> (64 - bits),
            base,
        }
    }

    /// Appends the state; `None` if a value is too large for its step.
    pub fn pack(&self, values: &[Number], out: &mut Vec<u64>) -> Option<()> {
        let mut words = vec![0; self.used.len()];
        let mut put = |field: Field, value| {
            words[field.word as usize] = field.set(words[field.word as usize], value)
        };
        for (packing, value) in self.cells.iter().zip(values) {
            match *packing {
                Packing::Fixed(_) => {}
                Packing::Scaled(_, step) if step.is_zero() => {}
                Packing::Scaled(field, step) => put(field, value.floor_div(step)?.numerator()),
                Packing::Fraction(above, below) => {
                    put(above, value.numerator());
                    put(below, value.denominator());
                }
            }
        }
        out.extend(words);
        Some(())
    }

    pub fn unpack(&self, state: &[u64]) -> Option<Vec<Number>> {
        let get = |field: Field| field.get(state[field.word as usize]);
        let value = |packing: &Packing| match *packing {
            Packing::Fixed(value) => Some(value),
            Packing::Scaled(field, step) => Number::whole(get(field))?.checked_mul(step),
            Packing::Fraction(above, below) => Number::ratio(get(above).into(), get(below).into()),
        };
        self.cells.iter().map(value).collect()
    }
}
